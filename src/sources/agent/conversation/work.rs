//! What an agent says and does within a turn. Of a pause, a stop or an excluded folder, nothing is taken.

use std::path::Path;

use jiff::Timestamp;

use super::Conversation;
use crate::checks::{self, Outcome};
use crate::clients::{Fact, Run};
use crate::event::details::{AgentRun, Ending};
use crate::event::{Event, Kind};
use crate::paths;
use crate::sources::agent::draft::hash;
use crate::sources::agent::plan::Plan;
use crate::sources::agent::wording;

/// How many failed commands are waited for to pass.
const MAX_FAILED: usize = 20;

impl Conversation<'_> {
    /// `turn` is `None` where the request is not known. A command counts even so.
    pub(super) fn add(&mut self, turn: Option<usize>, fact: Fact, time: Timestamp) {
        let is_seen = self.rules.gate.was_recording(time) && !self.is_in_excluded_folder();
        if let Fact::Ran(run) = &fact {
            self.add_command(run, time);
        }
        let Some(index) = turn else { return };
        let is_active = match fact {
            Fact::Said(_) | Fact::Working | Fact::Ended(_) if self.turns[index].was_answered_after(time) => {
                false
            }
            Fact::Said(words) if words.trim().is_empty() => false,
            Fact::Said(words) if is_seen => {
                self.turns[index].say(words.trim().to_owned());
                true
            }
            Fact::Said(_) | Fact::Working => {
                self.turns[index].go_on();
                true
            }
            Fact::Ended(ending) => {
                // An error shows that a model was asked. The other ends come after the client's own commands too.
                let is_real =
                    !self.turns[index].is_tentative || matches!(ending, Ending::Limit | Ending::Error);
                is_real && self.end(index, ending)
            }
            Fact::Edited(path) if is_seen => self.add_edit(index, &path),
            Fact::Planned(_) | Fact::Tasked { .. } => self.change_plan(index, fact, is_seen),
            Fact::Ran(_) => self.turns[index].turn.ended.is_none(),
            Fact::Edited(_) | Fact::Prompt(_) | Fact::Retraction => false,
        };
        if is_active && is_seen {
            let draft = &mut self.turns[index];
            draft.touch(time);
            draft.follow(&self.scene.folder, &self.scene.branch);
            draft.turn.todos = self.plan.open().filter(|open| !open.is_empty() || draft.turn.todos.is_some());
        }
    }

    /// Ends a turn, and the turns that it was typed into. Returns whether that changed it.
    pub(super) fn end(&mut self, index: usize, ending: Ending) -> bool {
        let counts = self.turns[index].end(ending);
        if counts
            && self.turns[index].mark.interjects
            && index > 0
            && self.turns[index - 1].turn.ended.is_none()
        {
            self.end(index - 1, ending);
        }
        counts
    }

    pub(super) fn placed(&self, mut event: Event, folder: &str) -> Event {
        event.path = Some(paths::from_shell(folder).into_owned()).filter(|folder| !folder.is_empty());
        event.branch = wording::branch(&self.scene.branch);
        event.origin = Some(self.scene.origin.clone()).filter(|origin| !origin.is_empty());
        event
    }

    fn add_edit(&mut self, index: usize, path: &str) -> bool {
        let full = self.in_folder(path);
        if !path.is_empty() && !self.rules.gate.hides_path(Path::new(&full)) {
            self.turns[index].edit(full);
        }
        true
    }

    /// A list that changed out of our sight is no longer known, and one from a turn that is not kept must not
    /// be carried into the next.
    fn change_plan(&mut self, index: usize, change: Fact, is_seen: bool) -> bool {
        match change {
            _ if !is_seen || !self.turns[index].is_kept() => {
                self.plan = Plan::default();
                return false;
            }
            Fact::Planned(todos) => self.plan.replace(&todos, self.rules.gate),
            Fact::Tasked { number, todo } => self.plan.change(number, &todo, self.rules.gate),
            _ => {}
        }
        self.turns[index].turn.todos = self.plan.open();
        true
    }

    fn add_command(&mut self, run: &Run, time: Timestamp) {
        let gate = self.rules.gate;
        let Some(outcome) = self.judge(run) else { return };
        let finished = run.finished.unwrap_or(time);
        let command = gate.mask(run.command.trim());
        let details = AgentRun {
            exit: Some(outcome.exit),
            agent: Some(self.agent.clone()),
            session: Some(self.scene.session.clone()),
            cause: outcome.cause.filter(|_| self.rules.keeps_failure_output),
        };
        // The session is no part of the id, since a fork repeats its parent's commands.
        let event =
            Event::identified(Kind::AgentCommand, finished, &[&self.agent, &finished.to_string(), &command]);
        let whole =
            self.placed(event, &self.in_folder(&run.folder)).with_details(&details).with_text(&*command);
        if gate.admits(&whole) && run.started.is_none_or(|started| gate.was_recording(started)) {
            self.commands.push(whole.with_text(wording::command(&command)));
        }
    }

    /// A command that is no check is kept only if it fails, and then again when it passes, which settles that.
    fn judge(&mut self, run: &Run) -> Option<Outcome> {
        let gate = self.rules.gate;
        let command = hash(run.command.trim())?;
        let has_failed_before = self.failed.contains(&command);
        let settlement =
            (has_failed_before && run.exit == Some(0)).then_some(Outcome { exit: 0, cause: None });
        let outcome = checks::judge_masked(&run.command, run.exit, &run.output, &|line| gate.mask(line))
            .or(settlement)?;
        self.failed.retain(|&failed| failed != command);
        if outcome.exit != 0 {
            self.failed.insert(0, command);
            self.failed.truncate(MAX_FAILED);
        }
        Some(outcome)
    }

    /// A transcript may come from another system, whose paths are kept as they are.
    fn in_folder(&self, path: &str) -> String {
        let folder = Path::new(&self.scene.folder);
        let is_foreign = |path: &str| path.get(1..2) == Some(":") || path.starts_with('/');
        match path {
            "" => self.scene.folder.clone(),
            _ if is_foreign(path) || !folder.is_absolute() => paths::from_shell(path).into_owned(),
            _ => paths::expand(Path::new(path), folder).to_string_lossy().into_owned(),
        }
    }

    fn is_in_excluded_folder(&mut self) -> bool {
        if self.checked_folder.0 != self.scene.folder {
            let is_hidden = self.rules.gate.hides_path(Path::new(&self.scene.folder));
            self.checked_folder = (self.scene.folder.clone(), is_hidden);
        }
        self.checked_folder.1
    }
}
