use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::naive::millis;
use crate::support::{Sandbox, event, seeded};

const MAX_GAP_MS: i64 = 300_000;

/// The rule of the manual, moment by moment: each belongs to the latest sign whose span covers it. It knows only of
/// what a desktop tells.
fn naive_seconds(events: &[Value]) -> BTreeMap<String, f64> {
    let is_end = |event: &Value| ["away", "paused", "daemon_stop"].contains(&event["type"].as_str().unwrap());
    let is_sign =
        |event: &Value| ["window_focus", "heartbeat", "back"].contains(&event["type"].as_str().unwrap());
    let noticed = |away: &Value| millis(&json!({"timestamp": away["metadata"]["noticed"]}));
    let is_void = |sign: &Value| {
        let mut aways =
            events.iter().filter(|away| away["type"] == "away" && away["machine"] == sign["machine"]);
        aways.any(|away| (millis(away)..noticed(away)).contains(&millis(sign)))
    };
    let mut marks: Vec<&Value> =
        events.iter().filter(|event| is_end(event) || is_sign(event) && !is_void(event)).collect();
    marks.sort_by_cached_key(|mark| millis(mark));

    let mut spans = Vec::new();
    for machine in BTreeSet::from_iter(marks.iter().map(|mark| mark["machine"].as_str())) {
        let own: Vec<&Value> =
            marks.iter().copied().filter(|mark| mark["machine"].as_str() == machine).collect();
        for pair in own.windows(2) {
            let (start, end) = (millis(pair[0]), millis(pair[1]));
            if !is_end(pair[0]) && end - start <= MAX_GAP_MS {
                spans.push((start, machine, end, pair[0]["project"].as_str().unwrap_or("(none)")));
            }
        }
    }
    let times: Vec<i64> = marks.iter().map(|mark| millis(mark)).collect();
    let mut seconds = BTreeMap::new();
    for pair in times.windows(2) {
        let covering = spans.iter().filter(|(start, _, end, _)| (*start..*end).contains(&pair[0]));
        if let Some((.., project)) = covering.max() {
            *seconds.entry(project.to_lowercase()).or_default() += (pair[1] - pair[0]) as f64 / 1000.0;
        }
    }
    seconds
}

fn window(time: &str, project: &str) -> Value {
    event(
        time,
        "window",
        "window_focus",
        json!({"project": project, "text": "editor", "metadata": {"process": "code"}}),
    )
}

fn away(time: &str, reason: &str, noticed: &str) -> Value {
    event(time, "presence", "away", json!({"metadata": {"reason": reason, "noticed": noticed}}))
}

fn rows(home: &Sandbox, by: &str) -> Vec<String> {
    let report = home.json(&["time", "--period", "2026-09", "--by", by]);
    report["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{} {}", row["key"].as_str().unwrap(), row["seconds"]))
        .collect()
}

#[test]
fn only_presence_counts_and_only_while_it_lasts() {
    let at = |time: &str| format!("2026-09-08T{time}:00Z");
    let build = |time: &str| event(at(time), "files", "file_change", json!({"project": "app"}));
    for (case, events, expected) in [
        (
            "lid shut overnight",
            vec![window(&at("18:00"), "app"), window("2026-09-09T08:00:00Z", "app")],
            vec![],
        ),
        (
            "a build all night",
            vec![
                build("02:00"),
                build("02:01"),
                event(at("02:02"), "agent", "agent_turn", json!({"metadata": {"scripted": true}})),
            ],
            vec![],
        ),
        (
            "locked for an hour",
            vec![
                window(&at("09:58"), "app"),
                away(&at("10:00"), "locked", &at("10:00")),
                window(&at("11:00"), "app"),
            ],
            vec!["app 120"],
        ),
        (
            "idleness noticed late",
            vec![
                window(&at("09:59"), "app"),
                window(&at("10:01"), "popup"),
                away(&at("10:00"), "idle", &at("10:03")),
                window(&at("10:04"), "app"),
            ],
            vec!["app 60"],
        ),
        (
            "exactly five minutes",
            vec![window(&at("10:00"), "app"), window(&at("10:05"), "other"), window(&at("10:11"), "app")],
            vec!["app 300"],
        ),
        (
            "the clock steps back",
            ["10:00", "10:02", "10:04", "10:01", "10:03"].map(|time| window(&at(time), "app")).into(),
            vec!["app 240"],
        ),
    ] {
        let home = Sandbox::new();
        home.store(events);
        assert_eq!(rows(&home, "project"), expected, "{case}");
    }
}

#[test]
fn spans_are_cut_at_local_midnight_even_one_that_is_skipped() {
    for (zone, start, end, days) in [
        (
            "Australia/Sydney",
            "2026-09-08T23:58:00+10:00",
            "2026-09-09T00:02:00+10:00",
            ["2026-09-08 120", "2026-09-09 120"],
        ),
        ("UTC", "2026-09-08T23:58:00Z", "2026-09-09T00:02:00Z", ["2026-09-08 120", "2026-09-09 120"]),
        (
            "America/Santiago",
            "2026-09-05T23:58:00-04:00",
            "2026-09-06T01:02:00-03:00",
            ["2026-09-05 120", "2026-09-06 120"],
        ),
    ] {
        let mut home = Sandbox::new();
        home.zone = zone;
        home.store([window(start, "app"), window(end, "app")]);
        assert_eq!(rows(&home, "day"), days);
        assert_eq!(home.json(&["time", "--period", &days[1][..10]])["total_seconds"], 120);
    }
}

#[test]
fn time_is_grouped_by_branch_ticket_and_app_and_the_rest_shows_its_titles() {
    let home = Sandbox::new();
    let at = |minute: u8| format!("2026-09-08T10:{minute:02}:00Z");
    home.store([
        event(
            at(0),
            "window",
            "window_focus",
            json!({"project": "app", "branch": "feat/ABC-12_login", "metadata": {"process": "kitty"}}),
        ),
        event(at(1), "shell", "command", json!({"project": "app", "branch": "release-2", "text": "make"})),
        event(
            at(3),
            "window",
            "window_focus",
            json!({"text": "Lunch menu", "metadata": {"process": "firefox"}}),
        ),
        event(at(5), "presence", "heartbeat", json!({"metadata": {"process": "firefox"}})),
        event(at(7), "recorder", "paused", json!({})),
    ]);
    assert_eq!(rows(&home, "ticket"), ["(none) 360", "ABC-12 60"]);
    assert_eq!(rows(&home, "App"), ["firefox 240", "kitty 180"]);
    assert_eq!(
        rows(&home, "project, branch"),
        ["(none) / (none) 240", "app / release-2 120", "app / feat/ABC-12_login 60"]
    );
    assert_eq!(
        home.json(&["time", "--period", "2026"])["unassigned"],
        json!({"seconds": 240, "titles": [{"title": "Lunch menu", "seconds": 240}]})
    );
    let shown = home.run(&["time", "--period", "2026"]);
    assert!(
        shown.contains("Total: 7m") && shown.contains('█') && shown.contains("4m  Lunch menu"),
        "{shown}"
    );
    home.settings(json!({"ticketPattern": "release-\\d+"}));
    assert_eq!(rows(&home, "ticket"), ["(none) 300", "release-2 120"]);
}

#[test]
fn csv_opens_as_text() {
    let home = Sandbox::new();
    let names = ["=cmd|' /C calc'!A0", "Größe, \"big\"\nline", "a;@SUM(1)", "end"];
    home.store(
        names
            .iter()
            .zip([0, 4, 7, 9])
            .map(|(name, minute)| window(&format!("2026-09-08T10:{minute:02}:00Z"), name)),
    );
    assert_eq!(
        home.run(&["time", "--period", "2026", "--csv"]),
        "\u{feff}project,hours,seconds\r\n'=cmd|' /C calc'!A0,0.07,240\r\n\"Größe, \"\"big\"\" line\",0.05,180\r\n\"a;@SUM(1)\",0.03,120\r\n"
    );
}

#[test]
fn two_machines_are_one_history_with_nothing_doubled() {
    let home = Sandbox::new();
    let on_laptop = |mut event: Value| {
        event["machine"] = "laptop".into();
        event
    };
    let at = |minute: u8| format!("2026-09-08T10:{minute:02}:00Z");
    let commit = event(
        at(1),
        "git",
        "git_commit",
        json!({"path": "/src/app", "text": "Seen twice", "metadata": {"files": ["a.rs"]}}),
    );
    home.store([window(&at(0), "desk"), window(&at(5), "desk"), commit.clone()]);
    Sandbox::store_in(
        &home.path("laptop"),
        [window(&at(2), "lap"), away(&at(3), "locked", &at(3)), commit].map(on_laptop),
    );
    home.settings(
        json!({"otherDataDirs": ["~/laptop", "~/laptop/events", "~/.office-recorder", "~/unplugged"]}),
    );
    assert_eq!(rows(&home, "project"), ["desk 240", "lap 60"]);
    assert_eq!(home.json(&["recent"])["events"].as_array().unwrap().len(), 5);
    assert_eq!(
        (&home.json(&["files"])["matched_events"], &home.json(&["status"])["events"]),
        (&json!(1), &json!(5))
    );
    assert!(home.run(&["status"]).contains("unplugged"));
    assert_eq!(std::fs::read_dir(home.path("laptop")).unwrap().count(), 1, "the other folder is only read");
}

/// Zones, each with the Monday of a week in which its clocks change, and that moment.
const CHANGES: [(&str, &str, &str); 5] = [
    ("Europe/Berlin", "2026-10-19", "2026-10-25T01:00:00Z"),
    ("America/Santiago", "2026-08-31", "2026-09-06T04:00:00Z"),
    ("America/Santiago", "2026-03-30", "2026-04-05T03:00:00Z"),
    ("Australia/Lord_Howe", "2026-09-28", "2026-10-03T15:30:00Z"),
    ("America/Havana", "2026-10-26", "2026-11-01T05:00:00Z"),
];

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn parts_add_up_and_never_exceed_the_wall_clock(
        (zone, monday, change) in select(&CHANGES[..]),
        signs in prop::collection::vec((1..330_i64, select(&["desk", "desk", "laptop"][..]), 0..4_usize, 0..12_u8), 100..250),
    ) {
        let mut home = Sandbox::new();
        home.zone = zone;
        let start = change.parse::<Timestamp>().unwrap() - jiff::SignedDuration::from_hours(3);
        let mut time = start;
        home.store(signs.into_iter().map(|(gap, machine, choice, kind)| {
            time += jiff::SignedDuration::from_secs(gap / 2);
            let fields = json!({"machine": machine, "project": (["a", "b", "c"].get(choice)), "branch": format!("T{choice}-{kind}"), "metadata": {"process": kind.to_string(), "noticed": time + jiff::SignedDuration::from_secs(gap)}});
            let (source, kind) = [("presence", "away"), ("presence", "back"), ("presence", "heartbeat")].get(usize::from(kind)).copied().unwrap_or(("window", "window_focus"));
            event(time, source, kind, fields)
        }));
        let mut client = home.mcp();
        let days: Vec<_> = monday.parse::<jiff::civil::Date>().unwrap().series(jiff::ToSpan::day(1)).take(7).collect();
        let week = format!("{}..{}", days[0], days[6]);
        let total = client.json("time_report", json!({"period": week}))["total_seconds"].as_i64().unwrap();
        prop_assert!(0 < total && total <= time.duration_since(start).as_secs());
        prop_assert_eq!(total as f64, naive_seconds(&home.events()).values().sum::<f64>());
        for by in ["project", "day", "branch", "ticket", "app", "day,project", "app,ticket,day"] {
            let rows = client.json("time_report", json!({"period": week, "by": by}))["rows"].take();
            prop_assert_eq!(rows.as_array().unwrap().iter().map(|row| row["seconds"].as_i64().unwrap()).sum::<i64>(), total, "by {}", by);
        }
        let by_day = client.json("time_report", json!({"period": week, "by": "day"}))["rows"].take();
        for day in days {
            let row = by_day.as_array().unwrap().iter().find(|row| row["key"] == day.to_string());
            prop_assert_eq!(client.json("time_report", json!({"period": day}))["total_seconds"].as_i64(), row.map_or(Some(0), |row| row["seconds"].as_i64()));
        }
    }
}
