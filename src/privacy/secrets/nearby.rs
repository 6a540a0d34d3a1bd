//! Secrets that no notation ties to their name: in a sentence, inside a call, or as a fallback.
//!
//! The words after the name are read until the sentence or the line ends, or another field starts. Each has a place
//! in the sentence, and the looser that is, the more the word must look like a secret.

use super::ByteRange;
use super::bytes::{GLANCE, ends_line, first, has_any, is_among, last_word, line_before, run};
use super::bytes::{has_digit, skip_blanks, trim_end, word_at};
use super::looks::{self, Look};
use super::names::{self, Secrecy};
use super::values::{self, Value};

const MAX_WORDS: usize = 12;
const MAX_WORDS_BEFORE: usize = 6;
/// After one of these, the next word is said to be the value.
const VERBS: &str = "is was are be to it's its try - -> → — – ist lautet est es é è är je là";
/// These may stand between such a verb and the value.
const FILLERS: &str = "now still just currently actually simply literally always probably";
/// After one of these comes whose secret it is, or where it is used.
const OWNERS: &str = "for of on in user username host database";
/// After one of these, the sentence is about something else than the secret: "the password policy".
const TOPICS: &str =
    "manager policy prompt form page file flow rules store length strength hash fingerprint id name commit";
const PIN_DIGITS: std::ops::RangeInclusive<usize> = 4..=8;
/// Commits and digests are shorter or longer than the usual hexadecimal key.
const HEX_KEY_BYTES: usize = 32;
const MIN_PLAIN_WORD_BYTES: usize = 5;

/// How a word stands to the name.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// "the password is X"
    Stated,
    /// "password X"
    Next,
    /// The first word under a heading "Password".
    Below,
    /// The second of "admin / X", `admin:X` or `("admin", "X")`.
    AfterUser,
    /// "the password for X"
    Owner,
    /// "the password that I gave you, X"
    Further,
}

struct Sentence<'a> {
    text: &'a [u8],
    name: ByteRange,
    secrecy: Secrecy,
}

pub fn find(text: &[u8], name: ByteRange, secrecy: Secrecy, secrets: &mut Vec<ByteRange>) {
    secrets.extend(before_the_name(text, name.start, secrecy));
    if matches!(text[name.end - 1..], [b'.', ..] | [_, b'@', ..]) {
        return;
    }
    let text = first(text, name.end + 2 * GLANCE);
    let sentence = Sentence { text, name: name.clone(), secrecy };
    // A quote or a bracket straight after the name closes it, and opens nothing.
    let closed = name.end + run(first(&text[name.end..], 3), |byte| b"\"'`]}*".contains(&byte));
    let is_heading =
        ends_line(text, closed) && names::words_from_last(line_before(text, name.start)).count() < 3;
    let (mut at, mut place) = match &text[name.end..] {
        [b'\'', b's', b' ', ..] => (name.end + 2, Relation::Stated),
        _ if is_heading => (closed, Relation::Below),
        _ => (closed, Relation::Next),
    };
    let mut has_value = false;
    for _ in 0..MAX_WORDS {
        let gap = &text[at..at + run(&text[at..], is_gap)];
        let Some(placed) = place_after_gap(gap, place) else { return };
        let word = read_word(text, at + gap.len());
        let is_other_topic = placed == Relation::Next && is_among(word.of(text), TOPICS);
        if word.end == at || is_other_topic || starts_another_field(text, gap, &word) {
            return;
        }
        let (candidate, placed) = sentence.after_user(&word, placed).unwrap_or((word.clone(), placed));
        if sentence.is_secret(&candidate, placed) {
            secrets.push(candidate.span);
        }
        has_value |= placed == Relation::Stated;
        place = place_after_word(text, &word, has_value, placed);
        at = word.end;
    }
}

impl Sentence<'_> {
    /// The password in `user:password` or `user/password`.
    fn after_user(&self, word: &Value, place: Relation) -> Option<(Value, Relation)> {
        let bytes = word.of(self.text);
        let user = run(bytes, |byte| !b":/".contains(&byte));
        let may_be_pair =
            self.names_a_pair() || self.secrecy == Secrecy::Password && place == Relation::Owner;
        let is_pair = may_be_pair && user < bytes.len() && bytes[0].is_ascii_alphabetic();
        let password = Value { span: word.span.start + user + 1..word.span.end, ..word.clone() };
        is_pair.then_some((password, Relation::AfterUser))
    }

    /// "login", "user/password"
    fn names_a_pair(&self) -> bool {
        let is_user = |word: &[u8]| {
            !self.text[self.name.clone()].is_ascii() || is_among(word, "user username login email")
        };
        let before = self.text[..self.name.start].strip_suffix(b"/");
        self.secrecy == Secrecy::Login || before.is_some_and(|before| is_user(last_word(before)))
    }

    fn is_secret(&self, word: &Value, place: Relation) -> bool {
        let bytes = word.of(self.text);
        let is_called = self.text[word.end..].starts_with(b"(");
        if place == Relation::Owner || word.quote.is_none() && (is_called || !bytes.is_ascii()) {
            return false;
        }
        let look = looks::of(self.text, word);
        let is_quoted = word.is_string();
        let is_compared =
            self.text[self.name.end..word.span.start].windows(2).any(|it| is_among(it, "== !="));
        let is_close = matches!(place, Relation::Stated | Relation::Next | Relation::Below);
        let least = match self.secrecy {
            Secrecy::Pin => return is_close && is_pin(bytes) && !self.follows(word, "to"),
            _ if place == Relation::Below && !ends_line(self.text, word.end) => return false,
            _ if place == Relation::AfterUser && self.gives_credentials(word) => Look::Identifier,
            Secrecy::Password if is_close && look < Look::Password => {
                return self.is_plain_password(word, look, place);
            }
            // What a token is compared with is seldom a secret: a lexer has tokens too.
            Secrecy::Token if is_quoted && place == Relation::Stated && !is_compared => Look::Word,
            Secrecy::Password | Secrecy::Token if is_quoted => Look::Password,
            _ if is_id(bytes) && !is_close => return false,
            Secrecy::Password => Look::Password,
            Secrecy::Login | Secrecy::Likely if place == Relation::AfterUser => Look::Password,
            Secrecy::Likely if is_close || is_quoted => Look::Password,
            // A cluster's secrets have names, but those are in small letters.
            Secrecy::Token
                if place == Relation::Stated || is_close && bytes.iter().any(u8::is_ascii_uppercase) =>
            {
                Look::Password
            }
            _ => Look::Generated,
        };
        look >= least
    }

    /// "the password is …" goes on with a secret or with a remark, and a plain word may be either. It counts in quotes,
    /// or where the sentence gives it as the password and then pauses.
    fn is_plain_password(&self, word: &Value, look: Look, place: Relation) -> bool {
        let bytes = word.of(self.text);
        let between = &self.text[self.name.end..word.span.start];
        let before = line_before(self.text, self.name.start);
        let is_led_by = |words| before.rsplit(|&byte| byte == b' ').take(3).any(|word| is_among(word, words));
        let is_first_clause = !between.split(|&byte| byte == b' ').any(|word| is_among(word, "and but"));
        let is_given = match place {
            Relation::Next => is_led_by("with use using"),
            _ if self.follows(word, "to") => is_led_by("set change changed reset"),
            _ => self.follows(word, "is was now still"),
        };
        let pauses = self.pauses_after(word);
        let is_long = bytes.len() >= MIN_PLAIN_WORD_BYTES;
        is_first_clause
            && match (look, word.quote) {
                (Look::Reference | Look::Remark, _) => false,
                (Look::Adjective | Look::Identifier, Some(b'`') | None) => false,
                (_, Some(b'`')) if self.follows(word, "to") => is_given,
                (_, Some(_)) => place == Relation::Stated || is_long && !is_led_by("grep rg"),
                (Look::Mixed, None) if place == Relation::Next => is_long && is_pin(bytes),
                (Look::Mixed, None) => pauses && bytes.len() > 3 && !has_any(bytes, b"/-.:#_"),
                (_, None) => is_given && pauses && is_long,
            }
    }

    /// "the credentials are admin/admin", "login: admin / admin", `login("admin", "admin")`
    fn gives_credentials(&self, password: &Value) -> bool {
        let name = names::words_from_last(&self.text[self.name.clone()]).next().unwrap_or(b"");
        let between = &self.text[self.name.end..password.span.start];
        // A connection takes other words too, and `a/b` after "login" may be a path.
        let is_pair = match between {
            [b'(', ..] | [b'=', b'(', ..] => password.is_string() && !is_among(name, "connect connection"),
            _ => is_among(name, "credentials creds") || between.windows(3).any(|three| three == b" / "),
        };
        let words =
            between.split(|&byte| byte == b' ').filter(|word| word.iter().any(u8::is_ascii_alphabetic));
        self.names_a_pair()
            && (is_pair || self.secrecy != Secrecy::Login)
            && words.filter(|word| !is_among(word, VERBS)).count() == 1
            && (password.quote.is_some() || self.pauses_after(password))
    }

    fn pauses_after(&self, word: &Value) -> bool {
        ends_line(self.text, word.end)
            || matches!(self.text[word.end..], [b'.' | b',' | b';' | b')', ..])
            || is_among(word_at(self.text, skip_blanks(self.text, word.end)), "and to for if btw")
    }

    fn follows(&self, word: &Value, words: &str) -> bool {
        is_among(last_word(trim_end(line_before(self.text, word.span.start), b"` ")), words)
    }
}

fn place_after_word(text: &[u8], word: &Value, has_value: bool, place: Relation) -> Relation {
    let bytes = word.of(text);
    match place {
        // A code fence, or a router's `password 0`.
        _ if matches!(bytes, b"" | b"0") => place,
        _ if bytes == b"/" || word.is_string() && text[word.end..].starts_with(b",") => Relation::AfterUser,
        // "the password is X and the user is Y", but not "the password of the user is X".
        Relation::Owner if bytes == b"is" && has_value => Relation::Owner,
        _ if is_among(bytes, VERBS) => Relation::Stated,
        Relation::Stated if is_among(bytes, FILLERS) => Relation::Stated,
        // "the secret key X", or the rest of a word in another script.
        Relation::Next if !bytes.is_ascii() || is_among(bytes, "key code") => Relation::Next,
        _ if is_among(bytes, OWNERS) => Relation::Owner,
        _ => Relation::Further,
    }
}

/// A few digits, or the groups of a recovery code.
pub fn is_pin(bytes: &[u8]) -> bool {
    let is_group =
        |group: &[u8]| PIN_DIGITS.contains(&group.len()) && !group.iter().any(u8::is_ascii_lowercase);
    let is_grouped =
        bytes.contains(&b'-') && has_digit(bytes) && bytes.split(|&byte| byte == b'-').all(is_group);
    is_grouped || is_group(bytes) && bytes.iter().all(u8::is_ascii_digit)
}

/// Commits, digests, paths and the names of things look like secrets too, and are talked about beside anything.
fn is_id(bytes: &[u8]) -> bool {
    bytes.iter().all(u8::is_ascii_hexdigit) && bytes.len() != HEX_KEY_BYTES
        || bytes.contains(&b'/')
        || bytes.len() >= 16 && has_any(bytes, b"-_") && !bytes.iter().any(u8::is_ascii_uppercase)
}

/// "use X as the password", "X is my new token", "I put X in API_KEY", `"X" == password`
fn before_the_name(text: &[u8], name_start: usize, secrecy: Secrecy) -> Option<ByteRange> {
    let line = line_before(text, name_start);
    let mut end = name_start;
    let mut words = line.rsplit(|&byte| byte == b' ').take(MAX_WORDS_BEFORE);
    let joint = words.find(|word| {
        end = end.saturating_sub(word.len() + 1);
        is_among(word, "as is == != === !== in into")
    })?;
    let before = words.next()?;
    let start = end.checked_sub(before.len() + 1)? + run(before, |byte| byte == b'(');
    let word = read_word(first(text, end - 1), start);
    let least = match secrecy {
        _ if has_any(&text[end..name_start], b".,:;") || !text[..end].ends_with(b" ") => return None,
        Secrecy::Password if !is_among(joint, "in into") => Look::Password,
        Secrecy::Token if !is_among(joint, "in into") => Look::Generated,
        Secrecy::Password | Secrecy::Token | Secrecy::Possible if !is_id(word.of(text)) => Look::Generated,
        _ => return None,
    };
    (looks::of(text, &word) >= least).then_some(word.span)
}

fn is_gap(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b",.;:=()[]{}<>|*?\\".contains(&byte)
}

/// The place of the word after `gap`. `None` where the sentence, statement or line ends.
fn place_after_gap(gap: &[u8], place: Relation) -> Option<Relation> {
    let introduces = gap.contains(&b':') || gap.contains(&b'=');
    let stops = gap.windows(2).any(|pair| b".;".contains(&pair[0]) && pair[1].is_ascii_whitespace());
    let leaves_code = gap.contains(&b'}') || gap == b"::" || gap.windows(3).any(|three| three == b" | ");
    let may_wrap = introduces || matches!(place, Relation::Stated | Relation::Below);
    if stops && !gap.contains(&b'?') || leaves_code || gap.contains(&b'\n') && !may_wrap {
        return None;
    }
    Some(match place {
        _ if introduces && gap.contains(&b'(') => Relation::Further,
        _ if introduces => Relation::Stated,
        Relation::Next if gap.contains(&b',') || gap.contains(&b'?') => Relation::Further,
        place => place,
    })
}

/// In "for staging: X" a colon belongs to the sentence; in `, host: X` it starts a field that is not the name's.
fn starts_another_field(text: &[u8], gap: &[u8], word: &Value) -> bool {
    let follows_a_field = gap.iter().any(|byte| b",{(\n".contains(byte)) || word.quote.is_some();
    match text[word.end..] {
        // A setting may be a table that has its value in a field: `{value = X}`.
        _ if gap.contains(&b'{') && is_among(word.of(text), "value default") => false,
        [b'=', b'=', ..] => false,
        [b'=', ..] => true,
        [b':', ..] => follows_a_field && (word.quote != Some(b'`') || !ends_line(text, word.end + 1)),
        _ if matches!(word.of(text), b"&&" | [b'-', b'a'..=b'z']) => true,
        _ => follows_a_field && text[skip_blanks(text, word.end)..].starts_with(b"= "),
    }
}

/// A quoted text, a run of another script, or ASCII up to a blank or a bracket, without the punctuation after it.
fn read_word(text: &[u8], at: usize) -> Value {
    if text[at..].starts_with(b"```")
        && let end = at + 3 + word_at(text, at + 3).len()
        && ends_line(text, end)
    {
        return Value::bare(end..end);
    }
    if let Some(quoted) = values::read_quoted(text, at) {
        return quoted;
    }
    let rest = &text[at..];
    if rest.first().is_some_and(|byte| !byte.is_ascii()) {
        return Value::bare(at..at + run(rest, |byte| !byte.is_ascii()));
    }
    let mut word = &rest[..run(rest, |byte| byte.is_ascii_graphic() && !b"\"`()[]{}<>,;\\".contains(&byte))];
    // `=` starts a value, unless it pads Base64.
    if let Some(sign) = word.iter().position(|&byte| byte == b'=')
        && (sign < 16 || word[sign..].iter().any(u8::is_ascii_alphanumeric))
    {
        word = &word[..sign];
    }
    Value::bare(at..at + trim_end(word, b".:?'*").len())
}
