//! A hook loses nothing, and waits for nobody.

use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::support::{Sandbox, event, minutes_ago, texts};

fn commands(home: &Sandbox) -> Vec<String> {
    let listed = home.json(&["recent", "--type", "command", "--since", "1h", "-n", "1000"]);
    texts(&listed).into_iter().rev().map(String::from).collect()
}

/// As a suspended process would hold it.
fn take_lock(home: &Sandbox) -> File {
    let lock = File::options().write(true).open(home.data_dir().join("lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn under_a_suspended_lock_holder_changes_wait_masked_and_forget_reaches_them() {
    let home = Sandbox::new();
    home.repository("code/app");
    home.run(&["note", "first"]);
    let lock = take_lock(&home);
    for line in ["deploy --token=hunter2hunter2", "echo zebra", "make"] {
        home.type_command("code/app", line);
    }
    assert_eq!((home.events().len(), home.files_holding("zebra").len()), (1, 1));
    assert!(home.files_holding("hunter2").is_empty());
    drop(lock);

    assert!(home.run(&["forget", "--query", "zebra", "--yes"]).contains("Deleted 1 event"));
    assert_eq!(commands(&home), ["deploy --token=[masked]", "make"]);
    assert!(home.files_holding("zebra").is_empty());
    assert_eq!(home.json(&["projects"])["projects"][0]["paths"], json!([home.path("code/app")]));
}

#[test]
fn a_reader_takes_in_what_waits() {
    let home = Sandbox::new();
    home.run(&["note", "first"]);
    let lock = take_lock(&home);
    home.type_command("", "make");
    drop(lock);
    assert_eq!(commands(&home), ["make"]);
}

#[test]
fn no_command_is_lost_while_days_are_being_rewritten() {
    let home = Sandbox::new();
    let is_typing = AtomicBool::new(true);
    let typed: Vec<_> = (0..40).map(|number| format!("make {number}")).collect();
    std::thread::scope(|threads| {
        threads.spawn(|| {
            while is_typing.load(Ordering::Relaxed) {
                let lock = home.data_dir().join("lock").exists().then(|| take_lock(&home));
                let doomed =
                    |day: i64| event(minutes_ago(day * 24 * 60), "cli", "note", json!({"text": "doomed"}));
                lock.iter().for_each(|_| home.store((0..30).map(doomed)));
                drop(lock);
                home.run(&["forget", "--query", "doomed", "--yes"]);
            }
        });
        typed.iter().for_each(|line| home.type_command("", line));
        is_typing.store(false, Ordering::Relaxed);
    });
    assert_eq!(commands(&home), typed);
}

#[test]
fn the_last_good_settings_hold_while_the_file_is_broken_or_emptied() {
    let home = Sandbox::new();
    home.settings(json!({"exclude": {"commandPatterns": ["hidden"]}}));
    home.run(&["status"]);
    for (content, line) in [("{\"exclude\": ", "make one"), ("", "make two")] {
        home.write(".office-recorder/office-recorder.config.json", content);
        home.type_command("", line);
        home.type_command("", "echo hidden");
    }
    assert_eq!(commands(&home), ["make one", "make two"]);
}

#[test]
fn stop_silences_hooks_until_the_daemon_starts_and_commits_are_caught_up() {
    let home = Sandbox::new();
    let app = home.repository("code/app");
    home.type_command("code/app", "before");
    assert!(home.run(&["stop"]).starts_with("Stopped recording."));
    home.type_command("code/app", "zebra");
    let during = super::turn(&home, "code/app", "zebra, from a transcript");
    home.commit(&app, "a.rs", "Made while stopped");
    let _daemon = home.watch(json!({}));
    home.await_event("git_commit", |event| event["text"] == "Made while stopped");
    home.type_command("code/app", "after");
    home.import(vec![during]);
    assert_eq!(commands(&home), ["before", "after"]);
    assert!(home.files_holding("zebra").is_empty());
}
