//! A scratch home, and programs run inside it with a cleared environment.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use serde_json::Value;

use super::{Client, RECORDER, eventually};

pub struct Sandbox {
    pub home: PathBuf,
    /// The `TZ` of every program started from now on.
    pub zone: &'static str,
    _folder: tempfile::TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("home-").tempdir().unwrap();
        let sandbox =
            Self { home: dunce::canonicalize(folder.path()).unwrap(), zone: "UTC", _folder: folder };
        sandbox.write(
            ".gitconfig",
            "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
        );
        sandbox
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        relative.split('/').fold(self.home.clone(), |path, part| path.join(part))
    }

    pub fn data_dir(&self) -> PathBuf {
        self.path(".office-recorder")
    }

    /// Writes a file below the home, with its folders.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn settings(&self, settings: Value) {
        self.write(".office-recorder/office-recorder.config.json", settings.to_string());
    }

    /// Any program, in the scratch home.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.home).stdin(Stdio::null());
        command.envs(["PATH", "SystemRoot"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", &self.home).env("USERPROFILE", &self.home);
        command.env("TZ", self.zone).env("LANG", "C.UTF-8").env("GIT_CONFIG_NOSYSTEM", "1");
        // Without this the daemon would look for logind on the machine's own system bus.
        command.env("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={}", self.path("no-bus").display()));
        command
    }

    pub fn recorder(&self, args: &[&str]) -> Command {
        let mut command = self.command(RECORDER);
        command.args(args);
        command
    }

    /// The standard output of an `office-recorder` command that must succeed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        Self::stdout(&mut self.recorder(args))
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&Self::stdout(self.recorder(args).arg("--json"))).unwrap()
    }

    /// What `doctor` prints, whatever it finds.
    pub fn doctor(&self) -> String {
        String::from_utf8(self.recorder(&["doctor"]).output().unwrap().stdout).unwrap()
    }

    /// The standard error of an `office-recorder` command that must fail.
    #[track_caller]
    pub fn fail(&self, args: &[&str]) -> String {
        let output = self.recorder(args).output().unwrap();
        assert!(!output.status.success(), "{args:?} succeeded: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    pub fn stdout(command: &mut Command) -> String {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        assert!(output.status.success(), "{command:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn mcp(&self) -> Client {
        Client::connect(&mut self.recorder(&["mcp"]))
    }

    #[track_caller]
    pub fn git(&self, repository: &Path, args: &[&str]) -> String {
        Self::stdout(self.command("git").current_dir(repository).args(args)).trim_end().to_owned()
    }

    /// A new repository with one commit.
    pub fn repository(&self, relative: &str) -> PathBuf {
        let root = self.path(relative);
        fs::create_dir_all(&root).unwrap();
        self.git(&root, &["init", "-q"]);
        self.commit(&root, "README.md", &format!("Start {relative}"));
        root
    }

    /// Commits `subject`, which is also the new content of `file`.
    pub fn commit(&self, repository: &Path, file: &str, subject: &str) {
        fs::write(repository.join(file), subject).unwrap();
        self.git(repository, &["add", file]);
        self.git(repository, &["commit", "-q", "-m", subject]);
    }

    /// Appends events to their day files, as another writer would.
    pub fn store(&self, events: impl IntoIterator<Item = Value>) {
        Self::store_in(&self.data_dir(), events);
    }

    pub fn store_in(data_dir: &Path, events: impl IntoIterator<Item = Value>) {
        let mut days = std::collections::BTreeMap::<String, String>::new();
        for event in events {
            let time: jiff::Timestamp = event["timestamp"].as_str().unwrap().parse().unwrap();
            *days.entry(time.strftime("events/%F.jsonl").to_string()).or_default() += &format!("{event}\n");
        }
        fs::create_dir_all(data_dir.join("events")).unwrap();
        for (name, lines) in days {
            let mut file = fs::File::options().create(true).append(true).open(data_dir.join(name)).unwrap();
            file.write_all(lines.as_bytes()).unwrap();
        }
    }

    /// Every whole event in the day files, in file order, read without the product.
    pub fn events(&self) -> Vec<Value> {
        let folder = fs::read_dir(self.data_dir().join("events")).into_iter().flatten();
        let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
        files.sort();
        let bytes: Vec<_> = files.iter().map(|file| fs::read(file).unwrap_or_default()).collect();
        let lines = bytes.iter().flat_map(|day| day.split(|&byte| byte == b'\n'));
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    pub fn events_of(&self, kind: &str) -> Vec<Value> {
        self.events().into_iter().filter(|event| event["type"] == kind).collect()
    }

    /// Waits for an event of this type that `wanted` accepts.
    #[track_caller]
    pub fn await_event(&self, kind: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        eventually(kind, || self.events_of(kind).into_iter().find(&wanted))
    }
}

/// A child process that ends with the test.
pub struct Running(pub Child);

impl Running {
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }

    /// How many inotify watches it holds.
    #[cfg(target_os = "linux")]
    pub fn watches(&self) -> usize {
        let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", self.0.id())).unwrap().flatten();
        descriptors
            .map(|entry| fs::read_to_string(entry.path()).unwrap_or_default().matches("inotify wd:").count())
            .sum()
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the process to exit", || self.0.try_wait().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
