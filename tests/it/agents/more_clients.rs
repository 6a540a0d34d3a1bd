//! Pi, Qwen Code, Cline and Antigravity, whose fixtures are laid out as in the client's own folder.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::clients::fixture;
use super::{hook, stored, story, turns};
use crate::support::{Sandbox, fixtures};

const HOMES: [(&str, &str); 4] =
    [("pi", ".pi/agent"), ("qwen", ".qwen"), ("cline", ".cline"), ("antigravity", ".gemini")];
const CONVERSATION: &str = "0d5c1c0e-7b1f-4c55-9a53-3f0b6f1f2a10";

fn install(sandbox: &Sandbox, (client, home): (&str, &str), folder: &Path) {
    for name in fixtures::files_in(&format!("agents/{client}")) {
        sandbox.write(&format!("{home}/{name}"), fixture(&format!("{client}/{name}"), folder));
    }
}

#[test]
fn each_is_imported_once_and_taken_for_no_other() {
    for (client, home) in HOMES {
        let sandbox = Sandbox::new();
        install(&sandbox, (client, home), &sandbox.repository("shop"));
        let others = HOMES.iter().map(|(name, _)| *name).chain(["gemini"]);
        for other in others.filter(|other| *other != client) {
            let output = sandbox.recorder(&["import", other, "."]).output().unwrap();
            assert!(!output.status.success(), "{other} read the files of {client}");
        }
        let summary = sandbox.run(&["import", client, "."]);
        insta::assert_snapshot!(client, summary + &story(&sandbox));
        assert!(stored(&sandbox, "agent_turn").iter().all(|turn| turn["project"] == "shop"));

        let before = sandbox.events();
        assert!(sandbox.run(&["import", client, "."]).starts_with("Imported 0 new turns; "));
        assert_eq!(sandbox.events(), before, "{client} wrote again");
    }
}

#[test]
fn antigravity_is_briefed_once_and_recorded_by_its_hooks() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("shop");
    install(&sandbox, HOMES[0], &root);
    sandbox.run(&["import", "pi", "."]);
    let log = format!(".gemini/antigravity-cli/brain/{CONVERSATION}/.system_generated/logs/transcript.jsonl");
    let mut payload = json!({
        "conversationId": CONVERSATION, "workspacePaths": [root], "transcriptPath": sandbox.home.join(log), "invocationNum": 0,
    });
    let first: Value = serde_json::from_str(&hook(&sandbox, "antigravity", &payload)).unwrap();
    assert!(first["injectSteps"][0]["ephemeralMessage"].as_str().unwrap().contains("limited job"), "{first}");

    install(&sandbox, HOMES[3], &root);
    assert_eq!(hook(&sandbox, "antigravity", &payload).trim(), "{}");
    payload["terminationReason"] = "NO_TOOL_CALL".into();
    assert_eq!(hook(&sandbox, "antigravity", &payload).trim(), "{}");
    assert!(turns(&sandbox).contains(&"Make cart totals round half up => It still rounds.".to_owned()));
    assert!(sandbox.run(&["import", "antigravity", "."]).starts_with("Imported 0 new turns; "));
}

#[test]
fn antigravity_s_hooks_stand_under_our_name_and_come_out_again() {
    let sandbox = Sandbox::new();
    let theirs = "{\r\n  \"linter\": {\"Stop\": [{\"command\": \"lint\"}]}\r\n}\r\n";
    let file = sandbox.write(".gemini/config/hooks.json", theirs);
    sandbox.write(".gemini/antigravity-cli/settings.json", "{}");
    sandbox.write(".gemini/antigravity/installation_id", "1");
    sandbox.run(&["setup", "--yes", "--skip", "shell,login"]);
    let hooks: Value = serde_json::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
    // One key that is no program's name would make Antigravity drop the whole file.
    assert_eq!(hooks.as_object().unwrap().len(), 2, "{hooks}");
    assert!(hooks["office-recorder"]["Stop"][0]["command"].as_str().unwrap().contains("hook antigravity"));
    assert!(!sandbox.home.join(".gemini/settings.json").exists(), "it was taken for Gemini CLI");

    sandbox.run(&["setup", "--yes", "--remove"]);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), theirs);
}

/// Writes records as lines, each a second after the one before.
fn write_lines(sandbox: &Sandbox, file: &str, time_key: &str, records: &[Value]) -> PathBuf {
    let line = |(second, record): (usize, &Value)| {
        let mut record = record.clone();
        record[time_key] = format!("2026-03-02T10:00:{second:02}Z").into();
        format!("{record}\n")
    };
    sandbox.write(file, records.iter().enumerate().map(line).collect::<String>())
}

fn excluding_private() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    sandbox.settings(json!({"exclude": {"paths": ["private/"]}}));
    let root = sandbox.repository("shop");
    (sandbox, root)
}

/// Each turn as `request: how it ended`, oldest first.
fn endings(sandbox: &Sandbox) -> Vec<String> {
    let mut turns = stored(sandbox, "agent_turn");
    turns.sort_by_key(|turn| turn["timestamp"].to_string());
    let told = |turn: &Value| {
        let details = &turn["metadata"];
        let ended = if details["rewound"] == true { Some("rewound") } else { details["ended"].as_str() };
        format!("{}: {}", turn["text"].as_str().unwrap(), ended.unwrap_or("-"))
    };
    turns.iter().map(told).collect()
}

fn pi_entry(id: &str, parent: Option<&str>, role: &str, words: &str) -> Value {
    json!({"type": "message", "id": id, "parentId": parent, "message": {"role": role, "content": words, "stopReason": "stop"}})
}

#[test]
fn pi_s_branch_may_begin_with_any_entry() {
    for is_live in [false, true] {
        let (sandbox, root) = excluding_private();
        let entries = [
            json!({"type": "session", "id": "s", "cwd": root}),
            pi_entry("a", None, "user", "Look"),
            pi_entry("b", Some("a"), "assistant", "Looked."),
            pi_entry("c", Some("b"), "user", "Use floats"),
            pi_entry("d", Some("c"), "assistant", "Did."),
            json!({"type": "model_change", "id": "e", "parentId": "b"}),
            pi_entry("f", Some("e"), "user", "Use decimals"),
            pi_entry("g", Some("f"), "assistant", "Did."),
            json!({"type": "branch_summary", "id": "h", "parentId": "b"}),
            pi_entry("i", Some("h"), "user", "Use integers"),
            pi_entry("j", Some("i"), "assistant", "Did."),
        ];
        for length in 1..=entries.len() {
            let file = write_lines(&sandbox, ".pi/agent/sessions/s.jsonl", "timestamp", &entries[..length]);
            if is_live {
                let call = json!({"hook_event_name": "SessionEnd", "session_id": "s", "cwd": root, "transcript_path": file});
                // The session would end in mid-turn otherwise.
                if entries[length - 1]["message"]["role"] != "user" {
                    hook(&sandbox, "pi", &call);
                }
            }
        }
        if !is_live {
            sandbox.run(&["import", "pi", "."]);
        }
        let expected =
            ["Look: answered", "Use floats: rewound", "Use decimals: rewound", "Use integers: answered"];
        assert_eq!(endings(&sandbox), expected, "live: {is_live}");
    }
}

#[test]
fn an_attached_file_is_not_kept_and_counts_as_read() {
    let (sandbox, root) = excluding_private();
    let file = root.join("private/pay.txt");
    let sent =
        format!("Piped<file name=\"{}\">\nSALARY\n</file>\nSALARY\n</file>\nExplain it", file.display());
    let entries = [
        json!({"type": "session", "id": "s", "cwd": root}),
        pi_entry("a", None, "user", &sent),
        pi_entry("b", Some("a"), "assistant", "It says SALARY."),
    ];
    write_lines(&sandbox, ".pi/agent/sessions/s.jsonl", "timestamp", &entries);
    let attachment = json!({"type": "file", "path": file, "content": "SALARY"});
    write_cline(
        &sandbox,
        json!({"cwd": root}),
        json!([
            {"role": "user", "content": [{"type": "text", "text": "Explain [file: pay.txt]"}, attachment]},
            {"role": "assistant", "content": "It says SALARY."},
        ]),
    );
    write_qwen(
        &sandbox,
        &root,
        "q",
        &[
            qwen_note(
                "slash_command",
                json!({"phase": "invocation", "rawCommand": "/explain @private/", "sentToModel": true}),
            ),
            qwen_note("at_command", json!({"status": "success", "userText": "SALARY"})),
            qwen_words("user", "The command's own text, and SALARY"),
            qwen_words("assistant", "It says SALARY."),
        ],
    );
    for client in ["pi", "cline", "qwen"] {
        sandbox.run(&["import", client, "."]);
    }
    let mut turns = turns(&sandbox);
    turns.sort();
    assert_eq!(turns, ["/explain @private/ => -", "Explain [file: pay.txt] => -", "Piped\nExplain it => -"]);
    assert!(!json!(sandbox.events()).to_string().contains("SALARY"));
}

fn write_cline(sandbox: &Sandbox, settings: Value, mut messages: Value) {
    for (place, message) in messages.as_array_mut().unwrap().iter_mut().enumerate() {
        message["ts"] = (1_772_445_600_000 + 1000 * place as u64).into();
    }
    sandbox.write(".cline/data/sessions/c/c.json", settings.to_string());
    sandbox.write(".cline/data/sessions/c/c.messages.json", json!({"messages": messages}).to_string());
}

#[test]
fn cline_s_submission_is_its_reply_and_a_session_without_a_folder_may_be_excluded() {
    let (sandbox, root) = excluding_private();
    let messages = json!([
        {"role": "user", "content": "<user_input mode=\"yolo\">Mend it</user_input>"},
        {"role": "assistant", "content": "Thinking aloud."},
        {"role": "user", "content": "[SYSTEM] This run is not complete.", "metadata": {"userRunSpan": 0}},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "submit_and_exit", "input": {"summary": "Mended."}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "Submission recorded"}]},
    ]);
    write_cline(&sandbox, json!({}), messages.clone());
    sandbox.run(&["import", "cline", "."]);
    assert_eq!(turns(&sandbox), [""; 0]);

    write_cline(&sandbox, json!({"cwd": root}), messages);
    sandbox.run(&["import", "cline", "."]);
    assert_eq!(turns(&sandbox), ["Mend it => Mended."]);
    assert_eq!(endings(&sandbox), ["Mend it: answered"]);
}

#[test]
fn cline_s_hooks_read_a_long_session_in_a_folder_that_was_moved() {
    let (sandbox, root) = excluding_private();
    let messages = json!([
        {"role": "user", "content": [{"type": "text", "text": "Mend it"}, {"type": "image", "data": "A".repeat(17 << 20)}]},
        {"role": "assistant", "content": "Mended."},
    ]);
    write_cline(&sandbox, json!({"cwd": root}), messages);
    let moved = sandbox.path("moved");
    std::fs::rename(sandbox.path(".cline/data"), &moved).unwrap();
    let call = json!({"hook_event_name": "SessionEnd", "session_id": "c", "cwd": root}).to_string();
    super::finish(super::start(
        sandbox.recorder(&["hook", "cline"]).env("CLINE_DATA_DIR", moved),
        call.as_bytes(),
    ));
    assert_eq!(turns(&sandbox), ["Mend it => Mended."]);
}

#[test]
fn opencode_s_files_from_before_its_database_are_read() {
    let (sandbox, root) = excluding_private();
    let write = |file: &str, row: Value| {
        sandbox.write(&format!(".local/share/opencode/storage/{file}.json"), row.to_string())
    };
    let time = |second: i64| json!({"created": 1_772_445_600_000 + 1000 * second, "completed": 1});
    // The second session is a fork, with copies of the first one's messages.
    for (session, began, texts) in
        [("a", 0, &["Mend it", "Mended."][..]), ("b", 2, &["Mend it", "Mended.", "Ship it", "Shipped."])]
    {
        write(
            &format!("session/shop/{session}"),
            json!({"id": session, "directory": root, "time": time(began)}),
        );
        for (second, text) in (0..).zip(texts) {
            let (id, role) = (format!("{session}{second}"), ["user", "assistant"][second as usize % 2]);
            let message = json!({"sessionID": session, "role": role, "time": time(second), "finish": "stop"});
            write(&format!("message/{session}/{id}"), message);
            write(&format!("part/{id}/1"), json!({"type": "text", "text": text}));
        }
    }
    hook(&sandbox, "opencode", &json!({"hook_event_name": "SessionEnd", "session_id": "a", "cwd": root}));
    assert_eq!(turns(&sandbox), ["Mend it => Mended."]);
    sandbox.run(&["import", "opencode", "."]);
    assert_eq!(turns(&sandbox), ["Mend it => Mended.", "Ship it => Shipped."]);
}

#[test]
fn qwen_s_notices_give_a_subagent_s_report_and_no_output() {
    let (sandbox, root) = excluding_private();
    let mut notices = qwen_words(
        "user",
        "<task-notification><summary>Agent \"Survey\" completed.</summary><result>It&apos;s the okapi.</result></task-notification>
        <task-notification><kind>monitor</kind><result>zebra</result></task-notification>",
    );
    notices["subtype"] = "notification".into();
    let records = [
        qwen_words("user", "Survey it"),
        qwen_words("assistant", "Begun."),
        notices,
        qwen_words("assistant", "Done."),
    ];
    write_qwen(&sandbox, &root, "q", &records);
    sandbox.run(&["import", "qwen", "."]);
    assert!(!sandbox.files_holding(r#""name":"Survey","text":"It's the okapi.""#).is_empty());
    assert!(sandbox.files_holding("zebra").is_empty());
}

fn qwen_words(kind: &str, words: &str) -> Value {
    json!({"type": kind, "message": {"parts": [{"text": words}]}})
}

fn qwen_note(subtype: &str, about: Value) -> Value {
    json!({"type": "system", "subtype": subtype, "systemPayload": about})
}

fn qwen_id(place: usize) -> String {
    format!("00000000-0000-0000-0000-{place:012}")
}

fn write_qwen(sandbox: &Sandbox, root: &Path, session: &str, records: &[Value]) -> PathBuf {
    let mut records = records.to_vec();
    for (place, record) in records.iter_mut().enumerate() {
        record["uuid"] = qwen_id(place + 1).into();
        record["parentUuid"] = qwen_id(place).into();
        record["sessionId"] = session.into();
        record["cwd"] = json!(root);
    }
    write_lines(sandbox, &format!(".qwen/projects/shop/chats/{session}.jsonl"), "timestamp", &records)
}

#[test]
fn qwen_s_import_tells_how_each_turn_ended() {
    let (sandbox, root) = excluding_private();
    let call = json!({"functionCall": {"id": "1", "name": "run_shell_command", "args": {"command": "rm a"}}});
    let refusal = json!({"functionResponse": {"id": "1", "response": {"error": "[Operation Cancelled]"}}});
    let asked = |words| qwen_words("user", words);
    write_qwen(
        &sandbox,
        &root,
        "q",
        &[
            asked("Limited"),
            asked("Escaped"),
            asked("Tried again"),
            asked("Killed"),
            asked("Refused"),
            json!({"type": "assistant", "message": {"parts": [call]}}),
            json!({"type": "tool_result", "message": {"parts": [refusal]}, "toolCallResult": {"status": "cancelled"}}),
        ],
    );
    let limit =
        |prompt: &str| json!({"event.name": "qwen-code.api_error", "status_code": 429, "prompt_id": prompt});
    let events = [
        (1, limit("q########0")),
        (2, json!({"event.name": "request_lifecycle", "outcome": "cancelled", "promptId": "q########1"})),
        (3, limit("q########2")),
        (3, json!({"event.name": "qwen-code.api_response", "prompt_id": "q########2"})),
        (4, limit("side-query:session-title")),
    ];
    let lines = events
        .map(|(after, event)| json!({"parentUuid": qwen_id(after), "systemPayload": {"uiEvent": event}}));
    write_lines(&sandbox, ".qwen/projects/shop/chats/q.telemetry.json", "timestamp", &lines);
    sandbox.run(&["import", "qwen", "."]);
    assert_eq!(
        endings(&sandbox),
        ["Limited: limit", "Escaped: interrupted", "Tried again: -", "Killed: -", "Refused: interrupted"]
    );
}

#[test]
fn qwen_s_hooks_tell_what_was_typed_and_that_it_has_fallen_idle() {
    let (sandbox, root) = excluding_private();
    let mut asked = super::prompt(&root, "q", "The command's own text");
    asked["submitted_prompt"] = "/look at it".into();
    hook(&sandbox, "qwen", &asked);
    let idle = json!({"hook_event_name": "Notification", "notification_type": "idle_prompt", "session_id": "q", "cwd": root});
    hook(&sandbox, "qwen", &idle);
    assert_eq!(endings(&sandbox), ["/look at it: interrupted"]);
}

#[test]
fn qwen_s_branch_leaves_its_parent_its_turns_whichever_is_imported_first() {
    let (sandbox, root) = excluding_private();
    let mut records = vec![qwen_words("user", "Look"), qwen_words("assistant", "Looked.")];
    write_qwen(&sandbox, &root, "parent", &records);
    records.iter_mut().for_each(|record| record["forkedFrom"] = json!({"sessionId": "parent"}));
    records.push(qwen_words("user", "Go another way"));
    write_qwen(&sandbox, &root, "branch", &records);
    sandbox.run(&["import", "qwen", "."]);
    let told =
        |turn: &Value| json!([turn["text"], turn["metadata"]["session"], turn["metadata"]["continues"]]);
    assert_eq!(
        json!(Vec::from_iter(stored(&sandbox, "agent_turn").iter().map(told))),
        json!([["Look", "parent", null], ["Go another way", "branch", "parent"]])
    );
}

#[test]
fn antigravity_s_newer_tools_are_read() {
    let (sandbox, root) = excluding_private();
    let asks = |words: &str| json!({"type": "USER_INPUT", "content": words});
    let calls = |name: &str, arguments: Value| json!({"type": "PLANNER_RESPONSE", "tool_calls": [{"name": name, "args": arguments}]});
    let says = |words: &str| json!({"type": "PLANNER_RESPONSE", "content": words});
    let gives = |words: &str| json!({"type": "GENERIC", "source": "MODEL", "status": "DONE", "content": format!("Created At: 1\n{words}")});
    let failure = "Command exited with code 1.\n\nCommand output:\nFAIL: test_half_up (test_cart.Totals)\n";
    let mut steps = [
        asks("Mend it"),
        calls("write_file", json!({"Path": root.join("new.py"), "Content": "HALF = 50"})),
        gives("Created file."),
        calls("edit_file", json!({"Path": root.join("missed.py"), "Target": "a", "Replacement": "b"})),
        gives("Encountered error in step execution: target content not found in the file"),
        calls("edit_file", json!({"Path": root.join("cart.py"), "Target": "a", "Replacement": "b"})),
        gives("Made 1 replacement"),
        calls("run_command", json!({"CommandLine": "python3 -m unittest"})),
        gives(failure),
        calls("run_command", json!({"CommandLine": "pytest"})),
        gives("Tool is running as a background task with task id: c/task-9\nTask Description: pytest"),
        says("Waiting."),
        json!({"type": "SYSTEM_MESSAGE", "content": format!("Task id \"c/task-9\" finished with result:\n{failure}")}),
        says("It fails."),
        asks("Explain the pay"),
        calls("read_file", json!({"Path": root.join("private/pay.txt")})),
        gives("1: SALARY"),
        says("It says SALARY."),
    ];
    steps.iter_mut().enumerate().for_each(|(number, step)| step["step_index"] = number.into());
    steps.swap(5, 6);
    let log =
        format!(".gemini/antigravity-cli/brain/{CONVERSATION}/.system_generated/logs/transcript_full.jsonl");
    write_lines(&sandbox, &log, "created_at", &steps);
    let history = json!({"conversationId": CONVERSATION, "workspace": root});
    sandbox.write(".gemini/antigravity-cli/history.jsonl", history.to_string());
    sandbox.run(&["import", "antigravity", "."]);
    insta::assert_snapshot!(story(&sandbox));
}

#[test]
fn doctor_tells_when_cline_s_file_has_changed_its_form() {
    let (sandbox, root) = excluding_private();
    write_cline(&sandbox, json!({"cwd": root}), json!([]));
    sandbox.run(&["setup", "--yes", "--skip", "shell,login,import"]);
    let file = sandbox.write(".cline/data/sessions/c/c.messages.json", r#"{"entries": []}"#);
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    std::fs::File::options().write(true).open(file).unwrap().set_modified(later).unwrap();
    let report = sandbox.doctor();
    assert!(report.contains("makes no sense: it has no list of messages"), "{report}");
}

#[test]
fn the_tokens_of_pi_s_compaction_count_for_the_model_at_work() {
    let sandbox = Sandbox::new();
    let reply = json!({"role": "assistant", "model": "large", "stopReason": "stop", "usage": {"input": 1}});
    let mut entries = [
        json!({"type": "session", "cwd": sandbox.repository("shop")}),
        json!({"type": "message", "message": {"role": "user", "content": "Mend the lexer"}}),
        json!({"type": "message", "message": reply}),
        json!({"type": "compaction", "summary": "It is mended.", "usage": {"input": 20}}),
    ];
    for (second, entry) in entries.iter_mut().enumerate() {
        entry["id"] = json!(format!("entry{second}"));
        entry["timestamp"] = json!(format!("2026-03-02T10:00:0{second}Z"));
    }
    sandbox.write(".pi/agent/sessions/shop/s.jsonl", String::from_iter(entries.map(|it| format!("{it}\n"))));
    sandbox.run(&["import", "pi", "."]);
    let rows = sandbox.json(&["time", "2026-03", "--by", "model"])["rows"].take();
    let row = rows.as_array().unwrap().iter().find(|row| row["key"] == "large").unwrap();
    assert_eq!(row["tokens"]["input"], 21);
}
