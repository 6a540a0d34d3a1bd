//! A million changes through the real daemon: its memory, descriptors and watches must stay flat.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, PropMode};
use x11rb::wrapper::ConnectionExt;

use super::session::Session;

const ROUNDS: usize = 5000;
/// Files made, files removed and titles set, in each round.
const EACH: usize = 70;

#[test]
#[ignore = "needs X11, and minutes"]
fn slow_a_million_changes_leave_the_daemon_as_it_was() {
    let mut session = Session::new();
    let app = session.repository("code/app");
    session.settings(json!({"watchRoots": ["~/code"], "fileDebounceMs": 5, "gitScanIntervalMs": 1000, "awayAfterMs": 86_400_000}));
    let _desktop = (session.x_server(), session.window_manager("openbox"));
    let (_xterm, window) = session.xterm("start");
    let daemon = session.daemon();
    session.await_window("start");
    let (x11, _) = x11rb::connect(Some(&session.variables["DISPLAY"])).unwrap();

    let process = std::path::PathBuf::from(format!("/proc/{}", daemon.pid()));
    let measure = || {
        std::thread::sleep(Duration::from_secs(3));
        let status = fs::read_to_string(process.join("status")).unwrap();
        let kilobytes: usize =
            status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
        [kilobytes, fs::read_dir(process.join("fd")).unwrap().count(), daemon.0.watches()]
    };
    let mut samples = Vec::new();
    for round in 1..=ROUNDS {
        // Every name is new, so that anything kept by name would grow.
        (0..EACH).for_each(|n| drop(session.write(&format!("code/app/{round}/{n}.rs"), "")));
        let _ = fs::remove_dir_all(app.join((round - 1).to_string()));
        for n in 0..EACH {
            let letters: String =
                (round * EACH + n).to_string().bytes().map(|digit| char::from(digit + 49)).collect();
            x11.change_property8(
                PropMode::REPLACE,
                window.parse().unwrap(),
                AtomEnum::WM_NAME,
                AtomEnum::STRING,
                format!("{letters} - app").as_bytes(),
            )
            .unwrap();
            x11.flush().unwrap();
            std::thread::sleep(Duration::from_micros(700));
        }
        if round % (ROUNDS / 10) == 0 {
            samples.push(measure());
            println!(
                "{:>9} changes: {:?} (KB, descriptors, watches)",
                round * EACH * 3,
                samples.last().unwrap()
            );
        }
    }
    let (titles, files) = recorded(&session);
    println!("{titles} titles and {files} new files were recorded");
    assert!(titles.min(files) > ROUNDS * EACH * 9 / 10, "nearly all changes must have reached the disk");
    let ([memory, descriptors, watches], last) = (samples[1], samples[9]);
    assert!(last[0] <= memory + 1024 && last[1] <= descriptors && last[2] <= watches, "{samples:?}");
}

/// How many titles and new files the day files tell of. Once the daemon falls behind, it sums files up in bursts.
fn recorded(session: &Session) -> (usize, usize) {
    let (mut titles, mut files) = (0, 0);
    for day in fs::read_dir(session.data_dir().join("events")).unwrap() {
        for line in fs::read_to_string(day.unwrap().path()).unwrap().lines() {
            let event: Value = serde_json::from_str(line).unwrap();
            match event["type"].as_str().unwrap() {
                "window_focus" => titles += 1,
                "file_change" if event["metadata"]["change"] == "created" => files += 1,
                "file_burst" => files += event["metadata"]["count"].as_u64().unwrap() as usize,
                _ => {}
            }
        }
    }
    (titles, files)
}
