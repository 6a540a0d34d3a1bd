//! One turn: the request, and all that came of it in order.

use maud::{Markup, html};

use crate::event::Event;
use crate::report::describe::{TEXT_BYTES, Tone, short_path};
use crate::report::show::{ItemRole, TurnItem, WholeTurn, cut_off};
use crate::report::when;
use crate::text::{capitalised, counts};
use crate::web::markdown::RecordedText;
use crate::web::parts::events;
use crate::web::visit::Visit;

/// A longer run of edits, commands and to-dos is folded.
const MOST_UNFOLDED: usize = 3;

pub struct TurnView<'a> {
    pub visit: &'a Visit<'a>,
    pub text: RecordedText<'a>,
    /// Whether Markdown is left as it is.
    pub is_as_written: bool,
}

pub fn anchor(number: usize) -> String {
    format!("turn-{number}")
}

impl TurnView<'_> {
    pub fn draw(&self, turn: &WholeTurn, number: usize, has_focus: bool, commits: &[Event]) -> Markup {
        let (visit, event) = (self.visit, &turn.event);
        let items = turn.entries(&visit.voice());
        html! {
            article.card.turn id=(anchor(number)) {
                header {
                    h2 tabindex="-1" autofocus[has_focus] { "Turn " (number) }
                    @for mark in turn.marks() { span.tag.warn { (mark) } }
                    a.time href=(events::in_timeline(visit, event)) title="Show in the timeline" {
                        (when::moment(visit.clock(), event.millis()))
                    }
                }
                @if let Some(request) = event.text.as_ref().filter(|request| !request.is_empty()) {
                    div.said.user { p.unseen { "Request" } (self.message(request)) }
                }
                @for run in items.chunk_by(|a, b| is_routine(a) && is_routine(b)) {
                    @if is_routine(&run[0]) { (self.work(turn, run)) } @else { (self.item(turn, &run[0])) }
                }
                (self.untold(turn))
                @if !commits.is_empty() {
                    div.commits { p.who { "Commits with its edits" } (events::dated(visit, commits)) }
                }
            }
        }
    }

    fn message(&self, text: &str) -> Markup {
        if self.is_as_written {
            html! { p.whole-text { (self.text.as_written(text)) } }
        } else {
            self.text.markdown(text)
        }
    }

    fn item(&self, turn: &WholeTurn, item: &TurnItem) -> Markup {
        let time = html! { span.time { (turn.time_of(&self.text.voice, item)) } };
        let who = html! { (capitalised(&item.label)) " " (time) };
        let message = || html! { @if !item.text.is_empty() { (self.message(&item.text)) } };
        html! {
            @match item.role {
                ItemRole::AgentWords => div.said { p.who { (who) } (message()) },
                ItemRole::Proposal => div.said.framed.agent { p.who { (who) } (message()) },
                ItemRole::UserWords => div.said.user { p.who { (who) } (message()) },
                ItemRole::Aside => details.said.framed.call open[self.text.has_match(&item.text)] {
                    summary.who { (who) } (message())
                },
                _ => div.said.framed.failed[item.tone == Tone::Failure] {
                    p.who { (who) }
                    @if !item.text.is_empty() { p.whole-text.file { (self.text.as_written(&item.text)) } }
                },
            }
        }
    }

    fn work(&self, turn: &WholeTurn, items: &[TurnItem]) -> Markup {
        // An agent often edits one file several times in a row.
        let repeats = Vec::from_iter(items.chunk_by(|a, b| (&a.label, &a.text) == (&b.label, &b.text)));
        let list = html! {
            ul.work {
                @for same in &repeats {
                    @let item = &same[0];
                    li title=(turn.time_of(&self.text.voice, item)) {
                        span.kind { (item.label) } " "
                        span.whole-text.file[item.role != ItemRole::Todo] {
                            (self.text.as_written(&item.text))
                            @if same.len() > 1 { " " small { "×" (same.len()) } }
                        }
                    }
                }
            }
        };
        if repeats.len() <= MOST_UNFOLDED {
            return list;
        }
        let nouns =
            [(ItemRole::Edit, "edit"), (ItemRole::Command, "command"), (ItemRole::Todo, "to-do change")];
        let counted = nouns.map(|(role, noun)| (items.iter().filter(|item| item.role == role).count(), noun));
        html! {
            details.folded open[items.iter().any(|item| self.text.has_match(&item.text))] {
                summary { (counts(counted).join(", ")) }
                (list)
            }
        }
    }

    /// What only the turn's summary tells, as of a turn that was stored without steps.
    fn untold(&self, turn: &WholeTurn) -> Markup {
        let untold = turn.untold();
        let edited = untold.edited.unwrap_or_default();
        let todos = untold.todos.unwrap_or_default();
        let said = |who: &str, words: &str| html! { div.said { p.who { (who) } (self.message(words)) } };
        html! {
            @if !edited.is_empty() || !todos.is_empty() {
                ul.work {
                    @for path in &edited {
                        @let path = short_path(&self.text.voice, &turn.event, path);
                        li { span.kind { "edited" } " " span.file { (self.text.as_written(&path)) } }
                    }
                    @for todo in &todos {
                        li { span.kind { "open to-do" } " " span { (self.visit.show(&todo.text, TEXT_BYTES)) } }
                    }
                }
            }
            @match (&untold.outcome, &untold.last_words) {
                (Some(reply), _) => (said("Agent", reply)),
                (None, Some(words)) => (said("Agent's last words, with no final reply", words)),
                (None, None) if turn.steps.is_empty() => p.quiet { "No reply was recorded." },
                (None, None) => {},
            }
            @if let Some(ending) = untold.ended.and_then(cut_off) { div.said.framed.failed { p.who { (ending) } } }
        }
    }
}

fn is_routine(item: &TurnItem) -> bool {
    matches!(item.role, ItemRole::Edit | ItemRole::Command | ItemRole::Todo) && item.tone != Tone::Failure
}
