//! What the settings keep out, whichever field or source carries it: `exclude`, and the daily-note folder.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::mentions::Mentions;
use super::places::HiddenPaths;
use super::words;
use crate::command_line::{self, program_name};
use crate::config::{Config, Exclude};
use crate::event::{Event, Wording};
use crate::git::log::Commit;
use crate::paths;
use crate::project::{is_terminal, is_workbench, shows_folder, title_parts};

pub struct Exclusions {
    rules: Exclude,
    hidden: HiddenPaths,
    notes: HiddenPaths,
    /// Finds the hidden folders whose names contain spaces, which no single word spells.
    mentions: Mentions,
}

/// What becomes of an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Keep,
    /// Its text shows something hidden, though it happened in the open.
    HiddenText,
    /// It happened in a hidden folder, program or window, and so its time is no project's.
    HiddenPlace,
}

impl Exclusions {
    pub fn new(config: &Config) -> Self {
        let rules = config.settings.exclude.clone();
        let hidden = HiddenPaths::new(rules.paths.iter().chain(&config.notes_dirs));
        Self {
            mentions: Mentions::of(&hidden.folders),
            notes: HiddenPaths::new(config.notes_dirs.iter()),
            hidden,
            rules,
        }
    }

    /// For a path without symlinks, as the watchers find them. It does not look at the disk.
    pub fn hides_path(&self, path: &Path) -> bool {
        self.hidden.contain(path)
    }

    /// The same for any path: also through a symlink, or in a linked worktree.
    pub fn hides_place(&self, path: &Path) -> bool {
        self.hidden.contain_target_of(path)
    }

    /// The files of a commit that may be named. `None` if it changed only hidden ones, and so is hidden itself.
    pub fn visible_files<'a>(&self, root: &Path, commit: &'a Commit) -> Option<Vec<&'a str>> {
        let files = commit.files.iter().map(String::as_str);
        let visible: Vec<_> = files.filter(|file| !self.hides_place(&root.join(file))).collect();
        (commit.files.is_empty() || !visible.is_empty()).then_some(visible)
    }

    pub fn is_note(&self, path: &Path) -> bool {
        self.notes.contain(path)
    }

    pub fn hides_process(&self, process: &str) -> bool {
        is_one_of(process, &self.rules.processes)
    }

    pub fn judge(&self, event: &Event) -> Verdict {
        if [&event.path, &event.worktree].into_iter().flatten().any(|path| self.hides_place(Path::new(path)))
        {
            return Verdict::HiddenPlace;
        }
        let text = event.text.as_deref().unwrap_or_default();
        let shows_hidden = match event.kind().wording() {
            Wording::Title => return self.judge_window(text, event.process().unwrap_or_default()),
            Wording::Command => self.hides_command(text, &folders_of(event)),
            Wording::Prose => self.hides_prose(text, &folders_of(event)),
            Wording::Deliberate | Wording::Bookkeeping => false,
        };
        if shows_hidden { Verdict::HiddenText } else { Verdict::Keep }
    }

    /// Whether something that was said in an event's folder names what is hidden.
    pub fn hides_words(&self, text: &str, event: &Event) -> bool {
        self.hides_prose(text, &folders_of(event))
    }

    /// Takes out of an automatic event's metadata each value that shows something hidden, such as a reply
    /// that names an excluded file. A null is left, so that a revision removes the earlier value too.
    pub fn blank_hidden_details(&self, event: &mut Event) {
        if event.is_manual() || self.hidden.is_empty() && self.rules.command_patterns.is_empty() {
            return;
        }
        let folders = folders_of(event);
        for value in event.metadata.as_object_mut().into_iter().flat_map(|entries| entries.values_mut()) {
            match value {
                Value::Array(items) => items.retain(|item| !self.hides_item(item, &folders)),
                Value::String(text) if self.hides_prose(text, &folders) => *value = Value::Null,
                _ => {}
            }
        }
    }

    /// A list holds paths, or objects with prose in them.
    fn hides_item(&self, item: &Value, folders: &[PathBuf]) -> bool {
        match item {
            Value::String(path) => self.names_hidden(std::slice::from_ref(path), folders),
            Value::Object(entries) => {
                entries.values().filter_map(Value::as_str).any(|text| self.hides_prose(text, folders))
            }
            _ => false,
        }
    }

    fn judge_window(&self, title: &str, process: &str) -> Verdict {
        let parts = title_parts(title, process);
        let names_hidden_folder = |part: &&str| {
            // A path that is not on this disk may be shortened, as fish's `~/c/private` is.
            let is_real_path = part.contains(['/', '\\']) && words::path_of(part, Path::new("")).exists();
            let mut names =
                part.split(paths::foreign::SEPARATORS).filter(|name| !matches!(*name, "" | "." | ".."));
            // Note-taking programs are too many to know, but all show their folder's name.
            self.notes.have_folder_named(part)
                || shows_folder(title, process)
                    && !is_real_path
                    && names.any(|name| self.hidden.have_folder_named(name))
        };
        // With a folder beside it, a file's name is that folder's: every project has a README.md.
        let shows_only_hidden_file = matches!(parts[..], [name] if self.hidden.have_file_named(name));
        if self.hides_process(process)
            || self.rules.title_patterns.iter().any(|pattern| pattern.matches(title))
            || !self.hidden.is_empty() && parts.iter().any(names_hidden_folder)
            || shows_only_hidden_file
            || self.title_names_hidden(title)
        {
            return Verdict::HiddenPlace;
        }
        // A terminal's title shows the command that is running. Kitty and Ghostty show it as it was typed.
        if title.starts_with(' ') && is_terminal(process) {
            return Verdict::HiddenText;
        }
        let may_be_terminal = is_workbench(process) || process.is_empty();
        let is_hidden_command = |part: &&str| {
            // A title such as "Fix search results" has the form of an alias with our verb, but for its capital.
            let may_be_typed = is_terminal(process) && part.starts_with(char::is_lowercase);
            self.matches_command(part)
                || command_line::runs_us(part)
                || may_be_typed && command_line::may_run_alias_of_us(part)
        };
        if may_be_terminal && parts.iter().chain([&title]).any(is_hidden_command) {
            return Verdict::HiddenText;
        }
        Verdict::Keep
    }

    /// A title's relative paths start at the folder that it shows, as in `vim ../private/a ~/code/app`.
    fn title_names_hidden(&self, title: &str) -> bool {
        if self.hidden.is_empty() {
            return false;
        }
        let named = words::paths_in_prose(title);
        let shown = named.iter().map(|word| words::path_of(word, Path::new("")));
        let mut folders: Vec<_> = shown.filter(|path| path.is_absolute()).collect();
        folders.push(PathBuf::new());
        self.mentions.occur_in(title) || self.names_hidden(&named, &folders)
    }

    /// Whether a line runs one of our programs, or a command that the settings exclude.
    pub fn runs_hidden_program(&self, line: &str) -> bool {
        self.matches_command(line) || command_line::runs_us(line)
    }

    fn hides_command(&self, line: &str, folders: &[PathBuf]) -> bool {
        if self.runs_hidden_program(line) {
            return true;
        }
        if self.hidden.is_empty() {
            return false;
        }
        let mut folders = folders.to_vec();
        folders.extend(words::folders_entered(line, &folders[0]));
        self.mentions.occur_in(line) || self.names_hidden(&words::paths_in_command(line), &folders)
    }

    fn hides_prose(&self, text: &str, folders: &[PathBuf]) -> bool {
        words::commands_in_prose(text).any(|command| self.matches_command(command))
            || !self.hidden.is_empty()
                && (self.mentions.occur_in(text) || self.names_hidden(&words::paths_in_prose(text), folders))
    }

    fn matches_command(&self, line: &str) -> bool {
        let patterns = &self.rules.command_patterns;
        let is_matched = |command: &String| patterns.iter().any(|pattern| pattern.matches(command));
        !patterns.is_empty() && command_line::spellings(line).iter().any(is_matched)
    }

    fn names_hidden(&self, named: &[String], folders: &[PathBuf]) -> bool {
        named.iter().any(|word| folders.iter().any(|folder| self.hides_place(&words::path_of(word, folder))))
    }
}

/// The folders from which an event's relative paths may start. There is at least one, which may be empty.
fn folders_of(event: &Event) -> Vec<PathBuf> {
    let folder = PathBuf::from(event.path.as_deref().unwrap_or_default());
    let root = event.worktree.as_ref().map(PathBuf::from).filter(|root| !paths::same(root, &folder));
    std::iter::once(folder).chain(root).collect()
}

/// Whether a process is one that the settings name. `chrome` is also `chrome.exe` and `com.google.Chrome`.
pub(super) fn is_one_of(process: &str, names: &[String]) -> bool {
    let process = program_name(process);
    let is_named =
        |name: String| process == name || process.split(['.', '-', '_', ' ']).any(|word| word == name);
    names.iter().map(|name| program_name(name)).any(is_named)
}
