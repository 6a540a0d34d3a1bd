//! Finds the project of a title that names no folder, such as a browser's: by a remote's `owner/name`, or by a
//! ticket that one of the project's branches has.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::open_folders::OpenFolder;
use crate::event::TicketPattern;
use crate::git::{Checkout, Git};

/// A branch made just now should be found, but the repositories not be read for each title of an import.
const FRESH_FOR: Duration = Duration::from_secs(10);
const GIT_PATIENCE: Duration = Duration::from_secs(1);

/// The remotes and the branches of all known repositories.
#[derive(Default)]
pub(super) struct Pages {
    /// Each remote's `owner/name`, and its repository's folder.
    remotes: Option<(Vec<(String, PathBuf)>, Instant)>,
    branches: Option<(HashMap<String, Vec<TicketBranch>>, Instant)>,
    tickets: OnceLock<Option<TicketPattern>>,
}

struct TicketBranch {
    folder: PathBuf,
    name: String,
    is_local: bool,
}

/// What was `kept`, unless it is time to `read` it from the disk again.
fn current<T>(kept: &mut Option<(T, Instant)>, read: impl FnOnce() -> T) -> &T {
    kept.take_if(|(_, read_at)| read_at.elapsed() >= FRESH_FOR);
    &kept.get_or_insert_with(|| (read(), Instant::now())).0
}

impl Pages {
    /// The first of the folders that has a remote which the title names.
    pub fn by_remote<'a>(&mut self, title: &str, folders: &'a [OpenFolder]) -> Option<&'a OpenFolder> {
        if !title.contains('/') {
            return None;
        }
        // GitLab's titles write it as `Acme / API`.
        let title = title.to_lowercase().replace(" / ", "/");
        let remotes = current(&mut self.remotes, || remotes_of(folders));
        let named: Vec<_> = remotes.iter().filter(|(remote, _)| names_remote(&title, remote)).collect();
        folders.iter().find(|open| named.iter().any(|(_, folder)| *folder == open.folder))
    }

    /// The folders with a branch for a ticket in the title, each with that branch. Local branches come first.
    pub fn by_ticket<'a>(
        &mut self,
        title: &str,
        pattern: Option<&str>,
        folders: &'a [OpenFolder],
    ) -> Vec<(&'a OpenFolder, String)> {
        // Compiling the pattern is slow, and most titles have no number.
        if pattern.is_none() && !title.contains(|c: char| c.is_ascii_digit()) {
            return Vec::new();
        }
        let Some(tickets) = self.tickets.get_or_init(|| TicketPattern::new(pattern).ok()) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for ticket in tickets.in_text(title) {
            let by_ticket = current(&mut self.branches, || branches_by_ticket(tickets, folders));
            let Some(branches) = by_ticket.get(&ticket.name) else { continue };
            for open in folders {
                let own = branches.iter().filter(|branch| branch.folder == open.folder);
                found.extend(own.map(|branch| (!branch.is_local, open, branch.name.clone())));
            }
        }
        found.sort_by_key(|(is_remote, ..)| *is_remote);
        found.into_iter().map(|(_, open, branch)| (open, branch)).collect()
    }
}

fn remotes_of(folders: &[OpenFolder]) -> Vec<(String, PathBuf)> {
    let mut all = Vec::new();
    for checkout in folders.iter().filter_map(|open| Checkout::at(&open.folder)) {
        let names = checkout.remotes().into_iter().map(|(_, address)| address.owner_and_name());
        all.extend(names.filter(|name| name.contains('/')).map(|name| (name, checkout.root.clone())));
    }
    all
}

fn branches_by_ticket(tickets: &TicketPattern, folders: &[OpenFolder]) -> HashMap<String, Vec<TicketBranch>> {
    let mut by_ticket = HashMap::<String, Vec<TicketBranch>>::default();
    for checkout in folders.iter().filter_map(|open| Checkout::at(&open.folder)) {
        for (name, is_local) in branches_of(&checkout) {
            for ticket in tickets.in_branch(&name).into_iter().filter(|key| key.is_set_apart) {
                let branch = TicketBranch { folder: checkout.root.clone(), name: name.clone(), is_local };
                by_ticket.entry(ticket.name).or_default().push(branch);
            }
        }
    }
    by_ticket
}

/// Each branch's name, and whether it is local. Linked worktrees share the main checkout's.
fn branches_of(checkout: &Checkout) -> Vec<(String, bool)> {
    if checkout.is_linked() {
        return Vec::from_iter(checkout.branch().map(|name| (name, true)));
    }
    let refs = Git::new(checkout, GIT_PATIENCE).refs().unwrap_or_default();
    let local = refs.local.into_keys().map(|name| (name, true));
    let remote = refs.remote.into_keys().filter_map(|name| Some((name.split_once('/')?.1.to_owned(), false)));
    local.chain(remote).collect()
}

/// Whether a title in lower case holds `owner/name` whole: `acme/api` is not in `acme/api-docs`.
fn names_remote(title: &str, remote: &str) -> bool {
    let is_name_part = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    title.match_indices(remote).any(|(start, _)| {
        let after = &title[start + remote.len()..];
        let after = after.strip_prefix(".git").or(after.strip_prefix('.')).unwrap_or(after);
        !title[..start].ends_with(is_name_part) && !after.starts_with(is_name_part)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_is_named_only_whole() {
        for title in
            ["fix it · pull request #7 · acme/api", "acme/api: a server", "issues · acme/api · gitlab"]
        {
            assert!(names_remote(title, "acme/api"), "{title}");
        }
        for title in ["acme/api-docs", "not-acme/api", "acme/api.js", "acme api"] {
            assert!(!names_remote(title, "acme/api"), "{title}");
        }
    }
}
