//! Windows and presence from an ActivityWatch export.
//!
//! An export lists each bucket's events newest first, and the buckets in any order. So it is read once into
//! compact spans (`export`), the active part of these is worked out (`active`), and that is told as the
//! daemon would have told it (`signs`).

mod active;
mod export;
mod signs;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::export::{BrowserBucket, DistinctWindows, Export, ExportedHost, ExportedSpan};
use self::signs::Signs;
use super::{Destination, Intake, files_in};
use crate::config::Config;
use crate::event::{Event, Kind};
use crate::privacy::windows::is_browser;
use crate::sources::git::discover;
use crate::sources::window::is_lock_screen;
use crate::store::{self, Store};
use crate::text::count;

pub fn import(path: &Path, config: &Config, intake: &mut Intake<impl Destination>) -> Result<()> {
    let Export { hosts, browsers, windows } = read(path, intake)?;
    // A title can only name a repository that has been seen.
    for repository in discover(config, intake.destination.skip_list()).repositories {
        intake.destination.introduce(&repository.checkout.root);
    }
    intake.stage("Importing", hosts.values().map(|host| host.windows.len() as u64).sum());
    let names: Vec<String> = hosts.keys().cloned().collect();
    let mut writer = EventWriter { intake, windows: &windows, untitled_browsers: BTreeMap::new() };
    for (machine, mut host) in hosts {
        if !host.has_presence {
            writer.list_windows(&machine, host.windows)?;
            continue;
        }
        let is_on_machine =
            |browser: &&BrowserBucket| browser.host == machine || !names.contains(&browser.host);
        for browser in browsers.iter().filter(is_on_machine) {
            host.present.extend(listening(browser, &host.windows, &windows));
        }
        let earlier_ends = earlier_ends(&Store::new(config), &machine, &host.windows)?;
        writer.tell_presence(&machine, earlier_ends, host)?;
    }
    writer.warn_of_dropped_titles();
    Ok(())
}

fn read(path: &Path, intake: &mut Intake<impl Destination>) -> Result<Export> {
    let files = files_in(path, &["json"], Some(1));
    intake.stage("Reading", files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum());
    let shown = path.display();
    ensure!(!files.is_empty(), "there is no export in {shown}; save one from ActivityWatch's Raw Data page");
    let mut export = Export::default();
    for file in files {
        let opened = File::open(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let read =
            export.read(crate::fs::decoder().build(intake.progress.wrap_read(opened)), &mut intake.counts);
        read.with_context(|| format!("cannot read {} as an ActivityWatch export", file.display()))?;
    }
    export.hosts.retain(|_, host| !host.windows.is_empty());
    let unreadable = count(intake.counts.unreadable, "event");
    ensure!(
        !export.hosts.is_empty(),
        "there are no windows in {shown}, and {unreadable} could not be read; export all buckets, and do not edit \
         the file"
    );
    Ok(export)
}

/// When a browser was in front and its tab played sound, which ActivityWatch's dashboard counts as active.
fn listening(
    browser: &BrowserBucket,
    spans: &[ExportedSpan],
    windows: &DistinctWindows,
) -> Vec<ExportedSpan> {
    if browser.audible.is_empty() {
        return Vec::new();
    }
    let is_that_browser = |span: &ExportedSpan| {
        let app = windows.get(span.window).app.to_lowercase();
        let other_family = if browser.is_firefox { "chrom" } else { "firefox" };
        is_browser(&app) && !app.contains(other_family)
    };
    active::spans(spans.to_vec(), browser.audible.clone()).filter(is_that_browser).collect()
}

/// The times of the `away` events that earlier imports wrote for this machine on the days of these spans.
fn earlier_ends(store: &Store, machine: &str, spans: &[ExportedSpan]) -> Result<BTreeSet<i64>> {
    let first = spans.iter().map(|span| span.start).min().unwrap_or_default();
    let last = spans.iter().map(|span| span.end).max().unwrap_or_default();
    let mut ends = BTreeSet::new();
    for day in store.own_days()? {
        if (first - store::DAY_MS..=last).contains(&store::start_of(day)) {
            store::events_holding(store.events_dir(), day, &[&Kind::Away.type_name()], |event| {
                if event.kind() == Kind::Away && event.machine == machine && signs::is_imported(&event) {
                    ends.insert(event.millis());
                }
            })?;
        }
    }
    Ok(ends)
}

struct EventWriter<'a, D: Destination> {
    intake: &'a mut Intake<D>,
    windows: &'a DistinctWindows,
    /// For each program, whether it is a browser of which no title has been kept.
    untitled_browsers: BTreeMap<String, bool>,
}

impl<D: Destination> EventWriter<'_, D> {
    fn tell_presence(
        &mut self,
        machine: &str,
        earlier_ends: BTreeSet<i64>,
        host: ExportedHost,
    ) -> Result<()> {
        let mut signs = Signs::new(machine, earlier_ends);
        for span in active::spans(host.windows, host.present) {
            for event in signs.add(span, self.windows.get(span.window)) {
                self.push(event)?;
            }
            self.intake.progress.inc(1);
        }
        signs.leave("idle").map_or(Ok(()), |away| self.push(away))
    }

    fn list_windows(&mut self, machine: &str, spans: Vec<ExportedSpan>) -> Result<()> {
        let problem =
            format!("{machine} has no AFK bucket, so its windows can be searched, but give no hours");
        self.intake.counts.problems.push(problem);
        let mut before = None;
        for span in active::in_front(spans) {
            let window = self.windows.get(span.window);
            let is_repeat = before.replace(window).is_some_and(|before| signs::is_same(before, window));
            if !is_repeat && !is_lock_screen(window.app) {
                self.push(signs::uncounted(machine, span, window))?;
            }
            self.intake.progress.inc(1);
        }
        Ok(())
    }

    fn push(&mut self, event: Event) -> Result<()> {
        if event.text.is_some()
            && let Some(app) = event.process()
        {
            let is_untitled = self.untitled_browsers.entry(app.to_owned()).or_insert_with(|| is_browser(app));
            *is_untitled = *is_untitled && !self.intake.destination.keeps_title(&event);
        }
        self.intake.push(event)
    }

    fn warn_of_dropped_titles(self) {
        for (app, _) in self.untitled_browsers.iter().filter(|(_, is_untitled)| **is_untitled) {
            self.intake.counts.problems.push(format!(
                "kept no title of {app}, since any might be a private window's. To keep them all, add \"{app}\" to \
                 keepTitlesOf in the settings, and import again"
            ));
        }
    }
}
