//! The plain texts that a command line replaces inside files, as in `sed -i 's/old/new/g' FILE`.

use super::split::may_spell;
use super::{SimpleCommand, literal_path, program_name, split};

/// One text that takes the place of another in one file.
pub struct Substitution {
    /// From the folder in which the line starts. `None` where `xargs`, `find` or the shell chooses the files.
    pub file: Option<String>,
    /// The old text, then the new.
    pub texts: [String; 2],
}

/// `failure` is the output of a line that failed. Then only those count that were done before another command failed.
pub fn substitutions(line: &str, failure: Option<&str>) -> Vec<Substitution> {
    const EDITORS: [&str; 3] = ["sed", "gsed", "perl"];
    if !may_spell(line, &EDITORS) {
        return Vec::new();
    }
    let is_editor = |word: &String| EDITORS.contains(&&*program_name(word));
    let commands = split(line);
    let mut found = Vec::new();
    for (place, command) in commands.iter().enumerate() {
        let Some(editor) = command.words.iter().position(is_editor) else { continue };
        let arguments = &command.words[editor + 1..];
        // Any other command might have ended the line without a word.
        let went_well = |command: &SimpleCommand, output: &str| {
            let program = &command.words[0];
            let complains = |word: &str| {
                word.strip_suffix(':').is_some_and(|it| program_name(it) == program_name(program))
            };
            (is_editor(program) || program == "cd") && !output.split_whitespace().any(complains)
        };
        let was_done = failure.is_none_or(|output| {
            place + 1 < commands.len() && commands[..=place].iter().all(|it| went_well(it, output))
        });
        if !was_done || !arguments.iter().any(|word| is_in_place(word)) {
            continue;
        }
        let is_file =
            |word: &&String| !word.is_empty() && !word.starts_with('-') && commands_in(word).next().is_none();
        let named = arguments.iter().filter(is_file).map(|word| literal_path(word, &commands[..place]));
        let mut files = Vec::from_iter(named);
        if files.is_empty() || files.iter().any(|file| file.as_ref().is_none_or(|file| file.contains('['))) {
            files = vec![None];
        }
        for texts in arguments.iter().flat_map(|script| commands_in(script)) {
            found.extend(files.iter().map(|file| Substitution { file: file.clone(), texts: texts.clone() }));
        }
    }
    found
}

/// Whether an option of `sed` or `perl` makes it change its files.
pub(super) fn is_in_place(option: &str) -> bool {
    ["-i", "-pi", "-ei", "-Ei", "-ri", "-0pi", "--in-place"].iter().any(|start| option.starts_with(start))
}

/// The two texts of each `s` command with which a script begins.
fn commands_in(mut script: &str) -> impl Iterator<Item = [String; 2]> {
    std::iter::from_fn(move || {
        let mut rest = script.trim_start().strip_prefix('s')?.chars();
        let delimiter = rest.next().filter(char::is_ascii_punctuation)?;
        let texts = [plain_text(&mut rest, delimiter)?, plain_text(&mut rest, delimiter)?];
        script = rest.as_str().split_once([';', '\n']).map_or("", |(_, next)| next);
        Some(texts)
    })
}

/// The text up to a delimiter, without escapes and word boundaries. Other signs of a pattern stay as they are, so
/// it is then found in no file.
fn plain_text(rest: &mut std::str::Chars, delimiter: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match rest.next()? {
            '\\' => text.extend(rest.next().filter(|sign| !matches!(sign, 'b' | '<' | '>'))),
            sign if sign == delimiter => return Some(text),
            sign => text.push(sign),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_replaced_in_place_counts() {
        for (line, replaced) in [
            (r"grep -rl a | xargs sed -i 's|a\.io/x|b.io/x|g'", &[["a.io/x", "b.io/x"]][..]),
            (
                r"sed -i '' -e 's/a\/b/c/; s/d/e/' -e 's#f#g#' src/a.rs",
                &[["a/b", "c"], ["d", "e"], ["f", "g"]],
            ),
            (r"find . -exec perl -pi -e 's/\bold\b/new/g' {} +", &[["old", "new"]]),
            ("sed 's/a/b/' x | head", &[]),
            ("sed -i 's/never closed' x", &[]),
        ] {
            let texts = Vec::from_iter(substitutions(line, None).into_iter().map(|it| it.texts));
            assert_eq!(texts, replaced, "{line}");
        }
    }

    #[test]
    fn in_a_line_that_failed_only_what_was_surely_done_counts() {
        for (line, output, done) in [
            ("cd src && sed -i s/a/b/ x && cargo test", "test result: FAILED. 1 passed; 1 failed", 1),
            ("sed -i s/a/b/ x; sed -i s/c/d/ y; pytest", "1 failed: test_sed, 3 passed: see above", 2),
            ("sed -i s/a/b/ x && pytest", "sed: can't read x: No such file or directory", 0),
            ("cd src && sed -i s/a/b/ x && pytest", "bash: cd: src: No such file or directory", 0),
            ("grep -q a x && sed -i s/a/b/ x && pytest", "", 0),
            ("sed -i s/a/b/ x", "", 0),
        ] {
            assert_eq!(substitutions(line, Some(output)).len(), done, "{line}");
        }
    }

    #[test]
    fn a_file_is_known_only_where_it_is_spelled_out() {
        for (line, files) in [
            ("cd src && sed -i '' -e s/a/b/ a.rs /b.rs", &[Some("src/a.rs"), Some("/b.rs")][..]),
            ("sed -i s/a/b/ a.rs *.txt", &[None]),
            ("cd $DIR; sed -i s/a/b/ a.rs", &[None]),
            ("find . -exec sed -i s/a/b/ {} +", &[None]),
            ("ls | xargs sed -i s/a/b/", &[None]),
        ] {
            let found = substitutions(line, None);
            assert_eq!(Vec::from_iter(found.iter().map(|it| it.file.as_deref())), files, "{line}");
        }
    }
}
