//! The turns and steps that are made of what Codex, Gemini CLI and opencode really wrote.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::clients::fixture;
use super::{hook, prompt, stop};
use crate::support::{Sandbox, fixtures};

const TASK: &str = "Make cart totals round half up, as the invoices do";
const RED: &str = "--- FAIL: TestRound (0.00s)\n    cart_test.go:9: got 1, want 2\nFAIL\n";
const GREEN: &str = "ok  \tshop\t12s\n";
/// The rollout that starts the subagent of `codex/subagent`.
const PARENT: &str = ".codex/sessions/rollout-2026-03-02T19-38-22-01a2d7e9-041b-7e70-82ba-aaf11f36389d.jsonl";

struct Imported {
    sandbox: Sandbox,
    root: PathBuf,
}

impl Imported {
    fn nothing() -> Self {
        let sandbox = Sandbox::new();
        Self { root: sandbox.repository("shop"), sandbox }
    }

    fn scene(client: &str, scene: &str) -> Self {
        let this = Self::nothing();
        let place = if client == "codex" { ".codex/sessions/2026/03/02" } else { ".gemini/tmp/shop/chats" };
        this.copy(&format!("{client}/{scene}"), place);
        this.sandbox.write(".gemini/tmp/shop/.project_root", this.root.to_str().unwrap());
        this.import(client)
    }

    fn copy(&self, from: &str, to: &str) {
        for name in fixtures::files_in(&format!("agents/{from}")) {
            let content = fixture(&format!("{from}/{name}"), &self.root);
            match name.rsplit('.').next() {
                Some("jsonl") => drop(self.sandbox.write(&format!("{to}/{name}"), content)),
                Some("sql") => self.database().execute_batch(&content).unwrap(),
                _ => {}
            }
        }
    }

    fn database(&self) -> rusqlite::Connection {
        let file = self.sandbox.path(".local/share/opencode/opencode.db");
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        rusqlite::Connection::open(file).unwrap()
    }

    /// A rollout of the kind that has no events for commands.
    fn rollout(parts: &[Vec<Value>]) -> Self {
        let this = Self::nothing();
        this.write_rollout(parts);
        this.import("codex")
    }

    fn write_rollout(&self, parts: &[Vec<Value>]) -> PathBuf {
        let head = json!({"type": "session_meta", "payload": {"id": "s", "cwd": self.root, "source": "cli"}});
        let dated = |(minute, mut line): (usize, Value)| {
            line["timestamp"] = format!("2026-03-02T10:{minute:02}:00Z").into();
            format!("{line}\n")
        };
        let lines: String = [head].into_iter().chain(parts.concat()).enumerate().map(dated).collect();
        self.sandbox.write(".codex/sessions/rollout-s.jsonl", lines)
    }

    /// Importing again must add nothing.
    fn import(self, client: &str) -> Self {
        self.sandbox.run(&["import", client, "."]);
        let first = self.sandbox.events();
        self.sandbox.run(&["import", client, "."]);
        assert_eq!(self.sandbox.events(), first);
        self
    }

    /// Oldest first, as a reader gets them.
    fn turns(&self) -> Vec<Value> {
        let answer = self.sandbox.json(&["recent", "--type", "agent_turn", "--since", "2026-01-01"]);
        let mut turns = answer["events"].as_array().unwrap().clone();
        turns.sort_by_key(|turn| turn["timestamp"].to_string());
        turns
    }

    /// Each turn as `request => outcome`, after its marks.
    fn story(&self) -> Vec<String> {
        let line = |turn: &Value| {
            let marks = ["scripted", "rewound"].into_iter().filter(|mark| turn["metadata"][mark] == true);
            let marks: String = marks.flat_map(|mark| [mark, ": "]).collect();
            let outcome = turn["metadata"]["outcome"].as_str().unwrap_or("-");
            format!("{marks}{} => {outcome}", turn["text"].as_str().unwrap_or_default())
        };
        self.turns().iter().map(line).collect()
    }

    fn steps(&self, kind: &str) -> Vec<Value> {
        let lines = self.sandbox.events_of("agent_steps");
        let steps = lines.iter().flat_map(super::steps_in);
        steps.filter(|step| step["kind"] == kind).collect()
    }

    fn texts(&self, kind: &str) -> Vec<String> {
        self.steps(kind).iter().filter_map(|step| step["text"].as_str()).map(String::from).collect()
    }

    fn tokens(&self, key: &str) -> u64 {
        self.steps("call").iter().filter_map(|call| call[key].as_u64()).sum()
    }

    fn checks(&self) -> Vec<String> {
        let line = |run: &Value| format!("{} => {}", run["text"].as_str().unwrap(), run["metadata"]["exit"]);
        let mut runs = self.sandbox.events_of("agent_command");
        runs.sort_by_key(|run| run["timestamp"].to_string());
        runs.iter().map(line).collect()
    }

    #[track_caller]
    fn assert_the_last_turn_continues(&self, earlier: usize) {
        let turns = self.turns();
        assert_eq!(turns.last().unwrap()["metadata"]["continues"], turns[earlier]["metadata"]["session"]);
    }

    #[track_caller]
    fn assert_a_subagent_mended_it(&self, report: &str) {
        assert_eq!(self.texts("delegated"), ["Mend the rounding and run the tests"]);
        assert_eq!(self.texts("report"), [report]);
        assert_eq!(self.checks().last().unwrap(), "python3 -m unittest => 0");
        let [edit] = &self.steps("edited")[..] else { panic!("{:?}", self.steps("edited")) };
        assert!(edit["path"].as_str().unwrap().ends_with("cart.py") && edit["lines"].is_string(), "{edit}");
    }
}

fn event(payload: Value) -> Vec<Value> {
    vec![json!({"type": "event_msg", "payload": payload})]
}

fn ask(message: &str) -> Vec<Value> {
    [event(json!({"type": "task_started"})), event(json!({"type": "user_message", "message": message}))]
        .concat()
}

fn reply(message: &str) -> Vec<Value> {
    let said = event(json!({"type": "agent_message", "message": message, "phase": "final_answer"}));
    [said, event(json!({"type": "task_complete", "last_agent_message": message}))].concat()
}

fn tool(name: &str, given: impl ToString, output: impl Into<Value>) -> Vec<Value> {
    let call = json!({"type": "function_call", "call_id": "c", "name": name, "arguments": given.to_string()});
    let result = json!({"type": "function_call_output", "call_id": "c", "output": output.into()});
    [call, result].map(|payload| json!({"type": "response_item", "payload": payload})).into()
}

fn printed(blocks: &[&str]) -> Value {
    ["Script completed\nOutput:\n"].iter().chain(blocks).map(|text| json!({"text": text})).collect()
}

#[test]
fn what_codex_exec_asks_is_scripted() {
    let marks: Vec<_> = Imported::scene("codex", "two-sessions")
        .story()
        .iter()
        .map(|turn| turn.starts_with("scripted"))
        .collect();
    assert_eq!(marks, [false, false, true]);
}

#[test]
fn a_codex_fork_adds_only_what_is_new() {
    let scene = Imported::scene("codex", "fork");
    scene.assert_the_last_turn_continues(0);
    let story = scene.story();
    let expected = [
        "First thing => -",
        "Second thing => Did both.",
        "After resuming => Resumed it.",
        "In the fork => Forked it.",
    ];
    assert_eq!(story, expected);
}

#[test]
fn what_codex_imports_from_another_client_is_skipped_so_a_forgotten_prompt_stays_forgotten() {
    const SECRET: &str = "Draft the letter about the zanzibar merger";
    let this = Imported::nothing();
    hook(&this.sandbox, "claude-code", &prompt(&this.root, "original", SECRET));
    this.sandbox.run(&["forget", "--query", "zanzibar", "--yes"]);

    let copy = |number: usize| {
        let started = json!({"type": "task_started", "turn_id": format!("external-import-turn-{number}")});
        let asked = json!({"type": "user_message", "message": SECRET});
        [event(started), event(asked), reply("The zanzibar letter is drafted.")].concat()
    };
    let summary = json!({"type": "compacted", "payload": {"message": "We drafted the zanzibar letter."}});
    let file = this.write_rollout(&[copy(1), copy(2), vec![summary], ask(TASK), reply("Done.")]);
    let mut ended = stop(&this.root, "s", "Done.");
    ended["transcript_path"] = json!(file);
    hook(&this.sandbox, "codex", &ended);
    let this = this.import("codex");
    assert_eq!(this.story(), [format!("{TASK} => Done.")]);
    let holding = this.sandbox.files_holding("zanzibar");
    assert!(holding.iter().all(|file| !file.starts_with(this.sandbox.data_dir())), "{holding:?}");
}

#[test]
fn what_codex_rewinds_is_marked() {
    let wrong_then_right =
        ["rewound: Use floats => Took the wrong way.", "Use integers => Took the right way."];
    let story = Imported::scene("codex", "rewind").story();
    assert_eq!(story[0], "Look at the cart => Looked at it.");
    assert_eq!(story[1..], wrong_then_right);

    let older = Imported::rollout(&[
        ask("Use floats"),
        reply("Took the wrong way."),
        event(json!({"type": "thread_rolled_back", "num_turns": 1})),
        ask("Use integers"),
        reply("Took the right way."),
    ]);
    assert_eq!(older.story(), wrong_then_right);
}

#[test]
fn codex_s_plan_is_kept_with_its_dialogs_and_its_approval() {
    let scene = Imported::scene("codex", "plan");
    assert_eq!(
        scene.story(),
        [&format!("{TASK} => Here is my plan."), "Implement the plan. => Followed the plan."]
    );
    assert!(scene.texts("question")[1].starts_with("And for refunds?"));
    assert_eq!(scene.texts("answer"), ["Up", "Up: Away from zero"]);
    assert_eq!(scene.texts("plan"), ["# Rounding\n\n1. Use integers.\n2. Run the tests."]);
    assert_eq!(scene.steps("approved").len(), 1);
}

#[test]
fn a_plan_is_an_answer() {
    let plan = event(json!({"type": "item_completed", "item": {"type": "Plan", "text": "1. Add Money"}}));
    let scene = Imported::rollout(&[ask(TASK), plan, event(json!({"type": "task_complete"}))]);
    assert_eq!(scene.turns()[0]["metadata"]["ended"], "answered");
}

#[test]
fn codex_s_summaries_are_no_replies() {
    let scene = Imported::scene("codex", "compaction");
    assert_eq!(scene.texts("summary"), ["The cart rounds to even.", "The test of halves fails."]);
    assert!(!scene.story().concat().contains("rounds to even"), "{:?}", scene.story());
}

#[test]
fn a_goal_is_the_request() {
    let story = Imported::scene("codex", "goal").story();
    assert!(story[0].starts_with("/goal All the tests pass => "), "{story:?}");
    assert!(story.concat().contains("Reached the goal."), "{story:?}");
}

#[test]
fn the_work_of_codex_s_subagent_is_the_session_s() {
    let scene = Imported::scene("codex", "subagent");
    assert_eq!(scene.story(), [format!("scripted: {TASK} => The helper mended it.")]);
    scene.assert_a_subagent_mended_it("Halves now round up, and the tests pass.");
    assert_eq!(scene.checks().len(), 2);
    assert_eq!((scene.tokens("input"), scene.tokens("output")), (7 * 1200, 7 * 34));
}

#[test]
fn a_subagent_whose_parent_s_rollout_is_gone_is_a_session_of_its_own() {
    let scene = Imported::nothing();
    scene.copy("codex/subagent", ".codex/sessions");
    std::fs::remove_file(scene.sandbox.path(PARENT)).unwrap();
    let scene = scene.import("codex");
    let [turn] = &scene.story()[..] else { panic!("{:?}", scene.story()) };
    assert_eq!(turn, "scripted:  => Halves now round up, and the tests pass.");
    assert_eq!(scene.steps("edited").len(), 1);
}

/// A subagent that was imported alone, and whose parent's rollout has turned up since.
fn with_late_parent(forgets: bool) -> Imported {
    let scene = Imported::nothing();
    scene.copy("codex/subagent", ".codex/sessions");
    std::fs::remove_file(scene.sandbox.path(PARENT)).unwrap();
    let scene = scene.import("codex");
    if forgets {
        scene.sandbox.run(&["forget", "--query", "halves", "--yes"]);
    } else {
        // The day files are the only truth.
        std::fs::remove_dir_all(scene.sandbox.data_dir().join("state")).unwrap();
    }
    scene.copy("codex/subagent", ".codex/sessions");
    scene
}

#[test]
fn a_parent_that_comes_after_its_subagent_neither_doubles_it_nor_brings_it_back() {
    for (forgets, by_hook) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut scene = with_late_parent(forgets);
        if by_hook {
            let mut call = stop(&scene.root, "01a2d7e9-041b-7e70-82ba-aaf11f36389d", "The helper mended it.");
            call["transcript_path"] = json!(scene.sandbox.path(PARENT));
            hook(&scene.sandbox, "codex", &call);
        } else {
            scene = scene.import("codex");
        }
        assert!(scene.story().concat().contains(TASK));
        assert_eq!(scene.steps("edited").len(), usize::from(!forgets));
        assert_eq!(scene.tokens("input") == 7 * 1200, !forgets);
    }
}

#[test]
fn a_subagent_that_was_stored_or_forgotten_with_its_parent_does_not_come_back_without_it() {
    for forgets in [false, true] {
        let scene = Imported::nothing();
        scene.copy("codex/subagent", ".codex/sessions");
        let scene = scene.import("codex");
        if forgets {
            scene.sandbox.run(&["forget", "--query", "halves", "--yes"]);
        }
        let before = scene.sandbox.events();
        std::fs::remove_file(scene.sandbox.path(PARENT)).unwrap();
        scene.sandbox.run(&["import", "codex", ".codex"]);
        assert_eq!(scene.sandbox.events(), before);
    }
}

#[test]
fn every_part_of_a_patch_counts_where_its_event_has_only_the_last() {
    let patch = "*** Begin Patch\n*** Update File: /a.go\n+one\n*** Update File: /a.go\n+two\n*** End Patch";
    let mut call = tool("apply_patch", patch, "Success");
    let changes = json!({"/a.go": {"type": "update", "unified_diff": "+two"}});
    let end = event(json!({"type": "patch_apply_end", "call_id": "c", "success": true, "changes": changes}));
    call.splice(1..1, end);
    assert_eq!(Imported::rollout(&[ask(TASK), call]).steps("edited").len(), 2);
}

#[test]
fn a_slow_check_is_recorded_once() {
    let checks = Imported::scene("codex", "slow-check").checks();
    assert_eq!(checks, ["sleep 2; python3 -m unittest => 1", "sleep 2; python3 -m unittest => 0"]);
}

#[test]
fn a_polled_check_is_followed_to_its_end() {
    let start = |output| {
        tool(
            "exec_command",
            json!({"cmd": "go test ./..."}),
            format!("Process running with session ID 7\nOutput:\n{output}"),
        )
    };
    let poll = |exit| {
        tool("write_stdin", json!({"session_id": 7}), format!("Process exited with code {exit}\nOutput:\n"))
    };
    let scene = Imported::rollout(&[ask(TASK), start(RED), poll(1), start(GREEN), poll(0)]);
    assert_eq!(scene.checks(), ["go test ./... => 1", "go test ./... => 0"]);
    assert!(
        scene.sandbox.events_of("agent_command")[0]["metadata"]["cause"].to_string().contains("TestRound")
    );
}

#[test]
fn a_check_in_a_script_is_recorded_however_it_is_printed() {
    let run = |package| format!("tools.exec_command({{cmd: 'go test ./{package}'}})");
    let ended = |exit, output| json!({"exit_code": exit, "output": output}).to_string();
    let scene = Imported::rollout(&[
        ask(TASK),
        tool("exec", run("whole"), printed(&[&ended(1, RED)])),
        tool("exec", run("bare"), printed(&[RED])),
        tool("exec", run("polled"), printed(&["", "SESSION_ID=7"])),
        tool("exec", "tools.write_stdin({session_id: 7})", "Script running with cell ID 4\nOutput:\n"),
        tool("wait", json!({"cell_id": "4"}), printed(&[&ended(2, RED)])),
        tool("exec", format!("[{}, {}]", run("a"), run("b")), printed(&[&ended(0, GREEN), &ended(1, RED)])),
    ]);
    let mut checks = scene.checks();
    checks.sort();
    assert_eq!(
        checks,
        ["a => 0", "b => 1", "bare => 1", "polled => 2", "whole => 1"].map(|end| format!("go test ./{end}"))
    );
}

#[test]
fn codex_s_running_totals_become_each_call_s_tokens() {
    let usage = |calls: u64| json!({"input_tokens": 100 * calls, "cached_input_tokens": 60 * calls, "output_tokens": 5 * calls});
    let count = |calls| {
        event(
            json!({"type": "token_count", "info": {"total_token_usage": usage(calls), "last_token_usage": usage(1)}}),
        )
    };
    let scene = Imported::rollout(&[
        ask("One"),
        count(1),
        reply("Done."),
        ask("Two"),
        count(1),
        count(2),
        count(2),
        reply("Done."),
    ]);
    assert_eq!(["input", "cache_read", "output"].map(|key| scene.tokens(key)), [80, 120, 10]);
}

#[test]
fn the_codex_app_s_markup_is_left_out() {
    let scene = Imported::rollout(&[
        ask(
            "\n# Files mentioned by the user:\n\n## Round the totals: /a/pasted-text.txt\n\n## My request for Codex:\n\n",
        ),
        reply("Pushed.\n\n::git-push{cwd=\"/a\"}\n<oai-mem-citation>\nMEMORY.md:1-9\n</oai-mem-citation>"),
        ask(
            "<heartbeat>\n<automation_id>a</automation_id>\n<instructions>Check the PR</instructions>\n</heartbeat>",
        ),
        reply("Green."),
    ]);
    assert_eq!(scene.story(), ["Round the totals => Pushed.", "scripted: Check the PR => Green."]);
}

#[test]
fn the_codex_app_s_hidden_threads_are_scripted() {
    let scene = Imported::nothing();
    let hidden =
        "You are a helpful assistant. You will be presented with a user prompt, and give it a title.";
    for (session, request) in [("a", TASK), ("b", hidden)] {
        hook(&scene.sandbox, "codex", &prompt(&scene.root, session, request));
        hook(&scene.sandbox, "codex", &stop(&scene.root, session, "Done."));
    }
    assert_eq!(scene.story(), [format!("{TASK} => Done."), format!("scripted: {hidden} => Done.")]);
}

#[test]
fn gemini_s_session_is_kept_with_its_dialog_subagent_rewind_and_summary() {
    let scene = Imported::scene("gemini", "session");
    let expected = [
        "From a script => Scripted one.",
        &format!("{TASK} => The helper mended it."),
        "rewound: Use floats => Took the wrong way.",
        "Use integers => Took the right way.",
    ];
    assert_eq!(scene.story(), expected);
    assert_eq!((scene.texts("question").len(), scene.texts("answer")), (1, vec!["Up".to_owned()]));
    assert_eq!(scene.texts("summary"), ["MOCK-SUMMARY: the rounding fix is half done."]);
    scene.assert_a_subagent_mended_it("The tests pass.");
    assert_eq!(scene.tokens("input"), 9 * 1200);
}

#[test]
fn opencode_s_session_is_kept_with_its_dialog_subagent_summary_and_fork() {
    let scene = Imported::scene("opencode", "session");
    let expected = [
        "scripted: From a script => Scripted one.",
        &format!("{TASK} => The helper mended it."),
        "Use integers => Took the right way.",
        "In the fork => Forked it.",
    ];
    assert_eq!(scene.story(), expected);
    assert_eq!((scene.texts("question").len(), scene.texts("answer")), (1, vec!["Up".to_owned()]));
    assert_eq!(scene.texts("summary"), ["MOCK-SUMMARY: the rounding fix is half done."]);
    scene.assert_a_subagent_mended_it("Halves now round up, and the tests pass.");
    assert_eq!(scene.tokens("input"), 11 * 1200);
    scene.assert_the_last_turn_continues(1);
}

#[test]
fn a_turn_that_opencode_has_deleted_since_the_last_hook_was_rewound() {
    const SESSION: &str = "ses_d28167f94ffeYK7FTa353F8QPx";
    let scene = Imported::nothing();
    scene.copy("opencode/session", "");
    let call = || hook(&scene.sandbox, "opencode", &prompt(&scene.root, SESSION, ""));
    call();
    let undo_and_ask = format!(
        r#"delete from message where session_id = '{SESSION}' and time_created >= 1772480341844;
           insert into message values ('m', '{SESSION}', 1772480400000, 0, '{{"role":"user"}}');
           insert into part values ('p', 'm', '{SESSION}', 0, 0, '{{"type":"text","text":"Use decimals"}}');"#
    );
    scene.database().execute_batch(&undo_and_ask).unwrap();
    call();
    assert_eq!(scene.story()[1..], ["rewound: Use integers => Took the right way.", "Use decimals => -"]);
}

#[test]
fn hooks_follow_a_codex_session_into_the_file_that_a_rewind_starts() {
    let scene = Imported::nothing();
    scene.copy("codex/rewind", "rollouts");
    let mut files: Vec<_> =
        scene.sandbox.path("rollouts").read_dir().unwrap().flatten().map(|file| file.path()).collect();
    files.sort();
    for file in files {
        let mut call = prompt(&scene.root, "01a2d7ea-4fd9-72f2-b50f-807bfc138377", "");
        call["transcript_path"] = json!(file);
        hook(&scene.sandbox, "codex", &call);
    }
    assert_eq!(scene.story(), Imported::scene("codex", "rewind").story());
}
