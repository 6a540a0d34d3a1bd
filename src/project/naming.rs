//! Which names are one project, for those who read the history.
//!
//! An event keeps the label that it was filed under. Since then the folder may have been renamed, a rule may have
//! gathered the repository with others, or someone may have spelled the name in another case.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::known::folder_name;
use super::registry::Registry;
use crate::config::ProjectRule;
use crate::paths;
use crate::text::{fold, same_name};

/// Cheap to clone. The default knows no names, and only ignores case.
#[derive(Clone, Debug, Default)]
pub struct Naming(Arc<HashMap<String, NameMeaning>>);

/// What a name, folded, stands for.
#[derive(Clone, Debug)]
struct NameMeaning {
    /// The repository's own label, or the name as it is spelled.
    label: String,
    /// The name of the rule that gathers the repository, else its label.
    project: String,
    /// The checkouts whose events were filed under a rule's name, each with that name.
    filed_under_rules: Vec<(PathBuf, String)>,
}

impl NameMeaning {
    fn plain(name: &str) -> Self {
        Self { label: name.to_owned(), project: name.to_owned(), filed_under_rules: Vec::new() }
    }
}

impl Naming {
    pub(super) fn new(registry: &Registry, rules: &[ProjectRule]) -> Self {
        let list = &registry.list;
        let mut meanings = HashMap::<String, NameMeaning>::default();
        for known in list {
            let meaning =
                meanings.entry(fold(&known.label)).or_insert_with(|| NameMeaning::plain(&known.label));
            for rule in known.rules.iter().map(String::as_str).chain(rule_holding(rules, &[&known.folder])) {
                let filed = known.checkouts().map(|root| (root.clone(), rule.to_owned()));
                meaning.filed_under_rules.extend(filed);
            }
        }
        for known in registry.latest() {
            if let Some(meaning) = meanings.get_mut(&fold(&known.label)) {
                meaning.project = rule_holding(rules, &[&known.folder]).unwrap_or(&known.label).to_owned();
            }
        }
        for known in list.iter().rev() {
            // A label such as `hobby/api` says that `api` is another project's name.
            let new_name = folder_name(&known.folder);
            if !Path::new(&known.label).ends_with(&new_name) {
                let meaning = meanings[&fold(&known.label)].clone();
                meanings.entry(fold(&new_name)).or_insert(meaning);
            }
        }
        for rule in rules.iter().rev() {
            let members = meanings.values().filter(|member| same_name(&member.project, &rule.name));
            let filed_under_rules = members.flat_map(|member| member.filed_under_rules.clone()).collect();
            let meaning = NameMeaning { filed_under_rules, ..NameMeaning::plain(&rule.name) };
            meanings.insert(fold(&rule.name), meaning);
        }
        Self(Arc::new(meanings))
    }

    /// Also knows these labels from the history. Of several spellings of one name, the first is shown.
    #[must_use]
    pub fn with_spellings<'a>(mut self, labels: impl IntoIterator<Item = &'a str>) -> Self {
        for label in labels {
            if self.meaning(label).is_none() {
                Arc::make_mut(&mut self.0).insert(fold(label), NameMeaning::plain(label));
            }
        }
        self
    }

    /// The project under which an event with this label is listed.
    pub fn shown<'a>(&'a self, label: &'a str) -> &'a str {
        self.meaning(label).map_or(label, |meaning| &meaning.project)
    }

    /// The label that a name stands for, if it is known. A repository that a rule gathers keeps its own.
    pub fn label(&self, name: &str) -> Option<&str> {
        self.meaning(name).map(|meaning| &*meaning.label)
    }

    /// Every name, folded, that selects as `project` when an event is filed under it.
    pub fn labels(&self, project: &str) -> Vec<String> {
        let known = self.0.keys().filter(|name| self.selects(project, name, "")).cloned();
        known.chain([fold(project)]).sorted().dedup().collect()
    }

    /// [`Self::labels`], and the names of the rules that once gathered the project, perhaps with others.
    pub fn labels_ever(&self, project: &str) -> Vec<String> {
        let rules = self.meaning(project).into_iter().flat_map(|meaning| &meaning.filed_under_rules);
        rules.map(|(_, rule)| fold(rule)).chain(self.labels(project)).collect()
    }

    /// The projects that the registry and the rules know, each under one name.
    pub fn projects(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(|meaning| self.shown(&meaning.project))
    }

    /// Whether an event with this label and worktree is one of `wanted`'s.
    ///
    /// A rule's name selects every repository that the rule gathers. The name of one of those selects it alone.
    pub fn selects(&self, wanted: &str, label: &str, worktree: &str) -> bool {
        let Some(wanted) = self.meaning(wanted) else { return same_name(wanted, label) };
        let is_own_checkout = |(root, rule): &(PathBuf, String)| {
            same_name(rule, label) && paths::is_within(Path::new(worktree), root)
        };
        let is_member = |filed: &NameMeaning| {
            same_name(&filed.label, &wanted.label) || same_name(&filed.project, &wanted.label)
        };
        self.meaning(label).is_some_and(is_member) || wanted.filed_under_rules.iter().any(is_own_checkout)
    }

    fn meaning(&self, name: &str) -> Option<&NameMeaning> {
        // This runs for every label of every day, and most names are folded already.
        let is_folded = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        let key = if is_folded { Cow::Borrowed(name) } else { Cow::Owned(fold(name)) };
        self.0.get(&*key)
    }
}

/// The name in the rule with the longest path that holds one of `candidates`. Of equals, the first rule wins.
pub(super) fn rule_holding<'a>(rules: &'a [ProjectRule], candidates: &[&PathBuf]) -> Option<&'a str> {
    let all = rules.iter().rev().flat_map(|rule| rule.paths.iter().map(move |folder| (folder, &*rule.name)));
    let holding = all.filter(|(folder, _)| candidates.iter().any(|path| paths::is_within(path, folder)));
    holding.max_by_key(|(folder, _)| folder.components().count()).map(|(_, name)| name)
}
