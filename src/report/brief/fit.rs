//! Shares the brief's bytes among its lines.

use super::sections::{Line, Rank, Section};
use crate::report::Voice;
use crate::text::cut_middle;

/// Each line as it is printed, or `None` if there is no room for it.
///
/// The essential lines first get their least room and then their most, so that one long text cannot push out
/// another fact. The other lines share what is left, by rank.
pub fn fit(voice: &Voice, sections: &[Section], mut room: usize) -> Vec<Vec<Option<String>>> {
    let mut fitted: Vec<_> =
        sections.iter().map(|section| vec![None::<String>; section.lines.len()]).collect();
    let rounds =
        [(Rank::Essential, false), (Rank::Essential, true), (Rank::Useful, true), (Rank::Filler, true)];
    for (rank, is_whole) in rounds {
        for (section, printed) in sections.iter().zip(&mut fitted) {
            for (index, line) in section.lines.iter().enumerate().filter(|(_, line)| line.rank == rank) {
                let text = print(voice, line, if is_whole { line.most_bytes } else { line.least_bytes });
                let has_heading = printed.iter().any(Option::is_some);
                let heading = if has_heading { 0 } else { section.heading.len() + "\n## \n".len() };
                let freed = printed[index].as_ref().map_or(0, |shorter| shorter.len() + 1);
                match (room + freed).checked_sub(heading + text.len() + 1) {
                    Some(left) => room = left,
                    // A list with a gap in it would mislead.
                    None if rank != Rank::Essential => break,
                    None => continue,
                }
                printed[index] = Some(text);
            }
        }
    }
    fitted
}

/// Recorded text only ever follows `- ` on one line, so it cannot pass for a heading.
fn print(voice: &Voice, line: &Line, max_bytes: usize) -> String {
    let text = if line.start_percent < 100 {
        let whole = voice.show(&line.text, usize::MAX);
        // A text that has lost its start already gives all the room to its end.
        let start_percent = if whole.starts_with('…') { 0 } else { line.start_percent };
        cut_middle(&whole, max_bytes, start_percent, " … ")
    } else {
        voice.show(&line.text, max_bytes)
    };
    match (line.label.is_empty(), text.is_empty()) {
        (false, false) => format!("- {}: {text}", line.label),
        _ => format!("- {}{text}", line.label),
    }
}
