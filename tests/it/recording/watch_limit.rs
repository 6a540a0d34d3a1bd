//! More folders than inotify watches. Each test has a user namespace, in which it sets the limits.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{RECORDER, Running, Sandbox, eventually};

const LIMIT: usize = 200;
/// Stands for an editor: watches as many folders as it is told to, and fails if it cannot.
const EDITOR: &str = "
import ctypes, os, sys, tempfile, time
libc = ctypes.CDLL(None)
inotify = libc.inotify_init()
for _ in range(int(sys.argv[1])):
    assert libc.inotify_add_watch(inotify, os.fsencode(tempfile.mkdtemp(dir='.')), 2) >= 0
if sys.argv[2] == 'hidden':
    libc.prctl(4, 0)
print(flush=True)
time.sleep(600)";

struct Namespace {
    keeper: Running,
    home: Sandbox,
}

impl Namespace {
    fn new(instances: usize) -> Self {
        let home = Sandbox::new();
        home.settings(json!({"watchRoots": ["~/code"], "fileDebounceMs": 50, "gitScanIntervalMs": 50}));
        let script = format!(
            "cd /proc/sys/user; echo {LIMIT} > max_inotify_watches; echo {instances} > max_inotify_instances
            touch ~/limited; exec sleep 600"
        );
        let keeper = Running::spawn(home.command("unshare").args(["-Ur", "sh", "-ec", &script]));
        eventually("the limits", || home.path("limited").exists().then_some(()));
        Self { keeper, home }
    }

    /// A checkout of fifty folders, which was last worked in some days ago.
    fn checkout(&self, name: &str, days_ago: i64) {
        (0..49).for_each(|n| drop(self.home.write(&format!("code/{name}/{n}/file"), "")));
        let date = format!("{} +0000", crate::support::minutes_ago(days_ago * 24 * 60).as_second());
        let mut shell = self.home.command("sh");
        shell.current_dir(self.home.path(&format!("code/{name}"))).env("GIT_COMMITTER_DATE", date);
        Sandbox::stdout(shell.args(["-ec", "git init -q; git add .; git commit -qm First"]));
    }

    fn command(&self) -> Command {
        let mut command = self.home.command("nsenter");
        command.args(["--preserve-credentials", "-U", "-t", &self.keeper.0.id().to_string()]);
        command
    }

    /// Without capabilities, as a user's daemon is, it cannot look into a process that hides.
    fn daemon(&self) -> Running {
        self.home.watch_with(self.command().args(["setpriv", "--bounding-set=-all", RECORDER, "daemon"]))
    }

    #[track_caller]
    fn editor(&self, watches: usize, manner: &str) -> Running {
        let mut command = self.command();
        command.args([
            "setpriv",
            "--bounding-set=-all",
            "python3",
            "-c",
            EDITOR,
            &watches.to_string(),
            manner,
        ]);
        let mut editor = Running::spawn(command.stdout(std::process::Stdio::piped()));
        let ready = std::io::Read::read_exact(editor.0.stdout.as_mut().unwrap(), &mut [0]);
        assert!(ready.is_ok(), "the editor did not get {watches} watches");
        editor
    }

    /// Edits a file until that is recorded, and returns how.
    #[track_caller]
    fn await_edit(&self, file: &str) -> serde_json::Value {
        eventually(file, || {
            let path = self.home.write(file, "edited");
            std::thread::sleep(std::time::Duration::from_millis(200));
            let edit = self.home.events_of("file_change").into_iter().find(|it| it["path"] == json!(path))?;
            Some(edit["metadata"]["change"].clone())
        })
    }
}

#[test]
#[ignore = "needs unprivileged user namespaces"]
fn the_busiest_checkouts_get_our_half_in_a_namespace() {
    let namespace = Namespace::new(128);
    let home = &namespace.home;
    for (name, days_ago) in [("a-old", 30), ("busy", 1), ("oldest", 60), ("z-old", 40)] {
        namespace.checkout(name, days_ago);
    }
    let daemon = namespace.daemon();
    home.await_health("files", "failing", "part of ~/code/a-old, ~/code/oldest, ~/code/z-old");
    let doctor = home.doctor();
    assert!(doctor.contains("~/code/oldest"), "{doctor}");
    assert!(daemon.watches() <= LIMIT / 2);
    drop(namespace.editor(LIMIT / 2, "seen"));
    assert_eq!(namespace.await_edit("code/busy/9/file"), "modified");

    home.write("code/oldest/9/made-unwatched", "");
    home.commit(&home.path("code/oldest"), "news", "Back here");
    home.await_event("git_commit", |event| event["text"] == "Back here");
    eventually("the watches to move", || {
        let detail = home.json(&["status"])["sources"]["files"]["detail"].to_string();
        (!detail.contains("oldest")).then_some(())
    });
    assert_eq!(namespace.await_edit("code/oldest/9/made-unwatched"), "modified");

    for name in ["a-old", "busy", "z-old"] {
        fs::rename(home.path(&format!("code/{name}")), home.path(name)).unwrap();
    }
    home.await_health("files", "ok", "watching 51 folders");
}

#[test]
#[ignore = "needs unprivileged user namespaces"]
fn what_others_hold_or_have_freed_stays_theirs_in_a_namespace() {
    for manner in ["seen", "hidden"] {
        let namespace = Namespace::new(128);
        ["a", "b"].iter().for_each(|name| namespace.checkout(name, 1));
        let editor = namespace.editor(140, manner);
        let daemon = namespace.daemon();
        assert!((20..=32).contains(&daemon.watches()), "{manner}: {}", daemon.watches());
        drop(editor);
        // The new name shows only after the watches have been counted again.
        fs::rename(namespace.home.path("code/a"), namespace.home.path("code/renamed")).unwrap();
        namespace.home.await_health("files", "failing", "renamed");
        namespace.editor(140 + 28, manner);
    }
}

#[test]
#[ignore = "needs unprivileged user namespaces"]
fn we_give_way_to_a_later_editor_and_take_one_scarce_instance_in_a_namespace() {
    let namespace = Namespace::new(3);
    namespace.checkout("app", 1);
    let daemon = namespace.daemon();
    namespace.home.await_health("files", "ok", "watching 51 folders");
    let _editor = namespace.editor(140, "seen");
    eventually("watches to be given back", || (daemon.watches() <= 30).then_some(()));
    namespace.editor(30, "seen");
}
