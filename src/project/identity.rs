//! What a repository is known by, wherever it lies and whatever it is called: its origin and its first commit.
//!
//! Neither is enough alone. Many repositories have no origin, and all that began from one template share a first
//! commit. Git is asked for both once for each copy on the disk, and a copy is told by the time at which it was made.

use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::git::{Address, Checkout, Git, reflog};
use crate::lock::hold;
use crate::paths;
use crate::store::machines::OriginPrint;
use crate::text::hash;

/// A hook may be waiting. A history that is too long to walk in this time is known by its origin alone.
const GIT_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RepositoryIdentity {
    /// When `git init` or `git clone` made this copy.
    pub born: Option<Timestamp>,
    pub origin: Option<Remote>,
    /// The hash of the origin's address as the settings file spells it. While it stays, Git is not asked again.
    written_origin: Option<u64>,
    commit: Option<String>,
    pub is_clone: bool,
    /// Whether it has no commit yet, and so may still turn out to be any project.
    pub is_empty: bool,
    /// Whether Git was asked. Earlier versions did not ask, and kept the first commit that was checked out.
    is_examined: bool,
    /// Whether the reflog began in this very copy. That of a restored backup is older than its files.
    #[serde(skip)]
    began_here: bool,
}

/// Hashes of a remote's address, which may hold a login or a name that is to be forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remote {
    pub address: u64,
    /// This stays the same when the repository goes to another host, or the host is reached by an alias.
    pub owner_and_name: u64,
    /// See [`Address::group`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    group: Option<u64>,
    is_local: bool,
}

impl Remote {
    pub fn at(address: &Address) -> Self {
        let whole = match address {
            Address::Network { host, path } => format!("{host}/{path}"),
            Address::Local(path) => paths::key(path).into_owned(),
        };
        Self {
            address: hash(&whole),
            owner_and_name: hash(&address.owner_and_name()),
            group: address.group().map(|group| hash(&group)),
            is_local: matches!(address, Address::Local(_)),
        }
    }

    /// Whether both may lead to one repository, through a mirror or another name of its host.
    pub fn is_namesake(self, other: Self) -> bool {
        self.owner_and_name == other.owner_and_name
            && self.group.zip(other.group).is_none_or(|(ours, theirs)| ours == theirs)
    }

    pub fn fingerprint(self) -> OriginPrint {
        OriginPrint {
            address: self.address as u32,
            owner_and_name: self.owner_and_name as u32,
            group: self.group.map(|group| group as u32),
        }
    }

    fn written_in(checkout: &Checkout) -> Option<Self> {
        checkout.remotes().first().map(|(_, address)| Self::at(address))
    }

    fn is_folder(self, folder: &Path) -> bool {
        self == Self::at(&Address::Local(folder.to_owned()))
    }
}

impl RepositoryIdentity {
    /// A repository that is known only from a transcript.
    pub fn of_origin(origin: Remote) -> Self {
        Self { origin: Some(origin), ..Self::default() }
    }

    /// As much as Git's own files tell.
    pub fn read(checkout: &Checkout) -> Self {
        let born = birth_of(checkout);
        let origin = Remote::written_in(checkout);
        let reflog = Git::new(checkout, GIT_PATIENCE).reflogs(&[reflog::HEAD]).unwrap_or_default();
        let mut identity = Self { born, origin, is_clone: origin.is_some(), ..Self::default() };
        identity.written_origin = origin.map(|origin| origin.address);
        if let Some(first) = reflog.first() {
            let is_initial = first.message.starts_with("commit (initial)");
            identity.commit = is_initial.then(|| first.to.clone());
            identity.is_clone = first.message.starts_with("clone:");
            identity.began_here = (is_initial || identity.is_clone)
                && born.is_some_and(|born| born.as_second() <= first.time.as_second());
        }
        identity
    }

    /// The same with what only Git can tell.
    pub fn examine(checkout: &Checkout) -> Self {
        let read = Self::read(checkout);
        let git = Git::new(checkout, GIT_PATIENCE);
        let mut origin = git.origin();
        // A clone of a checkout on this disk comes from wherever that one came from.
        if let Some(Address::Local(source)) = &origin
            && let Some(source) = Checkout::at(source)
        {
            origin = Git::new(&source, GIT_PATIENCE).origin().or(origin);
        }
        let head = git.head();
        let is_empty = head.is_none();
        // A shallow clone's history only seems to begin where it was cut.
        let is_shallow = checkout.common_dir.join("shallow").exists();
        let commit = if is_shallow { None } else { head.and_then(|head| first_commit_of(checkout, head)) };
        let origin = origin.as_ref().map(Remote::at);
        Self { origin, commit: commit.or(read.commit.clone()), is_empty, is_examined: true, ..read }
    }

    pub fn first_commit(&self) -> Option<&str> {
        if self.is_examined || !self.is_clone { self.commit.as_deref() } else { None }
    }

    /// Whether its first commit was made in this very copy, which therefore continues no other.
    pub fn is_original(&self) -> bool {
        self.began_here && !self.is_clone
    }

    /// Whether this still describes the checkout. Every event pays for this check, which reads two small files.
    pub fn is_current(&self, checkout: &Checkout) -> bool {
        self.is_examined
            && self.born == birth_of(checkout)
            && self.written_origin == Remote::written_in(checkout).map(|origin| origin.address)
            && (!self.is_empty || Git::new(checkout, GIT_PATIENCE).head().is_none())
    }

    /// Whether this copy is no longer in `folder`.
    pub fn has_left(&self, folder: &Path) -> bool {
        repository_at(folder).is_none_or(|checkout| birth_of(&checkout) != self.born)
    }

    /// Whether the user has pointed this copy's origin away from the repository that it had, by the time of `now`.
    pub fn is_repointed(&self, now: &Self) -> bool {
        self.origin.is_some_and(|origin| {
            self.written_origin.or(Some(origin.address)) != now.written_origin
                && now.origin.is_none_or(|now| !now.is_namesake(origin))
        })
    }

    /// Whether `new`, in `new_folder`, is this repository, which was seen in `folder`.
    pub fn is_same_repository(&self, folder: &Path, new: &Self, new_folder: &Path) -> bool {
        let has_left = || self.has_left(folder);
        // Archives and some file systems keep only whole seconds, which two repositories can share.
        let is_telling = |born: Timestamp| born.subsec_nanosecond() != 0 || self.commit == new.commit;
        if self.born == new.born && self.born.is_some_and(is_telling) && has_left() {
            return true;
        }
        // This is `None` unless both first commits are known.
        let begin_alike = self.first_commit().zip(new.first_commit()).map(|(ours, theirs)| ours == theirs);
        let is_related = match (self.origin, new.origin) {
            (Some(ours), Some(theirs)) if ours.address == theirs.address && !ours.is_local => true,
            (Some(ours), Some(theirs)) => ours.is_namesake(theirs) && begin_alike != Some(false),
            (None, Some(theirs)) if theirs.is_folder(folder) && !has_left() => true,
            // This one may have been pushed somewhere since it was last seen.
            (None, Some(theirs)) => {
                begin_alike == Some(true) && !self.is_clone && (theirs.is_local || has_left())
            }
            (Some(ours), None) => ours.is_folder(new_folder) && begin_alike != Some(false),
            // Only a backup that takes the place of its original is known by the first commit alone.
            (None, None) => begin_alike == Some(true) && !new.began_here && has_left(),
        };
        let starts_afresh = || new.is_original() && self.born.is_some() && self.born < new.born && has_left();
        // One that has no commit yet may be this very clone, seen while it was being made.
        is_related && !self.is_empty && !starts_afresh()
    }
}

/// The repository whose main folder is `folder`, which may be a bare one.
pub fn repository_at(folder: &Path) -> Option<Checkout> {
    Checkout::at(folder).or_else(|| {
        let git_dir =
            [folder.join(".bare"), folder.to_owned()].into_iter().find(|dir| dir.join("HEAD").is_file())?;
        Some(Checkout { root: folder.to_owned(), common_dir: git_dir.clone(), git_dir })
    })
}

/// The last walk is not repeated, also if it ran out of time. Questions save no project, so a server in one that is not
/// recorded meets it anew at every call, and a walk through 60,000 commits takes 0.2 s.
fn first_commit_of(checkout: &Checkout, head: String) -> Option<String> {
    static LAST: Mutex<Option<(String, Option<String>)>> = Mutex::new(None);
    if let Some((_, first)) = hold(&LAST).as_ref().filter(|(walked, _)| *walked == head) {
        return first.clone();
    }
    let first = Git::new(checkout, GIT_PATIENCE).first_commit(&head).ok();
    *hold(&LAST) = Some((head, first.clone()));
    first
}

/// Git writes `description` once. Its time survives a move to another disk, which an inode does not.
fn birth_of(checkout: &Checkout) -> Option<Timestamp> {
    let described = fs::metadata(checkout.common_dir.join("description")).and_then(|file| file.modified());
    let time = described.or_else(|_| fs::metadata(&checkout.common_dir)?.created());
    time.ok()?.try_into().ok()
}
