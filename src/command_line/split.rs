//! Splits a command line into simple commands, and those into words.

use std::iter::Peekable;
use std::str::Chars;

use super::here_documents::only_commands;

/// What joins a command to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Joint {
    And,
    Pipe,
    /// `;`, `||`, `&` or a new line: the line goes on whatever the command's status.
    Regardless,
}

pub struct SimpleCommand {
    /// Without quotes and redirections. There is at least one.
    pub words: Vec<String>,
    /// What follows it.
    pub joint: Joint,
}

pub fn split(line: &str) -> Vec<SimpleCommand> {
    let line = only_commands(line).replace("\r\n", "\n");
    let mut splitter = Splitter::default();
    let mut rest = line.chars().peekable();
    while let Some(c) = rest.next() {
        splitter.take(c, &mut rest);
    }
    splitter.end_command(Joint::Regardless);
    splitter.commands
}

/// False if no word of the line has one of these lower-case names in it, in any case and with any quotes inside.
/// That is much quicker to tell than what its words are.
pub(super) fn may_spell(line: &str, names: &[&str]) -> bool {
    let mut bare = line.to_lowercase();
    bare.retain(|c| !matches!(c, '\'' | '"' | '`' | '\\' | '\r' | '\n'));
    names.iter().any(|name| bare.contains(name))
}

#[derive(Default)]
struct Splitter {
    commands: Vec<SimpleCommand>,
    words: Vec<String>,
    word: Option<String>,
    /// The next word is the file of a redirection.
    is_redirected: bool,
}

impl Splitter {
    fn take(&mut self, c: char, rest: &mut Peekable<Chars>) {
        match c {
            '\'' | '"' | '`' => self.quoted(c, rest),
            '$' if rest.peek() == Some(&'(') => self.substitution(rest),
            // Before a letter it is a Windows path's separator.
            '\\' => match rest.next_if(|next| !next.is_alphanumeric() && *next != '.') {
                Some('\n') => {}
                escaped => self.push(escaped.unwrap_or(c)),
            },
            '#' if self.word.is_none() => while rest.next_if(|&next| next != '\n').is_some() {},
            '>' | '<' => self.redirection(rest),
            '&' if rest.peek() == Some(&'>') => self.end_word(),
            '&' if rest.next_if_eq(&'&').is_some() => self.end_command(Joint::And),
            '|' if rest.next_if_eq(&'|').is_some() => self.end_command(Joint::Regardless),
            '|' => self.end_command(Joint::Pipe),
            ';' | '&' | '\n' => self.end_command(Joint::Regardless),
            '(' | ')' => self.end_word(),
            _ if c.is_whitespace() => self.end_word(),
            _ => self.push(c),
        }
    }

    fn push(&mut self, c: char) {
        self.word.get_or_insert_default().push(c);
    }

    fn quoted(&mut self, quote: char, rest: &mut Peekable<Chars>) {
        let word = self.word.get_or_insert_default();
        while let Some(c) = rest.next().filter(|&c| c != quote) {
            let escaped = rest.next_if(|&next| c == '\\' && quote == '"' && matches!(next, '"' | '\\'));
            word.push(escaped.unwrap_or(c));
        }
    }

    fn substitution(&mut self, rest: &mut Peekable<Chars>) {
        self.push('$');
        let mut depth = 0;
        for c in rest {
            self.push(c);
            depth += i32::from(c == '(') - i32::from(c == ')');
            if depth == 0 {
                break;
            }
        }
    }

    fn redirection(&mut self, rest: &mut Peekable<Chars>) {
        // The `2` of `2>&1` is no argument.
        self.word.take_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
        self.end_word();
        while rest.next_if(|next| matches!(next, '>' | '<' | '&')).is_some() {}
        self.is_redirected = true;
    }

    fn end_word(&mut self) {
        if let Some(word) = self.word.take()
            && !std::mem::take(&mut self.is_redirected)
        {
            self.words.push(word);
        }
    }

    fn end_command(&mut self, joint: Joint) {
        self.end_word();
        if !self.words.is_empty() {
            self.commands.push(SimpleCommand { words: std::mem::take(&mut self.words), joint });
        }
    }
}
