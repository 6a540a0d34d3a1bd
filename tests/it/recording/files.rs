use std::cell::Cell;
use std::fs;

use serde_json::json;

use crate::support::{Running, Sandbox};

struct Watched {
    daemon: Running,
    home: Sandbox,
    seen: Cell<usize>,
}

impl Watched {
    fn new(prepare: impl Fn(&Sandbox)) -> Self {
        let home = Sandbox::new();
        home.repository("code/app");
        prepare(&home);
        Self { daemon: home.watch(json!({"fileDebounceMs": 400})), home, seen: Cell::new(0) }
    }

    fn write(&self, file: &str) {
        self.home.write(&format!("code/app/{file}"), "text");
    }

    fn path(&self, file: &str) -> std::path::PathBuf {
        self.home.path(&format!("code/app/{file}"))
    }

    fn git(&self, lines: &[&str]) {
        for line in lines {
            self.home.git(&self.path(""), &line.split(' ').collect::<Vec<_>>());
        }
    }

    /// The changes since the last call, sorted. A marker file, written last and so settled last, shows that all are in.
    fn changes(&self) -> Vec<String> {
        let marker = self.home.write(&format!("code/marker-{}", uuid::Uuid::new_v4()), "");
        self.home.await_event("file_change", |event| event["path"] == marker.to_str().unwrap());
        let all = self.home.events_of("file_change");
        let short = |path: &serde_json::Value| {
            Some(path.as_str()?.replace('\\', "/").split_once("code/app/")?.1.to_owned())
        };
        let line = |event: &serde_json::Value| {
            let from =
                short(&event["metadata"]["from"]).map(|from| format!(" from {from}")).unwrap_or_default();
            Some(format!("{} {}{from}", event["metadata"]["change"].as_str()?, short(&event["path"])?))
        };
        let mut changes: Vec<_> = all[self.seen.replace(all.len())..].iter().filter_map(line).collect();
        changes.sort();
        changes
    }
}

#[test]
fn a_file_s_life_is_four_events() {
    let watched = Watched::new(|_| {});
    watched.write("a.rs");
    assert_eq!(watched.changes(), ["created a.rs"]);
    (0..20).for_each(|_| watched.write("a.rs"));
    assert_eq!(watched.changes(), ["modified a.rs"]);
    fs::rename(watched.path("a.rs"), watched.path("b.rs")).unwrap();
    assert_eq!(watched.changes(), ["renamed b.rs from a.rs"]);
    fs::remove_file(watched.path("b.rs")).unwrap();
    assert_eq!(watched.changes(), ["removed b.rs"]);

    let event = &watched.home.events_of("file_change")[0];
    assert_eq!(
        (&event["project"], &event["branch"], &event["source"]),
        (&json!("app"), &json!("main"), &json!("files"))
    );
    assert_eq!(event["worktree"], watched.home.path("code/app").to_str().unwrap());
}

#[test]
fn saves_by_rename_are_one_modified_each() {
    let watched = Watched::new(|home| {
        ["vim.rs", "idea.rs", "sed.rs"]
            .iter()
            .for_each(|file| drop(home.write(&format!("code/app/{file}"), "old")))
    });
    let rename = |from, to| fs::rename(watched.path(from), watched.path(to)).unwrap();
    let remove = |file| fs::remove_file(watched.path(file)).unwrap();
    watched.write(".vim.rs.swp");
    watched.write("4913");
    remove("4913");
    rename("vim.rs", "vim.rs~");
    watched.write("vim.rs");

    watched.write("idea.rs___jb_tmp___");
    rename("idea.rs", "idea.rs___jb_old___");
    rename("idea.rs___jb_tmp___", "idea.rs");
    remove("idea.rs___jb_old___");

    watched.write("sedX81kQz");
    rename("sedX81kQz", "sed.rs");
    watched.write("new.rs.tmp.42");
    rename("new.rs.tmp.42", "new.rs");
    assert_eq!(
        watched.changes(),
        ["created new.rs", "modified idea.rs", "modified sed.rs", "modified vim.rs"]
    );
}

#[test]
fn reading_is_no_event() {
    let watched = Watched::new(|_| {});
    fs::read(watched.path("README.md")).unwrap();
    assert_eq!(watched.changes(), [""; 0]);
}

#[test]
fn folders_made_moved_and_removed_later_are_followed() {
    let watched = Watched::new(|_| {});
    watched.write("a/b/c/deep.rs");
    assert_eq!(watched.changes(), ["created a/b/c/deep.rs"]);
    fs::rename(watched.path("a"), watched.path("z")).unwrap();
    assert_eq!(watched.changes(), ["renamed z from a"]);
    watched.write("z/b/c/deep.rs");
    assert_eq!(watched.changes(), ["modified z/b/c/deep.rs"]);
    fs::remove_dir_all(watched.path("z")).unwrap();
    assert_eq!(watched.changes(), ["removed z/b/c/deep.rs"]);
}

#[test]
fn ignored_folders_get_no_event_and_no_watch() {
    let watched = Watched::new(|home| {
        home.write("code/app/.gitignore", "\u{feff}target/\r\n*.log\r\n!keep.log\r\n");
        home.write("code/app/.git/info/exclude", "scratch\n");
        home.write(".config/git/ignore", "*.global\n");
        (0..30).for_each(|n| {
            ["target", "node_modules"]
                .iter()
                .for_each(|top| drop(home.write(&format!("code/app/{top}/{n}/x"), "")))
        });
    });
    for file in [
        "target/0/x",
        "node_modules/1/x",
        "sub/node_modules/y",
        "sub/target/y",
        "a.log",
        "keep.log",
        "scratch",
        "a.global",
        "my_node_modules/y",
    ] {
        watched.write(file);
    }
    assert_eq!(watched.changes(), ["created keep.log", "created my_node_modules/y"]);
    #[cfg(target_os = "linux")]
    assert_eq!(
        watched.daemon.watches(),
        7,
        "code, app, its .git, sub, my_node_modules, and two for the settings and `stop`"
    );

    fs::write(watched.path(".gitignore"), "sub/\n").unwrap();
    assert_eq!(watched.changes(), ["modified .gitignore"]);
    ["sub/z", "target/0/x"].iter().for_each(|file| watched.write(file));
    assert_eq!(watched.changes(), ["modified target/0/x"]);
    drop(watched.daemon);
}

#[test]
fn gitignore_can_be_switched_off_and_a_data_folder_is_never_watched() {
    let home = Sandbox::new();
    home.repository("app");
    home.write("app/.gitignore", "*.log");
    let _daemon = home.watch(json!({"watchRoots": ["~"], "useGitignore": false}));
    home.run(&["note", "a write in the data folder"]);
    let log = home.write("app/a.log", "");
    home.await_event("file_change", |event| event["path"] == log.to_str().unwrap());
    assert_eq!(home.events_of("file_change").len(), 1);
}

#[test]
fn what_git_writes_is_no_edit() {
    let watched = Watched::new(|_| {});
    watched.git(&["checkout -qb topic"]);
    ["README.md", "src/deep/a.rs"].iter().for_each(|file| watched.write(file));
    watched.git(&["add .", "commit -qm Topic", "checkout -q main", "checkout -q topic"]);
    let edits = watched.changes();
    assert!(edits.contains(&"modified README.md".to_owned()), "{edits:?}");

    watched.git(&["checkout -q main", "merge -q topic", "reset -q --hard HEAD~1", "cherry-pick topic"]);
    assert_eq!(watched.changes(), [""; 0]);
    watched.git(&["worktree add -q trees/fix", "clone -q . copy"]);
    assert_eq!(watched.changes(), [""; 0]);
    watched.git(&["-C trees/fix checkout -q HEAD~1", "checkout -q HEAD~1"]);
    ["README.md", "copy/README.md"].iter().for_each(|file| watched.write(file));
    assert_eq!(watched.changes(), ["modified README.md", "modified copy/README.md"]);
    watched.git(&["stash -q", "stash pop -q", "restore README.md", "worktree remove trees/fix"]);
    assert_eq!(watched.changes(), [""; 0]);
}

#[test]
fn a_repository_that_git_is_slow_to_make_is_known_as_one() {
    let watched = Watched::new(|_| {});
    fs::create_dir_all(watched.path("copy/.git")).unwrap();
    for command in ["-C copy init -q", "-C copy pull -q .."] {
        assert_eq!(watched.changes(), [""; 0]);
        watched.git(&[command]);
    }
    assert_eq!(watched.changes(), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_git_is_slow_to_fill_is_no_edit() {
    let watched = Watched::new(|_| {});
    let (index, lock) = (watched.path(".git/index"), watched.path(".git/index.lock"));
    let entries = fs::read(&index).unwrap();
    let begin = || {
        fs::write(&lock, "").unwrap();
        watched.home.write("code/app/src/a.rs", "");
    };
    let finish = || {
        watched.write("src/a.rs");
        fs::write(&lock, &entries).unwrap();
        fs::rename(&lock, &index).unwrap();
    };
    // These come as one batch, so the daemon reads of the first command while the disk shows the second.
    begin();
    finish();
    fs::write(&lock, "").unwrap();
    fs::remove_dir_all(watched.path("src")).unwrap();
    begin();
    assert_eq!(watched.changes(), [""; 0]);
    finish();
    assert_eq!(watched.changes(), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_edited_file_that_git_is_slow_to_replace_is_not_removed() {
    let watched = Watched::new(|_| {});
    watched.write("README.md");
    fs::copy(watched.path(".git/index"), watched.path(".git/index.lock")).unwrap();
    fs::remove_file(watched.path("README.md")).unwrap();
    let meanwhile = watched.changes();
    watched.write("README.md");
    fs::rename(watched.path(".git/index.lock"), watched.path(".git/index")).unwrap();
    assert_eq!([meanwhile, watched.changes()].concat(), ["modified README.md"]);
}

#[test]
fn a_bare_clone_is_no_edit() {
    let home = Sandbox::new();
    let app = home.repository("code/app");
    // Git copies its templates before anything shows that the folder is a repository, so the wait must outlast that.
    let _daemon = home.watch(json!({"fileDebounceMs": 3000}));
    home.git(&app, &["clone", "-q", "--bare", ".", "mirror.git"]);
    let marker = home.write("code/marker", "");
    home.await_event("file_change", |event| event["path"] == json!(marker));
    assert_eq!(home.events_of("file_change").len() + home.events_of("file_burst").len(), 1);
}

#[cfg(unix)]
#[test]
fn an_edit_while_a_commits_editor_is_open_is_recorded() {
    let watched = Watched::new(|_| {});
    watched.write("README.md");
    let editor = "core.editor=echo new > meanwhile.rs; echo Subject >";
    watched.home.git(&watched.path(""), &["-c", editor, "commit", "-qa"]);
    assert_eq!(watched.changes(), ["created meanwhile.rs", "modified README.md"]);
}

#[test]
fn a_tracked_file_is_followed_although_it_is_ignored() {
    let watched = Watched::new(|home| {
        home.write("code/app/.gitignore", "*.lock\ndist/\nlater/\n");
        for file in ["a.lock", "dist/lib/kept.js", "later/b.js"] {
            home.write(&format!("code/app/{file}"), "");
        }
        home.git(&home.path("code/app"), &["add", "-f", "a.lock", "dist"]);
    });
    ["a.lock", "b.lock", "dist/lib/kept.js", "dist/lib/built.js", "later/b.js"]
        .iter()
        .for_each(|file| watched.write(file));
    assert_eq!(watched.changes(), ["modified a.lock", "modified dist/lib/kept.js"]);
    watched.git(&["add -f later"]);
    assert_eq!(watched.changes(), [""; 0]);
    watched.write("later/b.js");
    assert_eq!(watched.changes(), ["modified later/b.js"]);
}

#[test]
fn a_worktree_of_an_excluded_repository_is_not_watched() {
    let home = Sandbox::new();
    let private = home.repository("private");
    home.git(&private, &["worktree", "add", "-q", "../code/bluebird"]);
    let _daemon = home.watch(json!({"exclude": {"paths": ["~/private"]}}));
    home.await_health("files", "ok", "watching 1 folder");
    home.git(&private, &["worktree", "add", "-q", "../code/bluebird-later"]);
    for worktree in ["code/bluebird", "code/bluebird-later"] {
        home.commit(&home.path(worktree), "a", "Plans");
    }
    let marker = home.write("code/marker", "");
    home.await_event("file_change", |event| event["path"] == json!(marker));
    home.await_health("files", "ok", "watching 1 folder");
    assert_eq!(home.files_holding("bluebird"), [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_change_of_attributes_is_no_edit() {
    let home = Sandbox::new();
    let file = home.write("code/old.txt", "");
    fs::File::options()
        .write(true)
        .open(&file)
        .unwrap()
        .set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(3600))
        .unwrap();
    let _daemon = home.watch(json!({}));
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    let marker = home.write("code/marker", "");
    home.await_event("file_change", |event| event["path"] == json!(marker));
    assert_eq!(home.events_of("file_change").len(), 1);
}

#[test]
fn a_copy_that_keeps_an_old_time_is_an_edit() {
    let home = Sandbox::new();
    let write = |text: &str, hours_ago: u64| {
        let path = home.write("code/old.txt", text);
        let time = std::time::SystemTime::now() - std::time::Duration::from_secs(3600 * hours_ago);
        fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        path
    };
    write("one", 1);
    let _daemon = home.watch(json!({}));
    let file = write("two", 2);
    let event = home.await_event("file_change", |event| event["path"] == json!(file));
    assert_eq!(event["metadata"]["change"], "modified");
}

#[test]
fn a_flood_is_one_burst() {
    let watched = Watched::new(|_| {});
    (0..1500).for_each(|n| watched.write(&format!("gen/{}/{n}.rs", n % 7)));
    let burst = watched.home.await_event("file_burst", |_| true);
    assert_eq!((&burst["metadata"]["count"], &burst["project"]), (&json!(1500), &json!("app")));
    assert_eq!(burst["metadata"]["sample"].as_array().unwrap().len(), 10);
    assert_eq!(watched.changes(), [""; 0]);
    assert_eq!(watched.home.events_of("file_burst").len(), 1);
}

#[test]
fn a_root_that_vanishes_is_reported_and_watched_when_it_returns() {
    let watched = Watched::new(|_| {});
    let home = &watched.home;
    fs::rename(home.path("code"), home.path("elsewhere")).unwrap();
    home.await_health("files", "failing", "missing");
    fs::rename(home.path("elsewhere"), home.path("code")).unwrap();
    home.await_health("files", "ok", "");
    watched.write("README.md");
    assert_eq!(watched.changes(), ["modified README.md"]);
    home.await_event("error", |event| event["text"].as_str().unwrap().contains("missing"));
}

#[cfg(unix)]
#[test]
fn a_symlink_does_not_lead_out_of_the_root() {
    let watched = Watched::new(|home| {
        home.repository("outside");
        std::os::unix::fs::symlink(home.path("outside"), home.path("code/app/early")).unwrap();
    });
    std::os::unix::fs::symlink(watched.home.path("outside"), watched.path("late")).unwrap();
    assert_eq!(watched.changes(), ["created late"]);
    watched.home.commit(&watched.home.path("outside"), "private.txt", "Private");
    assert_eq!(watched.changes(), [""; 0]);
    assert_eq!(watched.home.files_holding("outside"), [] as [std::path::PathBuf; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_queue_overflow_is_reported_and_survived() {
    use rustix::process::Signal;
    let watched = Watched::new(|_| {});
    let queue: usize =
        fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    watched.daemon.signal(Signal::STOP);
    let mut files = ["a", "b"].map(|name| fs::File::create(watched.path(name)).unwrap());
    (0..3 * queue).for_each(|n| std::io::Write::write_all(&mut files[n % 2], b"x").unwrap());
    watched.write("made/meanwhile.rs");
    watched.daemon.signal(Signal::CONT);
    watched.home.await_event("error", |event| event["text"].as_str().unwrap().contains("missed"));
    watched.home.await_health("files", "ok", "");
    watched.changes();
    watched.write("made/meanwhile.rs");
    assert_eq!(watched.changes(), ["modified made/meanwhile.rs"]);
}
