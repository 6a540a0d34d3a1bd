//! What is around every view: the head, the navigation, the search box and the recorder's light.

use axum::http::StatusCode;
use jiff::civil::Date;
use maud::{DOCTYPE, Markup, html};

use super::health::{self, Concern};
use super::link::Link;
use super::visit::Visit;
use crate::report::when;

pub struct HtmlPage {
    title: String,
    body: Markup,
    /// The day that stays in sight when the reader changes between day, week, month and year.
    date: Option<Date>,
    pub status: StatusCode,
}

impl HtmlPage {
    pub fn new(title: impl Into<String>, body: Markup) -> Self {
        Self { title: title.into(), body, date: None, status: StatusCode::OK }
    }

    #[must_use]
    pub fn around(self, date: Date) -> Self {
        Self { date: Some(date), ..self }
    }

    #[must_use]
    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}

pub fn document(visit: &Visit, name: &str, page: &HtmlPage) -> String {
    let concerns = health::concerns(visit);
    let html = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                // Under `no-referrer` a plain form is posted with `Origin: null`. This policy hides the
                // token too.
                noscript { meta name="referrer" content="strict-origin"; }
                title { (page.title) " · Office Recorder" }
                link rel="icon" href="icon.svg";
                link rel="stylesheet" href="page.css";
                script type="module" src="page.js" {}
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                div #ended role="alert" hidden {
                    "This page’s server has ended. Run " code { "office-recorder ui" }
                    " again; it opens a new address."
                }
                header.top {
                    a.brand href="./" {
                        img src="icon.svg" alt="" width="24" height="24"; span { "Office Recorder" }
                    }
                    (tabs(name, page.date))
                    (search_box(visit))
                    (light(&concerns))
                }
                main #main tabindex="-1" {
                    @for concern in concerns.iter().filter(|concern| concern.is_about_settings) {
                        div.message.bad { p { (concern.advice) } }
                    }
                    (page.body)
                }
                (footer(visit))
                div #tip hidden aria-hidden="true" {}
                div #said.unseen role="status" {}
            }
        }
    };
    html.into_string()
}

fn tabs(name: &str, date: Option<Date>) -> Markup {
    let current = match name {
        "" => "day",
        "project" => "projects",
        "session" => "sessions",
        name => name,
    };
    let tab = |view: &'static str, label: &str, date: Option<Date>| {
        let link = date.map_or(Link::to(view), |date| Link::to(view).with("date", date));
        // `s` leads to the status.
        let key = if view == "sessions" { "e" } else { &view[..1] };
        html! { a href=(link) aria-current=[(view == current).then_some("page")] data-key=(key) { (label) } }
    };
    html! {
        nav #views aria-label="Views" {
            (tab("day", "Day", date))
            (tab("week", "Week", date))
            (tab("month", "Month", date))
            (tab("year", "Year", date))
            (tab("timesheet", "Timesheet", None))
            (tab("projects", "Projects", None))
            (tab("sessions", "Sessions", None))
        }
    }
}

fn search_box(visit: &Visit) -> Markup {
    html! {
        form #search role="search" action="search" {
            input type="search" name="q" value=[visit.typed("q")] placeholder="Search, ask, file:line"
                aria-label="Search the history" autocomplete="off" spellcheck="false" maxlength="1000";
            kbd aria-hidden="true" { "/" }
        }
    }
}

/// An open tab asks for this alone now and then, so that it does not go on saying "Recording".
pub fn light(concerns: &[Concern]) -> Markup {
    let (tone, label) = health::summary(concerns);
    html! { a #light.light.(tone) href="status" data-key="s" { (label) } }
}

fn footer(visit: &Visit) -> Markup {
    html! {
        footer {
            span { "Times are in " (when::zone(visit.clock())) ". Nothing here leaves this computer." }
            span.keys {
                kbd { "[" } kbd { "]" } " earlier, later"
                kbd.gap { "d" } kbd { "w" } kbd { "m" } kbd { "y" } " views"
                kbd.gap { "←" } kbd { "→" } " within a chart, with Shift to select"
            }
        }
    }
}
