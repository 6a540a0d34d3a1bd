//! What `setup` asks on a terminal, and what it does with each answer.
//!
//! What gives away more of the user's privacy needs a typed yes.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Args;
use crate::cli::import::{self, ImportKind};
use crate::cli::{confirm, prompt, say};
use crate::clients::Client;
use crate::config::Config;
use crate::paths;
use crate::report::page::{HEADING, NOTABLE};
use crate::setup::{self, Journal, SetupPart, SetupStep};
use crate::sources::import::{atuin, transcripts};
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

pub fn tools(steps: &[SetupStep], journal: &mut Journal) -> Result<()> {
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

/// Offers the histories that are on this machine, so that the first brief already knows last week.
pub fn earlier_work(args: &Args, config: &Config, can_ask: bool) -> Result<()> {
    let found = histories(&args.client);
    if found.is_empty() {
        return Ok(());
    }
    say(format!("\n{HEADING}{}{HEADING:#}", SetupPart::Import.title()))?;
    for (name, _, place) in &found {
        say(format!("  import {name:<16}{}", one_line(&paths::display(place), 1000)))?;
    }
    let is_wanted =
        if can_ask { confirm("Bring in what these hold?", true)? } else { args.yes && !args.dry_run };
    if !is_wanted {
        return say("Nothing was imported; `office-recorder import` can do it later.\n");
    }
    // The wiring is done by now, and a history that cannot be read is no reason to call it a failure.
    for (name, kind, place) in found {
        match import::bring_in(kind, &place, config) {
            Ok(summary) => say(format!("{name}: {summary}"))?,
            Err(error) => {
                anstream::eprintln!("{NOTABLE}{name}:{NOTABLE:#} {}", one_line(&format!("{error:#}"), 1000))
            }
        }
    }
    say("")
}

/// Of the named clients, or else of all clients and of Atuin.
fn histories(named: &[String]) -> Vec<(&'static str, ImportKind, PathBuf)> {
    let history = |client: &'static Client| {
        Some((client.name, ImportKind::Transcripts(client), transcripts::find(client)?))
    };
    let mut found: Vec<_> = Client::among(named).filter_map(history).collect();
    if named.is_empty() {
        found.extend(atuin::find().map(|file| ("atuin", ImportKind::Atuin, file)));
    }
    found
}
