//! Comments that a Markdown parser does not see: Obsidian's `%%`, and a `<!--` that spans blocks.

use std::ops::Range;

use memchr::memmem;

use super::task::line_start;

const DELIMITERS: [(&str, &str); 2] = [("%%", "%%"), ("<!--", "-->")];

#[derive(Default)]
pub struct Comments {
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
            let begins_line = note[..start]
                .trim_end_matches([' ', '\t', '>'])
                .chars()
                .next_back()
                .is_none_or(|c| c == '\n');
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
