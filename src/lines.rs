//! Reading lines from input that we do not trust, in bounded memory.

use std::io::{self, BufRead};

pub struct LineRead {
    /// How far the input has moved on, the line's ending included.
    pub length: u64,
    /// If so, only its start was kept.
    pub is_too_long: bool,
}

/// Puts the next line in `line`, with its ending. Of one that does not fit in `max_bytes`, the rest is passed over.
/// Returns `None` at the end of the input.
pub fn read(input: &mut impl BufRead, max_bytes: usize, line: &mut Vec<u8>) -> io::Result<Option<LineRead>> {
    let Some(mut found) = read_start(input, max_bytes, line)? else { return Ok(None) };
    if found.is_too_long {
        found.length += input.skip_until(b'\n')? as u64;
    }
    Ok(Some(found))
}

/// The same, but the rest of a line that is too long is left in the input.
pub fn read_start(
    input: &mut impl BufRead,
    max_bytes: usize,
    line: &mut Vec<u8>,
) -> io::Result<Option<LineRead>> {
    line.clear();
    // `read_until` does the same, but is several times as slow at finding the end.
    while line.len() < max_bytes && !line.ends_with(b"\n") {
        let ready = match input.fill_buf() {
            Ok([]) => break,
            Ok(ready) => &ready[..ready.len().min(max_bytes - line.len())],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        let taken = memchr::memchr(b'\n', ready).map_or(ready.len(), |end| end + 1);
        line.extend_from_slice(&ready[..taken]);
        input.consume(taken);
    }
    let length = line.len();
    let is_too_long = length == max_bytes && !line.ends_with(b"\n");
    Ok((length > 0).then_some(LineRead { length: length as u64, is_too_long }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_and_the_next_is_whole() {
        let mut input = "abc\nabcd\nabcdefgh\n\nab".as_bytes();
        let mut line = Vec::new();
        let mut lines = Vec::new();
        while let Some(found) = read(&mut input, 4, &mut line).unwrap() {
            lines.push((String::from_utf8(line.clone()).unwrap(), found.length, found.is_too_long));
        }
        let expected =
            [("abc\n", 4, false), ("abcd", 5, true), ("abcd", 9, true), ("\n", 1, false), ("ab", 2, false)];
        assert_eq!(lines, expected.map(|(text, length, is_too_long)| (text.to_owned(), length, is_too_long)));
    }
}
