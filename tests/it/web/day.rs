//! What a day's timeline says of its time, its breaks and its marks.

use serde_json::json;

use super::{Ui, assert_holds, event, link, work};
use crate::support::Sandbox;

#[test]
fn work_through_both_midnights_is_the_whole_day() {
    let sandbox = Sandbox::new();
    sandbox.store(work(Some("parser"), "2026-09-07T23:50", 24 * 60 + 20));
    let page = Ui::start(&sandbox).text("day?date=2026-09-08");
    assert_holds(
        &page,
        &["Active time 24h 00m First to last 00:00–24:00", "The day’s work 00:00–24:00 parser"],
    );
}

#[test]
fn work_through_the_repeated_hour_shows_the_change() {
    let mut sandbox = Sandbox::new();
    sandbox.zone = "America/New_York";
    sandbox.store(work(Some("parser"), "2026-11-01T05:30", 60));
    let page = Ui::start(&sandbox).text("day?date=2026-11-01");
    assert_holds(&page, &["Active time 1h 00m First to last 01:30 EDT–01:30 EST"]);
}

#[test]
fn each_break_is_shown_by_its_cause() {
    let sandbox = Sandbox::new();
    for start in ["2026-09-08T09:00", "2026-09-08T10:00"] {
        sandbox.store(work(Some("parser"), start, 10));
    }
    let window = |time| event(time, "window", "window_focus", json!({"project": "parser"}));
    sandbox.store([
        event("2026-09-08T09:20", "recorder", "paused", json!({})),
        event("2026-09-08T09:45", "recorder", "unpaused", json!({})),
        window("2026-09-08T11:00"),
        window("2026-09-08T11:02"),
        event("2026-09-08T11:30", "recorder", "daemon_start", json!({})),
        window("2026-09-08T11:30"),
        window("2026-09-08T11:32"),
        event("2026-09-08T11:33", "recorder", "paused", json!({})),
        event("2026-09-10T08:00", "recorder", "unpaused", json!({})),
    ]);
    let ui = Ui::start(&sandbox);
    assert_holds(
        &ui.page("day?date=2026-09-08"),
        &[
            "Away (locked)\n09:10–09:20",
            "Recording was paused\n09:20–09:45",
            "The recorder was not running\n11:02–11:30",
        ],
    );
    assert_holds(&ui.text("day?date=2026-09-09"), &["Paused"]);
}

#[test]
fn a_turn_beside_a_commit_keeps_its_triangle() {
    let sandbox = Sandbox::new();
    sandbox.store([
        event("2026-09-08T09:00", "agent", "agent_turn", json!({"project": "parser", "text": "Fix it"})),
        event("2026-09-08T09:01", "git", "git_commit", json!({"project": "parser", "text": "Fix it"})),
    ]);
    let page = Ui::start(&sandbox).page("day?date=2026-09-08");
    let mark = page.split("<a class=\"mark\"").nth(1).unwrap().split("</a>").next().unwrap();
    assert_holds(mark, &["shape agent", "shape commit"]);
}

#[test]
fn small_projects_share_a_lane_whose_bars_list_only_their_events() {
    let sandbox = Sandbox::new();
    sandbox.store(work(Some("main"), "2026-09-08T09:00", 120));
    for index in 0..12 {
        sandbox.store(work(Some(&format!("small-{index}")), &format!("2026-09-08T12:{:02}", index * 2), 1));
    }
    let ui = Ui::start(&sandbox);
    let page = ui.page("day?date=2026-09-08");
    let lanes = |page: &str| regex::Regex::new(r#"<div class="lane [cd]"#).unwrap().find_iter(page).count();
    assert_eq!(lanes(&page), 2);
    assert_eq!(lanes(&ui.page(&link(&page, "12 other projects"))), 13);
    let folded = ui.text("day?date=2026-09-08&since=2026-09-08T09:00Z&until=2026-09-08T13:00Z&folded=1");
    assert_holds(&folded, &["12 other projects ▾ 12m", "09:00–13:00 in other projects", " 12 events "]);
}

#[test]
fn each_thin_lane_has_its_true_figure() {
    let sandbox = Sandbox::new();
    for start in ["2026-09-08T09:00", "2026-09-08T12:00"] {
        sandbox.store(work(Some("parser"), start, 60));
    }
    sandbox.store([
        event("2026-09-08T10:30", "recorder", "daemon_stop", json!({})),
        event("2026-09-08T12:00", "recorder", "daemon_start", json!({})),
        event("2026-09-08T13:00", "recorder", "paused", json!({})),
        event("2026-09-08T18:00", "recorder", "unpaused", json!({})),
    ]);
    sandbox.run(&["log", "2026-09-08 9:00-9:40", "--project", "site"]);
    sandbox.run(&["log", "2026-09-08 9:30-9:45", "--off"]);
    let ui = Ui::start(&sandbox);
    let lanes = "Entered 30m Not work 15m Paused 5h 00m Recorder off 1h 30m Away 30m";
    assert_holds(&ui.text("day?date=2026-09-08"), &[lanes]);
    assert_holds(&ui.page("day?date=2026-09-08"), &["Recording was paused\n13:00–18:00, 5h 00m"]);
}

#[test]
fn a_project_has_one_colour_in_every_view() {
    let sandbox = Sandbox::new();
    for index in 0..25 {
        sandbox.store(work(
            Some(&format!("p{index}")),
            &format!("2026-09-{:02}T09:00", index + 1),
            30 - index,
        ));
    }
    let ui = Ui::start(&sandbox);
    let label = regex::Regex::new(r#"class="project (\w+)" href="project\?project=(\w+)""#).unwrap();
    let mut colours = std::collections::HashMap::new();
    for view in ["day?date=2026-09-03", "week?date=2026-09-03", "month?date=2026-09", "projects", "search"] {
        for found in label.captures_iter(&ui.page(view)) {
            assert_eq!(
                colours.entry(found[2].to_owned()).or_insert(found[1].to_owned()),
                &found[1],
                "{view}"
            );
        }
    }
    assert_eq!(colours.len(), 25);
}

#[test]
fn a_gap_of_which_nothing_is_known_is_not_called_away() {
    let sandbox = Sandbox::new();
    let command = |time| event(&format!("2026-09-08T{time}"), "shell", "command", json!({"project": "api"}));
    sandbox.store(["09:00", "09:05", "14:00", "14:05"].map(command));
    let text = Ui::start(&sandbox).text("day?date=2026-09-08");
    assert!(text.contains("No activity 4h") && !text.contains("Away"), "{text}");
}
