//! Finds the other rollouts that one refers to: a subagent's, or the one that it goes on from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use jiff::Timestamp;
use sonic_rs::{JsonValueTrait, Value};

use crate::clients::json::{self, text};
use crate::clients::transcript::{COMPRESSED, values_in};
use crate::fs::Stamp;
use crate::lock::hold;

pub const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

/// A rollout's name ends with its id, and its folder is the local day of the time with which that id begins.
pub fn rollout_of(id: &str, relative: &Path) -> Option<PathBuf> {
    const DAY_MILLIS: i64 = 86_400_000;
    let mut folders = vec![relative.parent()?.to_owned()];
    let is_top = |folder: &&Path| FOLDERS.iter().any(|name| folder.ends_with(name));
    let begun = id.replace('-', "").get(..12).and_then(|digits| i64::from_str_radix(digits, 16).ok());
    if let Some((home, begun)) = relative.ancestors().find(is_top).and_then(Path::parent).zip(begun) {
        let times = [0, -DAY_MILLIS, DAY_MILLIS].map(|shift| Timestamp::from_millisecond(begun + shift));
        let days = times.into_iter().flatten().map(|time| time.strftime("%Y/%m/%d").to_string());
        folders.extend(days.map(|day| home.join(FOLDERS[0]).join(day)));
        folders.push(home.join(FOLDERS[1]));
    }
    let endings = [format!("{id}.jsonl"), format!("{id}.jsonl.{COMPRESSED}")];
    let mut files = folders.iter().flat_map(|folder| files_ending(folder, &endings));
    files.find(|file| !id.is_empty() && file != relative && file.is_file())
}

#[derive(Default)]
struct ListedFolder {
    /// `None` if the folder could have changed since, and kept its stamp.
    listed_at: Option<Stamp>,
    /// Written backwards, so that they can be found by their ends.
    names: BTreeSet<String>,
}

/// The archive is one folder of thousands of rollouts, so a folder is listed again only when it has changed.
fn files_ending(folder: &Path, endings: &[String]) -> Vec<PathBuf> {
    static LISTED: Mutex<BTreeMap<PathBuf, ListedFolder>> = Mutex::new(BTreeMap::new());
    let backwards = |text: &str| String::from_iter(text.chars().rev());
    let Some(stamp) = Stamp::of(folder) else { return Vec::new() };
    let mut listed = hold(&LISTED);
    let ListedFolder { listed_at, names } = listed.entry(folder.to_owned()).or_default();
    if *listed_at != Some(stamp) {
        *listed_at = stamp.is_reliable().then_some(stamp);
        let files = folder.read_dir().into_iter().flatten().flatten();
        *names = files.filter_map(|file| file.file_name().to_str().map(backwards)).collect();
    }
    let ending_in = |end: String| names.range(end.clone()..).take_while(move |name| name.starts_with(&end));
    let found = endings.iter().flat_map(|end| ending_in(backwards(end)));
    found.map(|name| folder.join(backwards(name))).collect()
}

/// A rewind starts a new file, which names the part of an older one that it keeps. This is when that part ends.
pub fn rewound_to(meta: &Value, file: &Path) -> Option<Timestamp> {
    let base = meta.get("history_base")?;
    let is_fork = base["thread_id"] == meta["forked_from_id"];
    if is_fork {
        return None;
    }
    let end = base["end_ordinal_exclusive"].as_u64()?;
    let older = rollout_of(text(&base["thread_id"]), file)?;
    let lines = values_in(&older, 0..u64::MAX).filter(|line| line["ordinal"].is_u64());
    json::time(&lines.take_while(|line| json::count(&line["ordinal"]) < end).last()?["timestamp"])
}
