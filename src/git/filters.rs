//! Tells whether a file that has a filter, as under Git LFS or git-crypt, has changed, without running that filter.
//!
//! A filter is somebody's program, and may write: that of LFS copies each version that it sees into `.git`. With
//! filters off, Git compares a file's raw content with the filtered one that it stored. So it calls every such file
//! modified that it has to read, also one that was only touched or has just been checked out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::{Git, files};

/// The limit in the specification of Git LFS.
const MAX_POINTER_BYTES: u64 = 1024;
/// Windows takes 32,000 characters in a command line.
const PATHS_PER_RUN: usize = 100;

/// The names of the filters that any of Git's settings define.
pub(super) struct Filters(BTreeSet<String>);

/// What Git LFS stores in place of a file.
struct Pointer {
    sha256: String,
    size: u64,
}

impl Filters {
    /// Switches off every filter for the later commands of `git`.
    pub fn switch_off(git: &mut Git) -> Result<Self> {
        let names: BTreeSet<_> =
            git.settings()?.section("filter").map(|(name, ..)| name.to_owned()).collect();
        for name in &names {
            ensure!(
                !name.contains(char::REPLACEMENT_CHARACTER),
                "Git's settings name a filter that cannot be switched off"
            );
            for (key, value) in [("clean", ""), ("process", ""), ("required", "false")] {
                git.overrule(format!("filter.{name}.{key}"), value);
            }
        }
        Ok(Self(names))
    }

    /// Which of the files that Git calls modified are not. `modified` has each one's path, and its blob in the index.
    pub fn unchanged<'a>(
        &self,
        git: &Git,
        mut modified: BTreeMap<&'a str, &str>,
    ) -> Result<BTreeSet<&'a str>> {
        let mut unchanged = BTreeSet::new();
        if self.0.is_empty() || modified.is_empty() {
            return Ok(unchanged);
        }
        let paths: String = modified.keys().map(|path| format!("{path}\0")).collect();
        let attributes = git.run(&["check-attr", "-z", "--stdin", "filter"], &paths)?;
        for [path, _, filter] in attributes.split('\0').collect::<Vec<_>>().as_chunks().0 {
            if !self.0.contains(*filter) {
                modified.remove(*path);
            }
        }
        if modified.is_empty() {
            return Ok(unchanged);
        }

        let pointers = pointers_among(git, modified.values().copied())?;
        let mut others = Vec::new();
        for (path, blob) in modified {
            match pointers.get(blob) {
                Some(pointer) if pointer.stands_for(git, path)? => drop(unchanged.insert(path)),
                Some(_) => {}
                None => others.push(path),
            }
        }
        // What another filter would make of a file cannot be known, so there the size and the time must do.
        for paths in others.chunks(PATHS_PER_RUN) {
            let listing =
                format!("\n{}", git.run(&[&["ls-files", "--debug", "-z", "--"], paths].concat(), "")?);
            unchanged.extend(paths.iter().filter(|path| is_as_indexed(git, path, &listing) == Some(true)));
        }
        Ok(unchanged)
    }
}

/// Those of the blobs that are pointers, by their hashes.
fn pointers_among<'a>(git: &Git, blobs: impl Iterator<Item = &'a str>) -> Result<BTreeMap<String, Pointer>> {
    let blobs: String = blobs.map(|blob| format!("{blob}\n")).collect();
    let sizes = git.run(&["cat-file", "--batch-check=%(objectname) %(objectsize)"], &blobs)?;
    let if_small = |line: &str| {
        let (blob, size) = line.split_once(' ')?;
        (size.parse::<u64>().ok()? <= MAX_POINTER_BYTES).then(|| format!("{blob}\n"))
    };
    let small: String = sizes.lines().filter_map(if_small).collect();
    let contents = git.run(&["cat-file", "--batch=%(objectname)"], &small)?;
    let pointer_in = |lines: &[&str]| {
        let &[blob, version, oid, size] = lines else { return None };
        let pointer = Pointer {
            sha256: oid.strip_prefix("oid sha256:")?.to_owned(),
            size: size.strip_prefix("size ")?.parse().ok()?,
        };
        version.starts_with("version ").then(|| (blob.to_owned(), pointer))
    };
    Ok(contents.lines().collect::<Vec<_>>().windows(4).filter_map(pointer_in).collect())
}

impl Pointer {
    fn stands_for(&self, git: &Git, path: &str) -> Result<bool> {
        let path = files::with_real_names(&git.checkout.root.join(path));
        if !path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == self.size) {
            return Ok(false);
        }
        let Ok(mut file) = File::open(path) else { return Ok(false) };
        let mut hash = hmac_sha256::Hash::new();
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(length @ 1..) = file.read(&mut buffer) {
            ensure!(git.has_time_left(), "a file of Git LFS is too large to compare in time");
            hash.update(&buffer[..length]);
        }
        Ok(hash.finalize().map(|byte| format!("{byte:02x}")).concat() == self.sha256)
    }
}

/// Whether a file has the size and the time that `git ls-files --debug -z` lists for it. Each path begins a line.
fn is_as_indexed(git: &Git, path: &str, listing: &str) -> Option<bool> {
    let (_, rest) = listing.split_once(&format!("\n{path}\0"))?;
    let field = |name: &str| rest.split_once(name)?.1.split_whitespace().next();
    let metadata = git.checkout.root.join(path).metadata().ok()?;
    let time = metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    // The index has 32 bits for a size.
    let has_size = field(" size: ")?.parse() == Ok(metadata.len() as u32);
    Some(has_size && field(" mtime: ")? == format!("{}:{}", time.as_secs(), time.subsec_nanos()))
}
