//! `reclassify`.

use std::io::IsTerminal;

use anyhow::Result;

use super::say;
use super::waiting::with_day_bar;
use crate::config::{Config, Places};
use crate::query::NO_PROJECT;
use crate::recorder::reclassify::Moves;
use crate::recorder::{Recorder, skip_list};
use crate::report::describe::NAME_BYTES;
use crate::sources::git::discover;
use crate::text::{count, one_line};

#[derive(clap::Args)]
pub struct Args {
    /// Only show what would change
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Do not ask, even on a terminal
    #[arg(long)]
    yes: bool,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let config = super::load(places)?;
    let mut recorder = Recorder::new(&config);
    learn_projects(&config, &mut recorder);

    let asks = !args.dry_run && !args.yes && std::io::stdin().is_terminal();
    let mut moves = pass(&mut recorder, !args.dry_run && !asks)?;
    if moves.is_empty() {
        return say("Every stored event already follows today's rules.");
    }
    let name = |project: &Option<String>| one_line(project.as_deref().unwrap_or(NO_PROJECT), NAME_BYTES);
    for ((from, to), events) in &moves {
        say(format!("{} → {}: {}", name(from), name(to), count(*events, "event")))?;
    }
    if args.dry_run || asks && !super::confirm(&format!("Reclassify {}?", total(&moves)), false)? {
        return say("Nothing was changed.");
    }
    if asks {
        moves = pass(&mut recorder, true)?;
    }
    say(format!("Reclassified {}.", total(&moves)))
}

/// A root may have been added by hand, and a title can name only a project that is known.
fn learn_projects(config: &Config, recorder: &mut Recorder) {
    let repositories = discover(config, skip_list(config)).repositories;
    let mut folders: Vec<_> =
        repositories.iter().map(|repository| repository.checkout.root.clone()).collect();
    for root in &config.settings.watch_roots {
        folders.extend(crate::fs::children(root));
    }
    folders.retain(|folder| !recorder.gate().hides_path(folder));
    for folder in folders {
        recorder.projects.place(&folder);
    }
}

fn pass(recorder: &mut Recorder, apply: bool) -> Result<Moves> {
    with_day_bar(|progress| recorder.reclassify(apply, progress))
}

fn total(moves: &Moves) -> String {
    count(moves.values().sum(), "event")
}
