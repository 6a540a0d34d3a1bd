//! Secrets known by a secret-like name near them.
//!
//! Three things are weighed: what the name says (`names`), how tightly a value is tied to it (`notation`), and how the
//! value looks (`looks`). The weaker two of them are, the stronger the third must be: `token=abc` is a secret, and the
//! commit subject `token: handle expiry` is not. Where no notation gives the name a value, the words around it are
//! searched (`nearby`).

use super::bytes::{GLANCE, ends_line, first, is_among, last_word, line_before, skip_blanks};
use super::looks::{self, Look};
use super::names::{self, Secrecy};
use super::notation::{self, Binding, Tie};
use super::values::Value;
use super::{ByteRange, MASK, headers, lists, nearby, tables};

const MIN_TOKEN_BYTES: usize = 3;
/// A shorter number beside the word "token" counts them.
const MIN_TOKEN_DIGITS: usize = 8;
const DECLARATIONS: &str = "let const var val mut final string return";

/// The secret that is tied to a name. Secrets that are only near it go to `others`.
pub fn find(
    text: &[u8],
    (word, secrecy): (ByteRange, Secrecy),
    others: &mut Vec<ByteRange>,
) -> Option<ByteRange> {
    if tables::find(text, word.clone(), secrecy, others) || lists::find(text, word.clone(), secrecy, others) {
        return None;
    }
    let Some(binding) = notation::binding(text, word.clone()) else {
        nearby::find(text, word, secrecy, others);
        return None;
    };
    if let Some(credentials) = headers::find(text, binding.at, secrecy) {
        return Some(credentials);
    }
    let value = binding.read(first(text, binding.at + GLANCE));
    let pair = Pair { text, name: word.clone(), secrecy, look: looks::of(text, &value), value, binding };
    if pair.is_secret() {
        return Some(pair.whole_value());
    }
    if pair.may_go_on() {
        nearby::find(text, word, secrecy, others);
    }
    None
}

/// Whether a word has a [`secrecy`] in any place.
pub fn knows(word: &[u8]) -> bool {
    matches!(word, b"code" | b"appid" | b"in" | b"into" | [.., b'_', b'A', b'P', b'I'])
        || names::secrecy(word).is_some()
}

/// What `word` says of a value near it. Some words name a secret only in certain places.
pub fn secrecy(text: &[u8], word: &ByteRange) -> Option<Secrecy> {
    let before = &text[..word.start];
    let is_assigned = text.get(word.end) == Some(&b'=');
    let is_field = matches!(before, [.., b'<' | b';' | b'?' | b'&'] | [.., b' ', b'/']);
    let follows = |words| is_among(last_word(line_before(text, word.start)), words);
    match &text[word.clone()] {
        b"code" | b"appid" if notation::is_in_query(text, word) => Some(Secrecy::Possible),
        b"code" if follows("verification security access backup recovery 2fa") => Some(Secrecy::Pin),
        b"-Dsonar.login" | b"sonar.login" => Some(Secrecy::Token),
        b"PASS" | b"Pass" | b"pass" | b"Pwd" if is_assigned || is_field => Some(Secrecy::Password),
        b"PWD" | b"pwd" if is_assigned && is_field => Some(Secrecy::Password),
        b"PASS" | b"Pass" | b"pass" if is_verb_or_result(text, word) => None,
        name if name.ends_with(b"_API") => Some(Secrecy::Possible),
        b"in" | b"into" => follows("log logs logged sign signed").then_some(Secrecy::Login),
        name => match names::secrecy(name)? {
            // In a sentence, the name may be two words: "the API key".
            Secrecy::Possible if is_among(name, "key") && before.ends_with(b" ") => {
                names::secrecy(&[last_word(line_before(text, word.start)), b" key"].concat())
            }
            secrecy => Some(secrecy),
        },
    }
}

/// Whether the word "pass" is followed by what is passed or has passed, on a line that names no user.
fn is_verb_or_result(text: &[u8], word: &ByteRange) -> bool {
    let is_result = text[word.start] == b'P' && text[word.end..].starts_with(b": ");
    let has_object = matches!(text[word.end..], [b' ', b'0'..=b'z', ..])
        && !matches!(text[word.end + 1..], [b'=' | b':', ..] | [b'i', b's', b' ', ..]);
    let mut before = names::words_from_last(line_before(text, word.start));
    (is_result || has_object) && !before.any(|word| is_among(word, "user username login root admin"))
}

struct Pair<'a> {
    text: &'a [u8],
    name: ByteRange,
    secrecy: Secrecy,
    binding: Binding,
    value: Value,
    look: Look,
}

impl Pair<'_> {
    fn is_secret(&self) -> bool {
        let name = &self.text[self.name.clone()];
        let bytes = self.value.of(self.text);
        let is_number = bytes.iter().all(u8::is_ascii_digit);
        let is_quoted_setting = self.binding.tie != Tie::Argument && self.value.is_string();
        let is_assigned = self.binding.tie == Tie::Assigned;
        let runs_on = matches!(bytes.first(), Some(0xE0..)) || !name.is_ascii() && !bytes.is_ascii();
        let is_constant = names::is_in_capitals(name);
        let letters = |bytes: &[u8]| bytes.to_ascii_lowercase().into_iter().filter(u8::is_ascii_alphabetic);
        let least = match self.secrecy {
            Secrecy::Pin => return nearby::is_pin(bytes),
            // A script without blanks runs on into the sentence.
            _ if runs_on && self.value.quote.is_none() && !is_assigned => return false,
            // `ACCESS_TOKEN = "access_token"` names a field.
            _ if self.look == Look::Identifier && letters(bytes).eq(letters(name)) => return false,
            // The shell runs what is in backticks.
            _ if self.value.quote == Some(b'`') && is_assigned => return false,
            Secrecy::Password => self.least_look(),
            Secrecy::Token | Secrecy::Authorization if bytes.len() < MIN_TOKEN_BYTES => return false,
            Secrecy::Token if is_number && bytes.len() < MIN_TOKEN_DIGITS => return false,
            // A lexer has tokens too, and a cluster has secrets that are referred to by their names.
            Secrecy::Token if is_among(name, "secret") && is_quoted_setting => self.least_look(),
            Secrecy::Token if is_among(name, "token secret") && !is_constant && !is_assigned => {
                Look::Password
            }
            Secrecy::Token | Secrecy::Authorization => self.least_look(),
            Secrecy::Login if is_constant && self.binding.tie != Tie::Argument => Look::Password,
            Secrecy::Possible if is_constant && name.windows(4).any(|part| part == b"_KEY") => Look::Password,
            Secrecy::Likely if is_among(name, "pass pwd") && is_quoted_setting => Look::Identifier,
            Secrecy::Likely => Look::Password,
            Secrecy::Cookie | Secrecy::Login | Secrecy::Possible => Look::Generated,
        };
        self.look >= least
    }

    /// How a value must look at least, beside a name that surely is a secret's.
    fn least_look(&self) -> Look {
        let name = &self.text[self.name.clone()];
        let is_setting = names::is_in_capitals(name) || name.starts_with(b"-");
        let is_quoted = self.value.quote.is_some();
        let after = &self.text[self.value.end..];
        let pauses = matches!(after, [b'"' | b'\'' | b'`' | b',' | 0x80.., ..] | [b' ', b'(', ..]);
        match self.binding.tie {
            Tie::Argument if !is_quoted => Look::Password,
            Tie::Argument if self.secrecy == Secrecy::Password || is_setting => Look::Word,
            Tie::Argument => Look::Password,
            // Markdown has code in backticks, which may be a variable's name.
            _ if self.value.quote == Some(b'`') => Look::Word,
            _ if is_quoted => Look::Adjective,
            _ if self.is_in_code() => Look::Password,
            _ if self.repeats_the_name() && !is_setting => Look::Password,
            // One of several arguments, or of several fields in a log.
            Tie::Assigned if after.starts_with(b", ") => Look::Word,
            Tie::Assigned => Look::Adjective,
            Tie::Labelled if !pauses && !ends_line(after, 0) => Look::Mixed,
            Tie::Labelled if self.text[self.name.end..].starts_with(b": ") && is_setting => Look::Identifier,
            // "password: swimming" and "password: rotated" cannot be told apart, and the first matters more.
            Tie::Labelled if self.look == Look::Adjective && ends_line(after, 0) => Look::Adjective,
            Tie::Labelled => Look::Word,
        }
    }

    /// Whether this is a statement of a program, where a word without quotes is a variable.
    fn is_in_code(&self) -> bool {
        let name = &self.text[self.name.clone()];
        let before = line_before(self.text, self.name.start);
        let after = &self.text[self.value.end..];
        let ends_argument = match after {
            [b')', ..] | [b' ', b'}' | b'{', ..] | [b',', b' ', b' ' | b'/', ..] => true,
            [b',', ..] => ends_line(after, 1) || matches!(before, [.., b'(' | b'{']),
            [b';' | b'}', ..] => self.binding.tie == Tie::Labelled,
            _ => false,
        };
        ends_argument
            || name.starts_with(b"self.")
            || name.starts_with(b"this.")
            || is_among(last_word(before), DECLARATIONS)
            || self.text[skip_blanks(self.text, self.name.end)..].starts_with(b":=")
    }

    /// `token = token`, `password=db_password`
    fn repeats_the_name(&self) -> bool {
        let last = |span: &ByteRange| names::words_from_last(&self.text[span.clone()]).next().unwrap_or(b"");
        let is_connection_string = self.text[..self.name.start].ends_with(b";");
        last(&self.name).eq_ignore_ascii_case(last(&self.value.span)) && !is_connection_string
    }

    /// Whether the secret may still come: after a few words, inside a call, or as a variable's fallback.
    fn may_go_on(&self) -> bool {
        let bytes = self.value.of(self.text);
        let is_settled = self.value.quote.is_some()
            || self.text[self.value.end..].starts_with(b";")
            || self.binding.tie == Tie::Assigned && !bytes.contains(&b'(');
        !bytes.starts_with(MASK.as_bytes())
            && (!is_settled || self.secrecy == Secrecy::Login || self.binding.tie == Tie::Argument)
    }

    fn whole_value(&self) -> ByteRange {
        let mut span = self.binding.read(self.text).span;
        let ends_sentence = self.value.quote.is_none() && self.binding.tie == Tie::Labelled;
        span.end -= usize::from(ends_sentence && self.text[span.clone()].ends_with(b"."));
        span
    }
}
