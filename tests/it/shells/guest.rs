//! What our processes hold, and when a hook may write at all.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::terminal::Terminal;
use super::{BASH, FISH, ZSH};
#[cfg(target_os = "linux")]
use crate::support::eventually;
use crate::support::{Client, RECORDER, Sandbox};

/// Calls an agent's hook with a request, and checks that it says nothing.
fn prompt_agent(sandbox: &Sandbox, places: &[&str]) {
    let call = json!({"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": sandbox.home, "prompt": "Fix it"});
    let mut hook = sandbox.recorder(&[&["hook", "claude-code"], places].concat());
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(call.to_string().as_bytes()).unwrap();
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
}

/// The folders in `/proc` of our programs that run in this sandbox.
#[cfg(target_os = "linux")]
fn our_processes(sandbox: &Sandbox) -> Vec<std::path::PathBuf> {
    let home = format!("HOME={}\0", sandbox.home.display());
    let mut processes = Vec::from_iter(fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()));
    processes.retain(|process| {
        fs::read_link(process.join("exe"))
            .is_ok_and(|program| program.to_string_lossy().starts_with(RECORDER))
            && fs::read_to_string(process.join("environ")).is_ok_and(|variables| variables.contains(&home))
    });
    processes
}

/// Whether a process has let go of the terminal, the sandbox's folders and its file `lock`. `None` once it has ended.
#[cfg(target_os = "linux")]
fn holds_nothing(sandbox: &Sandbox, process: &std::path::Path) -> Option<bool> {
    let open = fs::read_dir(process.join("fd")).ok()?.flatten();
    let mut files = open.filter_map(|entry| fs::read_link(entry.path()).ok());
    let holds_file = files.any(|file| file == sandbox.path("lock") || file.starts_with("/dev/pts"));
    let has_terminal = fs::read_to_string(process.join("stat")).ok()?.split(' ').nth(6)? != "0";
    let folder = fs::read_link(process.join("cwd")).ok()?;
    Some(!holds_file && !has_terminal && !folder.starts_with(&sandbox.home))
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs bash, zsh and fish"]
fn a_waiting_hook_holds_nothing_and_shows_the_command_to_nobody() {
    for dialect in [BASH, ZSH, FISH] {
        let sandbox = Sandbox::new();
        let lock = if dialect.name == "fish" { "" } else { "exec 9>lock; set -a\n" };
        let mut terminal = Terminal::open(&sandbox, dialect.name, &(dialect.plain_start_up() + lock));
        eventually("a hook that has let go", || {
            terminal.enter("true telltale");
            let process = our_processes(&sandbox).into_iter().next()?;
            for file in ["cmdline", "environ"] {
                assert!(!fs::read_to_string(process.join(file)).ok()?.contains("telltale"));
            }
            holds_nothing(&sandbox, &process)?.then_some(())
        });
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs bash, zsh and fish"]
fn a_hook_that_never_ends_holds_up_no_command_prompt_or_exit() {
    use rustix::process::{Pid, Signal, kill_process};

    for dialect in [BASH, ZSH, FISH] {
        let sandbox = Sandbox::new();
        let mut terminal = Terminal::open(&sandbox, dialect.name, &dialect.plain_start_up());
        let hook = eventually("a hook that runs beside its command", || {
            eventually("earlier hooks to end", || our_processes(&sandbox).is_empty().then_some(()));
            terminal.begin("sh -c 'touch begun; read line'");
            eventually("the command to begin", || fs::remove_file(sandbox.path("begun")).ok());
            let hook =
                our_processes(&sandbox).into_iter().find(|it| holds_nothing(&sandbox, it) == Some(true));
            let pid = hook.and_then(|hook| Pid::from_raw(hook.file_name()?.to_str()?.parse().ok()?));
            let suspended = pid.filter(|&pid| kill_process(pid, Signal::STOP).is_ok());
            terminal.enter("");
            suspended
        });
        assert!(terminal.enter("echo $HOME").contains(sandbox.home.to_str().unwrap()));
        terminal.exit();
        let _ = kill_process(hook, Signal::CONT);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_daemon_holds_nothing_of_whoever_started_it() {
    let sandbox = Sandbox::new();
    sandbox.repository("code/app");
    Sandbox::stdout(sandbox.command("sh").args(["-c", "exec 9>lock; \"$0\" start code", RECORDER]));
    let held = Vec::from_iter(our_processes(&sandbox).iter().map(|process| holds_nothing(&sandbox, process)));
    sandbox.run(&["stop"]);
    assert!(held.contains(&Some(true)) && !held.contains(&Some(false)), "{held:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_page_s_server_holds_no_folder_or_descriptor_of_whoever_started_it() {
    let sandbox = Sandbox::new();
    let script = "exec 9>lock; exec setsid \"$0\" ui --no-open";
    let mut command = sandbox.command("sh");
    command.args(["-c", script, RECORDER]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let _server = crate::support::Running::spawn(&mut command);
    eventually("it to let go", || holds_nothing(&sandbox, our_processes(&sandbox).first()?)?.then_some(()));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs bash, zsh and fish"]
fn what_was_erased_in_a_hooked_shell_stays_gone() {
    let sandboxes = [BASH, ZSH, FISH].map(|dialect| {
        let sandbox = Sandbox::new();
        let mut terminal = Terminal::open(&sandbox, dialect.name, &dialect.plain_start_up());
        terminal.enter("echo first");
        terminal.expect(&[(0, "echo first")]);
        for line in ["office-recorder stop", "rm -rf ~/.office-recorder", "echo later"] {
            assert!(terminal.enter(line).contains("READY 0>"));
        }
        Terminal::open(&sandbox, dialect.name, &dialect.plain_start_up()).enter("echo in a new terminal");
        prompt_agent(&sandbox, &[]);
        drop(terminal);
        sandbox
    });
    for sandbox in sandboxes {
        eventually("the hooks to end", || our_processes(&sandbox).is_empty().then_some(()));
        assert!(!sandbox.data_dir().exists());
    }
}

#[test]
fn a_hook_makes_the_data_folder_only_the_first_time() {
    for (places, folder) in [(&[][..], ".office-recorder"), (&["--data-dir", "other"], "other")] {
        let sandbox = Sandbox::new();
        prompt_agent(&sandbox, places);
        fs::remove_dir_all(sandbox.path(folder)).unwrap();
        prompt_agent(&sandbox, places);
        assert!(!sandbox.path(folder).exists());
    }
}

#[test]
fn the_hooks_of_setup_never_make_the_data_folder() {
    let sandbox = Sandbox::new();
    prompt_agent(&sandbox, &["--data-dir", ".office-recorder"]);
    prompt_agent(&sandbox, &["--config", ".office-recorder/settings.json"]);
    assert!(!sandbox.data_dir().exists());
}

#[test]
fn the_daemon_and_a_server_do_not_make_a_deleted_data_folder_again() {
    let sandbox = Sandbox::new();
    let mut daemon = sandbox.watch(json!({}));
    let mut server = sandbox.mcp();
    // Moving it away is the same to them, and cannot meet a write halfway.
    fs::rename(sandbox.data_dir(), sandbox.path("erased")).unwrap();
    assert!(daemon.wait().success());
    assert!(server.error("record_event", json!({"type": "note", "text": "Later"})).contains("was deleted"));
    server.json("recent_activity", json!({}));
    assert!(!sandbox.data_dir().exists());
}

#[test]
fn what_is_started_after_the_data_folder_was_erased_does_not_make_it_again() {
    let sandbox = Sandbox::new();
    sandbox.run(&["stop"]);
    fs::remove_dir_all(sandbox.data_dir()).unwrap();
    assert!(sandbox.run(&["daemon"]).contains("was deleted"));
    sandbox.run(&["stop"]);
    let note = json!({"type": "note", "text": "Later"});
    assert!(sandbox.mcp().error("record_event", note).contains("was deleted"));
    assert!(!sandbox.data_dir().exists());
}

#[test]
fn a_data_folder_that_was_deleted_without_stop_stays_gone_for_what_setup_starts() {
    let sandbox = Sandbox::new();
    let serve = || Client::connect(&mut sandbox.recorder(&["mcp", "--data-dir", ".office-recorder"]));
    sandbox.run(&["note", "Lexer"]);
    drop(serve());
    fs::remove_dir_all(sandbox.data_dir()).unwrap();
    assert!(serve().error("record_event", json!({"type": "note", "text": "Later"})).contains("was deleted"));
    assert!(sandbox.run(&["daemon", "--data-dir", ".office-recorder"]).contains("was deleted"));
    assert!(!sandbox.data_dir().exists());
}

#[test]
#[ignore = "needs root"]
fn nothing_is_written_in_another_user_s_data_folder_as_root() {
    let sandbox = Sandbox::new();
    sandbox.run(&["note", "Lexer"]);
    Sandbox::stdout(sandbox.command("chown").args(["-R", "4321", "."]));
    prompt_agent(&sandbox, &[]);
    for line in ["note Mine", "pause", "stop", "start .", "daemon", "forget --query Lexer --yes"] {
        let output = sandbox.recorder(&Vec::from_iter(line.split(' '))).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("another user's"), "{line}: {output:?}");
    }
    assert!(sandbox.run(&["recall", "lexer"]).contains("Lexer"));
    assert_eq!(Sandbox::stdout(sandbox.command("find").args([".", "-user", "root"])), "");
}

#[test]
#[ignore = "needs bash, zsh and fish"]
fn a_shell_whose_program_is_gone_says_nothing() {
    for dialect in [BASH, ZSH, FISH] {
        let sandbox = Sandbox::new();
        let program = sandbox.path("program");
        std::os::unix::fs::symlink(RECORDER, &program).unwrap();
        let script = sandbox.run(&["init", dialect.name]).replace(RECORDER, program.to_str().unwrap());
        sandbox.write("hook", script);
        let mut terminal =
            Terminal::open(&sandbox, dialect.name, &format!("{}\nsource ~/hook", dialect.prompt));
        let before = terminal.enter("true");
        terminal.expect(&[(0, "true")]);
        fs::remove_file(&program).unwrap();
        let after = terminal.enter("true");
        assert_eq!(after.matches('\n').count(), before.matches('\n').count(), "{after}");
    }
}
