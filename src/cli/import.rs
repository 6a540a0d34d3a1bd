//! `import`: brings in commits, transcripts and other programs' history.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::waiting::TICK;
use crate::clients::{self, Client};
use crate::config::{Config, Places};
use crate::paths;
use crate::recorder::Recorder;
use crate::report::page::NOTABLE;
use crate::sources::import::{Intake, activitywatch, atuin, git, transcripts};
use crate::text::{count, one_line};

#[derive(clap::Args)]
pub struct Args {
    /// Whose history it is
    #[arg(ignore_case = true)]
    kind: ImportKind,
    /// The file or folder to read
    path: PathBuf,
}

#[derive(Clone, Copy)]
pub enum ImportKind {
    Git,
    Activitywatch,
    Atuin,
    Transcripts(&'static Client),
}

impl ValueEnum for ImportKind {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<ImportKind>> = LazyLock::new(|| {
            let clients = clients::ALL.iter().filter(|client| client.transcripts.is_some());
            let clients = clients.map(|client| ImportKind::Transcripts(client));
            [ImportKind::Git, ImportKind::Activitywatch, ImportKind::Atuin]
                .into_iter()
                .chain(clients)
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let value = PossibleValue::new;
        Some(match self {
            Self::Git => value("git").help("Your own commits in a repository, or in a folder of them"),
            Self::Activitywatch => {
                value("activitywatch").help("Windows and time, from a JSON export of all buckets")
            }
            Self::Atuin => value("atuin").help("Commands, from history.db, ~/.atuin or ~/.local/share/atuin"),
            Self::Transcripts(client) => value(client.name)
                .help(format!("Turns and commands, from {}", client.transcripts.as_ref()?.examples)),
        })
    }
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    super::say(bring_in(args.kind, &paths::absolute(&args.path), &super::load(places)?)?)
}

/// Imports with a progress bar, and returns a sentence on what came of it.
pub fn bring_in(kind: ImportKind, path: &Path, config: &Config) -> Result<String> {
    std::fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
    // It draws on a terminal only.
    let progress = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{spinner} {msg} {wide_bar} {percent}%")?)
        .with_finish(ProgressFinish::AndClear);
    // Its position stands still during a search for files, one large repository or a wait for the lock.
    progress.enable_steady_tick(TICK);
    let mut recorder = Recorder::new(config);
    super::finish_earlier_forgetting(&mut recorder);
    let mut intake = Intake::new(recorder, progress)?;
    let noun = match kind {
        ImportKind::Git => git::import(path, config, &mut intake).map(|()| "commit"),
        ImportKind::Activitywatch => activitywatch::import(path, config, &mut intake).map(|()| "event"),
        ImportKind::Atuin => atuin::import(path, &mut intake).map(|()| "command"),
        ImportKind::Transcripts(client) => transcripts::import(client, path, &mut intake).map(|()| "turn"),
    }?;
    let counts = intake.finish()?;
    for problem in &counts.problems {
        anstream::eprintln!("{NOTABLE}warning:{NOTABLE:#} {}", one_line(problem, 500));
    }
    let commands = counts.new_commands;
    let mut new = count(counts.new - commands, &format!("new {noun}"));
    if commands > 0 {
        new = format!("{new} and {}", count(commands, "command"));
    }
    let skipped = match kind {
        // Git is asked only for the commits that are wanted, and they are not counted.
        ImportKind::Git => String::new(),
        _ => format!("{} already there or left out, ", counts.skipped),
    };
    let unfilled = if counts.left_unfilled {
        format!(
            "\nSome {noun}s that an earlier version stored are not filled in: the rest may hold words that you forgot."
        )
    } else {
        String::new()
    };
    Ok(format!("Imported {new}; {skipped}{} unreadable.{unfilled}", counts.unreadable))
}
