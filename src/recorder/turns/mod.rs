//! The one owner of a turn's state. It judges and masks what was seen of a turn, finds the stored turn that it is,
//! and appends only what is new.

mod commands;
mod ledger;
mod pairing;
mod visits;
mod wording;

use std::path::Path;

use jiff::Timestamp;

pub(super) use self::ledger::Ledger;
use super::Recorder;
use super::prepare::{Mode, PreparedChange, SeenSteps};
use crate::clients;
use crate::event::details::{Todo, Turn};
use crate::event::{Act, Event, Kind, Sighting, Step};
use crate::git::Checkout;
use crate::paths;
use crate::privacy::Verdict;
use crate::project::Sites;
use crate::store::forgotten::WasForgotten;
use crate::text::hash;

impl SeenSteps {
    /// Drops the steps that `is_barred`, and notes that something is missing. The turn still gets its end, or it
    /// would seem to have been cut off.
    pub fn drop_steps(&mut self, turn_time: Timestamp, mut is_barred: impl FnMut(&Step) -> bool) {
        let dropped: Vec<_> =
            self.steps.extract_if(.., |step| step.act != Act::Gap && is_barred(step)).collect();
        if let Some(last) = dropped.iter().rfind(|step| step.act.is_activity()) {
            let is_last = self.steps.iter().all(|step| step.time() < last.time());
            self.hidden_end =
                Some(last.act.clone()).filter(|act| is_last && matches!(act, Act::Ended { .. }));
        }
        if dropped.iter().any(|step| step.act == Act::READ) {
            self.steps.push(Step::new(turn_time, Act::READ));
        }
        if let Some(first) = dropped.iter().map(Step::time).min() {
            self.whole_until = (!has_gap(&self.steps)).then_some(first);
            self.steps.push(Step::new(turn_time, Act::Gap));
        }
    }

    /// A fork that was made after a compaction does not show which turns its first summary retells.
    fn begins_with_summary(&self) -> bool {
        self.previous.is_none()
            && matches!(
                &self.steps[..],
                [Step { act: Act::Request { .. }, .. }, Step { act: Act::Summary { .. }, .. }, ..]
            )
    }

    /// Whether a person began the turn with words, while the agent was idle. Earlier versions told no others apart.
    fn is_plain_request(&self, turn: &Event) -> bool {
        !self.interjects && !turn.text().is_empty() && turn.details::<Turn>().scripted != Some(true)
    }

    /// When the agent began to work. Version 0.3 dated a turn so if it missed the request, such as a `/goal`.
    fn first_work(&self) -> Option<Timestamp> {
        self.steps.iter().find(|step| step.act.is_activity()).map(Step::time)
    }

    fn repeats(&self, list: &Step, todo: &Todo) -> bool {
        self.repeated_todos.contains(&(list.time(), hash(&todo.text)))
    }

    pub fn is_from_hook(&self) -> bool {
        self.steps.first().is_some_and(|step| step.hook)
    }
}

impl Recorder {
    /// Takes the steps out of a sighting, and returns them without what is excluded, masked and cut. This is most of
    /// an import's work, and it changes nothing of the recorder's, so that threads can share it.
    pub(super) fn screen(&self, sighting: &mut Sighting, sites: &mut Sites) -> (Verdict, SeenSteps) {
        let Sighting { turn, previous, interjects, near, is_delegated, steps, repeated_todos, .. } = sighting;
        let as_kept = |(time, text): (_, String)| (time, hash(&wording::label(&text, &self.gate.privacy)));
        let mut seen = SeenSteps {
            steps: std::mem::take(steps),
            previous: previous.take(),
            interjects: *interjects,
            near: std::mem::take(near),
            is_delegated: *is_delegated,
            repeated_todos: repeated_todos.drain(..).map(as_kept).collect(),
            ..SeenSteps::default()
        };
        if seen.begins_with_summary() && self.gate.has_left_out_before(turn.time()) {
            seen.steps.push(Step::new(turn.time(), Act::Gap));
        }
        let verdict = self.gate.privacy.exclusions.judge(turn);
        if verdict == Verdict::Keep {
            let visits = self.visits(turn, &seen.steps, sites);
            self.clean_steps(turn, &mut seen);
            seen.steps.extend(visits);
        } else {
            seen.drop_steps(turn.time(), |_| true);
        }
        (verdict, seen)
    }

    /// The turn, without what is excluded, masked and cut; and then its commands.
    pub(super) fn prepare_sighting(
        &mut self,
        sighting: Sighting,
        (verdict, seen): (Verdict, SeenSteps),
    ) -> Vec<PreparedChange> {
        let Sighting { mut turn, prompt, commands, .. } = sighting;
        if turn.text.is_some() && verdict != Verdict::Keep {
            return Vec::from_iter(self.stand_in_for(turn).map(|gap| PreparedChange::of(Mode::Seen, gap)));
        }
        if turn.text.is_some()
            && (self.was_request_forgotten(&turn, &prompt) || self.was_forgotten_in_other_form(&turn, &seen))
        {
            return Vec::new();
        }
        if verdict != Verdict::Keep {
            (turn.path, turn.branch) = (None, None);
        }
        let limit = self.config.settings.message_limit;
        turn.text = turn.text.map(|text| wording::request(&self.gate.mask(&text), limit));
        let turn_id = Some(turn.id.clone()).filter(|id| !id.is_empty());
        let commands =
            Vec::from_iter(commands.into_iter().filter_map(|it| self.kept_command(it, turn_id.as_deref())));
        let mut prepared = Vec::new();
        if turn_id.is_some() {
            let placed = self.place(turn, Mode::Turn).into_iter().next();
            prepared.extend(placed.map(|event| PreparedChange { mode: Mode::Turn, event, seen: Some(seen) }));
        }
        for command in commands {
            let placed = self.place(command, Mode::Seen);
            prepared.extend(placed.into_iter().map(|event| PreparedChange::of(Mode::Seen, event)));
        }
        prepared
    }

    fn clean_steps(&self, turn: &Event, seen: &mut SeenSteps) {
        let exclusions = &self.gate.privacy.exclusions;
        let is_hidden = |text: &str| exclusions.hides_words(text, turn);
        // A client attaches the files that a request names as `@file`.
        let attached =
            turn.text.iter().flat_map(|text| text.split_whitespace()).filter_map(|it| it.strip_prefix('@'));
        let attached = attached.map(|path| Act::read(path.trim_end_matches(|c: char| !c.is_alphanumeric())));
        seen.steps.extend(attached.map(|act| Step::new(turn.time(), act)));
        let mut has_gap = false;
        seen.steps.retain_mut(|step| {
            let shows_hidden = match &mut step.act {
                Act::Read { paths, command } => {
                    let is_excluded = paths.iter().any(|path| exclusions.hides_written_path(path, turn))
                        || exclusions.is_printed_by(command, turn);
                    step.act = Act::READ;
                    has_gap |= is_excluded;
                    return is_excluded;
                }
                // A hook does not tell what was read. Where there is a transcript, that has the same words.
                Act::Said { text }
                    if step.hook && !is_hidden(text) && exclusions.is_mentioned_in(text, turn) =>
                {
                    return false;
                }
                Act::Edited { path, .. } | Act::Replaced { path: Some(path), .. }
                    if is_scratch(Path::new(path), turn) =>
                {
                    return false;
                }
                Act::Edited { path, .. } => exclusions.hides_place(Path::new(path)),
                // A short hash would let a secret be guessed, and only the command may show that it is one.
                Act::Replaced { path, texts, command, .. } => {
                    let (texts, command) = (std::mem::take(texts), std::mem::take(command));
                    let is_private = |text: &String| self.gate.mask(text) != *text || is_hidden(text);
                    let may_be_excluded = match path {
                        Some(path) => exclusions.hides_place(Path::new(path)),
                        None => exclusions.hides_any_path(),
                    };
                    if may_be_excluded
                        || texts.iter().chain([&command]).chain(&*path).any(is_private)
                        || exclusions.is_mentioned_in(&command, turn)
                    {
                        return false;
                    }
                    false
                }
                Act::Todos { items } => {
                    items.retain(|item| !is_hidden(&item.text));
                    false
                }
                _ => step.words().into_iter().any(is_hidden),
            };
            has_gap |= shows_hidden;
            // Words that are left out must not make the words before them the reply.
            if shows_hidden && matches!(step.act, Act::Said { .. }) {
                step.act = Act::Working;
                return true;
            }
            wording::clean(step, &self.gate.privacy, self.config.settings.message_limit);
            !shows_hidden
        });
        seen.steps.extend(has_gap.then(|| Step::new(turn.time(), Act::Gap)));
    }

    /// Earlier versions marked a forgotten request by the text that they had stored. They cut it short, and 0.2 kept
    /// pasted blocks.
    fn was_request_forgotten(&mut self, turn: &Event, prompt: &str) -> bool {
        let (agent, folder) = (turn.agent().unwrap_or_default(), turn.path.as_deref().unwrap_or_default());
        let reword = |earlier: &mut Event, masked: String| {
            let text = wording::request(&masked, wording::EARLIER_REQUEST_BYTES);
            earlier.id = Event::transcribed_turn(agent, turn.time(), folder, &text).id;
            earlier.text = Some(text);
        };
        let mut texts = vec![turn.text.as_deref().unwrap_or_default(), prompt.trim()];
        texts.dedup();
        texts.into_iter().any(|text| self.was_forgotten_in_other_words(turn, text, reword))
    }

    /// Earlier versions stored some turns with no request or another one, or as a part of the turn before. The marks of
    /// those do not fit today's turns.
    fn was_forgotten_in_other_form(&self, turn: &Event, seen: &SeenSteps) -> bool {
        let (agent, folder) = (turn.agent().unwrap_or_default(), turn.path.as_deref().unwrap_or_default());
        let forgotten = &self.gate.forgotten;
        let without_request = |time| Event::transcribed_turn(agent, time, folder, "");
        [turn.time()]
            .into_iter()
            .chain(seen.first_work())
            .any(|time| forgotten.has_mark_of(&without_request(time)))
            || !seen.is_plain_request(turn) && forgotten.may_have_earlier_turn_at(turn.time())
    }

    /// Drops the steps that are dated in a pause or in a range that was forgotten, and edits in a forgotten project.
    pub(super) fn drop_barred_steps(&self, turn: &Event, seen: &mut SeenSteps) {
        let labels = self.projects.earlier_labels(turn);
        let mut is_forgotten = self.forgotten_moments(turn, &labels);
        seen.drop_steps(turn.time(), |step| {
            !self.gate.was_recording(step.time()) || is_forgotten(step.time())
        });
        if self.gate.forgotten.projects().next().is_some() {
            seen.steps.retain(|step| {
                let Some(file) = step.act.edited() else { return true };
                !self.forgotten_moments(turn, &self.projects.labels_of_file(file.as_ref()))(step.time())
            });
        }
    }

    /// Tells whether a moment was forgotten whole, or for the turn's project, which has had these `labels`.
    fn forgotten_moments(&self, turn: &Event, labels: &[u64]) -> impl FnMut(Timestamp) -> bool {
        let mut bare =
            Event { project: turn.project.clone(), ..Event::identified(Kind::AgentSteps, turn.time(), &[]) };
        move |time| {
            bare.timestamp = time.into();
            self.gate.was_forgotten(&bare, labels) == WasForgotten::Yes
        }
    }
}

fn has_gap(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.act == Act::Gap)
}

/// Agents try things out in the temporary folder, and keep their plans and notes in their own. A worktree is
/// no scratch, and one that is gone is known by a name that begins with that of the turn's folder.
fn is_scratch(file: &Path, turn: &Event) -> bool {
    let spelling = file.to_string_lossy().replace('\\', "/").to_lowercase();
    let spelling = spelling.strip_prefix("/private").unwrap_or(&spelling);
    let is_temporary = ["/tmp/", "/var/folders/"].iter().any(|place| spelling.starts_with(place))
        || spelling.contains("/appdata/local/temp/");
    let mut own_places = clients::ALL.iter().flat_map(|client| &client.transcripts).flat_map(|it| it.scratch);
    (is_temporary || own_places.any(|place| spelling.contains(place)))
        && !turn.path.as_ref().is_some_and(|folder| file.to_string_lossy().starts_with(folder))
        && Checkout::containing(&paths::resolve(file.parent().unwrap_or(file))).is_none()
}
