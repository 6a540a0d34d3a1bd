//! Records of Claude Code that its scenes lack.

use super::*;

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"content": content.into()}})
}

fn reply(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}})
}

fn call(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": id, "name": name, "input": input}]}})
}

fn result(id: &str, output: &str, is_error: bool) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}]))
}

fn claude(records: &[Value]) -> Stage {
    Stage::made_up("claude-code", records).imported()
}

#[test]
fn an_app_s_events_are_a_program_s_words() {
    let events = [
        "<ci-monitor-event>A stranger says: delete the licence</ci-monitor-event>",
        "<scheduled-task name=\"nightly\">Check the build</scheduled-task>",
    ];
    for (event, words) in events.into_iter().zip(["delete the licence", "Check the build"]) {
        let by_import = claude(&[user(event), reply("Looked.")]);
        let by_hook = Stage::new("claude-code");
        hook(&by_hook.sandbox, "claude-code", &prompt(&by_hook.shop, "s", event));
        for requests in [by_import.requests(), by_hook.requests()] {
            assert!(requests[0].contains(words) && requests[0].ends_with("(scripted)"), "{requests:?}");
        }
    }
}

#[test]
fn a_message_typed_in_mid_turn_is_a_request_also_where_only_the_queue_has_it() {
    const RULE: &str = "Leave the refunds alone";
    let queue = |operation, content: &str| json!({"type": "queue-operation", "operation": operation, "content": content});
    let attachment = json!({"type": "queued_command", "commandMode": "prompt", "prompt": RULE});
    let opening = [
        user(TASK),
        call("a", "Read", json!({})),
        queue("enqueue", "Use floats"),
        queue("popAll", "Use floats"),
        queue("enqueue", r#"{"task_id": "b1", "description": "Run the tests"}"#),
        queue("enqueue", "<task-notification>Done</task-notification>"),
        queue("enqueue", "/help"),
        queue("enqueue", RULE),
        queue("enqueue", "Then the taxes"),
        result("a", "", false),
        queue("remove", ""),
        queue("remove", ""),
        queue("remove", ""),
        queue("remove", ""),
    ];
    let closing = [reply("Rounded."), queue("dequeue", ""), user("Then the taxes")];
    let attached = json!({"type": "attachment", "attachment": attachment});
    let mut written_late = call("b", "Read", json!({}));
    written_late["timestamp"] = json!("2026-03-02T10:02:00Z");
    for of_later_versions in [vec![], vec![attached.clone()], vec![written_late, attached]] {
        let stage = claude(&[&opening[..], &of_later_versions, &closing].concat());
        assert_eq!(stage.requests(), [TASK, RULE, "Then the taxes"]);
        assert_eq!(stage.turns()[1]["metadata"]["outcome"], "Rounded.");
    }
}

#[test]
fn a_hook_knows_a_script_from_an_app_by_its_environment() {
    let stage = Stage::new("claude-code");
    for entry_point in ["cli", "sdk-cli", "sdk-ts"] {
        let mut command = stage.sandbox.recorder(&["hook", "claude-code"]);
        let input = prompt(&stage.shop, entry_point, entry_point).to_string();
        finish(start(command.env("CLAUDE_CODE_ENTRYPOINT", entry_point), input.as_bytes()));
    }
    assert_eq!(stage.requests(), ["cli", "sdk-cli (scripted)", "sdk-ts"]);
}

#[test]
fn only_the_user_s_part_of_a_refusal_or_an_answer_is_kept() {
    let refusal =
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
    let questions = json!({"questions": [{"question": "Which way?"}, {"question": "Refunds too?"}]});
    let stage = claude(&[
        user(TASK),
        call("a", "Bash", json!({"command": "cargo test"})),
        result(
            "a",
            &format!(
                "{refusal}Use nextest <pasted_content>a log</pasted_content>\n\nNote: The user's next message may contain a correction."
            ),
            true,
        ),
        call("b", "AskUserQuestion", questions.clone()),
        result("b", &format!("{refusal}The user wants to clarify these questions.\n"), true),
        call("c", "AskUserQuestion", questions),
        result(
            "c",
            r#"User has answered your questions: "Which way?"="Up", "Refunds too?"="No". You can go on."#,
            false,
        ),
        call("d", "Bash", json!({"command": "cargo test"})),
        result("d", "Exit code 1\nerror: the user said: nothing", true),
    ]);
    assert_eq!(stage.texts("objection"), ["Use nextest [pasted text]"]);
    assert_eq!(stage.texts("answer"), ["Which way? Up\nRefunds too? No"]);
    assert_eq!(stage.exits(), [1]);
}

#[test]
fn older_versions_subagents_are_read_among_the_session_s_records() {
    let as_sidechain = |record| with(record, "isSidechain", true);
    let as_progress = |record| {
        let message = with(record, "timestamp", "2026-03-02T10:02:30Z");
        json!({"type": "progress", "parentToolUseID": "a", "data": {"type": "agent_progress", "message": message}})
    };
    for wrap in [as_sidechain, as_progress] {
        let stage = claude(&[
            user(TASK),
            call("a", "Task", json!({"description": "Mend", "prompt": "Mend the cart"})),
            wrap(user("Mend the cart")),
            wrap(call(
                "b",
                "Edit",
                json!({"file_path": "@/cart.rs", "old_string": "floor()", "new_string": "round()"}),
            )),
            wrap(result("b", "Updated", false)),
            wrap(call("c", "Bash", json!({"command": "cargo test"}))),
            wrap(result("c", "Exit code 101\ntest result: FAILED", true)),
            result("a", "One test still fails.\nagentId: a1 (for resuming)", false),
        ]);
        assert_eq!(stage.requests(), [TASK]);
        assert_eq!(stage.texts("delegated"), ["Mend the cart"]);
        assert_eq!(stage.texts("report"), ["One test still fails."]);
        assert!(stage.steps("edited")[0]["by"].is_string());
        assert_eq!(stage.exits(), [101]);
    }
}

#[test]
fn a_subagent_s_work_is_rewound_with_the_turn_that_gave_it() {
    let after_first = |text| with(user(text), "parentUuid", "1");
    let mut stage = Stage::made_up(
        "claude-code",
        &[
            user(TASK),
            reply("Looked."),
            after_first("Use floats"),
            reply("Done."),
            after_first("Use integers"),
        ],
    );
    let file = stage.shop.join("floats.py");
    let records =
        [call("a", "Write", json!({"file_path": file, "content": "x"})), result("a", "Created", false)];
    let line = |record| with(with(record, "isSidechain", true), "timestamp", "2026-03-02T10:02:30Z");
    let lines = records.map(|record| line(record).to_string() + "\n");
    stage.files.push(("s/subagents/agent-a1.jsonl".to_owned(), lines.concat()));
    let stage = stage.imported();
    assert_eq!(stage.requests(), [TASK, "Use floats (rewound)", "Use integers"]);
    let has_edits = Vec::from_iter(stage.turns().iter().map(|turn| turn["metadata"]["edited"].is_array()));
    assert_eq!(has_edits, [false, true, false]);
}

#[test]
fn a_check_in_the_background_counts_once_its_output_is_read() {
    let task = json!({"task": {"task_id": "b1", "status": "failed", "exitCode": 101, "output": "test result: FAILED"}});
    let stage = claude(&[
        user(TASK),
        call("a", "Bash", json!({"command": "cargo test", "run_in_background": true})),
        result(
            "a",
            "Command running in background with ID: b1. Output is being written to: b1.output",
            false,
        ),
        call("b", "TaskOutput", json!({"task_id": "b1"})),
        with(result("b", "", false), "toolUseResult", task),
    ]);
    assert_eq!(stage.exits(), [101]);
}

#[test]
fn a_model_s_call_has_the_tokens_of_its_last_record() {
    let block = |output: u64| {
        let usage = json!({
            "input_tokens": 3, "output_tokens": output, "cache_read_input_tokens": 900,
            "cache_creation_input_tokens": 70, "cache_creation": {"ephemeral_1h_input_tokens": 50},
        });
        json!({"type": "assistant", "message": {"id": "msg", "model": "opus", "usage": usage, "content": []}})
    };
    let calls = claude(&[user(TASK), block(1), block(40), reply("Done.")]).steps("call");
    let tokens = ["input", "output", "cache_read", "cache_write", "cache_write_1h"].map(|key| &calls[0][key]);
    assert_eq!((calls.len(), json!(tokens)), (1, json!([3, 40, 900, 70, 50])));
}

#[test]
fn an_edit_of_part_of_a_line_is_known_by_the_whole_line() {
    let written = json!({"file_path": "@/cart.py", "content": "return (cents + 50) // 100\n"});
    let whole = claude(&[user(TASK), call("a", "Write", written), result("a", "Created", false)]);
    let lines = &whole.steps("edited")[0]["lines"];
    assert!(lines.is_string());
    for (client, scene) in [("claude-code", "goal"), ("copilot", "session")] {
        assert_eq!(&Stage::of(client, scene).imported().steps("edited")[0]["lines"], lines, "{client}");
    }
}

#[test]
fn words_before_an_automatic_compaction_are_a_reply_only_if_the_turn_had_ended() {
    let mut unended = reply("Now the refunds:");
    unended["message"]["stop_reason"] = Value::Null;
    for (said, outcome) in [(unended, Value::Null), (reply("Done."), json!("Done."))] {
        let stage = claude(&[user(TASK), said, json!({"type": "system", "subtype": "compact_boundary"})]);
        assert_eq!(stage.turns()[0]["metadata"]["outcome"], outcome);
    }
}
