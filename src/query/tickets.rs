//! The ticket that some work belongs to, on an invoice and in the stand-up alike.
//!
//! A series is known from the whole history, so that a day has the same tickets in every period that holds it.

use std::sync::Mutex;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::scan::segments_in;
use super::{Events, Filter, Range, Words, is_highlight};
use crate::config::Settings;
use crate::event::{TicketKey, TicketPattern};
use crate::lock::hold;
use crate::store::History;

/// So many of the latest notes, commits and turns that mention a series are read for one that sets it apart.
const MOST_MENTIONS: usize = 200;

pub struct Tickets<'a> {
    history: &'a History,
    pattern: TicketPattern,
    /// Whether a series is known: those of all branches, and each other one that has been asked about.
    series: Mutex<HashMap<String, bool>>,
}

impl<'a> Tickets<'a> {
    pub fn new(history: &'a History, settings: &Settings) -> Result<Self> {
        let pattern = TicketPattern::new(settings.ticket_pattern.as_deref())?;
        let segments = segments_in(history, Range::ALL)?;
        let branches: HashSet<&str> =
            segments.iter().flat_map(|segment| segment.labels()).map(|labels| labels.branch).collect();
        let keys = branches.into_iter().flat_map(|branch| pattern.in_branch(branch));
        let series = keys.filter(|key| key.is_set_apart).map(|key| (key.series(), true)).collect();
        Ok(Self { history, pattern, series: Mutex::new(series) })
    }

    /// The first ticket that the text names, or else the branch's. Either may be empty.
    pub fn of(&self, text: &str, branch: &str) -> Result<Option<String>> {
        for key in self.pattern.in_text(text).into_iter().chain(self.pattern.in_branch(branch)) {
            if key.is_set_apart || self.is_known(key.series())? {
                return Ok(Some(key.name));
            }
        }
        Ok(None)
    }

    fn is_known(&self, series: String) -> Result<bool> {
        if let Some(&is_known) = hold(&self.series).get(&series) {
            return Ok(is_known);
        }
        let is_known = self.is_set_apart_in_a_text(&series)?;
        hold(&self.series).insert(series, is_known);
        Ok(is_known)
    }

    fn is_set_apart_in_a_text(&self, series: &str) -> Result<bool> {
        let mentions = Filter::default().only(is_highlight).with_words(Words::value(series));
        let is_of_series = |key: &TicketKey| key.is_set_apart && key.series() == series;
        for event in Events::new(self.history, mentions).take(MOST_MENTIONS) {
            if self.pattern.in_text(&event?.text.unwrap_or_default()).iter().any(is_of_series) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
