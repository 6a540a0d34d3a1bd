//! What a released version stored opens whole. The files in `tests/fixtures/stored-*` and `indexed` must never be edited.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Sandbox, fixtures, texts};

fn home_with(data: &str) -> Sandbox {
    let home = Sandbox::new();
    for name in fixtures::files_in(data) {
        home.write(
            &format!(".office-recorder/{name}"),
            std::fs::read(fixtures::path(data).join(&name)).unwrap(),
        );
    }
    home
}

#[test]
fn folders_with_old_indexes_give_the_answers_that_the_old_programs_gave() {
    for version in ["0.2", "0.3"] {
        let home = home_with(&format!("indexed/{version}/data"));
        let answers =
            std::fs::read_to_string(fixtures::path(&format!("indexed/{version}/answers.jsonl"))).unwrap();
        for line in answers.lines() {
            let old: Value = serde_json::from_str(line).unwrap();
            let arguments: Vec<_> =
                old["arguments"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
            let answer = home.json(&arguments);
            let ids = answer["events"].as_array().unwrap().iter().map(|event| event["id"].clone());
            assert_eq!(Value::from_iter(ids), old["ids"], "{version}: {arguments:?}");
        }
        assert_eq!(home.json(&["status"])["warnings"], json!([]));
        home.run(&[
            "import",
            "claude-code",
            fixtures::path("agents/claude-code/work.jsonl").to_str().unwrap(),
        ]);
        assert!(home.files_holding("Fix the rounding").is_empty(), "{version}");
    }
}

#[test]
fn forget_leaves_no_text_in_an_old_index() {
    for version in ["0.2", "0.3"] {
        let home = home_with(&format!("indexed/{version}/data"));
        // With the word gone from its day file, no rewrite of that day takes the index along.
        let day = home.data_dir().join("events/2027-01-02.jsonl");
        std::fs::write(&day, std::fs::read_to_string(&day).unwrap().replace("Zebra", "Horse")).unwrap();
        assert!(!home.files_holding("zebra").is_empty() && home.files_holding("meanwhile").len() > 1);
        home.run(&["forget", "--query", "meanwhile", "--period", "2026-03-02", "--yes"]);
        for word in ["zebra", "meanwhile"] {
            assert_eq!(home.files_holding(word), [] as [PathBuf; 0], "{version}");
        }
    }
}

#[test]
fn a_data_folder_of_0_2_opens_whole() {
    let home = home_with("stored-0.2");
    let mut listed = home.json(&["recent"])["events"].take();
    listed.as_array_mut().unwrap().reverse();
    assert_eq!(listed, json!(home.events()));
    assert_eq!(home.json(&["status"])["damaged_lines"], 0);

    let past = |time: &str, text| {
        office_recorder::event::Event::new(office_recorder::event::Kind::Command)
            .at(time.parse().unwrap())
            .with_text(text)
    };
    let imported = vec![
        past("2026-09-08T09:00:00Z", "forgotten"),
        past("2026-09-08T12:30:00Z", "paused"),
        past("2026-09-08T15:00:00Z", "new"),
    ];
    home.import(imported);
    assert_eq!(texts(&home.json(&["recent", "--type", "command"])), ["new", "cargo test"]);
}
