//! `forget`.

use anyhow::{Result, ensure};
use clap::{Arg, ArgMatches, arg};

use super::waiting::{READING, with_day_bar, with_spinner};
use crate::config::Places;
use crate::event::Event;
use crate::paths;
use crate::query::time::{self, Breakdown, By};
use crate::query::{self, Filter, Words};
use crate::recorder::Recorder;
use crate::recorder::forget::{Erasure, ForgetTarget};
use crate::report::page::{HEADING, NOTABLE};
use crate::report::{Answers, Audience, Coverage, Query, Records, Voice, events, when};
use crate::store::{History, searchable};
use crate::text::{LooseWord, count, fold};

pub fn flags() -> [Arg; 3] {
    [
        arg!(--query <WORDS> "Only events in which every one of these words occurs")
            .allow_hyphen_values(true),
        arg!(--id <ID> "Only the event with this id, or its start. This also undoes a time entry")
            .conflicts_with("query"),
        arg!(--yes "Delete them; without this they are only shown"),
    ]
}

pub fn run(flags: &ArgMatches, places: &Places) -> Result<()> {
    let request = super::ask::request(flags);
    let is_confirmed = flags.get_flag("yes");
    let choices =
        [&request.project, &request.period, &request.since, &request.until, &request.query, &request.id];
    ensure!(
        choices.iter().any(|choice| choice.is_some()),
        "say what to forget; for example: office-recorder forget --since 2h"
    );
    let answers = Answers::new(super::load(places)?);
    let records = answers.records();
    let voice = records.voice(Audience::Person);
    super::say(records.answer(|| {
        let filter = Query::from_request(&request, &records, &voice)?.filter.with_everything();
        let find = |id| with_spinner(READING, || query::event::find(records.history(), id, filter.range));
        let named = request.id.as_deref().map(find).transpose()?;
        let words = filter.words.loose();
        let unworded = filter.with_words(Words::default());
        let matches = |event: &Event| match &named {
            Some(named) => named.id == event.id,
            None => filter.matches(event) || unworded.matches(event) && has_loosely(event, &words),
        };
        let target = match &named {
            Some(event) => ForgetTarget::event(&event.id, event.millis(), &matches),
            None => {
                let projects = filter.project.iter().flat_map(|name| filter.naming.labels(name)).collect();
                ForgetTarget::new(filter.range.start..=filter.range.end, projects, words.clone(), &matches)
            }
        };
        let mut recorder = Recorder::new(records.config());
        let erasure = with_day_bar(|progress| {
            if is_confirmed {
                recorder.forget(&target, progress)
            } else {
                recorder.preview_forgetting(&target, progress)
            }
        })?;
        let mut seconds = 0;
        if !is_confirmed && erasure.takes_hours {
            let lost = unworded.only(|labels| target.takes_hours_of(labels.project));
            seconds = with_spinner(READING, || own_seconds(&records, &voice, &lost))?;
        }
        Ok(summary(&voice, &filter, &erasure, seconds, is_confirmed))
    })?)
}

/// `recall` finds a word in other spellings too, so they must not stay behind.
fn has_loosely(event: &Event, words: &[LooseWord]) -> bool {
    let values = Vec::from_iter(searchable::values(event).iter().map(|value| fold(value)));
    words.iter().all(|word| values.iter().any(|value| word.is_in(value)))
}

fn own_seconds(records: &Records, voice: &Voice, filter: &Filter) -> Result<u64> {
    let own = History::new(records.history().store().own());
    let by_project = Breakdown::by(&[By::Project]);
    Ok(time::report(&own, filter, &by_project, voice.clock, &records.config().settings)?.total.seconds)
}

fn summary(voice: &Voice, filter: &Filter, erased: &Erasure, seconds: u64, is_done: bool) -> String {
    let subject = if filter.words.is_empty() { "Events" } else { "Events matching the query" };
    let mut page = Coverage::of(filter).page(voice, subject);
    let amounts = [
        (erased.events, count(erased.events, "event")),
        (erased.trimmed_turns, format!("parts of {}", count(erased.trimmed_turns, "turn"))),
        (erased.stash_names, format!("what we tell of {}", count(erased.stash_names, "stash"))),
        (erased.damaged_lines, count(erased.damaged_lines, "damaged line")),
    ];
    let amounts =
        Vec::from_iter(amounts.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words));
    let amount = if amounts.is_empty() { count(0, "event") } else { amounts.join(" and ") };
    if is_done {
        page.styled(HEADING, format!("Deleted {amount}."));
    } else if amounts.is_empty() && seconds == 0 {
        page.line("Nothing here matches.");
    } else {
        let (lines, _) = events::fold(voice, &erased.sample, &filter.words, usize::MAX);
        events::write_lines(voice, &mut page, &lines, Some(&filter.naming));
        let shown = if erased.sample.len() < erased.events { ", of which the latest are shown" } else { "" };
        page.heading(format!("This would delete {amount}{shown}. Add --yes to do it."));
        if seconds > 0 {
            page.styled(NOTABLE, format!("It would take {} out of your hours.", when::length(seconds)));
        }
    }
    for (folder, matches) in &erased.out_of_reach {
        let matches = count(*matches, "event");
        let folder = paths::display(folder);
        let remark =
            format!("Could not reach {matches} of another machine, in {folder}: run this there too.");
        page.styled(NOTABLE, remark);
    }
    page.finish()
}
