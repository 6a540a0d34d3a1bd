//! Each project's part of the time. The list is also the charts' legend.

use maud::{Markup, html};

use crate::report::when;
use crate::text::count;
use crate::web::charts::meter;
use crate::web::hours::{Hours, Share, Shares};
use crate::web::visit::Visit;

/// Every colour of the palette, and the time with no project. The others are behind a fold.
const PROJECTS_OPEN: usize = 11;
const TITLE_BYTES: usize = 160;

pub fn list(visit: &Visit, hours: &Hours) -> Markup {
    let shares = &hours.whole;
    let (open, folded) = shares.projects.split_at(shares.projects.len().min(PROJECTS_OPEN));
    let rows = |part: &[Share]| html! { ul.shares { @for share in part { (row(visit, shares, share)) } } };
    html! {
        @if open.is_empty() {
            p.quiet { "No active time. Only windows, typed commands, input and calls count as time." }
        } @else {
            (rows(open))
        }
        @if !folded.is_empty() {
            details {
                summary { (count(folded.len(), "more project")) ", " (shares.length_of(folded)) } (rows(folded))
            }
        }
        @if !hours.unassigned_titles.is_empty() {
            h3 { "Time with no project went to" }
            ul.pairs {
                @for (title, seconds) in &hours.unassigned_titles {
                    li { span { (visit.show(title, TITLE_BYTES)) } span.amount { (when::length(*seconds)) } }
                }
            }
        }
    }
}

fn row(visit: &Visit, shares: &Shares, share: &Share) -> Markup {
    let percent = (100.0 * share.length.millis as f64 / shares.total.millis.max(1) as f64).round();
    html! {
        li.(visit.colour(&share.project)) {
            (super::project(visit, &share.project))
            span.amount { (shares.length_of([share])) small { (percent) "%" } }
            (meter(share.length.millis, shares.projects[0].length.millis))
        }
    }
}
