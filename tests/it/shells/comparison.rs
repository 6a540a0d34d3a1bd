//! The same lines, typed into a shell with and without the hook. Nothing may differ but that they are recorded.
//!
//! Each paragraph of a file in `lines/` is one shell's life. A line's first word says what to do with the rest:
//!
//! | Word | The rest |
//! |---|---|
//! | `#` | Names the paragraph |
//! | `<`, `>` | Goes into the start-up file, before or after the hook |
//! | `$` | Is typed, and must be recorded with the status that the prompt shows |
//! | `!` | The same, but its output is not compared: it depends on timing, or the manual lists the difference |
//! | `-` | Is typed, and must not be recorded |
//! | `~` | Is keys: `⏎`, `^C`, `^X^E`, `⟦a paste⟧`, and `⟨a text to wait for⟩` |
//! | `=` | Is a status, or `-` for none, and a command that must be recorded |
//! | `@`, `@@` | Is run outside the terminal, at this point or before it opens |

use std::collections::BTreeSet;

use regex::Regex;

use super::terminal::Terminal;
use super::{BASH, Dialect, FISH, POWERSHELL, ZSH};
use crate::support::Sandbox;

const EVERYDAY: &str = include_str!("lines/everyday.txt");
const POSIX: &str = include_str!("lines/posix.txt");
/// Ends each paragraph. It leaves out sessions' ids, and an exported `PROMPT_COMMAND`, which has our lines.
const ENVIRONMENT: &str = "env -u PROMPT_COMMAND | grep -Ev '^(STARSHIP|ATUIN)_' | sort >~/environment";

/// All that a person could notice of one shell's life: each line with its output and the next prompt, then the
/// shell's descriptors, environment and history file.
fn live(dialect: &Dialect, start_up: &str, paragraph: &str, is_hooked: bool) -> Vec<String> {
    let sandbox = Sandbox::new();
    let steps = Vec::from_iter(paragraph.lines().map(|line| line.split_once(' ').unwrap_or((line, ""))));
    let all = |word: &str| {
        String::from_iter(steps.iter().filter(|step| step.0 == word).map(|step| format!("{}\n", step.1)))
    };
    let outside = |script: &str| Sandbox::stdout(sandbox.command("sh").args(["-c", script]));
    outside(&all("@@"));
    sandbox.settings(serde_json::json!({}));
    super::configure_prompt_tools(&sandbox);
    let hook = if is_hooked { dialect.load("office-recorder") } else { String::new() };
    let start_up = start_up.replace("HOOK\n", &[all("<"), hook, all(">")].concat());
    let mut terminal = Terminal::open(&sandbox, dialect.name, &start_up);

    let mut seen = Vec::new();
    let mut commands = Vec::new();
    for &(word, rest) in steps.iter().chain(&[("!", ENVIRONMENT)]) {
        let text = rest.replace('⏎', "\n");
        match word {
            "$" | "!" | "-" => {
                let shown = terminal.enter(&text);
                let (output, status) = output_and_status(&shown, text.split('\n').count());
                seen.push(format!("{text}\n{}{status}", if word == "!" { "" } else { output }));
                if word != "-" {
                    commands.push((Some(status), text));
                }
            }
            "~" => {
                let shown = terminal.press(&text);
                seen.push(format!("{text}\n{}", output_and_status(&shown, 0).1));
            }
            "=" => {
                let (status, command) = text.split_once(' ').unwrap();
                commands.push((status.parse().ok(), command.to_owned()));
            }
            "@" => drop(outside(&text)),
            "#" | "<" | ">" | "@@" => {}
            _ => panic!("{word} means nothing"),
        }
    }
    if is_hooked {
        terminal.await_commands(&commands, steps[0].1);
    }
    // The others open and close descriptors on threads of their own.
    if ["bash", "zsh"].contains(&dialect.name) {
        seen.push(terminal.descriptors());
    }
    terminal.exit();
    for file in ["environment", "exits", dialect.history_file] {
        seen.push(std::fs::read_to_string(sandbox.path(file)).unwrap_or_default());
    }
    if dialect.name == "fish" {
        // Fish drops repeats from its history file at random times.
        let history = seen.pop().unwrap();
        let commands = BTreeSet::from_iter(history.lines().filter(|line| line.starts_with("- cmd")));
        seen.push(String::from_iter(commands));
    }
    let varying = Regex::new(r"home-\w+|\[\d\] +\d+|\d{4,}").unwrap();
    seen.iter_mut().for_each(|text| *text = varying.replace_all(text, "…").replace('\r', ""));
    seen
}

/// What follows the typed lines up to the prompt, and the status in that prompt.
fn output_and_status(shown: &str, typed_lines: usize) -> (&str, i64) {
    let after = shown.splitn(typed_lines + 1, '\n').last().unwrap();
    let prompt = Regex::new(r"READY (\d+)>").unwrap().captures(after).unwrap_or_else(|| panic!("{shown}"));
    (&after[..prompt.get(0).unwrap().start()], prompt[1].parse().unwrap())
}

/// `start_up` has `HOOK` on the line where the hook is loaded.
fn compare(dialect: &Dialect, start_up: &str, lines: &str) {
    for paragraph in lines.split("\n\n") {
        let title = format!("{} in {}", paragraph.lines().next().unwrap(), dialect.name);
        let (plain, hooked) = std::thread::scope(|scope| {
            let plain = scope.spawn(|| live(dialect, start_up, paragraph, false));
            let hooked = live(dialect, start_up, paragraph, true);
            (plain.join().unwrap(), hooked)
        });
        for (without, with) in plain.iter().zip(&hooked) {
            assert_eq!(with, without, "{title}, with {start_up}");
        }
    }
}

fn compare_plainly(dialect: &Dialect, lines: &str) {
    compare(dialect, &format!("{}\nHOOK\n", dialect.plain_prompt), lines);
}

macro_rules! comparisons {
    ($($name:ident: $dialect:ident, $lines:expr, $needs:literal;)*) => {$(
        #[test]
        #[ignore = $needs]
        fn $name() {
            compare_plainly(&$dialect, $lines);
        }
    )*};
}

comparisons! {
    everyday_lines_in_bash: BASH, EVERYDAY, "needs bash";
    everyday_lines_in_zsh: ZSH, EVERYDAY, "needs zsh";
    everyday_lines_in_fish: FISH, EVERYDAY, "needs fish";
    posix_lines_in_bash: BASH, POSIX, "needs bash";
    posix_lines_in_zsh: ZSH, POSIX, "needs zsh";
    bash_s_own_lines: BASH, include_str!("lines/bash.txt"), "needs bash 5.1";
    zsh_s_own_lines: ZSH, include_str!("lines/zsh.txt"), "needs zsh";
    fish_s_own_lines: FISH, include_str!("lines/fish.txt"), "needs fish";
    slow_powershell_s_own_lines: POWERSHELL, include_str!("lines/powershell.txt"), "needs PowerShell";
}

/// In bash, Atuin brings bash-preexec along.
fn compare_beside_prompt_tools(dialect: &Dialect) {
    let [starship, atuin] = ["starship", "atuin"].map(|tool| dialect.load(tool));
    let prompt = dialect.plain_prompt;
    for start_up in [
        format!("{prompt}\nHOOK\n{starship}"),
        format!("{prompt}\n{starship}HOOK\n"),
        format!("{prompt}\nHOOK\n{starship}{atuin}"),
        format!("{prompt}\n{atuin}HOOK\n"),
    ] {
        compare(dialect, &start_up, EVERYDAY);
    }
}

#[test]
#[ignore = "needs starship and Atuin"]
fn slow_beside_prompt_tools_in_bash() {
    compare_beside_prompt_tools(&BASH);
}

#[test]
#[ignore = "needs starship and Atuin"]
fn slow_beside_prompt_tools_in_zsh() {
    compare_beside_prompt_tools(&ZSH);
}

#[test]
#[ignore = "needs starship and Atuin"]
fn slow_beside_prompt_tools_in_fish() {
    compare_beside_prompt_tools(&FISH);
}
