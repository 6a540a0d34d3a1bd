//! The date format in a vault's or a graph's settings, which says what its daily notes and their folders are called.

use itertools::Itertools;
use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::calendar;

/// One part of a file's or a folder's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum NamePart {
    Literal(char),
    /// With the most digits that it has.
    Number(DateField, usize),
    /// What follows a day's number in `15th` or `15.`
    Ordinal,
    MonthName,
    WeekdayName,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum DateField {
    Year,
    ShortYear,
    Month,
    Day,
    DayOfYear,
    IsoWeek,
    IsoWeekday,
    /// A quarter, or a week as a locale counts it. The other fields must give the date.
    Other,
}

/// What the names on the way to a note have said about its date.
#[derive(Debug, Clone, Copy, Default)]
pub struct DateFields {
    year: Option<i16>,
    month: Option<i8>,
    day: Option<i8>,
    day_of_year: Option<i16>,
    iso_week: Option<i8>,
    weekday: Option<Weekday>,
}

/// The form of one name: a folder's, or a note's without its extension.
#[derive(Debug, Clone, Default)]
pub struct NameFormat(Vec<NamePart>);

/// The folders on the way to a note, and then the note.
#[derive(Debug, Clone)]
pub struct PathFormat(pub Vec<NameFormat>);

impl PathFormat {
    /// Obsidian's notation, which is that of Moment.js: `[Diary]/YYYY/MMM Do`.
    pub fn obsidian(pattern: &str) -> Self {
        Self::parse(pattern, ['[', ']'], |letter, count| match (letter, count) {
            ('Y' | 'G' | 'g', 2) => Some(NamePart::Number(DateField::ShortYear, 2)),
            ('Y' | 'G' | 'g', _) => Some(NamePart::Number(DateField::Year, 4)),
            ('D', 1 | 2) => Some(NamePart::Number(DateField::Day, 2)),
            ('D', _) => Some(NamePart::Number(DateField::DayOfYear, 3)),
            ('W', _) => Some(NamePart::Number(DateField::IsoWeek, 2)),
            ('E', _) => Some(NamePart::Number(DateField::IsoWeekday, 1)),
            ('w', _) => Some(NamePart::Number(DateField::Other, 2)),
            ('Q' | 'e' | 'd', 1) => Some(NamePart::Number(DateField::Other, 1)),
            ('d', _) => Some(NamePart::WeekdayName),
            _ => None,
        })
    }

    /// Logseq's notation, which is that of Joda-Time: `yyyy_MM_dd`.
    pub fn logseq(pattern: &str) -> Self {
        Self::parse(pattern, ['\'', '\''], |letter, count| match (letter, count) {
            ('y' | 'Y', 2) => Some(NamePart::Number(DateField::ShortYear, 2)),
            ('y' | 'Y', _) => Some(NamePart::Number(DateField::Year, 4)),
            ('d', _) => Some(NamePart::Number(DateField::Day, 2)),
            ('E', _) => Some(NamePart::WeekdayName),
            _ => None,
        })
    }

    /// `meaning` gives the part that a run of one letter stands for. Both notations write months and ordinals alike.
    fn parse(pattern: &str, [open, close]: [char; 2], meaning: fn(char, usize) -> Option<NamePart>) -> Self {
        let mut parts = Vec::new();
        let mut letters = pattern.trim().chars().peekable();
        while let Some(letter) = letters.next() {
            if letter == open {
                parts.extend(letters.by_ref().take_while(|&quoted| quoted != close).map(NamePart::Literal));
                continue;
            }
            let count = 1 + letters.peeking_take_while(|&next| next == letter).count();
            let part = match (letter, count) {
                ('M', 1 | 2) => Some(NamePart::Number(DateField::Month, 2)),
                ('M', _) => Some(NamePart::MonthName),
                ('o', 1) if matches!(parts.last(), Some(NamePart::Number(..))) => Some(NamePart::Ordinal),
                _ => meaning(letter, count),
            };
            match part {
                Some(part) => parts.push(part),
                None => parts.extend(std::iter::repeat_n(NamePart::Literal(letter), count)),
            }
        }
        let names = parts.split(|&part| part == NamePart::Literal('/')).filter(|name| !name.is_empty());
        Self(names.map(|name| NameFormat(name.to_vec())).collect())
    }

    /// Removes the leading folders that have no date in them, and returns their names.
    pub fn take_fixed_folders(&mut self) -> Vec<String> {
        let folders = Vec::from_iter(self.0.iter().dropping_back(1).map_while(NameFormat::as_literal));
        self.0.drain(..folders.len());
        folders
    }
}

impl NameFormat {
    /// `fields` with what `name` adds to them, or `None` if the name has another form.
    pub fn read(&self, name: &str, mut fields: DateFields) -> Option<DateFields> {
        let mut rest = name;
        for &part in &self.0 {
            let text;
            (text, rest) = rest.split_at(part.length_in(rest)?);
            match part {
                NamePart::Number(field, _) => fields.set(field, text.parse().ok()?),
                NamePart::MonthName => fields.month = fields.month.or(calendar::month(text)),
                NamePart::WeekdayName => fields.weekday = fields.weekday.or(calendar::weekday(text)),
                NamePart::Literal(_) | NamePart::Ordinal => {}
            }
        }
        rest.is_empty().then_some(fields)
    }

    fn as_literal(&self) -> Option<String> {
        let letter =
            |part: &NamePart| if let NamePart::Literal(letter) = part { Some(*letter) } else { None };
        self.0.iter().map(letter).collect()
    }
}

impl NamePart {
    /// How many bytes of `text` this part takes, if `text` starts with it.
    fn length_in(self, text: &str) -> Option<usize> {
        let word = text.len() - text.trim_start_matches(|c: char| c.is_alphabetic() || c == '.').len();
        match self {
            Self::Literal(letter) => text.starts_with(letter).then_some(letter.len_utf8()),
            Self::Number(_, most_digits) => {
                Some(text.bytes().take(most_digits).take_while(u8::is_ascii_digit).count())
            }
            Self::Ordinal => Some(word),
            Self::MonthName | Self::WeekdayName => (word > 0).then_some(word),
        }
    }
}

impl DateFields {
    fn set(&mut self, field: DateField, value: i16) {
        let small = i8::try_from(value).ok();
        match field {
            DateField::Year => self.year = Some(value),
            DateField::ShortYear => self.year = Some(calendar::CENTURY + value),
            DateField::Month => self.month = small,
            DateField::Day => self.day = small,
            DateField::DayOfYear => self.day_of_year = Some(value),
            DateField::IsoWeek => self.iso_week = small,
            DateField::IsoWeekday => {
                self.weekday = small.and_then(|day| Weekday::from_monday_one_offset(day).ok());
            }
            DateField::Other => {}
        }
    }

    pub fn date(self) -> Option<Date> {
        let year = self.year?;
        if let (Some(month), Some(day)) = (self.month, self.day) {
            return Date::new(year, month, day).ok();
        }
        if let Some(day) = self.day_of_year {
            return Date::new(year, 1, 1).ok()?.with().day_of_year(day).build().ok();
        }
        ISOWeekDate::new(year, self.iso_week?, self.weekday?).ok().map(ISOWeekDate::date)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(format: &PathFormat, path: &str) -> Option<String> {
        let mut fields = DateFields::default();
        for (form, name) in format.0.iter().zip(path.split('/')) {
            fields = form.read(name, fields)?;
        }
        fields.date().map(|date| date.to_string())
    }

    #[test]
    fn formats_of_one_day() {
        for (format, path) in [
            (PathFormat::obsidian("[Diary]/YYYY/YYYY-MM-DD"), "Diary/2026/2026-09-15"),
            (PathFormat::obsidian("/YYYY/[Q]Q/[W]ww/DD.MM.YY ddd"), "2026/Q3/W38/15.09.26 Tue"),
            (PathFormat::obsidian("YYYY/MM-MMMM/Do dddd/[index]"), "2026/09-wrzesień/15. wtorek/index"),
            (PathFormat::obsidian("GGGG/[W]WW/dddd"), "2026/W38/Tuesday"),
            (PathFormat::obsidian("YYYY-DDDD"), "2026-258"),
            (PathFormat::obsidian("YYMMDD"), "260915"),
            (PathFormat::logseq("MMM do, yyyy"), "Sep 15th, 2026"),
            (PathFormat::logseq("'day' dd_MM_yyyy EEE"), "day 15_09_2026 Tue"),
        ] {
            assert_eq!(read(&format, path).as_deref(), Some("2026-09-15"), "{path}");
        }
    }

    #[test]
    fn other_names_do_not_fit() {
        for name in ["Shopping", "2026-09-15 Meeting", "2026-09", "2026-02-30", ""] {
            assert_eq!(read(&PathFormat::obsidian("YYYY-MM-DD"), name), None, "{name}");
        }
    }
}
