//! What is kept of a turn's texts. Masking always comes before cutting: cut short, a secret might not be recognised.

use crate::event::details::Todo;
use crate::event::{Act, Step, line_hashes};
use crate::privacy::Privacy;
use crate::text::{cut_middle, one_line};

/// What versions 0.2 and 0.3 kept of a request.
pub const EARLIER_REQUEST_BYTES: usize = 1000;
const COMMAND_BYTES: usize = 1000;
const LABEL_BYTES: usize = 200;
const PATH_BYTES: usize = 4096;
const MAX_TODOS: usize = 200;
const MAX_LINE_HASHES: usize = 5000;
/// Two messages must fit in a day file's line, also where JSON spells each of their bytes with six.
const MAX_JSON_BYTES: usize = 420_000;
const GAP: &str = " […] ";

/// The share of a long text that is kept from its start, in percent. A request says at once what is wanted, and a
/// reply ends with its conclusion or its question.
const REQUEST_HEAD: usize = 60;
const REPLY_HEAD: usize = 40;
/// A shorter block of code is usually a command to run, and stays.
const SHORT_CODE_BYTES: usize = 160;

pub fn request(masked: &str, limit: usize) -> String {
    abridge(masked, limit, REQUEST_HEAD)
}

pub fn command(masked: &str) -> String {
    if masked.len() <= COMMAND_BYTES {
        return masked.to_owned();
    }
    let cut = |command: &str| cut_middle(command, COMMAND_BYTES, REQUEST_HEAD, GAP);
    cut(&crate::checks::lost_checks(masked, &cut(masked)).unwrap_or_else(|| masked.to_owned()))
}

pub fn label(text: &str, privacy: &Privacy) -> String {
    one_line(&privacy.mask(text), LABEL_BYTES)
}

/// Masks and cuts every text of a step.
pub fn clean(step: &mut Step, privacy: &Privacy, limit: usize) {
    let label = |text: &mut String| *text = label(text, privacy);
    let todo =
        |todo: &mut Todo| [&mut todo.number, &mut todo.text, &mut todo.status].into_iter().for_each(label);
    step.by.iter_mut().for_each(label);
    if let Some(text) = step.act.message_mut() {
        *text = abridge(&privacy.mask(text), limit, REPLY_HEAD);
    }
    match &mut step.act {
        Act::Edited { path, added, lines } => {
            *path = crate::text::shorten(&privacy.mask(path), PATH_BYTES).into_owned();
            *lines = hashes_of(&std::mem::take(added), privacy);
        }
        Act::Todos { items } => {
            items.truncate(MAX_TODOS);
            items.iter_mut().for_each(todo);
        }
        Act::Todo { item } => todo(item),
        Act::Delegated { name, .. } | Act::Report { name, .. } => label(name),
        Act::Call(call) => {
            call.id = short_hash(&call.id);
            call.model = one_line(&call.model, LABEL_BYTES);
        }
        _ => {}
    }
}

/// A line with a secret gets no hash, since a short hash would let the secret be guessed.
fn hashes_of(added: &str, privacy: &Privacy) -> String {
    let masked = privacy.mask(added);
    let unmasked = (masked != added).then(|| foldhash::HashSet::from_iter(masked.lines()));
    let is_unmasked = |line: &&str| unmasked.as_ref().is_none_or(|lines| lines.contains(line));
    line_hashes::encode(added.lines().filter(is_unmasked).take(MAX_LINE_HASHES))
}

/// Eight hexadecimal digits.
fn short_hash(text: &str) -> String {
    format!("{:08x}", crate::text::hash(text) as u32)
}

/// Code goes first, then the middle.
fn abridge(text: &str, max_bytes: usize, head_percent: usize) -> String {
    let is_too_long_as_json =
        text.len() > MAX_JSON_BYTES / 6 && serde_json::json!(text).to_string().len() > MAX_JSON_BYTES;
    let max_bytes = if is_too_long_as_json { max_bytes.min(MAX_JSON_BYTES / 6) } else { max_bytes };
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    cut_middle(&without_code(text), max_bytes, head_percent, GAP)
}

/// Long fenced blocks become `[code]`.
fn without_code(text: &str) -> String {
    let mut prose = String::new();
    let mut block = None::<String>;
    for line in text.split_inclusive('\n') {
        let is_fence = line.trim_start().starts_with("```") && line.matches("```").count() == 1;
        if is_fence && let Some(code) = block.take() {
            prose.extend(if code.len() > SHORT_CODE_BYTES { ["[code]", "\n"] } else { [&*code, line] });
        } else if is_fence {
            block = Some(line.to_owned());
        } else {
            block.as_mut().unwrap_or(&mut prose).push_str(line);
        }
    }
    (prose + &block.unwrap_or_default()).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_reply_loses_its_code_and_then_its_middle() {
        let code = format!("Fixed.\n```rust\n{}```\nRun:\n```\nmake\n```", "let x = 1;\n".repeat(50));
        assert_eq!(abridge(&code, 100, 60), "Fixed.\n[code]\nRun:\n```\nmake\n```");
        let prose = format!("Fixed the lexer. {}Next: the parser.", "detail ".repeat(50));
        assert_eq!(abridge(&prose, 60, 60), "Fixed the lexer. detail detail […] Next: the parser.");
        assert_eq!(abridge(&"设".repeat(50), 30, 60), "设设设设 […] 设设设");
    }
}
