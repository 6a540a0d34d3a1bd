//! Whole sessions of Claude Code and Copilot CLI, as the real clients wrote them and told their hooks of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::clients::fixture;
use super::{finish, hook, prompt, start, stored};
use crate::support::Sandbox;

const TASK: &str = "Make cart totals round half up, as the invoices do";

/// A scene's files, in a home that has its repository.
struct Stage {
    sandbox: Sandbox,
    shop: PathBuf,
    client: &'static str,
    /// By its place in the home, what each file holds in the end.
    files: Vec<(String, String)>,
    hooks: Vec<Value>,
}

impl Stage {
    fn new(client: &'static str) -> Self {
        let sandbox = Sandbox::new();
        let shop = sandbox.repository("shop");
        Self { sandbox, shop, client, files: Vec::new(), hooks: Vec::new() }
    }

    fn of(client: &'static str, scene: &str) -> Self {
        let mut stage = Self::new(client);
        let home = stage.sandbox.home.to_str().unwrap().replace('\\', "/");
        let place = if client == "copilot" {
            ".copilot/session-state"
        } else {
            ".claude/projects/-home-dev-code-shop"
        };
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/agents").join(client).join(scene);
        for entry in ignore::WalkBuilder::new(&folder).standard_filters(false).build().map(Result::unwrap) {
            let name = entry.path().strip_prefix(&folder).unwrap().to_str().unwrap();
            if entry.path().is_file() {
                let text = fixture(&format!("{client}/{scene}/{name}"), &stage.shop)
                    .replace("/home/dev/.", &format!("{home}/."));
                match name {
                    "hooks.json" => stage.hooks = serde_json::from_str(&text).unwrap(),
                    _ => stage.files.push((format!("{place}/{name}"), text)),
                }
            }
        }
        stage
    }

    /// A made-up session, with a record each minute.
    fn made_up(client: &'static str, records: &[Value]) -> Self {
        let mut stage = Self::new(client);
        let mut text = String::new();
        for (minute, record) in records.iter().enumerate() {
            let mut line =
                json!({"sessionId": "s", "cwd": "@", "uuid": minute.to_string(), "id": minute.to_string()});
            line["timestamp"] = format!("2026-03-02T10:{minute:02}:00Z").into();
            line.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
            text += &format!("{line}\n");
        }
        let shop = stage.shop.to_str().unwrap().replace('\\', "/");
        stage.files.push(("s.jsonl".to_owned(), text.replace("\"@", &format!("\"{shop}"))));
        stage
    }

    fn imported(self) -> Self {
        for (place, text) in &self.files {
            self.sandbox.write(place, text);
        }
        self.sandbox.run(&["import", self.client, "."]);
        self
    }

    /// Calls each hook with the transcripts as they stood then. Their records are dated as they are written.
    fn replayed(mut self) -> Self {
        let mut times = HashMap::<String, Timestamp>::new();
        let mut files = Vec::new();
        let calls = self.hooks.iter().map(|call| (call["at"].as_i64().unwrap(), Some(&call["input"])));
        for (at, input) in calls.chain([(i64::MAX, None)]) {
            let is_due = |time: &&str| time.parse::<Timestamp>().unwrap().as_millisecond() <= at;
            let mut due: Vec<_> =
                self.files.iter().flat_map(|(_, text)| text.lines().filter_map(time_in)).collect();
            due.sort();
            for time in due.iter().filter(|time| is_due(&time.as_str())) {
                times.entry(time.clone()).or_insert_with(|| {
                    std::thread::sleep(Duration::from_millis(1));
                    Timestamp::now()
                });
            }
            let dated = |line: &str| match time_in(line) {
                Some(time) => Some(line.replace(&time, &format!("{:.3}", times.get(&time)?)) + "\n"),
                None => Some(format!("{line}\n")),
            };
            let so_far =
                |(place, text): &(String, String)| (place.clone(), text.lines().map_while(dated).collect());
            files = self.files.iter().map(so_far).collect::<Vec<(String, String)>>();
            for (place, text) in &files {
                self.sandbox.write(place, text);
            }
            if let Some(input) = input {
                hook(&self.sandbox, self.client, input);
            }
        }
        self.files = files;
        self
    }

    /// Each turn, oldest first, with its `steps`.
    fn turns(&self) -> Vec<Value> {
        let lines = self.sandbox.events_of("agent_steps");
        let mut turns = stored(&self.sandbox, "agent_turn");
        turns.sort_by_key(|turn| turn["timestamp"].to_string());
        for turn in &mut turns {
            let own = lines.iter().filter(|line| line["metadata"]["turn"] == turn["id"]);
            let mut steps: Vec<_> = own.flat_map(super::steps_in).collect();
            steps.sort_by_key(|step| step["at"].to_string());
            turn["steps"] = steps.into();
        }
        turns
    }

    fn steps(&self, kind: &str) -> Vec<Value> {
        let steps = self.turns().into_iter().flat_map(|turn| turn["steps"].as_array().unwrap().clone());
        steps.filter(|step| step["kind"] == kind).collect()
    }

    fn texts(&self, kind: &str) -> Vec<String> {
        self.steps(kind).iter().map(|step| step["text"].as_str().unwrap().to_owned()).collect()
    }

    fn edited(&self) -> Vec<String> {
        let name =
            |edit: &Value| edit["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap().to_owned();
        self.steps("edited").iter().map(name).collect()
    }

    fn requests(&self) -> Vec<String> {
        let marked = |turn: &Value| {
            let marks = ["scripted", "rewound"].into_iter().filter(|&mark| turn["metadata"][mark] == true);
            marks.fold(turn["text"].as_str().unwrap_or_default().to_owned(), |text, mark| {
                format!("{text} ({mark})")
            })
        };
        self.turns().iter().map(marked).collect()
    }

    fn exits(&self) -> Vec<i64> {
        let mut commands = stored(&self.sandbox, "agent_command");
        commands.sort_by_key(|command| command["timestamp"].to_string());
        commands.iter().map(|command| command["metadata"]["exit"].as_i64().unwrap()).collect()
    }

    /// All that the transcripts told of, in words.
    fn conversation(&self) -> String {
        let mut lines = Vec::new();
        for (turn, request) in self.turns().iter().zip(self.requests()) {
            let request = request.split("\n\nIf you need").next().unwrap();
            lines.push(format!(
                "{request:?} => {} ({})",
                turn["metadata"]["outcome"], turn["metadata"]["ended"]
            ));
            for step in turn["steps"].as_array().unwrap() {
                let kind = step["kind"].as_str().unwrap();
                let is_reply =
                    kind == "said" && (step["text"].is_null() || step["text"] == turn["metadata"]["outcome"]);
                if !["request", "working", "call", "ended"].contains(&kind)
                    && step["hook"] != true
                    && !is_reply
                {
                    let file = step["path"].as_str().and_then(|path| path.rsplit(['/', '\\']).next());
                    let words = [step["name"].as_str(), step["text"].as_str(), file].into_iter().flatten();
                    let by = step["by"].as_str().filter(|_| step["name"].is_null());
                    let by = by.map(|by| format!(" by {by}")).unwrap_or_default();
                    lines.push(format!("  {kind}{by} {:?}", Vec::from_iter(words)));
                }
            }
        }
        lines.join("\n") + &format!("\nexits {:?}\n", self.exits())
    }
}

fn time_in(line: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(line).unwrap()["timestamp"].as_str()?.to_owned())
}

const SCENES: [(&str, &str); 15] = [
    ("claude-code", "app"),
    ("claude-code", "background-subagent"),
    ("claude-code", "compaction"),
    ("claude-code", "dialogs"),
    ("claude-code", "fork"),
    ("claude-code", "goal"),
    ("claude-code", "loop"),
    ("claude-code", "plan"),
    ("claude-code", "plan-in-new-context"),
    ("claude-code", "rewind"),
    ("claude-code", "subagent"),
    ("claude-code", "team"),
    ("claude-code", "team-in-panes"),
    ("claude-code", "two-sessions"),
    ("copilot", "session"),
];

#[test]
fn each_scene_is_imported_whole_and_once() {
    let mut told = String::new();
    for (client, scene) in SCENES {
        let stage = Stage::of(client, scene).imported();
        told += &format!("# {client}: {scene}\n{}\n", stage.conversation());
        let lines = stage.sandbox.events().len();
        assert_eq!(stage.imported().sandbox.events().len(), lines, "{scene} was written again");
    }
    insta::assert_snapshot!(told);
}

#[test]
fn hooks_record_what_an_import_does_and_leave_it_nothing_to_add() {
    let mut differences = String::new();
    for (client, scene) in SCENES {
        let expected = Stage::of(client, scene).imported().conversation();
        let stage = Stage::of(client, scene).replayed();
        for (how, told) in [("hooks", stage.conversation()), ("both", stage.imported().conversation())] {
            if told != expected {
                differences += &format!("# {scene}, by {how}:\n{told}# by an import:\n{expected}\n");
            }
        }
    }
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn a_subagent_that_mends_the_tests_settles_them() {
    for scene in ["subagent", "background-subagent"] {
        let stage = Stage::of("claude-code", scene).imported();
        assert_eq!(stage.texts("delegated"), ["Mend the rounding and run the tests"]);
        assert_eq!(stage.texts("report"), ["Halves now round up, and the tests pass."]);
        assert_eq!(stage.edited(), ["cart.py"]);
        assert_eq!(stage.exits(), [1, 0]);
    }
}

#[test]
fn a_team_member_is_named_and_its_lead_s_message_is_scripted() {
    let stage = Stage::of("claude-code", "team-in-panes").imported();
    let turns = stage.turns();
    let members: Vec<_> = turns.iter().filter(|turn| turn["metadata"]["teammate"] == "mender").collect();
    assert_eq!(members.len(), 1);
    assert_eq!(members[0]["text"], "Mend the rounding and run the tests");
    assert_eq!(members[0]["metadata"]["scripted"], true);
}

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

fn with(mut record: Value, key: &str, value: impl Into<Value>) -> Value {
    record[key] = value.into();
    record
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
        queue("enqueue", RULE),
        queue("enqueue", "Then the taxes"),
        result("a", "", false),
        queue("remove", ""),
        queue("remove", ""),
        queue("remove", ""),
    ];
    let closing = [reply("Rounded."), queue("dequeue", ""), user("Then the taxes")];
    for of_later_versions in [vec![], vec![json!({"type": "attachment", "attachment": attachment})]] {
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

fn event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data})
}

fn tool(name: &str, arguments: Value, content: &str) -> [Value; 2] {
    [
        event("tool.execution_start", json!({"toolCallId": "t", "toolName": name, "arguments": arguments})),
        event(
            "tool.execution_complete",
            json!({"toolCallId": "t", "success": true, "result": {"content": content}}),
        ),
    ]
}

#[test]
fn copilot_s_plan_patch_slow_check_and_completion_are_read() {
    let patch = "*** Begin Patch\n*** Add File: money.go\n+package money\n*** Update File: old.go\n*** Move to: cart.go\n@@\n-a\n+b\n*** End Patch";
    let usage = json!({"model": "m", "inputTokens": 1000, "outputTokens": 5, "cacheReadTokens": 900, "cacheWriteTokens": 70});
    let records = [
        [
            event("session.start", json!({"sessionId": "s", "context": {"cwd": "@"}})),
            event("user.message", json!({"content": TASK})),
        ],
        tool("exit_plan_mode", json!({"summary": "Add Money"}), "Plan approved! Exited plan mode."),
        tool("apply_patch", patch.into(), "Added 1 file(s)"),
        tool(
            "bash",
            json!({"command": "go test ./..."}),
            "<command with shellId: 7 is still running after 30 seconds.>",
        ),
        tool(
            "read_bash",
            json!({"shellId": "7"}),
            "--- FAIL: TestRound\n<shellId: 7 completed with exit code 1>",
        ),
        [
            event("session.usage_record", json!({"usage": usage})),
            event("assistant.message", json!({"toolRequests": [{}]})),
        ],
        tool("task_complete", json!({"summary": "Totals now round."}), "Totals now round."),
        [
            event("session.task_complete", json!({"summary": "Totals now round."})),
            event("assistant.turn_end", json!({})),
        ],
    ];
    let stage = Stage::made_up("copilot", records.as_flattened()).imported();
    let turn = &stage.turns()[0]["metadata"];
    assert_eq!([&turn["outcome"], &turn["ended"]], ["Totals now round.", "answered"]);
    assert_eq!(stage.edited(), ["money.go", "cart.go"]);
    assert_eq!((stage.texts("plan"), stage.steps("approved").len()), (vec!["Add Money".to_owned()], 1));
    assert_eq!(stage.steps("call")[0]["input"], 30);
    assert_eq!(stage.exits(), [1]);
}

#[test]
fn a_notice_that_wakes_copilot_leaves_its_earlier_reply_alone() {
    let records = [
        event("session.start", json!({"sessionId": "s", "context": {"cwd": "@"}})),
        event("user.message", json!({"content": TASK})),
        event("assistant.message", json!({"content": "Waiting for the helper."})),
        event("system.notification", json!({"kind": {"type": "agent_idle"}})),
        event("assistant.message", json!({"content": "It is mended."})),
    ];
    let turns = Stage::made_up("copilot", &records).imported().turns();
    let replies = Vec::from_iter(turns.iter().map(|turn| &turn["metadata"]["outcome"]));
    assert_eq!(replies, ["Waiting for the helper.", "It is mended."]);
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

#[test]
fn copilot_s_subagents_hooks_make_no_turns() {
    let stage = Stage::new("copilot");
    let named = with(prompt(&stage.shop, "7fe222a8", "Mend it"), "agent_id", "7fe222a8");
    for input in
        [named, prompt(&stage.shop, "toolu_018vax", "Mend it"), prompt(&stage.shop, "5a30539d", TASK)]
    {
        hook(&stage.sandbox, "copilot", &input);
    }
    assert_eq!(stage.requests(), [TASK]);
}
