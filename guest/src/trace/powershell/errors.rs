//! PowerShell spreads an error over several lines, around a copy of the command. This puts each on one.

use crate::base::text::contains_any;

/// An output in which each of PowerShell's errors reads `Command: message`.
pub fn with_plain_errors(output: String) -> String {
    if !contains_any(&output, &["+ FullyQualifiedErrorId", "Line |"]) {
        return output;
    }
    let mut kept: Vec<String> = Vec::new();
    let mut lines = output.lines().map(str::trim_end).peekable();
    while let Some(line) = lines.next() {
        if line == "Line |" && !kept.is_empty() {
            let framed = std::iter::from_fn(|| lines.next_if(|line| line.get(..7).is_some_and(is_frame)));
            let message: Vec<&str> = framed.filter_map(|line| line.trim_start().strip_prefix('|')).collect();
            let heading = kept.pop().unwrap_or_default();
            let command = heading.split(':').next().unwrap_or_default();
            kept.push(format!("{command}: {}", joined(message.into_iter().filter(|part| !is_underline(part)))));
        } else if line.trim_start().starts_with("+ CategoryInfo") {
            let record = std::iter::from_fn(|| lines.next_if(|line| is_of_record(line)));
            let is_native = record.filter(|line| line.contains("NativeCommandError")).count() > 0;
            fold_classic(&mut kept, is_native);
        } else {
            kept.push(line.to_owned());
        }
    }
    kept.join("\n")
}

/// An error without the sentence that PowerShell adds to every one of its kind.
pub fn without_stock_advice(line: &str) -> &str {
    let advice = [" Check the spelling of the name", " For more information, see about_"];
    advice.iter().find_map(|advice| line.split_once(advice)).map_or(line, |(error, _)| error)
}

/// The start of a line of PowerShell 7's view: a line's number or blanks, and a bar.
fn is_frame(start: &str) -> bool {
    start.ends_with(" | ") && start[..4].bytes().all(|byte| byte == b' ' || byte.is_ascii_digit())
}

fn is_underline(line: &str) -> bool {
    line.contains('~') && line.bytes().all(|byte| b"+ ~".contains(&byte))
}

/// A line after `+ CategoryInfo`, which may have been wrapped.
fn is_of_record(line: &str) -> bool {
    line.trim_start().starts_with("+ FullyQualifiedErrorId") || (line.starts_with("   ") && !line.trim().is_empty())
}

fn joined<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    parts.map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Windows PowerShell's view: `Command : message`, a position in the user's language, the command and its underline.
/// A syntax error has its message after those. What another program wrote to standard error is given as it was written.
fn fold_classic(kept: &mut Vec<String>, is_native: bool) {
    /// A message is not wrapped over more lines than this.
    const MESSAGE_LINES: usize = 6;
    let recent = |lines: &[String], is_wanted: fn(&str) -> bool| {
        (lines.len().saturating_sub(MESSAGE_LINES)..lines.len()).rfind(|&at| is_wanted(&lines[at]))
    };
    let Some(underline) = recent(kept, is_underline).filter(|&at| at >= 2) else { return };
    let after = kept.split_off(underline + 1);
    kept.truncate(underline - 2);
    if !after.is_empty() {
        return kept.push(format!("ParserError: {}", joined(after.iter().map(String::as_str))));
    }
    let is_heading = |line: &str| line.split_once(" : ").is_some_and(|(command, _)| !command.contains(' '));
    let Some(heading) = recent(kept, is_heading) else { return };
    let error = joined(kept.split_off(heading).iter().map(String::as_str));
    let (command, message) = error.split_once(" : ").unwrap_or_default();
    kept.push(if is_native { message.to_owned() } else { format!("{command}: {message}") });
}
