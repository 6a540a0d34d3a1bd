//! The three documents of one Friday, read on the Monday after.

use office_recorder::report::diary::Diary;
use office_recorder::report::standup::Standup;
use serde_json::json;

use super::story::Story;

fn friday() -> Story {
    let mut story = Story::on_friday();
    story.git("checkout -qb PAR-41-raw-strings").home.commit(&story.checkout, "lex.rs", "Lex raw strings");
    story.home.write("code/parser/errors.rs", "");
    story.branch = "PAR-41-raw-strings";
    story
        .edit(&["lex.rs", "token.rs", "lex.rs"], 900)
        .command("cargo test lex", 101)
        .edit(&["lex.rs"], 200)
        .command("cargo test lex", 0);
    story
        .commit("Lex raw strings")
        .note("decision", "Count hashes in a u8: more than 255 is an error")
        .note("done", "Added raw strings to the lexer");

    let parser = std::mem::replace(&mut story.checkout, story.home.path("code/site"));
    (story.project, story.branch) = ("site", "main");
    story
        .wait(70)
        .edit(&["pricing.md"], 400)
        .commit("Update the pricing page")
        .commit("fixup! Update the pricing page");
    story.add("presence", "away", json!({"metadata": {"reason": "locked"}}));

    (story.checkout, story.project, story.branch) = (parser, "parser", "PAR-41-raw-strings");
    story.wait(50).edit(&["errors.rs", "lex.rs"], 1000).checkpoint(
        "Raw strings lex; their errors point at the wrong column",
        "Carry the opening offset into LexError",
    );
    story.turn(
        "Why is the column off by the number of hashes?",
        Some("The span starts after the opening quote. I added a failing test, unterminated_raw."),
    );
    story.command("cargo test unterminated_raw", 101).edit(&["errors.rs"], 20);
    story
}

#[test]
fn brief_diary_and_standup_read_well() {
    let story = friday();
    insta::assert_snapshot!("brief", story.read_on_monday(super::story::at_start));
    insta::assert_snapshot!("diary", story.report_on_monday::<Diary>());
    insta::assert_snapshot!("standup", story.report_on_monday::<Standup>());
}
