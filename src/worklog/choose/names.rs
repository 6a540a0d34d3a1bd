//! What a file's name alone says: a note, perhaps text, or a hidden file, backup or sync conflict.

use crate::text::is_among;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    /// An extension that notes have. It counts whatever its bytes, so a bad encoding is reported, not passed over.
    Note,
    /// No extension: a note if its bytes are text.
    Bare,
    /// A note if its bytes are text, and the kinds above offer nothing, or no date where this has one.
    Other,
    /// A format that a Markdown line would damage. Used only when the pattern asks for it.
    Structured,
}

const NOTES: &str = "md txt markdown mdown mkd mkdn mdx qmd rmd text org rst adoc wiki taskpaper todo";
const BACKUPS: &str = "bak backup bk bkp old orig rej tmp temp swp swo swx save autosave part partial \
    crdownload crswap kate-swp lock icloud conflict";
const STRUCTURED: &str = "base bat c canvas cfg conf cpp css csv db desktop drawio edn eml excalidraw go h \
    htm html ics ini ipynb java js json jsonl pdf ps1 py rs rtf sh sql svg tex toml \
    ts tsv url webloc xml yaml yml";

/// The stem and the extension. The `15` of `2026.09.15` is no extension.
pub fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.')
        .filter(|(_, end)| end.starts_with(|c: char| c.is_ascii_alphabetic()) && !end.contains(' '))
        .unwrap_or((name, ""))
}

/// `None` for a file that is never the note.
pub fn kind(name: &str) -> Option<FileKind> {
    if name.starts_with(['.', '~']) || name.ends_with(['~', '#']) {
        return None;
    }
    let (stem, extension) = split(name);
    if is_spare(stem) {
        return None;
    }
    if is_among(NOTES, extension) {
        Some(FileKind::Note)
    } else if is_among(BACKUPS, extension) || stem.split('.').skip(1).any(|inner| is_among(NOTES, inner)) {
        // A note's extension before another marks a copy, as in `log.md.1` and `log.md.gpg`.
        None
    } else if extension.is_empty() {
        Some(FileKind::Bare)
    } else {
        Some(if is_among(STRUCTURED, extension) { FileKind::Structured } else { FileKind::Other })
    }
}

/// The marks that sync services, Git and editors put in a stem. A note about "merge conflicts" has none.
fn is_spare(stem: &str) -> bool {
    if stem.split('.').skip(1).any(|inner| is_among(BACKUPS, inner) || inner == "excalidraw") {
        return true;
    }
    let followed_by_digit = |text: &str, mark: &str| {
        text.split(mark).skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit()))
    };
    if ["_BACKUP_", "_BASE_", "_LOCAL_", "_REMOTE_"].iter().any(|mark| followed_by_digit(stem, mark)) {
        return true;
    }
    let stem = stem.to_lowercase();
    let Some(at) = ["confli", "konflikt", "конфликт", "冲突", "競合"].iter().find_map(|word| stem.find(word))
    else {
        return false;
    };
    stem[..at].contains(['(', '[', '（'])
        || stem[..at].ends_with('.')
        || ["sync-conflict", "conflicted", "conflict copy", "_conflict_"]
            .iter()
            .any(|mark| stem.contains(mark))
        || ["_conflict-", "-conflict-"].iter().any(|mark| followed_by_digit(&stem, mark))
        || stem.ends_with("_conflict")
}

/// Whether `name` is how a file manager or sync service names a second copy of `original`.
pub fn is_copy_of(name: &str, original: &str) -> bool {
    let (stem, extension) = split(name);
    let (original, original_extension) = split(original);
    if extension != original_extension {
        return false;
    }
    let Some(added) = stem.strip_prefix(original) else {
        return stem.strip_prefix("Copy of ") == Some(original);
    };
    let word = added.trim_matches(|c: char| c.is_ascii_digit() || " -_—()".contains(c)).to_lowercase();
    let numbered =
        word.is_empty() && added.starts_with([' ', '(']) && added.matches(char::is_numeric).count() <= 2;
    let from_a_machine =
        ["-DESKTOP-", "-LAPTOP-", "-MacBook"].iter().any(|machine| added.starts_with(machine));
    numbered
        || from_a_machine
        || ["copy", "another copy", "backup", "bak", "old", "conflict", "kopie", "copie", "copia", "копия"]
            .contains(&&*word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spare_files_are_never_notes() {
        for name in [
            "~$log.md",
            "log.md.1",
            "log.md.~2~",
            "log.BAK",
            "log.bak.md",
            "log_BACKUP_4121.md",
            "log (Ann's conflicted copy 2026-09-16).md",
            "log (Case Conflict).md",
            "log (SFConflict ann 2026-09-16).md",
            "log (In Konflikt stehende Kopie).md",
            "log (Конфликтующая копия).md",
            "log_conflict-20260916-081500.md",
            "log_desk_Sep-16-081500-2026_Conflict.md",
            "log [conflicted].md",
            "log.conflict1.md",
            "Drawing 2026-09-16.excalidraw.md",
        ] {
            assert_eq!(kind(name), None, "{name}");
        }
        for name in ["2026-09-15 merge conflict.md", "conflict-resolution.md", "backup plan.TXT", "old.md"] {
            assert_eq!(kind(name), Some(FileKind::Note), "{name}");
        }
        assert_eq!(kind("2026.09.15"), Some(FileKind::Bare));
    }

    #[test]
    fn copies_are_told_from_siblings() {
        for name in [
            "log 2.md",
            "log (1).md",
            "log copy 2.md",
            "log - Copy.md",
            "Copy of log.md",
            "log-DESKTOP-A1.md",
        ] {
            assert!(is_copy_of(name, "log.md"), "{name}");
        }
        for name in ["log.md", "log2.md", "logbook.md", "log 2026.md"] {
            assert!(!is_copy_of(name, "log.md"), "{name}");
        }
    }
}
