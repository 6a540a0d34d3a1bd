//! Plays random histories through every source, with exclusions, pauses, stops and forgetting in between.
//!
//! Each thing that is said or done has a marker: a word of its own, which begins with its project's name. A plain model
//! says which markers must be in the data folder and which must be nowhere.

mod earlier;
mod others;
mod sessions;
mod transcripts;

use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use office_recorder::event::{Event, Kind};
use office_recorder::recorder::Recorder;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use self::sessions::{Session, Start};
use crate::support::Sandbox;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Shell,
    Agent,
    Commit,
    Window,
    File,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    App,
    Site,
    Private,
    PrivateWorktree,
    /// In `app`, but naming a file of `private`.
    Mention,
}

#[derive(Clone, Debug)]
pub enum Move {
    Act(Source, Place),
    /// A turn, in a session that begins in this way. Each bit of the number chooses one of the things that it holds.
    Turn(Start, Index, Place, u16),
    ToggleExclusion,
    TogglePause,
    ToggleStop,
    ForgetWord(Index),
    ForgetId(Index),
    ForgetSince(Index),
    ForgetSite,
    Import,
}

#[derive(Clone, Debug)]
pub struct Marker {
    pub word: String,
    pub source: Source,
    pub place: Place,
    pub is_stored: bool,
    time: Timestamp,
    /// The marker of the act or the request that it belongs to, which may be itself.
    owner: usize,
    /// By a pause, a stop or `forget`, for good.
    is_barred: bool,
    /// It has been excluded ever since, so that no reading can have stored it.
    is_hidden: bool,
    /// No import is sure to find it, since its transcript or its parent's is gone.
    is_lost: bool,
    /// Later turns repeat it, or it is a hash. So `forget` is not asked for it.
    is_repeated: bool,
    /// It is in a command that an agent ran, which can be forgotten without its turn.
    is_command: bool,
    /// An earlier version stored its turn without it.
    is_late: bool,
    /// For a request: an earlier version stored its turn, and no import has filled that in.
    is_unfilled: bool,
    /// Its turn was so when words were forgotten, and therefore stays so.
    is_left: bool,
    /// For a summary: the markers that it retells.
    retells: Vec<usize>,
    /// A summary that opens a transcript, or follows one that does, could retell anything.
    may_retell_anything: bool,
}

pub struct World {
    pub home: Sandbox,
    pub markers: Vec<Marker>,
    sessions: Vec<Session>,
    is_excluding: bool,
    is_paused: bool,
    is_stopped: bool,
    has_left_out: bool,
    /// Moments at which nothing happened, between acts and in the middle of turns.
    lulls: Vec<Timestamp>,
    forgotten_ranges: Vec<RangeInclusive<Timestamp>>,
    /// Windows are a minute each, end to end on a day of their own, so that their hours are known.
    window_clock: Timestamp,
    site_windows: u64,
}

impl Place {
    pub fn folder(self) -> &'static str {
        match self {
            Self::App | Self::Mention => "code/app",
            Self::Site => "code/site",
            Self::Private => "code/private",
            Self::PrivateWorktree => "code/hotfix",
        }
    }

    pub fn project(self) -> &'static str {
        match self {
            Self::App | Self::Mention => "app",
            Self::Site => "site",
            Self::Private | Self::PrivateWorktree => "private",
        }
    }

    fn is_excludable(self) -> bool {
        !matches!(self, Self::App | Self::Site)
    }
}

impl World {
    /// Plays the moves, and then reads all that can be read.
    pub fn after(moves: &[Move]) -> Self {
        let mut world = Self::new();
        moves.iter().for_each(|next| world.play(next));
        if world.is_paused {
            world.play(&Move::TogglePause);
        }
        world.play(&Move::Import);
        world.recorder().record(vec![Event::new(Kind::Away).at(world.window_clock)]).unwrap();
        world
    }

    fn new() -> Self {
        let home = Sandbox::new();
        home.repository("code/app");
        home.repository("code/site");
        home.git(&home.repository("code/private"), &["worktree", "add", "-q", "../hotfix"]);
        let window_clock =
            Timestamp::from_second((Timestamp::now().as_second() / 86_400 + 2) * 86_400 + 9 * 3600).unwrap();
        let mut world = Self {
            home,
            markers: Vec::new(),
            sessions: Vec::new(),
            is_excluding: false,
            is_paused: false,
            is_stopped: false,
            has_left_out: false,
            lulls: Vec::new(),
            forgotten_ranges: Vec::new(),
            window_clock,
            site_windows: 0,
        };
        world.play(&Move::ToggleExclusion);
        world.home.run(&["import", "git", "code"]);
        world
    }

    /// Whether the data folder must have the marker. `None` if the rules allow both.
    pub fn must_hold(&self, marker: &Marker) -> Option<bool> {
        let is_doubtful = |&retold: &usize| {
            let Marker { is_barred, is_left, place, .. } = self.markers[retold];
            is_barred || is_left || place.is_excludable()
        };
        let may_be_left_out =
            marker.retells.iter().any(is_doubtful) || marker.may_retell_anything && self.has_left_out;
        if marker.is_barred || marker.is_hidden {
            Some(false)
        } else {
            (marker.is_stored && !may_be_left_out).then_some(true)
        }
    }

    /// The day of the windows, and the seconds that `site` must have on it.
    pub fn site_s_hours(&self) -> (String, u64) {
        (self.window_clock.strftime("%F").to_string(), 60 * self.site_windows)
    }

    fn recorder(&self) -> Recorder {
        Recorder::new(&self.home.config())
    }

    fn play(&mut self, next: &Move) {
        println!("{next:?}, from marker {}", self.markers.len());
        self.lull();
        match next {
            Move::Act(source, place) => self.act(*source, *place),
            Move::Turn(start, index, place, parts) => self.turn(*start, *index, *place, *parts),
            Move::ToggleExclusion => {
                self.is_excluding ^= true;
                self.markers.iter_mut().for_each(|marker| marker.is_hidden = false);
                let paths = Vec::from_iter(self.is_excluding.then(|| self.home.path("code/private")));
                self.home.settings(json!({"exclude": {"paths": paths}}));
            }
            Move::TogglePause => {
                self.is_paused ^= true;
                self.has_left_out = true;
                self.home.run(&[if self.is_paused { "pause" } else { "unpause" }]);
            }
            Move::ToggleStop if self.is_stopped => {
                self.is_stopped = false;
                self.recorder().resume().unwrap();
            }
            Move::ToggleStop => {
                (self.is_stopped, self.has_left_out) = (true, true);
                self.home.run(&["stop"]);
            }
            Move::ForgetWord(index) => self.forget_text(*index, false),
            Move::ForgetId(index) => self.forget_text(*index, true),
            Move::ForgetSince(index) => {
                let since = *index.get(&self.lulls[self.lulls.len().saturating_sub(8)..]);
                let until = self.lull();
                self.forget(&["--since", &since.to_string(), "--until", &until.to_string()], |marker| {
                    (since..=until).contains(&marker.time)
                });
                self.forgotten_ranges.push(since..=until);
            }
            Move::ForgetSite => {
                self.forget(&["--project", "site"], |marker| marker.place == Place::Site);
                self.site_windows = 0;
                let folder = self.home.path(Place::Site.folder());
                assert_eq!(self.home.files_holding(folder.to_str().unwrap()), [] as [std::path::PathBuf; 0]);
            }
            Move::Import if self.is_paused => {
                assert!(self.home.fail(&["import", "git", "code"]).contains("paused"))
            }
            Move::Import => {
                self.home.run(&["import", "git", "code"]);
                self.import_sessions();
                let is_readable = |marker: &&mut Marker| {
                    matches!(marker.source, Source::Agent | Source::Commit) && !marker.is_lost
                };
                for marker in self.markers.iter_mut().filter(is_readable) {
                    let is_excluded = self.is_excluding && marker.place.is_excludable();
                    marker.is_stored |= !(marker.is_barred || is_excluded);
                    marker.is_unfilled &= is_excluded;
                }
            }
        }
    }

    fn lull(&mut self) -> Timestamp {
        std::thread::sleep(Duration::from_millis(2));
        self.lulls.push(Timestamp::now());
        std::thread::sleep(Duration::from_millis(2));
        self.lulls[self.lulls.len() - 1]
    }

    /// Adds a marker for something that happens now, and returns its number.
    fn mark(&mut self, source: Source, place: Place) -> usize {
        let comes_by_hook = matches!(source, Source::Shell | Source::Agent);
        let number = self.markers.len();
        self.markers.push(Marker {
            word: format!("{}{number}q", place.project()),
            source,
            place,
            is_stored: false,
            time: Timestamp::now(),
            owner: number,
            is_barred: self.is_paused || self.is_stopped && comes_by_hook,
            is_hidden: self.is_excluding && place.is_excludable(),
            is_lost: false,
            is_repeated: false,
            is_command: false,
            is_late: false,
            is_unfilled: false,
            is_left: false,
            retells: Vec::new(),
            may_retell_anything: false,
        });
        number
    }

    /// The marker as it stands in a text.
    fn said(&self, marker: usize) -> String {
        let Marker { word, place, .. } = &self.markers[marker];
        match place {
            Place::Mention => self.home.path(&format!("code/private/{word}.txt")).display().to_string(),
            _ => word.clone(),
        }
    }

    fn act(&mut self, source: Source, place: Place) {
        let number = self.mark(source, place);
        let (said, folder) = (self.said(number), self.home.path(place.folder()));
        let mut recorder = self.recorder();
        let marker = &mut self.markers[number];
        marker.is_stored = source != Source::Commit && !marker.is_barred && !marker.is_hidden;
        match source {
            Source::Shell => self.home.type_command(place.folder(), &format!("cat {said}")),
            Source::Commit => {
                self.home.commit(&folder, "README.md", &format!("Use {said}"));
                marker.time = self.home.git(&folder, &["log", "-1", "--format=%cI"]).parse().unwrap();
                marker.is_barred |= self.forgotten_ranges.iter().any(|range| range.contains(&marker.time));
            }
            Source::Window => {
                let title =
                    format!("{said} - {} - Visual Studio Code", folder.file_name().unwrap().display());
                recorder.projects.place(&folder);
                recorder.record(vec![super::window("code", &title).at(self.window_clock)]).unwrap();
                marker.time = self.window_clock;
                self.site_windows += u64::from(place == Place::Site && marker.is_stored);
                self.window_clock += SignedDuration::from_mins((!self.is_paused).into());
            }
            Source::File => {
                recorder.record(vec![Event::new(Kind::FileChange).with_path(folder.join(&said))]).unwrap()
            }
            Source::Agent => unreachable!("turns are moves of their own"),
        }
    }

    /// Forgets one stored marker's event, and checks that no hours change.
    fn forget_text(&mut self, index: Index, is_by_id: bool) {
        let is_certain = |marker: &&Marker| !marker.is_repeated && self.must_hold(marker) == Some(true);
        let stored = Vec::from_iter(self.markers.iter().filter(is_certain));
        if stored.is_empty() {
            return;
        }
        let Marker { word, owner, is_command, .. } = (*index.get(&stored)).clone();
        let goes = |marker: &Marker| if is_command { marker.word == word } else { marker.owner == owner };
        let hours = self.hours();
        if is_by_id {
            let found = self.home.json(&["search", &word, "--until", "2100-01-01"]);
            let id = found["events"][0]["id"].as_str().unwrap_or_else(|| panic!("{word} is not found"));
            self.forget(&["--id", id], goes);
        } else {
            self.forget(&["--query", &word], goes);
            self.leave_unfilled_turns();
        }
        assert_eq!(self.hours(), hours, "the hours without {word}");
    }

    /// Words were forgotten, so the turns of earlier versions stay as they are.
    fn leave_unfilled_turns(&mut self) {
        for number in 0..self.markers.len() {
            let is_left = self.markers[self.markers[number].owner].is_unfilled;
            let marker = &mut self.markers[number];
            marker.is_left |= is_left;
            marker.is_barred |= is_left && marker.is_late;
        }
    }

    fn forget(&mut self, choice: &[&str], is_chosen: impl Fn(&Marker) -> bool) {
        println!("{choice:?}: {}", self.home.run(&[&["forget", "--yes"], choice].concat()));
        self.has_left_out = true;
        for number in 0..self.markers.len() {
            if is_chosen(&self.markers[number]) || is_chosen(&self.markers[self.markers[number].owner]) {
                (self.markers[number].is_stored, self.markers[number].is_barred) = (false, true);
            }
        }
    }

    fn hours(&self) -> Value {
        self.home.json(&["time", "2000..2100", "--by", "day,project,branch,app"])["rows"].take()
    }
}

/// A history of this many moves.
pub fn histories(length: usize) -> impl Strategy<Value = Vec<Move>> {
    use Place::*;
    use Source::*;
    let source = select(&[Shell, Commit, Window, Window, File][..]);
    let place = || select(&[App, App, Site, Site, Private, PrivateWorktree, Mention][..]);
    let turn = (select(Start::ALL), any::<Index>(), place(), any::<u16>());
    let next = prop_oneof![
        16 => (source, place()).prop_map(|(source, place)| Move::Act(source, place)),
        24 => turn.prop_map(|(start, index, place, parts)| Move::Turn(start, index, place, parts)),
        2 => Just(Move::ToggleExclusion),
        1 => Just(Move::TogglePause),
        1 => Just(Move::ToggleStop),
        4 => any::<Index>().prop_map(Move::ForgetWord),
        2 => any::<Index>().prop_map(Move::ForgetId),
        2 => any::<Index>().prop_map(Move::ForgetSince),
        1 => Just(Move::ForgetSite),
        4 => Just(Move::Import),
    ];
    prop::collection::vec(next, length)
}
