//! Past turns and commands, from the transcripts that coding agents keep. Hooks use the same readers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Intake;
use crate::clients::{Client, Reader, Transcripts};
use crate::event::{Change, Event, Kind};
use crate::sources::agent::{Conversation, Reading, Rules};

/// How many events are put in time order together. A turn takes a few kilobytes.
const SORTED_TOGETHER: usize = 1500;

/// `path` is a transcript, the client's folder, a home that holds that, or any folder of transcripts.
/// Returns how many of the new events are commands.
pub fn import(client: &Client, path: &Path, rules: Rules, intake: &mut Intake) -> Result<usize> {
    let transcripts = client.transcripts.as_ref().context("this client keeps no transcripts")?;
    let mut import = Import { intake, changes: Vec::new(), new_commands: 0, is_recognised: false };
    for place in places(transcripts, path) {
        for file in import.intake.files(&place, transcripts.extensions, None) {
            let sessions = (transcripts.sessions)(&file);
            for scene in import.unless_unreadable(&file, sessions).unwrap_or_default() {
                let reader = (transcripts.open)(&file, &scene.session, 0);
                if let Some(mut reader) = import.unless_unreadable(&file, reader) {
                    import.session(&file, &mut *reader, Conversation::new(client.name, rules, scene))?;
                }
            }
            import.intake.progress.inc(file.metadata().map_or(0, |metadata| metadata.len()));
        }
    }
    let first_problem = import.intake.counts.problems.first();
    let cause = first_problem.map(|problem| format!(": {problem}")).unwrap_or_default();
    ensure!(import.is_recognised, "found no {} transcript in {}{cause}", client.name, path.display());
    import.hand_over()?;
    Ok(import.new_commands)
}

/// The client's folder on this machine, if it holds anything to import.
pub fn find(client: &Client) -> Option<PathBuf> {
    let transcripts = client.transcripts.as_ref()?;
    let home = transcripts.home.path().ok()?;
    let is_filled =
        |place: PathBuf| place.is_file() || place.read_dir().is_ok_and(|mut all| all.next().is_some());
    transcripts.folders.iter().any(|name| is_filled(home.join(name))).then_some(home)
}

fn places(transcripts: &Transcripts, path: &Path) -> Vec<PathBuf> {
    let home = Some(transcripts.home.in_home(path)).filter(|home| home.is_dir()).unwrap_or(path.to_owned());
    let usual: Vec<_> =
        transcripts.folders.iter().map(|name| home.join(name)).filter(|place| place.exists()).collect();
    if usual.is_empty() { vec![path.to_owned()] } else { usual }
}

struct Import<'a> {
    intake: &'a mut Intake,
    changes: Vec<Change>,
    new_commands: usize,
    /// Whether anything read so far was this client's.
    is_recognised: bool,
}

impl Import<'_> {
    /// Fails only if the history cannot be written.
    fn session(
        &mut self,
        file: &Path,
        reader: &mut dyn Reader,
        mut conversation: Conversation,
    ) -> Result<()> {
        let mut reading = Reading::default();
        while !reading.is_complete
            && self.unless_unreadable(file, reading.go_on(reader, &mut conversation, None)).is_some()
        {
            self.take(&mut conversation, &reading)?;
        }
        Ok(())
    }

    /// A file that cannot be read is counted and named, and the import goes on.
    fn unless_unreadable<T>(&mut self, file: &Path, read: Result<T>) -> Option<T> {
        let counts = &mut self.intake.counts;
        read.inspect_err(|error| {
            counts.unreadable += 1;
            counts.problems.push(format!("cannot read {}: {error:#}", file.display()));
        })
        .ok()
    }

    fn take(&mut self, conversation: &mut Conversation, reading: &Reading) -> Result<()> {
        if reading.is_complete {
            self.is_recognised |= reading.known > 0;
            self.intake.counts.unreadable += reading.unreadable + conversation.undated;
        }
        let (changes, barred) = conversation.take_finished(reading.is_complete);
        self.intake.counts.skipped += barred;
        self.changes.extend(changes);
        if self.changes.len() >= SORTED_TOGETHER { self.hand_over() } else { Ok(()) }
    }

    fn hand_over(&mut self) -> Result<()> {
        let seen = |change| if let Change::Seen(event) = change { Some(event) } else { None };
        let mut events: Vec<_> = self.changes.drain(..).filter_map(seen).collect();
        events.sort_by_key(Event::millis);
        let (turns, commands) = events.into_iter().partition(|event| event.kind() == Kind::AgentTurn);
        self.record(turns)?;
        self.new_commands += self.record(commands)?;
        Ok(())
    }

    /// Returns how many were new.
    fn record(&mut self, events: Vec<Event>) -> Result<usize> {
        let before = self.intake.counts.new;
        events.into_iter().try_for_each(|event| self.intake.push(event))?;
        self.intake.flush()?;
        Ok(self.intake.counts.new - before)
    }
}
