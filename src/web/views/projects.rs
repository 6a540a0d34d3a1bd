//! The loose ends of all projects, and then a tile for each project.
//!
//! Asking Git in every checkout can take a second, so the page comes with Git's state as it was last recorded,
//! and its script then fetches the present one.

use anyhow::Result;
use jiff::ToSpan;
use maud::{Markup, html};

use crate::query::sessions::SessionState;
use crate::query::time;
use crate::report::describe::TEXT_BYTES;
use crate::report::loose_ends::{self, GitSource, LooseEnd};
use crate::report::projects::Project;
use crate::report::when;
use crate::text::count;
use crate::web::charts::spark;
use crate::web::hours::{Hours, Shares};
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::parts;
use crate::web::visit::Visit;

const RECENT_DAYS: usize = 30;

/// The others are behind a fold.
const ENDS_OPEN: usize = 8;

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let projects = visit.projects();
    let today = visit.clock().today();
    let first = today.saturating_sub((RECENT_DAYS as i32 - 1).days());
    let hours = Hours::of(visit, &visit.everything().within(visit.clock().days(first, today)))?;
    let days: Vec<_> =
        first.series(1.day()).take(RECENT_DAYS).map(|date| hours.between(date, date)).collect();
    let body = html! {
        (parts::heading("Projects", &count(projects.len(), "project"), html! {}))
        @if projects.is_empty() {
            (parts::notice("No project yet", html! {
                p {
                    "After " code { "office-recorder start ~/code" } ", every repository in that folder is one."
                }
            }))
        } @else {
            (loose_ends_card(visit)?)
            h2 { "All projects, the most recently active first" }
            ul.tiles { @for project in projects { (tile(visit, project, &days)) } }
            (hours.estimate_note())
        }
    };
    Ok(HtmlPage::new("Projects", body))
}

fn tile(visit: &Visit, project: &Project, days: &[Shares]) -> Markup {
    let daily: Vec<_> = days.iter().map(|day| day.millis_of(&project.name)).collect();
    let seconds = time::seconds(daily.iter().sum());
    html! {
        li.card.(visit.colour(&project.name)) {
            h3 { (parts::project(visit, &project.name)) }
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
    facts.extend(project.paths.iter().map(|path| visit.voice().show_path(path, TEXT_BYTES)));
    facts.join(" · ")
}

pub fn last_active(visit: &Visit, time: Option<i64>) -> String {
    match time {
        Some(time) => format!("Active {}", when::ago(visit.clock(), time)),
        None => "No activity yet".to_owned(),
    }
}

fn loose_ends_card(visit: &Visit) -> Result<Markup> {
    let source = if visit.has("git") { GitSource::Live } else { GitSource::Recorded };
    let ends = loose_ends::gather(&visit.records, visit.projects(), source)?;
    let (open, folded) = ends.split_at(ends.len().min(ENDS_OPEN));
    let list = |ends: &[LooseEnd]| html! { ul.loose-ends { @for end in ends { (loose_end(visit, end)) } } };
    let with_git = Link::to("projects").with("git", "now");
    let ask_git = html! {
        @if source == GitSource::Recorded {
            span.actions {
                a href=(with_git) data-fills="loose-ends" {
                    "Ask Git for the present state"
                }
            }
        }
    };
    let body = html! {
        @if ends.is_empty() { p.quiet { "There are none." } } @else { (list(open)) }
        @if !folded.is_empty() { details { summary { (count(folded.len(), "older one")) } (list(folded)) } }
    };
    let filled_from = (source == GitSource::Live).then_some(&with_git);
    Ok(html! {
        div #loose-ends data-filled-from=[filled_from] { (parts::card("Loose ends", ask_git, body)) }
    })
}

fn loose_end(visit: &Visit, end: &LooseEnd) -> Markup {
    let voice = &visit.voice();
    html! {
        li {
            div.about {
                (parts::project(visit, &end.project))
                @if let Some(branch) = &end.branch { code { (visit.show(branch, TEXT_BYTES)) } }
                @if let Some(root) = &end.worktree {
                    span.file.quiet { (visit.voice().show_path(root, TEXT_BYTES)) }
                }
                @for words in end.git_words(voice) { span.tag.warn { (words) } }
                @if let Some(time) = end.last_activity { span.amount { (when::ago(visit.clock(), time)) } }
            }
            @for session in &end.sessions {
                p {
                    span.label.failed[session.state == SessionState::Unfinished] { (session.news(voice)) }
                    ": "
                    a.text href=(Link::session(visit, &session.id).with("turn", "last")) {
                        (voice.show_prose(session.task.as_deref().unwrap_or("No request was recorded"), TEXT_BYTES))
                    }
                    " " code.quiet { (session.handle(voice)) }
                }
            }
            @if let Some(cut_off) = end.unlisted_cut_off() {
                p {
                    span.label.failed { (cut_off.news(voice)) }
                    @if let Some(task) = &cut_off.task { ": " (voice.show_prose(task, TEXT_BYTES)) }
                }
            }
            @if let Some(step) = &end.next_step {
                p { span.label { "Next step" } ": " (visit.show(step, TEXT_BYTES)) }
            }
        }
    }
}
