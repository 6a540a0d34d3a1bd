//! How settings, code, addresses and command lines tie a value to a name.

use super::ByteRange;
use super::bytes::{GLANCE, ends_line, first, is_among, is_blank, is_quote, is_word_byte};
use super::bytes::{last_word, line_before, run, skip_blanks, word_at};
use super::names;
use super::values::{self, Value};

/// How surely the notation says that what follows a name is its literal value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tie {
    /// `NAME=value`, `--name value`, `<name>value</name>`: nothing else can be meant.
    Assigned,
    /// `name: value`, `name = value`: also how a commit subject, a type and a variable are written.
    Labelled,
    /// `define("NAME", "value")`, `setName("value")`: also how a secret is looked up.
    Argument,
}

pub struct Binding {
    pub tie: Tie,
    pub at: usize,
    /// The only bytes that end the value, where the notation has such.
    ends: Option<&'static [u8]>,
}

/// Fields that hold the value in a record which has the name in another: `name: DB_PASSWORD`, `value: …`.
const VALUE_FIELDS: &str = "value default defaultValue default_value ParameterValue string --value -Value";
/// Fields that start the next such record.
const NAME_FIELDS: &str = "name key variable ParameterKey";
const MAX_TYPE_BYTES: usize = 48;

impl Binding {
    fn new(tie: Tie, at: usize) -> Option<Self> {
        Some(Self { tie, at, ends: None })
    }

    fn assigned_up_to(at: usize, ends: &'static [u8]) -> Option<Self> {
        Some(Self { tie: Tie::Assigned, at, ends: Some(ends) })
    }

    /// The value, as far as `text` goes.
    pub fn read(&self, text: &[u8]) -> Value {
        match self.ends {
            Some(ends) => Value::up_to(text, self.at, ends),
            None => values::read(text, self.at),
        }
    }
}

/// Where the value of the name is, if a notation gives it one.
pub fn binding(text: &[u8], name: ByteRange) -> Option<Binding> {
    after_a_type(text, name.end)
        .or_else(|| directly_after(text, name.clone()))
        .or_else(|| in_value_field(text, name))
}

pub fn is_in_query(text: &[u8], name: &ByteRange) -> bool {
    matches!(text[..name.start], [.., b'?' | b'&' | b'#']) && text.get(name.end) == Some(&b'=')
}

fn directly_after(text: &[u8], name: ByteRange) -> Option<Binding> {
    let before = &text[..name.start];
    // The end of `"name"`, `['name']`, `${env:name}` or `**name**`.
    let closed =
        name.end + run(first(&text[name.end..], 4), |byte| is_quote(byte) || b"\\]}*".contains(&byte));
    let sign = skip_blanks(text, closed);
    let after = |length| start_of_value(text, sign + length);
    let is_flag = text[name.start] == b'-' && closed == name.end;
    match text[sign..] {
        [b'=', ..] if is_in_query(text, &name) => Binding::assigned_up_to(sign + 1, b"&#\"'`<> \t\r\n)"),
        // A variable's default: `${NAME:-value}`.
        [b':', b'-' | b'=', ..] if before.ends_with(b"${") => Binding::assigned_up_to(sign + 2, b"}\r\n"),
        [b':', b'?' | b'+', ..] | [b':', b':' | b'/', ..] => None,
        [b':', ..] if before.ends_with(b"${") => Binding::assigned_up_to(sign + 1, b"}\r\n"),
        [b'=' | b'!', b'=', b'=', ..] => Binding::new(Tie::Argument, after(3)),
        [b'=' | b'!', b'=', ..] => Binding::new(Tie::Argument, after(2)),
        [b'=', b'>', ..] | [b':' | b'?', b'=', ..] | [b'<', b'-', ..] => {
            Binding::new(Tie::Labelled, after(2))
        }
        [b'=', next, ..] if sign == name.end && !is_blank(next) => joined_by_equals(text, name),
        [b':', ..] if is_flag || before.ends_with(b" /") && after(1) == sign + 1 => {
            Binding::new(Tie::Assigned, after(1))
        }
        // `/etc/passwd: line 3` is about a file.
        [b':', b' ', ..] if before.ends_with(b"/") => None,
        // A bold label, and the full-width colon.
        [b':', b'*', b'*', b' ', ..] | [0xEF, 0xBC, 0x9A, ..] => Binding::new(Tie::Labelled, after(3)),
        [b'=' | b':', ..] => {
            let words = Value::up_to(first(text, sign + GLANCE), after(1), b"\r\n");
            let ends = is_passphrase(text, name, words.of(text)).then_some(&b"\r\n"[..]);
            Some(Binding { tie: Tie::Labelled, at: after(1), ends })
        }
        [b'|', ..] if line_before(text, name.start).starts_with(b"|") => {
            Binding::new(Tie::Argument, after(1))
        }
        [b'>', ..] if sign == closed && (before.ends_with(b"<") || closed > name.end) => {
            element_text(text, sign)
        }
        // An element with attributes, none of which is its value.
        [letter, ..] if letter.is_ascii_alphabetic() && before.ends_with(b"<") && sign > closed => {
            element_text(text, sign + run(first(&text[sign..], GLANCE), |byte| byte != b'>'))
        }
        [b'(', ..] if sign == name.end => Binding::new(Tie::Argument, after(1)),
        [b',', ..] if closed > name.end && matches!(before, [.., b'(', _] | [.., b'(', b' ', _]) => {
            Binding::new(Tie::Argument, after(1))
                .filter(|it| values::read_quoted(first(text, sign + GLANCE), it.at).is_some())
        }
        _ if sign == closed || is_among(word_at(text, sign), VALUE_FIELDS) => None,
        _ if is_flag && matches!(text[sign..], [b'-' | b'>', ..]) => None,
        _ if is_flag => Binding::new(Tie::Assigned, after(0)),
        _ if is_directive(text, name, sign) => Binding::new(Tie::Labelled, sign),
        _ => None,
    }
}

/// Past YAML's anchor, and past whatever says that the value is on the next line.
fn start_of_value(text: &[u8], at: usize) -> usize {
    let at = skip_blanks(text, at);
    let rest = first(&text[at..], GLANCE);
    let (mark, after) = rest.split_at(run(rest, |byte| !byte.is_ascii_whitespace()));
    let is_anchor = matches!(mark, [b'&', .., b'0'..=b'9' | b'a'..=b'z']) && !ends_line(after, 0);
    let is_break = is_among(mark, "\\ | |- > >- \"\"\" '''") && matches!(after, [b'\r' | b'\n', ..]);
    if is_anchor || is_break { at + rest.len() - after.trim_ascii_start().len() } else { at }
}

/// The text of the element whose opening tag ends at `bracket`, if a closing tag follows it.
fn element_text(text: &[u8], bracket: usize) -> Option<Binding> {
    let near = first(text, bracket + GLANCE);
    if bracket >= near.len() || near[bracket - 1] == b'/' {
        return None;
    }
    let start = near.len() - near[bracket + 1..].trim_ascii_start().len();
    let element = Binding::assigned_up_to(start, b"<\r\n")?;
    near[element.read(near).end..].trim_ascii_start().starts_with(b"</").then_some(element)
}

/// Whether the rest of a line is a passphrase of several words, with no quotes around them.
fn is_passphrase(text: &[u8], name: ByteRange, rest: &[u8]) -> bool {
    // Indented, a name is a key in YAML, and not how a commit's subject begins.
    let is_key = line_before(text, name.start).is_empty() && text[..name.start].ends_with(b"  ");
    let describes_it = || rest.split(|&byte| byte == b' ').any(|word| is_among(word, "password the"));
    let name = &text[name];
    let name = names::words_from_last(name).next().unwrap_or(name);
    // A code that is to be typed is shown in groups of one length, which the words of a sentence seldom have.
    let lengths = Vec::from_iter(rest.split(|&byte| byte == b' ').map(<[u8]>::len));
    let is_grouped = lengths.len() >= 4 && lengths.iter().all(|&length| length >= 4 && length == lengths[0]);
    (is_grouped
        || is_among(name, "passphrase mnemonic")
        || is_key && is_among(name, "password") && !describes_it())
        && rest.iter().all(|&byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b' ')
}

/// `name=value`, whose value may have blanks where something else ends it.
fn joined_by_equals(text: &[u8], name: ByteRange) -> Option<Binding> {
    let at = name.end + 1;
    let rest = first(&text[at..], GLANCE);
    let unquoted = run(rest, |byte| !b"\"'\\&;=$\r\n".contains(&byte));
    match (&text[..name.start], rest.get(unquoted)) {
        // `Server=db;Password=two words;`
        ([.., b';'], Some(b';' | b'"' | b'\'')) if unquoted > 0 => Binding::assigned_up_to(at, b";\"'\r\n"),
        // `set "NAME=two words"`
        ([.., b'"'], Some(b'"')) if unquoted > 0 => Binding::assigned_up_to(at, b"\"\r\n"),
        _ => Binding::new(Tie::Assigned, start_of_value(text, at)),
    }
}

/// Whether a line is a name and its value with only blanks between: `requirepass x`, `ENV TOKEN x`.
fn is_directive(text: &[u8], name: ByteRange, at: usize) -> bool {
    let before = line_before(text, name.start);
    let value = values::glance(text, at);
    let starts_line =
        before.is_empty() || names::is_in_capitals(last_word(before)) || before.ends_with(b"#define");
    // Such a name starts sentences too.
    let name = &text[name];
    let is_a_word = is_among(name, "password passwd token secret key")
        || name[0].is_ascii_uppercase() && !names::is_in_capitals(name);
    let end = value.end + usize::from(text.get(value.end) == Some(&b';'));
    starts_line && ends_line(text, end) && (value.quote.is_some() || !is_a_word)
}

/// `name: &str = "value"`, `name string = "value"`, `name[] = "value"`
fn after_a_type(text: &[u8], name_end: usize) -> Option<Binding> {
    let rest = first(&text[name_end..], MAX_TYPE_BYTES);
    let declared =
        &rest[..run(rest, |byte| byte.is_ascii_alphanumeric() || b": &'<>[](){};?|_".contains(&byte))];
    let words =
        declared.split(|&byte| byte == b' ').filter(|word| word.iter().any(u8::is_ascii_alphabetic)).count();
    let is_type = match declared {
        [b':', ..] => (1..=2).contains(&words),
        [b' ', b'A', b's', b' ', ..] => words == 2,
        [b' ', ..] => words == 1 || declared.starts_with(b" { get;"),
        _ => declared.starts_with(b"[") && words == 0,
    };
    let is_assigned = declared.ends_with(b" ") && rest[declared.len()..].starts_with(b"= ");
    (is_type && is_assigned)
        .then(|| Binding::new(Tie::Labelled, skip_blanks(text, name_end + declared.len() + 1)))?
}

/// The value of a record that has the name in one field and the value in a later one.
fn in_value_field(text: &[u8], name: ByteRange) -> Option<Binding> {
    let near = first(text, name.end + GLANCE);
    let is_whole_field = ends_line(text, name.end)
        || text.get(name.end).is_some_and(|&byte| is_quote(byte) || b",<".contains(&byte));
    let mut at = name.end;
    loop {
        let gap = &near[at..at + run(&near[at..], |byte| !is_word_byte(byte))];
        at += gap.len();
        let field = word_at(near, at);
        let is_closing_tag = gap.ends_with(b"</");
        let ends_record = gap.contains(&b'}') || gap.contains(&b')') || gap.ends_with(b"\n") && gap.len() > 1;
        if field.is_empty() || field == b"-" || ends_record || is_among(field, NAME_FIELDS) && !is_closing_tag
        {
            return None;
        }
        if is_among(field, VALUE_FIELDS) && !is_closing_tag {
            let found = directly_after(text, at..at + field.len());
            if found.is_some() {
                return found;
            }
        }
        if !is_whole_field {
            return None;
        }
        at += field.len();
    }
}
