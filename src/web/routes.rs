//! From an admitted address to its response.

use anyhow::Result;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Redirect, Response};

use super::corrections::{Correction, Corrections};
use super::health::RecorderHealth;
use super::layout::{self, Page};
use super::views::{self, timesheet};
use super::visit::Visit;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLES: &str = concat!(
    include_str!("assets/styles/base.css"),
    include_str!("assets/styles/controls.css"),
    include_str!("assets/styles/lists.css"),
    include_str!("assets/styles/charts.css"),
    include_str!("assets/styles/media.css"),
);

pub fn serve(visit: &Visit, name: &str, corrections: &Corrections) -> Response {
    if let Some(correction) = Correction::named(name) {
        return match corrections.make(correction, visit) {
            Ok(next) => Redirect::to(&next.to_string()).into_response(),
            Err(error) => page(visit, "day", || views::day::refused(visit, &error)),
        };
    }
    match views::named(name) {
        Some(view) => page(visit, name, || view(visit)),
        None if name == "light" => {
            Html(layout::light(&RecorderHealth::of(visit)).into_string()).into_response()
        }
        // The form tells what is wrong with its fields.
        None if name == timesheet::DOWNLOAD => {
            download(visit).unwrap_or_else(|_| page(visit, "timesheet", || timesheet::show(visit)))
        }
        // Relative links would not resolve from a deeper path.
        None if name.contains('/') => (StatusCode::NOT_FOUND, "There is no such page.\n").into_response(),
        None => page(visit, name, || {
            Ok(views::problem("There is no such page.").with_status(StatusCode::NOT_FOUND))
        }),
    }
}

pub fn asset(name: &str) -> Option<Response> {
    let (media_type, content) = match name {
        "page.css" => ("text/css; charset=utf-8", STYLES),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        "page.js" => (SCRIPT, include_str!("assets/page.js")),
        "charts.js" => (SCRIPT, include_str!("assets/charts.js")),
        "dom.js" => (SCRIPT, include_str!("assets/dom.js")),
        "navigation.js" => (SCRIPT, include_str!("assets/navigation.js")),
        "range.js" => (SCRIPT, include_str!("assets/range.js")),
        _ => return None,
    };
    Some(([(CONTENT_TYPE, media_type)], content).into_response())
}

fn page(visit: &Visit, name: &str, view: impl Fn() -> Result<Page>) -> Response {
    let mut status = StatusCode::OK;
    let mut render = |page: Page| {
        status = page.status;
        layout::document(visit, name, &page)
    };
    let answer = visit.records.answer(|| view().map(&mut render));
    let document = answer.unwrap_or_else(|error| render(views::problem(&visit.explain(&error))));
    (status, Html(document)).into_response()
}

fn download(visit: &Visit) -> Result<Response> {
    let mut name = String::new();
    let csv = visit.records.answer(|| {
        let file = timesheet::file(visit)?;
        name = file.name;
        Ok(file.csv)
    })?;
    // The plain name is for old clients. Neither can hold a quote or a line break.
    let plain = name.replace(|c: char| !c.is_ascii(), "_");
    let encoded: String = form_urlencoded::byte_serialize(name.as_bytes()).collect();
    let attachment = format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{encoded}");
    let headers = [(CONTENT_TYPE, "text/csv; charset=utf-8"), (CONTENT_DISPOSITION, &attachment)];
    Ok((headers, csv).into_response())
}
