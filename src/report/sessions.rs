//! `list_sessions` and `sessions`.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::brief::agent_name;
use super::describe::{NAME_BYTES, TEXT_BYTES};
use super::hints::Hint;
use super::page::{BAD, GOOD, NOTABLE, PROJECT, Page, QUIET};
use super::{Coverage, Query, Records, Report, Request, Voice, when};
use crate::clients::Client;
use crate::command_line::Syntax;
use crate::event::Kind;
use crate::event::details::Ending;
use crate::project::Naming;
use crate::query::Filter;
use crate::query::sessions::{self, SessionState, Standing};
use crate::query::turns::Life;
use crate::store::hosts::HostFile;
use crate::text::is_invisible;

const DEFAULT_LIMIT: usize = 30;

pub struct Sessions {
    pub filter: Filter<'static>,
    /// The latest first.
    pub listed: Vec<Listed>,
    pub has_more: bool,
    /// What to try, if none is listed.
    advice: Option<String>,
}

/// A session as lists show it.
#[derive(Serialize)]
pub struct Listed {
    pub id: String,
    pub agent: Option<String>,
    pub state: SessionState,
    pub project: Option<String>,
    pub worktree: Option<String>,
    pub branch: Option<String>,
    started: String,
    last: String,
    pub task: Option<String>,
    pub reopen: Option<String>,
    #[serde(skip)]
    pub end: i64,
    #[serde(skip)]
    pub folder: Option<String>,
    #[serde(skip)]
    pub ended: Option<Ending>,
    #[serde(skip)]
    pub life: Life,
}

impl Listed {
    pub fn new(records: &Records, naming: &Naming, standing: Standing) -> Self {
        let Standing { session, state, life, task } = standing;
        let last = session.latest();
        let project = last.event.project.as_deref();
        Self {
            id: session.id().to_owned(),
            agent: last.turn.agent.clone(),
            state,
            project: project.map(|label| naming.shown(label).to_owned()),
            worktree: last.event.worktree.clone(),
            branch: last.event.branch.clone(),
            started: when::stamp(&records.clock, session.start()),
            last: when::stamp(&records.clock, session.end()),
            task,
            reopen: last.turn.agent.as_deref().and_then(|agent| reopen(agent, session.id())),
            end: session.end(),
            folder: last.event.worktree.clone().or(last.event.path.clone()),
            ended: last.ending(),
            life,
        }
    }

    /// Its agent, and why it is not done.
    pub fn news(&self, voice: &Voice) -> String {
        let words = match (self.state, self.ended) {
            (SessionState::Waiting, _) => "waits for the user",
            (_, Some(Ending::Answered)) => "left to-dos or a failing check",
            (_, ended) => super::brief::ending_words(ended, self.life),
        };
        format!("{} {words}", agent_name(voice, self.agent.as_deref()))
    }

    /// What opens it: the client's command, or else the id for `show`.
    pub fn handle(&self, voice: &Voice) -> String {
        voice.show(self.reopen.as_ref().unwrap_or(&self.id), TEXT_BYTES)
    }

    fn text(&self, voice: &Voice, page: &Page) -> String {
        let style = match self.state {
            SessionState::Working => GOOD,
            SessionState::Waiting => NOTABLE,
            SessionState::Unfinished => BAD,
            SessionState::Done => QUIET,
        };
        let mut text =
            format!("{} {}", page.paint(style, self.state.name()), agent_name(voice, self.agent.as_deref()));
        if let Some(project) = &self.project {
            text += &format!(" in {}", page.paint(PROJECT, &voice.show(project, NAME_BYTES)));
        }
        text += &whereabouts(voice, page, self.branch.as_deref(), self.folder.as_ref(), Some(self.end));
        text.extend(self.task.iter().map(|task| format!("\n  {}", voice.show(task, TEXT_BYTES))));
        text + "\n  " + &page.paint(QUIET, &self.handle(voice))
    }
}

/// ` on main, ~/code/api, 5 minutes ago`.
pub(super) fn whereabouts(
    voice: &Voice,
    page: &Page,
    branch: Option<&str>,
    folder: Option<impl AsRef<Path>>,
    time: Option<i64>,
) -> String {
    let branch = branch.map(|branch| format!(" on {}", voice.show(branch, NAME_BYTES)));
    let folder = folder.map(|folder| voice.show_path(folder, TEXT_BYTES));
    let asides = folder.into_iter().chain(time.map(|time| when::ago(voice.clock, time)));
    branch.into_iter().chain(asides.map(|aside| page.paint(QUIET, &format!(", {aside}")))).collect()
}

/// The command that resumes a session. There is none for an id that the client would take for an option, or that
/// cannot be shown as it is.
pub fn reopen(agent: &str, id: &str) -> Option<String> {
    let command = Client::named(agent)?.reopen?;
    let is_safe = !id.starts_with('-') && !id.contains(|c: char| c.is_control() || is_invisible(c));
    is_safe.then(|| format!("{command} {}", Syntax::NATIVE.quote(id)))
}

impl Sessions {
    /// However many later sessions there are, adds those that work or wait, the unfinished ones of the last two weeks,
    /// and those of that time whose ids are to be kept.
    pub fn add_open_ones(&mut self, records: &Records, is_kept: impl Fn(&str) -> bool + Sync) -> Result<()> {
        let (Some(latest), true) = (self.listed.first(), self.has_more) else { return Ok(()) };
        let history = records.history();
        self.add(records, sessions::open(history, &self.filter, latest.end, is_kept)?);
        let mut hosts = HostFile::alive(history.store());
        for Listed { agent, id, .. } in &self.listed {
            let own = HostFile::of(agent.as_deref().unwrap_or_default(), id);
            hosts.retain(|host| *host != own);
        }
        self.add(records, sessions::running_in(history, &self.filter, &hosts)?);
        Ok(())
    }

    fn add(&mut self, records: &Records, standings: Vec<Standing>) {
        for standing in standings {
            if self.listed.iter().all(|listed| listed.id != standing.session.id()) {
                self.listed.push(Listed::new(records, &self.filter.naming, standing));
            }
        }
    }
}

impl Report for Sessions {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        let Query { mut filter, limit, .. } = Query::from_request(request, records, voice)?;
        if filter.project.is_none() && filter.customer.is_none() {
            filter.project = records.target_at(&records.folder).map(|here| here.project);
        }
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        let found = sessions::list(records.history(), &filter, limit + 1)?;
        let has_more = found.len() > limit;
        let listed =
            found.into_iter().take(limit).map(|standing| Listed::new(records, &filter.naming, standing));
        let listed = Vec::from_iter(listed);
        let advice = listed.is_empty().then(|| advice(records, &filter)).transpose()?;
        Ok(Self { listed, filter, has_more, advice })
    }

    fn text(&self, voice: &Voice) -> String {
        let mut page = Coverage::of(&self.filter).page(voice, "Agents' sessions");
        if let Some(advice) = &self.advice {
            page.line(format!("There are none. {advice}"));
        }
        let mut has_more = self.has_more;
        for session in &self.listed {
            let text = session.text(voice, &page);
            if text.len() > page.room() {
                has_more = true;
                break;
            }
            page.gap();
            page.line(text);
        }
        if has_more {
            page.gap();
            let limit = voice.either("limit", "--limit");
            page.aside(format!("There are older ones: narrow the project or period, or raise {limit}."));
        }
        page.finish()
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        Coverage::of(&self.filter).json(voice, json!({"sessions": self.listed}))
    }
}

fn advice(records: &Records, filter: &Filter) -> Result<String> {
    if records.events(Filter::default().of_kind(Kind::AgentTurn).without_steps()).first()?.is_none() {
        return Ok(
            "`office-recorder setup` connects coding agents, and `import` reads earlier ones.".to_owned()
        );
    }
    let hint = Hint::gather(records, &filter.of_kind(Kind::AgentTurn))?;
    Ok(hint.cause.or(hint.nearest_day).unwrap_or_default())
}
