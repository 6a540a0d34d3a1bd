//! The lines of a rollout file.
//!
//! Its `response_item` lines are what the model saw, injected context included, so messages are taken from
//! the events only. Tool calls are taken from both, since older versions keep no event for them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use sonic_rs::{JsonValueTrait, Value};

use super::files;
use super::tools::CodexTools;
use crate::clients::json::{self, text, words};
use crate::clients::transcript::{RecordFormat, first_line, read_lines};
use crate::clients::{Back, Fact, Prompt, Reader, Scene, Subagent};
use crate::event::Act;
use crate::event::details::Ending;

/// How the messages begin that Codex sends for the user who approves a plan.
const APPROVALS: [&str; 2] = ["Implement the plan.", "PLEASE IMPLEMENT THIS PLAN:"];
/// The same where the work starts in a new session, whose first message brings the plan after a blank line.
const HANDED_PLAN: &str = "A previous agent produced the plan below";
/// The first line of a summary is for the model.
const SUMMARY_PREFACE: &str = "Another language model started to solve this problem";
/// How the turns are named that `/import` copies from another client's session.
const IMPORTED_TURN: &str = "external-import-turn-";

/// A subagent's rollout is read through its parent's. Where that is gone, it is a session of its own.
pub fn sessions(file: &Path) -> Result<Vec<Scene>> {
    let head = first_line(file)?;
    let parent = head["payload"]["source"]["subagent"]["thread_spawn"]["parent_thread_id"].as_str();
    let lost_parent = parent.filter(|parent| files::rollout_of(parent, file).is_none());
    let scene = Scene {
        session: text(&head["payload"]["id"]).to_owned(),
        time: lost_parent.and(json::time(&head["timestamp"])),
        lost_parent: lost_parent.unwrap_or_default().to_owned(),
        ..Scene::default()
    };
    Ok(Vec::from_iter((lost_parent.is_some() || !is_subagent(&head["payload"])).then_some(scene)))
}

pub fn open(file: &Path, session: &str, start: u64) -> Result<Box<dyn Reader>> {
    let meta = first_line(file)?["payload"].clone();
    let is_review = meta["source"]["subagent"] == "review" && meta["id"] == session;
    let rollout =
        Rollout { file: file.to_owned(), meta, is_review, has_begun: start > 0, ..Rollout::default() };
    read_lines(rollout, file, start)
}

fn is_subagent(meta: &Value) -> bool {
    meta["source"].get("subagent").is_some()
}

#[derive(Default)]
struct Rollout {
    file: PathBuf,
    /// What the file's first line says of the session.
    meta: Value,
    has_begun: bool,
    /// Whether this is the rollout of a `/review`, of which its parent's repeats all but the tokens.
    is_review: bool,
    /// Whether such a review has begun, and the next item is to name its thread.
    awaits_review: bool,
    /// A fork may begin with a copy of its parent's lines, all dated anew in one burst. While that lasts, this is the
    /// time of the latest.
    replay: Option<Timestamp>,
    turn: RolloutTurn,
    tools: CodexTools,
    model: String,
    /// The session's tokens so far, once they are known.
    tokens: Option<Value>,
    goal: String,
    /// The goal was set between turns, and is the request of the next.
    is_goal_due: bool,
    /// Whether the latest turn is an imported one, and whether none of its own has ended since such a one.
    is_in_import: bool,
    follows_import: bool,
}

#[derive(Default)]
struct RolloutTurn {
    id: String,
    is_open: bool,
    /// What began it, in the versions that say so.
    trigger: String,
    is_for_goal: bool,
    has_output: bool,
    has_replied: bool,
}

impl RecordFormat for Rollout {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        let payload = line.get("payload")?;
        scene.time = json::time(&line["timestamp"]);
        json::update(&mut scene.continues, &self.meta["forked_from_id"]);
        self.replay = self.replay_at(scene, text(&payload["turn_id"]));
        if payload["type"] == "task_started" {
            self.is_in_import = text(&payload["turn_id"]).starts_with(IMPORTED_TURN);
            self.follows_import |= self.is_in_import;
        }
        scene.is_copy = self.replay.is_some() || self.is_in_import;
        let mut facts = match text(&line["type"]) {
            "session_meta" if !self.has_begun => self.begin(payload, scene),
            // The fork's counters go on from the replayed ones, which are its parent's.
            _ if scene.is_copy => {
                self.tokens = payload["info"].get("total_token_usage").cloned().or(self.tokens.take());
                Vec::new()
            }
            // A summary would retell the imported turns, which may have been forgotten. A gap keeps later ones out.
            "compacted" if self.follows_import => Vec::new(),
            "event_msg" if self.follows_import && self.turn.is_open => {
                let mut facts = self.event(payload, scene);
                self.follows_import = self.turn.is_open;
                facts.extend((!self.follows_import).then_some(Fact::Step(Act::Gap)));
                facts
            }
            "turn_context" => {
                json::update(&mut scene.folder, &payload["cwd"]);
                json::update(&mut self.model, &payload["model"]);
                Vec::new()
            }
            "compacted" => vec![summary(text(&payload["message"]))],
            "event_msg" => self.event(payload, scene),
            "response_item" => self.item(payload, scene),
            _ => Vec::new(),
        };
        facts.retain(|fact| !self.is_review || matches!(fact, Fact::Step(Act::Call(_))));
        Some(facts)
    }

    /// A turn's first lines name its model, and the commands that its later lines poll.
    fn is_waiting(&self) -> bool {
        self.turn.is_open
            || self.awaits_review
            || self.is_goal_due
            || self.replay.is_some()
            || self.follows_import
    }

    fn subagents(&self) -> Vec<Subagent> {
        let subagent = |id: &String| {
            let name = id.rsplit('-').next()?.to_owned();
            Some(Subagent { name, file: files::rollout_of(id, &self.file)?, session: id.clone() })
        };
        self.tools.subagents.keys().filter_map(subagent).collect()
    }
}

impl Rollout {
    fn begin(&mut self, meta: &Value, scene: &mut Scene) -> Vec<Fact> {
        json::update(&mut scene.session, &meta["id"]);
        json::update(&mut scene.folder, &meta["cwd"]);
        json::update(&mut scene.branch, &meta["git"]["branch"]);
        json::update(&mut scene.origin, &meta["git"]["repository_url"]);
        let (is_fork, has_base) = (meta["forked_from_id"].is_str(), meta["history_base"].is_object());
        self.replay = if is_fork && !has_base { scene.time } else { None };
        self.tokens = (!is_fork && !has_base).then(Value::new);
        self.has_begun = true;
        Vec::from_iter(files::rewound_to(meta, &self.file).map(|time| Fact::Rewound(Back::To(time))))
    }

    /// The copy ends with a pause, or with a turn younger than the fork. Ids are UUIDv7, which sort by time.
    fn replay_at(&self, scene: &Scene, turn: &str) -> Option<Timestamp> {
        const VERSION_DIGIT: usize = 14;
        let is_in_burst = scene.time?.duration_since(self.replay?).as_secs() < 1;
        let is_own_turn = turn.as_bytes().get(VERSION_DIGIT) == Some(&b'7') && turn > scene.session.as_str();
        if is_in_burst && !is_own_turn { scene.time } else { None }
    }

    /// Since about version 0.147, most events come as completed items.
    fn event(&mut self, event: &Value, scene: &Scene) -> Vec<Fact> {
        let item = if event["type"] == "item_completed" { &event["item"] } else { event };
        let exchange = text(&event["turn_id"]);
        let message = || words(item.get("content").unwrap_or(&item["message"]));
        if let Some(thread) = event["thread_id"].as_str()
            && self.awaits_review
        {
            self.awaits_review = false;
            if thread != self.meta["id"] {
                self.tools.subagents.insert(thread.into(), "review".into());
            }
        }
        match text(&item["type"]) {
            "EnteredReviewMode" => {
                self.awaits_review = true;
                Vec::new()
            }
            "task_started" => vec![self.begin_turn(event)],
            "thread_goal_updated" => Vec::from_iter(self.set_goal(event)),
            "user_message" | "UserMessage" => self.request(message(), text(&item["id"]), exchange),
            "agent_message" | "AgentMessage" => {
                self.turn.has_output = true;
                self.turn.has_replied = item["phase"] != "commentary";
                let then = (!self.turn.has_replied).then_some(Fact::WORKING);
                [Fact::said(message())].into_iter().chain(then).collect()
            }
            "Plan" => vec![Fact::plan(text(&item["text"]))],
            "token_count" => Vec::from_iter(self.model_call(&item["info"], scene)),
            "thread_rolled_back" => {
                self.turn = RolloutTurn::default();
                let turns = item["num_turns"].as_u64().and_then(|turns| turns.try_into().ok());
                Vec::from_iter(turns.map(|turns| Fact::Rewound(Back::Turns(turns))))
            }
            "task_complete" => {
                let turn = std::mem::take(&mut self.turn);
                if item["error"].is_object() {
                    return vec![Fact::failure(&item["error"].to_string())];
                }
                let reply = (!turn.has_replied).then(|| Fact::said(text(&item["last_agent_message"])));
                reply.into_iter().chain([Fact::ended(Ending::Answered)]).collect()
            }
            "error" => vec![Fact::failure(&item.to_string())],
            "turn_aborted" => {
                self.turn = RolloutTurn::default();
                vec![Fact::ended(Ending::Interrupted)]
            }
            _ => self.tools.event(item),
        }
    }

    fn item(&mut self, item: &Value, scene: &Scene) -> Vec<Fact> {
        self.turn.has_output |= item["role"] == "assistant" || item["type"] == "reasoning";
        match text(&item["type"]) {
            "function_call" | "custom_tool_call" => {
                (self.turn.has_output, self.turn.has_replied) = (true, false);
                self.tools.call(item, scene.time)
            }
            "function_call_output" | "custom_tool_call_output" => self.tools.result(item),
            "message" | "agent_message" => Vec::from_iter(self.tools.message(item)),
            _ => Vec::new(),
        }
    }

    /// A turn may begin with no message, as when Codex works toward a goal by itself.
    fn begin_turn(&mut self, event: &Value) -> Fact {
        self.tools.begin_turn();
        self.turn = RolloutTurn {
            id: text(&event["turn_id"]).to_owned(),
            is_open: true,
            trigger: text(&event["turn_attribution"]["turn_trigger"]).to_owned(),
            is_for_goal: std::mem::take(&mut self.is_goal_due),
            ..RolloutTurn::default()
        };
        if self.turn.is_for_goal {
            return self.goal_as_request();
        }
        let (exchange, is_scripted) = (self.turn.id.clone(), is_subagent(&self.meta));
        Fact::Prompt(Prompt { exchange, is_scripted, ..Prompt::default() })
    }

    /// As it is typed, which tells a successor that it holds until it is reached.
    fn goal_as_request(&self) -> Fact {
        Fact::Prompt(Prompt {
            exchange: self.turn.id.clone(),
            ..Prompt::new(format!("/goal {}", self.goal), "")
        })
    }

    /// The event also comes whenever a goal's counters move, and when the agent has set itself one.
    fn set_goal(&mut self, event: &Value) -> Option<Fact> {
        let goal = &event["goal"];
        let is_active = goal["status"].as_str().is_none_or(|status| status == "active");
        let is_new = goal["objective"] != *self.goal;
        json::update(&mut self.goal, &goal["objective"]);
        let is_agents =
            event["turnId"].is_str() && (self.turn.has_output || goal["tokensUsed"].as_u64() > Some(0));
        if !is_active || !is_new || is_agents {
            return None;
        }
        self.is_goal_due = !self.turn.is_open;
        self.turn.is_for_goal = self.turn.is_open;
        self.turn.is_open.then(|| self.goal_as_request())
    }

    fn request(&self, message: String, id: &str, exchange: &str) -> Vec<Fact> {
        if self.turn.is_for_goal && message.trim_start_matches("/goal").trim() == self.goal.trim() {
            return Vec::new();
        }
        let plan = if message.starts_with(HANDED_PLAN) { message.split_once("\n\n") } else { None };
        let handed = plan.map(|(_, plan)| [Fact::plan(plan), Fact::Step(Act::Approved)]);
        // The verdict belongs to the turn that made the plan.
        let approves = message.trim() == APPROVALS[0] || message.starts_with(APPROVALS[1]);
        let mut facts = Vec::from_iter(approves.then_some(Fact::Step(Act::Approved)));
        let (exchange, is_scripted) = (exchange.to_owned(), self.is_scripted());
        facts.push(Fact::Prompt(Prompt { exchange, is_scripted, ..Prompt::new(message, id) }));
        facts.extend(handed.into_iter().flatten());
        facts
    }

    /// A person may resume what `codex exec` began. Apps that are built on the SDK run it too, under another name.
    fn is_scripted(&self) -> bool {
        let trigger =
            if self.turn.trigger.is_empty() { text(&self.meta["source"]) } else { &self.turn.trigger };
        let is_exec = trigger == "exec" && !text(&self.meta["originator"]).contains("sdk");
        is_exec || trigger.starts_with("automation") || is_subagent(&self.meta)
    }

    /// The counters are the session's, and are repeated unchanged, also as a turn begins.
    fn model_call(&mut self, info: &Value, scene: &Scene) -> Option<Fact> {
        let total = info.get("total_token_usage")?;
        let before = self.tokens.replace(total.clone());
        if before.as_ref().map_or(!self.turn.has_output, |before| before == total) {
            return None;
        }
        let count = |key: &str| match (info.get("last_token_usage"), &before) {
            (Some(last), _) => json::count(&last[key]),
            (None, Some(before)) => json::count(&total[key]).saturating_sub(json::count(&before[key])),
            (None, None) => 0,
        };
        let tokens =
            ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"].map(count);
        let id = format!("{}-{}", scene.time?.as_millisecond(), json::count(&total["input_tokens"]));
        Some(Fact::model_call(id, &self.model, tokens))
    }
}

fn summary(message: &str) -> Fact {
    let summary = if message.starts_with(SUMMARY_PREFACE) { message.split_once('\n') } else { None };
    Fact::summary(summary.map_or(message, |(_, summary)| summary))
}
