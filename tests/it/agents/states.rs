//! `sessions`: the state of each, with real processes for the clients.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};
use serde_json::{Value, json};

use super::{prompt, stop};
use crate::support::{RECORDER, Running, Sandbox, event, minutes_ago};

const TASK: &str = "Make the lexer accept raw strings";
/// Gives each line of its input to a hook, through two shells that stay between them. For the line `"run"` it starts
/// a command, which lasts as long as it does.
const CLIENT: &str = r#"
    $| = 1;
    while (<STDIN>) {
        if (/^"run"/) {
            select(undef, undef, undef, 0.02);
            open(COMMAND, "|-", "cat");
            print "running\n";
            next;
        }
        open(my $hook, "|-", "sh", "-c", q{sh -c '"$0" hook "$1" >/dev/null; true' "$0" "$1"; true}, @ARGV);
        print $hook $_;
        close $hook;
        print "called\n";
    }"#;

struct Client(Running);

impl Client {
    fn start(home: &Sandbox, arguments: &[&str]) -> Self {
        let mut command = home.command("perl");
        command.args(["-e", CLIENT, RECORDER]).args(arguments);
        Self(Running::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped())))
    }

    fn call(&mut self, payload: Value) {
        writeln!(self.0.0.stdin.as_mut().unwrap(), "{payload}").unwrap();
        BufReader::new(self.0.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    }

    /// Leaves a zombie.
    fn kill(&self) {
        self.0.signal(Signal::KILL);
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        rustix::process::waitid(WaitId::Pid(Pid::from_child(&self.0.0)), options).unwrap();
    }
}

fn notice(name: &str, folder: &Path, session: &str) -> Value {
    json!({"hook_event_name": name, "session_id": session, "cwd": folder})
}

/// Each session as `id state`, the latest first.
fn states(home: &Sandbox) -> Vec<String> {
    let show = |session: &Value| format!("{} {}", session["id"], session["state"]).replace('"', "");
    home.json(&["sessions"])["sessions"].as_array().unwrap().iter().map(show).collect()
}

fn host_files(home: &Sandbox) -> Vec<std::path::PathBuf> {
    office_recorder::fs::children(&home.data_dir().join("state/hosts"))
}

fn stored(home: &Sandbox, minutes: i64, source: &str, kind: &str, text: &str, metadata: Value) {
    let root = home.path("parser");
    let fields = json!({"project": "parser", "worktree": root, "path": root, "branch": "main", "text": text, "metadata": metadata});
    home.store([event(minutes_ago(minutes), source, kind, fields)]);
}

fn turn(home: &Sandbox, minutes: i64, session: &str, request: &str, mut details: Value) {
    details["agent"] = "codex".into();
    details["session"] = session.into();
    stored(home, minutes, "agent", "agent_turn", request, details);
}

fn home() -> (Sandbox, std::path::PathBuf) {
    let home = Sandbox::new();
    let root = home.repository("parser");
    (home, root)
}

#[test]
fn a_session_is_listed_with_the_request_that_it_was_cut_off_in() {
    let (home, _) = home();
    let long = "Make cart totals round half up, and never touch the database's schema";
    let short = "Now fix refunds the same way";
    let todos = json!([{"text": "Test refunds", "status": "pending"}]);
    for (session, minutes, first, last) in [
        ("brief", 90, "fix the lint errors", json!({"outcome": "Fixed"})),
        ("answered", 70, long, json!({"outcome": "Fixed"})),
        ("to-dos", 50, long, json!({"outcome": "Fixed", "todos": todos})),
        ("cut", 30, long, json!({})),
    ] {
        turn(&home, minutes, session, first, json!({"outcome": "Done"}));
        turn(&home, minutes - 10, session, short, last);
    }
    let listed = home.json(&["sessions"])["sessions"].take();
    assert_eq!([0, 1, 2, 3].map(|place| &listed[place]["task"]), [short, short, long, short]);
}

#[test]
fn two_sessions_in_one_folder_follow_their_own_processes() {
    let (home, root) = home();
    let [mut first, mut second] = [(); 2].map(|()| Client::start(&home, &["claude-code"]));
    first.call(prompt(&root, "first", "Explain the grammar"));
    first.call(stop(&root, "first", "It is LL(1)."));
    second.call(prompt(&root, "second", TASK));
    assert_eq!(states(&home), ["second working", "first waiting"]);
    assert!(home.run(&["resume", "parser"]).contains("claude-code is still at work"));

    second.kill();
    assert_eq!(states(&home), ["second unfinished", "first waiting"]);
    assert!(home.run(&["resume", "parser"]).contains("claude-code was cut off with no final reply, "));
    let listed = home.mcp().json("list_sessions", json!({}))["sessions"].take();
    assert_eq!((&listed[0]["task"], &listed[0]["reopen"]), (&json!(TASK), &json!("claude --resume second")));
    assert_eq!(home.json(&["resume"])["loose_ends"][0]["sessions"], listed);

    let mut resumed = Client::start(&home, &["claude-code"]);
    resumed.call(notice("SessionStart", &root, "second"));
    first.call(notice("SessionEnd", &root, "first"));
    assert_eq!(states(&home), ["second waiting", "first done"]);
    resumed.call(prompt(&root, "second", "go on"));
    // As after a compaction.
    resumed.call(notice("SessionStart", &root, "second"));
    assert_eq!(states(&home), ["second working", "first done"]);
}

#[test]
fn continue_still_means_the_same_session_once_a_neighbour_is_killed() {
    let (home, root) = home();
    let [mut first, mut neighbour, mut next] = [(); 3].map(|()| Client::start(&home, &["claude-code"]));
    first.call(prompt(&root, "first", TASK));
    first.kill();
    neighbour.call(prompt(&root, "neighbour", "Delete the legacy table"));
    next.call(notice("SessionStart", &root, "next"));
    next.call(prompt(&root, "next", "continue"));
    neighbour.kill();
    assert_eq!(states(&home), ["next working", "neighbour unfinished", "first done"]);
    assert_eq!(home.json(&["resume", "--session", "next"])["stopped"]["task"]["text"], TASK);
}

#[test]
fn an_open_question_or_plan_waits_in_the_middle_of_a_turn() {
    let (home, root) = home();
    let mut client = Client::start(&home, &["claude-code"]);
    client.call(prompt(&root, "s", TASK));
    let turn = home.events_of("agent_turn").remove(0);
    for (kind, state) in
        [("question", "waiting"), ("answer", "working"), ("plan", "waiting"), ("approved", "working")]
    {
        let step = json!({"at": jiff::Timestamp::now(), "kind": kind, "text": "Which quotes?"});
        let fields = json!({"machine": turn["machine"], "metadata": {"turn": turn["id"], "steps": [step]}});
        home.store([event(turn["timestamp"].as_str().unwrap(), "agent", "agent_steps", fields)]);
        assert_eq!(states(&home), [format!("s {state}")], "{kind}");
    }
}

#[test]
fn a_prompt_for_a_permission_waits_until_the_turn_goes_on() {
    for (name, begins, asks, kind) in [
        ("claude-code", "UserPromptSubmit", "PermissionRequest", ""),
        ("codex", "UserPromptSubmit", "PermissionRequest", ""),
        ("opencode", "UserPromptSubmit", "PermissionRequest", ""),
        ("copilot", "UserPromptSubmit", "Notification", "permission_prompt"),
        ("gemini", "BeforeAgent", "Notification", "ToolPermission"),
    ] {
        let (home, root) = home();
        let mut client = Client::start(&home, &[name]);
        let mut call = |event: &str, kind: &str| {
            let mut payload = prompt(&root, "s", TASK);
            (payload["hook_event_name"], payload["notification_type"]) = (event.into(), kind.into());
            client.call(payload);
            states(&home)
        };
        call(begins, "");
        assert_eq!(call("Notification", "shell_completed"), ["s working"], "{name}");
        assert_eq!(call(asks, kind), ["s waiting"], "{name}");

        let turn = home.events_of("agent_turn").remove(0);
        let step = json!({"at": jiff::Timestamp::now(), "kind": "working"});
        let fields = json!({"machine": turn["machine"], "metadata": {"turn": turn["id"], "steps": [step]}});
        home.store([event(turn["timestamp"].as_str().unwrap(), "agent", "agent_steps", fields)]);
        assert_eq!(states(&home), ["s working"], "{name}");
    }
}

#[test]
fn a_command_that_was_allowed_is_work() {
    let (home, root) = home();
    let mut client = Client::start(&home, &["claude-code"]);
    client.call(prompt(&root, "s", TASK));
    client.call(notice("PermissionRequest", &root, "s"));
    assert_eq!(states(&home), ["s waiting"]);
    client.call("run".into());
    assert_eq!(states(&home), ["s working"]);
}

#[test]
fn a_headless_run_is_known_by_its_command_line() {
    let (home, root) = home();
    for (arguments, event, is_scripted) in [
        (["gemini", "-p"], "BeforeAgent", true),
        (["gemini", "--prompt=Lex"], "BeforeAgent", true),
        (["gemini", "--prompt-interactive"], "BeforeAgent", false),
        (["copilot", "--prompt"], "UserPromptSubmit", true),
        (["copilot", "--plan"], "UserPromptSubmit", false),
        (["opencode", "run"], "UserPromptSubmit", true),
    ] {
        let mut payload = prompt(&root, &arguments.concat(), TASK);
        payload["hook_event_name"] = event.into();
        Client::start(&home, &arguments).call(payload);
        let turn = home.events_of("agent_turn").pop().unwrap();
        assert_eq!(turn["metadata"]["scripted"] == true, is_scripted, "{arguments:?}");
    }
}

#[test]
fn a_run_that_a_server_carries_out_is_scripted_and_a_private_server_ends_with_its_client() {
    let (home, root) = home();
    // Other tests' clients are Perl too.
    let program = home.path("opencode");
    std::fs::copy("/usr/bin/perl", &program).unwrap();
    let start = |arguments: &[&str]| {
        let mut command = home.command(&program);
        Client(Running::spawn(command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped())))
    };
    let is_scripted = |server: &mut Client, session| {
        server.call(prompt(&root, session, TASK));
        home.events_of("agent_turn").pop().unwrap()["metadata"]["scripted"] == true
    };
    let mut service = start(&["-e", CLIENT, RECORDER, "opencode", "--service"]);
    assert!(!is_scripted(&mut service, "typed"));
    let mut run = start(&["-e", r#"$| = 1; print "up\n" while <STDIN>"#, "run"]);
    run.call("start".into());
    assert!(is_scripted(&mut service, "served"));

    let serve = r#"system $^X, "-e", @ARGV[0, 1], "opencode", "--stdio""#;
    let mut standalone = start(&["-e", serve, CLIENT, RECORDER, "run"]);
    assert!(is_scripted(&mut standalone, "standalone"));
    standalone.kill();
    assert_eq!(states(&home)[0], "standalone unfinished");
}

#[test]
fn a_process_with_the_same_id_is_not_the_client() {
    let (home, root) = home();
    let mut client = Client::start(&home, &["codex"]);
    client.call(prompt(&root, "s", TASK));
    let [file] = &host_files(&home)[..] else { panic!("one file is expected") };
    let host: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert_eq!(host["process"]["pid"], client.0.0.id());
    let earlier_start = json!(host["process"]["started"].as_u64().unwrap() - 1);
    for (field, value) in [("started", earlier_start), ("boot", json!("an earlier one"))] {
        let mut earlier = host.clone();
        earlier["process"][field] = value;
        std::fs::write(file, earlier.to_string()).unwrap();
        assert_eq!(states(&home), ["s unfinished"], "{field}");
    }
    std::fs::write(file, "{").unwrap();
    client.call(stop(&root, "s", "Done."));
    assert_eq!(states(&home), ["s waiting"]);
}

#[test]
fn an_idle_opencode_waits_and_a_limit_leaves_a_live_session_unfinished() {
    let (home, root) = home();
    let mut opencode = Client::start(&home, &["opencode"]);
    opencode.call(prompt(&root, "idle", "Explain the grammar"));
    opencode.call(stop(&root, "idle", "It is LL(1)."));
    opencode.call(notice("SessionEnd", &root, "idle"));
    let mut claude = Client::start(&home, &["claude-code"]);
    claude.call(prompt(&root, "limited", TASK));
    let mut failure = notice("StopFailure", &root, "limited");
    failure["error"] = "rate_limit".into();
    claude.call(failure);
    assert_eq!(states(&home), ["limited unfinished", "idle waiting"]);
}

#[test]
fn a_shared_server_says_nothing_of_a_session_that_has_long_been_idle() {
    let (home, root) = home();
    let clients = [("served", "app-server"), ("own", "resume")].map(|(session, argument)| {
        let mut client = Client::start(&home, &["codex", argument]);
        client.call(stop(&root, session, ""));
        client
    });
    std::fs::remove_dir_all(home.data_dir().join("events")).unwrap();
    turn(&home, 90, "served", TASK, json!({"outcome": "Done."}));
    turn(&home, 100, "own", TASK, json!({"outcome": "Done."}));
    assert_eq!(states(&home), ["served done", "own waiting"]);
    drop(clients);
}

#[test]
fn no_process_is_noted_in_a_pause_or_an_excluded_folder_or_kept_after_forget() {
    let (home, root) = home();
    let private = home.repository("private");
    home.settings(json!({"exclude": {"paths": [private]}}));
    let mut client = Client::start(&home, &["claude-code"]);
    client.call(prompt(&private, "hidden", TASK));
    client.call(prompt(&root, "s", TASK));
    home.run(&["pause"]);
    client.call(prompt(&root, "paused", TASK));
    assert_eq!(host_files(&home).len(), 1);
    home.run(&["forget", "--query", "lexer", "--yes"]);
    assert_eq!(host_files(&home).len(), 0);
}

#[test]
fn a_session_is_unfinished_until_something_settles_it() {
    let (home, _) = home();
    let check = |minutes, exit: i64| {
        let run = json!({"agent": "codex", "session": "failing", "exit": exit});
        stored(&home, minutes, "agent", "agent_command", "cargo test", run);
    };
    turn(&home, 100, "covered", "Rename the tokens", json!({}));
    stored(&home, 95, "cli", "checkpoint", "Tokens renamed", json!({}));
    turn(
        &home,
        90,
        "todos",
        "Document the grammar",
        json!({"outcome": "Half.", "todos": [{"text": "Rest"}]}),
    );
    turn(&home, 80, "failing", "Speed up the parser", json!({"outcome": "Faster."}));
    check(79, 101);
    turn(&home, 70, "forked", "Add comments to the lexer", json!({"ended": "error"}));
    turn(&home, 60, "cut", TASK, json!({"ended": "limit"}));
    let open = ["cut", "forked", "failing", "todos"].map(|id| format!("{id} unfinished"));
    assert_eq!(states(&home), [&open[..], &["covered done".to_owned()]].concat());

    turn(&home, 50, "next", "continue", json!({}));
    turn(&home, 40, "fork", "Use block comments", json!({"outcome": "Added.", "continues": "forked"}));
    check(30, 0);
    assert!(home.fail(&["sessions", "--done", "f"]).contains("several sessions"));
    assert!(home.fail(&["sessions", "--done", "lexer"]).contains("no session"));
    home.run(&["sessions", "--done", "tod"]);
    let [session] = &home.json(&["resume"])["loose_ends"][0]["sessions"].as_array().unwrap().clone()[..]
    else {
        panic!("{:?}", states(&home))
    };
    assert_eq!((&session["id"], &session["task"]), (&json!("next"), &json!(TASK)));
}

#[test]
fn each_session_of_a_checkout_answers_for_its_own_checks_however_early_they_ran() {
    let (home, _) = home();
    let check = |minutes, session: &str, command, exit: i64| {
        let run = json!({"agent": "codex", "session": session, "exit": exit});
        stored(&home, minutes, "agent", "agent_command", command, run);
    };
    let answered = || json!({"outcome": "Done."});
    turn(&home, 6000, "long", TASK, answered());
    check(5999, "long", "cargo test", 101);
    stored(&home, 200, "cli", "checkpoint", "Raw strings lexed", json!({}));
    turn(&home, 100, "long", "go on", answered());
    turn(&home, 80, "mended", "Document the grammar", answered());
    check(79, "mended", "npm test", 1);
    turn(&home, 60, "last", "Speed up the parser", answered());
    check(59, "last", "npm test", 0);
    check(58, "last", "pytest", 1);
    assert_eq!(states(&home), ["last unfinished", "mended done", "long unfinished"]);
    assert_eq!(home.json(&["sessions"])["sessions"][2]["task"], TASK);
}

#[test]
fn the_task_is_a_persons_request_that_still_stands() {
    let (home, _) = home();
    turn(&home, 3000, "lead", TASK, json!({"outcome": "Begun."}));
    turn(&home, 50, "lead", "Rewrite it all in assembly", json!({"rewound": true}));
    turn(
        &home,
        40,
        "lead",
        "Check whether the build has finished",
        json!({"outcome": "No.", "scripted": true}),
    );
    turn(&home, 30, "member", "Review the tests of the lexer", json!({"teammate": "reviewer"}));
    turn(&home, 20, "it's; a script", "Write a commit message", json!({"outcome": "Lex", "scripted": true}));
    let stopped = home.json(&["resume", "parser"])["stopped"].take();
    assert_eq!((&stopped["task"]["text"], &stopped["earlier"]), (&json!(TASK), &json!([])));
    let listed = home.json(&["sessions", "--since", "1h"])["sessions"].take();
    assert_eq!(listed[0]["reopen"], r"codex resume 'it'\''s; a script'");
    assert_eq!((&listed[2]["task"], &listed[2]["state"]), (&json!(TASK), &json!("done")));
    assert_eq!(home.json(&["sessions", "--limit", "1"])["sessions"].as_array().unwrap().len(), 1);
}
