//! Whether words say what the work is about, or only steer it.

use crate::base::phrases::{self, is_spaced_letter};
use crate::base::text::{self, is_cjk};

/// Enough to judge by, and a bound on the work for a long prompt.
const READ: usize = 400;

/// Function words, assent, and the chores of any project.
const STEERING: &str = "a about above accept actually address after again agree agreed ahead all already alright also \
    am an and another any anything apply approach approve approved are as at back be been before below best better bit \
    both branch bug build but by can carry change check ci clean close code comment commit complete confirm continue \
    cool correct could create current did didn do does doesn doing don done draft else error everything exactly \
    execute fail failure far feedback file find fine finish first fix follow for from get git give go good got great \
    had has have hello help here hey hi hmm how i idea if implement implementation in into is isn issue it item its \
    just keep kick know last latest left let lets lgtm like lint ll look main make master maybe me merge more move my \
    need new next nice no nope not now of off oh ok okay on once one only open option or origin other our out over \
    part passed perfect phase plan please pls pr problem proceed proposed pull push re ready rebase recent \
    recommendation remain remote request rerun rest resume retry review right run same second see ship should skip so \
    some sorry sound stage start status step still stop success successfully suggestion summary sure task test than \
    thank that the their them then there these they thing think third this those three to too try two undo up update \
    us use ve verify wait want was way we well were what when where which why will with work would yeah yep yes you \
    your yup committed context overview description specification goal background \
    sí si vale dale hazlo sigue continúa continua adelante por favor gracias eso el la lo de que \
    oui vas merci accord fais le ça et il te plaît ja nein bitte weiter mach machen danke das es und gut \
    sim não pode obrigado faça isso continuar да нет давай продолжай продолжи хорошо спасибо сделай это пожалуйста";
const STEERING_UNSPACED: &str = "继续|繼續|好的|可以|没问题|沒問題|开始|開始|执行|執行|同意|确认|確認|提交|推送|合并|合併|\
    谢谢|謝謝|帮我|幫我|一下|这个|這個|那个|那個|这样|這樣|然后|然後|修复|修復|修正|修改|问题|問題|测试|測試|运行|方案|\
    计划|計畫|計劃|实现|實作|实施|以下|全部|下一步|完成|代码|再试|重试|好|是|对|對|行|嗯|请|請|吧|了|的|吗|嗎|就|做|改|先|\
    再|都|把|我|你|并|並|和|按|用|作成|実行|実装|対応|完了|指摘|続|進|願|下|良|了解|変更|次|コミット|プッシュ|マージ|\
    テスト|レビュー|コード|ブランチ|계속|진행|커밋|해주세요|해줘|좋아요|네";

fn is_steering(word: &str) -> bool {
    let is_listed = |word: &str| text::among(word, STEERING) || text::among(&format!("{word}e"), STEERING);
    text::among(word, STEERING)
        || ["s", "es", "ed", "ing"].iter().filter_map(|ending| word.strip_suffix(*ending)).any(is_listed)
}

/// A prompt past the name of the slash command or skill that opens it.
pub fn past_command(prompt: &str) -> &str {
    let prompt = prompt.trim();
    let (first, rest) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c));
    if first.strip_prefix(['/', '$']).is_some_and(is_name) { rest.trim_start() } else { prompt }
}

/// Whether a text has at least so many words that name something. Two CJK characters count as a word.
pub fn names_at_least(text: &str, words: usize) -> bool {
    let mut halves = 0;
    let mut rest = text::head(text, READ);
    while let Some(c) = rest.chars().next().filter(|_| halves < 2 * words) {
        if is_spaced_letter(c) {
            let (word, after) = rest.split_at(rest.find(|c: char| !is_spaced_letter(c)).unwrap_or(rest.len()));
            // A letter or a number picks from the agent's last list.
            let is_word = word.chars().filter(|c| c.is_alphabetic()).count() >= 2;
            halves += 2 * usize::from(is_word && !is_steering(&word.to_lowercase()));
            rest = after;
        } else if is_cjk(c)
            && let Some(after) = phrases::strip(rest, STEERING_UNSPACED)
        {
            rest = after;
        } else {
            let is_hiragana = ('\u{3041}'..='\u{309f}').contains(&c);
            halves += usize::from(is_cjk(c) && !is_hiragana);
            rest = &rest[c.len_utf8()..];
        }
    }
    halves >= 2 * words
}

/// Whether a prompt says what it is about, unlike "yes, apply" or "commit this".
pub fn has_subject(prompt: &str) -> bool {
    names_at_least(past_command(prompt), 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steering_is_no_subject() {
        for prompt in
            ["yes, apply", "Push and open a PR", "go with B", "/ship", "继续", "はい、続けてください", "Да, давай", ""]
        {
            assert!(!has_subject(prompt), "{prompt}");
        }
        for prompt in
            ["fix the login", "/debug slow invoices", "/etc/hosts is ignored", "修复登录超时", "ログインを修正して"]
        {
            assert!(has_subject(prompt), "{prompt}");
        }
    }
}
