//! What is unfinished in each checkout.
//!
//! Asking Git in every checkout can take a second, so the page comes with Git's state as it was last recorded,
//! and its script then fetches the present one.

use anyhow::Result;
use maud::{Markup, html};

use crate::paths;
use crate::query::sessions::State;
use crate::report::brief::{agent_name, ending_words};
use crate::report::describe::TEXT_BYTES;
use crate::report::loose_ends::{self, GitSource, LooseEnd};
use crate::report::when;
use crate::text::count;
use crate::web::link::Link;
use crate::web::palette::Palette;
use crate::web::parts;
use crate::web::visit::Visit;

/// The others are behind a fold.
const ENDS_OPEN: usize = 8;

pub fn card(visit: &Visit, palette: &Palette) -> Result<Markup> {
    let source = if visit.fields.has("git") { GitSource::Live } else { GitSource::Recorded };
    let ends = loose_ends::gather(&visit.records, visit.projects(), source)?;
    let (open, folded) = ends.split_at(ends.len().min(ENDS_OPEN));
    let list =
        |ends: &[LooseEnd]| html! { ul.loose-ends { @for end in ends { (row(visit, palette, end)) } } };
    let ask_git = html! {
        @if source == GitSource::Recorded {
            span.actions {
                a href=(Link::to("projects").with("git", "now")) data-refreshes="loose-ends" {
                    "Ask Git for the present state"
                }
            }
        }
    };
    let body = html! {
        @if ends.is_empty() { p.quiet { "There are none." } } @else { (list(open)) }
        @if !folded.is_empty() { details { summary { (count(folded.len(), "older one")) } (list(folded)) } }
    };
    Ok(html! { div #loose-ends { (parts::card("Loose ends", ask_git, body)) } })
}

fn row(visit: &Visit, palette: &Palette, end: &LooseEnd) -> Markup {
    let voice = &visit.voice();
    html! {
        li {
            div.about {
                (palette.label(visit, &end.project))
                @if let Some(branch) = &end.branch { code { (visit.show(branch, TEXT_BYTES)) } }
                @if let Some(root) = &end.worktree {
                    span.file.quiet { (visit.show(&paths::display(root), TEXT_BYTES)) }
                }
                @for words in end.git_words(voice) { span.tag.warn { (words) } }
                @if let Some(time) = end.last_activity { span.amount { (when::ago(visit.clock(), time)) } }
            }
            @for session in &end.sessions {
                p {
                    span.label.failed[session.state == State::Unfinished] { (session.news(voice)) }
                    @if let Some(task) = &session.task { ": " (visit.show(task, TEXT_BYTES)) }
                    " " code.quiet { (session.handle(voice)) }
                }
            }
            @if let Some(cut_off) = end.unlisted_cut_off() {
                p {
                    span.label.failed {
                        (agent_name(voice, cut_off.agent.as_deref())) " " (ending_words(cut_off.ended, cut_off.life))
                    }
                    @if let Some(task) = &cut_off.task { ": " (visit.show(task, TEXT_BYTES)) }
                }
            }
            @if let Some(step) = &end.next_step {
                p { span.label { "Next step" } ": " (visit.show(step, TEXT_BYTES)) }
            }
        }
    }
}
