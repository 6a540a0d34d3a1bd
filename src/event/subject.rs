//! How much a commit's subject tells a teammate.

/// Conventional types that change nothing for a user.
const MINOR_TYPES: [&str; 8] = ["build", "chore", "ci", "doc", "docs", "style", "test", "tests"];
const MINOR_WORDS: [&str; 9] =
    ["comment", "comments", "feedback", "fmt", "formatting", "gofmt", "lint", "rebase", "typo"];
/// A subject that has no other words says nothing.
const FILLER_WORDS: [&str; 8] = ["again", "fixup", "more", "oops", "squash", "temp", "tmp", "wip"];

#[derive(Debug, PartialEq)]
pub enum Subject<'a> {
    Change,
    /// It follows up on another: tests, documents, style, or an answer to a review.
    Minor,
    /// A merged pull request, by its number.
    PullRequest(&'a str),
    /// It names a change, and says that it is unfinished, as in `WIP: lexer`.
    Unfinished,
    /// Git wrote it, or it says only that the work is unfinished.
    Empty,
}

impl<'a> Subject<'a> {
    pub fn of(subject: &'a str) -> Self {
        if let Some(rest) = subject.strip_prefix("Merge pull request ") {
            return Self::PullRequest(rest.split(' ').next().unwrap_or(rest));
        }
        let subject = subject.to_lowercase();
        let words = subject.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let is_merge = subject.strip_prefix("merge ").is_some_and(|rest| {
            let first = rest.split(' ').next().unwrap_or(rest);
            first.contains('/') || matches!(first, "branch" | "remote-tracking" | "main" | "master")
        });
        if is_merge
            || words.clone().all(|word| FILLER_WORDS.contains(&word))
            || ["fixup! ", "squash! ", "amend! "].iter().any(|start| subject.starts_with(start))
        {
            return Self::Empty;
        }
        let has_word = |word: &str| words.clone().any(|own| own == word);
        if words.clone().next() == Some("wip") || words.clone().next_back() == Some("wip") {
            return Self::Unfinished;
        }
        let conventional_type = subject.split_once(':').and_then(|(start, _)| start.split('(').next());
        let is_minor = conventional_type.is_some_and(|name| MINOR_TYPES.contains(&name))
            || has_word("address") && has_word("review")
            || (has_word("fix") || has_word("address")) && MINOR_WORDS.into_iter().any(has_word);
        if is_minor { Self::Minor } else { Self::Change }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subjects_are_told_apart() {
        for (subject, expected) in [
            ("Merge adjacent tokens into one", Subject::Change),
            ("Add comments to posts", Subject::Change),
            ("Merge origin/main into topic", Subject::Empty),
            ("fixup! Lex raw strings", Subject::Empty),
            ("Merge pull request #12 from acme/raw", Subject::PullRequest("#12")),
            ("More WIP (2)", Subject::Empty),
            ("[WIP] Lex raw strings", Subject::Unfinished),
            ("Wipe the temp folder", Subject::Change),
            ("docs(lexer): explain hashes", Subject::Minor),
            ("Address review: name the constant", Subject::Minor),
        ] {
            assert_eq!(Subject::of(subject), expected, "{subject}");
        }
    }
}
