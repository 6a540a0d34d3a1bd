//! The steps that wire clients: which are installed, and their servers, hooks and permissions.

use anyhow::Result;
use serde_json::json;

use super::hooks;
use super::invocation::Invocation;
use super::json::Json;
use super::server::{AllowRule, ServerEntry, TrustedServer};
use super::step::{Addition, SetupPart, SetupStep, StepState, StepTarget};
use super::toml::Toml;
use crate::clients::{self, Client, Edition, ListFormat, Permission, ServerList};

/// The names that `--client` takes.
pub fn names() -> Vec<&'static str> {
    clients::ALL.iter().map(|client| client.name).collect()
}

/// The entry in the form that most clients take.
pub fn common_snippet(run: &Invocation) -> Result<String> {
    server(ListFormat::COMMON, run).snippet()
}

/// The servers and hooks of the installed clients.
pub(super) fn installed_steps(run: &Invocation, named: &[String]) -> Result<Vec<SetupStep>> {
    let mut steps = Vec::new();
    for (client, edition) in installed(named) {
        let mut servers = Vec::new();
        for list in edition.lists {
            let step = server_step(client, list, run)?;
            let lacks_entry = !step.state().is_ok_and(|state| state != StepState::Absent);
            let lacks_file = !list.0.path()?.exists();
            servers.push(((lacks_entry, lacks_file), step));
        }
        let server = servers.into_iter().min_by_key(|(rank, _)| *rank).map(|(_, step)| step);
        server.into_iter().chain(hooks::step(client, run)?).for_each(|step| add_once(&mut steps, step));
    }
    Ok(steps)
}

/// The steps that let the installed clients call our tools without asking.
pub fn permission_steps(run: &Invocation, named: &[String]) -> Result<Vec<SetupStep>> {
    installed(named).into_iter().filter_map(|(client, _)| permission_step(client, run).transpose()).collect()
}

/// A step for every file that could hold something of ours.
pub(super) fn all_steps(run: &Invocation, named: &[String]) -> Result<Vec<SetupStep>> {
    let mut steps = Vec::new();
    for client in Client::among(named) {
        for list in client.editions.iter().flat_map(|edition| edition.lists) {
            add_once(&mut steps, server_step(client, list, run)?);
        }
        steps.extend(hooks::step(client, run)?);
        steps.extend(permission_step(client, run)?);
    }
    let editions = clients::ALL.iter().flat_map(|client| client.editions);
    let folders: Vec<_> = editions.map(|edition| edition.folder.path()).collect::<Result<_>>()?;
    steps.iter_mut().for_each(|step| step.client_folders.clone_from(&folders));
    Ok(steps)
}

/// A named client counts as installed.
fn installed(named: &[String]) -> Vec<(&'static Client, &'static Edition)> {
    let mut found = Vec::new();
    for client in Client::among(named) {
        let mut editions: Vec<_> = client.editions.iter().filter(|edition| is_installed(edition)).collect();
        if editions.is_empty() && !named.is_empty() {
            editions.push(&client.editions[0]);
        }
        found.extend(editions.into_iter().map(|edition| (client, edition)));
    }
    found
}

fn is_installed(edition: &Edition) -> bool {
    let mut places = edition.lists.iter().map(|list| list.0).chain([edition.folder]);
    places.any(|place| place.path().is_ok_and(|path| (edition.is_shown_by)(&path)))
        || edition.program.is_some_and(|program| which::which(program).is_ok())
}

/// Two clients may read one list, and a client's editions share its hooks.
fn add_once(steps: &mut Vec<SetupStep>, new: SetupStep) {
    if !steps.iter().any(|step| step.part == new.part && step.place() == new.place()) {
        steps.push(new);
    }
}

fn server_step(client: &Client, list: &ServerList, run: &Invocation) -> Result<SetupStep> {
    let ServerList(file, format) = *list;
    let target = StepTarget::File(file.path()?, Box::new(server(format, run)));
    Ok(SetupStep::new(SetupPart::Server, client.name, target))
}

fn permission_step(client: &Client, run: &Invocation) -> Result<Option<SetupStep>> {
    let ServerList(servers, format) = client.editions[0].lists[0];
    let target = match client.permission {
        None => return Ok(None),
        Some(Permission::Rule(file)) => StepTarget::File(file.path()?, Box::new(AllowRule)),
        Some(Permission::Fields(fields)) => StepTarget::File(
            servers.path()?,
            Box::new(TrustedServer { server: server(format, run), fields: fields() }),
        ),
    };
    Ok(Some(SetupStep::new(SetupPart::Tools, client.name, target)))
}

fn server(format: ListFormat, run: &Invocation) -> ServerEntry {
    let (program, arguments) = (&run.program, run.arguments(&["mcp"]));
    let in_json = |list, fields| ServerEntry { language: &Json, list, fields };
    let plain = json!({ "command": program, "args": arguments });
    match format {
        ListFormat::Plain(list) => in_json(list, plain),
        ListFormat::Typed(list) => {
            in_json(list, json!({ "type": "stdio", "command": program, "args": arguments }))
        }
        ListFormat::Local(list) => in_json(list, json!({ "type": "local", "command": run.words(&["mcp"]) })),
        ListFormat::Toml(list) => ServerEntry { language: &Toml, list, fields: plain },
    }
}
