//! How another program starts this one: absolute paths, quoted for whatever reads them.

use std::path::Path;

use anyhow::{Context, Result};

pub use crate::command_line::Syntax;
use crate::config::{Config, FILE_NAME};
use crate::paths;

/// Every entry that any version of `setup` wrote has this flag.
pub const DATA_FLAG: &str = "--data-dir";

/// Clients strip the environment, so nothing here depends on `PATH` or a variable.
pub struct Invocation {
    pub program: String,
    places: Vec<String>,
}

impl Invocation {
    pub fn of(config: &Config) -> Result<Self> {
        let running =
            paths::resolve(&std::env::current_exe().context("cannot find this program's own path")?);
        // A package manager's link outlives the versioned folder that it points to.
        let on_path = which::which("office-recorder").ok();
        let link =
            on_path.filter(|found| found.is_absolute() && paths::same(&paths::resolve(found), &running));
        let mut places = vec![DATA_FLAG.to_owned(), text(&config.data_dir)?];
        if !paths::same(&config.file, &config.data_dir.join(FILE_NAME)) {
            places.extend(["--config".to_owned(), text(&config.file)?]);
        }
        Ok(Self { program: text(&link.unwrap_or(running))?, places })
    }

    #[cfg(test)]
    pub(super) fn sample(program: &str, data_dir: &str) -> Self {
        Self { program: program.into(), places: vec!["--data-dir".into(), data_dir.into()] }
    }

    pub fn arguments(&self, verb: &[&str]) -> Vec<String> {
        verb.iter().map(|&word| word.to_owned()).chain(self.places.iter().cloned()).collect()
    }

    /// The program and its arguments.
    pub fn words(&self, verb: &[&str]) -> Vec<String> {
        [vec![self.program.clone()], self.arguments(verb)].concat()
    }

    pub fn command_line(&self, verb: &[&str], syntax: Syntax) -> String {
        let program = match syntax.quote(&self.program) {
            // To PowerShell a quoted word is a string until `&` calls it.
            quoted if syntax == Syntax::PowerShell && quoted != self.program => format!("& {quoted}"),
            // systemd expands variables in the arguments only.
            quoted if syntax == Syntax::Systemd => quoted.replace("$$", "$"),
            quoted => quoted,
        };
        let mut words = vec![program];
        words.extend(self.arguments(verb).iter().map(|argument| syntax.quote(argument)));
        words.join(" ")
    }

    /// A command line that does nothing, quietly, once the program has been deleted.
    ///
    /// On Unix it is one plain command, because Codex gives it to the user's own shell, which may be fish, and Cursor
    /// appends a here-document to it. It reads its input, or else Codex reports a broken pipe.
    pub fn guarded_command_line(&self, verb: &[&str]) -> String {
        let command = self.command_line(verb, Syntax::NATIVE);
        if cfg!(windows) {
            format!("if (Test-Path -LiteralPath {}) {{ {command} }}", Syntax::NATIVE.quote(&self.program))
        } else {
            format!(r#"/bin/sh -c 'test -x "$0" && exec "$0" "$@"; cat >/dev/null 2>&1; exit 0' {command}"#)
        }
    }

    /// The same places, given to another of our programs if that is installed beside this one.
    pub(super) fn of_sibling(&self, file_name: &str) -> Option<Self> {
        let program = Path::new(&self.program);
        let places = [program.with_file_name(file_name), paths::resolve(program).with_file_name(file_name)];
        let sibling = places.into_iter().find(|sibling| sibling.is_file())?;
        Some(Self { program: text(&sibling).ok()?, places: self.places.clone() })
    }
}

fn text(path: &Path) -> Result<String> {
    let plain = path.to_str().filter(|text| !text.contains(char::is_control)).map(str::to_owned);
    plain
        .with_context(|| format!("{path:?} cannot be written into a settings file; use a path of plain text"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_command_lines_survive_spaces_and_quotes() {
        let run = Invocation::sample(r"C:\Users\Jo O'Neil\office-recorder.exe", r"D:\my data\");
        assert_eq!(
            run.command_line(&["mcp"], Syntax::PowerShell),
            r"& 'C:\Users\Jo O''Neil\office-recorder.exe' mcp --data-dir 'D:\my data\'"
        );
        assert_eq!(
            run.command_line(&["start"], Syntax::WindowsCommandLine),
            r#""C:\Users\Jo O'Neil\office-recorder.exe" start --data-dir "D:\my data\\""#
        );
    }
}
