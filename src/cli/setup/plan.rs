//! The changes that `setup` would make: showing them, and making those that the user takes.

use anyhow::Result;
use clap::ValueEnum;

use crate::cli::{confirm, say};
use crate::report::page::{BAD, GOOD, HEADING, QUIET};
use crate::setup::{Journal, Part, Step};
use crate::text::{count, one_line};

pub struct SetupPlan<'a> {
    /// Grouped by part.
    pub changes: Vec<&'a Step>,
    pub left_alone: usize,
}

impl<'a> SetupPlan<'a> {
    pub fn show(steps: &'a [Step], journal: &Journal) -> Result<Self> {
        let mut plan = Self { changes: Vec::new(), left_alone: 0 };
        for &part in Part::value_variants() {
            let mut rows = String::new();
            for step in steps.iter().filter(|step| step.part == part) {
                let (style, verb) = match step.change(journal) {
                    Ok(Some(verb)) => {
                        plan.changes.push(step);
                        (GOOD, verb)
                    }
                    Ok(None) if step.is_wanted() => (QUIET, "keep"),
                    Ok(None) => continue,
                    Err(error) => {
                        plan.leave_alone(step, &error);
                        continue;
                    }
                };
                rows += &format!(
                    "  {style}{verb:<7}{style:#}{:<16}{}\n",
                    step.owner,
                    one_line(&step.place(), 1000)
                );
            }
            if !rows.is_empty() {
                say(format!("{HEADING}{}{HEADING:#}\n{rows}", part.title()))?;
            }
        }
        Ok(plan)
    }

    /// Returns the steps that were applied. One that fails does not stop the others.
    pub fn carry_out(&mut self, journal: &mut Journal, ask_first: bool) -> Result<Vec<&'a Step>> {
        let mut done = Vec::new();
        for part in std::mem::take(&mut self.changes).chunk_by(|a, b| a.part == b.part) {
            if ask_first
                && !confirm(
                    &format!("{}: make {}?", part[0].part.title(), count(part.len(), "change")),
                    true,
                )?
            {
                continue;
            }
            for &step in part {
                match step.apply(journal) {
                    Ok(()) => done.push(step),
                    Err(error) => self.leave_alone(step, &error),
                }
            }
        }
        Ok(done)
    }

    fn leave_alone(&mut self, step: &Step, error: &anyhow::Error) {
        let message = one_line(&format!("{} is left alone: {error:#}", step.place()), 1000);
        anstream::eprintln!("{BAD}{}:{BAD:#} {message}", step.owner);
        self.left_alone += 1;
    }
}
