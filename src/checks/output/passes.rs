//! The tests, files and packages that an output shows passing. They are kept only as short hashes.

use itertools::Itertools;

use super::culprits::listed;
use super::failing_tests::{TestMark, mark, tidy};

/// A run that shows more is a wide one, which its command line tells as well.
const MOST_HASHES: usize = 100;
const TEST_MARKS: [TestMark; 7] = [
    mark("--- PASS: ", " ("),
    mark("test ", " ... ok"),
    mark("(pass) ", " ["),
    mark("✓ ", ""),
    mark("✔ ", ""),
    mark("√ ", ""),
    mark("", " PASSED"),
];

pub fn hashes(lines: &[String]) -> Vec<u32> {
    let places = lines.iter().filter_map(|line| place_in(line));
    let tests = lines.iter().filter_map(|line| test_in(line)).map(tidy);
    places.chain(tests).take(MOST_HASHES).map(hash).sorted().dedup().collect()
}

/// Runners list a passing test with less of its path than a failing one.
pub fn has(hashes: &[u32], name: &str) -> bool {
    let ends = name.match_indices(['>', '›']).map(|(at, sign)| name[at + sign.len()..].trim_start());
    ends.chain([name]).any(|name| hashes.contains(&hash(name)))
}

fn hash(name: &str) -> u32 {
    crate::text::hash(&listed(name)) as u32 >> 8
}

/// `ok  shop/cart  0.1s`, `PASS cart.test.js`, `✓ cart.test.ts (3 tests)` or `test_cart.py ... [100%]`.
fn place_in(line: &str) -> Option<&str> {
    match line.split_whitespace().take(4).collect::<Vec<_>>()[..] {
        ["ok", package, _] | ["ok", package, _, "coverage:"] => Some(package),
        ["PASS", file, ..] if file.contains('.') => Some(file),
        ["✓", file, count, _] if count.starts_with('(') && !line.contains("skipped") => Some(file),
        [file, dots, ..] if file.ends_with(".py") && dots.bytes().all(|dot| dot == b'.') => Some(file),
        _ => None,
    }
}

fn test_in(line: &str) -> Option<&str> {
    // Nextest, and unittest with `-v`, have the name as one word.
    match TEST_MARKS.iter().find_map(|mark| mark.name_in(line)) {
        None if line.starts_with("PASS [") => line.rsplit(' ').next(),
        None => line.strip_suffix(" ... ok")?.split(' ').next(),
        marked => marked,
    }
}
