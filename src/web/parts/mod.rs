//! The pieces that several views are made of.

pub mod events;
pub mod form;
pub mod paging;
pub mod shares;

use anyhow::Result;
use maud::{Markup, Render, html};

use super::link::Link;
use super::visit::Visit;
use super::wording::long_date;
use crate::query::{NO_PROJECT, Range, is_work};
use crate::report::hints;

pub fn heading(title: &str, subtitle: &str, controls: Markup) -> Markup {
    html! {
        div.heading {
            hgroup { h1 { (title) } p #summary { (subtitle) } }
            div.controls { (controls) }
        }
    }
}

/// The script shows it when the reader came from another view.
pub fn back_button() -> Markup {
    html! { button.button type="button" data-back hidden { "‹ Back" } }
}

/// Earlier, now and later. There is no later than now.
pub fn pager(earlier: Link, (now_label, now): (&str, Link), later: Option<Link>) -> Markup {
    html! {
        nav.pager aria-label="Dates" {
            a href=(earlier) rel="prev" data-key="[" aria-label="Earlier" { "‹" }
            a href=(now) { (now_label) }
            @match later {
                Some(later) => a href=(later) rel="next" data-key="]" aria-label="Later" { "›" },
                None => span aria-hidden="true" { "›" },
            }
        }
    }
}

/// A project's dot and name, leading to its page.
pub fn project(visit: &Visit, name: &str) -> Markup {
    html! {
        @if name == NO_PROJECT {
            span.project.(visit.colour(name)) { (visit.project_name(name)) }
        } @else {
            a.project.(visit.colour(name)) href=(Link::project(visit, name)) { bdi { (visit.project_name(name)) } }
        }
    }
}

pub fn figures(figures: &[(&str, String)]) -> Markup {
    html! { dl.figures { @for (label, value) in figures { div { dt { (label) } dd { (value) } } } } }
}

pub fn card(title: &str, aside: Markup, body: Markup) -> Markup {
    html! { section.card { header { h2 { (title) } (aside) } (body) } }
}

/// A row of links, each with its words and whether it is the one that is shown.
pub fn chips(label: &str, chips: impl IntoIterator<Item = (impl Render, Link, bool)>) -> Markup {
    html! {
        nav.chips aria-label=(label) {
            @for (words, link, is_chosen) in chips {
                a href=(link) aria-current=[is_chosen.then_some("true")] { (words) }
            }
        }
    }
}

/// What is wrong with a form, to be put inside it.
pub fn complaint(message: &str) -> Markup {
    html! { div #complaint.message.bad role="alert" { p { (message) } } }
}

/// A report's advice, in which backticks hold commands.
pub fn with_commands(advice: &str) -> Markup {
    html! { @for (index, part) in advice.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

pub fn notice(title: &str, body: Markup) -> Markup {
    html! { section.card.notice { h2 { (title) } (body) } }
}

/// For a range with nothing in it: the way to the nearest day with work, in the same `view`.
pub fn nothing_in(visit: &Visit, range: Range, view: &'static str) -> Result<Markup> {
    let nearest = hints::nearest_day(&visit.records, &visit.everything().only(is_work).within(range))?;
    let body = html! {
        @if let Some(date) = nearest {
            p { "The nearest day with activity is " (long_date(date)) "." }
            a.button href=(Link::to(view).with("date", date)) { "Go there" }
        } @else {
            p { "Work appears here as soon as it is recorded." }
            a.button href="status" { "Check the recorder" }
        }
    };
    Ok(notice("Nothing was recorded", body))
}
