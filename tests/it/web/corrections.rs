//! Correcting time through the page, and each guard on the way to the writer.

use serde_json::json;

use super::{Ui, assert_holds, main_text, work};
use crate::support::Sandbox;

const FORM: &str = "date=2026-09-08&once=1&from=09%3A10&to=9.30&project=parser&text=Planning";

fn with_an_unassigned_hour() -> (Sandbox, Ui) {
    let sandbox = Sandbox::new();
    sandbox.store(work(Some("parser"), "2026-09-08T08:00", 10));
    sandbox.store(work(None, "2026-09-08T09:00", 60));
    let ui = Ui::start(&sandbox);
    (sandbox, ui)
}

fn minutes_by_project(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.json(&["time", "--period", "2026-09-08"]);
    let rows = report["rows"].as_array().unwrap().iter();
    rows.map(|row| format!("{} {}", row["key"].as_str().unwrap(), row["seconds"].as_u64().unwrap() / 60))
        .collect()
}

fn entry_id(sandbox: &Sandbox) -> String {
    sandbox.events_of("time_entry")[0]["id"].as_str().unwrap().to_owned()
}

#[test]
fn an_entry_changes_the_hours_until_it_is_undone() {
    let (sandbox, ui) = with_an_unassigned_hour();
    assert_holds(
        &ui.text("day?date=2026-09-08"),
        &["Needs a project 09:00–10:00 Editor 1h 00m parser Not work"],
    );
    let reply = ui.post("log", FORM);
    let result = format!("day?date=2026-09-08&saved={}", entry_id(&sandbox));
    assert_eq!(reply.status, 303);
    assert_holds(&reply.head, &[&format!("location: {result}")]);
    assert_holds(&ui.text(&result), &["Saved 09:10–09:30: parser, Planning Undo"]);
    assert_eq!(minutes_by_project(&sandbox), ["(none) 40", "parser 30"]);

    let undo = format!("date=2026-09-08&id={}", entry_id(&sandbox));
    for _ in 0..2 {
        assert_eq!(ui.post("undo", &undo).status, 303);
        assert_eq!(minutes_by_project(&sandbox), ["(none) 60", "parser 10"]);
    }
    // The old form, sent again late, brings nothing back; a new one with the same values does.
    ui.post("log", FORM);
    assert_eq!(minutes_by_project(&sandbox), ["(none) 60", "parser 10"]);
    ui.post("log", &FORM.replace("once=1", "once=2"));
    assert_eq!(minutes_by_project(&sandbox), ["(none) 40", "parser 30"]);
}

#[test]
fn a_form_sent_many_times_at_once_is_stored_once() {
    let (sandbox, ui) = with_an_unassigned_hour();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert_eq!(ui.post("log", FORM).status, 303));
        }
    });
    assert_eq!(sandbox.events_of("time_entry").len(), 1);
}

#[test]
fn time_can_be_marked_as_not_work_until_midnight() {
    let (sandbox, ui) = with_an_unassigned_hour();
    assert_eq!(ui.post("log", "date=2026-09-08&from=9:15&to=24:00&project=parser&off=1").status, 303);
    assert_eq!(minutes_by_project(&sandbox), ["(none) 15", "parser 10"]);
    assert_holds(&ui.text("day?date=2026-09-08"), &["Entered by you 09:15–24:00 Not work Undo"]);
}

#[test]
fn a_mistyped_project_is_pointed_out() {
    let (sandbox, ui) = with_an_unassigned_hour();
    ui.post("log", &FORM.replace("parser", "parsre"));
    let result = ui.text(&format!("day?date=2026-09-08&saved={}", entry_id(&sandbox)));
    assert_holds(&result, &["That project is new. The closest known one is parser."]);
}

#[test]
fn a_description_is_masked_like_any_note() {
    let (sandbox, ui) = with_an_unassigned_hour();
    ui.post("log", &FORM.replace("Planning", "Set+DB_PASSWORD%3Dhunter2hunter2"));
    assert_eq!(sandbox.events_of("time_entry").len(), 1);
    assert!(sandbox.files_holding("hunter2").is_empty());
}

#[test]
fn a_mistake_is_told_in_the_form_which_keeps_what_was_typed() {
    let (sandbox, ui) = with_an_unassigned_hour();
    for (right, wrong, complaint) in [
        ("to=9.30", "to=teatime", "is not a time of day"),
        ("to=9.30", "to=8:00", "start"),
        ("project=parser", "project=+", "name a project"),
    ] {
        let reply = ui.post("log", &FORM.replace(right, wrong));
        assert_eq!(reply.status, 400);
        assert_holds(&main_text(&reply.body), &[complaint]);
        assert_holds(&reply.body, &["value=\"Planning\"", "value=\"09:10\""]);
    }
    assert!(sandbox.events_of("time_entry").is_empty());
}

#[test]
fn undo_erases_nothing_but_a_time_entry() {
    let (sandbox, ui) = with_an_unassigned_hour();
    sandbox.store([super::event(
        "2026-09-08T09:05",
        "cli",
        "note",
        json!({"id": "kept", "text": "Keep me"}),
    )]);
    ui.post("undo", "date=2026-09-08&id=kept");
    assert_eq!(sandbox.events_of("note").len(), 1);
}

#[test]
fn each_guard_alone_refuses_a_write() {
    let (sandbox, ui) = with_an_unassigned_hour();
    ui.post("log", FORM);
    let stored = sandbox.events();
    let without =
        |name: &str| Vec::from_iter(ui.form_headers().into_iter().filter(|header| !header.starts_with(name)));
    let with = |name: &str, value: &str| [without(name), vec![format!("{name}: {value}")]].concat();
    let undo = format!("date=2026-09-08&id={}", entry_id(&sandbox));
    for (action, form) in [("log", FORM.replace("once=1", "once=2")), ("undo", undo)] {
        let path = format!("/{}/{action}", ui.token);
        let status = |method, path: &str, headers: Vec<String>, body: &str| {
            ui.send_with_body(method, path, &headers, body).status
        };
        for method in ["GET", "HEAD", "PUT", "DELETE", "OPTIONS"] {
            assert_eq!(status(method, &format!("{path}?{form}"), ui.form_headers(), ""), 405, "{method}");
        }
        for tokenless in [format!("/{action}"), format!("/{}/{action}", "0".repeat(32))] {
            assert_eq!(status("POST", &tokenless, ui.form_headers(), &form), 403);
        }
        for headers in [
            without("Origin"),
            with("Origin", "null"),
            with("Origin", "http://site.example"),
            with("Origin", "http://127.0.0.1:1"),
            with("Host", "site.example"),
        ] {
            assert_eq!(status("POST", &path, headers.clone(), &form), 403, "{headers:?}");
        }
        assert_eq!(status("POST", &path, with("Content-Type", "text/plain"), &form), 415);
        let padded = format!("{form}&padding={}", "x".repeat(16 * 1024));
        assert_eq!(status("POST", &path, ui.form_headers(), &padded), 413);
    }
    assert_eq!(sandbox.events(), stored);
}

#[test]
fn another_machine_s_entry_cannot_be_undone_here() {
    let sandbox = Sandbox::new();
    let laptop = ["--data-dir", "laptop"];
    let entry =
        sandbox.json(&[&["log", "2026-09-08 9:00-10:00", "--project", "parser"], &laptop[..]].concat());
    sandbox.settings(json!({"otherDataDirs": ["~/laptop"]}));
    let reply =
        Ui::start(&sandbox).post("undo", &format!("date=2026-09-08&id={}", entry["id"].as_str().unwrap()));
    assert_holds(&main_text(&reply.body), &["undo it there"]);
    assert_eq!(minutes_by_project(&sandbox), ["parser 60"]);
}
