//! What the user's next message says about the turn before it.

use crate::base::hash::{self, set};
use crate::base::pattern::{CORRECTION, PRAISE, STILL_WRONG};
use crate::base::{phrases, prose, text};

const NO: &str = "no|nope|nah|non|nein|não|нет|いいえ|いえ|いや|不是|不";
/// What follows a "no" that declines something, or agrees.
const POLITE: &str = "thanks|thank you|thx|ty|that's fine|that is fine|it's fine|it is fine|its fine|\
    thats fine|this is fine|\
    fine|that's ok|that's okay|that is ok|it's ok|it's okay|its ok|that's all|that is all|that's it|that's enough|\
    that's good|that's great|that's right|that's correct|that'll do|that will do|it's good|this is good|all good|\
    all done|all set|looks good|looks fine|good enough|i'm good|i'm fine|i'm done|we're good|we're done|we are done|\
    you're right|you are right|no need|not needed|not necessary|not now|not yet|not for now|not today|not right now|\
    nothing else|nothing more|never mind|nevermind|no worries|no problem|don't bother|don't worry|leave it|\
    leave that|leave them|keep it|keep going|skip|ignore|later|maybe later|i'll|i will|i can|go ahead|carry on|\
    continue|just commit|let's move on|move on|gracias|está bien|así está bien|no hace falta|merci|c'est bon|\
    ça va|danke|passt|schon gut|obrigado|obrigada|está bom|tudo bem|спасибо|не надо|не нужно|всё хорошо|\
    大丈夫|結構|不要|ありがとう|谢谢|謝謝|不用";
/// Complaints that `CORRECTION` does not know. They count only at the start.
const OBJECTING: &str = "revert those|revert these|undo those|undo these|不對|錯了|不是這|違います|違う、|違う。|ちがいます|\
    そうじゃな|そうではな|元に戻して|eso está mal|está mal|eso no es|c'est faux|ce n'est pas ça|das ist falsch|\
    das stimmt nicht|está errado|isso está errado|неправильно|это не то";
const STILL_FAILING: &str = "還是不行|還是不對|還是失敗|還是一樣|還是報錯|搞錯了|改錯了|直っていません|直ってない|\
    直っていない|まだエラー|いまだにエラー|まだ動かない|まだ動きません|まだ失敗|sigue fallando|sigue sin funcionar|\
    marche toujours pas|fonctionne toujours pas|funktioniert immer noch nicht|geht immer noch nicht|\
    ainda não funciona|continua falhando|всё ещё не работает|все еще не работает";
/// Before a complaint, these make it a supposition or about other work.
const SUPPOSING: &str = "if|whether|unless|in case|should|must|unrelated|如果|要是|是否|もし";
const OFFERING: &str = "let me know|want me to|would you like|shall i|should i|if you want|if you'd like|if you like|\
    i can also|say the word|要不要|是否需要|需要我|如需|ますか|ましょうか|必要であれば|必要なら";

/// Whether a prompt only answers or corrects the turn before it.
pub fn is_follow_up(prompt: &str) -> bool {
    is_correction(prompt) || crate::base::words::names_no_subject(prompt)
}

/// Whether a reply rejects the turn before it, when it is not known how that turn ended.
pub fn is_correction(reply: &str) -> bool {
    is_correction_after(reply, false)
}

/// After a question or an offer, "no" is an answer, and only a complaint is a correction.
pub fn is_correction_after(reply: &str, was_asked: bool) -> bool {
    let reply = text::head(reply.trim(), 160);
    let Some(rest) = phrases::strip(reply, NO).filter(|rest| !rest.starts_with(text::is_cjk)) else {
        return complains(reply);
    };
    let rest = phrases::skip_pause(rest);
    if was_asked || phrases::opens(rest, POLITE) {
        complains(phrases::skip(rest, "no|nope")) || rest.split_once("but ").is_some_and(|(_, rest)| complains(rest))
    } else {
        complains(reply) || complains(rest)
    }
}

fn complains(reply: &str) -> bool {
    // Past its first real sentence, a message has moved on to other things that are wrong.
    let end = reply.match_indices(['.', '!', '?', '。', '\n']).map(|(at, stop)| at + stop.len()).find(|&end| end > 12);
    let opening = &reply[..end.unwrap_or(reply.len())];
    let is_content = PRAISE.is_match(opening) && !text::contains_any(opening, &["but ", "但"]);
    let still_wrong = STILL_WRONG.find_from(reply, 0).or_else(|| phrases::find(reply, STILL_FAILING));
    still_wrong.is_some_and(|found| !phrases::has(&reply[..found.start], SUPPOSING))
        || ((CORRECTION.is_match(opening) || phrases::opens(opening, OBJECTING)) && !is_content)
}

/// Whether an answer ends in a question or an offer, which a list of choices may follow.
pub fn asks(answer: &str) -> bool {
    let lines = prose::lines(answer);
    let last_paragraph = lines.iter().rposition(|line| prose::item(line).is_none()).unwrap_or(0);
    let is_asking =
        |line: &&str| prose::sentences(line).into_iter().any(prose::is_question) || phrases::has(line, OFFERING);
    lines[last_paragraph..].iter().any(is_asking)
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
            "No, that's fine, but you broke the login",
            "違います。別のファイルです",
            "Sigue fallando",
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
            "No, that's fine.",
            "Nope, all good",
            "No, I'll do it myself",
            "No, gracias",
            "不用了",
            "Run it again and see if it still fails",
        ] {
            assert!(!is_correction(reply), "{reply}");
        }
    }

    #[test]
    fn after_a_question_only_a_complaint_corrects() {
        assert!(asks("Fixed. Shall I also update the docs?") && asks("Which one?\n1. Redis\n2. A file"));
        assert!(asks("Done.\n\nLet me know if the limit should change.") && !asks("Why? A typo.\n\nIt is fixed."));
        assert!(!asks(""));
        for (reply, expected) in [("No.", false), ("No, use Redis", false), ("No, that's wrong", true)] {
            assert_eq!((is_correction(reply), is_correction_after(reply, true)), (true, expected), "{reply}");
        }
    }
}
