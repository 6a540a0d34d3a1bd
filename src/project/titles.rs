//! What sort of program a window belongs to, and reading an editor's or a terminal's title for the folder that it shows.

use crate::clients;
use crate::command_line::program_name;
use crate::event::details::{Counting, Erased};
use crate::event::{Event, Kind};
use crate::paths::foreign;
use crate::text::same_name;

/// The last two parts of a title in VS Code's open-source build.
const OPEN_SOURCE_BRAND: [&str; 2] = ["Code", "OSS"];
const LONGEST_EXTENSION: usize = 6;

/// Editors and debuggers, but for the apps that a client lists.
#[rustfmt::skip]
const EDITORS: &[&str] = &[
    "android", "androidstudio", "atom", "bbedit", "clion", "codeblocks", "codebuddy", "codium", "datagrip",
    "dataspell", "devenv", "eclipse", "emacs", "fleet", "gdb", "geany", "gedit", "ghidra", "goland", "gvim",
    "helix", "ida", "ide", "idea", "intellij", "jetbrains", "kate", "kdevelop", "kiro", "lapce", "macvim",
    "neovide", "netbeans", "notepad++", "nova", "nvim", "pearai", "phpstorm", "positron", "pycharm", "qoder",
    "qtcreator", "rider", "rstudio", "rubymine", "rustrover", "spyder", "sublime", "textmate", "theia",
    "trae", "vim", "void", "vscodium", "webstorm", "windbg", "x64dbg", "xcode",
];

/// Terminals whose names do not end in "term" or "terminal".
#[rustfmt::skip]
const OTHER_TERMINALS: &[&str] = &[
    "alacritty", "blackbox", "cmd", "cmder", "conemu", "conhost", "contour", "foot", "footclient",
    "ghostty", "guake", "hyper", "kgx", "kitty", "konsole", "mintty", "openconsole", "powershell", "ptyxis",
    "putty", "pwsh", "rio", "rxvt", "st", "tabby", "terminator", "termius", "tilix", "urxvt", "warp", "wt",
    "yakuake",
];

/// What a window is for, as far as counting time goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Program {
    /// Its title goes stale under tmux, an editor or an agent.
    Terminal,
    /// Commands and prompts can be typed in it. A program that we cannot see counts as one.
    Editor,
    Other,
}

impl Program {
    pub fn of(process: &str) -> Self {
        if is_terminal(process) {
            Self::Terminal
        } else if process.is_empty() || is_workbench(process) {
            Self::Editor
        } else {
            Self::Other
        }
    }
}

/// What stays in place of an event that is excluded, if it bears on time.
pub fn stand_in(event: &Event) -> Option<Event> {
    let is_persons = event.kind() != Kind::FileChange && !Counting::of(event, event.kind()).is_uncounted;
    if is_persons { without_words(event).map(Event::for_nobody) } else { None }
}

/// See [`Event::without_words`].
pub fn without_words(event: &Event) -> Option<Event> {
    event.without_words(|process| match Program::of(process) {
        Program::Terminal => Erased::Terminal,
        Program::Editor => Erased::Editor,
        Program::Other => Erased::Window,
    })
}

/// Whether a process is an editor, a terminal or a debugger: `Code.exe`, `gnome-terminal-server`, `idea64`.
pub fn is_workbench(process: &str) -> bool {
    has_word(process, |word| names_editor(word) || names_terminal(word))
}

pub fn is_terminal(process: &str) -> bool {
    has_word(process, names_terminal)
}

fn names_editor(word: &str) -> bool {
    let name = unnumbered(word);
    // Android Studio is `studio64` on Windows. Without the number, "studio" is in too many other names.
    word == "studio64"
        || EDITORS.contains(&name)
        || clients::ALL.iter().any(|client| client.apps.contains(&name))
}

fn names_terminal(word: &str) -> bool {
    let name = unnumbered(word);
    name.ends_with("term") || name.ends_with("terminal") || OTHER_TERMINALS.contains(&name)
}

fn has_word(process: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    process.to_lowercase().split(['.', '-', '_', ' ', '/', '\\']).any(is_wanted)
}

fn unnumbered(word: &str) -> &str {
    word.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// Whether a window's title can be trusted to name the folder that is being worked on.
///
/// New editors appear faster than any list grows. Most are built on VS Code or IntelliJ, and keep their titles.
pub fn shows_folder(title: &str, process: &str) -> bool {
    is_workbench(process) || has_editor_title(title, process)
}

/// `lex.rs - parser - Program`, or on macOS `lex.rs — parser`, or `parser – Lexer.java`.
fn has_editor_title(title: &str, process: &str) -> bool {
    let title = title.trim_start_matches(['●', '*', ' ']);
    if let [file, _, .., brand] = title.split(" - ").collect::<Vec<_>>()[..] {
        return is_file_name(file) && same_name(brand, &program_name(process));
    }
    match (title.split_once(" — "), title.split_once(" – ")) {
        (Some((file, folder)), None) => is_file_name(file) && !folder.contains(' '),
        (None, Some((folder, file))) => is_file_name(file) && !folder.contains(' '),
        _ => false,
    }
}

fn is_file_name(text: &str) -> bool {
    let Some((_, extension)) = text.rsplit_once('.') else { return false };
    !text.contains(' ')
        && extension.len() <= LONGEST_EXTENSION
        && extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.chars().all(|c| c.is_ascii_alphanumeric())
}

/// The delimited parts of a title, the likeliest to name a folder first. The program's own name is left out.
pub fn parts<'a>(title: &'a str, process: &str) -> Vec<&'a str> {
    let by_dash = title.split(" - ").flat_map(|part| part.split(": "));
    let by_mark = by_dash
        .flat_map(|part| part.split(['—', '–', '|', '[', ']', '(', ')', '·', '•', '●', '*', '<', '>']));
    let mut parts: Vec<_> = by_mark.map(str::trim).filter(|part| !part.is_empty()).collect();
    if parts.last().is_some_and(|last| same_name(last, &program_name(process))) {
        parts.pop();
    } else if parts.ends_with(&OPEN_SOURCE_BRAND) {
        parts.truncate(parts.len() - OPEN_SOURCE_BRAND.len());
    }
    parts.reverse();
    parts
}

/// The path in a part such as `dev@desk:~/code/parser` or `vim /src/parser/lex.rs`.
pub(super) fn path_in(part: &str) -> Option<&str> {
    let starts_path = |rest: &str| rest.starts_with('~') || foreign::is_absolute(rest);
    let after_gaps = part.match_indices([' ', ':']).map(|(gap, _)| &part[gap + 1..]);
    std::iter::once(part).chain(after_gaps).find(|rest| starts_path(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workbenches_are_known_under_each_system_s_name() {
        for process in [
            "Code.exe",
            "gnome-terminal-server",
            "idea64.exe",
            "iTerm2",
            "org.wezfurlong.wezterm",
            "sublime_text",
            "studio64.exe",
            "Android Studio",
            "Devin.exe",
            "Kiro.exe",
            "Trae.exe",
            "WindowsTerminal.exe",
            "MobaXterm.exe",
            "Arduino IDE.exe",
        ] {
            assert!(is_workbench(process), "{process}");
        }
        for process in ["firefox", "slack", "decoder", "obs-studio", "obs64.exe", "Google Chrome"] {
            assert!(!is_workbench(process), "{process}");
        }
    }

    #[test]
    fn terminals_are_told_from_editors() {
        let programs = ["iTerm2", "xfce4-terminal", "mintty.exe", "Code.exe", "Claude"];
        assert_eq!(programs.map(is_terminal), [true, true, true, false, false]);
    }

    #[test]
    fn an_unknown_editor_is_known_by_its_title() {
        for (process, title) in [
            ("Newcomer.exe", "● lex.rs - parser - Newcomer"),
            ("Newcomer", "lex.rs — parser"),
            ("studio", "parser – Lexer.java"),
        ] {
            assert!(shows_folder(title, process), "{title}");
        }
        for (process, title) in [
            ("slack", "general (Channel) - parser - Slack"),
            ("firefox", "Node.js - parser — Mozilla Firefox"),
            ("thunderbird", "lex.rs - parser - Mozilla Thunderbird"),
            ("spotify", "parser – Greatest Hits vol.2"),
        ] {
            assert!(!shows_folder(title, process), "{title}");
        }
    }

    #[test]
    fn git_bash_s_title_holds_a_path() {
        let parts = parts("MINGW64:/c/code/parser", "mintty.exe");
        assert_eq!(path_in(parts[0]), Some("/c/code/parser"));
    }
}
