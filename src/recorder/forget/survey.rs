//! The one pass over the day files that finds which must change. It asks no index, since one that was wrong would
//! leave text behind.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use foldhash::HashSet;
use jiff::civil::Date;
use rayon::prelude::*;
use regex::bytes::Regex;

use super::choice::{DayChoice, ForgetTarget};
use super::glance::{self, SESSION};
use super::turns::{self, ErasedTurn};
use crate::event::Event;
use crate::store::{self, times_of};

pub(super) struct Survey {
    /// Newest first.
    days: Vec<SurveyedDay>,
    erased: Vec<(Date, ErasedTurn)>,
}

struct SurveyedDay {
    day: Date,
    has_matches: bool,
    sessions: HashSet<String>,
    /// The ids of the turns that may go on from another session.
    forks: HashSet<String>,
}

impl Survey {
    pub fn of(folder: &Path, target: &ForgetTarget) -> Result<Self> {
        let mut days = store::list_days(folder)?;
        // A turn's steps are in the file of the day on which it began, however long it went on.
        let is_written_since = |day| {
            let written = store::day_file(folder, day).metadata().and_then(|file| file.modified());
            let written = written.ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
            written.is_none_or(|time| *target.times.start() <= time.as_millisecond())
        };
        days.retain(|&day| {
            *target.times.start() < times_of(day).end || !target.is_by_id && is_written_since(day)
        });
        let look_at = |&day: &Date| {
            let content = store::read_day(folder, day)?;
            let is_later = *target.times.end() < times_of(day).start;
            let choice = if is_later { DayChoice::default() } else { DayChoice::of(&content, day, target) };
            let surveyed = SurveyedDay::of(&content, day, !choice.is_empty());
            Ok((surveyed, Vec::from_iter(choice.turns.into_iter().map(|turn| (day, turn)))))
        };
        let (days, erased): (Vec<_>, Vec<_>) = days.par_iter().rev().map(look_at).collect::<Result<_>>()?;
        let mut survey = Self { days, erased: erased.into_iter().flatten().collect() };
        survey.follow_forks(folder)?;
        Ok(survey)
    }

    fn follow_forks(&mut self, folder: &Path) -> Result<()> {
        let Some(first) = self.erased.iter().map(|(day, _)| *day).min() else { return Ok(()) };
        let read = |surveyed: &SurveyedDay| {
            let content = store::read_day(folder, surveyed.day)?;
            let mut turns = turns::with_ids(&glance::agents_lines(&content), &surveyed.forks);
            turns.retain(turns::may_continue_a_session);
            Ok(turns)
        };
        let with_forks = self.days.par_iter().filter(|it| !it.forks.is_empty() && first <= it.day);
        let mut forks = with_forks.map(read).collect::<Result<Vec<_>>>()?.concat();
        forks.sort_by_key(Event::time);
        for (_, erased) in &mut self.erased {
            forks.iter().for_each(|fork| erased.follow(fork));
        }
        Ok(())
    }

    /// The days that may change, newest first, each with the erased turns whose sessions it has and which it does not
    /// find by itself.
    pub fn days_to_change(&self) -> Vec<(Date, Vec<&ErasedTurn>)> {
        let with_turns = |surveyed: &SurveyedDay| {
            let bears_on_it = |(day, turn): &&(Date, ErasedTurn)| {
                let own_sessions = usize::from(*day == surveyed.day);
                turn.start() < times_of(surveyed.day).end
                    && turn.sessions.iter().skip(own_sessions).any(|it| surveyed.sessions.contains(it))
            };
            let turns = Vec::from_iter(self.erased.iter().filter(bears_on_it).map(|(_, turn)| turn));
            (surveyed.has_matches || !turns.is_empty()).then_some((surveyed.day, turns))
        };
        self.days.iter().filter_map(with_turns).collect()
    }
}

impl SurveyedDay {
    fn of(content: &[u8], day: Date, has_matches: bool) -> Self {
        static KEYS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!(r#"{SESSION}|continues"|summary""#)).expect("a valid pattern")
        });
        let mut surveyed = Self { day, has_matches, sessions: HashSet::default(), forks: HashSet::default() };
        for key in KEYS.find_iter(content) {
            if key.as_bytes() == SESSION.as_bytes() {
                surveyed.sessions.extend(glance::string_after_key(&content[key.end()..]).map(String::from));
            } else {
                let start = memchr::memrchr(b'\n', &content[..key.start()]).map_or(0, |at| at + 1);
                let line = store::lines_of(&content[start..]).next();
                surveyed.forks.extend(line.and_then(glance::turn).map(String::from));
            }
        }
        surveyed
    }
}
