//! What the settings keep out, whichever field or source carries it: `exclude`, and the daily-note folder.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::mentions::Mentions;
use super::places::HiddenPaths;
use super::{readings, words};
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
        let hidden =
            HiddenPaths::new(rules.paths.iter().chain(&config.notes_dirs), &config.settings.watch_roots);
        Self {
            mentions: Mentions::of(&hidden.folders),
            notes: HiddenPaths::new(config.notes_dirs.iter(), &[]),
            hidden,
            rules,
        }
    }

    /// For a path without symlinks, as the watchers find them. It does not look at the disk.
    pub fn hides_path(&self, path: &Path) -> bool {
        self.hidden.contain(path)
    }

    /// The same for any path: also through a symlink, or in a linked worktree or a clone.
    pub fn hides_place(&self, path: &Path) -> bool {
        self.hidden.contain_target_of(path)
    }

    pub fn hides_any_path(&self) -> bool {
        !self.hidden.is_empty()
    }

    /// The same but for the daily notes.
    pub fn has_path_rules(&self) -> bool {
        !self.rules.paths.is_empty()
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
            || event.origin.as_ref().is_some_and(|url| self.hidden.have_origin(url))
        {
            return Verdict::HiddenPlace;
        }
        let text = event.text();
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

    /// Whether it names anything hidden at all, even by a common name such as `.env`.
    pub fn is_mentioned_in(&self, text: &str, event: &Event) -> bool {
        !self.hidden_in_prose(text, &folders_of(event)).is_empty()
    }

    /// Whether a path that was written in an event's folder is hidden.
    pub fn hides_written_path(&self, path: &str, event: &Event) -> bool {
        !self.hidden.is_empty() && self.hides_place(&words::path_of(path, &folders_of(event)[0]))
    }

    /// Whether a command that ran in an event's folder may have printed a hidden file.
    pub fn is_printed_by(&self, line: &str, event: &Event) -> bool {
        let folders = folders_of(event);
        let names_hidden = |text: &str| self.command_names_hidden(text, &folders);
        names_hidden(line) && readings::may_print(line, names_hidden)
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
            Value::String(path) => {
                folders.iter().any(|folder| self.hides_place(&words::path_of(path, folder)))
            }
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
        self.mentions.occur_in(title) || !self.hidden_among(&named, &folders).is_empty()
    }

    /// Whether a line runs one of our programs, or a command that the settings exclude.
    pub fn runs_hidden_program(&self, line: &str) -> bool {
        self.matches_command(line) || command_line::runs_us(line)
    }

    fn hides_command(&self, line: &str, folders: &[PathBuf]) -> bool {
        if self.runs_hidden_program(line) {
            return true;
        }
        self.command_names_hidden(line, folders)
    }

    fn command_names_hidden(&self, line: &str, folders: &[PathBuf]) -> bool {
        if self.hidden.is_empty() {
            return false;
        }
        let mut folders = folders.to_vec();
        folders.extend(words::folders_entered(line, &folders[0]));
        let expands_to_hidden = |word: &String| {
            let patterns = folders.iter().map(|folder| words::path_of(word, folder));
            let mut paths = patterns.filter(|it| it.is_absolute()).flat_map(|it| self.hidden.expand(&it));
            paths.any(|path| self.hidden.contain(&path))
        };
        // The `private` of `git switch private` is no path, unless there is such a file.
        let is_path =
            |(word, path): &(&String, PathBuf)| word.contains(['/', '\\', '.']) || self.is_real(path);
        self.mentions.occur_in(line)
            || self.hidden_among(&words::paths_in_command(line), &folders).iter().any(is_path)
            || words::patterns_in_command(line).iter().any(expands_to_hidden)
    }

    /// A mere mention of a common name such as `.env` hides a text only if that may quote the file.
    fn hides_prose(&self, text: &str, folders: &[PathBuf]) -> bool {
        let hidden = self.hidden_in_prose(text, folders);
        !self.rules.command_patterns.is_empty()
            && words::commands_in_prose(text).any(|command| self.matches_command(command))
            || self.mentions.occur_in(text)
            || hidden.iter().any(|path| !self.hidden.is_common_name(path))
            || !hidden.is_empty() && words::quotes_content(text)
    }

    fn hidden_in_prose(&self, text: &str, folders: &[PathBuf]) -> Vec<PathBuf> {
        if self.hidden.is_empty() {
            return Vec::new();
        }
        let named = words::paths_in_prose(text);
        let hidden = self.hidden_among(&named, folders).into_iter().map(|(_, path)| path);
        // Neither is "a private/public key" a path, nor a route such as `/api/private/users`.
        hidden.filter(|path| paths::name(path).contains('.') || self.is_real(path)).collect()
    }

    /// Whether a hidden path is more than a word that happens to be spelt as a rule for every folder is.
    fn is_real(&self, path: &Path) -> bool {
        !self.hidden.contain_only_by_name(path)
            || path.ancestors().take_while(|above| self.hidden.contain(above)).any(Path::exists)
    }

    fn matches_command(&self, line: &str) -> bool {
        let patterns = &self.rules.command_patterns;
        let is_matched = |command: &String| patterns.iter().any(|pattern| pattern.matches(command));
        !patterns.is_empty() && command_line::spellings(line).iter().any(is_matched)
    }

    /// The words that mean a hidden path in one of the folders, each with that path.
    fn hidden_among<'a>(&self, named: &'a [String], folders: &[PathBuf]) -> Vec<(&'a String, PathBuf)> {
        let meant =
            named.iter().flat_map(|word| folders.iter().map(move |it| (word, words::path_of(word, it))));
        meant.filter(|(_, path)| self.hides_place(path)).collect()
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
