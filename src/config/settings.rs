//! The settings and their defaults.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};

use super::{Currency, ModelPrices, Pattern, Rate};
use crate::paths;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub(super) data_dir: Option<PathBuf>,
    pub watch_roots: Vec<PathBuf>,
    #[serde(rename = "pollIntervalMs", deserialize_with = "millis")]
    pub poll_interval: Duration,
    #[serde(rename = "gitScanIntervalMs", deserialize_with = "millis")]
    pub git_scan_interval: Duration,
    #[serde(rename = "fileDebounceMs", deserialize_with = "millis")]
    pub file_debounce: Duration,
    pub max_git_depth: usize,
    pub ignore_path_parts: Vec<String>,
    pub use_gitignore: bool,
    pub project_rules: Vec<ProjectRule>,
    #[serde(rename = "awayAfterMs", deserialize_with = "millis")]
    pub away_after: Duration,
    pub ticket_pattern: Option<String>,
    pub exclude: Exclude,
    pub keep_titles_of: Vec<String>,
    pub retention_days: Option<u32>,
    pub other_data_dirs: Vec<PathBuf>,
    pub worklog: Worklog,
    /// The user's addresses besides the one that Git is set to.
    pub git_emails: Vec<String>,
    pub keep_failure_output: bool,
    /// The most bytes that are kept of one message of a turn.
    pub message_limit: usize,
    pub browser_history: bool,
    pub customers: Vec<Customer>,
    pub agents_see_all_customers: bool,
    /// By the name of a model.
    pub prices: BTreeMap<String, ModelPrices>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Customer {
    pub name: String,
    pub projects: Vec<String>,
    /// For an hour.
    pub rate: Option<Rate>,
    pub currency: Currency,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectRule {
    pub name: String,
    pub paths: Vec<PathBuf>,
    pub title_patterns: Vec<Pattern>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Exclude {
    /// Folders and files, or patterns. One that is not absolute applies in any folder.
    pub paths: Vec<PathBuf>,
    pub processes: Vec<String>,
    pub title_patterns: Vec<Pattern>,
    pub command_patterns: Vec<Pattern>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Worklog {
    pub dir: Option<PathBuf>,
    pub pattern: Option<String>,
    pub heading: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            data_dir: None,
            watch_roots: Vec::new(),
            poll_interval: Duration::from_secs(5),
            git_scan_interval: Duration::from_secs(30),
            file_debounce: Duration::from_millis(1500),
            max_git_depth: 4,
            ignore_path_parts: [".git", "node_modules", ".vs", ".venv", "__pycache__"]
                .map(String::from)
                .into(),
            use_gitignore: true,
            project_rules: Vec::new(),
            away_after: Duration::from_secs(180),
            ticket_pattern: None,
            exclude: Exclude::default(),
            keep_titles_of: Vec::new(),
            retention_days: None,
            other_data_dirs: Vec::new(),
            worklog: Worklog::default(),
            git_emails: Vec::new(),
            keep_failure_output: true,
            message_limit: 65_536,
            browser_history: false,
            customers: Vec::new(),
            agents_see_all_customers: false,
            prices: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// Makes every path absolute, from the folder of the settings file, but for the exclusions that apply everywhere.
    pub(super) fn anchor_paths(&mut self, base: &Path) {
        // Events carry real paths, so what they are compared with must be real too.
        let rule_paths = self.project_rules.iter_mut().flat_map(|rule| &mut rule.paths);
        for path in self.watch_roots.iter_mut().chain(rule_paths).chain(&mut self.other_data_dirs) {
            *path = paths::resolve(&anchored(path, base));
        }
        for path in self.data_dir.iter_mut().chain(&mut self.worklog.dir) {
            *path = anchored(path, base);
        }
        self.exclude.paths = self.exclude.paths.iter().flat_map(|rule| exclusions_of(rule, base)).collect();
    }
}

fn anchored(written: &Path, base: &Path) -> PathBuf {
    paths::expand(&paths::with_tilde(&written.to_string_lossy()), base)
}

/// A bare name applies everywhere. It also names what lies beside the settings, which may be a link to elsewhere.
fn exclusions_of(rule: &Path, base: &Path) -> Vec<PathBuf> {
    let place = anchored(rule, base);
    let name = paths::with_tilde(&rule.to_string_lossy().replace('\\', "/"));
    let is_one_place = name.has_root() || name.starts_with("~") || name.starts_with(".");
    if is_one_place || name.iter().any(|part| part == "..") {
        return vec![place];
    }
    [name].into_iter().chain(place.exists().then_some(place)).collect()
}

fn millis<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    u64::deserialize(deserializer).map(Duration::from_millis)
}
