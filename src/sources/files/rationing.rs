//! How many of Linux's watches we may hold, and which folders get them when there are too few for all.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::inotify::{self, AMPLE_WATCHES};
use super::tree::{Tree, Walk};
use super::watcher::Watches;
use crate::event::{Event, Kind};
use crate::git::Checkout;
use crate::paths;
use crate::sources::git::Hints;

/// While watches are scarce, they are counted this often. The pause grows with their number, as the work does.
const SHORTEST_PAUSE: Duration = Duration::from_secs(3);
const PAUSE_PER_WATCH: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const PAUSE_WITH_PLENTY: Duration = Duration::from_secs(600);
const PLACES_NAMED: usize = 5;

/// Folders get their watches by *place*: the checkout that they are in, or else a folder directly below a root.
#[derive(Default)]
pub struct Rationing {
    roots: Vec<PathBuf>,
    started: Timestamp,
    /// By place, the last edit that we saw.
    edited: HashMap<PathBuf, Timestamp>,
    most_held_by_others: usize,
    /// When the watches were last given out, and how long that stands if they are scarce.
    last_review: Option<(Instant, Duration)>,
    is_scarce: bool,
    /// What is not watched, and what to do about it.
    pub shortage: Option<String>,
}

/// A place, with the folders that need a watch in the order in which they get one.
type PlaceAndFolders<'a> = (&'a Path, Vec<&'a Path>);

impl Rationing {
    /// Sets the first share of `watches`.
    pub fn new(roots: &[PathBuf], watches: &mut Watches) -> Self {
        let mut rationing = Self { roots: roots.to_vec(), started: Timestamp::now(), ..Self::default() };
        if let Some(limit) = inotify::watch_limit() {
            watches.share = rationing.share(limit, inotify::watches_in_use());
        }
        rationing
    }

    /// A burst is a program's doing, and does not make a place busy.
    pub fn note_edits(&mut self, events: &[Event], tree: &Tree) {
        for event in events.iter().filter(|event| event.kind() == Kind::FileChange) {
            if let Some(folder) = event.path.as_deref().and_then(|path| Path::new(path).parent()) {
                self.edited.insert(self.place_of(folder, tree).to_owned(), event.time());
            }
        }
    }

    /// When it is time, counts what others hold and gives out our share afresh.
    pub fn review(&mut self, tree: &mut Tree, hints: &Hints) {
        let is_scarce = self.is_scarce || tree.watches.is_running_low();
        let is_due = self.last_review.is_none_or(|(last, pause)| {
            tree.watches.was_refused || last.elapsed() >= if is_scarce { pause } else { PAUSE_WITH_PLENTY }
        });
        let Some(limit) = is_due.then(inotify::watch_limit).flatten() else { return };
        let mut others = inotify::watches_in_use().saturating_sub(tree.watches.count());
        let mut gained = Vec::new();
        loop {
            // A refusal shows that others hold all the rest, also where we cannot see them.
            if std::mem::take(&mut tree.watches.was_refused) {
                others = limit.saturating_sub(tree.watches.count());
            }
            tree.watches.share = self.share(limit, others);
            gained.extend(self.give_out(tree, limit));
            if !tree.watches.was_refused {
                break;
            }
        }
        catch_up(&gained, tree, hints);
        self.edited.retain(|place, _| tree.has_folder(place));
        self.is_scarce = self.shortage.is_some() || others > limit / 2;
        let pause = SHORTEST_PAUSE + PAUSE_PER_WATCH * (others + tree.folder_count()) as u32;
        self.last_review = Some((Instant::now(), pause.min(LONGEST_PAUSE)));
    }

    /// We never hold more watches than we leave free. Those that others have freed count as still theirs, since an
    /// editor that was closed will be opened again. But one that once took them all does not stop us for good.
    fn share(&mut self, limit: usize, others: usize) -> usize {
        self.most_held_by_others = self.most_held_by_others.max(others);
        let half_of_rest = |taken: usize| limit.saturating_sub(taken) / 2;
        half_of_rest(self.most_held_by_others).max(limit / 10).min(half_of_rest(others))
    }

    /// Moves the watches to where they are needed most. Returns the folders that had none.
    fn give_out(&mut self, tree: &mut Tree, limit: usize) -> Vec<PathBuf> {
        let share = tree.watches.share;
        let needed = tree.folders_to_watch().count();
        let mut kept: Vec<_> = tree.folders_to_watch().collect();
        let mut dropped = Vec::new();
        self.shortage = None;
        if needed > share {
            let places = self.places(tree);
            let sizes: Vec<_> = places.iter().map(|(_, folders)| folders.len()).collect();
            let mut short = Vec::new();
            kept.clear();
            // A tenth stays in hand for the folders that are made before the next review.
            for ((place, folders), granted) in places.iter().zip(grants(&sizes, share - share / 10)) {
                kept.extend(&folders[..granted]);
                dropped.extend(&folders[granted..]);
                if granted < folders.len() {
                    short.push(*place);
                }
            }
            self.shortage = Some(describe_shortage(short, (2 * limit).max(4 * needed.next_power_of_two())));
        }
        let only = |folders: Vec<&Path>, is_held: bool| -> Vec<PathBuf> {
            folders.into_iter().filter(|folder| tree.watches.has(folder) == is_held).map(Into::into).collect()
        };
        let (gained, lost) = (only(kept, false), only(dropped, true));
        lost.iter().for_each(|folder| tree.watches.remove(folder));
        tree.watches.add(&gained);
        gained
    }

    /// The busiest place comes first. Before it come the roots and the folders that lead to checkouts, in which
    /// new checkouts appear.
    fn places<'a>(&self, tree: &'a Tree) -> Vec<PlaceAndFolders<'a>> {
        let checkouts: HashMap<_, _> =
            tree.checkouts.all().map(|checkout| (&*checkout.root, checkout)).collect();
        let mut owners: HashMap<_, _> = checkouts.values().map(|it| (&*it.common_dir, &*it.root)).collect();
        owners.extend(checkouts.values().map(|it| (&*it.git_dir, &*it.root)));
        let leading: HashSet<_> = checkouts.keys().flat_map(|root| root.ancestors().skip(1)).collect();

        let mut by_place = HashMap::<_, Vec<_>>::default();
        for folder in tree.folders_to_watch() {
            let owner = folder.ancestors().find_map(|git_dir| owners.get(git_dir).copied());
            let mut place = owner.unwrap_or_else(|| self.place_of(folder, tree));
            if leading.contains(folder) && !checkouts.contains_key(place) {
                place = self.root_of(folder).unwrap_or(place);
            }
            by_place.entry(place).or_default().push(folder);
        }
        let mut places = Vec::from_iter(by_place);
        for (_, folders) in &mut places {
            // Without a watch on its Git folder, what Git writes in a checkout would count as edits.
            folders.sort_by_cached_key(|&folder| {
                (!tree.checkouts.is_git_folder(folder), folder.components().count(), folder)
            });
        }
        places.sort_by_cached_key(|&(place, _)| {
            let checkout = checkouts.get(place).copied();
            let is_plain_root = checkout.is_none() && self.root_of(place) == Some(place);
            (!is_plain_root, Reverse(self.last_work(place, checkout)), place)
        });
        places
    }

    /// When a place was last worked in, and the time of its index, which decides a tie. Git's files tell this also
    /// where we do not watch. An index from before we started may only have been copied or restored.
    fn last_work(&self, place: &Path, checkout: Option<&Checkout>) -> [Option<Timestamp>; 2] {
        let index = checkout.and_then(|checkout| Timestamp::try_from(checkout.index_time()?).ok());
        let head_moved = checkout.and_then(Checkout::last_move).or(index);
        let staged = index.filter(|&time| time > self.started);
        [self.edited.get(place).copied().max(head_moved).max(staged), index]
    }

    fn place_of<'a>(&self, folder: &'a Path, tree: &Tree) -> &'a Path {
        let below_root = || {
            let root = self.root_of(folder)?;
            folder.ancestors().find(|top| top.parent() == Some(root))
        };
        tree.checkouts.root_of(folder).or_else(below_root).unwrap_or(folder)
    }

    fn root_of<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        folder.ancestors().find(|above| self.roots.iter().any(|root| root == above))
    }
}

/// How many watches each place gets, in their order. One that does not fit gets half of what is left at first, so
/// that one huge checkout does not blind us to all the others.
fn grants(sizes: &[usize], mut left: usize) -> Vec<usize> {
    let mut grants = Vec::new();
    for &size in sizes {
        let granted = if size <= left { size } else { left.div_ceil(2) };
        grants.push(granted);
        left -= granted;
    }
    for (granted, size) in grants.iter_mut().zip(sizes) {
        let more = left.min(size - *granted);
        *granted += more;
        left -= more;
    }
    grants
}

/// Reads again the folders that have just got a watch, since anything may have happened there.
fn catch_up(gained: &[PathBuf], tree: &mut Tree, hints: &Hints) {
    let gained: HashSet<_> = gained.iter().map(PathBuf::as_path).filter(|it| tree.watches.has(it)).collect();
    // A walk takes every watch that it can get, and would use up those that are kept in hand.
    let held = tree.watches.count();
    let share = std::mem::replace(&mut tree.watches.share, held);
    for top in gained.iter().filter(|folder| folder.parent().is_none_or(|parent| !gained.contains(parent))) {
        if tree.has_folder(top) {
            tree.walk(top, Walk::Existing);
            hints.touched(top);
            hints.repositories_changed();
        }
    }
    tree.watches.share = share;
}

/// It holds no count of folders, since each new wording is recorded as another error.
fn describe_shortage(places: Vec<&Path>, enough: usize) -> String {
    let mut named: Vec<_> = places.iter().take(PLACES_NAMED).map(|place| paths::display(place)).collect();
    named.sort();
    let more = match places.len() - named.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!(
        "too few inotify watches are free: run `sudo sysctl fs.inotify.max_user_watches={}`, or add big folders to \
         ignorePathParts. Commits are still recorded, but edits are missed in all or part of {}{more}",
        enough.max(AMPLE_WATCHES),
        named.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_that_fits_gets_all_and_a_huge_one_leaves_room() {
        assert_eq!(grants(&[1, 70, 20, 20], 100), [1, 70, 20, 9]);
        assert_eq!(grants(&[5000, 20, 10], 100), [70, 20, 10]);
        assert_eq!(grants(&[3, 3], 0), [0, 0]);
    }
}
