//! Small files: reading them as people save them, replacing them whole, and noticing that they changed.

pub mod edit;
pub mod version;

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use serde::{Deserialize, Serialize};

use self::edit::{EditedFile, Saved};

const MAX_TEXT_BYTES: u64 = 16 << 20;
/// Makes readers that give UTF-8 with no byte order mark, also of UTF-16 that has one.
pub fn decoder() -> encoding_rs_io::DecodeReaderBytesBuilder {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true);
    decoder
}

/// How often a file that Windows holds is tried again, and how long apart. Readers leave only short gaps.
const RETRIES: u32 = 200;
const RETRY_PAUSE: Duration = Duration::from_millis(5);
/// Windows' `ERROR_ACCESS_DENIED` and `ERROR_SHARING_VIOLATION`.
const HELD: [i32; 2] = [5, 32];
/// File times are coarse: up to two seconds apart, on FAT.
const COARSEST_TIME: Duration = Duration::from_secs(2);

/// The text of a regular file, in UTF-8 or by its byte order mark. `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let read = || {
        let Some(metadata) = if_present(fs::metadata(path))? else { return Ok(None) };
        // Opening a named pipe would wait forever.
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(metadata.len() <= MAX_TEXT_BYTES, "it is larger than 16 MB");
        let bytes = fs::read(path)?;
        let (text, _, malformed) = UTF_8.decode(&bytes);
        ensure!(!malformed, "it is not UTF-8; save it as UTF-8");
        Ok(Some(text.into_owned()))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// A text in UTF-8 or in either order of UTF-16, which `encoding_rs` only decodes.
pub fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let to_bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    if encoding == UTF_8 { text.into() } else { text.encode_utf16().flat_map(to_bytes).collect() }
}

/// What a folder holds, in no order. Nothing, if it is missing or cannot be read.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// When a file was last written.
pub fn modified(file: &Path) -> Option<jiff::Timestamp> {
    file.metadata().ok()?.modified().ok()?.try_into().ok()
}

/// The number by which its disk knows a file or folder, under any name.
#[cfg(unix)]
pub fn inode(path: &Path) -> Option<u64> {
    Some(std::os::unix::fs::MetadataExt::ino(&path.metadata().ok()?))
}

#[cfg(windows)]
pub fn inode(path: &Path) -> Option<u64> {
    let handle = winapi_util::Handle::from_path_any(path).ok()?;
    Some(winapi_util::file::information(&handle).ok()?.file_index())
}

/// Up to `length` bytes from an offset on, in one system call. Fewer means that the file ends there.
#[cfg(unix)]
pub fn read_at(file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    rustix::io::pread(file, rustix::buffer::spare_capacity(&mut bytes), offset)?;
    bytes.truncate(length);
    Ok(bytes)
}

#[cfg(windows)]
pub fn read_at(file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    let length = std::os::windows::fs::FileExt::seek_read(file, &mut bytes, offset)?;
    bytes.truncate(length);
    Ok(bytes)
}

/// Fails if a path is missing only because a symlink on its way leads nowhere, as into a disk that is not mounted.
pub fn ensure_no_broken_link(path: &Path) -> io::Result<()> {
    match path.ancestors().take_while(|path| !path.exists()).find(|path| path.is_symlink()) {
        Some(link) => Err(io::Error::other(format!("{} is a broken link", link.display()))),
        None => Ok(()),
    }
}

/// Turns "not found" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Gives a user's file new content, and keeps its mode, its owner and every link to it. A new file is private.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        if path.exists() {
            let file = EditedFile::open(path, true)?;
            let whole = 0..file.bytes.len();
            ensure!(file.splice(whole, content)? == Saved::Yes, "another program has just saved it");
            return Ok(());
        }
        let target = crate::paths::resolve(path);
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(content)?;
        sync(draft.as_file())?;
        let draft = draft.into_temp_path().keep()?;
        Ok(rename(&draft, &target).inspect_err(|_| drop(fs::remove_file(&draft)))?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Sends a file or a folder to the disk, as far as its volume can.
///
/// On macOS `File::sync_all` and `sync_data` ask for `F_FULLFSYNC`, which SMB and FUSE volumes refuse. They take
/// a plain `fsync`. A volume that takes neither has still accepted the write.
pub fn sync(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    #[cfg(unix)]
    if synced.as_ref().is_err_and(is_unsupported) {
        let plain = rustix::fs::fsync(file).map_err(io::Error::from);
        return if plain.as_ref().is_err_and(is_unsupported) { Ok(()) } else { plain };
    }
    synced
}

#[cfg(unix)]
fn is_unsupported(error: &io::Error) -> bool {
    use rustix::io::Errno;
    let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOTTY, Errno::NOSYS];
    Errno::from_io_error(error).is_some_and(|code| refusals.contains(&code))
}

/// Renames over `to`.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry_while_held(|| fs::rename(from, to))
}

/// On Windows, virus scanners, indexers and sync clients hold a file for a moment after each change.
fn retry_while_held<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let retries = if cfg!(windows) { RETRIES } else { 0 };
    for _ in 0..retries {
        match operation() {
            Err(error) if error.raw_os_error().is_some_and(|code| HELD.contains(&code)) => {
                std::thread::sleep(RETRY_PAUSE)
            }
            outcome => return outcome,
        }
    }
    operation()
}

/// What a file's metadata says of its content: when the stamp differs, the file has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub len: u64,
    modified: Duration,
    /// Inode and status time, which an editor that restores the modification time cannot restore.
    identity: (u64, i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }

    /// Tells one build of `office-recorder` from another. A link to the same file, or a new mode, makes no difference.
    pub fn of_this_program() -> Option<Self> {
        let stamp = Self::of(&std::env::current_exe().ok()?)?;
        Some(Self { identity: Default::default(), ..stamp })
    }

    /// How long the file has been left alone.
    pub fn age(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().abs_diff(self.modified)
    }

    /// When the file last changed here. A sync tool gives it the modification time that it had elsewhere.
    pub fn changed(&self) -> Duration {
        let (_, seconds, nanoseconds) = self.identity;
        self.modified.max(Duration::new(seconds.unsigned_abs(), nanoseconds as u32))
    }

    /// Whether the file is old enough that any further edit is sure to change its stamp.
    pub fn is_reliable(&self) -> bool {
        self.age() > COARSEST_TIME
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0, 0);
        let modified =
            metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        Self { len: metadata.len(), modified: modified.unwrap_or_default(), identity }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_synced_counts_as_saved() {
        let (_reader, writer) = io::pipe().unwrap();
        let pipe = File::from(std::os::fd::OwnedFd::from(writer));
        assert!(pipe.sync_all().is_err());
        sync(&pipe).unwrap();
    }

    #[test]
    fn a_failing_or_full_disk_is_still_an_error() {
        use rustix::io::Errno;
        assert!(is_unsupported(&Errno::NOTSUP.into()));
        assert!(!is_unsupported(&Errno::IO.into()));
        assert!(!is_unsupported(&Errno::NOSPC.into()));
    }
}
