use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Sandbox, eventually, minutes_ago};

pub(super) fn subjects(home: &Sandbox) -> Vec<String> {
    let mut commits = home.events_of("git_commit");
    // A revision is a later line with the same id.
    commits.sort_by_key(|commit| commit["id"].to_string());
    commits.dedup_by_key(|commit| commit["id"].clone());
    let mut subjects: Vec<_> =
        commits.iter().map(|event| event["text"].as_str().unwrap().to_owned()).collect();
    subjects.sort();
    subjects
}

/// Waits until the daemon has scanned the repository as it is now. The state is recorded last.
pub(super) fn caught_up(home: &Sandbox, repository: &Path) -> Value {
    let head = home.git(repository, &["rev-parse", "HEAD"]);
    let latest = || {
        home.events_of("git_state")
            .into_iter()
            .rfind(|event| event["worktree"] == repository.to_str().unwrap())
    };
    eventually("the scan", || latest().filter(|event| event["metadata"]["head"] == head))
}

fn commit_as(home: &Sandbox, repository: &Path, subject: &str, author: &str, days_ago: i64) {
    let date = minutes_ago(days_ago * 24 * 60).as_second().to_string();
    let mut git = home.command("git");
    git.current_dir(repository).env("GIT_COMMITTER_DATE", &date).args([
        "commit",
        "-q",
        "--allow-empty",
        "-m",
        subject,
        "--author",
        author,
        "--date",
        &date,
    ]);
    Sandbox::stdout(&mut git);
}

#[test]
fn first_sight_brings_own_commits_of_ninety_days() {
    let home = Sandbox::new();
    let app = home.path("code/app");
    home.git(&home.home, &["init", "-q", "code/app"]);
    commit_as(&home, &app, "Too old", "Dev <dev@example.com>", 91);
    commit_as(&home, &app, "Mine", "Dev <DEV@example.com>", 89);
    commit_as(&home, &app, "Theirs", "Other <otherdev@example.com>", 5);
    home.commit(&app, "größe a.rs", "Größe\u{1e} \"quoted\"");
    let _daemon = home.watch(json!({}));
    let state = caught_up(&home, &app);
    assert_eq!(subjects(&home), ["Größe\u{1e} \"quoted\"", "Mine"]);
    let commit = home.events_of("git_commit").pop().unwrap();
    assert_eq!(commit["metadata"], json!({"head": state["metadata"]["head"], "files": ["größe a.rs"]}));
    assert_eq!((&commit["project"], &commit["branch"]), (&json!("app"), &json!("main")));
}

#[test]
fn each_commit_is_recorded_once_whatever_happens_to_it() {
    let home = Sandbox::new();
    let app = home.repository("code/app");
    let daemon = home.watch(json!({}));
    home.git(&app, &["checkout", "-qb", "topic"]);
    ["a", "b", "c"].iter().for_each(|file| home.commit(&app, file, "wip"));
    caught_up(&home, &app);
    drop(daemon);

    home.git(&app, &["checkout", "-q", "main"]);
    home.commit(&app, "d", "While off");
    let _daemon = home.watch(json!({}));
    caught_up(&home, &app);
    home.git(&app, &["rebase", "-q", "main", "topic"]);
    home.write("code/app/e", "");
    home.git(&app, &["add", "e"]);
    home.git(&app, &["commit", "-q", "--amend", "--no-edit"]);
    caught_up(&home, &app);
    home.git(&home.home, &["clone", "-q", "code/app", "code/second-clone"]);
    caught_up(&home, &home.path("code/second-clone"));
    assert_eq!(subjects(&home), ["Start code/app", "While off", "wip", "wip", "wip"]);

    for state in std::fs::read_dir(home.data_dir().join("state"))
        .unwrap()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("git-"))
    {
        std::fs::write(state.path(), "noise").unwrap();
    }
    home.commit(&app, "f", "After damage");
    caught_up(&home, &app);
    assert_eq!(subjects(&home).len(), 6);
}

#[test]
fn states_follow_the_working_tree_an_empty_repository_and_a_detached_head() {
    let home = Sandbox::new();
    let _daemon = home.watch(json!({}));
    let app = home.path("code/later/app");
    home.git(&home.home, &["init", "-q", "code/later/app"]);
    let empty = home.await_event("git_state", |_| true);
    assert_eq!((&empty["branch"], &empty["metadata"]["head"]), (&json!("main"), &Value::Null));
    home.commit(&app, "a.rs", "First");
    caught_up(&home, &app);
    home.write("code/later/app/a.rs", "edited");
    home.await_event("git_state", |event| {
        event["metadata"]["head"].is_string() && event["metadata"]["changed"] == json!(["a.rs"])
    });
    home.git(&app, &["checkout", "-q", "--detach"]);
    home.commit(&app, "b.rs", "Detached");
    assert_eq!(caught_up(&home, &app)["branch"], Value::Null);
    assert_eq!(subjects(&home), ["Detached", "First"]);
}

#[test]
fn a_status_updated_from_the_touched_paths_equals_a_whole_one() {
    use office_recorder::git::{Checkout, status::TreeStatus};
    let home = Sandbox::new();
    let app = home.repository("app");
    let paths =
        ["README.md", "src/a.rs", "src/b.rs", "src/new.rs", "src", "fresh/x/new.rs", "fresh", "top.rs"];
    ["src/a.rs", "src/b.rs"].iter().for_each(|file| drop(home.write(&format!("app/{file}"), "0")));
    home.git(&app, &["add", "."]);
    home.git(&app, &["commit", "-qm", "Sources"]);
    let (checkout, time) = (Checkout::at(&app).unwrap(), std::time::Duration::from_secs(60));
    let (mut status, mut shortcuts) = (TreeStatus::read(&checkout, time, |_| true).unwrap(), 0);
    for step in (0..120_u64).map(|step| twox_hash::XxHash3_64::oneshot(&step.to_le_bytes()) as usize) {
        let path = paths[step % paths.len()];
        match (path.contains('.'), step / 8 % 3) {
            (false, _) => drop(std::fs::remove_dir_all(app.join(path))),
            (true, 2) => drop(std::fs::remove_file(app.join(path))),
            (true, content) => drop(home.write(&format!("app/{path}"), content.to_string())),
        }
        let updated = status.after(&checkout, time, &[path.to_owned()], |_| true).unwrap();
        status = TreeStatus::read(&checkout, time, |_| true).unwrap();
        shortcuts += updated.inspect(|updated| assert_eq!(*updated, status, "after {path}")).iter().count();
    }
    assert!(shortcuts > 60, "{shortcuts}");
}

#[test]
fn worktrees_and_submodules_belong_to_their_repository() {
    let home = Sandbox::new();
    let (app, library) = (home.repository("code/app"), home.repository("library"));
    home.git(
        &app,
        &[
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "-q",
            "add",
            library.to_str().unwrap(),
            "vendor/a/b/c/lib",
        ],
    );
    home.git(&app, &["worktree", "add", "-q", "-b", "fix", "../app-fix"]);
    let _daemon = home.watch(json!({"projectRules": [{"name": "docs", "paths": ["~/code/app/docs"]}]}));
    for (checkout, subject) in
        [("code/app-fix", "In the worktree"), ("code/app/vendor/a/b/c/lib", "In the submodule")]
    {
        home.commit(&home.path(checkout), "x.rs", subject);
        let commit = home.await_event("git_commit", |event| event["text"] == subject);
        assert_eq!((&commit["project"], &commit["worktree"]), (&json!("app"), &json!(home.path(checkout))));
    }
    let page = home.write("code/app-fix/docs/guide.md", "");
    let change = home.await_event("file_change", |event| event["path"] == json!(page));
    assert_eq!((&change["project"], &change["branch"]), (&json!("docs"), &json!("fix")));
}

#[test]
fn actions_come_from_the_reflogs() {
    let home = Sandbox::new();
    let app = home.repository("code/app");
    home.git(&home.home, &["clone", "-q", "--bare", "code/app", "remote.git"]);
    home.git(&home.home, &["clone", "-q", "remote.git", "colleague"]);
    home.git(&app, &["remote", "add", "origin", home.path("remote.git").to_str().unwrap()]);
    let _daemon = home.watch(json!({}));
    caught_up(&home, &app);
    let git = |line: &str| home.git(&app, &line.split(' ').collect::<Vec<_>>());
    git("checkout -qb topic");
    home.commit(&app, "a", "On topic");
    home.commit(&home.path("colleague"), "b", "Elsewhere");
    home.git(&home.path("colleague"), &["push", "-q"]);
    [
        "checkout -q main",
        "pull -q origin main",
        "rebase -q main topic",
        "push -q origin topic:topic",
        "checkout -q main",
        "merge -q topic",
        "reset -q HEAD~1",
        "stash -qu",
    ]
    .iter()
    .for_each(|line| drop(git(line)));
    home.commit(&app, "c", "Last");
    caught_up(&home, &app);
    let mut actions: Vec<_> = home
        .events_of("git_action")
        .iter()
        .map(|event| event["metadata"]["action"].as_str().unwrap().to_owned())
        .collect();
    actions.sort();
    assert_eq!(
        actions,
        ["checkout", "checkout", "checkout", "merge", "pull", "push", "rebase", "reset", "stash"]
    );
    assert_eq!(home.await_event("git_commit", |event| event["text"] == "On topic")["branch"], "topic");
}

#[test]
fn committing_during_scans_never_meets_our_index_lock() {
    let home = Sandbox::new();
    let app = home.repository("code/app");
    let _daemon = home.watch(json!({"gitScanIntervalMs": 1}));
    (0..40).for_each(|n| home.commit(&app, &format!("{}.rs", n % 5), &format!("Change {n}")));
    caught_up(&home, &app);
    assert_eq!(subjects(&home).len(), 41);
}

#[cfg(unix)]
#[test]
fn a_repository_where_nothing_changed_costs_no_git_process() {
    let home = Sandbox::new();
    let (quiet, busy) = (home.repository("code/quiet"), home.repository("code/busy"));
    home.settings(json!({"watchRoots": ["~/code"], "gitScanIntervalMs": 20}));
    let trace = home.path("trace");
    let _daemon = home.watch_with(home.recorder(&["daemon"]).env("GIT_TRACE_SETUP", &trace));
    let runs_in = |repository: &Path| {
        std::fs::read_to_string(&trace)
            .unwrap()
            .matches(&format!("worktree: {}\n", repository.display()))
            .count()
    };
    let commit_elsewhere = |n| {
        home.commit(&busy, "a", &format!("Change {n}"));
        caught_up(&home, &busy);
    };
    (0..3).for_each(commit_elsewhere);
    let (quiet_before, busy_before) = (runs_in(&quiet), runs_in(&busy));
    (3..8).for_each(commit_elsewhere);
    assert!(quiet_before > 0 && runs_in(&busy) > busy_before);
    assert_eq!(runs_in(&quiet), quiet_before);
}

#[test]
fn two_machines_see_one_commit() {
    let (desk, laptop) = (Sandbox::new(), Sandbox::new());
    let app = desk.repository("code/app");
    laptop.git(&laptop.home, &["clone", "-q", app.to_str().unwrap(), "code/other-name"]);
    let _daemons = [desk.watch(json!({})), laptop.watch(json!({}))];
    caught_up(&desk, &app);
    caught_up(&laptop, &laptop.path("code/other-name"));
    desk.settings(json!({"otherDataDirs": [laptop.data_dir()]}));
    assert_eq!(desk.json(&["recent", "--type", "git_commit"])["events"].as_array().unwrap().len(), 1);
}

#[test]
fn a_clone_without_old_trees_still_gives_its_commits() {
    let home = Sandbox::new();
    let origin = home.repository("origin");
    home.git(&origin, &["config", "uploadpack.allowFilter", "true"]);
    home.commit(&origin, "a", "Before the clone");
    home.git(&home.home, &["clone", "-q", "--no-local", "--filter=tree:0", "origin", "code/app"]);
    let app = home.path("code/app");
    home.commit(&app, "b", "After the clone");
    let _daemon = home.watch(json!({}));
    caught_up(&home, &app);
    assert_eq!(subjects(&home), ["After the clone", "Before the clone", "Start origin"]);
    let latest = home.await_event("git_commit", |event| event["text"] == "After the clone");
    assert_eq!(latest["metadata"]["files"], json!(["b"]));
}
