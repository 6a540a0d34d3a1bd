//! Checks a settings file key by key, so that a mistake is reported with its line and a valid example.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::{Map, Value as Json};

use super::{Currency, Pattern, Rate, Settings};
use crate::text::{one_line, same_name};

enum SettingType {
    Flag,
    /// A whole number from this one up.
    Number(u32),
    Text,
    Path,
    Pattern,
    Ticket,
    Rate,
    Currency,
    List(&'static SettingType),
    /// An object whose keys are names of the user's choice.
    ByName(&'static SettingType),
    Object(&'static [Key]),
}

/// A key, its type and a valid value.
struct Key(&'static str, SettingType, &'static str);

const PATHS: SettingType = SettingType::List(&SettingType::Path);
const PATTERNS: SettingType = SettingType::List(&SettingType::Pattern);
const RULE: &[Key] = &[
    Key("name", SettingType::Text, r#""parser""#),
    Key("paths", PATHS, r#"["~/code/parser"]"#),
    Key("titlePatterns", PATTERNS, r#"["parser", "/PAR-[0-9]+/"]"#),
];
const EXCLUDE: &[Key] = &[
    Key("paths", PATHS, r#"["~/code/private"]"#),
    Key("processes", SettingType::List(&SettingType::Text), r#"["signal"]"#),
    Key("titlePatterns", PATTERNS, r#"["payroll", "/bank(ing)?/"]"#),
    Key("commandPatterns", PATTERNS, r#"["/^pass /"]"#),
];
const WORKLOG: &[Key] = &[
    Key("dir", SettingType::Path, r#""~/notes""#),
    Key("pattern", SettingType::Text, r#""^work-""#),
    Key("heading", SettingType::Text, r#""Done""#),
];
const CUSTOMER: &[Key] = &[
    Key("name", SettingType::Text, r#""Acme""#),
    Key("projects", SettingType::List(&SettingType::Text), r#"["parser", "site"]"#),
    Key("rate", SettingType::Rate, "95.5"),
    Key("currency", SettingType::Currency, r#""EUR""#),
];
const MODEL_PRICES: &[Key] = &[
    Key("input", SettingType::Rate, "3"),
    Key("output", SettingType::Rate, "15"),
    Key("cacheRead", SettingType::Rate, "0.3"),
    Key("cacheWrite", SettingType::Rate, "3.75"),
    Key("cacheWrite1h", SettingType::Rate, "6"),
];
const SETTINGS: &[Key] = &[
    Key("dataDir", SettingType::Path, r#""~/.office-recorder""#),
    Key("watchRoots", PATHS, r#"["~/code"]"#),
    Key("pollIntervalMs", SettingType::Number(1), "5000"),
    Key("gitScanIntervalMs", SettingType::Number(1), "30000"),
    Key("fileDebounceMs", SettingType::Number(0), "1500"),
    Key("maxGitDepth", SettingType::Number(0), "4"),
    Key("ignorePathParts", SettingType::List(&SettingType::Text), r#"[".git", "node_modules"]"#),
    Key("useGitignore", SettingType::Flag, "true"),
    Key(
        "projectRules",
        SettingType::List(&SettingType::Object(RULE)),
        r#"[{"name": "parser", "paths": ["~/code/parser"]}]"#,
    ),
    Key("awayAfterMs", SettingType::Number(1), "180000"),
    Key("ticketPattern", SettingType::Ticket, r#""[A-Z]+-[0-9]+""#),
    Key("exclude", SettingType::Object(EXCLUDE), r#"{"paths": ["~/code/private"]}"#),
    Key("keepTitlesOf", SettingType::List(&SettingType::Text), r#"["chrome"]"#),
    Key("retentionDays", SettingType::Number(1), "365"),
    Key("otherDataDirs", PATHS, r#"["~/Sync/laptop"]"#),
    Key("worklog", SettingType::Object(WORKLOG), r#"{"dir": "~/notes"}"#),
    Key("gitEmails", SettingType::List(&SettingType::Text), r#"["me@example.com"]"#),
    Key("keepFailureOutput", SettingType::Flag, "false"),
    Key("messageLimit", SettingType::Number(100), "2000"),
    Key("browserHistory", SettingType::Flag, "true"),
    Key(
        "customers",
        SettingType::List(&SettingType::Object(CUSTOMER)),
        r#"[{"name": "Acme", "projects": ["parser"]}]"#,
    ),
    Key("agentsSeeAllCustomers", SettingType::Flag, "true"),
    Key(
        "prices",
        SettingType::ByName(&SettingType::Object(MODEL_PRICES)),
        r#"{"MODEL": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}"#,
    ),
];

/// JSON as people save it. Loose escapes are refused: they would turn `"C:\work"` into `C:work`.
pub(super) fn syntax() -> ParseOptions {
    ParseOptions { allow_extended_string_escapes: false, ..ParseOptions::default() }
}

/// The settings in `text`, and a warning for each unknown key.
pub(super) fn parse(text: &str, file: &Path) -> Result<(Settings, Vec<String>)> {
    let mut checker = Checker { text, file, warnings: Vec::new() };
    let parsed =
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &syntax()).map_err(|error| {
            let line = text.lines().nth(error.line_display() - 1).unwrap_or_default();
            let hint = if line.contains('\\') { r#"; write a path as "C:/work" or "C:\\work""# } else { "" };
            anyhow!("{}: {}{hint}", checker.place(error.range().start), error.kind())
        })?;
    let json = match &parsed.value {
        None => return Ok((Settings::default(), Vec::new())),
        Some(Value::Object(object)) => checker.object(object, SETTINGS)?,
        Some(other) => bail!(
            r#"{}: settings are an object, such as {{"watchRoots": ["~/code"]}}"#,
            checker.place(other.start())
        ),
    };
    Ok((serde_json::from_value(json)?, checker.warnings))
}

struct Checker<'a> {
    text: &'a str,
    file: &'a Path,
    warnings: Vec<String>,
}

impl Checker<'_> {
    fn place(&self, offset: usize) -> String {
        format!("{}, line {}", self.file.display(), self.text[..offset].matches('\n').count() + 1)
    }

    fn given_twice(&self, name: &str, offset: usize) -> anyhow::Error {
        anyhow!(r#"{}: "{}" is given twice; keep one"#, self.place(offset), one_line(name, 80))
    }

    fn object(&mut self, object: &Object, keys: &[Key]) -> Result<Json> {
        let mut entries = Map::new();
        for entry in &object.properties {
            let name = entry.name.as_str();
            let place = self.place(entry.start());
            let Some(key) = keys.iter().find(|key| key.0 == name) else {
                let shown = one_line(name, 80);
                match keys.iter().find(|key| is_near_miss(name, key.0)) {
                    Some(Key(meant, _, example)) => {
                        bail!(r#"{place}: unknown key "{shown}"; did you mean "{meant}": {example}?"#)
                    }
                    None => self.warnings.push(format!(r#"{place}: unknown key "{shown}" is ignored"#)),
                }
                continue;
            };
            let unset = match &entry.value {
                Value::StringLit(text) => {
                    matches!(key.1, SettingType::Path | SettingType::Text) && text.value.trim().is_empty()
                }
                value => matches!(value, Value::NullKeyword(_)),
            };
            if !unset && entries.insert(name.to_owned(), self.value(&entry.value, &key.1, key)?).is_some() {
                return Err(self.given_twice(name, entry.start()));
            }
        }
        if keys.first().is_some_and(|key| key.0 == "name") && !entries.contains_key("name") {
            bail!(r#"{}: this entry needs a name, such as "name": "parser""#, self.place(object.start()));
        }
        Ok(entries.into())
    }

    fn value(&mut self, value: &Value, shape: &SettingType, key: &Key) -> Result<Json> {
        let place = self.place(value.start());
        let wrong =
            |problem: &str| anyhow!(r#"{place}: "{0}" {problem}; for example "{0}": {1}"#, key.0, key.2);
        let number = value.as_number_lit().and_then(|number| number.value.parse::<f64>().ok());
        match (shape, value) {
            (SettingType::Object(keys), Value::Object(object)) => self.object(object, keys),
            (SettingType::List(shape), Value::Array(list)) => {
                list.elements.iter().map(|item| self.value(item, shape, key)).collect()
            }
            (SettingType::ByName(shape), Value::Object(object)) => {
                let mut entries = Map::new();
                for entry in &object.properties {
                    let name = entry.name.as_str().trim();
                    if entries.keys().any(|known| same_name(known, name)) {
                        return Err(self.given_twice(name, entry.start()));
                    }
                    entries.insert(name.to_owned(), self.value(&entry.value, shape, key)?);
                }
                Ok(entries.into())
            }
            (SettingType::Rate, _) => {
                let number = number.ok_or_else(|| wrong("must be a number, without quotes"))?;
                Rate::try_from(number).map(|_| number.into()).map_err(wrong)
            }
            (SettingType::Currency, Value::StringLit(text)) => {
                Currency::try_from(text.value.to_string()).map(|known| known.code.into()).map_err(wrong)
            }
            (SettingType::Flag, Value::BooleanLit(flag)) => Ok(flag.value.into()),
            (SettingType::Number(least), _) => {
                let whole = number
                    .filter(|n| n.fract() == 0.0 && (f64::from(*least)..=f64::from(u32::MAX)).contains(n));
                whole
                    .map(|n| (n as u32).into())
                    .ok_or_else(|| wrong(&format!("must be a whole number from {least}")))
            }
            (
                SettingType::Text | SettingType::Path | SettingType::Pattern | SettingType::Ticket,
                Value::StringLit(text),
            ) => {
                // A stray space around a name or a path would keep it from ever matching.
                let is_name = matches!(shape, SettingType::Path | SettingType::Text) && key.0 != "pattern";
                let text = if is_name { text.value.trim_matches(' ') } else { &text.value };
                let bad_regex = match shape {
                    _ if text.trim().is_empty() => return Err(wrong("holds an empty entry")),
                    SettingType::Path if text.contains(char::is_control) => {
                        return Err(wrong(r#"holds a single backslash: write "C:/work" or "C:\\work""#));
                    }
                    SettingType::Pattern => Pattern::compile(text).err(),
                    SettingType::Ticket => Pattern::compile_ticket(text).err(),
                    _ => None,
                };
                let Some(error) = bad_regex.map(|error| error.to_string()) else { return Ok(text.into()) };
                let cause = error.lines().last().unwrap_or_default();
                Err(wrong(&format!("holds a bad regular expression ({cause})")))
            }
            (SettingType::Object(_) | SettingType::ByName(_), _) => Err(wrong("needs an object here")),
            (SettingType::List(_), _) => Err(wrong("must be a list")),
            (SettingType::Flag, _) => Err(wrong("must be true or false")),
            _ => Err(wrong("needs text in quotes here")),
        }
    }
}

/// A misspelt `exclude` that only drew a warning would record what the user meant to hide.
fn is_near_miss(written: &str, key: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let written = letters(written);
    let key = letters(key);
    strsim::damerau_levenshtein(&written, &key) <= if key.len() > 5 { 2 } else { 1 }
}
