//! `init`.

use anyhow::Result;

use crate::config::{Config, Places};
use crate::setup::{Invocation, Syntax};
use crate::sources::shell::Shell;

#[derive(clap::Args)]
#[command(after_help = "Load it from the shell's start-up file, or let `office-recorder setup` do that:
  bash, zsh   eval \"$(office-recorder init bash)\"
  fish        office-recorder init fish | source
  powershell  office-recorder init powershell | Out-String | Invoke-Expression")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

/// The settings are not read: a mistake in them must not break the start of every shell.
pub fn run(args: Args, places: &Places) -> Result<()> {
    let config = Config::without_settings(places)?;
    // This marks the folder as used in time, should the shell's very first line delete it.
    places.admit_hook(&config.data_dir);
    let program = Invocation::of(&config)?.program;
    let mut words = vec![program, "hook".into(), "shell".into()];
    words.extend(places.flags());
    let quoted = |syntax: Syntax| Vec::from_iter(words.iter().map(|word| syntax.quote(word))).join(" ");
    let hook = match args.shell {
        Shell::Bash | Shell::Zsh => quoted(Syntax::Posix),
        Shell::Fish => quoted(Syntax::Fish),
        Shell::Powershell => Vec::from_iter(words.iter().map(|word| ascii_string(word))).join(", "),
    };
    super::say(args.shell.script(&hook).trim_end())
}

/// A PowerShell string in ASCII alone: on Windows it decodes a program's output by the console's code page.
fn ascii_string(word: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if !br"\'".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("[regex]::Unescape('{}')", String::from_iter(word.encode_utf16().map(escape)))
}
