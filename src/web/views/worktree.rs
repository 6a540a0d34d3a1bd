//! One worktree's brief, with the sections and lines that `resume` prints there.

use maud::{Markup, html};

use crate::paths;
use crate::report::brief::{Brief, Line, Section, Topic};
use crate::report::describe::{TEXT_BYTES, Tone};
use crate::web::charts::meter;
use crate::web::link::Link;
use crate::web::parts;
use crate::web::visit::Visit;

/// A longer line is cut, and opens whole with its event.
const LINE_BYTES: usize = 1000;
const BACKGROUND_LINES: usize = 12;

/// `colour` is a class of the palette.
pub fn draw(visit: &Visit, brief: &Brief, is_of_one_checkout: bool, colour: &str) -> Markup {
    let sections = brief.sections(&visit.voice());
    let title = match &brief.worktree {
        Some(root) if is_of_one_checkout => {
            format!("Where you left off in {}", visit.show(&paths::display(root), TEXT_BYTES))
        }
        _ => "Where you left off".to_owned(),
    };
    let body = html! {
        @for section in &sections { (self::section(visit, section)) }
        @if brief.is_empty() { p.quiet { "Nothing has been recorded here yet." } }
    };
    html! { div.columns.(colour) { (parts::card(&title, html! {}, body)) (main_files(visit, brief)) } }
}

fn section(visit: &Visit, section: &Section) -> Markup {
    let list = |lines: &[Line]| html! { ul { @for one in lines { (line(visit, one)) } } };
    match section.topic {
        Topic::Stopped | Topic::Checkpoint => {
            html! { div.brief.leading { h3 { (section.heading) } (list(&section.lines)) } }
        }
        Topic::Sessions
        | Topic::Git
        | Topic::Failures
        | Topic::Matches
        | Topic::Misdated
        | Topic::Elsewhere => {
            html! { div.brief { h3 { (section.heading) } (list(&section.lines)) } }
        }
        Topic::Earlier | Topic::Progress | Topic::Decisions | Topic::Recent => {
            let lines = &section.lines[..section.lines.len().min(BACKGROUND_LINES)];
            html! { details.brief { summary { (section.heading) } (list(lines)) } }
        }
        // These have cards of their own.
        Topic::Files | Topic::Worktrees => html! {},
    }
}

fn line(visit: &Visit, line: &Line) -> Markup {
    let text = visit.show(&line.text, LINE_BYTES);
    let has_failed = line.tone == Some(Tone::Failure);
    let label = html! {
        @if !line.label.is_empty() { span.label.failed[has_failed] { (visit.show(&line.label, TEXT_BYTES)) } }
    };
    html! {
        li {
            @match &line.event {
                Some((id, time)) if text.is_empty() => a.text href=(Link::event_at(visit, id, *time)) { (label) },
                Some((id, time)) => { (label) a.text href=(Link::event_at(visit, id, *time)) { (text) } },
                None => { (label) @if !text.is_empty() { span.text { (text) } } },
            }
        }
    }
}

fn main_files(visit: &Visit, brief: &Brief) -> Markup {
    let most = brief.files.first().map_or(0, |file| file.events);
    let body = html! {
        @if brief.files.is_empty() {
            p.quiet { "No file changes were recorded lately." }
        } @else {
            ul.shares {
                @for file in &brief.files {
                    @let path = brief.path_inside(&file.path);
                    @let search = Link::to("search").with_text(visit, "q", Some(&path));
                    li {
                        a.file href=(search.with_text(visit, "project", Some(&brief.project))) { (visit.show(&path, TEXT_BYTES)) }
                        span.amount { (file.events) }
                        (meter(file.events as u64, most as u64))
                    }
                }
            }
        }
    };
    parts::card("Files most worked on", html! {}, body)
}
