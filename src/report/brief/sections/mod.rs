//! The brief as sections of labelled lines, before they are cut to a budget. Text and HTML both start from these.

mod background;
mod conversation;
mod git;
mod notes;
mod stopped;
mod story;

pub use self::stopped::{agent_name, ending_words};
use super::Brief;
use crate::event::Event;
use crate::query::turns::Quote;
use crate::report::Voice;
use crate::report::describe::Tone;

/// The room for a line's text, unless it asks for other room.
const LEAST_BYTES: usize = 120;
const MOST_BYTES: usize = 300;

/// The bytes that a text gets at first, and those that it may grow to.
type Room = std::ops::RangeInclusive<usize>;
const MESSAGE_BYTES: Room = 300..=1500;
const CONTEXT_BYTES: Room = 160..=700;
const ASIDE_BYTES: Room = 120..=260;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Matches,
    Stopped,
    Earlier,
    Checkpoint,
    Git,
    Progress,
    Failures,
    Decisions,
    Sessions,
    Elsewhere,
    Misdated,
    Worktrees,
    Files,
    Recent,
}

pub struct Section {
    pub topic: Topic,
    pub heading: String,
    pub lines: Vec<BriefLine>,
}

/// How long a line holds out against a cut.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rank {
    Essential,
    /// What was said earlier in the story, which may still bind its successor.
    Terms,
    Useful,
    Filler,
}

impl Rank {
    /// For the line at `index` of a list whose first `essential` lines are essential.
    fn of_first(essential: usize, index: usize) -> Self {
        if index < essential { Self::Essential } else { Self::Useful }
    }
}

pub struct BriefLine {
    /// Our own words. It may be empty, and so may the text.
    pub label: String,
    /// As it was recorded: of any length, and not yet safe to show.
    pub text: String,
    pub tone: Option<Tone>,
    /// The id and time of the event that it tells.
    pub event: Option<(String, i64)>,
    pub(super) rank: Rank,
    pub(super) least_bytes: usize,
    pub(super) most_bytes: usize,
    /// How much of its room goes to the start of a long text. The rest goes to its end.
    pub(super) start_percent: usize,
    /// Whether the text is only a part of what its event holds.
    pub(super) is_excerpt: bool,
}

impl BriefLine {
    fn new(rank: Rank, label: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            text: text.into(),
            tone: None,
            event: None,
            rank,
            least_bytes: LEAST_BYTES,
            most_bytes: MOST_BYTES,
            start_percent: 100,
            is_excerpt: false,
        }
    }

    fn telling(rank: Rank, label: impl Into<String>, event: &Event) -> Self {
        Self::new(rank, label, event.text.clone().unwrap_or_default()).of(event)
    }

    fn of(self, event: &Event) -> Self {
        Self { event: Some((event.id.clone(), event.millis())), ..self }
    }

    fn sized(self, bytes: Room) -> Self {
        Self { least_bytes: *bytes.start(), most_bytes: *bytes.end(), ..self }
    }
}

impl Section {
    fn new(topic: Topic, heading: impl Into<String>, lines: Vec<BriefLine>) -> Self {
        Self { topic, heading: heading.into(), lines }
    }
}

impl Brief {
    /// The sections that have something to say, in the order in which they are read.
    pub fn sections(&self, voice: &Voice) -> Vec<Section> {
        let (its_failures, failures) = stopped::failures(voice, self);
        let mut sections = Vec::from_iter(background::matches(voice, self));
        if let Some(stopped) = &self.agents.stopped {
            sections.extend(story::sections(voice, self, stopped, its_failures));
        }
        sections.push(stopped::other_sessions(voice, self));
        sections.extend(notes::checkpoint(voice, self));
        sections.extend(self.git.as_ref().map(|git| git::section(voice, git)));
        sections.extend([
            Section::new(Topic::Failures, "Commands whose latest run failed", failures),
            notes::decisions(voice, self),
            notes::progress(voice, self),
            notes::elsewhere(voice, self),
            background::misdated(voice, self),
            background::worktrees(self),
            background::files(self),
            background::recent(voice, self),
        ]);
        sections.retain(|section| !section.lines.is_empty());
        sections
    }
}

fn quote(rank: Rank, label: &str, quote: &Quote, room: Room) -> BriefLine {
    BriefLine { event: Some(quote.turn.clone()), ..BriefLine::new(rank, label, &quote.text).sized(room) }
}

/// A reply often opens with its summary, but its conclusion or question is at its end.
fn reply(rank: Rank, label: &str, words: &Quote, room: Room) -> BriefLine {
    BriefLine { start_percent: 35, ..quote(rank, label, words, room) }
}
