//! The lines about Git.

use super::{BriefLine, Rank, Section, Topic};
use crate::report::brief::git::{GitNow, StashName, UnpushedBranch};
use crate::report::describe::{LABEL_BYTES, NAME_BYTES, Tone, position};
use crate::report::{Voice, when};
use crate::text::{count, name_list};

/// Further names are a file list, which gets only the room that is left.
const NAMES_BYTES: usize = 200;
const LIST_BYTES: usize = 2 * NAMES_BYTES;
const SUBJECT_BYTES: usize = 60;
const ESSENTIAL_STASHES: usize = 2;

pub fn section(voice: &Voice, git: &GitNow) -> Section {
    let status = &git.status;
    let fact = |words: String| BriefLine::new(Rank::Essential, words, "");
    let list = |label: &str, paths: &[String], total: usize| {
        BriefLine::new(Rank::Essential, label, name_list(paths, total, NAMES_BYTES))
            .sized(LIST_BYTES..=LIST_BYTES)
    };
    let subject = git.head_subject.clone().unwrap_or_default();
    let mut lines = vec![BriefLine::new(Rank::Essential, position(voice, status), subject)];
    if let Some(operation) = &status.operation {
        let words = format!("a {} is in progress and was left open", voice.show(operation, LABEL_BYTES));
        lines.push(BriefLine { tone: Some(Tone::Failure), ..fact(words) });
    }
    let (conflicts, others) = status.changed.split_at(status.conflicts.min(status.changed.len()));
    if status.conflicts > 0 {
        lines.push(list("in conflict", conflicts, status.conflicts));
    }
    lines.push(match status.changed_count.saturating_sub(status.conflicts) {
        0 if status.conflicts > 0 => fact("nothing else uncommitted".to_owned()),
        0 => fact("nothing uncommitted".to_owned()),
        total => list("uncommitted", others, total),
    });
    if git.unpushed > 0 {
        // A single one is the head, whose subject is above.
        let listed = if git.unpushed > 1 { &git.unpushed_subjects[..] } else { &[] };
        let subjects: Vec<_> = listed.iter().map(|subject| voice.show(subject, SUBJECT_BYTES)).collect();
        lines.push(BriefLine::new(
            Rank::Essential,
            count(git.unpushed, "unpushed commit"),
            subjects.join("; "),
        ));
    }
    lines.extend(UnpushedBranch::words(&git.unpushed_branches, voice).map(fact));
    if status.behind > 0 {
        let upstream = voice.show(status.upstream.as_deref().unwrap_or("upstream"), NAME_BYTES);
        lines.push(fact(format!("{} behind {upstream}", count(status.behind, "commit"))));
    }
    if status.stashes > 0 {
        lines.push(fact(count(status.stashes, "stash")));
    }
    lines.extend(git.stash_names.iter().map(|stash| stash_line(voice, stash)));
    let heading = match git.as_of {
        Some(time) => format!("Git, as recorded {}", when::ago(voice.clock, time.as_millisecond())),
        None => "Git now".to_owned(),
    };
    Section::new(Topic::Git, heading, lines)
}

fn stash_line(voice: &Voice, stash: &StashName) -> BriefLine {
    let mut label =
        format!("stash@{{{}}}, {}", stash.number, when::ago(voice.clock, stash.time.as_millisecond()));
    if let Some(branch) = &stash.branch {
        label += &format!(", on {}", voice.show(branch, NAME_BYTES));
    }
    BriefLine::new(
        Rank::of_first(ESSENTIAL_STASHES, stash.number),
        label,
        stash.name.clone().unwrap_or_default(),
    )
}
