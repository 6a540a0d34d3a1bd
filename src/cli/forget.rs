//! `forget`.

use anyhow::{Result, ensure};

use super::waiting::{READING, with_day_bar, with_spinner};
use crate::config::Places;
use crate::event::Event;
use crate::paths;
use crate::query::{self, Filter};
use crate::recorder::Recorder;
use crate::recorder::forget::{self, Erased, Target};
use crate::report::page::{HEADING, NOTABLE, Page, QUIET};
use crate::report::{Answers, Audience, Coverage, FromRequest, Query, Request, Voice, events};
use crate::text::count;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    select: super::ask::Select,
    /// Only events in which every one of these words occurs
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    query: Option<String>,
    /// Only the event with this id, or its start. This also undoes a time entry
    #[arg(long, value_name = "ID", conflicts_with = "query")]
    id: Option<String>,
    /// Delete them; without this they are only shown
    #[arg(long)]
    yes: bool,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let request = Request { query: args.query, ..args.select.request() };
    let choices =
        [&request.project, &request.period, &request.since, &request.until, &request.query, &args.id];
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
        let named = args.id.as_deref().map(find).transpose()?;
        let matches = |event: &Event| {
            named.as_ref().map_or_else(|| filter.matches(event), |named| named.id == event.id)
        };
        let target = match &named {
            Some(event) => Target::event(&event.id, event.millis(), &matches),
            None => Target {
                times: filter.range.start..=filter.range.end,
                projects: filter.project.iter().flat_map(|name| filter.naming.labels(name)).collect(),
                words: filter.words.folded(),
                is_undo: false,
                matches: &matches,
            },
        };
        let erased = with_day_bar(|progress| {
            if args.yes {
                Recorder::new(records.config()).forget(&target, progress)
            } else {
                forget::preview(
                    records.history().store(),
                    &records.projects().local_projects(),
                    &target,
                    progress,
                )
            }
        });
        Ok(summary(&voice, &filter, &erased?, args.yes))
    })?)
}

fn summary(voice: &Voice, filter: &Filter, erased: &Erased, is_done: bool) -> String {
    let mut page = Page::new(voice);
    let subject = if filter.words.is_empty() { "Events" } else { "Events matching the query" };
    page.styled(QUIET, Coverage::of(filter).title(voice, subject));
    let mut amount = count(erased.events, "event");
    if erased.damaged_lines > 0 {
        amount += &format!(" and {}", count(erased.damaged_lines, "damaged line"));
    }
    if is_done {
        page.styled(HEADING, format!("Deleted {amount}."));
    } else if erased.events + erased.damaged_lines == 0 {
        page.line("Nothing here matches.");
    } else {
        let (lines, _) = events::fold_matches(voice, &erased.sample, &filter.words, usize::MAX);
        events::write_lines(voice, &mut page, &lines, Some(&filter.naming));
        let shown = if erased.sample.len() < erased.events { ", of which the latest are shown" } else { "" };
        page.heading(format!("This would delete {amount}{shown}. Add --yes to do it."));
    }
    for (folder, matches) in &erased.out_of_reach {
        let matches = count(*matches, "event");
        let folder = paths::display(folder);
        page.styled(
            NOTABLE,
            format!("Could not reach {matches} of another machine, in {folder}: run this there too."),
        );
    }
    page.finish()
}
