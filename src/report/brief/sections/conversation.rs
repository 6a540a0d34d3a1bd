//! What the user said in a story, each message with as much of the agent's words as it takes to understand it.

use super::{ASIDE_BYTES, BriefLine, CONTEXT_BYTES, MESSAGE_BYTES, Rank, Room, quote, reply};
use crate::query::turns::{Quote, RemarkKind, Stopped, UserRequest, is_self_contained, sets_rule};
use crate::text::cut_middle;

const TASK_BYTES: Room = 500..=3000;
const HANDED_PLAN_BYTES: Room = 500..=4100;
/// For the reply that a short request such as "fix them all" points at.
const REFERENT_BYTES: Room = 400..=2400;
const ESSENTIAL_REMARKS: usize = 4;
const ESSENTIAL_RULES: usize = 5;

/// A message's time, and its lines in the order in which they are read.
type TimedLines = (i64, [Option<BriefLine>; 2]);

pub struct UserWords<'a> {
    pub stopped: &'a Stopped,
    /// Whether its work is yet to be finished. If not, it is told in short.
    pub is_open: bool,
}

impl UserWords<'_> {
    /// All that the user said from the task on, and all before it. Each list is oldest first.
    pub fn lines(&self) -> [Vec<BriefLine>; 2] {
        let mut told = Vec::from_iter(self.task());
        told.extend(self.earlier_requests().into_iter().chain(self.remarks()).chain(self.last_nudge()));
        told.sort_by_key(|(time, _)| *time);
        let since_task = told.split_off(told.partition_point(|(time, _)| *time < self.stopped.task_time()));
        [since_task, told].map(|told| told.into_iter().flat_map(|(_, lines)| lines).flatten().collect())
    }

    fn task(&self) -> Option<TimedLines> {
        let task = self.stopped.task.as_ref()?;
        let is_plan = self.stopped.is_plan(task);
        let room = match (self.is_open, is_plan) {
            (true, true) => HANDED_PLAN_BYTES,
            (true, false) => TASK_BYTES,
            (false, _) => MESSAGE_BYTES,
        };
        let label = "just before that, the agent had said";
        let before = if is_plan {
            None
        } else if !is_self_contained(&task.text) {
            reply_before(task, Rank::Essential, label, self.referent_room())
        } else if !self.is_open || self.stopped.nudge.is_some() {
            None
        } else if task.follows_reply {
            reply_before(task, Rank::Terms, label, *CONTEXT_BYTES.start()..=*MESSAGE_BYTES.end())
        } else {
            // It was typed into running work, and these words tell how far that had got.
            reply_before(task, Rank::Essential, label, CONTEXT_BYTES)
        };
        Some((task.time, [Some(message(Rank::Essential, "task", task, room)), before]))
    }

    /// The first request says what the session is for, and a short task needs the last longer one. Where the task
    /// was typed into running work, the request that began that work is still the job. Rules outlast other messages.
    fn earlier_requests(&self) -> Vec<TimedLines> {
        let Stopped { earlier, task, .. } = self.stopped;
        let is_long = |request: &UserRequest| is_self_contained(&request.text);
        let opening = earlier.iter().rposition(is_long);
        let last_long =
            if task.as_ref().is_some_and(is_long) { None } else { earlier.iter().position(is_long) };
        let first_pending = earlier.iter().rposition(|request| request.is_pending);
        let rules = (0..earlier.len()).filter(|&age| self.is_open && sets_rule(&earlier[age].text));
        let essential = Vec::from_iter(
            rules.take(ESSENTIAL_RULES).chain([opening, last_long, first_pending].into_iter().flatten()),
        );
        let mut told = Vec::new();
        for (age, request) in earlier.iter().enumerate().rev() {
            if self.stopped.is_plan(request) {
                continue;
            }
            let rank = if essential.contains(&age) { Rank::Essential } else { Rank::Terms };
            let label = if request.is_pending { "user, still with no final reply" } else { "user" };
            let room = if self.is_open { MESSAGE_BYTES } else { ASIDE_BYTES };
            let question = if is_long(request) { None } else { self.question_before(request) };
            told.push((request.time, [question, Some(message(rank, label, request, room))]));
        }
        told
    }

    /// Answers, objections and nudges. A nudge is told only with the words that it agreed to.
    fn remarks(&self) -> Vec<TimedLines> {
        let (remarks, task_time) = (&self.stopped.remarks, self.stopped.task_time());
        let first_assent = remarks.iter().rposition(|remark| {
            remark.kind == RemarkKind::Nudge
                && remark.request.time > task_time
                && remark.request.follows_reply
        });
        let mut told = Vec::new();
        for (age, remark) in remarks.iter().enumerate().rev() {
            let (request, is_first_assent) = (&remark.request, Some(age) == first_assent);
            let is_essential = is_first_assent || request.time >= task_time && age < ESSENTIAL_REMARKS;
            let rank = if is_essential { Rank::Essential } else { Rank::Terms };
            let said = |label| Some(message(rank, label, request, MESSAGE_BYTES));
            let lines = match remark.kind {
                RemarkKind::Objection => [None, said("the user objected")],
                RemarkKind::Answer => dialog(rank, request),
                RemarkKind::Nudge if is_first_assent => {
                    [reply_before(request, rank, "the agent replied", self.referent_room()), said("user")]
                }
                RemarkKind::Nudge => match self.question_before(request) {
                    Some(question) => [Some(question), said("user")],
                    None => continue,
                },
            };
            told.push((request.time, lines));
        }
        told
    }

    fn last_nudge(&self) -> Option<TimedLines> {
        let nudge = self.stopped.nudge.as_ref()?;
        let before = if nudge.follows_reply {
            reply_before(nudge, Rank::Essential, "the agent replied", self.referent_room())
        } else {
            reply_before(nudge, Rank::Essential, "the agent had got as far as", CONTEXT_BYTES)
        };
        let label = if self.stopped.task.is_some() { "the user's last message" } else { "task" };
        Some((nudge.time, [before, Some(message(Rank::Essential, label, nudge, ASIDE_BYTES))]))
    }

    /// The end of the reply before a request, if a question stands there.
    fn question_before(&self, request: &UserRequest) -> Option<BriefLine> {
        let words = request.after.as_ref()?;
        let line =
            || BriefLine { start_percent: 0, ..quote(Rank::Terms, "the agent asked", words, ASIDE_BYTES) };
        (self.is_open && request.follows_reply && words.asks()).then(line)
    }

    fn referent_room(&self) -> Room {
        if self.is_open { REFERENT_BYTES } else { CONTEXT_BYTES }
    }
}

fn reply_before(request: &UserRequest, rank: Rank, label: &str, room: Room) -> Option<BriefLine> {
    Some(reply(rank, label, request.after.as_ref()?, room))
}

/// A question and its answer. Where a dialog had several questions, each line of the answer repeats one.
fn dialog(rank: Rank, answer: &UserRequest) -> [Option<BriefLine>; 2] {
    let answered = message(rank, "the user answered", answer, MESSAGE_BYTES);
    let first_question = answer.after.as_ref().and_then(|asked| asked.text.lines().next());
    if !first_question.is_some_and(|question| answer.text.starts_with(question)) {
        let asked = answer.after.as_ref().map(|asked| quote(rank, "the agent asked", asked, ASIDE_BYTES));
        return [asked, Some(answered)];
    }
    let pairs = answer.text.lines().map(|pair| cut_middle(pair, *MESSAGE_BYTES.start(), 35, " … "));
    let text = Vec::from_iter(pairs).join("\n");
    let is_excerpt = text.len() < answer.text.len();
    let room = 2 * MESSAGE_BYTES.start()..=*MESSAGE_BYTES.end();
    [None, Some(BriefLine { text, is_excerpt, ..answered.sized(room) })]
}

/// Constraints and corrections stand at the end of a message, and so does what is asked after a pasted log.
fn message(rank: Rank, label: &str, request: &UserRequest, room: Room) -> BriefLine {
    let words = Quote { text: request.text.clone(), turn: request.turn.clone() };
    BriefLine { start_percent: 60, ..quote(rank, label, &words, room) }
}
