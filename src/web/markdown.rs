//! Recorded text as HTML, with the words of a search marked.
//!
//! It is strangers' text. So every tag is one of ours, raw HTML is shown as it was written, an image is only a link,
//! and a link is kept only if it is plain `http` or `https`.

use std::sync::LazyLock;

use maud::{Markup, PreEscaped, Render, html};
use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset};
use regex::Regex;

use super::parts::events::marked;
use crate::query::words::Marker;
use crate::report::Voice;
use crate::report::show::spaced_as_written;
use crate::text::is_invisible;

const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
/// Deeper lists and quotations would leave no room for their text.
const MOST_NESTED: usize = 16;

/// It has no user name, behind which `https://bank.example@evil.example` hides its host.
const ADDRESS: &str = r#"(?i:https?)://[A-Za-z0-9.:-]+([/?#][^\s\p{C}<>"`\\]*)?"#;
static WHOLE_ADDRESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("^{ADDRESS}$")).unwrap());
static BARE_ADDRESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\bhttps?://[^\s<>"]+"#).unwrap());

#[derive(Clone, Copy)]
pub struct RecordedText<'a> {
    pub voice: Voice<'a>,
    pub marker: &'a dyn Marker,
}

impl RecordedText<'_> {
    /// With its lines and their spaces, and with nothing that hides or reorders text.
    pub fn as_written(&self, text: &str) -> Markup {
        self.marked(&self.cleaned(text))
    }

    pub fn markdown(&self, text: &str) -> Markup {
        let source = self.cleaned(text);
        let mut page =
            HtmlWriter { text: *self, html: String::new(), open: Vec::new(), alignments: vec![], column: 0 };
        let mut read = 0;
        for (event, bytes) in TextMergeWithOffset::new(Parser::new_ext(&source, OPTIONS).into_offset_iter()) {
            let (from, to) = match event {
                Event::Start(_) => (bytes.start, bytes.start),
                // The address is in the link's title.
                Event::End(TagEnd::Link | TagEnd::Image) => (read, bytes.end),
                Event::End(_) => (bytes.end, bytes.end),
                _ => (bytes.start, bytes.end),
            };
            page.passed_over(source.get(read..from).unwrap_or_default());
            read = read.max(to);
            page.write(event, &source[bytes]);
        }
        page.passed_over(&source[read..]);
        html! { div.prose { (PreEscaped(page.html)) } }
    }

    pub fn has_match(&self, text: &str) -> bool {
        !self.marker.marks(text).is_empty()
    }

    fn cleaned(&self, text: &str) -> String {
        Vec::from_iter(self.voice.veil(text).lines().map(spaced_as_written)).join("\n")
    }

    /// Markdown's entities and escapes can spell what cleaning took out of its source.
    fn marked(&self, text: &str) -> Markup {
        let is_hidden = |c: char| is_invisible(c) || c.is_control() && !matches!(c, '\n' | '\t');
        marked(&self.voice.veil(&text.replace(is_hidden, "")), self.marker)
    }
}

/// A backslash before a letter escapes nothing. Whoever wrote it meant the others too, as in `C:\Users\me\.claude`.
fn has_plain_backslash(source: &str) -> bool {
    source.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric))
}

struct HtmlWriter<'a> {
    text: RecordedText<'a>,
    html: String,
    /// Each open element, and what closes it.
    open: Vec<(TagEnd, &'static str)>,
    /// The columns of the open table, and which of them comes next.
    alignments: Vec<Alignment>,
    column: usize,
}

impl HtmlWriter<'_> {
    fn write(&mut self, event: Event, source: &str) {
        match event {
            Event::Start(tag) => {
                let end = tag.to_end();
                let (opening, closing) =
                    if self.open.len() < MOST_NESTED { self.tags(tag, source) } else { (String::new(), " ") };
                self.html += &opening;
                self.open.push((end, closing));
            }
            Event::End(_) => self.html.extend(self.open.pop().map(|(_, closing)| closing)),
            Event::Text(text) if !self.is_in_link() && !self.is_in(TagEnd::CodeBlock) => {
                self.words(if has_plain_backslash(source) { source } else { &text });
            }
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => self.text.marked(&text).render_to(&mut self.html),
            Event::Code(text) => html! { code { (self.text.marked(&text)) } }.render_to(&mut self.html),
            // In a chat, people mean the line breaks that they type.
            Event::SoftBreak | Event::HardBreak => self.html += "<br>",
            Event::Rule => self.html += "<hr>",
            Event::TaskListMarker(is_done) => self.html += if is_done { "☑ " } else { "☐ " },
        }
    }

    /// Markdown drops some words: a row's cells past the header's, what follows a code fence, and a line such as
    /// `[ERROR]: timeout`, which defines a link. A record must not lose them.
    fn passed_over(&mut self, source: &str) {
        let words = source.trim_matches(|c: char| c.is_whitespace() || "|`~>-*".contains(c));
        // Elsewhere, digits alone are the number of a list's item.
        let is_word = |c: char| c.is_alphabetic() || c.is_numeric() && self.is_in(TagEnd::TableRow);
        if !words.contains(is_word) {
            return;
        }
        let marked = self.text.marked(words);
        let markup = html! {
            @if self.is_in(TagEnd::CodeBlock) {
                span.language { (marked) }
            } @else if self.is_in(TagEnd::TableRow) && !self.is_in(TagEnd::TableCell) {
                td { (marked) }
            } @else {
                span.whole-text { (marked) }
            }
        };
        markup.render_to(&mut self.html);
    }

    /// What opens and what closes an element. What can scroll takes the focus, so that the keys can scroll it.
    fn tags(&mut self, tag: Tag, source: &str) -> (String, &'static str) {
        let (opening, closing) = match tag {
            Tag::Paragraph => ("<p>", "</p>"),
            // A message's headings are all below its turn's, at whichever level they begin.
            Tag::Heading { level, .. } => return (format!("<h3 class=\"{level}\">"), "</h3>"),
            Tag::BlockQuote(_) => ("<blockquote>", "</blockquote>"),
            Tag::CodeBlock(_) => ("<pre tabindex=\"0\"><code>", "</code></pre>"),
            Tag::HtmlBlock => ("<p class=\"whole-text\">", "</p>"),
            Tag::List(None) => ("<ul>", "</ul>"),
            Tag::List(Some(first)) => return (format!("<ol start=\"{first}\">"), "</ol>"),
            Tag::Item => ("<li>", "</li>"),
            Tag::Table(alignments) => {
                (self.alignments, self.column) = (alignments, 0);
                ("<div class=\"scroll\" tabindex=\"0\"><table>", "</table></div>")
            }
            Tag::TableHead => ("<thead><tr>", "</tr></thead>"),
            Tag::TableRow => ("<tr>", "</tr>"),
            Tag::TableCell => return self.cell(source),
            Tag::Emphasis => ("<em>", "</em>"),
            // Among programmers this is `__init__` more often than bold.
            Tag::Strong if source.starts_with("__") => ("__", "__"),
            Tag::Strong => ("<strong>", "</strong>"),
            Tag::Strikethrough => ("<del>", "</del>"),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => return self.link(&dest_url),
            _ => ("", ""),
        };
        (opening.to_owned(), closing)
    }

    fn cell(&mut self, source: &str) -> (String, &'static str) {
        let class = match self.alignments.get(self.column) {
            Some(Alignment::Right) => " class=\"right\"",
            Some(Alignment::Center) => " class=\"middle\"",
            _ => "",
        };
        self.column = (self.column + 1) % self.alignments.len().max(1);
        if self.is_in(TagEnd::TableHead) && !source.trim().is_empty() {
            (format!("<th{class}>"), "</th>")
        } else {
            (format!("<td{class}>"), "</td>")
        }
    }

    /// The title tells where a link leads, also where it is not kept.
    fn link(&self, address: &str) -> (String, &'static str) {
        let shown = self.text.voice.show(address, usize::MAX);
        let escaped = shown.render().into_string();
        if shown == address && WHOLE_ADDRESS.is_match(address) && !self.is_in_link() {
            (
                format!("<a href=\"{escaped}\" title=\"{escaped}\" target=\"_blank\" rel=\"noreferrer\">"),
                "</a>",
            )
        } else {
            (format!("<span title=\"{escaped}\">"), "</span>")
        }
    }

    /// Running text, in which a bare address is a link too.
    fn words(&mut self, text: &str) {
        let mut done = 0;
        for found in BARE_ADDRESS.find_iter(text) {
            let address = found.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '\'']);
            let (opening, closing) = self.link(address);
            self.text.marked(&text[done..found.start()]).render_to(&mut self.html);
            self.html.extend([&opening, &self.text.marked(address).into_string(), closing]);
            done = found.start() + address.len();
        }
        self.text.marked(&text[done..]).render_to(&mut self.html);
    }

    fn is_in(&self, element: TagEnd) -> bool {
        self.open.iter().take(MOST_NESTED).any(|(open, _)| *open == element)
    }

    fn is_in_link(&self) -> bool {
        self.open.iter().take(MOST_NESTED).any(|(_, closing)| *closing == "</a>")
    }
}
