//! Examples and properties of the splice.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::worklog::description::clean;

fn under(heading: Option<&str>) -> Layout<'_> {
    Layout { heading, block_bullet: None }
}

fn apply(note: &str, edit: &Splice) -> String {
    [&note[..edit.range.start], &edit.text, &note[edit.range.end..]].concat()
}

/// `marked` is a note with what an append of "Paid" must add between `«` and `»`.
#[track_caller]
fn assert_adds(heading: Option<&str>, marked: &str) {
    let (before, rest) = marked.split_once('«').unwrap();
    let (added, after) = rest.split_once('»').unwrap();
    let note = [before, after].concat();
    assert_eq!(apply(&note, &plan(&note, under(heading), "Paid").unwrap()), [before, added, after].concat());
    holds_for(&note, heading, "Paid").unwrap();
}

#[test]
fn the_line_joins_the_list() {
    for marked in [
        "- [x] a\r«- [x] Paid\r»\rText\r",
        "+++\n- [ ] no\n+++\n- [ ] a\n«- [x] Paid\n»",
        "---\n\n- [ ] no\n...\n- [ ] a\n«- [x] Paid\n»",
        "Text\n\n---\n- [ ] a\n«- [x] Paid\n»---\n",
        "* [ ] a\n- [ ] b\n«* [x] Paid\n»",
        "- [ ] a\n- plain\n«- [x] Paid\n»",
        "-   [ ] a\n«-   [x] Paid\n»",
        "- - [ ] a\n«  - [x] Paid\n»",
        "9) [ ] a\n«10) [x] Paid\n»",
        "1. [ ] a\n1. [ ] b\n«1. [x] Paid\n»",
        "1. plain\n\n1. [ ] b\n«1. [x] Paid\n»",
        ">- - [ ] a\n«>   - [x] Paid\n»",
        "- [ ] a\nwrapped\n«- [x] Paid\n»\nText\n",
        "- [ ] a\n\n  More\n«- [x] Paid\n»\nText\n",
        "> > - [ ] a\n«> > - [x] Paid\n»>\n> Text\n",
        "- [ ] a\n«- [x] Paid\n»%%\n- [ ] Paid\n%%\n",
        "- [ ] a %% one\n\ntwo %%\n«- [x] Paid\n»",
        "Text <!--\n- [x] Paid\n-->\n\n- [ ] a\n«- [x] Paid\n»",
        "`%%` up 5%%\n\n- [ ] a\n«- [x] Paid\n»",
        "- [ ] a\n«- [x] Paid\n»\n<!-- never closed\n",
        "    - [ ] code\n\n- [ ] a\n«- [x] Paid\n»",
        "- [1] Knuth\n\n# Work\n- [ ] a\n«- [x] Paid\n»",
        "- TODO prose\n\n# Work\n- [ ] a\n«- [x] Paid\n»",
        "- LATER a\n  id:: 7\n\t- child\n«- DONE Paid\n»",
        "- [-] Paid\n«- [x] Paid\n»",
        "- [x] Paid twice\n«- [x] Paid\n»",
        "Text«\n\n- [x] Paid»",
        "Text\r\n\r\n«- [x] Paid\r\n»",
    ] {
        assert_adds(None, marked);
    }
}

#[test]
fn a_recurring_task_stays_open() {
    for marked in [
        "- [ ] Paid 🔁 every month 📅 2026-09-15\n«- [x] Paid\n»",
        "- [ ] Paid [repeat:: every month] [due:: 2026-09-15]\n«- [x] Paid\n»",
        "- TODO Paid\n  id:: 7\n  SCHEDULED: <2026-09-15 Tue .+1m>\n«- DONE Paid\n»",
        "- TODO Paid\n  the rent\n  :LOGBOOK:\n  :END:\n  DEADLINE: <2026-09-15 Tue ++1m>\n«- DONE Paid\n»",
    ] {
        assert_adds(None, marked);
    }
    let once =
        "- TODO Paid\n  SCHEDULED: <2026-09-15 Tue>\n- TODO Other\n  SCHEDULED: <2026-09-15 Tue +1d>\n";
    assert_eq!(plan(once, under(None), "Paid").unwrap().action, NoteChange::Tick);
}

#[test]
fn the_line_goes_under_the_heading() {
    for title in
        ["## Done", "# ✅ done:", "### **Done** ##", "Done\n----", "**Done**", "Done:", "## Done {#d}"]
    {
        assert_adds(
            Some("Done"),
            &format!("- [ ] habit\n\n{title}\n- [x] a\n«- [x] Paid\n»\n# Next\n- [ ] b\n"),
        );
    }
    for marked in [
        "## Done\n«\n- [x] Paid\n\n»### Morning\n- [x] a\n",
        "## Done\n**Morning**\n- [x] a\n«- [x] Paid\n»",
        "## Done\nText\n«\n- [x] Paid\n»\n## Habits\n- [ ] a\n",
        "## Done\n«\n- [x] Paid\n\n»Habits\n------\n- [ ] a\n",
        "**Done**\n«\n- [x] Paid\n»\n**Habits**\n- [ ] a\n",
        "Done:\n- [ ] a\n\n## Done\n- [x] b\n«- [x] Paid\n»",
        "```\n## Done\n```\n## Not done\n- [ ] a\n«\n## Done\n\n- [x] Paid\n»",
        "- ## Habits\n\t- TODO a\n- ## Done\n\t- DONE b\n«\t- DONE Paid\n»",
        "- ## Done\n«\t- [x] Paid\n»\t- ### Morning\n\t\t- [x] a\n",
        "- ## Done\n\t- [x] a\n\t- ### Morning\n\t\t- [x] b\n«\t- [x] Paid\n»",
        "> 1.  ## Done\n«>     - [x] Paid\n»",
        ">- ## Done\n«>   - [x] Paid\n»",
        "## Done\n> [!note]\n> # Reminder\n> Call back\n«\n- [x] Paid\n»\n## Next\n",
        "-     Done\n«\n## Done\n\n- [x] Paid\n»",
        "1.     [ ] code\n    ## Done\n«   - [x] Paid\n»",
        "-\n  # Done\n«  - [x] Paid\n»",
        "- <!Done\n«\n## Done\n\n- [x] Paid\n»",
        "- ## Done\n«\t- [x] Paid\n»- ## Habits\n\t- [ ] a\n",
    ] {
        assert_adds(Some("## Done"), marked);
    }
}

#[test]
fn a_logseq_journal_gets_a_block() {
    for (heading, note, added) in [
        (None, "", "- DONE Paid\n"),
        (None, "-", "\n- DONE Paid"),
        (None, "- Read a paper\n  id:: 7\n", "- DONE Paid\n"),
        (None, "- Garden\r\n\t- TODO Rake", "\r\n- DONE Paid"),
        (None, "## Garden\n\t- Rake\n", "- DONE Paid\n"),
        (Some("Log"), "- ## Log", "\n\t- DONE Paid"),
        (Some("Log"), "- Garden", "\n- ## Log\n\t- DONE Paid"),
    ] {
        let layout = Layout { heading, block_bullet: Some('-') };
        let edited = apply(note, &plan(note, layout, "Paid").unwrap());
        assert_eq!(edited, [note, added].concat());
        assert_eq!(count_items(&edited, layout).unwrap().map(|count| count > 0), Some(true), "{edited}");
        assert_eq!(plan(&edited, layout, "Paid").unwrap().action, NoteChange::Duplicate, "{edited}");
    }
}

#[test]
fn an_open_twin_is_ticked() {
    for (note, description, wanted) in [
        ("- [ ] Send invoice Ёж\n", "send INVOICE ёж", "- [x] Send invoice Ёж\n"),
        ("- TODO Paid\n", "Paid", "- DONE Paid\n"),
        ("> 1. [>] Paid ⏫ 📅 2026-09-15 ^a1\n", "Paid", "> 1. [x] Paid ⏫ 📅 2026-09-15 ^a1\n"),
        ("- [ ] Paid [due:: 2026-09-15] %% ask %%", "Paid", "- [x] Paid [due:: 2026-09-15] %% ask %%"),
        ("- [ ] Boxed Vec<u8>\n", "Boxed Vec<u8>", "- [x] Boxed Vec<u8>\n"),
    ] {
        let edit = plan(note, under(None), description).unwrap();
        assert_eq!((edit.action, apply(note, &edit).as_str()), (NoteChange::Tick, wanted));
        assert!(edit.line.ends_with(&escape(description)), "{edit:?} shows the note's text");
    }
}

#[test]
fn a_line_that_would_be_hidden_is_refused() {
    for note in ["~~~\nlog\n", "<!--\n- [ ] a\n", "%%\n- [ ] a\n", "<pre>\nlog\n"] {
        assert!(plan(note, under(None), "Paid").is_err(), "{note:?}");
        assert!(count_items(note, under(None)).is_err(), "{note:?}");
    }
    assert!(plan("* # Done<!--\n-->", under(Some("Done")), "Paid").is_err());
}

fn holds_for(note: &str, heading: Option<&str>, description: &str) -> Result<(), TestCaseError> {
    let Ok(edit) = plan(note, under(heading), description) else {
        let openers = ["```", "~~~", "<", "%%"];
        prop_assert!(openers.iter().any(|opener| note.contains(opener)), "refused for no reason");
        return Ok(());
    };
    let edited = apply(note, &edit);
    match edit.action {
        NoteChange::Duplicate => return Ok(()),
        NoteChange::Tick => prop_assert!(TaskMarker::read(&note[edit.range.clone()]).is_some()),
        action => {
            let added: Vec<_> = edit.text.split(['\r', '\n']).filter(|line| !line.is_empty()).collect();
            prop_assert!(edit.range.is_empty());
            prop_assert_eq!(added.len(), 1 + usize::from(action == NoteChange::StartSection));
            prop_assert!(edited.split(['\r', '\n']).any(|line| line == edit.line), "not a line of its own");
            prop_assert!(count_items(&edited, under(heading)).unwrap().is_some(), "not in the checklist");
        }
    }
    prop_assert_eq!(plan(&edited, under(heading), description).unwrap().action, NoteChange::Duplicate);
    Ok(())
}

const LEADS: &[&str] =
    &["", "", "", "", " ", "  ", "    ", "\t", "> ", ">", "- ", "- ", "- ", "* ", "1. ", "12) ", "-\t"];
const PIECES: &[&str] = &[
    "", "", "", "[ ] a", "[x] b", "[ ] Paid", "[x] Paid", "[/]", "[x](y)", "TODO c", "Text", "é日", "# Top",
    "## Done", "Done:", "**Done**", "---", "===", "+++", "```", "~~~", "`", "%%", "<!--", "-->", "<div>",
    "<pre>", "</pre>", "|a|b|", "|-|-|", "[a]: b", "\\", "-", "\u{c}", "\u{a0}",
];

fn notes() -> impl Strategy<Value = String> {
    let ending = select(&["\n", "\n", "\n", "\n", "\n", "\n\n", "\r\n", "\r", " ", ""][..]);
    let line = (prop::collection::vec(select(LEADS), 0..3), select(PIECES), ending);
    let any_line = line.prop_map(|(leads, piece, ending)| leads.concat() + piece + ending);
    let plain_item =
        select(&["- [x] a\n", "- [ ] b\n", "* [ ] c\n", "  - [ ] d\n", "\n"][..]).prop_map(String::from);
    prop::collection::vec(prop_oneof![2 => any_line, 1 => plain_item], 0..12).prop_map(|lines| lines.concat())
}

fn descriptions() -> impl Strategy<Value = String> {
    let pieces = prop::collection::vec(prop_oneof![select(PIECES), select(LEADS)], 1..5);
    let hostile = pieces.prop_map(|pieces| clean(&pieces.concat()).unwrap());
    prop_oneof![Just("Paid".to_owned()), hostile.prop_filter("blank", |text| !text.is_empty())]
}

proptest! {
    // PROPTEST_CASES makes this a long run.
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, max_local_rejects: u32::MAX, ..Config::default() })]

    #[test]
    fn only_one_line_or_box_changes_and_a_retry_is_a_duplicate(
        note in notes(),
        heading in select(&[None, Some("Done")][..]),
        description in descriptions(),
    ) {
        holds_for(&note, heading, &description)?;
    }

    #[test]
    fn no_description_hides_what_follows(first in descriptions(), second in descriptions()) {
        let mut note = "- [ ] habit\n\n- [ ] Later %% x %% <!-- y -->\n".to_owned();
        for description in [&first, &second] {
            note = apply(&note, &plan(&note, under(None), description).unwrap());
        }
        for description in [&first, &second] {
            prop_assert_eq!(plan(&note, under(None), description).unwrap().action, NoteChange::Duplicate);
        }
        let has_html = pulldown_cmark::Parser::new(note.split_once("y -->").unwrap().1)
            .any(|event| matches!(event, pulldown_cmark::Event::InlineHtml(_) | pulldown_cmark::Event::Html(_)));
        prop_assert!(!has_html, "{note}");
    }
}
