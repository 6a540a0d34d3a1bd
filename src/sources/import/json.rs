//! JSON as other programs write it: with a byte order mark, broken strings, or too large to hold.

use std::io::Read;

use anyhow::{Result, bail, ensure};
use bstr::{BString, ByteVec};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

const CHUNK_BYTES: usize = 256 * 1024;
const MAX_VALUE_BYTES: usize = 16 << 20;

/// A string that may hold half a surrogate pair, as titles on Windows and text cut by JavaScript do. Null is empty.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Option<BString>")]
pub struct LossyText(String);

impl std::ops::Deref for LossyText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<Option<BString>> for LossyText {
    fn from(bytes: Option<BString>) -> Self {
        Self(Vec::from(bytes.unwrap_or_default()).into_string_lossy())
    }
}

/// Walks a large document's outer objects and arrays, and has serde parse each value inside from memory.
/// Unlike serde's own reader it can go on after a value of the wrong shape, and it is several times faster.
pub struct Walker<R> {
    input: R,
    buffer: Vec<u8>,
    at: usize,
}

impl<R: Read> Walker<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), at: 0 }
    }

    /// Calls `entry` with each key of an object. It must read or skip the value.
    pub fn object(&mut self, mut entry: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        self.list([b'{', b'}'], |walker| {
            let key: Option<LossyText> = walker.value()?;
            ensure!(walker.take(b':')?, "expected `:`");
            entry(walker, &key.unwrap_or_default())
        })
    }

    /// Calls `item` for each item of an array. It must read or skip the item.
    pub fn array(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.list([b'[', b']'], item)
    }

    /// The next value; `None` if it is JSON, but not a `T`.
    pub fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        self.peek()?;
        loop {
            let rest = &self.buffer[self.at..];
            let parsed = parse(rest).map(|(value, length)| (Some(value), length));
            match parsed.or_else(|_| parse(rest).map(|(IgnoredAny, length)| (None, length))) {
                // A number that ends with the buffer may go on.
                Ok((value, length)) if length < rest.len() => {
                    self.at += length;
                    return Ok(value);
                }
                Err(error) if !error.is_eof() && rest.len() > CHUNK_BYTES => bail!("it is not valid JSON"),
                _ => self.fill()?,
            }
        }
    }

    pub fn skip(&mut self) -> Result<()> {
        self.value::<IgnoredAny>().map(drop)
    }

    /// The first byte of what comes next.
    pub fn peek(&mut self) -> Result<u8> {
        loop {
            match self.buffer.get(self.at) {
                Some(byte) if byte.is_ascii_whitespace() => self.at += 1,
                Some(&byte) => return Ok(byte),
                None => self.fill()?,
            }
        }
    }

    fn list(&mut self, [open, close]: [u8; 2], mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        ensure!(self.take(open)?, "expected `{}`", char::from(open));
        while !self.take(close)? {
            item(self)?;
            ensure!(self.take(b',')? || self.peek()? == close, "expected `,`");
        }
        Ok(())
    }

    fn take(&mut self, byte: u8) -> Result<bool> {
        let found = self.peek()? == byte;
        self.at += usize::from(found);
        Ok(found)
    }

    fn fill(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        ensure!(self.buffer.len() < MAX_VALUE_BYTES, "one value is larger than 16 MB");
        let wanted = CHUNK_BYTES.max(self.buffer.len()) as u64;
        let read = self.input.by_ref().take(wanted).read_to_end(&mut self.buffer)?;
        ensure!(read > 0, "it is cut short, or is not valid JSON");
        Ok(())
    }
}

/// The value at the start of `bytes`, which begin with no space, and its length.
fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    let value = values.next().unwrap_or_else(|| Err(serde::de::Error::custom("no value")))?;
    Ok((value, values.byte_offset()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_whole_wherever_the_buffer_ends() {
        for padding in CHUNK_BYTES - 30..CHUNK_BYTES {
            let document = format!(r#"[{}-1.5e3, "x", 12345, {{"a": [1]}}, 7]"#, " ".repeat(padding));
            let mut numbers = Vec::new();
            let read = |walker: &mut Walker<_>| walker.value::<f64>().map(|number| numbers.push(number));
            Walker::new(document.as_bytes()).array(read).unwrap();
            assert_eq!(numbers, [Some(-1500.0), None, Some(12345.0), None, Some(7.0)]);
        }
    }
}
