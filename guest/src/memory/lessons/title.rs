//! A short name for a turn, from its prompt or else from its answer.

pub use super::subject::has_subject;
use super::subject::{names_at_least, past_command};
use crate::base::pattern::URL;
use crate::base::text::{self, among, base_name, starts_with_any};
use crate::base::{phrases, prose};
use crate::memory::profile::preferences;
use crate::trace::safety;

const LONGEST: usize = 70;
/// A shorter sentence picks one of the agent's options.
const SHORTEST_BYTES: usize = 12;
/// What comes later in a text is detail.
const LINES_READ: usize = 12;

/// Harnesses' tags that hold the user's own words. Others with `-` or `_` in their name hold the harness's.
const OWN_TAGS: &str = "command-args user_query user_request user_message user_input";
/// What editors put between their context and the prompt.
const REQUEST_HEADING: &str = "## My request for ";

/// Greetings and requests to act, which any prompt may open with.
const OPENERS: &str = "hi|hello|hey|good morning|thanks|thank you|ok|okay|alright|yes|yeah|yep|sure|great|good|nice|\
    perfect|cool|so|now|next|and|also|then|well|hmm|oh|ah|sorry|actually|please|can you|could you|would you|can we|\
    could we|let's|lets|let us|i want you to|i need you to|i want to|i'd like you to|i'd like to|i would like to|\
    i think|we need to|we should|help me|done|你好|好的|请|請|帮我|幫我|麻烦|こんにちは|はい|hola|por favor|bonjour|\
    hallo|bitte|olá|привет|пожалуйста";
/// A line with one of these announces the task, and does not state it.
const ANNOUNCING: &str = "the following|this plan|plan below|as follows|this feedback|以下|下面|如下|次の|\
    siguiente|suivant|folgenden|seguinte|следующий";
const PLAN_LABELS: &str = "plan|implementation plan|implementation spec|spec|task|title|计划|計畫|計劃|計画|実装計画";
/// How an answer opens a sentence that tells what was done, and what else marks one.
const DID: &str = "added|fixed|implemented|removed|renamed|replaced|changed|refactored|moved|extracted|created|wrote|\
    migrated|switched|simplified|updated|reverted|the issue was|the problem was|the bug was|root cause|the cause|the fix|\
    已修复|已添加|已实现|已修改|已更新|已新增|已移除|修复了|添加了|实现了";
const RESULT: &str = "now|を追加しました|を修正しました|を実装しました|を変更しました|を削除しました|を更新しました";
/// How an answer talks of itself, or of a failure to give one.
const NOT_A_RESULT: &str = "i'll|i will|i'm|i am|let me|here's|here is|here are|you're right|you are right|api error|\
    sorry|nothing|for now|right now|origin|main|pr|committed|pushed|commit|branch|working tree|worktree|pass|\
    passed|passing";

/// The text without tags, and without what the harness's own tags hold.
fn without_tags(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((tag, after)) = rest.trim_start().strip_prefix('<').and_then(|inner| inner.split_once('>')) {
        let name = tag.split(' ').next().unwrap_or(tag);
        let (inside, after) = after.split_once(&format!("</{name}>")).unwrap_or((after, ""));
        if among(name, OWN_TAGS) || !name.contains(['-', '_']) {
            kept.push_str(inside);
            kept.push('\n');
        }
        rest = after;
    }
    kept + rest
}

fn is_pasted(line: &str) -> bool {
    let letters = line.chars().filter(|c| c.is_alphabetic() || *c == ' ').count();
    starts_with_any(line, &["<", ">", "{", "|", "$ ", "% ", "at ", "File \"", "Traceback", "diff ", "@@", "+", "//"])
        || 10 * letters < 7 * text::length(line)
}

/// A line without markup, addresses or the folders of paths.
fn plain(line: &str) -> String {
    let line = URL.replace(&prose::unmarked(line), "").replace('`', "");
    let words = line.split_whitespace().map(|word| {
        let is_path = word.is_ascii() && word.matches('/').count() > 1;
        if is_path { base_name(word) } else { word }
    });
    let line = words.collect::<Vec<_>>().join(" ");
    // An attachment's label, such as "[Image #1]".
    match line.strip_prefix("[Image").or_else(|| line.strip_prefix("[Pasted")).and_then(|rest| rest.split_once(']')) {
        Some((_, rest)) => rest.trim_start().to_owned(),
        None => line,
    }
}

fn heading(line: &str) -> Option<String> {
    let line = plain(line.strip_prefix('#')?);
    let unlabelled = phrases::strip(&line, PLAN_LABELS).and_then(|rest| rest.strip_prefix([':', '：']));
    let heading = unlabelled.unwrap_or(&line).trim();
    has_subject(heading).then(|| heading.to_owned())
}

/// The first sentences that the writer typed, without their greetings.
pub fn sentences(lines: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for line in lines.iter().take(LINES_READ).map(|line| plain(line)).filter(|line| !is_pasted(line)) {
        for sentence in prose::sentences(&line) {
            found.push(phrases::skip(sentence, OPENERS).to_owned());
        }
    }
    found
}

fn of_task(task: &str, least_words: usize) -> Option<String> {
    let request = task.split_once(REQUEST_HEADING).and_then(|(_, rest)| rest.split_once('\n'));
    let task = without_tags(request.map_or(task, |(_, request)| request));
    let lines = prose::lines(past_command(&task));
    let first = *lines.first()?;
    let announces = text::length(first) < 100 && phrases::has(first, ANNOUNCING);
    if (announces || first.starts_with('#'))
        && let Some(heading) = lines.iter().take(4).find_map(|line| heading(line))
    {
        return Some(heading);
    }
    let is_only_announcement = announces && !names_at_least(first, 3);
    let candidates = sentences(&lines[usize::from(is_only_announcement)..]);
    candidates.into_iter().find(|sentence| names_at_least(sentence, least_words) && sentence.len() >= SHORTEST_BYTES)
}

fn of_answer(answer: &str) -> Option<String> {
    let lines = prose::lines(answer);
    // Further down, a sentence is about one part of the work.
    sentences(&lines[..lines.len().min(3)]).into_iter().find(|sentence| {
        names_at_least(sentence, 3)
            && (phrases::opens(phrases::skip(sentence, "i|i've|i have"), DID) || phrases::has(sentence, RESULT))
            && !sentence.ends_with([':', '：'])
            && !prose::is_question(sentence)
            && !phrases::has(sentence, NOT_A_RESULT)
            && safety::advice_is_safe(sentence, "")
    })
}

/// What a turn was about, or nothing if neither its prompt nor its answer says.
pub fn title(task: &str, answer: &str) -> Option<String> {
    let title = of_task(task, 2).or_else(|| of_answer(answer)).or_else(|| of_task(task, 1))?;
    // A preference reaches the agent through the profile alone, where the user decides on it.
    if preferences::is_stated_in(&title) {
        return None;
    }
    let title = title.trim_start_matches(['-', ' ']).trim_end_matches(['.', ':', ',', '。', '：', '\\', ' ']);
    Some(prose::shorten(title, LONGEST))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_the_part_that_says_something() {
        for (task, expected) in [
            ("Implement the following plan:\n\n# Plan: Round invoices once\n\n## Context", "Round invoices once"),
            ("Hi! Can you speed up the invoice export? It takes a minute.", "speed up the invoice export?"),
            ("/debug totals drop a cent", "totals drop a cent"),
            (
                "<command-name>/go</command-name>\n<command-args>cache the tax rates</command-args>",
                "cache the tax rates",
            ),
            ("<ide_selection>fn total</ide_selection>\nrename Cart to Basket", "rename Cart to Basket"),
            ("2031-01-02 10:11:12 [500] 0.31\n```\nboom\n```\nThe checkout page crashes.", "The checkout page crashes"),
            ("请帮我修复登录超时。", "修复登录超时"),
        ] {
            assert_eq!(title(task, "Done.").as_deref(), Some(expected));
        }
    }

    #[test]
    fn the_answer_speaks_for_a_prompt_that_only_agrees() {
        let answer = "Done. Invoices now round half to even.";
        assert_eq!(title("yes, go on", answer).as_deref(), Some("Invoices now round half to even"));
        assert_eq!(title("yes, go on", "Done. All tests pass."), None);
        assert!(title(&"invoice rounding ".repeat(20), "").is_some_and(|title| text::length(&title) <= LONGEST));
    }
}
