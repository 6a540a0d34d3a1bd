use serde_json::{Value, json};

use crate::agents::{hook, prompt};
use crate::support::{Client, Sandbox, event, minutes_ago};

#[test]
fn the_tool_list_is_small_flat_and_annotated() {
    let result = Sandbox::new().mcp().request("tools/list", json!({}))["result"].take();
    // The newest protocol adds fields of its own to the list.
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let home = Sandbox::new();
    home.settings(json!({"worklog": {"dir": home.home, "heading": "A heading of the user's own"}}));
    let reply = Client::spawn(&mut home.recorder(&["mcp"])).request("tools/list", json!({"_meta": meta}));
    assert_eq!(reply["result"]["tools"], result["tools"], "the list depends on the settings");
    assert!(reply.to_string().len() < 12_000, "{} bytes", reply.to_string().len());
    let tools = result["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 17);
    for tool in tools {
        let writes = matches!(tool["name"].as_str().unwrap(), "record_event" | "log_time" | "append");
        assert_eq!(
            (&tool["annotations"]["readOnlyHint"], &tool["annotations"]["openWorldHint"]),
            (&json!(!writes), &json!(false))
        );
        let is_note_tool = matches!(tool["name"].as_str().unwrap(), "append" | "check");
        assert_eq!(tool["outputSchema"].is_object(), is_note_tool, "{tool}");
        for keyword in ["$ref", "$schema", "anyOf", "oneOf", "allOf"] {
            assert!(!tool["inputSchema"].to_string().contains(keyword), "{tool}");
        }
        assert!(
            tool["inputSchema"]["properties"]
                .as_object()
                .unwrap()
                .values()
                .all(|property| property["type"].is_string() && property["format"].is_null()),
            "{tool}"
        );
    }
}

#[test]
fn every_protocol_revision_is_served() {
    let home = Sandbox::new();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::spawn(&mut home.recorder(&["mcp"]));
        let hello = client.request("initialize", json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}))["result"].take();
        assert_eq!(
            (&hello["protocolVersion"], &hello["serverInfo"]["name"]),
            (&json!(revision), &json!("office-history"))
        );
        assert!(hello["instructions"].as_str().unwrap().len() < 2000);
        assert!(client.text("recorder_status", json!({})).contains("not running"));
    }
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let reply = Client::spawn(&mut home.recorder(&["mcp"]))
        .request("tools/call", json!({"name": "recorder_status", "_meta": meta}));
    assert_eq!(reply["result"]["resultType"], "complete");
}

#[test]
fn the_server_exits_when_its_input_ends_and_warns_only_on_standard_error() {
    let home = Sandbox::new();
    home.settings(json!({"colour": "blue"}));
    assert_eq!(home.run(&["mcp"]), "");
    let mut client = home.mcp();
    client.write("not json");
    assert!(client.call("recent_activity", json!({}))["structuredContent"].is_null());
    assert!(client.close().success());
}

#[test]
fn bad_arguments_get_one_message_with_an_example() {
    let mut client = Sandbox::new().mcp();
    for (tool, arguments, says) in [
        ("search_activity", json!({}), "query is required; for example"),
        ("search_activity", json!({"query": 5}), "\"query\": \"usb driver\""),
        ("search_activity", json!({"query": "x".repeat(1001)}), "1,000 characters"),
        ("recent_activity", json!({"limit": 0}), "from 1 to 1000"),
        ("recent_activity", json!({"limit": 1001}), "from 1 to 1000"),
        ("recent_activity", json!({"limit": 1.5}), "\"limit\": 50"),
        ("recent_activity", json!({"since": "a while"}), "2026-09-08"),
        ("recent_activity", json!({"since": "2h", "period": "today"}), "not both"),
        ("recent_activity", json!({"cursor": "next"}), "not a cursor"),
        ("recent_activity", json!({"format": "xml"}), "\"json\""),
        ("recent_activity", json!({"projct": "a"}), "it takes project"),
        ("activity_between", json!({"start": "2026-09-09", "end": "2026-09-08"}), "start is after the end"),
        ("time_report", json!({"by": "colour"}), "day,project"),
        ("record_event", json!({"text": "x"}), "type is required"),
    ] {
        let message = client.error(tool, arguments);
        assert!(message.contains(says) && !message.contains('\n'), "{message}");
    }
    assert_eq!(
        client.json("recent_activity", json!({"project": null, "since": "", "limit": "5"}))["events"],
        json!([])
    );
    assert_eq!(client.request("tools/call", json!({"name": "nothing"}))["error"]["code"], -32602);
}

#[test]
fn record_event_finds_its_project_and_returns_what_it_stored() {
    let home = Sandbox::new();
    let (app, other) = (home.repository("app"), home.repository("other"));
    let mut client = Client::connect(home.recorder(&["mcp"]).current_dir(&app));
    let mut record =
        |arguments| serde_json::from_str::<Value>(&client.text("record_event", arguments)).unwrap();
    let here =
        record(json!({"type": "checkpoint", "text": "Done", "next_step": "Ship", "metadata": {"n": 1}}));
    assert_eq!(home.events(), std::slice::from_ref(&here));
    assert_eq!(
        (&here["source"], &here["project"], &here["branch"], &here["worktree"]),
        (&json!("mcp"), &json!("app"), &json!("main"), &json!(app))
    );
    assert_eq!(here["metadata"], json!({"n": 1, "next_step": "Ship"}));
    assert_eq!(record(json!({"type": "note", "path": other.join("a.rs")}))["project"], "other");
    assert_eq!(record(json!({"type": "note", "project": "."}))["project"], "app");
    assert_eq!(record(json!({"type": "note", "project": "APP"}))["worktree"], json!(app));
    let named = record(json!({"type": "idea", "project": "Новый проект"}));
    assert_eq!((&named["project"], &named["worktree"]), (&json!("Новый проект"), &Value::Null));
}

#[test]
fn an_item_written_to_the_daily_note_is_a_done_event() {
    let home = Sandbox::new();
    let note = home.write("notes/log.md", "- [ ] Plan\n");
    home.settings(json!({"worklog": {"dir": "~/notes"}}));
    let mut client = home.mcp();
    for (arguments, status) in [
        (json!({"description": "Fixed it"}), "written"),
        (json!({"description": "Fixed it"}), "duplicate"),
        (json!({"description": "X", "dry_run": true}), "dry_run"),
    ] {
        assert_eq!(client.call("append", arguments)["structuredContent"]["status"], status);
    }
    assert!(home.run(&["done", "Shipped", "it"]).contains("- [x] Shipped it"));
    assert_eq!(client.call("check", json!({}))["structuredContent"]["items"], 3);
    assert_eq!(std::fs::read_to_string(note).unwrap(), "- [ ] Plan\n- [x] Fixed it\n- [x] Shipped it\n");
    assert_eq!(
        Vec::from_iter(home.events_of("done").iter().map(|event| event["text"].clone())),
        ["Fixed it", "Shipped it"]
    );
    assert!(home.fail(&["done", "x", "--dir", "missing"]).contains("does not exist"));
}

#[test]
fn the_resource_and_the_prompts_bring_their_data() {
    let home = Sandbox::new();
    home.store([
        event(
            minutes_ago(0),
            "mcp",
            "checkpoint",
            json!({"project": "app", "text": "Lexer done", "metadata": {"next_step": "Parser"}}),
        ),
        event(minutes_ago(48 * 60), "cli", "note", json!({"text": "Long ago"})),
    ]);
    let mut client = home.mcp();
    assert_eq!(
        client.request("resources/list", json!({}))["result"]["resources"][0]["uri"],
        "office-history://today"
    );
    let today = client.request("resources/read", json!({"uri": "office-history://today"}))["result"]["contents"][0]["text"].to_string();
    assert!(today.contains("Lexer done") && !today.contains("Long ago"), "{today}");
    assert_eq!(
        client.request("resources/read", json!({"uri": "office-history://other"}))["error"]["code"],
        -32002
    );
    assert_eq!(client.request("prompts/list", json!({}))["result"]["prompts"].as_array().unwrap().len(), 3);
    for (name, holds) in
        [("resume", "next step: Parser"), ("standup", "Stand-up for"), ("checkpoint", "record_event")]
    {
        let reply = client.request("prompts/get", json!({"name": name, "arguments": {"project": "app"}}));
        assert!(
            reply["result"]["messages"][0]["content"]["text"].as_str().unwrap().contains(holds),
            "{reply}"
        );
    }
}

#[test]
fn a_request_that_cannot_be_read_is_refused_by_its_id() {
    let home = Sandbox::new();
    let mut client = home.mcp();
    let deep = "[".repeat(320) + &"]".repeat(320);
    let long = format!("\"{}\"", "x".repeat(17 << 20));
    for (id, value) in [(71, r#""\ud83d""#), (72, &deep), (73, &long)] {
        let params =
            format!(r#"{{"name":"record_event","arguments":{{"type":"note","metadata":{{"a":{value}}}}}}}"#);
        client.write(&format!(r#"{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":{id}}}"#));
        let reply = client.receive();
        assert_eq!(reply["id"], id);
        assert_eq!(reply["error"]["code"], -32600);
    }
    assert_eq!(client.json("recent_activity", json!({}))["events"], json!([]));
}

#[test]
fn the_server_follows_its_agent_into_a_worktree() {
    let home = Sandbox::new();
    let root = home.repository("shop");
    home.git(&root, &["worktree", "add", "-q", "-b", "feat", ".claude/worktrees/feat"]);
    let worktree = root.join(".claude").join("worktrees").join("feat");
    let mut client = Client::connect(home.recorder(&["mcp"]).current_dir(&root));

    let transcript = home.write(".claude/projects/shop/s.jsonl", "");
    let mut payload = prompt(&root, "s", "Work in a worktree");
    payload["transcript_path"] = json!(transcript);
    hook(&home, "claude-code", &payload);
    let line = |kind: &str, folder: &std::path::Path, content: Value| {
        let message = json!({"role": kind, "content": content, "stop_reason": "tool_use"});
        json!({"type": kind, "sessionId": "s", "uuid": kind, "timestamp": minutes_ago(0), "cwd": folder, "message": message})
    };
    let request = line("user", &root, json!("Work in a worktree"));
    let words = line("assistant", &worktree, json!([{"type": "text", "text": "Now in the worktree."}]));
    std::fs::write(transcript, format!("{request}\n{words}\n")).unwrap();

    let stored = client.text("record_event", json!({"type": "checkpoint", "text": "Half done"}));
    assert_eq!(serde_json::from_str::<Value>(&stored).unwrap()["worktree"], json!(worktree));
    assert_eq!(client.json("reclaim_context", json!({}))["checkpoint"]["text"], "Half done");
    assert_eq!(home.json(&["resume", root.to_str().unwrap()])["checkpoint"], Value::Null);
}
