//! Past turns and commands, from the transcripts that coding agents keep. Hooks use the same readers.

mod portions;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;

use self::portions::FoundSession;
use super::{Destination, Intake, files_in};
use crate::clients::{Client, Scene, Transcripts};
use crate::sources::agent::LoneSubagents;
use crate::text::sha256;

/// Sessions are recorded together until they hold this many bytes, since each batch reads its days' files.
const BATCH_BYTES: usize = 3 << 20;

/// `path` is a transcript, the client's folder, a home that holds that, or any folder of transcripts.
pub fn import(client: &Client, path: &Path, intake: &mut Intake<impl Destination>) -> Result<()> {
    let transcripts = client.transcripts.as_ref().context("this client keeps no transcripts")?;
    let mut sessions = sessions_in(transcripts, path, intake);
    find_hashed_folders(&mut sessions, &intake.destination);
    let mut is_recognised = false;
    let mut lone = intake.destination.lone_subagents();
    sessions.retain(|session| {
        let Some(cause) = cause_to_leave_out(&session.scene, &intake.destination, &mut lone) else {
            return true;
        };
        intake.counts.problems.push(format!("left out {}: {cause}", session.file.display()));
        is_recognised = true;
        false
    });

    let bytes = sessions.iter().map(|session| session.bytes).sum();
    intake.stage("Reading", bytes);
    let mut bytes_held = 0;
    let screeners = Vec::from_iter((0..portions::threads()).map(|_| intake.destination.screener()));
    portions::read(client.name, transcripts, sessions, &lone, screeners, |mut portion, changes| {
        is_recognised |= portion.is_recognised;
        intake.counts.unreadable += portion.unreadable;
        intake.counts.problems.append(&mut portion.problems);
        intake.progress.inc(portion.bytes_read);
        intake.batch.extend(changes);
        intake.offered += portion.events;
        bytes_held += portion.bytes_held;
        if bytes_held < BATCH_BYTES {
            return Ok(());
        }
        bytes_held = 0;
        intake.flush()
    })?;
    let cause = intake.counts.problems.first().map(|problem| format!(": {problem}")).unwrap_or_default();
    ensure!(is_recognised, "found no {} transcript in {}{cause}", client.name, path.display());
    Ok(())
}

/// The client's folder on this machine, if it holds anything to import.
pub fn find(client: &Client) -> Option<PathBuf> {
    let transcripts = client.transcripts.as_ref()?;
    let home = transcripts.home.path().ok()?;
    let is_filled =
        |place: PathBuf| place.is_file() || place.read_dir().is_ok_and(|mut all| all.next().is_some());
    transcripts.folders.iter().any(|name| is_filled(home.join(name))).then_some(home)
}

/// Every file on this machine that may be one of these transcripts.
pub fn transcript_files(transcripts: &Transcripts) -> Vec<PathBuf> {
    let Ok(home) = transcripts.home.path() else { return Vec::new() };
    let places = transcripts.folders.iter().map(|name| home.join(name));
    places.flat_map(|place| files_in(&place, transcripts.extensions, None)).collect()
}

fn places(transcripts: &Transcripts, path: &Path) -> Vec<PathBuf> {
    let home = Some(transcripts.home.in_home(path)).filter(|home| home.is_dir()).unwrap_or(path.to_owned());
    let usual: Vec<_> =
        transcripts.folders.iter().map(|name| home.join(name)).filter(|place| place.exists()).collect();
    if usual.is_empty() { vec![path.to_owned()] } else { usual }
}

/// A file that cannot be read is counted and named, and the import goes on.
fn sessions_in(
    transcripts: &Transcripts,
    path: &Path,
    intake: &mut Intake<impl Destination>,
) -> Vec<FoundSession> {
    let places = places(transcripts, path);
    let files = Vec::from_iter(places.iter().flat_map(|place| files_in(place, transcripts.extensions, None)));
    intake.stage("Listing", files.len() as u64);
    let progress = &intake.progress;
    let listed: Vec<_> =
        files.par_iter().map(|file| (transcripts.sessions)(file)).inspect(|_| progress.inc(1)).collect();
    let mut sessions = Vec::new();
    for (file, scenes) in files.iter().zip(listed) {
        match scenes {
            Ok(scenes) => {
                let bytes = file.metadata().map_or(0, |metadata| metadata.len()) / scenes.len().max(1) as u64;
                let found = |scene| FoundSession { file: file.clone(), scene, bytes };
                sessions.extend(scenes.into_iter().map(found));
            }
            Err(error) => {
                intake.counts.unreadable += 1;
                intake.counts.problems.push(portions::cannot_read(file, &error));
            }
        }
    }
    sessions
}

/// Where a transcript has only the hash of its folder, looks among the folders that we or the other sessions know.
fn find_hashed_folders(sessions: &mut [FoundSession], destination: &impl Destination) {
    let named = Vec::from_iter(sessions.iter().map(|session| session.scene.folder.clone()));
    let by_hash = LazyCell::new(|| {
        let ours = destination.folders().into_iter().map(|folder| folder.to_string_lossy().into_owned());
        HashMap::from_iter(named.into_iter().chain(ours).map(|folder| (sha256(&folder), folder)))
    });
    for FoundSession { scene, .. } in sessions.iter_mut().filter(|it| !it.scene.folder_hash.is_empty()) {
        scene.folder = by_hash.get(&scene.folder_hash).cloned().unwrap_or_default();
    }
}

/// A session is left out when we cannot tell whether the user wants it kept.
fn cause_to_leave_out(
    scene: &Scene,
    destination: &impl Destination,
    lone: &mut LoneSubagents,
) -> Option<&'static str> {
    let is_unplaced = scene.lacks_folder && scene.folder.is_empty();
    if is_unplaced && !destination.takes_unplaced() {
        Some("its folder is not known, and may be excluded")
    } else if !scene.lost_parent.is_empty() && (destination.may_have_left_out() || !lone.take(scene)) {
        Some("its parent's transcript is gone, and its turn may be stored, forgotten or excluded")
    } else {
        None
    }
}
