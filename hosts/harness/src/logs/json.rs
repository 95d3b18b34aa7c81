//! JSON as harnesses write it, in logs and in hook payloads.

use std::io::{BufRead, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result};
use pawl_protocol::{ToolKind, limits};
use serde_json::Value;

/// Room for a line of pasted images. A longer one is passed over, so that memory stays bounded.
const LINE_BYTES: u64 = 128 << 20;

/// An argument longer than this is content, not a name or a path.
const SHORT_ARGUMENT_BYTES: usize = 300;

/// OpenAI's models bring this tool to any harness. Its one argument is a patch.
const PATCH_TOOL: &str = "apply_patch";

pub struct Lines<'a, R> {
    path: &'a Path,
    input: R,
    buffer: Vec<u8>,
    number: u64,
    offset: u64,
    warns: bool,
}

impl<'a, R: BufRead> Lines<'a, R> {
    pub fn new(path: &'a Path, input: R) -> Self {
        Self { path, input, buffer: Vec::new(), number: 0, offset: 0, warns: true }
    }

    /// For lines that will be read again.
    pub fn quiet(path: &'a Path, input: R) -> Self {
        Self { warns: false, ..Self::new(path, input) }
    }

    /// The next line that is JSON, with its offset.
    pub fn read(&mut self) -> Result<Option<(u64, Value)>> {
        loop {
            let start = self.offset;
            self.number += 1;
            self.buffer.clear();
            let length = match self.fill() {
                Ok(0) => return Ok(None),
                // A compressed log whose last frame is still being written.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
                other => other.with_context(|| format!("{}:{}", self.path.display(), self.number))?,
            };
            self.offset += length as u64;
            let is_whole = self.buffer.ends_with(b"\n") || length > self.buffer.len();
            match parse(&self.buffer) {
                Ok(line) => return Ok(Some((start, line))),
                Err(_) if !self.warns || !is_whole || self.buffer.trim_ascii().is_empty() => {}
                Err(error) => eprintln!(
                    "pawl: {}:{}: skipped a line that is not JSON from column {}",
                    self.path.display(),
                    self.number,
                    error.column()
                ),
            }
        }
    }

    fn fill(&mut self) -> std::io::Result<usize> {
        let kept = self.input.by_ref().take(LINE_BYTES).read_until(b'\n', &mut self.buffer)?;
        let is_too_long = kept as u64 == LINE_BYTES && !self.buffer.ends_with(b"\n");
        Ok(kept + if is_too_long { self.input.skip_until(b'\n')? } else { 0 })
    }
}

/// Also takes a byte-order mark, bad UTF-8, and the half of a surrogate pair that JavaScript leaves when it clips a text.
pub fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    let bytes = &*super::thinning::thinned(bytes)?;
    serde_json::from_slice(bytes).or_else(|_| {
        serde_json::from_str(&without_lone_surrogates(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}')))
    })
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (kept, length) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (&escape[..12], 12),
            (Some(0xd800..=0xdfff), _) => ("\u{fffd}", 6),
            _ if escape.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        mended.extend([before, kept]);
        rest = &escape[length..];
    }
    mended + rest
}

/// A text within the component's limit.
pub fn cut(text: &str) -> String {
    limits::cut(text, limits::TEXT_BYTES).into_owned()
}

pub fn has_any(object: &Value, keys: &[&str]) -> bool {
    keys.iter().any(|&key| object.get(key).is_some())
}

/// A string, or nothing for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The texts of a message's content, which is a string or a list of blocks.
pub fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let blocks = pawl_machine::json::items(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks)
}

pub fn joined(content: &Value) -> String {
    texts(content).collect::<Vec<_>>().join("\n")
}

/// A line for each image or recording in a tool's result. It differs as they do, so that the guard sees what is new.
pub fn media(content: &Value) -> impl Iterator<Item = String> {
    pawl_machine::json::items(content).iter().filter_map(|block| {
        let kind = block["type"].as_str().unwrap_or("image").trim_start_matches("input_");
        let places = [
            &block["source"],
            &block["data"],
            &block["image_url"],
            &block["inlineData"],
            &block["uri"],
            &block["resource"]["blob"],
            &block["attachment"]["attachmentId"],
        ];
        let data = places.into_iter().find(|data| !data.is_null()).filter(|_| !block["text"].is_string())?;
        let hash = xxhash_rust::xxh3::xxh3_64(data.get("data").unwrap_or(data).to_string().as_bytes());
        // Digits or hexadecimal would be taken for an id, and ignored.
        let name: String = (0..8).map(|place| char::from(b'k' + (hash >> (4 * place)) as u8 % 16)).collect();
        Some(format!("[{kind} {name}]"))
    })
}

/// A tool's result as text.
pub fn shown(content: &Value) -> String {
    texts(content).map(str::to_owned).chain(media(content)).collect::<Vec<_>>().join("\n")
}

/// Unix milliseconds, from those or from RFC 3339.
pub fn time(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse::<jiff::Timestamp>().ok()?.as_millisecond().try_into().ok())
}

/// What stands between `<tag>` and `</tag>`.
pub fn between<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

/// The text without any `<tag>` element.
pub fn without_element(text: &str, tag: &str) -> String {
    let (opening, closing) = (format!("<{tag}>"), format!("</{tag}>"));
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once(&opening)
        && let Some((_, after)) = inside.split_once(&closing)
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}

/// A call's arguments as text. The long ones go last, so that a file's path survives when its content is clipped.
pub fn arguments_text(arguments: &Value) -> String {
    let Some(fields) = arguments.as_object() else { return pawl_machine::json::plain(arguments) };
    let mut fields: Vec<String> =
        fields.iter().map(|(name, value)| format!("{}:{value}", Value::from(name.as_str()))).collect();
    fields.sort_by_key(|field| field.len() > SHORT_ARGUMENT_BYTES);
    format!("{{{}}}", fields.join(","))
}

/// A step's `input`: a shell's command line without the remarks beside it, a patch, or else all the arguments.
/// Arguments may be an object or JSON text.
pub fn step_input(tool: &str, kind: Option<ToolKind>, arguments: &Value) -> String {
    if kind != Some(ToolKind::Shell) && tool != PATCH_TOOL {
        return arguments_text(arguments);
    }
    let parsed = arguments.as_str().and_then(|json| parse(json.as_bytes()).ok());
    let fields = parsed.as_ref().unwrap_or(arguments);
    match ["command", "cmd", "input"].into_iter().find_map(|name| fields.get(name)) {
        Some(Value::String(command)) => command.clone(),
        Some(Value::Array(words)) => match &words.iter().map(text).collect::<Vec<_>>()[..] {
            [shell, .., "-c" | "-lc" | "-Command", script] if shell.to_lowercase().contains("sh") => {
                (*script).to_owned()
            }
            [shell, .., "/c" | "/C", script] if shell.to_lowercase().contains("cmd") => (*script).to_owned(),
            words => shlex::try_join(words.iter().copied()).unwrap_or_else(|_| words.join(" ")),
        },
        _ => arguments_text(arguments),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn half_a_surrogate_pair_is_replaced_and_a_whole_one_kept() {
        let parsed = parse(br#""\ud83d \ud83d\ude00 \\ud83d \ude00""#).unwrap();
        assert_eq!(parsed, "\u{fffd} \u{1f600} \\ud83d \u{fffd}");
    }

    #[test]
    fn a_path_comes_before_long_content() {
        let input = step_input("Write", None, &json!({ "content": "x".repeat(5000), "file_path": "a.rs" }));
        assert!(input.starts_with(r#"{"file_path":"a.rs","content":"xx"#));
    }

    #[test]
    fn every_form_of_shell_call_gives_its_command_line() {
        assert_eq!(
            step_input("Bash", Some(ToolKind::Shell), &json!({ "command": "ls -l", "description": "List" })),
            "ls -l"
        );
        assert_eq!(step_input("exec_command", Some(ToolKind::Shell), &json!(r#"{"cmd": "ls -l"}"#)), "ls -l");
        assert_eq!(
            step_input("shell", Some(ToolKind::Shell), &json!({ "command": ["bash", "-lc", "ls -l"] })),
            "ls -l"
        );
        assert_eq!(step_input("shell", Some(ToolKind::Shell), &json!({ "command": ["cat", "a b"] })), "cat 'a b'");
    }
}
