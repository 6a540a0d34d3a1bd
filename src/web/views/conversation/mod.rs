//! A conversation with an agent, a part at a time, open at the turn that was asked for.
//!
//! Which commits hold a turn's edits takes a call of Git for each turn. So the page comes without them, and its
//! script then fetches them.

mod turn;

use anyhow::{Context, Result};
use maud::{Markup, html};

use self::turn::TurnView;
use super::matches;
use super::sessions::reopen_command;
use crate::event::Event;
use crate::report::brief::agent_name;
use crate::report::describe::{NAME_BYTES, TEXT_BYTES};
use crate::report::sessions::reopen;
use crate::report::show::ConversationPart;
use crate::text::count;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::markdown::RecordedText;
use crate::web::parts::{self, form};
use crate::web::visit::Visit;
use crate::web::wording;

const OUTLINE_BYTES: usize = 120;
/// The fields that say how a conversation is shown.
const MANNER: [&str; 2] = ["q", "text"];

pub fn at_turn(visit: &Visit, turn: &Event) -> Result<HtmlPage> {
    let here = Link::event(visit, turn);
    page(visit, &ConversationPart::holding(&visit.records, turn)?, &here)
}

pub fn of_session(visit: &Visit) -> Result<HtmlPage> {
    let id = visit.field("id").context("name a session by its id, or choose one under Sessions")?;
    let number = match visit.field("turn").map(str::trim) {
        None => 1,
        Some("last") => usize::MAX,
        Some(number) => number.parse().ok().context("a turn is a number from 1, or \"last\"")?,
    };
    let part = ConversationPart::of_session(&visit.records, id, number.saturating_sub(1))?;
    page(visit, &part, &Link::session(visit, id).with("turn", part.skipped + part.asked + 1))
}

/// `here` leads to the same turn.
fn page(visit: &Visit, part: &ConversationPart, here: &Link) -> Result<HtmlPage> {
    let asked = &part.turns[part.asked].event;
    let marker = matches::marker(visit, asked);
    let text = RecordedText { voice: visit.voice(), marker: &*marker };
    let view = TurnView { visit, text, is_as_written: visit.has("text") };
    let commits = if visit.has("commits") { part.commits(&visit.records)? } else { Vec::new() };
    let lacks_commits = commits.is_empty() && part.turns.iter().any(|turn| turn.summary().edited.is_some());
    let with_commits = here.clone().keeping(visit, &MANNER).with("commits", "all");

    let date = visit.clock().date_of(asked.millis());
    let title = format!("Conversation with {}", agent_name(&visit.voice(), asked.agent()));
    let summary = format!("{}, {}", wording::long_date(date), extent(part));
    let plain = here.clone().keeping(visit, &["q"]);
    let manners = [
        ("Formatted", plain.clone(), !view.is_as_written),
        ("As written", plain.with("text", "plain"), view.is_as_written),
    ];
    let is_from_start = part.skipped + part.asked == 0 && !visit.has("turn");
    let [earlier, later] = neighbours(visit, part);
    let body = html! {
        (parts::heading(&title, &summary, html! { (parts::back_button()) (parts::chips("Text", manners)) }))
        div.columns.conversation {
            div #turns.stack data-filled-from=[(!commits.is_empty()).then_some(&with_commits)] {
                (earlier)
                @for (place, turn) in part.turns.iter().enumerate() {
                    @let number = part.skipped + place + 1;
                    @let commits = commits.get(place).map_or(&[][..], Vec::as_slice);
                    (view.draw(turn, number, place == part.asked && !is_from_start, commits))
                }
                (later)
                @if lacks_commits {
                    a #find-commits.button href=(with_commits) data-fills="turns" {
                        "Find the commits that hold these edits"
                    }
                }
            }
            div.stack.beside { (place(visit, part)) (outline(visit, part)) }
        }
    };
    Ok(HtmlPage::new(title, body).around(date))
}

/// `3 turns`, or `turns 21–40 of 2000`.
fn extent(part: &ConversationPart) -> String {
    if part.turns.len() == part.total {
        return count(part.total, "turn");
    }
    format!("turns {}–{} of {}", part.skipped + 1, part.skipped + part.turns.len(), part.total)
}

fn session_of(part: &ConversationPart) -> Option<&str> {
    part.turns[0].event.session().filter(|session| !session.trim().is_empty())
}

/// The ways to the turn before this part and to the one after it.
fn neighbours(visit: &Visit, part: &ConversationPart) -> [Markup; 2] {
    let next = part.skipped + part.turns.len() + 1;
    [(part.skipped, "earlier", "[", "‹ Earlier turns"), (next, "later", "]", "Later turns ›")].map(
        |(number, id, key, label)| {
            html! {
                @if let (Some(session), true) = (session_of(part), (1..=part.total).contains(&number)) {
                    @let link = Link::session(visit, session).with("turn", number).keeping(visit, &MANNER);
                    a.button id=(id) href=(link) data-key=(key) { (label) }
                }
            }
        },
    )
}

fn place(visit: &Visit, part: &ConversationPart) -> Markup {
    let turn = &part.turns[part.asked].event;
    let folder = turn.worktree.as_ref().or(turn.path.as_ref());
    let command = turn.agent().zip(session_of(part)).and_then(|(agent, session)| reopen(agent, session));
    let continues = part.turns.iter().find_map(|turn| turn.summary().continues);
    html! {
        section.card.place {
            h2.unseen { "Where" }
            div.about {
                (parts::project(visit, visit.project_of(turn)))
                @if let Some(branch) = &turn.branch { code { (visit.show(branch, NAME_BYTES)) } }
            }
            @if let Some(folder) = folder { p.file.quiet { (visit.voice().show_path(folder, TEXT_BYTES)) } }
            @if let Some(earlier) = continues {
                p { a href=(Link::session(visit, &earlier).with("turn", "last")) { "It continues an earlier session" } }
            }
            @if let Some(command) = command { (reopen_command(visit, &command)) }
        }
    }
}

/// The requests of this part, and a way to any other turn.
fn outline(visit: &Visit, part: &ConversationPart) -> Markup {
    html! {
        nav.card.outline aria-label="Turns" {
            ol {
                @for (number, turn) in (part.skipped + 1..).zip(&part.turns) {
                    @let request = visit.voice().show_prose(turn.event.text(), OUTLINE_BYTES);
                    li { a href={ "#" (turn::anchor(number)) } { span.time { (number) } " " span { (request) } } }
                }
            }
            @if let (Some(session), true) = (session_of(part), part.turns.len() < part.total) {
                form.fields action="session" autocomplete="off" {
                    input type="hidden" name="id" value=(visit.veil(session));
                    (form::hidden(visit, &MANNER))
                    input type="number" name="turn" min="1" max=(part.total) required
                        aria-label="Turn" placeholder={ "1–" (part.total) };
                    button.button { "Go to turn" }
                    a.button href=(Link::session(visit, session).with("turn", "last").keeping(visit, &MANNER)) { "Last" }
                }
            }
        }
    }
}
