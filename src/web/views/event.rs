//! What an id names, whole. A turn opens in its conversation.

use anyhow::{Context, Result};
use maud::{Markup, html};

use super::{conversation, matches};
use crate::event::details::Checkpoint;
use crate::event::{Event, Kind};
use crate::query::Range;
use crate::query::event::{Named, find};
use crate::report::describe::{TEXT_BYTES, describe, other_metadata, plain_value};
use crate::report::{show, when};
use crate::text::capitalised;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::markdown::RecordedText;
use crate::web::parts::events;
use crate::web::visit::Visit;
use crate::web::{parts, wording};

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let id = visit.field("id").context("name an event by its id, or find one with the search")?;
    let time = visit.field("at").and_then(|time| time.parse().ok()).filter(|time| Range::ALL.contains(*time));
    let named = match time {
        Some(time) => Named::Event(Box::new(find(visit.history(), id, Range { start: time, end: time })?)),
        None => show::named(&visit.records, id)?,
    };
    match named {
        Named::Session { turns, .. } => conversation::at_turn(visit, &turns[0]),
        Named::Event(event) if event.kind() == Kind::AgentTurn => conversation::at_turn(visit, &event),
        Named::Event(event) => Ok(whole(visit, &event, html! {})),
    }
}

/// An event that is no turn. `controls` stand beside its heading.
pub fn whole(visit: &Visit, event: &Event, controls: Markup) -> HtmlPage {
    let marker = matches::marker(visit, event);
    let text = RecordedText { voice: visit.voice(), marker: &*marker };
    let title = capitalised(&describe(&visit.voice(), event).label);
    let date = visit.clock().date_of(event.millis());
    let moment = format!("{}, {}", wording::long_date(date), when::hour(visit.clock(), event.millis()));
    let controls = html! {
        (parts::back_button())
        (controls)
        a.button href=(events::in_timeline(visit, event)) { "Show in the timeline" }
    };
    let body = html! {
        (parts::heading(&title, &moment, controls))
        div.columns { div.stack { (contents(visit, text, event)) } (place(visit, text, event)) }
    };
    HtmlPage::new(title, body).around(date)
}

fn contents(visit: &Visit, text: RecordedText, event: &Event) -> Markup {
    let paragraph = |words: &str| html! { p.whole-text { (text.as_written(words)) } };
    let words = event.text.clone().unwrap_or_else(|| describe(&visit.voice(), event).text);
    let details = html! {
        dl.facts {
            @for (key, value) in other_metadata(event) {
                @let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                div {
                    dt { (visit.show(key, TEXT_BYTES)) }
                    dd { @for value in values { (paragraph(&plain_value(value))) } }
                }
            }
        }
    };
    html! {
        @if !words.is_empty() { (parts::card("Text", html! {}, paragraph(&words))) }
        @if let Some(step) = event.details::<Checkpoint>().next_step {
            (parts::card("Next step", html! {}, paragraph(&step)))
        }
        @if other_metadata(event).next().is_some() { (parts::card("Details", html! {}, details)) }
    }
}

fn place(visit: &Visit, text: RecordedText, event: &Event) -> Markup {
    let facts = [
        ("Agent", event.agent()),
        ("Branch", event.branch.as_deref()),
        ("Worktree", event.worktree.as_deref()),
        ("Path", event.path.as_deref()),
        ("Machine", Some(&event.machine)),
        ("Id", Some(&event.id)),
    ];
    let project = visit.project_of(event);
    let list = html! {
        dl.facts.narrow {
            div { dt { "Project" } dd { (parts::project(visit, project)) } }
            @for (name, value) in facts {
                @if let Some(value) = value.filter(|value| !value.is_empty()) {
                    div { dt { (name) } dd { (text.as_written(value)) } }
                }
            }
            @if let Some(session) = event.session().filter(|session| !session.trim().is_empty()) {
                @let link = Link::session(visit, session);
                div { dt { "Session" } dd { a href=(link) { (visit.show(session, TEXT_BYTES)) } } }
            }
        }
    };
    parts::card("Where", html! {}, list)
}
