//! A bit set of the short byte runs in a day's text, and of its ids. It rules out most days for a rare word without reading them.

use foldhash::HashSetExt;

use crate::event::Kind;

/// Memory decides this: a server holds one filter for each day of ten years.
const MAX_BYTES: usize = 24 * 1024;
const MIN_BYTES: usize = 64;
const TEXT_BYTES_PER_BYTE: usize = 10;
/// About so much of a day's text brings one token that is new.
const TEXT_BYTES_PER_TOKEN: usize = 32;
/// A day of agents' replies has nearly every run of four letters, so only the longest rules out a long word.
/// Each length comes with the number of bits that a run sets: short runs are few, and a short word has only one.
const RUNS: [(usize, u64); 4] = [(6, 1), (4, 1), (3, 2), (2, 4)];
const BITS_OF_AN_ID: u64 = 4;

pub struct Grams(pub(in crate::store) Vec<u8>);

/// Whose text is asked about. Both share the one set, under different hashes.
#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    All,
    /// Every search that finds a page of events also looks for older notes and commits, through all days.
    /// Without runs of their own, a search for a common word would take three times as long.
    NotesAndCommits,
}

impl Among {
    /// The narrowest that has events of this kind.
    pub fn of(kind: Kind) -> Self {
        if kind.is_manual() || kind == Kind::GitCommit { Self::NotesAndCommits } else { Self::All }
    }
}

impl Grams {
    /// Both texts are folded, and the second is a part of the first.
    pub(super) fn of(all: &str, notes_and_commits: &str, id_keys: impl Iterator<Item = u32>) -> Self {
        let mut grams = Self(vec![0; (all.len() / TEXT_BYTES_PER_BYTE).clamp(MIN_BYTES, MAX_BYTES)]);
        for (text, among) in [(all, Among::All), (notes_and_commits, Among::NotesAndCommits)] {
            let mut tokens = foldhash::HashSet::with_capacity(text.len() / TEXT_BYTES_PER_TOKEN);
            tokens.extend(text.split_ascii_whitespace());
            for token in tokens {
                all_probes(token.as_bytes(), among, |probe| {
                    grams.set(probe);
                    true
                });
            }
        }
        id_keys.flat_map(id_probes).for_each(|probe| grams.set(probe));
        grams
    }

    /// False only if `word` is nowhere in the text.
    pub fn may_contain(&self, word: &[u8], among: Among) -> bool {
        all_probes(word, among, |probe| self.is_set(probe))
    }

    /// False only if no id has this [key](super::searchable::id_key).
    pub fn may_have_id(&self, key: u32) -> bool {
        id_probes(key).all(|probe| self.is_set(probe))
    }

    fn set(&mut self, probe: u64) {
        let (byte, bit) = self.slot(probe);
        self.0[byte] |= bit;
    }

    fn is_set(&self, probe: u64) -> bool {
        let (byte, bit) = self.slot(probe);
        self.0[byte] & bit != 0
    }

    /// A probe's byte in the set, and its bit there.
    fn slot(&self, probe: u64) -> (usize, u8) {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

        let hash = probe.wrapping_mul(GOLDEN_RATIO) >> 32;
        let bit = ((hash * self.0.len() as u64 * 8) >> 32) as usize;
        (bit / 8, 1 << (bit % 8))
    }
}

/// The top byte sets these apart from the probes of any run.
fn id_probes(key: u32) -> impl Iterator<Item = u64> {
    (1..=BITS_OF_AN_ID).map(move |bit| bit << 56 | u64::from(key))
}

/// Whether `test` holds for each probe of a word: a distinct number for each bit that stands for one of its runs.
fn all_probes(word: &[u8], among: Among, mut test: impl FnMut(u64) -> bool) -> bool {
    // The longest first, since they are the likeliest to be absent.
    for (length, bits) in RUNS {
        let mut latest = 0;
        for (at, &byte) in word.iter().enumerate() {
            latest = latest << 8 | u64::from(byte);
            let letters = latest & ((1 << (8 * length)) - 1);
            if at + 1 >= length
                && !(0..bits).all(|bit| test((1 + among as u64 + 2 * bit) << (8 * length) | letters))
            {
                return false;
            }
        }
    }
    true
}
