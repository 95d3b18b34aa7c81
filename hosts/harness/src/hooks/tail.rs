//! What a tool hook needs from the end of a transcript. It never reads the whole.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::logs::json::parse;

/// Holds the last few calls, unless one printed a great deal.
pub const TAIL_BYTES: u64 = 64 << 10;

/// How long to wait for a harness that writes its transcript in batches.
pub const FLUSH_WAIT: Duration = Duration::from_millis(250);
pub const FLUSH_POLL: Duration = Duration::from_millis(10);

/// Empty if the transcript cannot be read. Its first line may be only the end of one.
pub fn tail(path: &Path, bytes: u64) -> String {
    let read = || -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        file.seek(SeekFrom::Start(length.saturating_sub(bytes)))?;
        let mut tail = Vec::with_capacity(length.min(bytes) as usize);
        file.take(bytes).read_to_end(&mut tail)?;
        Ok(tail)
    };
    let tail = if path.is_file() { read().unwrap_or_default() } else { Vec::new() };
    String::from_utf8(tail).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The lines that hold `word`. Only those that are asked for are parsed.
pub fn newest_first<'a>(tail: &'a str, word: &'a str) -> impl Iterator<Item = Value> + 'a {
    let lines = tail.lines().rev().filter(move |line| line.starts_with('{') && line.contains(word));
    lines.filter_map(|line| parse(line.as_bytes()).ok())
}

/// Finds the blocks of the response that made a call, in the end of a transcript.
pub type BlocksBefore = fn(tail: &str, call: &str) -> Option<Blocks>;

/// The reasoning, or else the text, of the response that made a call. Only the response's first call gives it,
/// so that parallel calls do not look like a thought that keeps coming back.
pub fn reasoning(transcript: &Path, call: &str, blocks_before: BlocksBefore) -> Option<String> {
    let (reasoning, said) = blocks_before(&tail(transcript, TAIL_BYTES), call)?;
    let in_order = |blocks: Vec<String>| blocks.into_iter().rev().collect::<Vec<_>>().join("\n");
    [reasoning, said].into_iter().map(in_order).find(|text| !text.trim().is_empty())
}

/// A response's blocks of reasoning and of text, the last first.
pub type Blocks = (Vec<String>, Vec<String>);
