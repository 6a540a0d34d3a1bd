//! The one pass over the day files that finds which must change. It asks no index, since one that was wrong would
//! leave text behind.

use std::path::Path;

use anyhow::Result;
use foldhash::HashSet;
use jiff::civil::Date;
use rayon::prelude::*;

use super::choice::{DayChoice, ForgetTarget};
use super::day::Cut;
use super::glance;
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
    choice: DayChoice,
    sessions: HashSet<String>,
    /// The ids of the turns that may go on from another session.
    forks: HashSet<String>,
}

pub(super) struct DayToChange<'a> {
    pub day: Date,
    choice: &'a DayChoice,
    /// The erased turns whose sessions it has, and which it does not find by itself.
    pub turns: Vec<&'a ErasedTurn>,
}

impl DayToChange<'_> {
    /// See [`Cut::of`]. The file may have been written since the survey.
    pub fn cut(&self, content: &[u8], target: &ForgetTarget) -> Option<(Vec<u8>, Cut)> {
        if self.choice.is_of(content) {
            return Cut::of(content, self.day, target, self.choice, &self.turns);
        }
        Cut::of(content, self.day, target, &DayChoice::of(content, self.day, target), &self.turns)
    }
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
            let erased = Vec::from_iter(choice.turns.iter().map(|turn| (day, turn.clone())));
            let lines = Vec::from_iter(glance::sessions_lines(&content));
            let sessions = HashSet::from_iter(lines.iter().filter_map(|line| glance::session(line)));
            let forks =
                lines.iter().filter(|line| glance::may_be_fork(line)).filter_map(|line| glance::id(line));
            let surveyed = SurveyedDay {
                day,
                choice,
                sessions: sessions.into_iter().map(String::from).collect(),
                forks: forks.map(String::from).collect(),
            };
            Ok((surveyed, erased))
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

    /// Newest first.
    pub fn days_to_change<'a>(&'a self) -> Vec<DayToChange<'a>> {
        let with_turns = |surveyed: &'a SurveyedDay| {
            let bears_on_it = |(day, turn): &&(Date, ErasedTurn)| {
                let own_sessions = usize::from(*day == surveyed.day);
                turn.start() < times_of(surveyed.day).end
                    && turn.sessions.iter().skip(own_sessions).any(|it| surveyed.sessions.contains(it))
            };
            let turns = Vec::from_iter(self.erased.iter().filter(bears_on_it).map(|(_, turn)| turn));
            let SurveyedDay { day, choice, .. } = surveyed;
            (!choice.is_empty() || !turns.is_empty()).then_some(DayToChange { day: *day, choice, turns })
        };
        self.days.iter().filter_map(with_turns).collect()
    }
}
