//! Writing a word so that a shell, or whatever else starts a program, reads it back unchanged.

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Posix,
    Fish,
    PowerShell,
    DesktopEntry,
    Systemd,
    WindowsCommandLine,
}

impl Syntax {
    /// That of the system's usual shell.
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    pub fn quote(self, word: &str) -> String {
        let on_windows = matches!(self, Self::PowerShell | Self::WindowsCommandLine);
        if word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c) || (on_windows && c == '\\'))
        {
            return word.to_owned();
        }
        let escaped = |special: &str, escape: fn(char) -> char| -> String {
            let mut text = String::new();
            for c in word.chars() {
                if special.contains(c) {
                    text.push(escape(c));
                }
                text.push(c);
            }
            text
        };
        match self {
            Self::Posix => format!("'{}'", word.replace('\'', r"'\''")),
            Self::Fish => format!("'{}'", escaped(r"'\", |_| '\\')),
            // PowerShell also takes typographic quotes for quotes.
            Self::PowerShell => format!("'{}'", escaped("'‘’‚‛", |quote| quote)),
            // The file's own escapes are undone before the command line's.
            Self::DesktopEntry => {
                format!("\"{}\"", escaped("\"`$\\", |_| '\\').replace('\\', r"\\").replace('%', "%%"))
            }
            Self::Systemd => {
                format!("\"{}\"", escaped("\"\\", |_| '\\').replace('%', "%%").replace('$', "$$"))
            }
            // A Windows path holds no quote, but a last backslash would escape the closing one.
            Self::WindowsCommandLine => format!("\"{word}{}\"", if word.ends_with('\\') { "\\" } else { "" }),
        }
    }
}
