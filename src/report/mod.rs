//! Answers. A [`Report`] is gathered for a [`Request`], and then it is rendered.
//!
//! The command line and the MCP server go through [`reply`]. The web page gathers the same reports, and
//! renders them as HTML.

mod abridge;
pub mod branch;
pub mod brief;
pub mod checkouts;
pub mod describe;
pub mod diary;
pub mod events;
pub mod excerpt;
pub mod files;
pub mod hints;
pub mod loose_ends;
pub mod page;
pub mod projects;
pub mod recall;
mod records;
mod request;
pub mod resume;
pub mod sessions;
pub mod show;
pub mod standup;
pub mod status;
pub mod time;
mod unrecorded;
mod voice;
mod wall;
pub mod when;
pub mod why;

use anyhow::Result;
use serde::Serialize;

pub use self::hints::Coverage;
use self::records::WALL_NOTICE;
pub use self::records::{Answers, NamedProject, Records};
pub use self::request::{Format, Query, Request, last_turn};
pub use self::voice::{Audience, REPLY_BYTES, Voice};

/// What one kind of question finds out, as data.
pub trait Report: Sized {
    /// Validates the arguments that it takes, and reads the records. The voice words a refusal.
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self>;

    fn text(&self, voice: &Voice) -> String;

    fn json(&self, voice: &Voice) -> impl Serialize;
}

#[derive(Serialize)]
struct WithNotice<T> {
    #[serde(flatten)]
    reply: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
}

/// [`reply`] for one kind of report, as the tables of verbs, tools and prompts hold it.
pub type Reply = fn(&Records, &Request, Audience) -> Result<String>;

/// Answers a request with a report, as text or JSON.
pub fn reply<R: Report>(records: &Records, request: &Request, audience: Audience) -> Result<String> {
    let mut voice = records.voice(audience);
    let wall = &records.history().wall;
    if wall.is_up() {
        voice.budget -= WALL_NOTICE.len() + 1;
    }
    // A model that asks for a number of entries gets them all.
    if request.limit.is_some() {
        voice.budget = usize::MAX;
    }
    records.answer(|| {
        let report = R::gather(records, request, &voice)?;
        // Within one project or customer that the agent may see, what was withheld served only to look something up.
        let is_confined = (request.project.is_some() || request.customer.is_some()) && !wall.hides_own_work;
        let notice = (!is_confined && wall.has_withheld()).then_some(WALL_NOTICE);
        if request.is_json() {
            return to_json(&WithNotice { reply: report.json(&voice), notice });
        }
        Ok(report.text(&voice) + &notice.map(|notice| format!("\n{notice}")).unwrap_or_default())
    })
}

/// Compact JSON that is safe to print: JSON itself lets the C1 controls through, which terminals obey.
pub fn to_json(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?;
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        if character.is_control() {
            safe += &format!("\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    Ok(safe)
}
