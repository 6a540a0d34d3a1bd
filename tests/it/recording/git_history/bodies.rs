//! Commits' bodies, and the branches that imported commits were made on.

use super::*;

#[test]
fn a_body_is_masked_found_shown_and_forgotten() {
    let app = Repository::new();
    app.home.settings(json!({"exclude": {"paths": ["~/code/app/private"]}}));
    app.explain(
        "Retry",
        "The gateway drops idle sockets.\npassword=hunter2hunter2\n\nSigned-off-by: Quentin <q@x.example>",
    );
    app.explain("Sums", "Checked against private/payroll.csv");
    app.explain("Long", &"word ".repeat(9000));
    app.import();

    assert!(app.home.files_holding("hunter2").is_empty());
    assert_eq!(app.stored("Sums")["metadata"]["body"], Value::Null);
    assert!(app.stored("Long")["metadata"]["body"].as_str().unwrap().len() <= 8192);
    assert_eq!(app.home.json(&["recall", "why idle sockets"])["events"][0]["text"], "Retry");
    assert_eq!(app.home.json(&["recall", "quentin"])["events"], json!([]));
    assert_eq!(app.home.json(&["search", "quentin"])["events"][0]["text"], "Retry");
    let hash = app.stored("Retry")["metadata"]["head"].as_str().unwrap()[..7].to_owned();
    assert!(app.home.run(&["search", "gateway"]).contains(&hash));
    assert!(app.home.run(&["show", &hash]).contains("The gateway drops idle sockets."));

    app.home.run(&["forget", "--query", "gateway", "--yes"]);
    app.import();
    assert_eq!(app.home.json(&["search", "retry"])["events"], json!([]));
}

#[test]
fn an_amended_body_replaces_the_stored_one() {
    let app = Repository::new();
    let _daemon = app.watch();
    app.explain("Retry", "First thoughts");
    app.await_commits(&["Retry"]);
    for body in ["Second thoughts", ""] {
        app.home.git(&app.root, &["commit", "--amend", "--allow-empty", "-m", "Retry", "-m", body]);
        eventually(body, || {
            (app.stored("Retry")["metadata"]["body"].as_str().unwrap_or_default() == body).then_some(())
        });
    }
}

#[test]
fn an_import_names_merged_branches_and_completes_what_was_stored_without() {
    let app = Repository::new();
    let work_on = |branch: &str, base: &str| {
        app.git(&[&format!("checkout -b {branch} {base}")]);
        app.explain(branch, "Reasons");
    };
    let merge = |into: &str, branch: &str, subject: &str| {
        app.git(&[&format!("checkout {into}")]);
        app.home.git(&app.root, &["merge", "--no-ff", branch, "-m", subject]);
    };
    work_on("sam/base", "main");
    work_on("stacked", "sam/base");
    work_on("kept", "main");
    work_on("forward", "main");
    merge("main", "sam/base", "Merge pull request #1 from acme/sam/base");
    app.explain("main", "Reasons");
    merge("main", "stacked", "Merge branch 'stacked'");
    merge("main", "kept", "Ship it");
    merge("forward", "main", "Merge branch 'main' into forward");
    app.git(&["checkout main", "merge --ff-only forward", "branch -d sam/base stacked forward"]);
    work_on("open", "main");
    std::fs::remove_dir_all(app.root.join(".git/logs")).unwrap();
    let check = || {
        app.import();
        for branch in ["sam/base", "stacked", "kept", "forward", "main", "open"] {
            let commit = app.stored(branch);
            assert_eq!([&commit["branch"], &commit["metadata"]["body"]], [branch, "Reasons"]);
        }
    };
    check();

    let mut as_version_3 = app.commits();
    for commit in &mut as_version_3 {
        commit["branch"] = json!("main");
        commit["metadata"].as_object_mut().unwrap().remove("body");
    }
    std::fs::remove_dir_all(app.home.data_dir().join("events")).unwrap();
    app.home.store(as_version_3);
    check();
}

#[test]
fn a_commit_that_forget_met_without_its_body_is_given_none_by_an_import_or_a_rebase() {
    let app = Repository::new();
    app.explain("Retry", "For the zebra customer");
    app.explain("Bill the zebra", "Monthly");
    app.import();
    let mut as_version_3 = app.commits();
    for commit in &mut as_version_3 {
        commit["metadata"].as_object_mut().unwrap().remove("body");
    }
    std::fs::remove_dir_all(app.home.data_dir().join("events")).unwrap();
    app.home.store(as_version_3);
    app.home.run(&["forget", "--query", "zebra", "--yes"]);
    app.explain("Later", "New reasons");
    app.import();
    assert_eq!(app.stored("Retry")["metadata"]["body"], Value::Null);
    assert_eq!(app.stored("Later")["metadata"]["body"], "New reasons");
    assert_eq!(app.home.json(&["search", "zebra"])["events"], json!([]));

    let _daemon = app.watch();
    let before = app.stored("Retry")["metadata"]["head"].clone();
    app.git(&["branch base HEAD~3", "checkout -q base"]);
    app.commit("Base");
    app.git(&["rebase -q base main"]);
    eventually("the rebase", || (app.stored("Retry")["metadata"]["head"] != before).then_some(()));
    assert_eq!(app.home.files_holding("zebra customer"), [] as [PathBuf; 0]);
}
