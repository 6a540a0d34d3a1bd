//! `diary --branch` and `standup --branch`: what was asked, decided, tried and committed on a branch, from its start.
//!
//! The diary tells it in the order in which it happened. The stand-up tells it by topic, for a pull request.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::abridge::abridged;
use super::describe::{NAME_BYTES, TEXT_BYTES, commit_hash, id_tag};
use super::diary::Diary;
use super::page::{NOTABLE, Page, QUIET};
use super::standup::{Standup, as_code, as_text};
use super::{Audience, Coverage, Query, Records, Report, Request, Voice, reply, when};
use crate::checks::{self, Purpose};
use crate::event::details::{AgentRun, Checkpoint, GitCommit};
use crate::event::{Event, Kind, Manual, Subject};
use crate::paths::LocalFolders;
use crate::query::branch::BranchWork;
use crate::query::turns::{Plan, Quote, RemarkKind, Session, Stopped, UserRequest, is_self_contained};
use crate::query::{Filter, checkouts, failures, overview};
use crate::text::{count, one_line};

const ITEM_BYTES: usize = 400;
const COMMAND_BYTES: usize = 80;
const MOST_FAILURES: usize = 3;
/// A pull request tells this many of a topic, the weightiest. Further commits are told without their reasons.
const MOST_BULLETS: usize = 6;

/// `what_was_i_doing`: some days or a branch, as a diary or as a stand-up.
pub fn past_work(records: &Records, request: &Request, audience: Audience) -> Result<String> {
    match (&request.branch, request.standup) {
        (Some(_), _) => reply::<BranchStory>(records, request, audience),
        (None, true) => reply::<Standup>(records, request, audience),
        (None, false) => reply::<Diary>(records, request, audience),
    }
}

struct BranchStory {
    coverage: Coverage,
    branch: String,
    /// Oldest first.
    moments: Vec<Moment>,
    lacks_its_start: bool,
    is_for_pull_request: bool,
}

/// Each is shown under its name.
#[derive(Clone, Copy, Debug, PartialEq)]
enum BranchTopic {
    Asked,
    Decided,
    Tried,
    Committed,
    Open,
}

const TOPICS: [BranchTopic; 5] =
    [BranchTopic::Asked, BranchTopic::Decided, BranchTopic::Tried, BranchTopic::Committed, BranchTopic::Open];

struct Moment {
    topic: BranchTopic,
    time: i64,
    /// The id of the event that has it whole.
    id: String,
    text: String,
    /// A command or a commit's hash, which is shown before the text.
    code: Option<String>,
    /// A commit's reasons.
    more: String,
    /// How much a reviewer would want to know of it, beside the others of its topic. At 0 it only tidied up or steered.
    weight: usize,
}

/// The branch that is asked for, and a filter that takes the events of its project.
fn find_branch(records: &Records, request: &Request, voice: &Voice) -> Result<(String, Filter<'static>)> {
    let Query { mut filter, target, .. } = Query::from_request(request, records, voice)?;
    let target = target.or_else(|| records.target_at(&records.folder));
    let branch = match request.branch.as_deref().map(str::trim) {
        Some("." | "") | None => {
            let current = target.as_ref().and_then(|target| target.checkout.as_ref()?.branch());
            current.context("no branch is checked out here; give the branch's name")?
        }
        Some(name) => name.to_owned(),
    };
    // Many projects have a branch of this name. The current one comes first, and then the latest.
    let mut places = checkouts::all(records.history(), &filter)?;
    let is_here =
        |project: &str| target.as_ref().is_some_and(|it| filter.naming.selects(&it.project, project, ""));
    places.sort_by_key(|(place, _)| !is_here(&place.project));
    let Some((place, _)) = places.iter().find(|(place, _)| place.branch == branch) else {
        let names = places.iter().map(|(place, _)| place.branch.as_str()).filter(|name| !name.is_empty());
        let closest = overview::closest(names, &branch).join(", ");
        let advice = if closest.is_empty() { closest } else { format!("; the closest: {closest}") };
        let branch = voice.show(&branch, NAME_BYTES);
        anyhow::bail!("nothing is recorded on a branch \"{branch}\"{}", voice.show(&advice, TEXT_BYTES));
    };
    filter.project.get_or_insert_with(|| place.project.clone());
    Ok((branch, filter))
}

impl Report for BranchStory {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        let (branch, filter) = &find_branch(records, request, voice)?;
        let history = records.history();
        let work = BranchWork::gather(history, filter, branch)?;
        let mut moments = Vec::from_iter(work.results.iter().filter_map(|event| result(voice, event)));
        for session in &work.sessions {
            moments.extend(rewound(session));
            if let Some(story) = Stopped::of_story(history, std::slice::from_ref(session)) {
                moments.extend(terms(&work, session, &story));
            }
        }
        let on_branch = filter.only(|labels| labels.branch == branch);
        for failure in failures::open(history, &on_branch, MOST_FAILURES)?.iter().filter(|it| it.is_check()) {
            moments.push(failed_check(BranchTopic::Open, &failure.run));
        }
        for run in &work.commands {
            if run.has_failed() && checks::purpose(run.text()) == Purpose::Check {
                moments.push(Moment { weight: 1, ..failed_check(BranchTopic::Tried, run) });
            }
        }
        moments.extend(next_steps(&work));

        // A pull request's readers have other folders, and need not know the author's.
        let turns = work.sessions.iter().flat_map(|session| &session.exchanges).map(|it| &it.event);
        let events = turns.chain(&work.commands).chain(&work.results);
        let folders = LocalFolders::new(events.filter_map(|event| event.worktree.as_deref()));
        for moment in &mut moments {
            for text in moment.code.iter_mut().chain([&mut moment.text, &mut moment.more]) {
                *text = folders.leave_out(&voice.veil(text)).into_owned();
            }
        }

        let (mut texts, mut runs) = (HashSet::new(), HashSet::new());
        // A check is told once, however often it was run, and not as tried while it is open.
        moments.retain(|moment| match &moment.code {
            Some(code) if moment.topic != BranchTopic::Committed => runs.insert(code.clone()),
            _ => texts.insert(moment.text.clone()),
        });
        moments.sort_by_key(|moment| moment.time);
        keep_requests_that_count(&mut moments);
        Ok(Self {
            coverage: Coverage::of(filter),
            branch: branch.clone(),
            moments,
            lacks_its_start: work.lacks_its_start,
            is_for_pull_request: request.standup,
        })
    }

    fn text(&self, voice: &Voice) -> String {
        let mut page = if self.is_for_pull_request { self.by_topic(voice) } else { self.in_order(voice) };
        if self.moments.is_empty() {
            page.line("Nothing was asked, noted or committed on it.");
        }
        if self.lacks_its_start {
            page.aside("The branch began before this; give an earlier period for that part.");
        }
        page.finish()
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        let entry = |moment: &Moment| {
            let time = when::stamp(voice.clock, moment.time);
            json!({"time": time, "id": moment.id, "code": moment.code, "text": moment.text, "body": moment.more})
        };
        let mut fields = Map::from_iter([("branch".to_owned(), Value::from(self.branch.as_str()))]);
        for topic in TOPICS {
            fields.insert(format!("{topic:?}").to_lowercase(), self.about(topic).map(entry).collect());
        }
        abridged(self.coverage.json(voice, fields), voice.budget)
    }
}

impl BranchStory {
    fn in_order(&self, voice: &Voice) -> Page {
        let subject = format!("The branch {}", voice.show(&self.branch, NAME_BYTES));
        let mut page = self.coverage.page(voice, &subject);
        let mut day = None;
        for moment in &self.moments {
            let code = moment.code.iter().map(|code| voice.show(code, COMMAND_BYTES));
            let texts = [&moment.text, &moment.more].map(|text| voice.show(text, ITEM_BYTES));
            let words = code.chain(texts).filter(|part| !part.is_empty()).join(" · ");
            if words.len() + NAME_BYTES > page.room() {
                let since = when::stamp(voice.clock, moment.time);
                page.line(format!("There is more: continue with since={since}"));
                break;
            }
            let date = voice.clock.date_of(moment.time);
            if day.replace(date) != Some(date) {
                page.heading(when::day(date));
            }
            let hour = page.paint(QUIET, &when::hour(voice.clock, moment.time));
            let label = page.paint(NOTABLE, &format!("{:?}:", moment.topic).to_lowercase());
            let id = page.paint(QUIET, &id_tag(voice, &moment.id));
            page.line(format!("{hour} {label} {words} {id}"));
        }
        page
    }

    fn by_topic(&self, voice: &Voice) -> Page {
        let mut page = Page::new(voice);
        page.heading(format!("# {}", as_text(&voice.show(&self.branch, NAME_BYTES))));
        for topic in TOPICS {
            let moments = Vec::from_iter(self.about(topic));
            let mut weightiest = Vec::from_iter(0..moments.len());
            weightiest.sort_by_key(|&place| Reverse(moments[place].weight));
            let has_weight = moments.iter().any(|moment| moment.weight > 0);
            weightiest.retain(|&place| moments[place].weight > 0 || !has_weight);
            let (whole, rest) = weightiest.split_at(weightiest.len().min(MOST_BULLETS));
            let briefly = if topic == BranchTopic::Committed { rest } else { &[] };
            if !moments.is_empty() {
                page.heading(format!("## {topic:?}"));
            }
            for (place, moment) in moments.iter().enumerate() {
                if whole.contains(&place) || briefly.contains(&place) {
                    page.line(bullet(voice, moment, whole.contains(&place)));
                }
            }
            let left_out = moments.len() - whole.len() - briefly.len();
            if left_out > 0 {
                page.line(format!("- And {}", count(left_out, "smaller one")));
            }
        }
        page
    }

    fn about(&self, topic: BranchTopic) -> impl Iterator<Item = &Moment> {
        self.moments.iter().filter(move |moment| moment.topic == topic)
    }
}

fn bullet(voice: &Voice, moment: &Moment, with_reasons: bool) -> String {
    let code = moment.code.iter().map(|code| as_code(&voice.show(code, COMMAND_BYTES)));
    let text = (!moment.text.is_empty()).then(|| as_text(&voice.show(&moment.text, ITEM_BYTES)));
    let mut bullet = format!("- {}", code.chain(text).join(" "));
    if with_reasons && !moment.more.is_empty() {
        bullet += &format!("\n  {}", as_text(&voice.show(&moment.more, ITEM_BYTES)));
    }
    bullet
}

impl Moment {
    fn new(topic: BranchTopic, (id, time): (&str, i64), text: impl Into<String>) -> Self {
        Self {
            topic,
            time,
            id: id.to_owned(),
            text: text.into(),
            code: None,
            more: String::new(),
            weight: usize::MAX,
        }
    }

    fn of(topic: BranchTopic, event: &Event, text: impl Into<String>) -> Self {
        Self::new(topic, (&event.id, event.millis()), text)
    }
}

/// Leaves out the requests that led to nothing, unless all did. The first one that can be understood alone is kept in
/// any case, since it says what the branch is for.
fn keep_requests_that_count(moments: &mut Vec<Moment>) {
    let is_asked = |moment: &Moment| moment.topic == BranchTopic::Asked;
    if moments.iter().any(|moment| is_asked(moment) && moment.weight > 0) {
        if let Some(opening) = moments.iter_mut().find(|it| is_asked(it) && is_self_contained(&it.text)) {
            opening.weight = usize::MAX;
        }
        moments.retain(|moment| !is_asked(moment) || moment.weight > 0);
    }
}

/// A commit or a note.
fn result(voice: &Voice, event: &Event) -> Option<Moment> {
    let text = event.text.as_deref()?;
    match event.kind() {
        Kind::GitCommit if text.starts_with("Revert \"") => Some(Moment::of(BranchTopic::Tried, event, text)),
        Kind::GitCommit if Subject::of(text) != Subject::Empty => {
            let more = event.details::<GitCommit>().explanation();
            let weight = if Subject::of(text) == Subject::Change { 1 + more.len() } else { 0 };
            let code = Some(commit_hash(voice, event));
            Some(Moment { code, more, weight, ..Moment::of(BranchTopic::Committed, event, text) })
        }
        Kind::Manual(Manual::Decision) => Some(Moment::of(BranchTopic::Decided, event, text)),
        _ => None,
    }
}

/// What the user asked for in a session, and what was agreed.
fn terms(work: &BranchWork, session: &Session, story: &Stopped) -> Vec<Moment> {
    let said = |topic, said: &UserRequest, text: String| Moment::new(topic, (&said.turn.0, said.time), text);
    let mut moments = Vec::from_iter(story.plans.iter().map(plan));
    let is_plan = |request: &UserRequest| story.plans.iter().any(|plan| plan.text.text == request.text);
    for request in story.task.iter().chain(&story.earlier).filter(|request| !is_plan(request)) {
        // An answer to the agent's question says little without it.
        let stands_alone =
            is_self_contained(&request.text) && !request.after.as_ref().is_some_and(Quote::asks);
        let weight = if stands_alone { work.outcome_of(session, &request.turn.0) } else { 0 };
        moments.push(Moment { weight, ..said(BranchTopic::Asked, request, request.text.clone()) });
    }
    for remark in story.remarks.iter().filter(|remark| remark.kind != RemarkKind::Nudge) {
        let answer = &remark.request.text;
        let question = remark.request.after.as_ref().and_then(|question| question.text.lines().next());
        let words = match question {
            Some(question) if !answer.starts_with(question) => {
                format!("{} → {answer}", one_line(question, TEXT_BYTES))
            }
            _ => answer.clone(),
        };
        let weight = if is_self_contained(&words) { words.len() } else { 0 };
        moments.push(Moment { weight, ..said(BranchTopic::Decided, &remark.request, words) });
    }
    moments
}

/// A plan is told by its title and its first paragraph.
fn plan(plan: &Plan) -> Moment {
    let text = &plan.text.text;
    let from_title = text.find("# ").map_or(text.as_str(), |title| &text[title + 2..]);
    let (title, rest) = from_title.split_once('\n').unwrap_or((from_title, ""));
    let lines = rest.lines().skip_while(|line| line.is_empty() || line.starts_with('#'));
    let more = lines.take_while(|line| !line.is_empty()).join("\n");
    let (topic, label) = match plan.approved {
        Some(false) => (BranchTopic::Tried, "A plan that was turned down"),
        _ => (BranchTopic::Decided, "Plan"),
    };
    let title = title.trim_start_matches("Plan:").trim();
    Moment { more, ..Moment::new(topic, (&plan.text.turn.0, plan.text.turn.1), format!("{label}: {title}")) }
}

fn rewound(session: &Session) -> impl Iterator<Item = Moment> {
    let rewound = session.exchanges.iter().filter(|it| it.is_rewound() && !it.request().is_empty());
    rewound.map(|it| Moment::of(BranchTopic::Tried, &it.event, format!("Taken back: {}", it.request())))
}

fn failed_check(topic: BranchTopic, run: &Event) -> Moment {
    let cause = run.details::<AgentRun>().cause.unwrap_or_default();
    let cause = one_line(cause.trim_start_matches("failed: "), usize::MAX);
    let verb = if topic == BranchTopic::Open { "fails" } else { "failed" };
    let text = if cause.is_empty() { verb.to_owned() } else { format!("{verb}: {cause}") };
    Moment { code: run.text.clone(), ..Moment::of(topic, run, text) }
}

/// What the last checkpoint or turn left to do, unless a commit has followed.
fn next_steps(work: &BranchWork) -> Vec<Moment> {
    let is_told = |event: &&Event| matches!(event.kind(), Kind::GitCommit | Kind::Manual(Manual::Checkpoint));
    let last = work.results.iter().rfind(is_told);
    match (work.sessions.first(), last) {
        (Some(session), _) if last.is_none_or(|last| last.millis() < session.end()) => {
            let todos = session.todos().into_iter().flatten();
            todos.map(|todo| Moment::of(BranchTopic::Open, &session.latest().event, &todo.text)).collect()
        }
        (_, Some(last)) => Vec::from_iter(
            last.details::<Checkpoint>().next_step.map(|step| Moment::of(BranchTopic::Open, last, step)),
        ),
        _ => Vec::new(),
    }
}
