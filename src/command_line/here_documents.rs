//! Here-documents are data, such as a file's content or a commit message that mentions `make test`.
//!
//! `<<` may also be a shift or a part of a quoted text, and a here-document may itself stand in quotes, as in
//! `bash -c "cat <<EOF …"`. So `<<WORD` opens one wherever a later row closes it. Without such a row the text was cut
//! short, and it opens one only outside quotes and arithmetic.

use std::collections::VecDeque;

use foldhash::HashMap;

/// The line without the bodies of its here-documents, and of PowerShell's here-strings. The closing words stay, so
/// that what is left reads as the same commands.
pub fn without_here_documents(line: &str) -> String {
    take_apart(line, true).0
}

/// The same without the closing words, which are no commands.
pub(super) fn only_commands(line: &str) -> String {
    take_apart(line, false).0
}

/// The body of each here-document, after the commands up to the end of the row that opens it.
pub(super) fn bodies(line: &str) -> Vec<(String, String)> {
    let (commands, bodies) = take_apart(line, true);
    bodies.into_iter().map(|(end, body)| (commands[..end].to_owned(), body)).collect()
}

/// The commands; and each body, with where in them the row that opens it ends.
fn take_apart(line: &str, keeps_closing_words: bool) -> (String, Vec<(usize, String)>) {
    if !line.contains("<<") && !line.contains('@') {
        return (line.to_owned(), Vec::new());
    }
    let rows = || line.split_inclusive('\n').enumerate();
    let last_row_of: HashMap<_, _> = rows().map(|(number, row)| (closing_word(row), number)).collect();
    let mut kept = String::new();
    let mut bodies = Vec::<(usize, String)>::new();
    let mut awaited = VecDeque::new();
    let mut quote = None;
    for (number, mut row) in rows() {
        if let Some(&word) = awaited.front() {
            if closing_word(row) != word {
                let current = bodies.len() - awaited.len();
                bodies[current].1.push_str(row);
                continue;
            }
            awaited.pop_front();
            if !keeps_closing_words && !is_here_string_end(word) {
                row = &row.trim_start()[word.len()..];
            }
        }
        kept.push_str(row);
        let is_closed = |word| last_row_of.get(word).is_some_and(|&last| last > number);
        for (at, c) in row.char_indices() {
            if let Some(word) = opened_at(row, at)
                && (is_closed(word) || quote.is_none() && !row[..at].contains("(("))
            {
                awaited.push_back(word);
                bodies.push((kept.len(), String::new()));
            }
            if quote == Some(c) {
                quote = None;
            } else if quote.is_none() && matches!(c, '\'' | '"') {
                quote = Some(c);
            }
        }
    }
    (kept, bodies)
}

/// The word that will close the here-document which opens at this place.
fn opened_at(row: &str, at: usize) -> Option<&str> {
    if let Some(rest) = row[at..].strip_prefix('@') {
        let begins_word = at == 0 || row[..at].ends_with([' ', '=', '(']);
        return match rest.trim_end() {
            "'" if begins_word => Some("'@"),
            "\"" if begins_word => Some("\"@"),
            _ => None,
        };
    }
    let rest = row[at..].strip_prefix("<<")?;
    // `<<<` gives a word, and has no body.
    if row[..at].ends_with('<') {
        return None;
    }
    let rest = rest.strip_prefix('-').unwrap_or(rest).trim_start_matches([' ', '\t', '\\']);
    let word = match rest.strip_prefix(['\'', '"']) {
        Some(quoted) => quoted.trim_start_matches(['\'', '"', '\\']).split(['\'', '"', '\\', '\n']).next()?,
        None => rest.split(|c: char| c.is_whitespace() || ";|&<>()'\"".contains(c)).next()?,
    };
    Some(word.trim()).filter(|word| !word.is_empty())
}

/// The word that a row would close. What ends a substitution or a quoted script may follow it.
fn closing_word(row: &str) -> &str {
    match row.get(..2) {
        Some(end) if is_here_string_end(end) => end,
        _ => row.trim_start_matches('\t').split([')', '\'', '"']).next().unwrap_or_default().trim_end(),
    }
}

fn is_here_string_end(word: &str) -> bool {
    matches!(word, "'@" | "\"@")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_bodies_go() {
        for line in [
            "cat > a.csv <<EOF\nBODY\nEOF\npytest",
            "cat <<'END OF TEXT' | tee a\r\nBODY\nEND OF TEXT\r\nmake",
            "cat <<-\\_E.1\nBODY\n\t_E.1\nmake",
            "diff /dev/fd/3 3<<A - << \"B\"\nBODY\nA\nBODY\nB\nmake",
            "git commit -m \"$(cat <<'EOF'\nBODY\nEOF\n)\" && git push",
            "bash -lc \"cat > a <<\\\"EOF\\\"\nBODY\nEOF\" && make",
            "cat > cut-short <<EOF\nBODY\n",
            "@'\nBODY\n'@ | Set-Content a\nmake",
            "cat <<< word\nmake\nword",
            "echo $((1 << n))\nmake",
            "python -c '\nprint(1 << n)\n'\nmake",
        ] {
            let expected = line.replace("BODY\n", "");
            let line = line.replace("BODY\n", "it's <<X \"\n  EOF\n\nEOF2\n");
            assert_eq!(without_here_documents(&line), expected);
            assert_eq!(without_here_documents(&expected), expected);
        }
    }
}
