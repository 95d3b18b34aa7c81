//! Reads what a prompt asks for beyond its task.

use super::LONGEST;
use crate::base::redact::MARK;
use crate::base::{phrases, prose, text};

/// A longer prompt is mostly pasted text, whose "from now on" need not be the user's.
const OWN_WORDS: usize = 1000;
const MOST_SAID: usize = 5;

const FILLERS: &str = "please|and|also|ok|okay|oh|but|so|just|actually|请|請|你|另外|还有|還有|这个项目|這個專案|本项目|\
    por favor|bitte|пожалуйста";
const LASTING: &str = "from now on|going forward|from here on|from here on out|以后|以後|今后|今後|今後は|从现在起|\
    从现在开始|從現在起|從現在開始|これからは|以降は|앞으로는|de ahora en adelante|a partir de ahora|désormais|dorénavant|\
    à partir de maintenant|ab jetzt|ab sofort|von nun an|de agora em diante|a partir de agora|отныне|впредь|\
    с этого момента";
const LASTING_AT_END: &[&str] = &["from now on", "going forward"];
const REMEMBER: &str = "remember|remember that|remember to|remember this|记住|記住|覚えておいて|recuerda que|\
    souviens-toi que|merk dir|lembre-se de que|запомни";
const HABITUAL: &str = "i prefer|i like to|i always|i usually|always|never|我偏好|我喜欢|我喜歡|我习惯|我習慣|请确保|\
    务必|務必|总是|永远不要|偏好：|习惯：|要求：|规则：|偏好:|习惯:|要求:|规则:|常に|siempre|nunca|sempre|всегда|никогда не";
const ALL_PROJECTS: &str = "in all my projects|in all of my projects|in all projects|in all our projects|\
    for all my projects|for all projects|across all my projects|across all projects|in every project|\
    for every project|in any project|in all my repos|in all repos|in every repo|在所有项目中|在所有项目里|在我所有的项目中|\
    所有项目|在所有專案中|所有專案|すべてのプロジェクトで|全てのプロジェクトで|全プロジェクトで|en todos mis proyectos|\
    dans tous mes projets|in allen meinen projekten|in allen projekten|em todos os meus projetos|\
    во всех моих проектах|во всех проектах";
const TAKING_BACK: &str = "forget what i said about|forget what i told you about|forget everything i said about|\
    forget my preference|forget the preference|forget my rule|forget the rule|disregard what i said about|\
    i take back what i said about|忘掉我|忘记我|忘記我|忘了我|olvida lo que dije|oublie ce que j'ai dit|\
    vergiss, was ich|vergiss was ich|esqueça o que eu disse|забудь, что я говорил|забудь, что я говорила";
/// Japanese ends with its verb.
const TAKING_BACK_AT_END: &str = "は忘れて|を忘れて";

/// What follows a cue that asks for nothing.
const NO_WISH: &str =
    "me|it|when|how|what|mind|never mind|再|吗|嗎|的|可能|也许|也許|会|會|密码|密碼|我这|の|対応|、どう|どう";
const FOR_NOW: &str = "for now|this time|this one|this task|this session|today|are done|暂时|暫時|这次|這次|先|今回";
const PAST: &str = "yesterday|last week|last time|last night|last month|the other day|ago|earlier|we had|i had|\
    we saw|we fixed|you fixed|we discussed|we talked|i mentioned|was|were|is back|came back|昨天|上次|那个|那個|昨日|前回";
/// "Remember that crash" points at a thing. A statement has a subject like these, or a verb like the next.
const SUBJECTS: &str = "i|i'm|we|we're|you|my|our|the|this|all|every|in|on|for|when|always|never";
const VERBS: &str = "is|are|has|have|must|should|needs|need|uses|use|lives|live|runs|run|requires|require|goes|go|\
    means|takes|only|always|never|can't|cannot|doesn't|don't";
/// How an instruction that can be followed again and again begins.
const INSTRUCTING: &str = "use|always|never|don't|do not|avoid|prefer|keep|write|answer|reply|respond|run|ask|indent|\
    commit|put|stop|only|be|speak|name|format|都|用|使用|不要|一律";
const TASK_VERBS: &str = "create|edit|fix|write|read|search|find|add|implement|帮我|幫我|请帮|能不能|可以";
const DO_IT: &str = "implement it|implement this|implement that|make it so|make that change|make this change|\
    make the change|change it|fix it|update the code|实现一下|请实现|實作一下|改一下|実装して";
/// What is asked of a program, and not of an agent.
const BEHAVIOUR: &str = "should return|must return|will return|returns|should show|must show|shows|should display|\
    should redirect|should respond|should throw|should reject|should accept|should send|should default|should be able|\
    应该返回|应返回|应该显示|應該回傳|應該顯示|を返すように|を表示するように";
const AGENTS_WORK: &str = "you|your|i|we|commit|commits|answers|replies|tests|comments|code|functions|prs|docs|你";

#[derive(Debug, PartialEq)]
pub struct Wish {
    pub text: String,
    /// Whether it is plainly meant to last.
    pub is_explicit: bool,
    pub is_global: bool,
}

#[derive(Debug, PartialEq)]
pub enum Said {
    Wish(Wish),
    /// The topic of the preferences to drop.
    TakeBack(String),
}

/// What the whole prompt says about each of its sentences.
struct Setting {
    asks_for_work: bool,
    /// Whether it says "implement it", so that a "from now on" describes the change to make.
    orders_change: bool,
    is_one_sentence: bool,
}

/// The sentences outside code fences and quotations. The items of a list each get the line that leads to it.
fn sentences(prompt: &str) -> Vec<String> {
    let (mut sentences, mut lead) = (Vec::new(), "");
    for line in prose::lines(prompt).into_iter().filter(|line| !line.starts_with('>')) {
        if let Some(item) = prose::item(line).filter(|_| !lead.is_empty()) {
            sentences.push(format!("{lead} {item}"));
            continue;
        }
        let own = prose::sentences(line);
        lead = own.last().copied().filter(|last| last.ends_with([':', '：'])).unwrap_or_default();
        sentences.extend(own.into_iter().map(str::to_owned));
    }
    sentences
}

/// The sentence without its "in all my projects", if it has one.
fn without_scope(sentence: &str) -> Option<String> {
    let scope = phrases::find(sentence, ALL_PROJECTS)?;
    let (before, after) = (&sentence[..scope.start], &sentence[scope.end..]);
    Some(match phrases::skip_pause(after) {
        "" => format!("{}{after}", before.trim_end_matches([' ', ','])),
        after => format!("{before}{after}"),
    })
}

/// What follows a "from now on" that opens the sentence or one of its clauses.
fn after_lasting_cue(sentence: &str) -> Option<&str> {
    let clause_starts = sentence.match_indices([',', '，', '、']).map(|(at, comma)| at + comma.len());
    let after_cue = |start: usize| phrases::strip(phrases::skip(sentence[start..].trim_start(), FILLERS), LASTING);
    [0].into_iter().chain(clause_starts).find_map(after_cue).map(phrases::skip_pause)
}

/// What follows "remember", unless it is a recollection.
fn remembered<'a>(sentence: &'a str, setting: &Setting) -> Option<(&'a str, bool)> {
    let rest = phrases::strip(sentence, REMEMBER)?;
    let (cue, wish) = (sentence[..sentence.len() - rest.len()].to_lowercase(), phrases::skip_pause(rest));
    if rest.starts_with([':', '：']) {
        return Some((wish, true));
    }
    let clause = wish.split([',', '，', '—']).next().unwrap_or(wish);
    let is_statement = phrases::opens(clause, SUBJECTS) || phrases::has(clause, VERBS);
    let has_verb = !phrases::opens(clause, "the|this|my|our") || phrases::has(clause, VERBS);
    let is_order = cue == "remember to" || phrases::opens(wish, INSTRUCTING);
    if !is_order && (phrases::has(wish, PAST) || (cue.starts_with("remember") && !(is_statement && has_verb))) {
        return None;
    }
    // "Fix the parser. Remember to run the tests" is about this task.
    let is_marked = !text::among(&cue.replace(' ', "-"), "remember remember-to");
    Some((wish, is_marked || setting.is_one_sentence || phrases::has(wish, "always|never")))
}

/// The words of a wish, and whether their cue is explicit.
fn cued<'a>(sentence: &'a str, is_global: bool, setting: &Setting) -> Option<(&'a str, bool)> {
    let (unstopped, opening) = (sentence.trim_end_matches(['.', '!']), phrases::skip(sentence, FILLERS));
    if let Some(before) = LASTING_AT_END.iter().find_map(|cue| unstopped.strip_suffix(*cue)) {
        let is_instruction = phrases::opens(opening, INSTRUCTING);
        let is_other_work = !is_instruction && phrases::has(before, TASK_VERBS);
        return (!is_other_work).then_some((before.trim_end_matches([' ', ',']), is_instruction));
    }
    if let Some(wish) = after_lasting_cue(sentence) {
        return Some((wish, true));
    }
    if phrases::opens(opening, REMEMBER) {
        return remembered(opening, setting);
    }
    let is_habit = phrases::opens(opening, HABITUAL) || phrases::opens(sentence, HABITUAL);
    if is_global && (is_habit || phrases::opens(opening, INSTRUCTING)) {
        // "Use the new logger in all projects" may be a task in a repository of several.
        return Some((sentence, is_habit));
    }
    (is_habit && !setting.asks_for_work && !phrases::opens(opening, "never mind")).then_some((sentence, false))
}

fn wish(sentence: &str, setting: &Setting) -> Option<Wish> {
    let unscoped = without_scope(sentence);
    let (words, is_cue_explicit) = cued(unscoped.as_deref().unwrap_or(sentence), unscoped.is_some(), setting)?;
    let is_instruction = phrases::opens(phrases::skip(words, FILLERS), INSTRUCTING);
    let is_about_product = !is_instruction && !phrases::has(words, AGENTS_WORK);
    let is_task = is_about_product && (setting.orders_change || phrases::has(words, BEHAVIOUR));
    if is_task
        || phrases::opens(words, NO_WISH)
        || words.contains(MARK)
        || !(2..=LONGEST).contains(&text::length(words))
    {
        return None;
    }
    // "From now on the cart is in cents" may be a rule or a change to make.
    let is_doubtful = is_about_product && phrases::opens(words, "the|users") && phrases::has(sentence, LASTING);
    Some(Wish {
        text: words.to_owned(),
        is_explicit: is_cue_explicit && !is_doubtful && !phrases::has(words, FOR_NOW),
        is_global: unscoped.is_some() || (is_instruction && phrases::has(words, "everywhere")),
    })
}

fn taken_back(sentence: &str) -> Option<&str> {
    let opening = phrases::skip(sentence, FILLERS);
    let topic = phrases::strip(opening, TAKING_BACK)
        .or_else(|| phrases::find(opening, TAKING_BACK_AT_END).map(|verb| &opening[..verb.start]))?;
    topic.split([',', '，', ';', '—']).next().filter(|_| !phrases::has(sentence, FOR_NOW))
}

/// Each wish in a prompt, and each that it takes back, in order.
pub fn read(prompt: &str) -> Vec<Said> {
    let (sentences, is_own) = (sentences(prompt), text::length(prompt) <= OWN_WORDS);
    let setting = Setting {
        asks_for_work: !is_own || phrases::opens(phrases::skip(prompt.trim_start(), "please"), TASK_VERBS),
        orders_change: is_own && phrases::has(prompt, DO_IT),
        is_one_sentence: sentences.len() == 1,
    };
    let mut said = Vec::new();
    for sentence in sentences.iter().filter(|sentence| !prose::is_question(sentence)) {
        // In pasted text, only a cue that opens a sentence is worth a notice.
        if !is_own && !phrases::opens(phrases::skip(sentence, FILLERS), LASTING) && !phrases::opens(sentence, REMEMBER)
        {
            continue;
        }
        if let Some(topic) = taken_back(sentence) {
            said.push(Said::TakeBack(topic.to_owned()));
        }
        if let Some(wish) = wish(sentence, &setting) {
            said.push(Said::Wish(Wish { is_explicit: wish.is_explicit && is_own, ..wish }));
        }
    }
    said.truncate(MOST_SAID);
    said
}

#[cfg(test)]
mod tests;
