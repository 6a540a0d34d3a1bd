//! Rules that gather repositories, and `reclassify`.

use serde_json::json;

use super::{checkpoint, delete, next_step, project_names, rename, run_in, steps_of};
use crate::support::{Sandbox, event};

fn gather(home: &Sandbox, name: &str) {
    home.settings(json!({"projectRules": [{"name": name, "paths": ["~/invoices", "~/ledger"]}]}));
}

#[test]
fn a_gathering_rule_hides_no_checkpoint_or_decision() {
    let home = Sandbox::new();
    for folder in ["invoices", "ledger"] {
        home.repository(folder);
        checkpoint(&home, folder, &format!("Finish {folder}"));
        run_in(&home, folder, &["note", &format!("Decided in {folder}"), "--type", "decision"]);
    }
    home.run(&["import", "git", "invoices"]);
    gather(&home, "billing");

    for step in [&["projects"][..], &["reclassify"]] {
        home.run(step);
        assert_eq!(project_names(&home), ["billing"]);
        assert_eq!(steps_of(&home, "billing"), ["Finish invoices", "Finish ledger"]);
        assert_eq!(next_step(&home, "invoices").as_deref(), Some("Finish invoices"));
        let brief = run_in(&home, "ledger", &["resume"]);
        assert!(brief.contains("Decided in invoices") && brief.contains("Decided in ledger"), "{brief}");
    }
    assert_eq!(checkpoint(&home, "ledger", "Close the year"), "billing");
    assert_eq!(steps_of(&home, "ledger"), ["Finish ledger", "Close the year"]);
    assert_eq!(steps_of(&home, "invoices"), ["Finish invoices"]);
}

#[test]
fn a_checkpoint_outlives_the_rule_that_it_was_filed_under() {
    let home = Sandbox::new();
    home.repository("ledger");
    gather(&home, "billing");
    checkpoint(&home, "ledger", "Close the year");

    gather(&home, "accounts");
    assert_eq!(next_step(&home, "ledger").as_deref(), Some("Close the year"));
    rename(&home, "ledger", "books");
    assert_eq!(next_step(&home, "books").as_deref(), Some("Close the year"));
}

#[test]
fn reclassify_counts_the_repositories_of_a_root_that_was_added_by_hand() {
    let home = Sandbox::new();
    home.repository("code/parser");
    let title = json!({"text": "lex.rs - parser - Visual Studio Code", "metadata": {"process": "code"}});
    let entry = json!({"project": "calls", "metadata": {"end": "2026-09-07T11:00:00Z"}});
    home.store([
        event("2026-09-07T09:00:00Z", "window", "window_focus", title),
        event("2026-09-07T10:00:00Z", "cli", "time_entry", entry),
    ]);
    let entries = home.events_of("time_entry");
    home.settings(json!({"watchRoots": ["~/code"]}));

    assert_eq!(home.run(&["reclassify"]), "(none) → parser: 1 event\nReclassified 1 event.\n");
    assert_eq!(home.events_of("time_entry"), entries);
}

#[test]
fn reclassify_gives_a_newcomer_nothing_of_the_repository_that_it_replaced() {
    let home = Sandbox::new();
    let folder = home.repository("code/api");
    checkpoint(&home, "code/api", "Bill Acme");
    let title =
        json!({"project": "api", "text": "a.rs - api - Visual Studio Code", "metadata": {"process": "code"}});
    home.store([
        event("2026-09-07T09:00:00Z", "window", "window_focus", title),
        event(
            "2026-09-07T09:01:00Z",
            "shell",
            "command",
            json!({"project": "api", "path": folder, "text": "make"}),
        ),
    ]);
    delete(&home, "code/api");
    home.repository("code/api");
    checkpoint(&home, "code/api", "Bill Globex");

    for rules in [json!([]), json!([{"name": "globex", "paths": ["~/code/api"]}])] {
        home.settings(json!({"watchRoots": ["~/code"], "projectRules": rules}));
        assert_eq!(home.run(&["reclassify"]), "Every stored event already follows today's rules.\n");
    }
}

#[test]
fn reclassify_follows_windows_across_days_and_keeps_every_other_byte() {
    let home = Sandbox::new();
    let folder = home.repository("code/parser");
    home.settings(json!({"watchRoots": ["~/code"]}));
    let in_program = |process: &str, title: &str| json!({"text": title, "metadata": {"process": process}});
    let beat = |process: Option<&str>| json!({"metadata": {"process": process}});
    // More days than one core takes at a time, each with a window that is still in front after midnight.
    let days = jiff::civil::date(2026, 1, 1).series(jiff::Span::new().days(1)).take(40);
    for day in days {
        home.store([
            event(format!("{day}T00:01:00Z"), "presence", "heartbeat", beat(Some("code"))),
            event(format!("{day}T09:00:00Z"), "shell", "command", json!({"path": folder, "text": "make"})),
            event(format!("{day}T09:01:00Z"), "window", "window_focus", in_program("xterm", "bash")),
            // What an excluded window leaves.
            event(format!("{day}T09:02:00Z"), "presence", "heartbeat", beat(None)),
            event(
                format!("{day}T23:59:00Z"),
                "window",
                "window_focus",
                in_program("code", "a.rs - parser - Code"),
            ),
        ]);
    }
    let first_day = home.data_dir().join("events/2026-01-01.jsonl");
    let damaged = "{\"id\": \"cut short\r\n";
    std::fs::write(&first_day, damaged.to_owned() + &std::fs::read_to_string(&first_day).unwrap()).unwrap();

    assert_eq!(home.run(&["reclassify"]), "(none) → parser: 159 events\nReclassified 159 events.\n");
    let last_day: Vec<_> = home.events().split_off(195);
    let filed: Vec<_> =
        last_day.iter().map(|event| json!([event["project"], event["metadata"]["inferred"]])).collect();
    let outright = json!(["parser", null]);
    assert_eq!(json!(filed), json!([outright, outright, ["parser", true], [null, null], outright]));

    let before = std::fs::read_to_string(&first_day).unwrap();
    assert!(before.starts_with(damaged));
    home.settings(json!({"projectRules": [{"name": "the \"lexer\"", "paths": ["~/code/parser"]}]}));
    home.run(&["reclassify"]);
    // A rule's name means the same on every machine, so its events name no repository.
    let filed = regex::Regex::new(r#""project":"parser","repository":"[^"]+""#).unwrap();
    let expected = filed.replace_all(&before, r#""project":"the \"lexer\"""#);
    assert_eq!(std::fs::read_to_string(&first_day).unwrap(), expected);
}

#[test]
fn the_time_of_forgotten_events_moves_with_their_checkout_but_keeps_a_standing_rule_s_name() {
    let home = Sandbox::new();
    let ledger = home.repository("ledger");
    checkpoint(&home, "ledger", "Close the year");
    let window = |time: &str, kind, project, text| {
        let fields =
            json!({"project": project, "worktree": ledger, "text": text, "metadata": {"process": "code"}});
        event(
            format!("2026-09-07T{time}:00Z"),
            if kind == "heartbeat" { "presence" } else { "window" },
            kind,
            fields,
        )
    };
    let command = json!({"project": "ledger", "worktree": ledger, "path": ledger, "text": "grep tapir"});
    home.store([
        window("09:00", "window_focus", "ledger", Some("tapir.rs - ledger - Visual Studio Code")),
        window("09:02", "heartbeat", "ledger", None),
        event("2026-09-07T09:03:00Z", "shell", "command", command),
        window("09:04", "window_focus", "audit", Some("AUDIT tapir - ledger - Visual Studio Code")),
        window("09:06", "heartbeat", "audit", None),
    ]);
    home.run(&["forget", "--query", "tapir", "--yes"]);
    let rules =
        json!([{"name": "billing", "paths": ["~/ledger"]}, {"name": "audit", "titlePatterns": ["AUDIT"]}]);
    home.settings(json!({"projectRules": rules}));
    home.run(&["reclassify"]);
    let projects = |kind| Vec::from_iter(home.events_of(kind).iter().map(|it| it["project"].clone()));
    assert_eq!(projects("gap"), ["billing", "billing", "audit"]);
    assert_eq!(projects("heartbeat"), ["billing", "audit"]);
}
