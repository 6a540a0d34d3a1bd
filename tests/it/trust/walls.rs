//! An agent at work for one customer is told nothing of another's. The tools, their arguments, the prompts and the
//! resources are taken from the server's own lists, so a new one is covered at once.

use std::time::Instant;

use office_recorder::query::{Events, Filter};
use office_recorder::report::Answers;
use serde_json::{Map, Value, json};

use crate::agents;
use crate::support::{Client, Sandbox, event, minutes_ago};

const NOTICE: &str = "Other customers' projects are hidden";

/// All that an agent in `folder` can be told when it tries each of `probes` in each argument of each tool that reads.
pub fn all_told(home: &Sandbox, folder: &str, probes: &[String]) -> String {
    let mut server = server_in(home, folder);
    let mut told = vec![brief(home, folder)];
    for tool in server.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        if tool["annotations"]["readOnlyHint"] != true {
            continue;
        }
        for arguments in calls_of(&tool["inputSchema"], probes) {
            told.push(server.call(tool["name"].as_str().unwrap(), arguments.into()).to_string());
        }
    }
    for prompt in server.request("prompts/list", json!({}))["result"]["prompts"].as_array().unwrap() {
        told.push(server.request("prompts/get", json!({"name": prompt["name"]})).to_string());
    }
    for resource in server.request("resources/list", json!({}))["result"]["resources"].as_array().unwrap() {
        told.push(server.request("resources/read", json!({"uri": resource["uri"]})).to_string());
    }
    told.join("\n")
}

/// A call with only what is required, and one for each probe in each argument; each as text and as JSON.
fn calls_of(schema: &Value, probes: &[String]) -> Vec<Map<String, Value>> {
    let properties = schema["properties"].as_object().cloned().unwrap_or_default();
    let mut plain = Map::new();
    for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        let value = match name {
            "start" => json!("3d"),
            "end" => json!("1m"),
            _ if properties[name]["type"] == "integer" => json!(1),
            _ => json!("plan"),
        };
        plain.insert(name.into(), value);
    }
    if properties.contains_key("period") {
        plain.insert("period".into(), "yesterday..today".into());
    }
    let with = |call: &Map<String, Value>, name: &str, value: Value| {
        let mut call = call.clone();
        call.insert(name.into(), value);
        call
    };
    let mut calls = vec![plain.clone()];
    for (name, property) in &properties {
        let values: Vec<Value> = match property["type"].as_str() {
            Some("boolean") => vec![true.into()],
            Some("integer") => vec![1000.into()],
            _ => probes.iter().map(|probe| probe.as_str().into()).collect(),
        };
        calls.extend(values.into_iter().map(|value| with(&plain, name, value)));
    }
    if properties.contains_key("format") {
        calls.extend(Vec::from_iter(calls.iter().map(|call| with(call, "format", "json".into()))));
    }
    calls
}

fn server_in(home: &Sandbox, folder: &str) -> Client {
    Client::connect(home.recorder(&["mcp"]).current_dir(home.path(folder)))
}

fn hook(home: &Sandbox, folder: &str, mut payload: Value) -> String {
    payload["cwd"] = json!(home.path(folder));
    agents::hook(home, "claude-code", &payload)
}

fn brief(home: &Sandbox, folder: &str) -> String {
    hook(home, folder, json!({"hook_event_name": "SessionStart", "session_id": "new", "source": "startup"}))
}

/// Every text of a project has its mark, and so have its folder, its branch and its customer.
fn work_in(home: &Sandbox, mark: &str, minutes: i64) {
    let (project, folder) = (format!("{mark}-api"), format!("work/{mark}/{mark}-api"));
    let root = home.repository(&folder);
    home.git(&root, &["checkout", "-q", "-b", &format!("{mark}-41-plan")]);
    home.commit(&root, &format!("{mark}.rs"), &format!("Commit the plan of {mark}"));
    home.write(&format!("{folder}/{mark}-unsaved.rs"), "");
    home.run(&["import", "git", root.to_str().unwrap()]);
    home.type_command(&folder, &format!("make plan-of-{mark}"));
    let turn = |name, field: &str| {
        let text = format!("The {field} on the plan of {mark}");
        hook(
            home,
            &folder,
            json!({"hook_event_name": name, "session_id": format!("{minutes}-session"), field: text}),
        );
    };
    turn("UserPromptSubmit", "prompt");
    turn("Stop", "last_assistant_message");
    turn("UserPromptSubmit", "prompt");
    let mut server = server_in(home, &folder);
    for kind in ["decision", "checkpoint"] {
        let text = format!("The plan of {mark}");
        server.text("record_event", json!({"type": kind, "text": text, "next_step": text}));
    }
    let entry =
        json!({"range": format!("yesterday {}:00-{0}:30", minutes / 10), "text": format!("Call {mark}")});
    server.text("log_time", entry);
    let at = |source, kind, ago, mut fields: Value| {
        fields["project"] = json!(project);
        event(minutes_ago(minutes - ago), source, kind, fields)
    };
    let failure = json!({"text": format!("cargo test plan_{mark}"), "path": root, "metadata": {"exit": 1}});
    home.store([
        at(
            "window",
            "window_focus",
            0,
            json!({"text": format!("plan of {mark}"), "metadata": {"process": mark}}),
        ),
        at("files", "file_change", 1, json!({"path": root.join(format!("{mark}-plan.md"))})),
        at("shell", "command", 2, failure),
    ]);
}

fn settings(home: &Sandbox, sees_all: bool) {
    let customer =
        |mark: &str| json!({"name": format!("{mark} Ltd"), "projects": [format!("{mark}-API"), "common"]});
    let rule = json!({"name": "globex-site", "paths": ["~/work/globex/site"], "titlePatterns": ["globex"]});
    let mut globex = customer("globex");
    globex["projects"].as_array_mut().unwrap().push("globex-site".into());
    home.settings(json!({
        "watchRoots": ["~/work/acme", "~/work/globex", "~/work/hobby", "~/gone/globex"],
        "projectRules": [rule],
        "customers": [customer("acme"), globex],
        "agentsSeeAllCustomers": sees_all,
    }));
}

fn two_customers() -> Sandbox {
    let home = Sandbox::new();
    settings(&home, false);
    for (mark, minutes) in [("acme", 90), ("hobby", 60), ("globex", 30)] {
        work_in(&home, mark, minutes);
    }
    home
}

#[test]
fn nothing_that_an_agent_can_ask_tells_of_another_customer() {
    let home = two_customers();
    let root = home.path("work/globex/globex-api");
    let theirs = home.events().into_iter().filter(|event| event["project"] == "globex-api");
    let mut probes = Vec::from_iter(theirs.map(|event| event["id"].as_str().unwrap().to_owned()));
    probes.push(home.git(&root, &["rev-parse", "HEAD"]));
    let groupings = ["customer", "project", "branch", "ticket", "app"];
    let guesses = ["globx", "globx-api", "globx Ltd", "30-session", "plan"];
    probes.extend(groupings.into_iter().chain(guesses).map(String::from));
    let told = all_told(&home, "work/acme/acme-api", &probes);
    assert_eq!(told.lines().find(|line| line.to_lowercase().contains("globex")), None);
    assert!(told.contains("The plan of acme") && told.contains("The plan of hobby"));

    // An agent that knows the names gets them back in the reply, and nothing more.
    let file = root.join("globex.rs").display().to_string();
    let names = ["GLOBEX-API", "globex Ltd", "../../globex/globex-api", &file].map(String::from);
    let told = all_told(&home, "work/acme/acme-api", &names);
    let marks = ["of globex", "plan_globex", "globex-41", "globex-unsaved", "globex-plan", "Call globex"];
    assert_eq!(told.lines().find(|line| marks.iter().any(|mark| line.contains(mark))), None);

    // The same questions do find it without the wall, also in the indexes that were built behind it.
    assert!(home.run(&["recall", "plan"]).contains("The plan of globex"));
    settings(&home, true);
    let told = all_told(&home, "work/acme/acme-api", &names);
    assert!(marks.iter().all(|mark| told.contains(mark)) && !told.contains(NOTICE));
}

#[test]
fn a_reply_says_when_the_wall_may_have_narrowed_it() {
    let home = two_customers();
    let mut server = server_in(&home, "work/acme/acme-api");
    assert!(server.text("recall", json!({"query": "plan"})).contains(NOTICE));
    assert!(
        server.json("time_report", json!({"period": "yesterday"}))["notice"].to_string().contains(NOTICE)
    );
    assert!(server.error("reclaim_context", json!({"project": "globex-api"})).contains(NOTICE));
    for tool in ["reclaim_context", "what_was_i_doing", "recent_activity", "list_sessions", "time_report"] {
        assert!(!server.text(tool, json!({"project": "."})).contains(NOTICE), "{tool}");
    }
    assert!(!brief(&home, "work/acme/acme-api").contains(NOTICE));

    let written = server.text("record_event", json!({"type": "note", "text": "x", "project": "globx-api"}))
        + &server.text("log_time", json!({"range": "yesterday 3:00-3:45", "project": "globx-apj"}));
    assert!(!written.contains("globex"), "{written}");
}

#[test]
fn where_the_agent_works_decides_whom_it_hears_of() {
    let home = two_customers();
    let linked = home.path("elsewhere");
    home.git(&home.path("work/acme/acme-api"), &["worktree", "add", "-q", linked.to_str().unwrap()]);
    home.repository("work/hobby/common");
    for (folder, heard) in [
        ("elsewhere", [true, false]),
        ("work/acme", [true, false]),
        ("work/globex/globex-api", [false, true]),
        ("work/hobby/common", [false, false]),
        ("work/hobby/hobby-api", [true, true]),
        ("work", [true, true]),
        ("", [true, true]),
    ] {
        let told = server_in(&home, folder).text("search_activity", json!({"query": "plan", "limit": 100}));
        assert_eq!(["acme", "globex"].map(|mark| told.contains(mark)), heard, "{folder}");
    }
}

/// Writes a turn of Claude Code that began in `folder` and edited `files`, and leaves it at work.
fn edit_from(home: &Sandbox, folder: &str, session: &str, request: &str, files: &[&str]) {
    let edits = files.iter().map(|file| ("Write", json!({"file_path": home.path(file), "content": "x"})));
    use_tools_from(home, folder, session, request, edits.collect());
}

fn use_tools_from(home: &Sandbox, folder: &str, session: &str, request: &str, calls: Vec<(&str, Value)>) {
    let transcript = home.path(&format!("{session}.jsonl"));
    let mut content = std::fs::read_to_string(&transcript).unwrap_or_default();
    let mut write = |kind, block: Value| {
        let line = json!({"type": kind, "sessionId": session, "cwd": home.path(folder),
            "timestamp": jiff::Timestamp::now(), "message": {"content": [block]}});
        content += &format!("{line}\n");
    };
    write("user", json!({"type": "text", "text": request}));
    for (name, input) in
        calls.into_iter().chain([("Bash", json!({"command": format!("pytest -k '{request}'")}))])
    {
        write("assistant", json!({"type": "tool_use", "id": "t", "name": name, "input": input}));
        write("user", json!({"type": "tool_result", "tool_use_id": "t", "content": "1 passed"}));
    }
    std::fs::write(&transcript, content).unwrap();
    let start =
        json!({"hook_event_name": "SessionStart", "session_id": session, "transcript_path": transcript});
    hook(home, folder, start);
}

#[test]
fn a_session_that_worked_for_another_customer_from_outside_is_hidden_with_all_its_turns() {
    let home = two_customers();
    let (acme, globex) = ("work/acme/acme-api/a.rs", "work/globex/globex-api/b.rs");
    for (folder, session) in
        [("work", "above"), ("work/hobby/hobby-api", "beside"), ("work/acme/acme-api", "in")]
    {
        edit_from(&home, folder, session, "Think of the zebra plan", &[]);
        edit_from(&home, folder, session, "Carry out the zebra plan", &[acme, globex]);
    }
    edit_from(&home, "work", "loyal", "Carry out the okapi plan", &[acme]);
    // What is found now is remembered, and a later visit must be added to it.
    assert!(brief(&home, "work/acme/acme-api").contains(NOTICE));
    assert!(home.data_dir().join("index/mentions").exists());
    edit_from(&home, "work", "late", "Go on with the zebra plan", &[acme, globex]);
    let probes = ["plan", "above", "beside", "in", "hobby-api", "(none)", "."].map(String::from);
    let told = all_told(&home, "work/acme/acme-api", &probes);
    assert_eq!(told.lines().find(|line| line.contains("zebra") || line.contains("globex")), None);
    let brief = brief(&home, "work/acme/acme-api");
    assert!(told.contains("okapi") && brief.contains(NOTICE), "{brief}");
    assert!(!all_told(&home, "work/globex/globex-api", &probes).contains("okapi"));

    let hours = server_in(&home, "work/acme/acme-api").json("time_report", json!({"project": "."}));
    assert_eq!(hours["rows"], home.json(&["time", "--project", "acme-api"])["rows"]);
}

#[test]
fn so_is_one_that_only_read_such_a_file_or_named_it_by_a_relative_path() {
    let home = two_customers();
    let (acme, linked) = ("work/acme/acme-api", home.path("elsewhere"));
    home.git(&home.path("work/globex/globex-api"), &["worktree", "add", "-q", linked.to_str().unwrap()]);
    let read = |file: &str| vec![("Read", json!({"file_path": home.path(file)}))];
    let run = |command: &str| vec![("Bash", json!({"command": command}))];
    for (session, folder, request, calls) in [
        ("reader", acme, "The zebra plan", read("work/globex/globex-api/globex.rs")),
        ("linked", acme, "The zebra plan", read("elsewhere/globex.rs")),
        ("ruled", acme, "The zebra plan", read("work/globex/site/index.html")),
        ("shell", acme, "The zebra plan", run("cat ../../globex/globex-api/globex.rs")),
        ("walker", "work/globex", "The zebra plan", run("cd globex-api && cat globex.rs")),
        ("namer", acme, "Copy the zebra plan of `../../globex/globex-api/globex.rs`", Vec::new()),
        ("lister", acme, "The tapir plan", run("ls .. ../.. ../../globex/ && cd .. && cat nosuch/file")),
        ("loyal", acme, "The okapi plan", run("cat src/a.rs ../../hobby/hobby-api/hobby.rs /etc/hosts")),
    ] {
        use_tools_from(&home, folder, session, request, calls);
    }
    let told = all_told(&home, acme, &["plan", "zebra", "reader"].map(String::from));
    assert_eq!(told.lines().find(|line| line.contains("zebra plan") || line.contains("globex")), None);
    assert!(told.contains("okapi") && told.contains("tapir"));
    assert!(home.files_holding("nosuch").is_empty());
    assert_eq!(
        home.json(&["search", "zebra", "--type", "agent_turn"])["events"].as_array().unwrap().len(),
        6
    );
}

#[test]
fn so_is_one_that_read_a_project_of_which_nothing_was_recorded() {
    let home = Sandbox::new();
    settings(&home, false);
    for folder in ["work/acme/acme-api", "work/globex/globex-api", "far/away/Globex-API", "far/away/other"] {
        home.repository(folder);
    }
    for (session, request, folder) in [
        ("loyal", "The okapi plan", "far/away/other"),
        ("near", "The zebra plan", "work/globex/globex-api"),
        ("far", "The zebra plan", "far/away/Globex-API"),
        ("gone", "The zebra plan", "deleted/globex-api/src"),
    ] {
        let read = vec![("Read", json!({"file_path": home.path(folder).join("a.rs")}))];
        use_tools_from(&home, "work/acme/acme-api", session, request, read);
    }
    let earlier = json!({"project": "acme-api", "text": "The zebra plan",
        "metadata": {"session": "earlier", "edited": [home.path("work/globex/globex-api/a.rs")]}});
    home.store([event(minutes_ago(90), "agent", "agent_turn", earlier)]);
    let told = all_told(&home, "work/acme/acme-api", &["plan".to_owned()]);
    assert!(told.contains("okapi") && !told.contains("zebra"));
}

#[test]
fn a_folder_that_only_shares_the_name_of_another_customer_s_project_hides_nothing() {
    let home = Sandbox::new();
    let customers =
        [("acme", "shop"), ("globex", "api")].map(|(name, it)| json!({"name": name, "projects": [it]}));
    home.settings(json!({"customers": customers}));
    for folder in ["acme/shop", "acme/shop/vendor/api", "globex/api", "clones/api"] {
        home.repository(folder);
    }
    home.type_command("globex/api", "make");
    let read = |file: &str| vec![("Read", json!({"file_path": home.path(file)}))];
    for (session, request, calls) in [
        ("subfolder", "The okapi plan", read("acme/shop/api/a.rs")),
        ("nested", "The tapir plan", read("acme/shop/vendor/api/a.rs")),
        ("worktree", "The gnu plan", read("acme/shop-fix/api/a.rs")),
        ("prose", "The ibex plan imports '../api/client'", Vec::new()),
        ("clone", "The zebra plan", read("clones/api/a.rs")),
        ("deleted", "The zebra plan", read("deleted/api/a.rs")),
        ("named", "The zebra plan is in ~/deleted/api/a.rs", Vec::new()),
    ] {
        use_tools_from(&home, "acme/shop", session, request, calls);
    }
    let found = server_in(&home, "acme/shop").text("search_activity", json!({"query": "plan"}));
    let is_told = ["okapi", "tapir", "gnu", "ibex", "zebra"].map(|word| found.contains(word));
    assert_eq!(is_told, [true, true, true, true, false], "{found}");
}

#[test]
fn a_forgotten_project_leaves_no_name_in_the_turns_that_read_or_edited_it_and_they_stay_hidden() {
    let home = Sandbox::new();
    let customers = ["acme", "globex"].map(|name| json!({"name": name, "projects": [name]}));
    home.settings(json!({"customers": customers}));
    let [own, theirs] = ["code/acme", "code/globex"].map(|folder| home.repository(folder).join("a.rs"));
    home.type_command("code/globex", "make");
    use_tools_from(
        &home,
        "code/acme",
        "reader",
        "The zebra plan",
        vec![("Read", json!({"file_path": theirs}))],
    );
    edit_from(&home, "code/acme", "editor", "The zebra plan", &["code/acme/a.rs", "code/globex/a.rs"]);
    home.run(&["search", "zebra"]);
    let earlier = json!({"project": "acme", "path": home.path("code/acme"), "text": "The zebra plan",
        "metadata": {"agent": "claude-code", "session": "earlier", "edited": [own, theirs]}});
    home.store([event(minutes_ago(90), "agent", "agent_turn", earlier)]);

    home.run(&["forget", "--project", "globex", "--yes"]);
    for _ in 0..2 {
        let mut holding = home.files_holding("globex");
        holding.retain(|file| !std::fs::read_to_string(file).is_ok_and(|it| it.contains("\"customers\"")));
        assert_eq!(holding, [] as [std::path::PathBuf; 0]);
        assert_eq!(home.json(&["search", "zebra", "a.rs"])["events"].as_array().unwrap().len(), 2);
        assert!(!all_told(&home, "code/acme", &["plan".to_owned()]).contains("zebra"));
        home.run(&["import", "claude-code", "."]);
    }
}

#[test]
fn a_second_import_adds_no_visit_to_a_folder_that_the_first_made_a_project() {
    let home = Sandbox::new();
    for (name, folder) in [("a", "/workspaces/app"), ("b", "/workspaces/site")] {
        let line = json!({"type": "user", "sessionId": name, "cwd": folder, "timestamp": minutes_ago(90),
            "message": {"content": "Compare /workspaces/app/ with /workspaces/site/"}});
        home.write(&format!("past/{name}.jsonl"), format!("{line}\n"));
    }
    home.run(&["import", "claude-code", "past"]);
    let stored = home.events();
    assert_eq!(json!(stored).to_string().matches("visited").count(), 2);
    home.run(&["import", "claude-code", "past"]);
    assert_eq!(home.events(), stored);
}

#[test]
fn a_visit_in_a_pause_is_not_kept_and_hides_no_later_one() {
    let home = two_customers();
    let mut content = String::new();
    let mut write = |kind, block: Value| {
        let line = json!({"type": kind, "sessionId": "s", "cwd": home.path("work/acme/acme-api"),
            "timestamp": jiff::Timestamp::now(), "message": {"content": [block]}});
        content += &format!("{line}\n");
    };
    write("user", json!({"type": "text", "text": "The zebra plan"}));
    for (switch, marks) in [("pause", &["globex", "hobby"][..]), ("unpause", &["globex"])] {
        home.run(&[switch]);
        for mark in marks {
            let input = json!({"file_path": home.path(&format!("work/{mark}/{mark}-api/{mark}.rs"))});
            write("assistant", json!({"type": "tool_use", "id": "t", "name": "Read", "input": input}));
            write("user", json!({"type": "tool_result", "tool_use_id": "t", "content": "x"}));
        }
    }
    home.run(&["import", "claude-code", home.write("s.jsonl", content).to_str().unwrap()]);
    let steps = json!(home.events_of("agent_steps")).to_string();
    assert_eq!(steps.matches("visited").count(), 1, "{steps}");
    assert!(!all_told(&home, "work/acme/acme-api", &["plan".to_owned()]).contains("zebra"));
}

/// On an earlier day a session edited another customer's file from Acme's project, and now it speaks of that.
fn with_an_earlier_visit() -> (Sandbox, String) {
    let home = two_customers();
    let root = home.path("work/acme/acme-api");
    let turn = |minutes, text: &str, edited: &str| {
        let fields = json!({"project": "acme-api", "path": root, "worktree": root, "text": text,
            "metadata": {"agent": "claude-code", "session": "visitor", "edited": [home.path(edited)]}});
        event(minutes_ago(minutes), "agent", "agent_turn", fields)
    };
    let visit = turn(27 * 60, "Carry out the zebra plan", "work/globex/globex-api/b.rs");
    let day = visit["timestamp"].as_str().unwrap()[..10].to_owned();
    home.store([visit, turn(1, "Go on with the zebra plan", "work/acme/acme-api/a.rs")]);
    (home, day)
}

#[test]
fn days_that_a_hook_has_no_time_to_index_open_no_gap_in_the_wall() {
    let (home, day) = with_an_earlier_visit();
    home.run(&["projects"]);
    // A digest of another version is as good as none.
    let digest = home.data_dir().join(format!("index/{day}.digest"));
    std::fs::write(&digest, "old").unwrap();

    let mut answers = Answers::new(home.config());
    answers.history.index_until(Instant::now());
    answers.opening_past_days(|| ());
    answers.answer_agent_in(&home.path("work/acme/acme-api"), Some(&[])).unwrap();
    assert!(answers.history.has_skipped_days());
    assert_eq!(std::fs::read(&digest).unwrap(), b"old");

    // Another agent that starts meanwhile indexes that day.
    home.run(&["projects"]);
    assert!(answers.history.segments(day.parse().unwrap()).is_empty());
    let events = Events::new(&answers.history, Filter::default());
    let texts = String::from_iter(events.filter_map(|event| event.unwrap().text));
    assert!(texts.contains("acme") && !texts.contains("zebra"), "{texts}");
}

#[test]
fn a_day_file_that_was_misnamed_for_a_while_opens_no_gap_in_the_wall() {
    let (home, day) = with_an_earlier_visit();
    let [right, wrong] = [&day, "2020-01-01"].map(|day| home.data_dir().join(format!("events/{day}.jsonl")));
    std::fs::rename(&right, &wrong).unwrap();
    assert!(brief(&home, "work/acme/acme-api").contains("zebra"));
    std::fs::rename(&wrong, &right).unwrap();
    assert!(!brief(&home, "work/acme/acme-api").contains("zebra"));
}

#[test]
fn an_agent_that_was_started_in_the_home_is_walled_once_it_works_for_a_customer() {
    let home = two_customers();
    let mut server = server_in(&home, "");
    let mut hears =
        |mark| server.text("search_activity", json!({"query": "plan", "limit": 100})).contains(mark);
    edit_from(&home, "", "roaming", "Tidy up", &["notes.md"]);
    assert!(hears("globex"));
    edit_from(&home, "", "roaming", "Fix the lexer", &["work/acme/acme-api/a.rs"]);
    assert!(hears("acme") && !hears("globex"));
}
