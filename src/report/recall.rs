//! `recall`: the events that best answer a question, each with the passage that matched.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::abridge::abridged;
use super::describe::{LABEL_BYTES, QUERY_BYTES, commit_hash, describe, id_tag, joined, project_tag};
use super::excerpt;
use super::hints::unknown_project;
use super::page::{HEADING, PLAIN, PROJECT, Page, QUIET};
use super::{Coverage, Query, Records, Report, Request, Voice, when};
use crate::event::Kind;
use crate::project::Naming;
use crate::query::words::Marker;
use crate::recall::{Found, Hit, Question};
use crate::text::shorten;

const DEFAULT_LIMIT: usize = 10;
/// Ten hits, the title and the closing lines fit in a model's reply.
const HIT_BYTES: usize = 660;
const PROJECT_BYTES: usize = 40;
const UNKNOWN_WORDS_BYTES: usize = 100;
const JOINT: &str = " → ";
const INDENT: &str = "  ";

pub struct Recollection {
    coverage: Coverage,
    question: String,
    pub found: Found,
    /// Present if nothing was found because there is no such project.
    unknown_project: Option<String>,
}

impl Report for Recollection {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        let question = request.query.clone().unwrap_or_default();
        let parsed = Question::parse(&question, &records.clock)?;
        let without_words = Request { query: None, ..request.clone() };
        let Query { filter, limit, .. } = Query::from_request(&without_words, records, voice)?;
        let found = records.recall(&parsed, &filter, limit.unwrap_or(DEFAULT_LIMIT))?;
        let unknown_project = if found.hits.is_empty() { unknown_project(records, &filter)? } else { None };
        Ok(Self { coverage: Coverage::of(&filter), question, found, unknown_project })
    }

    fn text(&self, voice: &Voice) -> String {
        let subject = format!("Best matches for \"{}\"", voice.show(&self.question, QUERY_BYTES));
        let mut page = self.coverage.page(voice, &subject);
        if let Some(caveat) = self.caveat(voice) {
            page.line(caveat);
        }
        write_hits(voice, &mut page, &self.found, &self.coverage.naming);
        page.finish()
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        let events: Vec<_> = self.found.hits.iter().map(|hit| &hit.event).collect();
        let passages = self.found.hits.iter().map(|hit| passage(voice, hit, &self.found.marker, HIT_BYTES));
        let mut json = json!({"events": events, "passages": Vec::from_iter(passages)});
        if let Some(caveat) = self.caveat(voice) {
            json["hint"] = caveat.into();
        }
        abridged(self.coverage.json(voice, json), voice.budget)
    }
}

impl Recollection {
    /// Names the words that occur nowhere, and says so if there is no match or only weak ones. Backticks hold commands.
    pub fn caveat(&self, voice: &Voice) -> Option<String> {
        if let Some(cause) = &self.unknown_project {
            return Some(format!("Nothing found. {cause}"));
        }
        let mut sentences = Vec::new();
        let unknown = &self.found.marker.unknown_words;
        if !unknown.is_empty() {
            let noun = if unknown.len() == 1 { "word" } else { "words" };
            let words = voice.show(&unknown.join(", "), UNKNOWN_WORDS_BYTES);
            sentences.push(format!("No turn, note, commit or failure has the {noun}: {words}."));
        }
        if self.found.is_weak {
            sentences.push("These are weak matches: each has only a part of the question.".to_owned());
        }
        if self.found.hits.is_empty() {
            let search = voice.either("search_activity", "`office-recorder search`");
            sentences.push(format!(
                "Nothing found that is a good match. Try other words; {search} also looks in paths, window titles and all commands."
            ));
        }
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}

/// Adds the hits to a page, two lines for each, and how to open one.
pub fn write_hits(voice: &Voice, page: &mut Page, found: &Found, naming: &Naming) {
    for hit in &found.hits {
        let heading = heading(voice, page, hit, naming);
        let room = HIT_BYTES.saturating_sub(anstream::adapter::strip_str(&heading).map(str::len).sum());
        let passage = passage(voice, hit, &found.marker, room);
        let paint =
            |(piece, is_match): (&str, bool)| page.paint(if is_match { HEADING } else { PLAIN }, piece);
        let passage = String::from_iter(excerpt::pieces(&passage, &found.marker).into_iter().map(paint));
        page.gap();
        page.line(heading);
        page.line(format!("{INDENT}{passage}"));
    }
    if !found.hits.is_empty() {
        let open = voice.either("read_event with an id", "`office-recorder show ID`");
        page.gap();
        page.aside(format!("{open} gives the whole event, and what came before and after a turn."));
    }
}

/// `2026-09-08 14:03 [parser] decision (id 0b5c2f6e)`.
fn heading(voice: &Voice, page: &Page, hit: &Hit, naming: &Naming) -> String {
    let event = &hit.event;
    let description = describe(voice, event);
    let mut label = description.label;
    match event.kind() {
        Kind::GitCommit => label = format!("{label} {}", commit_hash(voice, event)),
        Kind::Command | Kind::AgentCommand => label = format!("{label}, failed"),
        _ => {}
    }
    let mut parts = vec![
        page.paint(QUIET, &when::moment(voice.clock, event.millis())),
        page.paint(PROJECT, &project_tag(voice, naming, event, PROJECT_BYTES)),
        page.paint(description.tone.style(), &shorten(label.trim_end(), LABEL_BYTES)),
        page.paint(QUIET, &id_tag(voice, &event.id)),
    ];
    if hit.copies > 0 {
        parts.push(page.paint(QUIET, &format!("and {} more like it", hit.copies)));
    }
    joined(" ", parts)
}

/// The parts of an event that match best: of a turn, some of its request and more of its reply.
pub fn passage(voice: &Voice, hit: &Hit, marker: &dyn Marker, max_bytes: usize) -> String {
    let [opening, follow_up] =
        hit.matched.each_ref().map(|text| voice.show_of(hit.event.kind(), text, usize::MAX));
    if opening.is_empty() || follow_up.is_empty() {
        return excerpt::cut(&(opening + &follow_up), max_bytes, marker);
    }
    let room = max_bytes.saturating_sub(JOINT.len());
    // A reply holds the answer to a request, but a note holds its own.
    let share = if hit.event.is_manual() { room * 2 / 3 } else { room / 3 };
    let opening = excerpt::cut(&opening, share.max(room.saturating_sub(follow_up.len())), marker);
    let follow_up = excerpt::cut(&follow_up, room.saturating_sub(opening.len()), marker);
    [&opening, JOINT, &follow_up].concat()
}
