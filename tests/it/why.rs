//! `why`: from a line of a real repository to the turn that wrote it.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Sandbox, minutes_ago};

const RETRY: &str = "fn retry(job: Job) {\n    let pause = backoff_with_jitter(job.attempts);\n    \
    sleep(pause);\n    queue.push_back(job.again());\n}\n";
const REQUEST: &str = "Retries hammer the server after an outage, so please spread them out over time";

/// A repository, and a session of Claude Code in it that began an hour ago.
struct Work {
    home: Sandbox,
    root: PathBuf,
    session: &'static str,
    records: Vec<Value>,
}

impl Work {
    fn new() -> Self {
        let home = Sandbox::new();
        let root = home.repository("app");
        Self { home, root, session: "s1", records: Vec::new() }
    }

    fn record(&mut self, role: &str, content: Value) -> &mut Value {
        let number = self.records.len();
        self.records.push(json!({
            "type": role, "uuid": format!("r{number}"), "sessionId": self.session, "cwd": self.root,
            "timestamp": minutes_ago(60 - number as i64), "message": {"role": role, "content": content},
        }));
        &mut self.records[number]
    }

    fn ask(&mut self, request: &str) {
        self.record("user", json!(request));
    }

    fn say(&mut self, words: &str) {
        self.record("assistant", json!([{"type": "text", "text": words}]));
    }

    fn tool(&mut self, name: &str, input: Value) {
        let id = format!("call{}", self.records.len());
        self.record("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]));
        self.record("user", json!([{"type": "tool_result", "tool_use_id": id, "content": "Done"}]));
    }

    fn write(&mut self, file: &str, content: &str) {
        let path = self.home.write(&format!("app/{file}"), content);
        self.tool("Write", json!({"file_path": path, "content": content}));
    }

    fn import(&mut self) {
        self.say("Done.");
        self.save();
    }

    /// Imports the present session as it stands, without a last reply.
    fn save(&self) {
        let own = self.records.iter().filter(|record| record["sessionId"] == self.session);
        let lines: String = own.map(|record| format!("{record}\n")).collect();
        let file = self.home.write(&format!("{}.jsonl", self.session), lines);
        self.home.run(&["import", "claude-code", file.to_str().unwrap()]);
    }

    fn git(&self, args: &[&str]) -> String {
        self.home.git(&self.root, args)
    }

    fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", message]);
    }

    fn why(&self, place: &str) -> Value {
        self.home.json(&["why", &format!("app/{place}")])
    }

    /// The request of the best turn.
    fn author(&self, place: &str) -> Value {
        self.why(place)["turns"][0]["text"].clone()
    }
}

fn with_retry() -> Work {
    let mut work = Work::new();
    work.ask(REQUEST);
    work.write("retry.rs", RETRY);
    work.import();
    work
}

#[test]
fn the_answer_leads_with_the_reason_and_ends_with_the_commit() {
    let mut work = Work::new();
    work.ask(REQUEST);
    work.tool(
        "ExitPlanMode",
        json!({"plan": "# Plan\nRead the log.\nIn retry.rs, add jitter.\n# Tests\nLater."}),
    );
    work.say("Shall I go on with jitter?");
    work.ask("yes");
    work.tool("TodoWrite", json!({"todos": [{"content": "Add the jitter", "status": "in_progress"}]}));
    work.say("Fixed pauses would keep the clients in step.");
    work.write("retry.rs", RETRY);
    work.import();
    work.commit(
        "Spread retries\n\nThe outage of May was made worse. token=ghp_A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8",
    );
    work.home.run(&["import", "git", "app"]);

    let text = work.home.run(&["why", "app/retry.rs:2-3"]);
    let [first, second] =
        [0, 1].map(|turn| work.home.events_of("agent_turn")[turn]["id"].as_str().unwrap()[..8].to_owned());
    let mut rest = text.as_str();
    for part in [
        "Lines 2-3 by claude-code",
        &second,
        &format!("Asked: {REQUEST} (id {first})"),
        "Agent proposed: Shall I go on with jitter?",
        &format!("Plan: In retry.rs, add jitter. (id {first})"),
        "Step: Add the jitter",
        "Before the edit: Fixed pauses would keep the clients in step.",
        "Spread retries",
        "(id ",
        "The outage of May was made worse. token=[masked]",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place in:\n{text}")).1;
    }
    let answer = work.home.mcp().json("why", json!({"path": work.root.join("retry.rs"), "line": 2}));
    assert_eq!(
        (&answer["turns"][0]["lines"], &answer["commit"]["subject"]),
        (&json!([[2, 2]]), &json!("Spread retries"))
    );
    let file = work.home.run(&["why", "app/retry.rs"]);
    assert!(file.contains(REQUEST) && file.contains("Spread retries") && file.contains("5 lines"), "{file}");
}

#[test]
fn a_turn_that_was_only_told_to_continue_has_the_request_that_it_carried_on() {
    for (sessions, nudges) in [(&["s2"][..], 1), (&["s2", "s3"], 1), (&["s1"], 15)] {
        let mut work = Work::new();
        work.session = "s0";
        work.ask("Correct the spelling in the guide, wherever you find a mistake in it");
        work.import();
        work.session = "s1";
        work.ask(REQUEST);
        for session in sessions {
            work.tool("Read", json!({"file_path": work.root.join("log.txt")}));
            work.save();
            work.session = session;
            (0..nudges).for_each(|_| work.ask("continue"));
        }
        work.write("retry.rs", RETRY);
        work.import();
        work.session = "s4";
        work.ask("Upgrade all the dependencies, and see whether anything breaks by that");
        work.import();
        assert_eq!(work.author("retry.rs:2"), "continue");
        assert_eq!(work.why("retry.rs:2")["turns"][0]["reason"]["request"]["text"], REQUEST);
        assert!(work.home.run(&["why", "app/retry.rs"]).contains(REQUEST));
    }
}

#[test]
fn a_line_keeps_its_turn_whatever_git_and_formatters_do() {
    let work = with_retry();
    assert_eq!(
        (work.author("retry.rs:2"), &work.why("retry.rs:2")["commit"]),
        (json!(REQUEST), &Value::Null)
    );
    work.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    work.git(&["checkout", "-qb", "topic"]);
    work.commit("Add retries");
    work.git(&["checkout", "-q", "-"]);
    work.home.commit(&work.root, "other.txt", "Meanwhile");
    work.git(&["rebase", "-q", "HEAD", "topic"]);
    assert_eq!(work.author("retry.rs:2"), REQUEST);
    work.git(&["reset", "-q", "--soft", "HEAD~2"]);
    work.commit("Squashed");
    work.git(&["mv", "retry.rs", "é again.rs"]);
    work.commit("Rename");
    assert_eq!(work.why("é again.rs:2:9")["commit"]["subject"], "Squashed");
    assert_eq!(work.author("é again.rs:2"), REQUEST);

    work.git(&["mv", "é again.rs", "retry.rs"]);
    let reflowed = RETRY.replace("(job.attempts)", "(\njob.attempts,\n)").replace('\n', "\r\n\t");
    work.home.write("app/jobs.rs", format!("\u{feff}mod jobs {{\r\n{reflowed}}}\r\n"));
    assert_eq!(work.author("jobs.rs:4"), Value::Null, "a copy has reasons of its own");
    work.git(&["rm", "-qf", "retry.rs"]);
    assert_eq!(work.author("jobs.rs:4"), REQUEST);
    work.commit("Move");
    assert_eq!(work.why("jobs.rs:1-8")["turns"][0]["lines"], json!([[2, 8]]));
}

#[test]
fn a_persons_line_gets_its_commit_and_no_turn() {
    let work = with_retry();
    work.commit("Add retries");
    let mine = "fn mine() {\n    log_it();\n    count_it();\n    let pause = backoff_with_jitter(job.attempts);\n}\n";
    work.home.write("app/retry.rs", RETRY.replace("sleep(pause)", "sleep(pause * 2)") + mine);
    work.commit("By hand");
    assert_eq!(work.why("retry.rs:1-10")["turns"][0]["lines"], json!([[1, 2], [4, 5]]));
    let answer = work.why("retry.rs:9");
    assert_eq!((&answer["turns"], &answer["commit"]["subject"]), (&json!([]), &json!("By hand")));
}

#[test]
fn a_block_that_is_repeated_in_its_file_is_told_as_a_copy() {
    let work = with_retry();
    work.commit("Add retries");
    work.home.write("app/retry.rs", format!("{RETRY}mod again {{\n{RETRY}}}\n"));
    let copied = |place| work.why(place)["turns"][0]["copied"].clone();
    assert_eq!(
        [copied("retry.rs:2"), copied("retry.rs:8"), copied("retry.rs:6")],
        [json!(false), json!(true), Value::Null]
    );
    assert!(work.home.run(&["why", "app/retry.rs:8"]).contains("Line 8: a copy of code by claude-code"));
    assert_eq!(work.why("retry.rs")["turns"][0]["lines"], json!([[1, 5]]));
}

#[test]
fn a_block_that_is_pasted_over_a_week_later_is_no_turn_s() {
    let mut work = Work::new();
    work.ask(REQUEST);
    work.write("retry.rs", RETRY);
    for (place, record) in work.records.iter_mut().enumerate() {
        record["timestamp"] = json!(minutes_ago(8 * 24 * 60 - place as i64));
    }
    work.import();
    work.commit("Add retries");
    work.home.write("app/retry.rs", format!("{RETRY}mod again {{\n{RETRY}}}\n"));
    assert_eq!([work.author("retry.rs:2"), work.author("retry.rs:8")], [json!(REQUEST), Value::Null]);
}

#[test]
fn a_person_s_rename_is_not_that_of_a_sed_that_failed_or_left_the_line_alone() {
    let mut work = Work::new();
    for file in ["beside.rs", "unnamed.rs", "failed.rs"] {
        work.home.write(&format!("app/{file}"), RETRY);
    }
    work.commit("Add retries");
    work.ask(REQUEST);
    for file in ["beside.rs", "failed.rs"] {
        work.tool(
            "Bash",
            json!({"command": format!("sed -i 's/backoff_with_jitter/spread_pause/g' {file}")}),
        );
    }
    let result = &mut work.records.last_mut().unwrap()["message"]["content"][0];
    (result["is_error"], result["content"]) = (json!(true), json!("Exit code 4\nsed: Permission denied"));
    work.import();
    let renamed = RETRY.replace("backoff_with_jitter", "spread_pause");
    work.home.write("app/beside.rs", format!("{RETRY}{renamed}"));
    work.home.write("app/unnamed.rs", &renamed);
    work.home.write("app/failed.rs", &renamed);
    for place in ["beside.rs:7", "unnamed.rs:2", "failed.rs:2"] {
        assert_eq!(work.author(place), Value::Null, "{place}");
    }
}

#[test]
fn a_sed_counts_for_its_line_and_its_branch_although_the_tests_after_it_failed() {
    let mut work = Work::new();
    work.ask(REQUEST);
    work.write("retry.rs", RETRY);
    work.commit("Add retries");
    let rename = "Call the pause by the name that the other services use, and then run all the tests";
    work.ask(rename);
    work.tool(
        "Bash",
        json!({"command": "sed -i 's/backoff_with_jitter/spread_pause/' retry.rs && cargo test"}),
    );
    let result = &mut work.records.last_mut().unwrap()["message"]["content"][0];
    (result["is_error"], result["content"]) = (json!(true), json!("Exit code 101\ntest result: FAILED"));
    work.records.iter_mut().for_each(|record| record["gitBranch"] = json!("pause"));
    work.import();
    work.home.write("app/retry.rs", RETRY.replace("backoff_with_jitter", "spread_pause"));
    assert_eq!(work.author("retry.rs:2"), rename);
    assert_eq!(work.home.json(&["standup", "--branch", "pause"])["asked"][1]["text"], rename);
    let turn =
        work.home.json(&["recent", "--type", "agent_turn", "--since", "2000-01-01"])["events"][0].take();
    assert_eq!(turn["metadata"]["edited"], json!([work.home.path("app/retry.rs")]));
}

#[test]
fn a_sed_that_does_not_name_its_files_counts_unless_it_may_have_reached_an_excluded_one() {
    for (excluded, author) in [(json!([]), json!(REQUEST)), (json!(["private.rs"]), Value::Null)] {
        let mut work = Work::new();
        work.home.settings(json!({"exclude": {"paths": excluded}}));
        work.home.write("app/retry.rs", RETRY);
        work.commit("Add retries");
        work.ask(REQUEST);
        work.tool("Bash", json!({"command": "sed -i 's/backoff_with_jitter/spread_pause/g' *.rs"}));
        work.import();
        work.home.write("app/retry.rs", RETRY.replace("backoff_with_jitter", "spread_pause"));
        assert_eq!(work.author("retry.rs:2"), author);
        assert_eq!(
            json!(work.home.events_of("agent_steps")).to_string().contains("parts"),
            !author.is_null()
        );
    }
}

#[test]
fn a_line_that_sed_changed_is_its_turn_s_and_another_with_the_new_name_is_not() {
    let mut work = Work::new();
    work.home.settings(json!({"exclude": {"paths": ["private.rs"]}}));
    work.home.write("app/retry.rs", RETRY);
    work.commit("Add retries");
    work.ask(REQUEST);
    for command in [
        "sed -i 's/backoff_with_jitter/spread_pause/g' retry.rs",
        "sed -i 's/north/south/' private.rs",
        "sed -i \"s/password = ''/password = 'hunter2-Xq81'/\" keys.py",
    ] {
        work.tool("Bash", json!({"command": command}));
    }
    work.import();
    work.home
        .write("app/retry.rs", RETRY.replace("backoff_with_jitter", "spread_pause") + "spread_pause(1);\n");
    for _ in ["uncommitted", "committed"] {
        assert_eq!([work.author("retry.rs:2"), work.author("retry.rs:6")], [json!(REQUEST), Value::Null]);
        work.git(&["commit", "-qam", "Rename", "--allow-empty"]);
    }
    assert_eq!(json!(work.home.events_of("agent_steps")).to_string().matches("replaced").count(), 1);
    assert_eq!(work.home.files_holding("spread_pause"), [""; 0].map(PathBuf::from));
}

#[test]
fn writing_a_committed_line_again_does_not_make_it_the_agents() {
    let mut work = Work::new();
    work.home.write("app/retry.rs", RETRY);
    work.git(&["add", "-A"]);
    let mut commit = work.home.command("git");
    commit.current_dir(&work.root).env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
    Sandbox::stdout(commit.args(["commit", "-qm", "Long ago"]));
    work.ask(REQUEST);
    work.write("retry.rs", &format!("{RETRY}const MOST_ATTEMPTS: u32 = 5;\n"));
    work.import();
    assert_eq!(work.why("retry.rs:1-6")["turns"][0]["lines"], json!([[6, 6]]));
}

#[test]
fn a_here_document_and_a_result_before_its_call_are_edits_too() {
    let mut work = Work::new();
    work.ask(REQUEST);
    work.tool("Bash", json!({"command": format!("cd src && cat > retry.rs <<'EOF'\n{RETRY}EOF")}));
    work.home.write("app/src/retry.rs", RETRY);
    let path = work.home.write("app/limits.rs", "const MOST: u32 = 5;\n");
    work.record("user", json!([{"type": "tool_result", "tool_use_id": "late", "content": "Done"}]))["toolUseResult"] =
        json!({"filePath": path, "structuredPatch": [{"lines": ["+const MOST: u32 = 5;"]}]});
    let path = work.home.write("app/new.rs", "const LEAST: u32 = 1;\n");
    work.record("user", json!([{"type": "tool_result", "tool_use_id": "later", "content": "Done"}]))["toolUseResult"] = json!({"type": "create", "filePath": path, "content": "const LEAST: u32 = 1;\n", "structuredPatch": []});
    work.import();
    assert_eq!(["src/retry.rs:2", "limits.rs:1", "new.rs:1"].map(|place| work.author(place)), [REQUEST; 3]);
    assert_eq!(work.home.files_holding("backoff_with_jitter"), [""; 0].map(PathBuf::from));
}

#[test]
fn secrets_and_what_is_excluded_or_forgotten_leave_no_hashes_and_get_no_answer() {
    let mut work = Work::new();
    work.home.settings(json!({"exclude": {"paths": ["private.rs"]}}));
    work.ask(REQUEST);
    work.write("keys.py", "region = 'north-of-here'\npassword = 'hunter2-Xq81'\n");
    work.write("private.rs", RETRY);
    work.tool("Bash", json!({"command": format!("cat >> private.rs <<EOF\n{RETRY}EOF")}));
    work.import();
    work.commit("Add the zebra keys\n\nFor the zebra customer.");
    work.home.run(&["import", "git", "app"]);
    let hashes = || {
        let lines = work.home.events_of("agent_steps");
        let steps = lines.iter().flat_map(|line| line["metadata"]["steps"].as_array().unwrap());
        steps.filter_map(|step| step["lines"].as_str()).collect::<String>()
    };
    assert_eq!(hashes().len(), 8);
    assert_eq!([work.author("keys.py:1"), work.author("keys.py:2")], [json!(REQUEST), Value::Null]);
    assert!(!work.home.run(&["why", "app/keys.py:2"]).contains("hunter2"));
    assert!(work.home.fail(&["why", "app/private.rs:99"]).contains("the settings exclude it"));

    for words in ["hammer", "zebra customer"] {
        work.home.run(&["forget", "--query", words, "--yes"]);
    }
    assert_eq!(hashes(), "");
    let text = work.home.run(&["why", "app/keys.py:1"]);
    assert!(text.contains("No recorded edit") && !text.contains("zebra"), "{text}");
}

#[test]
fn what_has_no_answer_says_why() {
    let work = with_retry();
    work.home.write("app/logo.png", b"\x89PNG\0\0");
    work.home.write("loose/notes.txt", "A line\n");
    for (place, message) in [
        ("app/missing.rs:3", "missing.rs: there is no such file"),
        ("app/retry.rs:6", "it has only 5 lines"),
        ("app/retry.rs:0", "that is not a line"),
        ("app/retry.rs:4-2", "that is not a line"),
        ("app/retry.rs:top", "that is not a line"),
        ("app/logo.png:1", "it is a binary file"),
        ("app", "it is not a file"),
        ("loose/notes.txt:1", "it is in no Git repository"),
    ] {
        let error = work.home.fail(&["why", place]);
        assert!(error.contains(message), "{place}: {error}");
    }
    work.home.write("app/empty.rs", "");
    assert_eq!(work.why("empty.rs")["turns"], json!([]));
}

#[test]
fn a_turn_is_shown_with_the_commits_that_hold_its_edits() {
    let work = with_retry();
    work.home.commit(&work.root, "retry.rs", "Another change of that file");
    work.home.commit(&work.root, "other.rs", "Another file");
    work.home.write("app/retry.rs", RETRY);
    work.commit("Add retries");
    work.home.run(&["import", "git", "app"]);
    let turn = work.why("retry.rs:2")["turns"][0]["id"].clone();
    let shown = work.home.json(&["show", turn.as_str().unwrap()]);
    let subjects = Vec::from_iter(shown["commits"].as_array().unwrap().iter().map(|commit| &commit["text"]));
    assert_eq!(subjects, ["Add retries"]);
}

#[test]
fn a_forgotten_commit_stays_untold_under_a_new_hash() {
    let work = with_retry();
    work.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    work.commit("Add retries\n\nFor the zebra customer.");
    work.home.run(&["import", "git", "app"]);
    work.home.run(&["forget", "--query", "zebra", "--yes"]);
    work.home.write("app/more.rs", "More\n");
    work.git(&["add", "-A"]);
    work.git(&["commit", "-q", "--amend", "--no-edit"]);
    work.git(&["clone", "-q", "--depth=1", &format!("file://{}", work.root.display()), "shallow"]);
    for place in ["retry.rs:2", "shallow/retry.rs:2"] {
        let commit = &work.why(place)["commit"];
        assert!(
            commit["hash"].is_string() && commit["subject"].is_null() && commit["body"].is_null(),
            "{commit}"
        );
    }
}

#[test]
fn neither_an_excluded_commit_nor_a_line_without_history_is_told() {
    let work = Work::new();
    work.home.settings(json!({"exclude": {"paths": ["private.rs"]}}));
    work.home.commit(&work.root, "private.rs", "Salaries");
    work.git(&["mv", "private.rs", "open.rs"]);
    work.commit("Publish");
    assert_eq!(work.why("open.rs:1")["commit"]["subject"], Value::Null);
    work.home.write("app/.env", "DOOR=sesame\n");
    assert!(!work.home.run(&["why", "app/.env:1"]).contains("sesame"));
}

#[test]
fn a_commit_that_only_a_state_names_is_read_from_git() {
    let work = with_retry();
    work.commit("By a colleague\n\nReasons. password=hunter2hunter2");
    let hash = work.git(&["rev-parse", "HEAD"]).trim().to_owned();
    work.home.store([json!({
        "id": "state", "timestamp": minutes_ago(1), "source": "git", "type": "git_state", "project": "app",
        "path": work.root, "metadata": {"head": hash},
    })]);
    let shown = work.home.run(&["show", &hash[..7]]);
    assert!(shown.contains("By a colleague") && shown.contains("password=[masked]"), "{shown}");
    work.git(&["branch", "cafe123"]);
    let in_repository =
        |id: &str| work.home.recorder(&["show", id]).current_dir(&work.root).output().unwrap();
    assert!(in_repository(&hash).status.success() && !in_repository("cafe123").status.success());
    work.home.settings(json!({"exclude": {"paths": ["retry.rs"]}}));
    assert!(work.home.fail(&["show", &hash[..7]]).contains("no event has the id"));
}

#[test]
fn answers_without_pages_fit_a_reply_as_json() {
    let mut work = Work::new();
    for turn in 0..12 {
        let words = Vec::from_iter((0..400).map(|word| format!("t{turn}w{word}"))).join(" ");
        work.ask(&format!("Spread the retries {words}"));
        work.write("retry.rs", &format!("const MOST_ATTEMPTS: u32 = {turn};\n"));
    }
    work.records.iter_mut().for_each(|record| record["gitBranch"] = json!("topic"));
    work.import();
    let mut mcp = work.home.mcp();
    let found = mcp.json("recall", json!({"query": "retries"}));
    let shaped = mcp.json("why", json!({"path": work.root.join("retry.rs")}));
    let story = mcp.json("what_was_i_doing", json!({"branch": "topic"}));
    for (answer, list) in [(&found, "events"), (&shaped, "turns"), (&story, "asked")] {
        assert!(answer.to_string().len() <= 7500 && answer["abridged"] == true, "{answer}");
        assert!(answer[list].as_array().unwrap().len() >= 5, "{answer}");
    }
    assert_eq!(found["events"].as_array().unwrap().len(), found["passages"].as_array().unwrap().len());
    let whole = mcp.json("recall", json!({"query": "retries", "limit": 10}));
    assert_eq!((whole["events"].as_array().unwrap().len(), &whole["abridged"]), (10, &Value::Null));
}
