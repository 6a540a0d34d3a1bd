//! A scripted stretch of work across three projects, in a real xterm with tmux, vim and an agent's hooks.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::json;

use super::session::Session;
use crate::support::{RECORDER, eventually};

const STEP: Duration = Duration::from_secs(8);
const WRITING: Duration = Duration::from_secs(144);

/// What the user types, and how long they mean to be on each project.
struct Script<'a> {
    session: &'a Session,
    project: &'static str,
    since: Instant,
    seconds: BTreeMap<&'static str, f64>,
}

impl Script<'_> {
    fn turn_to(&mut self, project: &'static str) {
        *self.seconds.entry(self.project).or_default() += self.since.elapsed().as_secs_f64();
        self.project = project;
        self.since = Instant::now();
    }

    fn enter(&self, line: &str) {
        self.session.output(&["xdotool", "type", "--delay", "2", &format!("{line}\r")]);
    }

    /// The passing of time is what is tested here.
    fn work(&self) {
        std::thread::sleep(STEP);
        self.session.press_x_key();
    }
}

/// A server that would outlive its terminal.
struct Tmux<'a>(&'a Session);

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.0.program(&["tmux", "kill-server"]).output();
    }
}

#[test]
#[ignore = "needs X11, tmux and vim"]
fn slow_work_under_a_stale_title_counts_toward_the_right_project() {
    let mut session = Session::new();
    let [alpha, _, gamma] =
        ["alpha", "beta", "gamma"].map(|name| session.repository(&format!("code/{name}")));
    session.variables.insert("TMUX_TMPDIR", session.path("run").display().to_string());
    session.variables.insert("SHELL", "/bin/bash".into());
    session.write(".tmux.conf", "set -g default-command bash\n");
    session.write(
        ".bashrc",
        format!("PS1='\\[\\e]0;\\w\\a\\]$ '\neval \"$('{RECORDER}' init bash)\"\ntouch ~/ready$TMUX_PANE\n"),
    );
    let _desktop = (session.x_server(), session.window_manager("openbox"));
    let _daemon = session.daemon();
    session.await_event("git_state", |state| state["project"] == "gamma");
    let (_mail, mail) = session.xterm("lex.rs - gamma");
    let terminal =
        super::session::Program::spawn(session.program(&["xterm", "-e", "bash"]).current_dir(&alpha));
    let window =
        session.insist(&["xdotool", "search", "--onlyvisible", "--pid", &terminal.pid().to_string()]);
    session.activate(window.trim());
    session.await_window("code/alpha");

    let start = jiff::Timestamp::now().to_string();
    let mut script =
        Script { session: &session, project: "alpha", since: Instant::now(), seconds: BTreeMap::new() };
    let _tmux = Tmux(&session);
    script.enter("tmux");
    eventually("the shell in tmux", || session.path("ready%0").exists().then_some(()));
    script.work();
    script.enter("cd ../beta");
    script.turn_to("beta");
    script.enter("vim README.md");
    script.work();
    script.turn_to("gamma");
    session.activate(&mail);
    script.work();
    script.turn_to("beta");
    session.activate(window.trim());
    script.work();
    let prompt = |folder: &std::path::Path, entry_point: &str| {
        let call = json!({"hook_event_name": "UserPromptSubmit", "session_id": entry_point, "cwd": folder, "prompt": "Fix the lexer"});
        let input = std::fs::File::open(session.write("prompt.json", call.to_string())).unwrap();
        let mut hook = session.recorder(&["hook", "claude-code"]);
        assert!(hook.env("CLAUDE_CODE_ENTRYPOINT", entry_point).stdin(input).status().unwrap().success());
    };
    // The user writes to an agent that was started earlier in another pane, while scripts work in alpha.
    script.turn_to("gamma");
    prompt(&alpha, "sdk-cli");
    session.output(&["tmux", "new-session", "-d", "-s", "robot", "-c", alpha.to_str().unwrap()]);
    eventually("the script's shell", || session.path("ready%1").exists().then_some(()));
    session.output(&["tmux", "send-keys", "-t", "robot", "git status", "Enter"]);
    while script.since.elapsed() < WRITING {
        script.work();
    }
    prompt(&gamma, "cli");
    script.work();
    script.turn_to("");
    let end = jiff::Timestamp::now().to_string();
    session.run(&["stop"]);

    let report = session.json(&["time", "--since", &start, "--until", &end]);
    let counted = |project: &str| {
        let row = report["rows"].as_array().unwrap().iter().find(|row| row["key"] == project);
        row.map_or(0.0, |row| row["seconds"].as_f64().unwrap())
    };
    let right: f64 = script.seconds.iter().map(|(project, seconds)| seconds.min(counted(project))).sum();
    let share = right / script.seconds.values().sum::<f64>();
    println!("{share:.3} right: {:?} against {report}", script.seconds);
    assert!(share >= 0.95);

    // The simulated days rest on these: no new title under tmux, heartbeats, and a mark on a program's commands alone.
    assert!(session.events_of("window_focus").iter().all(|window| window["project"] != "beta"));
    assert!(session.events_of("heartbeat").iter().any(|beat| beat["project"] == "alpha"));
    let commands = session.events_of("command");
    let scripted = commands.iter().filter(|command| command["metadata"]["scripted"] == true);
    assert_eq!(Vec::from_iter(scripted.map(|command| &command["text"])), ["git status"]);
}
