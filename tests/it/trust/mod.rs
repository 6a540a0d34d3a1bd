//! Nothing private is kept or shown by accident, and nothing acknowledged is lost.

mod clocks;
mod erasing;
mod excluding;
mod faults;
mod fuzz;
mod histories;
mod hooks;
mod player;
mod privacy;
mod rules;
mod state;
#[cfg(unix)]
mod strangers;

use office_recorder::event::{Event, Kind};
use serde_json::json;

use crate::support::Sandbox;

fn window(process: &str, title: &str) -> Event {
    Event {
        metadata: json!({"process": process, "pid": 7}),
        ..Event::new(Kind::WindowFocus).with_text(title)
    }
}

fn command(home: &Sandbox, folder: &str, text: &str) -> Event {
    Event::new(Kind::Command).with_path(home.path(folder)).with_text(text)
}

fn turn(home: &Sandbox, folder: &str, request: &str) -> Event {
    Event::new(Kind::AgentTurn).with_path(home.path(folder)).with_text(request)
}
mod walls;
