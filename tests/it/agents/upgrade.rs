//! Sessions that versions 0.2 and 0.3 recorded, read again by today's program.

use std::fs;
use std::path::PathBuf;

use super::stored;
use crate::support::{Sandbox, fixtures};

const STORES: [&str; 4] = ["0.2-hooks", "0.2-import", "0.3-hooks", "0.3-import"];

/// A home with an old data folder, and the transcript's path in it.
fn upgraded_home(store: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.restore(&format!("stored-turns/{store}"));
    let transcript = fs::read(fixtures::path("stored-turns/transcript.jsonl")).unwrap();
    let transcript = sandbox.write(".claude/projects/shop/s.jsonl", transcript);
    (sandbox, transcript.to_str().unwrap().to_owned())
}

#[test]
fn an_import_fills_in_the_turns_that_were_cut_and_doubles_none() {
    for store in STORES {
        let (sandbox, transcript) = upgraded_home(store);
        let ids =
            || Vec::from_iter(stored(&sandbox, "agent_turn").into_iter().map(|turn| turn["id"].clone()));
        let finds =
            |words| sandbox.run(&["search", words, "--since", "2026-03-01"]).contains("Fix the lexer");
        let old_ids = ids();
        let listed = sandbox.run(&["recent", "--since", "2026-03-01"]);
        for request in ["Fix the lexer", "Explain this", "Log in with", "Tidy the docs", "Ship it"] {
            assert_eq!(listed.matches(request).count(), 1, "{store}: {listed}");
        }

        sandbox.run(&["import", "claude-code", &transcript]);
        assert_eq!(ids(), old_ids, "{store}");
        assert_eq!(stored(&sandbox, "agent_command").len(), 1, "{store}");
        assert!(finds("lexer request-middle reply-middle tokens"), "{store}");

        let lines = sandbox.events();
        sandbox.run(&["import", "claude-code", &transcript]);
        assert_eq!(sandbox.events(), lines, "{store}");
    }
}

#[test]
fn nothing_that_was_forgotten_or_paused_over_comes_back() {
    for store in STORES {
        let (sandbox, transcript) = upgraded_home(store);
        sandbox.run(&["recent", "--since", "2026-03-01"]);
        sandbox.run(&["import", "claude-code", &transcript]);
        sandbox.run(&["search", "lexer", "--since", "2026-03-01"]);
        for word in ["zebra", "a gnu", "the gnu", "gnu-middle", "okapi", "tapir"] {
            assert_eq!(sandbox.files_holding(word), [] as [PathBuf; 0], "{store}: {word}");
        }
    }
}
