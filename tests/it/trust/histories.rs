//! Random histories through every source, with exclusions, pauses, stops and forgetting in between. Each act has a
//! word of its own, and a plain model says which words must be in the data folder and which must be nowhere.

use std::io::Write;
use std::process::Stdio;

use jiff::{SignedDuration, Timestamp};
use office_recorder::event::{Event, Kind};
use office_recorder::recorder::Recorder;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::support::{Sandbox, seeded};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Shell,
    AgentHooks,
    Transcript,
    Commit,
    Window,
    File,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    App,
    Site,
    Private,
    PrivateWorktree,
    /// In `app`, but naming a file of `private`.
    Mention,
}

#[derive(Clone, Debug)]
enum Step {
    Act(Source, Place),
    ToggleExclusion,
    TogglePause,
    ToggleStop,
    ForgetWord(Index),
    ForgetSite,
    Import,
}

struct Act {
    word: String,
    source: Source,
    place: Place,
    is_stored: bool,
    is_counted: bool,
    /// By a pause, a stop or `forget`, for good.
    is_barred: bool,
}

struct World {
    home: Sandbox,
    acts: Vec<Act>,
    is_excluding: bool,
    is_paused: bool,
    is_stopped: bool,
    /// Windows are a minute each, end to end on a day of their own, so that their hours are known.
    window_clock: Timestamp,
}

impl Place {
    fn folder(self) -> &'static str {
        match self {
            Self::App | Self::Mention => "code/app",
            Self::Site => "code/site",
            Self::Private => "code/private",
            Self::PrivateWorktree => "code/hotfix",
        }
    }

    fn is_excludable(self) -> bool {
        !matches!(self, Self::App | Self::Site)
    }
}

impl World {
    fn new() -> Self {
        let home = Sandbox::new();
        home.repository("code/app");
        home.repository("code/site");
        home.git(&home.repository("code/private"), &["worktree", "add", "-q", "../hotfix"]);
        home.write("transcripts/none.jsonl", transcript(&home, "none", Place::App, "Begin", "Begun"));
        let window_clock =
            Timestamp::from_second((Timestamp::now().as_second() / 86_400 + 2) * 86_400 + 9 * 3600).unwrap();
        let mut world = Self {
            home,
            acts: Vec::new(),
            is_excluding: false,
            is_paused: false,
            is_stopped: false,
            window_clock,
        };
        world.take(&Step::ToggleExclusion);
        world.home.run(&["import", "git", "code"]);
        world
    }

    fn recorder(&self) -> Recorder {
        Recorder::new(&self.home.config())
    }

    fn take(&mut self, step: &Step) {
        match step {
            Step::Act(source, place) => self.act(*source, *place),
            Step::ToggleExclusion => {
                self.is_excluding ^= true;
                let paths = Vec::from_iter(self.is_excluding.then(|| self.home.path("code/private")));
                self.home.settings(json!({"exclude": {"paths": paths}}));
            }
            Step::TogglePause => {
                self.is_paused ^= true;
                self.home.run(&[if self.is_paused { "pause" } else { "unpause" }]);
            }
            Step::ToggleStop if self.is_stopped => {
                self.is_stopped = false;
                self.recorder().resume().unwrap();
            }
            Step::ToggleStop => {
                self.is_stopped = true;
                self.home.run(&["stop"]);
            }
            Step::ForgetWord(index) => {
                let mut stored: Vec<_> = self.acts.iter_mut().filter(|act| act.is_stored).collect();
                if !stored.is_empty() {
                    let act = index.get_mut(&mut stored);
                    self.home.run(&["forget", "--query", &act.word, "--yes"]);
                    act.is_stored = false;
                    act.is_barred = true;
                }
            }
            Step::ForgetSite => {
                self.home.run(&["forget", "--project", "site", "--yes"]);
                for act in self.acts.iter_mut().filter(|act| act.place == Place::Site) {
                    act.is_counted = false;
                    act.is_stored = false;
                    act.is_barred = true;
                }
            }
            Step::Import if self.is_paused => {
                assert!(self.home.fail(&["import", "git", "code"]).contains("paused"))
            }
            Step::Import => {
                self.home.run(&["import", "git", "code"]);
                self.home.run(&["import", "claude-code", "transcripts"]);
                for act in &mut self.acts {
                    let is_readable =
                        matches!(act.source, Source::AgentHooks | Source::Transcript | Source::Commit);
                    act.is_stored |=
                        is_readable && !act.is_barred && !(self.is_excluding && act.place.is_excludable());
                }
            }
        }
    }

    fn act(&mut self, source: Source, place: Place) {
        let word = format!("word{}q", self.acts.len());
        let folder = self.home.path(place.folder());
        let said = match place {
            Place::Mention => self.home.path(&format!("code/private/{word}.txt")).display().to_string(),
            _ => word.clone(),
        };
        let file = self.home.path(&format!("transcripts/{}.jsonl", self.acts.len()));
        let session = format!("session-{}", self.acts.len());
        let request = format!("Look at {said}");
        let lines = || transcript(&self.home, &session, place, &request, &format!("I saw {word}"));
        match source {
            Source::Shell => self.home.type_command(place.folder(), &format!("cat {said}")),
            Source::Transcript => std::fs::write(&file, lines()).unwrap(),
            Source::AgentHooks => {
                let payload =
                    json!({"session_id": session, "cwd": folder, "transcript_path": file, "prompt": request});
                hook(&self.home, "UserPromptSubmit", payload.clone());
                std::fs::write(&file, lines()).unwrap();
                hook(&self.home, "Stop", payload);
            }
            Source::Commit => self.home.commit(&folder, "README.md", &format!("Use {said}")),
            Source::Window => {
                let title =
                    format!("{said} - {} - Visual Studio Code", folder.file_name().unwrap().display());
                let mut recorder = self.recorder();
                recorder.projects.place(&folder);
                recorder.record(vec![super::window("code", &title).at(self.window_clock)]).unwrap();
                self.window_clock += SignedDuration::from_mins((!self.is_paused).into());
            }
            Source::File => self
                .recorder()
                .record(vec![Event::new(Kind::FileChange).with_path(folder.join(&said))])
                .unwrap(),
        }
        let comes_by_hook = matches!(source, Source::Shell | Source::AgentHooks | Source::Transcript);
        let is_barred = self.is_paused || self.is_stopped && comes_by_hook;
        let is_live = !matches!(source, Source::Transcript | Source::Commit);
        let is_stored = is_live && !is_barred && !(self.is_excluding && place.is_excludable());
        self.acts.push(Act { word, source, place, is_stored, is_counted: is_stored, is_barred });
    }

    fn check(mut self) {
        if self.is_paused {
            self.take(&Step::TogglePause);
        }
        self.take(&Step::Import);
        self.recorder().record(vec![Event::new(Kind::Away).at(self.window_clock)]).unwrap();
        // This builds both indexes, which must hold no more than the day files do.
        self.home.run(&["recall", "look"]);
        let report = self.home.json(&["time", &self.window_clock.strftime("%F").to_string()]);
        let stored = Value::from(self.home.events()).to_string();
        for Act { word, source, place, is_stored, .. } in &self.acts {
            assert_eq!(stored.contains(word), *is_stored, "{word}: {source:?} in {place:?}");
            assert!(
                *is_stored || self.home.files_holding(word).is_empty(),
                "{word}: {source:?} in {place:?}"
            );
        }
        let rows = report["rows"].as_array().unwrap();
        let seconds =
            rows.iter().find(|row| row["key"] == "site").map_or(0, |row| row["seconds"].as_u64().unwrap());
        let windows = self
            .acts
            .iter()
            .filter(|act| act.source == Source::Window && act.place == Place::Site && act.is_counted);
        assert_eq!(seconds, 60 * windows.count() as u64);
    }
}

fn transcript(home: &Sandbox, session: &str, place: Place, request: &str, reply: &str) -> String {
    let line = |role: &str, message: Value| {
        let id = uuid::Uuid::new_v4().to_string();
        let cwd = home.path(place.folder());
        format!(
            "{}\n",
            json!({"type": role, "uuid": id, "sessionId": session, "cwd": cwd, "timestamp": Timestamp::now(), "message": message})
        )
    };
    let answer =
        json!({"role": "assistant", "content": [{"type": "text", "text": reply}], "stop_reason": "end_turn"});
    line("user", json!({"role": "user", "content": request})) + &line("assistant", answer)
}

fn hook(home: &Sandbox, name: &str, mut payload: Value) {
    payload["hook_event_name"] = name.into();
    let mut child = home.recorder(&["hook", "claude-code"]).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
}

fn step() -> impl Strategy<Value = Step> {
    use Source::*;
    let source = select(&[Shell, AgentHooks, Transcript, Commit, Window, Window, File][..]);
    let place = select(
        &[Place::App, Place::Site, Place::Site, Place::Private, Place::PrivateWorktree, Place::Mention][..],
    );
    prop_oneof![
        32 => (source, place).prop_map(|(source, place)| Step::Act(source, place)),
        2 => Just(Step::ToggleExclusion),
        1 => Just(Step::TogglePause),
        2 => Just(Step::ToggleStop),
        4 => any::<Index>().prop_map(Step::ForgetWord),
        1 => Just(Step::ForgetSite),
        3 => Just(Step::Import),
    ]
}

proptest! {
    // Shrinking would run hundreds of histories, and the failing word's message says enough.
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(6) })]

    #[test]
    fn what_must_stay_out_is_nowhere_and_the_rest_is_stored_with_its_hours(steps in prop::collection::vec(step(), 45)) {
        let mut world = World::new();
        steps.iter().for_each(|step| world.take(step));
        world.check();
    }
}
