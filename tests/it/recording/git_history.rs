//! Whose commits are recorded, which of them still stand, and what a pause keeps out.

mod bodies;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::git::{caught_up, subjects};
use crate::support::{Running, Sandbox, eventually};

struct Repository {
    home: Sandbox,
    root: PathBuf,
}

impl Repository {
    fn new() -> Self {
        let home = Sandbox::new();
        Self { root: home.repository("code/app"), home }
    }

    /// Runs Git once for each line, split at spaces.
    fn git(&self, lines: &[&str]) {
        for line in lines {
            self.home.git(&self.root, &line.split(' ').collect::<Vec<_>>());
        }
    }

    fn commit(&self, subject: &str) {
        self.home.commit(&self.root, &subject.to_lowercase(), subject);
    }

    fn commit_with(&self, subject: &str, variable: &str, value: &str) {
        let mut git = self.home.command("git");
        Sandbox::stdout(git.current_dir(&self.root).env(variable, value).args([
            "commit",
            "--allow-empty",
            "-m",
            subject,
        ]));
    }

    fn watch(&self) -> Running {
        let daemon = self.home.watch(json!({}));
        caught_up(&self.home, &self.root);
        daemon
    }

    fn commits(&self) -> Vec<Value> {
        self.home.json(&["recent", "--type", "git_commit", "--limit", "100"])["events"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Waits until the commits after the first are these, with `-` before a dropped one.
    #[track_caller]
    fn await_commits(&self, wanted: &[&str]) {
        let mut shown = Vec::new();
        eventually(&format!("{wanted:?}"), || {
            let mark = |commit: &Value| if commit["metadata"]["dropped"] == true { "-" } else { "" };
            let line = |commit: &Value| format!("{}{}", mark(commit), commit["text"].as_str().unwrap());
            let mut lines: Vec<_> =
                self.commits().iter().map(line).filter(|line| !line.starts_with("Start")).collect();
            lines.sort();
            if lines != shown {
                println!("{lines:?}");
                shown = lines;
            }
            (shown == wanted).then_some(())
        });
    }
}

#[test]
fn a_mailmap_and_the_setting_add_addresses() {
    let app = Repository::new();
    for (subject, email) in
        [("Old", "OLD@example.com"), ("Listed", "me@example.org"), ("Theirs", "x@example.com")]
    {
        app.commit_with(subject, "GIT_AUTHOR_EMAIL", email);
    }
    let _daemon = app.home.watch(json!({"gitEmails": ["Me@example.org"]}));
    app.await_commits(&["Listed"]);
    app.home.write("code/app/.mailmap", "\u{feff}Dev <dev@example.com> <old@example.com>\r\n\r\n");
    app.await_commits(&["Listed", "Old"]);
}

#[test]
fn a_branch_that_was_squashed_and_deleted_while_stopped_is_caught_up_and_stands() {
    let app = Repository::new();
    let _daemon = app.watch();
    app.home.run(&["stop"]);
    app.git(&["checkout -qb topic"]);
    app.commit("One");
    app.commit("Typo");
    app.git(&["commit -q --amend -m Two", "checkout -q main", "merge -q --squash topic"]);
    app.commit_with("Squashed", "GIT_AUTHOR_EMAIL", "bot@example.com");
    app.git(&["branch -qD topic"]);
    let _daemon = app.watch();
    app.await_commits(&["-Typo", "One", "Two"]);
    assert!(app.commits().iter().any(|commit| commit["text"] == "One" && commit["branch"] == "topic"));
}

#[test]
fn the_commit_of_a_worktree_that_is_gone_is_recorded_while_any_branch_holds_it() {
    let app = Repository::new();
    app.git(&["init -q --bare ../../remote.git", "remote add origin ../../remote.git"]);
    drop(app.watch());
    for (branch, afterwards) in [
        ("kept", &[][..]),
        ("merged", &["merge -q merged", "branch -D merged"]),
        ("pushed", &["push -q origin pushed", "branch -D pushed"]),
    ] {
        app.git(&[&format!("worktree add -q -b {branch} ../brief")]);
        app.home.commit(&app.home.path("code/brief"), branch, branch);
        app.git(&["worktree remove ../brief"]);
        app.git(afterwards);
    }
    let _daemon = app.watch();
    app.await_commits(&["kept", "merged", "pushed"]);
    assert_eq!(app.stored("pushed")["branch"], "pushed");
}

#[test]
fn a_worktree_that_is_made_committed_in_and_removed_at_once_leaves_its_commits() {
    let app = Repository::new();
    let _daemon = app.watch();
    let script = "git worktree add -q -b brief ../brief && cd ../brief && echo 1 >a && git add a && git commit -qm One \
        && echo 2 >a && git stash -q && git stash drop -q && git commit -q --allow-empty -m Two && cd ../app \
        && git worktree remove ../brief && git branch -qD brief";
    Sandbox::stdout(app.home.command("sh").args(["-c", script]).current_dir(&app.root));
    app.await_commits(&["One", "Two"]);
    assert_eq!(app.stored("One")["metadata"]["files"], json!(["a"]));
    assert_eq!(app.stored("Two")["project"], "app");
}

#[test]
#[cfg(unix)]
fn a_worktree_that_goes_at_once_loses_what_it_had_amended_or_reset_and_nothing_else() {
    use rustix::process::Signal;
    let app = Repository::new();
    let daemon = app.watch();
    // The daemon is suspended, so that it reads no reflog however slow the script is.
    daemon.signal(Signal::STOP);
    let script = "set -e; git worktree add -q -b brief ../brief; cd ../brief
        commit() { sleep 0.05; git commit -q --allow-empty \"$@\"; }
        commit -m Typo; commit --amend -m Merged; git -C ../app merge -q brief
        commit -m Wrong; commit -m Worse; git reset -q HEAD~2; commit -m Kept
        cd ../app; git worktree remove ../brief; git branch -qD brief; commit -m Next";
    Sandbox::stdout(app.home.command("sh").args(["-c", script]).current_dir(&app.root));
    daemon.signal(Signal::CONT);
    app.await_commits(&["Kept", "Merged", "Next"]);
}

#[test]
#[cfg(unix)]
fn a_worktree_that_goes_at_once_keeps_its_commits_whatever_the_main_checkout_does_next() {
    use rustix::process::Signal;
    for next in [
        "git -c core.editor='echo Next >' revert -e main",
        "git merge --no-ff -m Next side",
        "git merge --squash brief && git commit -qm Next",
    ] {
        let app = Repository::new();
        app.home.commit(&app.root, "base", "Base");
        app.git(&["checkout -q -b side", "commit -q --allow-empty -m Side", "checkout -q main"]);
        let daemon = app.watch();
        app.await_commits(&["Base", "Side"]);
        daemon.signal(Signal::STOP);
        let script = format!(
            "set -e; git worktree add -q -b brief ../brief; cd ../brief
            for name in One Two; do echo >$name; git add $name; git commit -qm $name; sleep 0.05; done
            cd ../app; git worktree remove ../brief; {next}; git branch -qD brief"
        );
        Sandbox::stdout(app.home.command("sh").args(["-c", &script]).current_dir(&app.root));
        daemon.signal(Signal::CONT);
        app.await_commits(&["Base", "Next", "One", "Side", "Two"]);
    }
}

#[test]
fn what_an_excluded_worktree_reverts_merges_or_rebases_is_not_imported() {
    let app = Repository::new();
    app.home.settings(json!({"exclude": {"paths": ["~/code/secret"]}}));
    app.git(&["worktree add -q -b secret ../secret"]);
    app.home.commit(&app.home.path("code/secret"), "plan", "Plan");
    app.home.commit(&app.root, "open", "Open");
    app.git(&["-C ../secret rebase -q main", "-C ../secret revert --no-edit HEAD"]);
    app.home.commit(&app.root, "then", "Then");
    app.git(&["-C ../secret merge -q -m Merged main"]);
    app.home.run(&["import", "git", app.root.to_str().unwrap()]);
    app.await_commits(&["Open", "Then"]);
}

#[test]
fn a_commit_that_an_excluded_worktree_only_takes_over_is_imported() {
    let app = Repository::new();
    app.home.settings(json!({"exclude": {"paths": ["~/code/secret"]}}));
    app.git(&["worktree add -q -b secret ../secret", "checkout -q -b topic"]);
    app.home.commit(&app.root, "topic", "Topic");
    app.git(&["-C ../secret cherry-pick --ff topic", "checkout -q main"]);
    app.home.commit(&app.root, "open", "Open");
    app.git(&["-C ../secret rebase -q main"]);
    app.home.run(&["import", "git", app.root.to_str().unwrap()]);
    app.await_commits(&["Open", "Topic"]);
}

#[test]
#[cfg(unix)]
fn what_an_excluded_worktree_commits_during_a_scan_is_not_recorded() {
    use std::os::unix::fs::PermissionsExt;

    let app = Repository::new();
    app.home.settings(json!({"exclude": {"paths": ["~/code/secret"]}}));
    app.git(&["worktree add -q -b secret ../secret"]);
    app.commit("Open");
    let script = "#!/bin/sh\nPATH=${PATH#*:}\ngit -C ~/code/secret commit -q --allow-empty -m Unseen\nexec git \"$@\"\n";
    let busy_git = app.home.write("bin/git", script);
    std::fs::set_permissions(busy_git, std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", app.home.path("bin").display(), std::env::var("PATH").unwrap());
    Sandbox::stdout(app.home.recorder(&["import", "git", app.root.to_str().unwrap()]).env("PATH", path));
    assert!(app.home.git(&app.root, &["log", "secret"]).contains("Unseen"));
    assert_eq!(app.home.files_holding("Unseen"), [] as [PathBuf; 0]);
    app.await_commits(&["Open"]);
}

#[test]
fn the_commits_of_an_excluded_worktree_are_not_recorded_while_it_is_there_or_when_it_goes() {
    let app = Repository::new();
    let _daemon = app.home.watch(json!({"exclude": {"paths": ["~/code/secret"]}}));
    caught_up(&app.home, &app.root);
    app.git(&[
        "worktree add -q -b secret ../secret",
        "-C ../secret commit -q --allow-empty -m Branch",
        "-C ../secret checkout -q --detach",
        "-C ../secret commit -q --allow-empty -m Detached",
    ]);
    app.home.run(&["import", "git", app.root.to_str().unwrap()]);
    app.commit("Open");
    app.await_commits(&["Open"]);
    app.git(&["worktree remove ../secret"]);
    app.commit("Then");
    app.await_commits(&["Open", "Then"]);
}

#[test]
fn a_worktree_brings_in_nothing_that_it_had_dropped_and_no_script_s_snapshot_or_probe() {
    let app = Repository::new();
    let _daemon = app.watch();
    app.git(&["commit-tree main^{tree} -p main -m Snapshot", "worktree add -q -b topic ../topic"]);
    eventually("the new worktree", || {
        app.home.events().iter().any(|event| event["branch"] == "topic").then_some(())
    });
    app.home.commit(&app.home.path("code/topic"), "a", "Typo");
    app.await_commits(&["Typo"]);
    app.git(&["-C ../topic commit -q --amend -m Right"]);
    app.await_commits(&["-Typo", "Right"]);
    app.git(&[
        "commit-tree topic^{tree} -p main -m Probe",
        "-C ../topic commit -q --allow-empty -m Last",
        "worktree remove ../topic",
        "branch -qD topic",
    ]);
    app.await_commits(&["-Typo", "Last", "Right"]);
    app.commit("After");
    app.await_commits(&["-Typo", "After", "Last", "Right"]);
}

fn only_what_stands_is_unmarked(app: &Repository) {
    let _daemon = app.watch();
    app.commit("Keep");
    app.commit("Typo");
    app.await_commits(&["Keep", "Typo"]);
    app.git(&["commit -q --amend -m Reworded"]);
    app.await_commits(&["-Typo", "Keep", "Reworded"]);
    app.git(&["reset -q --hard HEAD~1"]);
    app.await_commits(&["-Reworded", "-Typo", "Keep"]);
    app.git(&["reset -q --hard ORIG_HEAD"]);
    app.await_commits(&["-Typo", "Keep", "Reworded"]);

    // Made on the wrong branch, and moved to the right one.
    app.git(&["checkout -qb right HEAD~2", "cherry-pick main", "checkout -q main", "reset -q --hard HEAD~1"]);
    app.home.write("code/app/more", "");
    app.git(&["add more", "commit -q --amend --no-edit"]);
    let head = caught_up(&app.home, &app.root)["metadata"]["head"].clone();
    app.await_commits(&["-Typo", "Keep", "Reworded"]);
    let kept = app.commits().into_iter().find(|commit| commit["text"] == "Keep").unwrap();
    assert_eq!(kept["metadata"], json!({"head": head, "files": ["keep", "more"]}));
}

#[test]
fn amends_and_resets_mark_what_they_drop() {
    only_what_stands_is_unmarked(&Repository::new());
}

#[test]
fn the_same_holds_without_reflogs() {
    let app = Repository::new();
    app.git(&["config core.logAllRefUpdates false"]);
    std::fs::remove_dir_all(app.root.join(".git/logs")).unwrap();
    only_what_stands_is_unmarked(&app);
}

#[test]
#[ignore = "needs Git 2.46 or later"]
fn slow_the_same_holds_with_a_reftable() {
    let app = Repository::new();
    std::fs::remove_dir_all(app.root.join(".git/logs")).unwrap();
    app.git(&["refs migrate --ref-format=reftable"]);
    only_what_stands_is_unmarked(&app);
}

#[test]
fn a_rebase_drops_only_what_it_squashes() {
    let app = Repository::new();
    let _daemon = app.watch();
    app.commit("One");
    app.commit("Two");
    app.home.write("code/app/one", "better");
    app.git(&["commit -qa --fixup HEAD~1"]);
    app.await_commits(&["One", "Two", "fixup! One"]);
    app.git(&["-c sequence.editor=true rebase -qi --autosquash HEAD~3"]);
    app.await_commits(&["-fixup! One", "One", "Two"]);
}

#[test]
fn after_any_rewrites_the_unmarked_commits_are_those_on_a_branch() {
    for seed in 0..4_u64 {
        let app = Repository::new();
        app.git(&["branch side"]);
        let mut daemon = Some(app.watch());
        for step in 0..24_u64 {
            let random = twox_hash::XxHash3_64::oneshot_with_seed(seed, &step.to_le_bytes());
            let log = app.home.git(&app.root, &["log", "--format=%s"]);
            let is_past_start = log.lines().count() > 1;
            let other = if app.home.git(&app.root, &["branch", "--show-current"]) == "main" {
                "side"
            } else {
                "main"
            };
            match random % 10 {
                0 if is_past_start => app.git(&[&format!("commit -q --amend -m Reworded{step}")]),
                1 if is_past_start => app.git(&["reset -q --hard HEAD~1"]),
                2 => app.git(&[&format!("checkout -q {other}")]),
                3 => app.git(&[&format!("rebase -q {other}")]),
                4 => app.git(&[&format!("reset -q --hard {other}")]),
                5 if daemon.take().is_none() => daemon = Some(app.watch()),
                6 if daemon.is_some() => drop(caught_up(&app.home, &app.root)),
                _ => app.commit(&format!("Change{step}")),
            }
        }
        let _daemon = daemon.unwrap_or_else(|| app.watch());
        let log = app.home.git(&app.root, &["log", "--branches", "--format=%s"]);
        let wanted: BTreeSet<_> = log.lines().map(String::from).collect();
        eventually(&format!("seed {seed} to give {wanted:?}"), || {
            let standing = app.commits().into_iter().filter(|commit| commit["metadata"]["dropped"] != true);
            let found: BTreeSet<_> =
                standing.map(|commit| commit["text"].as_str().unwrap().to_owned()).collect();
            (found == wanted).then_some(())
        });
    }
}

#[test]
fn wrong_dates_hide_nothing_else() {
    let app = Repository::new();
    for number in 0..25 {
        app.commit_with(&format!("Start {number}"), "GIT_AUTHOR_DATE", "2001-01-01T00:00:00Z");
    }
    app.commit("Behind");
    app.commit_with("Old", "GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z");
    let _daemon = app.watch();
    app.await_commits(&["Behind", "Old"]);
    assert!(app.commits().iter().any(|commit| commit["metadata"]["files"] == json!(["behind"])));
    app.commit_with("Ahead", "GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z");
    caught_up(&app.home, &app.root);
    app.git(&["checkout -qb later"]);
    app.home.await_event("git_action", |event| event["branch"] == "later");
    app.await_commits(&["Ahead", "Behind", "Old"]);
}

#[test]
fn a_broken_index_costs_only_that_worktrees_state() {
    let app = Repository::new();
    app.git(&["worktree add -q ../broken"]);
    app.home.commit(&app.home.path("code/broken"), "a", "There");
    app.home.write("code/app/.git/worktrees/broken/index", "noise");
    let _daemon = app.watch();
    app.commit("Here");
    app.await_commits(&["Here", "There"]);
    app.home.await_health("git", "failing", "broken");
}

#[test]
fn a_working_commit_without_subject_or_files_is_not_recorded() {
    let app = Repository::new();
    app.git(&["commit -q --allow-empty --allow-empty-message --message="]);
    let _daemon = app.watch();
    assert_eq!(subjects(&app.home), ["Start code/app"]);
}

#[test]
fn nothing_of_a_pause_arrives_afterwards() {
    let app = Repository::new();
    let _daemon = app.watch();
    app.commit("Before");
    app.await_commits(&["Before"]);
    app.home.run(&["pause"]);
    app.git(&["checkout -qb bluebird", "checkout -q main"]);
    app.commit("Bluebird");
    app.home.write("code/app/bluebird.txt", "");
    app.home.run(&["unpause"]);

    app.home.write("code/app/before", "edited");
    app.git(&["stash -q"]);
    app.commit("After");
    app.home.await_event("git_action", |event| event["text"] == "stash: WIP on main");
    caught_up(&app.home, &app.root);
    app.await_commits(&["After", "Before"]);
    for word in ["bluebird", "Bluebird"] {
        assert_eq!(app.home.files_holding(word), [] as [PathBuf; 0]);
    }
}

#[test]
fn a_bare_top_has_no_changes_and_a_shallow_start_no_files() {
    let home = Sandbox::new();
    let origin = home.repository("origin");
    home.commit(&origin, "a", "Second");
    let url = format!("file://{}", origin.display());
    home.git(&home.home, &["clone", "-q", "--bare", "--depth=1", &url, "code/app/.bare"]);
    home.write("code/app/.git", "gitdir: ./.bare\n");
    home.git(&home.path("code/app"), &["worktree", "add", "-q", "main"]);
    let _daemon = home.watch(json!({}));
    let main = home.path("code/app/main");
    caught_up(&home, &main);
    assert_eq!(home.events_of("git_commit")[0]["metadata"]["files"], json!([]));
    home.commit(&main, "b", "Third");
    caught_up(&home, &main);
    home.await_event("file_change", |event| event["path"] == json!(main.join("b")));
    assert_eq!(home.events_of("file_change").len(), 1);
    home.await_event("git_state", |state| state["worktree"] == json!(main));
    assert!(home.events_of("git_state").iter().all(|state| state["worktree"] == json!(main)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_name_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let app = Repository::new();
    let root = app.home.path("code").join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::rename(&app.root, &root).unwrap();
    let _daemon = app.home.watch(json!({}));
    app.home.commit(&root, "a", "Inside");
    assert_eq!(
        app.home.await_event("git_commit", |event| event["text"] == "Inside")["project"],
        "caf\u{fffd}"
    );
    assert_eq!(app.home.await_event("file_change", |_| true)["project"], "caf\u{fffd}");
}

#[test]
fn a_commit_needs_no_regular_scan_and_no_git_in_other_worktrees() {
    let app = Repository::new();
    let others: Vec<_> = (0..12).map(|number| app.home.path(&format!("elsewhere/{number}"))).collect();
    let add = |other: &Path| app.home.git(&app.root, &["worktree", "add", "-q", other.to_str().unwrap()]);
    others.iter().for_each(|other| drop(add(other)));
    app.home.settings(json!({"watchRoots": ["~/code"], "gitScanIntervalMs": 3_600_000}));
    let trace = app.home.path("trace");
    let _daemon = app.home.watch_with(app.home.recorder(&["daemon"]).env("GIT_TRACE", &trace));
    let runs_for_commit_in = |root: &Path, subject: &str| {
        let runs = || std::fs::read_to_string(&trace).unwrap().matches("built-in: git").count();
        let before = runs();
        app.home.commit(root, "a", subject);
        caught_up(&app.home, root);
        runs() - before
    };
    runs_for_commit_in(&app.root, "First");
    let runs = runs_for_commit_in(if cfg!(target_os = "linux") { &others[3] } else { &app.root }, "Second");
    assert!((1..=10).contains(&runs), "{runs}");
    app.await_commits(&["First", "Second"]);
}

impl Repository {
    fn explain(&self, subject: &str, body: &str) {
        self.home.git(&self.root, &["commit", "--allow-empty", "-m", subject, "-m", body]);
    }

    fn import(&self) {
        self.home.run(&["import", "git", self.root.to_str().unwrap()]);
    }

    fn stored(&self, subject: &str) -> Value {
        let [commit] = &Vec::from_iter(self.commits().into_iter().filter(|it| it["text"] == subject))[..]
        else {
            panic!("{subject} is not stored once")
        };
        commit.clone()
    }
}

#[test]
fn a_new_first_commit_doubles_nothing_at_the_next_import() {
    let app = Repository::new();
    app.commit("One");
    app.import();
    let mut rebase = app.home.command("git");
    rebase.current_dir(&app.root).env("GIT_COMMITTER_NAME", "Another");
    Sandbox::stdout(rebase.args(["rebase", "-q", "--root", "--force-rebase"]));
    app.import();
    assert_eq!(app.commits().len(), 2);
    assert_eq!(app.stored("One")["metadata"]["head"], app.home.git(&app.root, &["rev-parse", "HEAD"]).trim());
}

#[test]
fn two_projects_from_one_starter_each_keep_their_commit_of_one_second() {
    let Repository { home, root } = Repository::new();
    let second = crate::support::minutes_ago(1).to_string();
    for name in ["shop", "blog"] {
        let clone = home.path(&format!("code/{name}"));
        home.git(&root, &["clone", "-q", ".", clone.to_str().unwrap()]);
        home.git(&clone, &["remote", "set-url", "origin", &format!("https://example.com/ada/{name}.git")]);
        home.git(&clone, &["commit", "--allow-empty", "--date", &second, "-m", "Bump lodash", "-m", name]);
    }
    for _ in 0..2 {
        home.run(&["import", "git", "code"]);
        let found = home.json(&["search", "lodash"]);
        let projects = found["events"].as_array().unwrap().iter().map(|it| it["project"].as_str().unwrap());
        assert_eq!(Vec::from_iter(projects.collect::<BTreeSet<_>>()), ["blog", "shop"]);
        assert_eq!(home.events_of("git_commit").len(), 3);
    }
}
