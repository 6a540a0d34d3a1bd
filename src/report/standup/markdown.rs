//! One project's part of the stand-up, as Markdown.

use itertools::Itertools;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{News, NewsItem, ProjectNews};
use crate::event::Subject;
use crate::query::NO_PROJECT;
use crate::query::time::{Basis, Stint};
use crate::report::describe::NAME_BYTES;
use crate::report::diary::length_in_brackets;
use crate::report::page::Page;
use crate::report::{Voice, when};
use crate::text::count;

pub const ITEM_BYTES: usize = 300;
/// A request was not written to be read by others, so only its start is given.
const REQUEST_BYTES: usize = 140;
/// Among more commits than this, the minor ones are only counted.
const MANY_COMMITS: usize = 15;
const MARKUP: &str = "\\`*_[]<>#~&|";

/// Returns how many lines did not fit in `room`. Commits are the first to go.
pub fn write_project(voice: &Voice, page: &mut Page, project: &ProjectNews, room: usize) -> usize {
    let name = if project.name == NO_PROJECT { "Other" } else { &project.name };
    let length = length_in_brackets(project.active_seconds, project.estimated_seconds);
    let heading = format!("## {}{length}", as_text(&voice.show(name, NAME_BYTES)));
    let lines = lines(voice, project);
    let Some(mut room) = room.checked_sub(heading.len() + 1) else { return lines.len() };

    let mut fitting = Vec::new();
    for index in (0..lines.len()).sorted_by_key(|&index| lines[index].topic == News::Commit) {
        let ticket_bytes = lines[index].ticket.as_ref().map_or(0, |ticket| ticket.len() + "### \n".len());
        let Some(left) = room.checked_sub(lines[index].text.len() + 1 + ticket_bytes) else { break };
        room = left;
        fitting.push(index);
    }
    fitting.sort_unstable();

    page.heading(heading);
    for indexes in fitting.chunk_by(|&a, &b| lines[a].ticket == lines[b].ticket) {
        if let Some(ticket) = &lines[indexes[0]].ticket {
            page.heading(format!("### {}", as_text(&voice.show(ticket, NAME_BYTES))));
        }
        indexes.iter().for_each(|&index| page.line(&lines[index].text));
    }
    lines.len() - fitting.len()
}

/// The items as they are told, each with a whole line for its text.
fn lines(voice: &Voice, project: &ProjectNews) -> Vec<NewsItem> {
    let has_many_commits =
        project.items.iter().filter(|item| item.topic == News::Commit).count() > MANY_COMMITS;
    let times = mark_lines(voice, &project.marks).into_iter();
    let mut lines: Vec<_> = times.map(|text| NewsItem { ticket: None, topic: News::Done, text }).collect();
    for items in project.items.chunk_by(|a, b| (&a.ticket, a.topic) == (&b.ticket, b.topic)) {
        let topic = items[0].topic;
        let mut add = |text| lines.push(NewsItem { ticket: items[0].ticket.clone(), topic, text });
        if topic == News::Merged {
            add(item_line(voice, topic, &items.iter().map(|item| &item.text).join(", ")));
            continue;
        }
        let is_minor = |item: &&NewsItem| {
            topic == News::Commit && has_many_commits && Subject::of(&item.text) == Subject::Minor
        };
        let (minor, others): (Vec<_>, Vec<_>) = items.iter().partition(is_minor);
        others.iter().for_each(|item| add(item_line(voice, topic, &item.text)));
        match minor[..] {
            [] => {}
            [only] => add(item_line(voice, topic, &only.text)),
            _ => add(format!("- {} for tests, docs, style and reviews", count(minor.len(), "commit"))),
        }
    }
    lines
}

fn item_line(voice: &Voice, topic: News, text: &str) -> String {
    let label = match topic {
        News::Done => "Done: ",
        News::Commit => "",
        News::Merged => "Merged: ",
        News::Decided => "Decided: ",
        News::Asked => "Worked on: ",
        News::InProgress | News::InProgressRequest => "In progress: ",
        News::Next => "Next: ",
        News::Failing => "Failing: ",
    };
    let text = match topic {
        News::Failing => as_code(&voice.show(text, ITEM_BYTES)),
        News::Asked | News::InProgressRequest => as_text(&voice.show(text, REQUEST_BYTES)),
        _ => as_text(&voice.show(text, ITEM_BYTES)),
    };
    format!("- {label}{text}")
}

/// One line for all the calls, and one for each thing that time was entered for.
fn mark_lines(voice: &Voice, marks: &[Stint]) -> Vec<String> {
    let length = |marks: &[&Stint]| when::length(marks.iter().map(|mark| mark.seconds()).sum());
    let (calls, mut entries): (Vec<_>, Vec<_>) = marks.iter().partition(|mark| mark.basis == Basis::Call);
    let mut lines = Vec::new();
    if !calls.is_empty() {
        lines.push(format!("- Calls: {} in {}", length(&calls), count(calls.len(), "call")));
    }
    entries.sort_by_key(|mark| &mark.text);
    for alike in entries.chunk_by(|a, b| a.text == b.text) {
        lines.push(match &alike[0].text {
            Some(text) => {
                format!("- Entered: {} ({})", as_text(&voice.show(text, ITEM_BYTES)), length(alike))
            }
            None => format!("- Entered: {}", length(alike)),
        });
    }
    lines
}

/// Keeps recorded text from turning into markup. A line that already reads as itself stays, code spans included.
pub fn as_text(line: &str) -> String {
    let is_plain = |event: Event| {
        matches!(
            event,
            Event::Text(_) | Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)
        )
    };
    let mut events = Parser::new_ext(line, Options::ENABLE_STRIKETHROUGH).peekable();
    // A link's definition gives no event at all, and after `- `, `[x]` would be a tick.
    if events.peek().is_some() && events.all(is_plain) && !line.starts_with("[x]") && !line.starts_with("[ ]")
    {
        return line.to_owned();
    }
    let mut escaped = String::new();
    for (index, c) in line.char_indices() {
        let starts_list = index == 0 && matches!(c, '-' | '+')
            || matches!(c, '.' | ')') && index > 0 && line[..index].bytes().all(|byte| byte.is_ascii_digit());
        if MARKUP.contains(c) || starts_list {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

pub fn as_code(line: &str) -> String {
    let longest_run = line.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{line}{padding}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_become_markup_is_escaped() {
        for plain in ["Rename parse_config in `lex.rs` (#12)", "[PAR-4] a < b", "2 * 3"] {
            assert_eq!(as_text(plain), plain);
        }
        assert_eq!(as_text("Fix __init__ for Vec<T>"), r"Fix \_\_init\_\_ for Vec\<T\>");
        assert_eq!(as_text("![x](http://a)"), r"!\[x\](http://a)");
        assert_eq!(as_text("1. First"), r"1\. First");
        assert_eq!(as_code("echo `date`"), "`` echo `date` ``");
    }
}
