use office_recorder::event::{Event, Kind};
use office_recorder::recorder::Recorder;
use serde_json::{Value, json};

use super::{command, window};
use crate::support::{Client, Sandbox, event, minutes_ago};

#[test]
fn a_secret_is_masked_in_every_field_from_every_source() {
    let home = Sandbox::new();
    let token = ["ghp", "_", &"a1B2c3D4e".repeat(4)].concat();
    let app = home.repository("code/app");
    home.git(&app, &["checkout", "-qb", &token]);
    home.commit(&app, &token, &format!("Use {token}"));
    let _daemon = home.watch(json!({}));
    home.write(&format!("code/app/{token}.txt"), "");
    home.await_event("file_change", |_| true);
    home.await_event("git_state", |_| true);
    Recorder::new(&home.config())
        .record(vec![window("xterm", &format!("curl -H 'Authorization: Bearer {token}'"))])
        .unwrap();
    let mut client = home.mcp();
    let metadata = json!({"list": [{"deep": token}], (&token): 1, "password": "plain words", "retries": 3});
    let stored = client.text("record_event", json!({"type": token, "project": token, "path": token, "text": token, "next_step": token, "metadata": metadata}));
    assert!(stored.contains(r#""password":"[masked]","retries":3"#), "{stored}");
    assert!(!client.text("reclaim_context", json!({"project": "app"})).contains(&token));
    assert_eq!(home.events_of("git_commit").pop().unwrap()["text"], "Use [masked]");
    assert!(home.files_holding(&token).is_empty() && home.files_holding("plain words").is_empty());
}

#[test]
fn private_windows_keep_only_their_process() {
    let home = Sandbox::new();
    home.settings(json!({"projectRules": [{"name": "health", "titlePatterns": ["symptoms"]}]}));
    let windows = vec![
        window("firefox", "Symptoms — Mozilla Firefox Private Browsing"),
        window("keepassxc", "Bank - KeePassXC"),
    ];
    Recorder::new(&home.config()).record(windows).unwrap();
    let kept: Vec<_> = home
        .events()
        .iter()
        .map(|event| json!([event["text"], event["project"], event["metadata"]]))
        .collect();
    assert_eq!(
        kept,
        [json!([null, null, {"process": "firefox"}]), json!([null, null, {"process": "keepassxc"}])]
    );
}

#[test]
fn a_browser_that_does_not_mark_them_keeps_titles_only_on_request() {
    let home = Sandbox::new();
    for settings in [json!({}), json!({"keepTitlesOf": ["Chrome"]})] {
        home.settings(settings);
        Recorder::new(&home.config())
            .record(vec![window("google-chrome", "BILL-7 - Google Chrome")])
            .unwrap();
    }
    assert_eq!(
        Vec::from_iter(home.events().iter().map(|event| event["text"].as_str())),
        [None, Some("BILL-7 - Google Chrome")]
    );
}

#[test]
fn what_is_excluded_leaves_no_trace() {
    let home = Sandbox::new();
    let (app, secret) = (home.repository("code/app"), home.repository("code/skunkworks"));
    home.write("code/app/payroll/x", "");
    home.commit(&app, "payroll/x", "Raise the payroll");
    let exclude = json!({"paths": [secret, app.join("payroll"), "*.pem"], "processes": ["Signal"], "titlePatterns": ["/bank(ing)?/"], "commandPatterns": ["/^pass /"]});
    let _daemon = home.watch(json!({"exclude": exclude}));
    for file in ["skunkworks/a.rs", "app/payroll/b", "app/server.pem", "app/kept.rs"] {
        home.write(&format!("code/{file}"), "");
    }
    home.await_event("file_change", |_| true);
    home.await_event("git_state", |event| event["metadata"]["changed"] == json!(["kept.rs"]));
    let events = vec![
        window("code", "kept.rs - app - Code"),
        window("signal.exe", "Chat"),
        Event { metadata: json!({"process": "signal.exe"}), ..Event::new(Kind::Heartbeat) },
        window("firefox", "My Banking"),
        window("code", "a.rs - skunkworks - Code"),
        command(&home, "code/app", "pass show mail"),
        command(&home, "code/skunkworks", "make"),
        command(&home, "code/app", &format!("ls {}", secret.display())),
    ];
    Recorder::new(&home.config()).record(events).unwrap();
    assert!(
        Client::connect(home.recorder(&["mcp"]).current_dir(&secret))
            .error("record_event", json!({"type": "note", "text": "x"}))
            .contains("exclude")
    );
    assert!(!home.run(&["resume", "app"]).contains("payroll"));
    // The settings lie in the data folder, and name what they exclude.
    let settings = home.files_holding("commandPatterns");
    for text in ["skunkworks", "payroll", ".pem", "signal", "bank"] {
        assert_eq!(home.files_holding(text), settings, "{text}");
    }
    assert!(home.files_holding("pass show").is_empty());
    assert!(
        home.events_of("heartbeat").iter().all(|event| event["project"].is_null()),
        "hidden time is not the last project's"
    );
    assert_eq!(
        (
            home.events_of("window_focus").len(),
            home.events_of("heartbeat").len(),
            home.events_of("command").len()
        ),
        (1, 4, 0)
    );
}

#[test]
fn a_pause_stops_all_but_notes_and_is_never_filled_in() {
    let home = Sandbox::new();
    let app = home.repository("code/app");
    let daemon = home.watch(json!({}));
    home.run(&["pause"]);
    drop(daemon);
    let _daemon = home.watch(json!({}));
    assert_eq!(home.json(&["status"])["paused"], true);
    home.commit(&app, "hidden.rs", "Made while paused");
    Recorder::new(&home.config()).record(vec![command(&home, "code/app", "hidden command")]).unwrap();
    home.run(&["note", "Notes still work"]);
    assert!(home.run(&["unpause"]).contains("over"));
    assert!(!home.run(&["resume", "app"]).contains("while paused"));
    home.commit(&app, "seen.rs", "Made after");
    home.await_event("git_commit", |event| event["text"] == "Made after");
    home.await_event("file_change", |_| true);
    assert!(home.files_holding("hidden").is_empty() && home.files_holding("while paused").is_empty());
    assert_eq!(["paused", "unpaused", "note"].map(|kind| home.events_of(kind).len()), [1, 1, 1]);
}

#[test]
fn a_timed_pause_ends_by_itself() {
    let home = Sandbox::new();
    assert!(home.fail(&["pause", "a while"]).contains("30m"));
    home.run(&["pause", "2h"]);
    assert!(home.json(&["status"])["paused_until"].is_string());
    home.run(&["pause", "1ms"]);
    crate::support::eventually("the pause to end", || {
        (home.json(&["status"])["paused"] == false).then_some(())
    });
    Recorder::new(&home.config()).record(vec![command(&home, "", "make")]).unwrap();
    assert_eq!(home.events_of("command").len(), 1);
}

#[test]
fn the_notes_folder_is_neither_recorded_nor_in_any_reply() {
    let home = Sandbox::new();
    let notes = home.repository("code/My Diary");
    home.write("code/My Diary/today.md", "- [ ] Plan\n");
    let full = notes.to_str().unwrap();
    // From before the setting was made.
    home.store([
        event(minutes_ago(9), "window", "window_focus", json!({"text": format!("{} {full}/today.md", "x".repeat(185))})),
        event(minutes_ago(8), "shell", "command", json!({"project": "app", "path": full, "text": "vim ~/code/My\\ Diary/today.md", "metadata": {"exit": 1}})),
        event(minutes_ago(7), "files", "file_change", json!({"project": "app", "path": notes.join("today.md")})),
        event(minutes_ago(6), "mcp", "checkpoint", json!({"project": "app", "text": full, "metadata": {"next_step": full}})),
    ]);
    let _daemon = home.watch(json!({"watchRoots": ["~/code", full], "worklog": {"dir": full}}));
    let mut client = Client::connect(home.recorder(&["mcp"]).current_dir(&notes));
    let mut replies = vec![
        client.call("append", json!({"description": "Did it"})),
        client.call("recent_activity", json!({"since": full})),
    ];
    replies.push(client.call("record_event", json!({"type": "note", "text": format!("see {full}")})));
    let marker = home.write("code/marker", "");
    home.await_event("file_change", |event| event["path"] == json!(marker));
    for format in ["text", "json"] {
        for tool in [
            "recorder_status",
            "list_projects",
            "recent_activity",
            "files_touched",
            "what_was_i_doing",
            "reclaim_context",
        ] {
            replies.push(client.text(tool, json!({"format": format})).into());
        }
        replies.push(client.text("reclaim_context", json!({"project": "app", "format": format})).into());
        replies.push(client.text("search_activity", json!({"query": full, "format": format})).into());
        replies.push(client.text("time_report", json!({"period": "2000..2100", "format": format})).into());
    }
    replies.push(client.request("resources/read", json!({"uri": "office-history://today"})));
    replies.iter().map(Value::to_string).for_each(|reply| {
        assert!(
            !reply.contains("My Diary") && !reply.contains("My\\\\ Diary") && !reply.contains("code/My"),
            "{reply}"
        )
    });
    assert_eq!(
        (
            home.events_of("file_change").len(),
            home.events_of("git_commit").len(),
            home.events_of("done").len()
        ),
        (2, 0, 1)
    );
}

#[test]
fn recorded_escape_sequences_never_reach_a_terminal() {
    let home = Sandbox::new();
    let evil = "a\u{1b}]0;x\u{7}\u{1b}[2J\u{9b}2J\u{202e}\r\nb";
    let fields = json!({"id": evil, "project": evil, "path": evil, "text": evil, "branch": evil, "metadata": {"exit": 1, "next_step": evil, "head": evil, "change": evil, "process": evil, "outcome": evil}});
    let kinds = [
        ("window", "window_focus"),
        ("shell", "command"),
        ("git", "git_commit"),
        ("git", "git_state"),
        ("files", "file_change"),
        ("agent", "agent_turn"),
        ("cli", "checkpoint"),
        ("cli", evil),
    ];
    home.store(
        kinds
            .iter()
            .zip(1..)
            .map(|((source, kind), age)| event(minutes_ago(age), source, kind, fields.clone())),
    );
    let verbs = [
        "status",
        "projects",
        "recent",
        "recent -n 2",
        "search a",
        "files",
        "diary",
        "resume",
        "standup --since 1d",
        "time --since 1d --by project,branch,app",
    ];
    let mut outputs = vec![
        home.run(&["resume", evil]),
        home.run(&["forget", "--since", "1d"]),
        home.run(&["time", "--since", "1d", "--csv"]).replace('\r', ""),
    ];
    for verb in verbs.map(|verb| verb.split(' ').collect::<Vec<_>>()) {
        outputs.push(Sandbox::stdout(home.recorder(&verb).env("CLICOLOR_FORCE", "1")));
        outputs.push(home.run(&[&verb[..], &["--json"]].concat()).replace('\u{202e}', ""));
    }
    let own_colours = regex::Regex::new("\x1b\\[\\d+m").unwrap();
    outputs.iter().for_each(|output| {
        assert!(
            !own_colours
                .replace_all(output, "")
                .contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'),
            "{output:?}"
        )
    });
}

#[cfg(unix)]
#[test]
fn the_data_folder_is_its_owner_s_alone() {
    use std::os::unix::fs::PermissionsExt;
    let home = Sandbox::new();
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    home.settings(json!({}));
    home.run(&["note", "x"]);
    home.run(&["recent"]);
    let open: Vec<_> = ignore::Walk::new(home.data_dir())
        .flatten()
        .filter(|entry| mode(entry.path()) & 0o077 != 0)
        .map(|entry| entry.into_path())
        .collect();
    assert_eq!(open, [home.config().file], "only the file that the test made");

    let shared = home.write("shared/other-things", "").parent().unwrap().to_owned();
    home.run(&["note", "x", "--data-dir", "shared"]);
    assert_eq!((mode(&shared) & 0o005, mode(&shared.join("events"))), (0o005, 0o700));
}
