//! What `setup` shows and asks, and when it changes nothing.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{fail_setup, files, in_desktop, installed_copy, read, read_json, run_setup, setup};
use crate::support::{Pty, Sandbox};

fn home_with_clients() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", "{}");
    sandbox.write(".zshrc", "");
    sandbox
}

/// Runs `setup` on a terminal where these answers have been typed.
fn answer(sandbox: &Sandbox, answers: &str) -> String {
    let Pty { mut keyboard, device } = Pty::open();
    keyboard.write_all(answers.as_bytes()).unwrap();
    Sandbox::stdout(in_desktop(&mut setup(sandbox, &[])).stdin(device))
}

#[test]
fn nothing_changes_without_consent() {
    let sandbox = home_with_clients();
    let before = files(&sandbox);
    assert!(fail_setup(&sandbox, &[]).contains("--yes"));
    let plan = run_setup(&sandbox, &["--dry-run", "--yes", "--skip", "login", "--notes", "."]);
    assert_eq!(
        plan,
        "MCP server\n  add    claude-code     ~/.claude.json\n\n\
         Agent hooks\n  add    claude-code     ~/.claude/settings.json\n\n\
         Shell hook\n  add    zsh             ~/.zshrc\n\n\
         Daily note\n  add    folder          ~\n\n\
         Dry run: nothing was changed.\n"
    );
    let printed: Value = serde_json::from_str(&run_setup(&sandbox, &["--print", "--client", "zed"])).unwrap();
    assert_eq!(printed["context_servers"]["office-history"]["args"][0], "mcp");
    assert!(answer(&sandbox, "n\nno\nN\n\x04\n\n\n").contains("Made 0 changes."));
    assert_eq!(files(&sandbox), before);
}

#[test]
fn each_part_can_be_declined() {
    let sandbox = home_with_clients();
    sandbox.write("my notes/2026-01-05.md", "- [ ] Plan\n");
    answer(&sandbox, "\nn\ny\nn\nno such folder\n\"~/my notes\"\n\n\n");
    assert!(read(&sandbox, ".claude.json").contains("office-history"));
    assert_eq!(read(&sandbox, ".claude/settings.json"), "{}");
    assert!(read(&sandbox, ".zshrc").contains("init zsh"));
    assert!(!files(&sandbox).keys().any(|file| file.file_stem().unwrap() == "office-recorder"));
    let settings = read_json(&sandbox, ".office-recorder/office-recorder.config.json");
    assert_eq!(settings, json!({ "worklog": { "dir": sandbox.path("my notes") } }));
}

#[test]
fn tools_browser_pages_and_a_heading_are_set_when_the_user_says_so() {
    let sandbox = home_with_clients();
    let habits = "## Habits\n- [ ] Meditate\n- [ ] Exercise\n- [ ] Read\n\n## Work\n- [ ] Send invoice\n";
    for day in 1..=5 {
        sandbox.write(&format!("notes/2026-01-0{day}.md"), habits);
    }
    answer(&sandbox, "y\ny\nn\nn\n~/notes\n\ny\nyes\n");
    let worklog = json!({ "dir": sandbox.path("notes"), "heading": "Work" });
    let settings = read_json(&sandbox, ".office-recorder/office-recorder.config.json");
    assert_eq!(settings, json!({ "worklog": worklog, "browserHistory": true }));
    assert_eq!(
        read_json(&sandbox, ".claude/settings.json")["permissions"]["allow"],
        json!(["mcp__office-history"])
    );
}

#[test]
fn transcripts_that_are_found_are_imported_with_consent() {
    let sandbox = home_with_clients();
    sandbox.write(
        ".claude/projects/shop/s.jsonl",
        include_str!("../../fixtures/agents/claude-code/limit.jsonl"),
    );
    for args in
        [&["--dry-run", "--yes"][..], &["--yes", "--skip", "import"], &["--yes", "--client", "codex"], &[]]
    {
        run_setup(&sandbox, args);
        assert!(sandbox.events().is_empty(), "{args:?}");
    }
    assert!(run_setup(&sandbox, &["--yes"]).contains("claude-code: Imported 1 new turn;"));
    assert_eq!(sandbox.events()[0]["text"], "Add tax");
}

#[test]
fn with_no_client_the_common_entry_is_offered() {
    let sandbox = Sandbox::new();
    assert!(run_setup(&sandbox, &["--yes"]).contains("No client was found"));
    assert!(run_setup(&sandbox, &["--print"]).contains("\"mcpServers\""));
}

#[test]
fn a_client_on_the_path_is_found_and_our_link_there_is_registered() {
    let sandbox = Sandbox::new();
    std::fs::set_permissions(sandbox.write("bin/opencode", ""), Permissions::from_mode(0o755)).unwrap();
    let (program, link) = (installed_copy(&sandbox, "cellar/0.2.0"), sandbox.path("bin/office-recorder"));
    std::os::unix::fs::symlink(&program, &link).unwrap();
    Sandbox::stdout(sandbox.command(&link).args(["setup", "--yes"]).env("PATH", sandbox.path("bin")));
    assert_eq!(
        read_json(&sandbox, ".config/opencode/opencode.json")["mcp"]["office-history"]["command"][0],
        json!(link)
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs gsettings and the GNOME Shell schemas"]
fn removal_takes_out_the_gnome_extension() {
    let sandbox = Sandbox::new();
    let script =
        sandbox.write(".local/share/gnome-shell/extensions/office-recorder@localhost/extension.js", "");
    let settings = ".config/glib-2.0/settings/keyfile";
    sandbox.write(
        settings,
        "[org/gnome/shell]\nenabled-extensions=['other@example.org', 'office-recorder@localhost']\n",
    );
    Sandbox::stdout(sandbox.recorder(&["setup", "--remove", "--yes"]).env("GSETTINGS_BACKEND", "keyfile"));
    assert!(!script.exists());
    assert!(read(&sandbox, settings).contains("=['other@example.org']"));
}
