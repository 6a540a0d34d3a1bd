//! Our own parsers on mangled input. `PROPTEST_CASES` makes the run longer.

use office_recorder::git::log::parse_commits;
use office_recorder::git::reflog;
use office_recorder::git::status::TreeStatus;
use office_recorder::query::{Clock, Cursor};
use office_recorder::report::diary::Diary;
use office_recorder::report::events::Listing;
use office_recorder::report::files::Touched;
use office_recorder::report::standup::Standup;
use office_recorder::report::time::Timesheet;
use office_recorder::report::{Answers, Audience, Query, Reply, Request, reply};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use crate::support::{Sandbox, event, seeded};

fn spliced(pieces: &'static [&str], most: usize) -> impl Strategy<Value = String> {
    let piece =
        prop_oneof![9 => select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

fn times() -> impl Strategy<Value = Option<String>> {
    const PIECES: &[&str] = &[
        "2026",
        "9999",
        "0000",
        "-009999",
        "9999-12-31",
        "0000-01-01",
        "2026-09-08",
        "-09",
        "-31",
        "T23:59:60",
        "T00:00",
        "Z",
        "+25:59",
        "..",
        " ",
        "last ",
        "week",
        "today",
        "99999999999",
        "7000000d",
        "1",
        "h",
        "w",
        " ago",
        "[UTC]",
        "é",
    ];
    prop::option::of(spliced(PIECES, 4))
}

const GIT: &[&str] = &[
    "\0",
    "\0\0",
    "\n",
    " ",
    "# branch.ab ",
    "# branch.oid ",
    "# stash ",
    "1 ",
    "u ",
    "? ",
    "+1 -",
    "1 2 3 4 5 6 7 ",
    "0123456789012345678901234567890123456789 ",
    "\t",
    "1788876187",
    "99999999999999",
    "-1",
    "é",
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn periods_give_a_range_or_an_error(since in times(), until in times(), period in times(), zone in select(&["UTC", "Pacific/Kiritimati", "Pacific/Pago_Pago"][..])) {
        let home = Sandbox::new();
        home.store([event("2026-09-08T10:00:00Z", "shell", "command", json!({"project": "a"}))]);
        let answers = Answers::new(home.config());
        for request in [Request { since, until, ..Request::default() }, Request { period, ..Request::default() }] {
            let mut records = answers.records();
            records.clock = Clock { zone: jiff::tz::TimeZone::get(zone).unwrap(), ..Clock::system() };
            let query = Query::from_request(&request, &records, &records.voice(Audience::Model));
            let is_valid = query.inspect(|query| assert!(query.filter.range.start <= query.filter.range.end)).is_ok();
            let replies: [Reply; 4] = [reply::<Listing>, reply::<Diary>, reply::<Timesheet>, reply::<Standup>];
            for reply in replies {
                prop_assert_eq!(reply(&records, &request, Audience::Model).is_ok(), is_valid);
            }
        }
    }

    #[test]
    fn git_output_is_parsed_or_passed_over(output in spliced(GIT, 30)) {
        let status = TreeStatus::parse(&output, |_| true);
        prop_assert!(status.conflicts <= status.changed_count && status.changed.len() <= status.changed_count);
        prop_assert!(parse_commits(&output).iter().all(|commit| output.contains(&commit.hash)));
        prop_assert!(reflog::parse_line("HEAD", &output).is_none_or(|entry| output.contains(&entry.message)));
    }

    #[test]
    fn a_cursor_is_refused_or_survives_a_round_trip(text in spliced(&["_", "-", ".", "2e", "c3", "a9", "1788876187120", "99999999999999999999", "é"], 8)) {
        prop_assert!(text.parse::<Cursor>().ok().is_none_or(|cursor| cursor.to_string().parse::<Cursor>().unwrap() == cursor));
    }

    #[test]
    fn a_mangled_digest_changes_no_answer(edits in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4), cut in prop::option::weighted(0.2, any::<Index>())) {
        let home = Sandbox::new();
        home.store((0..6).map(|n| event(format!("2026-09-08T10:0{n}:00Z"), "window", "window_focus", json!({"path": format!("/{n}"), "text": "lexer"}))));
        let request = Request { query: Some("lexer".to_owned()), period: Some("2026".to_owned()), ..Request::default() };
        let replies: [Reply; 3] = [reply::<Listing>, reply::<Touched>, reply::<Timesheet>];
        let all = || replies.map(|reply| reply(&Answers::new(home.config()).records(), &request, Audience::Model).unwrap());
        let (before, file) = (all(), home.data_dir().join("index/2026-09-08.digest"));
        let mut digest = std::fs::read(&file).unwrap();
        edits.iter().for_each(|(place, byte)| *place.get_mut(&mut digest) = *byte);
        digest.truncate(cut.map_or(usize::MAX, |cut| cut.index(digest.len())));
        std::fs::write(file, digest).unwrap();
        prop_assert_eq!(all(), before);
    }
}
