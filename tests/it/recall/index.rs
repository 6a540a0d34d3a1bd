//! The index is only a cache.

use std::fs;
use std::path::PathBuf;

use office_recorder::config::{Config, Places};
use office_recorder::query::Filter;
use office_recorder::recall::Question;
use office_recorder::report::Answers;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::{at, note, turn};
use crate::answers::naive::age;
use crate::support::{Client, Sandbox, minutes_ago, seeded, texts};

const WORDS: [&str; 9] =
    ["lexer", "parseConfig", "logs", "rotation", "ошибка", "设计", "yes", "cache", "the"];
const QUESTIONS: [&str; 4] = ["lexer log", "parse the confg", "ошибки 设计 cache", "rotating mixer"];

fn index_files(home: &Sandbox) -> Vec<PathBuf> {
    let entries = fs::read_dir(home.data_dir().join("index/recall"));
    entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

/// Spread over the present month and those before it, which the index cuts differently.
fn turns() -> impl Strategy<Value = Vec<Value>> {
    let words = || prop::collection::vec(select(&WORDS[..]), 1..6).prop_map(|words| words.join(" "));
    let days_ago = select(&[0, 1, 40, 41, 90][..]);
    let one = (days_ago, 0..5_i64, select(&["a", "b"][..]), words(), words()).prop_map(
        |(days, minutes, session, request, reply)| {
            turn(minutes_ago(days * 1440 + minutes), session, &request, &reply)
        },
    );
    prop::collection::vec(one, 1..25)
}

fn answers(client: &mut Client) -> [Value; 4] {
    QUESTIONS.map(|question| client.json("recall", json!({"query": question})))
}

/// A running server and a new one must both answer as a home does that has the same events and no index.
fn check(home: &Sandbox, running: &mut Client) {
    let fresh = Sandbox::new();
    fresh.store(home.events());
    let expected = answers(&mut fresh.mcp());
    assert_eq!(answers(running), expected);
    assert_eq!(answers(&mut home.mcp()), expected);
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn answers_do_not_depend_on_the_state_of_the_index(first in turns(), later in turns(), damage: Index) {
        let home = Sandbox::new();
        let mut running = home.mcp();
        home.store(first);
        age(&home);
        check(&home, &mut running);
        prop_assert!(!index_files(&home).is_empty());

        home.store(later);
        check(&home, &mut running);
        age(&home);
        check(&home, &mut running);

        for round in 0..3 {
            for file in index_files(&home) {
                let mut bytes = fs::read(&file).unwrap();
                match round {
                    0 => *damage.get_mut(&mut bytes) ^= 0x55,
                    1 => *bytes.last_mut().unwrap() ^= 0x55,
                    _ => bytes.truncate(damage.index(bytes.len())),
                }
                fs::write(file, bytes).unwrap();
            }
            check(&home, &mut running);
        }

        let day = fs::read_dir(home.data_dir().join("events")).unwrap().next().unwrap().unwrap().path();
        fs::write(&day, fs::read_to_string(&day).unwrap().replace("lexer", "mixer")).unwrap();
        check(&home, &mut running);
        fs::remove_file(day).unwrap();
        check(&home, &mut running);
    }
}

#[test]
fn a_later_version_stands_and_another_machines_days_count() {
    let home = Sandbox::new();
    let asked = turn(at(0), "a", "Pick a queue", "Thinking about kafka");
    let mut answered = asked.clone();
    answered["metadata"]["outcome"] = "Chose nats".into();
    let shared = note(at(1), "The queue is durable");
    home.store([asked, answered, shared.clone()]);
    Sandbox::store_in(&home.path("laptop"), [shared, note("2026-07-01T10:00:00Z", "A queue on the laptop")]);
    home.settings(json!({"otherDataDirs": ["~/laptop"]}));

    let answer = home.json(&["recall", "queue"]);
    let mut found = texts(&answer);
    found.sort_unstable();
    assert_eq!(found, ["A queue on the laptop", "Pick a queue", "The queue is durable"]);
    assert!(!home.run(&["recall", "queue"]).contains("more like it"));
    assert_eq!(texts(&home.json(&["recall", "nats"])), ["Pick a queue"]);
    assert_eq!(home.json(&["recall", "kafka"])["events"], json!([]));
}

/// A sync tool gives a file the time that it had elsewhere, so nothing shows that it has only just changed.
#[test]
fn a_line_that_arrives_during_a_question_is_found_by_the_next() {
    let home = Sandbox::new();
    home.store([note(at(0), "Lunch")]);
    age(&home);
    let places = Places { data_dir: Some(home.data_dir()), ..Places::default() };
    let answers = Answers::new(Config::without_settings(&places).unwrap());
    let records = answers.records();
    let recall = |word| records.recall(&Question::parse(word, &records.clock)?, &Filter::default(), 1);
    let question = || {
        records.events(Filter::default()).first()?;
        home.store([note(at(1), "Bluebird merger")]);
        age(&home);
        recall("kestrel")
    };
    answers.history.consistent(question).unwrap();
    let hits = answers.history.consistent(|| recall("merger")).unwrap().hits;
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.event.text())), ["Bluebird merger"]);
}

#[test]
fn what_was_forgotten_or_deleted_leaves_no_trace() {
    let home = Sandbox::new();
    home.store([
        note(at(0), "Bluebird merger"),
        note(at(1), "Lunch"),
        note("2026-07-01T10:00:00Z", "Kestrel audit"),
    ]);
    age(&home);
    let mut client = home.mcp();
    assert_eq!(texts(&client.json("recall", json!({"query": "merger"}))), ["Bluebird merger"]);
    assert!(home.files_holding("bluebird").iter().any(|file| index_files(&home).contains(file)));

    fs::remove_file(home.data_dir().join("events/2026-07-01.jsonl")).unwrap();
    home.run(&["recall", "lunch"]);
    assert_eq!(home.files_holding("kestrel"), [] as [PathBuf; 0]);

    home.run(&["forget", "--query", "bluebird", "--yes"]);
    assert_eq!(home.files_holding("bluebird"), [] as [PathBuf; 0]);
    assert_eq!(client.json("recall", json!({"query": "merger"}))["events"], json!([]));
    assert_eq!(home.files_holding("bluebird"), [] as [PathBuf; 0]);
}
