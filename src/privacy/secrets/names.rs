//! What the name of a variable, flag, header or key, or a word in a sentence, says about a value near it.

use super::ByteRange;
use super::bytes::{is_among, lowercase, run};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Secrecy {
    /// Chosen by a person, so it may be an ordinary word.
    Password,
    /// Issued by a service.
    Token,
    /// A scheme such as `Bearer`, then the credentials.
    Authorization,
    Cookie,
    /// A few digits.
    Pin,
    /// A user's name and then a password.
    Login,
    /// As with `pass` and `PASSWORD_PROD`: a secret if the value looks like a password.
    Likely,
    /// As with `key` and `sig`: a secret only if the value looks generated.
    Possible,
}

const MAX_NAME_BYTES: usize = 100;

/// Last words that say how a secret is written, so that the word before them decides: `--secret-string`.
const FORMS: &str =
    "string str value val text plain plaintext raw data hex base b bytes confirmation confirm";
/// Last words that make a name describe a secret rather than hold one.
const DESCRIPTIONS: &str = "file path dir url uri id ids name names type hash sha digest arn ref stdin endpoint \
    fingerprint version algorithm alg method policy pattern regex format encoder prefix header field label error \
    backend store provider env var expiry expires at ttl length size count limit test tests py rs js ts go";
/// Words that make a name ask about a secret, or fetch one.
const ACTIONS: &str = "no ask has is use show hide require requires skip without allow enable forgot \
    get read load fetch find prompt generate existing";
const SECRET_KEYS: &str = "api access secret private priv master encryption license licence app account client \
    auth admin shared subscription service deploy application consumer role signing session hmac aes jwt \
    write server webhook integration activation product recovery";
const HARMLESS_KEYS: &str = "public pub cache primary foreign sort partition idempotency object s host gpg recv \
    delete edit export row project issue publishable routing site";
const HARMLESS_TOKENS: &str =
    "next page continuation cancellation cancel max min eos bos pad unk sep cls mask stop per design";
const PASSWORD_ENDINGS: [&str; 8] =
    ["password", "passwd", "passphrase", "passwort", "pass", "pwd", "rootpw", "bindpw"];
const SECRET_KEY_ENDINGS: [&str; 7] =
    ["apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey", "sharedkey"];
const HARMLESS_PASSES: &str =
    "first second render single multi compiler must should will tests to proxy fastcgi uwsgi";

/// A name's last word decides: `DB_PASSWORD` holds a secret, and `PASSWORD_FILE` says where one is.
pub fn secrecy(name: &[u8]) -> Option<Secrecy> {
    if name.len() > MAX_NAME_BYTES || !words_from_last(name).any(|word| of_word(word).is_some()) {
        return None;
    }
    let mut words = words_from_last(name).skip_while(|word| is_among(word, FORMS));
    let last = words.next()?;
    let before = words.next().unwrap_or(b"");
    let Some(secrecy) = of_last_words(before, last) else {
        if is_among(last, DESCRIPTIONS) {
            return None;
        }
        // `API_KEY_PROD`, `SECRET_KEY_BASE`
        let earlier = words.next().unwrap_or(b"");
        return match of_last_words(earlier, before)? {
            Secrecy::Password | Secrecy::Token | Secrecy::Likely => Some(Secrecy::Likely),
            _ => Some(Secrecy::Possible),
        };
    };
    let first = words_from_last(name).last().unwrap_or(last);
    let is_action = before == first && is_among(first, ACTIONS);
    Some(match secrecy {
        Secrecy::Password | Secrecy::Token if is_action => Secrecy::Possible,
        // Alone, these are also a verb, a test's result and the shell's folder.
        Secrecy::Password if is_among(name, "pass pwd") => Secrecy::Likely,
        secrecy => secrecy,
    })
}

fn of_last_words(before: &[u8], last: &[u8]) -> Option<Secrecy> {
    match of_word(last)? {
        Secrecy::Possible if is_among(last, "key keys") => match before {
            _ if is_among(before, SECRET_KEYS) => Some(Secrecy::Token),
            _ if is_among(before, HARMLESS_KEYS) => None,
            _ if of_word(before) == Some(Secrecy::Password) => Some(Secrecy::Likely),
            _ => Some(Secrecy::Possible),
        },
        Secrecy::Token if is_among(before, HARMLESS_TOKENS) => None,
        Secrecy::Password if is_among(last, "pass") && is_among(before, HARMLESS_PASSES) => None,
        secrecy => Some(secrecy),
    }
}

fn of_word(word: &[u8]) -> Option<Secrecy> {
    let mut buffer = [0; _];
    let lower = lowercase(word, &mut buffer)?;
    let ends_with = |endings: &[&str]| {
        // The last letters rule out most words, and are quicker to compare.
        let last_letters = |word: &[u8]| word.last_chunk::<3>().copied();
        let mut endings = endings.iter().map(|ending| ending.as_bytes());
        endings.any(|ending| last_letters(ending) == last_letters(lower) && lower.ends_with(ending))
    };
    Some(match lower {
        b"passcode" | b"psk" | b"mnemonic" | b"masterauth" => Secrecy::Password,
        // Words of other languages that need no accent.
        b"kennwort" | b"wachtwoord" | b"passe" | b"mdp" | b"contrasena" | b"senha" | b"haslo" | b"heslo"
        | b"sifre" | b"salasana" | b"passord" | b"adgangskode" | b"sandi" => Secrecy::Password,
        b"authorization" => Secrecy::Authorization,
        b"cookie" => Secrecy::Cookie,
        b"pin" | b"otp" | b"cvv" | b"cvc" => Secrecy::Pin,
        b"login" | b"oauth" | b"logon" | b"auth" | b"authenticate" | b"authentication" | b"creds"
        | b"credential" | b"credentials" | b"connect" | b"connection" | b"zugangsdaten" => Secrecy::Login,
        b"passwords" | b"pepper" | b"jwt" | b"clave" | b"parola" => Secrecy::Likely,
        b"keys" | b"tokens" | b"secrets" | b"sig" | b"signature" | b"pat" | b"salt" | b"bearer" | b"totp"
        | b"sessionid" | b"jsessionid" | b"phpsessid" | b"chave" | b"jeton" | b"seed" | b"basic" => {
            Secrecy::Possible
        }
        b"signingkey" | b"pubkey" | b"bypass" | b"compass" | b"surpass" | b"askpass" | b"lastpass"
        | b"overpass" | b"encompass" | b"lowpass" | b"highpass" | b"bandpass" | b"multipass" | b"oldpwd"
        | b"getpass" | b"nopasswd" => {
            return None;
        }
        [.., b'd' | b'e' | b's' | b't' | b'w'] if ends_with(&PASSWORD_ENDINGS) => Secrecy::Password,
        [.., b'n' | b't'] if ends_with(&["token", "secret"]) => Secrecy::Token,
        [b'p', ..] if abbreviates_password(lower) => Secrecy::Password,
        [.., b'k', b'e', b'y'] if ends_with(&SECRET_KEY_ENDINGS) => Secrecy::Token,
        [.., b'k', b'e', b'y'] => Secrecy::Possible,
        _ => return None,
    })
}

/// `pw`, `pwd`, `pswrd`, `pasword`
fn abbreviates_password(word: &[u8]) -> bool {
    let mut letters = b"password".iter();
    word.contains(&b'w')
        && word != b"paw"
        && word != b"pwr"
        && word.iter().all(|letter| letters.any(|next| next == letter))
}

/// Names that have letters beyond ASCII, and so are not among a text's words as the scanner takes them.
#[rustfmt::skip]
const BEYOND_ASCII: [(Secrecy, &[&str]); 3] = [
    (Secrecy::Password, &[
        "contraseña", "hasło", "şifre", "Şifre", "lösenord", "jelszó", "mật khẩu", "пароль", "Пароль", "ПАРОЛЬ",
        "密码", "密碼", "口令", "パスワード", "비밀번호", "패스워드", "كلمة المرور", "पासवर्ड", "סיסמה",
    ]),
    (Secrecy::Token, &["токен", "Токен", "密钥", "秘钥", "令牌", "トークン", "토큰"]),
    (Secrecy::Possible, &["schlüssel", "clé", "ключ", "Ключ", "キー"]),
];

/// The name whose first letter beyond ASCII is at `at`.
pub fn beyond_ascii(text: &[u8], at: usize) -> Option<(ByteRange, Secrecy)> {
    let mut names =
        BEYOND_ASCII.iter().flat_map(|(secrecy, names)| names.iter().map(|name| (name, *secrecy)));
    names.find_map(|(name, secrecy)| {
        let start = at.checked_sub(run(name.as_bytes(), |byte| byte.is_ascii()))?;
        let span = start..start + name.len();
        text.get(span.clone())?.eq_ignore_ascii_case(name.as_bytes()).then_some((span, secrecy))
    })
}

/// The runs of letters in `snake_case`, `kebab-case`, `dotted.name` or `camelCase`.
pub fn words_from_last(mut name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = name.iter().rposition(u8::is_ascii_alphabetic)? + 1;
        let mut start = end - 1;
        while start > 0 && name[start - 1].is_ascii_alphabetic() {
            if name[start].is_ascii_uppercase() && name[start - 1].is_ascii_lowercase() {
                break;
            }
            start -= 1;
        }
        let word = &name[start..end];
        name = &name[..start];
        Some(word)
    })
}

/// Whether this is spelled as only a program's name for something is: `api_key`, `apiKey`, `TOKEN`.
pub fn is_identifier(name: &[u8]) -> bool {
    name.iter().skip(1).any(|byte| !byte.is_ascii_lowercase())
}

/// Whether this is spelled as an environment variable or a constant is.
pub fn is_in_capitals(name: &[u8]) -> bool {
    name.first().is_some_and(u8::is_ascii_uppercase)
        && name.iter().all(|&byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}
