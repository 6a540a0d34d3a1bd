//! How much of a project a check looks at, as far as its command line tells.

use super::vocabulary::OPTIONS_OF_PLACE;
use crate::paths::foreign;

// An option is known by a word in its name, so that one entry serves many runners.
/// Its value picks tests by name.
const FILTERS: &[&str] =
    &["k", "m", "t", "g", "e", "r", "run", "grep", "filter", "tests", "dtest", "pattern"];
/// It leaves something out.
#[rustfmt::skip]
const NARROWING: &[&str] = &[
    "skip", "dskiptests", "ignore", "deselect", "exclude", "only", "list", "co", "dry", "changed", "lf",
    "last", "shard", "short", "lib", "doc", "bins", "rev",
];
/// It takes in what a plain run leaves out.
const WIDENING: &[&str] = &["tags", "features", "ignored", "race", "workspace"];
/// The word after it picks nothing.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "o", "tb", "color", "reporter", "format", "logger", "verbosity", "coverprofile", "config", "tags", "features",
];

#[derive(Debug, Default)]
pub struct Reach {
    folder: String,
    /// Files, folders and packages, each joined to the folder. With none, it looks at the folder.
    places: Vec<String>,
    /// Parts of tests' names, in lower case.
    names: Vec<String>,
    left_out: Vec<String>,
    taken_in: Vec<String>,
    /// Go takes in the packages below a folder only after `/...`.
    is_shallow: bool,
}

impl Reach {
    pub fn new(program: &str, arguments: &[String], folder: &str, task: &str) -> Self {
        let mut reach = Self { folder: folder.to_owned(), is_shallow: program == "go", ..Self::default() };
        let mut words = arguments.iter().map(String::as_str).filter(|word| *word != task);
        while let Some(word) = words.next() {
            let (option, attached) =
                word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            let lower = option.to_lowercase();
            let is = |kind: &[&str]| lower.split(['-', '.']).any(|part| kind.contains(&part));
            let mut value = || attached.or_else(|| words.next()).unwrap_or_default();
            if !word.starts_with('-') {
                reach.add_operand(word);
            } else if is(NARROWING) || option == "--no-run" || option == "-c" && program == "go" {
                reach.left_out.push(word.to_owned());
            } else if is(WIDENING) {
                let has_value = is(SETTINGS) && !is(&["all", "no"]);
                reach.taken_in.push(if has_value { value() } else { word }.to_owned());
            } else if is(SETTINGS) {
                value();
            } else if is(FILTERS) && !is(&["in", "with"]) || option == "--testNamePattern" {
                reach.add_names(value());
            } else if OPTIONS_OF_PLACE.contains(&option) {
                reach.places.push(join(folder, value()));
            }
        }
        reach
    }

    fn add_operand(&mut self, word: &str) {
        let is_verb = matches!(word, "run" | "clean" | "check" | "discover" | "warnings");
        if is_verb || word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit() || c == '+') {
            return;
        }
        if word.contains(['/', '\\', '.']) {
            self.places.push(join(&self.folder, word));
        } else {
            self.add_names(word);
        }
    }

    fn add_names(&mut self, pattern: &str) {
        let names = pattern.split('|').map(|name| name.trim_matches(['^', '$', '(', ')', '.', '*']));
        self.names.extend(names.map(str::to_lowercase));
    }

    /// Whether it leaves out no more than `failed` did, and picks `test`, or else all the names that `failed` picked.
    pub fn spares_nothing(&self, failed: &Self, test: &str) -> bool {
        let are_picked = |texts: &[String]| !texts.is_empty() && texts.iter().all(|text| self.picks(text));
        self.left_out.iter().all(|part| failed.left_out.contains(part))
            && (self.names.is_empty()
                || self.picks(test)
                || are_picked(&failed.names)
                || are_picked(&failed.places))
    }

    pub fn takes_in_as_much(&self, failed: &Self) -> bool {
        failed.taken_in.iter().all(|part| self.taken_in.contains(part))
    }

    /// Whether one of its names picks that of a test or a file.
    pub fn picks(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.names.iter().any(|part| name.contains(part))
    }

    pub fn holds_all_of(&self, failed: &Self) -> bool {
        failed.looks_at().iter().all(|place| self.looks_at().iter().any(|own| self.is_in(place, own)))
    }

    /// Whether it looks at a file, a package or a test that the output of `failed` named.
    pub fn holds(&self, named: &str, failed: &Self) -> bool {
        let place = join(&failed.folder, named);
        // A tool may print more of a path than it was given: a module's name before a package, or a root.
        let ends_it = |own: &str| {
            own.strip_prefix(&self.folder).is_some_and(|end| !end.is_empty() && place.ends_with(end))
        };
        self.looks_at().iter().any(|own| self.is_in(&place, own) || ends_it(own.trim_end_matches("/...")))
    }

    fn looks_at(&self) -> &[String] {
        if self.places.is_empty() { std::slice::from_ref(&self.folder) } else { &self.places }
    }

    fn is_in(&self, place: &str, own: &str) -> bool {
        match own.strip_suffix("/...") {
            Some(folder) => is_within(place, folder),
            None => own == place || !self.is_shallow && is_within(place, own),
        }
    }
}

/// `path` as seen from `folder`, with `/` between its parts and without `.` or `..`.
pub fn join(folder: &str, path: &str) -> String {
    let is_absolute = path.starts_with(foreign::SEPARATORS) || foreign::is_absolute(path);
    let mut joined = if is_absolute { String::new() } else { folder.to_owned() };
    for part in path.split(foreign::SEPARATORS) {
        match part {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            _ => joined.extend(["/", part]),
        }
    }
    joined
}

/// A folder holds its files, a file its tests (`a.py::t`), and a module its classes (`tests.cart.CartTest`).
pub fn is_within(place: &str, wider: &str) -> bool {
    place.strip_prefix(wider).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '.', '[']))
}
