use serde_json::json;

use crate::support::{Sandbox, eventually};

/// Stops a daemon that `start` left in the background.
struct Started<'a>(&'a Sandbox);

impl Drop for Started<'_> {
    fn drop(&mut self) {
        let _ = self.0.recorder(&["stop"]).output();
    }
}

#[test]
fn start_shows_what_it_found_and_stop_ends_it() {
    let home = Sandbox::new();
    let _started = Started(&home);
    home.repository("my code/parser");
    home.repository("more/lexer");
    home.write(
        ".office-recorder/office-recorder.config.json",
        "{\n  // mine\n  \"fileDebounceMs\": 50,\n}\n",
    );
    let shown = home.run(&["start", "my code"]);
    assert!(
        shown.contains("1 project")
            && shown.contains("1 new commit")
            && shown.contains("parser")
            && shown.contains("office-recorder setup"),
        "{shown}"
    );
    let pid = home.json(&["status"])["pid"].take();
    home.write("my code/parser/a.rs", "");
    home.await_event("file_change", |event| event["project"] == "parser");

    assert!(home.run(&["start", "more"]).contains("lexer"));
    assert_eq!(home.json(&["status"])["pid"], pid);
    assert_eq!(home.json(&["projects"])["roots"], json!([home.path("my code"), home.path("more")]));
    assert!(
        std::fs::read_to_string(home.data_dir().join("office-recorder.config.json"))
            .unwrap()
            .contains("// mine")
    );

    assert!(home.run(&["stop"]).contains("Stopped"));
    assert_eq!(home.json(&["status"])["daemon_running"], false);
    assert_eq!(
        (
            home.events_of("daemon_start").len(),
            home.events_of("daemon_stop").len(),
            home.events_of("git_commit").len()
        ),
        (1, 1, 2)
    );
    assert!(home.run(&["stop"]).contains("not running"));
}

#[test]
fn start_takes_the_current_repository_or_says_what_it_needs() {
    let home = Sandbox::new();
    let _started = Started(&home);
    assert!(home.fail(&["start"]).contains("office-recorder start ~/code"));
    assert!(home.fail(&["start", "nowhere"]).contains("not a folder"));
    let app = home.repository("app");
    Sandbox::stdout(home.recorder(&["start"]).current_dir(&app));
    assert_eq!(home.json(&["projects"])["roots"], json!([app]));
}

#[cfg(unix)]
#[test]
fn start_does_not_take_a_home_of_dotfiles_that_is_reached_through_a_link() {
    let home = Sandbox::new();
    let _started = Started(&home);
    let (real, link) = (home.repository("real"), home.path("link"));
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let mut start = home.recorder(&["start", "--data-dir", home.data_dir().to_str().unwrap()]);
    let refusal = start.env("HOME", &link).current_dir(&link).output().unwrap().stderr;
    assert!(String::from_utf8(refusal).unwrap().contains("name the folder that holds your code"));
}

#[test]
fn there_is_one_daemon_and_a_killed_one_leaves_nothing_to_clean() {
    let home = Sandbox::new();
    let daemon = home.watch(json!({}));
    assert!(home.fail(&["daemon"]).contains("already running"));
    drop(daemon);
    let status = home.json(&["status"]);
    assert_eq!((&status["daemon_running"], &status["sources"]), (&json!(false), &json!({})));
    let _daemon = home.watch(json!({}));
    assert_eq!(home.events_of("daemon_start").len(), 2);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_it_cleanly_with_pending_changes_recorded() {
    for signal in [rustix::process::Signal::INT, rustix::process::Signal::TERM] {
        let home = Sandbox::new();
        let app = home.repository("code/app");
        let mut daemon = home.watch(json!({"fileDebounceMs": 600_000}));
        std::fs::write(app.join("a.rs"), "").unwrap();
        home.await_event("git_state", |event| event["metadata"]["changed_count"] == 1);
        daemon.signal(signal);
        assert!(daemon.wait().success());
        assert_eq!((home.events_of("file_change").len(), home.events_of("daemon_stop").len()), (1, 1));
    }
}

#[test]
fn edited_settings_apply_and_bad_ones_do_not() {
    let home = Sandbox::new();
    let _daemon = home.watch(json!({}));
    let project_of_new_file = || {
        let file = home.write(&format!("code/{}", uuid::Uuid::new_v4()), "");
        home.await_event("file_change", |event| event["path"] == json!(file))["project"].take()
    };
    home.settings(json!({"watchRoots": ["~/code"], "fileDebounceMs": 150, "projectRules": [{"name": "all", "paths": ["~/code"]}]}));
    eventually("the new rule", || (project_of_new_file() == "all").then_some(()));
    home.settings(json!({"watchRoots": 7}));
    home.await_event("error", |event| event["text"].as_str().unwrap().contains("keeping the old settings"));
    assert_eq!(project_of_new_file(), "all");
    assert!(home.run(&["stop"]).contains("Stopped"));
}

#[test]
fn a_repeating_error_is_one_event_and_one_log_line() {
    let home = Sandbox::new();
    home.repository("code/good");
    home.repository("code/broken");
    home.write("code/broken/.git/index", "not an index");
    let mut daemon = home.watch(json!({"gitScanIntervalMs": 5}));
    home.await_event("error", |event| event["metadata"]["count"].as_u64() >= Some(8));
    home.await_health("git", "failing", "broken");
    home.await_event("git_commit", |event| event["project"] == "good");
    std::fs::remove_file(home.path("code/broken/.git/index")).unwrap();
    home.await_health("git", "ok", "");
    home.run(&["stop"]);
    assert!(daemon.wait().success());
    assert_eq!(crate::support::texts(&home.json(&["recent", "--type", "error"])).len(), 1);
    assert_eq!(std::fs::read_to_string(home.data_dir().join("state/daemon.log")).unwrap().lines().count(), 1);
}

#[cfg(unix)]
#[test]
fn it_outlives_the_deletion_of_its_state() {
    let home = Sandbox::new();
    let _daemon = home.watch(json!({}));
    std::fs::remove_dir_all(home.data_dir().join("state")).unwrap();
    home.await_health("files", "ok", "");
    assert!(home.fail(&["daemon"]).contains("already running"));
}

#[test]
fn an_mcp_server_neither_starts_recording_nor_makes_the_data_folder() {
    let home = Sandbox::new();
    home.repository("code/app");
    let mut client = crate::support::Client::connect(&mut home.recorder(&["mcp", "--root", "code"]));
    assert_eq!(client.json("list_projects", json!({}))["roots"], json!([home.path("code")]));
    assert_eq!(client.json("recorder_status", json!({}))["daemon_running"], false);
    assert!(!home.data_dir().exists());
}
