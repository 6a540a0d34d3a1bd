//! A dropped commit, a failure and a ticket each mean one thing in every answer.

use serde_json::{Value, json};

use crate::support::{Sandbox, event, texts};

fn at(time: &str, source: &str, kind: &str, text: &str, metadata: Value) -> Value {
    let fields = json!({"project": "parser", "worktree": "/src/parser", "text": text, "metadata": metadata});
    event(format!("2026-09-08T{time}:00Z"), source, kind, fields)
}

fn with(mut event: Value, field: &str, value: &str) -> Value {
    event[field] = value.into();
    event
}

fn lexer_commit(time: &str, subject: &str, file: &str, is_dropped: bool) -> Value {
    at(time, "git", "git_commit", subject, json!({"head": "abc1234", "files": [file], "dropped": is_dropped}))
}

#[test]
fn a_dropped_commit_is_left_out_of_answers_and_marked_in_the_lists() {
    let home = Sandbox::new();
    let edits = json!({"session": "s", "edited": ["/src/parser/mended.rs"]});
    home.store([
        at("09:00", "cli", "time_entry", "Work", json!({"end": "2026-09-08T10:00:00Z"})),
        with(at("09:01", "agent", "agent_turn", "Mend the lexer", edits), "id", "the-turn"),
        with(lexer_commit("09:02", "Lexer misstep", "misstep.rs", true), "id", "the-dropped"),
        lexer_commit("09:03", "Lexer mended", "mended.rs", false),
    ]);
    for question in [
        &["show", "the-turn"][..],
        &["recall", "lexer"],
        &["files"],
        &["files", ".rs"],
        &["diary"],
        &["standup", "2026-09-08"],
        &["resume", "parser"],
        &["resume", "parser", "--query", "lexer"],
        &["time", "2026-09-08", "--describe"],
    ] {
        for answer in [home.run(question), home.json(question).to_string()] {
            assert!(answer.contains("mended") && !answer.contains("misstep"), "{question:?}: {answer}");
        }
    }
    let mut client = home.mcp();
    assert!(!client.text("read_event", json!({"id": "the-turn"})).contains("misstep"));
    assert!(!client.text("recall", json!({"query": "lexer"})).contains("misstep"));
    let found = client.text("search_activity", json!({"query": "lexer"}));
    for list in [found, home.run(&["recent"]), home.run(&["search", "lexer"])] {
        assert!(list.contains("misstep") && list.contains("mended"), "{list}");
        assert!(
            list.lines().all(|line| line.contains("dropped commit") == line.contains("misstep")),
            "{list}"
        );
    }
    assert!(home.run(&["show", "the-dropped"]).contains("dropped: true"));
    assert_eq!(home.json(&["status"])["events"], 4);
    home.run(&["forget", "--project", "parser", "--yes"]);
    assert!(home.files_holding("misstep").is_empty());
}

#[test]
fn a_commit_that_is_dropped_later_goes_although_another_machine_has_a_copy() {
    let home = Sandbox::new();
    let commit = lexer_commit("09:02", "Lexer misstep", "misstep.rs", false);
    Sandbox::store_in(&home.path("laptop"), [with(commit.clone(), "machine", "laptop")]);
    home.settings(json!({"otherDataDirs": ["~/laptop"]}));
    home.store([commit.clone()]);
    let is_told = || [&["recall", "lexer"][..], &["diary"]].map(|ask| home.run(ask).contains("misstep"));
    assert_eq!(is_told(), [true; 2]);
    let mut dropped = commit.clone();
    dropped["metadata"]["dropped"] = true.into();
    home.store([dropped]);
    assert_eq!(is_told(), [false; 2]);
    home.store([commit]);
    assert_eq!(is_told(), [true; 2]);
}

#[test]
fn an_interrupted_test_has_failed_nowhere_on_any_system() {
    let home = Sandbox::new();
    let mut runs = vec![
        at("09:00", "shell", "command", "cargo test broken", json!({"exit": 101})),
        at("09:01", "shell", "command", "cargo test killed", json!({"exit": 143})),
    ];
    for (place, exit) in [130, -2, 3_221_225_786_i64, -1_073_741_510, 146, 148].into_iter().enumerate() {
        let (line, details) = (format!("cargo test halted{place}"), json!({"exit": exit, "cause": "^C"}));
        runs.push(at(&format!("10:0{place}"), "shell", "command", &line, details.clone()));
        runs.push(at(&format!("11:0{place}"), "agent", "agent_command", &line, details));
    }
    home.store(runs);
    let only = ["cargo test broken"];
    assert_eq!(texts(&home.json(&["recent", "--failed"])), only);
    assert_eq!(texts(&home.json(&["recall", "cargo test"])), only);
    assert_eq!(texts(&home.mcp().json("search_activity", json!({"query": "cargo", "failed": true}))), only);
    assert_eq!(texts(&json!({"events": home.json(&["resume", "parser"])["failures"]})), only);
    assert!(home.run(&["search", "halted0"]).contains("cargo test halted0 (interrupted)"));
}

#[test]
fn the_invoice_and_the_standup_find_the_same_tickets() {
    let home = Sandbox::new();
    // The series are known from long before the day that is asked about.
    home.store([
        event("2026-01-05T09:00:00Z", "shell", "command", json!({"project": "parser", "branch": "PAR-1"})),
        event("2026-01-05T09:01:00Z", "git", "git_commit", json!({"text": "Rotate keys (OPS-3)"})),
    ]);
    let work = [
        ("Fix UTF-8 handling for PAR-41", "main", "PAR-41"),
        ("SHA-256 sums for OPS-9", "main", "OPS-9"),
        ("ABC-7 workshop", "main", "ABC-7"),
        ("Try the XK-47 board", "release-2", "(none)"),
        ("Retry", "sam/eng-412-x", "ENG-412"),
        ("Spans", "sam/spans-par-5", "PAR-5"),
    ];
    for (place, (text, branch, _)) in work.into_iter().enumerate() {
        let entry = json!({"end": format!("2026-09-08T1{place}:30:00Z")});
        let time = format!("1{place}:00");
        home.store([
            with(at(&time, "cli", "time_entry", text, entry), "branch", branch),
            with(at(&time, "git", "git_commit", text, json!({})), "branch", branch),
        ]);
    }
    let rows = home.json(&["time", "2026-09-08", "--by", "ticket", "--describe"])["rows"].take();
    let tickets = home.json(&["standup", "2026-09-08"])["projects"][0]["tickets"].take();
    let of = |list: &Value, ticket: &str, key: &str| {
        list.as_array().unwrap().iter().find(|row| row["ticket"] == ticket).map(|row| row[key].clone())
    };
    for (text, _, ticket) in work {
        assert_eq!(of(&rows, ticket, "description"), Some(json!([text])), "{rows}");
        assert_eq!(of(&tickets, ticket, "commits"), (ticket != "(none)").then(|| json!([text])), "{tickets}");
    }
}
