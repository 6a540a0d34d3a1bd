//! Events as lines under their days, with those of a day that read the same folded into one.

use foldhash::HashMap;
use jiff::civil::Date;

use crate::event::Event;
use crate::project::Naming;
use crate::query::Words;
use crate::report::describe::{Description, TEXT_BYTES, describe, id_tag, project_tag};
use crate::report::excerpt;
use crate::report::page::{Cell, PLAIN, PROJECT, Page, QUIET};
use crate::report::{Voice, when};
use crate::store::searchable;
use crate::text::shorten;

const PROJECT_BYTES: usize = 60;
const HEADING_BYTES: usize = "Tue 2026-09-08\n".len();
/// The time, the brackets around the project, the spaces and the line break.
const FRAME_BYTES: usize = "14:03     \n".len();
const REPEATS_BYTES: usize = " ×1000".len();
/// What is kept of the usual description, where a passage from further on follows it.
const LEAD_BYTES: usize = 120;
const MOST_PASSAGES: usize = 3;

/// One event, or several of a day that read the same.
pub struct FoldedLine<'a> {
    pub latest: &'a Event,
    pub date: Date,
    pub description: Description,
    pub times: usize,
}

/// Folds as many of `events`, which are newest first, as fit in `room` bytes. Returns the lines and that number.
/// Each line shows where it has the `words` of a search.
pub fn fold<'a>(
    voice: &Voice,
    events: &'a [Event],
    words: &Words,
    mut room: usize,
) -> (Vec<FoldedLine<'a>>, usize) {
    let mut lines = Vec::<FoldedLine>::new();
    let mut line_of_wording = HashMap::default();
    for (index, event) in events.iter().enumerate() {
        let date = voice.clock.date_of(event.millis());
        let mut description = describe(voice, event);
        description.text = with_matches(voice, event, description.text, words);
        let wording = (date, &event.project, description.label.clone(), description.text.clone());
        let place = *line_of_wording.entry(wording).or_insert(lines.len());
        let new_line = FoldedLine { latest: event, date, description, times: 1 };
        let bytes = match lines.get(place) {
            Some(line) if line.times == 1 => REPEATS_BYTES,
            Some(_) => 0,
            None if lines.last().is_some_and(|line| line.date == date) => new_line.bytes(voice),
            None => HEADING_BYTES + new_line.bytes(voice),
        };
        if bytes > room {
            return (lines, index);
        }
        room -= bytes;
        match lines.get_mut(place) {
            Some(line) => line.times += 1,
            None => lines.push(new_line),
        }
    }
    (lines, events.len())
}

/// Writes lines under their days. Without a `naming`, the lines do not name their projects.
pub fn write_lines(voice: &Voice, page: &mut Page, lines: &[FoldedLine], naming: Option<&Naming>) {
    let rows: Vec<_> = lines.iter().map(|line| line.cells(voice, naming)).collect();
    let widths = page.widths(rows.iter());
    let mut day = None;
    for (line, row) in lines.iter().zip(&rows) {
        if day != Some(line.date) {
            day = Some(line.date);
            page.heading(when::day(line.date));
        }
        let id = page.paint(QUIET, &id_tag(voice, &line.latest.id));
        page.line(format!("{} {id}", page.row(row, &widths).trim_end()));
    }
}

impl FoldedLine<'_> {
    pub fn text(&self) -> String {
        match self.times {
            1 => self.description.text.clone(),
            times => format!("{} ×{times}", self.description.text),
        }
    }

    fn bytes(&self, voice: &Voice) -> usize {
        let project = self.latest.project.as_ref().map_or(0, |name| name.len().min(PROJECT_BYTES));
        let id = id_tag(voice, &self.latest.id).len();
        FRAME_BYTES + id + project + self.description.label.len() + self.description.text.len()
    }

    fn cells(&self, voice: &Voice, naming: Option<&Naming>) -> [Cell; 4] {
        let project = naming.map(|naming| project_tag(voice, naming, self.latest, PROJECT_BYTES));
        [
            (QUIET, when::hour(voice.clock, self.latest.millis())),
            (PROJECT, project.unwrap_or_default()),
            (self.description.tone.style(), self.description.label.clone()),
            (PLAIN, self.text()),
        ]
    }
}

/// An event's description, changed so that it shows why a search found the event.
pub(super) fn with_matches(voice: &Voice, event: &Event, description: String, words: &Words) -> String {
    if words.is_empty() {
        return description;
    }
    // A line has the project and the type in columns of their own.
    let project = event.project.as_deref().unwrap_or_default();
    let words = words.absent_from(&format!("{project} {} {}", event.type_name, event.source));
    let hidden = words.absent_from(&description);
    if hidden.is_empty() {
        return description;
    }
    let mut values = searchable::values(event);
    values.retain(|value| words.absent_from(value).len() < words.len());
    if !values.iter().any(|value| hidden.absent_from(value).len() < hidden.len()) {
        return description;
    }

    let mut line = shorten(&description, LEAD_BYTES).into_owned();
    let mut missing = words.absent_from(&line);
    let mut passages = 0;
    for value in values {
        let value = voice.show_of(event.kind(), &value, usize::MAX);
        while passages < MOST_PASSAGES {
            let passage = excerpt::cut(&value, TEXT_BYTES, &missing);
            let still_missing = missing.absent_from(&passage);
            if still_missing.len() == missing.len() {
                break;
            }
            // A passage from the start of the text has the lead in it.
            let is_repeated = passage.starts_with(line.trim_end_matches('…'));
            line = if is_repeated { passage } else { format!("{line} | {passage}") };
            missing = still_missing;
            passages += 1;
        }
    }
    line
}
