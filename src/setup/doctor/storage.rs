//! Whether the data folder is sound and private, and the daily note can be found.

use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Finding;
use crate::config::Config;
use crate::store::{History, Store, events_holding};
use crate::text::count;
use crate::worklog::{CheckStatus, Options};
use crate::{paths, recorder};

/// How many of the latest day files are read for other machines' names.
const RECENT_DAYS: usize = 3;

pub fn examine(config: &Config, store: &Store) -> Vec<Finding> {
    let mut findings = Vec::new();
    if store.events_dir().exists() {
        findings.extend(permissions(store));
        let fix = "make sure that the disk has room and that the data folder is yours";
        findings
            .push(day_files(store).unwrap_or_else(|error| Finding::fail("store", format!("{error:#}"), fix)));
        findings.extend(shared_folder(store));
    } else {
        let detail = format!("nothing has been recorded in {}", paths::display(store.dir()));
        findings.push(Finding::note("store", detail, "office-recorder start"));
    }
    for (error, effect) in recorder::state::errors(store) {
        findings.push(Finding::fail("state", format!("{error}, so {effect}"), error.remedy()));
    }
    findings.extend(store.folders()[1..].iter().map(|folder| match folder.is_dir() {
        true => Finding::ok("other machine", paths::display(folder)),
        false => Finding::fail(
            "other machine",
            format!("{} is not there", paths::display(folder)),
            "sync or mount it, or take it out of otherDataDirs",
        ),
    }));
    findings.push(daily_note(config).unwrap_or_else(|error| {
        Finding::fail("daily note", format!("{error:#}"), "correct that, then try: office-recorder doctor")
    }));
    findings
}

#[cfg(unix)]
fn permissions(store: &Store) -> Option<Finding> {
    use std::os::unix::fs::PermissionsExt;

    use crate::setup::invocation::Syntax;

    let is_open =
        |folder: &std::path::Path| folder.metadata().is_ok_and(|it| it.permissions().mode() & 0o077 != 0);
    let inner = [store.events_dir().to_owned(), store.index_dir(), store.state_file("")];
    let open: Vec<_> = inner.iter().filter(|folder| is_open(store.dir()) && is_open(folder)).collect();
    let quoted: Vec<_> = open.iter().map(|folder| Syntax::Posix.quote(&folder.to_string_lossy())).collect();
    Some(match open.is_empty() {
        true => Finding::ok("permissions", "only you can read the history"),
        false => Finding::fail(
            "permissions",
            "other users can read the history",
            format!("chmod 700 {}", quoted.join(" ")),
        ),
    })
}

/// The daemon sets the folder's access list each time that it starts.
#[cfg(not(unix))]
fn permissions(_: &Store) -> Option<Finding> {
    None
}

fn day_files(store: &Store) -> Result<Finding> {
    let folder = paths::display(store.dir());
    let probe = tempfile::tempfile_in(store.events_dir()).and_then(|mut file| file.write_all(&[0; 4096]));
    probe.with_context(|| format!("cannot write in {folder}"))?;
    // Taking the lock for the first time would make its file, and with it close the folder to others.
    if store.dir().join("lock").exists()
        && let Err(error) = store.lock(Duration::from_secs(3))
    {
        return Ok(Finding::fail(
            "store",
            format!("{error:#}"),
            "resume or end the office-recorder process that holds it",
        ));
    }
    let (history, days) = (History::new(store.clone()), store.own_days()?);
    let damage = |&day| {
        let segments = history.segments(day);
        let lines: usize = segments.iter().filter(|it| it.is_own()).map(|it| it.damaged_lines()).sum();
        (lines > 0).then(|| format!("{} in {day}.jsonl", count(lines, "damaged line")))
    };
    let damaged: Vec<_> = days.iter().rev().filter_map(damage).take(5).collect();
    let detail = format!("{} in {folder}", count(days.len(), "day file"));
    Ok(match damaged.is_empty() {
        true => Finding::ok("store", detail),
        false => Finding::note(
            "store",
            format!("{detail}; {}", damaged.join(", ")),
            "none is needed, as readers skip such lines; you may repair or delete them in an editor",
        ),
    })
}

/// The lock does not reach across a sync service, so two writers lose each other's events to conflict copies.
fn shared_folder(store: &Store) -> Option<Finding> {
    let fix = "give each machine a data folder of its own, and list the synced copies of the others in otherDataDirs";
    let names = std::fs::read_dir(store.events_dir()).ok()?.flatten().map(|entry| entry.file_name());
    let is_copy = |name: &str| {
        name.len() > "2026-01-01.jsonl".len() && name.starts_with("20") && name.ends_with(".jsonl")
    };
    if let Some(copy) = names.filter(|name| is_copy(&name.to_string_lossy())).max() {
        let detail =
            format!("{} looks like a sync conflict: two machines write to this folder", copy.display());
        return Some(Finding::fail("sync", detail, format!("{fix}; then move the conflict copies out")));
    }
    let mut machines = BTreeSet::new();
    for &day in store.own_days().ok()?.iter().rev().take(RECENT_DAYS) {
        events_holding(store.events_dir(), day, &["machine"], |event| {
            machines.insert(event.machine);
        })
        .ok()?;
    }
    let machines: Vec<_> = machines.into_iter().filter(|name| !name.is_empty()).take(5).collect();
    let detail = format!("more than one machine has written here lately: {}", machines.join(", "));
    (machines.len() > 1)
        .then(|| Finding::note("sync", detail, format!("unless a renaming or an import explains it, {fix}")))
}

fn daily_note(config: &Config) -> Result<Finding> {
    let notes = config.clone().notes(&Options::default())?;
    let choose = "office-recorder setup --notes FOLDER";
    if notes.dir().is_none() {
        return Ok(Finding::note("daily note", "no folder is set", choose));
    }
    let checked = notes.check()?;
    Ok(match checked.status {
        CheckStatus::Ok | CheckStatus::NoChecklist => Finding::ok("daily note", checked.message),
        CheckStatus::NoDir => Finding::fail("daily note", "its folder does not exist", choose),
        CheckStatus::NoFile => {
            Finding::fail("daily note", checked.message, "create today's note in your editor")
        }
    })
}
