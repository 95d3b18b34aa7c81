//! Reads Markdown as lines and sentences.

use super::text;

const FENCE: &str = "```";

/// The trimmed lines outside code fences, without empty ones or those that a cut in the middle has broken.
pub fn lines(text: &str) -> Vec<&str> {
    let Some((head, tail)) = text.split_once(text::GAP.trim()).or_else(|| text.split_once("[…]")) else {
        return unfenced(text, false);
    };
    let head = head.trim_end().rsplit_once('\n').map_or(head, |(whole, _)| whole);
    let tail = tail.trim_start().split_once('\n').map_or("", |(_, whole)| whole);
    let mut lines = unfenced(head, false);
    // The cut may have taken the opening of a fence.
    lines.extend(unfenced(tail, tail.matches(FENCE).count() % 2 == 1));
    lines
}

fn unfenced(text: &str, starts_in_code: bool) -> Vec<&str> {
    let parts = text.split(FENCE).skip(usize::from(starts_in_code)).step_by(2);
    parts.flat_map(str::lines).map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// The text of an item of a list.
pub fn item(line: &str) -> Option<&str> {
    let (mark, rest) = line.split_once(' ')?;
    let is_number = mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    (is_number || text::among(mark, "- * •")).then_some(rest.trim_start())
}

/// A line without its bullet, heading marks and emphasis, and with links reduced to their labels.
pub fn unmarked(line: &str) -> String {
    let line = item(line).unwrap_or(line).trim_start_matches('#').replace("**", "");
    let (mut plain, mut rest) = (String::new(), line.as_str());
    while let Some((before, after)) = rest.split_once("](")
        && let Some((lead, label)) = before.rsplit_once('[')
        && let Some((_, after_target)) = after.split_once(')')
    {
        plain.push_str(lead);
        plain.push_str(label);
        rest = after_target;
    }
    plain.push_str(rest);
    text::one_line(&plain)
}

/// The sentences of a line, each with its stop.
pub fn sentences(line: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut in_code) = (Vec::new(), 0, false);
    for (at, c) in line.char_indices() {
        in_code ^= c == '`';
        let end = at + c.len_utf8();
        let is_stop = match c {
            '。' | '！' | '？' | '；' => true,
            '.' | '!' | '?' => {
                let is_abbreviation = ["e.g", "i.e", " vs"].iter().any(|short| line[..at].ends_with(*short));
                line[end..].starts_with(' ') && !is_abbreviation
            }
            _ => false,
        };
        if is_stop && !in_code {
            sentences.push(line[start..end].trim());
            start = end;
        }
    }
    sentences.push(line[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

pub fn is_question(sentence: &str) -> bool {
    sentence.trim_end_matches(['*', '_', ')', '）', ' ']).ends_with(['?', '？'])
}

/// At most `limit` code points, cut between words where the script has spaces.
pub fn shorten(line: &str, limit: usize) -> String {
    if text::length(line) <= limit {
        return line.to_owned();
    }
    let head = text::head(line, limit.saturating_sub(1));
    let end = head.rfind(' ').filter(|at| 4 * at >= 3 * head.len()).unwrap_or(head.len());
    format!("{}…", head[..end].trim_end_matches([' ', ',', ';', ':']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_does_not_turn_code_into_prose() {
        assert_eq!(lines("One\nTw\n[...]\nde\ncode\n```\nThree"), ["One", "Three"]);
    }

    #[test]
    fn markup_is_dropped_and_code_is_not_split() {
        assert_eq!(unmarked("2. **See** [a.rs](/src/a.rs:3) now"), "See a.rs now");
        assert_eq!(sentences("Run `a. b`, e.g. twice. 好。Done"), ["Run `a. b`, e.g. twice.", "好。", "Done"]);
    }
}
