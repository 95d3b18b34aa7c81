//! What the user's next message says about the turn before it.

use crate::base::hash::{self, set};
use crate::base::pattern::{CORRECTION, PRAISE, STILL_WRONG};
use crate::base::text;

pub fn is_correction(reply: &str) -> bool {
    let reply = text::head(reply.trim(), 160);
    // Past its first real sentence, a message has moved on to other things that are wrong.
    let end = reply.match_indices(['.', '!', '?', '。', '\n']).map(|(at, stop)| at + stop.len()).find(|&end| end > 12);
    let opening = &reply[..end.unwrap_or(reply.len())];
    let is_content = PRAISE.is_match(opening) && !text::contains_any(opening, &["but ", "但"]);
    STILL_WRONG.is_match(reply) || (CORRECTION.is_match(opening) && !is_content)
}

/// Hashes of a message's words of three or more characters, to notice a restatement without keeping the text.
pub fn words(message: &str) -> Vec<u32> {
    let lower = text::head(message, 4000).to_lowercase();
    set(lower.split_whitespace().filter(|word| text::length(word) >= 3).map(|word| hash::of(&[word]) as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corrections_are_told_from_new_tasks() {
        for reply in [
            "No, use the other file",
            "that didn't work",
            "It's still failing",
            "Same error.",
            "Thanks, but that broke the build.",
            "不对，应该改另一个文件",
            "还是报错",
            "你改的不对",
        ] {
            assert!(is_correction(reply), "{reply}");
        }
        for reply in [
            "Now add a test",
            "No, that is all, thanks!",
            "Next, the export button. When I click it, it does not work.",
            "Add a check that tells the user if it is wrong.",
            "不对称加密的部分也加个测试",
            "撤销按钮也加到工具栏上",
            "No tests cover this; add some",
            "Fix the wrong total on the cart page",
            "修复报错的测试",
        ] {
            assert!(!is_correction(reply), "{reply}");
        }
    }
}
