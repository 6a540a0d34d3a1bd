//! Which window the user had in front, and which of their deeds were done in it. Pure.
//!
//! A terminal keeps its deeds for as long as its title stays the same, also over a visit to another window, since its
//! title goes stale under tmux. Any other window starts afresh whenever it comes up. With no desktop, all is done in
//! one window that has no title.

use foldhash::HashMap;

use super::evidence::{Deeds, WindowInFront};
use super::signs::{NO_LABELS, NO_ROW, Sign, SignRole, TimedEvent};
use super::spans::{Basis, Span};
use crate::event::{MAX_SILENCE_MS, MINUTE_MS};
use crate::project::Program;

/// A terminal's title that names nothing, and comes up this soon after a deed, was brought about by it.
const RETITLED_WITHIN_MS: i64 = MINUTE_MS;

/// Deeds that are this close to a save, before and after it, tell what the user was doing.
const CLOSE_MS: i64 = 15 * MINUTE_MS;
/// A job writes its files in a burst. Saves that keep coming for this long are a person's.
const BURST_MS: i64 = 3 * MINUTE_MS;

/// A title that has stood through so long a break is in doubt.
const NIGHT_MS: i64 = 180 * MINUTE_MS;

/// The time from one event to the next, in which the user stays in one window.
struct Stay<'a> {
    start: i64,
    view: WindowInFront<'a>,
    /// The window's place in `deeds`, and how many of its deeds had been done.
    window: usize,
    done: usize,
    /// The row that has the window's title.
    row: u32,
}

struct Attention<'a> {
    /// For each window.
    deeds: Vec<Deeds<'a>>,
    terminals: HashMap<u64, usize>,
    /// The sign with which the window in front came up. `None` while no desktop is watched.
    front: Option<TimedEvent<'a>>,
    last_seen: i64,
    /// Whether the window in front is an excluded one, whose time no deed may claim.
    is_hidden: bool,
    /// The time of the first save in the title's project since the last command or prompt.
    saving_since: Option<i64>,
    now: Stay<'a>,
}

/// Names all the time around a person's events on one machine, whether or not they were there.
/// `unnamed` is the sign of [`NO_LABELS`].
pub fn follow<'a>(events: &[TimedEvent<'a>], unnamed: &'a Sign<'a>) -> Vec<Span> {
    let nothing = TimedEvent { time: 0, until: 0, sign: unnamed, labels: NO_LABELS, row: NO_ROW, title: 0 };
    let no_window =
        WindowInFront { title: nothing, program: Program::Editor, is_fresh: false, call_since: None };
    let mut attention = Attention {
        deeds: vec![Deeds::default()],
        terminals: HashMap::default(),
        front: None,
        last_seen: 0,
        is_hidden: false,
        saving_since: None,
        now: Stay { start: i64::MIN, view: no_window, window: 0, done: 0, row: NO_ROW },
    };
    let mut stays = Vec::with_capacity(events.len() + 1);
    stays.push(Stay { ..attention.now });
    let mut instructions = events.iter().filter(|event| event.sign.role.is_instruction()).peekable();
    for &event in events {
        let role = event.sign.role;
        if role.is_seen() {
            attention.see(event);
        } else if role == SignRole::Blank {
            attention.terminals.clear();
            attention.lose_window(no_window);
        } else if role.is_instruction() {
            instructions.next();
            let is_watched = event.time - attention.last_seen <= MAX_SILENCE_MS;
            if attention.front.is_some() && !is_watched {
                // The prompt was written where no desktop saw it.
                attention.lose_window(no_window);
                stays.push(Stay { start: attention.now.start.max(attention.last_seen + 1), ..attention.now });
            }
            attention.instruct(event);
            attention.saving_since = None;
        } else if role == SignRole::Save && attention.is_persons_save(event, instructions.peek().copied()) {
            attention.deeds[attention.now.window].push(event);
        } else {
            // Nothing has changed, so the stay before goes on.
            attention.now.start = event.time;
            continue;
        }
        attention.now.start = event.time;
        attention.now.done = attention.deeds[attention.now.window].count();
        stays.push(Stay { ..attention.now });
    }
    attention.spans_of(&stays)
}

impl<'a> Attention<'a> {
    fn see(&mut self, event: TimedEvent<'a>) {
        let sign = event.sign;
        if sign.role == SignRole::Window || !self.is_still_in_front(sign) {
            // An excluded window leaves a heartbeat with neither project nor process. Where that is the first sign,
            // only the next one shows that there is a desktop at all.
            let is_bare = |it: &Sign| it.role == SignRole::Beat && it.process.is_empty() && !it.is_erased;
            let bare = if self.front.is_some() { sign } else { self.now.view.title.sign };
            self.is_hidden = is_bare(bare)
                && sign.role == SignRole::Beat
                && sign.project.is_empty()
                && event.time - self.last_seen <= MAX_SILENCE_MS;
            self.come_up(event);
        }
        let view = &mut self.now.view;
        view.is_fresh &= sign.role == SignRole::Window || event.time - self.last_seen < NIGHT_MS;
        self.last_seen = event.time;
        view.title = event;
        view.call_since = sign.is_call.then(|| view.call_since.unwrap_or(event.time));
    }

    /// Whether a heartbeat is one of the window in front.
    fn is_still_in_front(&self, beat: &Sign) -> bool {
        match self.front.map(|front| front.sign) {
            None => beat.process.is_empty(),
            Some(_) if beat.is_erased => true,
            Some(_) if self.is_hidden => beat.project.is_empty(),
            Some(front) if front.is_erased => !beat.process.is_empty(),
            Some(front) if front.project.is_empty() => {
                beat.project.is_empty() && beat.process == front.process
            }
            Some(front) => beat.project == front.project,
        }
    }

    fn come_up(&mut self, event: TimedEvent<'a>) {
        let sign = event.sign;
        let is_window = sign.role == SignRole::Window;
        let latest = self.deeds[self.now.window].last();
        let before = self.front.replace(event).map(|front| front.sign);
        let is_same_untitled = before.is_some_and(|before| {
            sign.program != Program::Terminal
                && !(sign.names_project || before.names_project || sign.process.is_empty())
                && sign.process == before.process
        });
        if sign.program == Program::Terminal && is_window {
            self.now.window = *self.terminals.entry(event.title).or_insert(self.deeds.len());
        } else if !is_same_untitled {
            self.now.window = self.deeds.len();
        }
        if self.now.window == self.deeds.len() {
            self.deeds.push(Deeds::default());
        }
        // `vim`, or an agent's summary of its task, takes the place of the title under which it was asked for.
        let deeds = &mut self.deeds[self.now.window];
        if let Some(latest) = latest
            && sign.program == Program::Terminal
            && !sign.names_project
            && before.is_none_or(|before| before.program == Program::Terminal)
            && event.time - latest.time <= RETITLED_WITHIN_MS
            && deeds
                .last()
                .is_none_or(|last| last.time < latest.time && latest.sign.role == SignRole::Command)
        {
            deeds.push(latest);
        }
        self.now.view.program = sign.program;
        self.now.view.is_fresh = is_window;
        self.now.row = event.row;
    }

    fn lose_window(&mut self, no_window: WindowInFront<'a>) {
        self.front = None;
        self.is_hidden = false;
        self.now = Stay { view: no_window, window: self.deeds.len(), done: 0, row: NO_ROW, ..self.now };
        self.deeds.push(Deeds::default());
    }

    /// Behind a browser or a chat program, a command was a program's. A prompt may be typed in any program, unless
    /// its title shows other work.
    fn instruct(&mut self, event: TimedEvent<'a>) {
        let title = self.now.view.title.sign;
        let is_typed_here = self.now.view.program != Program::Other
            || event.sign.role == SignRole::Prompt && !title.names_project;
        if is_typed_here && !self.is_hidden {
            self.deeds[self.now.window].push(event);
        }
    }

    /// Builds and scripts change files too, so a save only decides between projects that something else speaks for.
    fn is_persons_save(&mut self, event: TimedEvent<'a>, next_instruction: Option<&TimedEvent<'a>>) -> bool {
        let title = self.now.view.title;
        let deeds = &self.deeds[self.now.window];
        let is_spoken_for = |by: Option<TimedEvent>| by.is_some_and(|by| by.sign.agrees_with(event.sign));
        let keeps_coming = is_spoken_for(Some(title))
            && event.time - *self.saving_since.get_or_insert(event.time) >= BURST_MS;
        let is_persons = match self.now.view.program {
            _ if self.is_hidden => false,
            Program::Other => false,
            Program::Editor if title.sign.names_project => is_spoken_for(Some(title)),
            Program::Editor if !title.sign.process.is_empty() => true,
            _ => {
                let (last, next) = (deeds.last_in_earnest(), next_instruction.copied());
                // The deeds on both sides of a save know better than a title that may be stale.
                let is_close = |deed: Option<TimedEvent>| {
                    deed.is_some_and(|it| (it.time - event.time).abs() <= CLOSE_MS)
                };
                let is_outweighed = is_close(last) && is_close(next) && !keeps_coming;
                is_spoken_for(last)
                    || is_spoken_for(next)
                    || title.sign.names_project && !is_outweighed && is_spoken_for(Some(title))
            }
        };
        // A brief command's own changes follow it at once.
        let is_commands = deeds.last().is_some_and(|last| {
            last.sign.is_brief
                && last.sign.agrees_with(event.sign)
                && event.time - last.time <= RETITLED_WITHIN_MS
        });
        is_persons && !is_commands
    }

    fn spans_of(&self, stays: &[Stay]) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::with_capacity(stays.len());
        let ends = stays.iter().skip(1).map(|next| next.start).chain([i64::MAX]);
        for (stay, end) in stays.iter().zip(ends) {
            let Stay { mut start, view, window, done, row } = *stay;
            let basis = if view.call_since.is_some() { Basis::Call } else { Basis::Recorded };
            while start < end {
                let (named_by, until) = self.deeds[window].name(&view, done, start);
                // With no window, the deed says whether it was typed in a shell.
                let program = if view.title.labels == NO_LABELS { named_by } else { view.title.labels };
                let span = Span { start, end: until.min(end), named_by, program, row, basis };
                match spans.last_mut() {
                    Some(last) if *last == (Span { start: last.start, end: start, ..span }) => {
                        last.end = span.end
                    }
                    _ => spans.push(span),
                }
                start = span.end;
            }
        }
        spans
    }
}
