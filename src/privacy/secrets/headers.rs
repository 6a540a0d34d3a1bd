//! Values that have a grammar of their own: `Authorization: Scheme credentials` and `Cookie: a=b; c=d`.

use super::bytes::{GLANCE, first, is_among, is_quote, run, skip_blanks, word_at};
use super::looks::{self, Look};
use super::names::{self, Secrecy};
use super::values::{self, Value};
use super::{ByteRange, references};

const SCHEMES: &str = "bearer basic token bot apikey api-key key negotiate ntlm ssws splunk";
const SCHEMES_WITH_FIELDS: &str = "digest oauth aws4-hmac-sha256";

/// The secret part of such a value at `at`. It is empty where a variable follows the scheme, so that the scheme is
/// not taken for the secret.
pub fn find(text: &[u8], at: usize, secrecy: Secrecy) -> Option<ByteRange> {
    let start = at + run(first(&text[at..], 2), |byte| byte == b'\\' || is_quote(byte));
    let word = word_at(text, start);
    let after_word = start + word.len();
    let credentials = skip_blanks(text, after_word);
    let near = first(text, credentials + GLANCE);
    if secrecy == Secrecy::Cookie {
        let first_value = text[after_word..].starts_with(b"=").then(|| values::read(near, after_word + 1))?;
        let is_header = !word.is_empty() && references::is_literal(text, &first_value);
        return is_header.then(|| Value::up_to(text, start, b"\"'`\\\r\n").span);
    }
    let has_scheme = secrecy == Secrecy::Authorization || is_among(word, "bearer basic");
    if !has_scheme || credentials == after_word {
        return None;
    }
    if is_among(word, SCHEMES_WITH_FIELDS) && near[credentials..].contains(&b'=') {
        return Some(Value::up_to(text, credentials, b"'\r\n").span);
    }
    let value = values::read(near, credentials);
    let is_variable = names::secrecy(value.of(text)).is_some();
    let least = if is_variable { Look::Mixed } else { Look::Identifier };
    let is_secret = value.quote.is_none() && looks::of(text, &value) >= least;
    let is_scheme = is_among(word, SCHEMES) || is_among(word, SCHEMES_WITH_FIELDS);
    is_scheme.then(|| if is_secret { values::read(text, credentials).span } else { credentials..credentials })
}
