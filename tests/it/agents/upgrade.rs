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

fn long(middle: &str) -> String {
    format!("Start{0} {middle}{0} end.", " and so on,".repeat(300))
}

/// Writes transcripts, and stores what version 0.3 kept of them: no words between tool calls, and only the ends of a
/// long request or reply. A turn has its session, its hour, a request, such words, a command and a reply.
fn stored_by_0_3(sandbox: &Sandbox, turns: &[[&str; 6]]) -> Vec<Value> {
    let root = sandbox.repository("shop");
    let said = |words: &str| json!({"type": "text", "text": words});
    let tool =
        |command: &str| json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}});
    let result = json!([{"type": "tool_result", "tool_use_id": "t", "content": "1 passed"}]);
    let mut kept = Vec::new();
    for [session, hour, request, between, command, reply] in turns {
        let at = |second: usize| format!("2026-03-{hour}:00:0{second}Z");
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
        let file = format!(".claude/projects/shop/{session}.jsonl");
        sandbox.write(&file, fs::read_to_string(sandbox.path(&file)).unwrap_or_default() + &lines);

        let cut = |text: &str, bytes| office_recorder::text::cut_middle(text, bytes, 60, " […] ");
        let (time, request) = (at(0).parse().unwrap(), cut(request, 1000));
        let metadata = json!({"agent": "claude-code", "session": session, "outcome": cut(reply, 2000),
            "ended": "answered", "until": at(4)});
        let turn = Event::transcribed_turn("claude-code", time, root.to_str().unwrap(), &request);
        let (project, machine) = (Some("shop".to_owned()), office_recorder::event::machine_name());
        kept.push(json!(Event { metadata, project, machine, ..turn.with_text(&request).with_path(&root) }));
    }
    sandbox.store(kept.clone());
    kept
}

#[test]
fn nor_does_a_forgotten_word_from_the_parts_of_other_turns_that_were_not_kept() {
    let sandbox = Sandbox::new();
    // The forgotten turn is in another session, which is read last.
    let turns = [
        ["a", "02T10", &long("the zebra"), "Seeing to the Zebras.", "pytest -k zebra", &long("zebra_table")],
        ["b", "02T11", "Mend the lexer", "Seeing to the okapi.", "pytest -k okapi", &long("the tapir")],
        ["c", "02T12", "Rename the zebraTable", "Looking.", "ls", "Renamed."],
    ];
    let kept = stored_by_0_3(&sandbox, &turns);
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

#[test]
fn nor_from_a_later_turn_of_the_forgotten_one_s_session_nor_by_a_hook() {
    let sandbox = Sandbox::new();
    let turns = [
        ["a", "02T10", "Rename the zebra", "Looking.", "ls", "Renamed."],
        ["a", "03T10", "Go on", "Seeing to the zebra.", "pytest -k okapi", "Done."],
        ["b", "03T11", "Mend the lexer", "Seeing to the zebra.", "pytest -k tapir", "Mended."],
    ];
    stored_by_0_3(&sandbox, &turns);
    sandbox.run(&["forget", "--query", "zebra", "--yes"]);
    let call = json!({"hook_event_name": "UserPromptSubmit", "session_id": "b", "prompt": "And the gnu?",
        "cwd": sandbox.path("shop"), "transcript_path": sandbox.path(".claude/projects/shop/b.jsonl")});
    super::hook(&sandbox, "claude-code", &call);
    sandbox.run(&["import", "claude-code", "."]);
    let is_stored = ["zebra", "okapi", "tapir", "gnu"].map(|word| !sandbox.files_holding(word).is_empty());
    assert_eq!(is_stored, [false, true, true, true]);
}

#[test]
fn a_day_is_left_as_it_was_if_no_transcript_tells_which_words_it_lost() {
    let sandbox = Sandbox::new();
    let turns = [
        ["a", "02T10", "Log in", "Trying zebra.", "pytest -k zebra", "Done."],
        ["a", "03T10", "Go on", "Seeing to the okapi.", "ls", "Done."],
        ["a", "04T10", "Finish", "Seeing to the tapir.", "ls", "Done."],
    ];
    stored_by_0_3(&sandbox, &turns);
    let typed = |time: &str, text| json!({"id": text, "timestamp": time, "source": "shell", "type": "command", "text": text});
    sandbox.store([typed("2026-03-02T09:00:00Z", "zebra"), typed("2026-03-04T09:00:00Z", "make")]);
    sandbox.run(&["forget", "--query", "zebra", "--yes"]);
    sandbox.run(&["forget", "--since", "2026-03-04T08:00:00Z", "--until", "2026-03-04T09:30:00Z", "--yes"]);
    sandbox.run(&["import", "claude-code", "."]);
    assert_eq!(stored(&sandbox, "agent_turn").len(), 3);
    let is_stored = ["zebra", "okapi", "tapir"].map(|word| !sandbox.files_holding(word).is_empty());
    assert_eq!(is_stored, [false, true, true]);
}

fn typed_in(project: &str, time: &str, text: &str) -> Value {
    json!({"id": time, "timestamp": time, "source": "shell", "type": "command", "project": project, "text": text})
}

#[test]
fn an_unrelated_forgotten_turn_or_project_does_not_explain_what_else_a_day_lost() {
    for other in [["--query", "gnu"], ["--project", "old"]] {
        let sandbox = Sandbox::new();
        let turns = [
            ["a", "02T10", "Log in", "Trying zebra.", "ls", "Done."],
            ["b", "02T12", "Feed the gnu", "Looking.", "ls", "Fed."],
            ["c", "03T10", "Go on", "Seeing to the okapi.", "ls", "Done."],
        ];
        stored_by_0_3(&sandbox, &turns);
        sandbox.store([
            typed_in("shop", "2026-03-02T09:00:00Z", "echo zebra"),
            typed_in("old", "2026-03-01T09:00:00Z", "make"),
        ]);
        sandbox.run(&["forget", "--query", "zebra", "--yes"]);
        sandbox.run(&["forget", other[0], other[1], "--yes"]);
        sandbox.run(&["import", "claude-code", "."]);
        let is_stored = ["zebra", "okapi"].map(|word| !sandbox.files_holding(word).is_empty());
        assert_eq!(is_stored, [false, true], "{other:?}");
    }
}

#[test]
fn an_agent_s_command_that_was_forgotten_without_its_turn_tells_its_words() {
    let sandbox = Sandbox::new();
    let turns = [
        ["a", "02T10", "Test it", "Seeing to the tapir.", "pytest -k zebra", "Done."],
        ["b", "03T10", "Go on", "Trying zebra.", "ls", "Done."],
    ];
    stored_by_0_3(&sandbox, &turns);
    let time = "2026-03-02T10:00:03Z".parse().unwrap();
    let id = office_recorder::privacy::fingerprints::masked_command_id("claude-code", time, turns[0][4]);
    let marks = json!({"ids": [office_recorder::text::hash(&id)], "lookalikes": []});
    fs::create_dir_all(sandbox.data_dir().join("state")).unwrap();
    fs::write(sandbox.data_dir().join("state/forgotten-2026-03-02.json"), marks.to_string()).unwrap();
    sandbox.run(&["import", "claude-code", "."]);
    assert_eq!(["zebra", "tapir"].map(|word| !sandbox.files_holding(word).is_empty()), [false, true]);
}

#[test]
fn a_forgotten_command_tells_its_words_on_any_day_on_which_it_is_quoted() {
    let sandbox = Sandbox::new();
    let turns = [
        ["a", "03T10", "Log in", "Trying zebra, as told.", "ls", "Done."],
        ["b", "03T11", "Deploy", "You ran `ssh gnu`.", "pytest -k gnu", "Done."],
        ["c", "03T12", "Go on", "Seeing to the okapi by ssh.", "ls", "Done."],
    ];
    stored_by_0_3(&sandbox, &turns);
    let typed = [("02T09", "zebra"), ("02T10", "ssh gnu"), ("03T09", "ssh home")];
    sandbox.store(typed.map(|(hour, text)| typed_in("shop", &format!("2026-03-{hour}:00:00Z"), text)));
    for word in ["zebra", "gnu"] {
        sandbox.run(&["forget", "--query", word, "--yes"]);
    }
    sandbox.run(&["import", "claude-code", "."]);
    let is_stored = ["zebra", "gnu", "okapi"].map(|word| !sandbox.files_holding(word).is_empty());
    assert_eq!(is_stored, [false, false, true]);
}

#[test]
fn forgetting_a_project_frees_its_day_to_be_filled_in_unless_that_had_lost_something_else() {
    for has_lost_a_command in [false, true] {
        let sandbox = Sandbox::new();
        stored_by_0_3(&sandbox, &[["a", "02T10", "Go on", "Trying zebra.", "ls", "Done."]]);
        sandbox.store([typed_in("old", "2026-03-02T09:00:00Z", "make")]);
        if has_lost_a_command {
            fs::create_dir_all(sandbox.data_dir().join("state")).unwrap();
            let marks = json!({"ids": [1], "lookalikes": []}).to_string();
            fs::write(sandbox.data_dir().join("state/forgotten-2026-03-02.json"), marks).unwrap();
        }
        sandbox.run(&["forget", "--project", "old", "--yes"]);
        sandbox.run(&["import", "claude-code", "."]);
        assert_eq!(sandbox.files_holding("zebra").is_empty(), has_lost_a_command);
    }
}
