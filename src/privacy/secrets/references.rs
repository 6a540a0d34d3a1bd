//! Values that only stand for a secret, or say where one is. These are never masked.

use super::MASK;
use super::bytes::{has_any, has_digit, is_among, is_word_byte, run, trim_end};
use super::mixtures::{has_only_terms, is_generated};
use super::names;
use super::values::Value;

const CONSTANTS: &str = "true false yes no on off none null nil undefined 0 1 … redacted [redacted] [filtered] \
    [hidden] n/a todo tbd";
/// How a placeholder begins that asks for the reader's own secret.
const REQUESTS: &str = "your insert replace paste enter redacted sua seu tu su votre dein deine";
const FILE_EXTENSIONS: &str = "json pem key txt yaml yml toml env crt p12 pfx jks pub gpg md rs py js jsx ts tsx go \
    rb java kt cs php sh sql html xml ini conf cfg log csv com org net io local";
const ADDRESS_STARTS: [&str; 10] =
    ["http://", "https://", "file:", "env:", "op://", "id=", "arn:", "vault:", "ENC[", "projects/"];
/// A longer value that ends in dots is a secret that was cut short.
const MAX_ABRIDGED_BYTES: usize = 16;
const MAX_VERSION_BYTES: usize = 7;
const MAX_HEX_NUMBER_BYTES: usize = 18;

/// False for what only stands for a secret.
pub fn is_literal(text: &[u8], value: &Value) -> bool {
    let bytes = value.of(text);
    let is_name = |name: &[u8]| name.iter().all(|&byte| is_word_byte(byte) || b":/".contains(&byte));
    let stands_in = match bytes {
        // Without quotes, the value may have been cut at a blank before its closing bracket.
        [b'$' | b'#' | b'%', b'{' | b'(', ..] | [b'{', b'{' | b'%', ..] | [b'<', b'%' | b'?', ..] => {
            value.quote.is_none() || has_any(bytes, b"})> ") || bytes.ends_with(b"[")
        }
        // Make and Compose double the sign that is meant for the shell.
        [b'%', b'%', .., b'%', b'%'] | [b'$', b'$', b'(' | b'{', ..] => true,
        [b'<', .., b'>'] | [b'%', b's' | b'v' | b'q'] | [b'\\', b'$', ..] => true,
        [b'$', name @ ..] if value.quote == Some(b'\'') => !name.iter().any(u8::is_ascii_lowercase),
        [b'$', name @ ..] | [b'%', name @ .., b'%'] | [b'{', name @ .., b'}'] if is_name(name) => {
            // `$uperS3cret` is no variable.
            let is_mixed = has_digit(name)
                && name.iter().any(u8::is_ascii_lowercase)
                && name.iter().any(u8::is_ascii_uppercase);
            !is_mixed || name.contains(&b':')
        }
        // A pattern that searches for one.
        [b'.', b'*' | b'+', ..] => true,
        [b'[' | b'(' | b'\\', ..] if bytes.windows(2).any(|pair| is_among(pair, "]* ]+ ]{ \\w \\s (?")) => {
            true
        }
        [.., b')'] if is_lookup(bytes) => true,
        _ if value.quote == Some(b'"') => ends_in_variable(bytes),
        _ => !value.is_string() && is_code(bytes),
    };
    !stands_in && !is_placeholder(bytes)
}

/// Settings files have their calls in quotes too: `"getenv(DB_PASSWORD)"`.
fn is_lookup(bytes: &[u8]) -> bool {
    let function = run(bytes, |byte| byte.is_ascii_lowercase());
    matches!(&bytes[function..], [b'(', name @ .., b')'] if function > 0 && names::is_in_capitals(name))
}

/// `"root:$PASSWORD"`
fn ends_in_variable(bytes: &[u8]) -> bool {
    let start = bytes.windows(2).position(|pair| pair == b":$");
    start.is_some_and(|start| names::is_in_capitals(&bytes[start + 2..]))
}

fn is_placeholder(bytes: &[u8]) -> bool {
    let mut words = names::words_from_last(bytes);
    let last = words.next().unwrap_or(b"");
    let first_word = words.last();
    let is_version_or_range = bytes.len() <= MAX_VERSION_BYTES
        && bytes.iter().all(|byte| byte.is_ascii_digit() || "^~.:-–".as_bytes().contains(byte))
        && !bytes.iter().all(u8::is_ascii_digit);
    bytes.starts_with(MASK.as_bytes())
        || is_version_or_range
        || matches!(bytes, [b'-', b'-', b'a'..=b'z', ..] | [b'y', b'o', b'u', b'r', .., b'a'..=b'z'])
        || is_among(bytes, CONSTANTS)
        || !bytes.iter().any(|byte| byte.is_ascii_alphanumeric() && !b"xX".contains(byte) || !byte.is_ascii())
        || ["•", "—", "–", "→"].iter().any(|sign| bytes.starts_with(sign.as_bytes()))
        || bytes.ends_with(b"...") && bytes.len() < MAX_ABRIDGED_BYTES
        || last.len() > 2 && trim_end(last, b"xX").is_empty() && bytes.ends_with(last) && !has_digit(bytes)
        || first_word.is_some_and(|word| is_among(word, REQUESTS) || is_among(last, "here"))
        || names::is_in_capitals(bytes) && !has_digit(bytes) && names::secrecy(bytes).is_some()
}

/// A call, an index, a type, a constant, or a field of something well known.
fn is_code(bytes: &[u8]) -> bool {
    let marks = run(bytes, |byte| b"&*$!@".contains(&byte));
    let is_marked = marks > 0;
    let bytes = &bytes[marks..];
    let name = run(bytes, |byte| byte.is_ascii_alphanumeric() || b"_.:?->!".contains(&byte));
    let is_applied = match bytes[name..] {
        _ if !has_only_terms(&bytes[..name]) => false,
        [b'(' | b'[' | b'{' | b'<', ..] if name == 0 => true,
        [b'(' | b'[' | b'{' | b'<'] | [b'(' | b'[' | b'{', b'"' | b'\'' | b'$' | b':', ..] => true,
        [b'(' | b'[' | b'<' | b'{', ref rest @ ..] => {
            (has_any(rest, b"()]>}") || has_only_terms(rest)) && !has_any(rest, b"@#%^")
        }
        _ => false,
    };
    let owner = &bytes[..run(bytes, |byte| byte.is_ascii_alphabetic())];
    let is_field = matches!(bytes[owner.len()..], [b'.', _, ..] | [b'-', b'>', ..] | [b':', b':', ..])
        && is_among(owner, "self this process os env config settings args secrets var");
    let is_number = bytes.starts_with(b"0x") && bytes.len() <= MAX_HEX_NUMBER_BYTES;
    // A pointer's type, or a tag in YAML.
    is_applied || is_field || is_number || is_marked && is_among(bytes, "mut const str self secret vault ref")
}

pub fn is_location(bytes: &[u8]) -> bool {
    match bytes {
        [b'~' | b'.', b'/' | b'\\', ..] | [b'.', b'.', b'/' | b'\\', ..] | [_, b':', b'\\', ..] => true,
        // Base64 may start with a slash.
        [b'/', ..] => !is_generated(bytes) || has_any(bytes, b"._-"),
        _ => {
            let after_dot = bytes.iter().rposition(|&byte| byte == b'.').map(|dot| &bytes[dot + 1..]);
            let extension = after_dot.map(|rest| &rest[..run(rest, |byte| byte != b':')]);
            extension.is_some_and(|extension| is_among(extension, FILE_EXTENSIONS))
                || ADDRESS_STARTS.iter().any(|start| bytes.starts_with(start.as_bytes()))
        }
    }
}
