//! Finds the lines that a command such as `sed` changed, of which only the hashes of two parts are known.
//!
//! That a line has the new part proves nothing, since anybody may use a new name. So the file must have had the very
//! same line with the old part, just before the line's commit, and that line must be gone.

use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;

use super::BlamedFile;
use crate::event::line_hashes::{LinePart, bare};

/// Git is asked for no more than so many versions of the file.
const MOST_VERSIONS: usize = 8;

pub struct Replacements<'a> {
    file: &'a BlamedFile<'a>,
    /// The bare lines that the file has lost since before each commit that has been looked at, or since `HEAD`.
    versions: HashMap<Option<&'a str>, Vec<String>>,
}

impl<'a> Replacements<'a> {
    pub fn new(file: &'a BlamedFile<'a>) -> Self {
        Self { file, versions: HashMap::default() }
    }

    /// Those of `lines` that came about when `new` took the place of `old` at this time.
    pub fn changed(&mut self, lines: Range<usize>, [old, new]: [LinePart; 2], millis: i64) -> Vec<usize> {
        let file = self.file;
        let is_changed = |&line: &usize| {
            let now = bare(file.lines[line]);
            let Some(new) = new.find_in(&now) else { return false };
            let becomes_it = |then: &String| {
                old.find_in(then)
                    .is_some_and(|old| then.replace(old, new) == now || then.replacen(old, new, 1) == now)
            };
            self.lost_since_before(line).iter().any(becomes_it)
        };
        lines.filter(|&line| millis <= file.written_by(line)).filter(is_changed).collect()
    }

    fn lost_since_before(&mut self, line: usize) -> &[String] {
        let BlamedFile { git, path, blame, lines, .. } = self.file;
        let commit = blame[line].as_ref().map(|blamed| blamed.hash.as_str());
        if self.versions.len() >= MOST_VERSIONS && !self.versions.contains_key(&commit) {
            return &[];
        }
        // A new file has no earlier version.
        let text = || git.text_before(blame[line].as_ref(), path).unwrap_or_default();
        self.versions.entry(commit).or_insert_with(|| {
            let mut standing = lines.iter().map(|line| bare(line)).counts();
            let mut lost = Vec::new();
            for line in text().lines().map(bare) {
                match standing.get_mut(&line) {
                    Some(count @ 1..) => *count -= 1,
                    _ => lost.push(line),
                }
            }
            lost
        })
    }
}
