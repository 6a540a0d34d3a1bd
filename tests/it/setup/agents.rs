//! The hooks of each agent, and leave for our tools to run without a prompt.

use serde_json::json;

use super::{files, read, read_json, run_setup, setup};
use crate::support::Sandbox;

fn doctor(sandbox: &Sandbox) -> String {
    let output = sandbox.recorder(&["doctor"]).env("PATH", sandbox.path("bin")).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn cursor_copilot_and_opencode_get_their_own_form_of_hooks_and_lose_them_again() {
    let sandbox = Sandbox::new();
    sandbox.write(".cursor/hooks.json", "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [\n      {\"command\": \"say\"}\n    ]\n  }\n}\n");
    sandbox.write(".copilot/config.json", "{}");
    sandbox.write(".config/opencode/opencode.json", "{}");
    let before = files(&sandbox);
    run_setup(&sandbox, &["--yes", "--skip", "server,shell,login"]);

    let cursor = &read_json(&sandbox, ".cursor/hooks.json")["hooks"];
    assert!(cursor["stop"][1]["command"].as_str().unwrap().contains(" hook cursor "));
    assert_eq!([&cursor["stop"][0]["command"], &cursor["postToolUse"][0]["matcher"]], ["say", "Shell"]);
    let copilot = read_json(&sandbox, ".copilot/hooks/office-recorder.json");
    assert!(copilot["hooks"]["Stop"][0].to_string().contains(" hook copilot "));
    assert!(read(&sandbox, ".config/opencode/plugins/office-recorder.js").contains(r#","hook","opencode","#));

    run_setup(&sandbox, &["--yes", "--remove"]);
    assert_eq!(files(&sandbox), before);
}

#[test]
fn an_earlier_version_s_hooks_are_completed() {
    let sandbox = Sandbox::new();
    run_setup(&sandbox, &["--yes", "--client", "claude-code"]);
    let current = read_json(&sandbox, ".claude/settings.json");
    let earlier =
        ["SessionStart", "UserPromptSubmit", "Stop"].map(|event| (event, current["hooks"][event].clone()));
    sandbox.write(
        ".claude/settings.json",
        json!({ "hooks": serde_json::Value::from_iter(earlier) }).to_string(),
    );
    assert!(doctor(&sandbox).contains("an earlier version's"));
    assert!(run_setup(&sandbox, &["--yes", "--client", "claude-code"]).contains("update claude-code"));
    assert_eq!(read_json(&sandbox, ".claude/settings.json"), current);
}

#[test]
fn only_the_flag_allows_the_tools_and_removal_takes_that_back() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(ls)"]}}"#);
    let run = |flags: &[&str]| {
        let clients = ["--yes", "--client", "claude-code", "--client", "codex", "--client", "gemini"];
        Sandbox::stdout(setup(&sandbox, &clients).args(flags));
        [
            (".claude/settings.json", "mcp__office-history"),
            (".codex/config.toml", "default_tools_approval_mode = \"approve\""),
            (".gemini/settings.json", "\"trust\": true"),
        ]
        .map(|(file, leave)| {
            std::fs::read_to_string(sandbox.path(file)).is_ok_and(|text| text.contains(leave))
        })
    };
    assert_eq!(run(&[]), [false; 3]);
    assert_eq!(run(&["--allow-tools"]), [true; 3]);
    assert_eq!(run(&[]), [true; 3]);
    assert_eq!(run(&["--remove"]), [false; 3]);
    assert_eq!(read_json(&sandbox, ".claude/settings.json"), json!({"permissions": {"allow": ["Bash(ls)"]}}));
}

#[test]
fn doctor_says_until_codex_trusts_the_hooks() {
    let sandbox = Sandbox::new();
    run_setup(&sandbox, &["--yes", "--client", "codex"]);
    let settings = read(&sandbox, ".codex/config.toml");
    let complains_with = |hash: &str, events: &[&str]| {
        let file = sandbox.path(".codex/hooks.json");
        let state =
            |event| format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = '{hash}'\n", file.display());
        sandbox.write(".codex/config.toml", settings.clone() + &String::from_iter(events.iter().map(state)));
        doctor(&sandbox).contains("has not trusted the hooks")
    };
    let all = ["session_start", "user_prompt_submit", "permission_request", "stop"];
    assert!(complains_with("", &[]));
    assert!(complains_with("a-later-form", &all[..2]));
    assert!(complains_with(&format!("sha256:{}", "0".repeat(64)), &all), "it trusts another command");
    assert!(!complains_with("a-later-form", &all));
}

/// Runs each agent's hook as its client does: with the program, which a script stands in for, and then without it.
#[cfg(unix)]
fn check_hooks_in(shell: &str) {
    use std::io::Write;
    use std::process::Stdio;

    use super::{AWKWARD, installed_copy};

    for (client, file, pointer) in [
        ("claude-code", ".claude/settings.json", "/hooks/Stop/0/hooks/0/command"),
        ("codex", ".codex/hooks.json", "/hooks/Stop/0/hooks/0/command"),
        ("gemini", ".gemini/settings.json", "/hooks/AfterAgent/0/hooks/0/command"),
        ("copilot", ".copilot/hooks/office-recorder.json", "/hooks/Stop/0/bash"),
        ("cursor", ".cursor/hooks.json", "/hooks/stop/0/command"),
    ] {
        // Cursor's here-document is no syntax of fish.
        if (client, shell) == ("cursor", "fish") {
            continue;
        }
        let sandbox = Sandbox::new();
        let program = installed_copy(&sandbox, "Jo's bin");
        Sandbox::stdout(sandbox.command(&program).args([
            "setup",
            "-y",
            "--client",
            client,
            "--data-dir",
            AWKWARD,
        ]));
        let hooks = read_json(&sandbox, file);
        let command = hooks.pointer(pointer).unwrap().as_str().unwrap();
        let call = |input: &str| {
            let (line, piped) = match client {
                "cursor" => (format!("{command} <<'END'\n{input}\nEND"), String::new()),
                _ => (command.to_owned(), format!("{input}\n")),
            };
            let mut hook = sandbox.command(shell);
            hook.args(["-c", &line]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut hook = hook.spawn().unwrap();
            hook.stdin.take().unwrap().write_all(piped.as_bytes()).expect("the hook reads all its input");
            let output = hook.wait_with_output().unwrap();
            assert!(output.status.success() && output.stderr.is_empty(), "{client}: {output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        let script = sandbox.write("script", "#!/bin/sh\nprintf '%s|' \"$@\"\ncat\n");
        Sandbox::stdout(sandbox.command("install").arg(script).arg(&program));
        assert_eq!(
            call("{}"),
            format!("hook|{client}|--data-dir|{}|{{}}\n", sandbox.path(AWKWARD).display())
        );

        std::fs::remove_file(&program).unwrap();
        assert_eq!(call(&"more than a pipe holds ".repeat(4000)), "");
    }
}

#[cfg(unix)]
#[test]
fn a_hook_gets_its_paths_and_input_whole_and_is_quiet_once_the_program_is_deleted() {
    check_hooks_in("sh");
}

#[cfg(unix)]
#[test]
#[ignore = "needs bash, zsh and fish"]
fn hooks_work_in_the_users_own_shell() {
    ["bash", "zsh", "fish"].into_iter().for_each(check_hooks_in);
}
