//! How a shell's command line is read: which programs it runs, and whether one of them is ours.
//!
//! Nothing here expands a variable or fails. A line that no shell would take still gives its best reading.

mod here_documents;
pub mod launchers;
mod quoting;
mod split;
mod substitutions;
mod written_text;

use std::collections::HashMap;

pub use self::here_documents::without_here_documents;
pub use self::launchers::program_name;
pub use self::quoting::Syntax;
pub use self::split::{Joint, SimpleCommand, split};
pub use self::substitutions::{Substitution, substitutions};
pub use self::written_text::{without_written_text, written_files};

/// How many launchers and shells are followed, one inside the other.
const MOST_NESTING: usize = 16;
const OUR_PROGRAMS: [&str; 2] = ["office-recorder", "worklog-mcp"];
/// Our verbs that are given words to look for or a project's name, and that few other programs have.
const ASKING_VERBS: [&str; 7] = ["search", "recall", "forget", "files", "resume", "diary", "standup"];
/// They have such a verb too. A history may come from a machine that has them, so they need not be installed here.
#[rustfmt::skip]
const PACKAGE_MANAGERS: &[&str] = &[
    "apk", "apt", "apt-cache", "brew", "cargo", "choco", "conda", "dnf", "docker", "flatpak", "gem", "gh", "helm",
    "nix", "npm", "pip", "pnpm", "podman", "scoop", "snap", "winget", "yum", "zypper",
];

/// Each text that a rule about commands should be tried on: the line, its parts, and what their launchers start.
/// So `X=1 sudo /bin/pass x` gives `pass x` among others.
pub fn spellings(line: &str) -> Vec<String> {
    let mut spellings = Vec::new();
    for piece in pieces(line) {
        spellings.push(piece.to_owned());
        for words in commands_run_by(piece) {
            spellings.push(words.join(" "));
            spellings.push([&[program_name(&words[0])], &words[1..]].concat().join(" "));
        }
    }
    spellings
}

/// Whether a line runs one of our programs with arguments, which may be the very words that were just forgotten.
pub fn runs_us(line: &str) -> bool {
    if !split::may_spell(line, &[&OUR_PROGRAMS[..], &ASKING_VERBS].concat()) {
        return false;
    }
    pieces(line).flat_map(commands_run_by).any(|words| {
        let has = |start: &str| words.iter().any(|word| word.starts_with(start));
        let is_forgetting = words.contains(&"forget".to_owned()) && has("--query");
        is_forgetting || words.len() > 1 && (is_our_program(&words[0]) || is_link_to_us(&words))
    })
}

/// The commands that a line's aliases and functions stand for, each with the arguments that the line gives it.
/// `definitions` has their texts by name, as the line's shell tells them.
pub fn expansions(line: &str, mut definitions: HashMap<&str, &str>) -> Vec<String> {
    let mut expansions = Vec::new();
    let mut unread = vec![line.to_owned()];
    while let Some(text) = unread.pop() {
        for words in pieces(&text).flat_map(commands_run_by) {
            // Each name is followed once, since a definition may name itself.
            if let Some(definition) = definitions.remove(&*words[0]) {
                let expansion = format!("{definition} {}", words[1..].join(" "));
                unread.push(expansion.clone());
                expansions.push(expansion);
            }
        }
    }
    expansions
}

/// Whether a line seems to ask us a question under another name. This guess is for where no shell can tell, as in a
/// title or an imported history: any name counts that has one of our verbs after it and is no other program's.
pub fn may_run_alias_of_us(line: &str) -> bool {
    commands_run_by(line).iter().any(|words| {
        let name = &words[0];
        let is_plain_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_,".contains(c));
        has_asking_verb(words)
            && is_plain_name
            && !PACKAGE_MANAGERS.contains(&&**name)
            && which::which(name).is_err()
    })
}

fn has_asking_verb(words: &[String]) -> bool {
    let mut arguments = &words[1..];
    while let [option, rest @ ..] = arguments
        && (option.starts_with("--data-dir") || option.starts_with("--config"))
    {
        arguments = if option.contains('=') { rest } else { rest.get(1..).unwrap_or_default() };
    }
    matches!(arguments, [verb, _, ..] if ASKING_VERBS.contains(&&**verb))
}

/// The verb is looked at first, so that other commands cost no search of `PATH`.
fn is_link_to_us(words: &[String]) -> bool {
    let target = || which::which(&words[0]).ok()?.canonicalize().ok();
    has_asking_verb(words) && target().is_some_and(|file| is_our_program(&file.to_string_lossy()))
}

fn is_our_program(word: &str) -> bool {
    // `uvx` takes a version after the name.
    program_name(word).split(['@', '=']).next().is_some_and(|name| OUR_PROGRAMS.contains(&name))
}

/// The line, and what follows each sign that can begin a command. Quotes are ignored on purpose: a command may
/// stand in a substitution, in a here-document, or in an argument of a program that is not known to run it.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split(['|', '&', ';', '\n', '(', ')', '`']).map(str::trim);
    std::iter::once(line).chain(parts.filter(move |part| *part != line))
}

/// The words of each simple command, and of each command that one of those may launch. None is empty.
fn commands_run_by(line: &str) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    add_line(line, MOST_NESTING, &mut found);
    found
}

fn add_line(line: &str, depth_left: usize, found: &mut Vec<Vec<String>>) {
    for command in split(line) {
        add_command(&command.words, depth_left, found);
    }
}

fn add_command(words: &[String], depth_left: usize, found: &mut Vec<Vec<String>>) {
    if words.is_empty() || depth_left == 0 {
        return;
    }
    found.push(words.to_vec());
    if let Some(launched) = launchers::launched(words) {
        add_command(launched, depth_left - 1, found);
    } else if let Some(script) = launchers::script(words) {
        add_line(&script, depth_left - 1, found);
    }
    // Each guess may lead to further guesses, so they get less depth.
    for guess in launchers::guesses(words) {
        if guess[0].contains(' ') {
            add_line(&guess.join(" "), depth_left / 2, found);
        } else {
            add_command(guess, depth_left / 2, found);
        }
    }
}

/// A word as a path from the folder in which the line starts, given the commands before it. `None` if the shell would
/// have to work it out.
fn literal_path(word: &str, earlier: &[SimpleCommand]) -> Option<String> {
    let mut path = word.to_owned();
    for command in earlier.iter().rev() {
        if let [program, folder] = &command.words[..]
            && program == "cd"
            && !crate::paths::foreign::is_absolute(&path)
            && !path.starts_with('~')
        {
            path = format!("{folder}/{path}");
        }
    }
    (!path.contains(['$', '`', '*', '?', '{'])).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs_pass(line: &str) -> bool {
        spellings(line).iter().any(|spelling| spelling.starts_with("pass "))
    }

    #[test]
    fn a_program_is_found_behind_whatever_launches_it() {
        for line in [
            "sudo pass x",
            "sudo -s -u bob --group staff -- pass x",
            "X=1 Y='a b' pass x",
            "env -i -C /tmp X=1 nice -n 5 timeout -s KILL 1.5s pass x",
            "bash -euxc 'cd / && sudo pass x'",
            "sudo su bob -c \"sh -c 'pass x'\"",
            "cmd /C pass x",
            "/usr/bin/pass x",
            r"& 'C:\My Tools\Pass.exe' x",
            r"\pass x",
            "'pass'\tx",
            "command pass x",
            "2>/dev/null pass x",
            "if ! pass x; then :; fi",
            "true; and pass x",
            "echo x | xargs -I {} pass {}",
            "export A=\"$(doas pass x)\"",
            "A=`pass x`",
            "sh <<EOF\nsudo pass x\nEOF",
            "eval 'pass x'",
            "watch -n 5 pass x",
            "ssh -p 22 host 'sudo pass x'",
            "docker exec -it -u root web pass x",
            "uv run --with rich pass x",
            "find . -name '*.gpg' -exec pass {} +",
            "sudo -Eu bob pass x",
            "sudo -up pass x",
            "bash -ce 'pass x'",
            "bash -c -- 'pass x'",
            "busybox sh -c 'pass x'",
            "script -c 'pass x' log",
            "any-vault exec prod -- pass x",
            "gdb --args pass x",
            "case $a in b) pass x;; esac",
        ] {
            assert!(runs_pass(line), "{line}");
        }
    }

    #[test]
    fn an_argument_is_no_program() {
        for line in [
            "sudo grep pass src",
            "sudo -u pass ls x",
            "command -v pass x",
            "git commit -m 'pass the tests'",
            "bash -c 'echo pass x'",
            "ssh host grep pass src",
            "uv run grep pass src",
            "passwd x",
            "git checkout -- pass x",
            "grep -c pass x",
        ] {
            assert!(!runs_pass(line), "{line}");
        }
    }

    #[test]
    fn our_programs_are_known_however_they_are_started() {
        for line in [
            "sudo -u me office-recorder search x",
            "bash -lc 'office-recorder recall x'",
            "uvx office-recorder@0.4.0 search x",
            "pipx run office-recorder search x",
            "anything forget --query=x",
        ] {
            assert!(runs_us(line), "{line}");
        }
        assert!(!runs_us("office-recorder"));
        assert!(!runs_us("cd office-recorder && cargo install office-recorder --locked"));
    }

    #[test]
    fn an_alias_is_known_by_our_verb_after_a_name_that_is_no_programs() {
        for line in ["orec search x", "o-r recall x | less", "cd a && TZ=UTC orec --data-dir d files x"] {
            assert!(may_run_alias_of_us(line), "{line}");
        }
        let installed = if cfg!(windows) { "cmd search x" } else { "sh search x" };
        for line in [installed, "brew search x", "./shop search x", "orec search", "echo 'a\nadd search box'"]
        {
            assert!(!may_run_alias_of_us(line), "{line}");
        }
    }
}
