//! Secrets that an address carries before its host or in its path. Those in its query are pairs.

use super::bytes::{GLANCE, first, is_among, is_word_byte, run};
use super::looks::{self, Look};
use super::values::{self, Value};
use super::{ByteRange, mixtures, references};

/// Anyone who has one of these addresses can post to it.
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "outlook.office.com/webhook/",
    "hooks.zapier.com/hooks/catch/",
];

/// The secret of an address whose scheme or host is `word`.
pub fn find(text: &[u8], word: ByteRange) -> Option<ByteRange> {
    match &text[word.end..] {
        [b' ' | b'"' | b'\'' | b'`', ..] => after_account(text, word),
        [b':', b'/', b'/', ..] => user_information(text, word.end + 3),
        [b':', ..] if is_among(&text[word.clone()], "mailto sip npm") => None,
        [b':', ..] => in_pgpass(text, word.end + 1).or_else(|| before_host(text, word.end + 1)),
        [b'/', ..] if text[..word.start].ends_with(b":thin:") => before_host(text, word.end + 1),
        [b'/', ..] => {
            let hook = WEBHOOKS.iter().find(|hook| text[word.start..].starts_with(hook.as_bytes()))?;
            let start = word.start + hook.len();
            let length = run(&text[start..], |byte| is_word_byte(byte) || b"/@".contains(&byte));
            (length >= 16).then_some(start..start + length)
        }
        _ => None,
    }
}

/// Whether a word is an administrator's name.
pub fn knows(word: &[u8]) -> bool {
    matches!(word, b"admin" | b"root")
}

/// The password beside an administrator or an email address: `admin / X`, `"me@example.com", "X"`.
fn after_account(text: &[u8], word: ByteRange) -> Option<ByteRange> {
    let is_account = knows(&text[word.clone()]) || text[..word.start].ends_with(b"@");
    is_account.then_some(())?;
    let joint =
        [" / ", "` / ", "\", ", "', "].iter().find(|joint| text[word.end..].starts_with(joint.as_bytes()))?;
    let value = values::glance(text, word.end + joint.len());
    let is_password = looks::of(text, &value) >= Look::Password && (value.is_string() || joint.contains('/'));
    is_password.then_some(value.span)
}

fn user_information(text: &[u8], start: usize) -> Option<ByteRange> {
    let address = first(&text[start..], 8 * GLANCE);
    let user = run(address, |byte| !b":/?# \n\"'".contains(&byte));
    if address.get(user) != Some(&b':') {
        // A token may stand in place of the user.
        let token = &address[..address[..user].iter().position(|&byte| byte == b'@')?];
        return mixtures::is_generated(token).then_some(start..start + token.len());
    }
    let rest = &address[user + 1..];
    let port = run(rest, |byte| byte.is_ascii_digit());
    let is_port = port > 0 && rest.get(port).is_some_and(|byte| b"/?,".contains(byte));
    if is_port
        || address.starts_with(b"[")
        || rest.starts_with(b"$") && rest.get(1).is_some_and(u8::is_ascii_uppercase)
    {
        return None;
    }
    // People leave `@` and `/` in passwords unescaped, so the host is the first thing after an `@` that looks like one.
    let rest = &rest[..run(rest, |byte| !byte.is_ascii_whitespace() && byte != b'"')];
    let host_end = |at: usize| at + run(&rest[at..], |byte| !b"/?,".contains(&byte));
    let signs = memchr::memchr_iter(b'@', rest).take(8);
    let dotted_host =
        signs.clone().find(|&at| rest[at..host_end(at)].iter().any(|byte| b".:".contains(byte)));
    let path = host_end(dotted_host.or_else(|| signs.last())?);
    let password = start + user + 1;
    let end = password + memchr::memrchr(b'@', &rest[..path])?;
    if mixtures::is_generated(&address[..user]) && !address[..user].contains(&b'@') && end - password < 16 {
        // `TOKEN:x-oauth-basic@`
        return Some(start..end);
    }
    references::is_literal(text, &Value::bare(password..end)).then_some(password..end)
}

/// The password of `user:password@host` with no scheme, or of Go's `user:password@tcp(host)/database`.
fn before_host(text: &[u8], start: usize) -> Option<ByteRange> {
    let address =
        &text[start..start + run(first(&text[start..], 96), |byte| byte.is_ascii_graphic() && byte != b'"')];
    let password = Value::bare(start..start + memchr::memrchr(b'@', address)?);
    let least = match &text[password.end + 1..] {
        host if host.starts_with(b"tcp(") || host.starts_with(b"//") || text[..start].ends_with(b"/") => {
            Look::Remark
        }
        // An image's digest.
        host if host.starts_with(b"sha") => return None,
        _ => Look::Password,
    };
    (looks::of(text, &password) >= least && !password.of(text).contains(&b':')).then_some(password.span)
}

/// The password of PostgreSQL's `host:port:database:user:password`, whose port starts at `start`.
fn in_pgpass(text: &[u8], start: usize) -> Option<ByteRange> {
    text.get(start).filter(|&&byte| byte.is_ascii_digit() || byte == b'*')?;
    let line = &text[start
        ..start + run(first(&text[start..], 128), |byte| byte.is_ascii_graphic() && !b"\"'".contains(&byte))];
    let [port, database, user, password] = line.splitn(4, |&byte| byte == b':').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let is_name = |field: &[u8]| {
        field == b"*" || field.iter().any(|byte| byte.is_ascii_alphabetic() && !byte.is_ascii_hexdigit())
    };
    let is_port = port == b"*" || port.len() >= 4 && port.iter().all(u8::is_ascii_digit);
    let value = Value::bare(start + line.len() - password.len()..start + line.len());
    (is_port
        && is_name(database)
        && is_name(user)
        && !password.contains(&b':')
        && looks::of(text, &value) >= Look::Word)
        .then_some(value.span)
}
