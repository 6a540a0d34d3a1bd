//! Charts, as SVG. Widths are percentages, so a chart fills any window while its text keeps its size.
//!
//! In an element with `data-chart`, the arrow keys move between the links of each `data-row`, and a link's
//! `aria-label` is also its tooltip.

pub mod columns;
pub mod heat;

use maud::{Markup, html};

use crate::event::{Event, Kind, Manual};

/// The part of its height that a spark has on a day with no time.
const LOWEST_SPARK: f64 = 0.06;

/// A horizontal bar.
pub fn meter(value: u64, most: u64) -> Markup {
    html! {
        svg.meter aria-hidden="true" {
            rect width=(percent(value as f64 / most.max(1) as f64)) height="100%" rx="3" {}
        }
    }
}

/// Small bars with no scale, which show only a rhythm.
pub fn spark(values: &[u64]) -> Markup {
    let most = values.iter().copied().max().unwrap_or(0).max(1);
    let slot = 1.0 / values.len() as f64;
    html! {
        svg.spark aria-hidden="true" {
            @for (index, &value) in values.iter().enumerate() {
                @let height = (value as f64 / most as f64).max(LOWEST_SPARK);
                rect.idle[value == 0] x=(percent(index as f64 * slot)) y=(percent(1.0 - height))
                    width=(percent(slot * 0.7)) height=(percent(height)) rx="1.5" {}
            }
        }
    }
}

/// The kinds of event that have a shape in the timeline, and a colour there and in lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MarkShape {
    Commit,
    Note,
    Turn,
}

impl MarkShape {
    pub fn of(event: &Event) -> Option<Self> {
        if event.is_dropped() { None } else { Self::of_kind(event.kind()) }
    }

    pub fn of_kind(kind: Kind) -> Option<Self> {
        match kind {
            Kind::GitCommit => Some(Self::Commit),
            Kind::AgentTurn => Some(Self::Turn),
            // An entry is drawn as the time that it covers.
            Kind::Manual(Manual::TimeEntry) => None,
            Kind::Manual(_) => Some(Self::Note),
            _ => None,
        }
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Commit => "commit",
            Self::Note => "note",
            Self::Turn => "agent",
        }
    }
}

pub fn percent(fraction: f64) -> String {
    format!("{:.3}%", fraction * 100.0)
}
