//! What `append` and `check` answer.

use serde::Serialize;

use super::markdown::NoteChange;

#[derive(Debug, Clone, Serialize)]
pub struct Appended {
    pub status: AppendStatus,
    /// The note's name, never its path.
    pub file: Option<String>,
    pub line: Option<String>,
    pub message: String,
    /// The description as one line, without a bullet, a box or Markdown escapes of ours.
    #[serde(skip)]
    pub description: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AppendStatus {
    Written,
    /// Written, as the first item of a new checklist.
    Created,
    Duplicate,
    DryRun,
    Empty,
    NoDir,
    NoFile,
}

impl AppendStatus {
    /// Whether the note changed.
    pub fn wrote(self) -> bool {
        matches!(self, Self::Written | Self::Created)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Checked {
    pub status: CheckStatus,
    /// The note's name, never its path.
    pub file: Option<String>,
    pub items: Option<usize>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Ok,
    NoChecklist,
    NoDir,
    NoFile,
}

impl CheckStatus {
    /// The exit code of `worklog-mcp check`. An unreadable note, which is an error, has 1.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Ok => 0,
            Self::NoDir => 2,
            Self::NoFile => 3,
            Self::NoChecklist => 4,
        }
    }
}

pub(super) fn describe(action: NoteChange, dry_run: bool, file: &str) -> (AppendStatus, String) {
    let (status, verb, object) = match action {
        NoteChange::Duplicate => {
            return (
                AppendStatus::Duplicate,
                format!("{file} already has this item ticked, so it is unchanged"),
            );
        }
        NoteChange::Tick => (AppendStatus::Written, "tick", "the matching open item in"),
        NoteChange::Add => (AppendStatus::Written, "add", "the item to the checklist in"),
        NoteChange::StartList => (AppendStatus::Created, "start", "a checklist with this item in"),
        NoteChange::StartSection => {
            (AppendStatus::Created, "add", "the missing heading and this item at the end of")
        }
    };
    if dry_run {
        (AppendStatus::DryRun, format!("would {verb} {object} {file}"))
    } else {
        (status, format!("{verb}ed {object} {file}"))
    }
}
