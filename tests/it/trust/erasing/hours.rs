//! What forgetting does to the hours.

use super::*;

/// An hour on Acme's branch `pay`, with a mistyped password, a prompt and an entry.
fn billable_hour() -> Sandbox {
    let home = Sandbox::new();
    let at = |minute: i64| format!("2026-09-08T{:02}:{:02}:00Z", 9 + minute / 60, minute % 60);
    let done = |minute, source, kind, text: &str, details| {
        event(
            at(minute),
            source,
            kind,
            json!({"project": "acme", "branch": "pay", "text": text, "metadata": details}),
        )
    };
    home.store([
        event(at(0), "window", "window_focus", json!({"text": "tmux", "metadata": {"process": "kitty"}})),
        done(0, "shell", "command", "hunter2", json!({"exit": 127, "duration_ms": 4})),
        done(30, "agent", "agent_turn", "İptal hunter2", json!({"agent": "codex", "session": "s"})),
        done(70, "cli", "time_entry", "Call about hunter2", json!({"end": at(80)})),
        event(at(60), "presence", "away", json!({})),
    ]);
    home.store(
        (1..15).map(|beat| {
            event(at(beat * 4), "presence", "heartbeat", json!({"metadata": {"process": "kitty"}}))
        }),
    );
    home
}

#[test]
fn forgetting_words_changes_no_hours_and_lists_nothing_in_their_place() {
    let home = billable_hour();
    let hours = |by| home.json(&["time", "2026-09-08", "--by", by])["rows"].take();
    let before = hours("project,branch,app");
    assert_eq!(hours("project")[0]["seconds"], 70 * 60);
    assert!(!home.run(&["forget", "--query", "hunter2"]).contains("hours"));
    assert!(home.run(&["forget", "--query", "iptal", "--yes"]).contains("Deleted 1 event."));
    home.run(&["forget", "--query", "hunter2", "--yes"]);
    assert_eq!(hours("project,branch,app"), before);
    assert!(home.run(&["diary", "2026-09-08"]).contains("1h 10m"));
    assert_eq!(texts(&home.json(&["recent", "--type", "command,agent_turn,gap"])), [""; 0]);

    for label in ["pay", "kitty"] {
        home.run(&["forget", "--query", label, "--yes"]);
        assert_eq!(hours("project")[0]["seconds"], 70 * 60, "{label}");
        assert!(home.files_holding(label).is_empty() && home.files_holding("hunter2").is_empty());
    }
    home.run(&["forget", "--project", "acme", "--yes"]);
    assert!(home.files_holding("acme").is_empty());
}

#[test]
fn the_preview_says_what_hours_go_with_a_project_or_a_period() {
    for choice in [["--project", "acme"], ["--period", "2026-09-08"], ["--query", "acme"]] {
        let home = billable_hour();
        let shown = home.run(&["forget", choice[0], choice[1]]);
        assert!(shown.contains("It would take 1h 10m out of your hours."), "{shown}");
        home.run(&["forget", choice[0], choice[1], "--yes"]);
        assert_eq!(home.json(&["time", "2026-09-08"])["rows"], json!([]), "{choice:?}");
    }
}

#[test]
fn an_entry_that_loses_its_text_keeps_its_ticket() {
    let home = Sandbox::new();
    home.run(&["log", "yesterday 9:00-10:00", "PAR-41 call about the zebra", "--project", "app"]);
    home.run(&["log", "yesterday 10:00-10:30", "Zebra again, for PAR-42", "--project", "app"]);
    let rows = || home.json(&["time", "yesterday", "--by", "ticket"])["rows"].take();
    let before = rows();
    home.run(&["forget", "--query", "zebra", "--yes"]);
    assert!(rows() == before && before.to_string().contains("PAR-42"), "{before} became {}", rows());
    assert!(home.files_holding("ebra").is_empty());
    home.run(&["forget", "--query", "PAR-42", "--yes"]);
    assert!(home.files_holding("PAR-42").is_empty());
}
