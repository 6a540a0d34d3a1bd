//! What the parser finds in a note: checklists, sections with the wanted title, and twins of an item.

use std::ops::Range;

use memchr::memmem;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_normalization::UnicodeNormalization;

use super::task::{self, ListItem, TaskMarker, TaskState, line_end, line_start};

const DELIMITERS: [(&str, &str); 2] = [("%%", "%%"), ("<!--", "-->")];

pub struct Checklist {
    pub first: ListItem,
    pub marker: TaskMarker,
    pub quoted: bool,
    /// Nested tasks count.
    pub tasks: usize,
    pub next_number: Option<u32>,
    pub end: usize,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum TitleRank {
    /// A line such as `**Done**` or `Done:`.
    Label,
    /// Its level does not matter, since a subsection is about something of its own.
    Heading,
}

pub struct NoteSection {
    pub start: usize,
    /// `None` while it runs to the end of the note.
    pub end: Option<usize>,
    /// The outline item that the title is in.
    pub parent: Option<ListItem>,
    rank: TitleRank,
    /// How many lists, and how many quotes, the title is in.
    depth: usize,
    quotes: usize,
}

#[derive(Default)]
pub struct NoteOutline {
    pub checklists: Vec<Checklist>,
    /// The first real heading with the wanted title, else the first label.
    pub section: Option<NoteSection>,
    pub twins: Vec<(ListItem, TaskMarker)>,
    /// Where the last visible text ends.
    pub end: usize,
}

#[derive(Default)]
struct OpenList {
    first: Option<(ListItem, TaskMarker)>,
    last: Option<ListItem>,
    tasks: usize,
    /// Whether its last two items have one number, as in a list numbered `1.` throughout.
    repeats_number: bool,
}

#[derive(Default)]
struct OutlineBuilder<'a> {
    note: &'a str,
    description: Option<&'a str>,
    title: Option<String>,
    outline: NoteOutline,
    comments: Comments,
    lists: Vec<OpenList>,
    quotes: usize,
    /// Where the visible text ended before the line of the latest item.
    end_before_item: usize,
}

impl NoteOutline {
    /// Reads the note from the offset `start`. Besides checklists, it looks for a `heading` and for twins of a `description`.
    pub fn parse(note: &str, start: usize, heading: Option<&str>, description: Option<&str>) -> Self {
        let mut builder = OutlineBuilder {
            note,
            description,
            title: heading.map(title_key),
            outline: Self { end: start, ..Self::default() },
            end_before_item: start,
            ..OutlineBuilder::default()
        };
        let mut events = Parser::new_ext(&note[start..], Options::ENABLE_TABLES)
            .into_offset_iter()
            .map(|(event, range)| (event, start + range.start..start + range.end))
            .peekable();
        let mut in_code = false;
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::List(_)) => builder.lists.push(OpenList::default()),
                Event::End(TagEnd::List(ordered)) => {
                    // To the parser a change of bullet starts a new list; to the writer it does not.
                    let goes_on = events.next_if(|(next, range)| {
                        matches!(next, Event::Start(Tag::List(number)) if number.is_some() == ordered)
                            && builder.is_task_on_next_line(range.start)
                    });
                    if goes_on.is_none() {
                        builder.close_list();
                    }
                }
                Event::Start(Tag::Item) => builder.item(range.start),
                Event::End(TagEnd::Item) => builder.close_item(),
                Event::Start(Tag::BlockQuote(_)) => builder.quotes += 1,
                Event::End(TagEnd::BlockQuote(_)) => builder.quotes -= 1,
                Event::Start(Tag::Heading { .. }) => builder.title(range, TitleRank::Heading),
                Event::Start(Tag::Paragraph) if builder.lists.is_empty() => builder.label(range.start),
                Event::Start(Tag::CodeBlock(_)) => in_code = true,
                Event::End(TagEnd::CodeBlock) => {
                    in_code = false;
                    builder.reach(range);
                }
                Event::Text(_) | Event::Html(_) if !in_code => {
                    if let Some(end) = builder.comments.scan(note, range.clone()) {
                        builder.extend(range.start..end);
                    }
                }
                Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) | Event::Start(_) => {}
                Event::SoftBreak | Event::HardBreak => {}
                _ => builder.reach(range),
            }
        }
        builder.outline
    }
}

impl OutlineBuilder<'_> {
    fn reach(&mut self, text: Range<usize>) {
        if !self.comments.hide(text.start) && !self.comments.hide(text.end) {
            self.extend(text);
        }
    }

    fn extend(&mut self, text: Range<usize>) {
        let visible = self.note[text.clone()].trim_end_matches([' ', '\t', '\r', '\n']);
        if !visible.is_empty() && text.start + visible.len() > self.outline.end {
            self.outline.end = text.start + visible.len();
        }
    }

    fn is_task_on_next_line(&self, offset: usize) -> bool {
        let item = ListItem::at(self.note, offset);
        let between = self.note.get(self.outline.end..item.line.start).unwrap_or_default();
        between.matches('\n').count() == 1 && item.marker(self.note).is_some()
    }

    fn item(&mut self, offset: usize) {
        let note = self.note;
        let item = ListItem::at(note, offset);
        if self.comments.hide(item.bullet.start) {
            return;
        }
        if self.outline.end <= item.line.start {
            self.end_before_item = self.outline.end;
        }
        let marker = item.marker(note);
        let Some(list) = self.lists.last_mut() else { return };
        list.repeats_number = list.last.as_ref().is_some_and(|last| last.number(note) == item.number(note));
        list.last = Some(item.clone());
        if let Some(marker) = marker {
            list.tasks += 1;
            list.first.get_or_insert_with(|| (item.clone(), marker));
            let text = &note[item.content + marker.length..item.line.end];
            // Only the note's own program knows how to tick a recurring task without ending its series.
            let is_series = || marker.state == TaskState::Open && item.recurs(note);
            if self.description.is_some_and(|description| task::says(text, description)) && !is_series() {
                self.outline.twins.push((item.clone(), marker));
            }
        } else if self.title.is_some()
            && &note[item.bullet.end..item.content] == " "
            && !note[item.content..].starts_with([' ', '<', '`', '~'])
        {
            // In an outline, a plain bullet such as `- Done` stands for a heading.
            self.open_section(item.content..item.line.end, TitleRank::Label);
        }
        self.extend(item.bullet);
    }

    fn close_item(&mut self) {
        if let Some(section) =
            self.outline.section.as_mut().filter(|section| section.depth == self.lists.len())
        {
            section.end.get_or_insert(self.outline.end);
        }
    }

    fn close_list(&mut self) {
        let Some(list) = self.lists.pop() else { return };
        if let Some(parent) = self.lists.last_mut() {
            parent.tasks += list.tasks;
        }
        let Some((first, marker)) = list.first else { return };
        let last_number = list.last.and_then(|last| last.number(self.note));
        self.outline.checklists.push(Checklist {
            first,
            marker,
            quoted: self.quotes > 0,
            tasks: list.tasks,
            next_number: last_number.map(|number| number + u32::from(!list.repeats_number)),
            end: self.outline.end,
        });
    }

    fn label(&mut self, start: usize) {
        if self.title.is_some() {
            let line = start..line_end(self.note, start);
            let text = self.note[line.clone()].trim_end();
            if text.ends_with(':')
                || ["**", "__"].iter().any(|bold| text.starts_with(bold) && text.ends_with(bold))
            {
                self.title(line, TitleRank::Label);
            }
        }
    }

    fn title(&mut self, text: Range<usize>, rank: TitleRank) {
        if self.title.is_none() || self.comments.hide(text.start) {
            return;
        }
        if let Some(section) = &mut self.outline.section
            && rank >= section.rank
            && self.quotes <= section.quotes
        {
            if self.lists.len() <= section.depth {
                section.end.get_or_insert(self.outline.end);
            } else if section.parent.is_some() && self.end_before_item > section.start {
                // In an outline, a subsection is a child item with a heading.
                section.end.get_or_insert(self.end_before_item);
            }
        }
        self.open_section(text, rank);
    }

    fn open_section(&mut self, text: Range<usize>, rank: TitleRank) {
        let outranks = self.outline.section.as_ref().is_none_or(|found| rank > found.rank);
        if outranks && self.title == Some(title_key(&self.note[text.clone()])) {
            let parent = self.lists.last().and_then(|list| list.last.clone());
            self.outline.section = Some(NoteSection {
                start: text.start,
                end: None,
                parent,
                rank,
                depth: self.lists.len(),
                quotes: self.quotes,
            });
        }
    }
}

/// A title without case, markup, punctuation, emoji or a `{#id}`. One made only of emoji keeps them.
pub fn title_key(title: &str) -> String {
    let title = title.split_once(" {").map_or(title, |(text, _)| text);
    let keep = |wanted: fn(&char) -> bool| {
        title.nfc().filter(wanted).flat_map(char::to_lowercase).collect::<String>()
    };
    let words = keep(|c| c.is_alphanumeric());
    if words.is_empty() { keep(|&c| !c.is_ascii() && c != '\u{fe0f}') } else { words }
}

/// Comments that a Markdown parser does not see: Obsidian's `%%`, and a `<!--` that spans blocks.
#[derive(Default)]
struct Comments {
    /// The latest comment. One that never closes ends at `usize::MAX`.
    latest: Range<usize>,
    /// For each kind, whether an opener had no closer anywhere after it.
    dangling: [bool; 2],
}

impl Comments {
    pub fn hide(&self, offset: usize) -> bool {
        self.latest.start < offset && offset < self.latest.end
    }

    /// Looks for openers in `text`, a part of the note outside code. Returns where its visible text ends,
    /// counting a comment that begins within a line as a part of that line.
    pub fn scan(&mut self, note: &str, text: Range<usize>) -> Option<usize> {
        let mut visible_end = (text.end > self.latest.end).then_some(text.end);
        for found in memchr::memchr2_iter(b'%', b'<', &note.as_bytes()[text.clone()]) {
            let start = text.start + found;
            let Some(kind) = DELIMITERS.iter().position(|(opener, _)| note[start..].starts_with(opener))
            else {
                continue;
            };
            if start < self.latest.end || note[..start].ends_with('\\') {
                continue;
            }
            let (opener, closer) = DELIMITERS[kind];
            // `<!-->` is a whole comment, so the closer is looked for from the third byte.
            let rest = if self.dangling[kind] { &[] } else { &note.as_bytes()[start + 2..] };
            let end = memmem::find(rest, closer.as_bytes()).map(|at| start + 2 + at + closer.len());
            let before = note[..start].trim_end_matches([' ', '\t', '>']);
            let begins_line = before.is_empty() || before.ends_with('\n');
            match end {
                Some(end) => self.latest = start..end,
                None if begins_line => self.latest = start..usize::MAX,
                // "Up 5%%" is only text.
                None => {
                    self.dangling[kind] = true;
                    continue;
                }
            }
            let stands_alone = opener == "%%" && start == line_start(note, start) && start == text.start;
            visible_end = if stands_alone { None } else { end.map(|end| end.max(text.end)) };
        }
        visible_end
    }
}
