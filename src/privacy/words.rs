//! Picks out of free text the words that may be paths, and the commands that it quotes.

use std::path::{Path, PathBuf};

use super::mentions::HOME_SPELLINGS;
use crate::paths;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The paths that prose may name. A word counts only with a slash or a dot in it: "private" is also a word.
pub(super) fn paths_in_prose(text: &str) -> Vec<String> {
    let quoted =
        text.split(QUOTES).skip(1).step_by(2).filter(|quoted| quoted.contains(' ')).map(String::from);
    let mut found: Vec<_> = words(text).into_iter().chain(quoted).collect();
    found.retain(|word| word.contains(['/', '\\', '.']));
    found
}

/// The paths that a command line may name: any argument, though a quoted message is read as prose.
pub(super) fn paths_in_command(line: &str) -> Vec<String> {
    let mut found = paths_in_prose(line);
    for (place, part) in line.split(QUOTES).enumerate() {
        let is_message = place % 2 == 1 && part.contains(' ');
        if is_message {
            found.push(part.to_owned());
        } else {
            found.extend(words(part));
        }
    }
    found
}

/// The folders that a command line changes to on its way, as in `cd .. && cat private/a`.
pub(super) fn folders_entered(line: &str, start: &Path) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = Vec::new();
    for pair in words(line).windows(2) {
        if matches!(pair[0].as_str(), "cd" | "pushd" | "-C") {
            folders.push(path_of(&pair[1], folders.last().map_or(start, |last| last)));
        }
    }
    folders
}

/// The path that a word means in a folder.
pub(super) fn path_of(word: &str, folder: &Path) -> PathBuf {
    let below_home =
        HOME_SPELLINGS.iter().find_map(|home| word.strip_prefix(home)?.strip_prefix(['/', '\\']));
    let written = below_home.map_or_else(|| PathBuf::from(word), |rest| Path::new("~").join(rest));
    paths::expand(&written, folder)
}

fn words(text: &str) -> Vec<String> {
    // A shell's `My\ Notes` is one word.
    const ESCAPED_SPACE: char = '\0';
    let joined = text.replace("\\ ", "\0").replace("${HOME}", "~").replace("file://", " ");
    let is_break = |c: char| c.is_whitespace() || QUOTES.contains(&c) || "|&;<>()[]{},=“”‘’«»".contains(c);
    let mut found = Vec::new();
    for word in joined.split(is_break) {
        // `@file` attaches a file to a prompt, and `**file**` is Markdown.
        let word = word
            .trim_start_matches(['@', '*'])
            .trim_end_matches(['*', '!', '?', ':'])
            .replace(ESCAPED_SPACE, " ");
        let word = if word.ends_with("..") { &word } else { word.trim_end_matches('.') };
        found.push(word.to_owned());
        // As in `host:path` and `file:12`.
        if word.contains(':') {
            found.extend(word.split(':').map(String::from));
        }
    }
    found.retain(|word| !word.is_empty());
    found
}

/// The commands that prose quotes: between backticks, or on a line that starts with `!` or `$`.
pub(super) fn commands_in_prose(text: &str) -> impl Iterator<Item = &str> {
    let quoted = text.split('`').skip(1).step_by(2);
    let prompted = text.lines().filter_map(|line| line.trim_start().strip_prefix(['!', '$']));
    quoted.chain(prompted).map(str::trim)
}
