//! One box for exact words and for questions. With no words it lists the latest events.

use anyhow::{Result, bail};
use axum::http::StatusCode;
use maud::{Markup, html};

use crate::event::{Kind, Manual};
use crate::query::{Filter, Range, Words};
use crate::recall::Question;
use crate::report::describe::QUERY_BYTES;
use crate::report::hints::{self, Hint};
use crate::report::{self, FromRequest, Query, Request, when};
use crate::text::count;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::palette::Palette;
use crate::web::parts::events::{EventList, marked};
use crate::web::parts::form::{self, Choice};
use crate::web::parts::paging::PagedEvents;
use crate::web::parts::{self, Chip};
use crate::web::visit::Visit;

const BEST_MATCHES: usize = 30;
const PASSAGE_BYTES: usize = 400;
const NARROWING: [&str; 5] = ["project", "period", "since", "until", "type"];
const NOTES: [Kind; 5] = [
    Kind::Manual(Manual::Note),
    Kind::Manual(Manual::Decision),
    Kind::Manual(Manual::Checkpoint),
    Kind::Manual(Manual::Summary),
    Kind::Manual(Manual::Done),
];
const KINDS: [(&[Kind], &str); 7] = [
    (&[], "Everything"),
    (&NOTES, "Notes"),
    (&[Kind::GitCommit], "Commits"),
    (&[Kind::AgentTurn], "Agent turns"),
    (&[Kind::Command, Kind::AgentCommand], "Commands"),
    (&[Kind::FileChange, Kind::FileBurst], "Files"),
    (&[Kind::WindowFocus], "Windows"),
];

fn kind_choice((kinds, label): (&[Kind], &str)) -> Choice {
    let types: Vec<_> = kinds.iter().map(|kind| kind.type_name()).collect();
    Choice::new(types.join(","), label)
}

#[derive(Clone, Copy, PartialEq)]
enum Ranking {
    /// The events that hold every word, as `search` finds them.
    Newest,
    /// As `recall` ranks them.
    Best,
}

struct Results {
    order: Ranking,
    summary: String,
    body: Markup,
}

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let title = match visit.field("q") {
        Some(words) => format!("“{}”", visit.show(words, QUERY_BYTES)),
        None => "Latest events".to_owned(),
    };
    Ok(match results(visit) {
        Ok(Results { order, summary, body }) => {
            let body = html! {
                (parts::heading(&title, &summary, html! {})) (filters(visit, Some(order), None)) (body)
            };
            HtmlPage::new(title, body)
        }
        Err(error) => {
            let body = html! {
                (parts::heading(&title, "", html! {})) (filters(visit, None, Some(&visit.explain(&error))))
            };
            HtmlPage::new(title, body).with_status(StatusCode::BAD_REQUEST)
        }
    })
}

/// Unless the reader chose, a question gets the best matches, and so do words that no event holds exactly.
fn results(visit: &Visit) -> Result<Results> {
    let filter = narrowing(visit)?;
    let Some(words) = visit.field("q") else {
        return newest(visit, &filter, PagedEvents::of(visit, &filter)?);
    };
    let order = visit.field("order");
    let question = Question::parse(words, visit.clock());
    if order == Some("best") {
        return best(visit, &filter, &question?);
    }
    let mut exact = filter.with_dropped_commits();
    exact.words = Words::parse(words)?;
    let (Ok(question), None) = (question, order) else {
        return newest(visit, &exact, PagedEvents::of(visit, &exact)?);
    };
    if words.trim_end().ends_with(['?', '？']) {
        return best(visit, &filter, &question);
    }
    let listing = PagedEvents::of(visit, &exact)?;
    if !listing.events.is_empty() {
        return newest(visit, &exact, listing);
    }
    let mut nearest = best(visit, &filter, &question)?;
    nearest.summary = format!("No exact match; {}", nearest.summary);
    Ok(nearest)
}

fn narrowing(visit: &Visit) -> Result<Filter<'static>> {
    let text = |name| visit.field(name).map(String::from);
    let request =
        Request { since: text("since"), until: text("until"), kind: text("type"), ..visit.request() };
    let filter = Query::from_request(&request, &visit.records, &visit.voice())?.filter;
    if let Some(unknown) = hints::unknown_project(&visit.records, &filter)? {
        bail!(unknown.text(&visit.voice()));
    }
    Ok(filter)
}

fn newest(visit: &Visit, filter: &Filter, listing: PagedEvents) -> Result<Results> {
    let summary = format!("{}{}", listing.summary(), coverage(visit, filter));
    if listing.events.is_empty() {
        return Ok(Results { order: Ranking::Newest, summary, body: nothing_found(visit, filter)? });
    }
    let palette = Palette::of(visit, listing.events.iter().map(|event| visit.project_of(event)));
    let mut list = EventList::new(visit, &palette);
    list.words = filter.words.clone();
    let first_page = this_search(visit).keeping(visit, &["order"]);
    let count_all = first_page.clone().keeping(visit, &["cursor"]).with("count", "all");
    let body = card(html! {
        (list.by_day(&listing.events))
        (listing.buttons(&first_page))
        @if !listing.is_counted { a.button href=(count_all) data-refreshes="summary" { "Count them all" } }
    });
    Ok(Results { order: Ranking::Newest, summary, body })
}

fn best(visit: &Visit, filter: &Filter, question: &Question) -> Result<Results> {
    let found = visit.records.recall(question, filter, BEST_MATCHES)?;
    let summary = format!("{}{}", count(found.hits.len(), "best match"), coverage(visit, filter));
    if found.hits.is_empty() {
        return Ok(Results { order: Ranking::Best, summary, body: nothing_found(visit, filter)? });
    }
    let palette = Palette::of(visit, found.hits.iter().map(|hit| visit.project_of(&hit.event)));
    let passage = |hit| report::recall::passage(&visit.voice(), hit, &found.marker, PASSAGE_BYTES);
    let list = EventList::new(visit, &palette);
    let body = card(html! {
        @if found.is_weak { p.quiet { "Nothing matches well. These are only the nearest." } }
        ol.events {
            @for hit in &found.hits {
                (list.dated_row(&hit.event, marked(&passage(hit)), hit.copies + 1))
            }
        }
    });
    Ok(Results { order: Ranking::Best, summary, body })
}

fn card(list: Markup) -> Markup {
    html! { section #results.card { h2.unseen { "Results" } (list) } }
}

/// ` in parser, all time`.
fn coverage(visit: &Visit, filter: &Filter) -> String {
    let project = filter.project.as_ref().map(|name| format!(" in {}", visit.project_name(name)));
    format!("{}, {}", project.unwrap_or_default(), when::range(visit.clock(), filter.range))
}

fn nothing_found(visit: &Visit, filter: &Filter) -> Result<Markup> {
    let hint = Hint::gather(&visit.records, filter)?;
    let is_narrowed = filter.project.is_some() || filter.range != Range::ALL || visit.fields.has("type");
    let advice = html! {
        p {
            "Exact words may be any part of a title, path, command, commit or note. "
            "A question looks in turns, notes, commits and failures."
        }
        @if let Some(cause) = hint.cause { p { (cause.text(&visit.voice())) } }
        @if hint.is_daemon_stopped {
            p { "The daemon is not running. " code { "office-recorder start" } " starts it." }
        }
        @if is_narrowed { a.button href=(Link::to("search").keeping(visit, &["q"])) { "Search everywhere" } }
    };
    Ok(parts::notice("Nothing found", advice))
}

fn this_search(visit: &Visit) -> Link {
    Link::to("search").keeping(visit, &["q"]).keeping(visit, &NARROWING)
}

fn filters(visit: &Visit, shown: Option<Ranking>, complaint: Option<&str>) -> Markup {
    let chip = |order, label: &str, value| Chip {
        label: label.to_owned(),
        link: this_search(visit).with("order", value),
        is_chosen: shown == Some(order),
    };
    let orders =
        [chip(Ranking::Newest, "Exact, newest first", "newest"), chip(Ranking::Best, "Best matches", "best")];
    let has_bounds = visit.fields.has("since") || visit.fields.has("until");
    html! {
        div.filters {
            form.fields action="search" autocomplete="off" {
                (form::hidden(visit, &["q", "order"]))
                (form::project_select(visit))
                (form::select(visit, "Kind", "type", KINDS.map(kind_choice)))
                // The two ways to give a range exclude each other.
                @if has_bounds { label { "Since" input name="since" value=[visit.typed("since")]; } }
                @if has_bounds { label { "Until" input name="until" value=[visit.typed("until")]; } }
                @if !has_bounds || visit.fields.has("period") {
                    label {
                        "Period" input name="period" value=[visit.typed("period")]
                            placeholder="last week, 2026-09";
                    }
                }
                button.button { "Narrow" }
                @if let Some(complaint) = complaint { (parts::complaint(complaint)) }
            }
            @if visit.fields.has("q") {
                (parts::chips("Order", orders))
            }
        }
    }
}
