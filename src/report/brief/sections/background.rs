//! The lists around the brief's core: matches for a query, other worktrees, files and recent activity.

use std::collections::HashSet;
use std::path::Path;

use super::{BriefLine, MOST_BYTES, Rank, Section, Topic};
use crate::checks::{self, Purpose};
use crate::event::details::Exit;
use crate::event::{Event, Kind};
use crate::paths;
use crate::query::Words;
use crate::query::files::File;
use crate::report::brief::{Brief, Sibling};
use crate::report::describe::{QUERY_BYTES, describe};
use crate::report::events::fold;
use crate::report::recall::passage;
use crate::report::{Voice, when};

const MOST_RECENT_LINES: usize = 100;
const USEFUL_MATCHES: usize = 12;
const USEFUL_WORKTREES: usize = 3;
/// A few commits say where things stand; the rest is what `git log` is for.
const TELLING_COMMITS: usize = 3;
const MISDATED_BYTES: usize = 700;

pub fn matches(voice: &Voice, brief: &Brief) -> Option<Section> {
    let found = &brief.matches;
    let heading = format!("Matching \"{}\"", voice.show(found.query.as_ref()?, QUERY_BYTES));
    let mut lines = Vec::new();
    for hit in &found.ranked.hits {
        let moment = when::moment(voice.clock, hit.event.millis());
        let label = format!("{moment}, {}", describe(voice, &hit.event).label);
        let passage = passage(voice, hit, &found.ranked.marker, MOST_BYTES);
        lines.push(BriefLine::new(Rank::Useful, label, passage).of(&hit.event));
    }
    lines.extend(folded(voice, &found.exact, Rank::Filler));
    lines.iter_mut().take(USEFUL_MATCHES).for_each(|line| line.rank = Rank::Useful);
    if lines.is_empty() {
        lines.push(BriefLine::new(Rank::Essential, "nothing", ""));
    }
    Some(Section::new(Topic::Matches, heading, lines))
}

pub fn misdated(voice: &Voice, brief: &Brief) -> Section {
    let mut lines = folded(voice, &brief.misdated, Rank::Useful);
    lines.iter_mut().for_each(|line| line.most_bytes = MISDATED_BYTES);
    Section::new(Topic::Misdated, "Dated in the future by a wrong clock, so of unknown age", lines)
}

pub fn worktrees(brief: &Brief) -> Section {
    let line = |(index, sibling): (usize, &Sibling)| {
        let branch = sibling.branch.as_ref().map_or("detached".to_owned(), |branch| format!("on {branch}"));
        let rank = if index < USEFUL_WORKTREES { Rank::Useful } else { Rank::Filler };
        BriefLine::new(rank, "", format!("{}, {branch}", paths::display(&sibling.worktree)))
    };
    Section::new(Topic::Worktrees, "Other worktrees", brief.siblings.iter().enumerate().map(line).collect())
}

pub fn files(brief: &Brief) -> Section {
    let line = |file: &File| {
        BriefLine::new(Rank::Filler, "", format!("{} ×{}", brief.path_inside(&file.path), file.events))
    };
    Section::new(Topic::Files, "Files most worked on", brief.files.iter().map(line).collect())
}

pub fn recent(voice: &Voice, brief: &Brief) -> Section {
    Section::new(Topic::Recent, "Recent activity", folded(voice, &untold(brief), Rank::Filler))
}

/// The recent events that no other section tells.
fn untold(brief: &Brief) -> Vec<Event> {
    let told = brief.commits.iter().chain(&brief.notes).chain(brief.matches.events());
    let told: HashSet<_> = told.map(|event| &event.id).collect();
    let changes = brief.recent.iter().filter(|event| event.kind() == Kind::FileChange);
    let saved: HashSet<_> =
        changes.filter_map(|event| Some(paths::name(Path::new(event.path.as_ref()?)))).collect();
    let mut commands = HashSet::new();
    let mut has_agents_check = false;
    let mut commits = brief.commits.len();
    let mut untold = Vec::new();
    for event in brief.recent.iter().filter(|event| !told.contains(&event.id)) {
        let text = event.text();
        let is_untold = match event.kind() {
            // Only the latest run counts, and only if it passed: failures have their own lines.
            Kind::Command => {
                commands.insert(text)
                    && matches!(event.exit(), None | Some(Exit::Passed))
                    && checks::purpose(text) != Purpose::Lookup
                    && !text.starts_with("office-recorder ")
            }
            // An agent runs checks by the dozen. The last one says whether it left them green.
            Kind::AgentCommand => {
                commands.insert(text);
                !std::mem::replace(&mut has_agents_check, true) && event.exit() == Some(Exit::Passed)
            }
            Kind::GitCommit => {
                commits += 1;
                commits <= TELLING_COMMITS
            }
            Kind::AgentTurn => false,
            // An editor's title only repeats the file that was saved in it.
            Kind::WindowFocus => !saved.iter().any(|name| text.contains(&**name)),
            _ => true,
        };
        untold.extend(is_untold.then(|| event.clone()));
    }
    untold
}

fn folded(voice: &Voice, events: &[Event], rank: Rank) -> Vec<BriefLine> {
    let mut lines = Vec::new();
    for folded in fold(voice, events, &Words::default(), usize::MAX).0.iter().take(MOST_RECENT_LINES) {
        let has_passed =
            folded.latest.kind() == Kind::AgentCommand && folded.latest.exit() == Some(Exit::Passed);
        let what = if has_passed { "passed for an agent" } else { &folded.description.label };
        let label = format!("{}, {what}", when::moment(voice.clock, folded.latest.millis()));
        let rank = if has_passed { Rank::Useful } else { rank };
        lines.push(BriefLine::new(rank, label, folded.text()).of(folded.latest));
    }
    lines
}
