//! Dates as people spell them in the names of notes and folders.

use jiff::civil::Date;
use unicode_normalization::UnicodeNormalization;

use super::calendar;

/// A name's date if its numbers are day, month and year; month, day and year; or year, month and day. A name that can
/// be read only one way has that date in all three orders.
pub type Readings = [Option<Date>; 3];

/// Words that stand between the parts of a date.
const FILLERS: [&str; 13] = ["st", "nd", "rd", "th", "of", "de", "er", "年", "月", "日", "년", "월", "일"];

/// Words that make the number beside them a week or a quarter.
const SPANS: [&str; 8] = ["w", "week", "wk", "cw", "kw", "неделя", "q", "quarter"];

/// What the note in a day's own folder is called, if not by its date.
const FOLDER_NOTES: [&str; 5] = ["index", "daily", "journal", "note", "readme"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum NameToken<'a> {
    Number(&'a str),
    Word(&'a str),
}

use NameToken::{Number, Word};

fn tokens(mut name: &str) -> impl Iterator<Item = NameToken<'_>> + Clone {
    std::iter::from_fn(move || {
        name = name.trim_start_matches(|c: char| !c.is_ascii_digit() && !c.is_alphabetic());
        let is_number = name.bytes().next()?.is_ascii_digit();
        let end = name.find(|c: char| if is_number { !c.is_ascii_digit() } else { !c.is_alphabetic() });
        let token;
        (token, name) = name.split_at(end.unwrap_or(name.len()));
        Some(if is_number { Number(token) } else { Word(token) })
    })
    .filter(|token| !matches!(token, Word(word) if FILLERS.contains(word)))
}

fn year(digits: &str) -> Option<i16> {
    digits.parse().ok().filter(|year| digits.len() == 4 && (1900..3000).contains(year))
}

fn small(digits: &str) -> Option<i8> {
    if digits.len() <= 2 { digits.parse().ok() } else { None }
}

fn month(token: NameToken) -> Option<i8> {
    match token {
        Number(digits) => small(digits).filter(|month| (1..=12).contains(month)),
        Word(word) => calendar::month(word),
    }
}

fn date(year: Option<i16>, month_token: NameToken, day: &str) -> Option<Date> {
    Date::new(year?, month(month_token)?, small(day)?).ok()
}

pub fn certain(date: Option<Date>) -> Option<Readings> {
    date.map(|date| [Some(date); 3])
}

fn numeric(a: &str, b: &str, c: &str) -> Option<Readings> {
    let short_year = |digits: &str| small(digits).map(|year| calendar::CENTURY + i16::from(year));
    let readings = match (a.len(), b.len(), c.len()) {
        (4, ..) => return certain(date(year(a), Number(b), c)),
        (.., 4) => [date(year(c), Number(b), a), date(year(c), Number(a), b), None],
        (2, 2, 2) => [
            date(short_year(c), Number(b), a),
            date(short_year(c), Number(a), b),
            date(short_year(a), Number(b), c),
        ],
        _ => return None,
    };
    readings.iter().any(Option::is_some).then_some(readings)
}

/// The date that starts with the next of these tokens.
fn leading<'a>(mut tokens: impl Iterator<Item = NameToken<'a>>) -> Option<Readings> {
    let first = tokens.next()?;
    if let Number(run) = first
        && [8, 12, 14].contains(&run.len())
    {
        return numeric(&run[..4], &run[4..6], &run[6..8])
            .or_else(|| numeric(&run[..2], &run[2..4], &run[4..]));
    }
    match (first, tokens.next()?, tokens.next()?) {
        (Number(a), Number(b), Number(c)) => numeric(a, b, c),
        (Number(a), name, Number(c)) => certain(date(year(a), name, c).or_else(|| date(year(c), name, a))),
        (name @ Word(_), Number(day), Number(c)) => certain(date(year(c), name, day)),
        _ => None,
    }
}

/// Whether a stem has no word but the names of a month and a weekday, as a meeting's note would.
pub fn is_only_a_date(stem: &str) -> bool {
    tokens(stem).all(|token| match token {
        Word(word) => calendar::month(word).is_some() || calendar::weekday(word).is_some(),
        Number(_) => true,
    })
}

/// What the folders above a note say about its date.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FolderDate {
    year: Option<i16>,
    month: Option<i8>,
    /// Set inside a day's own folder.
    day: Option<Readings>,
    /// Set inside the folder of a quarter, a week or a day, where undated files are other things than notes.
    pub needs_dates: bool,
}

impl FolderDate {
    /// `None` unless the folder stands for a time: `2026`, `Q3`, `09-September`, `2026-W38` or `2026-09-15`.
    pub fn enter(self, folder: &str) -> Option<Self> {
        if let Some(month) = self.enter_year_or_month(folder) {
            return Some(month);
        }
        if self.is_week_or_quarter(folder) {
            let named_year = tokens(folder).find_map(|token| match token {
                Number(digits) => year(digits),
                Word(_) => None,
            });
            return Some(Self { year: named_year.or(self.year), needs_dates: true, ..self });
        }
        if !is_only_a_date(folder) {
            return None;
        }
        Some(Self { day: Some(self.read(folder)?), needs_dates: true, ..self })
    }

    fn enter_year_or_month(self, folder: &str) -> Option<Self> {
        let mut inner = self;
        for token in tokens(folder) {
            match token {
                Number(digits) if digits.len() == 4 => inner.year = Some(year(digits)?),
                Number(digits) if digits.len() == 6 => {
                    inner.year = Some(year(&digits[..4])?);
                    inner.month = Some(month(Number(&digits[4..]))?);
                }
                _ => {
                    let month = month(token)?;
                    if *inner.month.get_or_insert(month) != month {
                        return None;
                    }
                }
            }
        }
        (inner != self).then_some(inner)
    }

    fn is_week_or_quarter(self, folder: &str) -> bool {
        let is_span = |word: &str| SPANS.contains(&word.to_lowercase().as_str());
        let parts: Vec<_> = tokens(folder).collect();
        match parts[..] {
            // Directly below a year, a number that is no month is a week.
            [Number(week)] => self.year.is_some() && self.month.is_none() && small(week).is_some(),
            [Word(word), Number(_), ..] | [Number(_), Word(word), Number(_), ..] => is_span(word),
            _ => false,
        }
    }

    /// The first date in a file's stem, which may leave its year and month to the folders.
    pub fn read(self, stem: &str) -> Option<Readings> {
        // macOS can store `März` with its accent as a separate character.
        let stem = &String::from_iter(stem.nfc());
        // A year of four digits beats numbers that only might be a date, such as the time in `10-11-12 2026-09-15`.
        let mut rest = tokens(stem);
        let mut doubtful = None;
        loop {
            let used = match leading(rest.clone()) {
                Some(found) if found[2].is_none() || found == [found[2]; 3] => return Some(found),
                None => 1,
                found => {
                    doubtful = doubtful.or(found);
                    3
                }
            };
            if rest.nth(used - 1).is_none() {
                return doubtful.or_else(|| self.complete(stem));
            }
        }
    }

    /// The date of a stem that holds only a part of one.
    fn complete(self, stem: &str) -> Option<Readings> {
        if self.day.is_some() && FOLDER_NOTES.contains(&stem.to_lowercase().as_str()) {
            return self.day;
        }
        if self.needs_dates && !is_only_a_date(stem) {
            return None;
        }
        let mut parts = tokens(stem);
        let first = parts.next()?;
        let second = parts.next();
        if let (Number(run), None) = (first, second)
            && run.len() == 6
            && !(self.enter_year_or_month(run).is_some() && run.starts_with("20"))
        {
            return numeric(&run[..2], &run[2..4], &run[4..]);
        }
        let day_and_month = |day, name| {
            let Number(day) = day else { return None };
            date(self.year, name, day).filter(|date| self.month.is_none_or(|month| month == date.month()))
        };
        let pair =
            second.and_then(|second| match (day_and_month(first, second), day_and_month(second, first)) {
                (Some(day_first), month_first @ Some(_)) => Some([Some(day_first), month_first, None]),
                (day_first, month_first) if matches!((first, second), (Number(_), Number(_))) => {
                    day_first.or(month_first).map(|_| [day_first, month_first, None])
                }
                (one, other) => certain(one.or(other)),
            });
        pair.or_else(|| {
            let Number(day) = first else { return None };
            certain(Date::new(self.year?, self.month?, small(day)?).ok())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &str) -> Vec<String> {
        let (folders, stem) = path.rsplit_once('/').unwrap_or(("", path));
        let period = folders
            .split_terminator('/')
            .fold(FolderDate::default(), |period, name| period.enter(name).unwrap());
        let mut dates: Vec<_> =
            period.read(stem).into_iter().flatten().flatten().map(|date| date.to_string()).collect();
        dates.dedup();
        dates
    }

    #[test]
    fn spellings_of_one_day() {
        for path in [
            "2026.9.15",
            "2026-09-15T08-30",
            "202609150830",
            "15092026",
            "09-15-2026",
            "standup 2 2026-09-15 Tue",
            "10-11-12 2026-09-15",
            "2026-09-15 copied 2026-09-16",
            "Tuesday, September 15th, 2026",
            "15SEP2026",
            "2026-Sept-15",
            "15 de septiembre de 2026",
            "15 сентября 2026",
            "2026年9月15日",
            "2026/09/15",
            "2026/09-September/15 Tuesday",
            "2026/09-15",
            "2026/Sep 15",
            "2026-09/15",
            "2026/Q3/W38/2026-09-15",
            "2026-W38/09-15",
            "2026/38/2026-09-15",
            "2026/09/Week 38/15",
            "2026/09/15/2026-09-15",
            "2026-09-15/index",
        ] {
            assert_eq!(read(path), ["2026-09-15"], "{path}");
        }
    }

    #[test]
    fn an_unclear_order_gives_every_reading() {
        assert_eq!(read("03-04-2026"), ["2026-04-03", "2026-03-04"]);
        assert_eq!(read("3. Ma\u{308}rz 2026"), ["2026-03-03"]);
        assert_eq!(read("260915"), ["2015-09-26", "2026-09-15"]);
    }

    #[test]
    fn other_numbers_are_not_dates() {
        for stem in
            ["2026-W38", "2026-09", "202609", "2026-02-30", "v1.2.3", "12345678", "15", "Marketing 5 2026"]
        {
            assert_eq!(read(stem), [""; 0], "{stem}");
        }
        for folder in ["archive", "2026-09-15 Meeting", "2026 taxes", "13", "-"] {
            assert_eq!(FolderDate::default().enter(folder), None, "{folder}");
        }
    }
}
