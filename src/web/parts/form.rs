//! The fields of forms. Each shows what the present request has for it, so that a mistake loses nothing.

use itertools::Itertools;
use maud::{Markup, html};

use crate::text::{fold, same_name};
use crate::web::visit::Visit;

pub struct Choice {
    pub value: String,
    pub label: String,
}

impl Choice {
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into() }
    }

    /// A project's or a customer's name.
    pub fn named(visit: &Visit, name: &str) -> Self {
        Self::new(visit.veil(name), visit.project_name(name))
    }
}

/// A list to choose from. A value that is asked for and not offered joins it, so the form never shows another.
pub fn select(visit: &Visit, label: &str, name: &str, choices: impl IntoIterator<Item = Choice>) -> Markup {
    select_showing(visit, label, name, visit.typed(name), choices)
}

/// The same, where the value is not simply that of the field.
pub fn select_showing(
    visit: &Visit,
    label: &str,
    name: &str,
    asked: Option<String>,
    choices: impl IntoIterator<Item = Choice>,
) -> Markup {
    let mut choices = Vec::from_iter(choices);
    let is_asked = |choice: &Choice| asked.as_ref().is_some_and(|asked| same_name(asked, &choice.value));
    if let Some(asked) = &asked
        && !choices.iter().any(is_asked)
    {
        choices.push(Choice::named(visit, asked));
    }
    html! {
        label {
            (label)
            select name=(name) {
                @for choice in &choices {
                    option value=(choice.value) selected[is_asked(choice)] { (choice.label) }
                }
            }
        }
    }
}

/// All projects by name, after a choice that stands for all of them.
pub fn project_select(visit: &Visit) -> Markup {
    let projects = visit.projects().iter().sorted_by_cached_key(|project| fold(&project.name));
    let choices = projects.map(|project| Choice::named(visit, &project.name));
    select(visit, "Project", "project", [Choice::new("", "All")].into_iter().chain(choices))
}

/// Carries over those of these fields that the request has.
pub fn hidden(visit: &Visit, names: &[&str]) -> Markup {
    html! {
        @for name in names {
            @if let Some(value) = visit.typed(name) { input type="hidden" name=(name) value=(value); }
        }
    }
}
