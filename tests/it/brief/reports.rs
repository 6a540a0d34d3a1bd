//! The stand-up, the diary and the list of files.

use office_recorder::report::diary::Diary;
use office_recorder::report::standup::Standup;
use serde_json::{Value, json};

use super::story::Story;
use crate::support::minutes_ago;

fn busy_friday() -> Story {
    let mut story = Story::on_friday();
    story.commit("Bump the lock file").command("./try.sh", 1);
    story.branch = "PAR-41-raw-strings";
    story.agent("Make the lexer accept raw strings", json!({"outcome": "Done. Continue?"}));
    story.agent("go on", json!({"outcome": "Done. Continue?"}));
    story.add("git", "git_commit", json!({"text": "Lex raw strnigs", "metadata": {"dropped": true}}));
    story.commit("Lex raw strings").note("done", "lex raw strings.").commit("Drop <br> from *errors*");
    story.note("decision", "Count hashes in a u8");
    story.branch = "PAR-7-spans";
    let todos = json!([{"text": "Carry the offset", "status": "pending"}]);
    story
        .wait(60)
        .agent("Give every token a span", json!({"session": "spans", "ended": "limit", "todos": todos}));
    story.agent_ran("cargo test spans", 101, None);
    let end = story.wait(120).time + jiff::SignedDuration::from_secs(90 + 3600);
    story.add(
        "cli",
        "time_entry",
        json!({"text": "Grammar workshop", "branch": null, "metadata": {"end": end}}),
    );
    story
}

#[test]
fn the_standup_and_the_diary_tell_only_what_stands_and_each_thing_once() {
    let story = busy_friday();
    insta::assert_snapshot!("standup", story.report_on_monday::<Standup>());
    insta::assert_snapshot!("diary", story.report_on_monday::<Diary>());
    let brief = story.home.run(&["resume", "parser"]);
    assert!(brief.contains("Lex raw strings") && !brief.contains("strnigs"), "{brief}");
}

#[test]
fn on_the_first_day_the_standup_says_that_there_was_no_recent_work() {
    let mut story = Story::from(minutes_ago(150 * 24 * 60));
    story.commit("From five months ago");
    let standup = story.home.run(&["standup"]);
    assert!(standup.contains("no recent work"), "{standup}");
    assert!(
        !standup.contains("five months") && !standup.contains(&story.time.strftime("%F").to_string()),
        "{standup}"
    );
}

#[test]
fn a_week_of_commits_leaves_a_model_room_for_the_next_step() {
    let mut story = Story::on_friday();
    for n in 0..200 {
        story.commit(&format!("Change number {n}, which has a subject of an ordinary length"));
    }
    story.checkpoint("Nearly there", "Tag the release");
    let standup = story.read_on_monday(|records| {
        office_recorder::report::reply::<Standup>(
            records,
            &Default::default(),
            office_recorder::report::Audience::Model,
        )
    });
    assert!(standup.len() <= 7500 && standup.contains("Next: Tag the release"), "{standup}");
}

#[test]
fn a_busy_day_is_grouped_by_the_tickets_that_its_commits_name() {
    let mut story = Story::on_friday();
    story
        .commit("Read UTF-8 sources")
        .commit("Lex raw strings (PAR-41)")
        .commit("Merge origin/main into raw");
    story
        .commit("Merge pull request #7 from acme/par-41-raw")
        .commit("Merge pull request #8 from acme/par-41-hashes");
    for n in 0..15 {
        story.commit(&format!("docs: explain rule {n}"));
    }
    insta::assert_snapshot!("busy_day", story.report_on_monday::<Standup>());
}

/// Each file's path from the folder of the checkouts, and its count.
fn files(story: &Story, words: &[&str]) -> Vec<(String, u64)> {
    let answer = story.home.json(&[&["files"], words].concat());
    let entry = |file: &Value| {
        let path = file["path"].as_str().unwrap().replace('\\', "/");
        (path.split_once("code/").unwrap().1.to_owned(), file["events"].as_u64().unwrap())
    };
    let files: Vec<_> = answer["files"].as_array().unwrap().iter().map(entry).collect();
    assert_eq!(answer["total_files"], files.len());
    files
}

#[test]
fn files_are_listed_once_without_folders_and_found_by_words() {
    let mut story = Story::from(minutes_ago(600));
    story.add(
        "git",
        "git_commit",
        json!({"text": "Types", "metadata": {"files": ["old/types.py", "setup.py"]}}),
    );
    assert_eq!(
        files(&story, &[]),
        [("parser/old/types.py".to_owned(), 1), ("parser/setup.py".to_owned(), 1)]
    );
    story.edit(&["types.py", "main.py"], 4).command("make", 0).commit("Add types");
    story.enter("code/parser-a", "lexer").edit(&["types.py"], 2);
    assert_eq!(files(&story, &[]), [("parser-a/types.py".to_owned(), 2), ("parser/main.py".to_owned(), 1)]);
    assert_eq!(
        files(&story, &["TYPES.py"]),
        [("parser-a/types.py".to_owned(), 2), ("parser/old/types.py".to_owned(), 1)]
    );
    assert_eq!(files(&story, &["modified"]), []);
}

#[test]
fn files_says_how_to_reach_the_commits_that_were_too_many_to_read() {
    let home = crate::support::Sandbox::new();
    let commit = |n: i64| {
        let time = jiff::Timestamp::from_second(1_780_000_000 + n).unwrap();
        json!({"id": n.to_string(), "timestamp": time, "source": "git", "type": "git_commit", "path": "/code/parser",
            "metadata": {"files": [format!("rule{n}.py")]}})
    };
    home.store((0..5002).map(commit));
    let latest = home.json(&["files", "rule"]);
    let until = latest["unread_until"].as_str().unwrap();
    assert!(home.run(&["files", "rule"]).contains(&format!("set --until to {until}.")));
    let older = home.json(&["files", "rule", "--until", until]);
    assert_eq!(
        [&latest["total_files"], &older["total_files"], &older["unread_until"]],
        [&json!(5000), &json!(2), &Value::Null]
    );
}
