//! Which agent's turn wrote a line of a file.
//!
//! The evidence is the line's own hash among those of an edit. Time only rules out: an edit cannot have written
//! a line that was committed before it.

mod commits;
mod matching;
mod replacements;

use std::collections::BTreeSet;
use std::iter::once_with;
use std::ops::Range;
use std::path::{MAIN_SEPARATOR_STR, Path};

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;

pub use self::commits::commits_holding;
use self::matching::{HashedFile, LineMatch, RunSize};
use self::replacements::Replacements;
use super::files::outside_nested_worktree;
use super::{Events, Filter, Words};
use crate::event::details::Turn;
use crate::event::{Act, Event, Kind, line_hashes};
use crate::git::Git;
use crate::git::blame::Blamed;
use crate::paths;
use crate::store::{DAY_MS, History};

/// How many of the turns that name the file are read, back from the lines' commit.
const MOST_TURNS: usize = 500;
/// Once every line is explained, older turns are still read up to this number, since one may explain it better.
const FEWEST_TURNS: usize = 50;
/// How many of the project's turns are read for lines that were moved here from another file.
const MOST_TURNS_ELSEWHERE: usize = 200;
/// How long before a commit turns are looked for that ran in the checkout, but under another project.
const RENAMED_MS: i64 = 7 * DAY_MS;
/// Anybody might have written a shorter run, such as `return nil`, or in another file a common idiom.
const TELLING_BYTES: usize = 12;
const TELLING_BYTES_ELSEWHERE: usize = 60;
/// A longer run is no surer, and the later edit wins.
const SURE_LINES: usize = 12;
/// A copy of so many of an edit's lines was taken from it. Fewer may have been typed again by anybody.
const COPIED_LINES: usize = 4;
/// A copy that is committed later than this after the edit belongs to other work, and has reasons of its own.
const COPIED_WITHIN_MS: i64 = 7 * DAY_MS;

/// A file as it is on disk.
pub struct BlamedFile<'a> {
    pub root: &'a Path,
    pub git: &'a Git<'a>,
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
    /// Those lines only repeat a block that it wrote elsewhere. Who copied it is not known.
    pub is_copied: bool,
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
    replacements: Replacements<'a>,
    /// The lines asked about, and their neighbours where those must speak for a line without words.
    wanted: Range<usize>,
    /// The paths that the file has and had.
    names: BTreeSet<&'a str>,
    authors: Vec<Author>,
    /// For each line: the best claim, and the sum of all edits' shares in it.
    claims: Vec<(Option<LineClaim>, f32)>,
    /// For each line: the claim of the latest edit that wrote a block like the one it stands in.
    models: Vec<Option<LineClaim>>,
}

/// The turn that wrote most of the lines comes first, and those that edited the file but wrote none of them last.
pub fn authors<'a>(history: &'a History, file: &'a BlamedFile, asked: Range<usize>) -> Result<Vec<Author>> {
    let mut inquiry = Inquiry::new(file, &asked);
    let latest = inquiry.wanted.clone().map(|line| file.written_by(line)).max().unwrap_or(i64::MAX);
    let period = super::Range::until(if asked.len() == file.lines.len() { i64::MAX } else { latest });
    for name in inquiry.names.clone() {
        // An agent that was started in another project may have edited the file too.
        let naming_it = Filter::default()
            .of_kind(Kind::AgentTurn)
            .within(period)
            .with_words(Words::value(&name.replace('/', MAIN_SEPARATOR_STR)));
        for (read, turn) in Events::new(history, naming_it).take(MOST_TURNS).enumerate() {
            inquiry.hear(turn?);
            if read >= FEWEST_TURNS && inquiry.is_answered() {
                break;
            }
        }
    }
    // The checkout may have been filed under another project then, as before its remote was renamed.
    let lately = super::Range { start: latest.min(Timestamp::now().as_millisecond()) - RENAMED_MS, ..period };
    let in_checkout = Filter::default()
        .within(lately)
        .only(|labels| !file.project.accepts(labels))
        .with_words(Words::value(&file.root.to_string_lossy()));
    let turns =
        |filter: Filter<'a>| Events::new(history, filter.of_kind(Kind::AgentTurn)).take(MOST_TURNS_ELSEWHERE);
    let mut others = turns(file.project.within(period)).chain(once_with(|| turns(in_checkout)).flatten());
    while !inquiry.is_answered()
        && let Some(turn) = others.next()
    {
        inquiry.hear(turn?);
    }
    Ok(inquiry.verdict(asked))
}

impl BlamedFile<'_> {
    /// Whether a turn is of the file's project, or ran in its checkout.
    fn is_near(&self, turn: &Event) -> bool {
        let is_inside = |folder: &String| paths::resolve(Path::new(folder)).starts_with(self.root);
        self.project.matches(turn) || turn.path.as_ref().is_some_and(is_inside)
    }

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
        let (claims, models) = (vec![(None, 0.0); file.lines.len()], vec![None; file.lines.len()]);
        let replacements = Replacements::new(file);
        Self { file, hashed, replacements, wanted, names, authors: Vec::new(), claims, models }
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
        let now = Timestamp::now().as_millisecond();
        let mut first_edit = None;
        for (step, edit) in turn.steps.iter().enumerate() {
            let millis = edit.millis();
            if let Act::Replaced { path, parts, .. } = &edit.act
                && path
                    .as_ref()
                    .map_or_else(|| self.file.is_near(&turn), |path| self.is_this_file(&turn, path))
            {
                let claim = Some(LineClaim { is_in_this_file: true, run_lines: 1, millis, author, step });
                for line in self.replacements.changed(self.wanted.clone(), *parts, millis) {
                    first_edit.get_or_insert(step);
                    self.claims[line] = (claim.max(self.claims[line].0), 1.0);
                }
            }
            let Act::Edited { path, lines, .. } = &edit.act else { continue };
            let is_in_this_file = self.is_this_file(&turn, path);
            if !is_in_this_file && !self.file.is_near(&turn) {
                continue;
            }
            let hashes = line_hashes::decode(lines);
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
            for LineMatch { lines, run, share } in matches {
                let run_lines = run.lines.min(SURE_LINES);
                let claim = Some(LineClaim { is_in_this_file, run_lines, millis, author, step });
                for line in lines {
                    if share > 0.0 {
                        let (best, shares) = self.claims[line];
                        self.claims[line] = (claim.max(best), shares + share);
                    }
                    let is_block = run.lines >= COPIED_LINES && run.bytes >= TELLING_BYTES_ELSEWHERE;
                    let is_recent = self.file.written_by(line).min(now) - millis <= COPIED_WITHIN_MS;
                    let is_latest = self.models[line].is_none_or(|model| model.millis < millis);
                    if is_in_this_file && is_block && is_recent && is_latest {
                        self.models[line] = claim;
                    }
                }
            }
        }
        // Versions 0.2 and 0.3 kept only the paths that a turn edited.
        let edited = || turn.details::<Turn>().edited.unwrap_or_default();
        if first_edit.is_some()
            || turn.steps.is_empty() && edited().iter().any(|it| self.is_this_file(&turn, it))
        {
            let step = first_edit.unwrap_or_default();
            self.authors.push(Author { turn, step, lines: Vec::new(), is_copied: false });
        }
    }

    /// Whether an edited path is this file, under any of its names and in any checkout of its project.
    fn is_this_file(&self, turn: &Event, path: &str) -> bool {
        let spelling = path.replace('\\', "/");
        let names = self.names.iter().filter(|name| spelling.ends_with(&format!("/{name}")));
        let Some(name) = names.max_by_key(|name| name.len()) else { return false };
        paths::same(&paths::resolve(Path::new(path)), &self.file.root.join(name))
            || self.file.project.matches(turn)
                && path_in_checkout(turn, path).is_none_or(|inside| self.names.contains(&*inside))
    }

    /// Drops the lines that still stand where the edit put them. Somebody copied those, for reasons of their own.
    fn keep_moved(&self, matches: &mut Vec<LineMatch>, turn: &Event, path: &str) {
        let source = path_in_checkout(turn, path).map_or(path.into(), |inside| self.file.root.join(inside));
        let source = line_hashes::bare(&read_text(&source).unwrap_or_default());
        let text_of = |it: &LineMatch| line_hashes::bare(&self.file.lines[it.lines.clone()].concat());
        matches.retain(|it| it.share > 0.0 && !source.contains(&text_of(it)));
    }

    fn verdict(mut self, asked: Range<usize>) -> Vec<Author> {
        let claim_of = |line| Some((line, self.claim_to(line).or_else(|| self.claim_of_neighbours(line))?));
        let mut claims = Vec::from_iter(asked.clone().filter_map(claim_of));
        let is_copied = claims.is_empty();
        if is_copied {
            claims.extend(asked.filter_map(|line| Some((line, self.models[line]?))));
        }
        for (line, claim) in claims {
            let author = &mut self.authors[claim.author];
            if author.lines.is_empty() {
                (author.step, author.is_copied) = (claim.step, is_copied);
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
