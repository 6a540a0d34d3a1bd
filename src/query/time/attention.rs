//! Which project the user is on: the latest thing that they did names it. Pure.
//!
//! A title can go stale, as when tmux is started in one folder and the work goes on in another. So an *instruction*,
//! a typed command or a prompt, overrules the title of the window that it was typed in, until that title changes.

use foldhash::HashMap;

use super::signs::{NO_LABELS, Sign, TimedEvent};
use crate::event::MAX_SILENCE_MS;
use crate::project::Program;

/// Where the desktop is polled, a change of window is seen this much later.
const NOTICED_WITHIN_MS: i64 = 3000;

/// Follows one machine's events in time order. Each step returns the labels that name the time from then on.
pub struct Attention<'a> {
    signs: &'a [Sign<'a>],
    /// The window in front, or a heartbeat where no window is known.
    front: Option<TimedEvent>,
    /// The instruction that overrules it.
    instruction: Option<TimedEvent>,
    /// The latest instruction, and until when it passes to a title that names nothing. A title that does ends that.
    recent: Option<TimedEvent>,
    recent_until: i64,
    /// The latest instruction under each terminal title, for when the user comes back from another window.
    by_title: HashMap<u64, TimedEvent>,
    call_since: Option<i64>,
}

impl<'a> Attention<'a> {
    pub fn new(signs: &'a [Sign<'a>]) -> Self {
        Self {
            signs,
            front: None,
            instruction: None,
            recent: None,
            recent_until: i64::MIN,
            by_title: HashMap::default(),
            call_since: None,
        }
    }

    pub fn front(&self) -> Option<TimedEvent> {
        self.front
    }

    pub fn is_in_call(&self) -> bool {
        self.call_since.is_some()
    }

    pub fn window(&mut self, event: TimedEvent) -> u32 {
        let sign = self.sign(event);
        let mut instruction = None;
        if sign.program == Program::Terminal {
            self.correct_for_late_title(event);
            instruction = self.by_title.get(&event.title).copied();
        }
        if sign.is_silent && instruction.is_none() && event.time <= self.recent_until {
            instruction = self.recent;
        }
        self.front = Some(event);
        self.instruction = instruction;
        if sign.names_project {
            self.recent_until = i64::MIN;
        }
        if let Some(instruction) = instruction {
            self.remember(instruction);
        }
        self.named(event)
    }

    /// An instruction just before a terminal's title that agrees with it was typed there, and not in the window before.
    fn correct_for_late_title(&mut self, terminal: TimedEvent) {
        let sign = self.sign(terminal);
        if let (Some(before), Some(instruction)) = (self.front, self.instruction)
            && terminal.time - instruction.time <= NOTICED_WITHIN_MS
            && sign.names_project
            && sign.project == self.sign(instruction).project
        {
            self.by_title.remove(&before.title);
        }
    }

    pub fn beat(&mut self, event: TimedEvent) -> u32 {
        let sign = self.sign(event);
        let goes_on = match self.front.map(|front| self.sign(front)) {
            None => sign.program != Program::Other,
            Some(_) if sign.is_erased => true,
            // An excluded window leaves a heartbeat with neither project nor process.
            Some(front) if front.is_erased => !sign.process.is_empty(),
            Some(front) if front.project.is_empty() => {
                sign.project.is_empty() && sign.process == front.process
            }
            Some(front) => sign.project == front.project,
        };
        if !goes_on {
            self.instruction = None;
        }
        if !goes_on || self.front.is_none() {
            self.front = Some(event);
        }
        self.named(event)
    }

    /// Returns whether it was typed in the window in front. Behind a browser, it came from a script or from afar.
    pub fn instruction(&mut self, event: TimedEvent) -> bool {
        if self.front.is_some_and(|front| self.sign(front).program == Program::Other) {
            return false;
        }
        self.instruction = Some(event);
        self.hold(event, event.time);
        self.remember(event);
        true
    }

    /// Nothing has watched the desktop for a while.
    pub fn lose_window(&mut self) {
        self.front = None;
        self.call_since = None;
    }

    fn remember(&mut self, instruction: TimedEvent) {
        if let Some(front) = self.front.filter(|&front| self.sign(front).program == Program::Terminal) {
            self.by_title.insert(front.title, instruction);
        }
    }

    fn hold(&mut self, instruction: TimedEvent, now: i64) {
        self.recent = Some(instruction);
        self.recent_until = now + MAX_SILENCE_MS;
    }

    fn named(&mut self, event: TimedEvent) -> u32 {
        let sign = self.sign(event);
        self.call_since = sign.is_call.then(|| self.call_since.unwrap_or(event.time));
        // A call is no project's unless a title says so, or something that the user did during it.
        let Some(instruction) = self.instruction else {
            return if sign.is_call && sign.is_inferred { NO_LABELS } else { event.labels };
        };
        self.hold(instruction, event.time);
        if self.call_since.is_none_or(|since| since <= instruction.time) {
            return instruction.labels;
        }
        let title_holds = sign.names_project && sign.project == self.sign(instruction).project;
        if title_holds { event.labels } else { NO_LABELS }
    }

    fn sign(&self, event: TimedEvent) -> &'a Sign<'a> {
        &self.signs[event.labels as usize]
    }
}
