//! A note's bytes as text, and an edit of that text as bytes.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_8};

pub struct Decoded<'a> {
    /// Without the byte order mark.
    pub text: Cow<'a, str>,
    encoding: &'static Encoding,
    mark_length: usize,
}

impl<'a> Decoded<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let text = encoding
            .decode_without_bom_handling_and_without_replacement(&bytes[mark_length..])
            // UTF-32, and UTF-16 with no mark, can decode without error, but never without NULs.
            .filter(|text| memchr::memchr(0, text.as_bytes()).is_none())
            .context("it has NULs, or is neither UTF-8 nor UTF-16 with a BOM; save it as UTF-8 text")?;
        Ok(Self { text, encoding, mark_length })
    }

    /// The bytes of the file that `range` of the text stands for, and `replacement` in the file's encoding.
    pub fn encode(&self, range: Range<usize>, replacement: &str) -> (Range<usize>, Vec<u8>) {
        let size =
            |text: &str| if self.encoding == UTF_8 { text.len() } else { 2 * text.encode_utf16().count() };
        let start = self.mark_length + size(&self.text[..range.start]);
        (start..start + size(&self.text[range]), crate::fs::encode(replacement, self.encoding))
    }
}
