//! Decides the one splice that records a finished task in a note's text.

pub mod habits;
mod outline;
mod task;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use anyhow::{Result, ensure};

use self::outline::{Checklist, NoteOutline};
use self::task::{ListItem, TaskMarker, TaskState, front_matter_length, is_blank, line_end};
use super::description::escape;
use crate::text::single_spaced;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoteChange {
    Duplicate,
    Tick,
    Add,
    StartList,
    /// The note lacks the configured heading, so that is added too.
    StartSection,
}

/// Where in a note the user's finished tasks go, and how a first one is written.
#[derive(Debug, Clone, Copy, Default)]
pub struct Layout<'a> {
    pub heading: Option<&'a str>,
    /// Set for a journal of Logseq, to the bullet of its blocks: `-` in Markdown and `*` in Org.
    pub block_bullet: Option<char>,
}

/// `text` replaces `range` of the note.
#[derive(Debug, PartialEq, Eq)]
pub struct Splice {
    pub action: NoteChange,
    pub range: Range<usize>,
    pub text: String,
    /// The item as it is reported: the description, and none of the note's own words.
    pub line: String,
}

/// The number of tasks in the checklist, or `None` if one can be started.
pub fn count_items(note: &str, layout: Layout) -> Result<Option<usize>> {
    let lines = with_line_feeds(note);
    let outline = read(&lines, layout, None);
    match target(&outline, layout) {
        Some(list) => Ok(Some(list.tasks)),
        None => add(note, &lines, &outline, layout, "-").map(|_| None),
    }
}

/// `description` is one clean line.
pub fn plan(note: &str, layout: Layout, description: &str) -> Result<Splice> {
    let lines = with_line_feeds(note);
    let outline = read(&lines, layout, Some(description));
    // Among open twins, one in the list that would get the new line comes first.
    let list = target(&outline, layout).map_or(0..0, |list| list.first.content..list.end);
    let twin = outline.twins.iter().filter(|(_, marker)| marker.state != TaskState::Cancelled).min_by_key(
        |(item, marker)| Reverse((marker.state == TaskState::Done, list.contains(&item.content))),
    );
    let Some((item, marker)) = twin else { return add(note, &lines, &outline, layout, description) };
    Ok(Splice {
        action: if marker.state == TaskState::Done { NoteChange::Duplicate } else { NoteChange::Tick },
        range: item.content..item.content + marker.length,
        text: marker.ticked().to_owned(),
        line: line_like(&lines, item, *marker, None, description),
    })
}

/// The parser mishandles a lone CR, so it reads a copy with the same offsets and LF in its place.
fn with_line_feeds(note: &str) -> Cow<'_, str> {
    let mut lines = Cow::Borrowed(note);
    for at in memchr::memchr_iter(b'\r', note.as_bytes()).filter(|at| !note[at + 1..].starts_with('\n')) {
        lines.to_mut().replace_range(at..=at, "\n");
    }
    lines
}

fn read(note: &str, layout: Layout, description: Option<&str>) -> NoteOutline {
    NoteOutline::parse(note, front_matter_length(note), layout.heading, description)
}

/// The first checklist, under the heading if one is set. Quoted lists and Logseq's words are a last resort.
fn target<'a>(outline: &'a NoteOutline, layout: Layout) -> Option<&'a Checklist> {
    let scope = match (layout.heading, &outline.section) {
        (None, _) => 0..usize::MAX,
        (_, Some(section)) => section.start..section.end.unwrap_or(usize::MAX),
        (_, None) => return None,
    };
    // In Logseq a nested task belongs to its block's subject, which a new task does not share.
    let may_be_nested = layout.block_bullet.is_none() || layout.heading.is_some();
    let in_scope = outline
        .checklists
        .iter()
        .filter(|list| scope.contains(&list.first.content) && (may_be_nested || list.first.is_top_level()));
    in_scope.min_by_key(|list| (list.quoted, list.marker.is_keyword, list.first.content))
}

fn line_like(
    note: &str,
    item: &ListItem,
    marker: TaskMarker,
    number: Option<u32>,
    description: &str,
) -> String {
    let digits = if note[item.bullet.start..].starts_with('0') { item.bullet.len() - 1 } else { 0 };
    let bullet = match number {
        Some(number) => format!("{number:0digits$}{}", &note[item.bullet.end - 1..item.content]),
        None => note[item.bullet.start..item.content].to_owned(),
    };
    format!("{}{bullet}{} {}", item.indent(note), marker.ticked(), escape(description))
}

fn add(note: &str, lines: &str, outline: &NoteOutline, layout: Layout, description: &str) -> Result<Splice> {
    let heading = layout.heading;
    let fresh = match layout.block_bullet {
        Some(bullet) => format!("{bullet} DONE {}", escape(description)),
        None => format!("- [x] {}", escape(description)),
    };
    let section = outline.section.as_ref();
    let section_end = section.and_then(|section| section.end);
    let missing_heading = if section.is_none() { heading } else { None };
    let after = |offset: usize| line_end(lines, offset);
    let (action, at, text, line) = if let Some(list) = target(outline, layout) {
        let line = line_like(lines, &list.first, list.marker, list.next_number, description);
        (NoteChange::Add, after(list.end), format!("\n{line}"), line)
    } else if let Some(end) = section_end {
        match section.and_then(|section| section.parent.as_ref()) {
            Some(parent) => {
                let line = parent.child_indent(lines) + &fresh;
                (NoteChange::StartList, after(end), format!("\n{line}"), line)
            }
            None => {
                // Text right below would become a part of the new item.
                let crowded = lines[after(end)..].lines().nth(1).is_some_and(|next| !is_blank(next));
                let text = format!("\n\n{fresh}{}", if crowded { "\n" } else { "" });
                (NoteChange::StartList, after(end), text, fresh)
            }
        }
    } else if let Some(bullet) = layout.block_bullet {
        let (action, block, line) = match missing_heading {
            Some(title) => {
                let line = format!("\t{fresh}");
                (NoteChange::StartSection, format!("{bullet} {}\n{line}", heading_line(title)), line)
            }
            None => (NoteChange::StartList, fresh.clone(), fresh),
        };
        let is_line_open = !lines.is_empty() && !lines.ends_with('\n');
        let text = if is_line_open { format!("\n{block}") } else { format!("{block}\n") };
        (action, lines.len(), text, line)
    } else {
        let (action, block) = match missing_heading {
            Some(title) => (NoteChange::StartSection, format!("{}\n\n{fresh}", heading_line(title))),
            None => (NoteChange::StartList, fresh.clone()),
        };
        (action, lines.len(), last_block(lines, &block), fresh)
    };

    // The result is read back, since something above may swallow the new line.
    let edited = format!("{}{text}", &lines[..at]);
    let heading = if action == NoteChange::Add { None } else { heading };
    let found = NoteOutline::parse(&edited, front_matter_length(lines), heading, Some(description));
    ensure!(
        target(&found, Layout { heading, ..Layout::default() }).is_some()
            && found.twins.iter().any(|(item, _)| item.content >= at),
        "a code block or comment that is never closed would hide a new item; close it first"
    );
    Ok(Splice { action, range: at..at, text: text.replace('\n', line_break_near(note, at)), line })
}

fn heading_line(title: &str) -> String {
    let title = single_spaced(title);
    let has_level = title.starts_with('#') && title.trim_start_matches('#').starts_with(' ');
    format!("{}{}", if has_level { "" } else { "## " }, escape(&title))
}

/// `block` as it goes at the very end: after a blank line, and with a final line break if the note had one.
fn last_block(note: &str, block: &str) -> String {
    let last_line_blank = note.lines().next_back().is_none_or(is_blank);
    let gap = if last_line_blank { "" } else { "\n" };
    if note.is_empty() || note.ends_with('\n') {
        format!("{gap}{block}\n")
    } else {
        format!("\n{gap}{block}")
    }
}

/// The line break at `offset`, else the one before it.
fn line_break_near(note: &str, offset: usize) -> &'static str {
    let (before, after) = note.split_at(offset);
    let before = &before[..before.rfind(['\r', '\n']).map_or(0, |at| at + 1)];
    let endings = || ["\r\n", "\r", "\n"].into_iter();
    let following = endings().find(|ending| after.starts_with(ending));
    following.or(endings().find(|ending| before.ends_with(ending))).unwrap_or("\n")
}
