//! Changing another program's settings file while all else about it stays.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, UTF_8};

use crate::fs;

pub struct UserFile<'a> {
    path: &'a Path,
    /// With `\n` for each line break and no byte order mark. Empty if there is no file.
    pub text: String,
    mark: Option<&'static Encoding>,
    has_crlf: bool,
}

impl<'a> UserFile<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        let Some(text) = fs::read_text(path)? else {
            return Ok(Self { path, text: String::new(), mark: None, has_crlf: false });
        };
        let mut start = Vec::new();
        std::fs::File::open(path)?.take(3).read_to_end(&mut start)?;
        let has_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        let text = if has_crlf { text.replace("\r\n", "\n") } else { text };
        Ok(Self { path, text, mark: Encoding::for_bom(&start).map(|(encoding, _)| encoding), has_crlf })
    }

    /// Replacing a file by renaming would get past both of these, against its owner's wish.
    pub fn check_writable(&self) -> Result<()> {
        let metadata = fs::if_present(std::fs::metadata(self.path))?;
        ensure!(metadata.is_some() || !self.path.is_symlink(), "it is a link to a file that does not exist");
        ensure!(!metadata.is_some_and(|metadata| metadata.permissions().readonly()), "it is read-only");
        Ok(())
    }

    pub fn write(&self, text: &str) -> Result<()> {
        self.check_writable()?;
        // Windows PowerShell reads a script with no mark in the system's code page.
        let needs_mark =
            self.path.extension().is_some_and(|it| it == "ps1") && self.text.is_ascii() && !text.is_ascii();
        let mark = self.mark.or((cfg!(windows) && needs_mark).then_some(UTF_8));
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        let bytes = match mark {
            Some(encoding) => fs::encode(&format!("\u{feff}{text}"), encoding),
            None => text.into_bytes(),
        };
        fs::replace(self.path, &bytes)
    }
}
