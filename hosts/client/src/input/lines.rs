//! Reads UTF-8 text by lines, knowing where it is for the sake of errors.

use std::io::{BufRead, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow};

/// The longest line of JSON. Long texts inside it are cut later.
const LINE_BYTES: u64 = 256 << 20;
const PIECE_BYTES: u64 = 1 << 20;

pub struct Lines<R> {
    name: String,
    input: R,
    /// The line of the last thing read.
    number: usize,
    is_mid_line: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(path: &Path, input: R) -> Self {
        Self { name: super::name(path), input, number: 0, is_mid_line: false }
    }

    /// `FILE: line N`.
    pub fn place(&self) -> String {
        format!("{}: line {}", self.name, self.number.max(1))
    }

    /// The next line that is not blank.
    pub fn line(&mut self) -> Result<Option<String>> {
        while let Some(line) = self.read(LINE_BYTES)? {
            if self.is_mid_line && line.len() as u64 >= LINE_BYTES {
                return Err(anyhow!("it is longer than the limit of {LINE_BYTES} bytes").context(self.place()));
            }
            if !line.trim().is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    /// The next line with its end, or the next part of a very long one.
    pub fn piece(&mut self) -> Result<Option<String>> {
        self.read(PIECE_BYTES)
    }

    fn read(&mut self, limit: u64) -> Result<Option<String>> {
        let starts_line = !self.is_mid_line;
        self.number += usize::from(starts_line);
        let mut bytes = Vec::new();
        (&mut self.input).take(limit).read_until(b'\n', &mut bytes).with_context(|| self.place())?;
        // A part must end between characters.
        while bytes.len() as u64 >= limit
            && (bytes.len() as u64) < limit + 3
            && self.input.fill_buf()?.first().is_some_and(|byte| byte & 0xc0 == 0x80)
        {
            (&mut self.input).take(1).read_to_end(&mut bytes)?;
        }
        if bytes.is_empty() {
            return Ok(None);
        }
        self.is_mid_line = !bytes.ends_with(b"\n");
        let mut text = String::from_utf8(bytes).map_err(|error| {
            anyhow!("it is not valid UTF-8 at byte {}; save it as UTF-8", error.utf8_error().valid_up_to() + 1)
                .context(self.place())
        })?;
        if starts_line && text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.ends_with("\r\n") {
            text.remove(text.len() - 2);
        }
        Ok(Some(text))
    }
}
