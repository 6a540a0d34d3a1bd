//! Which agent's turn wrote a line of a file.
//!
//! The evidence is the line's own hash among those of an edit. Time only rules out: an edit cannot have written
//! a line that was committed before it.

mod commits;
mod matching;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{MAIN_SEPARATOR_STR, Path};

use anyhow::{Result, bail, ensure};

pub use self::commits::commits_holding;
use self::matching::{HashedFile, Match, RunSize};
use super::files::outside_nested_worktree;
use super::{Events, Filter, Words};
use crate::event::details::Turn;
use crate::event::{Act, Event, Kind, line_hashes};
use crate::git::blame::Blamed;
use crate::paths;
use crate::store::History;

/// How many of the turns that name the file are read, back from the lines' commit.
const MOST_TURNS: usize = 500;
/// Once every line is explained, older turns are still read up to this number, since one may explain it better.
const FEWEST_TURNS: usize = 50;
/// How many of the project's turns are read for lines that were moved here from another file.
const MOST_TURNS_ELSEWHERE: usize = 200;
/// Anybody might have written a shorter run, such as `return nil`, or in another file a common idiom.
const TELLING_BYTES: usize = 12;
const TELLING_BYTES_ELSEWHERE: usize = 60;
/// A longer run is no surer, and the later edit wins.
const SURE_LINES: usize = 12;

/// A file as it is on disk.
pub struct BlamedFile<'a> {
    pub root: &'a Path,
    /// From the root, as Git writes it.
    pub path: &'a str,
    /// It takes the events of the file's project.
    pub project: &'a Filter<'a>,
    pub lines: &'a [&'a str],
    pub blame: &'a [Option<Blamed>],
}

/// A turn that edited the file, or wrote lines that are now in it.
pub struct Author {
    pub turn: Event,
    /// The place among its steps of the edit that wrote the first of `lines`, or else of its first edit of the file.
    pub step: usize,
    /// Those of the lines asked about that it wrote, counted from 0.
    pub lines: Vec<usize>,
}

/// An edit's claim to a line. The greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LineClaim {
    is_in_this_file: bool,
    run_lines: usize,
    millis: i64,
    author: usize,
    step: usize,
}

struct Inquiry<'a> {
    file: &'a BlamedFile<'a>,
    hashed: HashedFile,
    /// The lines asked about, and their neighbours where those must speak for a line without words.
    wanted: Range<usize>,
    /// The paths that the file has and had.
    names: BTreeSet<&'a str>,
    authors: Vec<Author>,
    /// For each line: the best claim, and the sum of all edits' shares in it.
    claims: Vec<(Option<LineClaim>, f32)>,
}

/// The turn that wrote most of the lines comes first, and those that edited the file but wrote none of them last.
pub fn authors(history: &History, file: &BlamedFile, asked: Range<usize>) -> Result<Vec<Author>> {
    let mut inquiry = Inquiry::new(file, &asked);
    let latest = inquiry.wanted.clone().map(|line| file.written_by(line)).max().unwrap_or(i64::MAX);
    let period = super::Range::until(if asked.len() == file.lines.len() { i64::MAX } else { latest });
    for name in inquiry.names.clone() {
        // An agent that was started in another project may have edited the file too.
        let mut naming_it = Filter::default().of_kind(Kind::AgentTurn).within(period);
        naming_it.words = Words::value(&name.replace('/', MAIN_SEPARATOR_STR));
        for (read, turn) in Events::new(history, naming_it).take(MOST_TURNS).enumerate() {
            inquiry.hear(turn?);
            if read >= FEWEST_TURNS && inquiry.is_answered() {
                break;
            }
        }
    }
    let mut others =
        Events::new(history, file.project.of_kind(Kind::AgentTurn).within(period)).take(MOST_TURNS_ELSEWHERE);
    while !inquiry.is_answered()
        && let Some(turn) = others.next()
    {
        inquiry.hear(turn?);
    }
    Ok(inquiry.verdict(asked))
}

impl BlamedFile<'_> {
    /// The last millisecond at which a line can have been written. Git keeps whole seconds.
    fn written_by(&self, line: usize) -> i64 {
        self.blame[line].as_ref().map_or(i64::MAX, |blamed| blamed.committed.as_millisecond() + 999)
    }
}

impl<'a> Inquiry<'a> {
    fn new(file: &'a BlamedFile<'a>, asked: &Range<usize>) -> Self {
        let hashed = HashedFile::new(file.lines, asked);
        let start = (0..file.lines.len().min(asked.start + 1)).rfind(|&line| hashed.has_words(line));
        let last = (asked.end.saturating_sub(1)..file.lines.len()).find(|&line| hashed.has_words(line));
        let wanted = start.unwrap_or(asked.start)..last.map_or(asked.end, |last| last + 1);
        let earlier_names = file.blame[wanted.clone()].iter().flatten().map(|blamed| blamed.path.as_str());
        let names = earlier_names.chain([file.path]).collect();
        Self { file, hashed, wanted, names, authors: Vec::new(), claims: vec![(None, 0.0); file.lines.len()] }
    }

    /// Two edits that each added one of two like lines explain both. One such edit explains neither.
    fn claim_to(&self, line: usize) -> Option<LineClaim> {
        let (best, shares) = self.claims[line];
        if shares > 0.99 { best } else { None }
    }

    fn is_answered(&self) -> bool {
        self.wanted.clone().all(|line| self.claim_to(line).is_some() || !self.hashed.has_words(line))
    }

    /// Lets each edit of a turn claim its lines.
    fn hear(&mut self, turn: Event) {
        if self.authors.iter().any(|author| author.turn.id == turn.id) {
            return;
        }
        let author = self.authors.len();
        let mut first_edit = None;
        for (step, edit) in turn.steps.iter().enumerate() {
            let Act::Edited { path, lines, .. } = &edit.act else { continue };
            let is_in_this_file = self.is_this_file(&turn, path);
            if !is_in_this_file && !self.file.project.matches(&turn) {
                continue;
            }
            let (hashes, millis) = (line_hashes::decode(lines), edit.time().as_millisecond());
            let age = |line| Some(self.file.written_by(line).saturating_sub(millis)).filter(|&age| age >= 0);
            let mut matches = self.hashed.matches(&hashes, age);
            matches.retain(|it| it.lines.start < self.wanted.end && self.wanted.start < it.lines.end);
            matches.retain(|it| is_telling(it.run, hashes.len(), is_in_this_file));
            if !is_in_this_file && !matches.is_empty() {
                self.keep_moved(&mut matches, &turn, path);
            }
            if is_in_this_file || !matches.is_empty() {
                first_edit.get_or_insert(step);
            }
            for Match { lines, run, share } in matches {
                let run_lines = run.lines.min(SURE_LINES);
                let claim = Some(LineClaim { is_in_this_file, run_lines, millis, author, step });
                for (best, shares) in &mut self.claims[lines] {
                    *best = claim.max(*best);
                    *shares += share;
                }
            }
        }
        // Versions 0.2 and 0.3 kept only the paths that a turn edited.
        let edited = || turn.details::<Turn>().edited.unwrap_or_default();
        if first_edit.is_some()
            || turn.steps.is_empty() && edited().iter().any(|it| self.is_this_file(&turn, it))
        {
            self.authors.push(Author { turn, step: first_edit.unwrap_or_default(), lines: Vec::new() });
        }
    }

    /// Whether an edited path is this file, under any of its names and in any checkout of its project.
    fn is_this_file(&self, turn: &Event, path: &str) -> bool {
        let spelling = path.replace('\\', "/");
        let Some(name) = self
            .names
            .iter()
            .filter(|name| spelling.ends_with(&format!("/{name}")))
            .max_by_key(|name| name.len())
        else {
            return false;
        };
        paths::same(&paths::resolve(Path::new(path)), &self.file.root.join(name))
            || self.file.project.matches(turn)
                && path_in_checkout(turn, path).is_none_or(|inside| self.names.contains(&*inside))
    }

    /// Drops the lines that still stand where the edit put them. Somebody copied those, for reasons of their own.
    fn keep_moved(&self, matches: &mut Vec<Match>, turn: &Event, path: &str) {
        let source = path_in_checkout(turn, path).map_or(path.into(), |inside| self.file.root.join(inside));
        let source = line_hashes::bare(&read_text(&source).unwrap_or_default());
        let text_of = |it: &Match| line_hashes::bare(&self.file.lines[it.lines.clone()].concat());
        matches.retain(|it| !source.contains(&text_of(it)));
    }

    fn verdict(mut self, asked: Range<usize>) -> Vec<Author> {
        for line in asked {
            let Some(claim) = self.claim_to(line).or_else(|| self.claim_of_neighbours(line)) else {
                continue;
            };
            let author = &mut self.authors[claim.author];
            if author.lines.is_empty() {
                author.step = claim.step;
            }
            author.lines.push(line);
        }
        self.authors.sort_by_key(|author| std::cmp::Reverse((author.lines.len(), author.turn.millis())));
        self.authors
    }

    /// A line without words, such as `}`, is an edit's if it stands between two of that edit's lines or closes a run
    /// of them, and came in the same commit.
    fn claim_of_neighbours(&self, line: usize) -> Option<LineClaim> {
        if self.hashed.has_words(line) {
            return None;
        }
        let before = (0..line).rfind(|&other| self.hashed.has_words(other))?;
        let after = (line..self.claims.len()).find(|&other| self.hashed.has_words(other));
        let claim = self.claim_to(before)?;
        let is_between = after.and_then(|after| self.claim_to(after)) == Some(claim);
        let closes_run = claim.run_lines > 1 && !(before..=line).any(|other| self.hashed.is_blank(other));
        (self.file.blame[before] == self.file.blame[line] && (is_between || closes_run)).then_some(claim)
    }
}

/// Whether a run is too long to be chance. All that an edit added to this very file is long enough.
fn is_telling(run: RunSize, lines_added: usize, is_in_this_file: bool) -> bool {
    let is_whole_edit = run.lines == lines_added;
    if is_in_this_file {
        run.bytes >= TELLING_BYTES || is_whole_edit
    } else {
        run.bytes >= if is_whole_edit { 2 * TELLING_BYTES } else { TELLING_BYTES_ELSEWHERE }
    }
}

/// An edited path from the root of its turn's checkout, as Git writes it. `None` if it lies elsewhere.
fn path_in_checkout(turn: &Event, path: &str) -> Option<String> {
    let inside = paths::below(Path::new(path), Path::new(turn.worktree.as_ref()?))?;
    Some(outside_nested_worktree(&inside).to_string_lossy().replace('\\', "/"))
}

/// The text of a file that has lines to ask about.
pub fn read_text(file: &Path) -> Result<String> {
    const MOST_BYTES: u64 = 8 << 20;
    let Ok(metadata) = file.metadata() else { bail!("there is no such file") };
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() <= MOST_BYTES, "it is larger than {} MB", MOST_BYTES >> 20);
    let bytes = std::fs::read(file)?;
    ensure!(!bytes.contains(&0), "it is a binary file, which has no lines");
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
