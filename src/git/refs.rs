//! Where the branches stand. The usual format is read from its files, since starting Git costs ten times as much.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::files::{self, is_hash};
use super::{Checkout, Git};

pub const LOCAL: &str = "refs/heads/";
pub const REMOTE: &str = "refs/remotes/";
const MAX_PACKED_BYTES: u64 = 256 << 20;

/// The tips of branches by their short names, such as `main` and `origin/main`.
#[derive(Default)]
pub struct Refs {
    pub local: BTreeMap<String, String>,
    pub remote: BTreeMap<String, String>,
}

impl Refs {
    /// `fix` for `refs/remotes/origin/fix`.
    pub fn branch_of_remote(name: &str) -> Option<&str> {
        Some(name.strip_prefix(REMOTE)?.split_once('/')?.1)
    }

    /// The tips of the remote branches that have no local one of the same name, such as those pushed and deleted.
    pub fn only_remote(&self) -> impl Iterator<Item = &String> {
        let is_local =
            |name: &str| name.split_once('/').is_some_and(|(_, branch)| self.local.contains_key(branch));
        self.remote.iter().filter(move |(name, _)| !is_local(name)).map(|(_, tip)| tip)
    }

    /// Takes lines of a hash and a full name. Of two tips for one name, the first stays.
    fn add_listing(&mut self, listing: &str) {
        for (hash, name) in listing.lines().filter_map(|line| line.split_once(' ')) {
            self.add(name, hash);
        }
    }

    fn add(&mut self, name: &str, hash: &str) {
        let (branches, short) = match (name.strip_prefix(LOCAL), name.strip_prefix(REMOTE)) {
            (Some(short), _) => (&mut self.local, short),
            (_, Some(short)) => (&mut self.remote, short),
            _ => return,
        };
        if is_hash(hash) {
            branches.entry(short.to_owned()).or_insert_with(|| hash.to_owned());
        }
    }

    fn add_loose(&mut self, git_dir: &Path, prefix: &str) {
        for entry in fs::read_dir(git_dir.join(prefix)).into_iter().flatten().flatten() {
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.add_loose(git_dir, &(name + "/"));
            } else if !name.ends_with(".lock") {
                self.add(&name, &files::text(&entry.path()).unwrap_or_default());
            }
        }
    }
}

impl Checkout {
    /// The reftable format is binary, so there Git is asked for refs and reflogs.
    pub fn has_reftable(&self) -> bool {
        self.common_dir.join("reftable").is_dir()
    }

    /// The current branch, also while it is being rebased. `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        let branch_in = |file: &str| {
            let text = files::text(&self.git_dir.join(file))?;
            Some(text.trim_start_matches("ref: ").strip_prefix(LOCAL)?.to_owned())
        };
        let current = match branch_in("HEAD") {
            // The reftable format leaves this placeholder.
            Some(branch) if branch == ".invalid" => {
                Git::new(self, Duration::from_secs(1)).line(&["symbolic-ref", "-q", "--short", "HEAD"]).ok()
            }
            branch => branch,
        };
        current
            .or_else(|| branch_in("rebase-merge/head-name"))
            .or_else(|| branch_in("rebase-apply/head-name"))
    }

    /// The merge, rebase or the like that was left open.
    pub fn open_operation(&self) -> Option<&'static str> {
        // Two of the signs are refs, which have no files in the reftable format.
        let ask = || {
            let signs = "CHERRY_PICK_HEAD picking\nREVERT_HEAD reverting\n";
            Git::new(self, Duration::from_secs(1)).run(&["cat-file", "--batch-check=%(rest)"], signs)
        };
        let found = if self.has_reftable() { ask().unwrap_or_default() } else { String::new() };
        // Between the commits of a series, only the list of what is left tells of it.
        let left = files::text(&self.git_dir.join("sequencer/todo")).unwrap_or_default();
        let has = |file: &str| self.git_dir.join(file).exists();
        let signs = [
            (has("rebase-apply/applying"), "am"),
            (has("rebase-merge") || has("rebase-apply"), "rebase"),
            (has("MERGE_HEAD"), "merge"),
            (has("CHERRY_PICK_HEAD") || found.contains("picking") || left.starts_with("pick"), "cherry-pick"),
            (has("REVERT_HEAD") || found.contains("reverting") || left.starts_with("revert"), "revert"),
            (has("BISECT_LOG"), "bisect"),
        ];
        signs.into_iter().find_map(|(is_open, operation)| is_open.then_some(operation))
    }
}

impl Git<'_> {
    pub fn refs(&self) -> Result<Refs> {
        let mut refs = Refs::default();
        if self.checkout.has_reftable() {
            let args = ["for-each-ref", "--format=%(objectname) %(refname)", LOCAL, REMOTE];
            refs.add_listing(&self.run(&args, "")?);
            return Ok(refs);
        }
        // Git packs a ref before it deletes its loose file, so in this order none is missed.
        let git_dir = &self.checkout.common_dir;
        refs.add_loose(git_dir, LOCAL);
        refs.add_loose(git_dir, REMOTE);
        refs.add_listing(&files::lossy_text(&git_dir.join("packed-refs"), MAX_PACKED_BYTES));
        Ok(refs)
    }

    /// The commit that is checked out. `None` before the first.
    pub fn head(&self) -> Option<String> {
        if self.checkout.has_reftable() {
            return self.line(&["rev-parse", "-q", "--verify", "HEAD"]).ok();
        }
        let head = files::text(&self.checkout.git_dir.join("HEAD"))?;
        match head.strip_prefix("ref: ") {
            Some(name) => self.refs().ok()?.local.remove(name.strip_prefix(LOCAL)?),
            None => is_hash(&head).then_some(head),
        }
    }
}
