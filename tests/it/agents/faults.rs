//! Whatever goes wrong, a hook exits 0 by itself and prints nothing that a client would misread.

use std::path::Path;

use office_recorder::clients::{Client, Occasion, read_payload};
use proptest::prelude::*;

use super::{finish, hook, prompt, start, stop, stored, turns};
use crate::support::{Sandbox, eventually, seeded};

#[test]
fn bad_input_and_bad_usage_exit_0() {
    let sandbox = Sandbox::new();
    let (deep, huge) =
        (format!("{{\"x\":{}", "[".repeat(100_000)), format!("{{\"prompt\":\"{}", "a".repeat(17 << 20)));
    for input in
        [b"", &b"\xff\xfe\x01"[..], b"null", b"[]", br#"{"prompt":7}"#, deep.as_bytes(), huge.as_bytes()]
    {
        for client in ["claude-code", "shell"] {
            assert_eq!(finish(start(&mut sandbox.recorder(&["hook", client]), input)), "");
        }
    }
    for args in ["hook", "hook emacs", "hook codex --new", "--data-dir x hook emacs", "--new hook codex"] {
        assert_eq!(sandbox.run(&Vec::from_iter(args.split(' '))), "");
    }
    let cursor_s_call = br#"{"hook_event_name": "stop", "cursor_version": "3.7.0"}"#;
    assert_eq!(finish(start(&mut sandbox.recorder(&[]), cursor_s_call)), "");
    assert!(sandbox.fail(&[]).contains("Usage:"));
    assert!(sandbox.fail(&["search", "hook", "--new"]).contains("--new"));
    assert!(sandbox.events().is_empty());
}

#[test]
fn input_that_is_never_closed_holds_no_hook() {
    let sandbox = Sandbox::new();
    let whole = prompt(&sandbox.home, "s1", "Fix it").to_string();
    let inputs = [("codex", &*whole), ("codex", &whole[..20]), ("gemini", ""), ("shell", "0")];
    for mut hook in
        inputs.map(|(client, input)| start(&mut sandbox.recorder(&["hook", client]), input.as_bytes()))
    {
        assert!(eventually("the hook to exit", || hook.try_wait().unwrap()).success());
    }
    assert_eq!(turns(&sandbox), ["Fix it => -"]);
}

#[test]
fn bad_settings_record_nothing_and_say_why() {
    let sandbox = Sandbox::new();
    sandbox.write(".office-recorder/office-recorder.config.json", r#"{"exclude": {"paths": 7}}"#);
    let input = prompt(&sandbox.home, "s1", "Fix it").to_string();
    let output =
        start(&mut sandbox.recorder(&["hook", "codex"]), input.as_bytes()).wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && sandbox.events().is_empty());
    assert!(String::from_utf8(output.stderr).unwrap().contains("office-recorder.config.json"));
}

#[cfg(unix)]
#[test]
fn a_hung_git_is_ended_and_the_brief_still_comes() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let root = sandbox.repository("parser");
    hook(&sandbox, "codex", &prompt(&root, "s1", "Fix the lexer"));
    let git = sandbox.write("bin/git", "#!/bin/sh\necho $$ >>\"$HOME/pids\"\nexec /bin/sleep 600\n");
    std::fs::set_permissions(git, std::fs::Permissions::from_mode(0o755)).unwrap();
    let input = super::session_start(&root).to_string();
    let brief = finish(start(
        sandbox.recorder(&["hook", "codex"]).env("PATH", sandbox.path("bin")),
        input.as_bytes(),
    ));
    assert!(brief.contains("Fix the lexer"), "{brief}");
    for pid in std::fs::read_to_string(sandbox.path("pids")).unwrap().lines() {
        let pid = rustix::process::Pid::from_raw(pid.parse().unwrap()).unwrap();
        assert!(rustix::process::test_kill_process(pid).is_err(), "git is still running");
    }
}

/// Text made of the pieces that the parsers look for.
fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = "<|>|</|<system-reminder>|</system-reminder>|<command-name>|<command-args |</command-args>|\
        </command-name>|# Office Recorder brief:|\n|\r\n|- |## |```| |é|设|🙂|\0|-1|99999999999999999|token=|\
        {\"prompt\":\"|\\ud83d|\"}|\n## My request:|\u{feff}";
    let piece = (
        prop::sample::select(Vec::from_iter(pieces.split('|'))),
        prop::sample::select(&[1, 1, 1, 1, 4, 300][..]),
    );
    prop::collection::vec(piece.prop_map(|(piece, times)| piece.repeat(times)), 0..24)
        .prop_map(|parts| parts.concat())
}

#[test]
fn any_text_in_a_hook_s_call_is_stored_within_its_bounds() {
    proptest!(seeded(40), |(text in awkward_text())| {
        let sandbox = Sandbox::new();
        // No piece takes away what stands before it, but for the heading of an editor's context.
        let text = format!("Begin\n{}", text.replace("## My request:", ""));
        hook(&sandbox, "codex", &prompt(&sandbox.home, "s", &text));
        hook(&sandbox, "codex", &stop(&sandbox.home, "s", &text));
        let [turn] = &stored(&sandbox, "agent_turn")[..] else { panic!("{:?}", sandbox.events()) };
        for (kept, max_bytes) in [(&turn["text"], 65_536), (&turn["metadata"]["outcome"], 65_536)] {
            let kept = kept.as_str().unwrap();
            prop_assert!(kept.starts_with("Begin") && kept.len() <= max_bytes, "{kept:?}");
        }
    });
}

#[test]
fn a_payload_is_read_whatever_its_text_and_never_when_cut_short() {
    proptest!(seeded(300), |(text in awkward_text(), cut: prop::sample::Index)| {
        let payload = prompt(Path::new("/code"), "s", &text).to_string();
        let hooks = Client::named("codex").unwrap().hooks.as_ref().unwrap();
        let call = (hooks.call)(&read_payload(payload.as_bytes()).unwrap()).unwrap();
        prop_assert_eq!(call.occasion, Occasion::Prompt(text));
        prop_assert!(read_payload(&payload.as_bytes()[..cut.index(payload.len())]).is_err());
    });
}
