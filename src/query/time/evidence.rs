//! Weighs what the user did in a window against what its title says. Pure.
//!
//! A *deed* is a person's command, prompt or save. Each speaks for its project for a while and then gets old, and a
//! run of deeds in one project speaks for longer than one alone.

use super::presence::WRITING_MS;
use super::signs::{NO_LABELS, SignRole, TimedEvent};
use crate::event::MINUTE_MS;
use crate::project::Program;

/// What a deed adds to the time for which its project holds.
const BRIEF_COMMAND_MS: i64 = 5 * MINUTE_MS;
const DEED_MS: i64 = 20 * MINUTE_MS;
const LONGEST_HOLD_MS: i64 = 120 * MINUTE_MS;
/// How long a deed holds against a title that cannot go stale.
const AGAINST_TITLE_MS: i64 = 2 * MINUTE_MS;
/// Brief commands in another project that are over within this time are only an aside, such as a `git pull`.
const ASIDE_MS: i64 = MINUTE_MS;
/// How long it takes to turn away from an aside, or from an agent that has begun to work.
const TURNING_MS: i64 = 20_000;
/// Someone who has turned away from one agent to another is with that one for at most this long before the prompt.
const LONGEST_WRITING_MS: i64 = 6 * MINUTE_MS;

/// The deeds that were done in one window, in time order.
#[derive(Default)]
pub struct Deeds<'a> {
    all: Vec<Deed<'a>>,
}

struct Deed<'a> {
    event: TimedEvent<'a>,
    /// For how long after it its project holds.
    holds_ms: i64,
    /// The place of the first deed of its run in one project.
    run_start: usize,
    /// Whether that run has only been an aside so far.
    is_aside: bool,
}

impl Deed<'_> {
    /// Whether it stays an aside. The next deed may show that it was the start of something.
    fn is_aside_before(&self, next: Option<&Deed>) -> bool {
        self.is_aside && !next.is_some_and(|next| next.event.sign.agrees_with(self.event.sign))
    }
}

/// A window as it is in front for a while.
#[derive(Clone, Copy)]
pub struct WindowInFront<'a> {
    /// The window's latest sign, which has its title's project.
    pub title: TimedEvent<'a>,
    /// A forgotten heartbeat no longer tells this.
    pub program: Program,
    /// Whether the title was seen to come up. One that has stood all night may say nothing any more.
    pub is_fresh: bool,
    pub call_since: Option<i64>,
}

impl<'a> Deeds<'a> {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn last(&self) -> Option<TimedEvent<'a>> {
        self.all.last().map(|deed| deed.event)
    }

    /// The latest deed, unless that was an aside: then the one before the aside.
    pub fn last_in_earnest(&self) -> Option<TimedEvent<'a>> {
        self.all.iter().rfind(|deed| !deed.is_aside).or(self.all.last()).map(|deed| deed.event)
    }

    pub fn push(&mut self, event: TimedEvent<'a>) {
        let is_brief = event.sign.is_brief;
        let own_ms = if is_brief { BRIEF_COMMAND_MS } else { DEED_MS };
        let mut deed = Deed { event, holds_ms: own_ms, run_start: self.all.len(), is_aside: is_brief };
        if let Some(last) = self.all.last().filter(|last| last.event.sign.agrees_with(event.sign)) {
            let left_ms = (last.holds_ms - (event.time - last.event.time)).max(0);
            deed.holds_ms = (left_ms + own_ms).min(LONGEST_HOLD_MS);
            deed.run_start = last.run_start;
            deed.is_aside &= last.is_aside && event.time - self.all[last.run_start].event.time <= ASIDE_MS;
        }
        self.all.push(deed);
    }

    /// The labels that name the time at `now`, when `done` of the deeds have been done, and until when at least.
    pub fn name(&self, view: &WindowInFront, done: usize, now: i64) -> (u32, i64) {
        let title = view.title.sign;
        let (last, next) = (self.all[..done].last(), self.all.get(done));
        let leads_from = next.map_or(i64::MAX, |next| began(&next.event, last));
        if now >= leads_from
            && let Some(next) = next
        {
            return (next.event.labels, i64::MAX);
        }

        // Deeds that keep coming show that a program which we do not know is one to work in.
        let is_title_firm = match view.program {
            Program::Terminal => false,
            Program::Editor => title.names_project,
            Program::Other => self.all.len() < 2,
        };
        let is_in_this_call = |deed: &&Deed| view.call_since.is_none_or(|since| since <= deed.event.time);
        if let Some(last) = last.filter(is_in_this_call) {
            let holds_ms = match view.program {
                _ if is_title_firm && last.is_aside_before(next) => TURNING_MS,
                _ if is_title_firm => AGAINST_TITLE_MS,
                // It may as well be a browser, so the last deed holds no longer than the deeds have kept coming.
                Program::Other if next.is_none() => {
                    (last.event.time - self.all[0].event.time).clamp(AGAINST_TITLE_MS, DEED_MS)
                }
                Program::Other => DEED_MS,
                Program::Terminal | Program::Editor => last.holds_ms,
            };
            let holds_until = last.event.time + holds_ms;
            if !is_title_firm && let Some(resumed) = self.resumed_after(last, next) {
                let aside_until = last.event.time + TURNING_MS;
                if now < aside_until {
                    return (last.event.labels, aside_until.min(leads_from));
                }
                let resumed_until = resumed.event.time + resumed.holds_ms;
                if now < resumed_until {
                    return (resumed.event.labels, resumed_until.min(leads_from));
                }
            }
            if now < holds_until {
                return (last.event.labels, holds_until.min(leads_from));
            }
        }

        // What was done last has got old. The title speaks, unless it is in doubt and something is done soon.
        let is_contradicted = !is_title_firm && last.is_some_and(|last| !last.event.sign.agrees_with(title));
        if view.call_since.is_some() {
            let is_named = title.names_project && !is_contradicted;
            return (if is_named { view.title.labels } else { NO_LABELS }, leads_from);
        }
        // In a terminal or an editor whose title names nothing, even an old deed is the best evidence that there is.
        let (labels, until) = match last {
            _ if view.program == Program::Other || title.names_project => (view.title.labels, i64::MAX),
            Some(last) if now < last.event.time + LONGEST_HOLD_MS => {
                let earnest = self.resumed_after(last, next).unwrap_or(last);
                (earnest.event.labels, last.event.time + LONGEST_HOLD_MS)
            }
            Some(_) => (NO_LABELS, i64::MAX),
            None => (view.title.labels, i64::MAX),
        };
        let is_in_doubt = !is_title_firm && (is_contradicted || !title.names_project || !view.is_fresh);
        match next {
            Some(next) if is_in_doubt && now >= next.event.time - DEED_MS => (next.event.labels, i64::MAX),
            Some(next) if is_in_doubt => (labels, until.min(next.event.time - DEED_MS)),
            _ => (labels, until.min(leads_from)),
        }
    }

    /// The work that an aside interrupted.
    fn resumed_after(&self, last: &Deed, next: Option<&Deed>) -> Option<&Deed<'a>> {
        if last.is_aside_before(next) { self.all[..last.run_start].last() } else { None }
    }
}

/// When the work began that ended in `deed`.
fn began(deed: &TimedEvent, before: Option<&Deed>) -> i64 {
    let at_work = before.map(|before| before.event).filter(|turn| turn.until - turn.time > TURNING_MS);
    match (deed.sign.role, at_work) {
        (SignRole::Prompt, Some(turn)) => (turn.time + TURNING_MS).max(deed.time - LONGEST_WRITING_MS),
        (SignRole::Prompt | SignRole::Save, _) => deed.time - WRITING_MS,
        _ => deed.time,
    }
}
