use jiff::{SignedDuration, Timestamp};
use office_recorder::event::details::Window;
use office_recorder::event::{Event, Kind};
use office_recorder::recorder::Recorder;
use serde_json::{Value, json};

use crate::support::{Sandbox, event};

fn project_at(home: &Sandbox, folder: &str) -> Value {
    let stored = Sandbox::stdout(home.recorder(&["note", "here", "--json"]).current_dir(home.path(folder)));
    serde_json::from_str::<Value>(&stored).unwrap()["project"].take()
}

#[test]
fn a_second_repository_of_one_name_gets_a_lasting_longer_one() {
    let home = Sandbox::new();
    ["work/api", "hobby/API"].iter().for_each(|folder| drop(home.repository(folder)));
    assert_eq!([project_at(&home, "work/api"), project_at(&home, "hobby/API")], ["api", "hobby/API"]);
    std::fs::rename(home.path("work"), home.path("moved")).unwrap();
    assert_eq!([project_at(&home, "hobby/API"), project_at(&home, "moved/api")], ["hobby/API", "api"]);
    assert_eq!(home.json(&["recent", "--project", "hobby/api"])["events"].as_array().unwrap().len(), 2);
}

#[test]
fn rules_beat_automatic_names_and_the_longest_path_wins() {
    let home = Sandbox::new();
    home.repository("code/app");
    home.write("code/app/docs/x", "");
    home.settings(json!({"projectRules": [{"name": "manual", "paths": ["~/code/app/docs"]}, {"name": "client", "paths": ["~/code"]}]}));
    assert_eq!(
        [project_at(&home, "code/app"), project_at(&home, "code/app/docs"), project_at(&home, "")],
        [json!("client"), json!("manual"), Value::Null]
    );
    for project in ["MANUAL", "code/app/docs", "~/code/app/docs"] {
        assert_eq!(
            home.json(&["recent", "--project", project])["events"][0]["project"],
            "manual",
            "{project}"
        );
    }
    assert!(home.fail(&["recent", "--project", "."]).contains("in no project"));
}

#[test]
fn windows_are_claimed_by_rule_by_name_or_by_what_came_before() {
    let home = Sandbox::new();
    for folder in ["src/parser", "src/code", "src/zed"] {
        home.repository(folder);
        project_at(&home, folder);
    }
    home.git(&home.path("src/parser"), &["worktree", "add", "-q", "-b", "ABC-1", "../parser-fix"]);
    home.settings(json!({"watchRoots": [home.path("src")], "projectRules": [{"name": "billing", "titlePatterns": ["/BILL-\\d+/", "Счёт"]}]}));
    let in_path = format!("dev@desk: {}", home.path("src/parser/tests").display());
    let cases = [
        (0, "code", "Welcome - Visual Studio Code", ""),
        (0, "zed", "untitled — Zed", ""),
        (0, "firefox", "parser - Wikipedia — Mozilla Firefox", ""),
        (0, "code", "notes on parser design.md - Visual Studio Code", ""),
        (0, "Code.exe", "● lex.rs - parser - Visual Studio Code", "parser main"),
        (1, "xterm", "bash", "parser main inferred"),
        (1, "slack", "general", ""),
        (1, "code", "a.rs - code - Visual Studio Code", "code main"),
        (1, "idea64.exe", "parser-fix – lex.rs", "parser ABC-1"),
        (1, "kitty", in_path.as_str(), "parser main"),
        (1, "firefox", "bill-12 — Mozilla Firefox", "billing"),
        (1, "soffice", "СЧЁТ.ods", "billing"),
        (6, "xterm", "bash", ""),
    ];
    let (mut recorder, mut time) = (Recorder::new(&home.config()), Timestamp::now());
    for (minutes, process, title, expected) in cases {
        time += SignedDuration::from_mins(minutes);
        recorder
            .record(vec![
                Event::new(Kind::WindowFocus)
                    .at(time)
                    .with_text(title)
                    .with_details(&Window { process: Some(process.into()), ..Window::default() }),
                Event::new(Kind::Heartbeat).at(time),
            ])
            .unwrap();
        for kind in ["window_focus", "heartbeat"] {
            let stored = home.events_of(kind).pop().unwrap();
            let found = [
                stored["project"].as_str(),
                stored["branch"].as_str(),
                stored["metadata"]["inferred"].as_bool().map(|_| "inferred"),
            ];
            assert_eq!(
                found.into_iter().flatten().collect::<Vec<_>>().join(" "),
                expected,
                "{kind} in {title}"
            );
        }
    }
    let switches: Vec<_> = home
        .events_of("project_switch")
        .iter()
        .map(|event| format!("{} {}", event["metadata"]["from"], event["metadata"]["to"]))
        .collect();
    assert_eq!(switches, [r#""parser" "code""#, r#""code" "parser""#, r#""parser" "billing""#]);
}

#[test]
fn friday_s_rule_fixes_monday_s_hours() {
    let home = Sandbox::new();
    let at = |minute: u8| format!("2026-09-07T09:{minute:02}:00Z");
    let file = home.path("gone/app/a.rs");
    home.store([
        event(
            at(0),
            "window",
            "window_focus",
            json!({"text": "BILL-7 — Firefox", "metadata": {"process": "firefox"}, "mine": [1]}),
        ),
        event(at(2), "presence", "heartbeat", json!({"metadata": {"process": "firefox"}})),
        event(
            at(4),
            "window",
            "window_focus",
            json!({"project": "old", "text": "a.rs - old - Code", "metadata": {"process": "code"}}),
        ),
        event(at(5), "files", "file_change", json!({"project": "app", "path": file})),
        event(at(5), "cli", "note", json!({"project": "chosen", "path": file})),
        event(at(6), "recorder", "daemon_stop", json!({})),
    ]);
    let hours = || {
        home.json(&["time", "--period", "2026-09-07"])["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| format!("{} {}", row["key"], row["seconds"]))
            .collect::<Vec<_>>()
    };
    home.settings(
        json!({"projectRules": [{"name": "billing", "paths": ["~/gone"], "titlePatterns": ["bill-"]}]}),
    );
    let preview = home.run(&["reclassify", "--dry-run"]);
    assert!(
        preview.contains("(none) → billing: 2 events") && preview.contains("app → billing: 1 event"),
        "{preview}"
    );
    assert_eq!(hours(), [r#""(none)" 240"#, r#""old" 120"#]);
    assert!(home.run(&["reclassify"]).contains("Reclassified 3 events"));
    assert_eq!(hours(), [r#""billing" 240"#, r#""old" 120"#]);
    assert_eq!(
        (&home.events()[0]["mine"], &home.events_of("note")[0]["project"]),
        (&json!([1]), &json!("chosen"))
    );
    assert!(home.run(&["reclassify"]).contains("already"));
}
