//! Whose commits are the user's: those of their own address, and of all that a mailmap joins to it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::{Git, GitSettings, command, files};
use crate::paths;

const MAX_MAILMAP_BYTES: u64 = 4 << 20;

/// Patterns for `git log --author`, in lower case: `<address>`, or `name <address>` where people share an address.
#[derive(Debug, PartialEq)]
pub struct Authors(pub BTreeSet<String>);

/// The name and the address that Git is set to give the user's commits.
pub struct Identity {
    pub name: Option<String>,
    pub email: Option<String>,
}

impl Identity {
    pub fn in_folder(folder: &Path) -> Self {
        Self::of(&command::settings_in(folder).unwrap_or_default())
    }

    fn of(settings: &GitSettings) -> Self {
        let [name, email] = ["name", "email"].map(|key| {
            let setting = |section| settings.get(&format!("{section}.{key}")).map(String::from);
            let variable = std::env::var(format!("GIT_AUTHOR_{}", key.to_uppercase())).ok();
            variable
                .or_else(|| setting("author"))
                .or_else(|| setting("user"))
                .filter(|value| !value.is_empty())
        });
        Self { name, email }
    }
}

impl Git<'_> {
    /// The names under which the user writes here. `None` if the user has no address, and so has made no commits.
    pub fn authors(&self, extra_emails: &[String]) -> Result<Option<Authors>> {
        let settings = self.settings()?;
        let Identity { name, email } = Identity::of(&settings);
        let guessed =
            || Some(self.line(&["var", "GIT_AUTHOR_IDENT"]).ok()?.split(['<', '>']).nth(1)?.to_owned());
        let email = email.or_else(guessed);
        let emails: Vec<_> = email.iter().chain(extra_emails).map(String::as_str).collect();
        let authors = Authors::joined(&name.unwrap_or_default(), &emails, &self.mailmaps(&settings));
        Ok((!authors.0.is_empty()).then_some(authors))
    }

    /// The text of every mailmap that Git would read.
    fn mailmaps(&self, settings: &GitSettings) -> String {
        let read =
            |file| files::lossy_text(&paths::expand(Path::new(file), &self.checkout.root), MAX_MAILMAP_BYTES);
        let mut texts = vec![read(".mailmap")];
        texts.extend(settings.get("mailmap.file").map(read));
        if let Some(blob) =
            settings.get("mailmap.blob").or_else(|| self.checkout.is_bare().then_some("HEAD:.mailmap"))
        {
            texts.extend(self.run(&["cat-file", "blob", "--end-of-options", blob], "").ok());
        }
        texts.join("\n")
    }
}

/// One line of a mailmap: `Proper Name <proper> Commit Name <commit>`, where all but the first address is optional.
struct Mapping<'a> {
    proper_name: &'a str,
    proper_email: &'a str,
    commit_name: &'a str,
    commit_email: Option<&'a str>,
}

impl<'a> Mapping<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let person = |text: &'a str| {
            let (name, rest) = text.trim_start().split_once('<')?;
            let (email, rest) = rest.split_once('>')?;
            (!name.starts_with('#')).then_some((name.trim(), email.trim(), rest))
        };
        let (proper_name, proper_email, rest) = person(line).filter(|(_, email, _)| !email.is_empty())?;
        let commit = person(rest);
        Some(Self {
            proper_name,
            proper_email,
            commit_name: commit.map_or("", |(name, ..)| name),
            commit_email: commit.map(|(_, email, _)| email),
        })
    }
}

impl Authors {
    /// These addresses, and all that the mailmap joins to them, directly or through one another.
    fn joined(name: &str, emails: &[&str], mailmap: &str) -> Self {
        let mailmap = mailmap.to_lowercase();
        let mappings: Vec<_> = mailmap.split(['\r', '\n']).filter_map(Mapping::parse).collect();
        let name = name.to_lowercase();
        let given = emails.iter().map(|email| email.trim().to_lowercase()).filter(|email| !email.is_empty());
        let mut patterns: BTreeSet<_> = given.map(|email| pattern("", &email)).collect();
        let mut proper_names = BTreeSet::new();
        loop {
            let known = patterns.len() + proper_names.len();
            for mapping in &mappings {
                let is_own = |email: &str| patterns.contains(&pattern("", email));
                let is_joined = match mapping.commit_email {
                    Some(email) => is_own(email) && ["", &name].contains(&mapping.commit_name),
                    // Two addresses that are only given the same name are one author in `git shortlog`.
                    None => proper_names.contains(mapping.proper_name),
                };
                if is_joined || is_own(mapping.proper_email) {
                    patterns.insert(pattern("", mapping.proper_email));
                    patterns.extend(mapping.commit_email.map(|email| pattern(mapping.commit_name, email)));
                    proper_names.extend(Some(mapping.proper_name).filter(|name| !name.is_empty()));
                }
            }
            if patterns.len() + proper_names.len() == known {
                return Self(patterns);
            }
        }
    }
}

fn pattern(name: &str, email: &str) -> String {
    if name.is_empty() { format!("<{email}>") } else { format!("{name} <{email}>") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_joined_in_both_directions_but_not_through_a_shared_one() {
        let mailmap = "# <comment@x> <old@x>\r\n\
            Dev <new@x> <OLD@x>\r\n\
            <new@x> <older@x> # <no@x>\n\
            Dev <new@x> dev <team@x>\n\
            Other <other@x> other <team@x>\n\
            Dev <laptop@x>\n\
            Other <else@x>";
        let authors = Authors::joined("Dev", &["old@x"], mailmap);
        assert_eq!(
            Vec::from_iter(authors.0),
            ["<laptop@x>", "<new@x>", "<old@x>", "<older@x>", "dev <team@x>"]
        );
    }
}
