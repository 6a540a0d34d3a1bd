//! A session whose transcript grows between its hooks.

use jiff::Timestamp;
use serde_json::json;

use super::session::Session;
use super::{hook, prompt, session_start, stop, stored, story, turns};
use crate::support::{Client, Sandbox, eventually};

#[test]
fn a_killed_agent_s_work_is_in_the_next_brief_however_that_is_asked_for() {
    let briefs: [fn(&Sandbox, &Session) -> String; 3] = [
        |sandbox, session| hook(sandbox, "codex", &session_start(&session.root)),
        |sandbox, _| sandbox.run(&["resume", "shop"]),
        |sandbox, _| format!("{:?}", sandbox.mcp().call("reclaim_context", json!({"project": "shop"}))),
    ];
    for brief in briefs {
        let sandbox = Sandbox::new();
        let mut session = Session::new(&sandbox);
        session.ask("Round the totals half up");
        session.fail_test("Trying the tests.", "TestHalfUp");
        // The hooks took this test for the client, and it is still alive.
        std::fs::remove_dir_all(sandbox.data_dir().join("state/hosts")).unwrap();
        let brief = brief(&sandbox, &session);
        for fact in ["Round the totals half up", "TestHalfUp", "Trying the tests."] {
            assert!(brief.contains(fact), "{fact}: {brief}");
        }
    }
}

#[test]
fn to_dos_outlast_their_turn_and_a_bookmark_holds_no_text() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox);
    session.ask("Plan zebra");
    session.add_todo(1, "Lex zebra");
    session.add_todo(2, "Parse zebra");
    session.answer("Planned zebra.");
    for number in ["1", "2"] {
        session.ask("go on");
        session.use_tool(
            "",
            "Edit",
            json!({"file_path": session.root.join(format!("zebra{number}.rs"))}),
            "Updated",
        );
        session.use_tool("", "TaskUpdate", json!({"taskId": number, "status": "completed"}), "Updated");
        session.answer("Did one zebra.");
    }
    insta::assert_snapshot!(story(&sandbox));
    let state = sandbox.data_dir().join("state");
    assert!(!sandbox.files_holding("zebra").iter().any(|file| file.starts_with(&state)));
}

#[test]
fn a_turn_of_another_day_still_gets_its_reply() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    let asked = json!({"type": "user", "sessionId": "s", "timestamp": "2026-03-02T09:00:00Z", "promptId": "0",
        "message": {"content": "Run it all"}});
    std::fs::write(&session.transcript, format!("{asked}\n")).unwrap();
    session.call(prompt(&session.root, "s", ""));
    session.answer("All done.");
    assert_eq!(turns(&sandbox), ["Run it all => All done."]);
}

#[test]
fn a_bad_line_or_a_bad_transcript_costs_only_its_own_facts() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox);
    session.ask("One");
    session.write("user", "x".repeat(17 << 20).into());
    session.write("a-kind-from-the-future", 7.into());
    session.fail_test("", "TestOne");
    session.answer("1");
    sandbox.run(&["resume"]);
    std::fs::write(&session.transcript, b"\xff\x00 no JSON\n").unwrap();
    session.ask("Two");
    session.fail_test("", "TestTwo");
    session.answer("2");
    for (path, request) in [("missing.jsonl", "Three"), ("shop", "Four"), ("pipe", "Five")] {
        #[cfg(unix)]
        let _ = sandbox.command("mkfifo").arg("pipe").output();
        session.transcript = sandbox.path(path);
        session.exchange += 1;
        session.call(prompt(&session.root, "s", request));
        session.call(stop(&session.root, "s", "ok"));
    }
    assert_eq!(turns(&sandbox), ["One => 1", "Two => 2", "Three => ok", "Four => ok", "Five => ok"]);
    assert_eq!(stored(&sandbox, "agent_command").len(), 2);
}

#[test]
fn doctor_says_when_transcripts_stop_making_sense_and_no_longer_once_they_do() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox);
    super::drift::set_up(&sandbox, "claude-code", ".claude/settings.json");
    let complains = || sandbox.doctor().contains("stopped making sense");
    session.call(prompt(&session.root, "s", "Fix it"));
    session.write("utterance", "Fix it".into());
    session.call(stop(&session.root, "s", "Fixed."));
    assert!(complains());
    session.ask("Test it");
    session.answer("Tested.");
    assert!(!complains());
    assert_eq!(turns(&sandbox), ["Fix it => Fixed.", "Test it => Tested."]);
}

#[test]
fn a_comment_on_a_tool_is_a_request_and_gets_the_reply() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox);
    session.ask("Fix the lexer");
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "Updated"});
    session.write("user", json!([result, {"type": "text", "text": "and test it"}]));
    session.answer("Fixed and tested.");
    assert_eq!(turns(&sandbox), ["Fix the lexer => -", "and test it => Fixed and tested."]);
    assert!(stored(&sandbox, "agent_turn").iter().all(|turn| turn["metadata"]["ended"] == "answered"));
}

#[test]
fn a_command_that_is_no_check_is_kept_when_it_fails_and_when_it_then_passes() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox);
    for result in ["Pushed", "Exit code 1\nerror: failed to push", "Pushed", "Pushed"] {
        session.ask("Push it");
        session.use_tool("", "Bash", json!({"command": "git push"}), result);
        session.use_tool("", "Bash", json!({"command": "grep x y"}), "Exit code 1");
        session.answer("Tried.");
    }
    let commands = stored(&sandbox, "agent_command");
    assert_eq!(Vec::from_iter(commands.iter().map(|command| &command["metadata"]["exit"])), [1, 0]);
}

#[test]
fn a_transcript_of_more_turns_than_fit_in_memory_is_read_whole() {
    const TURNS: i64 = 2100;
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    let line = |kind: &str, number: i64| {
        let time = Timestamp::from_second(1_772_442_000 + number * 600).unwrap();
        let line = json!({"type": kind, "sessionId": "s", "timestamp": time, "message": {"content": format!("{kind} {number}")}});
        format!("{line}\n")
    };
    let lines: String = (0..TURNS).map(|number| line("user", number) + &line("assistant", number)).collect();
    std::fs::write(&session.transcript, lines).unwrap();
    let expected = Vec::from_iter((0..TURNS).map(|number| format!("user {number} => assistant {number}")));
    sandbox.run(&["import", "claude-code", "."]);
    assert_eq!(turns(&sandbox), expected);

    std::fs::remove_dir_all(sandbox.data_dir()).unwrap();
    eventually("the hooks to read it all", || {
        session.call(prompt(&session.root, "s", ""));
        (turns(&sandbox) == expected).then_some(())
    });
}

#[test]
fn the_same_words_again_are_another_turn_also_when_only_the_transcript_tells() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox);
    for reply in ["One.", "Two."] {
        session.exchange += 1;
        session.write("user", "go on".into());
        session.answer(reply);
    }
    sandbox.run(&["import", "claude-code", "."]);
    assert_eq!(turns(&sandbox), ["go on => One.", "go on => Two."]);
}

#[test]
fn forgetting_a_word_that_is_only_a_key_of_the_bookmark_loses_no_work() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox);
    session.ask("Round the totals half up");
    sandbox.run(&["note", "A thread and its offset"]);
    sandbox.run(&["forget", "--query", "offset", "--yes"]);
    session.fail_test("Trying the tests.", "TestHalfUp");
    assert!(sandbox.run(&["resume", "shop"]).contains("TestHalfUp"));
}

#[test]
fn a_killed_agent_s_turn_is_kept_only_from_that_agent_itself() {
    let sandbox = Sandbox::new();
    Session::new(&sandbox).ask("Round the totals half up");
    for (client, is_told) in [("claude-ai", true), ("codex-mcp-client", true), ("claude-code", false)] {
        let brief = format!(
            "{:?}",
            Client::connect_as(&mut sandbox.recorder(&["mcp"]), client)
                .call("reclaim_context", json!({"project": "shop"}))
        );
        assert_eq!(brief.contains("Round the totals half up"), is_told, "{client}: {brief}");
    }
}
