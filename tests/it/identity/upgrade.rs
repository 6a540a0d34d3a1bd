//! Data folders that versions 0.2.0 and 0.3.0 really wrote, as their READMEs in `tests/fixtures` describe.

use serde_json::Value;

use super::{checkpoint, clone, import_turn, next_step, rename};
use crate::support::{Sandbox, fixtures};

/// A home with the old data folder, and with its repositories but for `code/old`.
fn upgraded_home() -> Sandbox {
    let home = Sandbox::new();
    for folder in ["code/parser", "code/work/api", "code/hobby/api", "code/app"] {
        home.repository(folder);
    }
    home.restore("stored-0.2-session/data");
    home
}

#[test]
fn it_gives_the_answers_that_the_old_program_gave() {
    let home = upgraded_home();
    let recorded = std::fs::read_to_string(fixtures::path("stored-0.2-session/answers.jsonl")).unwrap();
    for line in recorded.lines() {
        let old: Value = serde_json::from_str(line).unwrap();
        let arguments: Vec<_> = old["arguments"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
        let expected = old["items"].as_array().unwrap();
        let mut answer = home.json(&arguments);
        let items = answer[old["list"].as_str().unwrap()].as_array_mut().unwrap();
        for item in items.iter_mut() {
            item.as_object_mut().unwrap().retain(|field, _| expected[0].get(field).is_some());
        }
        assert_eq!(items, expected, "{arguments:?}");
    }
    assert_eq!(home.json(&["status"])["damaged_lines"], 0);
}

/// The old program gave `parser` 600 seconds, `app` 60 and no project 150, since its prompts made no time.
#[test]
fn its_prompts_now_count_toward_its_hours() {
    let rows = upgraded_home().json(&["time", "2026-03-02"])["rows"].take();
    let rows = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{} {}", row["key"].as_str().unwrap(), row["seconds"]));
    assert_eq!(Vec::from_iter(rows), ["parser 870", "app 510", "(none) 30"]);
}

#[test]
fn its_repositories_keep_their_names_and_are_followed_from_then_on() {
    let home = upgraded_home();
    assert_eq!(next_step(&home, "code/hobby/api").as_deref(), Some("Cache the forecast"));
    assert!(!home.data_dir().join("state/projects.json").exists());

    rename(&home, "code/app", "code/site");
    assert_eq!(next_step(&home, "code/site").as_deref(), Some("Style the button"));
    assert_eq!(checkpoint(&home, "code/work/api", "Go on"), "api");
    home.repository("code/old");
    assert_eq!(checkpoint(&home, "code/old", "Begin"), "code/old");
}

#[test]
fn a_repository_that_was_moved_just_before_the_upgrade_keeps_its_name() {
    let home = upgraded_home();
    rename(&home, "code/app", "moved/app");
    assert_eq!(next_step(&home, "moved/app").as_deref(), Some("Style the button"));
}

/// A home with the state that a version left after it forgot three projects.
fn home_that_forgot(version: &str) -> Sandbox {
    let home = Sandbox::new();
    let fixture = fixtures::path("forgotten-projects").join(version);
    // A range that ends in the future is taken for a wrong clock's, and the fixture's clock may be ahead of this one.
    let end = regex::Regex::new(r#""end":\d+"#).unwrap();
    let now = format!(r#""end":{}"#, jiff::Timestamp::now().as_millisecond());
    for file in std::fs::read_dir(fixture).unwrap().flatten() {
        let content = std::fs::read_to_string(file.path()).unwrap();
        let name = format!(".office-recorder/state/{}", file.file_name().display());
        home.write(&name, end.replace_all(&content, &now).as_bytes());
    }
    home
}

#[cfg(unix)]
#[test]
fn what_earlier_versions_forgot_stays_forgotten_and_unnamed() {
    for (version, forgotten) in [
        ("0.2", &["hobby/api", "code/falcon", "code/bluebird"][..]),
        ("0.3", &["hobby/api/src", "code/falcon", "code/bluebird", "code/kestrel/src", "code/hotfix"]),
    ] {
        let home = home_that_forgot(version);
        let import = |folder: &str| import_turn(&home, &format!("/tmp/forgetful-home/{folder}"), folder);
        // Storing a turn saves what was learnt, so the second round reads that.
        for (kept, project) in [("work/api/src", "api"), ("old/api", "old/api")] {
            for folder in forgotten {
                assert_eq!(import(folder), None, "{version} {folder}");
            }
            assert_eq!(import(kept).as_deref(), Some(project), "{version}");
        }
        let state = super::state_files(&home);
        for name in ["hobby", "falcon", "bluebird", "kestrel", "hotfix", "sealed"] {
            assert!(!state.contains(name), "{version}: {state}");
        }
    }
}

#[test]
fn version_0_3_s_projects_are_known_in_new_clones_whether_kept_or_forgotten() {
    let home = home_that_forgot("0.3");
    home.repository("server");
    clone(&home, "server", "backend", Some("https://example.com/acme/api.git"));
    assert_eq!(checkpoint(&home, "backend", "Go on"), "api");
    clone(&home, "server", "hawk", Some("https://example.com/acme/falcon.git"));
    assert_eq!(import_turn(&home, "hawk", "Plan the launch"), None);
}
