//! Installs and removes the GNOME Shell extension, without which GNOME on Wayland names no window.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::paths::Base;

pub const UUID: &str = "office-recorder@localhost";
const BODY: &str = include_str!("assets/gnome.js");
/// From this version on an extension is an ES module, which earlier ones cannot parse.
const FIRST_WITH_MODULES: u32 = 45;

/// Installs the extension for the GNOME Shell on this machine and switches it on; GNOME loads it at the
/// next login. An extension that the user switched off stays off.
pub fn install() -> Result<()> {
    let version = output(Command::new("gnome-shell").arg("--version"))?;
    let major = version.split([' ', '.']).find_map(|word| word.parse().ok());
    let major = major.with_context(|| format!("cannot read a version in {version:?}"))?;
    let folder = folder()?;
    if !folder.exists() {
        switch(true)?;
    }
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for (name, content) in files(major) {
        let path = folder.join(name);
        if fs::read_to_string(&path).ok().as_ref() != Some(&content) {
            fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

/// Switches the extension off and deletes it.
pub fn remove() -> Result<()> {
    let folder = folder()?;
    fs::remove_dir_all(&folder).with_context(|| format!("cannot delete {}", folder.display()))?;
    switch(false)
}

/// Where the extension is installed.
pub fn folder() -> Result<PathBuf> {
    Base::Variable("XDG_DATA_HOME", ".local/share").join(&format!("gnome-shell/extensions/{UUID}"))
}

fn files(major: u32) -> [(&'static str, String); 2] {
    let (script, versions) = if major >= FIRST_WITH_MODULES {
        let imports = "import Gio from 'gi://Gio';\nimport GLib from 'gi://GLib';";
        // Later versions are listed too, or each upgrade of GNOME would switch recording off.
        (format!("{imports}\n\n{BODY}\nexport default Recorder;\n"), FIRST_WITH_MODULES..major + 10)
    } else {
        let init = "function init() {\n    return new Recorder();\n}";
        (format!("const {{ Gio, GLib }} = imports.gi;\n\n{BODY}\n{init}\n"), 42..FIRST_WITH_MODULES)
    };
    let metadata = json!({
        "uuid": UUID,
        "name": "Office Recorder",
        "description": "Tells Office Recorder, on this computer, which window is in front.",
        "shell-version": versions.map(|version| version.to_string()).collect::<Vec<_>>(),
    });
    [("extension.js", script), ("metadata.json", format!("{metadata:#}\n"))]
}

/// Whether the user wants the extension to run. It also stops while the screen is locked.
#[cfg(target_os = "linux")]
pub fn is_switched_on() -> Result<bool> {
    Ok(enabled_list("get", None)?.contains(&format!("'{UUID}'")))
}

/// Rewrites GNOME's list of enabled extensions, with ours or without.
/// `gnome-extensions enable` will not do: it refuses an extension that the running Shell has not loaded.
fn switch(on: bool) -> Result<()> {
    let list = enabled_list("get", None)?;
    let ours = format!("'{UUID}'");
    let listed = list.trim().trim_start_matches("@as ").trim_matches(['[', ']']).split(", ");
    let others = listed.filter(|item| !item.is_empty() && *item != ours);
    let enabled: Vec<_> = others.chain(on.then_some(ours.as_str())).collect();
    enabled_list("set", Some(format!("[{}]", enabled.join(", ")))).map(drop)
}

fn enabled_list(verb: &str, value: Option<String>) -> Result<String> {
    output(Command::new("gsettings").args([verb, "org.gnome.shell", "enabled-extensions"]).args(value))
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
