//! Seeded working days whose truth is known, put through the real recorder and scored second by second.

mod machine;
mod person;

use office_recorder::event::Event;
use office_recorder::query::{Filter, NO_PROJECT, time};
use office_recorder::recorder::Recorder;
use office_recorder::store::History;
use serde_json::json;

use self::machine::{Machine, Setting, at};
use self::person::{EXCLUDED, PROJECTS, Person};
use crate::support::Sandbox;

/// In seconds.
#[derive(Default)]
struct Score {
    /// On the projects that are not excluded.
    worked: u32,
    right: u32,
    /// Billed to one customer while the person worked for another, or on the excluded project.
    wrong_customer: u32,
    /// Billed during mail, a call or a break.
    not_worked: u32,
}

fn customer(project: &str) -> &str {
    if matches!(project, "portal" | "billing") { "Acme" } else { project }
}

impl Score {
    fn add_day(&mut self, setting: Setting, seed: u8) {
        let home = Sandbox::new();
        let code = home.path("code").display().to_string();
        let rules =
            PROJECTS.map(|name| json!({"name": name, "paths": [home.repository(&format!("code/{name}"))]}));
        home.settings(
            json!({"projectRules": rules[..3], "exclude": {"paths": [format!("{code}/{EXCLUDED}")]}}),
        );
        let Person { mut machine, truth, .. } = Person::live_a_day(seed, Machine::new(setting, code));
        machine.events.sort_by_key(|(second, _)| *second);
        let events =
            machine.events.iter().map(|(_, event)| Event::parse(event.to_string().as_bytes()).unwrap());
        let mut recorder = Recorder::new(&home.config());
        recorder.record(events.collect()).unwrap();

        let mut counted = vec![None; 2 * truth.len()];
        let stints = time::stints(&History::new(recorder.store.clone()), &Filter::default()).unwrap();
        for stint in stints.iter().filter(|stint| stint.project != NO_PROJECT) {
            let second = |millis: i64| ((millis - at(0).as_millisecond()) / 1000).max(0) as usize;
            counted[second(stint.start)..second(stint.end)].fill(Some(stint.project.as_str()));
        }
        for (second, counted) in counted.into_iter().enumerate() {
            let meant = truth.get(second).copied().flatten();
            self.worked += u32::from(meant.is_some_and(|meant| meant != EXCLUDED));
            match (meant, counted) {
                (Some(meant), Some(counted)) if meant == counted => self.right += 1,
                (Some(meant), Some(counted)) if customer(meant) != customer(counted) => {
                    self.wrong_customer += 1
                }
                (None, Some(_)) => self.not_worked += 1,
                _ => {}
            }
        }
    }
}

/// Each setting, with the least percentage that must be right and the most that may go to a wrong customer.
const BOUNDS: [(Setting, f64, f64); 3] =
    [(Setting::Desktop, 97.0, 1.0), (Setting::Terminals, 90.0, 3.0), (Setting::HooksOnly, 90.0, 3.0)];

fn score(seeds: std::ops::Range<u8>) {
    let holds = BOUNDS.map(|(setting, least_right, most_wrong)| {
        let mut score = Score::default();
        seeds.clone().for_each(|seed| score.add_day(setting, seed));
        let [right, wrong, not_worked] = [score.right, score.wrong_customer, score.not_worked]
            .map(|seconds| 100.0 * f64::from(seconds) / f64::from(score.worked));
        println!(
            "{setting:?}: {right:.2}% right, {wrong:.2}% to a wrong customer, {not_worked:.2}% not worked"
        );
        right >= least_right && wrong <= most_wrong
    });
    assert_eq!(holds, [true; 3]);
}

#[test]
fn simulated_days_go_to_the_right_projects() {
    score(0..30);
}

/// No constant of the rule was chosen on these.
#[test]
#[ignore = "takes a minute"]
fn slow_other_simulated_days_go_to_the_right_projects() {
    score(100..160);
}
