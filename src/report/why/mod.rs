//! `why`: the turns that wrote some lines of a file, with their reasons, and the lines' commits.

mod commit;
mod reason;
mod text;

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Serialize;

pub use self::commit::LinesCommit;
use self::reason::Reason;
use super::abridge::abridged;
use super::describe::TEXT_BYTES;
use super::{Records, Report, Request, Voice};
use crate::event::Event;
use crate::git::{Checkout, Git};
use crate::paths;
use crate::query::Filter;
use crate::query::authorship::{Author, BlamedFile, authors, read_text};
use crate::text::count;

const GIT_TIME: Duration = Duration::from_secs(30);
/// How many turns and commits are told for some lines, and how many are listed for a whole file.
const MOST_TOLD: usize = 3;
const MOST_LISTED: usize = 12;

/// The file that is asked about.
struct AskedFile {
    checkout: Checkout,
    project: String,
    /// From the checkout's root, as Git writes it.
    path: String,
    text: String,
    /// Counted from 0. `None` stands for the whole file.
    lines: Option<Range<usize>>,
}

#[derive(Serialize)]
pub struct Why {
    path: String,
    /// The best first.
    pub turns: Vec<WritingTurn>,
    /// The first of `commits`, or `None` if no line is committed.
    commit: Option<LinesCommit>,
    /// The one with most of the lines first.
    pub commits: Vec<LinesCommit>,
    uncommitted_lines: usize,
    more_turns: usize,
    more_commits: usize,
    /// The lines asked about, and the first of them, masked.
    #[serde(skip)]
    pub asked: Option<(Range<usize>, String)>,
}

#[derive(Serialize)]
pub struct WritingTurn {
    #[serde(flatten)]
    pub event: Event,
    /// Those that it wrote, as pairs of a first and a last line counted from 1.
    lines: Vec<[usize; 2]>,
    /// It did not write them here: they are a copy of a block that it wrote.
    copied: bool,
    pub reason: Reason,
}

impl AskedFile {
    fn of(file: &Path, lines: Option<RangeInclusive<usize>>, records: &Records) -> Result<Self> {
        // What is hidden is refused first, so that no other message tells anything about it.
        let is_note = records.answers.privacy.exclusions.is_note(file);
        ensure!(!records.hides_path(file) && !is_note, "the settings exclude it");
        let file = paths::resolve(file);
        let project = records.target_at(&file).map(|target| target.project).unwrap_or_default();
        ensure!(records.history().wall.shows(&project), "its project is another customer's");

        let text = read_text(&file)?;
        let checkout = Checkout::containing(&file).context("it is in no Git repository")?;
        let path = paths::below(&file, &checkout.root).context("it is in no Git repository")?;
        let length = text.lines().count();
        if lines.as_ref().is_some_and(|lines| *lines.start() > length) {
            bail!("it has only {}", count(length, "line"));
        }
        let lines = lines.map(|lines| lines.start() - 1..length.min(*lines.end()));
        let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Ok(Self { checkout, project, path, text, lines })
    }
}

/// The file and the lines of a request. The lines may end the path, as in `a.rs:7-9`, and a column may follow them.
fn place(request: &Request, folder: &Path) -> Result<(PathBuf, Option<RangeInclusive<usize>>)> {
    let expanded = |path: &str| paths::expand(Path::new(path), folder);
    let (mut path, mut lines) = (request.path.as_deref().unwrap_or_default().trim(), None);
    while !expanded(path).exists()
        && let Some((start, end)) = path.rsplit_once(':')
        && (expanded(start).is_file() || end.chars().all(|c| c.is_ascii_digit() || c == '-'))
    {
        (path, lines) = (start, Some(end).filter(|end| !end.is_empty()));
    }
    let parse = |lines: &str| {
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        let (first, last) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        (0 < first && first <= last).then_some(first..=last)
    };
    let lines = request.line.as_deref().or(lines).map(|lines| {
        parse(lines).context("that is not a line; give a number from 1, or a range such as 40-52")
    });
    Ok((expanded(path), lines.transpose()?))
}

impl Report for Why {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        let (file, lines) = place(request, &records.folder)?;
        let name = voice.show_path(&file, TEXT_BYTES);
        let query = AskedFile::of(&file, lines, records).with_context(|| format!("cannot explain {name}"))?;
        let AskedFile { checkout, project, path, text, .. } = &query;
        let lines = Vec::from_iter(text.lines());
        let asked = query.lines.clone().unwrap_or(0..lines.len());
        let most = if query.lines.is_some() { MOST_TOLD } else { MOST_LISTED };
        let mut git = Git::new(checkout, GIT_TIME);
        let blame = records.answers.opening_past_days(|| git.blame(path, lines.len()))?;

        let in_project = Filter::in_project(&records.projects().naming(), project);
        let file = BlamedFile {
            root: &checkout.root,
            git: &git,
            path,
            project: &in_project,
            lines: &lines,
            blame: &blame,
        };
        let mut authors = authors(records.history(), &file, asked.clone())?;
        authors.retain(|author| query.lines.is_none() || !author.lines.is_empty());
        let more_turns = authors.len().saturating_sub(most);
        let told = |author: Author| {
            let reason = Reason::of(records, &author, &file)?;
            let (lines, copied) = (stretches(&author.lines), author.is_copied);
            Ok(WritingTurn { lines, copied, event: author.turn, reason })
        };
        let turns = authors.into_iter().take(most).map(told).collect::<Result<Vec<_>>>()?;

        let counts = blame[asked.clone()].iter().flatten().counts_by(|it| (it.committed, it.hash.as_str()));
        let uncommitted_lines = asked.len() - counts.values().sum::<usize>();
        let mut counts = Vec::from_iter(counts.into_iter().map(|((time, hash), lines)| (lines, time, hash)));
        counts.sort_by_key(|&count| Reverse(count));
        let more_commits = counts.len().saturating_sub(most);
        let counts = Vec::from_iter(counts.into_iter().take(most).map(|(lines, _, hash)| (hash, lines)));
        let commits = LinesCommit::all(records, &git, project, &counts)?;

        let asked = query.lines.clone().map(|asked| {
            // A line without a history is not shown, so that this is no way to read a file such as `.env`.
            let has_history = blame[asked.start].is_some() || !turns.is_empty();
            let first = if has_history { first_line(records, &lines, asked.start) } else { String::new() };
            (asked, first)
        });
        let commit = commits.first().cloned();
        let path = path.clone();
        Ok(Self { path, turns, commit, commits, uncommitted_lines, more_turns, more_commits, asked })
    }

    fn text(&self, voice: &Voice) -> String {
        text::text(self, voice)
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        abridged(self, voice.budget)
    }
}

/// A line to show, or nothing if it has a secret. Only the lines around it may show that, as with a private key.
fn first_line(records: &Records, lines: &[&str], number: usize) -> String {
    const AROUND: usize = 100;
    let around = lines[number.saturating_sub(AROUND)..lines.len().min(number + AROUND)].join("\n");
    let is_clean = records.answers.privacy.mask(&around).lines().any(|line| line == lines[number]);
    if is_clean { lines[number].trim().to_owned() } else { String::new() }
}

/// Ascending lines that are counted from 0, as pairs of a first and a last that are counted from 1.
fn stretches(lines: &[usize]) -> Vec<[usize; 2]> {
    lines.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0] + 1, run[run.len() - 1] + 1]).collect()
}
