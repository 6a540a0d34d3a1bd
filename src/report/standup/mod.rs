//! The stand-up: a day or a week by project and ticket, as Markdown that is ready to paste.

mod items;
mod markdown;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use self::items::{News, NewsItem, ProjectNews};
use self::markdown::{ITEM_BYTES, write_project};
pub use self::markdown::{as_code, as_text};
use super::diary::marks_json;
use super::page::Page;
use super::{Coverage, Query, Records, Report, Request, Voice, when};
use crate::query::time::Basis;
use crate::query::{Filter, Range, is_work};
use crate::store::DAY_MS;
use crate::text::count;

/// A holiday is looked past for this long. Anything older is no news.
const RECENT_DAYS: i64 = 21;

pub struct Standup {
    coverage: Coverage,
    projects: Vec<ProjectNews>,
    /// No period was given, and none of the last weeks' days has any work.
    has_no_recent_work: bool,
}

impl Report for Standup {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        let mut filter = Query::from_request(request, records, voice)?.filter;
        let mut has_no_recent_work = false;
        if filter.range == Range::ALL {
            let weekday = records.clock.period("last workday")?;
            let worked = last_day_of_work(records, &filter, weekday)?;
            has_no_recent_work = worked.is_none();
            filter.range = worked.unwrap_or(weekday);
        }
        let projects = items::gather(records, &filter)?;
        let mut coverage = Coverage::gather(records, &filter.only(is_work), projects.is_empty())?;
        has_no_recent_work &= projects.is_empty();
        if has_no_recent_work && let Some(hint) = &mut coverage.hint {
            // The nearest day may be months ago, and would only mislead.
            hint.nearest_day = None;
        }
        Ok(Self { coverage, projects, has_no_recent_work })
    }

    fn text(&self, voice: &Voice) -> String {
        let mut page = Page::new(voice);
        page.heading(format!("# Stand-up for {}", when::range(voice.clock, self.coverage.range)));
        match &self.coverage.hint {
            Some(hint) if self.has_no_recent_work => {
                let today = voice.either("The period today", "`office-recorder standup today`");
                page.line(format!(
                    "There was no recent work: nothing is recorded for that day, or in the {RECENT_DAYS} days before it. \
                     {today} covers today."
                ));
                hint.advice().iter().for_each(|advice| page.line(advice));
            }
            Some(hint) => page.line(hint.text()),
            None => {}
        }
        let mut left_out = 0;
        for (index, project) in self.projects.iter().enumerate() {
            let share = page.room() / (self.projects.len() - index);
            left_out += write_project(voice, &mut page, project, share);
        }
        if left_out > 0 {
            page.aside(format!("{} left out: narrow the project or period.", count(left_out, "line")));
        }
        page.finish()
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        let projects: Vec<_> = self.projects.iter().map(|project| project_json(voice, project)).collect();
        self.coverage.json(voice, json!({"projects": projects}))
    }
}

/// That weekday; or, if nothing was done on it, as on a holiday, the last day before it with any work.
fn last_day_of_work(records: &Records, filter: &Filter, weekday: Range) -> Result<Option<Range>> {
    let recent = Range { start: weekday.start - RECENT_DAYS * DAY_MS, end: weekday.end };
    let work = filter
        .within(recent)
        .only(|labels| labels.kind.is_highlight() || is_work(labels) && !labels.project.is_empty());
    let date = records.events(work).first()?.map(|event| records.clock.date_of(event.millis()));
    Ok(date.map(|date| records.clock.days(date, date)))
}

fn project_json(voice: &Voice, project: &ProjectNews) -> Value {
    let mut tickets = Vec::new();
    for items in project.items.chunk_by(|a, b| a.ticket == b.ticket) {
        let Some(ticket) = &items[0].ticket else { continue };
        tickets.push(with_items(voice, json!({"ticket": ticket}), items));
    }
    let whole = json!({"project": project.name, "active_seconds": project.active_seconds, "estimated_seconds": project.estimated_seconds});
    let mut whole = with_items(voice, whole, &project.items);
    whole["calls"] = marks_json(voice, &project.marks, Basis::Call);
    whole["entered"] = marks_json(voice, &project.marks, Basis::Entered);
    whole["tickets"] = tickets.into();
    whole
}

fn with_items(voice: &Voice, mut object: Value, items: &[NewsItem]) -> Value {
    const KEYS: [(&str, &[News]); 8] = [
        ("done", &[News::Done]),
        ("commits", &[News::Commit]),
        ("merged", &[News::Merged]),
        ("decisions", &[News::Decided]),
        ("worked_on", &[News::Asked]),
        ("in_progress", &[News::InProgress, News::InProgressRequest]),
        ("next_steps", &[News::Next]),
        ("failures", &[News::Failing]),
    ];
    for (key, topics) in KEYS {
        let text = |item: &NewsItem| {
            let text = voice.show(&item.text, ITEM_BYTES);
            if item.topic == News::Failing { as_code(&text) } else { text }
        };
        object[key] = items.iter().filter(|item| topics.contains(&item.topic)).map(text).collect();
    }
    object
}
