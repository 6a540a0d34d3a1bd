//! What every client's transcript and hooks are reduced to. Texts are whole and as the client wrote them: the
//! recorder masks and cuts them.

use itertools::Itertools;
use jiff::Timestamp;

use crate::event::details::Ending;
use crate::event::{Act, ModelCall};

/// One thing that happened in a session.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// A message in the user's name. It may hold none of their words, as a notice from a background job does.
    Prompt(Prompt),
    /// The latest slash command was the client's own business, and no model was asked to answer it.
    Retraction,
    /// The user discarded the latest turns.
    Rewound(Back),
    Ran(Run),
    /// Something that the turn at work keeps as a step. A step with no text is passed over.
    Step(Act),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    pub text: String,
    /// The client's id for this record, which a fork's copy keeps. With the time, it gives the turn its id.
    pub id: String,
    /// The client's id for a prompt, the messages typed while it is worked on, and their reply. It may be empty.
    pub exchange: String,
    /// The id of the record that it follows, where records form a tree. A second prompt after one record
    /// discards the first and all turns since.
    pub after: String,
    /// Whether it was typed while the agent was at work, where no shared `exchange` says so.
    pub interjects: bool,
    /// A program made it, and no person.
    pub is_scripted: bool,
}

/// How far a session was rewound.
#[derive(Clone, Debug, PartialEq)]
pub enum Back {
    Turns(usize),
    /// To before the prompt with this id.
    Before(String),
    /// To this time: every later turn goes.
    To(Timestamp),
}

/// A shell command that has come to its end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub command: String,
    pub exit: Option<i64>,
    pub output: String,
    /// Where it ran, if not in the agent's folder. It may be relative to that.
    pub folder: String,
    pub started: Option<Timestamp>,
    /// When it ended, if that is not the time of its line.
    pub finished: Option<Timestamp>,
}

/// Where and when facts happen. A transcript's records change it as they go by.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub session: String,
    pub folder: String,
    /// Whether it is known before the reading that the transcript will not name its folder.
    pub lacks_folder: bool,
    /// The SHA-256 of the folder's path in hexadecimal, where a transcript has only that.
    pub folder_hash: String,
    pub branch: String,
    /// The address of the folder's Git origin.
    pub origin: String,
    pub time: Option<Timestamp>,
    /// The name of the subagent whose record this is, where they stand among the session's own. Its prompts become
    /// what it was asked, its replies its reports, and its edits, commands and calls the turn's.
    pub subagent: String,
    /// The name of the team member whose session this is, if it works for a lead in another session.
    pub teammate: String,
    /// The session that this one was forked from, where no copied turns show it.
    pub continues: String,
    /// For a subagent whose parent's transcript is gone: that session's id. Only an import meets one.
    pub lost_parent: String,
    /// Whether the record only repeats one of another session, and so is passed over.
    pub is_copy: bool,
}

impl Prompt {
    pub fn new(text: impl Into<String>, id: impl Into<String>) -> Self {
        Self { text: text.into(), id: id.into(), ..Self::default() }
    }
}

impl Fact {
    pub const WORKING: Self = Self::Step(Act::Working);

    pub fn said(text: impl Into<String>) -> Self {
        Self::Step(Act::Said { text: text.into() })
    }

    pub fn plan(text: impl Into<String>) -> Self {
        Self::Step(Act::Plan { text: text.into() })
    }

    pub fn summary(text: impl Into<String>) -> Self {
        Self::Step(Act::Summary { text: text.into() })
    }

    pub fn delegated(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Step(Act::Delegated { name: name.into(), text: text.into() })
    }

    pub fn report(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Step(Act::Report { name: name.into(), text: text.into() })
    }

    /// What a model's message tells: its call, its words, and whether those are the turn's reply.
    pub fn of_message(call: Option<Self>, words: impl Into<String>, is_reply: bool) -> Vec<Self> {
        let then = if is_reply { Self::ended(Ending::Answered) } else { Self::WORKING };
        call.into_iter().chain([Self::said(words), then]).collect()
    }

    /// A search in `path` that showed the agent `output`.
    pub fn searched(path: &str, output: &str) -> Self {
        let paths = files_quoted_in(output).into_iter().chain([path.to_owned()]).collect();
        Self::Step(Act::Read { paths, command: String::new() })
    }

    /// The agent has read these files, which were attached to a prompt that does not name them as `@file`.
    pub fn attached(paths: Vec<String>) -> Option<Self> {
        (!paths.is_empty()).then_some(Self::Step(Act::Read { paths, command: String::new() }))
    }

    /// A call of a model, with its tokens as most clients count them: the input includes what was read from a cache
    /// or written to one.
    pub fn model_call(id: String, model: &str, [input, output, cache_read, cache_write]: [u64; 4]) -> Self {
        let (model, input) = (model.to_owned(), input.saturating_sub(cache_read).saturating_sub(cache_write));
        let call = ModelCall { id, model, input, output, cache_read, cache_write, cache_write_1h: 0 };
        Self::Step(Act::Call(call))
    }

    pub fn ended(how: Ending) -> Self {
        Self::Step(Act::Ended { how })
    }

    /// The end of a turn by an error, in the words of a client or of its model's server.
    pub fn failure(error: &str) -> Self {
        Self::ended(ending_of_error(error))
    }

    /// `new` took the place of `old` in a file, whose path may be relative to the agent's folder.
    pub fn edited(path: &str, old: &str, new: &str) -> Self {
        let kept: foldhash::HashSet<_> = old.lines().map(str::trim).collect();
        Self::added(path, new.lines().filter(|line| !kept.contains(line.trim())))
    }

    /// A file was changed as this part of a diff says.
    pub fn patched(path: &str, diff: &str) -> Self {
        let lines = diff.lines().filter(|line| !line.starts_with("+++ "));
        Self::added(path, lines.filter_map(|line| line.strip_prefix('+')))
    }

    /// The edits of a patch for the tool `apply_patch`, which several clients have.
    pub fn of_patch(patch: &str) -> Vec<Self> {
        const LABELS: [&str; 3] = ["Add File: ", "Update File: ", "Delete File: "];
        let mut files = Vec::<(&str, String)>::new();
        for line in patch.lines() {
            let heading = line.strip_prefix("*** ").unwrap_or_default();
            if let Some(path) = LABELS.iter().find_map(|label| heading.strip_prefix(label)) {
                files.push((path, String::new()));
            } else if let Some((path, diff)) = files.last_mut() {
                *path = heading.strip_prefix("Move to: ").unwrap_or(path);
                diff.extend([line, "\n"]);
            }
        }
        files.iter().map(|(path, diff)| Self::patched(path.trim(), diff)).collect()
    }

    fn added<'a>(path: &str, lines: impl Iterator<Item = &'a str>) -> Self {
        let added = lines.collect::<Vec<_>>().join("\n");
        Self::Step(Act::Edited { path: path.to_owned(), added, lines: String::new() })
    }
}

/// Vendors have no code in common for a rate limit or a spent allowance, but they use the same few words.
pub fn ending_of_error(error: &str) -> Ending {
    const WORDS: [&str; 5] = ["429", "quota", "ratelimit", "billing", "credits"];
    const PAIRS: [[&str; 2]; 8] = [
        ["rate", "limit"],
        ["rate", "limited"],
        ["usage", "limit"],
        ["limit", "reached"],
        ["your", "limit"],
        ["many", "requests"],
        ["resource", "exhausted"],
        ["credit", "balance"],
    ];
    let error = error.to_lowercase();
    let words: Vec<&str> = error.split(|c: char| !c.is_alphanumeric()).collect();
    let is_limit = words.iter().any(|word| WORDS.contains(word))
        || words.windows(2).any(|pair| PAIRS.contains(&[pair[0], pair[1]]));
    if is_limit { Ending::Limit } else { Ending::Error }
}

/// The files whose lines a search has printed, as `grep -r` does with `src/a.rs:12:text`.
pub fn files_quoted_in(output: &str) -> Vec<String> {
    let starts = output.lines().filter_map(|line| line.split_inclusive([':', ' ']).next()?.strip_suffix(':'));
    starts.filter(|start| start.contains(['.', '/'])).dedup().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_told_from_other_errors() {
        for (error, ending) in [
            ("API Error: Request rejected (429)", Ending::Limit),
            ("Claude AI usage limit reached|1770000000", Ending::Limit),
            ("You've hit your limit · resets 3pm", Ending::Limit),
            (r#"{"codex_error_info":"usage_limit_exceeded"}"#, Ending::Limit),
            ("[API Error: You have exhausted your daily quota on this model.]", Ending::Limit),
            (r#"API Error: 529 {"type":"overloaded_error","request_id":"req_4291"}"#, Ending::Error),
            ("stream disconnected before completion", Ending::Error),
        ] {
            assert_eq!(ending_of_error(error), ending, "{error}");
        }
    }
}
