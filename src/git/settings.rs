//! Git's settings: the syntax of their files, and the listing that Git gives of all that apply.

use std::path::Path;
use std::str::Chars;

use super::files;

const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug, PartialEq)]
pub struct Setting {
    /// In lower case, as is the key.
    pub section: String,
    /// The quoted name in a header such as `[remote "origin"]`.
    pub subsection: String,
    pub key: String,
    pub value: String,
}

impl Setting {
    /// From a name as Git's commands spell it, such as `remote.origin.url`. A key without a value is true.
    fn new(name: &str, value: Option<&str>) -> Option<Self> {
        let (header, key) = name.rsplit_once('.')?;
        let (section, subsection) = header.split_once('.').unwrap_or((header, ""));
        Some(Self {
            section: section.to_lowercase(),
            subsection: subsection.to_owned(),
            key: key.to_lowercase(),
            value: value.unwrap_or("true").to_owned(),
        })
    }
}

/// The value that holds for a name such as `user.email`, which is the last one given.
pub fn value<'a>(settings: &'a [Setting], name: &str) -> Option<&'a str> {
    let wanted = Setting::new(name, None)?;
    let is_wanted = |setting: &&Setting| {
        setting.section == wanted.section
            && setting.subsection == wanted.subsection
            && setting.key == wanted.key
    };
    settings.iter().rfind(is_wanted).map(|setting| setting.value.as_str())
}

/// From the output of `git config --list -z`.
pub(super) fn parse_listing(listing: &str) -> Vec<Setting> {
    let parse = |entry: &str| match entry.split_once('\n') {
        Some((name, value)) => Setting::new(name, Some(value)),
        None => Setting::new(entry, None),
    };
    listing.split('\0').filter_map(parse).collect()
}

/// The settings in one file, read without running Git. Included files are not followed.
pub(super) fn read(file: &Path) -> Vec<Setting> {
    let text = files::lossy_text(file, MAX_BYTES).replace("\r\n", "\n");
    let mut settings = Vec::new();
    let mut header = String::new();
    let mut rest = text.chars();
    while let Some(first) = rest.next() {
        if first == '[' {
            let inside = take_text(&mut rest, ']');
            header = match inside.split_once(char::is_whitespace) {
                Some((section, subsection)) => format!("{section}.{}", subsection.trim_start()),
                None => inside.to_lowercase(),
            };
        } else if first.is_alphabetic() {
            let line = format!("{first}{}", take_text(&mut rest, '\n'));
            settings.extend(match line.split_once('=') {
                Some((key, value)) => {
                    Setting::new(&format!("{header}.{}", key.trim()), Some(value.trim_start()))
                }
                None => Setting::new(&format!("{header}.{line}"), None),
            });
        } else if !first.is_whitespace() {
            rest.find(|&c| c == '\n');
        }
    }
    settings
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
        assert_eq!(settings.len(), 6);
        assert_eq!(value(&settings, "remote.Up.stream] \"x.url"), Some("a#bc=d"));
    }
}
