//! The plain entries of a repository's own settings, read without running Git. Included files are not followed.

use std::path::Path;

use super::{Checkout, files};

/// Only a file with one of these words can say who the user is, or lead to a file that does.
const UNUSUAL_WORDS: [&str; 5] = ["include", "worktreeconfig", "[user", "[author", "mailmap"];

#[derive(Debug, PartialEq, Hash)]
pub struct Setting {
    /// In lower case, as is the key.
    pub section: String,
    /// The quoted name in a header such as `[remote "origin"]`.
    pub subsection: String,
    pub key: String,
    pub value: String,
}

pub fn read(file: &Path) -> Vec<Setting> {
    parse(&files::text(file).unwrap_or_default())
}

fn parse(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut header = "";
    for line in text.lines().map(str::trim) {
        if let Some(inside) = line.strip_prefix('[') {
            header = inside.rsplit_once(']').map_or(inside, |(header, _)| header);
        } else if let Some((key, value)) = line.split_once('=').filter(|_| !line.starts_with(['#', ';'])) {
            let (section, subsection) = header.split_once(' ').unwrap_or((header, ""));
            settings.push(Setting {
                section: section.to_lowercase(),
                subsection: unquoted(subsection),
                key: key.trim().to_lowercase(),
                value: unquoted(value),
            });
        }
    }
    settings
}

fn unquoted(text: &str) -> String {
    let text = text.trim();
    let value = match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => text.split(['#', ';']).next().map(str::trim_end),
    };
    value.unwrap_or_default().replace(r"\\", r"\")
}

impl Checkout {
    /// The entries of the settings file that all its worktrees share.
    pub fn settings(&self) -> Vec<Setting> {
        read(&self.common_dir.join("config"))
    }

    /// Whether the repository surely leaves the user's identity to their global settings.
    /// Most do, and then Git need not be asked.
    pub(super) fn has_usual_settings(&self) -> bool {
        let Some(text) = files::text(&self.common_dir.join("config")) else { return false };
        let text = text.to_lowercase();
        !UNUSUAL_WORDS.iter().any(|word| text.contains(word))
    }

    /// Whether this is a repository with no working tree of its own, as at the top of a `.bare` layout.
    pub fn is_bare(&self) -> bool {
        let says_bare = |file: &str| {
            let is_bare = |setting: &Setting| {
                setting.section == "core" && setting.key == "bare" && setting.value == "true"
            };
            read(&self.git_dir.join(file)).iter().any(is_bare)
        };
        !self.is_linked() && (says_bare("config") || says_bare("config.worktree"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_quotes_and_case_are_understood() {
        let settings =
            parse("# a = b\r\n[Remote \"Up stream\"]\r\n\tURL = \"a#b\" ; old\r\n[core]\nbare=true # x");
        let lines: Vec<_> = settings
            .iter()
            .map(|setting| {
                format!("{}.{}.{}={}", setting.section, setting.subsection, setting.key, setting.value)
            })
            .collect();
        assert_eq!(lines, ["remote.Up stream.url=a#b", "core..bare=true"]);
    }
}
