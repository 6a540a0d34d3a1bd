//! Random days with entries: no second counts twice, and rows add up however they are grouped and shown.

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::{Sandbox, event, seeded};

const PROJECTS: [&str; 4] = ["api", "API", "web", "shop"];
const EVENTS: [(&str, &str); 5] = [
    ("window", "window_focus"),
    ("presence", "heartbeat"),
    ("shell", "command"),
    ("agent", "agent_turn"),
    ("presence", "away"),
];

/// The start is two hours before midnight.
fn at(second: i64) -> Timestamp {
    "2026-09-08T22:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_secs(second)
}

fn sum(rows: &Value, field: &str) -> i64 {
    rows.as_array().unwrap().iter().map(|row| row[field].as_i64().unwrap_or(0)).sum()
}

/// The minutes in a line such as `api  1h 05m  ███`.
fn minutes_in(line: &str) -> u64 {
    let found = regex::Regex::new(r" (?:(\d+)h )?(\d+)m").unwrap().captures(line).unwrap();
    found.get(1).map_or(0, |hours| hours.as_str().parse().unwrap()) * 60 + found[2].parse::<u64>().unwrap()
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn entries_overrule_second_by_second_and_every_view_adds_up(
        signs in prop::collection::vec(
            (1..200_i64, select(&EVENTS[..]), select(&PROJECTS[..]), select(&["desk", "desk", "laptop"][..]),
             select(&["xterm", "code", "zoom"][..]), any::<bool>()),
            100..200,
        ),
        entries in prop::collection::vec((0..14_000_i64, 1..4000_i64, prop::option::of(select(&PROJECTS[..]))), 1..6),
    ) {
        let home = Sandbox::new();
        home.settings(json!({"customers": [{"name": "Acme", "projects": ["api", "web"]}]}));
        let mut second = 0;
        home.store(signs.into_iter().map(|(gap, (source, kind), project, machine, process, call)| {
            second += gap;
            let fields = json!({"machine": machine, "project": project, "branch": format!("T1-{}", gap % 3),
                "text": project, "metadata": {"process": process, "call": call}});
            event(at(second), source, kind, fields)
        }));
        let mut client = home.mcp();
        let seconds_between = |start: i64, end: i64| {
            let (since, until) = (at(start).to_string(), (at(end) - SignedDuration::from_millis(1)).to_string());
            home.json(&["time", "--since", &since, "--until", &until])["total_seconds"].as_i64().unwrap()
        };

        // Between two neighbouring bounds, the entry that was written last holds, or else what was recorded.
        let mut bounds: Vec<i64> = entries.iter().flat_map(|&(start, length, _)| [start, start + length]).collect();
        bounds.extend([-1000, 50_000]);
        bounds.sort_unstable();
        bounds.dedup();
        let mut recorded = 0;
        let mut entered = 0;
        for pair in bounds.windows(2) {
            match entries.iter().rfind(|(start, length, _)| (*start..start + length).contains(&pair[0])) {
                Some((_, _, Some(_))) => entered += pair[1] - pair[0],
                Some(_) => {}
                None => recorded += seconds_between(pair[0], pair[1]),
            }
        }
        for (start, length, project) in entries {
            let mut arguments = json!({"start": at(start), "end": at(start + length), "off": project.is_none()});
            arguments["project"] = project.unwrap_or("api").into();
            client.text("log_time", arguments);
        }

        let total = recorded + entered;
        for by in ["project", "customer", "day", "app", "ticket,day,customer", "branch,app,project"] {
            let report = client.json("time_report", json!({"period": "2026-09", "by": by}));
            prop_assert_eq!(report["total_seconds"].as_i64(), Some(total), "by {}", by);
            prop_assert_eq!(sum(&report["rows"], "seconds"), total, "by {}", by);
            prop_assert_eq!(sum(&report["rows"], "entered_seconds"), entered, "by {}", by);

            let rounded = client.json("time_report", json!({"period": "2026-09", "by": by, "round": "6m"}));
            prop_assert_eq!(rounded["total_seconds"].as_i64(), Some(sum(&rounded["rows"], "seconds")));
            for row in rounded["rows"].as_array().unwrap() {
                prop_assert_eq!(row["seconds"].as_i64(), row["unrounded_seconds"].as_i64().map(|exact| (exact + 180) / 360 * 360));
            }
        }
        let text = home.run(&["time", "2026-09", "--by", "branch,app"]);
        let lines: Vec<u64> = text.lines().skip(1).take_while(|line| !line.is_empty()).map(minutes_in).collect();
        prop_assert_eq!(lines[0], lines[1..].iter().sum::<u64>(), "{}", text);
        let csv = home.run(&["time", "2026-09", "--by", "branch,app", "--csv"]);
        let hundredths = csv.lines().skip(1).map(|line| line.split(',').nth(2).unwrap().replace('.', "").parse::<i64>().unwrap());
        prop_assert_eq!(hundredths.sum::<i64>(), (total + 18) / 36, "{}", csv);
    }
}
