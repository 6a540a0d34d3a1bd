//! The history tools: what a model is told of each, and what each does.

mod arguments;

use anyhow::Result;
use rmcp::model::{JsonObject, Tool, ToolAnnotations, object};
use serde_json::Value;

use self::arguments::{Argument, FORMAT, LIMIT, LINE, METADATA, flag, text};
use crate::event::Origin;
use crate::query::overview;
use crate::recorder::{Note, Recorder};
use crate::report::branch::past_work;
use crate::report::events::Listing;
use crate::report::files::Touched;
use crate::report::loose_ends::LooseEnds;
use crate::report::projects::Directory;
use crate::report::recall::Recollection;
use crate::report::resume::Resume;
use crate::report::sessions::Sessions;
use crate::report::show::Shown;
use crate::report::status::Status;
use crate::report::time::Timesheet;
use crate::report::why::Why;
use crate::report::{self, Audience, Records, Reply, Request, reply, to_json};
use crate::store::History;

pub struct HistoryTool {
    pub name: &'static str,
    pub description: &'static str,
    arguments: &'static [Argument],
    pub action: Action,
}

pub enum Action {
    Read(Reply),
    /// The same for a tool that is about the caller's own checkout, unless it is told another.
    ReadHere(Reply),
    /// Takes the checked arguments, and returns the reply.
    Write(fn(&mut Recorder, &History, Value) -> Result<String>),
}

// Most tools repeat these, and every conversation pays for the list. A wrong value gets an error with all the forms.
const PROJECT: Argument = text("project", "Name, path or .", "parser");
const CUSTOMER: Argument = text("customer", "", "Acme");
const SINCE: Argument = text("since", "Date or 3d", "3d");
const UNTIL: Argument = text("until", "", "2026-09-08T18:00");
const PERIOD: Argument = text("period", "friday, last week, A..B", "yesterday");
const TYPE: Argument = text("type", "Such as git_commit, command", "git_commit");
const FAILED: Argument = flag("failed", "Only failed commands");
const CURSOR: Argument = text("cursor", "", "1788876187120_0b5c2f6e");

const UNPLACED: &str = "Saved with no project, since this folder is in none, so no project's brief will show it. \
    To file it, call again with project or path.";

pub const TOOLS: &[HistoryTool] = &[
    HistoryTool {
        name: "reclaim_context",
        description: "Call first on \"resume\", \"continue\" or \"where did I leave off\". A brief of one project, by default this \
            one: an agent's unfinished job, the last checkpoint, Git state, failures and decisions. Also lists loose ends.",
        arguments: &[
            PROJECT,
            CUSTOMER,
            text("query", "A topic whose best matches come first", "lexer"),
            text("session", "Id of one to tell", "0199c2f4"),
            flag("loose_ends", "Instead, all that is unfinished, uncommitted or unpushed, in every project"),
            SINCE,
            PERIOD,
            LIMIT,
            FORMAT,
        ],
        action: Action::ReadHere(reclaim_context),
    },
    HistoryTool {
        name: "what_was_i_doing",
        description: "A diary of past work by day: project, time, commits, notes and main files. Also writes a stand-up or a \
            weekly update.",
        arguments: &[
            PROJECT,
            CUSTOMER,
            text("branch", "Tell it from its start, for a pull request", "lexer"),
            flag("standup", "As an update to paste; by default of the last workday"),
            PERIOD,
            SINCE,
            UNTIL,
            LIMIT,
            FORMAT,
        ],
        action: Action::Read(past_work),
    },
    HistoryTool {
        name: "recall",
        description: "For a question about the past: \"why did we…\", \"how did we fix…\", \"what did we decide about…\". Ranks \
            agent turns, notes, commits and failures by relevance. Wording need not be exact.",
        arguments: &[
            text("query", "The question, with any names", "why did we switch to one log file?").required(),
            PROJECT,
            CUSTOMER,
            PERIOD,
            SINCE,
            UNTIL,
            LIMIT,
            FORMAT,
        ],
        action: Action::Read(reply::<Recollection>),
    },
    HistoryTool {
        name: "why",
        description: "Why a line of code is there: the request, the agent's reasons and the commit. Without line, what shaped the file.",
        arguments: &[text("path", "A file; may end in :40-52", "src/lex.rs").required(), LINE, FORMAT],
        action: Action::Read(reply::<Why>),
    },
    HistoryTool {
        name: "read_event",
        description: "A turn, session, commit or other event whole, in pages. For a turn, also those around it and the commits with its edits.",
        arguments: &[
            text("id", "A listed id, session id or commit hash", "0b5c2f6e").required(),
            CURSOR,
            FORMAT,
        ],
        action: Action::Read(reply::<Shown>),
    },
    HistoryTool {
        name: "search_activity",
        description: "Exact search, newest first, for a known file name, command, title, ticket or error: \"when did I last \
            touch usb.rs?\". For a question, use recall.",
        arguments: &[
            text("query", "Substrings or \"phrases\" that must all occur", "usb driver").required(),
            PROJECT,
            CUSTOMER,
            PERIOD,
            SINCE,
            UNTIL,
            TYPE,
            FAILED,
            LIMIT,
            CURSOR,
            FORMAT,
        ],
        action: Action::Read(reply::<Listing>),
    },
    HistoryTool {
        name: "record_event",
        description: "Save something for later sessions. For \"save where we are\", use type checkpoint with text and next_step. \
            Use decision for a choice and its reason.",
        arguments: &[
            text("type", "checkpoint, decision, note or summary", "checkpoint").required(),
            text("text", "What a reader with no memory needs", "Lexer done"),
            text("next_step", "The next concrete action", "Fix the failing test"),
            text("project", "Default: this one", "parser"),
            text("path", "A related file or worktree", "/src/parser/lex.rs"),
            METADATA,
        ],
        action: Action::Write(record_event),
    },
    HistoryTool {
        name: "recent_activity",
        description: "The latest raw events. With failed, \"what did I try that failed?\". For a summary, use what_was_i_doing.",
        arguments: &[PROJECT, CUSTOMER, PERIOD, SINCE, UNTIL, TYPE, FAILED, LIMIT, CURSOR, FORMAT],
        action: Action::Read(reply::<Listing>),
    },
    HistoryTool {
        name: "activity_between",
        description: "Raw events between two local times, newest first.",
        arguments: &[
            text("start", "Such as 2026-09-08T14:00", "2026-09-08T14:00").required(),
            text("end", "Inclusive; one date as both means that day", "2026-09-08T16:00").required(),
            PROJECT,
            CUSTOMER,
            TYPE,
            FAILED,
            LIMIT,
            CURSOR,
            FORMAT,
        ],
        action: Action::Read(reply::<Listing>),
    },
    HistoryTool {
        name: "files_touched",
        description: "Which files were worked on: unique paths with counts, last touched first.",
        arguments: &[
            text("query", "Words that must all occur", "lexer"),
            PROJECT,
            CUSTOMER,
            PERIOD,
            SINCE,
            UNTIL,
            LIMIT,
            FORMAT,
        ],
        action: Action::Read(reply::<Touched>),
    },
    HistoryTool {
        name: "time_report",
        description: "Where the time went: the user's hours and bill in a period, by default today.",
        arguments: &[
            PERIOD,
            SINCE,
            UNTIL,
            PROJECT,
            CUSTOMER,
            text("by", "Any of project,day,branch,ticket,app,customer,agent,model", "day,project"),
            text("round", "Step for each row: 15m", "15m"),
            text("round_up", "", "15m"),
            flag("agents", "Add their time, tokens, cost"),
            flag("describe", "Add what was done"),
            FORMAT,
        ],
        action: Action::Read(reply::<Timesheet>),
    },
    HistoryTool {
        name: "log_time",
        description: "Correct the user's hours when they ask: a range was work on a project, or was not work. Replaces what was recorded.",
        arguments: &[
            text("range", "Local times, or a length that ends now: yesterday 9:00-10:00, 45m", "14:00-15:30"),
            text("start", "With end, in place of range", "2026-09-08T14:00"),
            text("end", "At most a day after start", "2026-09-08T15:30"),
            text("text", "What was done", "Planning call"),
            text("project", "Default: this one", "parser"),
            flag("off", "The range was not work"),
        ],
        action: Action::Write(log_time),
    },
    HistoryTool {
        name: "list_sessions",
        description: "\"What is the other agent doing?\": coding agents' sessions, by default this project's, each with its \
            task and state: working, waiting, unfinished or done.",
        arguments: &[PROJECT, CUSTOMER, PERIOD, SINCE, UNTIL, LIMIT, FORMAT],
        action: Action::ReadHere(reply::<Sessions>),
    },
    HistoryTool {
        name: "list_projects",
        description: "Every project with its last activity; roots and rules.",
        arguments: &[CUSTOMER, FORMAT],
        action: Action::Read(reply::<Directory>),
    },
    HistoryTool {
        name: "recorder_status",
        description: "Whether recording works, for each source.",
        arguments: &[FORMAT],
        action: Action::Read(reply::<Status>),
    },
];

fn reclaim_context(records: &Records, request: &Request, audience: Audience) -> Result<String> {
    let reply = if request.loose_ends { reply::<LooseEnds> } else { reply::<Resume> };
    reply(records, request, audience)
}

/// Replies with the event as it was stored, and a `notice` beside its fields if it names a new project or has none.
fn record_event(recorder: &mut Recorder, history: &History, arguments: Value) -> Result<String> {
    let note: Note = serde_json::from_value(arguments)?;
    let project = note.project.as_deref().unwrap_or_default();
    let notice =
        history.consistent(|| overview::unknown_project(history, &mut recorder.projects, project))?;
    let event = recorder.record_note(Origin::Mcp, note)?;
    let mut reply = serde_json::to_value(&event)?;
    if let Some(notice) = if event.project.is_some() { notice } else { Some(UNPLACED.to_owned()) } {
        reply["notice"] = notice.into();
    }
    to_json(&reply)
}

fn log_time(recorder: &mut Recorder, history: &History, arguments: Value) -> Result<String> {
    Ok(report::time::log(recorder, history, Origin::Mcp, serde_json::from_value(arguments)?)?.text())
}

impl HistoryTool {
    pub fn definition(&self) -> Tool {
        let local = ToolAnnotations::new().open_world(false);
        let annotations = match self.action {
            Action::Read(_) | Action::ReadHere(_) => local.read_only(true),
            Action::Write(_) => local.read_only(false).destructive(false),
        };
        Tool::new(self.name, self.description, object(arguments::schema(self.arguments)))
            .annotate(annotations)
    }

    pub fn check(&self, given: JsonObject) -> Result<Value> {
        arguments::check(self.name, self.arguments, given)
    }
}
