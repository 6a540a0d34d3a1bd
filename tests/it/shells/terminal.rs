//! An interactive shell on a pseudo-terminal, typed into as a person would.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Pty, RECORDER, Running, Sandbox, eventually};

/// What line editors ask a terminal and wait for: the cursor's place, and its kind.
const QUERIES: [(&str, &str); 2] = [("\x1b[6n", "\x1b[1;1R"), ("\x1b[0c", "\x1b[?1;0c")];

/// It only ends a test that has already failed.
const PATIENCE: Duration = Duration::from_secs(15);

pub struct Terminal<'a> {
    sandbox: &'a Sandbox,
    keyboard: File,
    screen: Receiver<String>,
    start_up: String,
    /// What is printed last before keys are read. PowerShell starts its line editor after the prompt.
    ready: &'static str,
    /// How long the screen must stay still after that.
    settling: Duration,
    shell: Running,
}

impl<'a> Terminal<'a> {
    /// `start_up` must make the prompt begin with `READY` and end with `>`.
    pub fn open(sandbox: &'a Sandbox, shell: &str, start_up: &str) -> Self {
        let (program, args, file): (_, &[&str], _) = match shell {
            "bash" => ("bash", &["-i"], ".bashrc"),
            "zsh" => ("zsh", &["-d", "-i"], ".zshrc"),
            "fish" => ("fish", &["-i"], ".config/fish/config.fish"),
            _ => ("pwsh", &["-NoLogo"], ".config/powershell/Microsoft.PowerShell_profile.ps1"),
        };
        sandbox.write(file, start_up);
        // Without this folder, fish starts to read every manual page in the background.
        for folder in [".local/share", ".cache"] {
            std::fs::create_dir_all(sandbox.path(&format!("{folder}/fish/generated_completions"))).unwrap();
        }
        let Pty { keyboard, device } = Pty::open();

        let mut command = sandbox.command(program);
        let path =
            format!("{}:{}", Path::new(RECORDER).parent().unwrap().display(), std::env::var("PATH").unwrap());
        command.args(args).env("PATH", path).env("TERM", "xterm");
        command.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
        command.stdin(device.try_clone().unwrap()).stdout(device.try_clone().unwrap()).stderr(device);
        let take_terminal = || {
            rustix::process::setsid()?;
            // SAFETY: standard input is open, and is the terminal.
            Ok(rustix::process::ioctl_tiocsctty(unsafe { std::os::fd::BorrowedFd::borrow_raw(0) })?)
        };
        // SAFETY: it makes two system calls, and neither allocates nor locks.
        unsafe { command.pre_exec(take_terminal) };
        let (shell, screen) = (Running::spawn(&mut command), watch(keyboard.try_clone().unwrap()));
        let ready = if program == "pwsh" { QUERIES[0].0 } else { ">" };
        let settling = Duration::from_millis(if ["bash", "zsh"].contains(&program) { 2 } else { 30 });
        let mut terminal =
            Self { sandbox, keyboard, screen, start_up: start_up.to_owned(), ready, settling, shell };
        terminal.await_prompt(String::new(), 0);
        terminal
    }

    /// Types a command, and returns what is shown up to the next prompt.
    pub fn enter(&mut self, command: &str) -> String {
        self.screen.try_iter().for_each(drop);
        self.keyboard.write_all(format!("{command}\n").replace('\n', "\r").as_bytes()).unwrap();
        self.await_prompt(String::new(), command.split('\n').count())
    }

    /// Presses keys as `comparison` spells them, and returns what is shown from the last awaited text to the next prompt.
    pub fn press(&mut self, keys: &str) -> String {
        self.screen.try_iter().for_each(drop);
        let codes =
            [("\n", "\r"), ("^C", "\x03"), ("^X^E", "\x18\x05"), ("⟦", "\x1b[200~"), ("⟧", "\x1b[201~")];
        let keys = codes.iter().fold(keys.to_owned(), |keys, (name, code)| keys.replace(name, code));
        let mut shown = String::new();
        for (index, part) in keys.split(['⟨', '⟩']).enumerate() {
            if index % 2 == 0 {
                self.keyboard.write_all(part.as_bytes()).unwrap();
                continue;
            }
            // The echo of the keys may hold the text too, but not at the start of a line.
            let awaited = regex::Regex::new(&format!(r"\n\r*{part}")).unwrap();
            while !awaited.is_match(&plain(&shown)) {
                shown += &self.more(&shown);
            }
            let text = plain(&shown);
            shown = text[awaited.find(&text).unwrap().end()..].to_owned();
            // Bash, with no hook too, sits on a Ctrl-C that comes between its prompt and its wait for a key.
            std::thread::sleep(Duration::from_millis(100));
        }
        let lines = if keys.contains('⟨') { 0 } else { keys.matches('\r').count() };
        self.await_prompt(shown, lines)
    }

    /// Waits until exactly these commands are recorded, each with its status.
    pub fn await_commands(&self, commands: &[(Option<i64>, String)], title: &str) {
        let mut wanted = commands.to_vec();
        wanted.sort();
        let deadline = Instant::now() + PATIENCE;
        loop {
            let summary = |event: &Value| {
                (event["metadata"]["exit"].as_i64(), event["text"].as_str().unwrap().to_owned())
            };
            let mut found = Vec::from_iter(self.commands().iter().map(summary));
            found.sort();
            if found == wanted || Instant::now() > deadline {
                return assert_eq!(found, wanted, "{title}, with {}", self.start_up);
            }
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    /// The numbers of the shell's open descriptors, where the system tells them. A shell opens some for a moment.
    pub fn descriptors(&self) -> String {
        let look = |_| {
            std::thread::sleep(Duration::from_millis(10));
            let open = std::fs::read_dir(format!("/proc/{}/fd", self.shell.0.id())).into_iter().flatten();
            Vec::from_iter(open.map(|entry| entry.unwrap().file_name()))
        };
        format!("{:?}", (0..10).map(look).min_by_key(Vec::len))
    }

    /// Types `exit`, and waits until no process holds the terminal.
    pub fn exit(&mut self) {
        self.begin("exit");
        let end = std::iter::repeat_with(|| self.screen.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "with {}", self.start_up);
        self.shell.wait();
    }

    /// Checks the status and text of all that was recorded, and returns it in time order.
    #[track_caller]
    pub fn expect(&self, commands: &[(i64, &str)]) -> Vec<Value> {
        let mut events = eventually(&format!("{commands:?} with {}", self.start_up), || {
            let events = self.commands();
            let has_last = events.iter().any(|event| event["text"] == commands[commands.len() - 1].1);
            let have_ended = events.iter().all(|event| event["metadata"]["exit"].is_i64());
            (has_last && have_ended && events.len() >= commands.len()).then_some(events)
        });
        events.sort_by_key(|event| event["timestamp"].to_string());
        let found = events
            .iter()
            .map(|event| (event["metadata"]["exit"].as_i64().unwrap(), event["text"].as_str().unwrap()));
        // Some shells leave the dating to the hook, and two hooks can overtake each other.
        let [mut found, mut wanted] = [Vec::from_iter(found), commands.to_vec()];
        found.sort_unstable();
        wanted.sort_unstable();
        assert_eq!(found, wanted, "{}", self.start_up);
        events
    }

    /// The last version of each recorded command.
    pub fn commands(&self) -> Vec<Value> {
        let versions =
            self.sandbox.events_of("command").into_iter().map(|event| (event["id"].to_string(), event));
        BTreeMap::from_iter(versions).into_values().collect()
    }

    /// Types a command, and does not wait for its end.
    pub fn begin(&mut self, command: &str) {
        self.keyboard.write_all(format!("{command}\r").as_bytes()).unwrap();
    }

    /// Tells the shell what closing its terminal would.
    pub fn hang_up(&self) {
        self.shell.signal(rustix::process::Signal::HUP);
    }

    fn more(&self, shown: &str) -> String {
        let more = self.screen.recv_timeout(PATIENCE);
        more.unwrap_or_else(|_| panic!("nothing more after {shown:?} with {}", self.start_up))
    }

    fn await_prompt(&mut self, mut shown: String, lines: usize) -> String {
        let has_prompt = |shown: &str| {
            let after = shown.splitn(lines + 1, '\n').nth(lines).and_then(|rest| rest.split_once("READY"));
            after.is_some_and(|(_, rest)| rest.contains(self.ready))
        };
        while !has_prompt(&shown) {
            shown += &self.more(&shown);
        }
        // Keys that come while a line editor is still asking its questions are lost.
        while let Ok(more) = self.screen.recv_timeout(self.settling) {
            shown += &more;
        }
        plain(&shown)
    }
}

fn plain(shown: &str) -> String {
    anstream::adapter::strip_str(shown).to_string()
}

/// Passes on what the shell prints, and answers its queries.
fn watch(mut terminal: File) -> Receiver<String> {
    let (show, screen) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = [0; 8192];
        while let Ok(length @ 1..) = terminal.read(&mut bytes) {
            let text = String::from_utf8_lossy(&bytes[..length]).into_owned();
            for (query, answer) in QUERIES {
                let _ = terminal.write_all(answer.repeat(text.matches(query).count()).as_bytes());
            }
            let _ = show.send(text);
        }
    });
    screen
}
