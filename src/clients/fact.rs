//! What every client's transcript and hooks are reduced to.

use jiff::Timestamp;

use crate::event::details::{Ending, Todo};

/// One thing that happened in a session.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// A message in the user's name. It may hold none of their words, as a notice from a background job does.
    Prompt(Prompt),
    /// The latest slash command was the client's own business, and no model was asked to answer it.
    Retraction,
    /// The agent said this. It is the reply, unless more work follows.
    Said(String),
    /// The agent went on working, so what it said last was not its reply.
    Working,
    Ran(Run),
    /// The agent changed the file at this path, which may be relative to its folder.
    Edited(String),
    /// The whole to-do list, which replaces the one before.
    Planned(Vec<Todo>),
    /// One numbered to-do is new or has changed. An empty text or status stays as it was.
    Tasked {
        number: String,
        todo: Todo,
    },
    Ended(Ending),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    pub text: String,
    /// The client's id for a prompt, the messages typed while it is worked on, and their reply. It may be empty.
    pub exchange: String,
    /// Whether it was typed while the agent was at work, where no shared `exchange` says so.
    pub interjects: bool,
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

/// Where and when facts happen. A transcript's lines change it as they go by.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub session: String,
    pub folder: String,
    pub branch: String,
    /// The address of the folder's Git origin.
    pub origin: String,
    pub time: Option<Timestamp>,
}

impl Fact {
    pub fn prompt(text: impl Into<String>, exchange: &str) -> Self {
        Self::Prompt(Prompt { text: text.into(), exchange: exchange.to_owned(), interjects: false })
    }

    /// The end of a turn by an error, in the words of a client or of its model's server.
    pub fn failure(error: &str) -> Self {
        Self::Ended(ending_of_error(error))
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
