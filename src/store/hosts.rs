//! Which process has each agent session open, in `state/hosts/`. A file holds nothing that was said or done, and
//! its name is a hash. Beside that, an empty file for each client in `state/called/` is dated at its latest hook.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Store, private, state};
use crate::fs::{Stamp, children, if_present, modified};
use crate::process::Process;
use crate::text::hash;

const FOLDER: &str = "hosts";
const CALLED: &str = "called";
/// For this long it is remembered that a client is gone. After that its session is like an imported one.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Host {
    /// `None` once the client has closed the session.
    pub process: Option<Process>,
    /// When this process opened the session, in milliseconds, for as long as it has been asked nothing.
    pub idle_since: Option<i64>,
    /// Set if its latest hook told of a prompt for the user's permission.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<PermissionPrompt>,
    /// The id of the unfinished session whose story it was handed at its start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handed: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PermissionPrompt {
    /// In milliseconds.
    pub shown: i64,
    /// The hook that told of it. A command that the user allows is started later.
    pub hook: Process,
}

/// One session's file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct HostFile(String);

impl HostFile {
    pub fn of(agent: &str, session: &str) -> Self {
        Self(format!("{:016x}.json", hash(&format!("{agent} {session}"))))
    }

    fn path(&self, store: &Store) -> PathBuf {
        store.state_file(FOLDER).join(&self.0)
    }

    /// `None` also for a damaged file, which the session's next hook replaces.
    pub fn read(&self, store: &Store) -> Option<Host> {
        state::read(&self.path(store)).ok()?
    }

    /// It waits for neither the lock nor the disk: no process outlives a power cut.
    pub fn save(&self, store: &Store, host: &Host) -> Result<()> {
        let folder = store.state_file(FOLDER);
        store.create()?;
        private::create_folder(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(host)?)?;
        file.persist(self.path(store))?;
        Ok(())
    }

    /// It does nothing for a session of which nothing may be recorded, since that has no file.
    pub fn note_handed(&self, store: &Store, session: String) -> Result<()> {
        self.read(store).map_or(Ok(()), |host| self.save(store, &Host { handed: Some(session), ..host }))
    }

    pub fn remove(&self, store: &Store) -> Result<()> {
        if_present(std::fs::remove_file(self.path(store)))?;
        Ok(())
    }

    /// Those whose process still runs.
    pub fn alive(store: &Store) -> Vec<Self> {
        let files = children(&store.state_file(FOLDER)).into_iter().filter(|file| names_live_process(file));
        files.filter_map(|file| Some(Self(file.file_name()?.to_str()?.to_owned()))).collect()
    }

    pub fn remove_old(store: &Store) {
        let mut files = children(&store.state_file(FOLDER));
        files.retain(|file| Stamp::of(file).is_some_and(|stamp| stamp.age() > LIFETIME));
        for file in files.iter().filter(|file| !names_live_process(file)) {
            let _ = std::fs::remove_file(file);
        }
    }
}

fn names_live_process(file: &Path) -> bool {
    let process = state::read::<Host>(file).ok().flatten().and_then(|host| host.process);
    process.and_then(|process| process.is_alive()) == Some(true)
}

pub fn note_call(store: &Store, agent: &str) -> Result<()> {
    let folder = store.state_file(CALLED);
    if !folder.exists() {
        store.create()?;
        private::create_folder(&folder)?;
    }
    Ok(private::private_file().open(folder.join(agent))?.set_modified(SystemTime::now())?)
}

/// When a hook of this client last told of work that could be recorded.
pub fn last_call(store: &Store, agent: &str) -> Option<Timestamp> {
    modified(&store.state_file(CALLED).join(agent))
}
