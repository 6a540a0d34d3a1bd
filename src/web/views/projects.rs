//! The loose ends of all projects, and then a tile for each project.

use anyhow::Result;
use jiff::ToSpan;
use maud::{Markup, html};

use super::loose_ends;
use crate::paths;
use crate::query::time;
use crate::report::describe::TEXT_BYTES;
use crate::report::projects::Project;
use crate::report::when;
use crate::text::count;
use crate::web::charts::spark;
use crate::web::hours::{Hours, Shares};
use crate::web::layout::Page;
use crate::web::palette::Palette;
use crate::web::parts;
use crate::web::visit::Visit;

const RECENT_DAYS: usize = 30;

pub fn show(visit: &Visit) -> Result<Page> {
    let projects = visit.projects();
    let today = visit.clock().today();
    let first = today.saturating_sub((RECENT_DAYS as i32 - 1).days());
    let hours = Hours::of(visit, first, today)?;
    let days: Vec<_> =
        first.series(1.day()).take(RECENT_DAYS).map(|date| hours.between(date, date)).collect();
    let palette = Palette::of(visit, projects.iter().map(|project| project.name.as_str()));
    let body = html! {
        (parts::heading("Projects", &count(projects.len(), "project"), html! {}))
        @if projects.is_empty() {
            (parts::notice("No project yet", html! {
                p {
                    "After " code { "office-recorder start ~/code" } ", every repository in that folder is one."
                }
            }))
        } @else {
            (loose_ends::card(visit, &palette)?)
            h2 { "All projects, the most recently active first" }
            ul.tiles { @for project in projects { (tile(visit, &palette, project, &days)) } }
        }
    };
    Ok(Page::new("Projects", body))
}

fn tile(visit: &Visit, palette: &Palette, project: &Project, days: &[Shares]) -> Markup {
    let daily: Vec<_> = days.iter().map(|day| day.millis_of(&project.name)).collect();
    let seconds = time::seconds(daily.iter().sum());
    html! {
        li.card.(palette.class(&project.name)) {
            h3 { (palette.label(visit, &project.name)) }
            p.quiet { (about(visit, project)) }
            p {
                @if seconds > 0 { b { (when::length(seconds)) } } @else { "No time" } " in the last "
                (RECENT_DAYS) " days"
            }
            (spark(&daily))
        }
    }
}

/// When it was last active, and where it is.
fn about(visit: &Visit, project: &Project) -> String {
    let mut facts = vec![last_active(visit, project.last_activity)];
    facts.extend(project.paths.iter().map(|path| visit.show(&paths::display(path), TEXT_BYTES)));
    facts.join(" · ")
}

pub fn last_active(visit: &Visit, time: Option<i64>) -> String {
    match time {
        Some(time) => format!("Active {}", when::ago(visit.clock(), time)),
        None => "No activity yet".to_owned(),
    }
}
