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
mod worktree;

use anyhow::Result;
use axum::http::StatusCode;
use maud::html;

use self::calendar::Unit;
use super::layout::HtmlPage;
use super::parts;
use super::visit::Visit;

pub type View = fn(&Visit) -> Result<HtmlPage>;

pub fn named(name: &str) -> Option<View> {
    Some(match name {
        "" => |visit| welcome::or(visit, day::latest),
        "day" => {
            |visit| if visit.fields.has("date") { day::show(visit) } else { welcome::or(visit, day::show) }
        }
        "week" => |visit| welcome::or(visit, |visit| calendar::show(visit, Unit::Week)),
        "month" => |visit| welcome::or(visit, |visit| calendar::show(visit, Unit::Month)),
        "year" => |visit| welcome::or(visit, |visit| calendar::show(visit, Unit::Year)),
        "timesheet" => |visit| welcome::or(visit, timesheet::show),
        "projects" => |visit| welcome::or(visit, projects::show),
        "project" => project::show,
        "sessions" => sessions::show,
        "session" => conversation::of_session,
        "search" => |visit| code::or(visit, search::show),
        "event" => event::show,
        "status" => status::show,
        _ => return None,
    })
}

pub fn problem(message: &str) -> HtmlPage {
    let title = "That cannot be shown";
    let body = html! {
        (parts::heading(title, "", parts::back_button()))
        section.card.notice { p role="alert" { (message) } a.button href="./" { "Go to the timeline" } }
    };
    HtmlPage::new(title, body).with_status(StatusCode::BAD_REQUEST)
}
