//! `exclude` holds for a thing whichever field or source carries it.

use office_recorder::event::{Change, Event, Kind, Revision};
use office_recorder::recorder::Recorder;
use serde_json::json;

use super::{turn, window};
use crate::support::Sandbox;

/// `code/app` is in the open. `zebra` is in whatever must stay out.
fn home() -> Sandbox {
    let home = Sandbox::new();
    home.repository("code/app");
    let private = home.repository("code/private");
    home.git(&private, &["worktree", "add", "-q", "../zebra-fix"]);
    home.write("clients/zebra-inc/x", "");
    home.write("My Notes/zebra.md", "");
    home.settings(json!({
        "exclude": {
            "paths": [home.path("code/private"), "*.pem", home.path("clients/*")],
            "titlePatterns": ["Acme Bank"],
            "commandPatterns": ["/^pass /"],
        },
        "worklog": {"dir": home.path("My Notes")},
    }));
    home
}

fn stored_texts(home: &Sandbox) -> Vec<String> {
    home.events().iter().filter_map(|event| Some(event["text"].as_str()?.to_owned())).collect()
}

#[test]
fn a_command_that_names_a_hidden_path_is_not_stored() {
    let home = home();
    for line in [
        "cat zebra.pem",
        "openssl x509 -in=certs/ZEBRA.PEM",
        "cat ../private/zebra.csv",
        "cd .. && cat private/zebra.csv",
        "git -C .. add private/zebra",
        "vim ~/clients/zebra-inc/x",
        "scp host:zebra.pem .",
        "vim \"$HOME/clients/zebra-inc/a b\"",
        "cat ../zebra-fix/README.md",
        r"vim ~/My\ Notes/zebra.md",
        "vim '../../My Notes/zebra.md'",
        "make && pass show zebra",
        "sudo pass zebra",
        "X=1 pass zebra",
        "bash -c 'pass zebra'",
        "office-recorder search zebra",
        "an-alias search zebra",
        "RUST_LOG=1 ~/.cargo/bin/office-recorder recall zebra | less",
    ] {
        home.type_command("code/app", line);
    }
    home.type_command("code/zebra-fix", "make");
    home.type_command("code", "ls private");
    let kept =
        ["git commit -m 'Make it private'", "cat private.rs", "cd office-recorder && make", "grep pass src"];
    kept.iter().for_each(|line| home.type_command("code/app", line));
    assert_eq!(stored_texts(&home), kept);
    assert!(home.files_holding("zebra").is_empty());
}

#[test]
fn a_title_that_shows_something_hidden_is_not_stored() {
    let home = home();
    let full = |path: &str| home.path(path).display().to_string();
    let hidden = [
        window("firefox", "zebra – Acme\u{a0}Bank — Mozilla Firefox"),
        window("code", "a.rs - zebra-fix - Visual Studio Code"),
        window("code", "x - zebra-inc - Visual Studio Code"),
        window("code", "zebra.pem - app - Visual Studio Code"),
        window("xterm", &format!("vim ../private/zebra.csv {}", full("code/app"))),
        window("xterm", &format!("zebra.md ({}) - VIM", full("My Notes"))),
        window("obsidian", "zebra - My Notes - Obsidian v1.8"),
        window("gedit", "zebra.md - gedit"),
        window("xterm", "pass show zebra ~/c/app"),
        window("xterm", "~/c/app: office-recorder search zebra"),
        window("xterm", "~/c/app: an-alias search zebra"),
        window("xterm", "~/c/app: sudo pass zebra"),
    ];
    let kept = ["README.md - app - Visual Studio Code", "lib.rs - office-recorder - Visual Studio Code"];
    let events = hidden.into_iter().chain(kept.map(|title| window("code", title))).collect();
    Recorder::new(&home.config()).record(events).unwrap();
    assert_eq!(stored_texts(&home), kept);
    assert!(home.files_holding("zebra").is_empty());
}

#[test]
fn a_request_that_names_one_is_not_stored_and_a_reply_loses_only_itself() {
    let home = home();
    let asked = turn(&home, "code/app", "Make the method private");
    let details = json!({
        "outcome": "I read `../private/zebra.csv`.",
        "edited": ["src/a.rs", "keys/zebra.pem"],
        "todos": [{"text": "Rotate zebra.pem", "status": "pending"}, {"text": "Test", "status": "pending"}],
    });
    let agents = Event::new(Kind::AgentCommand).with_path(home.path("code/app")).with_text("pass show zebra");
    let changes = vec![
        Change::New(turn(&home, "code/app", "Look at @../private/zebra.csv, please")),
        Change::Seen(turn(&home, "code/app", "Why does `pass show zebra` fail?")),
        Change::Seen(agents),
        Change::Seen(Event::new(Kind::GitCommit).with_path(home.path("code/app")).with_text("Add zebra.pem")),
        Change::New(asked.clone()),
        Change::Revise(Revision::new(&asked.id, asked.time(), &details)),
    ];
    Recorder::new(&home.config()).submit(changes).unwrap();
    let [stored] = &home.events()[..] else { panic!("{:?}", home.events()) };
    assert_eq!(
        stored["metadata"],
        json!({"edited": ["src/a.rs"], "todos": [{"text": "Test", "status": "pending"}]})
    );
    assert!(home.files_holding("zebra").is_empty());
}

#[test]
fn below_a_home_the_programs_own_folders_are_skipped_unless_named() {
    let home = Sandbox::new();
    let store = home.repository(".password-store");
    home.commit(&store, "zebra.gpg", "Add zebra");
    home.repository("app");
    let skipped = [
        ".mozilla/zebra.example/a",
        "Library/Safari/zebra",
        "docs/.cache/zebra",
        ".config/zebra",
        ".zebra_history",
    ];
    let kept = ["app/.github/ci.yml", ".config/nvim/init.lua", "docs/plan.md"];
    let write_all = |content| skipped.iter().chain(&kept).for_each(|file| drop(home.write(file, content)));
    write_all("");
    let _daemon = home.watch(json!({"watchRoots": ["~", "~/.config/nvim"]}));
    write_all("changed");
    for file in kept {
        home.await_event("file_change", |event| event["path"] == json!(home.path(file)));
    }
    home.await_event("git_commit", |event| event["project"] == "app");
    assert!(home.files_holding("zebra").is_empty() && home.files_holding("password-store").is_empty());
}
