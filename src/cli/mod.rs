//! The `office-recorder` command line: a file for each verb, but one for all that only ask, and one for all that serve.

mod ask;
mod doctor;
mod done;
mod forget;
mod hook;
mod import;
mod init;
mod log;
mod note;
mod pause;
mod reclassify;
mod serve;
mod setup;
mod start;
mod waiting;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use crate::config::{Config, Places};
use crate::recorder::Recorder;
use crate::report::page::{BAD, NOTABLE};

/// A local record of your work: where did I leave off, when did I touch that, where did my time go.
#[derive(Parser)]
#[command(
    name = "office-recorder",
    bin_name = "office-recorder",
    version,
    after_help = "Begin with `office-recorder start ~/code`, then `office-recorder setup`."
)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    places: Places,
}

#[derive(Subcommand)]
enum Verb {
    /// Record in the background, and show what was found
    Start(start::Args),
    /// Stop recording in the background
    Stop,
    /// Connect your coding clients, your shell and start at login
    Setup(setup::Args),
    #[command(flatten)]
    Ask(ask::AskingVerb),
    /// Open the timeline in a browser
    Ui(serve::UiArgs),
    /// Record a note, a decision or a checkpoint
    Note(note::Args),
    /// Add or correct time: that range was work on a project, or was not work
    Log(log::Args),
    /// Add a finished task to your daily note
    Done(done::Args),
    /// Stop every automatic source, hooks included
    Pause(pause::Args),
    /// End a pause
    Unpause,
    /// Delete events for good
    #[command(args = ask::selection(), args = forget::flags())]
    Forget,
    /// Apply today's project rules to stored automatic events
    Reclassify(reclassify::Args),
    /// Bring in history from Git, ActivityWatch, Atuin or a coding agent
    Import(import::Args),
    /// Check the installation, and say how to fix what is wrong
    Doctor(doctor::Args),
    /// Record in the foreground
    Daemon(serve::RootFlags),
    /// Serve the history to an MCP client on standard input and output
    Mcp(serve::McpArgs),
    /// Record an agent's turn or a shell's command; clients and shells call this
    Hook(hook::Args),
    /// Print the hook that records a shell's commands
    Init(init::Args),
    /// Print completions for a shell
    Completions { shell: Shell },
}

/// The whole command line, for completions and the reference in the docs.
pub fn command() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    let matches = match command().try_get_matches() {
        Ok(matches) => matches,
        // To an agent, exit status 2 from a hook means "block".
        Err(error) if hook::was_meant() => {
            let _ = error.print();
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    let is_broken_pipe = |error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe;
    match run(&matches) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.downcast_ref().is_some_and(is_broken_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            anstream::eprintln!("{BAD}error:{BAD:#} {}", crate::text::one_line(&format!("{error:#}"), 2000));
            ExitCode::FAILURE
        }
    }
}

fn run(matches: &ArgMatches) -> Result<()> {
    let Cli { verb, places } = Cli::from_arg_matches(matches)?;
    let (_, flags) = matches.subcommand().context("name a command")?;
    match verb {
        Verb::Start(args) => start::run(args, &places),
        Verb::Stop => start::stop(&places),
        Verb::Setup(args) => setup::run(args, &places),
        Verb::Ask(verb) => ask::run(verb, flags, &places),
        Verb::Ui(args) => serve::ui(args, places),
        Verb::Note(args) => note::run(args, &places),
        Verb::Log(args) => log::run(args, &places),
        Verb::Done(args) => done::run(args, &places),
        Verb::Pause(args) => pause::run(args, &places),
        Verb::Unpause => pause::end(&places),
        Verb::Forget => forget::run(flags, &places),
        Verb::Reclassify(args) => reclassify::run(args, &places),
        Verb::Import(args) => import::run(args, &places),
        Verb::Doctor(args) => doctor::run(args, &places),
        Verb::Daemon(args) => serve::daemon(args, places),
        Verb::Mcp(args) => serve::mcp(args, places),
        Verb::Hook(args) => hook::run(args, &places),
        Verb::Init(args) => init::run(args, &places),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "office-recorder", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

/// Loads the settings, and shows their warnings.
fn load(places: &Places) -> Result<Config> {
    let config = Config::load(places)?;
    config.warnings.iter().for_each(|warning| warn(warning));
    Ok(config)
}

/// For the verbs that tell what is wrong, which must work when that is the settings.
fn load_or_last_good(places: &Places) -> Result<Config> {
    load(places).or_else(|error| {
        let mut config = Config::load_or_last_good(places)?;
        let warning = format!("the last good settings hold: {error:#}");
        warn(&warning);
        config.warnings.push(warning);
        Ok(config)
    })
}

fn warn(warning: &str) {
    anstream::eprintln!("{NOTABLE}warning:{NOTABLE:#} {warning}");
}

/// Nothing else depends on this, so a failure is only told of. The next start or import tries again.
fn finish_earlier_forgetting(recorder: &mut Recorder) {
    if let Err(error) = recorder.finish_earlier_forgetting() {
        warn(&format!("paths of a project that an earlier version forgot may remain: {error:#}"));
    }
}

/// Prints a line. Colour reaches only a terminal.
fn say(text: impl AsRef<str>) -> Result<()> {
    // Stripped in memory, since stripping on the way out makes a write of each piece.
    let mut line = anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&std::io::stdout()));
    writeln!(line, "{}", text.as_ref())?;
    Ok(anstream::AutoStream::always(std::io::stdout()).write_all(&line.into_inner())?)
}

/// Asks on the terminal, and returns the line typed; `None` at the end of input.
fn prompt(question: &str) -> Result<Option<String>> {
    eprint!("{question} ");
    let answer = std::io::stdin().lines().next().transpose().context("cannot read the answer")?;
    Ok(answer.map(|answer| answer.trim().to_owned()))
}

/// Enter gives the default, and the end of input means no.
fn confirm(question: &str, default: bool) -> Result<bool> {
    let choices = if default { "[Y/n]" } else { "[y/N]" };
    let Some(answer) = prompt(&format!("{question} {choices}"))? else { return Ok(false) };
    Ok(if answer.is_empty() { default } else { matches!(&*answer.to_lowercase(), "y" | "yes") })
}
