//! Marking a session as done, and taking that back.
//!
//! Either may be sent twice, and then changes nothing more. The list's address names the sessions that were marked since
//! it was opened, so that their rows stay. Otherwise another row would move under the pointer, for a second click to hit.

use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::link::Link;
use super::visit::Visit;
use crate::event::Origin;
use crate::lock::hold;
use crate::query::turns::done_mark;
use crate::recorder::Recorder;
use crate::report::last_turn;
use crate::text::hash;

/// The address that the forms are posted to.
pub const ADDRESS: &str = "done";
/// The field that takes a mark back.
pub const UNDO: &str = "undo";
/// The field with the keys of the sessions that were marked, the latest last.
pub const MARKED: &str = "marked";
/// The fields that say which sessions are listed.
pub const NARROWING: [&str; 3] = ["project", "period", "older"];

/// Does what `sessions --done` does or undoes it, and returns the view that shows the result.
pub fn carry_out(visit: &Visit) -> Result<Link> {
    // The two requests of a double click take turns.
    static MARKING: Mutex<()> = Mutex::new(());
    let _turn = hold(&MARKING);

    let id = visit.field("id").context("the form names no session; reload the page")?;
    let last = visit.records.ask(|| last_turn(&visit.records, &visit.voice(), id))?;
    let mut recorder = Recorder::new(visit.config());
    let mark = || visit.history().consistent(|| done_mark(visit.history(), &last));
    if visit.has(UNDO) {
        while let Some(mark) = mark()? {
            let was_erased = recorder.forget_event(&mark.id, mark.millis())?;
            ensure!(was_erased, "that session was marked on another machine: undo it there");
        }
    } else if mark()?.is_none() {
        recorder.record_session_done(Origin::Cli, &last.event)?;
    }
    let key = key(id);
    let keys = Vec::from_iter(marked_keys(visit).filter(|other| *other != key).chain([key.as_str()]));
    Ok(Link::to("sessions").keeping(visit, &NARROWING).with(MARKED, keys.join(".")))
}

pub fn marked_keys<'a>(visit: &Visit<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    visit.field(MARKED).into_iter().flat_map(|keys| keys.split('.'))
}

/// A client's id may hold anything, so it is hashed.
pub fn key(id: &str) -> String {
    format!("{:016x}", hash(id))
}
