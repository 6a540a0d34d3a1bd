//! Hooks that are in place and still tell nothing: the client does not trust them, or its transcripts have changed.

use super::Finding;
use crate::setup::{SetupStep, hooks};
use crate::sources::agent::Bookmark;
use crate::store::Store;
use crate::{clients, paths};

/// Looks at each client's latest session, so that the finding goes once a newer one makes sense.
pub fn examine_transcripts(store: &Store) -> Vec<Finding> {
    let bookmarks = Bookmark::all(store);
    let mut findings = Vec::new();
    for client in clients::ALL {
        let mut sessions =
            bookmarks.iter().map(|(_, bookmark)| bookmark).filter(|bookmark| bookmark.agent == client.name);
        let latest = sessions.find(|bookmark| bookmark.has_been_read());
        if let Some(transcript) =
            latest.filter(|latest| latest.is_unrecognised).and_then(|it| it.transcript.as_ref())
        {
            let detail = format!(
                "its transcripts have stopped making sense, so its commands, edits and to-dos are not recorded: {}",
                paths::display(transcript)
            );
            let fix = "update Office Recorder, and report the client's version if that does not help";
            findings.push(Finding::note(client.name, detail, fix));
        }
    }
    findings
}

pub fn untrusted_hooks(step: &SetupStep) -> Option<Finding> {
    let review = hooks::review(step).filter(|review| (review.is_done)() == Some(false))?;
    let detail =
        format!("{} has not trusted the hooks in {}, so it runs none of them", review.title, step.place());
    Some(Finding::note(step.owner, detail, review.steps))
}
