//! Each fact is kept once, and goes with its turn.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{hook, prompt, stop, stored, turns};
use crate::support::Sandbox;

/// A transcript of Claude Code, with a second between its records.
struct Transcript<'a> {
    sandbox: &'a Sandbox,
    session: &'a str,
    folder: PathBuf,
    file: PathBuf,
    time: Cell<Timestamp>,
}

impl<'a> Transcript<'a> {
    fn new(sandbox: &'a Sandbox, session: &'a str, hours_ago: i64) -> Self {
        let file = sandbox.write(&format!(".claude/projects/shop/{session}.jsonl"), "");
        let start = Timestamp::now() - SignedDuration::from_hours(hours_ago);
        Self { sandbox, session, folder: sandbox.path("shop"), file, time: start.into() }
    }

    fn fork(&self, session: &'a str) -> Self {
        let time = self.time.get() + SignedDuration::from_millis(7);
        let fork = Self { time: time.into(), ..Self::new(self.sandbox, session, 0) };
        let named = |session| format!(r#""sessionId":"{session}""#);
        let copy = fs::read_to_string(&self.file).unwrap().replace(&named(self.session), &named(session));
        fs::write(&fork.file, copy).unwrap();
        fork
    }

    fn write(&self, kind: &str, content: Value, is_summary: bool) {
        self.time.set(self.time.get() + SignedDuration::from_secs(1));
        let time = self.time.get();
        let line = json!({"type": kind, "sessionId": self.session, "cwd": self.folder, "timestamp": time,
            "uuid": format!("{time} {}", self.folder.display()), "isCompactSummary": is_summary,
            "message": {"content": content}});
        writeln!(fs::File::options().append(true).open(&self.file).unwrap(), "{line}").unwrap();
    }

    fn ask(&self, request: &str) -> &Self {
        self.write("user", request.into(), false);
        self
    }

    fn say(&self, words: &str) -> &Self {
        self.write("assistant", json!([{"type": "text", "text": words}]), false);
        self
    }

    fn compact(&self, summary: &str) -> &Self {
        self.write("user", summary.into(), true);
        self
    }

    fn use_tool(&self, name: &str, input: Value, result: &str) -> &Self {
        self.write(
            "assistant",
            json!([{"type": "tool_use", "id": "t", "name": name, "input": input}]),
            false,
        );
        let result = json!({"type": "tool_result", "tool_use_id": "t", "content": result, "is_error": result.starts_with("Exit")});
        self.write("user", json!([result]), false);
        self
    }

    fn list(&self, todos: &[&str]) -> &Self {
        let todos: Vec<_> = todos.iter().map(|text| json!({"content": text, "status": "pending"})).collect();
        self.use_tool("TodoWrite", json!({ "todos": todos }), "Modified")
    }

    fn fail_test(&self, name: &str) -> &Self {
        let output = format!("Exit code 1\n--- FAIL: {name} (0.00s)\nFAIL\n");
        self.use_tool("Bash", json!({"command": format!("go test -run {name}")}), &output)
    }

    fn call(&self, mut payload: Value) {
        payload["transcript_path"] = json!(self.file);
        hook(self.sandbox, "claude-code", &payload);
    }

    fn stop(&self) {
        self.call(stop(&self.folder, self.session, ""));
    }

    fn import(&self) {
        self.sandbox.run(&["import", "claude-code", self.file.to_str().unwrap()]);
    }
}

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repository("shop");
    sandbox
}

#[track_caller]
fn assert_holds(sandbox: &Sandbox, kept: &[&str], gone: &[&str]) {
    let events = json!(sandbox.events()).to_string();
    kept.iter().for_each(|text| assert!(events.contains(text), "{text} is not in {events}"));
    gone.iter().for_each(|text| assert!(sandbox.files_holding(text).is_empty(), "{text} is in {events}"));
}

fn stored_bytes(sandbox: &Sandbox) -> usize {
    json!(sandbox.events()).to_string().len()
}

#[test]
fn a_forgotten_or_excluded_turn_takes_all_of_its_own_also_from_forks() {
    for is_excluded in [false, true] {
        for by_hook in [false, true] {
            let read =
                |transcript: &Transcript| if by_hook { transcript.stop() } else { transcript.import() };
            let sandbox = shop();
            sandbox
                .settings(json!({"exclude": {"paths": [if is_excluded { "~/private" } else { "~/other" }]}}));
            let parent = Transcript::new(&sandbox, "parent", 2);
            parent.ask("Fix the lexer").compact("An early summary.").fail_test("TestLexer").say("Fixed.");
            parent.ask("Look into ~/private/zebra.txt").say("A gnu.").fail_test("TestGnu");
            parent.list(&["Feed the gnu"]).say("The gnu is found.");
            parent.ask("Fix the parser").list(&["Feed the gnu", "Read the grammar"]).say("Fixed too.");
            let fork = parent.fork("fork");
            parent.ask("Ship it").compact("We found a gnu.").say("Shipped.");
            fork.ask("Try another way").compact("We met a gnu.").say("Tried.");
            read(&parent);
            read(&fork);
            sandbox.run(&["forget", "--query", "zebra", "--yes"]);
            let kept = ["An early summary.", "TestLexer", "Read the grammar"];
            assert_holds(&sandbox, &kept, &["zebra", "gnu"]);

            fork.ask("Go on")
                .list(&["Feed the gnu", "Read the grammar", "Rest"])
                .compact("Still a gnu.")
                .say("Done.");
            read(&fork);
            for transcript in [&parent, &fork, &fork.fork("later")] {
                transcript.import();
            }
            assert_holds(&sandbox, &kept, &["zebra", "gnu"]);
            assert_holds(&sandbox, &["Rest"], &[]);
            assert_eq!(turns(&sandbox).len(), 5, "{:?}", turns(&sandbox));
        }
    }
}

#[test]
fn a_fork_that_begins_with_a_summary_does_not_retell_what_was_forgotten() {
    let sandbox = shop();
    let parent = Transcript::new(&sandbox, "parent", 50);
    parent.ask("Look into zebra").say("Found.").import();
    sandbox.run(&["forget", "--query", "zebra", "--yes"]);
    let fork = Transcript::new(&sandbox, "fork", 1);
    fork.compact("We found a zebra.").ask("Go on").compact("Still a zebra.").say("Done.").import();
    assert_holds(&sandbox, &["Go on", "Done."], &["zebra"]);
}

#[test]
fn a_range_takes_only_its_own_steps_from_a_turn() {
    let sandbox = shop();
    let session = Transcript::new(&sandbox, "s", 2);
    session.ask("Fix the lexer").say("Before.").fail_test("TestBefore").say("Soon.");
    let time = || (session.time.get() + SignedDuration::from_millis(500)).to_string();
    let since = time();
    session.say("A gnu.").fail_test("TestGnu").list(&["Feed the gnu"]);
    let until = time();
    session.list(&["Feed the gnu", "Rest"]).say("Fixed.");
    session.ask("Ship it").compact("We met a gnu.").say("Shipped.").import();
    sandbox.run(&["forget", "--since", &since, "--until", &until, "--yes"]);
    for _ in 0..2 {
        assert_holds(&sandbox, &["Before.", "TestBefore", "Rest"], &["gnu"]);
        assert_eq!(turns(&sandbox), ["Fix the lexer => Fixed.", "Ship it => Shipped."]);
        session.import();
    }
}

#[test]
fn steps_that_have_lost_their_turn_can_be_forgotten() {
    for choice in [["--query", "gnu"], ["--since", "3h"]] {
        let (whole, sandbox) = (shop(), shop());
        Transcript::new(&whole, "s", 2).ask("Fix the lexer").say("A gnu.").say("Fixed.").import();
        sandbox.store(whole.events_of("agent_steps"));
        sandbox.run(&["forget", choice[0], choice[1], "--yes"]);
        assert_holds(&sandbox, &[], &["gnu"]);
    }
}

#[test]
fn steps_expire_and_move_with_their_turn() {
    let sandbox = shop();
    Transcript::new(&sandbox, "old", 100).ask("Look around").say("A gnu.").say("Seen.").import();
    let session = Transcript::new(&sandbox, "new", 2);
    session.ask("Fix the lexer").say("Reading tokens.").say("Fixed.").import();
    sandbox.settings(json!({"retentionDays": 2, "projectRules": [{"name": "store", "paths": ["~/shop"]}]}));
    session.ask("Ship it").say("Shipped.").import();
    let steps = sandbox.events_of("agent_steps");
    sandbox.run(&["reclassify", "--yes"]);
    assert_eq!(sandbox.events_of("agent_steps"), steps);
    assert_holds(&sandbox, &[], &["gnu"]);
    assert!(sandbox.run(&["search", "tokens", "--project", "store"]).contains("Fix the lexer"));
    sandbox.run(&["forget", "--project", "store", "--yes"]);
    assert_holds(&sandbox, &[], &["tokens", "agent_steps"]);
}

#[test]
fn an_import_and_a_fork_add_only_what_hooks_have_not() {
    let sandbox = shop();
    let parent = Transcript::new(&sandbox, "parent", 0);
    for (request, reply) in [("Fix the lexer", "Fixed."), ("Ship it", "Shipped.")] {
        parent.call(prompt(&parent.folder, "parent", request));
        for (kind, content) in
            [("user", json!(request)), ("assistant", json!([{"type": "text", "text": reply}]))]
        {
            parent.time.set(Timestamp::now() - SignedDuration::from_secs(1));
            parent.write(kind, content, false);
        }
        parent.call(stop(&parent.folder, "parent", reply));
    }
    let hooked = sandbox.events_of("agent_turn");
    parent.import();
    assert_eq!(sandbox.events_of("agent_turn"), hooked);
    let lines = sandbox.events();
    let fork = parent.fork("fork");
    fork.import();
    assert_eq!(sandbox.events(), lines);
    fork.ask("Try another way").say("Tried.").stop();
    assert_eq!(
        turns(&sandbox),
        ["Fix the lexer => Fixed.", "Ship it => Shipped.", "Try another way => Tried."]
    );
    assert_eq!(stored(&sandbox, "agent_turn")[2]["metadata"]["continues"], "parent");
}

#[test]
fn one_prompt_in_parallel_worktrees_is_kept_once_for_each() {
    let sandbox = shop();
    let sessions = ["a", "b", "c"].map(|name| {
        sandbox.git(&sandbox.path("shop"), &["worktree", "add", "-q", &format!("../{name}")]);
        Transcript { folder: sandbox.path(name), ..Transcript::new(&sandbox, name, 0) }
    });
    let start = Timestamp::now() - SignedDuration::from_secs(1);
    for session in &sessions {
        session.call(prompt(&session.folder, session.session, "Fix the lexer"));
        session.time.set(start);
        session.ask("Fix the lexer").say(session.session);
    }
    sessions.iter().for_each(Transcript::stop);
    sessions.iter().for_each(Transcript::import);
    assert_eq!(turns(&sandbox), ["a", "b", "c"].map(|reply| format!("Fix the lexer => {reply}")));
}

#[test]
fn edits_that_hooks_tell_of_grow_the_store_in_step() {
    let sandbox = shop();
    let folder = sandbox.path("shop");
    let call = |event: &str, key: &str, value: Value| {
        let payload = json!({"hook_event_name": event, "conversation_id": "c", "generation_id": "g",
            "workspace_roots": [folder], key: value});
        hook(&sandbox, "cursor", &payload);
    };
    call("beforeSubmitPrompt", "prompt", "Rename it".into());
    let [first, second] = [100, 150].map(|from| {
        let before = stored_bytes(&sandbox);
        (from..from + 50)
            .for_each(|n| call("afterFileEdit", "file_path", json!(folder.join(format!("{n}.rs")))));
        stored_bytes(&sandbox) - before
    });
    assert!(second < first + first / 10, "{first} and then {second}");
    call("stop", "status", "completed".into());
    assert_eq!(stored(&sandbox, "agent_turn")[0]["metadata"]["edited"].as_array().unwrap().len(), 100);
}

#[test]
fn a_huge_transcript_gives_its_newest_turn_first() {
    let sandbox = shop();
    let session = Transcript::new(&sandbox, "s", 2);
    let output = "x".repeat(200_000);
    for number in 0..100 {
        session.ask(&format!("Read part {number}")).use_tool("Read", json!({}), &output).say("Read.");
    }
    session.stop();
    let first_written = stored(&sandbox, "agent_turn");
    let place = |text: &str| first_written.iter().position(|turn| turn["text"] == text);
    assert!(place("Read part 99").unwrap() < place("Read part 0").unwrap_or(usize::MAX));
    session.import();
    assert_eq!(
        turns(&sandbox),
        Vec::from_iter((0..100).map(|number| format!("Read part {number} => Read.")))
    );
}

#[test]
fn sessions_whose_transcripts_are_gone_are_set_aside() {
    let sandbox = shop();
    let session = Transcript::new(&sandbox, "s", 2);
    session.ask("Fix the lexer").stop();
    fs::remove_file(&session.file).unwrap();
    let folder = sandbox.data_dir().join("state/sessions");
    let bookmarks =
        || Vec::from_iter(fs::read_dir(&folder).unwrap().flatten().filter(|it| it.path().is_file()));
    let bookmark = fs::read(bookmarks()[0].path()).unwrap();
    (0..3000).for_each(|n| fs::write(folder.join(format!("claude-code-{n}.json")), &bookmark).unwrap());
    sandbox.run(&["recent"]);
    assert_eq!(bookmarks().len(), 20);
}
