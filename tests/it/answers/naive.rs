//! Every query equals a naive scan of the day files, whatever state the index is in.

use std::collections::BTreeMap;
use std::fs;

use jiff::Timestamp;
use office_recorder::query::{Filter, Words, scan};
use office_recorder::report::Answers;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::support::{Client, Sandbox, seeded};

const START: i64 = 1_788_825_600_000;
const WORDS: [&str; 16] = [
    "lexer",
    "Parser",
    "par",
    "ОШИБКА",
    "ошибка",
    "设计",
    "café",
    "cafe\u{301}",
    "C:\\work",
    "say \"hi\"",
    "a",
    "ab",
    "404",
    "deadbeef",
    "two\nlines",
    "main",
];
const QUERIES: [&str; 23] = [
    "absent",
    "x",
    "note",
    "desk",
    "change",
    "2026-09-09",
    "2026-09-08t23",
    "id-0001",
    "deadbee",
    "\"type\":\"note\"",
    "\"change\":[",
    "\"id\":\"id-000",
    "\"two lines\"",
    "\"a ab\"",
    "\"hi\"",
    "er\"}",
    "true",
    "2026-09-08t19",
    "\"exit\":1",
    "\"id\":\"id-",
    "\"id\":\"deadbeef",
    "\"timestamp\":\"2026",
    "\"noticed\":\"2026-09-09",
];
const KINDS: [(&str, &str); 8] = [
    ("files", "file_change"),
    ("window", "window_focus"),
    ("shell", "command"),
    ("git", "git_commit"),
    ("cli", "note"),
    ("presence", "heartbeat"),
    ("presence", "away"),
    ("recorder", "daemon_stop"),
];

/// Crowded around two midnights, so that ties, short gaps and the edges of day files are all common.
fn times() -> impl Strategy<Value = i64> {
    (1..3_i64, -40..40_i64, select(&[0, 0, 1, 500][..]))
        .prop_map(|(day, step, millis)| START + day * 86_400_000 + step * 30_000 + millis)
}

fn events() -> impl Strategy<Value = Value> {
    let words = || prop::collection::vec(select(&WORDS[..]), 1..4).prop_map(|words| words.join(" "));
    let maybe = |values: &'static [&str]| prop::option::of(select(values));
    let fields = (
        maybe(&["app", "App", "other"]),
        maybe(&["/src/a.rs", "/src/A.rs", "/src/lexer/设计.md"]),
        prop::option::of(words()),
        prop::option::of(words()),
    );
    (times(), select(&KINDS[..]), fields, select(&["desk", "laptop"][..]), select(&["id-000", "deadbeef-", "é"][..]), any::<u32>(), 0..4_i8).prop_map(
        |(time, (source, kind), (project, path, text, detail), machine, prefix, id, offset)| {
            let time = Timestamp::from_millisecond(time).unwrap();
            let spelt = if offset == 0 { time.display_with_offset(jiff::tz::offset(-5)).to_string() } else { format!("{time:.3}") };
            let metadata = match kind {
                "away" => Some(json!({"noticed": (time + jiff::SignedDuration::from_secs(100)).to_string()})),
                _ => detail.map(|detail| json!({"change": [detail, 404, true], "exit": id % 12})),
            };
            let mut event = json!({"id": format!("{prefix}{id}"), "timestamp": spelt, "machine": machine, "type": kind, "source": source,
                "project": project, "path": path, "text": text, "metadata": metadata});
            event.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            event
        },
    )
}

#[derive(Clone, Debug)]
struct Question {
    query: String,
    project: Option<&'static str>,
    kind: Option<&'static str>,
    range: (i64, i64),
    limit: usize,
}

fn questions() -> impl Strategy<Value = Question> {
    let words = prop::collection::vec(prop_oneof![select(&WORDS[..]), select(&QUERIES[..])], 1..3)
        .prop_map(|words| words.join(" "));
    let range = prop_oneof![
        Just((START, START + 4 * 86_400_000)),
        (times(), times()).prop_map(|(a, b)| (a.min(b), a.max(b)))
    ];
    (
        words,
        prop::option::of(select(&["APP", "other"][..])),
        prop::option::weighted(0.2, Just("note")),
        range,
        1..30_usize,
    )
        .prop_map(|(query, project, kind, range, limit)| Question { query, project, kind, range, limit })
}

pub fn millis(event: &Value) -> i64 {
    event["timestamp"].as_str().unwrap().parse::<Timestamp>().unwrap().as_millisecond()
}

fn fold(text: &str) -> String {
    text.to_lowercase().nfc().collect()
}

fn holds(value: &Value, word: &str) -> bool {
    match value {
        Value::String(text) => fold(text).replace('\n', " ").contains(word),
        Value::Array(items) => items.iter().any(|item| holds(item, word)),
        Value::Object(entries) => entries.values().any(|value| holds(value, word)),
        other => other.to_string().contains(word),
    }
}

fn matches(event: &Value, word: &str) -> bool {
    let in_field = |(key, value): (&String, &Value)| match &**key {
        "id" | "timestamp" => word.chars().count() >= 7 && fold(value.as_str().unwrap()).starts_with(word),
        _ => holds(value, word),
    };
    event.as_object().unwrap().iter().any(in_field)
        || word.contains("\":") && fold(&event.to_string()).contains(word)
}

/// The words of a query, with a phrase as one of them.
fn words_of(query: &str) -> Vec<String> {
    let word = regex::Regex::new(r#""([a-z ]+)"(?: |$)|(\S+)"#).unwrap();
    word.captures_iter(query).map(|found| fold(found.extract::<1>().1[0])).collect()
}

fn all_pages(client: &mut Client, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut events = Vec::new();
    loop {
        let mut page = client.json(tool, arguments.clone());
        events.append(page["events"].as_array_mut().unwrap());
        arguments["cursor"] = page["next_cursor"].take();
        if arguments["cursor"].is_null() {
            return events;
        }
    }
}

fn check(client: &mut Client, home: &Sandbox, question: &Question) {
    let Question { query, project, kind, range: (start, end), limit } = question;
    let (since, until) =
        (Timestamp::from_millisecond(*start).unwrap(), Timestamp::from_millisecond(*end).unwrap());
    let stored = home.events();
    let in_project = |event: &Value| {
        project.is_none_or(|project| {
            event["project"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(project))
        })
    };
    let mut listed: Vec<_> = stored
        .iter()
        .filter(|event| {
            event["type"] != "heartbeat" && (start..=end).contains(&&millis(event)) && in_project(event)
        })
        .collect();
    listed.sort_by_key(|event| std::cmp::Reverse((millis(event), event["id"].as_str())));

    let of_type = || listed.iter().copied().filter(|event| kind.is_none_or(|kind| event["type"] == kind));
    let between = json!({"start": since, "end": until, "project": project, "type": kind, "limit": limit});
    assert_eq!(all_pages(client, "activity_between", between), Vec::from_iter(of_type().cloned()));
    let search = json!({"query": query, "since": since, "until": until, "project": project, "type": kind, "limit": limit});
    let has_words = |event: &&Value| words_of(query).iter().all(|word| matches(event, word));
    let found = of_type().filter(has_words);
    assert_eq!(all_pages(client, "search_activity", search), Vec::from_iter(found.cloned()));
    let mut everywhere = Filter::default();
    everywhere.words = Words::parse(query).unwrap();
    assert_eq!(
        scan::count(&Answers::new(home.config()).history, &everywhere).unwrap(),
        stored.iter().filter(|event| event["type"] != "heartbeat").filter(has_words).count()
    );

    let mut paths = BTreeMap::<&str, (u64, i64)>::new();
    for event in listed.iter().filter(|event| event["type"] == "file_change" || event["type"] == "note") {
        event["path"]
            .as_str()
            .into_iter()
            .for_each(|path| paths.entry(path).or_insert((0, millis(event))).0 += 1);
    }
    let touched = client.json("files_touched", json!({"since": since, "until": until, "project": project}));
    let entry =
        |file: &Value| (file["events"].as_u64().unwrap(), millis(&json!({"timestamp": file["last"]})));
    let files = touched["files"].as_array().unwrap();
    assert!(files.is_sorted_by_key(|file| -entry(file).1));
    assert_eq!(
        BTreeMap::from_iter(files.iter().map(|file| (file["path"].as_str().unwrap(), entry(file)))),
        paths
    );
    assert_eq!(touched["matched_events"], paths.values().map(|(count, _)| count).sum::<u64>());

    let diary = client
        .json("what_was_i_doing", json!({"since": since, "until": until, "project": project, "limit": 1000}));
    let stretches =
        diary["days"].as_array().unwrap().iter().flat_map(|day| day["stretches"].as_array().unwrap());
    let commits: usize = stretches.map(|stretch| stretch["commits"].as_array().unwrap().len()).sum();
    assert_eq!(commits, listed.iter().filter(|event| event["type"] == "git_commit").count());

    let rows = client.json("time_report", json!({"period": "2026-09"}))["rows"].take();
    let fresh = Sandbox::new();
    fresh.store(stored.clone());
    let expected = fresh.json(&["time", "2026-09"])["rows"].take();
    assert_eq!(
        fold(&rows.to_string()),
        fold(&expected.to_string()),
        "hours are those of a store with no index yet"
    );
    let seen = client.json("list_projects", json!({}))["projects"].as_array().unwrap().len();
    assert_eq!(
        seen,
        std::collections::BTreeSet::from_iter(
            stored.iter().filter_map(|event| Some(fold(event["project"].as_str()?)))
        )
        .len()
    );
    assert_eq!(client.json("recorder_status", json!({}))["events"], stored.len());
}

fn each_file(home: &Sandbox, folder: &str, change: impl Fn(Vec<u8>) -> Vec<u8>) {
    for entry in fs::read_dir(home.data_dir().join(folder)).unwrap().flatten() {
        if entry.path().is_file() {
            fs::write(entry.path(), change(fs::read(entry.path()).unwrap())).unwrap();
        }
    }
}

/// Makes the day files look old, as they are when the index trusts their stamps.
pub fn age(home: &Sandbox) {
    for entry in fs::read_dir(home.data_dir().join("events")).unwrap().flatten() {
        fs::File::options()
            .write(true)
            .open(entry.path())
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000))
            .unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn every_query_equals_a_naive_scan(
        first in prop::collection::vec(events(), 1..80),
        later in prop::collection::vec(events(), 1..20),
        questions in prop::collection::vec(questions(), 3),
        damage: prop::sample::Index,
    ) {
        let home = Sandbox::new();
        home.store(first);
        let mut running = home.mcp();
        let mut check_all = || questions.iter().zip([true, false, false]).for_each(|(question, is_new)| match is_new {
            true => check(&mut home.mcp(), &home, question),
            false => check(&mut running, &home, question),
        });
        // Absent, then fresh.
        check_all();
        // Stale: appended to, then settled, then edited by hand without a change of length.
        home.store(later);
        check_all();
        age(&home);
        check_all();
        each_file(&home, "events", |day| String::from_utf8(day).unwrap().replace("lexer", "mixer").into_bytes());
        if cfg!(unix) {
            age(&home);
        }
        check_all();
        // Damaged: one byte changed, then cut short.
        each_file(&home, "index", |mut digest| {
            *damage.get_mut(&mut digest) ^= 0x55;
            digest
        });
        check_all();
        each_file(&home, "index", |digest| digest[..damage.index(digest.len())].to_vec());
        check_all();
        fs::remove_file(fs::read_dir(home.data_dir().join("events")).unwrap().next().unwrap().unwrap().path()).unwrap();
        check_all();
    }
}
