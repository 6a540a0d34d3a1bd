//! Agents' sessions in all projects, by their states. The script keeps the list up to date.

use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use maud::{Markup, html};

use crate::event::Origin;
use crate::lock::hold;
use crate::paths;
use crate::query::sessions::{self, SessionState};
use crate::query::turns::{Life, is_marked_done};
use crate::recorder::Recorder;
use crate::report::brief::agent_name;
use crate::report::describe::{NAME_BYTES, TEXT_BYTES};
use crate::report::sessions::{Listed, Sessions};
use crate::report::{FromRequest, Query, Report, Request, hints, when};
use crate::text::hash;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::palette::Palette;
use crate::web::parts::{self, form};
use crate::web::visit::Visit;

/// The address that marks a session as done.
pub const MARK_DONE: &str = "done";
const NARROWING: [&str; 3] = ["project", "period", "older"];
/// How many sessions the field `older` asks for.
const WITH_OLDER: i64 = 300;
const GROUPS: [(SessionState, &str, &str); 4] = [
    (SessionState::Waiting, "Waiting for you", "warn"),
    (SessionState::Working, "Working", "good"),
    (SessionState::Unfinished, "Unfinished", "bad"),
    (SessionState::Done, "Done", "off"),
];

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let request = Request { limit: visit.fields.has("older").then_some(WITH_OLDER), ..visit.request() };
    let gather = || {
        let query = Query::from_request(&request, &visit.records, &visit.voice())?;
        if let Some(unknown) = hints::unknown_project(&visit.records, &query.filter)? {
            bail!(unknown.text(&visit.voice()));
        }
        let mut sessions = Sessions::gather(&visit.records, &query)?;
        sessions.add_open_ones(&visit.records, &query.filter)?;
        Ok(sessions)
    };
    let sessions = gather();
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
    let palette = Palette::of(visit);
    let group_of = |session: &Listed| {
        if was_just_marked(visit, session) { SessionState::Unfinished } else { session.state }
    };
    html! {
        div #sessions.stack data-live {
            @for (state, title, tone) in GROUPS {
                @let group = Vec::from_iter(sessions.listed.iter().filter(|session| group_of(session) == state));
                @if !group.is_empty() {
                    section.card.(tone) id=(state.name()) {
                        header { h2.light { (title) } }
                        ul.sessions { @for session in group { (row(visit, &palette, session)) } }
                    }
                }
            }
            @if sessions.listed.is_empty() {
                (parts::notice("No sessions", html! {
                    p {
                        code { "office-recorder setup" } " connects coding agents, and "
                        code { "office-recorder import" } " reads their earlier sessions."
                    }
                }))
            } @else if sessions.has_more && visit.fields.has("older") {
                p #older.quiet { "There are older ones. Give a period or a project to see them." }
            } @else if sessions.has_more {
                a #older.button href=(this_list(visit).with("older", 1)) { "Show older sessions" }
            }
        }
    }
}

fn row(visit: &Visit, palette: &Palette, session: &Listed) -> Markup {
    let voice = visit.voice();
    let key = key(&session.id);
    let task_id = format!("task-{key}");
    let task = session.task.as_ref().map(|task| visit.show(task, TEXT_BYTES)).filter(|task| !task.is_empty());
    let conversation = Link::session(visit, &session.id);
    let agent = agent_name(&voice, session.agent.as_deref());
    let (news, link) = match (session.state, session.life) {
        (SessionState::Done, _) => (agent, conversation),
        (SessionState::Waiting, Life::Asking) => {
            (format!("{agent} needs your answer"), conversation.with("turn", "last"))
        }
        (SessionState::Waiting | SessionState::Working, _) => (agent, conversation.with("turn", "last")),
        (SessionState::Unfinished, _) => (session.news(&voice), conversation.with("turn", "last")),
    };
    html! {
        li id={ "session-" (key) } {
            div {
                a.text id=(task_id) href=(link) { (task.as_deref().unwrap_or("No request was recorded")) }
                div.about {
                    @if let Some(project) = &session.project { (palette.label(visit, project)) }
                    @if let Some(branch) = &session.branch { code { (visit.show(branch, NAME_BYTES)) } }
                    span.time { (when::ago(visit.clock(), session.end)) }
                    span { (news) }
                }
            }
            div {
                @if let Some(command) = &session.reopen { (reopen_command(visit, command)) }
                div.where {
                    @let folder = session.folder.as_ref().map(|folder| paths::display(folder.as_ref()));
                    span.file.quiet { (visit.show(&folder.unwrap_or_default(), TEXT_BYTES)) }
                    @if was_just_marked(visit, session) {
                        @let is_latest = visit.field("marked").is_some_and(|keys| keys.ends_with(&key));
                        span.tag.good tabindex="-1" autofocus[is_latest] { "Marked done" }
                    } @else if session.state == SessionState::Unfinished {
                        form method="post" action=(MARK_DONE) {
                            (form::hidden(visit, &NARROWING)) (form::hidden(visit, &["marked"]))
                            button.button.small name="id" value=(visit.veil(&session.id)) aria-describedby=(task_id) {
                                "Mark done"
                            }
                        }
                    }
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

/// Does what `sessions --done` does, once, and returns the view that shows it.
pub fn mark_done(visit: &Visit) -> Result<Link> {
    // The two requests of a double click take turns.
    static MARKING: Mutex<()> = Mutex::new(());
    let _turn = hold(&MARKING);

    let id = visit.field("id").context("the form names no session; reload the page")?;
    let mut unmarked = None;
    visit.records.answer(|| {
        let last = sessions::find(visit.history(), id)?.and_then(|mut turns| turns.pop());
        let last = last.context("no session has that id; it may have been forgotten")?;
        unmarked = if is_marked_done(visit.history(), &last)? { None } else { Some(last) };
        Ok(String::new())
    })?;
    if let Some(last) = unmarked {
        Recorder::new(visit.config()).record_session_done(Origin::Cli, &last.event)?;
    }
    let earlier = visit.field("marked").map(|keys| format!("{keys}.")).unwrap_or_default();
    Ok(this_list(visit).with("marked", earlier + &key(id)))
}

/// The sessions that were marked since the list was opened keep their rows. Otherwise another one would move under
/// the pointer, and a second click would mark that.
fn was_just_marked(visit: &Visit, session: &Listed) -> bool {
    session.state == SessionState::Done
        && visit.field("marked").is_some_and(|keys| keys.contains(&key(&session.id)))
}

/// A client's id may hold anything, so it is hashed.
fn key(id: &str) -> String {
    format!("{:016x}", hash(id))
}

fn this_list(visit: &Visit) -> Link {
    Link::to("sessions").keeping(visit, &NARROWING)
}
