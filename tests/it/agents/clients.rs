//! What is made of the transcripts that the real clients wrote, by an import and by hooks.

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{hook, prompt, stored, story};
use crate::support::{Sandbox, seeded};

const SCENES: [(&str, &[&str]); 4] = [
    ("claude-code", &["work", "limit", "killed", "escape", "steer"]),
    ("codex", &["work", "limit", "killed", "escape", "steer"]),
    ("gemini", &["work", "killed", "escape"]),
    ("copilot", &["work", "limit", "killed", "escape"]),
];

/// A fixture, as if it had been written in `folder`.
pub fn fixture(name: &str, folder: &Path) -> String {
    let file = crate::support::fixtures::path("agents").join(name);
    std::fs::read_to_string(file)
        .unwrap()
        .replace("/home/dev/code/shop", &folder.to_str().unwrap().replace('\\', "/"))
}

fn database(file: &Path, rows: &str) {
    rusqlite::Connection::open(file).unwrap().execute_batch(rows).unwrap();
}

/// Puts a scene where its client keeps it, with what belongs beside it.
fn install(sandbox: &Sandbox, client: &str, scene: &str, folder: &Path) -> PathBuf {
    let place = match client {
        "claude-code" => format!(".claude/projects/shop/{scene}.jsonl"),
        "codex" => format!(".codex/sessions/2026/03/02/rollout-{scene}.jsonl"),
        "gemini" => format!(".gemini/tmp/shop/chats/session-{scene}.jsonl"),
        _ => format!(".copilot/session-state/{scene}/events.jsonl"),
    };
    let file = sandbox.write(&place, fixture(&format!("{client}/{scene}.jsonl"), folder));
    sandbox.write(".gemini/tmp/shop/.project_root", folder.to_str().unwrap());
    file
}

fn install_opencode(sandbox: &Sandbox, folder: &Path) {
    database(
        &sandbox.write(".local/share/opencode/opencode.db", ""),
        &fixture("opencode/sessions.sql", folder),
    );
}

#[test]
fn each_client_s_transcripts_are_imported_once() {
    for (client, scenes) in SCENES.into_iter().chain([("opencode", &[][..])]) {
        let sandbox = Sandbox::new();
        let root = sandbox.repository("shop");
        install_opencode(&sandbox, &root);
        for scene in scenes {
            install(&sandbox, client, scene, &root);
        }
        let summary = sandbox.run(&["import", client, "."]);
        insta::assert_snapshot!(client, summary + &story(&sandbox));
        assert!(
            sandbox.events().iter().all(|event| event["project"] == "shop" || event["type"] == "agent_steps")
        );

        let day = || std::fs::read(sandbox.data_dir().join("events/2026-03-02.jsonl")).unwrap();
        let before = day();
        assert!(sandbox.run(&["import", client, "."]).starts_with("Imported 0 new turns; "));
        assert!(day() == before, "{client} wrote again");
    }
}

/// A call that only makes the session and its transcript known.
fn introduce(sandbox: &Sandbox, client: &str, session: &str, folder: &Path, transcript: Value) {
    let mut payload = prompt(folder, session, "");
    payload["transcript_path"] = transcript;
    if client == "gemini" {
        payload["hook_event_name"] = "BeforeAgent".into();
    }
    hook(sandbox, client, &payload);
}

#[test]
fn a_transcript_that_is_read_while_it_grows_gives_what_an_import_gives() {
    let scenes = Vec::from_iter(
        SCENES.iter().flat_map(|(client, scenes)| scenes.iter().map(move |it| (*client, *it))),
    );
    let cuts = prop::collection::vec(any::<prop::sample::Index>(), 1..8);
    proptest!(seeded(30), |((client, scene) in prop::sample::select(scenes), cuts in cuts)| {
        let sandbox = Sandbox::new();
        let file = install(&sandbox, client, scene, &sandbox.home);
        sandbox.run(&["import", client, "."]);
        let imported = story(&sandbox);
        std::fs::remove_dir_all(sandbox.data_dir()).unwrap();

        let whole = std::fs::read(&file).unwrap();
        let mut lengths: Vec<_> = cuts.iter().map(|cut| cut.index(whole.len())).chain([whole.len()]).collect();
        lengths.sort_unstable();
        for length in lengths {
            std::fs::write(&file, &whole[..length]).unwrap();
            introduce(&sandbox, client, "s", &sandbox.home, json!(file));
        }
        prop_assert_eq!(story(&sandbox), imported);
    });
}

#[test]
fn each_copilot_turn_has_the_to_dos_of_its_time() {
    let partly = "SQL Error after statement 2 (DELETE)\n\nCompleted 1 statement(s) before failure:";
    let turns = [
        ("insert into todos (id, title) values ('a', 'Round'), ('b', 'Refund'); select * from todos", None),
        ("delete from todos", Some("Error: FOREIGN KEY constraint failed")),
        ("update todos set status = 'in_progress' where id = 'a'; delete from todos", Some(partly)),
        ("update todos set status = 'done' where id = 'a'", None),
        ("update todos set status = 'done' where id in (select id from a_table_of_copilot_s)", None),
    ];
    for is_live in [false, true] {
        let sandbox = Sandbox::new();
        let file = sandbox.write(".copilot/session-state/s/events.jsonl", "");
        let mut records =
            vec![("session.start", json!({"sessionId": "s", "context": {"cwd": sandbox.home}}))];
        for (turn, (query, error)) in turns.into_iter().enumerate() {
            let subagent = (turn == 3).then_some("job");
            let mut call =
                json!({"toolCallId": "c", "parentToolCallId": subagent, "success": error.is_none()});
            call["error"] = json!({"message": error});
            call["toolName"] = json!("sql");
            call["arguments"] = json!({"query": query});
            records.extend([
                ("user.message", json!({"content": format!("Do part {turn}")})),
                ("tool.execution_start", call.clone()),
                ("tool.execution_complete", call),
                ("assistant.message", json!({"content": "Done"})),
            ]);
            let line = |(at, (kind, data)): (usize, &(&str, Value))| {
                let time = format!("2026-03-02T11:{at:02}:00Z");
                format!(
                    "{}\n",
                    json!({"type": kind, "id": format!("e{at}"), "timestamp": time, "data": data})
                )
            };
            std::fs::write(&file, String::from_iter(records.iter().enumerate().map(line))).unwrap();
            if is_live {
                introduce(&sandbox, "copilot", "s", &sandbox.home, json!(file));
            }
        }
        if !is_live {
            sandbox.run(&["import", "copilot", "."]);
        }
        let todos = stored(&sandbox, "agent_turn").into_iter().map(|turn| turn["metadata"]["todos"].clone());
        let [round, refund] = ["Round", "Refund"].map(|text| json!({"text": text, "status": "pending"}));
        let begun = json!({"text": "Round", "status": "in_progress"});
        assert_eq!(
            Value::from_iter(todos),
            json!([[round, refund], [round, refund], [begun, refund], [refund], []])
        );
    }
}

#[test]
fn opencode_s_database_is_read_for_the_session_that_calls() {
    let sandbox = Sandbox::new();
    install_opencode(&sandbox, &sandbox.home);
    for _ in 0..2 {
        introduce(&sandbox, "opencode", "ses_d29bd7d1bffebhzTfoVxf4PXMa", &sandbox.home, Value::Null);
    }
    insta::assert_snapshot!(story(&sandbox));
}

#[test]
fn a_message_typed_while_opencode_works_ends_together_with_the_turn_before_it() {
    let sandbox = Sandbox::new();
    database(&sandbox.write("opencode.db", ""), &fixture("opencode/steer.sql", &sandbox.home));
    sandbox.run(&["import", "opencode", "opencode.db"]);
    insta::assert_snapshot!(story(&sandbox));
}

#[test]
fn a_turn_follows_its_agent_into_a_worktree() {
    for is_killed in [false, true] {
        let sandbox = Sandbox::new();
        let root = sandbox.repository("shop");
        sandbox.git(&root, &["worktree", "add", "-q", "-b", "worktree-feat", ".claude/worktrees/feat"]);
        let lines = fixture("claude-code/worktree.jsonl", &root);
        let first = sandbox.write(".claude/projects/shop/s.jsonl", "");
        let mut payload = prompt(&root, "s", "Work in a worktree");
        payload["transcript_path"] = json!(first);
        hook(&sandbox, "claude-code", &payload);

        // Claude Code moves the transcript too.
        std::fs::remove_file(first).unwrap();
        let moved = sandbox.write(".claude/projects/shop-feat/s.jsonl", lines);
        if is_killed {
            sandbox.run(&["resume"]);
        } else {
            introduce(&sandbox, "claude-code", "s", &root, json!(moved));
        }
        let [turn] = &stored(&sandbox, "agent_turn")[..] else { panic!("{}", story(&sandbox)) };
        assert!(Path::new(turn["worktree"].as_str().unwrap()).ends_with("feat"), "{turn}");
        assert_eq!([&turn["branch"], &turn["metadata"]["outcome"]], ["worktree-feat", "Worktree done."]);
    }
}

#[test]
fn cursor_s_hooks_tell_a_whole_turn_and_get_the_brief() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("shop");
    let call = |event: &str, mut fields: Value| {
        let common = json!({"hook_event_name": event, "conversation_id": "c", "generation_id": "g",
            "cursor_version": "3.7.0", "workspace_roots": [root], "transcript_path": null});
        fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
        hook(&sandbox, "cursor", &fields)
    };
    assert_eq!(call("beforeSubmitPrompt", json!({"prompt": "Fix the rounding"})), "{\"continue\":true}\n");
    call("afterFileEdit", json!({"file_path": root.join("cart.go"), "edits": []}));
    let result = json!({"exitCode": 1, "stdout": "--- FAIL: TestHalfUp (0.00s)\nFAIL\n"}).to_string();
    call(
        "postToolUse",
        json!({"tool_name": "Shell", "tool_input": {"command": "go test ./..."}, "tool_output": result}),
    );
    let refusal =
        json!({"tool_name": "Shell", "tool_input": {"command": "make"}, "failure_type": "permission_denied"});
    call("postToolUseFailure", refusal);
    call("afterAgentResponse", json!({"text": "Trying Decimal."}));
    call("stop", json!({"status": "aborted", "loop_count": 0}));
    insta::assert_snapshot!(story(&sandbox));

    let output: Value = serde_json::from_str(&call("sessionStart", json!({}))).unwrap();
    assert!(output["additional_context"].as_str().unwrap().contains("TestHalfUp"), "{output}");
}

#[test]
fn a_command_reads_from_the_folder_that_its_client_ran_it_in() {
    for folder in ["pay roll", "Bo's pay (old)", "R&D"] {
        reads_excluded_file_in(folder, |path| json!({"cmd": "cat march.txt", "workdir": path}));
        reads_excluded_file_in(folder, |_| json!({"cmd": format!("cd \"../{folder}\" && cat march.txt")}));
    }
}

fn reads_excluded_file_in(folder: &str, arguments: impl Fn(std::path::PathBuf) -> Value) {
    let sandbox = Sandbox::new();
    sandbox.settings(json!({"exclude": {"paths": [format!("~/{folder}/march.txt")]}}));
    let arguments = arguments(sandbox.path(folder)).to_string();
    let lines = [
        ("session_meta", json!({"id": "s", "cwd": sandbox.repository("shop")})),
        ("event_msg", json!({"type": "user_message", "message": "Sum it up"})),
        (
            "response_item",
            json!({"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": arguments}),
        ),
        (
            "response_item",
            json!({"type": "function_call_output", "call_id": "c", "output": "Process exited with code 0\nOutput:\nAda 9000"}),
        ),
        ("event_msg", json!({"type": "agent_message", "message": "Ada earns most."})),
    ];
    let line = |(kind, payload)| {
        json!({"timestamp": jiff::Timestamp::now(), "type": kind, "payload": payload}).to_string() + "\n"
    };
    sandbox.write("rollout.jsonl", lines.map(line).concat());
    sandbox.run(&["import", "codex", "rollout.jsonl"]);
    let stored = Value::from(sandbox.events()).to_string();
    assert!(stored.contains("Sum it up") && !stored.contains("Ada"), "{arguments}: {stored}");
}

#[test]
fn each_client_s_words_after_it_read_an_excluded_file_are_left_out() {
    for client in ["claude-code", "codex", "gemini", "copilot", "opencode"] {
        let told = |rule: &str| {
            let sandbox = Sandbox::new();
            sandbox.settings(json!({"exclude": {"paths": [rule]}}));
            let shop = sandbox.repository("shop");
            let file = match client {
                "opencode" => {
                    install_opencode(&sandbox, &shop);
                    sandbox.path(".local/share/opencode/opencode.db")
                }
                _ => {
                    // Not every scene reads the file, so another call is made to.
                    let file = install(&sandbox, client, "work", &shop);
                    let listing = r#""run_shell_command","args":{"command":"git status -s"}"#;
                    let content = std::fs::read_to_string(&file).unwrap().replace("missing.py", "cart.py");
                    let content = content.replace(listing, r#""read_file","args":{"file_path":"cart.py"}"#);
                    let command = if client == "codex" { "cat cart.py" } else { "make test" };
                    std::fs::write(&file, content.replace("python3 -m unittest", command)).unwrap();
                    file
                }
            };
            sandbox.run(&["import", client, file.to_str().unwrap()]);
            Value::from(sandbox.events()).to_string()
        };
        assert!(!told(".env").contains(r#""kind":"read""#), "{client}");
        assert!(told("cart.py").contains(r#""kind":"read""#), "{client}");
    }
}
