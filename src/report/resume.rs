//! `reclaim_context` and `resume`: a project's brief, or the loose ends outside any project and for a customer.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::brief::{Brief, BriefQuery, GIT_TIME};
use super::hints::Hint;
use super::loose_ends::LooseEnds;
use super::{NamedProject, Records, Report, Request, Voice, when};
use crate::event::Event;
use crate::paths;
use crate::query::Filter;
use crate::text::shorten;

const HINT_BYTES: usize = 400;
const LOOSE_ENDS_BYTES: usize = 2500;

pub enum Resume {
    Brief(Box<Brief>, Option<Hint>),
    /// Outside any project, after the unfinished job of an agent that ran in this very folder.
    LooseEnds(LooseEnds, Option<Box<Brief>>),
}

impl Report for Resume {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        let query = &BriefQuery::from_request(request, records, voice)?;
        let loose_ends = || LooseEnds::of(records, &query.common.filter);
        let named = query.common.target.as_ref();
        if query.common.filter.customer.is_some() && named.is_none() && query.chosen.is_none() {
            return Ok(Self::LooseEnds(loose_ends()?, None));
        }
        let target = match &query.chosen {
            Some(turn) if named.is_none() => place_of(records, turn),
            _ => meant_target(records, named),
        };
        let Some(target) = target else {
            let folder =
                query.chosen.as_ref().and_then(|turn| turn.path.as_ref()).map_or(&*records.folder, Path::new);
            let brief = Box::new(Brief::of_folder(records, &paths::resolve(folder), &query.asker)?);
            if query.chosen.is_some() {
                return Ok(Self::Brief(brief, None));
            }
            let is_due = brief.agents.is_unfinished && !records.hides_path(folder);
            return Ok(Self::LooseEnds(loose_ends()?, is_due.then_some(brief)));
        };
        let project = Filter::in_project(&query.common.filter.naming, &target.project);
        let brief = Brief::gather(records, query, target, GIT_TIME)?;
        let hint = brief.is_empty().then(|| Hint::gather(records, &project)).transpose()?;
        Ok(Self::Brief(Box::new(brief), hint))
    }

    fn text(&self, voice: &Voice) -> String {
        match self {
            Self::Brief(brief, None) => brief.text(voice, brief.budget_for(voice)),
            Self::Brief(brief, Some(hint)) => {
                let text = brief.text(voice, brief.budget_for(voice) - HINT_BYTES - 1);
                format!("{text}\n{}", shorten(&hint.text(), HINT_BYTES))
            }
            Self::LooseEnds(loose_ends, None) => loose_ends.text(voice),
            Self::LooseEnds(loose_ends, Some(brief)) => {
                let story = brief.text(voice, brief.budget().min(voice.budget - LOOSE_ENDS_BYTES));
                let mut rest = *voice;
                rest.budget -= story.len() + 2;
                format!("{story}\n\n{}", loose_ends.text(&rest))
            }
        }
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum ResumeJson<'a, T> {
            Brief {
                #[serde(flatten)]
                brief: &'a Brief,
                range: Value,
                text: String,
            },
            LooseEnds(T),
        }
        match self {
            Self::Brief(brief, _) => ResumeJson::Brief {
                brief,
                range: when::range_json(voice.clock, brief.range),
                text: anstream::adapter::strip_str(&self.text(voice)).to_string(),
            },
            Self::LooseEnds(loose_ends, _) => ResumeJson::LooseEnds(loose_ends.json(voice)),
        }
    }
}

/// The checkout in which a turn ran, or its project if that is gone.
fn place_of(records: &Records, turn: &Event) -> Option<NamedProject> {
    let project = turn.project.clone()?;
    let root = turn.worktree.as_ref().map(Path::new).filter(|root| root.exists());
    Some(root.and_then(|root| records.target_at(root)).unwrap_or(NamedProject { project, checkout: None }))
}

/// Named from inside one of its checkouts, a project still means that checkout.
fn meant_target(records: &Records, named: Option<&NamedProject>) -> Option<NamedProject> {
    let here = records.target_at(&records.folder);
    let (Some(named), Some(here)) = (named, &here) else { return named.cloned().or(here) };
    let mut projects = records.projects();
    let root = here.checkout.as_ref().map(|checkout| checkout.root.to_string_lossy()).unwrap_or_default();
    let is_here = named.checkout.is_none()
        && (projects.is_called_here(&named.project, &records.folder)
            || projects.naming().selects(&named.project, &here.project, &root));
    Some(if is_here { here } else { named }.clone())
}
