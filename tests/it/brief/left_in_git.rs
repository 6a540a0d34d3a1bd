//! What is left in Git besides the checked-out branch: unpushed branches and open operations.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::story::Story;

fn story() -> Story {
    let mut story = Story::from(Timestamp::now() - SignedDuration::from_hours(1));
    story.home.commit(&story.checkout, "lex.rs", "Add the lexer");
    story.command("ls", 0);
    story
}

fn push(story: &Story) {
    story.git("config remote.origin.url ../nowhere").git("update-ref refs/remotes/origin/main main");
}

/// Makes a branch from `main` with one commit, and goes back.
fn leave(story: &Story, branch: &str) {
    story.git(&format!("checkout -qb {branch}")).home.commit(
        &story.checkout,
        branch,
        &format!("Begin {branch}"),
    );
    story.git("checkout -q main");
}

fn loose_ends(story: &Story) -> Value {
    story.home.json(&["resume"])["loose_ends"].clone()
}

#[test]
fn a_branch_that_was_never_pushed_is_a_loose_end_if_there_is_a_remote() {
    let story = story();
    leave(&story, "raw");
    assert_eq!(loose_ends(&story), json!([]));
    push(&story);
    assert_eq!(loose_ends(&story)[0]["unpushed"], 1);
    assert_eq!(story.brief()["git"]["unpushed_branches"], json!([{"branch": "raw", "commits": 1}]));
    let text = story.home.mcp().text("reclaim_context", json!({}));
    assert!(text.contains("\n- 1 unpushed commit on raw\n"), "{text}");

    story.git("worktree add -q ../parser-raw raw");
    let ends = loose_ends(&story);
    assert_eq!((ends.as_array().unwrap().len(), &ends[0]["branch"]), (1, &json!("raw")));
}

#[test]
fn a_branch_that_is_merged_pushed_stale_or_anothers_is_none() {
    let story = story();
    for branch in ["merged", "squashed", "picked", "pushed", "gone", "theirs", "stale"] {
        leave(&story, branch);
    }
    story.git("merge -q merged").git("merge -q --squash squashed").git("commit -qm Reworded");
    story.git("cherry-pick picked");
    story.home.write("code/parser/picked", "changed on the way");
    story.git("commit -qa --amend --no-edit").git("update-ref refs/remotes/origin/pushed pushed");
    story.git("config branch.gone.remote origin").git("config branch.gone.merge refs/heads/gone");
    story.git("checkout -q theirs").git("commit -q --amend --no-edit --author=Other<other@example.com>");
    story.git("checkout -q stale");
    let mut amend = story.home.command("git");
    amend.current_dir(&story.checkout).env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
    assert!(amend.args(["commit", "-q", "--amend", "--no-edit"]).status().unwrap().success());
    push(story.git("checkout -q main"));
    assert_eq!(loose_ends(&story), json!([]));
    leave(&story, "raw");
    assert_eq!(loose_ends(&story)[0]["unpushed_branches"], json!([{"branch": "raw", "commits": 1}]));
}

fn each_open_operation_is_told(story: &Story) {
    story.git("checkout -qb topic").home.commit(&story.checkout, "grammar.y", "Ours");
    story.git("checkout -q main").home.commit(&story.checkout, "grammar.y", "Theirs");
    story.home.commit(&story.checkout, "grammar.y", "Later");
    for (start, end) in [
        ("cherry-pick topic", "cherry-pick --abort"),
        ("revert --no-edit HEAD~1", "revert --abort"),
        ("merge topic", "merge --abort"),
        ("rebase topic", "rebase --abort"),
        ("bisect start", "bisect reset"),
    ] {
        story.home.command("git").current_dir(&story.checkout).args(start.split(' ')).output().unwrap();
        assert_eq!(story.brief()["git"]["operation"].as_str(), start.split(' ').next());
        assert_eq!(story.git(end).brief()["git"]["operation"], Value::Null);
    }
}

#[test]
fn an_open_operation_is_told() {
    each_open_operation_is_told(&story());
}

#[test]
#[ignore = "needs Git 2.46 or later"]
fn slow_the_same_is_told_with_a_reftable() {
    let story = story();
    std::fs::remove_dir_all(story.checkout.join(".git/logs")).unwrap();
    each_open_operation_is_told(story.git("refs migrate --ref-format=reftable"));
    push(&story);
    assert_eq!(loose_ends(&story)[0]["unpushed_branches"], json!([{"branch": "topic", "commits": 1}]));
}
