//! Editing JSON settings as text, so that whatever is added can be taken out again to the byte.
//!
//! The parser's own editor is not used, because it spreads a one-line object over several lines.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use super::draft::{Draft, Language};

/// As the last name of a place: a new item at the end of a list.
pub const END: &str = "-";

pub struct Json;

/// An object, a list or any other value, and where its parts are in the text.
struct Located {
    range: Range<usize>,
    members: Vec<Member>,
}

struct Member {
    /// The key, or the position in a list.
    name: String,
    /// With the key.
    range: Range<usize>,
    /// The comma that follows it.
    comma: Option<usize>,
}

impl Language for Json {
    fn get(&self, text: &str, place: &[&str]) -> Result<Option<Value>> {
        let root = parse(text)?.value;
        Ok(find(root.as_ref(), place)?.cloned().map(Value::from))
    }

    fn range_of(&self, text: &str, place: &[&str]) -> Result<Option<Range<usize>>> {
        Ok(locate(text, place)?.map(|located| located.range))
    }

    fn add(&self, draft: &mut Draft, place: &[&str], value: &Value) -> Result<()> {
        let Some((&name, outer)) = place.split_last() else {
            draft.note(place, None);
            draft.append_lines(&format!("{value:#}\n"));
            return Ok(());
        };
        draft.drop_notes(place);
        let alone = if name == END { json!([value]) } else { json!({ name: value }) };
        let Some(parent) = locate(&draft.text, outer)? else { return self.add(draft, outer, &alone) };
        let source = draft.text[parent.range.clone()].to_owned();
        let (bracket, kind) = if name == END { ('[', "a list") } else { ('{', "an object") };
        match outer.last() {
            _ if source.starts_with(bracket) => {}
            Some(_) if source == "null" => {}
            Some(key) => bail!("\"{key}\" is not {kind}"),
            None => bail!("it is not a JSON object"),
        }
        if source == "null" || is_blank(&source) {
            let is_spread = outer.is_empty() || draft.text.trim().contains('\n');
            let filled = render(draft, &alone, is_spread.then(|| indent_at(draft, parent.range.start)))?;
            draft.take_note(outer);
            draft.note(outer, Some(source));
            draft.text.replace_range(parent.range, &filled);
            return Ok(());
        }

        let last = parent.members.last();
        let indent = source.contains('\n').then(|| match last {
            Some(last) => indent_at(draft, last.range.start),
            None => indent_at(draft, parent.range.start) + indent_step(&draft.text),
        });
        let gap = indent.as_ref().map_or(" ".to_owned(), |indent| format!("\n{indent}"));
        let key = if name == END { String::new() } else { format!("{}: ", json!(name)) };
        let comma = if last.is_some_and(|last| last.comma.is_some()) { "," } else { "" };
        let member = format!("{gap}{key}{}{comma}", render(draft, value, indent)?);
        // It goes after any comments, so that none is parted from its subject.
        let end = draft.text[..parent.range.end - 1].trim_end().len();
        draft.text.insert_str(end, &member);
        if let Some(last) = last.filter(|last| last.comma.is_none()) {
            draft.text.insert(last.range.end, ',');
        }
        Ok(())
    }

    fn remove(&self, draft: &mut Draft, place: &[&str]) -> Result<()> {
        let Some((name, outer)) = place.split_last() else { return Ok(()) };
        let Some(parent) = locate(&draft.text, outer)? else { return Ok(()) };
        let Some(index) = parent.members.iter().position(|member| member.name == *name) else {
            return Ok(());
        };
        let member = &parent.members[index];
        if let Some(comma) = member.comma {
            draft.text.remove(comma);
        }
        let gone = with_gap(&draft.text, member.range.clone());
        draft.text.replace_range(gone, "");
        if member.comma.is_none()
            && let Some(comma) = parent.members[..index].last().and_then(|before| before.comma)
        {
            draft.text.remove(comma);
        }
        self.undo_if_empty(draft, outer)
    }
}

impl Json {
    /// An object or list that is left empty becomes what it was, and goes if we made it.
    fn undo_if_empty(&self, draft: &mut Draft, place: &[&str]) -> Result<()> {
        let range = self.range_of(&draft.text, place)?.context("the edit went wrong")?;
        if !is_blank(&draft.text[range.clone()]) {
            return Ok(());
        }
        match draft.take_note(place) {
            Some(Some(source)) => draft.text.replace_range(range, &source),
            _ if !place.is_empty() => self.remove(draft, place)?,
            None if !draft.original.is_new => draft.text.replace_range(range, "{}"),
            _ => {
                let line_break = usize::from(draft.text[range.end..].starts_with('\n'));
                draft.delete_lines(range.start..range.end + line_break);
            }
        }
        Ok(())
    }
}

/// Takes what some client takes, and no more: a missing comma is a mistake for the user to see.
fn parse(text: &str) -> Result<jsonc_parser::ParseResult<'_>> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    jsonc_parser::parse_to_ast(text, &CollectOptions { tokens: true, ..Default::default() }, &options)
        .map_err(|error| anyhow!("it is not valid JSON: {error}"))
}

fn find<'a>(node: Option<&'a Node<'a>>, place: &[&str]) -> Result<Option<&'a Node<'a>>> {
    let Some((name, inner)) = place.split_first() else { return Ok(node) };
    let child = match node {
        Some(Node::Array(list)) => name.parse().ok().and_then(|index: usize| list.elements.get(index)),
        Some(Node::Object(object)) => {
            let mut named = object.properties.iter().filter(|property| property.name.as_str() == *name);
            let first = named.next();
            // Of a key given twice, clients read the last and we would edit the first.
            ensure!(named.next().is_none(), "\"{name}\" is given twice; keep one");
            first.map(|property| &property.value)
        }
        _ => None,
    };
    find(child, inner)
}

fn locate(text: &str, place: &[&str]) -> Result<Option<Located>> {
    let parsed = parse(text)?;
    let Some(node) = find(parsed.value.as_ref(), place)? else { return Ok(None) };
    let tokens = parsed.tokens.as_deref().unwrap_or_default();
    let member = |name: String, ranged: &dyn Ranged| {
        let rest = &tokens[tokens.partition_point(|token| token.range.start < ranged.end())..];
        let next = rest.iter().find(|it| !matches!(it.token, Token::CommentLine(_) | Token::CommentBlock(_)));
        let comma = next.filter(|next| next.token == Token::Comma).map(|comma| comma.range.start);
        Member { name, range: ranged.start()..ranged.end(), comma }
    };
    let members = match node {
        Node::Array(list) => {
            list.elements.iter().zip(0..).map(|(it, at)| member(at.to_string(), it)).collect()
        }
        Node::Object(object) => {
            object.properties.iter().map(|it| member(it.name.as_str().into(), it)).collect()
        }
        _ => Vec::new(),
    };
    Ok(Some(Located { range: node.start()..node.end(), members }))
}

/// Whether an object or list holds nothing, not even a comment.
fn is_blank(source: &str) -> bool {
    source[1..source.len() - 1].trim().is_empty()
}

/// A member with the white space before it, or else after it, where the rest of its line must keep its place.
fn with_gap(text: &str, member: Range<usize>) -> Range<usize> {
    let before = text[..member.start].trim_end();
    let is_first = text[before.len()..member.start].contains('\n') || before.ends_with(['{', '[']);
    let after = text[member.end..].trim_start_matches([' ', '\t']);
    if is_first && !after.starts_with(['\r', '\n']) {
        member.start..text.len() - after.len()
    } else {
        before.len()..member.end
    }
}

fn indent_at(draft: &Draft, position: usize) -> String {
    let line = &draft.text[draft.lines_around(position..position)];
    line.chars().take_while(|c| matches!(c, ' ' | '\t')).collect()
}

/// One level of the file's indentation.
fn indent_step(text: &str) -> &str {
    let mut indents = text.lines().filter_map(|line| Some(line.split_once('"')?.0));
    indents.find(|indent| !indent.is_empty() && indent.trim().is_empty()).unwrap_or("  ")
}

/// A value over several lines that begin with `indent`, or else on one.
fn render(draft: &Draft, value: &Value, indent: Option<String>) -> Result<String> {
    let Some(indent) = indent else { return Ok(value.to_string()) };
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(indent_step(&draft.text).as_bytes());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))?;
    Ok(String::from_utf8(bytes)?.replace('\n', &format!("\n{indent}")))
}
