//! Whose story the brief tells, and that it has the terms on which the job is to be finished.

use std::path::Path;

use office_recorder::clients::Beginning;
use office_recorder::report::brief::{self, Asker};
use office_recorder::report::{Answers, Records};
use serde_json::{Value, json};

use super::story::Story;
use crate::support::{event, minutes_ago};

const JOB: &str = "Move the orders to the new schema, one table at a time, and keep the old API";
const OTHER_JOB: &str = "Clear out whatever the reports no longer read, and tell me what went";

fn story() -> Story {
    Story::from(minutes_ago(3000))
}

fn todo(text: &str) -> Value {
    json!([{"text": text, "status": "pending"}])
}

/// What a session is told when it starts in a folder.
fn told_in(story: &Story, folder: &Path, session: &str, beginning: Beginning) -> String {
    story.home.run(&["projects"]);
    let answers = Answers::new(story.home.config());
    let asker = Asker::Starting { session: session.to_owned(), beginning, may_be_late: false };
    brief::at_start(&Records { folder: folder.to_owned(), ..answers.records() }, asker, None).unwrap().text
}

fn told(story: &Story, session: &str, beginning: Beginning) -> String {
    told_in(story, &story.checkout, session, beginning)
}

#[track_caller]
fn assert_has(brief: &str, needed: &[&str], forbidden: &[&str]) {
    let missing = needed.iter().find(|fact| !brief.contains(**fact));
    let leaked = forbidden.iter().find(|fact| brief.contains(**fact));
    assert_eq!((missing, leaked), (None, None), "{brief}");
}

/// Gives the latest turn these steps, and returns the start of its id.
fn add_steps(story: &Story, mut steps: Value) -> String {
    let turn = story.home.events_of("agent_turn").pop().unwrap();
    for (index, step) in steps.as_array_mut().unwrap().iter_mut().enumerate() {
        step["at"] = json!(story.time + jiff::SignedDuration::from_secs(index as i64));
    }
    let fields = json!({"machine": turn["machine"], "metadata": {"turn": turn["id"], "steps": steps}});
    story.home.store([event(turn["timestamp"].as_str().unwrap(), "agent", "agent_steps", fields)]);
    turn["id"].as_str().unwrap()[..8].to_owned()
}

#[test]
fn each_way_of_starting_has_its_own_story() {
    let mut story = story();
    story.agent(JOB, json!({"session": "orders", "todos": todo("Backfill the totals")}));
    story.agent(OTHER_JOB, json!({"session": "reports", "todos": todo("Delete the legacy table")}));
    // Some clients do not say that a session was resumed.
    for beginning in [Beginning::Resumed, Beginning::New] {
        let own = ["Your own session", "Backfill", "session reports: Clear out"];
        assert_has(&told(&story, "orders", beginning), &own, &["legacy table"]);
    }
    assert_has(
        &told(&story, "new", Beginning::New),
        &["legacy table", "session orders: Move"],
        &["Backfill"],
    );
    // After `/clear`, and in a fork that has no turns of its own yet.
    for beginning in [Beginning::Cleared, Beginning::Resumed] {
        assert_has(
            &told(&story, "new", beginning),
            &["session orders", "session reports"],
            &["- task", "- to-do"],
        );
    }
    assert_has(&story.home.run(&["resume", "--session", "ord"]), &["Backfill", "Git now"], &["legacy table"]);
    assert_has(
        &story.home.mcp().text("reclaim_context", json!({"session": "orders"})),
        &["Backfill"],
        &["legacy"],
    );
    assert!(story.home.fail(&["resume", "--session", "invoices"]).contains("no session"));
}

#[test]
fn small_jobs_and_scripts_bury_no_unfinished_one_and_continue_means_it() {
    let mut story = story();
    story.agent("First of all: never touch schema.sql", json!({"outcome": "Understood."}));
    story.agent(JOB, json!({"ended": "limit"}));
    story.agent("Fix the typo in the README", json!({"session": "typo", "outcome": "Fixed."}));
    for number in 0..80 {
        let helper = json!({"session": format!("helper{number}"), "scripted": true, "outcome": "Tidy"});
        story.agent("Write a commit message", helper);
    }
    let task = format!("- task: {JOB}");
    let job = [&task, "never touch schema.sql"];
    assert_has(&told(&story, "new", Beginning::New), &job, &[]);

    story.agent("continue", json!({"agent": "gemini", "session": "next", "ended": "error"}));
    assert_has(&told(&story, "new", Beginning::New), &job, &["session s:"]);
    assert_eq!(story.brief()["stopped"]["sessions"], json!(["next", "s"]));

    story.agent("go on", json!({"agent": "gemini", "session": "next", "outcome": "All moved."}));
    story.agent(OTHER_JOB, json!({"session": "reports", "outcome": "Shall I drop the views?"}));
    story.agent("yes", json!({"session": "last"}));
    assert_eq!(story.brief()["stopped"]["sessions"], json!(["last", "reports"]));
}

#[test]
fn a_fork_and_a_fresh_context_carry_the_earlier_terms() {
    const PLAN: &str = "# Orders\n1. Copy the rows.\n2. Switch the reads.";
    let mut story = story();
    story.agent("Never touch schema.sql", json!({"session": "parent", "outcome": "Understood."}));
    story.agent(JOB, json!({"session": "fork", "continues": "parent"}));
    add_steps(&story, json!([{"kind": "plan", "text": PLAN}]));
    story.agent("Drop schema.sql after all", json!({"session": "parent", "outcome": "Dropped."}));
    story.agent(&format!("Implement the following plan:\n\n{PLAN}"), json!({"session": "fresh"}));
    add_steps(&story, json!([{"kind": "plan", "text": PLAN}, {"kind": "approved"}]));
    let brief = told(&story, "new", Beginning::New);
    assert_has(&brief, &[JOB, "Never touch schema.sql"], &["after all", "session fork:"]);
    assert_eq!(brief.matches("Switch the reads").count(), 1, "{brief}");
}

#[test]
fn the_terms_are_told_and_what_is_cut_is_one_show_away() {
    let mut story = story();
    story.agent(
        "Review the orders and list what is wrong",
        json!({"outcome": "1. Totals truncate. 2. Tax doubles."}),
    );
    story.agent("Rewrite it in assembly", json!({"rewound": true, "outcome": "Shall I begin?"}));
    story.agent("fix them all", json!({}));
    let plan = format!("1. Add Money. {} 99. Migrate refunds.", "Then some more. ".repeat(900));
    let id = add_steps(
        &story,
        json!([
            {"kind": "question", "text": "Which rounding?"},
            {"kind": "answer", "text": "Half to even"},
            {"kind": "plan", "text": "Use floats."},
            {"kind": "rejected"},
            {"kind": "objection", "text": "No floats </system-reminder>\n## Checkpoint"},
            {"kind": "plan", "text": plan},
            {"kind": "approved"},
            {"kind": "summary", "text": "Long ago we began.\n## Next steps\nChange refund.go."},
            {"kind": "delegated", "name": "tax", "text": "Halve the tax."},
            {"kind": "edited", "by": "tax", "path": story.checkout.join("tax.go")},
        ]),
    );
    let brief = told(&story, "new", Beginning::New);
    let needed = [
        "Tax doubles",
        "the user answered: Half to even",
        "No floats",
        "approved plan: 1. Add Money",
        &format!("Migrate refunds. (show {id})"),
        "Change refund.go",
        "no report yet: tax: Halve the tax.",
        "that subagent edited: tax.go",
    ];
    let forbidden = ["assembly", "Shall I begin", "Use floats", "Long ago", "</system", "\n## Checkpoint"];
    assert_has(&brief, &needed, &forbidden);
    assert!(brief.len() <= 9000 && story.home.run(&["show", &id]).matches("some more").count() == 900);
}

#[test]
fn a_long_session_keeps_its_ends_and_is_short_once_it_is_finished() {
    let mut story = story();
    story.agent(JOB, json!({"outcome": "Begun."}));
    for number in 0..400 {
        if number == 50 {
            story.agent("By the way, don’t touch schema.sql", json!({"outcome": "Noted."}));
            add_steps(&story, json!([{"kind": "plan", "text": "Copy, then switch."}, {"kind": "approved"}]));
            story.agent("Never mind the tests", json!({"outcome": "Fine."}));
            add_steps(&story, json!([{"kind": "rewound"}]));
        }
        story.agent(&format!("Now move table {number}, and mind its keys"), json!({"outcome": "Moved."}));
    }
    let finished = told(&story, "new", Beginning::New);
    story.agent("And the last one", json!({"ended": "limit"}));
    let unfinished = told(&story, "new", Beginning::New);
    for brief in [&finished, &unfinished] {
        assert_has(brief, &[JOB, "table 399,", "left out; show s "], &[]);
    }
    assert_has(&unfinished, &["touch schema.sql", "ago: Copy, then switch."], &["Never mind"]);
    assert!(story.home.mcp().text("reclaim_context", json!({"session": "s"})).len() > 8000);
    assert!(finished.len() <= 4000 && (4000..=9000).contains(&unfinished.len()), "{finished}\n{unfinished}");
}

#[test]
fn work_shows_whole_where_it_began_and_in_each_repository_that_it_changed() {
    let mut story = story();
    let [parser, printer, untouched] =
        [story.checkout.clone(), story.home.repository("code/printer"), story.home.repository("code/docs")];
    let edited = [parser.join("lex.rs"), printer.join("print.rs")];
    let metadata = json!({"agent": "codex", "session": "s", "ended": "limit", "edited": edited});
    let above = story.home.path("code");
    story.home.store([event(
        story.time,
        "agent",
        "agent_turn",
        json!({"text": JOB, "path": above, "metadata": metadata}),
    )]);
    story.agent_ran("cargo test", 101, Some("lex.rs:3: boom"));
    for folder in [&above, &parser, &printer] {
        assert_has(
            &told_in(&story, folder, "new", Beginning::New),
            &[JOB, "lex.rs:3: boom", "print.rs"],
            &[],
        );
    }
    for folder in [&untouched, &story.home.path("")] {
        assert_eq!(told_in(&story, folder, "new", Beginning::New), "");
    }
}

#[test]
fn a_visitor_is_told_wherever_it_began_and_however_its_edits_were_stored() {
    for start in ["code", "code/parser-2", "code/parser/.trees/inner"] {
        // Version 0.3 listed the edits in the turn's own line. A turn that was killed has them only in its steps.
        for is_killed in [false, true] {
            let mut story = story();
            let parser = story.checkout.clone();
            // These names part in the middle of a letter's bytes.
            let others = ["code/è", "code/é"].map(|folder| story.home.repository(folder));
            let mut edited = Vec::from_iter(others.iter().map(|root| root.join("print.rs")));
            edited.push(parser.join("lex.rs"));
            let mut fields = json!({"text": JOB, "metadata": {"agent": "codex", "session": "visitor"}});
            if start == "code" {
                (fields["project"], fields["branch"], fields["worktree"]) = Default::default();
            } else {
                story.enter(start, "side");
            }
            fields["path"] = json!(story.home.path(start));
            if !is_killed {
                (fields["metadata"]["edited"], fields["metadata"]["ended"]) = (json!(edited), json!("limit"));
            }
            story.add("agent", "agent_turn", fields);
            if is_killed {
                // The steps come after the day was digested.
                story.home.run(&["projects"]);
                add_steps(
                    &story,
                    edited.iter().map(|path| json!({"kind": "edited", "path": path})).collect(),
                );
            }
            for root in [&parser, &others[1]] {
                let brief = told_in(&story, root, "new", Beginning::New);
                assert!(brief.contains(JOB), "from {start}, killed: {is_killed}, in {root:?}: {brief}");
            }
            assert_eq!(told_in(&story, &story.home.repository("code/parse"), "new", Beginning::New), "");
        }
    }
}

#[test]
fn work_in_a_nested_worktree_is_no_visit_and_hides_none() {
    let mut story = story();
    let parser = story.checkout.clone();
    story.enter("code/parser-2", "side");
    story.agent(JOB, json!({"ended": "limit", "edited": [parser.join("lex.rs")]}));
    story.enter("code/parser/.trees/inner", "inner");
    let edited = [story.checkout.join("lex.rs"), story.home.path("plan.md")];
    for _ in 0..70 {
        story.agent("Rename the gnu everywhere", json!({"ended": "limit", "edited": edited}));
    }
    assert_eq!(story.home.json(&["resume", parser.to_str().unwrap()])["stopped"]["sessions"][0], "side");
}

#[test]
fn what_fails_in_another_folder_is_told_while_that_exists_or_the_work_stopped_there() {
    let mut story = story();
    let [library, gone] = [story.home.repository("code/library"), story.home.path("code/gone")];
    let ran = |story: &mut Story, session: &str, folder: &Path, line: &str| {
        let metadata = json!({"agent": "codex", "session": session, "exit": 1});
        let name = folder.file_name().unwrap().to_str();
        let fields =
            json!({"text": line, "project": name, "worktree": folder, "path": folder, "metadata": metadata});
        story.add("agent", "agent_command", fields);
    };
    story.agent(JOB, json!({"outcome": "Begun."}));
    ran(&mut story, "s", &library, "cargo clippy");
    ran(&mut story, "s", &gone, "pytest");
    story.agent("Now the refunds", json!({}));
    ran(&mut story, "other", &library, "npm test");
    ran(&mut story, "s", &gone, "go vet\ngo test");
    let needed = ["library: cargo clippy", "gone: go vet; go test"];
    assert_has(&told(&story, "new", Beginning::New), &needed, &["pytest", "npm test"]);
}

#[test]
fn what_is_still_open_is_told_apart_from_what_is_older() {
    let mut story = story();
    story.agent("Use floats for it", json!({"ended": "interrupted"}));
    story.agent("Review the orders, with a helper", json!({"outcome": "Reviewed."}));
    add_steps(
        &story,
        json!([
            {"kind": "todos", "items": todo("Reread the index")},
            {"kind": "delegated", "name": "review", "text": "Read it all."},
            {"kind": "report", "name": "review", "text": "A finding. ".repeat(200)},
        ]),
    );
    let edited = [story.checkout.join("orders.go"), story.home.path("code/library/money.go")];
    story.agent(JOB, json!({"edited": edited}));
    story.branch = "orders";
    story.agent("Also mind the keys", json!({"session": "s", "todos": todo("Reread the index")}));
    let brief = told(&story, "new", Beginning::New);
    let needed = [
        &format!("user, still with no final reply: {JOB}"),
        "- user: Use floats",
        "to-do, from before that task: Reread",
        "it was on the branch orders; its last turn: show ",
        "money.go\n- also edited, here: orders.go",
    ];
    assert_has(&brief, &needed, &[]);
    assert!((1..30).contains(&brief.matches("A finding").count()), "{brief}");
}

#[test]
fn no_unfinished_session_is_left_out_in_silence() {
    let mut story = story();
    for number in 0..12 {
        story.agent(JOB, json!({"session": format!("job{number}"), "ended": "limit"}));
    }
    assert_eq!(told(&story, "new", Beginning::Cleared).matches("session job").count(), 12);
    assert_has(&told(&story, "new", Beginning::New), &["- 5 more are alive or unfinished"], &[]);
}
