//! Gathers facts, turn by turn, into the sightings that the recorder takes.

use std::path::Path;

use jiff::Timestamp;

use super::thread::{Phase, Thread, TurnRef};
use crate::checks::{self, Outcome};
use crate::clients::{Fact, Prompt, Run, Scene, files_quoted_in, injected};
use crate::command_line::{Substitution, Syntax, substitutions, written_files};
use crate::event::details::{AgentRun, Ending, Todo, Turn};
use crate::event::line_hashes::LinePart;
use crate::event::{Act, Change, Event, Kind, SeenCommand, Sighting, Step};
use crate::paths;
use crate::privacy::fingerprints::{self, hash};
use crate::process::keyboard;

/// Roughly what a step takes in memory beside its text.
const STEP_BYTES: usize = 300;
/// How many failed commands are waited for to pass.
const MAX_FAILED: usize = 20;

#[derive(Default)]
pub struct Sightings {
    pub agent: String,
    /// Whether the facts come from a hook, and no longer from the transcript.
    pub is_from_hook: bool,
    changes: Vec<Change>,
    /// Roughly how much memory the changes take.
    pub bytes: usize,
    /// When hooks began the latest turns. The transcript may date the same turns much later.
    announced: Vec<Timestamp>,
    /// These two are the [`Thread`]'s, and go back into it.
    pub failed: Vec<u64>,
    pub todos: Vec<u64>,
}

impl Sightings {
    pub fn new(agent: &str, thread: &Thread) -> Self {
        let announced = thread.announced.iter().map(|mark| mark.time).collect();
        let (failed, todos) = (thread.failed.clone(), thread.todos.clone());
        Self { agent: agent.to_owned(), announced, failed, todos, ..Self::default() }
    }

    /// Takes out what has been gathered so far.
    pub fn take(&mut self) -> Vec<Change> {
        self.bytes = 0;
        std::mem::take(&mut self.changes)
    }

    pub fn begin(&mut self, mark: &TurnRef, scene: &Scene, prompt: &Prompt, previous: Option<&TurnRef>) {
        let mut sighting = self.blank(mark, scene);
        sighting.turn.text = Some(injected::strip(&prompt.text));
        sighting.turn.edit_details(|turn: &mut Turn| {
            turn.scripted = (prompt.is_scripted || injected::is_a_programs(&prompt.text)).then_some(true);
            turn.continues = Some(scene.continues.clone()).filter(|session| !session.is_empty());
            turn.teammate = Some(scene.teammate.clone()).filter(|name| !name.is_empty());
        });
        if self.is_from_hook && keyboard::is_remote() {
            sighting.turn.metadata["remote"] = true.into();
        }
        sighting.prompt.clone_from(&prompt.text);
        sighting.previous = previous.map(|previous| previous.id.clone());
        sighting.interjects = mark.interjects;
        sighting.near.extend(previous.map(|previous| previous.time));
        let exchange = mark.exchange.map(|hash| format!("{:08x}", hash as u32));
        let request = Step::new(mark.time, Act::Request { id: None, exchange });
        sighting.steps.push(Step { hook: self.is_from_hook, ..request });
        self.bytes += 2 * prompt.text.len() + 4 * STEP_BYTES;
        self.changes.push(Change::Turn(Box::new(sighting)));
    }

    /// Adds a fact of the session's own agent, which moves its turn on.
    pub fn add_own(&mut self, mark: &mut TurnRef, scene: &Scene, fact: Fact, time: Timestamp) {
        match &fact {
            Fact::Step(Act::Said { .. }) if mark.phase == Phase::Answered => {}
            Fact::Step(Act::Said { .. } | Act::Plan { .. }) => mark.phase = Phase::Spoken,
            Fact::Step(Act::Working) => mark.phase = Phase::Working,
            _ => {}
        }
        if matches!(&fact, Fact::Step(act) if act.is_activity()) {
            mark.until = Some(time);
        }
        self.add(mark, scene, fact, time);
    }

    /// Ends the last of `turns`, and those that it was typed into.
    pub fn end(&mut self, turns: &mut [TurnRef], scene: &Scene, how: Ending, time: Timestamp) {
        let mut is_joined = true;
        for (back, mark) in turns.iter_mut().rev().enumerate() {
            if !is_joined || back > 0 && mark.phase.has_ended() {
                break;
            }
            mark.phase = if how == Ending::Answered { Phase::Answered } else { Phase::Stopped };
            self.add(mark, scene, Fact::ended(how), time);
            is_joined = mark.interjects;
        }
    }

    pub fn add(&mut self, mark: &TurnRef, scene: &Scene, fact: Fact, time: Timestamp) {
        let mut act = match fact {
            Fact::Step(act) => act,
            Fact::Ran(run) => {
                let inside = || Scene { folder: in_folder(scene, &run.folder), ..scene.clone() };
                // A command without a status may never have run. One that commits what it wrote ends after that.
                for (path, text) in run.exit.map(|_| written_files(&run.command)).unwrap_or_default() {
                    let edit = Fact::edited(&in_folder(&inside(), &path), "", &text);
                    self.add(mark, scene, edit, run.started.unwrap_or(time));
                }
                let failure = (run.exit != Some(0)).then_some(run.output.as_str());
                let replaced = run.exit.map(|_| substitutions(&run.command, failure)).unwrap_or_default();
                for Substitution { file, texts } in replaced {
                    let path = file.map(|file| in_folder(&inside(), &file));
                    let (parts, command) =
                        (texts.each_ref().map(|text| LinePart::of(text)), run.command.clone());
                    self.bytes += command.len();
                    let replaced = Fact::Step(Act::Replaced { path, texts, command, parts });
                    self.add(mark, scene, replaced, run.started.unwrap_or(time));
                }
                if let Some(command) = self.command(scene, &run, time) {
                    self.bytes += command.output.as_ref().map_or(0, String::len) + 4 * STEP_BYTES;
                    self.of_turn(mark, scene).commands.push(command);
                }
                if run.output.trim().is_empty() {
                    return;
                }
                self.bytes += run.command.len();
                // A client may run a command in another folder than the session's, where its paths then start.
                let command = match run.folder.as_str() {
                    "" => run.command,
                    folder => format!("cd {}\n{}", Syntax::Posix.quote(folder), run.command),
                };
                Act::Read { paths: files_quoted_in(&run.output), command }
            }
            _ => return,
        };
        match &mut act {
            Act::Said { text } | Act::Report { text, .. } => *text = injected::strip_reply(text),
            Act::Answer { text } | Act::Objection { text } => *text = injected::strip(text),
            Act::Edited { path, .. } if path.is_empty() => return,
            Act::Edited { path, added, .. } => {
                *path = in_folder(scene, path);
                self.bytes += added.len();
            }
            _ => {}
        }
        if let Some(text) = act.message_mut() {
            *text = text.trim().to_owned();
            if text.is_empty() {
                return;
            }
            self.bytes += text.len();
        }
        self.bytes += STEP_BYTES;
        let by = Some(scene.subagent.clone()).filter(|name| !name.is_empty());
        let step = Step { by, hook: self.is_from_hook, ..Step::new(time, act) };
        self.of_turn(mark, scene).steps.push(step);
    }

    /// Notes which to-dos of a whole list were in the list before it, and puts its own in their place.
    pub fn note_list(&mut self, mark: &TurnRef, scene: &Scene, list: &[Todo], time: Timestamp) {
        let listed =
            std::mem::replace(&mut self.todos, list.iter().filter_map(|todo| hash(&todo.text)).collect());
        let repeated = list.iter().filter(|todo| hash(&todo.text).is_some_and(|hash| listed.contains(&hash)));
        self.of_turn(mark, scene).repeated_todos.extend(repeated.map(|todo| (time, todo.text.clone())));
    }

    pub fn add_stray_command(&mut self, scene: &Scene, run: &Run, time: Timestamp) {
        if let Some(command) = self.command(scene, run, time) {
            let mut sighting = self.blank(&TurnRef { time, ..TurnRef::default() }, scene);
            sighting.commands.push(command);
            self.changes.push(Change::Turn(Box::new(sighting)));
        }
    }

    /// Each folder has a sighting of its own, since the recorder judges a sighting by its folder.
    fn of_turn(&mut self, mark: &TurnRef, scene: &Scene) -> &mut Sighting {
        let is_it = |it: &Sighting| {
            it.turn.id == mark.id
                && it.turn.path.as_deref().unwrap_or_default() == paths::from_shell(&scene.folder)
                && it.is_delegated != scene.subagent.is_empty()
        };
        if !matches!(self.changes.last(), Some(Change::Turn(last)) if is_it(last)) {
            self.changes.push(Change::Turn(Box::new(self.blank(mark, scene))));
        }
        match self.changes.last_mut() {
            Some(Change::Turn(last)) => last,
            _ => unreachable!("only sightings are gathered"),
        }
    }

    fn blank(&self, mark: &TurnRef, scene: &Scene) -> Sighting {
        let details =
            Turn { agent: Some(self.agent.clone()), session: Some(scene.session.clone()), ..Turn::default() };
        let turn = Event { id: mark.id.clone(), ..Event::identified(Kind::AgentTurn, mark.time, &[]) };
        Sighting {
            turn: placed(turn, scene, &scene.folder).with_details(&details),
            prompt: String::new(),
            previous: None,
            interjects: false,
            near: self.announced.clone(),
            is_delegated: !scene.subagent.is_empty(),
            steps: Vec::new(),
            repeated_todos: Vec::new(),
            commands: Vec::new(),
        }
    }

    fn command(&mut self, scene: &Scene, run: &Run, time: Timestamp) -> Option<SeenCommand> {
        let outcome = judge(run, &mut self.failed)?;
        let exit = outcome.exit;
        let (line, finished) = (run.command.trim(), run.finished.unwrap_or(time));
        let details = AgentRun {
            exit: Some(exit),
            agent: Some(self.agent.clone()),
            session: Some(scene.session.clone()),
            passed: Some(outcome.passed).filter(|passed| !passed.is_empty()),
            ..AgentRun::default()
        };
        let id = fingerprints::command_id(&self.agent, finished, line);
        let event = Event { id, ..Event::identified(Kind::AgentCommand, finished, &[]) };
        Some(SeenCommand {
            event: placed(event, scene, &in_folder(scene, &run.folder))
                .with_details(&details)
                .with_text(line),
            started: run.started,
            output: (exit != 0).then(|| run.output.clone()),
        })
    }
}

/// A command that is no check is kept only if it fails, and then again when it passes, which settles that.
fn judge(run: &Run, failed: &mut Vec<u64>) -> Option<Outcome> {
    let command = hash(run.command.trim())?;
    let settlement = (failed.contains(&command) && run.exit == Some(0)).then(Outcome::default);
    let outcome = checks::judge(&run.command, run.exit, &run.output).or(settlement)?;
    failed.retain(|&other| other != command);
    if outcome.exit != 0 {
        failed.insert(0, command);
        failed.truncate(MAX_FAILED);
    }
    Some(outcome)
}

fn placed(mut event: Event, scene: &Scene, folder: &str) -> Event {
    event.path = (!folder.is_empty()).then(|| paths::from_shell(folder).into_owned());
    // Clients say `HEAD` where no branch is checked out.
    event.branch = Some(scene.branch.clone()).filter(|name| !matches!(name.as_str(), "" | "HEAD"));
    event.origin = Some(scene.origin.clone()).filter(|origin| !origin.is_empty());
    event
}

/// A transcript may come from another system, whose paths are kept as they are.
fn in_folder(scene: &Scene, path: &str) -> String {
    let folder = Path::new(&scene.folder);

    match path {
        "" => scene.folder.clone(),
        _ if paths::foreign::is_absolute(path) || !folder.is_absolute() => {
            paths::from_shell(path).into_owned()
        }
        _ => paths::expand(Path::new(path), folder).to_string_lossy().into_owned(),
    }
}
