//! What the guard says to the model and to the user.

use pawl_protocol::console::answer::GuardAction;

use super::calls::Finding;
use super::journal::Entry;
use crate::base::language::Language;

pub const CORRECTION: &str = "Your last response was cut off and discarded because it had begun to repeat itself. Do not go over the same ground \
    again. Take the next concrete step now, or give your answer with what you have; if you cannot, say what is in the way.";

pub fn reminder(finding: &Finding) -> String {
    format!(
        "{} Repeating it will not help. Try another way, wait if something needs time, or tell the user what is in the way.",
        finding.reason()
    )
}

pub fn denial(finding: &Finding) -> String {
    format!(
        "This call was not run. {} Do something different, or stop and tell the user what is in the way.",
        finding.reason()
    )
}

pub const LAST_DENIAL: &str = "This call was not run, and will not be. Make no more calls. End your turn now, and tell the user what is in the way.";

/// Why a turn was ended, for the user.
pub fn ending(entry: &Entry, language: Language) -> String {
    let (rule, id) = (language.pick(entry.rule.as_str(), chinese_rule(&entry.rule)), &entry.id);
    language.pick(
        format!("pawl ended this turn, because the model kept making a call that was denied ({rule}, id {id}). A new prompt starts afresh."),
        format!("模型反复发起已被拒绝的调用，pawl 结束了这一轮（{rule}，编号 {id}）。发送新的提示即可重新开始。"),
    )
}

pub fn bad_record(turns: usize) -> String {
    format!(
        "This call was not run: it failed in {turns} recent turns that went badly, and has not worked since. Try another way."
    )
}

pub fn recurring(times: usize) -> String {
    format!(
        "You have reasoned your way to the same point {times} times in this turn. Act on it, try another way, or tell the user what is in the way."
    )
}

fn chinese_rule(rule: &str) -> &str {
    match rule {
        "cycle" => "逐字循环",
        "near-cycle" => "近似循环",
        "phrase-pool" => "短语反复",
        "circling" => "原地打转",
        "counter" => "模板计数",
        "runaway-number" => "数字失控",
        "flood" => "字符刷屏",
        "repeated-failure" => "同样的失败",
        "repeated-call" => "同样的结果",
        "call-cycle" => "调用循环",
        "edit-revert" => "改了又改回",
        "failing-call" => "近期屡次失败",
        other => other,
    }
}

/// One line that says what was done, and how to override it. It holds no counts, which some harnesses read as HTTP statuses.
pub fn notice(entry: &Entry, is_journalled: bool, language: Language) -> String {
    let (rule, id) = (language.pick(entry.rule.as_str(), chinese_rule(&entry.rule)), &entry.id);
    let (part, chinese_part) = match entry.channel.as_str() {
        "reasoning" => ("reasoning", "推理"),
        "text" => ("answer", "回答"),
        _ => ("tool arguments", "工具参数"),
    };
    let done = match entry.action {
        GuardAction::Denied => {
            language.pick("denied a repeated tool call".to_owned(), "拒绝了一次重复的工具调用".to_owned())
        }
        GuardAction::Retried => language.pick(
            format!("cut a loop in the model's {part} and asked again"),
            format!("截断了模型{chinese_part}中的循环并已重试"),
        ),
        _ => language.pick(format!("cut a loop in the model's {part}"), format!("截断了模型{chinese_part}中的循环")),
    };
    let spare = language.pick(
        format!("; `pawl journal wrong {id}` spares this pattern"),
        format!("，`pawl journal wrong {id}` 不再拦截这种模式"),
    );
    let spare = if is_journalled { spare.as_str() } else { "" };
    language.pick(
        format!("pawl {done} ({rule}, id {id}). If that was wrong, `pawl allow` lets the next one through{spare}."),
        format!("pawl {done}（{rule}，编号 {id}）。如属误判，`pawl allow` 放行下一次{spare}。"),
    )
}
