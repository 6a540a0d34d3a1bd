//! The names of the tests that failed, as each test runner marks them.

use crate::text::split_once;

/// Names past this many are neither kept nor counted.
const MOST_NAMES: usize = 200;
/// How many lines Mocha's heading of a failure may take.
const MOST_SUITES: usize = 6;

/// The form of a line that names a test.
pub struct TestMark {
    starts_with: &'static str,
    /// The name runs up to this, or to the line's end if this is empty.
    followed_by: &'static str,
    name_holds: &'static str,
    /// Other text may look the same, so it counts only where no certain mark is found.
    is_doubtful: bool,
}

pub const fn mark(starts_with: &'static str, followed_by: &'static str) -> TestMark {
    TestMark { starts_with, followed_by, name_holds: "", is_doubtful: false }
}

impl TestMark {
    const fn holding(self, name_holds: &'static str) -> Self {
        Self { name_holds, ..self }
    }

    const fn doubtful(self) -> Self {
        Self { is_doubtful: true, ..self }
    }

    pub fn name_in<'a>(&self, line: &'a str) -> Option<&'a str> {
        // Most marks differ from a line in its first byte, which is quicker to see than by a call of `memcmp`.
        let starts_alike = self.starts_with.bytes().zip(line.bytes()).all(|(ours, theirs)| ours == theirs);
        let rest = starts_alike.then(|| line.get(self.starts_with.len()..))??;
        let name = if self.followed_by.is_empty() { rest } else { split_once(rest, self.followed_by)?.0 };
        name.contains(self.name_holds).then_some(name)
    }
}

/// The first that fits a line is taken.
const MARKS: &[TestMark] = &[
    // Go.
    mark("--- FAIL: ", " ("),
    mark("=== FAIL: ", " ("),
    // Cargo.
    mark("test ", " ... FAILED"),
    mark("", " --- FAILED"),
    mark("---- ", " stdout ----"),
    // pytest.
    mark("FAILED ", " - ").holding(".py"),
    mark("FAILED ", "").holding(".py"),
    mark("ERROR ", " - ").holding(".py::"),
    // unittest.
    mark("FAIL: ", " (").holding("test"),
    mark("ERROR: ", " (").holding("test_"),
    // Jest, Vitest, Bun and Node's own.
    mark("● ", "").holding(" › "),
    mark("✕ ", ""),
    mark("FAIL ", "").holding(" > "),
    mark("(fail) ", " ["),
    mark("(fail) ", ""),
    mark("× ", "").doubtful(),
    mark("● ", "").doubtful(),
    mark("✖ ", "").holding("ms)").doubtful(),
    // Gradle, and pytest with `-v`.
    mark("", " FAILED").holding(" > "),
    mark("", " FAILED").holding("::"),
    // dotnet.
    mark("", " [FAIL]").doubtful(),
    mark("failed ", " (").holding("_").doubtful(),
    // CTest, GoogleTest, the Test Anything Protocol and RSpec.
    mark("", " (Failed)").holding(" - "),
    mark("", " (Subprocess aborted)").holding(" - "),
    mark("", " (SEGFAULT)").holding(" - "),
    mark("[  FAILED  ] ", " (").holding("."),
    mark("not ok ", ""),
    mark("rspec ./", "").holding(" # "),
    // Minitest and Pester.
    mark("", " [").holding("#test_"),
    mark("[-] ", "").holding("ms"),
];

#[derive(Default)]
pub struct FailingTests<'a> {
    pub names: Vec<&'a str>,
    /// The first line that names one.
    pub first_line: Option<usize>,
    /// Whether the names have marks that no other text has.
    pub is_certain: bool,
}

pub fn find(lines: &[String]) -> FailingTests<'_> {
    let mut certain = Vec::new();
    let mut doubtful = Vec::new();
    let mut first_line = None;
    let mut is_listed = false;
    for (index, line) in lines.iter().enumerate() {
        // Cargo ends with the bare names under `failures:`, which is all that `| tail` leaves.
        is_listed = index > 0
            && (is_listed || lines[index - 1] == "failures:")
            && !line.contains(' ')
            && line != "failures:";
        let Some((name, is_doubtful)) = is_listed.then_some((&**line, false)).or_else(|| name_in(line))
        else {
            continue;
        };
        let name = tidy(in_mocha_report(lines, index).unwrap_or(name));
        // Jest marks what a test printed as it marks a failure, and so does Biome its last line.
        if name.is_empty() || name == "Console" || name.ends_with("while running checks.") {
            continue;
        }
        first_line.get_or_insert(index);
        add(if is_doubtful { &mut doubtful } else { &mut certain }, name);
    }
    let is_certain = !certain.is_empty();
    FailingTests { names: if is_certain { certain } else { doubtful }, first_line, is_certain }
}

/// Mocha's report numbers each failure. The test's suites come first, each on a line of its own, and its name ends in a colon.
fn in_mocha_report(lines: &[String], index: usize) -> Option<&str> {
    if numbered(&lines[index]).is_none() || !lines[..index].iter().any(|line| line.ends_with(" failing")) {
        return None;
    }
    let name = lines[index..].iter().take(MOST_SUITES).find_map(|line| line.strip_suffix(':'))?;
    Some(numbered(name).unwrap_or(name))
}

/// Go names the package of each failing test apart: `FAIL  shop/cart  0.1s`.
pub fn packages(lines: &[String]) -> Vec<&str> {
    lines.iter().filter_map(|line| line.strip_prefix("FAIL\t")?.split_whitespace().next()).collect()
}

/// The test that a line names, and whether its mark is doubtful.
fn name_in(line: &str) -> Option<(&str, bool)> {
    if let Some(name) = [of_maven, of_maven_summary, of_nextest, of_dotnet].iter().find_map(|read| read(line))
    {
        return Some((name, false));
    }
    // Pytest heads each failure with `___ test_adds ___`.
    if line.starts_with("___") {
        let name = line.trim_matches('_').strip_prefix(' ')?;
        return name.to_lowercase().contains("test").then_some((name, true));
    }
    // A task of Gradle's, or a test that the Test Anything Protocol expects to fail.
    let is_no_test = line.starts_with("> Task") || line.contains("# TODO");
    match MARKS.iter().find_map(|mark| Some((mark.name_in(line)?, mark.is_doubtful))) {
        Some(marked) if !is_no_test => Some(marked),
        _ => Some((numbered(line)?, true)),
    }
}

/// `[ERROR] shop.CartTest.adds -- Time elapsed: 0.1 s <<< FAILURE!`
fn of_maven(line: &str) -> Option<&str> {
    let (name, _) = line.strip_suffix('!')?.split_once("Time elapsed")?;
    let name = name.trim_start_matches("[ERROR] ").trim_end_matches([' ', '-']);
    (!name.starts_with("Tests run")).then_some(name)
}

/// `[ERROR]   CartTest.adds:4 expected:<5> but was:<-1>`
pub fn of_maven_summary(line: &str) -> Option<&str> {
    let (name, rest) = line.strip_prefix("[ERROR]   ")?.split_once(':')?;
    (name.contains('.') && !name.contains(' ') && rest.starts_with(|c: char| c.is_ascii_digit()))
        .then_some(name)
}

/// `Failed Shop.CartTests.Adds [4 ms]`
fn of_dotnet(line: &str) -> Option<&str> {
    Some(line.strip_prefix("Failed ")?.strip_suffix("s]")?.rsplit_once(" [")?.0)
}

/// `FAIL [ 0.5s] (2/3) shop tests::adds`
fn of_nextest(line: &str) -> Option<&str> {
    line.strip_prefix("FAIL [")?.rsplit(' ').next()
}

/// `1) adds prices`, as Mocha and PHPUnit write.
fn numbered(line: &str) -> Option<&str> {
    let (number, name) = split_once(line, ") ")?;
    number.parse::<u16>().ok().map(|_| name)
}

/// Without a number before it, or the time that it took.
pub fn tidy(name: &str) -> &str {
    let numbered = name.split_once(" - ").filter(|(number, _)| number.parse::<u32>().is_ok());
    let name = numbered.map_or(name, |(_, name)| name).trim();
    let Some(timed) = name.strip_suffix("ms)").or(name.strip_suffix("ms")) else { return name };
    let untimed = timed.trim_end().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if untimed.len() < timed.trim_end().len() { untimed.trim_end_matches(['(', ' ']) } else { name }
}

/// Runners name one test several times, with more or less of its path. The fullest name is kept.
fn add<'a>(names: &mut Vec<&'a str>, name: &'a str) {
    let is_part_of = |short: &str, long: &str| {
        // JUnit 4 has `adds(shop.CartTest)` for `CartTest.adds`.
        let method = short.rsplit('.').next().unwrap_or(short);
        short == long
            || long.split_once('(').is_some_and(|(name, _)| name == method && method != short)
            || long.strip_suffix(short).is_some_and(|path| path.ends_with([' ', ':', '.']))
            || long.strip_prefix(short).is_some_and(|subtest| subtest.starts_with('/'))
    };
    if names.len() == MOST_NAMES || names.iter().any(|known| is_part_of(name, known)) {
        return;
    }
    match names.iter_mut().find(|known| is_part_of(known, name)) {
        Some(known) => *known = name,
        None => names.push(name),
    }
}
