//! The comparison: a home is the same after `setup --remove` as it would be had `setup` never run.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{in_desktop, read, read_json, run_setup, setup};
use crate::support::{Sandbox, eventually, seeded};

const JSON_FILES: [&str; 8] = [
    ".claude.json",
    ".claude/settings.json",
    ".codex/hooks.json",
    ".copilot/mcp-config.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    ".config/opencode/opencode.json",
];
const TOML_FILE: &str = ".codex/config.toml";
const SHELL_FILES: [&str; 3] = [".bashrc", ".zshrc", ".config/fish/config.fish"];

const JSON_TEXTS: &[&str] = &[
    "",
    "\n",
    "{}",
    "{ }\n",
    "{\n}\n",
    "// nothing yet",
    "{ /* nothing yet */ }",
    "{\n  // nothing yet\n}\n",
    r#"{"model":"a","n":1.50,"list":[1,2]}"#,
    "{ \"model\": \"a\" }\n",
    "{\n    \"model\": \"a\" // why\n}",
    "// mine\n{\n\t\"model\": \"a\",\n\n\t/* last */\n}\n\n",
    "{\r\n  \"model\": \"a\",\n  \"n\": 1 // mixed\r\n}\n",
    r#"{"model": "a", "hooks": {}, "mcpServers": {}, "mcp": { }, "permissions": {"allow": []}}"#,
    "{\n  \"hooks\": {\n    \"Stop\": [],\n    \"stop\": [\n    ]\n  },\n  \"mcpServers\": null,\n  \"model\": \"a\"\n}\n",
    r#"{"model": "a", "version": 1, "hooks": {"Stop": [{"hooks": [{"command": "say"}]}], "stop": [{"command": "say"},]}}"#,
    r#"{"permissions": {"allow": ["Bash(ls)", "mcp__office-history"]}, "model": "a"}"#,
    r#"{"mcpServers": {"office-history": {"command": "office-recorder", "args": [ "mcp" ], "trust": true}}, "model": "a"}"#,
    r#"{"mcpServers": {"office-history": {"trust": false, "command": "my-wrapper"}, "other": {}}, "model": "a"}"#,
    r#"{"hooks": {"Stop": [{"hooks": [{"command": "office-recorder hook claude-code"}]}]}, "model": "a"}"#,
];
const TOML_TEXTS: &[&str] = &[
    "",
    "# nothing yet",
    "model = \"a\"",
    "model = \"a\"\r\nn = 1\n\n\n",
    "a.b = 1\nmodel = \"a\"\na.c = 2\n[mcp_servers]\n",
    "mcp_servers = {}\nmodel = \"a\"\n",
    "mcp_servers = {other={command='x'}} # mine\nmodel = \"a\"",
    "model = \"a\"\nmcp_servers.other.command = \"x\"\n",
    "model = \"a\"\n[mcp_servers.other]\ncommand = \"x\"\n# last words\n",
    "model = \"a\"\n[mcp_servers.office-history]\n  command = 'mine' # why\n[mcp_servers.office-history.env]\nA = 'b'",
    "model = \"a\"\n[mcp_servers]\noffice-history.command = 'mine'\noffice-history.default_tools_approval_mode = 'approve'\n",
    "model = \"a\"\nmcp_servers.office-history = { command = 'mine', args = [] }\n",
];
const SHELL_TEXTS: &[&str] = &["", "\n", "alias model=\"a\"", "alias model=\"a\"\n\n", "# a\r\n# b\n"];

/// Everything about each file, folder and link outside the data folder, but for its times.
fn describe(sandbox: &Sandbox) -> BTreeMap<PathBuf, String> {
    let entries = ignore::WalkBuilder::new(&sandbox.home).standard_filters(false).build();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let describe = |path: PathBuf| {
        let about = path.symlink_metadata().unwrap();
        let links = about.is_file().then(|| about.nlink());
        let content = fs::read(&path).unwrap_or_default().escape_ascii().to_string();
        let access = format!("{:o} {}:{}", about.mode(), about.uid(), about.gid());
        let target = fs::read_link(&path).ok();
        (
            path.strip_prefix(&sandbox.home).unwrap().to_owned(),
            format!("{access} {links:?} {target:?} {content}"),
        )
    };
    paths.filter(|path| !path.starts_with(sandbox.data_dir())).map(describe).collect()
}

#[track_caller]
fn assert_same(now: &BTreeMap<PathBuf, String>, before: &BTreeMap<PathBuf, String>) {
    for path in now.keys().chain(before.keys()) {
        assert_eq!(now.get(path), before.get(path), "{}", path.display());
    }
}

/// A home in which every client that has a program is found on `PATH`.
fn home() -> Sandbox {
    let sandbox = Sandbox::new();
    for program in
        ["claude", "cursor", "copilot", "gemini", "codex", "opencode", "windsurf", "cline", "qwen", "agy"]
    {
        fs::set_permissions(sandbox.write(&format!("bin/{program}"), ""), Permissions::from_mode(0o755))
            .unwrap();
    }
    fs::create_dir_all(sandbox.path("run/systemd")).unwrap();
    sandbox
}

/// Sets up every part, with an autostart entry or else with a systemd unit.
fn set_up_all(sandbox: &Sandbox, has_desktop: bool) -> String {
    let mut command = setup(sandbox, &["--yes", "--allow-tools"]);
    command.env("SHELL", "/bin/zsh").env("XDG_RUNTIME_DIR", sandbox.path("run"));
    let said = Sandbox::stdout(if has_desktop { in_desktop(&mut command) } else { &mut command });
    for file in [".claude.json", ".cursor/mcp.json", ".gemini/settings.json"] {
        assert_eq!(read_json(sandbox, file)["mcpServers"]["office-history"]["args"][1], "--data-dir");
    }
    assert_eq!(read_json(sandbox, ".gemini/settings.json")["mcpServers"]["office-history"]["trust"], true);
    assert!(read_json(sandbox, ".claude/settings.json")["hooks"]["Stop"].to_string().contains("--data-dir"));
    let codex: toml_edit::DocumentMut =
        read(sandbox, TOML_FILE).trim_start_matches('\u{feff}').parse().unwrap();
    let server = &codex["mcp_servers"]["office-history"];
    assert_eq!(server["args"][1].as_str(), Some("--data-dir"));
    assert_eq!(server["default_tools_approval_mode"].as_str(), Some("approve"));
    said
}

fn remove(sandbox: &Sandbox) {
    run_setup(sandbox, &["--yes", "--remove"]);
}

#[test]
fn a_home_with_no_files_gets_none() {
    for has_desktop in [true, false] {
        let sandbox = home();
        fs::create_dir(sandbox.path(".cursor")).unwrap();
        let before = describe(&sandbox);
        set_up_all(&sandbox, has_desktop);
        assert!(set_up_all(&sandbox, has_desktop).contains("Nothing to change."));
        remove(&sandbox);
        assert_same(&describe(&sandbox), &before);
    }
}

#[test]
fn every_sample_comes_back_from_every_file() {
    for (index, text) in JSON_TEXTS.iter().enumerate() {
        let sandbox = home();
        JSON_FILES.iter().for_each(|file| drop(sandbox.write(file, text)));
        sandbox.write(TOML_FILE, TOML_TEXTS[index % TOML_TEXTS.len()]);
        SHELL_FILES.iter().for_each(|file| drop(sandbox.write(file, SHELL_TEXTS[index % SHELL_TEXTS.len()])));
        let before = describe(&sandbox);
        remove(&sandbox);
        assert_same(&describe(&sandbox), &before);
        set_up_all(&sandbox, true);
        remove(&sandbox);
        assert_same(&describe(&sandbox), &before);
    }
}

#[derive(Clone, Debug)]
struct Saved {
    text: &'static str,
    has_mark: bool,
    has_crlf: bool,
    mode: u32,
    link: Option<Link>,
}

#[derive(Clone, Copy, Debug)]
enum Link {
    Hard,
    Symbolic,
}

fn any_file(texts: &'static [&'static str]) -> impl Strategy<Value = Option<Saved>> {
    let link = prop::option::of(prop_oneof![Just(Link::Hard), Just(Link::Symbolic)]);
    let mode = prop::sample::select(&[0o600, 0o644, 0o664][..]);
    let saved = (prop::sample::select(texts), any::<bool>(), any::<bool>(), mode, link)
        .prop_map(|(text, has_mark, has_crlf, mode, link)| Saved { text, has_mark, has_crlf, mode, link });
    prop::option::weighted(0.8, saved)
}

fn save(sandbox: &Sandbox, file: &str, saved: &Saved) {
    let text =
        if saved.has_crlf { saved.text.replace('\r', "").replace('\n', "\r\n") } else { saved.text.into() };
    let path = sandbox.write(file, format!("{}{text}", if saved.has_mark { "\u{feff}" } else { "" }));
    fs::set_permissions(&path, Permissions::from_mode(saved.mode)).unwrap();
    if rustix::process::geteuid().is_root() && saved.mode == 0o664 {
        chown(&path, Some(1234), Some(5678)).unwrap();
    }
    let other = sandbox.path(&format!("dotfile{}", file.replace('/', "-")));
    match saved.link {
        Some(Link::Hard) => fs::hard_link(&path, other).unwrap(),
        Some(Link::Symbolic) => fs::rename(&path, &other).and_then(|()| symlink(other, path)).unwrap(),
        None => {}
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_home_comes_back_with_the_edits_made_meanwhile(
        json in prop::collection::vec(any_file(JSON_TEXTS), JSON_FILES.len()),
        shells in prop::collection::vec(any_file(SHELL_TEXTS), SHELL_FILES.len()),
        toml in any_file(TOML_TEXTS),
        desktops in prop::collection::vec(any::<bool>(), 1..3),
        is_edited: bool,
    ) {
        let sandbox = home();
        let files = JSON_FILES.iter().zip(&json).chain(SHELL_FILES.iter().zip(&shells)).chain([(&TOML_FILE, &toml)]);
        let files: Vec<_> = files.filter_map(|(file, saved)| Some((*file, saved.as_ref()?))).collect();
        files.iter().for_each(|(file, saved)| save(&sandbox, file, saved));
        let mut expected = describe(&sandbox);
        desktops.into_iter().for_each(|has_desktop| drop(set_up_all(&sandbox, has_desktop)));
        if is_edited {
            for (file, _) in files {
                sandbox.write(file, read(&sandbox, file).replace("\"a\"", "\"another\""));
            }
            expected.values_mut().for_each(|about| *about = about.replace(r#"\"a\""#, r#"\"another\""#));
        }
        remove(&sandbox);
        assert_same(&describe(&sandbox), &expected);
    }
}

#[test]
fn what_is_added_to_the_files_that_setup_made_stays() {
    let sandbox = home();
    set_up_all(&sandbox, true);
    let mut claude = read_json(&sandbox, ".claude/settings.json");
    claude["hooks"]["Stop"].as_array_mut().unwrap().push(json!({ "hooks": [{ "command": "say" }] }));
    claude["permissions"]["allow"].as_array_mut().unwrap().push(json!("Bash(ls)"));
    sandbox.write(".claude/settings.json", format!("{claude:#}"));
    let more = "[mcp_servers.office-history.env]\nA = 'b'\n\n# Mine\n[tui]\nx = 1\n";
    sandbox.write(TOML_FILE, read(&sandbox, TOML_FILE) + more);
    sandbox.write(".zshrc", read(&sandbox, ".zshrc") + "alias g=git\n");
    sandbox.write(".gemini/oauth.json", "");
    remove(&sandbox);

    let left = json!({ "hooks": { "Stop": [{ "hooks": [{ "command": "say" }] }] }, "permissions": { "allow": ["Bash(ls)"] } });
    assert_eq!(read(&sandbox, ".claude/settings.json"), format!("{left:#}"));
    assert_eq!(read(&sandbox, TOML_FILE), "\n# Mine\n[tui]\nx = 1\n");
    assert_eq!(read(&sandbox, ".zshrc"), "alias g=git\n");
    assert_eq!(sandbox.path(".gemini").read_dir().unwrap().count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_unit_that_the_user_wrote_comes_back() {
    let sandbox = home();
    let unit = sandbox
        .write(".config/systemd/user/office-recorder.service", "[Service]\nExecStart=%h/mine --data-dir x\n");
    let wanted = sandbox.path(".config/systemd/user/default.target.wants");
    fs::create_dir(&wanted).unwrap();
    symlink(unit, wanted.join("office-recorder.service")).unwrap();
    let before = describe(&sandbox);
    set_up_all(&sandbox, false);
    remove(&sandbox);
    assert_same(&describe(&sandbox), &before);
}

#[test]
fn the_record_holds_nothing_else_of_the_users_files() {
    let sandbox = home();
    let own =
        json!({ "mcpServers": { "office-history": { "command": "mine", "env": { "KEY": "hunter2" } } } });
    sandbox.write(".claude.json", own.to_string());
    sandbox.write(".zshrc", "export KEY=hunter2");
    set_up_all(&sandbox, true);
    assert_eq!(sandbox.files_holding("hunter2"), [] as [PathBuf; 0]);
}

/// Each fixture holds some files of a home before and after that version's `setup --yes`, with `--allow-tools` in 0.3.
#[test]
fn what_earlier_versions_wrote_is_updated_and_removed() {
    for fixture in
        [include_str!("../../fixtures/setup/0.2.json"), include_str!("../../fixtures/setup/0.3.json")]
    {
        for is_updated in [false, true] {
            let (sandbox, fixture) = (home(), serde_json::from_str::<Value>(fixture).unwrap());
            let write = |(file, text): (&String, &Value)| {
                let text = text.as_str().unwrap().replace("/home/dev", sandbox.home.to_str().unwrap());
                sandbox.write(file, text.replace("/opt/office-recorder", crate::support::RECORDER))
            };
            fixture["before"].as_object().unwrap().iter().for_each(|file| drop(write(file)));
            let before = describe(&sandbox);
            for file in fixture["after"].as_object().unwrap() {
                let path = write(file);
                if fixture["before"].get(file.0).is_none() {
                    fs::set_permissions(path, Permissions::from_mode(0o600)).unwrap();
                }
            }
            if is_updated {
                let doctor = sandbox.doctor();
                assert!(
                    doctor.contains("an earlier version's") && !doctor.contains("not this program"),
                    "{doctor}"
                );
                set_up_all(&sandbox, true);
                let stop = &read_json(&sandbox, ".claude/settings.json")["hooks"]["Stop"];
                assert!(stop[0].to_string().contains("test -x") && stop[1].is_null(), "{stop}");
            }
            remove(&sandbox);
            assert_same(&describe(&sandbox), &before);
        }
    }
}

#[test]
fn erasing_everything_leaves_no_data_folder_in_any_order() {
    for order in [["remove", "stop", "delete"], ["stop", "delete", "remove"]] {
        let sandbox = home();
        sandbox.write("code/notes.txt", "");
        sandbox.write(".zshrc", "alias g=git\n");
        set_up_all(&sandbox, true);
        let mut daemon = sandbox.watch(json!({}));
        for step in order {
            match step {
                "remove" => remove(&sandbox),
                "stop" => drop(sandbox.run(&["stop"])),
                _ => eventually("the deletion", || fs::remove_dir_all(sandbox.data_dir()).ok()),
            }
        }
        assert!(daemon.wait().success());
        assert!(!sandbox.data_dir().exists(), "{order:?}");
        assert_eq!(read(&sandbox, ".zshrc"), "alias g=git\n");
        assert!(!sandbox.path(".claude.json").exists() && !sandbox.path(".claude/settings.json").exists());
    }
}

#[test]
fn a_hook_gets_its_data_folder_also_when_it_was_installed_before() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        run_setup(&sandbox, &["--yes", "--client", "gemini"]);
        assert!(sandbox.data_dir().is_dir());
        fs::remove_dir_all(sandbox.data_dir()).unwrap();
    }
}
