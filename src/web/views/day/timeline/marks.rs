//! Commits, notes and agent turns, as shapes above a lane's bars.

use itertools::Itertools;
use maud::{Markup, html};

use super::axis::Axis;
use crate::event::{Event, MINUTE_MS};
use crate::report::describe::describe;
use crate::report::when;
use crate::web::charts::MarkShape;
use crate::web::interval::Interval;
use crate::web::link::Link;
use crate::web::visit::Visit;

/// Marks closer than this part of the axis would cover each other.
const CLUSTERS_PER_AXIS: i64 = 28;
const CONTEXT_MS: i64 = 5 * MINUTE_MS;
const SHAPE_PIXELS: f64 = 9.5;
const TOOLTIP_LINES: usize = 4;
const TOOLTIP_LINE_BYTES: usize = 160;

/// The runs of `marks`, which are in time order, that are drawn as one.
pub fn clusters<'a>(mut marks: &'a [&'a Event], axis: Axis) -> Vec<&'a [&'a Event]> {
    let mut clusters = Vec::new();
    while let Some(first) = marks.first() {
        let reach = first.millis() + axis.0.millis() / CLUSTERS_PER_AXIS;
        let (near, rest) = marks.split_at(marks.partition_point(|mark| mark.millis() <= reach));
        clusters.push(near);
        marks = rest;
    }
    clusters
}

/// The time that a click on a cluster selects.
pub fn surroundings(cluster: &[&Event]) -> Interval {
    Interval { start: cluster[0].millis(), end: cluster[cluster.len() - 1].millis() }.widened(CONTEXT_MS)
}

/// A shape for each kind of mark in the cluster, side by side.
pub fn draw(visit: &Visit, axis: Axis, cluster: &[&Event], link: &Link) -> Markup {
    let kinds = cluster.iter().filter_map(|event| MarkShape::of(event)).unique().collect_vec();
    let leftmost = (1.0 - kinds.len() as f64) / 2.0;
    html! {
        a.mark href=(link) aria-label=(tooltip(visit, cluster)) {
            // Only an `svg` can be placed by a percentage. Firefox counts its size into that of the link.
            svg x=(axis.at(cluster[0].millis())) y="9" width="1" height="1" {
                rect.reach x="-12" y="-8" width="24" height="15" rx="4" {}
                g.shapes {
                    @for (index, kind) in kinds.iter().enumerate() {
                        g transform={ "translate(" ((leftmost + index as f64) * SHAPE_PIXELS) ")" } {
                            (shape(*kind))
                        }
                    }
                }
            }
        }
    }
}

fn tooltip(visit: &Visit, cluster: &[&Event]) -> String {
    let mut lines = Vec::new();
    for event in cluster.iter().take(TOOLTIP_LINES) {
        let told = describe(&visit.voice(), event);
        let time = when::hour(visit.clock(), event.millis());
        lines.push(format!("{time} {}: {}", told.label, visit.show(&told.text, TOOLTIP_LINE_BYTES)));
    }
    if cluster.len() > TOOLTIP_LINES {
        lines.push(format!("and {} more", cluster.len() - TOOLTIP_LINES));
    }
    lines.join("\n")
}

pub fn legend() -> Markup {
    let kinds = [(MarkShape::Commit, "Commit"), (MarkShape::Note, "Note"), (MarkShape::Turn, "Agent turn")];
    html! {
        p.legend {
            @for (kind, label) in kinds {
                span { svg viewBox="-6 -6 12 12" aria-hidden="true" { (shape(kind)) } (label) }
            }
        }
    }
}

/// The shapes differ, so that colour is not all that tells them apart.
fn shape(kind: MarkShape) -> Markup {
    html! {
        @match kind {
            MarkShape::Commit => circle.shape.(kind.class()) r="4" {},
            MarkShape::Note => path.shape.(kind.class()) d="M0-5 5 0 0 5-5 0Z" {},
            MarkShape::Turn => path.shape.(kind.class()) d="M0-4.5 4.8 4H-4.8Z" {},
        }
    }
}
