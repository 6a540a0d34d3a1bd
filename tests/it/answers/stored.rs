//! What a released version stored opens whole. The files in `tests/fixtures/stored-*` must never be edited.

use serde_json::json;

use crate::support::{Sandbox, texts};

#[test]
fn a_data_folder_of_0_2_opens_whole() {
    let home = Sandbox::new();
    let fixture = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stored-0.2");
    for file in ignore::Walk::new(&fixture).flatten().filter(|entry| entry.path().is_file()) {
        let name = file.path().strip_prefix(&fixture).unwrap().to_str().unwrap().replace('\\', "/");
        home.write(&format!(".office-recorder/{name}"), std::fs::read(file.path()).unwrap());
    }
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
