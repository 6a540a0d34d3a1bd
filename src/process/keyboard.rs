//! Where the input of this process's terminal comes from, which says whether a person is behind it.

use std::process::{Command, Stdio};

use jiff::Timestamp;

/// A shell starts a command at most this long after the key that sent it, unless it was typed ahead.
const SLACK_SECONDS: i64 = 10;

pub fn is_remote() -> bool {
    super::is_set("SSH_CONNECTION")
}

/// Whether this is a tmux pane in whose session nobody has pressed a key since `time`, so that what came then was
/// sent by a program. False where tmux does not say.
pub fn was_fed(time: Timestamp) -> bool {
    let Some(pane) = std::env::var_os("TMUX").and(std::env::var("TMUX_PANE").ok()) else { return false };
    let question = ["display-message", "-p", "-t", &pane, "#{session_activity} #{session_last_attached}"];
    let answer = Command::new("tmux").args(question).stdin(Stdio::null()).output();
    let answer = answer.map(|output| output.stdout).unwrap_or_default();
    let answer = String::from_utf8_lossy(&answer);
    let mut seconds = answer.split_whitespace().map_while(|word| word.parse::<i64>().ok());
    let Some(last_key) = seconds.next() else { return false };
    let was_ever_attached = seconds.next().is_some_and(|attached| attached > 0);
    !was_ever_attached || last_key < time.as_second() - SLACK_SECONDS
}
