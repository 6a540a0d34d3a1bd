//! What a reader is shown: passages, whole events, and the excerpts of a search.

use serde_json::{Value, json};

use super::{at, note, turn};
use crate::support::{Sandbox, event, texts};

fn with_id(mut event: Value, id: &str) -> Value {
    event["id"] = id.into();
    event
}

#[test]
fn a_question_leads_to_its_turn_and_what_followed() {
    let home = Sandbox::new();
    let reply =
        "Rotation lost lines while two writers raced.\n\n## Change\n  One log file, appended under a lock.";
    let failure = json!({"exit": 101, "session": "a", "cause": "rotate::keeps_lines FAILED"});
    let mut fix = turn(at(5), "a", "Find the cause and fix it", reply);
    fix["metadata"]["edited"] = json!(["/src/parser/log.rs"]);
    let events = [
        turn(at(0), "a", "Lines are missing after midnight", "I can reproduce that."),
        fix,
        event(
            at(6),
            "agent",
            "agent_command",
            json!({"project": "parser", "text": "cargo test", "metadata": failure}),
        ),
        turn(at(7), "b", "Draw a logo", "Drawn."),
        turn(at(9), "a", "Commit that", "Committed."),
        event(
            at(10),
            "git",
            "git_commit",
            json!({"project": "parser", "text": "Write one log file", "metadata": {"head": "1a2b3c4d5e", "files": ["log.rs"]}}),
        ),
        event(at(11), "git", "git_commit", json!({"project": "site", "text": "Add the logo"})),
    ];
    let id = |n: usize| format!("0b5c2f6{n}-7d1e-4a3b-9c8d-112233445566");
    home.store(events.into_iter().enumerate().map(|(n, event)| with_id(event, &id(n))));

    let mut client = home.mcp();
    let question = "why did we switch to one log file?";
    let session = [
        home.run(&["recall", question]),
        home.run(&["show", "0B5C2F61"]),
        client.text("recall", json!({"query": question})),
        client.text("search_activity", json!({"query": "rotating writers"})),
    ];
    let ages = regex::Regex::new(r"\d+ \w+ ago").unwrap();
    insta::assert_snapshot!(ages.replace_all(&session.join("\n"), "a while ago"));

    let opened = client.json("read_event", json!({"id": id(1)}));
    assert_eq!(opened["event"]["metadata"]["outcome"], reply);
    assert_eq!(opened["commits"][0]["id"], id(5));
    assert_eq!(home.json(&["search", "rotating", "writers"])["events"], json!([]));
}

#[test]
fn an_id_is_whole_or_long_enough_to_be_one_events() {
    let home = Sandbox::new();
    home.store(["7", "import-0001", "import-00012"].map(|id| with_id(note(at(0), id), id)));
    for id in ["7", "import-0001", "import-00012"] {
        assert_eq!(home.json(&["show", id])["event"]["text"], id);
    }
    assert!(home.fail(&["show", "import-"]).contains("several ids"));
    assert!(home.fail(&["show", "imp"]).contains("seven characters"));
    assert!(home.fail(&["show", "0123456789"]).contains("no event has"));
}

#[test]
fn ten_hits_fit_in_a_reply_and_each_shows_its_match() {
    let home = Sandbox::new();
    for n in 0..15 {
        let filler = format!("слово{n} 深 ").repeat(120);
        let reply = format!("{filler} the quorum was set to {n} \x1b[31m {filler}");
        let mut long = turn(at(n), &n.to_string(), &filler, &reply);
        long["project"] = "п".repeat(100).into();
        home.store([long]);
    }
    let text = home.mcp().text("recall", json!({"query": format!("quorum {}", "? ".repeat(400))}));
    assert!(text.len() <= 7500, "{} bytes", text.len());
    assert_eq!(text.matches("the quorum was set to").count(), 10, "{text}");
    assert!(!text.contains('\x1b'));
}

#[test]
fn the_excerpt_of_a_search_holds_the_match() {
    let home = Sandbox::new();
    let filler = "and so on ".repeat(90);
    home.store([
        note(at(0), &format!("A long note {filler} with a Zebra in it {filler}")),
        turn(
            at(1),
            "a",
            &format!("Look {filler}"),
            &format!("{filler} one zebra\n crossing {filler} and a yak"),
        ),
    ]);
    let text = home.run(&["search", "zebra"]);
    assert!(text.contains("with a Zebra in it"), "{text}");
    let text = home.run(&["search", "yak", "\"zebra crossing\""]);
    assert!(text.contains("one zebra crossing"), "{text}");
    assert!(text.contains("and a yak"), "{text}");
    assert!(texts(&home.json(&["search", "outcome"])).is_empty());
}
