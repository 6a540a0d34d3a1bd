//! The errors of compilers and linters.

use std::fmt;

use super::location::{self, Location};

pub struct ErrorLine<'a> {
    /// Where the message does not hold it.
    pub place: Option<String>,
    pub message: &'a str,
    pub line: usize,
}

impl fmt::Display for ErrorLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.message),
            None => f.write_str(self.message),
        }
    }
}

impl<'a> ErrorLine<'a> {
    pub fn of_line(lines: &'a [String], line: usize) -> Self {
        Self { place: None, message: &lines[line], line }
    }

    pub fn placed(self, location: Option<Location>) -> Self {
        Self { place: location.map(|location| location.place.into_owned()), ..self }
    }
}

/// Reads the error that starts at a line, if one does.
pub type ErrorRule = for<'a> fn(&'a [String], usize) -> Option<ErrorLine<'a>>;

/// What compilers and linters report, without their warnings.
pub fn all(lines: &[String]) -> impl Iterator<Item = ErrorLine<'_>> {
    let rules: [ErrorRule; 4] = [in_one_line, with_arrow, under_file, |lines, line| ruled(lines, line, "× ")];
    (0..lines.len()).filter_map(move |line| rules.iter().find_map(|rule| rule(lines, line)))
}

/// `cart.c:3:10: error: …`, as most write it. Go and its linters leave out the word `error`.
fn in_one_line(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let location = location::find_own(&lines[line])?;
    let message = location.after.trim_start_matches([':', ' ', '-']);
    let is_error = match location.before {
        "[ERROR] " | "e: " | "[error] " | "vet: " | "error - " | "Error: " => true,
        // Without a column, it is what a Go test has logged.
        "" if !location.has_column && location.place.contains(".go:") => false,
        "" if message.starts_with("error") || message.starts_with("fatal error") => true,
        "" => {
            let is_remark = ["warning", "note", "info", "required from", "in "]
                .iter()
                .any(|word| message.starts_with(word));
            location.has_column && location.after.starts_with(':') && !message.is_empty() && !is_remark
        }
        _ => false,
    };
    // MSBuild ends each line with the project's path.
    let text = lines[line].trim_start_matches("[ERROR] ");
    let message = match text.rsplit_once(" [") {
        Some((message, project)) if project.ends_with("proj]") => message,
        _ => text,
    };
    is_error.then_some(ErrorLine { place: None, message, line })
}

/// A message, and `--> src/lib.rs:8:27` below it: rustc, Ruff and Oxlint.
fn with_arrow(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let below = lines.get(line + 1)?;
    let location =
        location::find_own(["--> ", "╭─[", ",-["].iter().find_map(|arrow| below.strip_prefix(arrow))?)?;
    let is_remark =
        ["warning", "note", "help", "= ", "|", "⚠", "! "].iter().any(|word| lines[line].starts_with(word));
    (!is_remark).then(|| ErrorLine::of_line(lines, line).placed(Some(location)))
}

/// A file, and `2:1  error  …` among the lines below it: ESLint.
fn under_file(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    fn position_in(line: &str) -> Option<(&str, &str)> {
        let (position, message) = line.split_once(' ')?;
        let (row, column) = position.split_once(':')?;
        (row.parse::<u32>().is_ok() && column.parse::<u32>().is_ok())
            .then_some((position, message.trim_start()))
    }
    let (position, message) = position_in(&lines[line])?;
    if !message.starts_with("error") && !message.starts_with("Error:") {
        return None;
    }
    // A filter may have taken the file's line.
    let file = lines[..line].iter().rfind(|line| position_in(line).is_none());
    let file = file.filter(|file| file.contains('.') && !file.starts_with(['$', '>']));
    let place = file.map_or(position.to_owned(), |file| format!("{file}:{position}"));
    Some(ErrorLine { place: Some(place), message, line })
}

/// `cart.ts:3:1 lint/style/useConst ━━━`, and a message that begins with `sign` below it: Biome.
pub fn ruled<'a>(lines: &'a [String], line: usize, sign: &str) -> Option<ErrorLine<'a>> {
    let heading =
        lines[line].strip_suffix('━')?.trim_end_matches(['━', ' ']).trim_end_matches(" FIXABLE").trim_end();
    let message = lines.get(line + 1)?.strip_prefix(sign)?;
    let (place, _rule) = heading.trim_start_matches("at ").split_once(' ')?;
    Some(ErrorLine { place: Some(place.to_owned()), message, line })
}
