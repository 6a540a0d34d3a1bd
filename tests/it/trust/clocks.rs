//! A wrong clock neither erases nor hides history.

use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde_json::json;

use crate::support::{Sandbox, event, minutes_ago, texts};

const DAY_MINUTES: i64 = 24 * 60;

fn days_ago(days: i64) -> Timestamp {
    minutes_ago(days * DAY_MINUTES)
}

fn store_commands(home: &Sandbox, ages: &[i64]) {
    home.store(
        ages.iter().map(|&age| event(days_ago(age), "shell", "command", json!({"text": format!("{age}")}))),
    );
}

#[test]
fn retention_is_carried_out_by_writers_and_never_by_readers() {
    let home = Sandbox::new();
    store_commands(&home, &[400, 31, 29]);
    home.store([event(days_ago(31), "mcp", "decision", json!({"text": "manual"}))]);
    home.settings(json!({"retentionDays": 30}));
    for reading in [&["status"][..], &["recent"], &["recall", "manual"], &["forget", "--since", "1d"]] {
        home.run(reading);
    }
    assert_eq!(home.events().len(), 4);
    let draft = home.write(".office-recorder/events/.draft-1", "an expired day, left by a killed rewrite");
    home.run(&["note", "now"]);
    assert!(!draft.exists());
    assert_eq!(texts(&home.json(&["recent"])), ["now", "29", "manual"]);

    let expired = super::command(&home, "", "expired").at(days_ago(35));
    assert_eq!(home.import(vec![expired]), 0);
}

#[test]
fn a_clock_that_is_a_year_fast_expires_only_what_had_expired() {
    let home = Sandbox::new();
    // Seen from such a clock, the last month's days were written a year ago.
    store_commands(&home, &[365 + 40, 365 + 29, 365 + 1, 365]);
    let a_year_ago = SystemTime::now() - Duration::from_secs(365 * 86_400);
    for file in std::fs::read_dir(home.data_dir().join("events")).unwrap() {
        std::fs::File::options()
            .write(true)
            .open(file.unwrap().path())
            .unwrap()
            .set_modified(a_year_ago)
            .unwrap();
    }
    home.settings(json!({"retentionDays": 30}));
    home.run(&["note", "one"]);
    home.type_command("", "two");
    drop(home.watch(json!({"retentionDays": 30})));
    assert_eq!(texts(&home.json(&["recent", "--type", "command"])), ["two", "365", "366", "394"]);
}

#[test]
fn what_was_paused_or_forgotten_under_a_fast_clock_bars_nothing_today() {
    let home = Sandbox::new();
    let next_year = days_ago(-365);
    let pause = json!([{"from": next_year, "until": days_ago(-366)}]);
    home.write(".office-recorder/state/pauses.json", pause.to_string());
    let range = json!([{"start": 0, "end": next_year.as_millisecond(), "project": null, "by_query": false, "marks": []}]);
    home.write(".office-recorder/state/forgotten.json", range.to_string());
    home.type_command("", "make");
    assert_eq!(texts(&home.json(&["recent"])), ["make"]);
    assert_eq!(home.json(&["status"])["paused"], false);
}
