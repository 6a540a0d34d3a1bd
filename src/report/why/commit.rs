//! The commits of some lines, as far as they may be told.

use anyhow::Result;
use serde::Serialize;

use crate::event::Kind;
use crate::event::details::GitCommit;
use crate::git::Git;
use crate::git::log::Commit;
use crate::privacy::Gate;
use crate::query::{Filter, Range, Words};
use crate::report::Records;
use crate::report::unrecorded::{commit_event, read_commits};
use crate::text::shorten;

const BODY_BYTES: usize = 4000;

#[derive(Clone, Default, Serialize)]
pub struct LinesCommit {
    pub hash: String,
    pub timestamp: jiff::Timestamp,
    /// How many of the lines asked about it changed last.
    pub lines: usize,
    /// The id of its event, if it was recorded. Other people's commits are not.
    pub id: Option<String>,
    /// These three are `None` if the commit was forgotten, excluded or made in a pause.
    pub author: Option<String>,
    pub subject: Option<String>,
    pub body: Option<String>,
}

impl LinesCommit {
    /// `counts` has each commit's hash, and how many of the lines are its.
    pub fn all(records: &Records, git: &Git, project: &str, counts: &[(&str, usize)]) -> Result<Vec<Self>> {
        if counts.is_empty() {
            return Ok(Vec::new());
        }
        let gate = Gate::load(records.config());
        let commits = read_commits(git, counts.iter().map(|&(hash, _)| hash))?;
        let told = |(commit, &(_, lines)): (&Commit, &(&str, usize))| {
            let mut told =
                Self { hash: commit.hash.clone(), timestamp: commit.time, lines, ..Self::default() };
            if let Some(event) = commit_event(&gate, git, project, commit) {
                let body = event.details::<GitCommit>().explanation();
                told.body = (!body.is_empty()).then(|| shorten(&body, BODY_BYTES).into_owned());
                told.id = recorded_id(records, commit)?;
                told.author = Some(commit.email.clone());
                told.subject = event.text;
            }
            Ok(told)
        };
        commits.iter().zip(counts).map(told).collect()
    }
}

fn recorded_id(records: &Records, commit: &Commit) -> Result<Option<String>> {
    let millis = commit.time.as_millisecond();
    let filter = Filter::default()
        .of_kind(Kind::GitCommit)
        .within(Range { start: millis, end: millis })
        .with_words(Words::value(&commit.hash));
    Ok(records.events(filter).first()?.map(|event| event.id))
}
