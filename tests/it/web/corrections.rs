//! Correcting time through the page, and each guard on the way to the writer.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{Ui, assert_holds, main_text, work};
use crate::support::{Sandbox, eventually};

const FORM: &str = "date=2026-09-08&once=1&from=09%3A10&to=9:30&project=parser&text=Planning";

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
    assert_holds(
        &ui.text(reply.location()),
        &["Saved 09:10–09:30: parser, Planning Undo It replaces 20m on (none)."],
    );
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

/// The body that the page's last button with this word would post.
fn button(page: &str, word: &str) -> String {
    let form = page.split("<form").filter(|form| form.contains(&format!(">{word}</button>"))).last().unwrap();
    let field = regex::Regex::new(r#"name="(\w+)" value="([^"]*)""#).unwrap();
    let form = form.split("</form>").next().unwrap();
    Vec::from_iter(field.captures_iter(form).map(|field| format!("{}={}", &field[1], &field[2]))).join("&")
}

/// Posts a form of a result's page until it is no longer taken for the second half of a double click.
fn post_deliberately(ui: &Ui, action: &str, result: &str, word: &str) -> String {
    let form = button(&ui.page(result), word);
    eventually(action, || Some(ui.post(action, &form).location().to_owned()).filter(|next| next != result))
}

#[test]
fn an_entry_that_was_undone_can_be_restored_to_its_place_below_a_later_one() {
    let (sandbox, ui) = with_an_unassigned_hour();
    ui.post("log", FORM);
    let undo = format!("date=2026-09-08&id={}", entry_id(&sandbox));
    sandbox.run(&["log", "2026-09-08 9:20-9:40", "--project", "site"]);
    let before = minutes_by_project(&sandbox);
    let undone = ui.post("undo", &undo);
    assert_eq!(ui.post("undo", &undo).location(), undone.location());
    assert_holds(&ui.text(undone.location()), &["Undone. Erased 09:10–09:30: parser, Planning Restore"]);
    let restore = button(&ui.page(undone.location()), "Restore");
    let restored = post_deliberately(&ui, "restore", undone.location(), "Restore");
    assert_holds(&ui.text(&restored), &["Restored 09:10–09:30: parser, Planning Undo"]);
    // The same button in a second tab.
    assert_eq!(ui.post("restore", &restore).status, 400);
    assert_eq!((minutes_by_project(&sandbox), sandbox.events_of("time_entry").len()), (before, 2));
}

#[test]
fn the_second_half_of_a_double_click_does_not_press_a_button_of_the_result() {
    let (sandbox, ui) = with_an_unassigned_hour();
    // On a busy machine a try may be too slow to be a double click.
    eventually("a double click", || {
        let began = Instant::now();
        let first = ui.post("log", &format!("{FORM}&once={began:?}"));
        let entries = sandbox.events_of("time_entry");
        let second = ui.post("undo", &button(&ui.page(first.location()), "Undo"));
        (began.elapsed() < Duration::from_millis(500)).then(|| {
            assert_eq!((second.location(), sandbox.events_of("time_entry")), (first.location(), entries));
        })
    });
}

#[test]
fn a_time_is_read_as_log_reads_it() {
    let (sandbox, ui) = with_an_unassigned_hour();
    for (time, read) in [
        ("9am", Some("09:00")),
        ("2:05 PM", Some("14:05")),
        ("7:30", Some("07:30")),
        ("17:3", None),
        ("9.5", None),
        ("9", None),
    ] {
        let start = format!("2026-09-08 {time}");
        let logged =
            sandbox.recorder(&["log", "--start", &start, "--end", "23:00", "--off"]).output().unwrap();
        let reply = ui.post("log", &format!("date=2026-09-08&from={time}&to=23:00&off=1"));
        assert_eq!(
            (logged.status.success(), reply.status == 303),
            (read.is_some(), read.is_some()),
            "{time}"
        );
        if let Some(read) = read {
            assert_holds(&String::from_utf8(logged.stdout).unwrap(), &[read]);
            assert_holds(&ui.text(reply.location()), &[&format!("Saved {read}–23:00")]);
        }
    }
}

#[test]
fn a_time_that_could_mean_another_is_refused_and_nothing_is_entered() {
    let (sandbox, ui) = with_an_unassigned_hour();
    for (from, to, wrong) in [
        ("1430", "15:00", "from"),
        ("9:00", "1030", "to"),
        ("2026-09", "15:00", "from"),
        ("1:30", "3pm", "to"),
    ] {
        let reply = ui.post("log", &format!("date=2026-09-08&from={from}&to={to}&off=1"));
        let marked = regex::Regex::new(&format!("name=\"{wrong}\"[^>]*aria-invalid")).unwrap();
        assert!(marked.is_match(&reply.body), "{from} to {to}");
        sandbox.recorder(&["log", "--start", from, "--end", to, "--off"]).output().unwrap();
    }
    assert_eq!(sandbox.events_of("time_entry").len(), 0);
    assert_eq!(ui.post("log", "date=2026-09-08&from=9:00&to=5pm&off=1").status, 303);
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
fn time_can_be_marked_as_not_work_until_midnight_and_entered_through_it() {
    let (sandbox, ui) = with_an_unassigned_hour();
    assert_eq!(ui.post("log", "date=2026-09-08&from=9:15&to=24:00&project=parser&off=1").status, 303);
    assert_eq!(minutes_by_project(&sandbox), ["(none) 15", "parser 10"]);
    assert_holds(&ui.text("day?date=2026-09-08"), &["Entered by you 09:15–24:00 Not work Undo"]);
    let night = ui.post("log", "date=2026-09-08&from=22:00&to=1:00&project=parser");
    assert_holds(&ui.text(night.location()), &["Saved 22:00–Wed 9 Sep 01:00"]);
}

#[test]
fn a_mistyped_project_is_pointed_out() {
    let (_sandbox, ui) = with_an_unassigned_hour();
    let result = ui.text(ui.post("log", &FORM.replace("parser", "parsre")).location());
    assert_holds(&result, &["before; the closest is &quot;parser&quot;."]);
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
    sandbox.settings(json!({"customers": [{"name": "Acme", "projects": ["parser"]}]}));
    let marked = regex::Regex::new(r#"name="(\w+)"[^>]* autofocus aria-invalid="true""#).unwrap();
    for (right, wrong, complaint) in [
        ("to=9:30", "to=teatime", "is not a date or time"),
        ("to=9:30", "to=8:00", "start"),
        ("project=parser", "project=+", "name a project"),
        ("project=parser", "project=acme", "is a customer"),
    ] {
        let reply = ui.post("log", &FORM.replace(right, wrong));
        assert_eq!(reply.status, 400);
        assert_holds(&main_text(&reply.body), &[complaint]);
        assert_eq!(&marked.captures(&reply.body).unwrap()[1], wrong.split('=').next().unwrap());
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
