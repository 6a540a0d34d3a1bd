//! Sessions that versions 0.2 and 0.3 recorded, read again by today's program.

use std::fs;
use std::path::PathBuf;

use office_recorder::event::Event;
use serde_json::{Value, json};

use super::stored;
use crate::support::{Sandbox, fixtures};

const STORES: [&str; 4] = ["0.2-hooks", "0.2-import", "0.3-hooks", "0.3-import"];

/// A home with an old data folder, and the transcript's path in it.
fn upgraded_home(store: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.restore(&format!("stored-turns/{store}"));
    let transcript = fs::read(fixtures::path("stored-turns/transcript.jsonl")).unwrap();
    let transcript = sandbox.write(".claude/projects/shop/s.jsonl", transcript);
    (sandbox, transcript.to_str().unwrap().to_owned())
}

#[test]
fn an_import_fills_in_the_turns_that_were_cut_and_doubles_none() {
    for store in STORES {
        let (sandbox, transcript) = upgraded_home(store);
        let ids =
            || Vec::from_iter(stored(&sandbox, "agent_turn").into_iter().map(|turn| turn["id"].clone()));
        let finds =
            |words| sandbox.run(&["search", words, "--since", "2026-03-01"]).contains("Fix the lexer");
        let old_ids = ids();
        let listed = sandbox.run(&["recent", "--since", "2026-03-01"]);
        for request in ["Fix the lexer", "Explain this", "Log in with", "Tidy the docs", "Ship it"] {
            assert_eq!(listed.matches(request).count(), 1, "{store}: {listed}");
        }

        sandbox.run(&["import", "claude-code", &transcript]);
        assert_eq!(ids(), old_ids, "{store}");
        assert_eq!(stored(&sandbox, "agent_command").len(), 1, "{store}");
        assert!(finds("lexer request-middle reply-middle tokens"), "{store}");

        let lines = sandbox.events();
        sandbox.run(&["import", "claude-code", &transcript]);
        assert_eq!(sandbox.events(), lines, "{store}");
    }
}

#[test]
fn nothing_that_was_forgotten_or_paused_over_comes_back() {
    for store in STORES {
        let (sandbox, transcript) = upgraded_home(store);
        sandbox.run(&["recent", "--since", "2026-03-01"]);
        sandbox.run(&["import", "claude-code", &transcript]);
        sandbox.run(&["search", "lexer", "--since", "2026-03-01"]);
        for word in ["zebra", "a gnu", "the gnu", "gnu-middle", "okapi", "tapir"] {
            assert_eq!(sandbox.files_holding(word), [] as [PathBuf; 0], "{store}: {word}");
        }
    }
}

/// Version 0.3 kept none of the words between tool calls, and only the ends of a long request or reply.
#[test]
fn nor_does_a_forgotten_word_from_the_parts_of_other_turns_that_were_not_kept() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("shop");
    let long = |middle: &str| format!("Start{0} {middle}{0} end.", " and so on,".repeat(300));
    let said = |words: &str| json!({"type": "text", "text": words});
    let tool =
        |command: &str| json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}});
    let result = json!([{"type": "tool_result", "tool_use_id": "t", "content": "1 passed"}]);
    // The forgotten turn is in another session, which is read last.
    let sessions = [
        ("a", long("the zebra"), "Seeing to the Zebras.", "pytest -k zebra", long("zebra_table")),
        ("b", "Mend the lexer".to_owned(), "Seeing to the okapi.", "pytest -k okapi", long("the tapir")),
        ("c", "Rename the zebraTable".to_owned(), "Looking.", "ls", "Renamed.".to_owned()),
    ];
    let mut kept = Vec::new();
    for (hour, (session, request, between, command, reply)) in sessions.iter().enumerate() {
        let at = |second: usize| format!("2026-03-02T1{hour}:00:0{second}Z");
        let messages = [
            ("user", json!(request)),
            ("assistant", json!([said(between)])),
            ("assistant", json!([tool(command)])),
            ("user", result.clone()),
            ("assistant", json!([said(reply)])),
        ];
        let line = |(second, (kind, content)): (usize, &(&str, Value))| {
            let message = json!({"content": content, "stop_reason": (second == 4).then_some("end_turn")});
            let line = json!({"type": kind, "sessionId": session, "cwd": root, "timestamp": at(second), "message": message});
            format!("{line}\n")
        };
        let lines = String::from_iter(messages.iter().enumerate().map(line));
        sandbox.write(&format!(".claude/projects/shop/{session}.jsonl"), lines);

        let cut = |text: &str, bytes| office_recorder::text::cut_middle(text, bytes, 60, " […] ");
        let (time, request) = (at(0).parse().unwrap(), cut(request, 1000));
        let metadata = json!({"agent": "claude-code", "session": session, "outcome": cut(reply, 2000),
            "ended": "answered", "until": at(4)});
        let turn = Event::transcribed_turn("claude-code", time, root.to_str().unwrap(), &request);
        let (project, machine) = (Some("shop".to_owned()), office_recorder::event::machine_name());
        kept.push(json!(Event { metadata, project, machine, ..turn.with_text(&request).with_path(&root) }));
    }
    sandbox.store(kept.clone());
    sandbox.run(&["forget", "--query", "zebra", "--yes"]);

    // The second time, the forgotten turn is no longer there to tell the word.
    for _ in 0..2 {
        sandbox.run(&["import", "claude-code", "."]);
        assert_eq!(sandbox.files_holding("ebra"), [] as [PathBuf; 0]);
        let turns = stored(&sandbox, "agent_turn");
        assert_eq!(turns.len(), 2);
        assert_eq!(turns[0]["text"], kept[0]["text"]);
        assert_eq!(turns[0]["metadata"]["outcome"], kept[0]["metadata"]["outcome"]);
        for words in ["Seeing to the okapi", "pytest -k okapi", "the tapir"] {
            assert!(!sandbox.files_holding(words).is_empty(), "{words}");
        }
        sandbox.write(".claude/projects/shop/c.jsonl", "");
    }
}
