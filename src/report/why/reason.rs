//! What of a conversation explains one edit.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use crate::event::{Act, Event, Kind, Step};
use crate::paths::foreign;
use crate::query::authorship::{Author, BlamedFile};
use crate::query::sessions::story_up_to;
use crate::query::turns::{Exchange, Session, has_substance, is_self_contained};
use crate::query::{Filter, Range, Words};
use crate::report::Records;
use crate::store::DAY_MS;
use crate::text::cut_middle;

/// How many turns back a request with substance, or a plan, is looked for.
const MOST_EARLIER: usize = 12;
const EARLIER_MS: i64 = 14 * DAY_MS;
const QUOTE_BYTES: usize = 1500;
/// A shorter word of code, such as `return`, does not point to one part of a text.
const NAME_CHARS: usize = 7;
const PASSAGE_LINES: usize = 4;
const MOST_NAMED_LINES: usize = 20;

#[derive(Default, Serialize)]
pub struct Reason {
    /// The latest request that had substance. It may be an earlier turn's, or that of a session that was carried on.
    pub request: Option<Saying>,
    /// The request before that one, where that cannot be understood alone.
    pub background: Option<Saying>,
    /// What the agent had proposed, where the turn's own request only agrees.
    pub proposal: Option<Saying>,
    /// The part of the plan that names these lines or their file.
    pub plan: Option<Saying>,
    /// The to-do that was being worked on.
    pub step: Option<Saying>,
    /// The user's last answer or objection before the edit.
    pub answer: Option<Saying>,
    /// What the subagent that made the edit was asked.
    pub delegated: Option<Saying>,
    /// The agent's last words before the edit.
    pub said: Option<Saying>,
    /// The part of the turn's reply that names these lines or their file, or else its start.
    pub reply: Option<Saying>,
}

/// Words, and the id of the turn that has them whole.
#[derive(Serialize)]
pub struct Saying {
    pub id: String,
    pub text: String,
}

impl Saying {
    fn of(turn: &Event, text: &str) -> Self {
        Self { id: turn.id.clone(), text: cut_middle(text.trim(), QUOTE_BYTES, 60, " […] ") }
    }
}

impl Reason {
    /// Each with its label, in the order of the conversation. Only the best turn is worth them all.
    pub fn quotes(&self, is_best: bool) -> impl Iterator<Item = (&'static str, &Saying)> {
        let quotes = [
            ("Asked earlier", &self.background, false),
            ("Asked", &self.request, true),
            ("Agent proposed", &self.proposal, false),
            ("Plan", &self.plan, false),
            ("Step", &self.step, true),
            ("User answered", &self.answer, false),
            ("Subagent's task", &self.delegated, false),
            ("Before the edit", &self.said, true),
            ("Afterwards", &self.reply, false),
        ];
        let wanted = quotes.into_iter().filter(move |(_, _, is_essential)| is_best || *is_essential);
        wanted.filter_map(|(label, quote, _)| Some((label, quote.as_ref()?)))
    }

    pub fn of(records: &Records, author: &Author, file: &BlamedFile) -> Result<Self> {
        let turn = &author.turn;
        let edit = turn.steps.get(author.step);
        let before = &turn.steps[..author.step];
        let names = Names::of(author, file);
        let own = |text: &str| Saying::of(turn, text);
        let last =
            |pick: &dyn Fn(&Step) -> bool| before.iter().rfind(|step| pick(step))?.act.message().map(own);
        let exchanges = up_to(records, turn)?;
        let asked = |exchange: &Exchange| Saying::of(&exchange.event, exchange.request());

        let mut requests = exchanges.iter().filter(|exchange| has_substance(exchange.request()));
        let request = requests.next();
        let mut reason = Self { request: request.map(asked), ..Self::default() };
        if request.is_some_and(|request| leans_on_earlier(request.request())) {
            reason.background = requests.find(|earlier| !leans_on_earlier(earlier.request())).map(asked);
        }
        if let [this, previous, ..] = &exchanges[..]
            && leans_on_earlier(this.request())
            && let Some(words) = previous.last_words()
        {
            let agreed = begins_with_assent(this.request()).then_some(words);
            reason.proposal = names.passage(words).or(agreed).map(|text| Saying::of(&previous.event, text));
        }

        let plans = before.iter().filter(|step| matches!(step.act, Act::Plan { .. }));
        let plan = plans
            .filter_map(|step| Some((turn, step.act.message()?)))
            .next_back()
            .or_else(|| exchanges[1..].iter().find_map(|it| Some((&it.event, it.plans().last()?.as_str()))));
        reason.plan = plan.and_then(|(turn, plan)| Some(Saying::of(turn, names.passage(plan)?)));
        reason.step = todo_in_progress(turn, before).as_deref().map(own);
        reason.answer = last(&|step| matches!(step.act, Act::Answer { .. } | Act::Objection { .. }));
        if let Some(subagent) = edit.and_then(|edit| edit.by.as_ref()) {
            reason.delegated =
                last(&|step| matches!(&step.act, Act::Delegated { name, .. } if name == subagent));
        }
        reason.said = last(&|step| matches!(step.act, Act::Said { .. }));
        let reply = exchanges[0].turn.outcome.as_deref();
        reason.reply = reply.map(|reply| own(names.passage(reply).unwrap_or(reply)));
        Ok(reason)
    }
}

/// As in "yes" and in "ok, but keep the old name".
fn begins_with_assent(request: &str) -> bool {
    !has_substance(request.split(',').next().unwrap_or_default())
}

fn leans_on_earlier(request: &str) -> bool {
    !is_self_contained(request) || begins_with_assent(request)
}

/// The to-do that was in progress after these steps. A list that the turn only took over may be long out of date.
fn todo_in_progress(turn: &Event, steps: &[Step]) -> Option<String> {
    let is_own =
        |step: &&Step| matches!(step.act, Act::Todos { .. } | Act::Todo { .. }) && step.time() > turn.time();
    steps.iter().find(is_own)?;
    let todos = Event { steps: steps.to_vec(), ..Event::new(Kind::AgentTurn) }.open_todos()?;
    Some(todos.into_iter().rfind(|todo| todo.status == "in_progress")?.text)
}

/// A turn and those that stand before it, the latest first. If the last few were only told to go on, the whole story
/// is read, with the sessions that it carries on.
fn up_to(records: &Records, turn: &Event) -> Result<Vec<Exchange>> {
    let mut exchanges = vec![Exchange::new(turn.clone())];
    let Some(session) = turn.session().filter(|session| !session.trim().is_empty()) else {
        return Ok(exchanges);
    };
    let since = turn.millis() - EARLIER_MS;
    let filter = Filter::default()
        .of_kind(Kind::AgentTurn)
        .within(Range { start: since, end: turn.millis() - 1 })
        .with_words(Words::value(session));
    let earlier = records.events(filter).up_to(MOST_EARLIER)?.into_iter().map(Exchange::new);
    exchanges.extend(earlier.filter(|it| it.event.session() == Some(session) && !it.is_rewound()));
    if !exchanges.iter().any(|exchange| has_substance(exchange.request())) {
        let story = story_up_to(records.history(), turn)?;
        exchanges.truncate(1);
        exchanges
            .extend(story.iter().flat_map(Session::standing).filter(|it| it.event.id != turn.id).cloned());
    }
    Ok(exchanges)
}

/// What a text would call some lines: the name of their file, and the names in them.
struct Names<'a>(BTreeSet<&'a str>);

impl<'a> Names<'a> {
    fn of(author: &Author, file: &BlamedFile<'a>) -> Self {
        let lines = author.lines.iter().take(MOST_NAMED_LINES).map(|&line| file.lines[line]);
        let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let is_name = |word: &&str| {
            word.len() >= NAME_CHARS && word.chars().skip(1).any(|c| c == '_' || c.is_uppercase())
        };
        Self(words.filter(is_name).chain([foreign::name(file.path)]).collect())
    }

    /// The first line of a text that has most of the names, and the next few of its section.
    fn passage<'t>(&self, text: &'t str) -> Option<&'t str> {
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
        let named = |line: &str| self.0.iter().filter(|name| line.contains(**name)).count();
        let scored = starts.zip(text.lines()).map(|(start, line)| (named(line), Reverse(start)));
        let (_, Reverse(start)) = scored.max().filter(|(named, _)| *named > 0)?;
        let section = text[start..].split("\n#").next()?;
        let end = section.match_indices('\n').nth(PASSAGE_LINES - 1).map_or(section.len(), |(at, _)| at);
        Some(&section[..end])
    }
}
