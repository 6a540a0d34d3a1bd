//! Git's settings: the syntax of their files, and the listing that Git gives of all that apply.

use std::path::Path;
use std::str::Chars;

use super::files;

const MAX_BYTES: u64 = 16 << 20;

/// Names and values, in the order in which Git reads them. A name is spelled as Git lists it, such as
/// `remote.Work.url`: the section and the key are in lower case. A key without a value is true.
#[derive(Debug, Default, PartialEq)]
pub struct GitSettings(Vec<(String, String)>);

impl GitSettings {
    /// The value that holds, which is the last one given.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// The subsection, the key and the value of each setting in a section.
    pub fn section(&self, section: &str) -> impl Iterator<Item = (&str, &str, &str)> {
        self.0.iter().filter_map(move |(name, value)| {
            let rest = name.strip_prefix(section)?.strip_prefix('.')?;
            let (subsection, key) = rest.rsplit_once('.').unwrap_or(("", rest));
            Some((subsection, key, value.as_str()))
        })
    }

    pub fn is_partial_clone(&self) -> bool {
        self.0.iter().any(|(name, _)| name.ends_with(".promisor") || name.ends_with(".partialclone"))
    }

    /// What a branch follows, such as `origin/main`, or `./main` for another local one.
    pub fn upstream(&self, branch: &str) -> Option<String> {
        let value = |key| self.get(&format!("branch.{branch}.{key}"));
        Some(format!("{}/{}", value("remote")?, value("merge")?.trim_start_matches("refs/heads/")))
    }
}

/// From the output of `git config --list -z`.
pub(super) fn parse_listing(listing: &str) -> GitSettings {
    let entries =
        listing.split_terminator('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
    GitSettings(entries.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

/// The settings in one file, read without running Git. Included files are not followed.
pub(super) fn read(file: &Path) -> GitSettings {
    let text = files::lossy_text(file, MAX_BYTES).replace("\r\n", "\n");
    let mut settings = Vec::new();
    let mut header = String::new();
    let mut rest = text.chars();
    while let Some(first) = rest.next() {
        if first == '[' {
            let inside = take_text(&mut rest, ']');
            header = match inside.split_once(char::is_whitespace) {
                Some((section, subsection)) => {
                    format!("{}.{}", section.to_lowercase(), subsection.trim_start())
                }
                None => inside.to_lowercase(),
            };
        } else if first.is_alphabetic() {
            let line = format!("{first}{}", take_text(&mut rest, '\n'));
            let (key, value) = line.split_once('=').unwrap_or((&line, "true"));
            settings.push((format!("{header}.{}", key.trim().to_lowercase()), value.trim_start().to_owned()));
        } else if !first.is_whitespace() {
            rest.find(|&c| c == '\n');
        }
    }
    GitSettings(settings)
}

/// Reads up to `end` or the end of the line, and takes away quotes, escapes, a comment and the space before it.
fn take_text(rest: &mut Chars, end: char) -> String {
    let mut text = String::new();
    let mut is_quoted = false;
    while let Some(c) = rest.next() {
        match c {
            '\n' => break,
            _ if c == end && !is_quoted => break,
            '#' | ';' if !is_quoted => {
                rest.find(|&c| c == '\n');
                break;
            }
            '"' => is_quoted = !is_quoted,
            '\\' => match rest.next() {
                Some('\n') | None => {}
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                Some(other) => text.push(other),
            },
            _ => text.push(c),
        }
    }
    text.trim_end().to_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_as_git_reads_it() {
        let text = "\u{feff}# a = b\r\n\r\n[Remote \"Up.stream] \\\"x\"]\r\n\tURL = \"a#b\"c=d ; old\r\n\
            [core] bare\n[Branch.Main]\n; merge = no\nremote=one \\\n two\nempty =\n\
            [submodule \"lib\"]\npath = C:\\\\code\\tlib\n[user]\nname = Andr";
        let file = tempfile::NamedTempFile::new().unwrap();
        // The name ends in Latin-1.
        std::fs::write(&file, [text.as_bytes(), b"\xe9"].concat()).unwrap();
        let mut git = std::process::Command::new("git");
        let listing =
            git.args(["config", "--list", "-z", "--file"]).arg(file.path()).output().unwrap().stdout;

        let settings = read(file.path());
        assert_eq!(settings, parse_listing(&String::from_utf8_lossy(&listing)));
        assert_eq!(settings.0.len(), 6);
        assert_eq!(settings.get("remote.Up.stream] \"x.url"), Some("a#bc=d"));
    }
}
