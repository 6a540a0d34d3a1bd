//! A branch's story, in the diary and for a pull request.

use serde_json::{Value, json};

use crate::support::{Sandbox, event};

fn at(time: &str, source: &str, kind: &str, branch: &str, text: &str, metadata: Value) -> Value {
    let fields = json!({"project": "parser", "branch": branch, "text": text, "metadata": metadata});
    event(format!("2026-09-{time}:00Z"), source, kind, fields)
}

fn turn(time: &str, session: &str, branch: &str, request: &str, edited: &str) -> Value {
    let edited = [format!("/src/parser/{edited}")];
    let details = json!({"agent": "codex", "session": session, "edited": edited, "outcome": "Done."});
    at(time, "agent", "agent_turn", branch, request, details)
}

fn commit(time: &str, branch: &str, subject: &str, file: &str, body: &str) -> Value {
    let head = time.replace(['T', ':'], "").repeat(7)[..40].to_owned();
    at(time, "git", "git_commit", branch, subject, json!({"head": head, "files": [file], "body": body}))
}

fn history() -> Sandbox {
    let home = Sandbox::new();
    let run = |time, exit: i32, cause: Option<&str>| {
        let details = json!({"exit": exit, "agent": "codex", "session": "a", "cause": cause});
        at(time, "agent", "agent_command", "raw", "cargo test", details)
    };
    home.store([
        turn(
            "07T08:00",
            "a",
            "main",
            "Correct the spelling in the guide, wherever you find a mistake in it",
            "guide.md",
        ),
        commit("07T08:10", "main", "Correct the guide", "guide.md", ""),
        turn(
            "07T09:00",
            "a",
            "main",
            "Lex raw strings, and keep the public <Token> type as it is, for our users",
            "lex.rs",
        ),
        turn(
            "07T09:05",
            "b",
            "main",
            "Upgrade all the dependencies, and see whether anything breaks by that",
            "Cargo.toml",
        ),
        turn(
            "07T09:10",
            "a",
            "raw",
            "Can you check how fast it is, with a little script that we throw away?",
            "try.sh",
        ),
        turn("07T09:20", "a", "raw", "commit that", "lex.rs"),
        run("07T09:25", 101, Some("lex.rs:4: unterminated string")),
        run("07T09:28", 0, None),
        commit("07T09:30", "raw", "Lex raw strings", "lex.rs", "Hashes are counted once.\n\nChange-Id: I12"),
        commit("07T09:40", "raw", "fixup! Lex raw strings", "lex.rs", ""),
        commit("08T09:00", "other", "Speed up the printer", "print.rs", ""),
        at("20T10:00", "cli", "decision", "raw", "At most 255 hashes", json!({})),
        at(
            "20T11:00",
            "cli",
            "checkpoint",
            "raw",
            "Nearly there",
            json!({"next_step": "Describe it in the guide"}),
        ),
    ]);
    home
}

#[test]
fn the_stand_up_is_ready_for_a_pull_request() {
    insta::assert_snapshot!(history().run(&["standup", "--branch", "raw"]), @r"
    # raw

    ## Asked
    - Lex raw strings, and keep the public \<Token\> type as it is, for our users

    ## Decided
    - At most 255 hashes

    ## Tried
    - `cargo test` failed: lex.rs:4: unterminated string

    ## Committed
    - `0709300` Lex raw strings
      Hashes are counted once.

    ## Open
    - Describe it in the guide
    ");
}

#[test]
fn a_pull_request_names_no_folder_of_its_author() {
    let home = history();
    let [root, library] = ["code/parser", "lib/x.py"].map(|path| home.path(path).display().to_string());
    let cause = format!("{root}/test_lex.py:4: raised in {library}");
    let details = json!({"exit": 1, "agent": "codex", "session": "a", "cause": cause});
    let mut run = at("20T10:30", "agent", "agent_command", "raw", &format!("pytest {root}/tests"), details);
    run["worktree"] = json!(root);
    home.store([run, at("20T10:40", "cli", "decision", "raw", &format!("Keep {root}/lex.rs"), json!({}))]);
    let told = home.run(&["standup", "--branch", "raw"]).replace('\\', "");
    for part in ["`pytest tests` fails: test_lex.py:4: raised in ~/lib/x.py", "- Keep lex.rs"] {
        assert!(told.contains(part), "{told}");
    }
}

#[test]
fn the_diary_tells_it_in_order_with_ids_that_open() {
    let home = history();
    let told = home.run(&["diary", "--branch", "raw"]);
    let labels = Vec::from_iter(told.lines().filter_map(|line| line.split(' ').nth(1)?.strip_suffix(':')));
    assert_eq!(labels, ["asked", "tried", "committed", "decided", "open"], "{told}");
    let ids = Vec::from_iter(told.lines().filter_map(|line| line.rsplit_once("(id ")?.1.strip_suffix(')')));
    assert_eq!(ids.len(), labels.len(), "{told}");
    for id in ids {
        home.run(&["show", id]);
    }
    let story = home.mcp().json("what_was_i_doing", json!({"branch": "raw", "project": "parser"}));
    assert_eq!(story["committed"][0]["body"], "Hashes are counted once.");
}

#[test]
fn a_session_that_stayed_on_the_trunk_belongs_to_the_branch_that_has_its_edits() {
    let home = history();
    home.store([commit("07T09:50", "deps", "Upgrade", "Cargo.toml", "")]);
    let asked = home.json(&["standup", "--branch", "deps"])["asked"].clone();
    assert!(asked[0]["text"].as_str().unwrap().starts_with("Upgrade all") && asked[1].is_null(), "{asked}");
}

#[test]
fn a_branch_is_the_current_one_or_must_be_known() {
    let home = history();
    assert!(home.fail(&["diary", "--branch", "rwa"]).contains("the closest: raw"));
    assert!(home.fail(&["diary", "--branch"]).contains("no branch is checked out here"));
    let root = home.repository("parser");
    home.git(&root, &["checkout", "-q", "-b", "raw"]);
    let told = Sandbox::stdout(home.recorder(&["standup", "--branch"]).current_dir(root));
    assert!(told.starts_with("# raw\n"), "{told}");
}
