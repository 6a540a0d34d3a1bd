//! Clients as they change: new tables, compressed files, borrowed hooks, and what `doctor` notices.

use std::time::{Duration, SystemTime};

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use super::clients::fixture;
use super::session::Session;
use super::{finish, hook, prompt, session_start, start, stop, stored, story, turns};
use crate::support::{Client, Sandbox};

#[test]
fn opencode_2_is_read_beside_1_with_its_subagent_and_its_fork() {
    let sandbox = Sandbox::new();
    let database = rusqlite::Connection::open(sandbox.write("opencode.db", "")).unwrap();
    database.execute_batch(&fixture("opencode/second.sql", &sandbox.home)).unwrap();
    sandbox.run(&["import", "opencode", "opencode.db"]);
    assert_eq!(turns(&sandbox)[..2], ["Do it => Done.", "In fork => Forked."]);
    assert!(story(&sandbox).contains("cart.py"));
    assert_eq!(turns(&sandbox).len(), 3);
    database.execute_batch(&fixture("opencode/sessions.sql", &sandbox.home)).unwrap();
    sandbox.run(&["import", "opencode", "opencode.db"]);
    assert!(turns(&sandbox).len() > 3);
    assert_eq!(turns(&sandbox).iter().filter(|turn| turn.starts_with("Do it =>")).count(), 1);
}

#[test]
fn opencode_2_s_shutdown_is_no_interruption_and_an_unfinished_message_has_its_parts() {
    let sandbox = Sandbox::new();
    let database = rusqlite::Connection::open(sandbox.write("opencode.db", "")).unwrap();
    let aborted =
        r#"{"time": {"completed": 1}, "content": [], "finish": "error", "error": {"type": "aborted"}}"#;
    let rows = format!(
        r#"create table session_v2 (id, parent_id, directory, time_created);
        create table session_message (id, session_id, type, time_created, data);
        create table session_part (message_id, ordinal, data);
        insert into session_v2 values ('a', null, '/shop', 0), ('b', null, '/shop', 0), ('c', null, '/shop', 0);
        insert into session_message values
            ('1', 'a', 'user', 1772429161000, '{{"text": "Shut down"}}'),
            ('2', 'a', 'assistant', 1772429162000, '{aborted}'),
            ('3', 'b', 'user', 1772429163000, '{{"text": "Escaped"}}'),
            ('4', 'b', 'assistant', 1772429164000, '{aborted}'),
            ('5', 'b', 'idle', 1772429165000, '{{"outcome": "interrupted"}}'),
            ('6', 'c', 'user', 1772429166000, '{{"text": "Killed"}}'),
            ('7', 'c', 'assistant', 1772429167000, '{{"time": {{}}, "content": []}}');
        insert into session_part values ('7', 0, '{{"type": "text", "text": "Now the tests."}}'),
            ('7', 1, '{{"type": "tool", "name": "shell", "state": {{"status": "running"}}}}');"#
    );
    database.execute_batch(&rows).unwrap();
    sandbox.run(&["import", "opencode", "opencode.db"]);
    let told = [
        r#"agent_turn "Shut down""#,
        r#"agent_turn "Escaped""#,
        r#"  ended: "interrupted""#,
        r#"agent_turn "Killed""#,
        r#"  last_words: "Now the tests.""#,
    ];
    assert_eq!(Vec::from_iter(story(&sandbox).lines()), told);
}

#[test]
fn a_compressed_rollout_reads_as_the_plain_one_and_adds_nothing_to_it() {
    let sandbox = Sandbox::new();
    let lines = fixture("codex/work.jsonl", &sandbox.home);
    let plain = sandbox.write(".codex/sessions/rollout-a.jsonl", &lines);
    sandbox.run(&["import", "codex", "."]);
    let (told, count) = (story(&sandbox), sandbox.events().len());
    std::fs::remove_file(plain).unwrap();
    let frames = lines.as_bytes().chunks(1000).flat_map(|it| compress_to_vec(it, CompressionLevel::Fastest));
    sandbox.write(".codex/sessions/rollout-a.jsonl.zst", Vec::from_iter(frames));
    sandbox.write(".codex/sessions/rollout-b.jsonl.zst", "not compressed");
    assert!(sandbox.run(&["import", "codex", "."]).contains("1 unreadable"));
    assert_eq!(sandbox.events().len(), count);
    std::fs::remove_dir_all(sandbox.data_dir()).unwrap();
    sandbox.run(&["import", "codex", "."]);
    assert_eq!(story(&sandbox), told);
}

#[test]
fn devin_and_grok_keep_their_names_when_they_run_claude_code_s_hooks() {
    let sandbox = Sandbox::new();
    let grok = json!({"hookEventName": "user_prompt_submit", "sessionId": "g", "cwd": sandbox.home, "prompt": "Two"});
    for (variable, payload) in
        [("DEVIN_PROJECT_DIR", prompt(&sandbox.home, "d", "One")), ("GROK_HOOK_EVENT", grok)]
    {
        finish(start(
            sandbox.recorder(&["hook", "claude-code"]).env(variable, "x"),
            payload.to_string().as_bytes(),
        ));
    }
    let agents = stored(&sandbox, "agent_turn").into_iter().map(|turn| turn["metadata"]["agent"].clone());
    assert_eq!(Vec::from_iter(agents), ["devin", "grok"]);
}

#[test]
fn vs_code_s_chat_gives_its_edits_and_gets_the_brief() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("shop");
    let edit = json!({"filePath": root.join("cart.py"), "oldString": "a", "newString": "b"});
    let lines = [
        ("user.message", json!({"content": "Mend the cart"})),
        (
            "tool.execution_start",
            json!({"toolCallId": "c", "toolName": "replace_string_in_file", "arguments": edit}),
        ),
        ("tool.execution_complete", json!({"toolCallId": "c", "success": true})),
    ]
    .map(|(kind, data)| {
        format!("{}\n", json!({"type": kind, "id": kind, "timestamp": jiff::Timestamp::now(), "data": data}))
    });
    let mut payload = stop(&root, "s", "Mended.");
    payload["transcript_path"] =
        json!(sandbox.write("GitHub.copilot-chat/transcripts/s.jsonl", lines.concat()));
    hook(&sandbox, "copilot", &payload);
    assert!(story(&sandbox).contains("cart.py"));
    let printed: Value = serde_json::from_str(&hook(&sandbox, "copilot", &session_start(&root))).unwrap();
    assert!(printed["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("Mend the cart"));
}

#[test]
fn gemini_s_own_argument_is_ignored_and_a_note_without_a_project_says_so() {
    let sandbox = Sandbox::new();
    let mut client = Client::connect(&mut sandbox.recorder(&["mcp"]));
    client.text("check", json!({"wait_for_previous": true}));
    let note = json!({"type": "checkpoint", "text": "Half done", "wait_for_previous": false});
    assert!(client.text("record_event", note).contains("no project"));
}

#[test]
fn cursor_s_folder_is_the_project_and_the_tools_give_loose_ends_and_a_stand_up() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("shop");
    let mut client = Client::connect(sandbox.recorder(&["mcp"]).env("WORKSPACE_FOLDER_PATHS", &root));
    let note = json!({"type": "checkpoint", "text": "Half done", "next_step": "Round refunds"});
    assert!(client.text("record_event", note).contains(r#""project":"shop""#));
    assert_eq!(
        client.json("reclaim_context", json!({"loose_ends": true}))["loose_ends"][0]["project"],
        "shop"
    );
    assert!(
        client.text("what_was_i_doing", json!({"standup": true, "period": "today"})).contains("# Stand-up")
    );
}

/// Acme's `shop`, Bolt's `depot` and nobody's `blog`, each with a plan.
fn two_customers() -> Sandbox {
    let sandbox = Sandbox::new();
    let customers = json!([{"name": "Acme", "projects": ["shop"]}, {"name": "Bolt", "projects": ["depot"]}]);
    sandbox.settings(json!({ "customers": customers }));
    for project in ["shop", "depot", "blog"] {
        let mut server = Client::connect(sandbox.recorder(&["mcp"]).current_dir(sandbox.repository(project)));
        server.text("record_event", json!({"type": "checkpoint", "text": format!("Plan of {project}")}));
    }
    sandbox
}

/// What an editor is told that starts the server in the home, and answers with these roots or not at all.
fn reply_to_editor(sandbox: &Sandbox, roots: Option<&[&str]>, tool: &str, arguments: Value) -> String {
    let mut editor = Client::spawn(&mut sandbox.recorder(&["mcp"]));
    let (offered, name) = (json!({"roots": {}}), json!({"name": "editor", "version": "1"}));
    editor.request(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": offered, "clientInfo": name}),
    );
    editor.write(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
    editor.send("tools/call", json!({"name": tool, "arguments": arguments}));
    let question = editor.receive();
    assert_eq!(question["method"], "roots/list");
    if let Some(roots) = roots {
        let roots = Vec::from_iter(roots.iter().map(|root| json!({"uri": sandbox.path(root)})));
        editor
            .write(&json!({"jsonrpc": "2.0", "id": question["id"], "result": {"roots": roots}}).to_string());
    }
    editor.receive()["result"].to_string()
}

#[test]
fn an_editor_hears_of_no_customer_while_its_roots_are_unknown_or_those_of_two() {
    let sandbox = two_customers();
    let plans = |roots| {
        let reply = reply_to_editor(&sandbox, roots, "recent_activity", json!({}));
        ["shop", "depot", "blog"].map(|project| reply.contains(&format!("Plan of {project}")))
    };
    assert_eq!(plans(Some(&[])), [true, true, true]);
    assert_eq!(plans(Some(&["blog", "depot"])), [false, true, true]);
    assert_eq!(plans(Some(&["shop", "depot"])), [false, false, true]);
    assert_eq!(plans(None), [false, false, true]);

    let cursor_s_brief = |roots: &[&str]| {
        let roots = Vec::from_iter(roots.iter().map(|root| sandbox.path(root)));
        let start =
            json!({"hook_event_name": "sessionStart", "conversation_id": "c", "workspace_roots": roots});
        hook(&sandbox, "cursor", &start)
    };
    assert!(cursor_s_brief(&["shop", "blog"]).contains("Plan of shop"));
    assert!(!cursor_s_brief(&["shop", "depot"]).contains("Plan of"));
}

#[test]
fn among_two_customers_roots_a_note_must_name_its_project() {
    let sandbox = two_customers();
    let save = |roots: &[&str], project| {
        let note = json!({"type": "note", "text": "Ship it", "project": project});
        reply_to_editor(&sandbox, Some(roots), "record_event", note)
    };
    assert!(save(&["blog", "shop", "depot"], ".").contains("nothing was saved"));
    save(&["shop", "depot"], "depot");
    save(&["shop", "blog"], ".");
    let notes = sandbox.events_of("note");
    assert_eq!(Vec::from_iter(notes.iter().map(|note| &note["project"])), ["depot", "shop"]);
}

#[test]
fn among_two_customers_roots_a_finished_task_is_filed_under_neither() {
    let sandbox = two_customers();
    let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
    let note = sandbox.write(&format!("notes/{today}.md"), "# Today\n");
    sandbox.run(&["setup", "--yes", "--notes", "notes", "--skip", "import,shell,login"]);
    for (roots, task) in [(["shop", "depot"], "Mended the lexer"), (["shop", "blog"], "Rounded refunds")] {
        reply_to_editor(&sandbox, Some(&roots), "append", json!({"description": task}));
        assert!(std::fs::read_to_string(&note).unwrap().contains(task));
    }
    let done = sandbox.events_of("done");
    assert_eq!(Vec::from_iter(done.iter().map(|event| &event["text"])), ["Rounded refunds"]);
}

/// Sets up a client's hooks, as of an hour ago.
pub fn set_up(sandbox: &Sandbox, client: &str, file: &str) {
    sandbox.run(&["setup", "--yes", "--client", client, "--skip", "import"]);
    date_back(sandbox, file);
}

fn date_back(sandbox: &Sandbox, file: &str) {
    let file = std::fs::File::options().write(true).open(sandbox.path(file)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
}

fn verdict_on_hooks(sandbox: &Sandbox) -> String {
    sandbox.doctor().lines().find(|line| line.contains(" called ")).unwrap().to_owned()
}

#[test]
fn doctor_notices_work_that_no_hook_told_of_but_not_in_a_pause() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox);
    set_up(&sandbox, "claude-code", ".claude/settings.json");
    assert!(verdict_on_hooks(&sandbox).starts_with("ok"));
    let work_unheard = |session: &mut Session| {
        session.exchange += 1;
        session.write("user", "Fix it".into());
        session.write("assistant", json!([{"type": "text", "text": "Fixed."}]));
    };
    work_unheard(&mut session);
    assert!(verdict_on_hooks(&sandbox).contains("not called yet, but it was at work"));
    session.ask("Test it");
    session.answer("Tested.");
    assert!(verdict_on_hooks(&sandbox).starts_with("ok"));

    std::fs::write(&session.transcript, "").unwrap();
    std::fs::remove_dir_all(sandbox.data_dir().join("state/called")).unwrap();
    sandbox.run(&["pause"]);
    work_unheard(&mut session);
    assert!(verdict_on_hooks(&sandbox).starts_with("ok"));
}

#[test]
fn doctor_notices_a_database_whose_tables_it_does_not_know() {
    let sandbox = Sandbox::new();
    set_up(&sandbox, "opencode", ".config/opencode/plugins/office-recorder.js");
    let file = sandbox.write(".local/share/opencode/opencode.db", "");
    rusqlite::Connection::open(file).unwrap().execute_batch("create table session_v3 (id)").unwrap();
    assert!(verdict_on_hooks(&sandbox).contains("makes no sense"));
}

#[test]
fn doctor_notices_new_tables_beside_the_old_ones() {
    let sandbox = Sandbox::new();
    set_up(&sandbox, "opencode", ".config/opencode/plugins/office-recorder.js");
    let file = sandbox.write(".local/share/opencode/opencode.db", "");
    let database = rusqlite::Connection::open(file).unwrap();
    database.execute_batch(&fixture("opencode/second.sql", &sandbox.home)).unwrap();
    database.execute_batch("create table session_v3 as select * from session_v2").unwrap();
    assert!(verdict_on_hooks(&sandbox).starts_with("ok"));
    database.execute_batch("insert into session_v3 (id) values ('new')").unwrap();
    assert!(verdict_on_hooks(&sandbox).contains("makes no sense"));
    assert!(sandbox.run(&["import", "opencode", "."]).contains("unreadable"));
    assert_eq!(turns(&sandbox).len(), 3);
}

#[test]
fn doctor_notices_a_transcript_of_which_only_the_requests_still_make_sense() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox);
    set_up(&sandbox, "claude-code", ".claude/settings.json");
    for request in ["Fix it", "Test it", "Ship it"] {
        session.ask(request);
        session.write("model_turn", json!([{"type": "text", "text": "Done."}]));
        session.call(stop(&session.root, "s", "Done."));
    }
    assert!(verdict_on_hooks(&sandbox).contains("no work on its 3 requests can be read"));
}

#[test]
fn doctor_expects_no_hook_in_an_excluded_folder_or_before_setup() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    let settle = |settings| {
        sandbox.settings(settings);
        date_back(&sandbox, ".office-recorder/office-recorder.config.json");
        verdict_on_hooks(&sandbox)
    };
    session.write("user", "Fix it".into());
    session.write("assistant", json!([{"type": "text", "text": "Fixed."}]));
    sandbox.run(&["setup", "--yes", "--client", "claude-code", "--skip", "import"]);
    assert!(settle(json!({})).starts_with("ok"));
    date_back(&sandbox, ".claude/settings.json");
    assert!(settle(json!({})).contains("was not recorded"));
    assert!(settle(json!({"exclude": {"paths": [session.root]}})).starts_with("ok"));
}

#[test]
fn doctor_expects_nothing_of_the_turns_that_codex_has_imported() {
    let sandbox = Sandbox::new();
    set_up(&sandbox, "codex", ".codex/hooks.json");
    let hooks = sandbox.path(".codex/hooks.json");
    let trust = |event| format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'later'\n", hooks.display());
    let events = ["session_start", "user_prompt_submit", "permission_request", "stop"];
    sandbox.write(".codex/config.toml", events.map(trust).concat());
    let line = |kind, payload| {
        format!("{}\n", json!({"type": kind, "timestamp": jiff::Timestamp::now(), "payload": payload}))
    };
    let mut lines = line("session_meta", json!({"id": "s", "cwd": sandbox.home}));
    for number in 1..=10 {
        let turn = format!("external-import-turn-{number}");
        for kind in ["task_started", "user_message", "agent_message", "task_complete"] {
            lines += &line("event_msg", json!({"type": kind, "turn_id": turn, "message": "Fix it"}));
        }
    }
    sandbox.write(".codex/sessions/rollout-s.jsonl", lines);
    assert!(verdict_on_hooks(&sandbox).starts_with("ok"));
}
