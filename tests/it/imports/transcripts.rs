//! `import claude-code` and `import codex`.

use serde_json::{Value, json};

use crate::agents::{hook, prompt, turns};
use crate::support::Sandbox;

const CLAUDE_CODE: &str = include_str!("../../fixtures/agents/claude-code/older.jsonl");
const CODEX: &str = include_str!("../../fixtures/agents/codex/older.jsonl");

fn in_repository(sandbox: &Sandbox, transcript: &str) -> String {
    transcript.replace("\"FOLDER\"", &json!(sandbox.repository("parser")).to_string())
}

#[test]
fn claude_code_s_turns_are_the_person_s_and_come_once() {
    let sandbox = Sandbox::new();
    let transcript = in_repository(&sandbox, CLAUDE_CODE);
    sandbox.write(".claude/projects/-parser/s1.jsonl", format!("{transcript}{{\"type\":\"user\",\"mess"));
    // A resumed session begins with a copy. This one has been through an editor on Windows.
    let resumed = format!("\u{feff}{}\n", transcript.replace("\"s1\"", "\"s2\"")).replace('\n', "\r\n");
    sandbox.write(".claude/projects/-parser/s2.jsonl", resumed);
    let summary = sandbox.run(&["import", "claude-code", ".claude"]);
    assert_eq!(summary, "Imported 4 new turns; 4 already there or left out, 1 unreadable.\n");
    assert_eq!(
        turns(&sandbox),
        [
            "Fix the lexer => The lexer now takes CRLF.",
            "Now rewrite the parser => -",
            "/review 12 => Looks good.",
            "Deploy with --token=[masked] => Deployed."
        ]
    );
    let events = sandbox.events();
    assert_eq!([&events[0]["project"], &events[0]["branch"]], ["parser", "lexer"]);
    assert_eq!(events[0]["timestamp"], "2026-03-02T09:00:00.000Z");
    assert!(events[1]["branch"].is_null());

    sandbox.run(&["forget", "--query", "CRLF", "--yes"]);
    let again = sandbox.run(&["import", "claude-code", ".claude/projects/-parser/s2.jsonl"]);
    assert_eq!(again, "Imported 0 new turns; 4 already there or left out, 0 unreadable.\n");
    assert_eq!(turns(&sandbox).len(), 3);
}

#[test]
fn codex_s_turns_come_in_both_formats_but_not_from_subagents_or_a_fork_s_copy() {
    let sandbox = Sandbox::new();
    let rollout = in_repository(&sandbox, CODEX);
    sandbox.write(".codex/sessions/2026/03/02/rollout-1.jsonl", &rollout);
    let subagent = rollout.replace("\"cli\"", r#"{"subagent":"review"}"#).replace("T09", "T10");
    sandbox.write(".codex/sessions/2026/03/02/rollout-2.jsonl", subagent);

    let line = |kind: &str, payload| json!({"timestamp": "2026-03-03T09:00:00.010Z", "type": kind, "payload": payload});
    let copy = |text: &str| {
        let old: Value = serde_json::from_str(text).unwrap();
        line(old["type"].as_str().unwrap(), old["payload"].clone())
    };
    let mut fork = vec![line(
        "session_meta",
        json!({"id": "019cb2ec-0000-7000-8000-000000000001", "forked_from_id": "x"}),
    )];
    fork.extend(rollout.lines().map(copy));
    fork.push(line(
        "event_msg",
        json!({"type": "task_started", "turn_id": "019cb2ec-0009-7000-8000-000000000001"}),
    ));
    fork.push(line("event_msg", json!({"type": "user_message", "message": "Try another way"})));
    sandbox.write(
        ".codex/archived_sessions/rollout-3.jsonl",
        String::from_iter(fork.iter().map(|line| format!("{line}\n"))),
    );

    let summary = sandbox.run(&["import", "codex", ".codex"]);
    assert_eq!(summary, "Imported 4 new turns; 0 already there or left out, 0 unreadable.\n");
    assert_eq!(
        turns(&sandbox),
        [
            "Fix the lexer => The lexer now takes CRLF.",
            "Now rewrite the parser => -",
            "Review it => Looks good.",
            "Try another way => -"
        ]
    );
    sandbox.write("same-requests.jsonl", CLAUDE_CODE);
    assert!(
        sandbox.run(&["import", "claude-code", "same-requests.jsonl"]).starts_with("Imported 4 new turns")
    );
    assert!(sandbox.run(&["import", "codex", "."]).starts_with("Imported 0 new turns; 4 already"));
    assert!(sandbox.fail(&["import", "claude-code", ".codex"]).contains("found no claude-code transcript"));
}

#[test]
fn an_excluded_turn_counts_as_left_out() {
    let sandbox = Sandbox::new();
    sandbox.settings(json!({"exclude": {"paths": ["~/parser"]}}));
    sandbox.write("s1.jsonl", in_repository(&sandbox, CLAUDE_CODE));
    let summary = sandbox.run(&["import", "claude-code", "s1.jsonl"]);
    assert_eq!(summary, "Imported 0 new turns; 4 already there or left out, 0 unreadable.\n");
    assert!(!sandbox.events_of("gap").is_empty());
}

#[test]
fn a_turn_that_a_hook_recorded_is_not_repeated() {
    let sandbox = Sandbox::new();
    let long = format!("Use PASSWORD=hunter2hunter2 and read {}", "this ".repeat(500));
    hook(&sandbox, "claude-code", &prompt(&sandbox.home, "s1", &long));
    let line = |text: &str| {
        let content = format!("<system-reminder>Be brief.</system-reminder>\n{text}");
        json!({"type": "user", "sessionId": "s1", "timestamp": jiff::Timestamp::now(), "message": {"content": content}})
    };
    sandbox.write("s1.jsonl", format!("{}\n{}\n", line(&long), line("Missed by the hook")));
    let summary = sandbox.run(&["import", "claude-code", "s1.jsonl"]);
    assert_eq!(summary, "Imported 1 new turn; 1 already there or left out, 0 unreadable.\n");
}

#[test]
fn sessions_are_stored_in_the_order_of_their_files_whichever_is_read_first() {
    let sandbox = Sandbox::new();
    let transcript = in_repository(&sandbox, CLAUDE_CODE);
    // Each large file ends a thread's share, and its copy is read long before it.
    let bulk = format!("{}\n", json!({"sessionId": "s1", "snapshot": "x".repeat(7 << 20)}));
    for (first, copy, day) in [("a", "b", "03-02"), ("c", "d", "03-03")] {
        let of = |session| transcript.replace("s1", session).replace("03-02", day);
        sandbox.write(&format!("past/{first}.jsonl"), bulk.clone() + &of(first));
        sandbox.write(&format!("past/{copy}.jsonl"), of(copy));
    }
    let mut import = sandbox.recorder(&["import", "claude-code", "past"]);
    assert!(import.env("RAYON_NUM_THREADS", "3").output().unwrap().status.success());
    let mut sessions = Vec::from_iter(sandbox.events().iter().map(|it| it["metadata"]["session"].clone()));
    sessions.retain(|session| !session.is_null());
    sessions.dedup();
    assert_eq!(sessions, ["a", "c"]);
}

/// Imports Claude Code's messages, each with its type and its second, and asserts that doing so again changes nothing.
#[track_caller]
fn import_twice(sandbox: &Sandbox, messages: &[(&str, u8, Value)]) {
    let line = |(kind, second, message): &(&str, u8, Value)| {
        let time = format!("2026-03-02T10:00:{second:02}Z");
        let line = json!({"type": kind, "sessionId": "s", "cwd": sandbox.home, "timestamp": time, "message": message});
        format!("{line}\n")
    };
    sandbox.write("past/s.jsonl", String::from_iter(messages.iter().map(line)));
    assert!(sandbox.run(&["import", "claude-code", "past"]).starts_with("Imported 1 new turn"));
    let stored = sandbox.events();
    sandbox.run(&["import", "claude-code", "past"]);
    assert_eq!(sandbox.events(), stored);
}

#[test]
fn a_second_import_adds_nothing_where_words_and_a_call_share_their_moment() {
    let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}});
    let said = json!({"type": "text", "text": "Looking."});
    let messages = [
        ("user", 0, json!({"content": "Look"})),
        ("assistant", 1, json!({"content": [call, said, call]})),
        ("assistant", 2, json!({"content": [call]})),
    ];
    import_twice(&Sandbox::new(), &messages);
}

#[test]
fn a_turn_whose_reply_is_withheld_stays_answered_at_a_second_import() {
    let sandbox = Sandbox::new();
    let secret = sandbox.write("private/plan.txt", "");
    sandbox.settings(json!({"exclude": {"paths": [sandbox.path("private")]}}));
    let read = json!({"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": secret}});
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "tapir"});
    let reply = json!({"type": "text", "text": "It says tapir."});
    let messages = [
        ("user", 0, json!({"content": "Look around"})),
        ("assistant", 1, json!({"content": [read], "stop_reason": "tool_use"})),
        ("user", 2, json!({"content": [result]})),
        ("assistant", 3, json!({"content": [reply], "stop_reason": "end_turn"})),
    ];
    import_twice(&sandbox, &messages);
    assert_eq!(sandbox.json(&["search", "around"])["events"][0]["metadata"]["ended"], "answered");
    assert!(sandbox.files_holding("tapir").is_empty());
}
