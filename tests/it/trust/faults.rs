use std::collections::BTreeSet;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Client, Running, Sandbox, event, minutes_ago, texts};

fn page_through(client: &mut Client, query: &str, limit: usize) -> Vec<String> {
    let (mut seen, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page =
            client.json("search_activity", json!({"query": query, "limit": limit, "cursor": cursor}));
        seen.extend(texts(&page).into_iter().map(String::from));
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            return seen;
        }
    }
}

#[test]
fn eight_writers_lose_nothing_to_forget_and_readers_see_each_event_once() {
    let home = Sandbox::new();
    let (acknowledged, writing) = (std::sync::Mutex::new(BTreeSet::new()), AtomicBool::new(true));
    std::thread::scope(|threads| {
        let (home, acknowledged) = (&home, &acknowledged);
        let write = |writer| {
            move || {
                let mut client = home.mcp();
                for n in 0..60 {
                    client.text("record_event", json!({"type": "note", "text": "doomed"}));
                    client
                        .text("record_event", json!({"type": "note", "text": format!("kept {writer} {n}")}));
                    acknowledged.lock().unwrap().insert(format!("kept {writer} {n}"));
                }
            }
        };
        let writers: Vec<_> = (0..8).map(|writer| threads.spawn(write(writer))).collect();
        threads.spawn(|| {
            while writing.load(Ordering::Relaxed) {
                home.run(&["forget", "--query", "doomed", "--yes"]);
            }
        });
        threads.spawn(|| {
            let mut client = home.mcp();
            while writing.load(Ordering::Relaxed) {
                let before = acknowledged.lock().unwrap().clone();
                let seen = page_through(&mut client, "kept", 37);
                let distinct = BTreeSet::from_iter(seen.iter().cloned());
                assert!(distinct.len() == seen.len() && distinct.is_superset(&before));
            }
        });
        let results: Vec<_> = writers.into_iter().map(|writer| writer.join()).collect();
        writing.store(false, Ordering::Relaxed);
        assert!(results.iter().all(Result::is_ok));
    });
    home.run(&["forget", "--query", "doomed", "--yes"]);
    assert_eq!((home.events().len(), page_through(&mut home.mcp(), "kept", 1000).len()), (480, 480));
    assert!(home.files_holding("doomed").is_empty());
}

#[test]
fn five_hundred_kills_lose_nothing_and_need_no_repair() {
    let home = Sandbox::new();
    home.store(
        (0..100).map(|n| event(minutes_ago(0), "cli", "note", json!({"text": format!("kept before {n}")}))),
    );
    let (mut acknowledged, mut finished, mut state) = (BTreeSet::new(), [0; 3], 2027_u64);
    // Each kind's window follows its running time, so that kills land all through it on any machine.
    let mut windows = [Duration::from_millis(10); 3];
    for round in 0..500 {
        let (kind, text) = (round % 3, format!("kept {round}"));
        let args =
            [vec!["note", &text], vec!["forget", "--query", "doomed", "--yes"], vec!["search", "kept"]];
        if kind == 1 {
            home.store([event(minutes_ago(0), "cli", "note", json!({"text": "doomed"}))]);
        } else if kind == 2 {
            std::fs::remove_file(
                home.data_dir().join(minutes_ago(0).strftime("index/%F.digest").to_string()),
            )
            .ok();
        }
        let mut program = Running::spawn(home.recorder(&args[kind]).stdout(Stdio::null()));
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        std::thread::sleep(windows[kind].mul_f64((state >> 11) as f64 / (1_u64 << 53) as f64));
        program.0.kill().unwrap();
        let succeeded = program.0.wait().unwrap().success();
        windows[kind] = windows[kind].mul_f64(if succeeded { 0.75 } else { 1.07 });
        finished[kind] += usize::from(succeeded);
        acknowledged.extend((succeeded && kind == 0).then_some(text));
    }
    assert!(
        finished.iter().all(|count| (1..100).contains(count)),
        "kills must fall before and after the end: {finished:?}"
    );
    let seen = page_through(&mut home.mcp(), "kept", 1000);
    let distinct = BTreeSet::from_iter(seen.iter().cloned());
    assert!(distinct.len() == seen.len() && distinct.is_superset(&acknowledged));
    assert_eq!(distinct.iter().filter(|text| text.contains("before")).count(), 100);
    assert_eq!(home.json(&["status"])["damaged_lines"], 0);
}

#[test]
fn events_dated_ahead_of_a_clock_that_stepped_back_are_still_found() {
    let home = Sandbox::new();
    home.store([event(minutes_ago(-3000), "cli", "checkpoint", json!({"project": "app", "text": "ahead"}))]);
    home.run(&["note", "now", "--project", "app"]);
    assert_eq!(texts(&home.json(&["recent"])), ["ahead", "now"]);
    let brief = home.run(&["resume", "app"]);
    assert!(brief.contains("checkpoint: ahead") && brief.contains("note: now"), "{brief}");
}

#[test]
fn input_past_a_limit_is_refused() {
    let home = Sandbox::new();
    #[cfg(target_os = "linux")]
    let mut client = Client::connect(home.command("sh").args([
        "-c",
        "ulimit -d 65536 && exec \"$0\" mcp",
        crate::support::RECORDER,
    ]));
    #[cfg(not(target_os = "linux"))]
    let mut client = home.mcp();
    let nested = |depth| (1..depth).fold(json!({}), |inner, _| json!({"a": inner}));
    client.text("record_event", json!({"type": "note", "text": "x".repeat(65_536), "metadata": nested(32)}));
    for (arguments, says) in [
        (json!({"type": "note", "text": "x".repeat(65_537)}), "64 KB"),
        (json!({"type": "note", "text": "x".repeat(5_000_000)}), "64 KB"),
        (json!({"type": "note", "next_step": "x".repeat(65_536)}), "64 KB"),
        (json!({"type": "note", "metadata": nested(33)}), "32 deep"),
        (json!({"type": "x".repeat(5000)}), "4 KB"),
    ] {
        assert!(client.error("record_event", arguments).contains(says));
    }
    let long = |bytes| event("2026-09-08T10:00:00Z", "other", "note", json!({"text": "y".repeat(bytes)}));
    home.store([long(1_000_000), long(1_100_000)]);
    let day =
        std::fs::File::options().append(true).open(home.data_dir().join("events/2026-09-08.jsonl")).unwrap();
    day.set_len(100_000_000).unwrap();
    home.write(".office-recorder/events/2026-09-07.jsonl", "[".repeat(100_000));
    let status = client.json("recorder_status", json!({}));
    assert_eq!((&status["events"], &status["damaged_lines"]), (&json!(2), &json!(3)));
}

/// A real disk of 256 KB, mounted in a namespace of its own and reached through `/proc`.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs unprivileged user namespaces"]
fn a_full_or_read_only_disk_gives_an_error_and_the_daemon_resumes_in_a_namespace() {
    use std::io::{BufRead, Write};
    let home = Sandbox::new();
    let mut shell = Running::spawn(
        home.command("unshare").args(["-Urm", "sh"]).stdin(Stdio::piped()).stdout(Stdio::piped()),
    );
    let disk = format!("/proc/{}/root{}/disk", shell.0.id(), home.home.display());
    let mut replies = std::io::BufReader::new(shell.0.stdout.take().unwrap()).lines();
    let mut in_namespace = |line: &str| {
        writeln!(shell.0.stdin.as_mut().unwrap(), "{line}; echo $?").unwrap();
        assert_eq!(replies.next().unwrap().unwrap(), "0", "{line}");
    };
    in_namespace("mkdir disk code && mount -t tmpfs -o size=256k disk disk");
    let daemon = home.watch(json!({"dataDir": format!("{disk}/data"), "fileDebounceMs": 10}));
    home.run(&["note", "before"]);
    assert!(std::fs::write(format!("{disk}/filler"), vec![0; 300_000]).is_err());

    let long = "lost ".repeat(2000);
    assert!(home.fail(&["note", &long]).contains("No space left"));
    assert!(
        home.mcp().error("record_event", json!({"type": "note", "text": long})).contains("No space left")
    );
    (0..60).for_each(|n| drop(home.write(&format!("code/{n}.rs"), "")));
    home.await_health("store", "failing", "backlog");
    assert_eq!(texts(&home.json(&["recent", "--type", "note"])), ["before"]);
    std::fs::remove_file(format!("{disk}/filler")).unwrap();
    let changes = || texts(&home.json(&["recent", "--type", "file_change"])).len();
    crate::support::eventually("the backlog", || (changes() == 60).then_some(()));
    assert_eq!(home.json(&["status"])["damaged_lines"], 0);

    drop(daemon);
    in_namespace("rm -r disk/data/index && mount -o remount,ro,bind disk");
    assert!(
        home.fail(&["note", "x"]).contains("Read-only")
            && home.fail(&["forget", "--since", "1d", "--yes"]).contains("Read-only")
    );
    assert_eq!(changes(), 60);
}

#[test]
fn a_step_that_cannot_be_read_costs_no_other_outlasts_a_rewrite_and_can_be_forgotten() {
    let home = Sandbox::new();
    let old = home.repository("old");
    home.type_command("old", "make");
    let time = minutes_ago(90);
    let line = |kind, fields| event(time, "agent", kind, fields);
    let later = json!({"at": 3, "kind": "sang", "song": {"title": "The tapir"}});
    let steps = json!([{"at": 1, "kind": "visited", "folder": old}, {"at": 2, "kind": "plan", "text": "The okapi"},
        later, {"at": "soon", "kind": "said", "text": "The gnu"}]);
    let calls = json!([{"model": "large", "rows": [[4, "ibex"], [5, "whole", 1, 2, 3, 4, 0]]}]);
    home.store([
        line("agent_turn", json!({"id": "t", "project": "shop", "text": "Go", "metadata": {"session": "s"}})),
        line("agent_steps", json!({"metadata": {"turn": "t", "steps": steps, "calls": calls}})),
        line("agent_steps", json!({"metadata": {"steps": [{"at": 1, "kind": "said", "text": "The zebra"}]}})),
    ]);
    assert!(home.run(&["search", "okapi"]).contains("Go"));
    assert!(home.run(&["status"]).contains("2 lines skipped"));

    home.run(&["forget", "--project", "old", "--yes"]);
    assert!(home.files_holding(old.to_str().unwrap()).is_empty());
    let rewritten =
        home.events_of("agent_steps").into_iter().find(|it| it["metadata"]["turn"] == "t").unwrap();
    assert!(rewritten["metadata"]["steps"].as_array().unwrap().contains(&later));
    for word in ["okapi", "gnu", "ibex", "whole"] {
        assert!(rewritten.to_string().contains(word), "{word}");
    }
    for word in ["zebra", "tapir"] {
        home.run(&["forget", "--query", word, "--yes"]);
        assert!(home.files_holding(word).is_empty(), "{word}");
    }
}
