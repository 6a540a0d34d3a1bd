//! Imports point one way.

use std::path::Path;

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
