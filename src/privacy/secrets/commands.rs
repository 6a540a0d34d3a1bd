//! Secrets known by their place in a command line, such as `mysql -pSECRET`.
//!
//! `command_line` is of no use here: the command may stand in the middle of prose, and a mask needs byte offsets.

use super::bytes::{is_among, lowercase, skip_blanks};
use super::looks::{self, Look};
use super::names::{self, Secrecy};
use super::values::{self, Value};
use super::{ByteRange, mixtures, references};

/// How often one rule may read the same text. A command may hold another, as `docker exec mysql sh -c "mysql -pX"`
/// does, and the bound keeps `curl curl curl …` linear.
const MAX_NESTING: usize = 3;

/// Where a program takes a secret, with no name to show it.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// The value of the flags given last, in a command that has one of the words given first, if any are:
    /// `docker login -p X`, since `docker run -p` is a port.
    Flags(&'static str, &'static str),
    /// `sshpass -p X ssh -p 22`: the flags that follow are another program's.
    FirstFlag(&'static str),
    /// `mysql -pX`; in `mysql -p X` the word is a database.
    Joined(&'static str),
    /// What follows the separator in the value of these flags: `curl -u user:X`.
    UserAnd(u8, &'static str),
    /// `-u user -p X`, which is how most other programs log in.
    AfterUser,
    /// The word after one of these.
    After(&'static str),
    /// `set NAME X`, where the name is a secret's.
    Setter,
    /// `ConvertTo-SecureString X`
    FirstArgument,
    /// `htpasswd -b FILE USER X`
    LastAfterB,
    /// The last operand after one of these subcommands, if there are this many: `net user NAME X`.
    Last(&'static str, usize),
    /// `sqlplus user/X@database`
    Oracle,
    /// `echo X | … --password-stdin` and `echo X > token`
    Piped,
}

fn rule_of(program: &[u8]) -> Option<Rule> {
    Some(match lowercase(program, &mut [0; _]).map(|lower| lower.strip_suffix(b".exe").unwrap_or(lower))? {
        b"mysql" | b"mysqldump" | b"mysqladmin" | b"mysqlsh" | b"mysqlimport" | b"mariadb"
        | b"mariadb-dump" | b"7z" | b"7za" | b"rar" | b"unrar" => Rule::Joined("-p"),
        b"docker" | b"podman" | b"buildah" | b"skopeo" | b"nerdctl" | b"helm" | b"oras" | b"oc" | b"cf" => {
            Rule::Flags("login", "-p")
        }
        b"az" => Rule::Flags("login secret", "-p --value"),
        b"put-parameter" => Rule::Flags("SecureString", "--value"),
        b"atuin" => Rule::Flags("login register", "-p -k --key"),
        b"gh" => Rule::Flags("secret", "--body -b"),
        b"mongo" | b"mongosh" | b"mongodump" | b"mongorestore" | b"twine" | b"cqlsh" | b"psexec"
        | b"cypher-shell" | b"unlock-keychain" | b"create-keychain" => Rule::Flags("", "-p"),
        b"sqlcmd" | b"bcp" | b"zip" | b"unzip" | b"ipmitool" | b"mosquitto_pub" | b"mosquitto_sub" => {
            Rule::Flags("", "-P")
        }
        b"redis-cli" | b"valkey-cli" => Rule::Flags("", "-a"),
        b"ldapsearch" | b"ldapadd" | b"ldapmodify" | b"add-generic-password" => Rule::Flags("", "-w"),
        b"ssh-keygen" => Rule::Flags("", "-N -P"),
        b"openssl" => Rule::Flags("", "-k -passin -passout"),
        b"nuget" => Rule::Flags("", "-k"),
        b"vercel" | b"doctl" => Rule::Flags("", "-t"),
        b"xfreerdp" | b"xfreerdp3" => Rule::Flags("", "/p:"),
        b"sshpass" => Rule::FirstFlag("-p"),
        b"curl" | b"lftp" => Rule::UserAnd(b':', "-u -U --user --proxy-user"),
        b"http" | b"https" | b"xh" => Rule::UserAnd(b':', "-a --auth"),
        b"smbclient" | b"rpcclient" => Rule::UserAnd(b'%', "-U --user"),
        b"-u" | b"--user" | b"--username" => Rule::AfterUser,
        b"identified" => Rule::After("by"),
        b"vault" | b"cargo" | b"wandb" => Rule::After("login unseal"),
        b"nmcli" | b"alter" | b"create" => Rule::After("password"),
        b"ngrok" => Rule::After("authtoken add-authtoken"),
        b"rclone" | b"ansible-vault" => Rule::After("pass obscure encrypt_string"),
        b"set" | b"setx" | b"setenv" | b"config" | b"set-item" | b"setenvironmentvariable" => Rule::Setter,
        b"convertto-securestring" => Rule::FirstArgument,
        b"htpasswd" => Rule::LastAfterB,
        b"net" => Rule::Last("use user", 3),
        b"rabbitmqctl" => Rule::Last("add_user change_password", 3),
        b"mc" => Rule::Last("alias", 6),
        b"wpa_passphrase" => Rule::Last("", 2),
        b"sqlplus" | b"expdp" | b"impdp" => Rule::Oracle,
        b"sudo" => Rule::Flags("-S", "<<<"),
        b"echo" | b"printf" => Rule::Piped,
        _ => return None,
    })
}

pub fn knows(program: &[u8]) -> bool {
    rule_of(program).is_some()
}

#[derive(Default)]
pub struct CommandScanner {
    /// The rules that are in the middle of a command, and where it ends.
    busy: Vec<(Rule, usize)>,
}

impl CommandScanner {
    /// Adds the secrets of the command whose program is `word`.
    pub fn read(&mut self, text: &[u8], word: ByteRange, secrets: &mut Vec<ByteRange>) {
        if !matches!(text.get(word.end), Some(b' ' | b'\t' | b'(')) {
            return;
        }
        let Some(rule) = rule_of(&text[word.clone()]) else { return };
        self.busy.retain(|&(_, end)| word.start < end);
        if self.busy.iter().filter(|&&(busy, _)| busy == rule).count() >= MAX_NESTING {
            return;
        }
        let command = Arguments::read(text, word.end + 1);
        self.busy.push((rule, command.end));
        for value in command.secrets(rule) {
            // The shell runs what is in backticks.
            if references::is_literal(text, &value) && value.quote != Some(b'`') {
                secrets.push(value.span);
            }
        }
    }
}

struct Arguments<'a> {
    text: &'a [u8],
    words: Vec<Value>,
    end: usize,
}

impl<'a> Arguments<'a> {
    fn read(text: &'a [u8], mut at: usize) -> Self {
        let mut arguments = Vec::new();
        loop {
            at = skip_blanks(text, at);
            match text[at..] {
                [b'\\' | b'`', b'\n', ..] => at += 2,
                [b'\\' | b'`', b'\r', b'\n', ..] => at += 3,
                [] | [b'\n' | b';' | b'|' | b'&', ..] => return Self { text, words: arguments, end: at },
                _ => {
                    let argument = match text[at..] {
                        // `-p'two words'`
                        [b'-', _, b'"' | b'\'', ..] => Value::bare(at..values::read(text, at + 2).end),
                        _ => values::read(text, at),
                    };
                    at = argument.end.max(at + 1);
                    arguments.extend(Some(argument).filter(|it| it.quote.is_some() || !it.span.is_empty()));
                }
            }
        }
    }

    fn word(&self, index: usize) -> &'a [u8] {
        self.words.get(index).map_or(b"", |argument| argument.of(self.text))
    }

    fn indices(&self) -> std::ops::Range<usize> {
        0..self.words.len()
    }

    /// The argument at `index`, unless it is a flag.
    fn operand(&self, index: usize) -> Option<Value> {
        let argument = self.words.get(index)?;
        (argument.quote.is_some() || !self.word(index).starts_with(b"-")).then(|| argument.clone())
    }

    fn operands(&self) -> impl Iterator<Item = Value> {
        self.indices().filter_map(|index| self.operand(index))
    }

    fn has(&self, words: &str) -> bool {
        self.indices().any(|index| is_among(self.word(index), words))
    }

    fn flag_values(&self, flags: &'static str, joined_only: bool) -> impl Iterator<Item = Value> {
        self.indices().filter_map(move |index| {
            flags.split(' ').find_map(|flag| match self.word(index).strip_prefix(flag.as_bytes())? {
                [] if joined_only => None,
                [] => self.operand(index + 1),
                // `-key` is not `-k` with a value.
                _ if flag == "-k" => None,
                rest @ [next, ..] if *next == b'=' || flag.len() == 2 || flag.ends_with(':') => {
                    let end = self.words[index].span.end;
                    Some(values::read(&self.text[..end], end - rest.len() + usize::from(*next == b'=')))
                }
                _ => None,
            })
        })
    }

    fn secrets(&self, rule: Rule) -> Vec<Value> {
        match rule {
            Rule::Flags(words, flags) if words.is_empty() || self.has(words) => {
                self.flag_values(flags, false).collect()
            }
            Rule::AfterUser => {
                let values = self.flag_values("-p -P", false);
                values.filter(|value| looks::of(self.text, value) >= Look::Password).collect()
            }
            Rule::FirstFlag(flags) if self.word(0).starts_with(flags.as_bytes()) => {
                self.flag_values(flags, false).take(1).collect()
            }
            Rule::Joined(flags) => {
                // `docker run --name mysql -p3306:3306`
                let is_port =
                    |bytes: &[u8]| bytes.contains(&b':') && !bytes.iter().any(u8::is_ascii_alphabetic);
                self.flag_values(flags, true).filter(|value| !is_port(value.of(self.text))).collect()
            }
            Rule::UserAnd(separator, flags) => {
                // Short flags may be run together, as in `-sku`.
                let ends_in_u = |&index: &usize| match self.word(index) {
                    [b'-', others @ .., b'u'] => others.iter().all(u8::is_ascii_alphabetic),
                    _ => false,
                };
                let after_u = self.indices().filter(ends_in_u).filter_map(|index| self.operand(index + 1));
                let values = self.flag_values(flags, false).chain(after_u);
                values.filter_map(|value| self.after(separator, value)).collect()
            }
            // These words also occur in sentences, so a plain word after one is no secret.
            Rule::After(words) => {
                let places = self.indices().filter(|&index| is_among(self.word(index), words));
                places.filter_map(|index| self.operand(index + 1)).filter(|it| self.stands_out(it)).collect()
            }
            Rule::Setter => self.setting().into_iter().collect(),
            Rule::FirstArgument if self.has("-AsPlainText") => self.operands().take(1).collect(),
            Rule::LastAfterB if self.word(0).starts_with(b"-") && self.word(0).contains(&b'b') => {
                self.operands().skip(1).last().into_iter().collect()
            }
            Rule::Last(subcommands, least)
                if subcommands.is_empty() || is_among(self.word(0), subcommands) =>
            {
                self.last_operand(least).into_iter().collect()
            }
            // `sqlplus / as sysdba` has no password.
            Rule::Oracle if !self.word(0).starts_with(b"/") => {
                let password = self.operands().take(1).filter_map(|login| self.after(b'/', login));
                password.map(|it| Value::up_to(&self.text[..it.span.end], it.span.start, b"@")).collect()
            }
            Rule::Piped if self.feeds_a_password() => self.operands().last().into_iter().collect(),
            Rule::Piped if self.word(1) == b">" && names::secrecy(self.word(2)).is_some() => {
                self.operand(0).filter(|value| self.stands_out(value)).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn last_operand(&self, least: usize) -> Option<Value> {
        let is_switch = |value: &Value| value.of(self.text).starts_with(b"/");
        let last = self.operands().filter(|value| !is_switch(value)).skip(least - 1).last()?;
        let is_share = last.of(self.text).starts_with(b"\\");
        // "net user" may also be two words of a sentence.
        (!is_share && (least != 3 || self.stands_out(&last))).then_some(last)
    }

    /// The password of `user:password`, or the user where that is a key with no password.
    fn after(&self, separator: u8, value: Value) -> Option<Value> {
        let middle = value.span.start + memchr::memchr(separator, value.of(self.text))?;
        Some(match value.span.end - middle {
            1 if mixtures::is_generated(value.of(self.text)) => {
                Value { span: value.span.start..middle, ..value }
            }
            // `user:"two words"`
            _ if value.quote.is_none() => values::read(self.text, middle + 1),
            _ => Value { span: middle + 1..value.span.end, ..value },
        })
    }

    fn stands_out(&self, value: &Value) -> bool {
        value.quote.is_some() || looks::of(self.text, value) >= Look::Password
    }

    fn setting(&self) -> Option<Value> {
        let mut operands = self.operands().skip_while(|value| value.of(self.text) == b"set");
        let name = operands.next()?.of(self.text);
        let value = operands.next()?;
        if name.contains(&b'=') {
            return None;
        }
        let least = match names::secrecy(name)? {
            Secrecy::Password | Secrecy::Token if value.quote.is_some() => Look::Adjective,
            // Not the commit subject "set API_TOKEN in the workflow".
            Secrecy::Password | Secrecy::Token if names::is_identifier(name) && operands.next().is_none() => {
                Look::Identifier
            }
            Secrecy::Password | Secrecy::Token | Secrecy::Likely => Look::Password,
            _ => Look::Generated,
        };
        (looks::of(self.text, &value) >= least).then_some(value)
    }

    fn feeds_a_password(&self) -> bool {
        if self.text.get(self.end) != Some(&b'|') {
            return false;
        }
        let next = Self::read(self.text, self.end + 1);
        next.has("--password-stdin --with-token --with-api-key --passphrase-fd chpasswd kinit")
            || (next.has("sudo") && next.indices().any(|index| next.word(index) == b"-S"))
            || (next.has("passwd") && next.has("--stdin"))
            || (next.has("secret secrets") && next.has("set put create add"))
    }
}
