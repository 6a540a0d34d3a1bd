//! `setup`: shows what it would change, asks, and does it.

mod questions;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;

use super::{confirm, load, say};
use crate::config::{Config, Places};
use crate::report::page::{BAD, GOOD, HEADING, QUIET};
use crate::setup::{self, Invocation, Journal, SetupPart, SetupStep, StepState, clients};
use crate::store::Store;
use crate::store::liveness::daemon_status;
use crate::text::{count, one_line};

#[derive(clap::Args)]
pub struct Args {
    /// Only this client's server and hooks, even if it is not found; may be repeated
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = PossibleValuesParser::new(clients::names()))]
    client: Vec<String>,
    /// Leave this part alone; may be repeated
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    skip: Vec<SetupPart>,
    /// The folder of your daily notes
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["remove", "print"])]
    notes: Option<PathBuf>,
    /// Let agents call our tools without a prompt. Any of them could then read your history unasked
    #[arg(long, conflicts_with = "remove")]
    allow_tools: bool,
    /// Do not ask. This grants neither --allow-tools nor the browser's history
    #[arg(long, short)]
    yes: bool,
    /// Show the changes and make none
    #[arg(long)]
    dry_run: bool,
    /// Take out what setup added. Your history and settings stay
    #[arg(long)]
    remove: bool,
    /// Print the entries, to paste by hand, and change nothing
    #[arg(long, conflicts_with = "remove")]
    print: bool,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let config = load(places)?;
    let run = Invocation::of(&config)?;
    let mut steps = if args.remove {
        setup::removal(&run, &args.client)?
    } else {
        setup::installation(&run, &args.client)?
    };
    let has_client = steps.iter().any(|step| step.part == SetupPart::Server);
    steps.extend(args.notes.as_deref().map(|folder| setup::daily_note(&config, folder)).transpose()?);
    if args.allow_tools {
        steps.extend(clients::permission_steps(&run, &args.client)?);
    }
    steps.retain(|step| !args.skip.contains(&step.part));
    if args.print {
        return print(&run, &steps, has_client);
    }
    if !has_client {
        say("No client was found. Name one with --client, or see the entry for any other with --print.\n")?;
    }

    let store = Store::new(&config);
    let mut journal = Journal::load(&store)?;
    let mut plan = SetupPlan::show(&steps, &journal)?;
    let can_ask = !args.yes && !args.dry_run && std::io::stdin().is_terminal();
    let mut done = Vec::new();
    if plan.changes.is_empty() {
        say(match (plan.left_alone, args.remove) {
            (0, true) => "Nothing to remove.",
            (0, false) => "Nothing to change.",
            _ => "Nothing was changed.",
        })?;
    } else if args.dry_run {
        say("Dry run: nothing was changed.")?;
    } else {
        ensure!(args.yes || can_ask, "nothing was changed, as there is no terminal to ask on; add --yes");
        done = plan.carry_out(&mut journal, can_ask)?;
        say(format!("Made {}.", count(done.len(), "change")))?;
    }

    // A hook does nothing without the data folder, which may have been deleted since the hook was installed.
    let is_hook =
        |step: &&SetupStep| step.is_wanted && matches!(step.part, SetupPart::Hooks | SetupPart::Shell);
    if !args.dry_run
        && steps.iter().filter(is_hook).any(|hook| matches!(hook.state(), Ok(StepState::Current)))
    {
        store.create()?;
    }

    let is_whole = args.client.is_empty() && !args.dry_run;
    if !args.remove {
        offer_more(&args, &config, places, &mut journal, can_ask)?;
    }
    setup::advice(&run, &done).iter().try_for_each(say)?;
    if !args.remove && args.client.is_empty() && !args.skip.contains(&SetupPart::Login) {
        setup::login_warning(&run).map_or(Ok(()), say)?;
    }
    match (daemon_status(&store), args.remove) {
        (None, false) if is_whole => {
            say("The daemon is not running. Begin with: office-recorder start ~/code")?
        }
        (Some(_), true) if is_whole => say("The daemon is still running. End it with: office-recorder stop")?,
        _ => {}
    }
    let failed = count(plan.left_alone, "change");
    ensure!(plan.left_alone == 0, "{failed} could not be made; correct the cause above and run setup again");
    Ok(())
}

/// The parts that are a choice, or are done once, and so are no row of the plan.
fn offer_more(
    args: &Args,
    config: &Config,
    places: &Places,
    journal: &mut Journal,
    can_ask: bool,
) -> Result<()> {
    let is_offered = |part| !args.skip.contains(&part);
    let is_whole = args.client.is_empty();
    if is_offered(SetupPart::Notes) && !args.dry_run && (is_whole || args.notes.is_some()) {
        if can_ask && args.notes.is_none() && config.settings.worklog.dir.is_none() {
            questions::notes_folder(config, journal)?;
        }
        questions::notes_heading(Config::load(places)?, can_ask)?;
    }
    if is_offered(SetupPart::Tools) && can_ask && !args.allow_tools {
        questions::tools(&clients::permission_steps(&Invocation::of(config)?, &args.client)?, journal)?;
    }
    if is_offered(SetupPart::Browser) && can_ask && is_whole && !config.settings.browser_history {
        questions::browser_history(config)?;
    }
    if is_offered(SetupPart::Import) {
        questions::earlier_work(args, &Config::load(places)?, can_ask)?;
    }
    Ok(())
}

/// Headings go to standard error, so that one client's entry can be piped.
fn print(run: &Invocation, steps: &[SetupStep], has_client: bool) -> Result<()> {
    if !has_client {
        eprintln!("# MCP server, as most clients take it");
        say(clients::common_snippet(run)?.trim_end())?;
    }
    for step in steps.iter().filter(|step| step.is_wanted) {
        eprintln!("# {} for {}, in {}", step.part.title(), step.owner, step.place());
        say(step.snippet()?.trim_end())?;
    }
    Ok(())
}

/// The changes that `setup` would make: showing them, and making those that the user takes.
struct SetupPlan<'a> {
    /// Grouped by part.
    changes: Vec<&'a SetupStep>,
    left_alone: usize,
}

impl<'a> SetupPlan<'a> {
    fn show(steps: &'a [SetupStep], journal: &Journal) -> Result<Self> {
        let mut plan = Self { changes: Vec::new(), left_alone: 0 };
        for &part in SetupPart::value_variants() {
            let mut rows = String::new();
            for step in steps.iter().filter(|step| step.part == part) {
                let (style, verb) = match step.change(journal) {
                    Ok(Some(verb)) => {
                        plan.changes.push(step);
                        (GOOD, verb)
                    }
                    Ok(None) if step.is_wanted => (QUIET, "keep"),
                    Ok(None) => continue,
                    Err(error) => {
                        plan.leave_alone(step, &error);
                        continue;
                    }
                };
                let place = one_line(&step.place(), 1000);
                rows += &format!("  {style}{verb:<7}{style:#}{:<16}{place}\n", step.owner);
            }
            if !rows.is_empty() {
                say(format!("{HEADING}{}{HEADING:#}\n{rows}", part.title()))?;
            }
        }
        Ok(plan)
    }

    /// Returns the steps that were applied. One that fails does not stop the others.
    fn carry_out(&mut self, journal: &mut Journal, ask_first: bool) -> Result<Vec<&'a SetupStep>> {
        let mut done = Vec::new();
        for part in std::mem::take(&mut self.changes).chunk_by(|a, b| a.part == b.part) {
            let question = format!("{}: make {}?", part[0].part.title(), count(part.len(), "change"));
            if ask_first && !confirm(&question, true)? {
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

    fn leave_alone(&mut self, step: &SetupStep, error: &anyhow::Error) {
        let message = one_line(&format!("{} is left alone: {error:#}", step.place()), 1000);
        anstream::eprintln!("{BAD}{}:{BAD:#} {message}", step.owner);
        self.left_alone += 1;
    }
}
