//! Records of Copilot CLI that its scenes lack.

use super::*;
use crate::support::{self, minutes_ago};

fn event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data})
}

fn tool(name: &str, arguments: Value, content: &str) -> [Value; 2] {
    [
        event("tool.execution_start", json!({"toolCallId": "t", "toolName": name, "arguments": arguments})),
        event(
            "tool.execution_complete",
            json!({"toolCallId": "t", "success": true, "result": {"content": content}}),
        ),
    ]
}

#[test]
fn copilot_s_plan_patch_slow_check_and_completion_are_read() {
    let patch = "*** Begin Patch\n*** Add File: money.go\n+package money\n*** Update File: old.go\n*** Move to: cart.go\n@@\n-a\n+b\n*** End Patch";
    let usage = json!({"model": "m", "inputTokens": 1000, "outputTokens": 5, "cacheReadTokens": 900, "cacheWriteTokens": 70});
    let records = [
        [
            event("session.start", json!({"sessionId": "s", "context": {"cwd": "@"}})),
            event("user.message", json!({"content": TASK})),
        ],
        tool("exit_plan_mode", json!({"summary": "Add Money"}), "Plan approved! Exited plan mode."),
        tool("apply_patch", patch.into(), "Added 1 file(s)"),
        tool(
            "bash",
            json!({"command": "go test ./..."}),
            "<command with shellId: 7 is still running after 30 seconds.>",
        ),
        tool(
            "read_bash",
            json!({"shellId": "7"}),
            "--- FAIL: TestRound\n<shellId: 7 completed with exit code 1>",
        ),
        [
            event("session.usage_record", json!({"usage": usage})),
            event("assistant.message", json!({"toolRequests": [{}]})),
        ],
        tool("task_complete", json!({"summary": "Totals now round."}), "Totals now round."),
        [
            event("session.task_complete", json!({"summary": "Totals now round."})),
            event("assistant.turn_end", json!({})),
        ],
    ];
    let stage = Stage::made_up("copilot", records.as_flattened()).imported();
    let turn = &stage.turns()[0]["metadata"];
    assert_eq!([&turn["outcome"], &turn["ended"]], ["Totals now round.", "answered"]);
    assert_eq!(stage.edited(), ["money.go", "cart.go"]);
    assert_eq!((stage.texts("plan"), stage.steps("approved").len()), (vec!["Add Money".to_owned()], 1));
    assert_eq!(stage.steps("call")[0]["input"], 30);
    assert_eq!(stage.exits(), [1]);
}

#[test]
fn a_notice_that_wakes_copilot_leaves_its_earlier_reply_alone() {
    let records = [
        event("session.start", json!({"sessionId": "s", "context": {"cwd": "@"}})),
        event("user.message", json!({"content": TASK})),
        event("assistant.message", json!({"content": "Waiting for the helper."})),
        event("system.notification", json!({"kind": {"type": "agent_idle"}})),
        event("assistant.message", json!({"content": "It is mended."})),
    ];
    let turns = Stage::made_up("copilot", &records).imported().turns();
    let replies = Vec::from_iter(turns.iter().map(|turn| &turn["metadata"]["outcome"]));
    assert_eq!(replies, ["Waiting for the helper.", "It is mended."]);
}

#[test]
fn copilot_s_subagents_hooks_make_no_turns() {
    let stage = Stage::new("copilot");
    let named = with(prompt(&stage.shop, "7fe222a8", "Mend it"), "agent_id", "7fe222a8");
    for input in
        [named, prompt(&stage.shop, "toolu_018vax", "Mend it"), prompt(&stage.shop, "5a30539d", TASK)]
    {
        hook(&stage.sandbox, "copilot", &input);
    }
    assert_eq!(stage.requests(), [TASK]);
}

#[test]
fn a_late_start_hands_the_work_over_whether_or_not_the_transcript_has_the_prompt() {
    for has_prompt in [false, true] {
        let Stage { sandbox, shop, .. } = Stage::new("copilot");
        let details = json!({"agent": "claude-code", "session": "old", "ended": "limit"});
        let turn =
            json!({"project": "shop", "path": shop, "worktree": shop, "text": TASK, "metadata": details});
        sandbox.store([support::event(minutes_ago(5), "agent", "agent_turn", turn)]);
        if has_prompt {
            let (now, data) = (jiff::Timestamp::now(), json!({"content": "Go on with the totals"}));
            let record = json!({"id": "1", "type": "user.message", "timestamp": now, "data": data});
            sandbox.write(".copilot/session-state/new/events.jsonl", format!("{record}\n"));
        }
        hook(&sandbox, "copilot", &prompt(&shop, "new", "Go on with the totals"));
        let start =
            json!({"hook_event_name": "SessionStart", "session_id": "new", "cwd": shop, "source": "new"});
        let brief = hook(&sandbox, "copilot", &start);
        assert!(brief.contains("Where the work stopped") && brief.contains(TASK), "{brief}");
        assert!(!brief.contains("Go on with the totals"), "{brief}");
    }
}
