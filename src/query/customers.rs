//! The customers as one reader may know them: whom a project is billed to, and what is wrong with their lists.

use anyhow::{Context, Result};

use super::{Filter, NO_PROJECT, overview};
use crate::config::Customer;
use crate::project::{Customers, Naming};
use crate::store::History;
use crate::text::{one_line, quoted, same_name};

/// Stands for a customer that the wall hides, to whom a shared project is billed.
const HIDDEN: &str = "(another customer)";
const NAME_BYTES: usize = 80;

/// The name of the customer that pays for a project.
pub fn billed_name<'a>(history: &History, customers: Customers<'a>, project: &str) -> &'a str {
    customers.billed(project).map_or(NO_PROJECT, |name| shown(history, name))
}

fn shown<'a>(history: &History, name: &'a str) -> &'a str {
    if history.wall.shows_customer(name) { name } else { HIDDEN }
}

/// Narrows a filter to the projects that are billed to the customer that an argument names.
pub fn narrow<'a>(
    history: &History,
    filter: &Filter<'a>,
    list: &[Customer],
    name: &str,
) -> Result<Filter<'a>> {
    let names = list.iter().map(|customer| customer.name.as_str());
    let names = names.filter(|known| history.wall.shows_customer(known));
    let found = [NO_PROJECT].into_iter().chain(names.clone()).find(|known| same_name(known, name.trim()));
    let found = found.with_context(|| {
        let advice = match list {
            [] => r#"add "customers": [{"name": "Acme", "projects": ["api"]}] to the settings"#.to_owned(),
            _ => format!("the settings have {}", Vec::from_iter(names).join(", ")),
        };
        format!("there is no customer {}; {advice}", quoted(name))
    })?;
    let (list, naming, wanted) = (list.to_vec(), filter.naming.clone(), found.to_owned());
    let mut narrower = filter.only(move |labels| {
        let billed = Customers { list: &list, naming: &naming }.billed(labels.project);
        same_name(billed.unwrap_or(NO_PROJECT), &wanted)
    });
    narrower.customer = Some(found.to_owned());
    Ok(narrower)
}

/// A sentence for each listed project that matches nothing, or that two customers list. With `only`, just those of
/// that customer.
pub fn warnings(
    history: &History,
    list: &[Customer],
    naming: &Naming,
    only: Option<&str>,
) -> Result<Vec<String>> {
    let customers = Customers { list, naming };
    let plain = |name: &str| one_line(name, NAME_BYTES);
    let mut warnings = Vec::new();
    let asked = list.iter().filter(|customer| only.is_none_or(|name| same_name(name, &customer.name)));
    for customer in asked.filter(|customer| history.wall.shows_customer(&customer.name)) {
        for listed in &customer.projects {
            let (name, project) = (plain(&customer.name), quoted(listed));
            let billed = customers.billed(listed).unwrap_or(&customer.name);
            if !same_name(billed, &customer.name) {
                let billed = plain(shown(history, billed));
                warnings.push(format!(
                    "{name} lists {project}, but its time goes to {billed}, which lists it first."
                ));
            } else if only.is_some()
                && let Some(other) = customers.listing(listed).find(|other| !same_name(other, billed))
            {
                let other = plain(shown(history, other));
                warnings.push(format!("{other} lists {project} too; all its time goes to {name}."));
            }
            if naming.label(listed).is_some() {
                continue;
            }
            let seen = overview::projects(history, naming)?;
            let seen = seen.iter().map(|(name, _)| name.as_str());
            if !seen.clone().any(|name| same_name(name, listed)) {
                let unlisted = seen.filter(|name| customers.billed(name).is_none());
                let closest = overview::closest(unlisted, listed).into_iter().next();
                let advice = closest.map(|name| format!("; the closest is {}", quoted(&name)));
                warnings.push(format!(
                    "{name} lists {project}, which matches no project{}.",
                    advice.unwrap_or_default()
                ));
            }
        }
    }
    Ok(warnings)
}
