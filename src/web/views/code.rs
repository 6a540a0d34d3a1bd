//! What the search box shows for `FILE:LINE`, as `why` tells it, and for a commit's hash, as `show` does.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use maud::{Markup, html};
use regex::Regex;

use super::event;
use crate::event::Kind;
use crate::event::details::Turn;
use crate::paths;
use crate::query::event::{Named, look_up, may_be_hash};
use crate::query::{Filter, Words};
use crate::report::brief::agent_name;
use crate::report::checkouts::KnownCheckouts;
use crate::report::describe::{NAME_BYTES, TEXT_BYTES, short_hash};
use crate::report::why::{LinesCommit, Why, WritingTurn};
use crate::report::{Query, Request, when};
use crate::text::count;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::markdown::RecordedText;
use crate::web::parts;
use crate::web::visit::Visit;

/// Git shortens a hash to no less, and fewer such letters are often a word or a year.
const LEAST_HASH_DIGITS: usize = 7;
const MOST_CHOICES: usize = 50;

/// A column may follow, as compilers write it. Agents put it in backticks, and links to code have `#L40-L52`.
static FILE_AND_LINES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^`?(.+?)(?::|#L)([0-9]+(?:-L?[0-9]+)?)(?::[0-9]+)?`?[-:.,]?$").unwrap());

/// What the typed text names in a checkout, if anything.
pub fn page(visit: &Visit) -> Result<Option<HtmlPage>> {
    let typed = visit.field("q").unwrap_or_default().trim();
    match FILE_AND_LINES.captures(typed) {
        Some(place) => lines(visit, &place[1], &place[2].replace('L', "")),
        None if typed.len() >= LEAST_HASH_DIGITS && may_be_hash(typed) => commit(visit, typed),
        None => Ok(None),
    }
}

/// Those of the project that the search is narrowed to. The search itself tells of a project that is mistyped.
fn checkouts(visit: &Visit) -> Result<KnownCheckouts> {
    let request = Request { period: None, ..visit.request() };
    let query = Query::from_request(&request, &visit.records, &visit.voice());
    KnownCheckouts::of(&visit.records, &query.map_or_else(|_| Filter::default(), |query| query.filter))
}

/// In quotation marks the text is a phrase, and names neither a file nor a commit.
fn search_instead(visit: &Visit) -> Markup {
    let phrase = format!("\"{}\"", visit.field("q").unwrap_or_default().trim());
    html! { a.button href=(Link::to("search").with_text(visit, "q", Some(&phrase))) { "Search for this text" } }
}

fn commit(visit: &Visit, hash: &str) -> Result<Option<HtmlPage>> {
    let commit = match look_up(visit.history(), hash) {
        Ok(Named::Event(event)) if event.kind() == Kind::GitCommit => Some(*event),
        Ok(_) => None,
        Err(_) => checkouts(visit)?.commit(&visit.records, hash)?,
    };
    Ok(commit.map(|commit| event::whole(visit, &commit, search_instead(visit))))
}

fn lines(visit: &Visit, file: &str, lines: &str) -> Result<Option<HtmlPage>> {
    let (summary, body) = match &checkouts(visit)?.files(&visit.records, file)?[..] {
        [] => return Ok(None),
        [file] => (visit.voice().show_path(file, usize::MAX), explanation(visit, file, lines)),
        files => (format!("{} have that name", count(files.len(), "file")), choice(visit, files, lines)),
    };
    let title = format!("Why {}:{lines}", visit.show(&paths::name(file.as_ref()), TEXT_BYTES));
    let controls = html! { (parts::back_button()) (search_instead(visit)) };
    let body = html! { (parts::heading(&title, &summary, controls)) div #results.stack.reasons { (body) } };
    Ok(Some(HtmlPage::new(title, body)))
}

fn choice(visit: &Visit, files: &[PathBuf], lines: &str) -> Markup {
    let list = html! {
        ul.choices {
            @for file in files.iter().take(MOST_CHOICES) {
                @let place = format!("{}:{lines}", paths::display(file));
                li { a.text.file href=(Link::to("search").with_text(visit, "q", Some(&place))) { (visit.voice().show_path(file, usize::MAX)) } }
            }
        }
        @if files.len() > MOST_CHOICES { p.quiet { "There are more. Give more of the path." } }
    };
    parts::card("Which one?", html! { span.quiet { "The latest worked on first" } }, list)
}

fn explanation(visit: &Visit, file: &Path, lines: &str) -> Markup {
    let path = Some(file.to_string_lossy().into_owned());
    let request = Request { path, line: Some(lines.to_owned()), ..Request::default() };
    let why: Why = match visit.gather(&request) {
        Ok(why) => why,
        Err(error) => return parts::complaint(&visit.explain(&error)),
    };
    let text = RecordedText { voice: visit.voice(), marker: &Words::default() };
    let first_line = why.asked.as_ref().map(|(_, first)| first).filter(|first| !first.is_empty());
    html! {
        @if let Some(line) = first_line { p.card.file.whole-text { (text.as_written(line)) } }
        @if why.turns.is_empty() { p.card { "No recorded edit of an agent wrote this." } }
        @for (place, turn) in why.turns.iter().enumerate() { (reasons(visit, text, turn, place == 0)) }
        @for commit in &why.commits { (commit_card(visit, text, commit)) }
        @for remark in why.remarks() { p.quiet { (remark) } }
    }
}

fn reasons(visit: &Visit, text: RecordedText, turn: &WritingTurn, is_best: bool) -> Markup {
    let event = &turn.event;
    let title = format!("{} by {}", turn.lines_in_words(), agent_name(&visit.voice(), event.agent()));
    let aside = html! {
        span.buttons {
            @if event.details::<Turn>().rewound == Some(true) { span.tag.warn { "rewound" } }
            span.time { (when::moment(visit.clock(), event.millis())) }
            a.text.button.small href=(Link::event(visit, event)) { "Open the conversation" }
        }
    };
    let quotes = html! {
        dl.facts {
            @for (label, quote) in turn.reason.quotes(is_best) {
                div {
                    dt {
                        (label)
                        @if quote.id != event.id {
                            @let link = Link::to("event").with_text(visit, "id", Some(&quote.id));
                            " " a href=(link) { small { "in an earlier turn" } }
                        }
                    }
                    dd { (text.markdown(&quote.text)) }
                }
            }
        }
    };
    parts::card(&title, aside, quotes)
}

fn commit_card(visit: &Visit, text: RecordedText, commit: &LinesCommit) -> Markup {
    let millis = commit.timestamp.as_millisecond();
    let aside = html! {
        span.buttons {
            @if let Some(author) = &commit.author { span.quiet { (visit.show(author, NAME_BYTES)) } }
            @if commit.subject.is_some() { span.time { (when::moment(visit.clock(), millis)) } }
            @if let Some(id) = &commit.id { a.text.button.small href=(Link::event_at(visit, id, millis)) { "Open the commit" } }
        }
    };
    let message = html! {
        @match &commit.subject {
            Some(subject) => p { b { (text.as_written(subject)) } },
            None => p.quiet { "Its message was forgotten or is not recorded." },
        }
        @if let Some(body) = &commit.body { p.whole-text { (text.as_written(body)) } }
    };
    parts::card(&format!("Commit {}", short_hash(&commit.hash)), aside, message)
}
