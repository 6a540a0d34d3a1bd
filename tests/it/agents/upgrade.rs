//! Sessions that versions 0.2 and 0.3 recorded, read again by today's program.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use jiff::Timestamp;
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
fn an_import_doubles_no_turn_and_fills_in_those_that_were_cut_unless_words_were_forgotten() {
    for (store, has_forgotten) in STORES.into_iter().flat_map(|store| [(store, true), (store, false)]) {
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
        let mut forgotten_turns = 0;
        if !has_forgotten {
            for name in ["forgotten.json", "forgotten-2026-03-02.json"] {
                let _ = fs::remove_file(sandbox.data_dir().join("state").join(name));
            }
            forgotten_turns = 6;
        }

        let told = sandbox.run(&["import", "claude-code", &transcript]);
        assert!(old_ids.iter().all(|id| ids().contains(id)), "{store}");
        assert_eq!(ids().len(), old_ids.len() + forgotten_turns, "{store}");
        assert_eq!(finds("lexer request-middle reply-middle tokens"), !has_forgotten, "{store}");
        assert_eq!(told.contains("are not filled in"), has_forgotten, "{store}: {told}");
        let mut commands = stored(&sandbox, "agent_command");
        let count = commands.len();
        commands.dedup_by_key(|command| command["timestamp"].clone());
        assert_eq!(commands.len(), count, "{store}");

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

#[test]
fn turns_that_0_3_cut_or_named_otherwise_are_not_doubled_and_stay_forgotten() {
    let turns_after_import = |store| {
        let sandbox = Sandbox::new();
        sandbox.restore(&format!("stored-turns/{store}"));
        for scene in ["claude-code/goal", "claude-code/loop", "claude-code/team-in-panes", "codex/goal"] {
            let (client, _) = scene.split_once('/').unwrap();
            sandbox.run(&["import", client, fixtures::path(&format!("agents/{scene}")).to_str().unwrap()]);
        }
        super::turns(&sandbox)
    };
    assert_eq!(turns_after_import("0.3-scenes-forgotten"), [""; 0]);
    let turns = turns_after_import("0.3-scenes");
    assert_eq!(turns[0], "/goal All the tests pass => Reached the goal.");
    // To its eight comes the loop's second round.
    assert_eq!(turns.len(), 9, "{turns:#?}");
}

#[test]
fn a_turn_of_0_3_that_is_forgotten_before_the_import_returns_in_no_other_form() {
    for (id, words) in [("f6993e4a", "The member mended it"), ("3493bbf1", "Halves now round up")] {
        let sandbox = Sandbox::new();
        sandbox.restore("stored-turns/0.3-scenes");
        sandbox.run(&["forget", "--id", id, "--yes"]);
        let transcripts = fixtures::path("agents/claude-code/team-in-panes");
        sandbox.run(&["import", "claude-code", transcripts.to_str().unwrap()]);
        assert_eq!(holds(&sandbox, [words, "Started a member"]), [false, true], "{id}");
    }
}

#[test]
fn a_turn_of_0_2_that_is_not_filled_in_has_its_reply_once() {
    let sandbox = Sandbox::new();
    sandbox.restore("stored-turns/0.3-scenes");
    let mut turn = stored(&sandbox, "agent_turn")
        .into_iter()
        .find(|it| it["text"] == "/loop 1m Check the build")
        .unwrap();
    turn["metadata"].as_object_mut().unwrap().remove("until");
    sandbox.store([turn]);
    sandbox.run(&["forget", "--query", "unrelated", "--yes"]);
    sandbox.run(&["import", "claude-code", fixtures::path("agents/claude-code/loop").to_str().unwrap()]);
    assert_eq!(super::turns(&sandbox).iter().filter(|turn| turn.ends_with("The build is fine.")).count(), 1);
}

#[test]
fn what_only_this_version_forgot_keeps_no_other_turn_of_a_scripted_session_out() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("shop");
    let import = |requests: &[&str]| {
        let line = |(minute, request): (usize, &&str)| {
            let line = json!({"type": "user", "sessionId": "s", "cwd": root, "entrypoint": "sdk-cli",
                "timestamp": format!("2026-03-02T10:0{minute}:00Z"), "message": {"content": request}});
            format!("{line}\n")
        };
        sandbox.write("s.jsonl", String::from_iter(requests.iter().enumerate().map(line)));
        sandbox.run(&["import", "claude-code", "s.jsonl"]);
    };
    let requests = ["Feed the gnu", "Feed the zebra", "Feed the okapi", "Feed the yak"];
    import(&requests[..2]);
    assert_eq!(stored(&sandbox, "agent_turn")[0]["metadata"]["scripted"], true);
    sandbox.run(&["forget", "--query", "zebra", "--yes"]);
    import(&requests);
    assert_eq!(holds(&sandbox, ["gnu", "zebra", "okapi", "yak"]), [true, false, true, true]);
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

fn holds<const N: usize>(sandbox: &Sandbox, words: [&str; N]) -> [bool; N] {
    words.map(|word| !sandbox.files_holding(word).is_empty())
}

fn typed(time: &str, text: &str) -> Value {
    json!({"id": time, "timestamp": time, "source": "shell", "type": "command", "project": "old", "text": text})
}

#[test]
fn once_words_are_forgotten_no_import_or_hook_fills_in_what_an_earlier_version_stored() {
    for (choice, is_filled) in
        [(["--query", "zebra"], false), (["--id", "typed-command"], true), (["--project", "old"], true)]
    {
        let sandbox = Sandbox::new();
        let turns = [
            ["a", "02T10", &long("the zebra"), "Looking.", "ls", "Done."],
            ["b", "03T10", "Go on", "Trying the gnu.", "pytest -k okapi", "Done."],
        ];
        stored_by_0_3(&sandbox, &turns);
        let mut command = typed("2026-03-01T09:00:00Z", "make zebra");
        command["id"] = json!("typed-command");
        sandbox.store([command]);
        sandbox.run(&["forget", choice[0], choice[1], "--yes"]);
        let call = json!({"hook_event_name": "UserPromptSubmit", "session_id": "b", "prompt": "And the yak?",
            "cwd": sandbox.path("shop"), "transcript_path": sandbox.path(".claude/projects/shop/b.jsonl")});
        super::hook(&sandbox, "claude-code", &call);
        sandbox.run(&["import", "claude-code", "."]);
        let words = ["make zebra", "zebra", "gnu", "okapi", "yak"];
        assert_eq!(holds(&sandbox, words), [false, is_filled, is_filled, is_filled, true], "{choice:?}");
    }
}

#[test]
fn a_message_that_an_earlier_version_passed_over_neither_restores_nor_doubles_the_reply_after_it() {
    for (forgotten, replies, has_message) in
        [("zebra", 0, false), ("the turn", 0, false), ("unrelated", 1, false), ("nothing", 1, true)]
    {
        let sandbox = Sandbox::new();
        let stored = stored_by_0_3(&sandbox, &[["a", "02T10", "Go on", "Looking.", "ls", "The zebra."]]);
        let file = sandbox.path(".claude/projects/shop/a.jsonl");
        let mut lines = Vec::from_iter(fs::read_to_string(&file).unwrap().lines().map(String::from));
        let queued = ["enqueue", "remove"].map(|operation| {
            json!({"type": "queue-operation", "operation": operation, "timestamp": "2026-03-02T10:00:03.500Z",
                "sessionId": "a", "content": "Mind the okapi"})
            .to_string()
        });
        lines.splice(4..4, queued);
        fs::write(file, lines.join("\n") + "\n").unwrap();
        match forgotten {
            "nothing" => {}
            "the turn" => drop(sandbox.run(&["forget", "--id", stored[0]["id"].as_str().unwrap(), "--yes"])),
            words => drop(sandbox.run(&["forget", "--query", words, "--yes"])),
        }
        sandbox.run(&["import", "claude-code", "."]);
        let replied = super::turns(&sandbox).into_iter().filter(|turn| turn.ends_with("=> The zebra."));
        assert_eq!(replied.count(), replies, "{forgotten}");
        assert_eq!(holds(&sandbox, ["zebra", "okapi"]), [replies > 0, has_message], "{forgotten}");
    }
}

#[test]
fn work_before_any_request_is_dated_by_its_first_thought_as_an_earlier_version_did() {
    let sandbox = Sandbox::new();
    stored_by_0_3(&sandbox, &[["a", "02T10", "", "Looking.", "ls", "Done."]]);
    let file = sandbox.path(".claude/projects/shop/a.jsonl");
    let transcript = fs::read_to_string(&file).unwrap();
    let (request, work) = transcript.split_once('\n').unwrap();
    let mut thought: Value = serde_json::from_str(request).unwrap();
    thought["type"] = json!("assistant");
    thought["message"] = json!({"content": [{"type": "thinking", "thinking": "So."}]});
    fs::write(file, format!("{thought}\n{work}")).unwrap();
    sandbox.run(&["import", "claude-code", "."]);
    assert_eq!(super::turns(&sandbox), [" => Done."]);
}

#[test]
fn an_import_speaks_of_an_earlier_version_only_if_that_stored_something() {
    let (_old, transcript) = upgraded_home(STORES[0]);
    let sandbox = Sandbox::new();
    sandbox.run(&["import", "claude-code", &transcript]);
    sandbox.run(&["forget", "--query", "zebra", "--yes"]);
    let told = sandbox.run(&["import", "claude-code", &transcript]);
    assert!(told.contains("already there") && !told.contains("earlier version"), "{told}");
}

#[test]
fn an_unreadable_day_delays_the_erasing_of_an_earlier_version_s_project_and_nothing_else() {
    let sandbox = Sandbox::new();
    let mut turn = stored_by_0_3(&sandbox, &[["a", "02T10", "Go on", "The gnu.", "ls", "Done."]]).remove(0);
    turn["metadata"]["edited"] = json!([sandbox.path("falcon/wing.rs")]);
    sandbox.store([turn]);
    let (project, end) = (office_recorder::text::hash("falcon"), Timestamp::now().as_millisecond());
    let ranges = json!([{"start": 0, "end": end, "project": project, "by_query": false, "marks": []}]);
    sandbox.write(".office-recorder/state/forgotten.json", ranges.to_string());
    let unreadable = sandbox.data_dir().join("events/2026-01-01.jsonl");
    fs::create_dir(&unreadable).unwrap();
    sandbox.run(&["import", "claude-code", "."]);
    assert_eq!(holds(&sandbox, ["gnu", "wing.rs"]), [true, true]);
    fs::remove_dir(&unreadable).unwrap();
    sandbox.run(&["import", "claude-code", "."]);
    assert_eq!(holds(&sandbox, ["gnu", "wing.rs"]), [true, false]);
}

#[test]
fn no_hash_of_forgotten_words_or_of_a_typed_command_is_left_to_try_guesses_against() {
    let sandbox = Sandbox::new();
    sandbox.store([typed("2026-03-01T09:00:00Z", "hunter22")]);
    assert!(sandbox.run(&["forget", "--query", "hunter22", "--yes"]).contains("Deleted 1 event"));
    assert_eq!(
        holds(&sandbox, ["hunter22", &office_recorder::text::hash("hunter22").to_string()]),
        [false; 2]
    );
}

#[test]
fn after_an_earlier_version_may_have_forgotten_words_nothing_of_before_is_filled_in_on_any_day() {
    let at = |time: &str| format!("2026-03-{time}Z").parse::<Timestamp>().unwrap();
    let millis = |time| at(time).as_millisecond();
    let range = |project: Option<u64>, by_query: bool| json!([{"start": millis("02T08:00:00"), "end": millis("02T09:00:00"), "project": project, "by_query": by_query, "marks": []}]);
    let request =
        |time| json!({"ids": [1, 2], "lookalikes": [[3, millis(time) - 60_000, millis(time) + 60_000]]});
    let query =
        json!([{"start": 0, "end": millis("04T00:00:00"), "project": null, "by_query": true, "marks": [1]}]);
    for (what, ranges, marks, is_filled) in [
        ("a query in 0.2", query, None, false),
        ("a project in 0.2", range(Some(1), false), None, true),
        ("a request", json!([]), Some(request("02T08:30:00")), false),
        ("an agent's command", json!([]), Some(json!({"ids": [1], "lookalikes": []})), false),
        ("a period", range(None, false), Some(request("02T08:30:00")), true),
        ("a request just after a period", range(None, false), Some(request("02T09:00:30")), false),
        ("a project in 0.3, or words", range(Some(1), false), Some(request("02T08:30:00")), false),
    ] {
        let sandbox = Sandbox::new();
        let turns = [
            ["a", "03T10", "Log in", "Trying zebra.", "pytest -k gnu", "Done."],
            ["b", "05T10", "Go on", "Seeing to the okapi.", "ls", "Done."],
        ];
        stored_by_0_3(&sandbox, &turns);
        sandbox.write(".office-recorder/state/forgotten.json", ranges.to_string());
        if let Some(marks) = marks {
            let file = sandbox.write(".office-recorder/state/forgotten-2026-03-02.json", marks.to_string());
            fs::File::options()
                .write(true)
                .open(file)
                .unwrap()
                .set_modified(UNIX_EPOCH + Duration::from_millis(millis("04T00:00:00") as u64))
                .unwrap();
        }
        // What this version forgets of that day changes nothing.
        sandbox.store([typed("2026-03-02T12:00:00Z", "make")]);
        sandbox.run(&["forget", "--period", "2026-03-02", "--yes"]);
        sandbox.run(&["import", "claude-code", "."]);
        assert_eq!(holds(&sandbox, ["zebra", "gnu", "okapi"]), [is_filled, is_filled, true], "{what}");
    }
}

#[test]
fn a_project_that_an_earlier_version_forgot_loses_its_name_and_other_turns_edits() {
    for is_listed in [true, false] {
        let sandbox = Sandbox::new();
        let falcon = sandbox.repository("falcon");
        let mut turn =
            stored_by_0_3(&sandbox, &[["a", "02T10", "Go on", "Looking.", "ls", "Done."]]).remove(0);
        turn["metadata"]["edited"] = json!([falcon.join("wing.rs"), sandbox.path("shop/cart.rs")]);
        sandbox.store([turn]);
        let asked = json!({"type": "user", "sessionId": "b", "cwd": falcon, "timestamp": "2026-03-02T11:00:00Z",
            "message": {"content": "Fly"}});
        sandbox.write(".claude/projects/other/b.jsonl", format!("{asked}\n"));
        let (project, end) = (office_recorder::text::hash("falcon"), Timestamp::now().as_millisecond());
        let ranges = json!([{"start": 0, "end": end, "project": project, "by_query": false, "marks": []}]);
        sandbox.write(".office-recorder/state/forgotten.json", ranges.to_string());
        if is_listed {
            let list = json!({falcon.to_str().unwrap(): "falcon"});
            sandbox.write(".office-recorder/state/projects.json", list.to_string());
        }
        sandbox.run(&["import", "claude-code", "."]);
        assert_eq!(holds(&sandbox, ["falcon", "wing.rs", "cart.rs"]), [false, false, true], "{is_listed}");
    }
}
