//! Recall: the turns, notes, commits and failures that best answer a question in the asker's own words.
//!
//! There is no model. The index knows which passages of each document have a term, and gives the scores. The best documents
//! are then read from the day files, scored again for the nearness of the terms in their best passages, and rid of near copies.

mod candidate;
mod corpus;
mod dates;
pub mod document;
mod evidence;
mod index;
mod question;
mod scores;
mod spelling;
mod terms;

use anyhow::Result;
use jiff::civil::Date;

use self::candidate::Candidate;
use self::corpus::Corpus;
use self::document::FIELD_COUNT;
pub use self::evidence::Evidence;
use self::index::Document;
pub use self::index::Index;
pub use self::question::Question;
use self::scores::{Scored, Weighed};
pub use self::terms::is_stop_word;
use crate::event::{Event, Kind};
use crate::query::scan::{map_all, select};
use crate::query::{Filter, Range, Words};
use crate::store::History;
use crate::store::cache::retry_if_stale;

/// More events are read than were asked for, since nearness may raise them into the list.
const SPARE_CANDIDATES: usize = 12;
const LEAST_CANDIDATES: usize = 26;
/// While copies take their places, further events are read, up to this many times as many.
const MOST_ROUNDS: usize = 6;
/// A hit has at least this share of the best one's score.
const LEAST_SHARE_OF_BEST: f32 = 0.33;

#[derive(Default)]
pub struct Found {
    /// The best first. Empty if nothing matches well.
    pub hits: Vec<Hit>,
    /// Whether even the best hits lack the subject, or most of the question.
    pub is_weak: bool,
    /// Marks the words that matched in any text.
    pub marker: Evidence,
}

pub struct Hit {
    pub event: Event,
    /// What matched best of its opening and of the rest.
    pub matched: [String; 2],
    /// How many near copies were left out in its favour.
    pub copies: usize,
}

impl Index {
    /// Up to `limit` of the events that `filter` accepts. Its words are not used.
    pub fn recall(
        &self,
        history: &History,
        question: &Question,
        filter: &Filter,
        limit: usize,
    ) -> Result<Found> {
        retry_if_stale(|| {
            let lift = |kind, time| scores::lift(kind, time, &question.days);
            let corpus = Corpus::new(self.parts(history, filter.range)?, &filter.visible_in(history), lift);
            find(history, &corpus, question, limit)
        })
    }
}

fn find(history: &History, corpus: &Corpus, question: &Question, limit: usize) -> Result<Found> {
    let (evidence, terms) = Evidence::gather(question, corpus)?;
    let wanted = LEAST_CANDIDATES.max(limit + SPARE_CANDIDATES);
    let best = scores::best(corpus, &terms, wanted * MOST_ROUNDS);
    let mut candidates = read_candidates(history, corpus, &evidence, &best, wanted)?;
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));

    if !candidates.iter().any(|candidate| evidence.is_match(candidate.overlap)) {
        return Ok(Found { marker: evidence, ..Found::default() });
    }
    add_running_turns(history, corpus, &evidence, &terms, &mut candidates, limit)?;
    // An event that matches only by its project or its kind is no answer, unless that is all that was asked.
    candidates.retain(|candidate| candidate.overlap.share > 0.0);
    let least_score = candidates[0].score * LEAST_SHARE_OF_BEST;
    candidates.retain(|candidate| candidate.score >= least_score);
    candidates.truncate(limit);
    Ok(Found {
        is_weak: evidence.lacks_subject() || candidates.iter().all(|candidate| !candidate.overlap.is_good()),
        hits: candidates
            .into_iter()
            .map(|Candidate { event, matched, copies, .. }| Hit { event, matched, copies })
            .collect(),
        marker: evidence,
    })
}

/// The work that follows a message typed in mid-turn also serves the request that was at work. So that turn comes
/// right after the message's, unless it stands higher by itself.
fn add_running_turns(
    history: &History,
    corpus: &Corpus,
    evidence: &Evidence,
    terms: &[Weighed],
    candidates: &mut Vec<Candidate>,
    limit: usize,
) -> Result<()> {
    for place in 0..limit {
        let Some(&Candidate { number, score, .. }) = candidates.get(place) else { break };
        let Some(running) = corpus.interrupted_by(number) else { continue };
        let turn = match candidates.iter().position(|other| other.number == running) {
            Some(known) if known < place => None,
            Some(known) => Some(candidates.remove(known)),
            None => read_candidate(history, corpus, evidence, &scores::score(corpus, terms, running))?,
        };
        if let Some(mut turn) = turn {
            turn.score = score;
            candidates.insert(place + 1, turn);
        }
    }
    Ok(())
}

/// Reads from the top of `best` until there are `wanted` events of which none is a copy of another.
fn read_candidates(
    history: &History,
    corpus: &Corpus,
    evidence: &Evidence,
    mut best: &[Scored],
    wanted: usize,
) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::<Candidate>::new();
    while candidates.len() < wanted && !best.is_empty() {
        let batch;
        (batch, best) = best.split_at(best.len().min(wanted - candidates.len()));
        let read = map_all(batch, |scored| read_candidate(history, corpus, evidence, scored))?;
        for candidate in read.into_iter().flatten() {
            match candidates.iter_mut().find(|better| better.stands_for(&candidate)) {
                Some(better) => better.copies += 1,
                None => candidates.push(candidate),
            }
        }
    }
    Ok(candidates)
}

fn read_candidate(
    history: &History,
    corpus: &Corpus,
    evidence: &Evidence,
    scored: &Scored,
) -> Result<Option<Candidate>> {
    let (document, day) = corpus.document(scored.number);
    let Some(event) = read_event(history, day, document)? else { return Ok(None) };
    let last = FIELD_COUNT - 1;
    let is_in_commands = document.lengths[last] > 0 && document.field_of(scored.passage + 1) == last;
    let commands = if is_in_commands { read_commands(history, day, &event)? } else { Vec::new() };
    Ok(Some(Candidate::new(event, &Vec::from_iter(&commands), scored, evidence)))
}

/// `None` if the event has been forgotten in the last moment.
fn read_event(history: &History, day: Date, document: &Document) -> Result<Option<Event>> {
    let moment = Filter::default().within(Range { start: document.time, end: document.time });
    for mut selection in select(history, day, &moment)? {
        for row in &selection.rows {
            let event = selection.reader.event(row.number)?;
            if Document::hash_of(&event.id) == document.id_hash {
                return Ok(Some(event));
            }
        }
    }
    Ok(None)
}

/// The commands that the index has as a part of this event.
fn read_commands(history: &History, day: Date, event: &Event) -> Result<Vec<Event>> {
    let filter = Filter::default().of_kind(Kind::AgentCommand).with_words(Words::value(&event.id));
    let mut commands = Vec::new();
    for mut selection in select(history, day, &filter)? {
        for row in &selection.rows {
            commands.push(selection.reader.event(row.number)?);
        }
    }
    commands.retain(|command| document::turn_of(command) == Some((&event.id, &event.project)));
    commands.sort_by(|a, b| (a.millis(), &a.id).cmp(&(b.millis(), &b.id)));
    Ok(commands)
}
