//! A state file that is damaged or unreadable stops no recording, lets nothing return, is kept, and is named.

use std::fs;
use std::path::{Path, PathBuf};

use office_recorder::event::{Event, Kind};
use serde_json::json;

use crate::support::{Sandbox, event, eventually, minutes_ago, texts};

/// Cut short, emptied, noise, and JSON of another shape.
const DAMAGE: [&[u8]; 4] = [b"[{\"start\":1", b"", &[0xff; 99], b"\"sound JSON\""];

fn state_file(home: &Sandbox, name: &str) -> PathBuf {
    home.data_dir().join("state").join(name)
}

fn past(text: &str, minutes: i64) -> Event {
    Event::identified(Kind::Command, minutes_ago(minutes), &[text]).with_text(text)
}

#[track_caller]
fn assert_named(home: &Sandbox, name: &str, problem: &str) {
    for shown in [home.run(&["status"]), home.doctor()] {
        assert!(shown.lines().any(|line| line.contains(name) && line.contains(problem)), "{name}: {shown}");
    }
}

/// Whether some file of the state folder has exactly this content.
fn is_kept(home: &Sandbox, name: &str, content: &[u8]) -> bool {
    let files = ignore::Walk::new(home.data_dir().join("state")).flatten();
    let mut copies = files.filter(|file| file.file_name().to_string_lossy().starts_with(name));
    copies.any(|file| fs::read(file.path()).is_ok_and(|bytes| bytes == content))
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap().to_str().unwrap().to_owned()
}

#[test]
fn a_damaged_record_of_forgetting_bars_the_past_and_not_the_present() {
    for damage in DAMAGE {
        let home = Sandbox::new();
        let erased = vec![past("in the range", 150), past("zebra", 30)];
        let marks = format!("forgotten-{}.json", erased[1].time().strftime("%F"));
        assert_eq!(home.import(erased.clone()), 2);
        home.run(&["forget", "--since", "3h", "--until", "2h", "--yes"]);
        home.run(&["forget", "--query", "zebra", "--yes"]);

        for (round, name) in ["forgotten.json", &marks].into_iter().enumerate() {
            fs::write(state_file(&home, name), damage).unwrap();
            assert_named(&home, name, "is damaged");
            assert_eq!(home.import(erased.clone()), 0);
            let now =
                Event::identified(Kind::Command, minutes_ago(-1), &[name]).with_text(format!("now {round}"));
            assert_eq!(home.import(vec![now]), 1);
        }
        let repository = home.repository("code/app");
        assert!(
            home.fail(&["import", "git", repository.to_str().unwrap()]).contains("forgotten.json is damaged")
        );

        // Forgetting goes on in new files, and the old ones still bar what they may have barred.
        home.run(&["forget", "--since", "5h", "--until", "4h", "--yes"]);
        home.type_command("", "giraffe");
        home.run(&["forget", "--query", "giraffe", "--yes"]);
        assert_eq!(home.import(erased.clone()), 0);
        assert_eq!(texts(&home.json(&["recent"])), ["now 1", "now 0"]);
        for name in ["forgotten.json", &marks] {
            assert!(is_kept(&home, name, damage));
            assert_named(&home, name, "is damaged");
        }
    }
}

#[test]
fn an_unreadable_file_is_left_alone_and_holds_again_once_it_can_be_read() {
    let home = Sandbox::new();
    home.run(&["forget", "--since", "3h", "--until", "2h", "--yes"]);
    let (file, away) = (state_file(&home, "forgotten.json"), home.path("away"));
    // Even root cannot read a folder as a file.
    fs::rename(&file, &away).unwrap();
    fs::create_dir(&file).unwrap();
    assert_named(&home, "forgotten.json", "cannot be read");
    assert!(home.fail(&["forget", "--since", "1h", "--yes"]).contains("forgotten.json cannot be read"));
    home.type_command("", "make");
    let history = vec![past("in the range", 150), past("after it", 30)];
    assert_eq!(home.import(history.clone()), 0);

    fs::remove_dir(&file).unwrap();
    fs::write(&file, ["\u{feff}".into(), fs::read(&away).unwrap(), b"\r\n".to_vec()].concat()).unwrap();
    assert_eq!(home.import(history), 1);
    assert_eq!(texts(&home.json(&["recent"])), ["make", "after it"]);
    assert_eq!(home.json(&["status"])["warnings"], json!([]));
}

#[test]
fn a_pause_outlasts_damage_to_its_file_and_so_does_its_end() {
    let home = Sandbox::new();
    home.run(&["pause"]);
    fs::write(state_file(&home, "pauses.json"), "[{").unwrap();
    home.type_command("", "in the pause");
    let in_the_pause = past("seen in the pause", 0);
    assert_eq!(home.json(&["status"])["paused"], true);

    home.run(&["unpause"]);
    assert!(is_kept(&home, "pauses.json", b"[{"));
    assert_eq!(home.import(vec![in_the_pause, past("perhaps in an earlier pause", 30)]), 0);
    fs::write(state_file(&home, "pauses.json"), "[[").unwrap();
    home.type_command("", "after it");
    assert_eq!(texts(&home.json(&["recent", "--type", "command"])), ["after it"]);
    assert_named(&home, "pauses.json", "is damaged");
}

#[test]
fn with_every_state_file_damaged_or_unreadable_recording_goes_on() {
    for is_unreadable in [false, true] {
        let home = Sandbox::new();
        let app = home.repository("code/app");
        home.commit(&app, "a.rs", "Codename Zebra");
        let daemon = home.watch(json!({"retentionDays": 30}));
        home.await_event("git_commit", |commit| commit["text"] == "Codename Zebra");
        let files = || fs::read_dir(state_file(&home, "")).unwrap().flatten().map(|entry| entry.path());
        eventually("Git's memory", || files().find(|file| name_of(file).starts_with("git-")));
        drop(daemon);
        home.run(&["forget", "--query", "zebra", "--yes"]);
        home.run(&["forget", "--since", "3h", "--until", "2h", "--yes"]);
        home.write(".office-recorder/state/pauses.json", "[]");
        home.write(".office-recorder/state/stops.json", "[]");

        let mut names: Vec<_> = files().map(|file| name_of(&file)).collect();
        names.retain(|name| name.ends_with(".json") && name != "daemon.json");
        assert!(names.len() >= 7, "{names:?}");
        names.push("waiting/1.json".to_owned());
        for name in &names {
            let file = home.write(&format!(".office-recorder/state/{name}"), "{\"torn");
            if is_unreadable {
                fs::remove_file(&file).and_then(|()| fs::create_dir(&file)).unwrap();
            }
        }
        for digest in fs::read_dir(home.data_dir().join("index")).unwrap().flatten() {
            fs::write(digest.path(), [0xff; 999]).unwrap();
        }

        let _daemon = home.watch(json!({"retentionDays": 30}));
        home.type_command("code/app", "make");
        // Git dates a commit to the second, which must be a later one than that of the damage.
        std::thread::sleep(std::time::Duration::from_millis(1100));
        home.commit(&app, "b.rs", "New work");
        home.await_event("git_commit", |commit| commit["text"] == "New work" && commit["project"] == "app");
        assert_eq!(texts(&home.json(&["recent", "--type", "command"])), ["make"]);
        assert!(home.files_holding("zebra").is_empty());
        for name in &names {
            let name = name_of(Path::new(name));
            assert_named(&home, &name, if is_unreadable { "cannot be read" } else { "is damaged" });
            assert!(is_unreadable || is_kept(&home, &name, b"{\"torn"), "{name}");
        }
    }
}

#[test]
fn forget_judges_what_is_damaged_by_its_values_and_not_by_its_keys() {
    let home = Sandbox::new();
    home.store([event("2026-09-08T10:00:00Z", "cli", "note", json!({"text": "kept"}))]);
    let torn = r#"{"event":{"type":"command","text":"deploy zebra"#;
    home.write(".office-recorder/events/2026-09-07.jsonl", torn);
    home.write(".office-recorder/state/waiting/1.json", torn);
    for key in ["event", "type", "text"] {
        assert!(home.run(&["forget", "--query", key, "--yes"]).contains("Deleted 0 events."));
    }
    assert_eq!(home.files_holding("zebra").len(), 2);
    home.run(&["forget", "--query", "zebra", "--yes"]);
    assert!(home.files_holding("zebra").is_empty());
}
