//! `docs/reference.md` is what the program says of itself. `UPDATE_REFERENCE=1` writes it anew.

use std::fmt::Write;

use office_recorder::mcp::{history, prompts};

/// An argument that this many commands or tools share is explained once, before them.
const SHARED_BY: usize = 5;

/// A command or a tool.
struct Item {
    usage: String,
    about: String,
    /// Each one's name as it is printed, and its meaning.
    arguments: Vec<(String, String)>,
}

fn table(page: &mut String, arguments: &[&(String, String)]) -> std::fmt::Result {
    if !arguments.is_empty() {
        writeln!(page, "\n| Argument | Meaning |\n|---|---|")?;
    }
    arguments
        .iter()
        .try_for_each(|(name, meaning)| writeln!(page, "| {name} | {} |", meaning.replace('|', "\\|")))
}

fn list(page: &mut String, items: &[Item]) -> std::fmt::Result {
    let all = || items.iter().flat_map(|item| &item.arguments);
    let mut shared = Vec::new();
    for argument in all() {
        if !shared.contains(&argument) && all().filter(|other| *other == argument).count() >= SHARED_BY {
            shared.push(argument);
        }
    }
    writeln!(page, "Many of them share these arguments:")?;
    table(page, &shared)?;
    for item in items {
        writeln!(page, "\n### `{}`\n\n{}", item.usage, item.about)?;
        let (usual, own): (Vec<_>, Vec<_>) = item.arguments.iter().partition(|it| shared.contains(it));
        if !usual.is_empty() {
            let names: Vec<_> = usual.iter().map(|(name, _)| name.as_str()).collect();
            writeln!(page, "Takes {}.", names.join(", "))?;
        }
        table(page, &own)?;
    }
    Ok(())
}

fn tools(page: &mut String) -> std::fmt::Result {
    writeln!(
        page,
        "## MCP tools\n\nThe server `office-history`, started by `office-recorder mcp`. Required arguments are in bold."
    )?;
    let mut items = Vec::new();
    for tool in history::tools() {
        let (schema, mut arguments) = (&tool.input_schema, Vec::new());
        for (name, property) in schema["properties"].as_object().unwrap() {
            let is_required = schema
                .get("required")
                .and_then(|names| names.as_array())
                .is_some_and(|names| names.contains(&name.as_str().into()));
            // The list of tools leaves out what a model can guess, to stay small.
            let meaning = match (property["description"].as_str(), name.as_str()) {
                (Some(description), _) => description,
                (_, "limit") => "From 1 to 1000",
                (_, "metadata") => "Any JSON object",
                (_, "format") => "text (default) or json",
                (_, "customer") => "Only this customer's projects",
                (_, "until") => "Like since; a date means its start",
                (_, "cursor") => "From the previous reply",
                (_, "round_up") => "Round each row up, as in 15m",
                _ => panic!("the reference has no words for the argument {name}"),
            };
            let bold = if is_required { "**" } else { "" };
            arguments.push((format!("{bold}`{name}`{bold}"), meaning.to_owned()));
        }
        items.push(Item {
            usage: tool.name.into(),
            about: tool.description.unwrap_or_default().into(),
            arguments,
        });
    }
    list(page, &items)?;
    writeln!(page, "\n## MCP prompts and resource\n\n| Name | Purpose |\n|---|---|")?;
    prompts::PROMPTS.iter().try_for_each(|prompt| {
        writeln!(page, "| `{}` | {}. Takes `project` |", prompt.name, prompt.description)
    })?;
    writeln!(page, "| `office-history://today` | Up to 200 events of the local day |")
}

fn commands(page: &mut String) -> std::fmt::Result {
    writeln!(
        page,
        "## Commands\n\nEvery command also takes `--config PATH` and `--data-dir PATH`; see [settings](settings.md)."
    )?;
    let mut program = office_recorder::cli::command();
    program.build();
    let mut items = Vec::new();
    for command in program.get_subcommands_mut().filter(|command| command.get_name() != "help") {
        let usage = command
            .render_usage()
            .to_string()
            .replace("Usage: office-recorder ", "")
            .replace(" [OPTIONS]", "");
        let mut arguments = Vec::new();
        for argument in command.get_arguments().filter(|argument| {
            !argument.is_global_set() && !argument.is_hide_set() && argument.get_id() != "help"
        }) {
            let values: Vec<_> =
                argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
            let values = (argument.get_action().takes_values() && !values.is_empty())
                .then(|| format!("One of: {}", values.join(", ")));
            let meaning =
                Vec::from_iter(argument.get_help().map(ToString::to_string).into_iter().chain(values))
                    .join(". ");
            if !meaning.is_empty() {
                arguments.push((format!("`{argument}`"), meaning));
            }
        }
        items.push(Item { usage, about: format!("{}.", command.get_about().unwrap()), arguments });
    }
    list(page, &items)?;
    writeln!(page)
}

#[test]
fn the_reference_matches_the_program() {
    let mut page = "# Commands and tools\n\nGenerated from the program by `UPDATE_REFERENCE=1 cargo test --test it reference`.\n\n".to_owned();
    commands(&mut page).and_then(|()| tools(&mut page)).unwrap();
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(file, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == page,
        "docs/reference.md is out of date; its first lines say how to update it"
    );
}
