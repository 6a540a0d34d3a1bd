use office_recorder::event::{Change, Event, Kind, Revision};
mod hours;

use office_recorder::recorder::Recorder;
use serde_json::json;

use crate::support::{Sandbox, event, minutes_ago, texts};

#[test]
fn forget_shows_first_and_then_leaves_the_text_nowhere() {
    let home = Sandbox::new();
    let note =
        |day: &str, text: &str| event(format!("{day}T10:00:00Z"), "cli", "note", json!({"text": text}));
    home.store([
        note("2026-09-07", "Codename Zebra"),
        note("2026-09-08", "zebra again"),
        note("2026-09-08", "Kept"),
        note("2026-09-09", "Zebra, deleted by hand"),
    ]);
    let mut client = home.mcp();
    assert_eq!(texts(&client.json("search_activity", json!({"query": "zebra"}))).len(), 3);
    std::fs::remove_file(home.data_dir().join("events/2026-09-09.jsonl")).unwrap();
    home.write(
        ".office-recorder/events/2026-09-06.jsonl",
        "{\"text\":\"torn zebra\n{\"text\":\"torn other\n",
    );
    home.write(
        ".office-recorder/events/2026-09-08.sync-conflict-1.jsonl",
        note("2026-09-08", "zebra").to_string(),
    );
    home.write(".office-recorder/index/.draft", "zebra, left by a killed writer");
    home.write(".office-recorder/events/.draft-1", "zebra, left by a killed rewrite");

    assert!(home.fail(&["forget", "--yes"]).contains("say what to forget"));
    assert!(home.fail(&["forget", "--query", " ", "--yes"]).contains("empty"));
    let shown = home.run(&["forget", "--query", "ZEBRA"]);
    assert!(
        shown.contains("Codename Zebra") && shown.contains("would delete 2 events and 1 damaged line"),
        "{shown}"
    );
    assert_eq!(home.events().len(), 4);

    assert!(home.run(&["forget", "--query", "ZEBRA", "--yes"]).contains("Deleted 2 events"));
    let typed = Event::new(Kind::Command).with_text("office-recorder forget --query ZEBRA --yes");
    Recorder::new(&home.config()).record(vec![typed]).unwrap();
    assert_eq!(texts(&client.json("recent_activity", json!({}))), ["Kept"]);
    assert!(home.files_holding("zebra").is_empty());
    assert_eq!(home.files_holding("torn other").len(), 1);
}

#[test]
fn a_day_file_deleted_by_hand_takes_its_digest_along() {
    let home = Sandbox::new();
    home.store([event("2026-09-08T10:00:00Z", "cli", "note", json!({"text": "zebra"}))]);
    home.run(&["recent"]);
    assert_eq!(home.files_holding("zebra").len(), 2);
    std::fs::remove_file(home.data_dir().join("events/2026-09-08.jsonl")).unwrap();
    home.run(&["recent"]);
    assert!(home.files_holding("zebra").is_empty());
}

#[test]
fn neither_git_nor_an_import_brings_it_back() {
    let home = Sandbox::new();
    let app = home.repository("code/app");
    home.commit(&app, "a.rs", "Codename Zebra");
    let past = |text: &str, minutes| {
        Event::new(Kind::Command).at(minutes_ago(minutes)).with_text(text).with_path(&app)
    };
    let typed = past("deploy zebra", 30);
    Recorder::new(&home.config()).record(vec![typed.clone()]).unwrap();
    let daemon = home.watch(json!({}));
    home.await_event("git_state", |_| true);
    home.run(&["forget", "--query", "zebra", "--yes"]);
    home.run(&["forget", "--since", "3h", "--until", "2h", "--yes"]);
    assert!(!home.run(&["resume", "app"]).contains("Zebra"));
    drop(daemon);

    for entry in std::fs::read_dir(home.data_dir().join("state"))
        .unwrap()
        .flatten()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with("forgotten"))
    {
        std::fs::remove_file(entry.path()).unwrap();
    }
    let _daemon = home.watch(json!({}));
    assert_eq!(home.events_of("git_state").len(), 2, "the repository was seen afresh");
    let imported = vec![
        past("never stored, but in the range", 150),
        Event { id: "imported".to_owned(), ..typed.with_text("deploy  zebra") },
        past("kept", 20),
    ];
    assert_eq!(home.import(imported), 1);
    assert!(home.files_holding("zebra").is_empty());
    Recorder::new(&home.config()).record(vec![past("deploy zebra", 0)]).unwrap();
    assert_eq!(home.events_of("command").len(), 2, "new work is recorded");
}

#[test]
fn a_project_is_forgotten_with_its_name_and_other_machines_are_reported() {
    let home = Sandbox::new();
    Sandbox::stdout(home.recorder(&["note", "x"]).current_dir(home.repository("skunkworks")));
    home.store([
        event(minutes_ago(3), "presence", "heartbeat", json!({"project": "skunkworks"})),
        event(
            minutes_ago(2),
            "classifier",
            "project_switch",
            json!({"project": "app", "metadata": {"from": "skunkworks", "to": "app"}}),
        ),
        event(minutes_ago(1), "cli", "note", json!({"project": "app"})),
    ]);
    Sandbox::store_in(
        &home.path("laptop"),
        [event(minutes_ago(5), "cli", "note", json!({"project": "skunkworks"}))],
    );
    home.settings(json!({"otherDataDirs": ["~/laptop"]}));
    home.run(&["recent"]);
    let shown = home.run(&["forget", "--project", "Skunkworks", "--yes"]);
    assert!(
        shown.contains("Deleted 3 events")
            && shown.contains("Could not reach 1 event")
            && shown.contains("laptop"),
        "{shown}"
    );
    assert!(home.files_holding("skunkworks").is_empty());
    assert_eq!(home.events().len(), 1);
}

#[test]
fn every_version_of_an_event_goes_and_a_late_reply_finds_nothing() {
    let home = Sandbox::new();
    let first = super::turn(&home, "", "Rename it");
    let second = super::turn(&home, "", "And now?");
    let reply = |turn: &Event, words: &str| {
        Change::Revise(Revision::new(&turn.id, turn.time(), &json!({"outcome": words})))
    };
    let mut recorder = Recorder::new(&home.config());
    recorder.record(vec![first.clone(), second.clone()]).unwrap();
    home.run(&["recent"]);
    for change in [reply(&first, "Renamed"), reply(&second, "Zebra"), reply(&second, "Nothing")] {
        recorder.submit(vec![change]).unwrap();
    }
    assert_eq!(home.events().len(), 5, "a revision is a later line");
    assert!(texts(&home.json(&["search", "zebra"])).is_empty(), "only the latest version is searched");

    assert!(home.run(&["forget", "--query", "zebra", "--yes"]).contains("Deleted 1 event"));
    recorder.submit(vec![reply(&second, "Late"), Change::Seen(second.clone())]).unwrap();
    assert_eq!(home.json(&["recent"])["events"].as_array().unwrap().len(), 1);
    assert_eq!(home.json(&["recent"])["events"][0]["metadata"]["outcome"], "Renamed");
    assert!(home.files_holding("And now").is_empty() && home.files_holding("Late").is_empty());
}

#[test]
fn a_commit_stays_forgotten_when_the_first_commit_is_rewritten() {
    let home = Sandbox::new();
    let app = home.repository("code/app");
    home.commit(&app, "a.rs", "Codename Zebra");
    home.commit(&app, "b.rs", "Kept");
    let import = ["import", "git", app.to_str().unwrap()];
    home.run(&import);
    home.run(&["forget", "--query", "zebra", "--yes"]);
    let mut rebase = home.command("git");
    rebase.current_dir(&app).env("GIT_COMMITTER_NAME", "Other").args(["rebase", "-q", "-f", "--root"]);
    Sandbox::stdout(&mut rebase);
    home.run(&import);
    assert!(home.files_holding("zebra").is_empty() && !home.files_holding("Kept").is_empty());
}

#[test]
fn a_query_bars_nothing_but_what_it_erased() {
    let home = Sandbox::new();
    let [bluebird, other] = ["bluebird", "other"].map(|name| {
        let root = home.repository(&format!("code/{name}"));
        home.commit(&root, name, "Initial commit");
        root.display().to_string()
    });
    home.run(&["import", "git", &bluebird]);
    home.run(&["forget", "--query", "bluebird", "--yes"]);
    for repository in [&bluebird, &other] {
        home.run(&["import", "git", repository]);
    }
    let mut subjects = Vec::from_iter(home.events().iter().map(|event| event["text"].to_string()));
    subjects.sort();
    assert_eq!(subjects, ["\"Initial commit\"", "\"Start code/other\""]);
    assert!(home.files_holding("bluebird").is_empty());
}

#[test]
fn a_project_whose_checkout_is_gone_stays_forgotten_and_leaves_no_name() {
    for choice in [&["--project", "skunkworks"][..], &["--project", "skunkworks", "--period", "2000..2100"]] {
        let home = Sandbox::new();
        let root = home.repository("code/skunkworks");
        let turn = Event::identified(Kind::AgentTurn, minutes_ago(9), &["a"])
            .with_path(root.join("src"))
            .with_text("Go");
        let import = || home.import(vec![turn.clone()]);
        assert_eq!(import(), 1);
        std::fs::remove_dir_all(&root).unwrap();
        home.run(&[&["forget", "--yes"], choice].concat());
        assert_eq!(import(), 0);
        assert!(home.files_holding("skunkworks").is_empty(), "{choice:?}");
    }
}

#[test]
fn other_projects_keep_their_hours() {
    let home = Sandbox::new();
    let at = |minute: i64| format!("2026-09-08T{:02}:{:02}:00Z", 9 + minute / 60, minute % 60);
    let sign = |minute, project: &str| {
        event(at(minute), "window", "window_focus", json!({"project": project, "text": project}))
    };
    home.store((0..12).flat_map(|round| [sign(round * 5, "acme"), sign(round * 5 + 1, "globex")]));
    home.store([event(at(60), "presence", "away", json!({}))]);
    let hours = || home.json(&["time", "--period", "2026-09-08"])["rows"].take();
    let acme = hours()[1].clone();
    assert_eq!(acme["seconds"], 12 * 60);
    home.run(&["forget", "--project", "globex", "--yes"]);
    assert_eq!(hours(), json!([acme]));
    assert!(home.files_holding("globex").is_empty());
}

#[test]
fn one_event_is_forgotten_by_the_start_of_its_id() {
    let home = Sandbox::new();
    let id = home.json(&["note", "same"])["id"].as_str().unwrap()[..8].to_owned();
    home.run(&["note", "same"]);
    assert!(home.run(&["forget", "--id", &id]).contains("would delete 1 event"));
    home.run(&["forget", "--id", &id, "--yes"]);
    assert_eq!(home.events().len(), 1);
    assert!(home.files_holding(&id).is_empty());
}

#[test]
fn an_uncommitted_file_s_name_does_not_return_with_git_s_state() {
    let home = Sandbox::new();
    home.repository("code/app");
    home.write("code/app/zebra.txt", "");
    let _daemon = home.watch(json!({}));
    home.await_event("git_state", |_| true);
    home.run(&["forget", "--query", "zebra", "--yes"]);
    home.write("code/app/other.txt", "");
    home.await_event("git_state", |state| state["metadata"]["changed"].to_string().contains("other.txt"));
    assert!(home.files_holding("zebra").is_empty());
}

#[test]
fn a_stash_s_name_leaves_the_brief_though_it_was_never_recorded() {
    let home = Sandbox::new();
    let app = home.repository("code/app");
    home.run(&["import", "git", "code"]);
    for name in ["zebra trial", "gnu trial"] {
        home.write("code/app/README.md", name);
        home.git(&app, &["stash", "push", "-qm", name]);
    }
    assert!(home.run(&["resume", "app"]).contains("zebra trial"));
    assert!(home.run(&["forget", "--query", "zebra"]).contains("1 stash"));
    home.run(&["forget", "--query", "zebra", "--yes"]);
    let brief = home.run(&["resume", "app"]);
    assert!(brief.contains("gnu trial") && !brief.contains("zebra"), "{brief}");
}

#[test]
fn what_another_machine_forgets_leaves_our_indexes() {
    for has_daemon in [false, true] {
        let home = Sandbox::new();
        let note = |text: &str| event("2026-09-08T10:00:00Z", "cli", "note", json!({"text": text}));
        Sandbox::store_in(&home.path("laptop"), [note("zebra"), note("gnu")]);
        let settings = json!({"otherDataDirs": ["~/laptop"]});
        home.settings(settings.clone());
        let _daemon = has_daemon.then(|| home.watch(settings));
        assert!(home.run(&["recall", "zebra"]).contains("zebra"));
        let synced = home.write("laptop/events/.draft", format!("{}\n", note("gnu")));
        std::fs::rename(&synced, synced.with_file_name("2026-09-08.jsonl")).unwrap();
        if !has_daemon {
            home.run(&["recent", "--since", "1m"]);
        }
        crate::support::eventually("the indexes to go", || {
            home.files_holding("zebra").is_empty().then_some(())
        });
    }
}

#[test]
fn recall_s_terms_go_with_the_digest_of_a_day_that_was_edited_in_place() {
    for folder in ["laptop", ".office-recorder"] {
        let home = Sandbox::new();
        let write = |text: &str| {
            let note = event("2026-09-08T10:00:00Z", "cli", "note", json!({"text": text}));
            let file = home.write(&format!("{folder}/events/2026-09-08.jsonl"), format!("{note}\n"));
            let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(600);
            std::fs::File::options().write(true).open(file).unwrap().set_modified(long_ago).unwrap();
        };
        write("zebra");
        home.settings(json!({"otherDataDirs": ["~/laptop"]}));
        assert!(home.run(&["recall", "zebra"]).contains("zebra"));
        assert!(home.files_holding("zebra").iter().any(|file| file.extension().unwrap() == "terms"));
        write("gnu");
        assert!(home.run(&["recent"]).contains("gnu"));
        assert!(home.files_holding("zebra").is_empty(), "{folder}");
    }
}

#[test]
fn what_version_0_2_forgot_stays_forgotten_wherever_it_put_its_mask() {
    let raw = "curl -H 'Authorization: Bearer abc123def456ghi789' zebra.example/a1";
    for stored in [
        raw,
        "curl -H 'Authorization: [masked]' zebra.example/a1",
        "curl -H 'Authorization: [masked]",
        "curl -H 'Authorization: Bearer abc123def456ghi789' zebra.example/[masked]",
    ] {
        let home = Sandbox::new();
        let (mark, end) =
            (twox_hash::XxHash3_64::oneshot(stored.as_bytes()), minutes_ago(1).as_millisecond());
        let range = json!({"start": 0, "end": end, "project": null, "by_query": true, "marks": [mark]});
        home.write(".office-recorder/state/forgotten.json", json!([range]).to_string());
        let typed = |text| Event::new(Kind::Command).at(minutes_ago(9)).with_text(text);
        assert_eq!(home.import(vec![typed(raw), typed("curl gnu.example")]), 1, "{stored}");
        assert!(home.files_holding("zebra").is_empty(), "{stored}");
    }
}

#[test]
fn a_period_takes_a_reply_to_a_request_of_days_before() {
    for words in [&[][..], &["--query", "zebra"]] {
        let home = Sandbox::new();
        let details =
            json!({"session": "s", "outcome": "A zebra", "ended": "answered", "until": minutes_ago(2)});
        home.store([event(
            minutes_ago(5 * 1440),
            "agent",
            "agent_turn",
            json!({"text": "Look", "metadata": details}),
        )]);
        let shown = home.run(&[&["forget", "--since", "10m"], words].concat());
        assert!(
            shown.contains(if words.is_empty() { "parts of 1 turn" } else { "delete 1 event" }),
            "{shown}"
        );
        home.run(&[&["forget", "--since", "10m", "--yes"], words].concat());
        assert!(home.files_holding("zebra").is_empty());
    }
}

#[test]
fn a_reply_that_version_0_2_did_not_date_goes_if_it_may_lie_in_the_period() {
    let home = Sandbox::new();
    let turn = |time: &str, session, reply| {
        let fields = json!({"text": "Look", "metadata": {"session": session, "outcome": reply}});
        event(format!("2026-03-02T{time}:00Z"), "agent", "agent_turn", fields)
    };
    home.store([
        turn("01:00", "night", "A gnu"),
        turn("11:30", "s", "An okapi"),
        turn("11:50", "s", "A zebra"),
    ]);
    home.run(&["forget", "--since", "2026-03-02T12:00:00Z", "--yes"]);
    assert_eq!(
        ["gnu", "okapi", "zebra"].map(|word| home.files_holding(word).is_empty()),
        [false, false, true]
    );
}

#[test]
fn no_brief_tells_a_forgotten_subject_after_the_commit_was_amended() {
    let home = Sandbox::new();
    let root = home.repository("app");
    home.commit(&root, "a.rs", "Feed the zebra");
    home.run(&["import", "git", "app"]);
    home.run(&["forget", "--query", "zebra", "--yes"]);
    home.write("app/a.rs", "amended");
    home.git(&root, &["commit", "-qa", "--amend", "--no-edit"]);
    let brief = home.run(&["resume", root.to_str().unwrap()]);
    assert!(brief.contains("Git now") && !brief.contains("zebra"), "{brief}");
}

#[test]
fn a_turn_goes_whole_from_files_that_another_program_has_spaced() {
    let home = Sandbox::new();
    let line = |day: u8, id: &str, kind: &str, text: &str, metadata| {
        let fields = json!({"id": id, "text": text, "metadata": metadata});
        let line = event(format!("2026-09-0{day}T10:00:00Z"), "agent", kind, fields);
        format!("{line:#}").replace('\n', "").replace("\": ", "\" : ") + "\r\n"
    };
    let steps = |turn, kind| json!({"turn": turn, "steps": [{"at": 1, "kind": kind, "text": "A gnu."}]});
    let first = [
        line(7, "t1", "agent_turn", "Find the zebra", json!({"session": "s"})),
        line(7, "s1", "agent_steps", "", steps("t1", "said")),
        line(7, "c1", "agent_command", "rg gnu", json!({"session": "s", "turn": "t1"})),
    ];
    let fork = [
        line(8, "t2", "agent_turn", "Go on", json!({"session": "fork", "continues": "s"})),
        line(8, "s2", "agent_steps", "", steps("t2", "summary")),
    ];
    home.write(".office-recorder/events/2026-09-07.jsonl", first.concat());
    home.write(".office-recorder/events/2026-09-08.jsonl", fork.concat());
    home.run(&["forget", "--query", "zebra", "--yes"]);
    assert_eq!(home.files_holding("gnu"), Vec::<std::path::PathBuf>::new());
    assert_eq!(texts(&home.json(&["recent"])), ["Go on"]);
}
