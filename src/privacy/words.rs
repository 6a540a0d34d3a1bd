//! Picks out of free text the words that may be paths, and the commands that it quotes.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::wildcards::has_wildcard;
use crate::{command_line, paths};

const QUOTES: [char; 3] = ['"', '\'', '`'];
const CHANGES_OF_FOLDER: [&str; 3] = ["cd", "pushd", "-C"];

/// The paths that prose may name. A word counts only with a slash or a dot in it: "private" is also a word.
pub(super) fn paths_in_prose(text: &str) -> Vec<String> {
    let quoted =
        text.split(QUOTES).skip(1).step_by(2).filter(|quoted| quoted.contains(' ')).map(String::from);
    let may_be_path = |word: &str| word.bytes().any(|byte| matches!(byte, b'/' | b'\\' | b'.'));
    words(text, may_be_path).into_iter().chain(quoted.filter(|quoted| may_be_path(quoted))).collect()
}

/// The paths that a command line may name: any argument, though a quoted message is read as prose.
pub(super) fn paths_in_command(line: &str) -> Vec<String> {
    let mut found = paths_in_prose(line);
    for (place, part) in line.split(QUOTES).enumerate() {
        let is_message = place % 2 == 1 && part.contains(' ');
        if is_message {
            found.push(part.to_owned());
        } else {
            found.extend(words(part, |_| true));
        }
    }
    // Quotes may stand inside a word, as in `"$HOME"/private`.
    found.extend(command_line::split(line).into_iter().flat_map(|command| command.words));
    found.retain(|word| !word.is_empty());
    found.sort_unstable();
    found.dedup();
    found
}

/// The words of a command line that a shell expands. A last `/*` is dropped, since `ls ../*` names nothing there.
pub(super) fn patterns_in_command(line: &str) -> Vec<String> {
    let line = line.replace("${HOME}", "~").replace(QUOTES, "");
    let words = line.split(|c: char| c.is_whitespace() || "|&;<>()=".contains(c));
    let words = words.map(|word| word.trim_end_matches("/*")).filter(|word| *word != "*");
    words.filter(|word| has_wildcard(word.as_ref())).map(String::from).collect()
}

/// Whether prose shows what may be a file's content: a block of code, or a setting such as `HOST=db` or `host: db`.
pub(super) fn quotes_content(text: &str) -> bool {
    let is_key =
        |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-.\"".contains(c));
    let is_entry = |piece: &str| {
        let entry = piece.trim().trim_start_matches("- ").split_once(": ");
        entry.is_some_and(|(key, value)| is_key(key) && !value.trim().contains(' '))
    };
    text.contains("```") || text.contains('=') || text.split(['\n', '`']).any(is_entry)
}

/// The folders that a command line changes to on its way, as in `cd .. && cat private/a`.
pub(super) fn folders_entered(line: &str, start: &Path) -> Vec<PathBuf> {
    let may_change = |text: &&str| CHANGES_OF_FOLDER.iter().any(|word| text.contains(word));
    if !may_change(&line) {
        return Vec::new();
    }
    let lines = Vec::from_iter(line.lines().filter(may_change)).into_iter();
    // Quotes may hold a folder's name, which only a shell's reading keeps whole, or a script, which only the other reads.
    let quoting = lines.clone().filter(|line| line.contains(['"', '\'']));
    let as_in_shell = Vec::from_iter(quoting.flat_map(command_line::split).flat_map(|command| command.words));
    let follow = |words: Vec<String>| {
        let mut folders: Vec<PathBuf> = Vec::new();
        for pair in words.windows(2).filter(|pair| CHANGES_OF_FOLDER.contains(&pair[0].as_str())) {
            folders.push(path_of(&pair[1], folders.last().map_or(start, |last| last)));
        }
        folders
    };
    let mut folders =
        [follow(lines.flat_map(|line| words(line, |_| true)).collect()), follow(as_in_shell)].concat();
    folders.dedup();
    folders
}

/// The places that prose or a command line in a folder names by a path with a slash, or changes to.
pub fn places_named(text: &str, folder: &Path) -> Vec<PathBuf> {
    let entered = folders_entered(text, folder);
    // Most lines have no path, and cutting them into words would slow an import.
    let lines = text.lines().filter(|line| memchr::memchr2(b'/', b'\\', line.as_bytes()).is_some());
    let mut named = Vec::from_iter(lines.flat_map(paths_in_prose));
    // What is left of an address looks like a network share, and Windows would ask that host for it.
    named.retain(|word| word.contains(['/', '\\']) && !word.starts_with("//"));
    let starts = entered.iter().map(PathBuf::as_path).chain([folder]);
    let places = Vec::from_iter(starts.flat_map(|start| named.iter().map(move |word| path_of(word, start))));
    [places, entered].concat()
}

/// The path that a word means in a folder.
pub fn path_of(word: &str, folder: &Path) -> PathBuf {
    let here =
        ["$PWD", "${PWD}", "$(pwd)"].iter().find_map(|here| word.strip_prefix(here)?.strip_prefix('/'));
    paths::expand(&paths::with_tilde(here.unwrap_or(word)), folder)
}

/// `is_wanted` must hold for any text of which it holds for a part.
fn words(text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    // A shell's `My\ Notes` is one word.
    const ESCAPED_SPACE: char = '\0';
    let mut joined = Cow::from(text);
    for (spelling, plain) in [("\\ ", "\0"), ("${HOME}", "~"), ("file://", " ")] {
        if joined.contains(spelling) {
            joined = joined.replace(spelling, plain).into();
        }
    }
    #[rustfmt::skip]
    let is_break = |c: char| c.is_whitespace() || QUOTES.contains(&c) || matches!(c,
        '|' | '&' | ';' | '<' | '>' | '(' | ')' | '[' | ']' | '{' | '}' | ',' | '=' | '“' | '”' | '‘' | '’' | '«' | '»');
    let mut found = Vec::new();
    for word in joined.split(is_break).filter(|word| is_wanted(word)) {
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
    found.retain(|word| !word.is_empty() && is_wanted(word));
    found
}

/// The commands that prose quotes: between backticks, or on a line that starts with `!` or `$`.
pub(super) fn commands_in_prose(text: &str) -> impl Iterator<Item = &str> {
    let quoted = text.split('`').skip(1).step_by(2);
    let prompted = text.lines().filter_map(|line| line.trim_start().strip_prefix(['!', '$']));
    quoted.chain(prompted).map(str::trim)
}
