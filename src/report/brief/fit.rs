//! Shares the brief's bytes among its lines.

use super::sections::{BriefLine, Rank, Section};
use crate::query::event::shortened_id;
use crate::report::Voice;
use crate::report::describe::NAME_BYTES;
use crate::text::{cut_middle, one_line, shorten};

/// Long texts grow together, each by one part in so many at a time.
const GROWTH_STEPS: usize = 4;
/// The user's earlier words first get this share of what the essential lines leave. They may be hundreds.
const TERMS_PERCENT: usize = 60;

/// Each line as it is printed, or `None` if there is no room for it.
///
/// The essential lines and the user's earlier words first get their least room and then grow, so that one long text
/// cannot push out another fact. The other lines share what is left, by rank. Filler must also leave `spare` bytes.
pub fn fit(voice: &Voice, sections: &[Section], room: usize, spare: usize) -> Vec<Vec<Option<String>>> {
    let slots = |section: &Section| Vec::from_iter(section.lines.iter().map(|_| Slot::default()));
    let mut layout = BriefLayout { voice, sections, slots: sections.iter().map(slots).collect(), room };
    layout.add(Rank::Essential, 0, 0);
    layout.add(Rank::Terms, 0, layout.room * (100 - TERMS_PERCENT) / 100);
    layout.grow(GROWTH_STEPS / 2, &[Rank::Essential]);
    layout.add(Rank::Terms, 0, 0);
    (1..=GROWTH_STEPS).for_each(|step| layout.grow(step, &[Rank::Essential, Rank::Terms]));
    layout.add(Rank::Useful, GROWTH_STEPS, 0);
    layout.add(Rank::Filler, GROWTH_STEPS, spare);
    layout.slots.into_iter().map(|slots| slots.into_iter().map(|slot| slot.printed).collect()).collect()
}

#[derive(Default)]
struct Slot {
    /// The line's text once it has been made safe to show.
    safe: Option<String>,
    printed: Option<String>,
    /// How far it has grown.
    step: usize,
}

struct BriefLayout<'a> {
    voice: &'a Voice<'a>,
    sections: &'a [Section],
    slots: Vec<Vec<Slot>>,
    room: usize,
}

impl BriefLayout<'_> {
    /// Adds the lines of one rank, for as long as they leave `spare` bytes.
    fn add(&mut self, rank: Rank, step: usize, spare: usize) {
        for (number, section) in self.sections.iter().enumerate() {
            let mut places =
                Vec::from_iter((0..section.lines.len()).filter(|&place| section.lines[place].rank == rank));
            // A conversation is printed oldest first, and loses its oldest lines.
            if rank == Rank::Terms {
                places.reverse();
            }
            for place in places {
                let is_in =
                    self.slots[number][place].printed.is_some() || self.put(number, place, step, spare);
                // A list with a gap in it would mislead.
                if !is_in && rank != Rank::Essential {
                    break;
                }
            }
        }
    }

    fn grow(&mut self, step: usize, ranks: &[Rank]) {
        for number in 0..self.slots.len() {
            for place in 0..self.slots[number].len() {
                let (slot, line) = (&self.slots[number][place], &self.sections[number].lines[place]);
                if slot.printed.is_some() && slot.step < step && ranks.contains(&line.rank) {
                    self.put(number, place, step, 0);
                }
            }
        }
    }

    /// Prints a line at the size of one step of its growth, if that fits.
    fn put(&mut self, number: usize, place: usize, step: usize, spare: usize) -> bool {
        let (section, slots) = (&self.sections[number], &mut self.slots[number]);
        let line = &section.lines[place];
        let has_heading = slots.iter().any(|slot| slot.printed.is_some());
        let heading = if has_heading { 0 } else { section.heading.len() + "\n## \n".len() };
        let slot = &mut slots[place];
        let safe = slot.safe.get_or_insert_with(|| safe_text(self.voice, line));
        let bytes = line.least_bytes + line.most_bytes.saturating_sub(line.least_bytes) * step / GROWTH_STEPS;
        let text = print(self.voice, line, safe, bytes.min(line.most_bytes));
        let freed = slot.printed.as_ref().map_or(0, |shorter| shorter.len() + 1);
        let Some(left) = (self.room + freed).checked_sub(heading + text.len() + 1 + spare) else {
            return false;
        };
        self.room = left + spare;
        (slot.printed, slot.step) = (Some(text), step);
        true
    }
}

/// A line's text as one line. Of a very long one only the ends are cleaned, since no more can be printed.
fn safe_text(voice: &Voice, line: &BriefLine) -> String {
    let ends = cut_middle(&voice.veil(&line.text), 8 * line.most_bytes, 50, " … ");
    without_envelope_tags(&one_line(&ends, usize::MAX))
}

/// Clients wrap the brief in tags such as `<system-reminder>` and `<hook_context>`. Recorded text must neither
/// close one nor open another, so a tag whose name has a hyphen or an underscore loses its bracket.
fn without_envelope_tags(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut safe = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let tag = piece.strip_prefix('/').unwrap_or(piece);
        let after_word = tag.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let is_envelope = after_word.len() < tag.len() && after_word.starts_with(['-', '_']);
        safe.push(if is_envelope { '‹' } else { '<' });
        safe.push_str(piece);
    }
    safe
}

/// Recorded text only ever follows `- ` on one line, so it cannot pass for a heading.
fn print(voice: &Voice, line: &BriefLine, safe: &str, max_bytes: usize) -> String {
    let mut text = match line.start_percent {
        100 => shorten(safe, max_bytes).into_owned(),
        // A text that has lost its start already gives all the room to its end.
        _ if safe.starts_with('…') => cut_middle(safe, max_bytes, 0, " … "),
        percent => cut_middle(safe, max_bytes, percent, " … "),
    };
    let is_shortened = line.is_excerpt || safe.len() > max_bytes || line.text.len() > 8 * line.most_bytes;
    if let Some((id, _)) = &line.event
        && is_shortened
    {
        text += &format!(" (show {})", voice.show(shortened_id(id), NAME_BYTES));
    }
    match (line.label.is_empty(), text.is_empty()) {
        (false, false) => format!("- {}: {text}", line.label),
        _ => format!("- {}{text}", line.label),
    }
}
