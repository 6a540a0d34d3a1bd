//! Whose a project is, by the `customers` of the settings, and which projects an agent may not be told of.

use super::Naming;
use crate::config::Customer;
use crate::text::same_name;

#[derive(Clone, Copy)]
pub struct Customers<'a> {
    pub list: &'a [Customer],
    pub naming: &'a Naming,
}

impl<'a> Customers<'a> {
    /// The names of the customers that list a project under any of its names, in the order of the settings.
    pub fn listing(self, project: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let shown = self.naming.shown(project).to_owned();
        let is_project = move |listed: &String| same_name(self.naming.shown(listed.trim()), &shown);
        let listing = self.list.iter().filter(move |customer| customer.projects.iter().any(&is_project));
        listing.map(|customer| customer.name.as_str())
    }

    /// A project that two customers list is the first one's, so that no time is billed twice.
    pub fn billed(self, project: &str) -> Option<&'a str> {
        self.listing(project).next()
    }

    /// The labels of the projects that an agent at work for all of `own` may not be told of.
    ///
    /// What an agent writes in a project that two customers share, the agents of both can read. So it is told only of
    /// the projects that both list.
    pub fn hidden_from(self, own: &[&str]) -> Vec<String> {
        let is_listed_by = |project: &str, name: &str| self.listing(project).any(|it| same_name(it, name));
        let listed = self.list.iter().flat_map(|customer| &customer.projects).map(|project| project.trim());
        let hidden = listed.filter(|project| !own.iter().all(|name| is_listed_by(project, name)));
        hidden.flat_map(|project| self.naming.labels_ever(self.naming.shown(project))).collect()
    }
}
