//! `reclaim_context` and `resume`: a project's brief, or outside any project the loose ends.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::brief::{Brief, BriefQuery, GIT_TIME};
use super::hints::Hint;
use super::loose_ends::LooseEnds;
use super::{REPLY_BYTES, Records, Report, Target, Voice, when};
use crate::query::Filter;
use crate::text::shorten;

const HINT_BYTES: usize = 400;

pub enum Resume {
    Brief(Box<Brief>, Option<Hint>),
    /// Outside any project.
    LooseEnds(LooseEnds),
}

impl Report for Resume {
    type Query = BriefQuery;

    fn gather(records: &Records, query: &BriefQuery) -> Result<Self> {
        let Some(target) = meant_target(records, query.common.target.as_ref()) else {
            return Ok(Self::LooseEnds(LooseEnds::gather(records, &())?));
        };
        let project = Filter::in_project(&query.common.filter.naming, &target.project);
        let brief = Brief::gather(records, query, target, GIT_TIME)?;
        let hint = brief.is_empty().then(|| Hint::gather(records, &project)).transpose()?;
        Ok(Self::Brief(Box::new(brief), hint))
    }

    fn text(&self, voice: &Voice) -> String {
        match self {
            Self::Brief(brief, None) => brief.text(voice, REPLY_BYTES),
            Self::Brief(brief, Some(hint)) => {
                let text = brief.text(voice, REPLY_BYTES - HINT_BYTES - 1);
                format!("{text}\n{}", shorten(&hint.text(voice), HINT_BYTES))
            }
            Self::LooseEnds(loose_ends) => loose_ends.text(voice),
        }
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Json<'a, T> {
            Brief {
                #[serde(flatten)]
                brief: &'a Brief,
                range: Value,
                text: String,
            },
            LooseEnds(T),
        }
        match self {
            Self::Brief(brief, _) => Json::Brief {
                brief,
                range: when::range_json(voice.clock, brief.range),
                text: anstream::adapter::strip_str(&self.text(voice)).to_string(),
            },
            Self::LooseEnds(loose_ends) => Json::LooseEnds(loose_ends.json(voice)),
        }
    }
}

/// Named from inside one of its checkouts, a project still means that checkout.
fn meant_target(records: &Records, named: Option<&Target>) -> Option<Target> {
    let here = records.target_at(&records.folder);
    let (Some(named), Some(here)) = (named, &here) else { return named.cloned().or(here) };
    let mut projects = records.projects();
    let root = here.checkout.as_ref().map(|checkout| checkout.root.to_string_lossy()).unwrap_or_default();
    let is_here = named.checkout.is_none()
        && (projects.is_called_here(&named.project, &records.folder)
            || projects.naming().selects(&named.project, &here.project, &root));
    Some(if is_here { here } else { named }.clone())
}
