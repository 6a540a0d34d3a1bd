//! What is kept of a command that an agent ran. It is judged and masked whole, and only then cut.

use std::borrow::Cow;
use std::cell::Cell;

use super::wording;
use crate::checks;
use crate::command_line::{without_here_documents, without_written_text};
use crate::event::details::AgentRun;
use crate::event::{Event, SeenCommand};
use crate::privacy::{Verdict, fingerprints, secrets};
use crate::recorder::Recorder;

impl Recorder {
    /// `None` if it is excluded, was forgotten, or began while recording was off.
    pub(super) fn kept_command(&mut self, seen: SeenCommand, turn: Option<&str>) -> Option<Event> {
        let line = seen.event.text.clone()?;
        // What a here-document says of an excluded file is no use of that file.
        let mut event = seen.event.clone().with_text(without_here_documents(&line));
        if self.gate.privacy.exclusions.judge(&event) != Verdict::Keep
            || self.was_command_forgotten(&event, &line)
            || seen.started.is_some_and(|started| !self.gate.was_recording(started))
        {
            return None;
        }
        event.text = Some(wording::command(&self.gate.mask(&without_written_text(&line))));
        event.edit_details(|run: &mut AgentRun| {
            run.turn = turn.map(String::from);
            if self.config.settings.keep_failure_output {
                run.cause = self.cause(&seen, &line);
            } else {
                run.passed = None;
            }
        });
        Some(event)
    }

    fn was_command_forgotten(&mut self, command: &Event, line: &str) -> bool {
        let (agent, finished) = (command.agent().unwrap_or_default(), command.time());
        self.was_forgotten_in_other_words(command, line, |earlier, masked| {
            earlier.id = fingerprints::masked_command_id(agent, finished, &masked)
        })
    }

    fn cause(&self, seen: &SeenCommand, line: &str) -> Option<String> {
        let exclusions = &self.gate.privacy.exclusions;
        if exclusions.is_printed_by(line, &seen.event) {
            return None;
        }
        // Once a line of output is cut, an excluded path in it may no longer be recognised.
        let names_hidden = Cell::new(false);
        let cause = checks::cause(seen.output.as_ref()?, &|part: &str| -> Cow<str> {
            names_hidden.set(names_hidden.get() || exclusions.hides_words(part, &seen.event));
            secrets::mask(part)
        });
        if names_hidden.get() { None } else { cause }
    }
}
