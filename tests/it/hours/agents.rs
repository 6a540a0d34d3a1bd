//! The agents' time, tokens and cost, from transcripts to the report.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{DAY, work};
use crate::support::{Sandbox, event};

fn at(seconds: i64) -> String {
    let start: Timestamp = format!("{DAY}T10:00:00Z").parse().unwrap();
    (start + SignedDuration::from_secs(seconds)).to_string()
}

fn report(home: &Sandbox, options: &[&str]) -> Value {
    home.json(&[&["time", "2026-09", "--agents"], options].concat())
}

fn tokens([input, output, cache_read, cache_write]: [u64; 4]) -> Value {
    json!({"input": input, "output": output, "cache_read": cache_read, "cache_write": cache_write})
}

fn import(home: &Sandbox, client: &str, files: &[(&str, Vec<Value>)]) {
    for (name, lines) in files {
        home.write(
            &format!("{client}/{name}.jsonl"),
            String::from_iter(lines.iter().map(|line| format!("{line}\n"))),
        );
    }
    home.run(&["import", client, client]);
}

/// A turn of `api` that began at 10:00, with steps at so many seconds after that.
pub fn turn(id: &str, steps: &[(i64, Value)]) -> [Value; 2] {
    let fields = json!({
        "id": id, "project": "api", "branch": "feat/ABC-12-login", "text": "Add the login",
        "metadata": {"agent": "claude-code", "session": id, "scripted": true},
    });
    let dated = |(seconds, step): &(i64, Value)| {
        let mut step = step.clone();
        step["at"] = at(*seconds).into();
        step
    };
    let metadata = json!({"turn": id, "steps": Vec::from_iter(steps.iter().map(dated))});
    [
        event(at(0), "agent", "agent_turn", fields),
        event(at(0), "agent", "agent_steps", json!({"metadata": metadata})),
    ]
}

pub fn call(id: &str, model: &str, counts: [u64; 4]) -> Value {
    let mut call = tokens(counts);
    (call["kind"], call["id"], call["model"]) = ("call".into(), id.into(), model.into());
    call
}

#[test]
fn claude_code_s_blocks_forks_and_subagents_count_once_each() {
    let home = Sandbox::new();
    let folder = home.repository("api");
    let record = |session: &str, seconds: i64, kind: &str, message: Value| {
        json!({
            "type": kind, "sessionId": session, "cwd": folder, "timestamp": at(seconds), "message": message,
            "uuid": format!("00000000-0000-4000-8000-{seconds:012}"), "isSidechain": (20..30).contains(&seconds),
        })
    };
    let ask = |session, seconds, text: &str| record(session, seconds, "user", json!({"content": text}));
    let block = |session, seconds, id: &str, output: u64, content: Value| {
        let usage = json!({
            "input_tokens": 10, "output_tokens": output, "cache_read_input_tokens": 1000,
            "cache_creation_input_tokens": 300, "cache_creation": {"ephemeral_1h_input_tokens": 200},
        });
        let message =
            json!({"id": id, "model": "claude-opus-4-5-20251101", "usage": usage, "content": [content]});
        record(session, seconds, "assistant", message)
    };
    let say = || json!({"type": "text", "text": "Done."});
    let first = |session| {
        let job = json!({"type": "tool_use", "id": "job", "name": "Agent", "input": {"description": "Look", "prompt": "Look"}});
        let report = json!({"content": [{"type": "tool_result", "tool_use_id": "job", "content": "Done."}]});
        let mut result = record(session, 30, "user", report);
        result["toolUseResult"] = json!({"agentId": "a1", "status": "completed"});
        let thought = json!({"type": "thinking", "thinking": "Hm"});
        vec![
            ask(session, 0, "Add the login"),
            block(session, 5, "msg_1", 2, thought),
            block(session, 10, "msg_1", 50, job),
            result,
            block(session, 40, "msg_2", 20, say()),
        ]
    };
    let subagent = vec![ask("one", 20, "Look"), block("one", 25, "msg_3", 7, say())];
    let fork = [first("two"), vec![ask("two", 600, "Add the logout"), block("two", 620, "msg_4", 3, say())]]
        .concat();
    let files = [("one", first("one")), ("one/subagents/agent-a1", subagent), ("two", fork)];
    import(&home, "claude-code", &files);
    import(&home, "claude-code", &files);

    let prices = json!({"input": 5, "output": 25, "cacheRead": 0.5, "cacheWrite": 6.25});
    home.settings(json!({"prices": {"claude-opus-4-5": prices}}));
    let all = report(&home, &[]);
    assert_eq!(
        (&all["total_tokens"], &all["total_agent_seconds"]),
        (&tokens([40, 80, 4000, 1200]), &json!(60))
    );
    // 40 × 5 + 80 × 25 + 4000 × 0.5 + 400 × 6.25, and 800 for an hour at twice the price of input.
    assert_eq!(all["total_cost"], 0.0147);
    home.settings(json!({"prices": {"claude-opus-4-5-20251101": {"output": 0, "cacheWrite1h": 20}}}));
    let partly = report(&home, &[]);
    assert_eq!(
        (&partly["total_cost"], &partly["unpriced_models"][0]),
        (&json!(0.016), &json!("claude-opus-4-5-20251101"))
    );
}

#[test]
fn codex_s_running_totals_replays_and_reasoning_count_once_each() {
    let home = Sandbox::new();
    let folder = home.repository("api");
    let line = |seconds, kind: &str, payload: Value| json!({"timestamp": at(seconds), "type": kind, "payload": payload});
    let usage = |calls: u64| {
        json!({
            "input_tokens": 100 * calls, "cached_input_tokens": 60 * calls,
            "output_tokens": 9 * calls, "reasoning_output_tokens": 4 * calls,
        })
    };
    let turn = |id: &str, [start, end]: [i64; 2], totals: &[u64]| {
        let mut lines = vec![
            line(start, "event_msg", json!({"type": "task_started", "turn_id": id})),
            line(start, "turn_context", json!({"model": "gpt-5", "cwd": folder})),
            line(start, "event_msg", json!({"type": "user_message", "message": format!("Do {id}")})),
            line(end, "event_msg", json!({"type": "agent_message", "message": "Done."})),
        ];
        for &calls in totals {
            let info = json!({"total_token_usage": usage(calls), "last_token_usage": usage(1)});
            lines.push(line(end, "event_msg", json!({"type": "token_count", "info": info})));
        }
        lines.push(line(end, "event_msg", json!({"type": "task_complete", "turn_id": id})));
        lines
    };
    let [parent, first, fork, second] =
        [1, 2, 3, 4].map(|n| format!("01a2d7e{n}-0000-7000-8000-000000000000"));
    let head = line(0, "session_meta", json!({"id": parent, "cwd": folder}));
    let fork_head = line(100, "session_meta", json!({"id": fork, "forked_from_id": parent, "cwd": folder}));
    let forked = [vec![fork_head], turn(&first, [100, 100], &[1, 1, 2]), turn(&second, [200, 210], &[2, 3])];
    let files = [
        ("rollout-a", [vec![head], turn(&first, [0, 30], &[1, 1, 2])].concat()),
        ("rollout-b", forked.concat()),
    ];
    import(&home, "codex", &files);

    let rows = report(&home, &["--by", "agent,model"])["rows"].take();
    let row = rows.as_array().unwrap().iter().find(|row| row["key"] == "codex / gpt-5").unwrap();
    assert_eq!(
        (&row["tokens"], &row["agent_seconds"], &row["seconds"]),
        (&tokens([120, 27, 180, 0]), &json!(40), &json!(0))
    );
}

#[test]
fn the_tokens_of_codex_s_review_count_in_the_turn_that_asked_for_it() {
    let home = Sandbox::new();
    let folder = home.repository("api");
    let line = |seconds, kind: &str, payload: Value| json!({"timestamp": at(seconds), "type": kind, "payload": payload});
    let item = |seconds, thread: &str, item: Value| {
        line(seconds, "event_msg", json!({"type": "item_completed", "thread_id": thread, "item": item}))
    };
    let work = |end| {
        vec![
            line(1, "event_msg", json!({"type": "task_started", "turn_id": "t"})),
            item(1, "child", json!({"type": "UserMessage", "id": "u", "message": "Review the changes"})),
            item(30, "child", json!({"type": "AgentMessage", "message": "No findings."})),
            line(30, "event_msg", end),
            line(31, "event_msg", json!({"type": "task_complete", "turn_id": "t"})),
        ]
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 9});
    let parent = vec![
        line(0, "session_meta", json!({"id": "parent", "cwd": folder})),
        item(0, "parent", json!({"type": "EnteredReviewMode"})),
    ];
    let head =
        line(1, "session_meta", json!({"id": "child", "cwd": folder, "source": {"subagent": "review"}}));
    let count = json!({"type": "token_count", "info": {"total_token_usage": usage}});
    let files = [
        ("rollout-parent", [parent, work(json!({"type": "thread_settings_applied"}))].concat()),
        ("rollout-child", [vec![head], work(count)].concat()),
    ];
    import(&home, "codex", &files);
    assert_eq!(report(&home, &[])["total_tokens"], tokens([100, 9, 0, 0]));
    assert_eq!(home.events_of("agent_turn").len(), 1);
}

#[test]
fn a_call_that_two_turns_of_a_session_share_counts_once() {
    let home = Sandbox::new();
    let [mut later, steps] = turn("b", &[(9, call("1", "opus", [3, 40, 900, 0]))]);
    later["metadata"]["session"] = "a".into();
    home.store(turn("a", &[(5, call("1", "opus", [3, 1, 900, 0]))]).into_iter().chain([later, steps]));
    assert_eq!(report(&home, &[])["total_tokens"], tokens([3, 40, 900, 0]));
}

#[test]
fn steps_that_come_after_the_index_was_built_count_as_if_it_had_been_built_since() {
    let home = Sandbox::new();
    let [mut later, steps] = turn("b", &[(9, call("2", "opus", [5, 40, 0, 0]))]);
    later["metadata"]["session"] = "a".into();
    let earlier = turn("a", &[(5, call("1", "opus", [3, 1, 0, 0])), (8, call("2", "opus", [5, 1, 0, 0]))]);
    home.store(earlier.into_iter().chain([later, steps]));
    assert_eq!(report(&home, &[])["total_tokens"], tokens([8, 41, 0, 0]));
    let digest = home.data_dir().join(format!("index/{DAY}.digest"));
    let saved = std::fs::read(&digest).unwrap();

    let said = json!({"kind": "said", "text": "The lexer is done"});
    let [_, more] = turn("b", &[(20, call("3", "opus", [7, 2, 0, 0])), (21, said)]);
    home.store([more]);
    let answers = || [report(&home, &[]), home.json(&["search", "lexer"])["events"].take()];
    let from_tail = answers();
    assert_eq!(from_tail[0]["total_tokens"], tokens([15, 43, 0, 0]));
    assert_eq!(from_tail[1][0]["id"], "b");
    assert!(std::fs::read(&digest).unwrap() == saved, "the whole day was indexed again");
    std::fs::remove_file(digest).unwrap();
    assert_eq!(answers(), from_tail);
}

#[test]
fn a_call_that_an_indexed_turn_shares_with_a_later_one_counts_once() {
    let home = Sandbox::new();
    home.store(turn("a", &[(5, call("1", "opus", [3, 1, 0, 0]))]));
    report(&home, &[]);
    let [mut later, mut steps] = turn("b", &[(9, call("1", "opus", [3, 40, 0, 0]))]);
    later["metadata"]["session"] = "a".into();
    (later["timestamp"], steps["timestamp"]) = (at(7).into(), at(7).into());
    home.store([later, steps]);
    assert_eq!(report(&home, &[])["total_tokens"], tokens([3, 40, 0, 0]));
}

#[test]
fn an_indexed_turn_that_moves_leaves_no_project_behind() {
    let home = Sandbox::new();
    let [mut own_line, steps] = turn("a", &[(5, call("1", "opus", [3, 1, 0, 0]))]);
    home.store([own_line.clone(), steps]);
    assert!(home.run(&["projects"]).contains("api"));
    own_line["project"] = "web".into();
    home.store([own_line]);
    let projects = home.run(&["projects"]);
    assert!(projects.contains("web") && !projects.contains("api"), "{projects}");
}

#[test]
fn a_message_typed_into_an_agent_s_work_doubles_neither_its_time_nor_a_call() {
    let home = Sandbox::new();
    let ended = || (300, json!({"kind": "ended", "how": "answered"}));
    let mut later = turn("b", &[(200, json!({"kind": "working"})), ended()]);
    later.iter_mut().for_each(|line| line["timestamp"] = at(100).into());
    later[0]["metadata"]["session"] = "a".into();
    home.store(turn("a", &[(50, json!({"kind": "working"})), ended()]).into_iter().chain(later));
    assert_eq!(report(&home, &[])["total_agent_seconds"], 300);

    let home = Sandbox::new();
    let folder = home.repository("api");
    let record = |after_midnight: i64, kind: &str, message: Value| {
        let time = at(14 * 3600 + after_midnight);
        json!({"type": kind, "sessionId": "s", "cwd": folder, "timestamp": time, "uuid": time, "message": message})
    };
    let block = |time, output: u64| {
        let usage = json!({"input_tokens": 10, "output_tokens": output});
        let content = json!([{"type": "text", "text": format!("Part {output}")}]);
        record(time, "assistant", json!({"id": "msg_1", "model": "opus", "usage": usage, "content": content}))
    };
    let ask = |time, text: &str| record(time, "user", json!({"content": text}));
    let lines = vec![ask(-20, "Add the login"), block(-5, 1), ask(2, "And the logout"), block(9, 40)];
    import(&home, "claude-code", &[("s", lines)]);
    assert_eq!(report(&home, &[])["total_tokens"], tokens([10, 40, 0, 0]));
}

#[test]
fn copilot_s_input_comes_from_its_shutdown_only_where_no_call_tells_it() {
    let usage = json!({"model": "gpt-5", "inputTokens": 100, "cacheReadTokens": 60, "outputTokens": 9, "apiCallId": "c"});
    for has_records in [false, true] {
        let home = Sandbox::new();
        let mut lines = vec![
            ("session.start", json!({"sessionId": "s", "context": {"cwd": home.repository("api")}})),
            ("user.message", json!({"content": "Add the login"})),
            (
                "assistant.message",
                json!({"content": "Done.", "model": "gpt-5", "outputTokens": 9, "apiCallId": "c"}),
            ),
        ];
        lines.extend(has_records.then(|| ("session.usage_record", json!({"usage": usage}))));
        let totals = json!({"inputTokens": 100, "cacheReadTokens": 60, "outputTokens": 9});
        lines.push(("session.shutdown", json!({"modelMetrics": {"gpt-5": {"usage": totals}}})));
        let line = |((kind, data), n)| json!({"type": kind, "data": data, "id": format!("e{n}"), "timestamp": at(n)});
        import(&home, "copilot", &[("s/events", lines.into_iter().zip(0..).map(line).collect())]);
        assert_eq!(report(&home, &[])["total_tokens"], tokens([40, 9, 60, 0]), "{has_records}");
    }
}

#[test]
fn an_agent_s_time_has_no_waiting_and_adds_nothing_to_the_person_s() {
    let step = |kind: &str| json!({"kind": kind, "text": kind, "how": "answered"});
    // The agent of a script has nobody to wait for.
    for (steps, is_scripted, seconds) in [
        (vec![(1200, "said")], false, 1200),
        (vec![(10, "question"), (200, "answer"), (230, "said")], false, 40),
        (vec![(10, "plan"), (200, "approved"), (230, "said")], false, 40),
        (vec![(10, "working"), (200, "objection"), (230, "said")], false, 40),
        (vec![(10, "working"), (1470, "said"), (1500, "ended")], false, 40),
        (vec![(10, "working"), (1470, "said"), (1500, "ended")], true, 1500),
        (vec![(10, "working"), (7200, "said"), (7230, "ended")], false, 40),
        (vec![(40, "ended"), (100, "summary"), (200, "rewound")], false, 40),
    ] {
        let home = Sandbox::new();
        home.store(work("api", "main", 9..11));
        let mut lines =
            turn("a", &Vec::from_iter(steps.iter().map(|&(seconds, kind)| (seconds, step(kind)))));
        lines[0]["metadata"]["scripted"] = is_scripted.into();
        home.store(lines);
        let row = &report(&home, &[])["rows"][0];
        assert_eq!((&row["agent_seconds"], &row["seconds"]), (&json!(seconds), &json!(7200)), "{steps:?}");
    }
}

#[test]
fn a_long_turn_is_split_between_its_days_and_a_model_without_a_price_is_named() {
    let home = Sandbox::new();
    home.settings(json!({"prices": {"gpt-5": {"output": 10}}}));
    let midnight = 14 * 3600;
    let steps = [
        (midnight - 60, call("1", "gpt-5", [0, 1000, 0, 0])),
        (midnight + 90, call("2", "gpt-5-mini", [0, 5, 0, 0])),
    ];
    home.store(turn("a", &steps));
    let both = report(&home, &["--by", "day"]);
    let figures = |row: &Value| json!([row["agent_seconds"], row["cost"], row["unpriced_models"]]);
    assert_eq!(figures(&both["rows"][0]), json!([60, 0.01, null]));
    assert_eq!(figures(&both["rows"][1]), json!([90, null, ["gpt-5-mini"]]));
    assert!(both["warnings"][0].as_str().unwrap().contains("gpt-5-mini"));
    assert_eq!(home.json(&["time", "2026-09-09", "--by", "day", "--agents"])["rows"][0], both["rows"][1]);
    assert_eq!(home.json(&["time", "2026-09"])["rows"], json!([]));
}
