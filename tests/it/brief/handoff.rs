//! The brief leads with where an agent's work stopped.

use serde_json::{Value, json};

use super::story::Story;
use crate::support::minutes_ago;

const TASK: &str = "Make the lexer accept raw strings with any number of hashes, as in r##\"…\"##";
const CAUSE: &str =
    "failed: raw_two_hashes\nsrc/lex.rs:88:9: assertion `left == right` failed\nleft: 1, right: 2";

fn story() -> Story {
    Story::from(minutes_ago(600))
}

#[test]
fn an_agent_that_hit_its_limit_leaves_its_task_failure_and_plan() {
    let mut story = Story::on_friday();
    story.agent(
        "Why is the build so slow on the first run of the day?",
        json!({"session": "old", "outcome": "The cache is cold."}),
    );
    story.checkpoint("Plain strings lex", "Add raw strings").note("decision", "Count hashes in a u8");
    story.agent(
        TASK,
        json!({"outcome": "I can count the hashes, or match them recursively. Shall I count them?"}),
    );
    let edited = [story.checkout.join("src/token.rs"), story.checkout.join("src/lex.rs")];
    let todos = json!([{"text": "Match the closing hashes", "status": "in_progress"}, {"text": "Document it", "status": "pending"}]);
    story.agent(
        "yes",
        json!({"ended": "limit", "edited": edited, "todos": todos, "last_words": "One test is still red."}),
    );
    story.agent_ran("cargo clippy", 0, None).agent_ran("cargo test raw 2>&1 | tail", 1, Some(CAUSE));
    story.home.write("code/parser/half.rs", "");
    story.git("stash push -qu -m recursive-attempt");
    insta::assert_snapshot!("handoff", story.read_on_monday(super::story::at_start));
}

#[test]
fn the_request_outlasts_any_number_of_nudges_and_a_change_of_agent() {
    let mut story = story();
    story.agent(TASK, json!({"outcome": "Step one is done. Continue?"}));
    for _ in 0..6 {
        story.agent(
            "go on",
            json!({"outcome": "Done. Continue?", "todos": [{"text": "Document it", "status": "pending"}]}),
        );
    }
    let diary = story.home.run(&["diary"]);
    assert!(diary.contains(TASK) && !diary.contains("go on"), "{diary}");
    story.agent("continue", json!({"agent": "gemini", "session": "next", "ended": "error"}));
    let stopped = &story.brief()["stopped"];
    assert_eq!(stopped["agent"], "gemini");
    assert_eq!(stopped["task"]["text"], TASK);
    assert_eq!(stopped["nudge"], json!({"text": "continue", "after": "Done. Continue?"}));
    assert_eq!(stopped["todos"][0]["text"], "Document it");
}

#[test]
fn a_checkpoint_replaces_the_session_only_if_it_is_newer_than_its_end() {
    let mut story = story();
    let until = story.time + jiff::SignedDuration::from_mins(10);
    story
        .agent(TASK, json!({"outcome": "Raw strings lex.", "until": until}))
        .checkpoint("Half done", "Finish it");
    assert_eq!(story.brief()["stopped"]["last_words"], "Raw strings lex.");
    story.wait(20).checkpoint("Reviewed", "Merge it");
    assert_eq!(story.brief()["stopped"], Value::Null);
}

#[test]
fn a_later_pass_by_anyone_settles_a_failure() {
    let mut story = story();
    story
        .agent(TASK, json!({}))
        .agent_ran("pytest -x a.py::t", 1, Some("a.py:3: boom"))
        .command("ruff check", 1);
    story.command("pytest -x a.py::t", 1);
    assert_eq!(story.failing(), ["pytest -x a.py::t", "ruff check"]);
    assert_eq!(story.brief()["failures"][0]["cause"], "a.py:3: boom");
    story.command("pytest -q", 0).agent_ran("uv run ruff check .", 0, None);
    assert_eq!(story.failing(), [""; 0]);
}

#[test]
fn a_rebase_fails_for_as_long_as_it_is_open() {
    let mut story = story();
    story.leave_a_rebase_open();
    story.agent("Rebase the topic", json!({})).agent_ran("git fetch && git rebase main", 1, None);
    assert_eq!(story.failing(), ["git fetch && git rebase main"]);
    story.git("rebase --skip");
    assert_eq!(story.failing(), [""; 0]);
}

#[test]
fn the_callers_own_request_is_left_out_but_a_killed_agents_is_not() {
    let mut story = Story::from(minutes_ago(10));
    story
        .agent(TASK, json!({"outcome": "Done."}))
        .agent("Where did we leave off?", json!({"session": "new"}));
    let brief = |story: &Story| story.home.mcp().text("reclaim_context", json!({"project": "parser"}));
    let text = brief(&story);
    assert!(text.contains(TASK) && !text.contains("leave off"), "{text}");
    story.agent_ran("cargo test", 101, None);
    assert!(brief(&story).contains("task: Where did we leave off?"));
}

#[test]
fn long_texts_crowd_out_no_fact() {
    let long = |start: &str, end: &str| format!("{start} {} {end}", "слово ".repeat(400));
    let mut story = story();
    story.checkpoint(&long("STATE", ""), &long("STEP", "")).note("decision", &long("DECISION", ""));
    let todos =
        Vec::from_iter((0..30).map(|n| json!({"text": long(&format!("TODO{n}"), ""), "status": "pending"})));
    story.agent(&long("TASK", ""), json!({"outcome": long("", "QUESTION?")}));
    story.agent("1", json!({"todos": todos, "last_words": long("", "CONCLUSION")}));
    story.agent_ran(&long("cargo test", ""), 101, Some(&long("CAUSE", "")));
    let brief = story.at_start();
    assert!(brief.len() <= 9000, "{brief}");
    for fact in [
        "TASK",
        "QUESTION?",
        "cargo test",
        "CAUSE",
        "TODO4",
        "CONCLUSION",
        "STATE",
        "STEP",
        "on main",
        "DECISION",
    ] {
        assert!(brief.contains(fact), "{fact} is not in:\n{brief}");
    }
}

#[test]
fn what_a_wrong_clock_dated_next_year_hides_nothing() {
    const YEAR: i64 = 365 * 24 * 60;
    let mut story = story();
    story.wait(YEAR).checkpoint("Under a fast clock", "Set the clock").commit("From next year").wait(-YEAR);
    assert_eq!(story.brief()["checkpoint"]["text"], "Under a fast clock");
    story.checkpoint("Stable", "Ship").commit("From today").agent(TASK, json!({})).command("cargo test", 101);
    let brief = story.brief();
    assert_eq!(brief["checkpoint"]["text"], "Stable");
    assert_eq!(brief["commits"][0]["text"], "From today");
    assert_eq!(brief["stopped"]["task"]["text"], TASK);
    assert_eq!(story.failing(), ["cargo test"]);
    assert_eq!(brief["misdated"][0]["text"], "Under a fast clock");
}

#[test]
fn by_name_the_brief_is_one_worktrees_and_names_the_others_checkpoints() {
    let mut story = story();
    story.checkpoint("Release ready", "Tag the release");
    story.enter("code/parser-a", "lexer").checkpoint("Tokens done", "Add spans");
    let brief = story.home.json(&["resume", "parser"]);
    assert_eq!(brief["checkpoint"]["text"], "Tokens done");
    assert_eq!(brief["git"]["branch"], "lexer");
    assert_eq!(brief["elsewhere"][0]["checkpoint"]["text"], "Release ready");
}

#[test]
fn outside_any_project_the_loose_ends_are_listed() {
    let mut story = story();
    story.home.commit(&story.checkout, "lex.rs", "Add the lexer");
    story.home.write("code/parser/lex.rs", "put aside");
    story.git("stash -q");
    story.checkpoint("Release ready", "Tag the release");
    story.enter("code/parser-done", "done").agent("Fix the typo", json!({"outcome": "Fixed."}));
    story.enter("code/parser-raw", "raw").agent(TASK, json!({"ended": "limit"}));
    story.home.write("code/parser-raw/raw.rs", "");
    let answer = story.home.json(&["resume"]);
    let [raw, main] = &answer["loose_ends"].as_array().unwrap()[..] else { panic!("{answer}") };
    assert_eq!(raw["cut_off"], json!({"agent": "codex", "ended": "limit", "task": TASK}));
    assert_eq!((&raw["uncommitted"], &raw["stashes"]), (&json!(1), &json!(0)));
    assert_eq!((&main["next_step"], &main["stashes"]), (&json!("Tag the release"), &json!(1)));
    let text = story.home.mcp().text("reclaim_context", json!({}));
    assert!(text.contains("\n- next step: Tag the release\n- 1 stash\n"), "{text}");
}

#[test]
fn a_next_step_under_no_project_is_a_loose_end_too() {
    let story = story();
    story.home.run(&["note", "Thinking it over", "--next", "Sketch the API"]);
    assert_eq!(story.home.json(&["resume"])["loose_ends"][0]["next_step"], "Sketch the API");
}
