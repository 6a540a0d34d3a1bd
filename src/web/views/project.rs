//! One project: where each of its worktrees was left, and its year.

use std::cmp::Reverse;

use anyhow::{Context, Result, bail};
use jiff::ToSpan;
use maud::{Markup, html};
use rayon::prelude::*;

use super::projects::last_active;
use super::worktree;
use crate::event::Event;
use crate::paths;
use crate::report::brief::{Brief, BriefQuery, GIT_TIME};
use crate::report::describe::TEXT_BYTES;
use crate::report::{FromRequest, NamedProject, Query, hints};
use crate::web::charts::heat;
use crate::web::hours::Hours;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::palette::Palette;
use crate::web::parts;
use crate::web::visit::Visit;

/// Each costs a few runs of Git.
const MOST_BRIEFS: usize = 6;
const YEAR_DAYS: i32 = 365;

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let query = Query::from_request(&visit.request(), &visit.records, &visit.voice())?;
    let target = query.target.context("name a project, or choose one under Projects")?;
    let briefs = briefs(visit, target)?;
    let name = &briefs[0].project;
    if briefs[0].is_empty()
        && briefs[0].worktree.is_none()
        && let Some(unknown) = hints::unknown_project(&visit.records, &query.filter)?
    {
        bail!(unknown.text(&visit.voice()));
    }
    let last = briefs.iter().filter_map(|brief| brief.last_activity.as_ref()).map(Event::millis).max();
    let today = visit.clock().today();
    let days_back = |days: i32| today.saturating_sub((days - 1).days());
    let hours = Hours::of(visit, days_back(YEAR_DAYS), today)?.of_project(name);
    let colour = Palette::of(visit, [name.as_str()]).class(name);
    let title = visit.project_name(name);
    let body = html! {
        (parts::heading(&title, &last_active(visit, last), controls(visit, name)))
        @if !hours.is_empty() {
            (parts::figures(&[
                ("Last 7 days", hours.between(days_back(7), today).length()),
                ("Last 30 days", hours.between(days_back(30), today).length()),
                ("Last 365 days", hours.whole.length()),
                ("Active days", hours.totals().count().to_string()),
            ]))
            (hours.estimate_note())
        }
        @for brief in &briefs { (worktree::draw(visit, brief, colour)) }
        (more_worktrees(visit, &briefs))
        @if !hours.is_empty() {
            @let map = heat::draw(visit, &hours, days_back(YEAR_DAYS), today, colour);
            (parts::card("Active time by day", html! {}, map))
        }
    };
    Ok(HtmlPage::new(title, body))
}

/// The brief of the target's worktree, and those of the repository's next few, the latest work first.
fn briefs(visit: &Visit, target: NamedProject) -> Result<Vec<Brief>> {
    let gather = |target| Brief::gather(&visit.records, &BriefQuery::default(), target, GIT_TIME);
    let first = gather(target)?;
    let siblings = first.siblings.iter().take(MOST_BRIEFS - 1);
    let targets: Vec<_> = siblings.filter_map(|sibling| visit.records.target_at(&sibling.worktree)).collect();
    let mut briefs: Vec<_> = targets.into_par_iter().map(gather).collect::<Result<_>>()?;
    briefs.sort_by_key(|brief| Reverse(brief.last_activity.as_ref().map(Event::millis)));
    briefs.insert(0, first);
    Ok(briefs)
}

/// Links to the worktrees that have no brief here. A folder is as good as a name in `project`.
fn more_worktrees(visit: &Visit, briefs: &[Brief]) -> Markup {
    let others = briefs[0].siblings.get(MOST_BRIEFS - 1..).unwrap_or_default();
    let list = html! {
        ul.pairs {
            @for other in others {
                li {
                    a.file href=(Link::project(visit, &other.worktree.to_string_lossy())) {
                        (visit.show(&paths::display(&other.worktree), TEXT_BYTES))
                    }
                    @if let Some(branch) = &other.branch { code { (visit.show(branch, TEXT_BYTES)) } }
                }
            }
        }
    };
    html! { @if !others.is_empty() { (parts::card("Other worktrees", html! {}, list)) } }
}

fn controls(visit: &Visit, name: &str) -> Markup {
    let of_project = |link: Link| link.with_text(visit, "project", Some(name));
    html! {
        (parts::back_button())
        a.button href=(of_project(Link::to("search"))) { "Events" }
        a.button href=(of_project(Link::to("timesheet").with("period", "this month").with("by", "day"))) {
            "Timesheet"
        }
    }
}
