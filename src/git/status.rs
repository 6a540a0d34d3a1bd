//! The state of a checkout now.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::filters::Filters;
use super::{Checkout, Git};
use crate::event::Kind;
use crate::event::details::Details;

/// How many changed paths are kept.
const MAX_CHANGED: usize = 50;

/// Also the metadata of a `git_state` event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TreeStatus {
    /// `None` on a detached head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// `None` before the first commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// Uncommitted paths, from the checkout's root: those in conflict first.
    pub changed: Vec<String>,
    pub changed_count: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub conflicts: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    #[serde(skip_serializing_if = "is_zero")]
    pub ahead: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub behind: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub stashes: usize,
    /// A merge, rebase or the like that is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
}

impl Details for TreeStatus {
    fn belongs_to(kind: Kind) -> bool {
        kind == Kind::GitState
    }
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl TreeStatus {
    /// Asks Git. Paths that `keep` refuses are left out, also from the count.
    pub fn read(checkout: &Checkout, time: Duration, keep: impl Fn(&str) -> bool) -> Result<Self> {
        if checkout.is_bare() {
            let head = Git::new(checkout, time).head();
            return Ok(Self { branch: checkout.branch(), head, ..Self::default() });
        }
        let mut status = Self::parse(&ask_git(checkout, time, &[])?, keep);
        status.operation = checkout.open_operation().map(String::from);
        status.branch = status.branch.or_else(|| checkout.branch());
        Ok(status)
    }

    /// The status after changes to `touched` alone, which are paths from the checkout's root. In a large
    /// repository that costs a tenth of [`Self::read`]. `None` where it might not give the same answer.
    pub fn after(
        &self,
        checkout: &Checkout,
        time: Duration,
        touched: &[String],
        keep: impl Fn(&str) -> bool,
    ) -> Result<Option<Self>> {
        let is_below = |path: &str, folder: &str| Path::new(path).starts_with(folder);
        let has_wider_effect = |path: &String| {
            path.is_empty()
                || path.contains(".git")
                || path.contains(char::REPLACEMENT_CHARACTER)
                || self.changed.iter().any(|known| known.ends_with('/') && is_below(path, known))
        };
        if self.changed_count > self.changed.len()
            || self.conflicts > 0
            || touched.len() > MAX_CHANGED
            || touched.iter().any(has_wider_effect)
        {
            return Ok(None);
        }
        let output = ask_git(checkout, time, touched)?;
        // Asked about everything, Git might name a new file's folder in its place.
        let is_new = |record: &str| {
            record.strip_prefix("? ").is_some_and(|path| !self.changed.iter().any(|known| known == path))
        };
        let mut changed = Self::parse(&output, keep).changed;
        changed.extend(
            self.changed.iter().filter(|known| !touched.iter().any(|path| is_below(known, path))).cloned(),
        );
        changed.sort();
        let is_sure = changed.len() < MAX_CHANGED && !output.split('\0').any(is_new);
        Ok(is_sure.then(|| Self { changed_count: changed.len(), changed, ..self.clone() }))
    }

    pub fn parse(output: &str, keep: impl Fn(&str) -> bool) -> Self {
        let mut status = Self::default();
        for record in output.split('\0') {
            let Some((tag, rest)) = record.split_once(' ') else { continue };
            let fields_before_path = match tag {
                "#" => {
                    status.read_header(rest);
                    continue;
                }
                "?" => 0,
                "1" => 7,
                "u" => 9,
                _ => continue,
            };
            let path = rest.splitn(fields_before_path + 1, ' ').nth(fields_before_path);
            let Some(path) = path.filter(|path| keep(path)) else { continue };
            let place = if tag == "u" { status.conflicts } else { status.changed_count };
            status.changed.insert(place.min(status.changed.len()), path.to_owned());
            status.changed.truncate(MAX_CHANGED);
            status.changed_count += 1;
            status.conflicts += usize::from(tag == "u");
        }
        status.changed[status.conflicts.min(MAX_CHANGED)..].sort();
        status
    }

    fn read_header(&mut self, header: &str) {
        let number = |text: &str| text.trim_start_matches(['+', '-']).parse().unwrap_or(0);
        match header.split_once(' ') {
            Some(("branch.oid", head)) if head != "(initial)" => self.head = Some(head.to_owned()),
            Some(("branch.head", branch)) if branch != "(detached)" => self.branch = Some(branch.to_owned()),
            Some(("branch.upstream", upstream)) => self.upstream = Some(upstream.to_owned()),
            Some(("branch.ab", counts)) => {
                let (ahead, behind) = counts.split_once(' ').unwrap_or_default();
                self.ahead = number(ahead);
                self.behind = number(behind);
            }
            Some(("stash", count)) => self.stashes = number(count),
            _ => {}
        }
    }
}

/// About `paths`, or about everything if there are none.
fn ask_git(checkout: &Checkout, time: Duration, paths: &[String]) -> Result<String> {
    // Looking inside a submodule would run Git under that repository's settings.
    let mut args = vec![
        "status",
        "--porcelain=v2",
        "-z",
        "--branch",
        "--show-stash",
        "--no-renames",
        "--ignore-submodules=dirty",
        "--",
    ];
    args.extend(paths.iter().map(String::as_str));
    let mut git = Git::new(checkout, time);
    let filters = Filters::switch_off(&mut git)?;
    let output = git.run(&args, "")?;
    let unchanged = filters.unchanged(&git, output.split('\0').filter_map(modified_content).collect())?;
    let is_true = |record: &&str| modified_content(record).is_none_or(|(path, _)| !unchanged.contains(path));
    Ok(output.split('\0').filter(is_true).collect::<Vec<_>>().join("\0"))
}

/// The path and the blob of a file that is listed only because its content differs from that in the index.
fn modified_content(record: &str) -> Option<(&str, &str)> {
    let fields: Vec<_> = record.strip_prefix("1 .M N... ")?.splitn(6, ' ').collect();
    let [_, mode_in_index, mode, _, blob, path] = fields[..] else { return None };
    let is_regular_file = mode.starts_with("100");
    (is_regular_file && mode == mode_in_index).then_some((path, blob))
}
