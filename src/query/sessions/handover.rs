//! Which session's story is told in a place, which earlier ones it carries on, and who else has been at work there.

use std::cmp::Reverse;
use std::path::{MAIN_SEPARATOR, Path};

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use super::roster::Roster;
use super::state::{Judge, events_at, place_of};
use super::{LATELY_MS, SessionState, Standing};
use crate::event::{Event, Kind};
use crate::git::Checkout;
use crate::paths;
use crate::query::scan::{map_all, segments_in};
use crate::query::turns::{Exchange, Session, is_marked_done};
use crate::query::{Events, Filter, Range, Words};
use crate::store::History;

/// At least so many sessions are looked at, however old, and at most so many.
const FEWEST_SESSIONS: usize = 4;
const MOST_SESSIONS: usize = 300;
const MOST_VISITS: usize = 60;
/// How many sessions that are alive or unfinished get a line, and how many that are done.
const OTHERS_BESIDE_STORY: (usize, usize) = (6, 3);
const OTHERS_WITHOUT_STORY: (usize, usize) = (12, 0);
const LONGEST_CHAIN: usize = 8;
/// How many steps are read for the story, and for another session's line. They bound the start hook's time.
const STORY_STEPS: usize = 2000;
const LINE_STEPS: usize = 80;

/// Whose story is wanted.
#[derive(Clone, Debug, PartialEq)]
pub enum Whose {
    /// The latest unfinished session's, or else that of the latest which is not alive.
    Latest,
    /// That of the session with this whole id.
    Session(String),
    Nobodys,
}

#[derive(Default)]
pub struct Handover {
    /// The session whose story is told, and then those that it carries on. It is empty if there is none.
    pub story: Vec<Session>,
    pub state: Option<SessionState>,
    /// Those that are alive or unfinished, and then a few that are done.
    pub others: Vec<Standing>,
    /// How many more are alive or unfinished.
    pub more_open: usize,
}

/// The sessions that were lately at work in one place.
pub struct Neighbourhood<'a> {
    history: &'a History,
    roster: Roster<'a>,
    since: i64,
    /// Glimpses of them, the latest first.
    pub seen: Vec<Session>,
}

impl<'a> Neighbourhood<'a> {
    /// The sessions with turns in `here`, and those of other places that edited files in the checkout at `root`.
    /// `last_work` is when anything was last done here.
    pub fn of(history: &'a History, here: &Filter<'a>, root: Option<&Path>, last_work: i64) -> Result<Self> {
        let roster = Roster::new(history, &Filter::default().within(Range::until(here.range.end)), here)?;
        let since = last_work.min(roster.last_turn.unwrap_or(last_work)) - LATELY_MS;
        let recent = roster.local.iter().take_while(|(_, last)| *last >= since).count();
        let local = roster.local.iter().take(recent.clamp(FEWEST_SESSIONS, MOST_SESSIONS));
        let ids = Vec::from_iter(local.map(|(id, _)| id.clone()));
        let glimpses = |ids: &[String]| map_all(ids, |id| roster.glimpse(id));
        let of_visitors = |root| {
            let is_unknown = |session: &str| !session.is_empty() && !ids.iter().any(|id| id == session);
            let strangers = Filter::default().within(here.range).within(Range::since(since));
            glimpses(&visitors(history, &strangers.only(|labels| is_unknown(labels.session)), root)?)
        };
        let (local, visiting) = rayon::join(|| glimpses(&ids), || root.map_or(Ok(Vec::new()), of_visitors));
        let mut seen = Vec::from_iter(local?.into_iter().chain(visiting?).flatten());
        seen.sort_by_key(|session| Reverse(session.end()));
        Ok(Self { history, roster, since, seen })
    }

    /// Goes on as if a session's last turn had not begun.
    pub fn ignore(&mut self, turn: &Exchange) -> Result<()> {
        self.roster.ignored = Some(turn.event.id.clone());
        self.seen.retain(|session| !session.has(turn));
        self.seen.extend(self.roster.glimpse(turn.event.session().unwrap_or_default())?);
        self.seen.sort_by_key(|session| Reverse(session.end()));
        Ok(())
    }

    /// The two ends of any session, here or elsewhere.
    pub fn outline(&self, id: &str) -> Result<Option<Session>> {
        self.roster.abridged(id, Range::ALL, &mut { LINE_STEPS })
    }

    pub fn hand_over(&self, whose: &Whose) -> Result<Handover> {
        let judge = Judge::new(self.history, &self.seen)?;
        let mut standing = Vec::from_iter(self.seen.iter().filter(|session| !session.latest().is_rewound()));
        standing.sort_by_cached_key(|session| Reverse(session.precedence()));
        let lead = match whose {
            Whose::Latest => self.latest(&judge, &standing)?.map(Session::id),
            Whose::Session(id) => Some(id.as_str()),
            Whose::Nobodys => None,
        };
        let judge_all = || Result::<Vec<_>>::from_iter(standing.iter().map(|&it| Ok((it, judge.state(it)?))));
        let (story, judged) = rayon::join(|| self.story(&judge, lead), judge_all);
        let (story, mut judged) = (story?, judged?);
        let state = story.first().map(|lead| judge.state(lead)).transpose()?.map(|(state, _)| state);

        judged.retain(|(other, _)| story.iter().all(|told| told.id() != other.id()));
        let (done, mut open): (Vec<_>, Vec<_>) =
            judged.into_iter().partition(|(_, (state, _))| *state == SessionState::Done);
        open.sort_by_key(|(_, (state, _))| *state != SessionState::Working);
        let (most_open, most_done) =
            if *whose == Whose::Nobodys { OTHERS_WITHOUT_STORY } else { OTHERS_BESIDE_STORY };
        let listed = open.par_iter().take(most_open).chain(done.par_iter().take(most_done));
        let others = listed.map(|&(glimpse, (state, life))| {
            let Some(session) = self.outline(glimpse.id())? else { return Ok(None) };
            let task = judge.task(&session, |earlier| self.outline(earlier.id()))?;
            Ok(Some(Standing { session, state, life, task }))
        });
        let others = others.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        Ok(Handover { story, state, others, more_open: open.len().saturating_sub(most_open) })
    }

    fn latest<'s>(&self, judge: &Judge, standing: &[&'s Session]) -> Result<Option<&'s Session>> {
        let mut first_not_alive = None;
        // A team's member never takes its lead's place, even while that is alive.
        for &session in standing.iter().filter(|session| !session.is_teammates()) {
            match judge.state(session)?.0 {
                SessionState::Working | SessionState::Waiting => {}
                SessionState::Unfinished if session.end() >= self.since => return Ok(Some(session)),
                _ => first_not_alive = first_not_alive.or(Some(session)),
            }
        }
        match first_not_alive {
            Some(session) if !is_marked_done(self.history, &session.exchanges[0])? => Ok(Some(session)),
            _ => Ok(None),
        }
    }

    /// Of an earlier session only what came before the later one counts, since a fork's parent may have gone on.
    fn story(&self, judge: &Judge, lead: Option<&str>) -> Result<Vec<Session>> {
        let mut story: Vec<Session> = Vec::new();
        let mut next = lead.map(String::from);
        let mut steps = STORY_STEPS;
        while story.len() < LONGEST_CHAIN
            && let Some(id) = next.take()
        {
            let before = story.last().map_or(Range::ALL, |later| Range::until(later.start() - 1));
            let Some(mut session) = self.roster.abridged(&id, before, &mut steps)? else { break };
            self.roster.add_middle(&mut session, before)?;
            let predecessor = judge.predecessor(&session)?.map(Session::id);
            next = session.origin().or(predecessor).map(String::from);
            story.push(session);
        }
        story.retain(|session| !session.latest().is_rewound());
        Ok(story)
    }
}

/// A turn's session as far as that turn, and then the sessions that it carries on.
pub fn story_up_to(history: &History, turn: &Event) -> Result<Vec<Session>> {
    let here = events_at(place_of(turn)).within(Range::until(turn.millis()));
    let near = Neighbourhood::of(history, &here, turn.worktree.as_deref().map(Path::new), turn.millis())?;
    near.story(&Judge::new(history, &near.seen)?, turn.session())
}

/// The turns that ran outside `root`, but edited or spoke of a file in it.
pub fn turns_naming<'a>(among: &Filter<'a>, root: &'a Path) -> Filter<'a> {
    among
        .only(move |labels| {
            labels.kind == Kind::AgentTurn && !paths::is_within(Path::new(labels.worktree), root)
        })
        .with_words(Words::value(&format!("{}{MAIN_SEPARATOR}", root.display())))
}

/// The ids of the filter's sessions that were filed elsewhere, but edited files in the checkout at `root`.
pub fn visitors(history: &History, filter: &Filter, root: &Path) -> Result<Vec<String>> {
    // A checkout may hold others, and their files are not its own.
    let is_in_checkout = |path: &&String| {
        let path = Path::new(path);
        paths::is_within(path, root)
            && Checkout::containing(path).is_some_and(|checkout| paths::same(&checkout.root, root))
    };
    let mut ids: Vec<String> = Vec::new();
    let segments = segments_in(history, filter.range)?;
    let editing = HashSet::from_iter(segments.iter().flat_map(|segment| segment.sessions_editing_in(root)));
    let editing = filter.only(|labels| editing.contains(labels.session));
    // Every turn of a checkout inside this one names it, so those are counted apart and crowd out no others.
    let nested = editing
        .only(|labels| labels.kind == Kind::AgentTurn && paths::is_below(Path::new(labels.worktree), root));
    let latest = |turns| Events::new(history, turns).take(MOST_VISITS);
    for event in latest(turns_naming(&editing, root)).chain(latest(nested)) {
        let turn = Exchange::new(event?).turn;
        let new_id = turn.session.filter(|id| !ids.contains(id));
        if turn.edited.iter().flatten().find(is_in_checkout).is_some() {
            ids.extend(new_id);
        }
    }
    Ok(ids)
}
