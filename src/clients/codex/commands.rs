//! Follows each of a turn's shell commands to its end.
//!
//! Some versions tell of that end in an event. In the others it is pieced together from tool calls: a command may
//! outlast its first wait and be polled, and a script may start or poll several, and be waited for itself.

use foldhash::HashMap;
use jiff::Timestamp;
use sonic_rs::{JsonValueTrait, Value};

use super::script;
use crate::clients::Run;
use crate::clients::json::{self, first_text, items, number_after, text, words};

/// How a tool's output gives a command's status, in different versions.
const EXIT_LABELS: [&str; 2] = ["Exit code: ", "Process exited with code "];
const OUTPUT_LABEL: &str = "\nOutput:";

#[derive(Default)]
pub struct Commands {
    /// By the id of each call that has no result yet, and by that of each script that is still running.
    calls: HashMap<String, ShellCall>,
    cells: HashMap<i64, ShellCall>,
    /// The commands that may still be running, with their output so far, by Codex's number for the process.
    running: HashMap<i64, Run>,
    /// The commands whose end an event has told of and a result has not, and the other way round.
    in_events: Vec<String>,
    in_results: Vec<String>,
}

struct ShellCall {
    is_script: bool,
    targets: Vec<CommandSubject>,
    /// What a script has printed so far.
    printed: Vec<String>,
}

enum CommandSubject {
    New(Run),
    Polled(Option<i64>),
}

/// What a tool has told of one command.
#[derive(Default)]
pub struct Told {
    pub exit: Option<i64>,
    process: Option<i64>,
    output: String,
}

impl Commands {
    pub fn call(&mut self, id: &str, tool: &str, arguments: &Value, time: Option<Timestamp>) {
        let call = if tool == "wait" {
            let cell = &arguments["cell_id"];
            cell.as_i64().or_else(|| text(cell).parse().ok()).and_then(|cell| self.cells.remove(&cell))
        } else {
            let target = target(tool, arguments, time);
            target.map(|target| ShellCall { is_script: false, targets: vec![target], printed: Vec::new() })
        };
        self.calls.extend(call.map(|call| (id.to_owned(), call)));
    }

    pub fn script(&mut self, id: &str, source: &str, time: Option<Timestamp>) {
        let calls = script::calls(source);
        let targets = calls.iter().filter_map(|(tool, arguments)| target(tool, arguments, time)).collect();
        self.calls.insert(id.to_owned(), ShellCall { is_script: true, targets, printed: Vec::new() });
    }

    pub fn result(&mut self, id: &str, output: &Value) -> Vec<Run> {
        let Some(mut call) = self.calls.remove(id) else { return Vec::new() };
        let whole = words(output);
        let told = if call.is_script {
            call.printed.extend(printed(output));
            if let Some(cell) = number_after("Script running with cell ID ", &whole) {
                self.cells.insert(cell, call);
                return Vec::new();
            }
            call.shares()
        } else {
            vec![Told::by_tool(&whole)]
        };
        let ends = call.targets.into_iter().zip(told);
        ends.filter_map(|(target, told)| self.advance(target, told, call.is_script)).collect()
    }

    /// A script need not print a status. Its command may then have ended or not, and is given with what is known.
    fn advance(&mut self, target: CommandSubject, told: Told, is_script: bool) -> Option<Run> {
        let (mut run, polled) = match target {
            CommandSubject::New(run) => (run, None),
            CommandSubject::Polled(process) => {
                // A script may keep the number in a variable. It then means the command that was started last.
                let latest =
                    || self.running.iter().max_by_key(|(_, run)| run.started).map(|(process, _)| *process);
                let process = process.or_else(latest)?;
                (self.running.remove(&process)?, Some(process))
            }
        };
        run.output += &told.output;
        run.exit = told.exit;
        let may_have_ended = is_script && told.process.is_none() && !told.output.trim().is_empty();
        if run.exit.is_none()
            && let Some(process) = told.process.or(polled)
        {
            let output = if may_have_ended { String::new() } else { std::mem::take(&mut run.output) };
            self.running.insert(process, Run { output, ..run.clone() });
        }
        if run.command.is_empty() || !(run.exit.is_some() || may_have_ended) {
            return None;
        }
        if take(&mut self.in_events, &run.command) {
            return None;
        }
        self.in_results.extend(run.exit.map(|_| run.command.clone()));
        Some(run)
    }

    pub fn event(&mut self, item: &Value) -> Option<Run> {
        let command = command_line(&item["command"]);
        if item["source"] == "user_shell" || take(&mut self.in_results, &command) {
            return None;
        }
        self.in_events.push(command.clone());
        if item["status"] == "declined" {
            return None;
        }
        Some(Run {
            command,
            exit: Some(item["exit_code"].as_i64()?),
            output: first_text(item, &["aggregated_output", "formatted_output"]).to_owned(),
            folder: folder_of(text(&item["cwd"])),
            ..Run::default()
        })
    }
}

fn take(commands: &mut Vec<String>, command: &str) -> bool {
    commands.iter().position(|known| known == command).map(|at| commands.swap_remove(at)).is_some()
}

fn target(tool: &str, arguments: &Value, started: Option<Timestamp>) -> Option<CommandSubject> {
    match tool {
        "shell" | "shell_command" | "exec_command" => Some(CommandSubject::New(Run {
            command: command_line(arguments.get("cmd").unwrap_or(&arguments["command"])),
            folder: text(&arguments["workdir"]).to_owned(),
            started,
            ..Run::default()
        })),
        "write_stdin" => Some(CommandSubject::Polled(arguments["session_id"].as_i64())),
        _ => None,
    }
}

/// Each thing that a script has printed, without the heading that Codex puts before them.
fn printed(output: &Value) -> Vec<String> {
    let mut blocks = items(output).iter().map(|block| text(&block["text"])).chain(output.as_str());
    let first =
        blocks.next().and_then(|heading| heading.split_once(OUTPUT_LABEL)).map(|(_, rest)| rest.trim());
    first.filter(|first| !first.is_empty()).into_iter().chain(blocks).map(String::from).collect()
}

impl ShellCall {
    /// What a script printed of each of its commands. Where that cannot be told apart, they count as one command.
    fn shares(&mut self) -> Vec<Told> {
        let whole = self.printed.join("\n");
        let mut objects = Told::in_objects(&whole);
        if let ([_], [only]) = (&self.targets[..], &mut objects[..])
            && only.output.is_empty()
            && let [_, output] = &self.printed[..]
        {
            only.output.clone_from(output);
        }
        if objects.len() == self.targets.len() {
            return objects;
        }
        if self.printed.len() == self.targets.len() {
            return self.printed.iter().map(|block| Told::in_words(block)).collect();
        }
        if self.targets.len() == 1 {
            return vec![Told::in_words(&whole)];
        }
        let started = self.targets.drain(..).filter_map(|target| match target {
            CommandSubject::New(run) => Some(run),
            CommandSubject::Polled(_) => None,
        });
        let joined =
            started.reduce(|all, run| Run { command: format!("{}\n{}", all.command, run.command), ..all });
        self.targets.extend(joined.map(CommandSubject::New));
        vec![Told { output: whole, ..Told::default() }]
    }
}

impl Told {
    /// A tool answers with JSON, or with a few labelled lines and then the output.
    pub fn by_tool(reply: &str) -> Self {
        if let Some(reply) = json::parse(reply.as_bytes()).filter(|reply| reply.is_object()) {
            return Self::in_object(&reply);
        }
        let (labelled, output) = reply.split_once(OUTPUT_LABEL).unwrap_or((reply, ""));
        let number = |label: &&str| labelled.lines().find_map(|line| number_after(label, line));
        Self {
            exit: EXIT_LABELS.iter().find_map(number),
            process: number(&"Process running with session ID "),
            output: output.strip_prefix('\n').unwrap_or(output).to_owned(),
        }
    }

    fn in_object(reply: &Value) -> Self {
        Self {
            exit: reply.get("metadata").unwrap_or(reply)["exit_code"].as_i64(),
            process: reply["session_id"].as_i64(),
            output: text(&reply["output"]).to_owned(),
        }
    }

    /// The tools' answers that a script printed as JSON, wherever they stand among its other words.
    fn in_objects(printed: &str) -> Vec<Self> {
        const FIRST_KEYS: [&str; 5] = ["chunk_id", "wall_time_seconds", "exit_code", "session_id", "output"];
        let object = |(at, _)| {
            let rest: &str = &printed[at..];
            let key = rest[1..].trim_start().strip_prefix('"')?;
            FIRST_KEYS.iter().find(|first| key.starts_with(**first))?;
            let object = json::parse_start(rest)?;
            Some(Self::in_object(&object)).filter(|told| told.exit.or(told.process).is_some())
        };
        printed.match_indices('{').filter_map(object).collect()
    }

    /// A script words a status as it likes, such as `exit=1` or `SESSION_ID: 7`, before the output or after it.
    fn in_words(printed: &str) -> Self {
        if let Some(told) = Self::in_objects(printed).pop() {
            return told;
        }
        let ends = [printed.trim().lines().next_back(), printed.trim().lines().next()];
        let number = |labels: &[&str]| {
            ends.iter().flatten().find_map(|line| {
                let (label, number) = line.split_at(line.find(|c: char| c.is_ascii_digit())?);
                let label = label.replace(|c: char| !c.is_alphabetic(), "").to_lowercase();
                if labels.contains(&&*label) { number_after("", number) } else { None }
            })
        };
        // Codex cuts the middle out of a long answer, which is then no JSON.
        if let Some((head, output)) = printed.split_once(r#","output":""#) {
            let field = |key| number_after("", head.split_once(key)?.1);
            let (exit, process) = (field(r#""exit_code":"#), field(r#""session_id":"#));
            return Self { exit, process, output: output.replace(r"\n", "\n") };
        }
        let (exit, process) = (number(&["exit", "exitcode"]), number(&["session", "sessionid"]));
        Self { exit, process, output: printed.to_owned() }
    }
}

/// What the agent typed, without the `bash -lc` that Codex puts around it.
pub fn command_line(command: &Value) -> String {
    let parts: Vec<&str> = items(command).iter().map(text).chain(command.as_str()).collect();
    match parts[..] {
        [.., "-c" | "-lc" | "-Command", script] if parts[0].trim_end_matches(".exe").ends_with("sh") => {
            script.into()
        }
        [.., "-Command", script] => script.into(),
        _ => parts.join(" "),
    }
}

/// Newer versions give a folder as a `file:` address.
fn folder_of(cwd: &str) -> String {
    let Some(address) = cwd.strip_prefix("file://") else { return cwd.to_owned() };
    let path = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
    crate::paths::foreign::without_slash_before_drive(&path).to_owned()
}
