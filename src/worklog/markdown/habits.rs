//! Tells whether a note's first checklist is one of habits, where finished work does not belong.

use pulldown_cmark::{Event, Parser, Tag};

use super::outline::{NoteOutline, title_key};
use super::task::{ListItem, front_matter_length, is_blank};
use super::{Layout, target, with_line_feeds};

/// Parts of titles, in lower case.
const HABIT_WORDS: [&str; 9] =
    ["habit", "hábit", "routine", "rutin", "ritual", "tracker", "gewohnheit", "привычк", "рутин"];
/// The same for titles over work, the likeliest first.
const WORK_WORDS: [&str; 10] =
    ["done", "completed", "erledigt", "сделано", "выполнено", "log", "work", "работа", "task", "задач"];
const DEFAULT_HEADING: &str = "Done";

struct FirstChecklist {
    /// The heading above it and the line right before it, as [`title_key`] gives them.
    title: String,
    /// The text of each task.
    tasks: Vec<String>,
    /// The headings further down.
    other_headings: Vec<String>,
}

/// The headings under which work could go instead, best first. Empty if the first checklist is fine.
/// `earlier` is the text of the note before this one.
pub fn better_headings(note: &str, earlier: Option<&str>) -> Vec<String> {
    let Some(list) = FirstChecklist::of(note) else { return Vec::new() };
    let earlier_tasks = earlier.and_then(FirstChecklist::of).map(|list| list.tasks).unwrap_or_default();
    let repeated = list.tasks.iter().filter(|task| earlier_tasks.contains(task)).count();
    let recurs = 2 * repeated > list.tasks.len();

    let mut headings = list.other_headings;
    headings.retain(|heading| !names_habits(&title_key(heading)));
    headings.sort_by_key(|heading| work_rank(&title_key(heading)).unwrap_or(usize::MAX));
    let has_work_heading = headings.first().is_some_and(|best| work_rank(&title_key(best)).is_some());

    let is_for_work = work_rank(&list.title).is_some();
    if !names_habits(&list.title) && (is_for_work || !recurs && !has_work_heading) {
        return Vec::new();
    }
    if !has_work_heading {
        headings.insert(0, DEFAULT_HEADING.to_owned());
    }
    headings
}

fn names_habits(title: &str) -> bool {
    HABIT_WORDS.iter().any(|word| title.contains(word))
}

fn work_rank(title: &str) -> Option<usize> {
    WORK_WORDS.iter().position(|word| title.contains(word))
}

impl FirstChecklist {
    fn of(note: &str) -> Option<Self> {
        let lines = with_line_feeds(note);
        let body = &lines[front_matter_length(&lines)..];
        let outline = NoteOutline::parse(body, 0, None, None);
        let list = target(&outline, Layout::default())?;
        let start = list.first.line.start;

        let mut heading_above = "";
        let mut tasks = Vec::new();
        let mut other_headings = Vec::new();
        for (event, range) in Parser::new(body).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { .. }) => {
                    let line = body[range.clone()].lines().next().unwrap_or_default();
                    let heading = line.trim_matches(['#', ' ', '\t']);
                    if range.start < start {
                        heading_above = heading;
                    } else {
                        other_headings.push(heading.to_owned());
                    }
                }
                Event::Start(Tag::Item) if (start..list.end).contains(&range.start) => {
                    let item = ListItem::at(body, range.start);
                    if let Some(marker) = item.marker(body) {
                        tasks.push(title_key(&body[item.content + marker.length..item.line.end]));
                    }
                }
                _ => {}
            }
        }
        tasks.retain(|task| !task.is_empty());
        let line_above = body[..start].lines().rfind(|line| !is_blank(line)).unwrap_or_default();
        Some(Self { title: title_key(heading_above) + &title_key(line_above), tasks, other_headings })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn habits_are_known_by_their_title_their_return_or_a_better_place() {
        let untitled = "- [ ] Stretch\n- [ ] Read\n";
        for (note, earlier, wanted) in [
            ("## Habits\n- [ ] Stretch\n## Ideas\n## Work log\n", None, &["Work log", "Ideas"][..]),
            ("**Привычки**\n- [ ] Зарядка\n", None, &["Done"]),
            ("## Morning\n- [ ] Stretch\n## Done\n", None, &["Done"]),
            (untitled, Some("- [x] Stretch\n- [x] Read\n"), &["Done"]),
            (untitled, Some("- [x] Paid the rent\n"), &[]),
            ("## Tasks\n- [ ] Pay\n## Done\n## Habits\n- [ ] Stretch\n", None, &[]),
            ("Only prose.\n", None, &[]),
        ] {
            assert_eq!(better_headings(note, earlier), wanted, "{note}");
        }
    }
}
