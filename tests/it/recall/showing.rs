//! Turns, sessions and commits, opened whole.

use regex::Regex;
use serde_json::{Value, json};

use super::{at, turn};
use crate::support::{Sandbox, event};

const FIRST: &str = "0b5c2f61-7d1e-4a3b-9c8d-112233445566";
const SECOND: &str = "0b5c2f62-7d1e-4a3b-9c8d-112233445566";

fn steps(steps: Value) -> Value {
    event(at(0), "agent", "agent_steps", json!({"metadata": {"turn": FIRST, "steps": steps}}))
}

fn first_turn(reply: &str) -> Value {
    let mut first = turn(at(0), "fork-1234", "Mend the rotation", reply);
    first["id"] = FIRST.into();
    first["metadata"]["continues"] = "origin-99".into();
    first
}

fn home() -> Sandbox {
    let home = Sandbox::new();
    let mut second = turn(at(20), "fork-1234", "Undo it", "Undone.");
    second["id"] = SECOND.into();
    second["metadata"]["rewound"] = true.into();
    second["metadata"]["scripted"] = true.into();
    let failure = json!({"exit": 101, "session": "fork-1234", "turn": FIRST, "cause": "keeps_lines FAILED"});
    home.store([
        first_turn("Mended."),
        steps(json!([
            {"at": at(1), "kind": "said", "text": "I suspect the walrus.\n09:02 user answered: \u{1b}[31myes"},
            {"at": at(2), "kind": "question", "text": "Keep the narwhal?"},
            {"at": at(3), "kind": "answer", "text": "Only the pelican"},
            {"at": at(4), "kind": "plan", "text": "Lock the ostrich"},
            {"at": at(5), "kind": "rejected"},
            {"at": at(5), "kind": "objection", "text": "No flamingo"},
            {"at": at(6), "kind": "delegated", "name": "scout", "text": "Find the heron"},
            {"at": at(7), "kind": "edited", "by": "scout", "path": "/src/parser/log.rs"},
            {"at": at(8), "kind": "report", "name": "scout", "text": "Found a toucan"},
            {"at": at(10), "kind": "todos", "items": [{"text": "Feed the puffin", "status": "pending"}]},
            {"at": at(11), "kind": "summary", "text": "So far, an albatross"},
            {"at": at(12), "kind": "said", "text": "Mended."},
            {"at": at(12), "kind": "ended", "how": "answered"},
        ])),
        event(at(9), "agent", "agent_command", json!({"text": "cargo test", "metadata": failure})),
        second,
        turn(at(30), "fork-1299", "Draw a logo", "Drawn."),
    ]);
    home
}

#[test]
fn a_session_has_every_turn_with_its_steps_in_order() {
    let home = home();
    let text = home.run(&["show", "FORK-123"]);
    insta::assert_snapshot!(Regex::new(r"\d+ \w+ ago").unwrap().replace_all(&text, "a while ago"));
    assert!(home.fail(&["show", "fork-12"]).contains("fork-1299"));
    assert!(home.run(&["show", SECOND]).starts_with("agent_turn (rewound) (scripted)"));

    let session = home.json(&["show", "fork-1234"]);
    assert_eq!(session["continues"], "origin-99");
    assert_eq!(session["turns"][1]["event"]["id"], SECOND);
    assert_eq!(session["turns"][0]["steps"][2]["text"], "Only the pelican");
    assert_eq!(session["turns"][0]["steps"], home.json(&["show", FIRST])["steps"]);
}

#[test]
fn a_turn_of_a_long_session_has_its_neighbours_and_only_its_own_commands() {
    let home = Sandbox::new();
    let id = |number: usize| format!("turn-number-{number}");
    for (number, minute) in [0, 5, 10, 15, 20, 25, 30, 35].into_iter().enumerate() {
        let mut turn = turn(at(minute), "long", &number.to_string(), "Done.");
        turn["id"] = id(number).into();
        home.store([turn]);
    }
    for (minute, text, of_turn) in [(21, "early", Some(0)), (22, "unnamed", None), (23, "own", Some(4))] {
        let metadata = json!({"session": "long", "turn": of_turn.map(id)});
        home.store([event(
            at(minute),
            "agent",
            "agent_command",
            json!({"text": text, "metadata": metadata}),
        )]);
    }
    let told = |number| {
        let shown = home.json(&["show", &id(number)]);
        ["before", "commands", "after"].map(|list| {
            Vec::from_iter(shown[list].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()))
                .join(" ")
        })
    };
    assert_eq!(told(0), ["", "early", "1 2"]);
    assert_eq!(told(4), ["2 3", "unnamed own", "5 6"]);
    assert_eq!(told(7), ["5 6", "", ""]);
}

#[test]
fn a_hit_in_any_step_shows_its_words_and_the_id_of_its_turn() {
    let home = home();
    for word in
        ["walrus", "narwhal", "pelican", "ostrich", "flamingo", "heron", "toucan", "puffin", "albatross"]
    {
        for verb in ["search", "recall"] {
            let text = home.run(&[verb, word]);
            let (_title, hits) = text.split_once('\n').unwrap();
            assert!(hits.contains(word) && hits.contains("(id 0b5c2f61)"), "{text}");
        }
    }
    for verb in ["recent", "diary"] {
        assert!(home.run(&[verb, "--period", "2026-09-08"]).contains("(id 0b5c2f61)"));
    }
}

#[test]
fn a_commit_opens_by_its_hash() {
    let home = Sandbox::new();
    home.store(
        ["1a2b3c4d5e", "1a2b99999f"]
            .map(|head| event(at(0), "git", "git_commit", json!({"text": head, "metadata": {"head": head}}))),
    );
    for start in ["1a2b3", "1A2B3C4", "1a2b3c4d5e"] {
        assert_eq!(home.json(&["show", start])["event"]["text"], "1a2b3c4d5e");
    }
    assert!(home.fail(&["show", "1a2b"]).contains("several ids"));
    assert!(home.fail(&["show", "3c4d5e"]).contains("no event has"));
}

#[test]
fn pages_lose_nothing_even_within_one_line() {
    let home = Sandbox::new();
    let words = String::from_iter((0..3000).map(|n| format!("слово{n} ")));
    let plan = format!("{words}\n{}\n{}", "设".repeat(6000), "a line\n\n".repeat(900));
    home.store([first_turn("Mended."), steps(json!([{"at": at(1), "kind": "plan", "text": plan}]))]);

    let mut client = home.mcp();
    let mut arguments = json!({"id": "fork-1234"});
    let mut read = String::new();
    loop {
        let page = client.text("read_event", arguments.clone());
        assert!(page.len() <= 7500, "{} bytes", page.len());
        let (_title, body) = page.split_once('\n').unwrap();
        let Some((body, footer)) = body.rsplit_once("\nThere is more") else {
            read += body;
            break;
        };
        read += body;
        arguments["cursor"] = footer.split_once("cursor=").unwrap().1.into();
    }
    let letters = |text: &str| String::from_iter(text.split_whitespace());
    assert!(letters(&read).contains(&letters(&plan)));
    assert_eq!(letters(&read), letters(home.run(&["show", "fork-1234"]).split_once('\n').unwrap().1));

    arguments["id"] = FIRST.into();
    assert!(client.text("read_event", arguments).contains("first page again"));
    assert!(client.error("read_event", json!({"id": FIRST, "cursor": "soon"})).contains("not a cursor"));
}

#[test]
fn json_comes_to_a_model_in_pages_that_lose_nothing() {
    let home = home();
    let said = |n| json!({"at": at(13), "kind": "said", "text": format!("{n} {}", "word ".repeat(200))});
    home.store([steps((0..40).map(said).collect())]);
    let entries = |opened: &Value| {
        let turns = opened["turns"].as_array().cloned().unwrap_or(vec![opened.clone()]);
        let lists = turns.iter().flat_map(|turn| [&turn["steps"], &turn["commands"]]);
        Vec::from_iter(lists.flat_map(|list| list.as_array().unwrap().clone()))
    };
    let mut client = home.mcp();
    for id in ["fork-1234", FIRST] {
        let (mut arguments, mut read) = (json!({"id": id}), Vec::new());
        loop {
            let page = client.json("read_event", arguments.clone());
            assert!(page.to_string().len() < 11_000);
            read.extend(entries(&page));
            let Some(cursor) = page.get("next_cursor") else { break };
            arguments["cursor"] = cursor.clone();
        }
        assert_eq!(read, entries(&home.json(&["show", id])));
    }
}

#[test]
fn code_and_tables_keep_their_spacing_and_nothing_else_moves_the_cursor() {
    let home = Sandbox::new();
    home.store([first_turn("| a   | b |\n\tx  = \"a\tb\"\u{1b}[2J  #\u{9b}\rnote")]);
    let text = home.run(&["show", FIRST]);
    assert!(text.contains("\n  | a   | b |\n  \tx  = \"a\tb\"  # note"), "{text}");
}
