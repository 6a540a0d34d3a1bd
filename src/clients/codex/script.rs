//! The JavaScript through which Codex's newer models reach every tool. It is never run: only arguments that are
//! written out, or kept in a constant, are known.

use std::iter::Peekable;
use std::str::Chars;

use jsonc_parser::ParseOptions;
use sonic_rs::{JsonValueTrait, Value};

use self::ScriptToken::{Mark, Text, Word};
use crate::clients::json;

#[derive(PartialEq)]
enum ScriptToken {
    Word(String),
    Text(String),
    Mark(char),
}

/// Each tool that a script calls, with those of its named arguments that are text or numbers.
pub fn calls(script: &str) -> Vec<(String, Value)> {
    let tokens = tokens(script);
    let call = |at: usize| match &tokens[at..] {
        [Word(tools), Mark('.'), Word(name), Mark('('), rest @ ..] if tools == "tools" => {
            Some((name.clone(), arguments(rest, &tokens[..at])))
        }
        _ => None,
    };
    (0..tokens.len()).filter_map(call).collect()
}

fn arguments(tokens: &[ScriptToken], earlier: &[ScriptToken]) -> Value {
    let end = tokens.iter().position(|token| *token == Mark('}')).unwrap_or_default();
    let field = |tokens: &[ScriptToken]| match tokens {
        [Word(key)] => Some((key.clone(), constant(key, earlier)?)),
        [Word(key) | Text(key), Mark(':'), value, ..] => match value {
            Text(text) => Some((key.clone(), text.as_str().into())),
            Word(word) => {
                let number = word.parse::<u64>().ok().map(Value::from);
                Some((key.clone(), number.or_else(|| constant(word, earlier))?))
            }
            Mark(_) => None,
        },
        _ => None,
    };
    let fields = tokens[..end].split(|token| matches!(token, Mark('{' | ',')));
    json::object(fields.filter_map(field))
}

fn constant(name: &str, earlier: &[ScriptToken]) -> Option<Value> {
    earlier.windows(3).rev().find_map(|tokens| match tokens {
        [Word(word), Mark('='), Text(text)] if word == name => Some(text.as_str().into()),
        _ => None,
    })
}

fn tokens(script: &str) -> Vec<ScriptToken> {
    let is_in_word = |c: &char| c.is_alphanumeric() || "_$".contains(*c);
    let mut chars = script.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(c) = chars.next() {
        match c {
            '"' | '\'' | '`' => tokens.push(Text(string(&mut chars, c))),
            '/' if chars.peek() == Some(&'/') => while chars.next_if(|c| *c != '\n').is_some() {},
            _ if is_in_word(&c) => {
                let rest = std::iter::from_fn(|| chars.next_if(is_in_word));
                tokens.push(Word([c].into_iter().chain(rest).collect()));
            }
            _ if c.is_whitespace() => {}
            _ => tokens.push(Mark(c)),
        }
    }
    tokens
}

fn string(chars: &mut Peekable<Chars>, quote: char) -> String {
    let mut text = String::new();
    while let Some(c) = chars.next().filter(|c| *c != quote) {
        text.extend(match (c == '\\').then(|| chars.next()).flatten() {
            None => Some(c),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('u') => {
                u32::from_str_radix(&chars.take(4).collect::<String>(), 16).ok().and_then(char::from_u32)
            }
            escaped => escaped,
        });
    }
    text
}

/// The argument of the last `update_plan`: a literal, which ends at the first closing bracket up to which it parses.
pub fn plan(script: &str) -> Option<Value> {
    const MAX_BRACKETS: usize = 100;
    let (_, rest) = script.rsplit_once("update_plan(")?;
    let mut candidates = rest.match_indices(')').take(MAX_BRACKETS).map(|(end, _)| &rest[..end]);
    let literal = |source| {
        let literal: serde_json::Value =
            jsonc_parser::parse_to_serde_value(source, &ParseOptions::default()).ok()?;
        sonic_rs::to_value(&literal).ok()
    };
    candidates.find_map(literal).filter(|arguments| arguments["plan"].is_array())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_are_read_however_they_are_written() {
        let script = r#"// It's slow.
            const workdir = '/shop'; const patch = "+tools.exec_command({cmd: 'in a file'})";
            await Promise.all([tools.exec_command({"cmd": "go test \"./a\"\nls", workdir}),
                tools.write_stdin({session_id: 7, chars: ``}), tools.exec_command({cmd: unknown})]);"#;
        let expected = json!([
            ["exec_command", {"cmd": "go test \"./a\"\nls", "workdir": "/shop"}],
            ["write_stdin", {"session_id": 7, "chars": ""}],
            ["exec_command", {}],
        ]);
        assert_eq!(json!(calls(script)), expected);
    }
}
