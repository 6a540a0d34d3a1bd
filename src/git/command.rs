//! Runs `git` so that it leaves the repository as it is, and so that the repository, which may be a stranger's,
//! cannot run its own commands or hang us.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::Checkout;
use super::settings::{self, GitSettings};
use crate::text::one_line;

const MAX_OUTPUT_BYTES: u64 = 512 << 20;
const MAX_COMPLAINT_BYTES: u64 = 4096;
const QUICK_ANSWER: Duration = Duration::from_secs(10);
const LIST_SETTINGS: [&str; 3] = ["config", "--list", "-z"];

/// These would give Git the repository or the settings of whoever started us, as inside a Git hook.
const INHERITED: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
];
/// Through these, or their settings, other tools log or react to each Git command of the user's.
const TRACES: [&str; 3] = ["GIT_TRACE2", "GIT_TRACE2_EVENT", "GIT_TRACE2_PERF"];

/// Git in one checkout. All its commands share one deadline.
pub struct Git<'a> {
    pub checkout: &'a Checkout,
    deadline: Instant,
    overrides: Vec<(String, &'static str)>,
}

impl<'a> Git<'a> {
    pub fn new(checkout: &'a Checkout, time: Duration) -> Self {
        let overrides = [
            ("core.fsmonitor", ""),
            ("core.hooksPath", "/dev/null"),
            ("log.showSignature", "false"),
            ("i18n.logOutputEncoding", "UTF-8"),
            ("color.ui", "false"),
        ];
        Self {
            checkout,
            deadline: Instant::now() + time,
            overrides: overrides.map(|(key, value)| (key.to_owned(), value)).into(),
        }
    }

    /// Gives a setting this value in later commands, whatever Git's files say.
    pub(super) fn overrule(&mut self, key: String, value: &'static str) {
        self.overrides.push((key, value));
    }

    pub(super) fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub(super) fn has_time_left(&self) -> bool {
        Instant::now() < self.deadline
    }

    /// The settings from all of Git's files, in the order in which it reads them.
    pub(super) fn settings(&self) -> Result<GitSettings> {
        Ok(settings::parse_listing(&self.run(&LIST_SETTINGS, "")?))
    }

    /// The one line that a command prints.
    pub fn line(&self, args: &[&str]) -> Result<String> {
        Ok(self.run(args, "")?.trim_end().to_owned())
    }

    pub fn run(&self, args: &[&str], input: &str) -> Result<String> {
        let root = &self.checkout.root;
        let mut command = git();
        // `--work-tree` overrules a `core.worktree` that leads elsewhere.
        command.current_dir(root).args(["--no-optional-locks", "--literal-pathspecs", "--work-tree=."]);
        command.env("GIT_CEILING_DIRECTORIES", root.parent().unwrap_or(root));
        // A partial clone would fetch missing objects, with a program of its own choice.
        command.envs([
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", "none"),
            ("GIT_TERMINAL_PROMPT", "0"),
        ]);
        command.env("GIT_CONFIG_COUNT", self.overrides.len().to_string());
        for (index, (key, value)) in self.overrides.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        let scratch = self.scratch_objects().context("cannot make a temporary folder for Git")?;
        command.envs(scratch.iter().map(|folder| ("GIT_OBJECT_DIRECTORY", folder.path())));
        output(command.args(args), input, self.time_left()).with_context(|| format!("git {} failed", args[0]))
    }

    /// In a sparse checkout Git may store trees just to read the index. They go to this folder, through which Git
    /// still finds the repository's own objects.
    fn scratch_objects(&self) -> std::io::Result<Option<TempDir>> {
        if !self.checkout.git_dir.join("info/sparse-checkout").exists() {
            return Ok(None);
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("office-recorder-").tempdir()?;
        let objects = std::path::absolute(self.checkout.common_dir.join("objects"))?;
        std::fs::create_dir(folder.path().join("info"))?;
        std::fs::write(folder.path().join("info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        Ok(Some(folder))
    }
}

/// What `git --version` prints. A version that is too old is an error.
pub fn version() -> Result<String> {
    Ok(output(git().arg("--version"), "", QUICK_ANSWER)?.trim().to_owned())
}

/// The settings that hold in a folder, which need not be in a repository.
pub(super) fn settings_in(folder: &Path) -> Result<GitSettings> {
    let listing = output(git().current_dir(folder).args(LIST_SETTINGS), "", QUICK_ANSWER)?;
    Ok(settings::parse_listing(&listing))
}

fn git() -> Command {
    let mut command = Command::new("git");
    for name in INHERITED {
        command.env_remove(name);
    }
    command.envs(TRACES.map(|name| (name, "0")));
    if let Some(path) = crate::paths::wider_search_path() {
        command.env("PATH", path);
    }
    // A Git older than 2.31 would ignore the overrides in the environment. It rejects this flag, which is as old.
    command.env("LC_ALL", "C").arg("--config-env=office-recorder.locale=LC_ALL");
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}

fn output(command: &mut Command, input: &str, time: Duration) -> Result<String> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot run git; is it installed?")?;
    let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped");
    };
    let (done, finished) = mpsc::channel();
    // Any of the three pipes may fill while Git waits for another, so each has a thread.
    if input.is_empty() {
        drop(stdin);
    } else {
        let input = input.to_owned();
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    }
    let complaints = std::thread::spawn(move || {
        let mut last = Vec::new();
        let _ = stderr.by_ref().take(MAX_COMPLAINT_BYTES).read_to_end(&mut last);
        let _ = std::io::copy(&mut stderr, &mut std::io::sink());
        last
    });
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        done.send(stdout.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).map(|_| bytes))
    });
    let Ok(bytes) = finished.recv_timeout(time) else {
        let _ = child.kill();
        child.wait()?;
        bail!("it did not answer in time");
    };
    if !child.wait()?.success() {
        let complaints = complaints.join().unwrap_or_default();
        ensure!(!complaints.starts_with(b"unknown option: --config-env"), "Git 2.31 or later is needed");
        bail!("{}", one_line(&String::from_utf8_lossy(&complaints), 300));
    }
    Ok(String::from_utf8(bytes?)
        .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()))
}
