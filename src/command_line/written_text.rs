//! Takes out of a command line the text that it writes into files, as in `echo TEXT > file`, and tells which
//! files it fills from here-documents.
//!
//! In a line that writes any file, all that is printed counts as written, since `{ echo a; echo b; } > file` is too.

use itertools::Itertools;

use super::substitutions::is_in_place;
use super::{here_documents, literal_path, program_name, split, without_here_documents};

const LEFT_OUT: &str = "…";
const PRINTERS: [&str; 4] = ["echo", "printf", "print", "write-output"];
/// These write what they are piped, or in PowerShell their operand after the path.
const WRITERS: [&str; 7] = ["tee", "sponge", "dd", "out-file", "set-content", "add-content", "new-item"];
const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "pwsh", "powershell"];
const MOST_NESTING: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum ShellToken {
    Word,
    Space,
    Redirection,
    /// It ends a simple command.
    Separator,
}

/// What is left reads as the same commands.
pub fn without_written_text(line: &str) -> String {
    remove(&without_here_documents(line), MOST_NESTING)
}

/// The files that a line fills from here-documents with `cat` or `tee`, each with its text. A path is relative to the
/// folder in which the line starts. One that the shell would have to work out is passed over.
pub fn written_files(line: &str) -> Vec<(String, String)> {
    let written = |(commands, body): (String, String)| {
        let path = literal_path(&file_filled_by(commands.lines().last()?)?, &split(&commands))?;
        (!path.starts_with("/dev/")).then_some((path, body))
    };
    here_documents::bodies(line).into_iter().filter_map(written).collect()
}

/// The file into which a row copies its here-document: `cat > FILE <<EOF`, `cat <<EOF | tee -a FILE` and the like.
fn file_filled_by(row: &str) -> Option<String> {
    let solid = Vec::from_iter(tokens(row).into_iter().filter(|(token, _)| *token != ShellToken::Space));
    let mut pipelines = solid.split(|&(token, text)| token == ShellToken::Separator && text != "|");
    let pipeline = pipelines
        .find(|it| it.iter().any(|&(token, text)| token == ShellToken::Redirection && text == "<<"))?;
    let is_copying = |command: &[(ShellToken, &str)]| {
        matches!(command.iter().find(|(_, word)| *word != "sudo"), Some((_, "cat" | "tee")))
    };
    if !pipeline.split(|(_, text)| *text == "|").all(is_copying) {
        return None;
    }
    let target = pipeline.windows(2).find(|pair| {
        matches!(pair[0].1, ">" | ">>" | ">|" | "tee" | "-a")
            && pair[1].0 == ShellToken::Word
            && pair[1].1 != "-a"
    })?;
    Some(unquoted(target[1].1).unwrap_or(target[1].1).to_owned())
}

fn remove(line: &str, depth_left: usize) -> String {
    let tokens = tokens(line);
    let solid = tokens.iter().filter(|(token, _)| *token != ShellToken::Space);
    let writes_file = solid.tuple_windows().any(|(&(token, text), &(_, target))| {
        let is_file = !target.starts_with("/dev/") && !matches!(target, "$null" | "nul");
        token == ShellToken::Redirection && text.ends_with(['>', '|']) && is_file
            || WRITERS.contains(&text.to_lowercase().as_str())
    });
    let mut kept = String::new();
    // The words of the simple command so far, and the token before this one.
    let mut words: Vec<String> = Vec::new();
    let mut before = (ShellToken::Separator, "");
    for &(token, text) in &tokens {
        let is_target = before.0 == ShellToken::Redirection;
        let is_data = if is_target { before.1 == "<<<" } else { is_written(text, &words, writes_file) };
        match token {
            ShellToken::Word if is_data && kept.trim_end().ends_with(LEFT_OUT) => {
                kept.truncate(kept.trim_end().len())
            }
            ShellToken::Word if is_data => kept.push_str(LEFT_OUT),
            // It may be a script for a shell.
            ShellToken::Word if depth_left > 0 && unquoted(text).is_some() && words.len() > 1 => {
                let (quote, inner) = (&text[..1], unquoted(text).unwrap_or_default());
                kept.extend([quote, &remove(inner, depth_left - 1), quote]);
            }
            _ => kept.push_str(text),
        }
        match token {
            ShellToken::Space => continue,
            ShellToken::Word if !is_target => {
                words.push(if text.starts_with('-') { text.to_lowercase() } else { program_name(text) })
            }
            ShellToken::Separator => words.clear(),
            _ => {}
        }
        before = (token, text);
    }
    kept
}

/// Whether a word is text for a file, given the words before it in its command.
fn is_written(word: &str, before: &[String], writes_file: bool) -> bool {
    let has = |names: &[&str]| before.iter().any(|earlier| names.contains(&earlier.as_str()));
    let last = before.last().map_or("", String::as_str);
    let is_quoted = word.starts_with(['\'', '"']) || word.starts_with("$'");
    let is_edit_script = has(&["sed", "perl"])
        && before.iter().any(|it| is_in_place(it))
        && (is_quoted || word.starts_with("s/"));
    let is_writing_script = matches!(last, "-c" | "-e" | "--eval")
        && !has(&SHELLS)
        && (word.to_lowercase().contains("write") || writes_file && word.contains("print"));
    let is_value = has(&WRITERS[3..]) && is_quoted && !WRITERS.contains(&last) && !last.ends_with("path");
    // In PowerShell a string by itself is printed.
    let is_printed = has(&PRINTERS) || before.is_empty() && is_quoted && !word.contains(['/', '\\']);
    is_edit_script
        || is_writing_script
        || has(&["apply_patch"])
        || writes_file && (is_printed || is_value || last == "-value")
}

fn unquoted(word: &str) -> Option<&str> {
    ['\'', '"'].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote))
}

/// The pieces of a line, which together are the line.
fn tokens(line: &str) -> Vec<(ShellToken, &str)> {
    let mut tokens = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let run_of = |signs: &str| rest.find(|c| !signs.contains(c)).unwrap_or(rest.len());
        let (token, length) = match first {
            ' ' | '\t' | '\r' => (ShellToken::Space, 1),
            '\\' if rest.starts_with("\\\n") => (ShellToken::Space, 2),
            '<' | '>' => (ShellToken::Redirection, run_of("<>&|")),
            ';' | '&' | '|' | '\n' | '(' | ')' => (ShellToken::Separator, 1),
            _ => (ShellToken::Word, word_length(rest)),
        };
        tokens.push((token, &rest[..length]));
        rest = &rest[length..];
    }
    tokens
}

fn word_length(text: &str) -> usize {
    let mut closing: Option<&str> = None;
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        at += match closing {
            Some(quote) if rest.starts_with(quote) => {
                closing = None;
                quote.len()
            }
            // Inside a quoted script, a quote has a backslash before it.
            None if let Some(quote) =
                ["'", "\"", "\\\""].into_iter().find(|quote| rest.starts_with(quote)) =>
            {
                closing = Some(quote);
                quote.len()
            }
            None if " \t\r\n<>;&|()".contains(c) => break,
            _ if c == '\\' && closing != Some("'") => rest.chars().take(2).map(char::len_utf8).sum(),
            _ => c.len_utf8(),
        };
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_goes_into_a_file_is_left_out() {
        for (line, kept) in [
            ("echo 'a;b' c > a.csv && pytest", "echo … > a.csv && pytest"),
            ("printf '%s\\n' \"a\nb\" >>a.csv; make", "printf … >>a.csv; make"),
            ("echo a b | sudo tee -a /etc/x", "echo … | sudo tee -a /etc/x"),
            ("{ echo a; echo b; } > x", "{ echo …; echo …; } > x"),
            ("cat > x <<< 'a b'", "cat > x <<< …"),
            ("bash -lc \"echo \\\"a;b\\\" > x && make\"", "bash -lc \"echo … > x && make\""),
            ("python - <<EOF\nopen('x', 'w').write('a')\nEOF", "python - <<EOF\nEOF"),
            ("python3 -c \"open('x','w').write('a')\"; make", "python3 -c …; make"),
            ("node -e 'fs.writeFileSync(\"x\", \"a\")'", "node -e …"),
            ("sed -i 's/a/b/' x && make", "sed -i … x && make"),
            (
                "Set-Content -Path 'x' -Value a; Add-Content x 'b'",
                "Set-Content -Path 'x' -Value …; Add-Content x …",
            ),
            ("'a,b' | Out-File x", "… | Out-File x"),
        ] {
            assert_eq!(without_written_text(line), kept);
        }
    }

    #[test]
    fn a_here_document_that_is_copied_into_a_file_is_that_files_text() {
        for (opening, path) in [
            ("cat > a.rs <<'EOF'", Some("a.rs")),
            ("mkdir -p x && cat <<-EOF >> \"x/a b.rs\"", Some("x/a b.rs")),
            ("cd /src\ncd lib; cat <<EOF | sudo tee -a a.rs >/dev/null", Some("/src/lib/a.rs")),
            ("cd lib && tee /a.rs <<EOF", Some("/a.rs")),
            ("cat > $OUT/a.rs <<EOF", None),
            ("python3 - > a.rs <<EOF", None),
            ("cat <<EOF | sort > a.rs", None),
            ("make > log; git commit -m \"$(cat <<EOF", None),
        ] {
            let expected = Vec::from_iter(path.map(|path| (path.to_owned(), "one\ntwo\n".to_owned())));
            assert_eq!(written_files(&format!("{opening}\none\ntwo\nEOF\ncd z")), expected, "{opening}");
        }
    }

    #[test]
    fn other_lines_stay_as_they_are() {
        for line in [
            "pytest -k 'a or b' 2>&1 >/dev/null; echo \"exit $?\"",
            "cargo test > log 2>&1",
            "python -c 'import app'",
            "sed -n '1,5p' x",
            "echo 'never closed \\",
            "make é \\",
        ] {
            assert_eq!(without_written_text(line), line);
        }
    }
}
