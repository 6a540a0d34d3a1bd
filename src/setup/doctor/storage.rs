//! Whether the data folder is sound and private, and the daily note can be found.

use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Checkup;
use crate::config::Config;
use crate::query::{Range, overview};
use crate::store::{History, Store, events_holding};
use crate::text::count;
use crate::worklog::{CheckStatus, Options};
use crate::{fs, paths, recorder};

/// How many of the latest day files are read for other machines' names.
const RECENT_DAYS: usize = 3;

pub fn examine(checkup: &mut Checkup, config: &Config, store: &Store) {
    if store.events_dir().exists() {
        // On Windows the daemon sets the folder's access list each time that it starts.
        #[cfg(unix)]
        permissions(checkup, store);
        if let Err(error) = day_files(checkup, store) {
            checkup.fail(
                "store",
                error,
                "make sure that the disk has room and that the data folder is yours",
            );
        }
        shared_folder(checkup, store);
    } else {
        let detail = format!("nothing has been recorded in {}", paths::display(store.dir()));
        checkup.note("store", detail, "office-recorder start");
    }
    for (error, effect) in recorder::state::errors(store) {
        checkup.fail("state", format!("{error}, so {effect}"), error.remedy());
    }
    for folder in &store.folders()[1..] {
        let fix = "sync or mount it, or take it out of otherDataDirs";
        match folder.is_dir() {
            true => checkup.ok("other machine", paths::display(folder)),
            false => checkup.fail("other machine", format!("{} is not there", paths::display(folder)), fix),
        }
    }
    if let Err(error) = daily_note(checkup, config) {
        checkup.fail("daily note", error, "correct that, then try: office-recorder doctor");
    }
}

#[cfg(unix)]
fn permissions(checkup: &mut Checkup, store: &Store) {
    use std::os::unix::fs::PermissionsExt;

    use crate::setup::invocation::Syntax;

    let is_open =
        |folder: &std::path::Path| folder.metadata().is_ok_and(|it| it.permissions().mode() & 0o077 != 0);
    let inner = [store.events_dir().to_owned(), store.index_dir(), store.state_file("")];
    let open: Vec<_> = inner.iter().filter(|folder| is_open(store.dir()) && is_open(folder)).collect();
    let quoted: Vec<_> = open.iter().map(|folder| Syntax::Posix.quote(&folder.to_string_lossy())).collect();
    let fix = format!("chmod 700 {}", quoted.join(" "));
    match open.is_empty() {
        true => checkup.ok("permissions", "only you can read the history"),
        false => checkup.fail("permissions", "other users can read the history", &fix),
    }
}

fn day_files(checkup: &mut Checkup, store: &Store) -> Result<()> {
    let folder = paths::display(store.dir());
    let probe = tempfile::tempfile_in(store.events_dir()).and_then(|mut file| file.write_all(&[0; 4096]));
    probe.with_context(|| format!("cannot write in {folder}"))?;
    // Taking the lock for the first time would make its file, and with it close the folder to others.
    if store.dir().join("lock").exists()
        && let Err(error) = store.lock(Duration::from_secs(3))
    {
        checkup.fail("store", error, "resume or end the office-recorder process that holds it");
        return Ok(());
    }
    let damaged = overview::damaged_files(&History::new(store.clone()), Range::ALL)?;
    let damage = |(file, lines): &(String, usize)| format!("{} in {file}", count(*lines, "damaged line"));
    let damaged: Vec<_> = damaged.iter().take(5).map(damage).collect();
    let detail = format!("{} in {folder}", count(store.own_days()?.len(), "day file"));
    let fix = "repair or delete them in an editor; until then, readers skip them";
    match damaged.is_empty() {
        true => checkup.ok("store", detail),
        false => checkup.note("store", format!("{detail}; {}", damaged.join(", ")), fix),
    }
    Ok(())
}

/// The lock does not reach across a sync service, so two writers lose each other's events to conflict copies.
fn shared_folder(checkup: &mut Checkup, store: &Store) {
    let fix = "give each machine a data folder of its own, and list the synced copies of the others in otherDataDirs";
    let names = fs::children(store.events_dir()).into_iter().map(|file| paths::name(&file).into_owned());
    let is_copy = |name: &str| {
        name.len() > "2026-01-01.jsonl".len() && name.starts_with("20") && name.ends_with(".jsonl")
    };
    if let Some(copy) = names.filter(|name| is_copy(name)).max() {
        let detail = format!("{copy} looks like a sync conflict: two machines write to this folder");
        return checkup.fail("sync", detail, &format!("{fix}; then move the conflict copies out"));
    }
    let mut machines = BTreeSet::new();
    for &day in store.own_days().unwrap_or_default().iter().rev().take(RECENT_DAYS) {
        let _ = events_holding(store.events_dir(), day, &["machine"], |event| {
            machines.insert(event.machine);
        });
    }
    let machines: Vec<_> = machines.into_iter().filter(|name| !name.is_empty()).take(5).collect();
    if machines.len() > 1 {
        let detail = format!("more than one machine has written here lately: {}", machines.join(", "));
        checkup.note("sync", detail, &format!("unless a renaming or an import explains it, {fix}"));
    }
}

fn daily_note(checkup: &mut Checkup, config: &Config) -> Result<()> {
    let notes = config.clone().notes(&Options::default())?;
    let choose = "office-recorder setup --notes FOLDER";
    if notes.dir().is_none() {
        checkup.note("daily note", "no folder is set", choose);
        return Ok(());
    }
    let found = notes.check()?;
    match found.status {
        CheckStatus::Ok | CheckStatus::NoChecklist => checkup.ok("daily note", found.message),
        CheckStatus::NoDir => checkup.fail("daily note", "its folder does not exist", choose),
        CheckStatus::NoFile => {
            checkup.fail("daily note", found.message, "create today's note in your editor")
        }
    }
    Ok(())
}
