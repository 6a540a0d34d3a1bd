//! What is recorded of a turn, and what an agent is told at its start.

use serde_json::{Value, json};

use super::session::Session;
use super::{finish, hook, prompt, session_start, start, stop, stored, turns};
use crate::support::Sandbox;

#[test]
fn a_request_and_its_reply_are_one_event_with_no_daemon() {
    for client in ["claude-code", "codex"] {
        let sandbox = Sandbox::new();
        let root = sandbox.repository("parser");
        assert_eq!(hook(&sandbox, client, &prompt(&root, "s1", "Fix the lexer")), "");
        assert_eq!(turns(&sandbox), ["Fix the lexer => -"]);
        assert_eq!(hook(&sandbox, client, &stop(&root, "s1", "Fixed.")), "");
        let [turn] = &stored(&sandbox, "agent_turn")[..] else { panic!("{:?}", sandbox.events()) };
        let until = &turn["metadata"]["until"];
        assert!(until.as_str() >= turn["timestamp"].as_str());
        assert_eq!(
            turn["metadata"],
            json!({"agent": client, "session": "s1", "outcome": "Fixed.", "ended": "answered", "until": until})
        );
        assert_eq!([&turn["source"], &turn["project"], &turn["branch"]], ["agent", "parser", "main"]);
        assert_eq!(sandbox.json(&["search", "fixed"])["events"], json!([turn]));
    }
}

#[test]
fn sessions_keep_their_own_replies_and_an_interrupted_turn_its_request() {
    let sandbox = Sandbox::new();
    let home = &sandbox.home;
    for payload in [
        prompt(home, "a", "Rewrite it"),
        prompt(home, "a", "continue"),
        prompt(home, "b", "continue"),
        stop(home, "a", "Reply a"),
        stop(home, "b", "Reply b"),
        stop(home, "c", "Reply to nothing"),
        prompt(home, "a", "continue"),
        json!({"hook_event_name": "Stop", "session_id": "b", "cwd": home, "last_assistant_message": null}),
    ] {
        hook(&sandbox, "codex", &payload);
    }
    assert_eq!(
        turns(&sandbox),
        ["Rewrite it => -", "continue => Reply a", "continue => Reply b", "continue => -"]
    );
}

#[test]
fn calls_delivered_twice_at_once_make_one_turn() {
    let sandbox = Sandbox::new();
    let mut numbered = prompt(&sandbox.home, "s1", "Test it");
    numbered["prompt_id"] = "p2".into();
    let (first, done) = (prompt(&sandbox.home, "s1", "Fix it"), stop(&sandbox.home, "s1", "Done."));
    for payload in [&first, &done, &numbered, &done, &numbered] {
        let copy = || start(&mut sandbox.recorder(&["hook", "claude-code"]), payload.to_string().as_bytes());
        assert_eq!([copy(), copy(), copy()].map(finish), ["", "", ""]);
    }
    assert_eq!(turns(&sandbox), ["Fix it => Done.", "Test it => Done."]);
}

#[test]
fn without_a_transcript_a_reply_goes_only_to_the_turn_with_its_id() {
    let sandbox = Sandbox::new();
    let home = &sandbox.home;
    let limit =
        json!({"hook_event_name": "StopFailure", "session_id": "s", "cwd": home, "error": "rate_limit"});
    for (id, mut payload) in [
        ("1", prompt(home, "s", "First")),
        ("1", prompt(home, "s", "Typed meanwhile")),
        ("1", stop(home, "s", "Did both.")),
        ("2", stop(home, "s", "Saw the !command.")),
        ("3", prompt(home, "s", "Interrupted")),
        ("4", stop(home, "s", "Reply to a lost request")),
        ("5", prompt(home, "s", "Add tax")),
        ("5", limit),
    ] {
        payload["prompt_id"] = id.into();
        hook(&sandbox, "claude-code", &payload);
    }
    insta::assert_snapshot!(super::story(&sandbox));
}

#[test]
fn gemini_s_last_call_is_enough_for_a_turn() {
    let sandbox = Sandbox::new();
    for (event, prompt, reply) in [
        ("BeforeAgent", "Fix it", None),
        ("AfterAgent", "Fix it", Some("Fixed.")),
        ("AfterAgent", "go on", Some("One.")),
        ("AfterAgent", "go on", Some("One.")),
        ("AfterAgent", "go on", Some("Two.")),
        ("BeforeAgent", "Stop there", None),
        ("AfterAgent", "Stop there", Some("[no response text]")),
    ] {
        let payload = json!({"hook_event_name": event, "session_id": "g", "cwd": sandbox.home, "prompt": prompt, "prompt_response": reply});
        assert_eq!(hook(&sandbox, "gemini", &payload), "");
    }
    assert_eq!(turns(&sandbox), ["Fix it => Fixed.", "go on => One.", "go on => Two.", "Stop there => -"]);
}

#[test]
fn cursor_s_copies_subagents_and_notifications_are_not_turns() {
    let sandbox = Sandbox::new();
    for (key, value) in [
        ("cursor_version", "2.4.1"),
        ("agent_id", "a1"),
        ("hook_event_name", "PreCompact"),
        ("prompt", "<task-notification><status>completed</status></task-notification>"),
    ] {
        let mut payload = prompt(&sandbox.home, "s1", "Fix it");
        payload[key] = value.into();
        assert_eq!(hook(&sandbox, "claude-code", &payload), "");
    }
    assert_eq!(sandbox.events(), [] as [Value; 0]);
}

#[test]
fn a_byte_order_mark_and_half_an_emoji_are_accepted() {
    let sandbox = Sandbox::new();
    let payload =
        format!("\u{feff}{}\r\n", prompt(&sandbox.home, "s1", "Fix HALF")).replace("HALF", r"\ud83d");
    finish(start(&mut sandbox.recorder(&["hook", "claude-code"]), payload.as_bytes()));
    assert!(turns(&sandbox)[0].starts_with("Fix \u{fffd}"));
}

#[test]
fn long_texts_keep_both_ends_and_no_part_of_a_secret() {
    let sandbox = Sandbox::new();
    sandbox.settings(json!({"messageLimit": 1000}));
    let secrets = format!("ghp_{} ", "Zq8x".repeat(9)).repeat(400);
    hook(
        &sandbox,
        "codex",
        &prompt(&sandbox.home, "s1", &format!("Read this log: {secrets} Why does it fail?")),
    );
    hook(
        &sandbox,
        "codex",
        &stop(&sandbox.home, "s1", &format!("The key expired. {secrets} Next: rotate it.")),
    );
    let turn = &stored(&sandbox, "agent_turn")[0];
    let (request, outcome) = (turn["text"].as_str().unwrap(), turn["metadata"]["outcome"].as_str().unwrap());
    assert!(
        request.len() <= 1000 && request.starts_with("Read this") && request.ends_with("it fail?"),
        "{request}"
    );
    assert!(
        outcome.len() <= 1000 && outcome.starts_with("The key") && outcome.ends_with("rotate it."),
        "{outcome}"
    );
    assert!(!turn.to_string().contains("Zq8"));
}

#[test]
fn a_reply_from_a_pause_or_an_excluded_folder_lands_on_no_other_turn() {
    let sandbox = Sandbox::new();
    sandbox.settings(json!({"exclude": {"paths": ["~/private"]}}));
    let (home, private) = (&sandbox.home, &sandbox.path("private"));
    for payload in [
        prompt(home, "s", "Open"),
        stop(home, "s", "Yes"),
        prompt(private, "s", "Hidden"),
        stop(private, "s", "Hidden"),
    ] {
        hook(&sandbox, "codex", &payload);
    }
    sandbox.run(&["pause"]);
    hook(&sandbox, "codex", &prompt(home, "s", "Hidden"));
    sandbox.run(&["unpause"]);
    hook(&sandbox, "codex", &stop(home, "s", "Hidden"));
    assert_eq!(turns(&sandbox), ["Open => Yes"]);
}

#[test]
fn a_new_agent_gets_the_brief_and_it_is_never_recorded_back() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("parser");
    assert_eq!(hook(&sandbox, "claude-code", &session_start(&root)), "");
    hook(&sandbox, "claude-code", &prompt(&root, "s1", "Fix the lexer"));
    hook(&sandbox, "claude-code", &stop(&root, "s1", "CRLF is still to do."));
    hook(&sandbox, "claude-code", &json!({"hook_event_name": "SessionEnd", "session_id": "s1", "cwd": root}));
    assert_eq!(hook(&sandbox, "claude-code", &session_start(&sandbox.home)), "");

    let output: Value = serde_json::from_str(&hook(&sandbox, "gemini", &session_start(&root))).unwrap();
    let brief = output["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert_eq!(
        output,
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": brief}})
    );
    assert!(brief.contains("Fix the lexer") && brief.contains("CRLF is still to do."), "{brief}");

    for text in
        [brief.to_owned(), format!("{brief}\n\ncontinue"), format!("<hook_context>{brief}</hook_context>go")]
    {
        hook(&sandbox, "codex", &prompt(&root, "s2", &text));
    }
    assert_eq!(turns(&sandbox)[1..], ["continue => -", "go => -"]);
}

#[test]
fn an_edit_in_another_systems_temporary_folder_is_not_kept_wherever_the_import_runs() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    let kept = session.root.join("cart.py");
    session.write("user", "Try the cart out".into());
    for file in [json!(r"C:\Users\dev\AppData\Local\Temp\probe.py"), json!(kept)] {
        session.use_tool("", "Write", json!({"file_path": file, "content": "x"}), "File created");
    }
    let mut import = sandbox.recorder(&["import", "claude-code"]);
    Sandbox::stdout(import.arg(&session.transcript).current_dir(&session.root));
    assert_eq!(sandbox.json(&["search", "cart"])["events"][0]["metadata"]["edited"], json!([kept]));
}
