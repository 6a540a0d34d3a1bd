//! One box for exact words and for questions. With no words it lists the latest events.

use anyhow::Result;
use axum::http::StatusCode;
use itertools::Itertools;
use maud::{Markup, html};

use crate::event::{Kind, Manual};
use crate::query::{Filter, Range, Words};
use crate::recall::Question;
use crate::report::describe::QUERY_BYTES;
use crate::report::hints::Hint;
use crate::report::recall::Recollection;
use crate::report::{self, Request, when};
use crate::text::count;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::parts::form::{self, Choice};
use crate::web::parts::paging::PagedEvents;
use crate::web::parts::{self, events};
use crate::web::visit::Visit;

const BEST_MATCHES: i64 = 30;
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
    Choice::new(kinds.iter().map(|kind| kind.type_name()).join(","), label)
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
    is_empty: bool,
    summary: String,
    body: Markup,
}

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let title = match visit.field("q") {
        Some(words) => format!("“{}”", visit.show(words, QUERY_BYTES)),
        None => "Latest events".to_owned(),
    };
    let (summary, body, status) = match results(visit) {
        Ok(Results { order, summary, body, .. }) => {
            (summary, html! { (filters(visit, Some(order), None)) (body) }, StatusCode::OK)
        }
        Err(error) => {
            (String::new(), filters(visit, None, Some(&visit.explain(&error))), StatusCode::BAD_REQUEST)
        }
    };
    let body = html! { (parts::heading(&title, &summary, html! {})) (body) };
    Ok(HtmlPage::new(title, body).with_status(status))
}

/// Unless the reader chose, a sentence gets the best matches and other words get the exact ones. If the one way finds
/// nothing, the other is tried.
fn results(visit: &Visit) -> Result<Results> {
    let text = |name| visit.field(name).map(String::from);
    let request =
        Request { since: text("since"), until: text("until"), kind: text("type"), ..visit.request() };
    let filter = visit.filter(&request)?;
    let Some(words) = visit.field("q") else { return newest(visit, &filter) };
    let exactly = || newest(visit, &filter.with_dropped_commits().with_words(Words::parse(words)?));
    let question = Request { query: text("q"), limit: Some(BEST_MATCHES), ..request };
    let ranked = || best(visit, &filter, visit.gather(&question)?);
    match visit.field("order") {
        Some("best") => return ranked(),
        None if Question::parse(words, visit.clock()).is_ok() => {}
        _ => return exactly(),
    }
    if Question::is_sentence(words) {
        let best = ranked()?;
        if best.is_empty
            && let Ok(exact @ Results { is_empty: false, .. }) = exactly()
        {
            return Ok(exact);
        }
        return Ok(best);
    }
    let exact = exactly()?;
    if exact.is_empty
        && let best @ Results { is_empty: false, .. } = ranked()?
    {
        return Ok(Results { summary: format!("No exact match; {}", best.summary), ..best });
    }
    Ok(exact)
}

fn newest(visit: &Visit, filter: &Filter) -> Result<Results> {
    let listing = PagedEvents::of(visit, filter)?;
    let summary = format!("{}{}", listing.summary(), coverage(visit, filter));
    if listing.events.is_empty() {
        let body = nothing_found(visit, filter, &Hint::gather(&visit.records, filter)?.advice());
        return Ok(Results { order: Ranking::Newest, is_empty: true, summary, body });
    }
    let first_page = this_search(visit).keeping(visit, &["order"]);
    let count_all = first_page.clone().keeping(visit, &["cursor"]).with("count", "all");
    let body = card(html! {
        (events::by_day(visit, &listing.events, &filter.words))
        (listing.buttons(&first_page))
        @if !listing.is_counted { a.button href=(count_all) data-fills="summary" { "Count them all" } }
    });
    Ok(Results { order: Ranking::Newest, is_empty: false, summary, body })
}

fn best(visit: &Visit, filter: &Filter, recollection: Recollection) -> Result<Results> {
    let caveat = recollection.caveat(&visit.voice());
    let found = recollection.found;
    let summary = format!("{}{}", count(found.hits.len(), "best match"), coverage(visit, filter));
    if found.hits.is_empty() {
        let body = nothing_found(visit, filter, caveat.as_deref().as_slice());
        return Ok(Results { order: Ranking::Best, is_empty: true, summary, body });
    }
    let passage = |hit| report::recall::passage(&visit.voice(), hit, &found.marker, PASSAGE_BYTES);
    let body = card(html! {
        @if let Some(caveat) = &caveat { p.quiet { (parts::with_commands(caveat)) } }
        ol.events {
            @for hit in &found.hits {
                @let text = events::marked(&passage(hit), &found.marker);
                li { (events::dated_row(visit, &hit.event, text, hit.copies + 1)) (events::project(visit, &hit.event)) }
            }
        }
    });
    Ok(Results { order: Ranking::Best, is_empty: false, summary, body })
}

fn card(list: Markup) -> Markup {
    html! { section #results.card { h2.unseen { "Results" } (list) } }
}

/// ` in parser, all time`.
fn coverage(visit: &Visit, filter: &Filter) -> String {
    let project = filter.project.as_ref().map(|name| format!(" in {}", visit.project_name(name)));
    format!("{}, {}", project.unwrap_or_default(), when::range(visit.clock(), filter.range))
}

fn nothing_found(visit: &Visit, filter: &Filter, hints: &[&str]) -> Markup {
    let is_narrowed = filter.project.is_some() || filter.range != Range::ALL || visit.has("type");
    let advice = html! {
        p {
            "Exact words may be any part of a title, path, command, commit or note. "
            "A question looks in turns, notes, commits and failures."
        }
        @for hint in hints { p { (parts::with_commands(hint)) } }
        @if is_narrowed { a.button href=(Link::to("search").keeping(visit, &["q"])) { "Search everywhere" } }
    };
    parts::notice("Nothing found", advice)
}

fn this_search(visit: &Visit) -> Link {
    Link::to("search").keeping(visit, &["q"]).keeping(visit, &NARROWING)
}

fn filters(visit: &Visit, shown: Option<Ranking>, complaint: Option<&str>) -> Markup {
    let chip = |order, label, value| (label, this_search(visit).with("order", value), shown == Some(order));
    let orders =
        [chip(Ranking::Newest, "Exact, newest first", "newest"), chip(Ranking::Best, "Best matches", "best")];
    let has_bounds = visit.has("since") || visit.has("until");
    html! {
        div.filters {
            form.fields action="search" autocomplete="off" {
                (form::hidden(visit, &["q", "order"]))
                (form::project_select(visit))
                (form::select(visit, "Kind", "type", KINDS.map(kind_choice)))
                // The two ways to give a range exclude each other.
                @if has_bounds { label { "Since" input name="since" value=[visit.typed("since")]; } }
                @if has_bounds { label { "Until" input name="until" value=[visit.typed("until")]; } }
                @if !has_bounds || visit.has("period") {
                    label {
                        "Period" input name="period" value=[visit.typed("period")]
                            placeholder="last week, 2026-09";
                    }
                }
                button.button { "Narrow" }
                @if let Some(complaint) = complaint { (parts::complaint(complaint)) }
            }
            @if visit.has("q") {
                (parts::chips("Order", orders))
            }
        }
    }
}
