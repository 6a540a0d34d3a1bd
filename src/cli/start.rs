//! `start` and `stop`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::waiting::{READING, with_spinner};
use super::{load, say};
use crate::config::{Config, Places, data_folder};
use crate::git::Checkout;
use crate::recorder::{Recorder, skip_list};
use crate::report::page::{HEADING, NOTABLE, PLAIN, Page, QUIET};
use crate::report::status::Status;
use crate::report::{Answers, Audience, Records, Report, Request, projects};
use crate::sources::git::{Pass, Repository};
use crate::store::Store;
use crate::store::liveness::{SourceState, daemon_status};
use crate::text::{count, one_line};
use crate::{daemon, fs, paths, sources};

const PROJECTS_SHOWN: usize = 10;
const LINE_BYTES: usize = 600;
/// How much of a repository's name fits beside the progress bar.
const NAME_BYTES: usize = 40;
const NEXT: [(&str, &str); 5] = [
    ("setup", "connect your assistant and your shell, and start at login"),
    ("import git FOLDER", "bring in your commits of more than 90 days ago"),
    ("resume PROJECT", "see where you left off"),
    ("diary", "read your last days"),
    ("ui", "open the timeline"),
];

#[derive(clap::Args)]
pub struct Args {
    /// Folders to watch, added to the saved ones [default: those, else the current repository]
    #[arg(value_name = "ROOT")]
    roots: Vec<PathBuf>,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    if let Some(file) = places.named_file().filter(|file| !file.exists()) {
        data_folder::check_owner(&file)?;
        fs::replace(&file, b"{}\n")?;
    }
    let config = Config::load(places)?;
    let roots = if args.roots.is_empty() && config.settings.watch_roots.is_empty() {
        vec![choose_root()?]
    } else {
        args.roots
    };
    let roots: Vec<_> = roots.iter().map(|root| paths::absolute(root)).collect();
    if let Some(root) = roots.iter().find(|root| !root.is_dir()) {
        bail!("{} is not a folder; for example: office-recorder start ~/code", root.display());
    }
    Store::new(&config).create()?;
    config.add_roots(&roots)?;
    let config = load(places)?;
    // An older build must not write to the data folder while this one brings it up to date.
    let store = Store::new(&config);
    if daemon_status(&store).is_some_and(|status| status.is_other_build()) && daemon::stop(&store)? {
        say("The program was replaced, so its daemon is being restarted.")?;
    }
    let mut recorder = Recorder::new(&config);
    recorder.resume()?;
    super::finish_earlier_forgetting(&mut recorder);
    let commits = catch_up(&config)?;
    with_spinner("Starting to watch", || daemon::start(&config))?;
    let answers = Answers::new(config);
    let records = answers.records();
    say(with_spinner(READING, || records.answer(|| summary(&records, commits)))?)
}

pub fn stop(places: &Places) -> Result<()> {
    // Stopping must work while the settings are broken.
    let config = Config::load_or_last_good(places)
        .or_else(|error| Config::without_settings(places).map_err(|_| error))?;
    data_folder::check_owner(&config.data_dir)?;
    if data_folder::is_erased(&config.data_dir) {
        let folder = config.data_dir.display();
        return say(format!("Nothing is being recorded: {folder} {}.", data_folder::DELETED));
    }
    // The daemon is stopped even if a full disk or a held lock keeps the hooks from being silenced.
    let silenced = Recorder::new(&config).stop();
    data_folder::mark_as_used(&config.data_dir);
    let was_running = with_spinner("Stopping", || daemon::stop(&Store::new(&config)))?;
    silenced.context("the daemon is stopped, but the hooks still record")?;
    say("Stopped recording. The hooks are silent too, until `office-recorder start`.")?;
    if !was_running {
        say("The daemon was not running.")?;
    }
    Ok(())
}

fn choose_root() -> Result<PathBuf> {
    let here = Checkout::containing(&paths::absolute(Path::new(".")));
    // A repository of dotfiles would make the whole home the root.
    if let Some(checkout) = here.filter(|checkout| !paths::is_home(&checkout.root)) {
        return Ok(checkout.root);
    }
    let answer = if std::io::stdin().is_terminal() {
        super::prompt("Which folder holds your code?")?.unwrap_or_default()
    } else {
        String::new()
    };
    ensure!(
        !answer.is_empty(),
        "name the folder that holds your code; for example: office-recorder start ~/code"
    );
    Ok(answer.trim_matches(['"', '\'']).into())
}

/// Brings in the user's recent commits, and returns how many were new.
fn catch_up(config: &Config) -> Result<usize> {
    let skip = skip_list(config);
    let mut repositories = sources::git::discover(config, skip.clone()).repositories;
    let bar = ProgressBar::new(repositories.len() as u64)
        .with_style(ProgressStyle::with_template("Reading your commits {bar:30} {pos}/{len} {msg}")?);
    let scan = |mut pass: Pass, repository: &mut Repository| {
        bar.set_message(one_line(&paths::name(&repository.checkout.root), NAME_BYTES));
        // The daemon meets the same failure, and the summary shows it.
        let _ = repository.scan(&mut pass, true);
        bar.inc(1);
        pass
    };
    let passes = repositories.par_iter_mut().fold(|| Pass::new(config, skip.clone()), scan);
    let pass = passes.reduce_with(Pass::followed_by);
    bar.finish_and_clear();
    let Some(mut pass) = pass else { return Ok(0) };
    let mut recorder = Recorder::new(config);
    let Ok(commits) = recorder.submit(std::mem::take(&mut pass.commits)) else { return Ok(0) };
    // What a pause has kept out must be found again after it.
    if recorder.submit(std::mem::take(&mut pass.others)).is_ok() && !recorder.gate().is_paused() {
        let _ = pass.remember();
    }
    Ok(commits)
}

fn summary(records: &Records, commits: usize) -> Result<String> {
    let voice = &records.voice(Audience::Person);
    let projects = projects::known(records)?;
    let roots = &records.config().settings.watch_roots;
    let status = Status::gather(records, &Request::default(), voice)?;

    let mut page = Page::new(voice);
    page.styled(HEADING, format!("Recording {}.", projects::shown_folders(voice, roots)));
    let [found, commits] = [count(projects.len(), "project"), count(commits, "new commit")];
    page.line(format!("Found {found}, and brought in {commits} of yours."));
    page.line("");
    projects::write(voice, &mut page, &projects[..projects.len().min(PROJECTS_SHOWN)]);
    if status.paused {
        page.styled(NOTABLE, "Recording is paused until `office-recorder unpause`.");
    }
    for (name, health) in &status.sources {
        if health.state == SourceState::Failing {
            page.styled(NOTABLE, format!("{name}: {}", voice.show(&health.detail, LINE_BYTES)));
        }
    }
    page.heading("Next:");
    page.table(&NEXT.map(|(command, purpose)| {
        [(PLAIN, format!("office-recorder {command}")), (QUIET, purpose.to_owned())]
    }));
    Ok(page.finish())
}
