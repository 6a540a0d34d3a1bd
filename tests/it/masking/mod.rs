//! Secret masking against the corpus in `tests/fixtures/secrets`, and its properties on any text.

use office_recorder::privacy::secrets::{MASK, is_secret_key, mask, other_maskings};
use proptest::prelude::*;

use crate::support::seeded;

const SECRETS: &str = include_str!("../../fixtures/secrets/secrets.txt");
const HARMLESS: &str = include_str!("../../fixtures/secrets/harmless.txt");
const SUBJECTS: &str = include_str!("../../fixtures/secrets/commit-subjects.txt");

/// The cases of a corpus file with their placeholders filled in, as its README describes.
fn cases(file: &str) -> Vec<String> {
    let placeholder = regex::Regex::new(r"‹(\d*)(\w?)›").unwrap();
    let mut draws = (0_u64..).map(|count| twox_hash::XxHash3_64::oneshot(&count.to_le_bytes()) as usize);
    let mut fill = |found: &regex::Captures| -> String {
        let alphabet = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        let alphabet = match &found[2] {
            "d" => &alphabet[..10],
            "x" => b"0123456789abcdef",
            "U" => &alphabet[..36],
            _ => alphabet,
        };
        let draws = draws.by_ref().take(found[1].parse().unwrap_or(0));
        draws.map(|draw| char::from(alphabet[draw % alphabet.len()])).collect()
    };
    let lines = file.lines().filter(|line| !line.starts_with("# "));
    lines.map(|line| placeholder.replace_all(line, &mut fill).replace('⏎', "\n")).collect()
}

fn unmarked(case: &str) -> String {
    case.replace(['«', '»'], "")
}

#[test]
fn the_corpus_has_no_misses_and_no_false_alarms() {
    let marked = regex::Regex::new("«[^»]*»").unwrap();
    let count_wrong = |label: &str, cases: Vec<String>| {
        let mut wrong = 0;
        for case in &cases {
            let expected = marked.replace_all(case, MASK);
            let masked = mask(&unmarked(case)).into_owned();
            if masked != expected || mask(&masked) != masked {
                println!("{case}\n  became {masked}");
                wrong += 1;
            }
        }
        println!("{label}: {wrong} of {}", cases.len());
        wrong
    };
    let misses = count_wrong("misses", cases(SECRETS));
    let false_alarms = count_wrong("false alarms", [cases(HARMLESS), cases(SUBJECTS)].concat());
    assert_eq!((misses, false_alarms), (0, 0));
}

#[test]
fn only_keys_that_hold_secrets_are_secret() {
    for key in ["password", "apiKey", "API_KEY", "client-secret", "accessToken", "Authorization", "db.passwd"]
    {
        assert!(is_secret_key(key), "{key}");
    }
    for key in
        ["session", "head", "next_step", "tokens", "max_tokens", "key", "author", "pwd", "token_url", ""]
    {
        assert!(!is_secret_key(key), "{key}");
    }
}

/// A forgotten request is known by its text as the version that stored it had masked it.
#[test]
fn what_earlier_rules_masked_can_be_reproduced() {
    let request = "use privateKey: Uint8Array; and TOKEN=abc123.";
    for stored in [
        request,
        "use privateKey: Uint8Array; and TOKEN=[masked]",
        "use privateKey: [masked]; and TOKEN=[masked]",
    ] {
        assert!(other_maskings(request).iter().any(|text| text == stored), "{stored}");
    }
}

/// Pieces of the corpus in a new order, which reach far more rules than random characters do.
fn shuffled_text() -> impl Strategy<Value = String> {
    let lines: Vec<String> =
        [cases(SECRETS), cases(HARMLESS)].concat().iter().map(|case| unmarked(case)).collect();
    let piece = (prop::sample::select(lines), 0..40_usize, 0..60_usize)
        .prop_map(|(line, skipped, taken)| line.chars().skip(skipped).take(taken).collect::<String>());
    prop::collection::vec(prop_oneof![3 => piece, 1 => "[ \"'\\\\=:;|é密\n]{1,3}"], 1..6)
        .prop_map(|all| all.concat())
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn masking_only_replaces_parts_and_is_idempotent(text in shuffled_text()) {
        let masked = mask(&text);
        prop_assert_eq!(mask(&masked), &*masked);
        let mut rest = text.as_str();
        for kept in masked.split(MASK) {
            let at = rest.find(kept);
            prop_assert!(at.is_some(), "{kept:?} is not from the text");
            rest = &rest[at.unwrap() + kept.len()..];
        }
    }
}
