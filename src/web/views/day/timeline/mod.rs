//! A day as lanes: each project's active time with its marks above it, and below those the calls,
//! entries and breaks.

mod axis;
mod bars;
pub mod marks;

use maud::{Markup, html};

use self::axis::Axis;
use super::DayView;
use super::bands::{Band, BandStyle};
use crate::event::Event;
use crate::query::NO_PROJECT;
use crate::report::when;
use crate::text::count;
use crate::web::hours::Share;
use crate::web::interval::{self, Interval};
use crate::web::link::Link;
use crate::web::{parts, wording};

/// With more hours than this, only every other one has room for its label.
const FEW_HOURS: usize = 13;
const BAR_TOP: i64 = 16;
const BAR_HEIGHT: i64 = 16;
const BAND_TOP: i64 = 8;
const BAND_HEIGHT: i64 = 12;

/// With the lanes for calls and breaks, so many fit a laptop's screen.
const MOST_LANES: usize = 7;
/// On a crowded day, a project with less of the time than this and no mark is only a glance.
const SMALLEST_PART: f64 = 0.02;

impl DayView<'_> {
    pub fn timeline(&self, bands: &[Band], selected: Option<Interval>) -> Markup {
        let axis = self.axis(bands);
        let correct = self.link().with("correct", 1);
        let (unassigned, projects): (Vec<_>, Vec<_>) =
            self.lanes.own.iter().partition(|lane| lane.project == NO_PROJECT);
        html! {
            div.timeline.long[axis.hours().len() > FEW_HOURS] data-chart
                data-start=(axis.0.start) data-end=(axis.0.end) data-correct=(correct) {
                (self.backdrop(axis, bands, selected))
                (self.scale(axis))
                @for lane in projects { (self.project_lane(axis, lane)) }
                @if !self.lanes.folded.is_empty() { (self.folded_lane(axis)) }
                @for lane in unassigned { (self.project_lane(axis, lane)) }
                @for band in bands { (self.band(axis, band)) }
            }
        }
    }

    /// Breaks do not widen it, or a pause overnight would squeeze the working day into a corner.
    fn axis(&self, bands: &[Band]) -> Axis {
        let bands = bands.iter().filter(|band| band.style != BandStyle::Breaks);
        let pieces = bands.flat_map(|band| &band.pieces).map(|(interval, _)| *interval);
        let intervals = self.stints.iter().map(Interval::from).chain(pieces);
        let bounds = intervals.flat_map(|interval| [interval.start, interval.end - 1]);
        Axis::around(self.interval(), bounds.chain(self.marks.iter().map(Event::millis)))
    }

    fn backdrop(&self, axis: Axis, bands: &[Band], selected: Option<Interval>) -> Markup {
        let breaks =
            bands.iter().filter(|band| band.style == BandStyle::Breaks).flat_map(|band| &band.pieces);
        let now = self.visit.clock().now.as_millisecond();
        html! {
            svg.backdrop aria-hidden="true" {
                pattern #hatch width="6" height="6" patternUnits="userSpaceOnUse"
                    patternTransform="rotate(45)" {
                    rect width="1.5" height="6" {}
                }
                @for (interval, _) in breaks { (axis.shade("away", interval.within(axis.0))) }
                @for hour in axis.hours() { (axis.line("rule", hour.start)) }
                (axis.line("rule", axis.0.end))
                @if let Some(selected) = selected { (axis.shade("selected", selected.within(axis.0))) }
                @if (axis.0.start..axis.0.end).contains(&now) { (axis.line("now", now)) }
                rect #marquee.selected height="100%" visibility="hidden" {}
            }
        }
    }

    fn scale(&self, axis: Axis) -> Markup {
        let clock = self.visit.clock();
        html! {
            div.lane.hours {
                svg role="group" aria-label="Hours" data-row {
                    @for hour in axis.hours() {
                        a href=(Link::selection(self.visit, hour))
                            aria-label={ "Everything in " (wording::span(clock, hour)) } {
                            (axis.shade("slot", hour))
                            text x=(axis.at(hour.start)) dx="4" y="16" { (when::hour(clock, hour.start)) }
                        }
                    }
                }
            }
        }
    }

    fn project_lane(&self, axis: Axis, lane: &Share) -> Markup {
        let name = self.visit.project_name(&lane.project);
        let narrow = |link: Link| link.with_text(self.visit, "project", Some(&lane.project));
        html! {
            div.lane.(self.visit.colour(&lane.project)) {
                div.name {
                    (parts::project(self.visit, &lane.project))
                    @if lane.length.millis > 0 { small { (self.hours.whole.length_of([lane])) } }
                }
                (self.row(axis, &name, |project| project == lane.project, narrow))
            }
        }
    }

    fn folded_lane(&self, axis: Axis) -> Markup {
        let name = count(self.lanes.folded.len(), "other project");
        let unfold = Link::day(self.date).with("lanes", "all");
        html! {
            div.lane.c-other {
                div.name {
                    a.project href=(unfold) title="Give each its own lane" { (name) " ▾" }
                    @if self.hours.whole.total.millis > 0 { small { (self.hours.whole.length_of(&self.lanes.folded)) } }
                }
                (self.row(axis, &name, |project| self.lanes.is_folded(project), |link| link.with("folded", 1)))
            }
        }
    }

    /// The bars and marks of the projects that are `in_lane`. `narrow` limits a selection to those projects.
    fn row(
        &self,
        axis: Axis,
        name: &str,
        in_lane: impl Fn(&str) -> bool,
        narrow: impl Fn(Link) -> Link,
    ) -> Markup {
        let link = |interval: Interval| narrow(Link::selection(self.visit, interval.within(self.interval())));
        let stints: Vec<_> =
            self.stints.iter().filter(|stint| in_lane(&stint.project)).map(Interval::from).collect();
        let marks: Vec<_> = self.marks.iter().filter(|mark| in_lane(self.visit.project_of(mark))).collect();
        let mut items = Vec::new();
        for bar in bars::of(&stints, axis) {
            items.push((bar.extent.start, self.bar(axis, name, &bar, &link(bar.extent))));
        }
        for cluster in marks::clusters(&marks, axis) {
            let link = link(marks::surroundings(cluster)).with("only", "marks");
            items.push((cluster[0].millis(), marks::draw(self.visit, axis, cluster, &link)));
        }
        // The arrow keys follow the order of the document.
        items.sort_by_key(|(time, _)| *time);
        html! { svg role="group" aria-label=(name) data-row { @for (_, item) in &items { (item) } } }
    }

    fn bar(&self, axis: Axis, name: &str, bar: &bars::Bar, link: &Link) -> Markup {
        let span = wording::span(self.visit.clock(), bar.extent);
        html! {
            a.block href=(link)
                aria-label={ (name) "\n" (span) ", " (when::length(bar.active_seconds)) " active" } {
                (axis.rect("whole", bar.drawn, BAR_TOP, BAR_HEIGHT))
                @for column in &bar.columns {
                    @let height = BAR_HEIGHT * column.level / bars::LEVELS;
                    (axis.rect("filled", column.interval, BAR_TOP + BAR_HEIGHT - height, height))
                }
            }
        }
    }

    fn band(&self, axis: Axis, band: &Band) -> Markup {
        // A pause may reach past the axis. It is drawn as far as that goes, and told whole.
        let shown = band.pieces.iter().filter(|(interval, _)| interval.within(axis.0).millis() > 0);
        let total = interval::total_seconds(band.pieces.iter().map(|(interval, _)| *interval));
        let piece = |interval: Interval, what: &str| {
            let mut link = Link::selection(self.visit, interval);
            if band.style != BandStyle::Entries {
                link = link.with("correct", 1);
            }
            let span = wording::span(self.visit.clock(), interval);
            html! {
                a.block href=(link) aria-label={ (what) "\n" (span) ", " (when::length(interval.seconds())) } {
                    (axis.rect("whole", axis.visible(interval.within(axis.0)), BAND_TOP, BAND_HEIGHT))
                }
            }
        };
        html! {
            @if !band.pieces.is_empty() {
                div.lane.band.calls[band.style == BandStyle::Calls].entries[band.style == BandStyle::Entries] {
                    div.name { span { (band.name) } small { (when::length(total)) } }
                    svg role="group" aria-label=(band.name) data-row {
                        @for (interval, what) in shown { (piece(*interval, what)) }
                    }
                }
            }
        }
    }
}

/// Which of a day's projects get a lane of their own, and which share one.
pub struct Lanes {
    /// The largest first, and the time with no project last.
    pub own: Vec<Share>,
    pub folded: Vec<Share>,
}

impl Lanes {
    /// `shares` are the day's, the largest first. The projects that are `marked` have a lane even with no time.
    /// If it `may_fold`, a crowded day leaves only its main projects their lanes.
    pub fn new(shares: &[Share], marked: &[&str], may_fold: bool) -> Self {
        let mut own = shares.to_vec();
        for &project in marked {
            if own.iter().all(|lane| lane.project != project) {
                own.push(Share { project: project.to_owned(), ..Share::default() });
            }
        }
        own.sort_by_key(|lane| lane.project == NO_PROJECT);
        let mut lanes = Self { own, folded: Vec::new() };
        if may_fold && lanes.is_crowded() {
            let total: u64 = shares.iter().map(|share| share.length.millis).sum();
            for lane in std::mem::take(&mut lanes.own) {
                let is_large = lane.length.millis as f64 >= total as f64 * SMALLEST_PART;
                let matters = is_large || marked.contains(&lane.project.as_str());
                if lane.project == NO_PROJECT || (matters && lanes.own.len() < MOST_LANES) {
                    lanes.own.push(lane);
                } else {
                    lanes.folded.push(lane);
                }
            }
        }
        lanes
    }

    pub fn is_crowded(&self) -> bool {
        // Folding a single project would save no room.
        self.own.iter().filter(|lane| lane.project != NO_PROJECT).count() > MOST_LANES + 1
    }

    pub fn is_folded(&self, project: &str) -> bool {
        self.folded.iter().any(|lane| lane.project == project)
    }
}
