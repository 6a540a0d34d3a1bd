//! Tells a command that may print a file from one that only names it, as `source .env && pytest` does.

use crate::checks::{self, Purpose};
use crate::command_line::{self, program_name};

/// Their here-documents are scripts, which may open any file.
const INTERPRETERS: [&str; 9] = ["python", "node", "ruby", "perl", "php", "bash", "sh", "zsh", "pwsh"];
#[rustfmt::skip]
const BLIND_PROGRAMS: &[&str] = &[
    ".", "source", "ls", "test", "[", "cp", "mv", "rm", "touch", "chmod", "mkdir", "echo", "printf", "gh",
];
const BLIND_GIT_VERBS: [&str; 6] = ["add", "rm", "commit", "status", "check-ignore", "ls-files"];

/// Whether a line may print a file for which `names_hidden` holds.
pub(super) fn may_print(line: &str, names_hidden: impl Fn(&str) -> bool) -> bool {
    let commands: Vec<_> = command_line::split(line).into_iter().map(|command| command.words).collect();
    let is_interpreter = |word: &String| {
        INTERPRETERS.contains(&program_name(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
    };
    let mut rest = command_line::without_here_documents(line);
    if rest != line && commands.iter().flatten().any(is_interpreter) {
        return names_hidden(line);
    }
    for word in commands.iter().filter(|words| is_blind(words)).flat_map(|words| &words[1..]) {
        if !word.contains("$(") && names_hidden(word) {
            rest = rest.replacen(word.as_str(), "", 1);
        }
    }
    names_hidden(&rest)
}

fn is_blind(words: &[String]) -> bool {
    let program = program_name(&words[0]);
    BLIND_PROGRAMS.contains(&program.as_str())
        || program == "git" && words.get(1).is_some_and(|verb| BLIND_GIT_VERBS.contains(&verb.as_str()))
        || checks::purpose(&words.join(" ")) == Purpose::Check
}
