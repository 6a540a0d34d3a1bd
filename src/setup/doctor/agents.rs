//! Hooks that are in place and still tell nothing: the client does not call them, or its transcripts have
//! changed. All of it follows from the client's descriptor, and no finding repeats anything of a session.

use std::path::Path;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};

use super::Checkup;
use crate::clients::{Client, Fact, Record, Scene, Transcripts, injected};
use crate::config::Config;
use crate::event::Act;
use crate::privacy::Gate;
use crate::query::Clock;
use crate::report::when;
use crate::sources::agent::Bookmark;
use crate::sources::import;
use crate::store::{Store, hosts};
use crate::{fs, paths};

/// A request is written to the transcript only after all of its hooks have run.
const HOOK_LEAD: SignedDuration = SignedDuration::from_secs(10);
/// How many of the newest sessions are looked at for one with a request.
const SESSIONS: usize = 10;
/// A session that was opened and asked nothing has a few records, and no facts.
const IDLE_RECORDS: usize = 20;
/// After this many requests the agent has said or done something, or has failed.
const UNANSWERED_REQUESTS: usize = 3;
/// One session may have been told to keep no transcript. This many in a row have not.
const UNREAD_SESSIONS: usize = 3;

const UPDATE: &str = "update Office Recorder, and report the client's version if that does not help";
const LOSS: &str = "so its commands, edits and to-dos are not recorded";

/// What hooks that are rightly set up have really done. `place` says where they are.
pub fn examine(checkup: &mut Checkup, config: &Config, client: &Client, place: &str) {
    let store = Store::new(config);
    let called = hosts::last_call(&store, client.name);
    let moment = |time: Timestamp| when::moment(&Clock::system(), time.as_millisecond());
    let calls = called.map_or("not called yet".to_owned(), |time| format!("last called {}", moment(time)));
    let calls = format!("{place}: {calls}");
    let (Some(hooks), Some(transcripts)) = (&client.hooks, &client.transcripts) else {
        return checkup.ok(client.name, calls);
    };
    let mut note = |seen: String, fix: &str| checkup.note(client.name, format!("{calls}, but {seen}"), fix);

    // What ran before either file was written may have run without hooks, or under other rules of `exclude`.
    let settings = hooks.file.path().into_iter().chain([config.file.clone()]);
    let since = settings.filter_map(|file| fs::modified(&file)).max().unwrap_or_default();
    match latest_request(transcripts, &Gate::load(config), since) {
        Err(error) => note(format!("its newest transcript makes no sense: {error:#}"), UPDATE),
        Ok(Some(asked)) if called.is_none_or(|called| called + HOOK_LEAD < asked) => note(
            format!("it was at work {}, and that was not recorded", moment(asked)),
            &format!(
                "restart it, and see that its hooks are on; then {UPDATE}. `import` brings in what was missed"
            ),
        ),
        Ok(_) if let Some(seen) = unread_transcripts(&store, client) => note(seen, UPDATE),
        Ok(_) => checkup.ok(client.name, calls),
    }
}

/// What the hooks found wrong with the latest sessions' transcripts. It goes once a newer one makes sense.
fn unread_transcripts(store: &Store, client: &Client) -> Option<String> {
    let home = client.transcripts.as_ref()?.home.path().ok()?;
    let all = Bookmark::all(store).into_iter().map(|(_, bookmark)| bookmark);
    let asked = all.filter(|it| it.agent == client.name && (it.has_been_read() || it.has_ended_a_turn()));
    let latest = Vec::from_iter(asked.take(UNREAD_SESSIONS));
    match latest.iter().find(|bookmark| bookmark.has_been_read()) {
        Some(read) if read.is_unrecognised => {
            let file = paths::display(read.transcript.as_ref()?);
            Some(format!("its transcripts have stopped making sense, {LOSS}: {file}"))
        }
        None if !latest.is_empty() => Some(format!(
            "no transcript of its latest sessions was read from {}, {LOSS}",
            paths::display(&home)
        )),
        _ => None,
    }
}

/// When the client last worked on a request that a hook should have told of, if that was after `since`.
fn latest_request(transcripts: &Transcripts, gate: &Gate, since: Timestamp) -> Result<Option<Timestamp>> {
    let files = import::transcript_files(transcripts).into_iter();
    let mut files = Vec::from_iter(files.filter_map(|file| Some((fs::modified(&file)?, file))));
    // A database keeps its time while its log is written to.
    files.retain(|(written, _)| transcripts.version.is_some() || *written > since);
    files.sort();
    let (mut latest, mut read) = (None, 0);
    for (_, file) in files.iter().rev() {
        let sessions = match (transcripts.sessions)(file) {
            Err(error) if read == 0 => return Err(error),
            listed => listed.unwrap_or_default(),
        };
        for scene in sessions.into_iter().rev().take(SESSIONS - read) {
            match last_request_in(transcripts, file, scene, gate) {
                Err(error) if latest.is_none() => return Err(error),
                asked => latest = latest.max(asked.unwrap_or_default()),
            }
            read += 1;
        }
        if read == SESSIONS {
            break;
        }
    }
    Ok(latest.filter(|asked| *asked > since))
}

/// Only a request that the agent took up counts, and only where and when it may be recorded.
fn last_request_in(
    transcripts: &Transcripts,
    file: &Path,
    mut scene: Scene,
    gate: &Gate,
) -> Result<Option<Timestamp>> {
    let mut reader = (transcripts.open)(file, &scene.session, 0)?;
    let (mut records, mut requests, mut has_facts, mut has_steps) = (0, 0, false, false);
    let (mut exchange, mut asked, mut taken_up) = (String::new(), None, None);
    while let Some(record) = reader.next(&mut scene)? {
        records += usize::from(!scene.is_copy);
        let Record::Known(facts) = record else { continue };
        has_facts |= !facts.is_empty();
        has_steps |= facts.iter().any(|fact| matches!(fact, Fact::Step(_)));
        if !scene.subagent.is_empty() {
            continue;
        }
        for fact in facts {
            match fact {
                // No hook tells of a notice, nor in some clients of a message that is typed in mid-turn.
                Fact::Prompt(prompt) => {
                    let joins = prompt.interjects || !exchange.is_empty() && prompt.exchange == exchange;
                    let is_request = !injected::strip(&prompt.text).is_empty();
                    let is_told = is_request && !joins && !gate.hides_path(Path::new(&scene.folder));
                    requests += usize::from(is_request);
                    asked = scene.time.filter(|&time| is_told && gate.was_recording(time));
                    exchange = prompt.exchange;
                }
                Fact::Retraction => (asked, requests) = (None, requests.saturating_sub(1)),
                Fact::Step(Act::Said { .. } | Act::Working) => taken_up = taken_up.max(asked),
                _ => {}
            }
        }
    }
    ensure!(has_facts || records <= IDLE_RECORDS, "nothing in its {records} records is known");
    ensure!(has_steps || requests < UNANSWERED_REQUESTS, "no work on its {requests} requests can be read");
    Ok(taken_up)
}
