//! Agents' sessions in all projects, by their states. The script keeps the list up to date.

use anyhow::Result;
use maud::{Markup, html};

use crate::query::sessions::SessionState;
use crate::query::turns::Life;
use crate::report::brief::agent_name;
use crate::report::describe::{NAME_BYTES, TEXT_BYTES};
use crate::report::sessions::{Listed, Sessions};
use crate::report::{Request, when};
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::marking::{self, NARROWING};
use crate::web::parts::{self, form};
use crate::web::visit::Visit;

/// How many sessions the field `older` asks for.
const WITH_OLDER: i64 = 300;
const GROUPS: [(SessionState, &str, &str); 4] = [
    (SessionState::Waiting, "Waiting for you", "warn"),
    (SessionState::Working, "Working", "good"),
    (SessionState::Unfinished, "Unfinished", "bad"),
    (SessionState::Done, "Done", "off"),
];

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let request = Request { limit: visit.has("older").then_some(WITH_OLDER), ..visit.request() };
    let marked = Vec::from_iter(marking::marked_keys(visit));
    let sessions = visit.filter(&request).and_then(|_| {
        let mut sessions: Sessions = visit.gather(&request)?;
        sessions.add_open_ones(&visit.records, |id| marked.contains(&&*marking::key(id)))?;
        Ok(sessions)
    });
    let filters = html! {
        div.filters {
            form.fields action="sessions" autocomplete="off" {
                (form::project_select(visit))
                label {
                    "Period" input name="period" value=[visit.typed("period")] placeholder="last week, 2026-09";
                }
                button.button { "Narrow" }
                @if let Err(error) = &sessions { (parts::complaint(&visit.explain(error))) }
            }
        }
    };
    let Ok(sessions) = sessions else {
        let body = html! { (parts::heading("Sessions", "", html! {})) (filters) };
        return Ok(HtmlPage::new("Sessions", body).with_status(axum::http::StatusCode::BAD_REQUEST));
    };
    let body =
        html! { (parts::heading("Sessions", &summary(&sessions), filters)) (groups(visit, &sessions)) };
    Ok(HtmlPage::new("Sessions", body))
}

/// `1 waiting, 2 working`.
fn summary(sessions: &Sessions) -> String {
    let counted = GROUPS.iter().filter_map(|&(state, ..)| {
        let number = sessions.listed.iter().filter(|session| session.state == state).count();
        (number > 0 && state != SessionState::Done).then(|| format!("{number} {}", state.name()))
    });
    let counted = Vec::from_iter(counted).join(", ");
    if counted.is_empty() { "None is open".to_owned() } else { counted }
}

fn groups(visit: &Visit, sessions: &Sessions) -> Markup {
    html! {
        div #sessions.stack data-live {
            @for (state, title, tone) in GROUPS {
                @let group = Vec::from_iter(sessions.listed.iter().filter(|session| group_of(visit, session) == state));
                @if !group.is_empty() {
                    section.card.(tone) id=(state.name()) {
                        header { h2.light { (title) } }
                        ul.sessions { @for session in group { (row(visit, session)) } }
                    }
                }
            }
            @if sessions.listed.is_empty() && (visit.has("project") || visit.has("period")) {
                (parts::notice("No session matches", html! { a.button href="sessions" { "Show all sessions" } }))
            } @else if sessions.listed.is_empty() {
                (parts::notice("No sessions", html! {
                    p {
                        code { "office-recorder setup" } " connects coding agents, and "
                        code { "office-recorder import" } " reads their earlier sessions."
                    }
                }))
            } @else if sessions.has_more && visit.has("older") {
                p #older.quiet { "There are older ones. Give a period or a project to see them." }
            } @else if sessions.has_more {
                a #older.button href=(Link::to("sessions").keeping(visit, &NARROWING).with("older", 1)) { "Show older sessions" }
            }
        }
    }
}

fn row(visit: &Visit, session: &Listed) -> Markup {
    let voice = visit.voice();
    let group = group_of(visit, session);
    let key = marking::key(&session.id);
    let task_id = format!("task-{key}");
    let task =
        session.task.as_ref().map(|task| voice.show_prose(task, TEXT_BYTES)).filter(|task| !task.is_empty());
    let conversation = Link::session(visit, &session.id);
    let agent = agent_name(&voice, session.agent.as_deref());
    let link = if group == SessionState::Done { conversation } else { conversation.with("turn", "last") };
    let news = match (group, session.life) {
        (SessionState::Waiting, Life::Asking) => format!("{agent} needs your answer"),
        (SessionState::Unfinished, _) => session.news(&voice),
        _ => agent,
    };
    html! {
        li id={ "session-" (key) } {
            div {
                a.text id=(task_id) href=(link) { (task.as_deref().unwrap_or("No request was recorded")) }
                div.about {
                    @if let Some(project) = &session.project { (parts::project(visit, project)) }
                    @if let Some(branch) = &session.branch { code { (visit.show(branch, NAME_BYTES)) } }
                    span.time { (when::ago(visit.clock(), session.end)) }
                    span { (news) }
                }
            }
            div {
                @if let Some(command) = &session.reopen { (reopen_command(visit, command)) }
                div.where {
                    span.file.quiet { (voice.show_path(session.folder.as_deref().unwrap_or_default(), TEXT_BYTES)) }
                    @if group == SessionState::Unfinished { (marking_form(visit, session, &task_id)) }
                }
            }
        }
    }
}

/// The script shows the button. Without it, a click selects the command.
pub fn reopen_command(visit: &Visit, command: &str) -> Markup {
    html! {
        div.reopen {
            code { (visit.veil(command)) }
            button.button.small type="button" data-copy aria-label="Copy the command that reopens it" { "Copy" }
        }
    }
}

/// The button that marks a session as done or takes that back, and the banner that names what was just done.
///
/// The focus goes to the banner, so that one more Enter does nothing. Its words take the place of the button that was
/// clicked, so that one more click does nothing either.
fn marking_form(visit: &Visit, session: &Listed, task_id: &str) -> Markup {
    let is_done = session.state == SessionState::Done;
    let is_latest = marking::marked_keys(visit).last() == Some(&marking::key(&session.id));
    let form = html! {
        form method="post" action=(marking::ADDRESS) {
            (form::hidden(visit, &NARROWING)) (form::hidden(visit, &[marking::MARKED]))
            @if is_done { input type="hidden" name=(marking::UNDO) value="1"; }
            button.button.small name="id" value=(visit.veil(&session.id)) aria-describedby=(task_id) {
                @if is_done { "Undo" } @else { "Mark done" }
            }
        }
    };
    html! {
        @if is_done || is_latest {
            div.message.good.marked[is_done] role="status" tabindex="-1" autofocus[is_latest] aria-describedby=(task_id) {
                p { @if is_done { "Marked done" } @else { "Undone" } }
                (form)
            }
        } @else {
            (form)
        }
    }
}

/// The state under which it is listed. One that was marked since the list was opened stays where it was.
fn group_of(visit: &Visit, session: &Listed) -> SessionState {
    let key = marking::key(&session.id);
    let was_marked =
        session.state == SessionState::Done && marking::marked_keys(visit).any(|other| other == key);
    if was_marked { SessionState::Unfinished } else { session.state }
}
