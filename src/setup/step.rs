//! One piece of wiring: finding out whether it is there, adding it and removing it.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::draft::Draft;
use super::invocation::Invocation;
use super::journal::Journal;
use super::user_file::UserFile;
use crate::config::Config;
use crate::paths;
use crate::paths::Base;
use crate::sources::window::gnome_extension;

/// What the user can take or decline as a whole.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum SetupPart {
    /// The MCP server's entry in each client
    Server,
    /// The hooks that record agents' turns and brief a new session
    Hooks,
    /// The hook that records the commands that you type
    Shell,
    /// Starting the recorder at login
    Login,
    /// The folder of your daily notes
    Notes,
    /// Letting agents call our tools without a prompt
    Tools,
    /// Keeping the titles of the pages in your browser's history
    Browser,
    /// Bringing in agents' transcripts and Atuin's history
    Import,
    /// The GNOME Shell extension, which the daemon installs and `--remove` takes out
    Extension,
}

impl SetupPart {
    pub fn title(self) -> &'static str {
        match self {
            Self::Server => "MCP server",
            Self::Hooks => "Agent hooks",
            Self::Shell => "Shell hook",
            Self::Login => "Start at login",
            Self::Notes => "Daily note",
            Self::Tools => "Tools without a prompt",
            Self::Browser => "Browser pages",
            Self::Import => "Earlier work",
            Self::Extension => "GNOME extension",
        }
    }
}

/// What we add to a text that is otherwise someone else's.
pub trait Addition {
    /// Adds it, or brings it up to date.
    fn put(&self, draft: &mut Draft) -> Result<()>;
    /// The reverse of [`Self::put`]. What the user wrote stays, also where it does the same job.
    fn take_out(&self, draft: &mut Draft) -> Result<()>;
    /// What `text` has of ours, given that [`Self::put`] would change it.
    fn state_in(&self, _text: &str) -> Result<StepState> {
        Ok(StepState::Absent)
    }
    /// A text that has nothing else.
    fn snippet(&self) -> Result<String> {
        let mut draft = Draft::default();
        self.put(&mut draft).map(|()| draft.text)
    }
}

/// A file that is wholly ours.
struct WholeFile {
    text: String,
    /// Words that every version of `setup` has written there. A file without them is the user's own.
    sign: &'static str,
    /// The program and the places that it must name.
    words: Vec<String>,
}

impl Addition for WholeFile {
    fn put(&self, draft: &mut Draft) -> Result<()> {
        let old = std::mem::replace(&mut draft.text, self.text.clone());
        if !old.contains(self.sign) {
            draft.note(&[], Some(old));
        }
        Ok(())
    }

    fn take_out(&self, draft: &mut Draft) -> Result<()> {
        if draft.text.contains(self.sign) {
            let old = draft.take_note(&[]).flatten();
            draft.original.is_new |= old.is_none();
            draft.text = old.unwrap_or_default();
        }
        Ok(())
    }

    fn state_in(&self, text: &str) -> Result<StepState> {
        let leads_here = self.words.iter().all(|word| text.contains(word));
        Ok(StepState::of(!text.is_empty(), leads_here))
    }
}

pub enum StepTarget {
    File(PathBuf, Box<dyn Addition>),
    /// `worklog.dir` in our own settings.
    NotesFolder(Box<Config>, PathBuf),
    /// The extension's folder. It is only ever removed here.
    GnomeExtension(PathBuf),
    /// A symbolic link to a file of ours. systemd goes by its name alone, so any link of that name will do.
    Link(PathBuf, PathBuf),
    /// A command line in the registry's Run key.
    RunKey(String),
}

impl StepTarget {
    pub(super) fn whole_file(path: PathBuf, text: String, sign: &'static str, run: &Invocation) -> Self {
        Self::File(path, Box::new(WholeFile { text, sign, words: run.words(&[]) }))
    }
}

#[derive(Debug, PartialEq)]
pub enum StepState {
    Absent,
    Current,
    /// Ours is there and leads to the right place, but lacks what a later version added.
    Outdated,
    /// Ours is there, but not as this installation would write it. It has the program that it runs, where the format
    /// keeps that apart from the arguments.
    Different(Option<String>),
}

impl StepState {
    /// The state of an entry that is not current.
    pub(super) fn of(is_there: bool, leads_here: bool) -> Self {
        match (is_there, leads_here) {
            (false, _) => Self::Absent,
            (true, true) => Self::Outdated,
            (true, false) => Self::Different(None),
        }
    }
}

pub struct SetupStep {
    pub part: SetupPart,
    /// The client, shell or start-up mechanism.
    pub owner: &'static str,
    target: StepTarget,
    /// An unwanted step removes what it would otherwise add.
    pub is_wanted: bool,
    /// The folders that show its client to be installed. They stay unless `setup` is known to have made them.
    pub(super) client_folders: Vec<PathBuf>,
}

impl SetupStep {
    pub(super) fn new(part: SetupPart, owner: &'static str, target: StepTarget) -> Self {
        Self { part, owner, target, is_wanted: true, client_folders: Vec::new() }
    }

    pub(super) fn only_if(self, is_wanted: bool) -> Self {
        Self { is_wanted, ..self }
    }

    pub fn place(&self) -> String {
        match &self.target {
            StepTarget::File(path, _)
            | StepTarget::NotesFolder(_, path)
            | StepTarget::GnomeExtension(path)
            | StepTarget::Link(path, _) => paths::display(path),
            StepTarget::RunKey(_) => format!(r"HKCU\{}", super::RUN_KEY),
        }
    }

    pub fn state(&self) -> Result<StepState> {
        fn compare<T: PartialEq>(found: Option<T>, ours: &T) -> StepState {
            if found.as_ref() == Some(ours) {
                StepState::Current
            } else {
                StepState::of(found.is_some(), false)
            }
        }
        Ok(match &self.target {
            StepTarget::File(path, addition) => {
                let text = UserFile::read(path)?.text;
                let mut draft = Draft::of(&text);
                addition.put(&mut draft)?;
                if draft.text == text { StepState::Current } else { addition.state_in(&text)? }
            }
            StepTarget::NotesFolder(config, folder) => compare(config.settings.worklog.dir.clone(), folder),
            StepTarget::GnomeExtension(folder) if folder.exists() => StepState::Current,
            StepTarget::Link(path, _) if path.is_symlink() => StepState::Current,
            StepTarget::GnomeExtension(_) | StepTarget::Link(..) => StepState::Absent,
            #[cfg(windows)]
            StepTarget::RunKey(command) => compare(super::registry::run_command()?, command),
            #[cfg(unix)]
            StepTarget::RunKey(_) => unreachable!("only Windows is given this step"),
        })
    }

    /// What applying this step would do, as a verb. An error means that its file must be left alone.
    pub fn change(&self, journal: &Journal) -> Result<Option<&'static str>> {
        let verb = if self.is_wanted {
            match self.state()? {
                StepState::Absent => "add",
                StepState::Outdated | StepState::Different(_) => "update",
                StepState::Current => return Ok(None),
            }
        } else {
            match self.has_ours(journal) {
                Ok(true) => "remove",
                Err(error) if self.mentions_us() => return Err(error),
                // A file that has nothing of ours need not be readable for ours to be gone.
                _ => return Ok(None),
            }
        };
        if let StepTarget::File(path, _) = &self.target {
            UserFile::read(path)?.check_writable()?;
        }
        Ok(Some(verb))
    }

    fn has_ours(&self, journal: &Journal) -> Result<bool> {
        Ok(match &self.target {
            StepTarget::File(path, addition) => {
                let text = UserFile::read(path)?.text;
                let mut draft = journal.draft(path, &text);
                addition.take_out(&mut draft)?;
                draft.text != text
            }
            StepTarget::Link(path, to) if path.is_symlink() && !journal.has_made(path) => {
                journal.draft(to, &UserFile::read(to)?.text).original.is_guessed
            }
            _ => self.state()? != StepState::Absent,
        })
    }

    fn mentions_us(&self) -> bool {
        let StepTarget::File(path, _) = &self.target else { return true };
        let mentions = |bytes: Vec<u8>| memchr::memmem::find(&bytes, b"office-").is_some();
        path.is_file() && std::fs::read(path).map_or(true, mentions)
    }

    /// Reads the file afresh: its client may have saved it while the user was being asked.
    pub fn apply(&self, journal: &mut Journal) -> Result<()> {
        match &self.target {
            StepTarget::File(path, addition) if self.is_wanted => {
                let file = UserFile::read(path)?;
                let mut draft = journal.draft(path, &file.text);
                addition.put(&mut draft)?;
                // The record comes first, so that no crash leaves a change without one.
                journal.keep(path, draft.original);
                journal.will_make(path.parent().unwrap_or(path));
                journal.save()?;
                file.write(&draft.text)
            }
            StepTarget::File(path, addition) => {
                let file = UserFile::read(path)?;
                let mut draft = journal.draft(path, &file.text);
                addition.take_out(&mut draft)?;
                if draft.text == file.text {
                    // An earlier step took it out, with the entry that held it.
                    Ok(())
                } else if draft.text.is_empty() && draft.original.is_new && !path.is_symlink() {
                    journal.forget(path);
                    self.delete(path, draft.original.is_guessed, journal)
                } else {
                    file.write(&draft.text)?;
                    journal.keep(path, draft.original);
                    journal.save_if_kept()
                }
            }
            StepTarget::NotesFolder(config, folder) => {
                config.save(&["worklog", "dir"], folder.to_string_lossy())
            }
            StepTarget::GnomeExtension(_) => gnome_extension::remove(),
            StepTarget::Link(path, to) if self.is_wanted => {
                journal.will_make(path);
                journal.save()?;
                path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                Ok(symlink(to, path)?)
            }
            StepTarget::Link(path, _) => self.delete(path, !journal.has_made(path), journal),
            #[cfg(windows)]
            StepTarget::RunKey(command) => {
                super::registry::set_run_command(self.is_wanted.then_some(command))
            }
            #[cfg(unix)]
            StepTarget::RunKey(_) => unreachable!("only Windows is given this step"),
        }
    }

    /// Deletes a file or link that `setup` made, and the folders that were made for it.
    fn delete(&self, path: &Path, is_guessed: bool, journal: &mut Journal) -> Result<()> {
        std::fs::remove_file(path)?;
        let home = Base::Home.join("")?;
        journal.delete_folders_of(path, |folder| {
            is_guessed && paths::is_below(folder, &home) && !self.client_folders.iter().any(|it| it == folder)
        });
        journal.save_if_kept()
    }

    /// What to paste there by hand.
    pub fn snippet(&self) -> Result<String> {
        Ok(match &self.target {
            StepTarget::File(_, addition) => addition.snippet()?,
            StepTarget::NotesFolder(..) | StepTarget::GnomeExtension(_) => String::new(),
            StepTarget::Link(_, to) => format!("# a symbolic link to {}\n", to.display()),
            StepTarget::RunKey(command) => format!("{command}\n"),
        })
    }
}
