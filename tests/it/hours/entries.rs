//! `log` and `log_time`.

use serde_json::json;

use super::{DAY, minutes, work};
use crate::support::Sandbox;

fn log(home: &Sandbox, times: &str, options: &[&str]) -> String {
    let event = home.json(&[&["log", &format!("{DAY} {times}")], options].concat());
    event["id"].as_str().unwrap().to_owned()
}

#[test]
fn an_entry_replaces_what_every_machine_recorded_and_the_later_one_wins() {
    let home = Sandbox::new();
    home.store(work("api", "main", 9..11));
    let on_laptop = work("web", "main", 11..12).into_iter().map(|mut event| {
        event["machine"] = "laptop".into();
        event
    });
    Sandbox::store_in(&home.path("laptop"), on_laptop);
    home.settings(json!({"otherDataDirs": ["~/laptop"]}));

    log(&home, "10:30-11:30", &["Planning", "-p", "plans"]);
    assert_eq!(minutes(&home, &[]), "api 90, plans 60, web 30");
    log(&home, "10:00-10:45", &["--off"]);
    assert_eq!(minutes(&home, &[]), "api 60, plans 45, web 30");
    log(&home, "11:10-11:20", &["-p", "api"]);
    assert_eq!(minutes(&home, &[]), "api 70, plans 35, web 30");
    assert_eq!(minutes(&home, &["--by", "app"]), "(entered) 45, code 90");
    assert_eq!(home.json(&["time", DAY])["rows"][0]["entered_seconds"], 600);

    home.run(&["reclassify"]);
    assert_eq!(minutes(&home, &[]), "api 70, plans 35, web 30");
}

#[test]
fn an_entry_is_undone_by_its_id_and_outlasts_retention() {
    let home = Sandbox::new();
    home.store(work("api", "main", 9..11));
    let moved = log(&home, "9:00-10:00", &["-p", "web"]);
    log(&home, "10:00-10:30", &["Secret talks", "-p", "shop"]);
    home.run(&["forget", "--id", &moved, "--yes"]);
    assert_eq!(minutes(&home, &[]), "api 90, shop 30");
    home.run(&["forget", "--project", "shop", "--yes"]);
    assert_eq!(minutes(&home, &[]), "api 90", "forgetting a project gives its time to no other");
    assert_eq!(home.files_holding("Secret"), Vec::<std::path::PathBuf>::new());

    log(&home, "14:00-15:00", &["-p", "web"]);
    let _daemon = home.watch(json!({"retentionDays": 1}));
    crate::support::eventually("retention", || (minutes(&home, &[]) == "web 60").then_some(()));
}

#[test]
fn an_entry_through_midnight_counts_on_both_days_with_nothing_else_recorded() {
    let home = Sandbox::new();
    let arguments = json!({"start": "2026-09-08T23:00", "end": "2026-09-09T01:30", "project": "api", "text": "ABC-7 outage"});
    let reply = home.mcp().text("log_time", arguments);
    assert!(reply.starts_with("Entered 2h 30m on api, 2026-09-08 23:00 to 2026-09-09 01:30."), "{reply}");
    assert!(reply.contains("No project was called \"api\" before."), "{reply}");
    assert_eq!(minutes(&home, &["--by", "day,ticket"]), "2026-09-08 / ABC-7 60, 2026-09-09 / ABC-7 90");
    assert_eq!(home.json(&["time", "2026-09-09"])["total_seconds"], 90 * 60);
}

#[test]
fn a_length_ends_now_in_the_current_folder_s_project() {
    let home = Sandbox::new();
    let parser = home.repository("code/parser");
    Sandbox::stdout(home.recorder(&["log", "45m", "Whiteboard", "work"]).current_dir(parser));
    let report = home.json(&["time", "--since", "2h", "--by", "project,branch", "--describe"]);
    assert_eq!(report["rows"][0]["key"], "parser / (none)");
    assert_eq!(report["rows"][0]["description"], json!(["Whiteboard work"]));
    assert_eq!(report["total_seconds"], 45 * 60);
}

#[test]
fn a_range_that_reaches_into_the_future_is_entered_with_a_notice() {
    let home = Sandbox::new();
    let in_hours = |hours| (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(hours)).to_string();
    let log =
        |start, end| home.run(&["log", "--start", &in_hours(start), "--end", &in_hours(end), "-p", "api"]);
    assert!(log(1, 2).contains("That range has not begun yet."));
    assert!(log(-1, 1).contains("That range has not ended yet."));
    assert!(!log(-2, -1).contains("yet."));
}

#[test]
fn a_range_that_cannot_be_right_writes_nothing() {
    let mut home = Sandbox::new();
    home.zone = "Europe/Berlin";
    let refusals: [(&[&str], &str); 7] = [
        (&["15:30-14:00", "-p", "api"], "backwards"),
        (&["0m", "-p", "api"], "empty"),
        (&["25h", "-p", "api"], "too long"),
        (&["--start", "2026-09-08", "--end", "2026-09-10", "-p", "api"], "too long"),
        (&["2026-10-25 2:15-4:00", "-p", "api"], "ambiguous"),
        (&["2026-03-29 2:15-4:00", "-p", "api"], "skipped"),
        (&["14:00-15:00"], "name the project"),
    ];
    for (arguments, cause) in refusals {
        let error = home.fail(&[&["log"], arguments].concat());
        assert!(error.contains(cause), "{arguments:?}: {error}");
    }
    assert_eq!(home.events(), Vec::<serde_json::Value>::new());
}
