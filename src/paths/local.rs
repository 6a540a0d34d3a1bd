//! Takes this machine's folders out of a text that others will read.

use std::borrow::Cow;
use std::cmp::Reverse;

use regex::{Captures, Regex};

/// Some checkouts and the home.
pub struct LocalFolders {
    pattern: Option<Regex>,
    homes: Vec<String>,
}

impl LocalFolders {
    pub fn new<'a>(checkouts: impl IntoIterator<Item = &'a str>) -> Self {
        let homes = super::home().into_iter().flat_map(|home| [super::resolve(&home), home]);
        let homes = Vec::from_iter(homes.map(|home| home.to_string_lossy().trim_end_matches('/').to_owned()));
        let mut folders = Vec::from_iter(checkouts.into_iter().map(str::to_owned).chain(homes.clone()));
        folders.retain(|folder| folder.len() > 1);
        // A worktree may lie inside a checkout, and that inside the home.
        folders.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
        folders.dedup();
        let any = Vec::from_iter(folders.iter().map(|folder| regex::escape(folder))).join("|");
        // The start is a whole path's, and the end a whole name's, so `/src/app` is not in `/usr/src/app.old`.
        let pattern = format!(r"(?:file://|\b{{start-half}})({any})([/\\]\S?|\.?(?:[^\w.-]|$))");
        Self { pattern: if folders.is_empty() { None } else { Regex::new(&pattern).ok() }, homes }
    }

    /// Paths in a checkout start at its root, and others in the home at `~`.
    pub fn leave_out<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let Some(pattern) = &self.pattern else { return text.into() };
        pattern.replace_all(text, |found: &Captures| match &found[2] {
            after if self.homes.iter().any(|home| *home == found[1]) => format!("~{after}"),
            after if after.starts_with(['/', '\\']) && after.len() > 1 => after[1..].to_owned(),
            after => format!(".{after}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folders_are_left_out() {
        let folders = LocalFolders::new(["/src/app", "/src/app/trees/fix", r"C:\app"]);
        for (text, told) in [
            ("/src/app/a.rs:4 and (/src/app/trees/fix/b.rs)", "a.rs:4 and (b.rs)"),
            ("cd /src/app && ls '/src/app'", "cd . && ls '.'"),
            ("cd /src/app/ && ls", "cd ./ && ls"),
            ("at file:///src/app/a.js:1", "at a.js:1"),
            (r"in C:\app\a.cs", "in a.cs"),
            ("/usr/src/app/a /src/app.old /src/app-2/a", "/usr/src/app/a /src/app.old /src/app-2/a"),
        ] {
            assert_eq!(folders.leave_out(text), told);
        }
    }
}
