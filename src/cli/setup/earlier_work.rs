//! The offer to bring in the histories that are on this machine, so that the first brief already knows last week.

use std::path::PathBuf;

use anyhow::Result;

use super::Args;
use crate::cli::import::{self, Kind};
use crate::cli::{confirm, say};
use crate::clients::Client;
use crate::config::Config;
use crate::paths;
use crate::report::page::{HEADING, NOTABLE};
use crate::setup::Part;
use crate::sources::import::{atuin, transcripts};
use crate::text::one_line;

pub fn offer(args: &Args, config: &Config, can_ask: bool) -> Result<()> {
    let found = find(&args.client);
    if found.is_empty() {
        return Ok(());
    }
    say(format!("\n{HEADING}{}{HEADING:#}", Part::Import.title()))?;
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
fn find(named: &[String]) -> Vec<(&'static str, Kind, PathBuf)> {
    let history =
        |client: &'static Client| Some((client.name, Kind::Transcripts(client), transcripts::find(client)?));
    let mut found: Vec<_> = Client::among(named).filter_map(history).collect();
    if named.is_empty() {
        found.extend(atuin::find().map(|file| ("atuin", Kind::Atuin, file)));
    }
    found
}
