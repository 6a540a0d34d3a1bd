//! Finds in a file the lines that one edit added, of which only the hashes are known.
//!
//! Many lines occur more than once, so a line is judged with its neighbours. Lines that follow each other both in the
//! edit and in the file form a *run*, and an edit that added a line once wrote only the copy in the best run.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use crate::event::line_hashes::{bare, has_words, hash};

/// A formatter joins or splits no line that is longer than this in its bare form.
const MOST_REFLOWED_BYTES: usize = 200;
const MOST_REFLOWED_LINES: usize = 16;
/// Only for so many of the lines asked about is it tried whether they were joined.
const MOST_JOINED: usize = 50;
/// Of a line with more copies than this, those nearest to the question are looked at.
const MOST_COPIES: usize = 64;
/// A run goes on past so many lines that only the edit or only the file has.
const MOST_SKIPPED: usize = 2;
/// Among runs this long, the one that was committed first is the edit's, and the later ones were modelled on it.
const FIRM_LINES: usize = 3;

/// A file's lines, by the hashes that an edit may know them by. Lines are counted from 0.
pub struct HashedFile {
    lines: Vec<String>,
    /// For each line and for the file's end: how many lines before it have words.
    words_before: Vec<usize>,
    /// Single lines, and consecutive ones that may once have been one.
    stretches: HashMap<u32, Vec<Range<usize>>>,
    /// Each line that may once have been several, by the hash of each of its starts, with that start's length.
    starts: HashMap<u32, (usize, usize)>,
}

/// Lines of the file that are one of the edit's, and the run that they stand in.
pub struct LineMatch {
    pub lines: Range<usize>,
    pub run: RunSize,
    /// Less than 1 where nothing tells some copies of the line apart, and the edit added fewer than there are.
    /// It is 0 for a copy beside those that the edit added.
    pub share: f32,
}

#[derive(Clone, Copy, Default)]
pub struct RunSize {
    /// Counted in the edit.
    pub lines: usize,
    pub bytes: usize,
}

/// A run, and where it has come to in the edit and in the file.
struct GrowingRun {
    size: RunSize,
    edit_end: usize,
    file_end: usize,
}

impl HashedFile {
    pub fn new(text: &[&str], asked: &Range<usize>) -> Self {
        let lines = Vec::from_iter(text.iter().map(|line| bare(line)));
        let mut words_before = vec![0];
        for (number, line) in lines.iter().enumerate() {
            words_before.push(words_before[number] + usize::from(has_words(line)));
        }
        let mut worded = Vec::from_iter((0..lines.len()).filter(|&number| has_words(&lines[number])));
        worded.sort_by_key(|number| number.abs_diff(asked.start));

        let mut stretches = HashMap::<_, Vec<_>>::default();
        for &first in &worded {
            let mut joined = String::new();
            for (last, line) in lines.iter().enumerate().skip(first).take(MOST_REFLOWED_LINES) {
                joined.push_str(line);
                if last > first && (line.is_empty() || joined.len() > MOST_REFLOWED_BYTES) {
                    break;
                }
                let copies = stretches.entry(hash(&joined)).or_default();
                if copies.len() < MOST_COPIES {
                    copies.push(first..last + 1);
                }
            }
        }
        let mut starts = HashMap::default();
        for number in asked.clone().take(MOST_JOINED).filter(|&it| lines[it].len() <= MOST_REFLOWED_BYTES) {
            let line = &lines[number];
            starts.extend(line.char_indices().skip(1).map(|(end, _)| (hash(&line[..end]), (number, end))));
        }
        Self { lines, words_before, stretches, starts }
    }

    pub fn has_words(&self, line: usize) -> bool {
        has_words(&self.lines[line])
    }

    pub fn is_blank(&self, line: usize) -> bool {
        self.lines[line].is_empty()
    }

    /// The lines that an edit wrote. `age` tells for a line how long after the edit it was committed, and is `None`
    /// if that was before the edit.
    pub fn matches(&self, edit: &[u32], age: impl Fn(usize) -> Option<i64>) -> Vec<LineMatch> {
        let mut runs: Vec<GrowingRun> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        // By a hash: the lines that have it, each with a run that it stands in.
        let mut copies = HashMap::<u32, Vec<(Range<usize>, usize)>>::default();
        for place in 0..edit.len() {
            open.retain(|&run| runs[run].edit_end + MOST_SKIPPED >= place);
            for (lines, length) in self.places_of(&edit[place..]).filter(|it| age(it.0.start).is_some()) {
                let skipped = |run: &GrowingRun| {
                    let in_file = self.words_before[lines.start].checked_sub(run.file_end)?;
                    (in_file <= MOST_SKIPPED).then_some(in_file + place.checked_sub(run.edit_end)?)
                };
                let nearest = open.iter().filter_map(|&run| Some((skipped(&runs[run])?, run))).min();
                let number = nearest.map_or(runs.len(), |(_, run)| run);
                if number == runs.len() {
                    runs.push(GrowingRun { size: RunSize::default(), edit_end: 0, file_end: 0 });
                    open.push(number);
                }
                let run = &mut runs[number];
                run.size.lines += length;
                run.size.bytes += self.lines[lines.clone()].iter().map(String::len).sum::<usize>();
                (run.edit_end, run.file_end) = (place + length, self.words_before[lines.end]);
                copies.entry(edit[place]).or_default().push((lines, number));
            }
        }

        let mut matches = Vec::new();
        for (line_hash, mut copies) in copies {
            let rank = |(lines, run): &(Range<usize>, usize)| {
                let length = runs[*run].size.lines;
                (Reverse(length.min(FIRM_LINES)), age(lines.start), Reverse(length))
            };
            copies.sort_by_key(|copy| (copy.0.start, rank(copy)));
            copies.dedup_by_key(|copy| copy.0.start);
            copies.sort_by_key(rank);
            let mut unplaced = edit.iter().filter(|&&other| other == line_hash).count();
            for alike in copies.chunk_by(|a, b| rank(a) == rank(b)) {
                let placed = unplaced.min(alike.len());
                let share = placed as f32 / alike.len() as f32;
                let placed_here = |(lines, run): &(Range<usize>, usize)| LineMatch {
                    lines: lines.clone(),
                    run: runs[*run].size,
                    share,
                };
                matches.extend(alike.iter().map(placed_here));
                unplaced -= placed;
            }
        }
        matches
    }

    /// Where the first of these lines of an edit stands, with how many of them stand there.
    fn places_of(&self, edit: &[u32]) -> impl Iterator<Item = (Range<usize>, usize)> {
        let whole = self.stretches.get(&edit[0]).into_iter().flatten().map(|lines| (lines.clone(), 1));
        let joined = self.starts.get(&edit[0]).and_then(|&(line, start)| {
            let others = count_joined(&self.lines[line][start..], &edit[1..])?;
            (others > 0).then_some((line..line + 1, 1 + others))
        });
        whole.chain(joined)
    }
}

/// How many of an edit's next lines make up a text, end to end. Lines of mere punctuation may lie between them.
fn count_joined(text: &str, edit: &[u32]) -> Option<usize> {
    let Some(first_word) = text.find(char::is_alphanumeric) else { return Some(0) };
    let (&next, later) = edit.split_first()?;
    let mut cuts =
        (0..=first_word).flat_map(|start| (first_word + 1..=text.len()).map(move |end| start..end));
    let cut = cuts.find(|cut| text.get(cut.clone()).is_some_and(|line| hash(line) == next))?;
    Some(1 + count_joined(&text[cut.end..], later)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::line_hashes::{decode, encode};

    /// The lines of `file`, counted from 1, that an edit which added `added` wrote.
    fn written(added: &str, file: &str) -> Vec<usize> {
        let lines = Vec::from_iter(file.lines());
        let hashed = HashedFile::new(&lines, &(0..lines.len()));
        let mut matches = hashed.matches(&decode(&encode(added.lines())), |_| Some(0));
        matches.retain(|it| it.share == 1.0);
        let mut numbers = Vec::from_iter(matches.into_iter().flat_map(|it| it.lines).map(|line| line + 1));
        numbers.sort_unstable();
        numbers
    }

    #[test]
    fn neighbours_tell_which_copy_of_a_line_an_edit_wrote() {
        assert_eq!(
            written("open()\nreturn err", "read()\nreturn err\n\nmine\nmore\nopen()\nreturn err"),
            [6, 7]
        );
        assert_eq!(written("return err", "read()\nreturn err\nopen()\nreturn err"), [0; 0]);
        assert_eq!(written("close()\nclose()", "close()\na\nb\nc\nclose()"), [1, 5]);
    }

    #[test]
    fn a_formatter_changes_nothing_and_a_person_does() {
        let (one, several) = ("let é = f(a, ['b'], c)", "let é = f(\n\ta,\n\t[\n\"b\",\n],\n\tc,\n);");
        assert_eq!(written(one, several), [1, 2, 3, 4, 5, 6, 7]);
        assert_eq!(written(several, one), [1]);
        assert_eq!(written(several, "let é = f(a, ['b'], c, d)"), [0; 0]);
        assert_eq!(written("if a < b {\nrun()", "\u{feff}if a > b {\r\n    run();\r\n"), [2]);
    }
}
