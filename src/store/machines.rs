//! How machines agree on projects. Each gives its own labels, so an event also names its repository, by a fingerprint,
//! and another machine's events are read under the label that their repository has here.

use std::fmt;
use std::path::Path;

use twox_hash::XxHash3_64;

use super::Labels;
use crate::event::Event;
use crate::paths;
use crate::text::{fold, same_name};

/// Short hashes of what a project is known by. It is written as three hexadecimal numbers with `-` between them, of
/// which an unknown one is left empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    /// Of the origin's `owner/name`, since each machine may reach the host by its own alias.
    origin: Option<u32>,
    first_commit: Option<u32>,
    /// Of the folder's name with its parent's.
    folder: u32,
}

impl Fingerprint {
    /// Takes the hash of the origin's `owner/name`.
    pub fn new(origin: Option<u64>, first_commit: Option<&str>, folder: &Path) -> Self {
        let hash = |text: &str| XxHash3_64::oneshot(text.as_bytes()) as u32;
        let parent = paths::name(folder.parent().unwrap_or(Path::new("")));
        Self {
            origin: origin.map(|origin| origin as u32),
            first_commit: first_commit.map(hash),
            folder: hash(&fold(&format!("{parent}/{}", paths::name(folder)))),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut hashes = text.split('-').map(|hash| u32::from_str_radix(hash, 16).ok());
        Some(Self { origin: hashes.next()?, first_commit: hashes.next()?, folder: hashes.next()?? })
    }

    /// Which of origin, first commit and folder agree, if that makes them one project. More agreement sorts higher.
    fn agreement(self, other: Self) -> Option<[bool; 3]> {
        let origin = self.origin.is_some() && self.origin == other.origin;
        let first_commit = self.first_commit.is_some() && self.first_commit == other.first_commit;
        let folder = self.folder == other.folder;
        let is_one = match (self.origin, other.origin) {
            (Some(_), Some(_)) => origin,
            (None, None) => first_commit || folder,
            _ => first_commit,
        };
        is_one.then_some([origin, first_commit, folder])
    }

    fn is_repository(self) -> bool {
        self.origin.is_some() || self.first_commit.is_some()
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let hex = |hash: Option<u32>| hash.map(|hash| format!("{hash:08x}")).unwrap_or_default();
        write!(f, "{}-{}-{:08x}", hex(self.origin), hex(self.first_commit), self.folder)
    }
}

/// A project of this machine.
#[derive(PartialEq, Eq)]
pub struct LocalProject {
    pub label: String,
    pub fingerprint: Fingerprint,
    /// Those that it had under earlier origins. One may be a template's, so they count only together with the label.
    pub earlier: Vec<Fingerprint>,
}

/// This machine's projects, against which the events of others are read.
#[derive(Default, PartialEq, Eq)]
pub struct LocalProjects(pub Vec<LocalProject>);

impl LocalProjects {
    /// The label under which another machine's events are read here. `None` leaves them their own.
    pub(super) fn label_for(&self, labels: &Labels) -> Option<String> {
        let theirs = Fingerprint::parse(labels.repository)?;
        let mut best = None;
        let mut is_taken = false;
        for local in &self.0 {
            let has_the_label = same_name(&local.label, labels.project);
            let earlier = if has_the_label { &local.earlier[..] } else { &[] };
            let agreements =
                earlier.iter().chain([&local.fingerprint]).filter_map(|own| own.agreement(theirs));
            best = best.max(agreements.max().map(|agreement| (agreement, has_the_label, &local.label)));
            is_taken |= has_the_label && local.fingerprint.is_repository() && theirs.is_repository();
        }
        match best {
            Some((.., local)) => Some(local.clone()),
            None => is_taken.then(|| format!("{}@{}", labels.project, labels.machine)),
        }
    }

    /// Takes an event of another machine.
    pub fn relabel(&self, event: &mut Event) {
        if let Some(label) = self.label_for(&Labels::of(event)) {
            event.project = Some(label);
        }
    }
}
