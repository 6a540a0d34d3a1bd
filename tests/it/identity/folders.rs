//! Folders without Git, and folders that are gone.

use serde_json::json;

use super::{checkpoint, clone, delete, import_turn, import_turn_on, import_turn_with_origin, next_step};
use crate::support::{Sandbox, event};

#[test]
fn a_folder_directly_under_a_root_is_a_project_unless_it_holds_a_repository() {
    let home = Sandbox::new();
    home.settings(json!({"watchRoots": ["~/code"]}));
    home.repository("code/clients/acme/api");
    for folder in ["code/thesis/chapters", "code/.cache", "elsewhere"] {
        home.write(&format!("{folder}/file"), "");
    }
    assert_eq!(checkpoint(&home, "code/thesis/chapters", "Write chapter two"), "thesis");
    assert_eq!(next_step(&home, "code/thesis").as_deref(), Some("Write chapter two"));
    for folder in ["code", "code/clients", "code/.cache", "elsewhere"] {
        assert_eq!(checkpoint(&home, folder, "Tidy up"), "(none)", "{folder}");
    }

    home.repository("code/thesis");
    assert_eq!(next_step(&home, "code/thesis").as_deref(), Some("Write chapter two"));
}

#[cfg(unix)]
#[test]
fn a_renamed_plain_folder_keeps_its_checkpoint() {
    let home = Sandbox::new();
    home.settings(json!({"watchRoots": ["~/code"]}));
    home.write("code/draft/file", "");
    checkpoint(&home, "code/draft", "Find a title");
    super::rename(&home, "code/draft", "code/novel");
    assert_eq!(next_step(&home, "code/novel").as_deref(), Some("Find a title"));
}

/// Wine keeps no creation times, so this is the part of following a folder that it can check.
#[test]
fn a_folder_keeps_its_inode_when_it_is_renamed() {
    let home = Sandbox::new();
    let inode = |name| office_recorder::fs::inode(&home.path(name)).unwrap();
    home.write("draft/file", "");
    let before = inode("draft");
    super::rename(&home, "draft", "novel");
    home.write("draft/file", "");
    assert_eq!(inode("novel"), before);
    assert_ne!(inode("draft"), before);
}

#[test]
fn a_plain_folder_that_was_listed_without_its_inode_is_followed_once_it_has_been_seen() {
    let home = Sandbox::new();
    home.settings(json!({"watchRoots": ["~/code"]}));
    home.write("code/draft/file", "");
    checkpoint(&home, "code/draft", "Find a title");
    let file = home.data_dir().join("state/repositories.json");
    let list = std::fs::read_to_string(&file).unwrap();
    let of_old = regex::Regex::new(r#""inode":\s*\d+"#).unwrap().replace(&list, r#""inode":0"#);
    assert_ne!(of_old, list);
    std::fs::write(&file, &*of_old).unwrap();
    checkpoint(&home, "code/draft", "Write the end");
    super::rename(&home, "code/draft", "code/novel");
    assert_eq!(next_step(&home, "code/novel").as_deref(), Some("Write the end"));
}

#[test]
fn a_note_makes_a_root_without_git_a_project() {
    let home = Sandbox::new();
    home.settings(json!({"watchRoots": ["~/thesis"]}));
    home.write("thesis/main.tex", "");
    assert_eq!(checkpoint(&home, "thesis", "Write chapter two"), "thesis");
    assert_eq!(next_step(&home, "thesis").as_deref(), Some("Write chapter two"));
}

#[test]
fn a_turn_whose_folder_is_gone_gets_the_project_that_it_had_else_its_name() {
    let home = Sandbox::new();
    let parser = home.repository("code/parser");
    home.git(&parser, &["worktree", "add", "-q", "../parser-fix"]);
    checkpoint(&home, "code/parser-fix", "Fix it");
    home.repository("code/app");
    checkpoint(&home, "code/app", "Ship it");
    delete(&home, "code/parser-fix");
    delete(&home, "code/app");

    for (folder, project) in [
        ("code/parser-fix/src", "parser"),
        ("code/parser/removed", "parser"),
        ("code/app/src", "app"),
        ("old/shop", "shop"),
        ("old/parser", "old/parser"),
    ] {
        assert_eq!(import_turn(&home, folder, &format!("Work in {folder}")).as_deref(), Some(project));
    }
    home.repository("code/shop");
    assert_eq!(checkpoint(&home, "code/shop", "Begin"), "code/shop");
    assert_eq!(import_turn(&home, "old/shop", "More work").as_deref(), Some("shop"));
}

#[test]
fn a_folder_that_only_groups_others_gives_each_its_own_project() {
    let home = Sandbox::new();
    home.settings(json!({"watchRoots": ["~/code"]}));
    let files = [
        ("clients/README.md", "clients"),
        ("clients/acme/offer.txt", "acme"),
        ("kunden/.DS_Store", "kunden"),
        ("kunden/globex/2026/offer.txt", "globex"),
        ("kunden/initech/offer.txt", "initech"),
        ("thesis/main.tex", "thesis"),
        ("thesis/one/text.tex", "thesis"),
        ("thesis/two/text.tex", "thesis"),
        ("tool/src/main.c", "tool"),
        ("tool/vendor/zlib.c", "tool"),
    ];
    let paths = files.map(|(file, _)| home.write(&format!("code/{file}"), ""));
    for (file, project) in files {
        let folder = format!("code/{}", file.rsplit_once('/').unwrap().0);
        assert_eq!(checkpoint(&home, &folder, "Go on"), project, "{file}");
    }

    let saved = json!({"project": "clients", "path": paths[1]});
    home.store([event("2026-09-07T09:00:00Z", "files", "file_change", saved)]);
    assert_eq!(home.run(&["reclassify"]), "clients → acme: 1 event\nReclassified 1 event.\n");

    // Just after an upgrade, nothing has been recorded under the inner folder's own name.
    let saved = json!({"project": "clients", "path": home.write("code/clients/hooli/offer.txt", "")});
    home.store([event("2026-09-08T09:00:00Z", "files", "file_change", saved)]);
    assert_eq!(home.run(&["reclassify"]), "clients → hooli: 1 event\nReclassified 1 event.\n");
}

#[test]
fn containers_that_had_one_folder_are_told_apart_by_their_origins() {
    let home = Sandbox::new();
    home.repository("server/shop");
    clone(&home, "server/shop", "shop", Some("git@example.com:initech/shop.git"));
    checkpoint(&home, "shop", "Begin");
    for (number, (origin, project)) in [
        ("https://me:hunter2@example.com/acme/api.git", "app"),
        ("https://example.com/globex/api.git", "workspaces/app"),
        ("git@example.com:acme/api", "app"),
        ("globex/api", "workspaces/app"),
        ("https://example.com/initech/shop", "shop"),
    ]
    .into_iter()
    .enumerate()
    {
        let filed = import_turn_with_origin(&home, "workspaces/app", origin, &format!("Task {number}"));
        assert_eq!(filed.as_deref(), Some(project), "{origin}");
    }
    let stored = format!("{:?} {}", home.events(), super::state_files(&home));
    assert!(!stored.contains("example.com"), "{stored}");

    clone(&home, "server/shop", "code/app", Some("example.com:acme/api"));
    assert_eq!(checkpoint(&home, "code/app", "Go on"), "app");
}

#[test]
fn what_a_lost_repository_kept_in_a_hidden_folder_is_its_own() {
    let home = Sandbox::new();
    for (number, (folder, project)) in [
        ("old/shop/.worktrees/1", "shop"),
        ("old/shop/.claude/worktrees/retry/src", "shop"),
        ("old/shop", "shop"),
        ("old/shop/.github", "shop"),
        (".codex/worktrees/04ef/lexer", "lexer"),
        ("Users/sam/.codex/worktrees/9b31/parser/.trees/2", "parser"),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(
            import_turn(&home, folder, &format!("Task {number}")).as_deref(),
            Some(project),
            "{folder}"
        );
    }

    home.run(&["forget", "--project", "shop", "--yes"]);
    assert_eq!(import_turn(&home, "old/shop/.worktrees/2", "Another task"), None);
}

#[test]
fn a_lost_repository_has_its_subfolders_and_a_lost_folder_of_projects_does_not() {
    let home = Sandbox::new();
    for (number, (folder, branch, project)) in [
        ("Users/sam", "dotfiles", "sam"),
        ("Users/sam/code", "HEAD", "code"),
        ("Users/sam/code/shop", "main", "shop"),
        ("Users/sam/code/shop/apps/web", "main", "shop"),
        ("Users/sam/code/shop/docs", "", "shop"),
        ("Users/sam/code/blog", "", "blog"),
        ("Users/sam/code/blog", "main", "blog"),
        ("Users/sam/code/blog/themes", "main", "blog"),
    ]
    .into_iter()
    .enumerate()
    {
        let filed = import_turn_on(&home, folder, branch, &format!("Task {number}"));
        assert_eq!(filed.as_deref(), Some(project), "{folder}");
    }
    for (folder, name) in
        [("old/lexer/src", "lexer"), ("old/lexer", "lexer"), ("old/lexer/vendor/zlib/src", "zlib")]
    {
        let filed = import_turn_with_origin(&home, folder, &format!("acme/{name}"), folder);
        assert_eq!(filed.as_deref(), Some(name), "{folder}");
    }
}

#[test]
fn a_forgotten_subfolder_stays_barred_when_the_repository_around_it_is_imported() {
    let home = Sandbox::new();
    assert_eq!(import_turn(&home, "old/shop/payroll", "Raise it").as_deref(), Some("payroll"));
    home.run(&["forget", "--project", "payroll", "--yes"]);
    assert_eq!(import_turn_on(&home, "old/shop", "main", "Begin").as_deref(), Some("shop"));
    assert_eq!(import_turn(&home, "old/shop/payroll", "Lower it"), None);
}
