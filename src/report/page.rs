//! A text reply being put together, line by line, within a budget.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::{Audience, Voice};

pub const HEADING: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
pub const PROJECT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const PLAIN: Style = Style::new();

/// This much is kept free for the lines that say what was left out.
const FOOTER_BYTES: usize = 300;

const COLUMN_GAP: usize = 2;

pub type Cell = (Style, String);

pub struct Page {
    audience: Audience,
    text: String,
    budget: usize,
}

impl Page {
    pub fn new(voice: &Voice) -> Self {
        Self { audience: voice.audience, text: String::new(), budget: voice.budget }
    }

    pub fn paint(&self, style: Style, text: &str) -> String {
        match self.audience {
            Audience::Person if !text.is_empty() => format!("{style}{text}{style:#}"),
            _ => text.to_owned(),
        }
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref().trim_end(), "\n"]);
    }

    pub fn styled(&mut self, style: Style, line: impl AsRef<str>) {
        self.line(self.paint(style, line.as_ref()));
    }

    /// A line about the reply itself, such as what it leaves out.
    pub fn aside(&mut self, line: impl AsRef<str>) {
        self.styled(QUIET, line);
    }

    /// An empty line, which only a person gets.
    pub fn gap(&mut self) {
        if self.audience == Audience::Person && !self.text.is_empty() {
            self.line("");
        }
    }

    pub fn heading(&mut self, line: impl AsRef<str>) {
        self.gap();
        self.styled(HEADING, line);
    }

    /// Keeps `bytes` free for lines that come last.
    pub fn reserve(&mut self, bytes: usize) {
        self.budget = self.budget.saturating_sub(bytes);
    }

    /// How many more bytes fit before the footer.
    pub fn room(&self) -> usize {
        self.budget.saturating_sub(self.text.len() + FOOTER_BYTES)
    }

    /// Adds rows of cells, in columns for a person, for as long as they fit. Returns how many did.
    pub fn table<const N: usize>(&mut self, rows: &[[Cell; N]]) -> usize {
        let widths = self.widths(rows.iter());
        for (shown, row) in rows.iter().enumerate() {
            let line = self.row(row, &widths);
            if line.len() >= self.room() {
                return shown;
            }
            self.line(line);
        }
        rows.len()
    }

    /// The width of each column. A model's rows are not aligned, so for it all are 0.
    pub fn widths<'a, const N: usize>(&self, rows: impl Iterator<Item = &'a [Cell; N]>) -> [usize; N] {
        let mut widths = [0; N];
        if self.audience == Audience::Person {
            for row in rows {
                for (width, (_, text)) in widths.iter_mut().zip(row) {
                    *width = text.width().max(*width);
                }
            }
        }
        widths
    }

    pub fn row<const N: usize>(&self, cells: &[Cell; N], widths: &[usize; N]) -> String {
        let mut line = String::with_capacity(cells.iter().map(|(_, text)| text.len() + 1).sum());
        for ((style, text), width) in cells.iter().zip(widths) {
            match self.audience {
                Audience::Model if !text.is_empty() => line.extend([text, " "]),
                Audience::Person if *width > 0 => {
                    line.extend([self.paint(*style, text), " ".repeat(width - text.width() + COLUMN_GAP)])
                }
                _ => {}
            }
        }
        line
    }

    pub fn finish(mut self) -> String {
        self.text.truncate(self.text.trim_end().len());
        self.text
    }
}
