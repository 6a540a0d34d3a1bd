//! One repository with all its worktrees: whether it has changed, and what is new if so.

use std::time::Duration;

use anyhow::{Context, Result};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::hints::{Hinted, Stamps};
use super::history::{FoundCommits, RefsAndReflogs};
use super::memory::{self, CommitMemory, Memory, key_of_path};
use super::vanished::VanishedWorktrees;
use super::worktree::FollowedWorktree;
use super::{actions, commits};
use crate::config::Config;
use crate::event::Change;
use crate::git::{Checkout, Git, reflog};
use crate::paths;
use crate::sources::{Skip, SkipList};
use crate::store::Store;

/// First sight walks the whole history, which takes a minute for a few million commits.
const DEADLINE: Duration = Duration::from_secs(300);
const IMPORT_DEADLINE: Duration = Duration::from_secs(3600);
const FIRST_SIGHT: SignedDuration = SignedDuration::from_hours(90 * 24);

pub struct Repository {
    pub checkout: Checkout,
    stamps: Stamps,
    worktrees: Vec<FollowedWorktree>,
    vanished: VanishedWorktrees,
}

impl Repository {
    pub fn new(checkout: Checkout) -> Self {
        Self {
            checkout,
            stamps: Stamps::default(),
            worktrees: Vec::new(),
            vanished: VanishedWorktrees::new(),
        }
    }

    /// Takes in what the file watcher saw, and returns whether Git has written here.
    pub(super) fn note(&mut self, seen: &Hinted) -> bool {
        for worktree in &mut self.worktrees {
            seen.paths.iter().for_each(|path| worktree.note_touched(path));
        }
        self.vanished.is_suspected |= seen.git_dirs.contains(&self.checkout.common_dir.join("worktrees"));
        seen.git_dirs.iter().any(|folder| folder.starts_with(&self.checkout.common_dir))
    }

    pub(super) fn needs_scan(&self) -> bool {
        self.worktrees.iter().any(FollowedWorktree::needs_status) || self.git_has_written()
    }

    pub(super) fn git_has_written(&self) -> bool {
        self.vanished.is_suspected
            || self.stamps.have_changed()
            || self.worktrees.iter().any(FollowedWorktree::has_changed)
    }

    /// Makes the next scan read everything, because the last one's changes were not stored.
    pub(super) fn start_over(&mut self) {
        *self = Self::new(self.checkout.clone());
    }

    /// Adds to `pass` what has happened since the last scan that was remembered. `with_edits` also asks about
    /// worktrees where only files were edited. A worktree that cannot be read is an error, but costs only its own state.
    pub fn scan(&mut self, pass: &mut Pass, with_edits: bool) -> Result<()> {
        let file = memory::file_name(&self.checkout.common_dir);
        let saved = pass.store.state::<Memory>(&file);
        // Without its memory the repository is read as at first sight. An unreadable file may be sound, and stays.
        let is_unreadable = saved.as_ref().is_err_and(|error| !error.is_damage());
        let before = saved.unwrap_or_default();
        let mut memory = before.clone();
        if self.git_has_written() {
            let outcome = self.read_history(&mut memory, pass).inspect_err(|_| self.start_over());
            outcome.with_context(|| paths::display(&self.checkout.root))?;
        }
        let mut outcome = Ok(());
        for worktree in &mut self.worktrees {
            let remembered = memory.checkouts.entry(key_of_path(&worktree.checkout.root)).or_default();
            match worktree.new_state(remembered, &*pass.skip, with_edits) {
                Ok(event) => pass.others.extend(event.map(Change::New)),
                Err(error) => outcome = Err(error.context(paths::display(&worktree.checkout.root))),
            }
        }
        if memory != before && !is_unreadable {
            pass.unsaved.push((file, memory));
        }
        outcome
    }

    /// Every commit of the user's in the repository's past.
    pub fn all_commits(&mut self, pass: &mut Pass) -> Result<Vec<Change>> {
        let remembered: Memory =
            pass.store.state(&memory::file_name(&self.checkout.common_dir)).unwrap_or_default();
        let commits =
            CommitMemory { first_commit: remembered.commits.first_commit, ..CommitMemory::default() };
        let mut memory = Memory { commits, ..Memory::default() };
        let read = self.read_files(&mut memory, &*pass.skip, Timestamp::MIN, IMPORT_DEADLINE)?;
        let authors = read.git.authors(&pass.extra_emails)?;
        let authors =
            authors.context("Git does not know you: run `git config --global user.email ADDRESS`")?;
        let found = FoundCommits::read(&read, &authors, Timestamp::MIN, &mut memory.commits)?;
        commits::changes(&read, &found, &*pass.skip)
    }

    /// Finds new commits and actions.
    fn read_history(&mut self, memory: &mut Memory, pass: &mut Pass) -> Result<()> {
        let now = Timestamp::now();
        let unread_since = memory.read_at.map(actions::unread_since);
        let read =
            self.read_files(memory, &*pass.skip, unread_since.unwrap_or(now - FIRST_SIGHT), DEADLINE)?;
        memory.read_at = Some(now);
        if let Some(authors) = read.git.authors(&pass.extra_emails)? {
            // If the clock was ahead at first sight, the limit moves back, or it would hide the commits that follow.
            let since = memory.commits.since.unwrap_or(Timestamp::MAX).min(now - FIRST_SIGHT);
            memory.commits.since = Some(since);
            let found = FoundCommits::read(&read, &authors, since, &mut memory.commits)?;
            pass.commits.extend(commits::changes(&read, &found, &*pass.skip)?);
        }
        pass.others.extend(actions::events(&read, unread_since).into_iter().map(Change::Seen));
        Ok(())
    }

    /// Lists the worktrees again, and reads the reflogs of those that have changed, the refs and the stashes.
    fn read_files(
        &mut self,
        memory: &mut Memory,
        skip: &dyn Skip,
        pushed_since: Timestamp,
        time: Duration,
    ) -> Result<RefsAndReflogs<'_>> {
        self.stamps = Stamps::of_repository(&self.checkout);
        let mut known = std::mem::take(&mut self.worktrees);
        let count_before = known.len();
        let mut known_memory = std::mem::take(&mut memory.checkouts);
        let mut head_moves = Vec::new();
        for checkout in self.checkout.worktrees().into_iter().filter(|it| !skip.checkout(&it.root)) {
            let key = key_of_path(&checkout.root);
            let remembered =
                memory.checkouts.entry(key).or_insert(known_memory.remove(&key).unwrap_or_default());
            let mut worktree = match known.iter().position(|worktree| worktree.checkout == checkout) {
                Some(at) => known.swap_remove(at),
                None => FollowedWorktree::new(checkout),
            };
            if worktree.has_changed() {
                head_moves.extend(worktree.read_head_moves(remembered, memory.read_at)?);
            }
            self.worktrees.push(worktree);
        }
        // Git writes a reflog before it moves the ref, so in this order the refs are never the older of the two.
        let git = Git::new(&self.checkout, time);
        let refs = git.refs()?;
        let stashes = git.reflogs(&[reflog::STASH])?;
        let settings = self.checkout.settings();
        self.worktrees.iter_mut().for_each(|worktree| worktree.take_refs(&refs, &settings, stashes.len()));
        let pushes = actions::pushes(&git, &refs, pushed_since)?;
        // A worktree that came and stayed explains what the watcher saw.
        self.vanished.is_suspected &= self.worktrees.len() <= count_before || !known.is_empty();
        let orphans = self.vanished.commits(&git, &head_moves, skip)?;
        // The worktrees that were not listed again have gone.
        let orphans_branch = known.into_iter().exactly_one().ok().and_then(|gone| gone.branch);
        let worktrees = &self.worktrees;
        Ok(RefsAndReflogs { git, refs, worktrees, head_moves, pushes, stashes, orphans, orphans_branch })
    }
}

/// One pass over some repositories: what their scans share, and what they have found.
pub struct Pass {
    /// The commits found so far, and their revisions. The caller takes these and records them.
    pub commits: Vec<Change>,
    /// The same for actions and states.
    pub others: Vec<Change>,
    /// By the name of its state file, how far each repository has been read.
    pub(super) unsaved: Vec<(String, Memory)>,
    store: Store,
    skip: SkipList,
    extra_emails: Vec<String>,
}

impl Pass {
    pub fn new(config: &Config, skip: SkipList) -> Self {
        Self {
            commits: Vec::new(),
            others: Vec::new(),
            unsaved: Vec::new(),
            store: Store::new(config),
            skip,
            extra_emails: config.settings.git_emails.clone(),
        }
    }

    /// What both have found, as if one had scanned the repositories of both.
    #[must_use]
    pub fn followed_by(mut self, later: Self) -> Self {
        self.commits.extend(later.commits);
        self.others.extend(later.others);
        self.unsaved.extend(later.unsaved);
        self
    }

    /// Call this once the changes are stored. Until then, another scan finds them again.
    pub fn remember(&mut self) -> Result<()> {
        for (file, memory) in std::mem::take(&mut self.unsaved) {
            self.store.lock(Store::PATIENCE)?.save_state_buffered(&file, &memory)?;
        }
        Ok(())
    }
}
