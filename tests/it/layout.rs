//! Imports point one way.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Each module may use only those in later groups, and earlier ones of its own group.
const LAYERS: &[&[&str]] = &[
    &["cli", "bin"],
    &["daemon", "mcp", "web", "setup"],
    &["report"],
    &["query", "recall"],
    &["recorder"],
    &["sources"],
    &["git", "project", "privacy"],
    &["store"],
    &["clients"],
    &["config", "event"],
    &["worklog"],
    &["lines", "lock", "text", "paths", "fs", "command_line", "checks", "process"],
];

#[test]
fn imports_point_down() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let place = |module: &str| {
        LAYERS
            .iter()
            .enumerate()
            .find_map(|(layer, modules)| Some((layer, modules.iter().position(|known| *known == module)?)))
    };
    let import = regex::Regex::new(r"\bcrate::(\w+|\{[^}]*\})").unwrap();
    let files = ignore::Walk::new(&source)
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|file| file.extension().is_some_and(|extension| extension == "rs"));
    let mut checked = 0;
    for file in files.filter(|file| !file.ends_with("lib.rs")) {
        let top = file
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        let (layer, index) = place(top).unwrap_or_else(|| panic!("{top} has no layer"));
        let code = std::fs::read_to_string(&file).unwrap();
        for used in import.captures_iter(&code).flat_map(|found| {
            found[1]
                .split([',', '{', '}'])
                .map(|path| path.trim().split("::").next().unwrap().to_owned())
                .collect::<Vec<_>>()
        }) {
            let Some((used_layer, used_index)) = place(&used) else { continue };
            assert!(
                used_layer > layer || used_layer == layer && used_index <= index,
                "{} uses {used}",
                file.display()
            );
            // Answers come from the store alone, whatever source wrote it.
            assert!(top != "report" || used != "sources", "{} uses a source", file.display());
            checked += 1;
        }
    }
    assert!(checked > 100, "only {checked} imports were found");
}

/// Only paths that name the sibling are followed, and not the items that a parent exports for it.
#[test]
fn siblings_form_no_circle() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let import = regex::Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let files = ignore::Walk::new(&source).flatten().map(|entry| entry.into_path());
    let mut uses = BTreeSet::<(PathBuf, PathBuf)>::new();
    for file in
        files.filter(|file| file.extension().is_some_and(|it| it == "rs") && !file.ends_with("tests.rs"))
    {
        let module =
            if file.ends_with("mod.rs") { file.parent().unwrap().into() } else { file.with_extension("") };
        let code = std::fs::read_to_string(&file).unwrap();
        let lines = code.lines().take_while(|line| *line != "mod tests {");
        let code: String =
            lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        for found in import.captures_iter(&code) {
            for item in found.get(2).map_or("", |list| list.as_str()).split(',') {
                let mut used = module.clone();
                for name in found[1].split("::").chain(item.trim().split("::")) {
                    match name {
                        "crate" => used.clone_from(&source),
                        "super" => drop(used.pop()),
                        name => used.push(name),
                    }
                }
                uses.extend(siblings_above(&module, &used));
            }
        }
    }
    assert!(uses.len() > 100, "only {} imports were found", uses.len());
    // A module that uses no other, or that no other uses, is in no circle.
    loop {
        let before = uses.clone();
        uses.retain(|(user, used)| {
            before.iter().any(|it| it.0 == *used) && before.iter().any(|it| it.1 == *user)
        });
        if uses == before {
            break;
        }
    }
    assert!(uses.is_empty(), "these imports go round: {uses:#?}");
}

/// The two modules of one folder that hold the two paths, unless one path is the folder's own.
fn siblings_above(user: &Path, used: &Path) -> Option<(PathBuf, PathBuf)> {
    let folder = user.ancestors().find(|folder| used.starts_with(folder))?;
    let child = |path: &Path| Some(folder.join(path.strip_prefix(folder).ok()?.iter().next()?));
    child(user).zip(child(used))
}

/// Sources and clients hand over whole texts, and the recorder judges, masks and cuts them. None asks the gate.
#[test]
fn the_gate_is_one_place() {
    // Neither has a rule of the user's: one knows browsers by their names, and the other makes hashes.
    const MAY_USE: [&str; 2] = ["windows", "fingerprints"];
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let asks = regex::Regex::new(r"\bprivacy::(\w+|\{)").unwrap();
    let decides =
        regex::Regex::new(r"\bmask\(|\b(Gate|Pauses|Forgotten)\b|s_paused|\.(privacy|exclude)\b").unwrap();
    let cuts = regex::Regex::new(r"\b(shorten|one_line|cut_middle|keep_ends)\(").unwrap();
    let mut checked = 0;
    for entry in
        ["sources", "clients"].iter().flat_map(|folder| ignore::Walk::new(source.join(folder))).flatten()
    {
        let name = entry.path().strip_prefix(&source).unwrap().to_string_lossy().replace('\\', "/");
        let Ok(code) = std::fs::read_to_string(entry.path()) else { continue };
        for asked in asks.captures_iter(&code) {
            assert!(MAY_USE.contains(&&asked[1]), "{name} uses {}", &asked[0]);
        }
        assert_eq!(decides.find(&code).or(cuts.find(&code)).map(|found| found.as_str()), None, "in {name}");
        checked += 1;
    }
    assert!(checked > 50, "only {checked} files were found");
}
