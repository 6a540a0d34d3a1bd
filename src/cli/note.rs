//! `note`.

use anyhow::{Result, ensure};

use super::waiting::{READING, RECORDING, with_spinner};
use crate::config::Places;
use crate::event::{Kind, Manual, Origin};
use crate::query::overview;
use crate::recorder::{Note, Recorder};
use crate::report::to_json;
use crate::store::History;
use crate::text::one_line;

const MAX_LINE_BYTES: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    /// note, decision, checkpoint, summary or any other [default: note]
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// The next step, which makes this a checkpoint
    #[arg(long, value_name = "STEP")]
    next: Option<String>,
    /// Any project's name [default: the current folder's]
    #[arg(long, short)]
    project: Option<String>,
    /// A related file or folder
    #[arg(long)]
    path: Option<std::path::PathBuf>,
    /// Print the stored event as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let text = args.words.join(" ");
    ensure!(
        !text.trim().is_empty(),
        "the note is empty; for example: office-recorder note \"Lexer done\" --next \"Fix the parser test\""
    );
    let implied = if args.next.is_some() { Manual::Checkpoint } else { Manual::Note };
    let note = Note {
        kind: args.kind.unwrap_or_else(|| Kind::Manual(implied).type_name()),
        project: args.project,
        path: args.path.map(|path| crate::paths::absolute(&path).to_string_lossy().into_owned()),
        text: Some(text),
        metadata: None,
        next_step: args.next,
    };
    let mut recorder = Recorder::new(&super::load(places)?);
    let history = History::new(recorder.store.clone());
    let named = note.project.as_deref().unwrap_or_default();
    let notice =
        with_spinner(READING, || overview::unknown_project(&history, &mut recorder.projects, named))?;
    let event = with_spinner(RECORDING, || recorder.record_note(Origin::Cli, note))?;
    let project =
        event.project.as_ref().map_or("with no project".to_owned(), |project| format!("in {project}"));
    if args.json {
        if let Some(notice) = notice {
            eprintln!("{notice}");
        }
        return super::say(to_json(&event)?);
    }
    super::say(one_line(&format!("Recorded the {} {project}.", event.type_name), MAX_LINE_BYTES))?;
    notice.map_or(Ok(()), super::say)
}
