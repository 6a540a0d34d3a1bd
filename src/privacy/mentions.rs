//! Finds given folders in text, however a title, a command or JSON spells them.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use crate::paths::{self, HOME_SPELLINGS};

pub struct Mentions {
    /// With `/` between components.
    spellings: Vec<String>,
}

impl Mentions {
    pub fn of(folders: &[PathBuf]) -> Self {
        let mut spellings = Vec::new();
        for folder in folders
            .iter()
            .flat_map(|folder| [folder.clone(), paths::resolve(folder)])
            .filter(|folder| folder.parent().is_some())
        {
            let [full, short] =
                [folder.display().to_string(), paths::display(&folder)].map(|path| path.replace('\\', "/"));
            if let Some(rest) = short.strip_prefix("~/") {
                spellings.extend(HOME_SPELLINGS.map(|home| format!("{home}/{rest}")));
            }
            spellings.extend([full.replace(' ', "%20"), full]);
            spellings.extend(paths::shell_spellings(&folder));
        }
        spellings.sort();
        spellings.dedup();
        Self { spellings }
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    pub fn replace<'a>(&self, text: &'a str, with: &str) -> Cow<'a, str> {
        let mut replaced = String::new();
        let mut rest = text;
        while let Some(found) = self.find(rest) {
            replaced.extend([&rest[..found.start], with]);
            rest = &rest[found.end..];
        }
        if rest.len() == text.len() { text.into() } else { (replaced + rest).into() }
    }

    fn find(&self, text: &str) -> Option<Range<usize>> {
        if self.spellings.is_empty() {
            return None;
        }
        text.char_indices().find_map(|(start, _)| {
            let length = self.spellings.iter().find_map(|spelling| length_at(&text[start..], spelling))?;
            Some(start..start + length)
        })
    }
}

/// How much of `text` spells the folder from its start. `notes-app` is not `notes`.
fn length_at(text: &str, spelling: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    for wanted in spelling.bytes() {
        // A shell puts a backslash before a space, and JSON doubles every backslash.
        let backslashes = || bytes[at..].iter().take_while(|&&byte| byte == b'\\').count();
        at += match wanted {
            b' ' => backslashes(),
            b'/' => backslashes().saturating_sub(1),
            _ => 0,
        };
        let found = *bytes.get(at)?;
        if !found.eq_ignore_ascii_case(&wanted) && (found, wanted) != (b'\\', b'/') {
            return None;
        }
        at += 1;
    }
    let goes_on = text.get(at..)?.trim_start_matches(['.', '-', '_']).starts_with(char::is_alphanumeric);
    (!goes_on).then_some(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_found_in_each_spelling_but_not_inside_another_name() {
        let mentions = Mentions::of(&[PathBuf::from("/srv/My Notes")]);
        for (text, masked) in [
            (r"vim /srv/My\ Notes/a.md", "vim X/a.md"),
            (r#"{"path":"\\srv\\my notes\\a.md"}"#, r#"{"path":"X\\a.md"}"#),
            ("file:///srv/My%20Notes.", "file://X."),
            ("/srv/My Notes-app", "/srv/My Notes-app"),
        ] {
            assert_eq!(mentions.replace(text, "X"), masked);
        }
    }
}
