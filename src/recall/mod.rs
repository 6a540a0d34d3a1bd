//! Recall: the turns, notes, commits and failures that best answer a question in the asker's own words.
//!
//! There is no model. The index knows which passages of each document have a term, and gives the scores. The best documents
//! are then read from the day files, scored again for the nearness of the terms in their best passages, and rid of near copies.

mod corpus;
mod dates;
pub mod document;
mod evidence;
mod hit;
mod index;
mod question;
mod scores;
mod spelling;
mod terms;

use anyhow::Result;

use self::corpus::Corpus;
use self::document::FIELD_COUNT;
pub use self::evidence::Evidence;
pub use self::hit::Hit;
use self::index::Document;
pub use self::index::Index;
pub use self::question::Question;
use self::scores::{Scored, Weighed};
pub use self::terms::is_stop_word;
use crate::event::{Event, Kind};
use crate::query::scan::{map_all, read_all, select};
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

/// One question, as it is being answered.
struct Search<'a> {
    history: &'a History,
    corpus: Corpus,
    evidence: Evidence,
    terms: Vec<Weighed>,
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
            let (evidence, terms) = Evidence::gather(question, &corpus)?;
            let search = Search { history, corpus, evidence, terms };
            let hits = search.hits(limit)?;
            let is_weak = search.evidence.lacks_subject() || hits.iter().all(|hit| !hit.overlap.is_good());
            Ok(Found { is_weak: is_weak && !hits.is_empty(), hits, marker: search.evidence })
        })
    }
}

impl Search<'_> {
    fn hits(&self, limit: usize) -> Result<Vec<Hit>> {
        let wanted = LEAST_CANDIDATES.max(limit + SPARE_CANDIDATES);
        let mut hits = self.read_best(wanted)?;
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        if !hits.iter().any(|hit| self.evidence.is_match(hit.overlap)) {
            return Ok(Vec::new());
        }
        self.add_running_turns(&mut hits, limit)?;
        // An event that matches only by its project or its kind is no answer, unless that is all that was asked.
        hits.retain(|hit| hit.overlap.share > 0.0);
        let least_score = hits[0].score * LEAST_SHARE_OF_BEST;
        Ok(hits.into_iter().filter(|hit| hit.score >= least_score).take(limit).collect())
    }

    /// The work that follows a message typed in mid-turn also serves the request that was at work. So that turn comes
    /// right after the message's, unless it stands higher by itself.
    fn add_running_turns(&self, hits: &mut Vec<Hit>, limit: usize) -> Result<()> {
        for place in 0..limit {
            let Some(&Hit { number, score, .. }) = hits.get(place) else { break };
            let Some(running) = self.corpus.interrupted_by(number) else { continue };
            let turn = match hits.iter().position(|other| other.number == running) {
                Some(known) if known < place => None,
                Some(known) => Some(hits.remove(known)),
                None => self.read(&scores::score(&self.corpus, &self.terms, running))?,
            };
            if let Some(mut turn) = turn {
                turn.score = score;
                hits.insert(place + 1, turn);
            }
        }
        Ok(())
    }

    /// Reads the best documents until there are `wanted` events of which none is a copy of another.
    fn read_best(&self, wanted: usize) -> Result<Vec<Hit>> {
        let mut best = scores::best(&self.corpus, &self.terms, wanted * MOST_ROUNDS).into_iter();
        let mut hits = Vec::<Hit>::new();
        while hits.len() < wanted && best.len() > 0 {
            let batch = Vec::from_iter(best.by_ref().take(wanted - hits.len()));
            for hit in map_all(&batch, |scored| self.read(scored))?.into_iter().flatten() {
                match hits.iter_mut().find(|better| better.stands_for(&hit)) {
                    Some(better) => better.copies += 1,
                    None => hits.push(hit),
                }
            }
        }
        Ok(hits)
    }

    /// `None` if the event has been forgotten in the last moment.
    fn read(&self, scored: &Scored) -> Result<Option<Hit>> {
        let (document, day) = self.corpus.document(scored.number);
        let events_of = |filter: Filter| read_all(select(self.history, day, &filter)?);
        let at_once =
            events_of(Filter::default().within(Range { start: document.time, end: document.time }))?;
        let is_it = |event: &Event| Document::hash_of(&event.id) == document.id_hash;
        let Some(event) = at_once.into_iter().find(is_it) else { return Ok(None) };

        // The index has a turn's commands as its last field. They are read only if the match is there.
        let last = FIELD_COUNT - 1;
        let mut commands = Vec::new();
        if document.lengths[last] > 0 && document.field_of(scored.passage + 1) == last {
            commands =
                events_of(Filter::default().of_kind(Kind::AgentCommand).with_words(Words::value(&event.id)))?;
            commands.retain(|command| document::turn_of(command) == Some((&event.id, &event.project)));
        }
        Ok(Some(Hit::new(event, &Vec::from_iter(&commands), scored, &self.evidence)))
    }
}
