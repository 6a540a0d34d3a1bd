//! A turn as versions 0.2 and 0.3 stored it, and the marks that they kept of one that was forgotten. The formats are
//! those of `tests/fixtures/stored-turns`.

use jiff::Timestamp;
use office_recorder::event::{Event, Kind};
use serde_json::{Value, json};
use twox_hash::XxHash3_64;

use super::transcripts::Transcript;
use crate::support::Sandbox;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Two,
    Three,
}

impl Version {
    pub(super) fn turn(
        self,
        transcript: &Transcript,
        project: &str,
        time: Timestamp,
        request: &str,
        reply: &str,
    ) -> Event {
        let mut metadata = json!({"agent": "claude-code", "session": transcript.session, "outcome": reply});
        let turn = match self {
            Self::Two => Event::new(Kind::AgentTurn).at(time),
            Self::Three => {
                (metadata["ended"], metadata["until"]) = (json!("answered"), json!(Timestamp::now()));
                Event::transcribed_turn("claude-code", time, transcript.folder.to_str().unwrap(), request)
            }
        };
        let (project, machine) = (Some(project.to_owned()), office_recorder::event::machine_name());
        Event { metadata, project, machine, ..turn.with_text(request).with_path(&transcript.folder) }
    }

    /// As `forget --query` did.
    pub(super) fn forget(self, home: &Sandbox, turn: &Event) {
        let hash = |text: &str| XxHash3_64::oneshot(text.as_bytes());
        let (request, now) = (turn.text.as_deref().unwrap(), Timestamp::now().as_millisecond());
        match self {
            Self::Two => edit_state(home, "forgotten.json", json!([]), |ranges| {
                push(
                    ranges,
                    json!({"start": 0, "end": now, "project": null, "by_query": true, "marks": [hash(request)]}),
                );
            }),
            Self::Three => {
                let file = format!("forgotten-{}.json", turn.time().strftime("%F"));
                edit_state(home, &file, json!({"ids": [], "lookalikes": []}), |marks| {
                    *marks = json!({"ids": marks["ids"], "lookalikes": marks["lookalikes"]});
                    push(&mut marks["ids"], json!(hash(&turn.id)));
                    let likeness = hash(&format!("{request}claude-code"));
                    push(&mut marks["lookalikes"], json!([likeness, turn.millis() - 60_000, now]));
                });
            }
        }
    }
}

fn edit_state(home: &Sandbox, name: &str, empty: Value, edit: impl FnOnce(&mut Value)) {
    let file = home.data_dir().join("state").join(name);
    let mut state = std::fs::read(&file).map_or(empty, |saved| serde_json::from_slice(&saved).unwrap());
    edit(&mut state);
    std::fs::write(file, state.to_string()).unwrap();
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().unwrap().push(item);
}
