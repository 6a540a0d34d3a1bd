//! A colour for each project: the same in every view for recent ones, and distinct within a view.

use maud::{Markup, html};

use super::link::Link;
use super::visit::Visit;
use crate::query::NO_PROJECT;

const CLASSES: [&str; 10] = ["c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c9"];

/// The project that has each colour.
#[derive(Default)]
pub struct Palette([Option<String>; CLASSES.len()]);

impl Palette {
    /// For a view that shows these projects, the most important first.
    pub fn of<'a>(visit: &Visit, shown: impl IntoIterator<Item = &'a str>) -> Self {
        let recent = visit.project_names().iter().cloned();
        Self::assign_all(recent.take(CLASSES.len()).collect(), &Vec::from_iter(shown))
    }

    fn assign_all(mut recent: Vec<String>, shown: &[&str]) -> Self {
        let mut palette = Self::default();
        // Projects choose in the order of their names. By recency, colours would swap whenever the work moves.
        recent.sort();
        for name in &recent {
            palette.assign(name);
        }
        let mut leading = Vec::new();
        for &name in shown {
            if name != NO_PROJECT && leading.len() < CLASSES.len() && !leading.contains(&name) {
                leading.push(name);
            }
        }
        for colour in &mut palette.0 {
            colour.take_if(|name| !leading.contains(&name.as_str()));
        }
        for name in leading {
            palette.assign(name);
        }
        palette
    }

    fn assign(&mut self, name: &str) {
        let preferred = (twox_hash::XxHash3_64::oneshot(name.as_bytes()) % CLASSES.len() as u64) as usize;
        let free = (preferred..CLASSES.len()).chain(0..preferred).find(|&colour| self.0[colour].is_none());
        if self.colour_of(name).is_none()
            && let Some(colour) = free
        {
            self.0[colour] = Some(name.to_owned());
        }
    }

    fn colour_of(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|owner| owner.as_deref() == Some(name))
    }

    /// A project's dot and name, leading to its page.
    pub fn label(&self, visit: &Visit, name: &str) -> Markup {
        let class = self.class(name);
        html! {
            @if name == NO_PROJECT {
                span.project.(class) { (visit.project_name(name)) }
            } @else {
                a.project.(class) href=(Link::project(visit, name)) { bdi { (visit.project_name(name)) } }
            }
        }
    }

    /// The class that sets `--c`.
    pub fn class(&self, project: &str) -> &'static str {
        let otherwise = if project == NO_PROJECT { "c-none" } else { "c-other" };
        self.colour_of(project).map_or(otherwise, |colour| CLASSES[colour])
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn colours_are_distinct_in_a_view_and_recent_projects_keep_theirs() {
        let names: Vec<_> = (0..16).map(|number| format!("project-{number}")).collect();
        let shown: Vec<_> = names[5..].iter().rev().map(String::as_str).collect();
        let wide = Palette::assign_all(names[..10].to_vec(), &shown);
        assert_eq!(HashSet::<_>::from_iter(shown.iter().map(|name| wide.class(name))).len(), 11);
        for name in &names[6..10] {
            assert_eq!(Palette::assign_all(names[..10].to_vec(), &[name]).class(name), wide.class(name));
        }
    }
}
