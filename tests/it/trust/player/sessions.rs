//! The turns of a random history, and the sessions that they go on in.

use office_recorder::event::line_hashes::LinePart;
use proptest::sample::Index;

use super::earlier::Version;
use super::transcripts::{Client, Part, Transcript};
use super::{Move, Place, Source, World};

/// Where a turn takes place. Those that need an earlier session make a new one while there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    New(Client),
    /// A new session of Claude Code that its hooks tell of.
    Hooked,
    /// A new session whose first turn an earlier version recorded, and perhaps forgot.
    BeforeUpgrade(Version, bool),
    GoOn,
    Rewind,
    Fork,
    /// A new transcript that opens with a summary of an earlier one, and does not name it.
    FromSummary,
    /// Codex's `/import` of an earlier session.
    CopyToCodex,
    /// A subagent of Codex's whose parent's transcript was never there.
    Orphan,
    /// A new session of Codex's, after the transcript of the one before was deleted and its subagents' were not.
    AfterLoss,
}

impl Start {
    pub const ALL: &[Self] = &[
        Self::New(Client::ClaudeCode),
        Self::New(Client::Codex),
        Self::New(Client::Pi),
        Self::New(Client::Qwen),
        Self::New(Client::Cline),
        Self::New(Client::Antigravity),
        Self::Orphan,
        Self::AfterLoss,
        Self::AfterLoss,
        Self::Hooked,
        Self::Hooked,
        Self::BeforeUpgrade(Version::Two, false),
        Self::BeforeUpgrade(Version::Two, true),
        Self::BeforeUpgrade(Version::Three, false),
        Self::BeforeUpgrade(Version::Three, true),
        Self::GoOn,
        Self::GoOn,
        Self::GoOn,
        Self::GoOn,
        Self::GoOn,
        Self::Rewind,
        Self::Fork,
        Self::Fork,
        Self::FromSummary,
        Self::CopyToCodex,
    ];
}

#[derive(Clone)]
pub(super) struct Session {
    transcript: Transcript,
    place: Place,
    is_hooked: bool,
    is_orphan: bool,
    /// The markers of its requests, and of the replies that a summary retells.
    requests: Vec<usize>,
    replies: Vec<usize>,
    /// Those of the requests that it has not copied from another client.
    own_requests: Vec<usize>,
    todos: Vec<usize>,
    /// Whether it goes on from a session that its transcript does not show.
    has_unseen_past: bool,
}

impl World {
    pub fn import_sessions(&self) {
        for client in Client::ALL {
            if self.sessions.iter().any(|session| session.transcript.client == client) {
                self.home.run(&["import", client.name(), client.name()]);
            }
        }
    }

    pub(super) fn turn(&mut self, start: Start, index: Index, place: Place, parts: u16) {
        if start == Start::AfterLoss {
            self.lose_a_parent();
        }
        let number = self.session_for(start, index, place);
        let mut session = self.sessions[number].clone();
        let place = match (session.place, place) {
            (Place::App | Place::Mention, Place::Mention) => Place::Mention,
            (Place::Mention, _) => Place::App,
            (own, _) => own,
        };
        let request = self.mark(Source::Agent, place);
        let asked = format!("Look at {}", self.said(request));
        if session.is_hooked {
            session.transcript.hook(&self.home, "UserPromptSubmit", &asked);
        }
        let time = session.transcript.ask(&asked);
        for (bit, &part) in Part::ALL.iter().enumerate() {
            if parts >> bit & 1 == 1 && session.transcript.can_hold(part) && !session.is_orphan {
                self.add_part(&mut session, request, part);
            }
        }
        if parts >> Part::ALL.len() & 1 == 1
            && place == Place::App
            && session.transcript.client == Client::ClaudeCode
        {
            self.visit_site(&mut session, request);
        }
        let reply = self.mark_in(request);
        self.markers[reply].is_repeated = true;
        let replied = format!("I saw {}", self.said(reply));
        session.transcript.reply(&replied);
        session.requests.push(request);
        session.own_requests.push(request);
        session.replies.push(reply);
        if session.is_hooked {
            session.transcript.hook(&self.home, "Stop", &asked);
            for marker in &mut self.markers[request..] {
                marker.is_stored = !marker.is_barred && !marker.is_hidden;
            }
        }
        let is_recorded = !self.markers[request].is_barred && !self.markers[request].is_hidden;
        if let (Start::BeforeUpgrade(version, is_forgotten), true) = (start, is_recorded) {
            let turn = version.turn(&session.transcript, place.project(), time, &asked, &replied);
            if is_forgotten {
                version.forget(&self.home, &turn);
                self.has_left_out = true;
                self.markers[request..].iter_mut().for_each(|marker| marker.is_barred = true);
                self.leave_unfilled_turns();
            } else {
                self.markers[request].is_unfilled = true;
                // Version 0.2 did not date a reply, so a later range may take it, and the summaries that retell it.
                session.has_unseen_past = version == Version::Two;
                for marker in &mut self.markers[request..] {
                    let is_in_doubt = marker.is_repeated || !marker.retells.is_empty();
                    marker.may_retell_anything |= session.has_unseen_past && is_in_doubt;
                    marker.is_late = ![&asked, &replied].iter().any(|text| text.contains(&marker.word));
                }
                self.home.store([serde_json::to_value(turn).unwrap()]);
                (self.markers[request].is_stored, self.markers[reply].is_stored) = (true, true);
            }
        }
        self.markers[request..].iter_mut().for_each(|marker| marker.is_lost = session.is_orphan);
        self.sessions[number] = session;
    }

    /// The edit goes with its turn, and also with the project that it was made in.
    fn visit_site(&mut self, session: &mut Session, request: usize) {
        self.lull();
        let number = self.mark(Source::Agent, Place::Site);
        (self.markers[number].owner, self.markers[number].is_repeated) = (request, true);
        session.transcript.rewrite(&self.home.path(Place::Site.folder()).join(self.said(number)));
    }

    fn lose_a_parent(&mut self) {
        let is_parent = |session: &Session| session.transcript.client == Client::Codex && !session.is_orphan;
        let Some(number) = self.sessions.iter().rposition(is_parent) else { return };
        self.play(&Move::Import);
        let lost = self.sessions.remove(number);
        std::fs::remove_file(&lost.transcript.file).unwrap();
        self.markers
            .iter_mut()
            .for_each(|marker| marker.is_lost |= lost.own_requests.contains(&marker.owner));
    }

    fn mark_in(&mut self, request: usize) -> usize {
        let number = self.mark(Source::Agent, self.markers[request].place);
        self.markers[number].owner = request;
        number
    }

    fn add_part(&mut self, session: &mut Session, request: usize, part: Part) {
        self.lull();
        let number = self.mark_in(request);
        let mut texts = vec![self.said(number)];
        self.markers[number].is_command = matches!(part, Part::FailedTest | Part::SubagentsTest);
        if part == Part::Todos {
            self.markers[number].is_repeated = true;
            texts.extend(session.todos.iter().map(|&todo| self.said(todo)));
            session.todos.push(number);
        } else if part == Part::Sed {
            self.markers[number].word = serde_json::to_string(&LinePart::of(&texts[0])).unwrap();
            self.markers[number].is_repeated = true;
        } else if part == Part::Summary {
            // A client compacts before a session's first step only if that session has a past.
            session.has_unseen_past |= session.requests.is_empty() && number == request + 1;
            texts.extend(self.retelling(session, number));
        }
        session.transcript.add(part, &texts);
    }

    fn retelling(&mut self, session: &Session, summary: usize) -> Vec<String> {
        let owner = self.markers[summary].owner;
        let own_turn = owner..summary;
        let earlier_turns = (0..owner).filter(|&it| session.requests.contains(&self.markers[it].owner));
        self.markers[summary].retells = earlier_turns.chain(own_turn).collect();
        self.markers[summary].may_retell_anything = session.has_unseen_past;
        session.replies.iter().map(|&reply| self.said(reply)).collect()
    }

    /// The number of the session that the next turn is in.
    fn session_for(&mut self, start: Start, index: Index, place: Place) -> usize {
        let (number, name) = (self.sessions.len(), self.markers.len());
        let new = |client, place: Place| Session {
            transcript: Transcript::new(&self.home, client, name, place),
            place,
            is_hooked: start == Start::Hooked,
            is_orphan: start == Start::Orphan,
            requests: Vec::new(),
            replies: Vec::new(),
            own_requests: Vec::new(),
            todos: Vec::new(),
            has_unseen_past: false,
        };
        // The latest few, so that sessions grow long.
        let earlier = (number > 0).then(|| number - 1 - index.index(number.min(3)));
        let session = match (start, earlier.map(|earlier| (earlier, &self.sessions[earlier]))) {
            (Start::New(client), _) => new(client, place),
            (Start::AfterLoss, _) => new(Client::Codex, place),
            (Start::Orphan, _) => {
                let orphan = new(Client::Codex, place);
                orphan.transcript.make_subagent_of("never-there");
                orphan
            }
            (Start::Hooked | Start::BeforeUpgrade(..), _) | (_, None) => new(Client::ClaudeCode, place),
            (Start::Rewind, Some((earlier, _))) => {
                self.sessions[earlier].transcript.rewind();
                // The model no longer sees that reply, so no summary retells it.
                self.sessions[earlier].replies.pop();
                return earlier;
            }
            (_, Some((earlier, old)))
                if start == Start::GoOn || old.transcript.client != Client::ClaudeCode =>
            {
                return earlier;
            }
            (Start::Fork, Some((_, old))) => Session { transcript: old.transcript.fork(name), ..old.clone() },
            (_, Some((_, old))) => {
                let client = if start == Start::CopyToCodex { Client::Codex } else { Client::ClaudeCode };
                let (requests, replies) = (old.requests.clone(), old.replies.clone());
                let mut session =
                    Session { requests, replies, has_unseen_past: true, ..new(client, old.place) };
                let retold = Vec::from_iter(old.replies.iter().map(|&reply| self.said(reply)));
                if client == Client::Codex {
                    let asked = old.requests.iter().map(|&request| format!("Look at {}", self.said(request)));
                    session.transcript.copy_in(asked.zip(retold));
                    // What it summarises may be forgotten in the original, so it keeps no summaries.
                    self.has_left_out = true;
                } else {
                    session.transcript.add(Part::Summary, &retold);
                }
                session
            }
        };
        self.sessions.push(session);
        number
    }
}
