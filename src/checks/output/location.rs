//! Finds a file and line, however a tool writes them.

use std::borrow::Cow;

/// What stands between a file's name and its line: `a.c:3`, `a.ts(3,1)`, `A.java:[3,1]`, `A.cs:line 3`, `A.kt: (3, 1)`.
const SEPARATORS: [&str; 6] = [":[", ":line ", ": (", PYTHON, ":", "("];
const PYTHON: &str = "\", line ";
const LONGEST_EXTENSION: usize = 7;
/// `example.com:443` is no file.
const DOMAINS: [&str; 7] = ["com", "org", "net", "io", "dev", "local", "internal"];
/// Frames of the language, of libraries and of test frameworks, where nobody looks for the fault.
const FOREIGN: &[&str] = &[
    "-packages",
    "node_modules",
    "node:",
    "/lib/python",
    "\\Lib\\",
    "/rustc/",
    ".cargo/registry",
    "/pkg/mod/",
    "/src/runtime/",
    "/src/testing/",
    "/gems/",
    "at java.",
    "at jdk.",
    "junit.",
    "org.opentest4j",
    "org.assertj",
    "org.hamcrest",
    "org.mockito",
    "org.springframework",
    "at kotlin.",
];

pub struct Location<'a> {
    /// The file, the line and any column.
    pub place: Cow<'a, str>,
    pub before: &'a str,
    pub after: &'a str,
    pub has_column: bool,
    file: &'a str,
}

/// The first location in a line, unless it is in somebody else's code.
pub fn find_own(line: &str) -> Option<Location<'_>> {
    let location = line.match_indices('.').find_map(|(dot, _)| with_extension_at(line, dot))?;
    let frame = &line[..line.len() - location.after.len()];
    (!FOREIGN.iter().any(|mark| frame.contains(mark))).then_some(location)
}

/// The file that an error's line is about: that of its location, or a bare one at its start.
pub fn file_in(line: &str) -> Option<&str> {
    let is_path = |file: &&str| file.contains('.') && file.contains('/') && !file.contains(' ');
    find_own(line)
        .map(|location| location.file)
        .or(line.split_once(": ").map(|(file, _)| file).filter(is_path))
}

fn with_extension_at(line: &str, dot: usize) -> Option<Location<'_>> {
    let after_dot = &line[dot + 1..];
    let extension_length = after_dot.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let (extension, rest) = after_dot.split_at(extension_length);
    if !extension.starts_with(|c: char| c.is_ascii_lowercase()) || extension_length > LONGEST_EXTENSION {
        return None;
    }
    let separator = SEPARATORS.into_iter().find(|separator| rest.starts_with(separator))?;
    let numbers = &rest[separator.len()..];
    let line_digits = digits(numbers);
    let column =
        numbers[line_digits..].strip_prefix([':', ',']).map(|column| digits(column.trim_start_matches(' ')));
    let has_column = column.is_some_and(|digits| digits > 0);
    let length = match separator {
        _ if line_digits == 0 || DOMAINS.contains(&extension) => return None,
        // Without a column and a colon, `cart.total(2)` is a call.
        "(" => numbers.find("):").or(numbers.find(") :")).filter(|&close| close <= 2 * line_digits + 12)? + 1,
        ":[" | ": (" => numbers.find([']', ')'])? + 1,
        ":" if has_column && numbers[line_digits..].starts_with(':') => {
            line_digits + 1 + digits(&numbers[line_digits + 1..])
        }
        _ => line_digits,
    };
    let path_end = dot + 1 + extension_length;
    let end = path_end + separator.len() + length;
    let is_boundary = |c: char| {
        if separator == PYTHON {
            c == '"'
        } else {
            matches!(c, ' ' | '\t' | '(' | '"' | '\'' | '<' | '=' | '[')
        }
    };
    let start = line[..dot].rfind(is_boundary).map_or(0, |boundary| boundary + 1);
    let place = match separator {
        PYTHON => format!("{}:{}", &line[start..path_end], &numbers[..line_digits]).into(),
        _ => line[start..end].trim_start_matches("file://").into(),
    };
    let (before, after, file) = (&line[..start], &line[end..], &line[start..path_end]);
    let is_address = file.starts_with("http") && line[start..end].contains("://");
    (!is_address).then_some(Location { place, before, after, has_column, file })
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}
