//! Reads the small files of a Git folder. They may be a stranger's, so only regular files are opened.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

const MAX_PATH_BYTES: u64 = 64 * 1024;

/// A file's text, without the space around it.
pub fn text(file: &Path) -> Option<String> {
    Some(crate::fs::read_text(file).ok()??.trim().to_owned())
}

/// The last `most` bytes of a file as text, or nothing. A name in Latin-1 must not cost the rest.
pub fn lossy_text(file: &Path, most: u64) -> String {
    encoding_rs::UTF_8.decode(&tail(file, most).unwrap_or_default()).0.into_owned()
}

fn tail(file: &Path, most: u64) -> Option<Vec<u8>> {
    let length = fs::metadata(file).ok().filter(fs::Metadata::is_file)?.len();
    let mut opened = File::open(file).ok()?;
    opened.seek(SeekFrom::Start(length.saturating_sub(most))).ok()?;
    let mut bytes = Vec::new();
    opened.take(most).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The path that a file holds after `prefix`. It need not be UTF-8.
pub fn path(file: &Path, prefix: &str) -> Option<PathBuf> {
    let bytes = tail(file, MAX_PATH_BYTES)?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    Some(bytes.trim_ascii().strip_prefix(prefix.as_bytes())?.trim_ascii().to_path_lossy().into_owned())
}

/// Events spell a name that is not UTF-8 with replacement characters. This finds the name that they stand for.
pub fn with_real_names(path: &Path) -> PathBuf {
    let is_lossy =
        |name: &std::ffi::OsStr| name.to_str().is_some_and(|name| name.contains(char::REPLACEMENT_CHARACTER));
    if !path.iter().any(is_lossy) {
        return path.to_owned();
    }
    let mut real = PathBuf::new();
    for name in path {
        let siblings = is_lossy(name).then(|| fs::read_dir(&real).ok()).flatten().into_iter().flatten();
        let mut names = siblings.flatten().map(|entry| entry.file_name());
        real.push(
            names.find(|other| other.to_string_lossy() == name.to_string_lossy()).unwrap_or(name.into()),
        );
    }
    real
}

/// Whether `text` is the full name of an object, by SHA-1 or SHA-256.
pub fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
