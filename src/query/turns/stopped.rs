//! A session's story: where it stopped, and the terms on which its work was to be done.

use std::collections::VecDeque;

use foldhash::HashSet;
use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::{Exchange, Life, Session, has_substance};
use crate::event::details::{Ending, Todo};
use crate::event::{Act, Event};
use crate::store::History;

const EDITED_FILES: usize = 30;
/// Jobs are told from the task on, and from at least this many of the last turns: the user may type while one runs.
const DELEGATING_TURNS: usize = 3;

/// What the next agent needs to know of the last one.
#[derive(Serialize)]
pub struct Stopped {
    pub agent: Option<String>,
    /// The client's id of the session, and then those of the sessions that it carries on.
    pub sessions: Vec<String>,
    /// The last turn.
    #[serde(skip)]
    pub turn: Event,
    #[serde(skip)]
    pub start: i64,
    #[serde(skip)]
    pub end: i64,
    pub ended: Option<Ending>,
    #[serde(skip)]
    pub life: Life,
    /// Whether turns in the middle were not read.
    #[serde(skip)]
    pub is_abridged: bool,
    /// The latest request with substance.
    pub task: Option<UserRequest>,
    /// The last message, if it is a nudge.
    pub nudge: Option<UserRequest>,
    /// The requests before the task, each once, the latest first.
    pub earlier: Vec<UserRequest>,
    /// All else that the user said, the latest first.
    pub remarks: Vec<Remark>,
    /// The latest plan, and the approved one before it unless the latest was approved too.
    pub plans: Vec<Plan>,
    /// What stood in for the conversation after its latest compaction.
    pub summary: Option<Quote>,
    /// The latest first.
    pub delegated: Vec<Job>,
    pub todos: Vec<Todo>,
    /// When the list of to-dos last changed, if that is known.
    #[serde(skip)]
    pub todos_time: Option<i64>,
    /// The latest first.
    pub edited: Vec<String>,
    /// What the agent said since the task and before its last words, the latest first.
    #[serde(skip)]
    pub progress: Vec<Quote>,
    pub last_words: Option<Quote>,
    /// A question in a dialog that is still open.
    pub question: Option<Quote>,
}

/// A text, with the id and time of the turn that holds it.
#[derive(Clone)]
pub struct Quote {
    pub text: String,
    pub turn: (String, i64),
}

#[derive(Clone, Serialize)]
pub struct UserRequest {
    pub text: String,
    #[serde(skip)]
    pub time: i64,
    #[serde(skip)]
    pub turn: (String, i64),
    /// What the agent had said just before: the question that a short request answers.
    pub after: Option<Quote>,
    /// Whether that was a whole reply, and not where the agent was cut off.
    #[serde(skip)]
    pub follows_reply: bool,
    /// Whether the agent has given no final reply since, and the user did not interrupt it.
    #[serde(skip)]
    pub is_pending: bool,
}

#[derive(Serialize)]
pub struct Remark {
    pub kind: RemarkKind,
    #[serde(flatten)]
    pub request: UserRequest,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RemarkKind {
    Nudge,
    Answer,
    Objection,
}

#[derive(Serialize)]
pub struct Plan {
    pub text: Quote,
    /// `None` while the user has given no verdict.
    pub approved: Option<bool>,
    /// Whether its turn's request is this plan, as when it was approved for a fresh context.
    #[serde(skip)]
    pub is_request: bool,
}

/// What a subagent or a team member was asked, and how far it got.
#[derive(Default, Serialize)]
pub struct Job {
    pub name: String,
    pub asked: Option<Quote>,
    pub edited: Vec<String>,
    pub last_words: Option<Quote>,
    pub report: Option<Quote>,
}

impl Quote {
    fn new(exchange: &Exchange, text: &str) -> Self {
        Self { text: text.to_owned(), turn: (exchange.event.id.clone(), exchange.event.millis()) }
    }

    /// Whether a question stands near its end.
    pub fn asks(&self) -> bool {
        const END_CHARS: usize = 300;
        let backwards = " ".chars().chain(self.text.chars().rev().take(END_CHARS));
        // The mark in an address or in code is followed by more of it.
        let is_mark =
            |(next, mark): (char, char)| mark == '?' && !next.is_alphanumeric() || "？؟".contains(mark);
        backwards.tuple_windows().any(is_mark)
    }
}

impl Serialize for Quote {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl Stopped {
    /// Of a session, followed by those that it carries on.
    pub fn of_story(history: &History, story: &[Session]) -> Option<Self> {
        let work: Vec<_> = story.iter().flat_map(Session::standing).collect();
        let latest = *work.first()?;
        let has_persons =
            work.iter().any(|exchange| !exchange.is_scripted() && has_substance(exchange.request()));
        let messages = (0..work.len())
            .filter(|&place| !work[place].request().is_empty())
            .filter(|&place| !(has_persons && work[place].is_scripted()));
        let (mut requests, nudges): (Vec<_>, Vec<_>) =
            messages.clone().partition(|&place| has_substance(work[place].request()));
        let mut told = HashSet::default();
        requests.retain(|&place| told.insert(work[place].request()));
        let (task, last_message) = (requests.first().copied(), messages.min());
        let request = |place: usize| request_at(&work, place);

        let (mut remarks, question) = dialogs(&work);
        let earlier_nudges = nudges.iter().filter(|&&place| Some(place) != last_message);
        remarks
            .extend(earlier_nudges.map(|&place| Remark { kind: RemarkKind::Nudge, request: request(place) }));
        remarks.sort_by_key(|remark| std::cmp::Reverse(remark.request.time));
        let since_task = task.unwrap_or(work.len() - 1) + 1;
        let last_words =
            work[..=last_message.unwrap_or(0)].iter().find_map(|exchange| last_words_of(exchange));
        let mut progress = own_texts(&work[..since_task], |act| matches!(act, Act::Said { .. }));
        progress.retain(|said| last_words.as_ref().is_none_or(|last| last.text != said.text));
        Some(Self {
            agent: latest.turn.agent.clone(),
            sessions: story.iter().map(|session| session.id().to_owned()).collect(),
            turn: latest.event.clone(),
            start: work[work.len() - 1].event.millis(),
            end: latest.end(),
            ended: latest.ending(),
            life: Life::of(history, &story[0].exchanges[0]),
            is_abridged: story.iter().any(|session| session.is_abridged),
            task: task.map(request),
            nudge: last_message.filter(|place| nudges.contains(place)).map(request),
            earlier: requests.iter().skip(1).map(|&place| request(place)).collect(),
            plans: plans(&work),
            summary: own_texts(&work, |act| matches!(act, Act::Summary { .. })).into_iter().next(),
            delegated: jobs(&work[..since_task.max(DELEGATING_TURNS).min(work.len())]),
            todos: story.iter().find_map(|session| session.todos().cloned()).unwrap_or_default(),
            todos_time: work.iter().find_map(|exchange| last_change_of_todos(exchange)),
            edited: edited_last(&work),
            remarks,
            progress,
            last_words,
            question,
        })
    }

    pub fn task_time(&self) -> i64 {
        self.task.as_ref().map_or(i64::MIN, |task| task.time)
    }

    /// Whether a request hands over one of the plans.
    pub fn is_plan(&self, request: &UserRequest) -> bool {
        self.plans.iter().any(|plan| plan.is_request && plan.text.turn == request.turn)
    }

    pub fn was_cut_off(&self) -> bool {
        self.ended != Some(Ending::Answered)
    }

    /// Whether its last turn put a question or a plan to the user.
    pub fn ended_on_question(&self) -> bool {
        let is_proposed = |plan: &Plan| plan.approved.is_none() && plan.text.turn.0 == self.turn.id;
        self.question.is_some()
            || self.last_words.as_ref().is_some_and(Quote::asks)
            || self.plans.first().is_some_and(is_proposed)
    }
}

// In the functions below, `work` has the latest turn first.

fn request_at(work: &[&Exchange], place: usize) -> UserRequest {
    let Quote { text, turn } = Quote::new(work[place], work[place].request());
    let before = work.get(place + 1);
    let is_closed = |turn: &&Exchange| matches!(turn.ending(), Some(Ending::Answered | Ending::Interrupted));
    UserRequest {
        text,
        time: turn.1,
        turn,
        after: before.and_then(|before| last_words_of(before)),
        follows_reply: before.is_some_and(|before| before.turn.outcome.is_some()),
        is_pending: !work[..=place].iter().any(is_closed),
    }
}

fn last_change_of_todos(exchange: &Exchange) -> Option<i64> {
    let mut steps = exchange.event.steps.iter();
    let change = steps.rfind(|step| matches!(step.act, Act::Todos { .. } | Act::Todo { .. }))?;
    Some(change.millis())
}

fn last_words_of(exchange: &Exchange) -> Option<Quote> {
    exchange.last_words().map(|words| Quote::new(exchange, words))
}

/// The texts of the agent's own steps of one kind, the latest first.
fn own_texts(work: &[&Exchange], is_wanted: fn(&Act) -> bool) -> Vec<Quote> {
    let mut texts = Vec::new();
    for exchange in work {
        let steps = exchange.event.conversation().into_iter().rev();
        let wanted = steps.filter(|step| step.by.is_none() && is_wanted(&step.act));
        texts.extend(wanted.filter_map(|step| Some(Quote::new(exchange, step.act.message()?))));
    }
    texts
}

/// The user's answers and objections, and a question of the last turn that has had neither.
fn dialogs(work: &[&Exchange]) -> (Vec<Remark>, Option<Quote>) {
    let mut remarks = Vec::new();
    let mut open = VecDeque::new();
    for exchange in work.iter().rev() {
        open.clear();
        for step in &exchange.event.steps {
            let (kind, text, after) = match &step.act {
                Act::Answer { text } => (RemarkKind::Answer, text, open.pop_front()),
                Act::Objection { text } => (RemarkKind::Objection, text, open.pop_front()),
                Act::Question { text } => {
                    open.push_back(Quote::new(exchange, text));
                    continue;
                }
                Act::Said { .. } | Act::Edited { .. } if step.by.is_none() => {
                    open.clear();
                    continue;
                }
                _ => continue,
            };
            let Quote { text, turn } = Quote::new(exchange, text);
            let time = step.millis();
            let request = UserRequest { text, time, turn, after, follows_reply: true, is_pending: false };
            remarks.push(Remark { kind, request });
        }
    }
    remarks.reverse();
    (remarks, open.pop_front())
}

fn plans(work: &[&Exchange]) -> Vec<Plan> {
    let mut plans: Vec<Plan> = Vec::new();
    for exchange in work.iter().rev() {
        // Some clients approve a plan by sending it back.
        if let Some(plan) =
            plans.last_mut().filter(|plan| !plan.is_request && exchange.repeats(&plan.text.text))
        {
            (plan.text, plan.is_request) = (Quote::new(exchange, exchange.request()), true);
        }
        for step in exchange.event.steps.iter().filter(|step| step.by.is_none()) {
            match (&step.act, plans.last_mut()) {
                (Act::Plan { text }, _) => {
                    let is_request = exchange.handed_plan() == Some(text);
                    let text = Quote::new(exchange, if is_request { exchange.request() } else { text });
                    plans.push(Plan { text, approved: None, is_request });
                }
                (Act::Approved, Some(plan)) => plan.approved = Some(true),
                (Act::Rejected, Some(plan)) => plan.approved = Some(false),
                _ => {}
            }
        }
    }
    let latest = plans.pop();
    let is_approved = |plan: &Plan| plan.approved == Some(true);
    let standing =
        if latest.as_ref().is_some_and(is_approved) { None } else { plans.into_iter().rfind(is_approved) };
    latest.into_iter().chain(standing).collect()
}

fn jobs(work: &[&Exchange]) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    for exchange in work.iter().rev() {
        for step in exchange.event.conversation() {
            let quote = step.act.message().map(|text| Quote::new(exchange, text));
            let name = match &step.act {
                Act::Delegated { name, .. } | Act::Report { name, .. } => Some(name),
                _ => step.by.as_ref(),
            };
            let Some(name) = name else { continue };
            // Several jobs may have one name. A report is taken for that of the first which has none.
            let waiting = jobs.iter().position(|job| job.name == *name && job.report.is_none());
            let known = waiting.or_else(|| jobs.iter().rposition(|job| job.name == *name));
            match (&step.act, known.map(|place| &mut jobs[place])) {
                (Act::Delegated { .. }, _) => {
                    jobs.push(Job { name: name.clone(), asked: quote, ..Job::default() })
                }
                (Act::Report { .. }, Some(job)) => job.report = quote,
                (Act::Report { .. }, None) => {
                    jobs.push(Job { name: name.clone(), report: quote, ..Job::default() })
                }
                (Act::Said { .. }, Some(job)) => job.last_words = quote,
                (Act::Edited { path, .. } | Act::Replaced { path: Some(path), .. }, Some(job))
                    if !job.edited.contains(path) =>
                {
                    job.edited.push(path.clone())
                }
                _ => {}
            }
        }
    }
    jobs.reverse();
    jobs
}

pub fn edited_last(work: &[&Exchange]) -> Vec<String> {
    let paths = work.iter().flat_map(|exchange| exchange.turn.edited.iter().flatten().rev());
    paths.unique().take(EDITED_FILES).cloned().collect()
}
