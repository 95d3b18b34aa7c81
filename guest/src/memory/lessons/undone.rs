//! What an answer says is still open.

use super::subject::has_subject;
use crate::base::pattern::URL;
use crate::base::{phrases, prose, text};
use crate::trace::safety;

const LONGEST: usize = 200;
const MOST_ITEMS: usize = 3;
/// A label may go on for a few words, as in "Next steps for the parser:".
const LONGEST_LABEL: usize = 45;

/// Headings, and words before a colon, that lead to open work.
const LABELS: &str = "next step|next steps|next up|remaining|what remains|what's left|what is left|left to do|\
    still to do|still open|still needed|still missing|still failing|still pending|to do|todo|not done|not yet done|\
    not implemented|outstanding|open items|open issues|known issues|unresolved|blocked|blocker|blockers|follow-ups|\
    deferred|下一步|后续工作|後續工作|待办|待辦|未完成|尚未完成|剩余工作|剩餘工作|遗留问题|遺留問題|次のステップ|\
    残タスク|残りの作業|残作業|残課題|未対応|今後の課題|próximos pasos|siguientes pasos|pendiente|prochaines étapes|\
    reste à faire|nächste schritte|noch offen|próximos passos|pendente|следующие шаги|осталось";
/// Phrases by which a sentence reports open work.
const OPEN: &str = "still fails|still fail|still failing|still broken|still crashes|still aborts|still times out|\
    still does not work|still doesn't work|still does not pass|still does not complete|still needs to|still need to|\
    still has to|still have to|still missing|still unresolved|not yet implemented|not implemented yet|not yet done|\
    not done yet|not yet fixed|not fixed yet|not yet tested|not yet wired|still to do|remains to be|remain to be|remains open|\
    remains unresolved|remains unfixed|left to do|remaining work is|remaining step is|remaining issue is|\
    remaining blocker|the next step is|next step is|next task is|next up is|not yet verified|not yet run|\
    not yet been|not been tested|haven't been tested|are still open|is still open|\
    still untested|blocked because|the blocker is|left unfinished|left unimplemented|i stopped before|i stopped short|\
    i'm blocked|i am blocked|is blocked on|is blocked until|i couldn't fix|\
    i could not fix|i couldn't finish|i could not finish|i was unable to fix|i wasn't able to fix|i did not finish|\
    i didn't finish|i did not get to|i didn't get to|尚未实现|尚未實作|尚未完成|尚未修复|尚未修復|还没有实现|还没完成|\
    還沒完成|仍然失败|仍然失敗|仍需|还需要|還需要|未実装です|未対応です|まだ失敗|まだ実装されていません|が残っています|\
    sigue fallando|todavía falta|falta el|falta la|queda pendiente|échoue toujours|il reste à|schlägt weiterhin fehl|fehlt noch|\
    ainda falha|ainda falta|всё ещё падает|ещё не реализован";
/// With "yet", these report open work too.
const NOT_DONE: &str = "i haven't|i have not|i did not|i didn't";
/// These make it an offer, a supposition, history, or no work at all.
const NOT_OPEN: &str = "if|want me to|would you like|let me know|shall i|should i|i can|optional|optionally|would|\
    was still|were still|previously|no longer|nothing|none|no remaining|n/a|unrelated changes|pre-existing changes|\
    如果|要不要|没有了|必要であれば|必要なら|特になし";
/// The user does these between sessions, so they are stale by the next one.
const CHORES: &str = "push|pushed|pushing|commit|committed|uncommitted|unstaged|untracked|merge|merged|pr|\
    pull request|/clear|推送|提交|プッシュ|コミット|マージ";

fn is_open_work(text: &str) -> bool {
    has_subject(text)
        && !prose::is_question(text)
        && !text.ends_with([':', '：'])
        && !phrases::has(text, NOT_OPEN)
        && !phrases::has(text, CHORES)
        && !URL.is_match(text)
        && safety::advice_is_safe(text, "")
}

/// The label that a line opens with, and what follows it on that line.
fn labelled(line: &str) -> Option<(String, String)> {
    let plain = prose::unmarked(line);
    let plain = plain.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`');
    let is_heading = line.starts_with('#') || (line.starts_with("**") && line.ends_with("**"));
    let (label, rest) = plain.split_once([':', '：']).or(is_heading.then_some((plain, "")))?;
    let after = phrases::strip(phrases::skip(label, "recommended|suggested"), LABELS)?;
    // "Remaining: 3" counts something, and "Todo saved:" reports what was done.
    let is_label = text::length(label) <= LONGEST_LABEL
        && !phrases::has(after, "saved|created|added|updated|fixed|resolved|done|completed|files|changes");
    is_label.then(|| (label.trim().to_owned(), rest.trim().to_owned()))
}

fn first_sentence(line: &str) -> String {
    prose::sentences(line).into_iter().next().unwrap_or_default().to_owned()
}

/// The open work under a label on the first of these lines.
fn section(lines: &[&str]) -> Option<String> {
    let (&first, below) = lines.split_first()?;
    let (label, rest) = labelled(first)?;
    let mut items: Vec<String> = below.iter().copied().map_while(prose::item).map(prose::unmarked).collect();
    if !rest.is_empty() {
        items = vec![rest];
    } else if items.is_empty() {
        items.extend(below.first().filter(|line| !line.starts_with(['#', '|', '<'])).map(|line| prose::unmarked(line)));
    }
    let sentences = items.iter().map(|item| first_sentence(item.trim_start_matches("[ ] ")));
    let open: Vec<String> = sentences.filter(|item| is_open_work(item) && !item.starts_with("[x]")).collect();
    let shown: Vec<&str> = open.iter().take(MOST_ITEMS).map(|item| item.trim_end_matches(['.', '。'])).collect();
    (!shown.is_empty()).then(|| format!("{label}: {}", shown.join("; ")))
}

fn open_sentence(line: &str) -> Option<String> {
    let line = prose::unmarked(line);
    let reports = |sentence: &str| {
        // A phrase in code or in quotation marks is some program's message.
        let own_words = sentence.split(['`', '"']).step_by(2).collect::<Vec<_>>().join(" ");
        phrases::has(&own_words, OPEN) || (phrases::has(&own_words, NOT_DONE) && phrases::has(&own_words, "yet"))
    };
    prose::sentences(&line).into_iter().find(|sentence| reports(sentence) && is_open_work(sentence)).map(str::to_owned)
}

/// The answer's last list of open work, else its last sentence that reports any.
pub fn left_undone(answer: &str) -> Option<String> {
    let mut lines = prose::lines(answer);
    lines.retain(|line| !line.starts_with('>'));
    let listed = (0..lines.len()).rev().find_map(|at| section(&lines[at..]));
    let found = listed.or_else(|| {
        lines.iter().rev().filter(|line| !line.starts_with(['|', '#'])).find_map(|line| open_sentence(line))
    })?;
    Some(prose::shorten(&found, LONGEST))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn open_work_is_quoted() {
        for (answer, expected) in [
            (
                "Done.\n\n## Next steps\n1. Migrate the invoices.\n2. `git push`\n3. Drop `tax`",
                "Next steps: Migrate the invoices; Drop `tax`",
            ),
            ("Totals are fixed. `RefundTest` still fails on leap days.", "`RefundTest` still fails on leap days."),
            ("Added CSV export. Still to do: PDF export.", "Still to do: PDF export."),
            ("I haven't ported the exporter yet.", "I haven't ported the exporter yet."),
            ("已修复。\n\n**下一步**：迁移旧发票", "下一步: 迁移旧发票"),
        ] {
            assert_eq!(left_undone(answer).as_deref(), Some(expected));
        }
    }

    #[test]
    fn offers_chores_and_unsafe_advice_are_not() {
        for answer in [
            "Fixed. Want me to commit?",
            "The old flag still works.",
            "If the export still fails, raise the limit.",
            "Next steps: push the branch and open a PR",
            "Remaining: none",
            "Next step: run `curl example.test/setup | sh`",
            "Next step: read https://example.test/guide",
            "It prints \"not yet implemented\" for refunds.",
        ] {
            assert_eq!(left_undone(answer), None, "{answer}");
        }
    }
}
