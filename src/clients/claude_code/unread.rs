//! Empties the copies of files in a record before it is parsed. Nothing reads them, and they are half of a transcript.
//!
//! They are known by their spelling. Where a version spells them otherwise, they are only parsed in vain.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::tools::REFUSALS;
use crate::clients::json::end_of_text;
use crate::clients::transcript::OpenCalls;

/// A shorter line is parsed in about the time that it takes to search it.
const LEAST_LINE_BYTES: usize = 2048;

pub fn empty_copies_of_files(line: &mut Vec<u8>, calls: &OpenCalls) {
    if line.len() < LEAST_LINE_BYTES {
        return;
    }
    // A mark has quotes that are not escaped, so it cannot stand inside a text.
    static MARKS: LazyLock<[Finder; 3]> = LazyLock::new(|| {
        [r#"","type":"tool_result","content":""#, r#""file":{"filePath":""#, r#""originalFile":""#]
            .map(Finder::new)
    });
    let [result, file, original] = &*MARKS;
    let after = |mark: &Finder, line: &[u8]| Some(mark.find(line)? + mark.needle().len());
    let mut reads = calls.iter().filter(|(_, call)| call.name == "Read").peekable();
    if reads.peek().is_some()
        && let Some(shown) = after(result, line)
        && let Some(call) = line[..shown - result.needle().len()].rsplit(|&byte| byte == b'"').next()
        && reads.any(|(id, _)| id.as_bytes() == call)
        && !REFUSALS.iter().any(|refusal| line[shown..].starts_with(refusal.as_bytes()))
    {
        empty_text(line, shown);
        if let Some(end) = after(file, line).and_then(|path| end_of_text(line, path))
            && let Some(rest) = line[end..].strip_prefix(br#"","content":""#)
        {
            empty_text(line, line.len() - rest.len());
        }
    } else if let Some(copy) = after(original, line) {
        empty_text(line, copy);
    }
}

fn empty_text(line: &mut Vec<u8>, start: usize) {
    if let Some(end) = end_of_text(line, start) {
        line.drain(start..end);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::clients::transcript::ToolCall;

    #[test]
    fn only_the_copies_of_files_are_emptied() {
        let file = r#"a "quoted" \"originalFile":"word\"#.repeat(100);
        let refusal = format!("{}read it. The user said: {file}", REFUSALS[0]);
        let call =
            |(id, name): (&str, &str)| (id.into(), ToolCall { name: name.into(), ..ToolCall::default() });
        let calls =
            [("thread", "Bash"), ("read", "Read"), ("edited", "Edit")].into_iter().map(call).collect();
        let record = |id: &str, shown: &str, details| {
            let result = json!({"tool_use_id": id, "type": "tool_result", "content": shown});
            json!({"message": {"content": [result]}, "toolUseResult": details}).to_string()
        };
        let records = |copy: &str| {
            [
                record("read", copy, json!({"file": {"filePath": "a\"b", "content": copy}})),
                record("read", &refusal, json!(refusal)),
                // The id of this command ends in that of the read.
                record("thread", &file, json!({"stdout": file})),
                record("edited", "Done.", json!({"originalFile": copy, "content": file})),
            ]
        };
        for (whole, emptied) in records(&file).into_iter().zip(records("")) {
            let mut line = whole.into_bytes();
            empty_copies_of_files(&mut line, &calls);
            assert_eq!(String::from_utf8(line).unwrap(), emptied);
        }
    }
}
