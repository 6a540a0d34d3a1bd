//! One project: what `resume` says of it, then what it says in each of its other checkouts, and its year.

use anyhow::{Context, Result, bail};
use jiff::ToSpan;
use maud::{Markup, html};
use rayon::prelude::*;

use super::projects::last_active;
use crate::event::Event;
use crate::git::Checkout;
use crate::query::Filter;
use crate::report::brief::{Brief, BriefLine, BriefQuery, GIT_TIME, Section, Topic};
use crate::report::describe::{TEXT_BYTES, Tone};
use crate::report::{NamedProject, hints, loose_ends};
use crate::text::same_name;
use crate::web::charts::{heat, meter};
use crate::web::hours::Hours;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::parts;
use crate::web::visit::Visit;

/// Each costs a few runs of Git.
const MOST_BRIEFS: usize = 6;
const YEAR_DAYS: i32 = 365;
/// A longer line is cut, and opens whole with its event.
const LINE_BYTES: usize = 1000;
const BACKGROUND_LINES: usize = 12;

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
    let hours = Hours::of(visit, &Filter::in_project(&visit.everything().naming, name).within(year))?;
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
        (worktree(visit, &first, is_of_one_checkout, colour))
        @for brief in &briefs { (worktree(visit, brief, true, colour)) }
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
                        (visit.voice().show_path(&other.root, TEXT_BYTES))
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

/// One worktree's brief, with the sections and lines that `resume` prints there. `colour` is a class of the palette.
fn worktree(visit: &Visit, brief: &Brief, is_of_one_checkout: bool, colour: &str) -> Markup {
    let sections = brief.sections(&visit.voice());
    let title = match &brief.worktree {
        Some(root) if is_of_one_checkout => {
            format!("Where you left off in {}", visit.voice().show_path(root, TEXT_BYTES))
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
    let list = |lines: &[BriefLine]| html! { ul { @for one in lines { (line(visit, section.topic, one)) } } };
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

fn line(visit: &Visit, topic: Topic, line: &BriefLine) -> Markup {
    let text = match topic {
        Topic::Git | Topic::Failures | Topic::Matches | Topic::Recent => visit.show(&line.text, LINE_BYTES),
        _ => visit.voice().show_prose(&line.text, LINE_BYTES),
    };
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
