//! What a shell's script tells the hook: once when a command starts, and again when it ends.
//!
//! The first report is for a command whose end never comes, as when its terminal is closed, and for the hours of
//! one that is still running. Both give the same id and time, so the second replaces the first.

use std::io::Read;
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};

use super::{TypedCommand, is_agents};
use crate::event::Change;
use crate::process::keyboard;
use crate::{command_line, paths};

/// Far more than an event keeps, so that secrets are masked before the text is cut.
const MAX_BYTES: u64 = 1 << 20;
/// An earlier start is not believed.
const LONGEST_RUN: SignedDuration = SignedDuration::from_hours(365 * 24);
/// Most commands end sooner, and so are written only once.
const GRACE: Duration = Duration::from_secs(2);
/// What the first report has for a status.
const RUNNING: &str = "running";
/// What a report has for a duration that cannot be told from the time of the report either.
const UNKNOWN: &str = "unknown";
const HALF_SECOND_MS: u32 = 500;
const NANOS_PER_MS: i32 = 1_000_000;

#[derive(Debug)]
pub struct ShellReport {
    run: TypedCommand,
    is_running: bool,
    /// The same in both reports of a command. A report without a key stands alone.
    identity: Option<String>,
    /// What the line's aliases and functions stand for. `None` if the shell does not tell.
    expansions: Option<Vec<String>>,
}

impl ShellReport {
    /// Reads status, start, duration, folder, command line and a key of the shell's own, separated by NUL.
    /// A shell leaves out the time that it cannot tell. The word `definitions` may follow, and then the name and the
    /// text of each alias and function that the line may run.
    pub fn read(input: impl Read, now: Timestamp) -> Result<Self> {
        let mut bytes = Vec::new();
        input.take(MAX_BYTES).read_to_end(&mut bytes)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let fields: Vec<&str> = text.split('\0').collect();
        let [status, start, duration, folder, line, ref rest @ ..] = fields[..] else {
            bail!("this takes its input from the script that `office-recorder init` prints");
        };
        let is_running = status == RUNNING;
        let duration_ms = duration.parse::<u32>().ok();
        let length = Duration::from_millis(duration_ms.unwrap_or(0).into());
        let key = rest.first().copied();
        let plausible = now - LONGEST_RUN..now + SignedDuration::from_secs(1);
        let began = parse_start(start, key).filter(|told| plausible.contains(told)).unwrap_or(now - length);
        let since_start = u64::try_from(now.duration_since(began).as_millis()).ok();
        let has_duration = !is_running && duration != UNKNOWN;
        let run = TypedCommand {
            line: line.to_owned(),
            folder: paths::from_shell(folder).into_owned(),
            start: began,
            exit: status.parse().ok(),
            duration_ms: if has_duration { duration_ms.map(u64::from).or(since_start) } else { None },
        };
        // Fish leaves the start out of its first report, and has this `now` in its second.
        let start = if start.is_empty() { began.as_millisecond().to_string() } else { start.to_owned() };
        let expansions = rest.get(2..).map(|pairs| {
            let definitions = pairs.as_chunks().0.iter().map(|&[name, text]| (name, text));
            command_line::expansions(line, definitions.collect())
        });
        Ok(Self { run, is_running, identity: key.map(|key| format!("{key} {start}")), expansions })
    }

    /// The commands that the line runs under other names. They are judged with it, and never stored.
    pub fn expansions(&self) -> Vec<String> {
        self.expansions.clone().unwrap_or_default()
    }

    /// What to record. For a command that has only started, this first gives it time to end.
    pub fn into_change(self) -> Option<Change> {
        let ends_the_shell = matches!(self.run.line.split_whitespace().next(), Some("exit" | "logout"));
        let may_ask_us = self.expansions.is_none() && command_line::may_run_alias_of_us(&self.run.line);
        if ends_the_shell || may_ask_us || is_agents() {
            return None;
        }
        let mut event = self.run.into_event(self.identity.as_deref())?;
        for (flag, is_set) in
            [("scripted", keyboard::was_fed(event.time())), ("remote", keyboard::is_remote())]
        {
            if is_set {
                event.metadata[flag] = true.into();
            }
        }
        if !self.is_running {
            return Some(Change::New(event));
        }
        std::thread::sleep(GRACE);
        Some(Change::Begun(event))
    }
}

/// Milliseconds, or whole seconds and a point.
fn parse_start(text: &str, key: Option<&str>) -> Option<Timestamp> {
    let Some((seconds, _)) = text.split_once('.') else {
        return Timestamp::from_millisecond(text.parse().ok()?).ok();
    };
    // Commands of one whole second must keep their order. The key ends in the shell's count of them.
    let count = key.and_then(|key| key.rsplit('-').next()?.parse::<u32>().ok()).unwrap_or(0);
    let milliseconds = HALF_SECOND_MS + count % HALF_SECOND_MS;
    Timestamp::new(seconds.parse().ok()?, milliseconds as i32 * NANOS_PER_MS).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(report: &str) -> ShellReport {
        ShellReport::read(report.replace('|', "\0").as_bytes(), Timestamp::from_second(100).unwrap()).unwrap()
    }

    #[test]
    fn the_time_that_a_shell_leaves_out_follows_from_the_other() {
        for report in [
            "1|97000|3000|/src|make",
            "1||3000|/src|make",
            "\u{feff}1|97000||/src|make",
            "1|97.|3000|/src|make|7",
        ] {
            let run = read(report).run;
            assert_eq!((run.exit, run.start.as_second(), run.duration_ms), (Some(1), 97, Some(3000)));
        }
    }

    #[test]
    fn a_start_that_cannot_be_true_is_ignored() {
        for start in ["-377705023201000", "9999999999999999", "101000"] {
            assert_eq!(read(&format!("0|{start}|3000|/src|make")).run.start.as_second(), 97);
        }
    }

    #[test]
    fn commands_of_one_whole_second_keep_their_order() {
        let [first, second] = ["0|97.|0|/src|cd app|40-7", "running|97.||/src|vim|40-8"].map(read);
        assert!(first.run.start < second.run.start);
    }

    #[test]
    fn both_reports_of_a_command_make_one_event() {
        let [first, second] = ["running|||/src|make|7", "2|100000|0|/src|make|7"].map(|text| {
            let ShellReport { run, identity, .. } = read(text);
            run.into_event(identity.as_deref()).unwrap()
        });
        assert_eq!((&first.id, first.millis()), (&second.id, second.millis()));
        assert!(first.metadata.is_null(), "{first:?}");
    }

    #[test]
    fn hidden_and_empty_lines_make_no_event() {
        for line in [" secret", "\tsecret", "", "\n", "# later"] {
            assert_eq!(read(&format!("0|||/src|{line}")).run.into_event(None), None, "{line:?}");
        }
        assert!(read("0|||/src|# first\nmake").run.into_event(None).is_some());
    }
}
