//! What counts as the same title, and what is no window at all.

use crate::text::is_invisible;

/// The part of a title that says what the user is working on. Two titles with the same key are one event.
///
/// Left out are spinners, dirty markers, unread badges such as `(3)`, and numbers that measure: percentages,
/// running clocks, progress and sizes. Other numbers name things, as in `issue 41` and `a2.rs`, and stay.
pub fn steady_title(title: &str) -> String {
    let words: Vec<&str> =
        title.split(|c: char| c.is_whitespace() || is_invisible(c) || is_ornament(c)).collect();
    let words: Vec<&str> = words.into_iter().filter(|word| !bare(word).is_empty()).collect();
    let mut kept = Vec::new();
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let next = words.get(at + 1).map_or("", |next| bare(next));
        if is_number(bare(word)) && is_counted(next) {
            at += 2;
            continue;
        }
        if !is_badge(word) && !is_measure(bare(word)) {
            kept.push(word.trim_matches(['*', '.']).trim_end_matches(['…']));
        }
        at += 1;
    }
    kept.join(" ")
}

/// Symbols that programs animate: arrows, blocks, shapes, dingbats, Braille and emoji.
fn is_ornament(c: char) -> bool {
    matches!(c, '·' | '•' | '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{2bff}'
        | '\u{e000}'..='\u{f8ff}' | '\u{fe0f}' | '\u{1f300}'..='\u{1faff}')
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| c != '%' && !c.is_alphanumeric())
}

fn is_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ','))
}

/// `(3)`, `[12]`, `(99+)`, `(1,204)`, `(3/10)`. Four plain digits are a year.
fn is_badge(word: &str) -> bool {
    let inside = word.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']']));
    inside.is_some_and(|inside| {
        let is_year = inside.len() == 4 && inside.bytes().all(|byte| byte.is_ascii_digit());
        !is_year && inside.trim_end_matches('+').split('/').all(is_number)
    })
}

/// `41%`, `12:03`, `3/10`, `12s`, `1m30s`, `4.2MB/s`.
fn is_measure(word: &str) -> bool {
    let is_clock = word.split_once(':').is_some_and(|(first, rest)| {
        first.len() <= 2 && is_number(first) && rest.split(':').all(|part| part.len() == 2 && is_number(part))
    });
    let is_progress = word.split_once('/').is_some_and(|(done, all)| is_number(done) && is_number(all));
    let mut units =
        word.split(|c: char| c.is_ascii_digit() || c == '.').filter(|unit| !unit.is_empty()).peekable();
    let has_units = word.starts_with(|c: char| c.is_ascii_digit())
        && !word.ends_with(|c: char| c.is_ascii_digit())
        && units.peek().is_some()
        && units.all(is_unit);
    is_clock || is_progress || has_units
}

fn is_unit(word: &str) -> bool {
    const UNITS: [&str; 14] =
        ["%", "ms", "s", "sec", "m", "min", "h", "kb", "mb", "gb", "kib", "mib", "gib", "fps"];
    UNITS.iter().any(|unit| word.trim_end_matches("/s").eq_ignore_ascii_case(unit))
}

/// A word that makes the number before it a count, as in `3 unread` and `41 %`.
fn is_counted(word: &str) -> bool {
    const COUNTED: [&str; 5] = ["new", "unread", "seconds", "minutes", "tokens"];
    (word.len() > 1 || word == "%") && (is_unit(word) || COUNTED.contains(&word))
}

/// Whether this program draws a lock or login screen. Takes any platform's name for it, in any case.
pub fn is_lock_screen(process: &str) -> bool {
    const LOCK_SCREENS: [&str; 22] = [
        "lockapp",
        "logonui",
        "loginwindow",
        "screensaverengine",
        "kscreenlocker_greet",
        "swaylock",
        "hyprlock",
        "gtklock",
        "waylock",
        "i3lock",
        "slock",
        "xlock",
        "xsecurelock",
        "xscreensaver",
        "xscreensaver-auth",
        "light-locker",
        "cinnamon-screensaver",
        "gnome-screensaver",
        "mate-screensaver",
        "xfce4-screensaver",
        "ukui-screensaver-dialog",
        "dde-lock",
    ];
    LOCK_SCREENS.contains(&&*crate::command_line::program_name(process))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn noise_makes_no_new_title() {
        let alike: &[&[&str]] = &[
            &[
                "⠋ build",
                "⠙ build",
                "build",
                "⠙build",
                "| build",
                "/ build",
                "\\ build",
                "build...",
                "build …",
            ],
            &["✳ Fix the lexer", "✶ Fix the lexer", "· Fix the lexer", "🌑 Fix the lexer"],
            &["Copying 41%", "Copying 42%", "Copying 99.5 %", "Copying [███░░] (7%)"],
            &["(3) Inbox - Mail", "(99+) Inbox - Mail", "Inbox (1,204) - Mail", "Inbox - Mail"],
            &["general - 3 new items - Slack", "! general - 12 new items - Slack"],
            &[
                "● lex.rs - parser",
                "lex.rs - parser",
                "*lex.rs - parser",
                "lex.rs* - parser",
                "lex.rs [+] - parser",
            ],
            &["cargo [3/120] 12s", "cargo [44/120] 1m30s", "cargo 45/120 2.5s"],
            &["Meeting 00:09", "Meeting 1:02:33"],
            &["fetch 4.2MB/s", "fetch 900 KiB/s"],
        ];
        for titles in alike {
            for title in *titles {
                assert_eq!(steady_title(title), steady_title(titles[0]), "{title}");
            }
        }
    }

    #[test]
    fn names_stay_apart() {
        let pairs = [
            ("issue 41", "issue 42"),
            ("a1.rs", "a2.rs"),
            ("Fix it (#41)", "Fix it (#42)"),
            ("ABC-123", "ABC-124"),
            ("2026-09-08.md", "2026-09-09.md"),
            ("Budget (2025)", "Budget (2026)"),
            ("localhost:3000", "localhost:3001"),
            ("llama 7B", "llama 70B"),
            ("v1.2.3", "v1.2.4"),
            ("~/work/1", "~/work/2"),
            ("设计", "文档"),
            ("main.c", "main.c++"),
        ];
        for (one, other) in pairs {
            assert_ne!(steady_title(one), steady_title(other));
        }
    }

    #[test]
    fn lock_screens_are_known_by_any_spelling() {
        assert!(["LockApp.exe", "LOGONUI.EXE", "loginwindow", "i3lock"].into_iter().all(is_lock_screen));
        assert!(!["clock", "Code.exe", ""].into_iter().any(is_lock_screen));
    }

    proptest! {
        #![proptest_config(crate::sources::window::seeded())]

        #[test]
        fn any_title_keeps_its_key_under_a_spinner_and_a_badge(
            title in "\\PC{0,30}",
            frame in "[⠋⠙⠹◐◓✳✶]",
            unread in 0..999,
        ) {
            prop_assert_eq!(steady_title(&format!("{frame} {title} x ({unread})")), steady_title(&format!("{title} x")));
        }
    }
}
