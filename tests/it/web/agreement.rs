//! On random histories, the page says what the command line says.

use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Ui, assert_holds, main_text};
use crate::support::{self, Sandbox, seeded};

const WEEK: &str = "2026-09-07..2026-09-13";
const WORDS: [&str; 3] = ["lexer", "invoice", "lexicon"];
const KEYS: [&str; 7] = ["project", "customer", "day", "branch", "ticket", "app", "agent"];
const PROJECTS: [&str; 2] = ["parser", "shop"];

/// A checkout's project, folder and branch.
type Place = (&'static str, PathBuf, String);

/// `parser` has seven worktrees, one that was removed and a second clone. A rule makes `shop` of two repositories.
fn with_checkouts() -> (Sandbox, Vec<Place>) {
    let sandbox = Sandbox::new();
    let [main, front, back] = ["parser", "front", "back"].map(|name| {
        let root = sandbox.repository(&format!("code/{name}"));
        sandbox.commit(&root, name, name);
        root
    });
    let mut places = vec![("parser", main.clone(), "main".to_owned())];
    for number in 1..=6 {
        let (root, branch) = (sandbox.path(&format!("code/parser-{number}")), format!("ABC-{number}-work"));
        sandbox.git(&main, &["worktree", "add", "-q", "-b", &branch, root.to_str().unwrap()]);
        places.push(("parser", root, branch));
    }
    let clone = sandbox.path("code/again/parser");
    sandbox.git(&main, &["clone", "-q", ".", clone.to_str().unwrap()]);
    sandbox.write("code/parser-2/draft.rs", "");
    sandbox.settings(json!({
        "watchRoots": ["~/code"],
        "projectRules": [{"name": "shop", "paths": [front, back]}],
        "customers": [{"name": "Acme", "projects": ["shop"], "rate": 95.5, "currency": "EUR"}],
    }));
    places.extend([
        ("parser", clone, "main".to_owned()),
        ("parser", sandbox.path("code/parser-removed"), "removed".to_owned()),
        ("shop", front, "main".to_owned()),
        ("shop", back, "main".to_owned()),
    ]);
    (sandbox, places)
}

/// One piece of work in each five hours of the week: where, for how many seconds, with which word, and of what sort.
type Piece = (usize, i64, usize, u8);

fn events(pieces: &[Piece], places: &[Place]) -> Vec<Value> {
    let monday: jiff::Timestamp = "2026-09-07T01:00:00Z".parse().unwrap();
    let mut events = Vec::new();
    for (index, &(place, seconds, word, sort)) in pieces.iter().enumerate() {
        let (project, worktree, branch) = &places[place % places.len()];
        let at = |second| monday + jiff::SignedDuration::from_secs(index as i64 * 5 * 3600 + second);
        let mut add = |second, source, kind, metadata: Value| {
            let text = format!("{} {index}", WORDS[word]);
            let fields = json!({"project": project, "worktree": worktree, "branch": branch, "text": text, "metadata": metadata});
            events.push(support::event(at(second), source, kind, fields));
        };
        for second in (0..seconds).step_by(60).chain([seconds]) {
            match sort {
                0 => add(second, "shell", "command", json!({"exit": 0})),
                _ => add(second, "window", "window_focus", json!({"process": WORDS[word]})),
            }
        }
        match sort {
            1 => add(5, "cli", "time_entry", json!({"end": at(seconds + 600)})),
            2.. => add(seconds + 1, "cli", "checkpoint", json!({"next_step": format!("Step {index}.")})),
            _ => {}
        }
    }
    events
}

fn all_of(pattern: &str, text: &str) -> Vec<String> {
    regex::Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn hours_agree(sandbox: &Sandbox, ui: &Ui, by: &str, step: Option<&str>) {
    const LENGTH: &str = r"(\d+h \d\dm|\d+[ms])";
    let mut flags = vec!["time", WEEK, "--by", by];
    flags.extend(step.iter().flat_map(|step| ["--round-up", step]));
    let round = step.map(|step| format!("up+{step}")).unwrap_or_default();
    let sheet = ui.page(&format!("timesheet?period={WEEK}&by={by}&round={round}"));
    let report = sandbox.run(&flags);
    // The command line has the total first, and the page has it last.
    let mut lengths = all_of(&format!(r"(?m)(?:Total: |^\S.*?  ){LENGTH}"), &report);
    lengths.rotate_left(1);
    assert_eq!(all_of(&format!(r#"data-name="time">{LENGTH}</td>"#), &sheet), lengths, "{report}");
    let mut amounts = all_of(r"([\d.]+ EUR)", &report);
    let first = amounts.len().min(1);
    amounts.rotate_left(first);
    assert_eq!(all_of(r">([\d.]+ EUR)<", &sheet), amounts, "{report}");
    assert_eq!(
        all_of(r"\(([^()]* (?:estimated|entered))\)", &sheet),
        all_of(r"\(([^()]* (?:estimated|entered))\)", &report)
    );

    let week = ui.page("week?date=2026-09-07");
    let by_day = sandbox.run(&["time", WEEK, "--by", "day"]);
    let columns = all_of(&format!(r#"class="total"[^>]*>{LENGTH}<"#), &week);
    assert_eq!(columns, all_of(&format!(r"(?m)^2026-\S+ +{LENGTH}"), &by_day));
    assert_eq!(all_of("Active time</dt><dd>(.*?)<", &week), all_of(&format!("Total: {LENGTH}"), &by_day));
}

fn searches_agree(sandbox: &Sandbox, ui: &Ui) {
    for (word, project) in [("lex", "parser"), ("invoice", "shop"), ("ico", "parser")] {
        let found =
            sandbox.json(&["search", word, "--project", project, "--period", WEEK, "--limit", "1000"]);
        let page = ui.get(&format!("search?q={word}&project={project}&period={WEEK}&order=newest")).body;
        let total = found["events"].as_array().unwrap().len().to_string();
        assert_eq!(all_of(r#"id="summary">(?:.* of )?(\d+) event"#, &page), [total], "{word}");
    }
}

fn next_steps_agree(sandbox: &Sandbox, ui: &Ui) {
    let ends = sandbox.json(&["resume"]);
    let ends = ends["loose_ends"].as_array().unwrap();
    let page = ui.page("projects?git=now");
    let listed = Vec::from_iter(page.split("<li><div class=\"about\">").skip(1));
    assert_eq!(listed.len(), ends.len());
    for (end, listed) in ends.iter().zip(listed) {
        assert_holds(
            listed,
            &[&end["worktree"].as_str().unwrap().replace(sandbox.path("code").to_str().unwrap(), "~/code")],
        );
        assert_eq!(all_of(r"(Step \d+\.)", listed), Vec::from_iter(end["next_step"].as_str()));
        assert_eq!(listed.contains("uncommitted"), end["uncommitted"] != 0);
    }

    let step_of = |target: &str| {
        let brief = sandbox.json(&["resume", target]);
        Vec::from_iter(brief["checkpoint"]["metadata"]["next_step"].as_str().map(String::from))
    };
    for project in PROJECTS {
        let page = ui.page(&format!("project?project={project}"));
        let mut shown = Vec::new();
        for (index, card) in page.split("<h2>Where you left off").skip(1).enumerate() {
            let leading = all_of(r#"class="brief leading">(.*?)</div>"#, card).concat();
            let steps = all_of(r"(Step \d+\.)", &leading);
            let folder = all_of("^ in (.*?)<", card).pop();
            if index == 0 {
                assert_eq!(steps, step_of(project), "{project}");
            }
            if let Some(folder) = folder {
                assert_eq!(steps, step_of(&folder), "{folder}");
                assert!(index == 0 || !card.contains("Nothing has been recorded"), "{folder}");
                shown.push(folder);
            }
        }
        // No checkout with a loose end is missing, and those with a card are the latest.
        let own = ends.iter().filter(|end| end["project"] == project && end["next_step"].is_string());
        let name = |end: &Value| end["worktree"].as_str().unwrap().split_once("/code/").unwrap().1.to_owned();
        let folders = Vec::from_iter(own.map(|end| format!("~/code/{}", name(end))));
        assert!(folders.iter().all(|folder| main_text(&page).contains(&format!("{folder} "))), "{folders:?}");
        assert!(folders.iter().is_sorted_by_key(|folder| !shown.contains(folder)), "{folders:?} {shown:?}");
    }
}

#[test]
fn the_page_and_the_command_line_agree_on_hours_searches_and_next_steps() {
    let (sandbox, places) = with_checkouts();
    let ui = Ui::start(&sandbox);
    let pieces = prop::collection::vec((0..places.len(), 61..1500i64, 0..WORDS.len(), 0..5u8), 4..32);
    let by = prop::sample::subsequence(&KEYS[..], 1..4).prop_shuffle();
    let step = prop::option::of(prop::sample::select(&["6m", "15m"][..]));
    let config = ProptestConfig { max_shrink_iters: 0, ..seeded(6) };
    proptest!(config, |(pieces in pieces, by in by, step in step)| {
        std::fs::remove_dir_all(sandbox.data_dir().join("events")).ok();
        sandbox.store(events(&pieces, &places));
        hours_agree(&sandbox, &ui, &by.join(","), step);
        searches_agree(&sandbox, &ui);
        next_steps_agree(&sandbox, &ui);
    });
}
