//! Secrets known by their own shape: services' tokens, JWTs and private keys.

use memchr::memmem;

use super::bytes::{GLANCE, first, is_among, is_word_byte, run, trim_end};
use super::names::{self, Secrecy};
use super::{ByteRange, mixtures};

/// A token's prefix, the least length of what follows, and what that may hold besides letters and digits.
type TokenShape = (&'static str, usize, &'static str);

/// Most prefixes are those that the gitleaks project lists. Lengths are set low, since titles get cut short.
#[rustfmt::skip]
const SHAPES: &[TokenShape] = &[
    // Code hosts and registries
    ("ghp_", 20, ""), ("gho_", 20, ""), ("ghu_", 20, ""), ("ghr_", 20, ""), ("ghs_", 20, "._-"),
    ("github_pat_", 22, "_"), ("glpat-", 20, "._-"), ("gldt-", 20, "_-"), ("glrt-", 20, "._-"),
    ("glptt-", 20, "_-"), ("glcbt-", 20, "_-"), ("gloas-", 20, "_-"), ("GR1348941", 20, "_-"),
    ("ATATT3", 40, "_-="), ("ATBB", 28, ""), ("npm_", 30, ""), ("pypi-AgE", 30, "_-"), ("rubygems_", 40, ""),
    ("dckr_pat_", 20, "_-"), ("AKCp", 60, ""), ("cmVmd", 59, ""), ("CLOJARS_", 60, ""), ("oy2", 43, ""),
    ("glft-", 20, "_-"), ("glimt-", 20, "_-"), ("glagent-", 20, "_-"), ("glsoat-", 20, "_-"),
    ("sgp_", 40, "_"), ("sqp_", 40, ""), ("squ_", 40, ""), ("sqa_", 40, ""),
    // Clouds
    ("AKIA", 16, ""), ("ASIA", 16, ""), ("ABIA", 16, ""), ("ACCA", 16, ""), ("ABSK", 100, "+/="),
    ("AIza", 30, "_-"), ("ya29.", 20, "._-"), ("GOCSPX-", 20, "_-"), ("LTAI", 16, ""),
    ("dop_v1_", 40, ""), ("doo_v1_", 40, ""), ("dor_v1_", 40, ""), ("HRKU-", 30, "_-"), ("fo1_", 40, "_-"),
    ("fm2_", 60, "+/="), ("nfp_", 30, ""), ("pul-", 40, ""), ("hvs.", 24, "_-"), ("hvb.", 24, "_-"),
    ("dp.pt.", 40, ""), ("dp.st.", 40, "._-"), ("dp.ct.", 40, ""), ("dp.sa.", 40, ""), ("dapi", 32, ""), ("sbp_", 40, ""), ("sb_secret_", 20, "_-"),
    ("pscale_tkn_", 30, "._-="), ("pscale_pw_", 30, "._-="), ("tskey-", 20, "-"), ("sha256~", 43, "_-"),
    ("atlasv1.", 60, "_-="), ("ops_eyJ", 60, "+/=_-"), ("AGE-SECRET-KEY-1", 50, ""),
    // Models
    ("sk-", 20, "_-"), ("hf_", 30, ""), ("gsk_", 40, ""), ("xai-", 40, ""), ("pplx-", 40, ""), ("r8_", 35, ""),
    ("nvapi-", 40, "_-"), ("lsv2_", 30, "_"),
    // Payments, messaging and monitoring
    ("sk_live_", 10, ""), ("sk_test_", 10, ""), ("rk_live_", 10, ""), ("rk_test_", 10, ""), ("whsec_", 24, "+/="),
    ("sq0atp-", 22, "_-"), ("sq0csp-", 22, "_-"), ("shpat_", 32, ""), ("shpss_", 32, ""), ("shpca_", 32, ""),
    ("shppa_", 32, ""), ("xoxb-", 10, "-"), ("xoxp-", 10, "-"), ("xoxa-", 10, "-"), ("xoxr-", 10, "-"),
    ("xoxs-", 10, "-"), ("xoxc-", 10, "-"), ("xoxe-", 10, "-"), ("xapp-", 20, "-"), ("SG.", 60, "._-"),
    ("xkeysib-", 60, "-"), ("key-", 32, ""), ("SK", 32, ""), ("lin_api_", 30, ""), ("ntn_", 40, ""),
    ("secret_", 43, ""), ("figd_", 30, "_-"), ("PMAK-", 50, "-"), ("NRAK-", 27, ""), ("glsa_", 32, "_"),
    ("glc_", 32, "+/="), ("sntrys_", 40, "+/=_"), ("sntryu_", 40, ""), ("dt0c01.", 60, "."),
    ("eyJrIjoi", 60, "="), ("EAAA", 56, "_-"), ("EAAM", 100, ""), ("EAAC", 100, ""), ("pnu_", 36, ""),
];

/// Which pairs of first bytes start a shape, so that most words never meet the table.
static STARTS: [u128; 128] = {
    let mut starts = [0; 128];
    let mut row = 0;
    while row < SHAPES.len() {
        let prefix = SHAPES[row].0.as_bytes();
        starts[prefix[0] as usize] |= 1 << prefix[1];
        row += 1;
    }
    starts
};

/// A shorter word holds no token, unless a token's own punctuation follows it.
pub const LEAST_WORD_BYTES: usize = 15;

/// Whether a word may open a private key.
pub fn knows(word: &[u8]) -> bool {
    word.ends_with(b"-BEGIN")
}

/// The first secret that starts inside `word`.
pub fn find(text: &[u8], word: ByteRange) -> Option<ByteRange> {
    if knows(&text[word.clone()]) {
        return private_key(text, word.end);
    }
    if let Some(password) = strong_password(text, word.clone()) {
        return Some(password);
    }
    if let Some(password) = weak_password(text, word.clone()) {
        return Some(password);
    }
    let is_interrupted = text.get(word.end).is_some_and(|byte| b"~:+/".contains(byte));
    if word.len() < if is_interrupted { 4 } else { LEAST_WORD_BYTES } {
        return None;
    }
    (word.start..word.end - 3).filter(|&at| starts_afresh(text, at)).find_map(|at| {
        let rest = &text[at..];
        let length = token(rest)
            .or_else(|| self_named(rest))
            .or_else(|| jwt(rest))
            .or_else(|| telegram_bot(rest))
            .or_else(|| entra(rest))?;
        // A full stop after a token ends the sentence.
        Some(at..at + text[at..at + length].iter().rposition(|&byte| byte != b'.')? + 1)
    })
}

/// A password that stands alone and starts with `word`, which one of its signs ends.
fn strong_password(text: &[u8], word: ByteRange) -> Option<ByteRange> {
    let is_edge = |byte: u8| byte.is_ascii_whitespace() || b"\"'`(),:;=/".contains(&byte);
    text.get(word.end).filter(|byte| b"!@#$%^&*".contains(byte))?;
    text[..word.start].last().is_none_or(|&byte| is_edge(byte)).then_some(())?;
    let rest = first(&text[word.start..], 40);
    let password = trim_end(&rest[..run(rest, |byte| !is_edge(byte))], b".?");
    mixtures::is_strong_password(password).then_some(word.start..word.start + password.len())
}

/// The word for password with a number, as in `Password2024`. A variable's number is shorter: `password2`.
fn weak_password(text: &[u8], word: ByteRange) -> Option<ByteRange> {
    let bytes = trim_end(&text[word.clone()], b".");
    bytes.last_chunk::<3>().filter(|end| end.iter().all(u8::is_ascii_digit))?;
    let name = trim_end(bytes, b"0123456789");
    (name.iter().all(u8::is_ascii_alphabetic) && names::secrecy(name) == Some(Secrecy::Password))
        .then(|| word.start..word.start + bytes.len())
}

/// Not in the middle of letters and digits, other than those of an escape such as `%3D` or `\n`.
fn starts_afresh(text: &[u8], at: usize) -> bool {
    match text[..at] {
        [.., b'%', _, _] | [.., b'\\', _] | [.., b'/', b'b', b'o', b't'] | [] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
    }
}

fn token(text: &[u8]) -> Option<usize> {
    if STARTS[usize::from(text[0])] >> text[1] & 1 == 0 {
        return None;
    }
    SHAPES.iter().filter(|shape| shape.0.as_bytes()[..2] == text[..2]).find_map(|&(prefix, least, extra)| {
        let body = text.strip_prefix(prefix.as_bytes())?;
        let fits = |byte: u8| byte.is_ascii_alphanumeric() || extra.as_bytes().contains(&byte);
        let glance = &body[..run(first(body, 128), fits)];
        let is_token = match prefix {
            "AKIA" | "ASIA" | "ABIA" | "ACCA" => {
                glance.len() == least && !glance.iter().any(u8::is_ascii_lowercase)
            }
            // A cache's `key-` may be followed by a longer hash.
            "SK" | "key-" => glance.len() == least && glance.iter().all(u8::is_ascii_hexdigit),
            // `sk-1234-fix-the-login-page` is a branch.
            "sk-" => glance.len() >= least && glance.split(|&byte| byte == b'-').any(|part| part.len() >= 16),
            _ => glance.len() >= least,
        };
        is_token.then(|| prefix.len() + run(body, fits))
    })
}

/// A token of a service that is not listed: a short prefix, then a random part. Ids are made the same way, so either the
/// prefix says what it is, as in `acme_live_…`, or the random part is longer than an id's and is no digest.
fn self_named(text: &[u8]) -> Option<usize> {
    let is_joint = |byte: &u8| b"_-".contains(byte);
    let prefix = &text[..run(first(text, 24), |byte| byte.is_ascii_lowercase() || is_joint(&byte))];
    let prefix = &prefix[..prefix.iter().rposition(is_joint)?];
    let has_word = |words| prefix.split(is_joint).any(|word| is_among(word, words));
    let body = &text[prefix.len() + 1..];
    let random = &body[..run(first(body, GLANCE), |byte| byte.is_ascii_alphanumeric())];
    let is_longer_than_an_id =
        (2..=8).contains(&prefix.len()) && random.len() >= 32 && !random.iter().all(u8::is_ascii_hexdigit);
    let is_token = is_longer_than_an_id || random.len() >= 24 && has_word("sk pat tok live secret apikey");
    (is_token && !has_word("pk pub public") && mixtures::is_generated(random))
        .then(|| run(text, |byte| byte.is_ascii_alphanumeric() || is_joint(&byte)))
}

/// Base64 of `{"`, then the rest of a header and more parts. One that was cut short counts.
fn jwt(text: &[u8]) -> Option<usize> {
    let header = text.strip_prefix(b"eyJ")?;
    let is_jwt = header.starts_with(b"hbGciOi")
        || header.starts_with(b"0eXAiOi")
        || memmem::find(&header[..run(first(header, 512), is_word_byte)], b".ey").is_some();
    is_jwt.then(|| run(text, is_word_byte))
}

/// The bot's number, a colon and 35 characters.
fn telegram_bot(text: &[u8]) -> Option<usize> {
    let number = run(first(text, 12), |byte| byte.is_ascii_digit());
    let key = text[number..].strip_prefix(b":AA")?;
    let length = run(key, is_word_byte);
    (number >= 8 && length >= 30).then_some(number + 3 + length)
}

/// A Microsoft Entra client secret: three characters, a digit, `Q~` and about 34 more.
fn entra(text: &[u8]) -> Option<usize> {
    let [_, _, _, b'0'..=b'9', b'Q', b'~', ..] = text else { return None };
    Some(run(text, |byte| is_word_byte(byte) || byte == b'~')).filter(|&length| length >= 37)
}

/// What lies between the `BEGIN` and `END` lines, or to the end of a text that was cut short.
fn private_key(text: &[u8], at: usize) -> Option<ByteRange> {
    let line = first(&text[at..], 48);
    let label = &line[..memmem::find(line, b"-----")?];
    memmem::find(label, b"PRIVATE KEY")?;
    let start = at + label.len() + 5;
    let rest = &text[start..];
    // A sentence may name the `BEGIN` line with no key after it.
    let glance = first(rest, GLANCE).trim_ascii();
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    if glance.contains(&b' ') && glance.split(|byte| !is_base64(byte)).all(|part| part.len() < 16) {
        return None;
    }
    let body = &rest[..memmem::find(rest, b"-----END").unwrap_or(rest.len())];
    let start = start + body.len() - body.trim_ascii_start().len();
    Some(start..start + body.trim_ascii().len())
}

#[cfg(test)]
mod tests {
    use super::super::mask;
    use super::*;

    /// Samples are built here so that no secret scanner finds one in the source.
    #[test]
    fn every_shape_is_masked_from_its_least_length() {
        for &(prefix, least, _) in SHAPES {
            let body: String = "A1B2C3D4E5F6".chars().cycle().take(least).collect();
            assert_eq!(mask(&format!("use {prefix}{body}.")), "use [masked].", "{prefix}");
            assert_eq!(mask(&format!("q=a%20{prefix}{body}&b")), "q=a%20[masked]&b", "{prefix}");
            assert_eq!(token(format!("{prefix}{} now", &body[1..]).as_bytes()), None, "{prefix}");
        }
    }
}
