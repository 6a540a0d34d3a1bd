//! `hook`. It exits 0 in time whatever happens: an agent waits for it, and takes other statuses as orders.

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;
use sonic_rs::Value;

use crate::clients::{self, Call, Client, Hooks, Occasion, read_payload};
use crate::config::{Config, Places, data_folder};
use crate::daemon;
use crate::recorder::{Recorder, agents};
use crate::report::brief::{self, Asker};
use crate::report::{Answers, Records};
use crate::sources::agent::Bookmark;
use crate::sources::shell::ShellReport;
use crate::store::Store;
use crate::store::hosts::HostFile;
use crate::text::one_line;

/// The work has a deadline of its own, so that late input cannot make us exit while Git is still running.
const INPUT_DEADLINE: Duration = Duration::from_millis(800);
const WORK_DEADLINE: Duration = Duration::from_millis(1700);

#[derive(clap::Args)]
pub struct Args {
    /// Who is calling
    #[arg(value_name = "KIND", value_parser = callers())]
    caller: String,
    /// For a shell: print the time in milliseconds, and go on in a process that nobody waits for
    #[arg(long, hide = true)]
    detach: bool,
}

fn callers() -> Vec<&'static str> {
    let with_hooks = clients::ALL.iter().filter(|client| client.hooks.is_some());
    with_hooks.map(|client| client.name).chain(["shell"]).collect()
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let places = places.clone();
    let served = match Client::named(&args.caller) {
        Some(client @ Client { hooks: Some(hooks), .. }) => serve_agent(client, hooks, places),
        _ => serve_shell(places, args.detach),
    };
    if let Err(error) = served {
        let _ = writeln!(std::io::stderr(), "office-recorder: {}", one_line(&format!("{error:#}"), 500));
    }
    Ok(())
}

/// Whether a command line that could not be parsed was meant for a hook, and so must not end in a failure.
/// Cursor runs Claude Code's hooks without their arguments; that call is known by its JSON.
pub fn was_meant() -> bool {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments.is_empty() {
        return !std::io::stdin().is_terminal() && payload().is_ok();
    }
    let command = super::command();
    let is_verb = |argument: &&OsString| command.find_subcommand(argument).is_some();
    arguments.iter().find(is_verb).is_some_and(|verb| verb == "hook")
}

fn payload() -> Result<Value> {
    within(INPUT_DEADLINE, "reading the input", || read_payload(std::io::stdin()))
}

fn serve_agent(client: &'static Client, hooks: &'static Hooks, places: Places) -> Result<()> {
    let Some(call) = (hooks.call)(&payload()?) else { return Ok(()) };
    let client = call.borrower.unwrap_or(client);
    if let Some(answer) = call.answer {
        super::say(answer)?;
    }
    with_config(places, move |config| match call.occasion {
        Occasion::Start => print_brief(client, hooks, call, config),
        _ => agents::hear(&config, client, &call),
    })
}

fn serve_shell(places: Places, detach: bool) -> Result<()> {
    let now = Timestamp::now();
    if detach {
        super::say(now.as_millisecond().to_string())?;
    }
    let places = places.made_absolute();
    // SAFETY: so far this process has only read its arguments.
    unsafe { daemon::leave_caller(detach) };
    let report =
        within(INPUT_DEADLINE, "reading the input", move || ShellReport::read(std::io::stdin(), now))?;
    let expansions = report.expansions();
    let Some(change) = report.into_change() else { return Ok(()) };
    with_config(places, move |config| {
        let mut recorder = Recorder::hurried(&config);
        if expansions.iter().any(|line| recorder.gate().privacy.exclusions.runs_hidden_program(line)) {
            return Ok(());
        }
        recorder.submit(vec![change]).map(drop)
    })
}

/// Does a hook's work in time, unless the data folder is gone or is another user's.
fn with_config(places: Places, work: impl FnOnce(Config) -> Result<()> + Send + 'static) -> Result<()> {
    within(WORK_DEADLINE, "the hook", move || {
        let Some(config) = Config::for_hook(&places)? else { return Ok(()) };
        let folder = config.data_dir.clone();
        let outcome = work(config);
        // The work may have made the folder.
        places.admit_hook(&folder);
        if data_folder::was_deleted(&folder) { Ok(()) } else { outcome }
    })
}

fn print_brief(client: &Client, hooks: &Hooks, call: Call, config: Config) -> Result<()> {
    let store = Store::new(&config);
    // A data folder that cannot be written to still has a brief to give.
    let _ = agents::hear(&config, client, &call);
    let mut answers = Answers::new(config);
    answers.history.index_until(Instant::now() + brief::HOOK_TIME);
    answers.answer_agent_in(&call.folder, Some(&call.workspace))?;
    let host = HostFile::of(client.name, &call.session);
    let asker =
        Asker::Starting { session: call.session, beginning: call.beginning, may_be_late: hooks.starts_late };
    let brief = answers.opening_past_days(|| {
        brief::at_start(&Records { folder: call.folder, ..answers.records() }, asker, hooks.context_bytes)
    })?;
    Bookmark::delete_old(&store);
    if let Some(session) = brief.handed {
        let _ = host.note_handed(&store, session);
    }
    if brief.text.is_empty() {
        return Ok(());
    }
    super::say((hooks.envelope)(&brief.text))
}

/// Runs `work` on a thread, which may panic, or still be blocked when the process exits.
fn within<T: Send + 'static>(
    deadline: Duration,
    what: &str,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (done, result) = mpsc::channel();
    std::thread::Builder::new().spawn(move || drop(done.send(work())))?;
    result.recv_timeout(deadline).ok().with_context(|| format!("{what} did not finish"))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_only_an_error() {
        let error = within::<()>(Duration::from_secs(60), "the hook", || panic!("on purpose")).unwrap_err();
        assert_eq!(error.to_string(), "the hook did not finish");
    }
}
