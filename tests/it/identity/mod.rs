//! A project is its repository: it keeps its history wherever it goes, and never gets another's.

mod folders;
mod forgetting;
mod machines;
mod names;
mod repositories;
mod rules;
mod shuffles;
mod upgrade;

use serde_json::{Value, json};

use crate::support::Sandbox;

/// The output of a command that is run in a folder below the home.
#[track_caller]
fn run_in(home: &Sandbox, folder: &str, arguments: &[&str]) -> String {
    Sandbox::stdout(home.recorder(arguments).current_dir(home.path(folder)))
}

/// Saves a checkpoint in a folder, and returns the project that it was filed under.
#[track_caller]
fn checkpoint(home: &Sandbox, folder: &str, step: &str) -> String {
    let stored = run_in(home, folder, &["note", "Stopped", "--next", step, "--json"]);
    serde_json::from_str::<Value>(&stored).unwrap()["project"].as_str().unwrap_or("(none)").to_owned()
}

/// The next step that `resume` gives in a folder.
#[track_caller]
fn next_step(home: &Sandbox, folder: &str) -> Option<String> {
    let brief: Value = serde_json::from_str(&run_in(home, folder, &["resume", "--json"])).unwrap();
    brief["checkpoint"]["metadata"]["next_step"].as_str().map(str::to_owned)
}

/// The next steps of all of a project's checkpoints, oldest first.
#[track_caller]
fn steps_of(home: &Sandbox, project: &str) -> Vec<String> {
    let answer = home.json(&["recent", "--project", project, "--type", "checkpoint"]);
    let events = answer["events"].as_array().unwrap().iter().rev();
    events.map(|event| event["metadata"]["next_step"].as_str().unwrap().to_owned()).collect()
}

/// The names that `projects` lists, sorted.
fn project_names(home: &Sandbox) -> Vec<String> {
    let answer = home.json(&["projects"]);
    let projects = answer["projects"].as_array().unwrap().iter();
    let mut names: Vec<_> = projects.map(|project| project["name"].as_str().unwrap().to_owned()).collect();
    names.sort();
    names
}

fn rename(home: &Sandbox, from: &str, to: &str) {
    std::fs::create_dir_all(home.path(to).parent().unwrap()).unwrap();
    std::fs::rename(home.path(from), home.path(to)).unwrap();
}

fn delete(home: &Sandbox, folder: &str) {
    std::fs::remove_dir_all(home.path(folder)).unwrap();
}

/// Clones a repository of the home, and points the clone at `origin`, as if it had come from there.
fn clone(home: &Sandbox, from: &str, to: &str, origin: Option<&str>) {
    home.git(&home.home, &["clone", "-q", from, to]);
    if let Some(origin) = origin {
        home.git(&home.path(to), &["remote", "set-url", "origin", origin]);
    }
}

/// Imports one request that was made in `folder` in March 2026, and returns its project, if it was stored.
fn import_turn(home: &Sandbox, folder: &str, request: &str) -> Option<String> {
    import_turn_on(home, folder, "", request)
}

/// The same with the branch that was checked out.
fn import_turn_on(home: &Sandbox, folder: &str, branch: &str, request: &str) -> Option<String> {
    let line = json!({
        "type": "user",
        "gitBranch": branch,
        "sessionId": request,
        "cwd": if folder.starts_with('/') { folder.into() } else { home.path(folder) },
        "timestamp": time_of(request),
        "message": {"role": "user", "content": request},
    });
    home.write("transcripts/turn.jsonl", format!("{line}\n"));
    home.run(&["import", "claude-code", "transcripts/turn.jsonl"]);
    project_of_turn(home, request)
}

/// The same from Codex, which notes the folder's origin.
fn import_turn_with_origin(home: &Sandbox, folder: &str, origin: &str, request: &str) -> Option<String> {
    let line = |kind, payload| json!({"timestamp": time_of(request), "type": kind, "payload": payload});
    let meta = json!({"id": request, "cwd": home.path(folder), "git": {"repository_url": origin}});
    let message = json!({"type": "user_message", "message": request});
    home.write("rollout.jsonl", format!("{}\n{}\n", line("session_meta", meta), line("event_msg", message)));
    home.run(&["import", "codex", "rollout.jsonl"]);
    project_of_turn(home, request)
}

fn time_of(request: &str) -> String {
    let second = twox_hash::XxHash3_64::oneshot(request.as_bytes()) % 3600;
    format!("2026-03-02T09:{:02}:{:02}.000Z", second / 60, second % 60)
}

/// The text of every state file.
fn state_files(home: &Sandbox) -> String {
    let files = ignore::WalkBuilder::new(home.data_dir().join("state")).hidden(false).build().flatten();
    files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect()
}

fn project_of_turn(home: &Sandbox, request: &str) -> Option<String> {
    let turn = home.events_of("agent_turn").into_iter().find(|turn| turn["text"] == request)?;
    Some(turn["project"].as_str().unwrap_or("(none)").to_owned())
}
