//! Measuring and shortening text. Lengths count code points unless a name says bytes.

/// Stands where the middle of a text was cut out.
pub const GAP: &str = "\n[...]\n";

pub fn length(text: &str) -> usize {
    text.chars().count()
}

/// The first `limit` code points.
pub fn head(text: &str, limit: usize) -> &str {
    let start = &text[..text.floor_char_boundary(limit)];
    if start.len() == text.len() || (start.len() == limit && start.is_ascii()) {
        return start;
    }
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// The last `limit` code points.
pub fn tail(text: &str, limit: usize) -> &str {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..];
    if end.len() == text.len() || (end.len() == limit && end.is_ascii()) {
        return end;
    }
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
    let is_gap = |c: char| if c.is_ascii() { !c.is_ascii_graphic() } else { c.is_whitespace() || is_hidden(c) };
    let words = text.split(is_gap);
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
    let (word, list) = (word.as_bytes(), list.as_bytes());
    let Some(&first) = word.first() else { return list.is_empty() };
    let stands_at = |start: usize| {
        let is_whole =
            (start == 0 || list[start - 1] == b' ') && list.get(start + word.len()).is_none_or(|&next| next == b' ');
        is_whole && list[start..].starts_with(word) && !word.contains(&b' ')
    };
    memchr::memchr_iter(first, list).any(stands_at)
}

/// Like `str::contains`, which in WebAssembly spends most of its time getting ready.
pub fn has(text: &str, part: &str) -> bool {
    const SHORT_BYTES: usize = 400;
    let (text, part) = (text.as_bytes(), part.as_bytes());
    match part {
        [first, .., last] if text.len() <= SHORT_BYTES => memchr::memchr_iter(*first, text)
            .any(|start| text.get(start + part.len() - 1) == Some(last) && text[start..].starts_with(part)),
        _ => memchr::memmem::find(text, part).is_some(),
    }
}

pub fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| has(text, part))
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

#[test]
fn the_quick_searches_and_cuts_agree_with_the_plain_ones() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let mut draw = |most| (0..random.usize(..most)).map(|_| ['a', 'b', 'a', ' ', 'é'][random.usize(..5)]).collect();
        let (text, part, long): (String, String, String) = (draw(12), draw(4), draw(600));
        assert_eq!(has(&text, &part), text.contains(&part), "{text:?} {part:?}");
        assert_eq!(has(&long, &text), long.contains(&text));
        if !part.is_empty() {
            assert_eq!(among(&part, &text), text.split(' ').any(|word| word == part), "{text:?} {part:?}");
        }
        let (characters, limit) = (Vec::from_iter(text.chars()), part.len());
        assert_eq!(head(&text, limit), String::from_iter(characters.iter().take(limit)));
        assert_eq!(tail(&text, limit), String::from_iter(&characters[characters.len().saturating_sub(limit)..]));
    }
}
