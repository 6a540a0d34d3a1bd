//! What `setup` asks on a terminal, and what it does with each answer.
//!
//! What gives away more of the user's privacy needs a typed yes.

use std::path::Path;

use anyhow::Result;

use crate::cli::{confirm, prompt, say};
use crate::config::Config;
use crate::setup::{self, Journal, Step};
use crate::text::one_line;
use crate::worklog::Options;

const HEADING_BYTES: usize = 80;

pub fn notes_folder(config: &Config, journal: &mut Journal) -> Result<()> {
    while let Some(answer) =
        prompt("Folder of your daily notes, where finished work is ticked off (Enter for none):")?
    {
        // A file manager's "copy as path" adds quotes.
        match answer.trim_matches(['"', '\'']) {
            "" => break,
            folder => match setup::daily_note(config, Path::new(folder)) {
                Ok(step) => return step.apply(journal),
                Err(error) => eprintln!("{error:#}"),
            },
        }
    }
    Ok(())
}

/// Finished work goes to a note's first checklist, which is wrong where that is one of habits.
pub fn notes_heading(mut config: Config, can_ask: bool) -> Result<()> {
    const PROBLEM: &str =
        "The first checklist in your daily note looks like habits, and finished work would go there.";
    // `doctor` says what is wrong with a note that cannot be read.
    let headings =
        config.notes(&Options::default()).and_then(|notes| notes.headings_to_offer()).unwrap_or_default();
    let Some(best) = headings.first() else { return Ok(()) };
    let shown = one_line(best, HEADING_BYTES);
    if !can_ask {
        return say(format!(
            "{PROBLEM} Set worklog.heading, for example to \"{shown}\", or run setup on a terminal."
        ));
    }
    match prompt(&format!("{PROBLEM}\nHeading for finished work [{shown}]:"))?.as_deref() {
        None => Ok(()),
        Some("") => config.save(&["worklog", "heading"], best.as_str()),
        Some(heading) => config.save(&["worklog", "heading"], heading),
    }
}

pub fn tools(steps: &[Step], journal: &mut Journal) -> Result<()> {
    let needed: Vec<_> = steps.iter().filter(|step| matches!(step.change(journal), Ok(Some(_)))).collect();
    if needed.is_empty() {
        return Ok(());
    }
    let clients: Vec<_> = needed.iter().map(|step| step.owner).collect();
    let question = format!(
        "Let our tools run without a prompt in {}? Any agent there could then read your history unasked.",
        clients.join(", ")
    );
    if confirm(&question, false)? { needed.iter().try_for_each(|step| step.apply(journal)) } else { Ok(()) }
}

pub fn browser_history(config: &Config) -> Result<()> {
    let question = "Keep the titles of pages in Chrome, Edge and their kin? A title is kept only if the browser's \
        own history has it, so private windows stay out, and no address is stored.";
    if confirm(question, false)? { config.save(&["browserHistory"], true) } else { Ok(()) }
}
