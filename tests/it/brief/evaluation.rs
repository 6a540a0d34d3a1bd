//! The brief in the situations that a fresh agent may start in.

use office_recorder::report::{Answers, Records};
use serde_json::json;

use super::scenarios::SCENARIOS;
use super::story::Story;
use crate::support::{Client, minutes_ago};

#[test]
fn the_brief_has_every_needed_fact_and_no_forbidden_one() {
    for scenario in SCENARIOS {
        let mut story = Story::from(minutes_ago(6 * 60));
        (scenario.tell)(&mut story);
        let mut client = Client::connect(story.home.recorder(&["mcp"]).current_dir(&story.checkout));
        for (text, budget) in [(client.text("reclaim_context", json!({})), 9000), (story.at_start(), 9000)] {
            let missing = scenario.needed.iter().find(|fact| !text.contains(**fact));
            let leaked = scenario.forbidden.iter().find(|fact| text.contains(**fact));
            assert_eq!((missing, leaked), (None, None), "{}:\n{text}", scenario.name);
            assert!(text.len() <= budget, "{}:\n{text}", scenario.name);
        }
    }
}

#[test]
fn a_start_hook_that_runs_out_of_time_to_index_tells_what_it_has() {
    let mut story = Story::from(minutes_ago(30 * 24 * 60));
    story.note("decision", "Long ago").wait(30 * 24 * 60 - 60).checkpoint("Stable", "Ship");
    story.home.run(&["recent", "--since", "1d"]);
    let answers = Answers::new(story.home.config());
    answers.history.index_until(std::time::Instant::now());
    let records = Records { folder: story.checkout.clone(), ..answers.records() };
    let brief = super::story::at_start(&records).unwrap();
    assert!(
        brief.contains("next step: Ship")
            && brief.contains("still being indexed")
            && !brief.contains("Long ago"),
        "{brief}"
    );
}

#[test]
fn a_long_run_of_commits_is_not_retold() {
    let mut story = Story::from(minutes_ago(600));
    (0..40).for_each(|n| _ = story.commit(&format!("Change {n}")));
    assert_eq!(story.home.run(&["resume", "parser"]).matches("Change ").count(), 10);
    story.wait(1).checkpoint("Stable", "Ship").command("office-recorder status", 0);
    let brief = story.home.run(&["resume", "parser"]);
    assert!(brief.matches("Change ").count() == 3 && !brief.contains("status"), "{brief}");
}

#[test]
fn a_query_puts_its_matches_first_and_no_project_lists_the_active_ones() {
    let mut story = Story::from(minutes_ago(600));
    story.note("note", "The driver stalls on resume").checkpoint("Stable", "Ship").edit(&["a.rs"], 400);
    let mut client = story.home.mcp();
    let brief = client.text("reclaim_context", json!({"project": "PARSER", "query": "driver"}));
    assert!(
        brief.find("driver stalls").unwrap() < brief.find("next step: Ship").unwrap()
            && brief.contains("Git now"),
        "{brief}"
    );
    assert!(client.text("reclaim_context", json!({})).contains("\nparser "));
    assert_eq!(
        client.json("reclaim_context", json!({"project": story.checkout}))["checkpoint"]["text"],
        "Stable"
    );
}
