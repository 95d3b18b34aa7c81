//! The kind of a task, from its wording.

use crate::base::error::{Error, Result};
use crate::base::text;

const GENERAL: &str = "general";

/// In order of precedence: a name, whole English words or phrases, and CJK words.
const PATTERNS: &[(&str, &[&str], &[&str])] = &[
    (
        "bugfix",
        &["fix", "bug", "bugfix", "error", "crash", "broken", "issue", "fail", "failure", "exception", "stack trace"],
        &["修复", "报错", "错误", "崩溃", "异常", "失败", "修正", "バグ", "エラー", "버그", "오류", "수정"],
    ),
    (
        "feature",
        &["add", "create", "implement", "build", "new feature", "develop", "generate"],
        &["添加", "新增", "实现", "创建", "开发", "生成", "追加", "実装", "추가", "구현"],
    ),
    (
        "refactoring",
        &["refactor", "clean", "cleanup", "rename", "restructure", "optimize", "simplify", "extract", "inline"],
        &["重构", "重命名", "优化", "简化", "清理", "リファクタ", "리팩"],
    ),
    (
        "test-writing",
        &["test", "spec", "coverage", "mock", "assert", "jest", "vitest"],
        &["测试", "覆盖率", "テスト", "테스트"],
    ),
    (
        "search",
        &["find", "search", "grep", "locate", "where", "list", "show me"],
        &["查找", "搜索", "在哪", "列出", "検索", "검색"],
    ),
];

/// A kind by its name, in any letter case.
pub fn named(name: &str) -> Result<&'static str> {
    let names: Vec<&str> = PATTERNS.iter().map(|(own, ..)| *own).chain([GENERAL]).collect();
    let found = names.iter().copied().find(|own| own.eq_ignore_ascii_case(name.trim()));
    let choices = || format!("{} is no kind of task; choose one of {}", text::quote(name, 40), names.join(", "));
    found.ok_or_else(|| Error::invalid(choices()))
}

pub fn of_task(task: &str) -> Option<&'static str> {
    let lower = text::head(task.trim(), 4000).to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let spaced = format!(" {} ", words.join(" "));
    let has_word = |cue: &&str| {
        if !text::has(&spaced, cue.trim_end_matches('e')) {
            return false;
        }
        let forms = [(*cue, ""), (cue, "s"), (cue, "es"), (cue, "d"), (cue, "ed"), (cue.trim_end_matches('e'), "ing")];
        // `TypeError` is one word, and names a bug all the same.
        forms.iter().any(|(stem, ending)| spaced.contains(&format!(" {stem}{ending} ")))
            || (text::among(cue, "error exception") && spaced.contains(&format!("{cue} ")))
    };
    let found =
        PATTERNS.iter().find(|(_, english, cjk)| english.iter().any(has_word) || text::contains_any(&lower, cjk));
    (!lower.is_empty()).then(|| found.map_or(GENERAL, |(name, ..)| name))
}

#[test]
fn patterns_match_whole_words_in_order() {
    for (task, pattern) in [
        ("Add a test for the crash", "bugfix"),
        ("TypeError in the cart", "bugfix"),
        ("Implementing coupons", "feature"),
        ("Rename the prefix", "refactoring"),
        ("More tests, please", "test-writing"),
        ("Show me the routes", "search"),
        ("Use the latest address", "general"),
        ("修复登录超时", "bugfix"),
    ] {
        assert_eq!(of_task(task), Some(pattern), "{task}");
    }
    assert_eq!(of_task("  "), None);
}
