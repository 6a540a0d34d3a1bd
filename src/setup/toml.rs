//! Editing a server's table in TOML settings as text.
//!
//! The parser's own editor is not used, because it regroups dotted keys and changes line endings.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use toml_edit::{Document, Item, Key};

use super::draft::{Draft, Language};

pub struct Toml;

impl Language for Toml {
    fn get(&self, text: &str, place: &[&str]) -> Result<Option<Value>> {
        Ok(find(&parse(text)?, place).map(to_json))
    }

    fn range_of(&self, text: &str, place: &[&str]) -> Result<Option<Range<usize>>> {
        Ok(find(&parse(text)?, place).and_then(Item::span))
    }

    fn add(&self, draft: &mut Draft, place: &[&str], value: &Value) -> Result<()> {
        let (name, outer) = place.split_last().context("no key to add")?;
        let document = parse(&draft.text)?;
        let parent = find(&document, outer);
        ensure!(parent.is_none_or(Item::is_table_like), "\"{}\" is not a table", outer.join("."));
        let fields = value.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {value}"));
        let fields: Vec<_> = fields.collect();
        let source =
            if value.is_object() { format!("{{ {} }}", fields.join(", ")) } else { value.to_string() };
        draft.drop_notes(place);
        if let Some(table) = parent.and_then(Item::as_inline_table) {
            let start = table.span().context("its servers are in a form that cannot be added to")?.start;
            let comma = if table.is_empty() { "" } else { "," };
            draft.text.insert_str(start + 1, &format!(" {name} = {source}{comma}"));
        } else if value.is_object() {
            // At the end of the file, a table comes between no comment and its subject.
            let gap = if draft.text.is_empty() { "" } else { "\n" };
            draft.append_lines(&format!("{gap}[{}]\n{}\n", place.join("."), fields.join("\n")));
        } else {
            // The new key goes beside `command`, and begins as that does, which may be with dotted keys.
            let Some((key, _)) = member(&document, &[outer, &["command"]].concat()) else {
                bail!("\"{}\" has no command; rename or remove it", outer.join("."))
            };
            let start = key.span().context("the edit went wrong")?.start;
            let line = draft.lines_around(start..start).start;
            let added = format!("{}{name} = {source}\n", &draft.text[line..start]);
            draft.text.insert_str(line, &added);
        }
        parse(&draft.text).map(drop)
    }

    fn remove(&self, draft: &mut Draft, place: &[&str]) -> Result<()> {
        let document = parse(&draft.text)?;
        let Some((key, item)) = member(&document, place) else { return Ok(()) };
        if find(&document, &place[..place.len() - 1]).is_some_and(Item::is_inline_table) {
            let range =
                key.span().zip(item.span()).context("its entry is in a form that cannot be removed")?;
            let gone = with_comma(&draft.text, range.0.start..range.1.end);
            draft.text.replace_range(gone, "");
        } else {
            let mut parts = Vec::new();
            collect_lines(draft, key, item, &mut parts);
            parts.sort_by_key(|lines| std::cmp::Reverse(lines.start));
            // Lines that follow each other go at once, as they were added.
            parts.dedup_by(|earlier, later| {
                let do_touch = earlier.end >= later.start;
                if do_touch {
                    later.start = earlier.start;
                }
                do_touch
            });
            parts.into_iter().for_each(|lines| draft.delete_lines(lines));
        }
        parse(&draft.text).map(drop)
    }
}

fn parse(text: &str) -> Result<Document<String>> {
    Document::parse(text.to_owned()).map_err(|error| {
        // The error's own text quotes the line, which may hold a key.
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("it is not valid TOML: {} on line {line}", error.message())
    })
}

fn find<'a>(document: &'a Document<String>, place: &[&str]) -> Option<&'a Item> {
    place.iter().try_fold(document.as_item(), |item, name| item.get(name))
}

fn member<'a>(document: &'a Document<String>, place: &[&str]) -> Option<(&'a Key, &'a Item)> {
    let (name, outer) = place.split_last()?;
    find(document, outer)?.as_table_like()?.get_key_value(name)
}

/// Only as far as our entries need it: numbers and dates become their text.
fn to_json(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        table.iter().map(|(key, item)| (key, to_json(item))).collect()
    } else if let Some(list) = item.as_array() {
        list.iter().map(|value| to_json(&value.into())).collect()
    } else if let Some(text) = item.as_str() {
        text.into()
    } else {
        item.as_bool().map_or_else(|| item.to_string().into(), Value::from)
    }
}

/// The lines of a key or a table, with the tables inside it, and the empty line above each header.
fn collect_lines(draft: &Draft, key: &Key, item: &Item, parts: &mut Vec<Range<usize>>) {
    let Some(table) = item.as_table() else {
        parts
            .extend(key.span().zip(item.span()).map(|(key, value)| draft.lines_around(key.start..value.end)));
        return;
    };
    if let Some(header) = table.span()
        && !table.is_implicit()
        && !table.is_dotted()
    {
        let lines = draft.lines_around(header.start..header.start);
        let gap = usize::from(draft.text[..lines.start].ends_with("\n\n"));
        parts.push(lines.start - gap..lines.end);
    }
    for (key, item) in table.iter().filter_map(|(name, _)| table.get_key_value(name)) {
        collect_lines(draft, key, item, parts);
    }
}

/// A member of an inline table, with the space before it and the comma that parts it from its neighbour.
fn with_comma(text: &str, member: Range<usize>) -> Range<usize> {
    let before = text[..member.start].trim_end_matches(' ');
    match text[member.end..].trim_start().strip_prefix(',') {
        Some(rest) => before.len()..text.len() - rest.len(),
        None => before.trim_end_matches(',').len()..member.end,
    }
}
