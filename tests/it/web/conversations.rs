//! Sessions, conversations, and a file's line or a commit's hash in the search box.

use proptest::prelude::*;
use regex::Regex;
use serde_json::{Value, json};

use super::{Ui, assert_holds, event, link, main_text};
use crate::agents::{hook, prompt};
use crate::support::{self, Sandbox, minutes_ago, seeded};

fn turn(minutes: i64, session: &str, request: &str, mut metadata: Value) -> Value {
    metadata["agent"] = json!("codex");
    metadata["session"] = json!(session);
    let fields = json!({"id": format!("{session}-{minutes}"), "project": "parser", "text": request, "metadata": metadata});
    support::event(minutes_ago(minutes), "agent", "agent_turn", fields)
}

/// More finished sessions than the list holds.
fn later_jobs() -> impl Iterator<Item = Value> {
    (10..50).map(|n| turn(n, &format!("job{n}"), "Update the dependencies", json!({"outcome": "Done"})))
}

fn marks(page: &str) -> Vec<String> {
    let marks = Regex::new("<mark>(.*?)</mark>").unwrap();
    marks.captures_iter(page).map(|found| found[1].to_owned()).collect()
}

#[test]
fn sessions_that_wait_come_first_and_no_open_one_is_crowded_out() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("shop");
    hook(&sandbox, "claude-code", &prompt(&root, "asked", "Rename the basket to a cart"));
    let stop = json!({"hook_event_name": "Stop", "session_id": "asked", "cwd": root, "last_assistant_message": "Done"});
    hook(&sandbox, "claude-code", &stop);
    hook(&sandbox, "claude-code", &prompt(&root, "busy", "Speed up the checkout page"));
    sandbox.store([turn(500, "cut", "Replace the tokenizer", json!({"ended": "limit"}))]);
    sandbox.store(later_jobs());
    let ui = Ui::start(&sandbox);
    let text = ui.text("sessions");
    let order = "1 waiting, 1 working, 1 unfinished.*Waiting for you Rename.*claude --resume asked.*Working Speed up\
        .*Unfinished Replace the tokenizer.*rate limit.*codex resume cut.*Mark done Done Update.*Show older";
    assert!(Regex::new(order).unwrap().is_match(&text), "{text}");
    let listed = sandbox.json(&["sessions", "--limit", "300"]);
    assert_eq!(
        ui.page("sessions?older=1").matches("<li id=\"session-").count(),
        listed["sessions"].as_array().unwrap().len()
    );
    assert!(!ui.text("sessions?project=shop").contains("tokenizer"));
    assert_holds(&ui.get("sessions?project=shpo").body, &["the closest: shop"]);
}

#[test]
fn a_session_is_marked_done_once_and_only_by_the_page_s_own_form() {
    let sandbox = Sandbox::new();
    sandbox.store(["one", "two"].map(|id| turn(30, id, "Replace the tokenizer", json!({"ended": "limit"}))));
    let ui = Ui::start(&sandbox);
    assert_eq!(ui.get("done?id=one").status, 405);
    assert_eq!(
        ui.send_with_body("POST", &format!("/{}/done", ui.token), &[ui.own_host()], "id=one").status,
        403
    );
    assert_eq!(ui.post("done", "id=three").status, 400);
    let [_, again] = [(); 2].map(|()| ui.post("done", "id=one"));
    assert_eq!(sandbox.events_of("session_done").len(), 1);
    let text = ui.text(again.location());
    assert_holds(
        &text,
        &["1 unfinished", "codex resume one Copy Marked done Undo", "codex resume two Copy Mark done"],
    );
    assert_holds(&ui.text("sessions"), &["Mark done Done Replace"]);
}

#[test]
fn a_marked_session_keeps_its_row_however_many_are_later_and_the_mark_can_be_taken_back() {
    let sandbox = Sandbox::new();
    sandbox.store([turn(500, "cut", "Replace the tokenizer", json!({"ended": "limit"}))]);
    sandbox.store(later_jobs());
    let ui = Ui::start(&sandbox);
    let row =
        "Replace the tokenizer parser 8 hours ago codex was cut off by a rate limit codex resume cut Copy";
    for _ in 0..2 {
        let marked = ui.post("done", "id=cut");
        assert_holds(&ui.text(marked.location()), &["None is open", &format!("{row} Marked done Undo")]);
        let [_, undone] = [(); 2].map(|()| ui.post("done", "id=cut&undo=1"));
        assert_holds(&ui.text(undone.location()), &["1 unfinished", &format!("{row} Undone Mark done")]);
        assert_eq!(sandbox.events_of("session_done").len(), 0);
    }
    let conversation = ui.page(&link(&ui.page("projects"), "Replace the tokenizer"));
    assert_holds(&conversation, &["Conversation with codex"]);
}

#[test]
fn a_session_that_has_waited_for_a_month_still_comes_first() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("shop");
    let mut old = turn(30 * 24 * 60, "old", "Rename the basket to a cart", json!({"outcome": "Done"}));
    old["metadata"]["agent"] = json!("claude-code");
    sandbox.store(later_jobs().chain([old]));
    let ui = Ui::start(&sandbox);
    assert!(!ui.text("sessions").contains("basket"));
    let start =
        json!({"hook_event_name": "SessionStart", "source": "resume", "session_id": "old", "cwd": root});
    hook(&sandbox, "claude-code", &start);
    assert_holds(&ui.text("sessions"), &["1 waiting", "Waiting for you Rename the basket"]);
    assert!(!ui.text("sessions?period=last+7+days").contains("basket"));
    assert_holds(&ui.text("sessions?period=2020"), &["No session matches"]);
}

#[test]
fn a_long_session_opens_at_the_turn_that_was_asked_for_and_its_parts_hold_each_turn_once() {
    let sandbox = Sandbox::new();
    // Three turns share each moment, also across the ends of parts.
    let start = minutes_ago(3000);
    sandbox.store((0..2000).map(|index| {
        let mut turn = turn(0, "long", &format!("Step {}.", index + 1), json!({"outcome": "Done"}));
        turn["id"] = json!(format!("turn-id-{index:04}"));
        turn["timestamp"] = json!(start + jiff::SignedDuration::from_mins(index / 3));
        turn
    }));
    let ui = Ui::start(&sandbox);
    assert_holds(&ui.page("event?id=turn-id-1233"), &["turns 1221–1240 of 2000", "autofocus>Turn 1234<"]);
    assert_holds(&ui.page("session?id=long&turn=last"), &["autofocus>Turn 2000<"]);
    let numbered = Regex::new(r"Turn (\d+) \S+ \S+ Request Step (\d+)\.").unwrap();
    let mut page = ui.page("session?id=long");
    for first in [1, 21, 41, 61] {
        let text = main_text(&page);
        let shown = Vec::from_iter(
            numbered.captures_iter(&text).map(|found| [1, 2].map(|at| found[at].parse::<i32>().unwrap())),
        );
        assert_eq!(shown, Vec::from_iter((first..first + 20).map(|number| [number; 2])));
        page = ui.page(&link(&page, "Later turns"));
    }
    assert_eq!([ui.get("session?id=lost").status, ui.get("session?id=long&turn=x").status], [400; 2]);
}

#[test]
fn the_words_that_matched_are_marked_and_stop_words_are_not() {
    let sandbox = Sandbox::new();
    let reply = json!({"outcome": "We went with **tables**, however."});
    sandbox.store([turn(9, "one", "We replaced the `tokenizer` with what?", reply)]);
    let ui = Ui::start(&sandbox);
    for (typed, marked) in [
        ("why+did+we+replace+tokenizers+with+a+table%3F", &["replaced", "tokenizer", "tables"][..]),
        ("we+with+token", &["token"]),
        ("with", &["with", "with"]),
    ] {
        assert_eq!(marks(&ui.page(&format!("session?id=one&q={typed}"))), marked, "{typed}");
    }
}

#[test]
fn markdown_is_rendered_and_can_be_read_as_written() {
    let sandbox = Sandbox::new();
    let reply =
        "## Plan\n|a|b|\n|-|-:|\n|1|2|\n\n```rs\n  Vec<u8>\n```\n__init__.py <b>, see https://example.com/a.";
    sandbox.store([turn(9, "one", "Plan it", json!({"outcome": reply}))]);
    let ui = Ui::start(&sandbox);
    let page = ui.page("session?id=one");
    let wanted = [
        "Plan</h3>",
        "<th>a</th>",
        "<td class=\"right\">2</td>",
        ">rs</span>  Vec&lt;u8&gt;\n</code>",
        "__init__.py &lt;b&gt;",
        "href=\"https://example.com/a\"",
    ];
    assert_holds(&page, &wanted);
    assert_holds(&ui.page(&link(&page, "As written")), &["## Plan\n|a|b|"]);
}

#[test]
fn rendering_markdown_loses_no_word() {
    let sandbox = Sandbox::new();
    let ui = Ui::start(&sandbox);
    let cases = [
        ("[ERROR]: timeout", "[ERROR]: timeout"),
        ("First\n\n[db]: 5432\n\n- [web]: 80\n- last", "First [db]: 5432 [web]: 80 last"),
        ("|a|b|\n|-|-|\n|one|`x || true` is kept|\n|1|2|3|", "a b one `x true` is kept 1 2 3"),
        ("```title=lex.rs\nlet x;\n```", "title=lex.rs let x;"),
        (r"See C:\Users\me\.claude", r"See C:\Users\me\.claude"),
        ("1. a\\_b\n2. [c](https://example.com/d)\n\n> - [x] e", "a_b c ☑ e"),
    ];
    for (number, (written, shown)) in cases.into_iter().enumerate() {
        sandbox.store([turn(9, &format!("s{number}"), "", json!({"outcome": written}))]);
        assert_holds(&ui.text(&format!("session?id=s{number}")), &[&format!("Agent {shown} Where")]);
    }
}

#[test]
fn a_to_do_that_changes_is_named_by_its_text() {
    let sandbox = Sandbox::new();
    let steps = [("Write the tests", "pending"), ("", "completed")].map(|(text, status)| {
        json!({"at": minutes_ago(8), "kind": "todo", "item": {"number": "2", "text": text, "status": status}})
    });
    let steps = json!({"metadata": {"turn": "one-9", "steps": steps}});
    let request = turn(9, "one", "Test it", json!({}));
    let steps = support::event(request["timestamp"].as_str().unwrap(), "agent", "agent_steps", steps);
    sandbox.store([request, steps]);
    assert_holds(&Ui::start(&sandbox).text("session?id=one"), &["#2 Write the tests (completed)"]);
}

#[test]
fn no_recorded_text_makes_a_tag_a_request_or_a_link_that_is_not_plain() {
    const PIECES: [&str; 46] = [
        "[",
        "]",
        "](",
        ")",
        "![",
        "<",
        ">",
        "\"",
        "'",
        "\n",
        "\n\n",
        " ",
        "    ",
        "`",
        "```",
        "*",
        "__",
        "# ",
        "- ",
        "> ",
        "|a|b|\n|-|-|\n|",
        "\\",
        "[x]: ",
        "[x]",
        "x",
        "javascript:alert(1)",
        "JaVa&#83;cript:x",
        "data:text/html,x",
        "//example.com",
        "done",
        "HTTP://example.com",
        "https://example.com/",
        "https://a@example.com",
        "a@example.com",
        "&quot;",
        "&#x202e;",
        "\u{202e}",
        "\u{1b}[31m",
        "&#27;",
        "<script>",
        "</div>",
        "<img src=x onerror=x>",
        "<!--",
        " onclick=x ",
        "![x](https://example.com/x.png)",
        "[x](",
    ];
    let our_tag = Regex::new(concat!(
        r#"^(/?(p|h3|blockquote|pre|code|ul|ol|li|div|table|thead|tr|th|td|em|strong|del|a|span|mark|br|hr)"#,
        r#"( class="[a-z0-9-]+")?( tabindex="0"| start="\d+"| title="[^"]*")?"#,
        r#"|a href="(?i:https?)://[\w.:-]+([/?#][^"\s]*)?" title="[^"]*" target="_blank" rel="noreferrer")$"#,
    ))
    .unwrap();
    let sandbox = Sandbox::new();
    let ui = Ui::start(&sandbox);
    let number = std::cell::Cell::new(0);
    let texts = prop::collection::vec(prop::collection::vec(prop::sample::select(&PIECES[..]), 1..25), 20);
    proptest!(seeded(30), |(texts in texts)| {
        let session = format!("s{}", number.replace(number.get() + 1));
        let replies = texts.iter().map(|pieces| json!({"outcome": pieces.concat()}));
        sandbox.store((1..).zip(replies).map(|(minutes, reply)| turn(minutes, &session, "", reply)));
        let page = ui.page(&format!("session?id={session}"));
        let replies = Vec::from_iter(page.split("<div class=\"prose\">").skip(1));
        prop_assert_eq!(replies.len(), texts.len());
        for reply in replies {
            let html = reply.split_once("</div></div></article>").unwrap().0;
            let tags = Vec::from_iter(html.split('<').skip(1).map(|rest| rest.split_once('>').unwrap().0));
            prop_assert!(tags.iter().all(|tag| our_tag.is_match(tag)), "{html}");
            let closing = tags.iter().filter(|tag| tag.starts_with('/')).count();
            prop_assert_eq!(tags.iter().filter(|tag| !["br", "hr"].contains(tag)).count(), 2 * closing, "{}", html);
            prop_assert!(!html.contains(['\u{202e}', '\u{1b}']), "{html:?}");
        }
    });
}

#[test]
fn a_file_s_line_leads_to_its_reasons_and_its_turn_to_its_commit() {
    let sandbox = Sandbox::new();
    let code = "fn retry(job: Job) {\n    let pause = backoff_with_jitter(job.attempts);\n}\n";
    let [app, other] = ["code/app", "code/other"].map(|name| sandbox.repository(name));
    let file = sandbox.write("code/app/src/retry.rs", code);
    let write = json!([{"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": file, "content": code}}]);
    let records = [
        ("user", json!("Retries hammer the server after an outage, so spread them out")),
        ("assistant", write),
        ("user", json!([{"type": "tool_result", "tool_use_id": "w", "content": "Done"}])),
        ("assistant", json!([{"type": "text", "text": "I added **jitter**."}])),
    ];
    let lines = (0..).zip(records).map(|(number, (role, content))| {
        let record = json!({"type": role, "uuid": format!("r{number}"), "sessionId": "s1", "cwd": app,
            "timestamp": minutes_ago(60 - number), "message": {"role": role, "content": content}});
        format!("{record}\n")
    });
    sandbox.run(&[
        "import",
        "claude-code",
        sandbox.write("s1.jsonl", String::from_iter(lines)).to_str().unwrap(),
    ]);
    sandbox.git(&app, &["add", "-A"]);
    sandbox.git(&app, &["commit", "-qm", "Spread retries"]);
    sandbox.run(&["import", "git", app.to_str().unwrap()]);
    let ui = Ui::start(&sandbox);

    for typed in [
        "src/retry.rs:2",
        "retry.rs:2:9",
        "./src/retry.rs:2-2",
        "~/code/app/src/retry.rs:2",
        "`retry.rs:2`.",
        "retry.rs%23L2-L2",
    ] {
        let wanted = ["Line 2 by claude-code", "Asked Retries hammer", "I added jitter", "Spread retries"];
        assert_holds(&ui.text(&format!("search?q={typed}")), &wanted);
    }
    let conversation = ui.page(&link(&ui.page("search?q=retry.rs:2"), "Open the conversation"));
    assert_holds(
        &ui.text(&link(&conversation, "Find the commits")),
        &["Commits with its edits", "Spread retries"],
    );
    assert_holds(&ui.text("search?q=src/retry.rs:9"), &["it has only 3 lines"]);
    sandbox.write("outside.rs", code);
    for words in ["localhost:8080", "gone.rs:2", "~/outside.rs:1", "../../outside.rs:1", "abcdef123"] {
        assert!(!ui.text(&format!("search?q={words}")).contains("Search for this text"), "{words}");
    }

    sandbox.write("code/other/src/retry.rs", "// By hand\n");
    sandbox.git(&other, &["add", "-A"]);
    sandbox.git(&other, &["commit", "-qm", "Never recorded"]);
    sandbox.store([event("2026-09-08T09:00", "cli", "note", json!({"project": "other", "worktree": other}))]);
    let choice = ui.page("search?q=src/retry.rs:1");
    assert_holds(&choice, &["2 files have that name"]);
    let second = &Regex::new(r#"href="(search\?q=[^"]*other[^"]*)""#).unwrap().captures(&choice).unwrap()[1];
    assert_holds(&ui.text(second), &["By hand", "No recorded edit of an agent wrote this", "Never recorded"]);
    for (root, subject) in [(&app, "Text Spread retries"), (&other, "Text Never recorded")] {
        let hash = sandbox.git(root, &["rev-parse", "--short", "HEAD"]);
        assert_holds(&ui.text(&format!("search?q={}", hash.trim())), &[subject]);
    }
}

#[test]
fn excerpts_have_no_marks_of_bold_text_but_keep_other_stars() {
    let sandbox = Sandbox::new();
    let request = "Find the **slow query** in src/**/a/**/b, where 2**3**4 and `**kwargs**` are";
    let reply =
        format!("**Cause:** a scan. **{}** The **index** is missing.", "Long heading ".repeat(30).trim());
    let command = json!({"project": "parser", "text": "echo **stars**"});
    sandbox.store([
        turn(30, "one", request, json!({"outcome": reply, "ended": "limit"})),
        support::event(minutes_ago(20), "shell", "command", command),
    ]);
    let ui = Ui::start(&sandbox);
    let shown = "Find the slow query in src/**/a/**/b, where 2**3**4 and `**kwargs**` are";
    for view in ["", "search", "sessions", "projects", "project?project=parser", "session?id=one"] {
        let text = ui.text(view);
        assert_holds(&text, &[shown]);
        assert!(!["**slow", "**Cause", "**Long"].iter().any(|raw| text.contains(raw)), "{view}: {text}");
    }
    for view in ["search?q=missing", "search?q=missing&order=best"] {
        assert_holds(&ui.text(view), &["The index is missing"]);
    }
    assert_holds(&ui.text("search"), &["echo **stars**"]);
    assert!(sandbox.run(&["recent"]).contains("**slow query**"));
}
