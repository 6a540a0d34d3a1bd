use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Sandbox, event, texts};

fn note(time: &str, text: &str) -> serde_json::Value {
    event(time, "cli", "note", json!({"project": "parser", "text": text}))
}

#[test]
fn search_matches_values_in_any_script_case_and_form() {
    let home = Sandbox::new();
    let time = "2026-09-08T10:00:00.000Z";
    home.store([
        note(time, r"Moved to C:\work\New"),
        note(time, "ОШИБКА парсера"),
        note(time, "系统设计文档"),
        note(time, "Cafe\u{301} Größe"),
        event(time, "mcp", "decision", json!({"id": "add404f-77", "text": "Keep it", "path": "/a", "metadata": {"reviewer": {"votes": [812]}}})),
        event(time, "presence", "heartbeat", json!({"metadata": {"process": "beating"}})),
    ]);
    let mut client = home.mcp();
    for (query, hits) in [
        (r"c:\WORK\new", 1),
        ("ошибка", 1),
        ("设计", 1),
        ("CAFÉ grösse", 1),
        ("keep 812", 1),
        ("reviewer", 0),
        (r#""REVIEWER":{"#, 1),
        (r#""keep   IT""#, 1),
        (r#""it keep""#, 0),
        (r#""/a keep""#, 0),
        (r#""it /a""#, 0),
        (r#""text":"keep it""#, 1),
        ("keep ошибка", 0),
        ("path", 0),
        ("add404", 0),
        ("ADD404F", 1),
        ("dd404f-7", 0),
        ("2026-0", 0),
        ("2026-09-08T10", 5),
        (r#""type":"decision""#, 1),
        (r#""votes":[812]"#, 1),
        ("beating", 0),
    ] {
        assert_eq!(texts(&client.json("search_activity", json!({"query": query}))).len(), hits, "{query}");
    }
}

#[test]
fn today_is_the_local_day() {
    let mut home = Sandbox::new();
    home.zone = "Australia/Sydney";
    home.store([
        note("2026-09-07T13:59:59Z", "before"),
        note("2026-09-08T09:00:00+10:00", "morning"),
        note("2026-09-08T15:00:00+10:00", "afternoon"),
    ]);
    let answer = home.mcp().json("activity_between", json!({"start": "2026-09-08", "end": "2026-09-08"}));
    assert_eq!(texts(&answer), ["afternoon", "morning"]);
    assert_eq!(
        answer["range"],
        json!({"start": "2026-09-08T00:00:00.000+10:00", "end": "2026-09-08T23:59:59.999+10:00"})
    );
    assert_eq!(home.json(&["recent", "--period", "2026-09-08"]), answer);
    assert!(home.run(&["recent"]).contains("15:00  [parser]  note  afternoon"));
}

#[test]
fn a_long_answer_stops_at_the_budget_and_leads_to_the_rest() {
    let home = Sandbox::new();
    let file = |n| json!({"project": "parser", "path": format!("/src/{}/driver{n:03}.rs", "深".repeat(40)), "metadata": {"change": "modified"}});
    home.store(
        (0..300)
            .map(|n| event(format!("2026-09-{:02}T10:00:00Z", 2 + n % 28), "files", "file_change", file(n))),
    );
    home.store([note("2026-08-01T10:00:00Z", "Why the driver stalls")]);
    let (mut client, mut cursor, mut seen) = (home.mcp(), None::<String>, Vec::new());
    loop {
        let text = client.text("search_activity", json!({"query": "driver", "cursor": cursor}));
        assert!(text.len() <= 7500 && text.contains("Why the driver stalls"), "{text}");
        seen.extend(text.lines().filter(|line| line.contains(".rs (id ")).map(String::from));
        cursor = text.split_once("cursor=").map(|(_, rest)| rest.lines().next().unwrap().to_owned());
        if cursor.is_none() {
            break;
        }
    }
    assert_eq!((seen.len(), BTreeSet::from_iter(&seen).len()), (300, 300));
    for tool in ["files_touched", "what_was_i_doing"] {
        let text = client.text(tool, json!({}));
        assert!(text.len() <= 7500 && text.lines().last().unwrap().contains("more"), "{text}");
        assert!(client.text(tool, json!({"limit": 1000})).len() > 7500);
    }
}

#[test]
fn repeats_are_folded() {
    let home = Sandbox::new();
    let save = json!({"project": "parser", "worktree": "/src/parser", "path": "/src/parser/lex.rs", "metadata": {"change": "modified"}});
    home.store(
        (0..9).map(|n| event(format!("2026-09-08T10:0{n}:00Z"), "files", "file_change", save.clone())),
    );
    assert!(
        home.mcp()
            .text("recent_activity", json!({}))
            .contains("Tue 2026-09-08\n10:08 [parser] modified lex.rs ×9 (id ")
    );
}

#[test]
fn an_empty_answer_helps() {
    let home = Sandbox::new();
    home.store(
        ["2026-08-20", "2026-09-10", "2026-09-12", "2026-12-01"]
            .map(|day| note(&format!("{day}T10:00:00Z"), "x")),
    );
    assert!(home.run(&["recent", "--project", "praser"]).contains("the closest: parser"));
    assert!(
        home.run(&["diary", "--period", "2026-09-08"]).contains("nearest day with activity is 2026-09-10")
    );
    assert!(home.run(&["files", "--period", "2026-08-22"]).contains("2026-08-20"));
    assert!(home.json(&["search", "absent"])["hint"].as_str().unwrap().contains("daemon is not running"));
}

#[test]
fn a_damaged_line_hides_neither_its_neighbours_nor_the_next_append() {
    let home = Sandbox::new();
    let now = jiff::Timestamp::now();
    let (first, second) = (
        note(&now.to_string(), "first"),
        event(now, "other", "custom", json!({"text": "second", "unknown": {"kept": true}})),
    );
    let lines = [
        format!("\u{feff}{first}\r\n\r\n{{\"id\":\n").as_bytes(),
        b"\xff\xfe\0\n",
        format!("[1]\n{second}\r\n{{\"id\":\"torn").as_bytes(),
    ]
    .concat();
    home.write(&now.strftime(".office-recorder/events/%F.jsonl").to_string(), lines);
    home.write(
        &now.strftime(".office-recorder/events/%F.sync-conflict-1.jsonl").to_string(),
        note(&now.to_string(), "conflict").to_string(),
    );
    let mut client = home.mcp();
    assert_eq!(client.json("search_activity", json!({"query": "second"}))["events"], json!([second]));
    home.run(&["note", "third"]);
    assert_eq!(
        BTreeSet::from_iter(texts(&client.json("recent_activity", json!({})))),
        BTreeSet::from(["first", "second", "third"])
    );
    let status = client.json("recorder_status", json!({}));
    assert_eq!((&status["damaged_lines"], &status["event_files"]), (&json!(4), &json!(1)));
}

#[test]
fn colour_reaches_only_a_terminal() {
    let home = Sandbox::new();
    home.store([note("2026-09-08T10:00:00Z", "x")]);
    assert!(!home.run(&["recent"]).contains('\x1b'));
    assert!(
        Sandbox::stdout(home.recorder(&["recent"]).env("CLICOLOR_FORCE", "1")).contains("\x1b[36m[parser]")
    );
}

#[test]
fn a_search_among_few_events_of_a_long_day_finds_the_same() {
    let home = Sandbox::new();
    let time = "2026-09-08T10:00:00Z";
    let save = |n| json!({"project": n, "path": format!("/{n}/driver/{}", "x".repeat(1000))});
    home.store((0..60).map(|n| event(time, "files", "file_change", save(n.to_string()))));
    home.store([note(time, "The USB\u{a0}driver stalls"), note(time, "Lunch")]);
    for query in ["driver", "\"usb driver stalls\""] {
        assert_eq!(texts(&home.json(&["search", query, "--type", "note"])), ["The USB\u{a0}driver stalls"]);
    }
    assert_eq!(texts(&home.json(&["search", "\"usb driver\""])).len(), 1);
}

#[test]
fn an_empty_list_of_sessions_advises_setup_only_if_no_agent_was_recorded() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["sessions", "yesterday"]).contains("`office-recorder setup`"));
    let turn = json!({"project": "parser", "text": "Fix the lexer", "metadata": {"agent": "codex", "session": "one"}});
    sandbox.store([event("2026-03-02T12:00:00Z", "agent", "agent_turn", turn)]);
    let text = sandbox.run(&["sessions", "yesterday"]);
    assert!(text.ends_with("There are none. The nearest day with activity is 2026-03-02.\n"), "{text}");
    assert!(sandbox.run(&["sessions", "-p", "parsr"]).contains("the closest: parser"));
}
