//! What a cause names as failing. It is written as text for people, and read back to see what a later run settles.

use std::borrow::Cow;

use super::{diagnostics, location};
use crate::checks::command::Check;
use crate::text::one_line;

const TESTS: &str = "failed: ";
const PACKAGES: &str = " — in ";
const FILES: &str = "also in: ";
const TESTS_BYTES: usize = 190;
const PLACES_BYTES: usize = 110;

type Mask<'a> = &'a dyn Fn(&str) -> Cow<str>;

/// `failed: TestTotal, TestTax and 3 more — in shop/cart`
pub fn of_tests(tests: &[&str], packages: &[&str], mask: Mask) -> Option<String> {
    let packages = list(PACKAGES, packages, PLACES_BYTES, mask).unwrap_or_default();
    Some(list(TESTS, tests, TESTS_BYTES, mask)? + &packages)
}

/// `also in: pay.ts, tax.ts`
pub fn of_files(files: &[&str], mask: Mask) -> Option<String> {
    list(FILES, files, PLACES_BYTES, mask)
}

fn list(label: &str, names: &[&str], bytes: usize, mask: Mask) -> Option<String> {
    let (first, rest) = names.split_first()?;
    let mut list = one_line(&listed(&mask(first)), bytes);
    for (place, name) in rest.iter().enumerate() {
        let name = listed(&mask(name));
        if list.len() + name.len() > bytes {
            return Some(format!("{label}{list} and {} more", rest.len() - place));
        }
        list.extend([", ", &name]);
    }
    Some(format!("{label}{list}"))
}

/// A name as a list has it, where a comma with a space parts the names.
pub fn listed(name: &str) -> String {
    name.replace(", ", ",")
}

/// An empty name stands for those that the list only counts.
fn names_in(list: &str) -> Vec<String> {
    let counted = list.strip_suffix(" more").and_then(|list| list.rsplit_once(" and "));
    let names = counted.map_or(list, |(names, _)| names).split(", ");
    names.chain(counted.map(|_| "")).map(String::from).collect()
}

#[derive(Default)]
pub struct Culprits {
    /// What kind of check reports such a failure. `Build` stands for any error in a file, a linter's too.
    pub check: Option<Check>,
    pub tests: Vec<String>,
    /// The packages of those tests, or the files with errors.
    places: Vec<String>,
    /// That of the first error.
    file: Option<String>,
}

impl Culprits {
    pub fn named_by(cause: &str) -> Self {
        let lines: Vec<_> = cause.lines().map(String::from).collect();
        let mut files = lines.iter().filter_map(|line| Some(location::file_in(line)?.to_owned()));
        let first = lines.first().map_or("", String::as_str);
        if let Some(list) = first.strip_prefix(TESTS) {
            let (tests, places) = list
                .split_once(PACKAGES)
                .map_or((list, Vec::new()), |(tests, packages)| (tests, names_in(packages)));
            return Self { check: Some(Check::Test), tests: names_in(tests), places, file: files.next() };
        }
        let check = match diagnostics::all(&lines).next() {
            Some(_) => Check::Build,
            None if location::find_own(first).is_none() && location::file_in(first).is_some() => Check::Build,
            None if first.starts_with("Diff in ") => Check::Format,
            None => return Self { file: files.next(), ..Self::default() },
        };
        let others = lines.iter().filter_map(|line| line.strip_prefix(FILES)).flat_map(names_in);
        let places: Vec<_> = files.chain(others).collect();
        Self { check: Some(check), tests: Vec::new(), file: places.first().cloned(), places }
    }

    /// Each test with each file or package that it may be in, as far as they are known. There is at least one.
    pub fn each(&self) -> impl Iterator<Item = (Option<&str>, Option<&str>)> {
        fn known(names: &[String]) -> impl Iterator<Item = Option<&str>> {
            let known = names.iter().map(|name| Some(name.as_str()).filter(|name| !name.is_empty()));
            known.chain(names.is_empty().then_some(None))
        }
        known(&self.tests).flat_map(move |test| {
            known(&self.places).map(move |place| (test, place.or_else(|| self.file_of(test?))))
        })
    }

    /// A test's name may begin with its file. Else only a single test is known to be in the file of the first error.
    fn file_of<'a>(&'a self, test: &'a str) -> Option<&'a str> {
        let start = test.split([':', '>']).next()?.trim();
        let is_its_own = |file: &&str| {
            self.tests.len() == 1
                && (file.contains("test") || file.contains("spec"))
                && !file.ends_with(".go")
        };
        if start != test && start.contains('.') {
            Some(start)
        } else {
            self.file.as_deref().filter(is_its_own)
        }
    }

    /// That of the failing file's name, which tells the language.
    pub fn extension(&self) -> Option<&str> {
        let file = self.file.as_deref().or_else(|| self.file_of(self.tests.first()?))?;
        Some(file.rsplit_once('.')?.1)
    }
}
