//! Where Claude Code keeps its subagents' transcripts: `<session>/subagents/agent-<id>.jsonl`, or in older versions
//! beside the session's own.

use std::path::{Path, PathBuf};

use crate::clients::Subagent;
use crate::clients::json::{self, first_text};

const PREFIX: &str = "agent-";

pub fn is_transcript(file: &Path) -> bool {
    id_in(file).is_some()
}

/// `known` has the ids that the session's records have named.
pub fn of(session: &Path, known: &[String]) -> Vec<Subagent> {
    let beside = known.iter().map(|id| session.with_file_name(format!("{PREFIX}{id}.jsonl")));
    // A workflow's subagents are in folders below.
    let below = ignore::WalkBuilder::new(session.with_extension("").join("subagents"))
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    let subagent = |file: PathBuf| {
        let name = id_in(&file)?.to_owned();
        // The client's own errands, such as a compaction, have a label in their id and no description.
        let is_errand = name.contains('-') && description_of(&file).is_none();
        (!is_errand && file.is_file()).then(|| Subagent { name, file, session: String::new() })
    };
    beside.chain(below.flatten().map(ignore::DirEntry::into_path)).filter_map(subagent).collect()
}

/// What the session called the subagent whose transcript this is. Older versions do not say.
pub fn name_of(file: &Path) -> Option<String> {
    let description = json::parse(&std::fs::read(description_of(file)?).ok()?)?;
    Some(first_text(&description, &["name", "description", "agentType"]).to_owned())
}

fn description_of(file: &Path) -> Option<PathBuf> {
    Some(file.with_extension("meta.json")).filter(|description| description.is_file())
}

fn id_in(file: &Path) -> Option<&str> {
    file.file_name()?.to_str()?.strip_prefix(PREFIX)?.strip_suffix(".jsonl")
}
