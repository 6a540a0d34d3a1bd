//! The views, each a function from a visit to a page.

mod calendar;
mod code;
mod conversation;
pub mod day;
mod event;
mod matches;
mod project;
mod projects;
mod search;
mod sessions;
mod status;
pub mod timesheet;
mod welcome;

use anyhow::Result;
use axum::http::StatusCode;
use maud::html;

use self::calendar::Unit;
use super::corrections::MadeCorrection;
use super::layout::HtmlPage;
use super::parts;
use super::visit::Visit;

/// `made` is the correction whose result is to be shown.
pub fn named(visit: &Visit, name: &str, made: Option<&MadeCorrection>) -> Result<HtmlPage> {
    let shows_work = matches!(name, "" | "week" | "month" | "year" | "timesheet" | "projects")
        || name == "day" && !visit.has("date");
    if shows_work && let Some(welcome) = welcome::page(visit)? {
        return Ok(welcome);
    }
    match name {
        "" => day::latest(visit, made),
        "day" => day::show(visit, made),
        "week" => calendar::show(visit, Unit::Week),
        "month" => calendar::show(visit, Unit::Month),
        "year" => calendar::show(visit, Unit::Year),
        "timesheet" => timesheet::show(visit),
        "projects" => projects::show(visit),
        "project" => project::show(visit),
        "sessions" => sessions::show(visit),
        "session" => conversation::of_session(visit),
        "search" => code::page(visit)?.map_or_else(|| search::show(visit), Ok),
        "event" => event::show(visit),
        "status" => status::show(visit),
        _ => Ok(problem("There is no such page.").with_status(StatusCode::NOT_FOUND)),
    }
}

pub fn problem(message: &str) -> HtmlPage {
    let title = "That cannot be shown";
    let body = html! {
        (parts::heading(title, "", parts::back_button()))
        section.card.notice { p role="alert" { (message) } a.button href="./" { "Go to the timeline" } }
    };
    HtmlPage::new(title, body).with_status(StatusCode::BAD_REQUEST)
}
