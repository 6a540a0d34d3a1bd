//! The forms that correct a day's time.

use maud::{Markup, html};

use super::DayView;
use crate::query::time::EnteredRange;
use crate::text::capitalised;
use crate::web::corrections::{AFTER, LOG, RefusedForm};
use crate::web::interval::Interval;
use crate::web::parts::{self, form};
use crate::web::wording;

const LONGEST_NAME: usize = 200;
const LONGEST_DESCRIPTION: usize = 1000;

/// From, to, project and description. After a `complaint` it holds what was posted.
pub fn form(day: &DayView, interval: Option<Interval>, complaint: Option<&RefusedForm>) -> Markup {
    let visit = day.visit;
    let is_open = visit.has("correct") || complaint.is_some();
    let time = |name, millis: Option<i64>| {
        visit.typed(name).or_else(|| Some(wording::time_field(visit.clock(), day.date, millis?)))
    };
    let from = time("from", interval.map(|interval| interval.start));
    let to = time("to", interval.map(|interval| interval.end));
    let project = if complaint.is_some() { visit.typed("project") } else { None };
    let wrong = complaint.and_then(|complaint| complaint.field);
    let first_to_fill = if from.is_none() { "from" } else { "project" };
    let focused = wrong.or(is_open.then_some(first_to_fill));
    let input = |label: &str, name: &str, value: Option<String>, example: Option<&str>| {
        let is_wrong = wrong == Some(name);
        let is_time = example.is_some();
        html! {
            label {
                (label)
                input name=(name) value=[value] placeholder=[example] required[is_time]
                    list=[(!is_time).then_some("projects")] maxlength=(LONGEST_NAME) autofocus[focused == Some(name)]
                    aria-invalid=[is_wrong.then_some("true")] aria-describedby=[is_wrong.then_some("complaint")];
            }
        }
    };
    // The script keeps what is typed under this name.
    let draft = format!("{} {:?}", day.date, interval.map(|interval| (interval.start, interval.end)));
    let fields = html! {
        (form::hidden(visit, &["since", "until"]))
        @if let Some(complaint) = complaint { (parts::complaint(&visit.explain(&complaint.error))) }
        (input("From", "from", from, Some("14:00")))
        (input("To", "to", to, Some("15:30")))
        (input("Project", "project", project, None))
        datalist #projects { @for project in visit.projects() { option value=(visit.veil(&project.name)) {} } }
        label { "Description" input name="text" value=[visit.typed("text")] maxlength=(LONGEST_DESCRIPTION); }
        button.button.primary { "Save" }
        button.button name="off" value="1" { "Not work" }
        small { "Either replaces the time of every project in this range." }
    };
    html! {
        details #correction open[is_open] data-draft=(draft) {
            summary { "Correct this time" }
            (posted(day, LOG, "fields", fields))
        }
    }
}

/// A button for each project, which gives it the interval at once.
pub fn one_click(day: &DayView, interval: Interval, projects: &[&str], otherwise: Markup) -> Markup {
    let visit = day.visit;
    let span = wording::span(visit.clock(), interval);
    let fields = html! {
        input type="hidden" name="from" value=(wording::time_field(visit.clock(), day.date, interval.start));
        input type="hidden" name="to" value=(wording::time_field(visit.clock(), day.date, interval.end));
        @for project in projects {
            @let name = visit.project_name(project);
            button.button.small name="project" value=(visit.veil(project))
                aria-label={ "Give " (span) " to " (name) } {
                (name)
            }
        }
        button.button.small name="off" value="1" aria-label={ "Not work: " (span) } { "Not work" }
        (otherwise)
    };
    posted(day, LOG, "buttons", fields)
}

/// The button that undoes an entry, or restores it.
pub fn button(day: &DayView, correction: &str, entry: &EnteredRange) -> Markup {
    let label = capitalised(correction);
    let span = wording::span(day.visit.clock(), entry.into());
    let button = html! { button.button.small name="id" value=(entry.id) aria-label={ (label) " " (span) } { (label) } };
    posted(day, correction, "undo", button)
}

fn posted(day: &DayView, correction: &str, class: &str, content: Markup) -> Markup {
    html! {
        form.(class) method="post" action=(correction) autocomplete="off" {
            input type="hidden" name="date" value=(day.date);
            input type="hidden" name="once" value=(uuid::Uuid::new_v4());
            (form::hidden(day.visit, &["lanes", AFTER]))
            (content)
        }
    }
}
