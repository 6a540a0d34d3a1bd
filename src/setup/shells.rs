//! The line in each shell's start-up file that loads our hook.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;

use super::draft::Draft;
use super::invocation::{Invocation, Syntax};
use super::step::{Addition, SetupPart, SetupStep, StepState, StepTarget};
use crate::paths::Base;

/// Ends the line that we wrote. It is a comment in all four shells.
const MARK: &str = "# added by office-recorder setup";

/// A step for the login shell, and for each other shell that has a start-up file.
pub(super) fn steps(run: &Invocation) -> Result<Vec<SetupStep>> {
    let login_shell = crate::command_line::program_name(&std::env::var("SHELL").unwrap_or_default());
    let mut files = vec![
        ("bash", bash_file()?, login_shell == "bash"),
        ("zsh", Base::Variable("ZDOTDIR", "").join(".zshrc")?, login_shell == "zsh"),
        ("fish", Base::XDG.join("fish/config.fish")?, login_shell == "fish"),
    ];
    let uses_pwsh = login_shell == "pwsh" || (cfg!(windows) && which::which("pwsh").is_ok());
    // Only the first is ever created: by default Windows PowerShell refuses a profile, with an error at each start.
    for (index, folder) in powershell_folders()?.into_iter().enumerate() {
        files.push(("powershell", folder.join("Microsoft.PowerShell_profile.ps1"), uses_pwsh && index == 0));
    }
    let used = files.into_iter().filter(|(_, file, is_used)| *is_used || file.exists());
    let step = |(shell, file, _)| {
        let line = Box::new(StartupLine::new(shell, run));
        SetupStep::new(SetupPart::Shell, shell, StepTarget::File(file, line))
    };
    Ok(used.map(step).collect())
}

/// A terminal on macOS starts a login shell, which does not read `.bashrc`.
fn bash_file() -> Result<PathBuf> {
    let profile = Base::Home.join(".bash_profile")?;
    // A new `.bash_profile` would hide `.profile`.
    let can_use_profile = profile.exists() || !Base::Home.join(".profile")?.exists();
    if cfg!(target_os = "macos") && can_use_profile { Ok(profile) } else { Base::Home.join(".bashrc") }
}

#[cfg(not(windows))]
fn powershell_folders() -> Result<Vec<PathBuf>> {
    Ok(vec![Base::XDG.join("powershell")?])
}

#[cfg(windows)]
fn powershell_folders() -> Result<Vec<PathBuf>> {
    let documents = super::registry::documents()?.map_or_else(|| Base::Home.join("Documents"), Ok)?;
    Ok(vec![documents.join("PowerShell"), documents.join("WindowsPowerShell")])
}

struct StartupLine(String);

impl StartupLine {
    /// The test keeps a shell quiet after the program has been uninstalled.
    fn new(shell: &str, run: &Invocation) -> Self {
        let syntax = match shell {
            "fish" => Syntax::Fish,
            "powershell" => Syntax::PowerShell,
            _ => Syntax::Posix,
        };
        let (program, init) = (syntax.quote(&run.program), run.command_line(&["init", shell], syntax));
        Self(match syntax {
            Syntax::Fish => format!("if test -x {program}; {init} | source; end {MARK}\n"),
            Syntax::PowerShell => {
                format!(
                    "if (Test-Path -LiteralPath {program}) {{ {init} | Out-String | Invoke-Expression }} {MARK}\n"
                )
            }
            _ => format!("if [ -x {program} ]; then eval \"$({init})\"; fi {MARK}\n"),
        })
    }
}

/// Where the first line that we wrote is.
fn our_line(text: &str) -> Option<Range<usize>> {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if line.trim_end().ends_with(MARK) && !line.trim_start().starts_with('#') {
            return Some(start..start + line.len());
        }
        start += line.len();
    }
    None
}

impl Addition for StartupLine {
    fn put(&self, draft: &mut Draft) -> Result<()> {
        let is_users_own =
            |line: &str| line.split('#').next().is_some_and(|code| code.contains("office-recorder init"));
        if let Some(range) = our_line(&draft.text) {
            let line = &draft.text[range.clone()];
            let updated = line.replacen(line.trim(), self.0.trim(), 1);
            draft.text.replace_range(range, &updated);
        } else if !draft.text.lines().any(is_users_own) {
            draft.append_lines(&self.0);
        }
        Ok(())
    }

    fn take_out(&self, draft: &mut Draft) -> Result<()> {
        while let Some(range) = our_line(&draft.text) {
            draft.delete_lines(range);
        }
        Ok(())
    }

    fn state_in(&self, text: &str) -> Result<StepState> {
        Ok(StepState::of(our_line(text).is_some(), false))
    }
}
