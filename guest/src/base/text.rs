//! Measuring and shortening text. Lengths count code points unless a name says bytes.

/// Stands where the middle of a text was cut out.
pub const GAP: &str = "\n[...]\n";

pub fn length(text: &str) -> usize {
    text.chars().count()
}

/// The first `limit` code points.
pub fn head(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// The last `limit` code points.
pub fn tail(text: &str, limit: usize) -> &str {
    text.char_indices().rev().nth(limit).map_or(text, |(start, c)| &text[start + c.len_utf8()..])
}

/// At most `limit` code points, the last being `…` if anything was cut.
pub fn clip(text: &str, limit: usize) -> String {
    match limit {
        _ if head(text, limit).len() == text.len() => text.to_owned(),
        0 => String::new(),
        _ => format!("{}…", head(text, limit - 1).trim_end()),
    }
}

/// About `limit` code points from both ends, most from the last, where errors and totals are printed.
pub fn ends(text: &str, limit: usize) -> String {
    if head(text, limit + GAP.len()).len() == text.len() {
        return text.to_owned();
    }
    format!("{}{GAP}{}", head(text, limit / 3), tail(text, limit - limit / 3))
}

/// Whether `c` is a control character, or an invisible one that reorders or hides text.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// The text on one line, without hidden characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || is_hidden(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A file's text as if it had been saved without a byte-order mark or carriage returns.
pub fn clean_file(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Text as a quotation of code, which it cannot close.
pub fn quote(text: &str, limit: usize) -> String {
    format!("`{}`", clip(&one_line(text), limit).replace('`', "'"))
}

/// Whether `word` is in a list of words with spaces between them.
pub fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

pub fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

/// The last part of a path.
pub fn base_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The end of a path, with at most so many parts.
pub fn last_parts(path: &str, count: usize) -> &str {
    let path = path.trim_end_matches('/');
    &path[path.rmatch_indices('/').nth(count - 1).map_or(0, |(at, _)| at + 1)..]
}

/// Runs of letters, digits and underscores.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether `c` is of a script that does not put spaces around its words or, in Korean, its particles.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// A model's reply without the code fence around all of it. Fences inside it stay.
pub fn unfence(reply: &str) -> &str {
    let reply = reply.trim();
    let inner =
        reply.strip_prefix("```").and_then(|rest| rest.split_once('\n')).and_then(|(_, body)| body.strip_suffix("```"));
    inner.map_or(reply, |body| body.trim_end_matches('`').trim())
}

/// Appends `item` unless it is there already or the list is full.
pub fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T, limit: usize) {
    if list.len() < limit && !list.contains(&item) {
        list.push(item);
    }
}

/// Drops the oldest items of a list that grows at its end.
pub fn keep_last<T>(list: &mut Vec<T>, limit: usize) {
    list.drain(..list.len().saturating_sub(limit));
}

/// Whole texts compare equal without regard to case, spacing or a final stop.
pub fn comparable(text: &str) -> String {
    one_line(text).to_lowercase().trim_end_matches(['.', '。', '!']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_code_points() {
        assert_eq!(clip("登录超时问题", 4), "登录超…");
        assert_eq!(clip("登录", 2), "登录");
        assert_eq!(clip("abc", 0), "");
        assert_eq!(tail("a😀b", 2), "😀b");
    }

    #[test]
    fn only_the_outer_fence_is_stripped() {
        assert_eq!(unfence("```md\na\n```sh\nls\n```\n```\n"), "a\n```sh\nls\n```");
        assert_eq!(unfence("a\n```\nls\n```"), "a\n```\nls\n```");
    }
}
