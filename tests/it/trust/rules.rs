//! `exclude.paths` reads as people write it, and each guard fails closed.

use office_recorder::event::{Change, Event, Kind};
use office_recorder::recorder::Recorder;
use serde_json::{Value, json};

use super::window;
use crate::support::Sandbox;

fn excluding(rules: Value) -> Sandbox {
    let home = Sandbox::new();
    home.repository("code/app");
    home.settings(json!({"watchRoots": ["~/code"], "exclude": {"paths": rules}}));
    home
}

fn stored_texts(home: &Sandbox) -> Vec<String> {
    home.events().iter().filter_map(|event| Some(event["text"].as_str()?.to_owned())).collect()
}

fn findings(home: &Sandbox, check: &str) -> Vec<String> {
    let printed: Value =
        serde_json::from_slice(&home.recorder(&["doctor", "--json"]).output().unwrap().stdout).unwrap();
    let all = printed["findings"].as_array().unwrap().iter().filter(|finding| finding["check"] == check);
    all.map(|finding| format!("{} {}", finding["level"], finding["detail"]).replace('"', "")).collect()
}

#[test]
fn a_bare_name_applies_in_every_folder() {
    let home =
        excluding(json!([".env", "secrets.yaml", "private/", r"config\secrets.yml", "id_?sa", "tmp/"]));
    home.write("code/app/docs/private/a", "");
    for line in
        ["cat .env", "vim web/secrets.yaml", "cat private/x", "cat a/config/secrets.yml", "cat k/id_rsa"]
    {
        home.type_command("code/app", line);
    }
    home.type_command("code/app/docs", "ls private");
    home.type_command("code/app/docs/private", "make");
    let kept = ["git switch private", "cat .env.example", "cat secrets.yml", "grep process.env.X src"];
    kept.iter().for_each(|line| home.type_command("code/app", line));
    let titles = [".env - app - Visual Studio Code", "a.rs - private - Visual Studio Code"];
    Recorder::new(&home.config()).record(titles.map(|title| window("code", title)).into()).unwrap();
    assert_eq!(stored_texts(&home), kept);
}

#[test]
fn the_home_is_understood_in_each_spelling() {
    for rule in ["$HOME/work/x", "${HOME}/work/x/", "~/work/x", r"%USERPROFILE%\work\x", "../work/x"] {
        let home = excluding(json!([rule]));
        home.write("work/x/a", "");
        home.type_command("work/x", "make zebra");
        home.type_command("code/app", "make");
        assert_eq!(stored_texts(&home), ["make"], "{rule}");
    }
}

#[test]
fn a_path_is_found_behind_wildcards_and_quotes() {
    let home = excluding(json!(["~/code/private", "~/code/deleted", ".env"]));
    home.write("code/private/x", "");
    home.write("code/app/.env", "");
    for line in [
        "cat ../priv*/x",
        "cat ../*/x",
        "cat ../{private,app}/x",
        "cat ~/c?de/[p]rivate/x",
        "cat .en*",
        "rm -r ../del*",
        "cat \"$HOME\"/code/'private'/x",
        "cat $PWD/../private/x",
    ] {
        home.type_command("code/app", line);
    }
    let kept = ["ls ../*", "wc *", "cat ../ap*/x"];
    kept.iter().for_each(|line| home.type_command("code/app", line));
    assert_eq!(stored_texts(&home), kept);
}

#[test]
fn a_clone_of_an_excluded_repository_is_excluded() {
    let home = excluding(json!([]));
    let rules = [home.path("code/private"), home.path("code/app/payroll")];
    home.settings(json!({"watchRoots": [home.path("code")], "exclude": {"paths": rules}}));
    let private = home.repository("code/private");
    home.git(&private, &["remote", "add", "origin", "git@example.com:acme/zebra.git"]);
    let code = home.path("code");
    for (source, clone) in [("private", "copy"), ("copy", "third"), ("app", "app2")] {
        home.git(&code, &["clone", "-q", source, clone]);
    }
    for (folder, origin) in
        [("hosted", "https://example.com/acme/zebra"), ("other", "https://example.com/acme/web")]
    {
        home.git(&home.repository(&format!("code/{folder}")), &["remote", "add", "origin", origin]);
    }
    home.write("code/app2/payroll/a", "");
    for folder in ["copy", "third", "hosted", "app2/payroll", "app2", "other"] {
        home.type_command(&format!("code/{folder}"), &format!("make {}", folder.len()));
    }
    let mut imported = Event::new(Kind::Command).with_path("/workspaces/gone").with_text("make zebra");
    imported.origin = Some("https://example.com/acme/zebra.git".into());
    let title = window("code", "a.rs - hosted - Visual Studio Code");
    Recorder::new(&home.config()).submit(vec![Change::Seen(imported), Change::New(title)]).unwrap();
    assert_eq!(stored_texts(&home), ["make 4", "make 5"]);
    assert!(
        findings(&home, "exclude").contains(&"note ~/code/hosted is a copy of an excluded repository".into())
    );
}

#[test]
fn a_worktree_stays_excluded_while_its_repository_is_away() {
    let home = excluding(json!(["~/code/private"]));
    home.git(&home.repository("code/private"), &["worktree", "add", "-q", "../fix"]);
    std::fs::rename(home.path("code/private"), home.path("unmounted")).unwrap();
    home.type_command("code/fix", "make zebra");
    assert!(stored_texts(&home).is_empty());
}

#[test]
fn doctor_names_a_rule_that_can_match_nothing() {
    let home = excluding(json!([".env", "~/code/*", "$WORK/x", "!keep.pem", "~/cdoe/*", "/private-notes"]));
    let levels: Vec<_> =
        findings(&home, "exclude").iter().map(|it| it.split(' ').take(2).collect::<String>()).collect();
    assert_eq!(
        levels,
        ["ok.env,", "ok~/code/*", "fail$WORK/x", "fail!keep.pem", "note~/cdoe/*", "note/private-notes"]
    );
}

#[cfg(unix)]
#[test]
fn settings_that_are_emptied_deleted_or_behind_a_broken_link_still_exclude() {
    for (is_deleted, is_link) in [(false, false), (true, false), (true, true)] {
        let home = excluding(json!(["~/code/private"]));
        home.write("code/private/x", "");
        home.type_command("code/app", "make");
        let file = home.config().file;
        std::fs::write(&file, "\n").unwrap();
        if is_deleted {
            std::fs::remove_file(&file).unwrap();
        }
        if is_link {
            std::os::unix::fs::symlink(home.path("unmounted/settings.json"), &file).unwrap();
            assert!(findings(&home, "settings")[0].contains("is a broken link"));
        } else {
            assert_eq!(home.config().settings.exclude.paths.len(), 1);
            assert!(findings(&home, "settings").concat().contains("the last good settings hold"));
        }
        home.type_command("code/private", "make zebra");
        home.type_command("code/app", "make all");
        assert_eq!(stored_texts(&home), ["make", "make all"]);
    }
}

#[cfg(unix)]
#[test]
fn a_pause_holds_while_its_file_is_a_broken_link() {
    let home = excluding(json!([]));
    home.run(&["pause"]);
    let file = home.data_dir().join("state/pauses.json");
    std::fs::remove_file(&file).unwrap();
    std::os::unix::fs::symlink(home.path("unmounted/pauses.json"), &file).unwrap();
    home.type_command("code/app", "make zebra");
    assert!(stored_texts(&home).is_empty());
    assert!(findings(&home, "state")[0].contains("is a broken link"));
}

#[test]
fn a_stop_holds_while_its_file_is_damaged() {
    let home = excluding(json!([]));
    home.type_command("code/app", "make");
    home.run(&["stop"]);
    home.write(".office-recorder/state/stops.json", "[{");
    home.type_command("code/app", "make zebra");
    assert_eq!(stored_texts(&home), ["make"]);
    assert!(findings(&home, "state")[0].contains("stops.json is damaged"));
}

#[test]
fn no_title_of_firefox_is_kept_while_a_profile_cannot_be_read() {
    let home = excluding(json!([]));
    // Root may read any file, but nobody can read a folder as one.
    home.write(".mozilla/firefox/x.default/prefs.js/x", "");
    let span = |title| json!({"timestamp": "2026-01-05T10:00:00Z", "duration": 60, "data": {"app": "firefox", "title": title}});
    let bucket = json!({"id": "w", "type": "currentwindow", "hostname": "desk", "events": [span("zebra — Mozilla Firefox")]});
    home.write("export.json", json!({"buckets": {"w": bucket}}).to_string());
    home.run(&["import", "activitywatch", "export.json"]);
    assert_eq!(home.events_of("window_focus").len(), 1);
    assert!(home.files_holding("zebra").is_empty());
    assert!(findings(&home, "private windows")[0].starts_with("fail cannot read ~/.mozilla/firefox"));
}

#[test]
fn a_command_that_is_run_again_at_once_and_never_ends_is_kept() {
    let home = excluding(json!([]));
    let run = || Event::new(Kind::Command).with_path(home.path("code/app")).with_text("make");
    let first = run();
    let changes = [Change::New(first.clone()), Change::Begun(first), Change::Begun(run())];
    for change in changes {
        Recorder::new(&home.config()).submit(vec![change]).unwrap();
    }
    assert_eq!(stored_texts(&home), ["make", "make"]);
}
