//! Which file is the note.

use jiff::{Timestamp, ToSpan};
use serde_json::Value;

use super::{NOTE, Notebook, ONE_ITEM};

const DAY: u64 = 24 * 60 * 60;

/// The chosen name among files of these ages in seconds.
fn chosen(files: &[(&str, u64)]) -> Value {
    let notebook = Notebook::new();
    for (name, age) in files {
        notebook.write_aged(name, ONE_ITEM, *age);
    }
    notebook.check()["file"].take()
}

#[test]
fn the_date_beats_a_newer_file() {
    for (note, newer) in [
        ("Sep 15th, 2026.md", "Aug 31st, 2026.md"),
        ("10-01-2026.md", "09-30-2026.md"),
        ("01.10.2026.md", "30.09.2026.md"),
        ("01-10-2025.md", "12-09-2025.md"),
        ("2026/10/01.md", "2026/09/30.md"),
        ("2026/10-October/2026-10-01.md", "2026-09-30.md"),
        ("2026-09-15.md", "Meeting 2026-09-15.md"),
        ("2026-09-15.md", "2026-09-15-DESKTOP-4F2A.md"),
        ("2026-09-15.md", "2026-09-16.json"),
        ("2026-09-15.md", "2026-09-16.md.bak"),
        ("2026-09-15.md", "projects/2026-09-16.md"),
        ("2026-09-15.log", "README.md"),
        ("log.md", "log (1).md"),
        ("log.md", "Board.canvas"),
    ] {
        assert_eq!(chosen(&[(note, 3600), (newer, 5)]), note.rsplit('/').next().unwrap(), "beside {newer}");
    }
}

#[test]
fn an_order_that_nothing_settles_is_reported() {
    let notebook = Notebook::new();
    notebook.write_aged("03-04-2026.md", ONE_ITEM, 5);
    notebook.write_aged("04-03-2026.md", ONE_ITEM, 3600);
    let checked = notebook.check();
    assert_eq!(checked["file"], "03-04-2026.md");
    assert!(checked["message"].as_str().unwrap().contains("whether day or month"), "{checked}");
    notebook.write(".obsidian/daily-notes.json", "\u{feff}{\"format\": \"DD-MM-YYYY\"}\r\n");
    assert!(!notebook.check()["message"].as_str().unwrap().contains("whether"));
}

#[test]
fn a_stale_minority_of_dated_names_gives_way_to_the_newest_file() {
    assert_eq!(chosen(&[(NOTE, 8 * DAY), ("log.md", 60), ("ideas.md", DAY)]), "log.md");
    assert_eq!(chosen(&[(NOTE, 6 * DAY), ("log.md", 60), ("ideas.md", DAY)]), NOTE);
    assert_eq!(chosen(&[(NOTE, 8 * DAY), ("Template.md", 90 * DAY), ("README.md", 90 * DAY)]), NOTE);
    assert_eq!(chosen(&[(NOTE, 8 * DAY), ("Template.md", 60)]), NOTE);
}

#[test]
fn a_dated_binary_is_passed_over_but_a_badly_encoded_note_is_not() {
    let notebook = Notebook::new();
    notebook.write(NOTE, ONE_ITEM);
    notebook.write("dump-2026-09-16", b"\0\x01");
    assert_eq!(notebook.check()["file"], NOTE);
    for bytes in [&b"-\0 \0a\0"[..], b"\xff\xfe\0\0-\0\0\0", b"\xff\xfe-", b"caf\xe9"] {
        notebook.write("2026-09-16.md", bytes);
        let message = notebook.append("Paid")["message"].to_string();
        assert!(message.contains("2026-09-16.md") && message.contains("UTF-8"), "{message}");
        assert_eq!(notebook.read(NOTE), ONE_ITEM);
    }
}

#[test]
fn today_is_the_local_day() {
    for zone in ["Pacific/Kiritimati", "Australia/Sydney", "UTC", "America/Los_Angeles", "Pacific/Pago_Pago"]
    {
        let mut notebook = Notebook::new();
        notebook.sandbox.zone = zone;
        let today = || Timestamp::now().in_tz(zone).unwrap().date();
        let before = today();
        for offset in -1..=2 {
            notebook.write(&format!("{}.md", before + offset.days()), ONE_ITEM);
        }
        let appended = notebook.append("Paid");
        assert!(
            [before, today()].iter().any(|day| appended["file"] == format!("{day}.md")),
            "{zone}: {appended}"
        );
        assert!(!appended["message"].as_str().unwrap().contains("not today"), "{zone}: {appended}");
    }
}

#[test]
fn an_older_note_is_called_so() {
    let notebook = Notebook::new();
    notebook.write(NOTE, ONE_ITEM);
    assert!(notebook.append("Paid")["message"].as_str().unwrap().contains("not today's note"));
}

#[test]
fn a_vaults_folder_is_followed_but_never_out_of_the_directory() {
    let notebook = Notebook::new();
    notebook.write("Welcome.md", ONE_ITEM);
    notebook.write("Journal/Daily/2026/09/2026-09-15.md", ONE_ITEM);
    let outside = notebook.sandbox.write("outside/2026-09-16.md", ONE_ITEM);
    let set_folder = |folder: &str| {
        notebook.write(".obsidian/daily-notes.json", serde_json::json!({"folder": folder}).to_string());
    };
    set_folder("/Journal/Daily/");
    assert_eq!(notebook.check()["file"], NOTE);
    for folder in ["../outside", outside.parent().unwrap().to_str().unwrap(), "Missing"] {
        set_folder(folder);
        assert_eq!(notebook.check()["status"], "no_file", "{folder}");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outside.parent().unwrap(), notebook.dir.join("2026")).unwrap();
        set_folder("2026");
        assert_eq!(notebook.check()["status"], "no_file");
    }
}

#[test]
fn a_logseq_graph_leads_to_its_journals() {
    let notebook = Notebook::new();
    notebook.write("logseq/config.edn", "{}");
    notebook.write("journals/2026_09_15.md", "- TODO Paid");
    assert_eq!(notebook.append("Paid")["line"], "- DONE Paid");
}

#[test]
fn a_vaults_settings_name_the_note_and_no_other_page_stands_in() {
    let daily = ".obsidian/daily-notes.json";
    let graph = "logseq/config.edn";
    for (file, settings, note) in [
        (daily, r#"{"format": "[Diary]/YYYY/YYYY-MM-DD"}"#, "Diary/2026/2026-09-15.md"),
        (
            daily,
            r#"{"folder": "J", "format": "YYYY/[Sprint] ww/[Day] DD.MM"}"#,
            "J/2026/Sprint 38/Day 15.09.md",
        ),
        (daily, r#"{"format": "YYYY-MM-DD/[Plan]"}"#, "2026-09-15/Plan.md"),
        (daily, "{}", "2026/Q3/W38/2026-09-15.md"),
        (
            ".obsidian/plugins/periodic-notes/data.json",
            r#"{"activeCalendarSet": "a", "calendarSets": [{"id": "a", "day": {"enabled": true, "folder": "D"}}]}"#,
            "D/2026-09-15.md",
        ),
        (
            graph,
            "\u{feff}{;; :journals-directory \"x\"\r\n:journals-directory \"days\"\r\n:journal/file-name-format\r\n \"dd_MM_yy\"}",
            "days/15_09_26.md",
        ),
    ] {
        let notebook = Notebook::new();
        notebook.write(file, settings);
        for page in ["Shopping.md", "README.md", "Meeting 2026-09-16.md"] {
            notebook.write(page, ONE_ITEM);
        }
        assert_eq!(notebook.append("Paid")["status"], "no_file", "{settings}");
        notebook.write_aged(note, ONE_ITEM, DAY);
        assert_eq!(notebook.append("Paid")["status"], "written", "{settings}");
        assert_eq!(notebook.read(note), format!("{ONE_ITEM}- [x] Paid\n"));
    }
}

#[test]
fn a_vault_without_settings_needs_a_dated_note_but_its_other_folders_are_plain() {
    let mut notebook = Notebook::new();
    notebook.write(".obsidian/app.json", "{}");
    notebook.write("Shopping.md", ONE_ITEM);
    notebook.write("Work/log.md", ONE_ITEM);
    assert_eq!(notebook.check()["status"], "no_file");
    notebook.write_aged(NOTE, ONE_ITEM, 30 * DAY);
    assert_eq!(notebook.check()["file"], NOTE);
    notebook.dir.push("Work");
    assert_eq!(notebook.check()["file"], "log.md");
}

#[test]
fn a_journal_gets_a_top_level_block_from_the_graphs_top_and_from_its_folder() {
    let mut notebook = Notebook::new();
    notebook.write("logseq/config.edn", "{}");
    notebook.write("journals/2026-09-15.md", "- Garden\n\t- TODO Rake");
    assert_eq!(notebook.append("Paid")["line"], "- DONE Paid");
    notebook.write("journals/2026-09-15.md", "- Garden");
    notebook.dir.push("journals");
    notebook.append("Paid");
    assert_eq!(notebook.read("2026-09-15.md"), "- Garden\n- DONE Paid");
}

#[test]
fn a_vaults_damaged_settings_are_named_and_nothing_is_written() {
    let notebook = Notebook::new();
    notebook.write(NOTE, ONE_ITEM);
    notebook.write(".obsidian/daily-notes.json", r#"{"folder": "Dai"#);
    let refusal = notebook.append("Paid");
    assert!(
        refusal["message"].as_str().unwrap().contains(".obsidian/daily-notes.json is damaged"),
        "{refusal}"
    );
    assert_eq!(notebook.read(NOTE), ONE_ITEM);

    notebook.write(".obsidian/daily-notes.json", "\r\n");
    assert_eq!(notebook.append("Paid")["status"], "written");
}
