//! How much a value, taken alone, looks like a secret.

use super::bytes::{has_any, is_among, run, trim_end};
use super::mixtures::{has_only_terms, is_generated, is_like_a_password};
use super::names;
use super::references::{is_literal, is_location};
use super::values::Value;

/// From the least like a secret to the most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Look {
    /// Stands for a secret, or says where one is: `$TOKEN`, `<token>`, `getenv("TOKEN")`, `~/key.pem`, `true`.
    Reference,
    /// Says something about a secret: `wrong`, `is`, `string`, `"Enter your password"`.
    Remark,
    /// Ends as a remark would, but could be a password all the same: `rotated`, `foobared`.
    Adjective,
    /// Could be a variable: `db_password`, `user.token`, `accessToken`.
    Identifier,
    /// Letters only: `swordfish`, `"two words"`.
    Word,
    /// Has digits or signs, as many harmless things do: `482913`, `pw1`, `prod-db-2`.
    Mixed,
    /// Hardly anything but a password: `hunter2`, `p@ssword`, `correct-horse-battery-staple`.
    Password,
    /// Random.
    Generated,
}

/// Words that only hold a sentence together.
const GRAMMAR: &str = "and or to is are was be must can in for from with when if as on of at the a an not instead by \
    that this so it its your now via but too here there only again";
/// What is said of a secret or of its flag, and the types that hold one. Endings tell most other such words.
const REMARKS: &str = "flag flags option options argument arg parameter param switch support handling value \
    below above same set unset sent shown gone fine ok okay good bad right correct incorrect wrong weak \
    strong short long old new empty blank valid invalid safe unsafe secure insecure hidden unknown broken stale \
    missing required optional mandatory necessary ready plaintext cleartext auth authentication reset field input \
    prompt manager login protected expired revoked rotated changed updated removed hashed encrypted masked disabled \
    enabled string str text bytes int bool boolean any object number varchar await async write read inherit \
    plain bcrypt scrypt argon";
const ADJECTIVE_ENDINGS: &str = "ed ing able ible ive ional ly ous less ent tion ary ic ique own dom";

pub fn of(text: &[u8], value: &Value) -> Look {
    let bytes = value.of(text);
    if !is_literal(text, value) || is_location(bytes) {
        Look::Reference
    } else if is_setting(bytes) {
        Look::Adjective
    } else if is_generated(bytes) {
        Look::Generated
    } else if bytes.contains(&b' ') {
        if is_message(bytes) || value.quote == Some(b'`') && has_any(bytes, b"=(:") {
            Look::Remark
        } else {
            Look::Word
        }
    } else if is_like_a_password(bytes) || is_hyphenated_passphrase(bytes) {
        Look::Password
    } else if is_remark(bytes) {
        Look::Remark
    } else if is_adjective(bytes) {
        Look::Adjective
    } else if is_variable(bytes) {
        Look::Identifier
    } else if bytes.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'.' | 0x80..)) {
        Look::Word
    } else {
        Look::Mixed
    }
}

/// `realm="git"`, `userId=42`
fn is_setting(bytes: &[u8]) -> bool {
    let name = run(bytes, |byte| byte.is_ascii_alphabetic() || byte == b'_');
    let is_spelled = names::words_from_last(&bytes[..name]).last().is_some_and(|word| word.len() > 3);
    is_spelled && matches!(bytes[name..], [b'=', next, ..] if next != b'=')
}

fn is_hyphenated_passphrase(bytes: &[u8]) -> bool {
    let words = || bytes.split(|&byte| byte == b'-');
    let is_plain =
        |word: &[u8]| word.len() > 2 && word.iter().all(u8::is_ascii_alphabetic) && !is_among(word, GRAMMAR);
    words().count() > 3 && words().all(is_plain)
}

fn is_remark(bytes: &[u8]) -> bool {
    let word = trim_end(bytes, b".!?:");
    // A form's label, in any language.
    let is_label = matches!(word, [b'A'..=b'Z', rest @ ..] if rest.iter().all(u8::is_ascii_lowercase))
        && names::secrecy(word).is_some()
        || names::beyond_ascii(word, run(word, |byte| byte.is_ascii()))
            .is_some_and(|(name, _)| name == (0..word.len()));
    is_label || is_among(word, GRAMMAR) || is_among(word, REMARKS)
}

fn is_adjective(bytes: &[u8]) -> bool {
    let word = trim_end(bytes, b".!?:");
    let has_ending = |ending: &str| word.len() > ending.len() + 1 && word.ends_with(ending.as_bytes());
    word.iter().skip(1).all(|&byte| byte.is_ascii_lowercase() || byte == b'-')
        && ADJECTIVE_ENDINGS.split(' ').any(has_ending)
}

/// Whether several words are a sentence for people to read, rather than a passphrase.
fn is_message(bytes: &[u8]) -> bool {
    let words = || bytes.split(|&byte| byte == b' ');
    let is_sentence = bytes[0].is_ascii_uppercase()
        && words().any(|word| is_among(word, GRAMMAR) || names::secrecy(word).is_some());
    is_sentence
        || bytes.starts_with(b" ")
        || words().any(|word| word.ends_with(b":"))
        || words().next_back().is_some_and(is_remark)
}

fn is_variable(bytes: &[u8]) -> bool {
    let bytes = &bytes[run(bytes, |byte| b"&*:@!".contains(&byte))..];
    let bytes = trim_end(bytes, b".!?");
    (names::words_from_last(bytes).count() > 1 || has_any(bytes, b"_.:"))
        && bytes.first().is_some_and(|&byte| byte.is_ascii_alphabetic() || byte == b'_')
        && bytes.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_.:?!".contains(&byte))
        && has_only_terms(bytes)
}
