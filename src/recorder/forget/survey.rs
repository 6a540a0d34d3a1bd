//! The one pass over the day files that finds which must change. It asks no index, since one that was wrong would
//! leave text behind.

use std::path::Path;

use anyhow::Result;
use foldhash::HashSet;
use jiff::civil::Date;
use memchr::memmem;
use rayon::prelude::*;

use super::choice::{DayChoice, ForgetTarget};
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
    /// Whether a turn may go on from another session.
    may_have_forks: bool,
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
            let mut turns = turns::all_in(&store::read_day(folder, surveyed.day)?);
            turns.retain(turns::may_continue_a_session);
            Ok(turns)
        };
        let with_forks = self.days.par_iter().filter(|it| it.may_have_forks && first <= it.day);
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
    /// Only we write turns, so their keys are spelt in one way.
    fn of(content: &[u8], day: Date, has_matches: bool) -> Self {
        const SESSION: &str = r#""session":"#;
        let session_at = |at: usize| {
            let mut values = serde_json::Deserializer::from_slice(&content[at + SESSION.len()..]).into_iter();
            values.next()?.ok()
        };
        let holds = |text: &str| memmem::find(content, text.as_bytes()).is_some();
        Self {
            day,
            has_matches,
            sessions: memmem::find_iter(content, SESSION).filter_map(session_at).collect(),
            may_have_forks: holds(r#""continues":"#) || holds(r#""kind":"summary""#),
        }
    }
}
