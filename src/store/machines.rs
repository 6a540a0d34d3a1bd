//! How machines agree on projects. Each gives its own labels, so an event also names its repository, by a fingerprint,
//! and another machine's events are read under the label that their repository has here.

use std::fmt;
use std::path::Path;

use super::Labels;
use crate::event::Event;
use crate::paths;
use crate::text::{fold, same_name};

/// Short hashes of what a project is known by. It is written as five hexadecimal numbers with `-` between them, of
/// which an unknown one is left empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    origin: Option<OriginPrint>,
    first_commit: Option<u32>,
    /// Of the folder's name with its parent's.
    folder: u32,
}

/// The hashes of an origin. The whole address is not enough, since each machine may reach the host by its own alias.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OriginPrint {
    pub address: u32,
    pub owner_and_name: u32,
    pub group: Option<u32>,
}

impl Fingerprint {
    pub fn new(origin: Option<OriginPrint>, first_commit: Option<&str>, folder: &Path) -> Self {
        let hash = |text: &str| crate::text::hash(text) as u32;
        let parent = paths::name(folder.parent().unwrap_or(Path::new("")));
        Self {
            origin,
            first_commit: first_commit.map(hash),
            folder: hash(&fold(&format!("{parent}/{}", paths::name(folder)))),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let hashes: Vec<_> = text.split('-').map(|hash| u32::from_str_radix(hash, 16).ok()).collect();
        let [address, group, owner_and_name, first_commit, folder] = hashes[..] else { return None };
        let origin = address.zip(owner_and_name);
        let origin = origin.map(|(address, owner_and_name)| OriginPrint { address, owner_and_name, group });
        Some(Self { origin, first_commit, folder: folder? })
    }

    /// Which of origin, first commit and folder agree, if that makes them one project. More agreement sorts higher.
    fn agreement(self, other: Self) -> Option<[bool; 3]> {
        let differ = |ours: Option<u32>, theirs: Option<u32>| ours.zip(theirs).is_some_and(|(a, b)| a != b);
        let begin_alike = self.first_commit.is_some() && self.first_commit == other.first_commit;
        let begin_apart = differ(self.first_commit, other.first_commit);
        let folder = self.folder == other.folder;
        let is_one = match (self.origin, other.origin) {
            (Some(ours), Some(theirs)) => {
                let is_namesake =
                    ours.owner_and_name == theirs.owner_and_name && !differ(ours.group, theirs.group);
                ours.address == theirs.address || is_namesake && !begin_apart
            }
            (None, None) => begin_alike || folder && !begin_apart,
            _ => begin_alike,
        };
        is_one.then_some([self.origin.is_some() && other.origin.is_some(), begin_alike, folder])
    }

    fn is_repository(self) -> bool {
        self.origin.is_some() || self.first_commit.is_some()
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let origin =
            self.origin.map(|origin| [Some(origin.address), origin.group, Some(origin.owner_and_name)]);
        for hash in origin.unwrap_or_default().into_iter().chain([self.first_commit]) {
            hash.iter().try_for_each(|hash| write!(f, "{hash:08x}"))?;
            f.write_str("-")?;
        }
        write!(f, "{:08x}", self.folder)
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
