//! The answer to `why` as text: the reasons first, then the commits.

use super::commit::LinesCommit;
use super::{Why, WritingTurn};
use crate::event::details::Turn;
use crate::report::describe::{NAME_BYTES, TEXT_BYTES, id_tag, moment_and_id, short_hash};
use crate::report::page::{GOOD, HEADING, NOTABLE, Page, QUIET};
use crate::report::{Voice, when};
use crate::text::{count, counts, cut_middle, shorten};

/// How much of each quotation is shown for the best turn. The others get `TEXT_BYTES`.
const QUOTE_BYTES: usize = 450;
const BODY_BYTES: usize = 1500;
const MOST_STRETCHES: usize = 4;

pub fn text(why: &Why, voice: &Voice) -> String {
    let mut page = Page::new(voice);
    let path = voice.show(&why.path, TEXT_BYTES);
    let warning = voice.data_notice();
    match &why.asked {
        Some((lines, first)) => {
            page.styled(HEADING, format!("{path}:{}{warning}", stretch([lines.start + 1, lines.end])));
            if !first.is_empty() {
                page.aside(format!("  {}", voice.show(first, TEXT_BYTES)));
            }
            write_lines(why, voice, &mut page);
        }
        None => {
            page.styled(HEADING, format!("What shaped {path}, by the lines that still stand.{warning}"));
            write_file(why, voice, &mut page);
        }
    }
    for remark in why.remarks() {
        page.gap();
        page.line(remark);
    }
    if !why.turns.is_empty() {
        page.gap();
        page.aside(
            voice.either("read_event opens an id whole.", "`office-recorder show ID` opens one whole."),
        );
    }
    page.finish()
}

impl Why {
    /// What its turns and commits do not cover.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.uncommitted_lines > 0 {
            remarks.push(format!("Not committed yet: {}.", count(self.uncommitted_lines, "line")));
        }
        let more = counts([(self.more_turns, "more turn"), (self.more_commits, "more commit")]);
        if !more.is_empty() {
            remarks.push(format!("Left out: {}. Ask about fewer lines for those.", more.join(" and ")));
        }
        remarks
    }
}

impl WritingTurn {
    /// `Lines 7-9, 12`.
    pub fn lines_in_words(&self) -> String {
        let mut stretches = Vec::from_iter(self.lines.iter().copied().take(MOST_STRETCHES).map(stretch));
        stretches.extend((self.lines.len() > MOST_STRETCHES).then(|| "…".to_owned()));
        let noun = if line_count(self) == 1 { "Line" } else { "Lines" };
        let copy = if self.copied { ": a copy of code" } else { "" };
        format!("{noun} {}{copy}", stretches.join(", "))
    }
}

fn write_lines(why: &Why, voice: &Voice, page: &mut Page) {
    if why.turns.is_empty() {
        page.gap();
        page.line("No recorded edit of an agent wrote this.");
    }
    for (place, turn) in why.turns.iter().enumerate() {
        write_turn(turn, place == 0, voice, page);
    }
    for (place, commit) in why.commits.iter().enumerate() {
        page.gap();
        page.line(format!("Commit {}", commit_line(commit, voice, page)));
        let body = voice.veil(commit.body.as_deref().unwrap_or_default());
        let room = page.room().min(if place == 0 { BODY_BYTES } else { TEXT_BYTES });
        for line in shorten(&body, room).lines().filter(|line| !line.trim().is_empty()) {
            page.line(format!("  {}", voice.show(line, room)));
        }
    }
}

fn write_turn(turn: &WritingTurn, is_best: bool, voice: &Voice, page: &mut Page) {
    let WritingTurn { event, reason, .. } = turn;
    let agent = voice.show(event.agent().unwrap_or("an agent"), NAME_BYTES);
    let moment = when::moment(voice.clock, event.millis());
    let rewound = if event.details::<Turn>().rewound == Some(true) { " (rewound)" } else { "" };
    let (lines, id) = (turn.lines_in_words(), id_tag(voice, &event.id));
    page.heading(format!("{lines} by {agent}, {moment}{rewound} {id}"));
    for (label, quote) in reason.quotes(is_best) {
        let room = if is_best { QUOTE_BYTES } else { TEXT_BYTES };
        let text = cut_middle(&voice.show(&quote.text, usize::MAX), room, 70, " […] ");
        let id = id_tag(voice, &quote.id);
        let id = page.paint(QUIET, if quote.id == event.id { "" } else { &id });
        page.line(format!("  {} {text} {id}", page.paint(NOTABLE, &format!("{label}:"))));
    }
}

fn write_file(why: &Why, voice: &Voice, page: &mut Page) {
    page.heading(if why.turns.is_empty() { "No recorded turn of an agent edited it." } else { "Turns:" });
    for turn in &why.turns {
        let request = turn.reason.request.as_ref().map_or(turn.event.text(), |request| &request.text);
        let stamp = moment_and_id(voice, &turn.event);
        let lines = count(line_count(turn), "line");
        page.line(format!("  {lines}, {} {}", page.paint(QUIET, &stamp), voice.show(request, TEXT_BYTES)));
    }
    if !why.commits.is_empty() {
        page.heading("Commits:");
    }
    for commit in &why.commits {
        page.line(format!("  {}, {}", count(commit.lines, "line"), commit_line(commit, voice, page)));
    }
}

/// `1a2b3c4 Use a table, by ada@example.com, 2026-09-08 14:03 (id 0b5c2f6e)`.
fn commit_line(commit: &LinesCommit, voice: &Voice, page: &Page) -> String {
    let hash = page.paint(GOOD, short_hash(&commit.hash));
    let Some((subject, author)) = commit.subject.as_ref().zip(commit.author.as_ref()) else {
        return format!("{hash}, whose message was forgotten or is not recorded");
    };
    let moment = when::moment(voice.clock, commit.timestamp.as_millisecond());
    let id = commit.id.as_ref().map(|id| format!(" {}", id_tag(voice, id)));
    let stamp = format!("by {}, {moment}{}", voice.show(author, NAME_BYTES), id.unwrap_or_default());
    format!("{hash} {}, {}", voice.show(subject, TEXT_BYTES), page.paint(QUIET, &stamp))
}

fn line_count(turn: &WritingTurn) -> usize {
    turn.lines.iter().map(|[first, last]| last - first + 1).sum()
}

/// `7` or `7-9`.
fn stretch([first, last]: [usize; 2]) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}
