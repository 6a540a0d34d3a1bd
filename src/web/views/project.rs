//! One project: what `resume` says of it, then what it says in each of its other checkouts, and its year.

use anyhow::{Context, Result, bail};
use jiff::ToSpan;
use maud::{Markup, html};
use rayon::prelude::*;

use super::projects::last_active;
use super::worktree;
use crate::event::Event;
use crate::git::Checkout;
use crate::paths;
use crate::query::Filter;
use crate::report::brief::{Brief, BriefQuery, GIT_TIME};
use crate::report::describe::TEXT_BYTES;
use crate::report::{NamedProject, hints, loose_ends};
use crate::text::same_name;
use crate::web::charts::heat;
use crate::web::hours::Hours;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::parts;
use crate::web::visit::Visit;

/// Each costs a few runs of Git.
const MOST_BRIEFS: usize = 6;
const YEAR_DAYS: i32 = 365;

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let query = BriefQuery::from_request(&visit.request(), &visit.records, &visit.voice())?;
    let target = query.common.target.clone().context("name a project, or choose one under Projects")?;
    let is_asked_by_folder = target.checkout.is_some();
    let mut first = Brief::gather(&visit.records, &query, target, GIT_TIME)?;
    let name = &first.project.clone();
    if first.is_empty()
        && first.worktree.is_none()
        && let Some(unknown) = hints::unknown_project(&visit.records, &query.common.filter)?
    {
        bail!(unknown);
    }
    let mut others = match visit.projects().iter().find(|project| same_name(&project.name, name)) {
        Some(project) => loose_ends::checkouts_of(&visit.records, project)?,
        None => Vec::new(),
    };
    // Asked by name, a brief tells the project's last work, which may have been in a checkout that is gone or in none.
    let told = first.last_activity.as_ref().map(Event::millis);
    let is_told_first = |(checkout, work): &mut (Checkout, Option<i64>)| {
        first.worktree.as_ref() == Some(&checkout.root) && (is_asked_by_folder || *work >= told)
    };
    let is_of_one_checkout = others.extract_if(.., is_told_first).count() > 0 || is_asked_by_folder;
    let last = others.first().and_then(|(_, work)| *work).max(told);
    let worked_in = others.iter().take(MOST_BRIEFS - 1).take_while(|(_, work)| work.is_some()).count();
    let (shown, linked) = others.split_at(worked_in);
    first.elsewhere.retain(|other| shown.iter().all(|(checkout, _)| checkout.root != other.worktree));
    let brief_of = |(checkout, _): &(Checkout, _)| {
        let target = NamedProject { project: name.clone(), checkout: Some(checkout.clone()) };
        Brief::gather(&visit.records, &BriefQuery::default(), target, GIT_TIME)
    };
    let briefs: Vec<_> = shown.par_iter().map(brief_of).collect::<Result<_>>()?;

    let today = visit.clock().today();
    let days_back = |days: i32| today.saturating_sub((days - 1).days());
    let year = visit.clock().days(days_back(YEAR_DAYS), today);
    let hours = Hours::within(visit, &Filter::in_project(&visit.everything().naming, name).within(year))?;
    let colour = visit.colour(name);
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
        (worktree::draw(visit, &first, is_of_one_checkout, colour))
        @for brief in &briefs { (worktree::draw(visit, brief, true, colour)) }
        (more_worktrees(visit, linked))
        @if !hours.is_empty() {
            @let map = heat::draw(visit, &hours, days_back(YEAR_DAYS), today, colour);
            (parts::card("Active time by day", html! {}, map))
        }
    };
    Ok(HtmlPage::new(title, body))
}

/// Links to the worktrees that have no brief here. A folder is as good as a name in `project`.
fn more_worktrees(visit: &Visit, others: &[(Checkout, Option<i64>)]) -> Markup {
    let list = html! {
        ul.pairs {
            @for (other, _) in others {
                li {
                    a.file href=(Link::project(visit, &other.root.to_string_lossy())) {
                        (visit.show(&paths::display(&other.root), TEXT_BYTES))
                    }
                    @if let Some(branch) = other.branch() { code { (visit.show(&branch, TEXT_BYTES)) } }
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
