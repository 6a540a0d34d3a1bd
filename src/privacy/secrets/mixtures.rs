//! Telling generated text and passwords from words, by how letters, digits and signs are mixed.

use super::bytes::{first, has_any, is_among, run, trim_end};
use super::names;

/// Words that digits turn into a technical term: `sha256`, `argon2id`, `utf-8`.
const TERMS: &str = "base sha md oauth argon pbkdf aes rsa ed utf cve rfc iso hs rs es x pkcs tls ssl http ipv \
    int uint float win python py node java php ubuntu sqlite log gpt ec s k i e v wpa fido blake chacha secp \
    auth line step port web u";
const PASSWORD_SIGNS: &[u8] = b"!@#$%^&*+";
const MIN_PASSWORD_BYTES: usize = 6;
const MIN_GENERATED_BYTES: usize = 16;
const MAX_JUDGED_BYTES: usize = 64;

/// How many bytes of each class a value has.
struct Mix {
    small: usize,
    capitals: usize,
    letters: usize,
    digits: usize,
    signs: usize,
    /// How often a small letter is followed by a capital, or a letter and a digit meet.
    switches: usize,
}

impl Mix {
    fn of(bytes: &[u8]) -> Self {
        let count = |is_in_class: fn(&u8) -> bool| bytes.iter().filter(|byte| is_in_class(byte)).count();
        let is_switch = |pair: &&[u8]| {
            pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
                || pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit()
                || pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic()
        };
        let small = count(|byte| byte.is_ascii_lowercase() || !byte.is_ascii());
        let (capitals, digits) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_digit));
        let signs = count(|byte| PASSWORD_SIGNS.contains(byte));
        let switches = bytes.windows(2).filter(is_switch).count();
        Self { small, capitals, letters: small + capitals, digits, signs, switches }
    }

    fn has_every_class(&self) -> bool {
        self.small > 0 && self.capitals > 0 && self.digits > 0 && self.signs > 0
    }
}

/// Whether letters, capitals and digits alternate as they do in random text, or run on for longer than any word.
pub fn is_generated(bytes: &[u8]) -> bool {
    let bytes = first(bytes, MAX_JUDGED_BYTES);
    let mix = Mix::of(bytes);
    if bytes.len() < MIN_GENERATED_BYTES || mix.letters < 4 {
        return false;
    }
    // A key that is drawn from all of ASCII may have a blank or two, but far fewer than any sentence.
    let blanks = bytes.iter().filter(|&&byte| byte == b' ').count();
    if mix.has_every_class() && mix.signs >= 4 && blanks * MIN_GENERATED_BYTES <= bytes.len() {
        return true;
    } else if blanks > 0 {
        return false;
    }
    // In `camelCase` there is a switch to every word, but most letters are small.
    let is_dense =
        (mix.capitals + mix.digits) * 3 >= bytes.len() && (mix.small > 0 || !bytes.contains(&b'_'));
    let bytes_per_switch = match mix.digits {
        _ if is_dense => 7,
        0 | 1 => 3,
        _ => 5,
    };
    let runs_on = |part: &[u8]| {
        let mix = Mix::of(part);
        let is_one_case = mix.small == 0 || mix.capitals == 0;
        part.len() >= MIN_GENERATED_BYTES && mix.digits >= 5 || part.len() >= 26 && is_one_case
    };
    mix.switches * bytes_per_switch >= bytes.len()
        || bytes.split(|byte| !byte.is_ascii_alphanumeric()).any(runs_on)
}

/// Whether this is a password even with no name near it, as sites demand them: `Xk9#mP2$vL7q`, `Winter2026!`.
pub fn is_strong_password(bytes: &[u8]) -> bool {
    let mix = Mix::of(bytes);
    let is_escaped = bytes.windows(2).any(|pair| pair[0] == b'%' && pair[1].is_ascii_digit());
    let is_scrambled = mix.switches >= 3 && has_any(bytes, b"!@#$%^&");
    // Not `React@18` or `Issue#1234`.
    let is_word_and_number = mix.digits >= 3 && has_any(bytes, b"!@") && !bytes.contains(&b'#');
    mix.has_every_class()
        && (8..=32).contains(&bytes.len())
        && mix.letters + mix.digits + mix.signs == bytes.len()
        && (is_scrambled || is_word_and_number)
        && !is_escaped
}

pub fn is_like_a_password(bytes: &[u8]) -> bool {
    let mix = Mix::of(bytes);
    if bytes.len() < MIN_PASSWORD_BYTES || bytes[0] == b'-' {
        return false;
    }
    // Code has brackets and operators too, but hardly several kinds of these signs.
    if b"!@#$%^".iter().filter(|sign| bytes.contains(sign)).count() >= 2 && mix.letters >= 3 {
        return true;
    }
    if has_any(bytes, b"/\\=:<>()[]{}|,'\"`") {
        return mix.has_every_class() && mix.switches >= 2;
    }
    let parts = || bytes.split(|byte| b"-_.".contains(byte));
    if mix.letters < 3 || mix.digits > 0 && mix.signs == 0 && has_only_terms(bytes) {
        return false;
    }
    if mix.digits == 0 {
        // `p@ssword` has its sign inside, which `really!` and `**bold**` do not, and `pi@host` is a login.
        let inner = trim_end(&bytes[1..], b"!*+");
        return has_any(inner, PASSWORD_SIGNS) && (mix.capitals > 0 || !has_any(&bytes[2..], b"@"));
    }
    // A number that stands apart, as in `prod-db-2` and `ABC-123`, usually counts things.
    let is_mixed = |part: &[u8]| part.len() > 3 && Mix::of(part).switches > 0 && !has_only_terms(part);
    mix.signs > 0 || mix.small > 0 && mix.capitals > 0 || parts().any(is_mixed)
}

/// Whether every number belongs to a technical term or has a unit: `Uint8Array`, `AES-256-GCM`, `v2.1`, `3600s`.
pub fn has_only_terms(bytes: &[u8]) -> bool {
    let bytes = first(bytes, MAX_JUDGED_BYTES);
    let starts_number = |&at: &usize| {
        bytes[at].is_ascii_digit()
            && !matches!(bytes[..at], [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.' | b'-'])
    };
    let is_term = |at: usize| {
        let rest = &bytes[at + run(&bytes[at..], |byte| byte.is_ascii_digit())..];
        let ending = &rest[..run(rest, |byte| byte.is_ascii_lowercase())];
        match names::words_from_last(&bytes[..at]).next() {
            Some(stem) => is_among(stem, TERMS) && (ending.len() <= 2 || is_among(ending, TERMS)),
            None if ending.is_empty() => bytes.len() - rest.len() < 4,
            None => ending.len() <= 2 || is_among(ending, "bit bits min sec days chars password"),
        }
    };
    // Random text has a term here and there by chance, among words of a letter or two.
    names::words_from_last(bytes).count() * 3 <= bytes.len() + 2
        && (0..bytes.len()).filter(starts_number).all(is_term)
}
