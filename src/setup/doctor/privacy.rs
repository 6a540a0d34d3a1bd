//! Whether the guards can do what the user expects of them: the rules of `exclude.paths`, and private windows.

use std::path::Path;

use super::Checkup;
use crate::config::Config;
use crate::paths;
use crate::privacy::{Exclusions, windows};

pub fn examine(checkup: &mut Checkup, config: &Config) {
    config.settings.exclude.paths.iter().for_each(|rule| path_rule(checkup, rule));
    hidden_roots(checkup, config);
    for error in windows::unreadable_profiles() {
        checkup.fail(
            "private windows",
            format!("{error:#}, so none of that browser's titles is kept"),
            "give yourself permission to read it; on macOS, allow office-recorder Full Disk Access in System Settings",
        );
    }
}

fn path_rule(checkup: &mut Checkup, rule: &Path) {
    let shown = paths::display(rule);
    let written = rule.to_string_lossy();
    let mut dead = |why: &str, fix| checkup.fail("exclude", format!("{shown} can match nothing: {why}"), fix);
    let is_variable = |part: &str| part.starts_with('$') || part.starts_with('%') && part.ends_with('%');
    let is_pattern = |path: &Path| path.to_string_lossy().contains(['*', '?', '[', '{']);
    // The part before any wildcard has to be there.
    let start = rule.ancestors().find(|above| above.exists() || !is_pattern(above)).unwrap_or(rule);
    if rule.exists() && rule.is_absolute() {
        checkup.ok("exclude", shown)
    } else if written.split(['/', '\\']).any(is_variable) || written.starts_with('~') {
        dead("only your own home is expanded", "write the folder out, or begin with ~/ or $HOME/")
    } else if written.starts_with('!') {
        dead("a rule cannot be negated", "remove it, and narrow the other rules")
    } else if !rule.is_absolute() && written.get(1..3) == Some(":/") {
        dead("it is a path of another system", "write it as this system does")
    } else if !rule.is_absolute() {
        checkup.ok("exclude", format!("{shown}, in any folder"))
    } else if start.exists() {
        checkup.ok("exclude", shown)
    } else {
        let detail = format!("{shown} matches nothing, since {} is not there", paths::display(start));
        let fix = "check its spelling; a name with no / or ./ before it applies in any folder";
        checkup.note("exclude", detail, fix)
    }
}

/// A rule such as `code/`, or an excluded clone, may hide far more than was meant.
fn hidden_roots(checkup: &mut Checkup, config: &Config) {
    let exclusions = Exclusions::new(config);
    let is_copy = |folder: &Path| {
        folder.join(".git").is_dir() && !exclusions.hides_path(folder) && exclusions.hides_place(folder)
    };
    let fix = "if that is not meant, narrow exclude.paths";
    for root in &config.settings.watch_roots {
        if exclusions.hides_place(root) {
            checkup.note("exclude", format!("the root {} is excluded", paths::display(root)), fix);
            continue;
        }
        for folder in crate::fs::children(root).iter().filter(|folder| is_copy(folder)) {
            let detail = format!("{} is a copy of an excluded repository", paths::display(folder));
            checkup.note("exclude", detail, fix);
        }
    }
}
