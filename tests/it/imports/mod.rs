//! `import`, on files shaped like each program's own.

mod activitywatch;
mod atuin;
mod transcripts;

use crate::support::Sandbox;

#[test]
fn git_brings_one_s_own_old_commits_from_a_folder_of_repositories_once() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("code/parser");
    sandbox.repository("code/team/site");
    let commit = ["commit", "-q", "--allow-empty", "-m"];
    sandbox.git(&root, &[&commit[..], &["Theirs", "--author", "Other <other@example.com>"]].concat());
    let mut old = sandbox.command("git");
    old.current_dir(&root).args(commit).arg("Long ago");
    Sandbox::stdout(
        old.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2019-05-01T10:00:00Z"))),
    );

    assert_eq!(sandbox.run(&["import", "git", "code/parser"]), "Imported 2 new commits; 0 unreadable.\n");
    assert_eq!(sandbox.run(&["import", "git", "code"]), "Imported 1 new commit; 0 unreadable.\n");
    assert_eq!(sandbox.run(&["import", "git", "code"]), "Imported 0 new commits; 0 unreadable.\n");
    assert_eq!([&sandbox.events()[0]["text"], &sandbox.events()[0]["project"]], ["Long ago", "parser"]);
}

#[test]
fn a_wrong_path_or_a_pause_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/todo.txt", "Nothing that any importer knows, and long enough for a header.\n");
    for (kind, in_folder, in_file) in [
        ("git", "found no Git repository", "found no Git repository"),
        ("activitywatch", "there is no export", "as an ActivityWatch export"),
        ("atuin", "there is no history.db", "as Atuin's history.db"),
        ("claude-code", "found no claude-code transcript", "found no claude-code transcript"),
        ("codex", "found no codex transcript", "found no codex transcript"),
    ] {
        for (path, cause) in [("notes", in_folder), ("notes/todo.txt", in_file), ("missing", "cannot read")] {
            let error = sandbox.fail(&["import", kind, path]);
            assert!(error.contains(cause), "{error}");
        }
    }
    sandbox.repository("parser");
    sandbox.run(&["pause"]);
    assert!(sandbox.fail(&["import", "git", "parser"]).contains("office-recorder unpause"));
}

#[test]
fn many_commits_keep_their_files_and_have_the_same_ids_for_a_clone_with_other_authors() {
    let sandbox = Sandbox::new();
    let root = sandbox.repository("code/parser");
    for number in 0..23 {
        sandbox.commit(&root, &format!("file{number}"), &format!("file{number}"));
    }
    assert_eq!(sandbox.run(&["import", "git", "code"]), "Imported 24 new commits; 0 unreadable.\n");
    let commits = sandbox.events_of("git_commit");
    assert!(
        commits[1..].iter().all(|commit| commit["metadata"]["files"][0] == commit["text"]),
        "{commits:?}"
    );

    // With another's commit in the chain, Git itself must be asked for the first one, which is a part of each id.
    sandbox.git(
        &root,
        &["commit", "-q", "--allow-empty", "-m", "Theirs", "--author", "Other <other@example.com>"],
    );
    sandbox.git(&sandbox.home, &["clone", "-q", "code/parser", "clone"]);
    sandbox.run(&["import", "git", "clone", "--data-dir", "elsewhere"]);
    let listed = |data: &str| {
        let answer = sandbox.json(&["recent", "--type", "git_commit", "--data-dir", data]);
        Vec::from_iter(answer["events"].as_array().unwrap().iter().map(|commit| commit["id"].clone()))
    };
    assert_eq!(listed("elsewhere"), listed(sandbox.data_dir().to_str().unwrap()));
}
