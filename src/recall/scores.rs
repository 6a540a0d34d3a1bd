//! Scores documents by BM25, from the index alone.

use super::corpus::{Corpus, Occurrences};
use crate::event::{Kind, Manual};
use crate::query::Range;
use crate::store::DAY_MS;

/// BM25's `k1`: how soon further occurrences of a term stop adding to a score.
const SATURATION: f32 = 2.0;

/// A turn is also about what its neighbours say. These are the shares that it takes of their terms.
const SHARE_OF_PREVIOUS: f32 = 0.15;
const SHARE_OF_NEXT: f32 = 0.05;
/// A request such as "yes" or "do the second" means what the turn before it proposed.
const BRIEF_REQUEST_WORDS: u16 = 2;
const SHARE_OF_PREVIOUS_IF_BRIEF: f32 = 0.5;
/// However often a neighbour has a term, it counts as this many times at most.
const MOST_FROM_NEIGHBOUR: f32 = 1.5;

/// Somebody wrote these so that they would be found.
const DECISION_LIFT: f32 = 1.25;
const NOTE_LIFT: f32 = 1.1;
/// People misremember dates, so the days that a question names lift events and exclude none.
const NAMED_DAYS_LIFT: f32 = 1.8;
const NEARBY_DAYS_LIFT: f32 = 1.25;
const NEARBY_MS: i64 = 7 * DAY_MS;

/// A term of the question: where it occurs, and what it is worth.
pub struct Weighed {
    pub occurrences: Occurrences,
    pub weight: f32,
}

/// A document before its event is read.
#[derive(Clone, Copy)]
pub struct Scored {
    pub number: usize,
    /// It includes the lift.
    pub score: f32,
    pub lift: f32,
}

pub fn lift(kind: Kind, time: i64, named_days: &[Range]) -> f32 {
    let for_kind = match kind {
        Kind::Manual(Manual::Decision) => DECISION_LIFT,
        Kind::Manual(_) => NOTE_LIFT,
        _ => 1.0,
    };
    let for_date = if named_days.iter().any(|days| days.contains(time)) {
        NAMED_DAYS_LIFT
    } else if named_days.iter().any(|days| days.overlaps(time - NEARBY_MS, time + NEARBY_MS)) {
        NEARBY_DAYS_LIFT
    } else {
        1.0
    };
    for_kind * for_date
}

/// The `count` best of the documents that have one of the terms, the best first.
///
/// Neighbours are costly to find, so they count only for the documents that are best without them, and for the
/// turns that follow those.
pub fn best(corpus: &Corpus, terms: &[Weighed], count: usize) -> Vec<Scored> {
    let mut own_scores = vec![0.0; corpus.lifts.len()];
    for term in terms {
        for &(number, frequency) in &term.occurrences {
            own_scores[number as usize] += term.weight * saturated(frequency);
        }
    }
    let scored = |number: usize| {
        let lift = corpus.lifts[number];
        Scored { number, score: own_scores[number] * lift, lift }
    };
    let matching = (0..own_scores.len()).map(scored).filter(|document| document.score > 0.0);
    let mut shortlist = top(matching.collect(), count);
    let following = shortlist.iter().filter_map(|turn| corpus.next(turn.number)).map(scored);
    let following: Vec<_> = following.filter(|turn| turn.score > 0.0).collect();
    shortlist.extend(following);
    shortlist.sort_unstable_by_key(|scored| scored.number);
    shortlist.dedup_by_key(|scored| scored.number);
    for scored in &mut shortlist {
        scored.score = scored.lift * score_with_neighbours(corpus, terms, scored.number);
    }
    top(shortlist, count)
}

fn score_with_neighbours(corpus: &Corpus, terms: &[Weighed], number: usize) -> f32 {
    let [request_words, _] = corpus.document(number).0.lengths;
    let share_of_previous =
        if request_words <= BRIEF_REQUEST_WORDS { SHARE_OF_PREVIOUS_IF_BRIEF } else { SHARE_OF_PREVIOUS };
    let previous = corpus.previous(number);
    let next = corpus.next(number);
    let mut score = 0.0;
    for term in terms {
        let lent_by =
            |turn: Option<usize>| turn.map_or(0.0, |turn| term.frequency_in(turn).min(MOST_FROM_NEIGHBOUR));
        let lent = share_of_previous * lent_by(previous) + SHARE_OF_NEXT * lent_by(next);
        score += term.weight * saturated(term.frequency_in(number) + lent);
    }
    score
}

impl Weighed {
    fn frequency_in(&self, number: usize) -> f32 {
        let place = self.occurrences.binary_search_by_key(&(number as u32), |&(number, _)| number);
        place.map_or(0.0, |place| self.occurrences[place].1)
    }
}

fn saturated(frequency: f32) -> f32 {
    frequency * (SATURATION + 1.0) / (frequency + SATURATION)
}

/// The best first, and of equal ones the latest.
fn top(mut scored: Vec<Scored>, count: usize) -> Vec<Scored> {
    let order = |a: &Scored, b: &Scored| b.score.total_cmp(&a.score).then(b.number.cmp(&a.number));
    scored.sort_by(order);
    scored.truncate(count);
    scored
}
