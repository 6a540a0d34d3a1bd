//! The first steps, for as long as the history has nothing to show for them.

use anyhow::Result;
use maud::{Markup, html};

use crate::query::{is_highlight, is_work};
use crate::store::liveness::daemon_status;
use crate::web::layout::HtmlPage;
use crate::web::visit::Visit;

/// The welcome in place of a view, until some work is recorded. The recorder's own events are no work.
pub fn page(visit: &Visit) -> Result<Option<HtmlPage>> {
    if visit.events(visit.everything().only(is_work)).first()?.is_some() {
        return Ok(None);
    }
    let body = html! {
        section.welcome {
            img src="icon.svg" alt="" width="56" height="56";
            h1 { "Nothing is recorded yet" }
            p { "Your days will appear here as a timeline: which project, for how long, and what came of it." }
            (steps(visit))
            p { "Already recording? " a href="status" { "See which data folder this page reads" } "." }
        }
    };
    Ok(Some(HtmlPage::new("Welcome", body)))
}

/// A window is recorded the moment that the daemon starts, so the steps stay until a commit, a note or
/// a turn is too.
pub fn remaining_steps(visit: &Visit) -> Result<Option<Markup>> {
    let highlight = visit.events(visit.everything().only(is_highlight)).first()?;
    Ok(highlight.is_none().then(|| steps(visit)))
}

fn steps(visit: &Visit) -> Markup {
    let is_recording =
        daemon_status(visit.history().store()).is_some() && !visit.config().settings.watch_roots.is_empty();
    html! {
        ol.steps {
            li.card.done[is_recording] {
                h2 { @if is_recording { "Recording has started" } @else { "Start recording" } }
                p { "Files, Git and windows, and your last 90 days of commits." }
                code { "office-recorder start ~/code" }
            }
            li.card {
                h2 { "Connect your tools" }
                p { "Your coding agents, your shell, and start at login." }
                code { "office-recorder setup" }
            }
            li.card {
                h2 { "Bring your past along" }
                p { "From Git, ActivityWatch, Atuin or your agents' transcripts." }
                code { "office-recorder import git ~/code/app" }
            }
        }
    }
}
