//! Splits text in any script into the terms by which it is compared.

use regex_automata::util::lazy::Lazy;

use super::hash::Map;
use super::text;

/// Function words and chat, which a small store has no statistics to silence.
const STOP: &str = "about after again all also am an and any are as at be because been before being both but by can could did do does doing don \
    done each for from get go got had has have he hello help her here hey hi his how if in into is it its just know let like ll looking me might more \
    most much must my need no not now of off ok okay on once one only or other our out over please re redacted same she should so some still such sure than \
    thank thanks that the their them then there these they this those to too up us ve very want was we were what when where which while who why will \
    with would yes you your";

/// The words in which any job is asked for. They rank a little, but are no evidence of a shared subject.
const GENERIC: &str = "add bug build change check code commit continue create diff error fail failure file fix good implement issue last make new \
    problem remove run show support test try update use work wrong write 修复 问题 错误 测试 运行 添加 修改 代码 文件 继续 失败 出现 支持 修正 問題 追加 \
    実行 失敗 テスト エラー ファイル コード 수정 문제 오류 추가 실행 실패 테스트 코드 파일 페이지 되지 않습니다 있습니다";

/// Chinese function words, and words of any request, end a run of characters, so that no bigram straddles them.
const HAN_STOP_WORDS: &[&str] = &[
    "怎么", "什么", "一下", "这个", "那个", "一个", "我们", "可以", "谢谢", "帮我", "增加", "实现", "功能", "页面",
    "需要", "进行",
];
const HAN_STOP_CHARACTERS: &str = "的了吗呢吧啊又也很是我你把";
const PARTICLES: &str = "해주세요 합니다 에서 으로 에게 해줘 하기 은 는 이 가 을 를 의 에 로 와 과 도";

#[derive(PartialEq, Clone, Copy)]
enum Script {
    Spaced,
    Han,
    Katakana,
    Hangul,
}

/// Hiragana has none: it is mostly grammar.
fn script(c: char) -> Option<Script> {
    match c {
        '\u{3041}'..='\u{309f}' => None,
        '\u{30a1}'..='\u{30fa}' | '\u{30fc}' => Some(Script::Katakana),
        '\u{ac00}'..='\u{d7a3}' => Some(Script::Hangul),
        _ if text::is_cjk(c) => Some(Script::Han),
        _ => (c.is_alphanumeric() || c == '_').then_some(Script::Spaced),
    }
}

fn stem(word: &str) -> String {
    if let Some(root) = word.strip_suffix("ies").or_else(|| word.strip_suffix("ied")).filter(|_| word.len() > 4) {
        return format!("{root}y");
    }
    let word = word.strip_suffix('s').filter(|root| root.len() > 2 && !root.ends_with(['s', 'u'])).unwrap_or(word);
    let endings = [("ing", 3), ("ed", 3), ("ion", 4), ("er", 4)];
    let word = endings
        .iter()
        .find_map(|(ending, least)| word.strip_suffix(ending).filter(|root| root.len() >= *least))
        .unwrap_or(word);
    match word.as_bytes() {
        // parse and parsing, log and logging
        [_, _, .., before, last] if last.is_ascii() && (*last == b'e' || last == before) => {
            word[..word.len() - 1].to_owned()
        }
        _ => word.to_owned(),
    }
}

/// The parts of `snake_case`, `camelCase` and `HTTPServer`, without digits.
fn parts(word: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    let (mut before, mut chars) = (' ', word.chars().peekable());
    while let Some(c) = chars.next() {
        let starts_part =
            c.is_uppercase() && (!before.is_uppercase() || chars.peek().is_some_and(|next| next.is_lowercase()));
        if starts_part || !c.is_alphabetic() {
            parts.push(String::new());
        }
        if let Some(part) = parts.last_mut().filter(|_| c.is_alphabetic()) {
            part.extend(c.to_lowercase());
        }
        before = c;
    }
    parts.retain(|part| !part.is_empty());
    parts
}

fn bigrams(run: &str, tokens: &mut Vec<String>) {
    let chars: Vec<char> = run.chars().collect();
    tokens.extend(chars.windows(2).map(String::from_iter));
}

type WordSet<T> = Lazy<Map<T, ()>>;

static STOP_WORDS: WordSet<&str> = Lazy::new(|| STOP.split_whitespace().map(|word| (word, ())).collect());
static GENERIC_TERMS: WordSet<String> = Lazy::new(|| tokens(GENERIC).into_iter().map(|term| (term, ())).collect());

/// The terms of a text, in order.
pub fn tokens(text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some((start, kind)) = rest.char_indices().find_map(|(at, c)| Some((at, script(c)?))) {
        let end = rest[start..].find(|c| script(c) != Some(kind)).map_or(rest.len(), |length| start + length);
        let run = &rest[start..end];
        rest = &rest[end..];
        match kind {
            Script::Spaced if run.len() <= 48 => add_word(run, &mut tokens),
            Script::Spaced => {}
            Script::Katakana => bigrams(run, &mut tokens),
            Script::Hangul => {
                let root = PARTICLES
                    .split(' ')
                    .find_map(|particle| run.strip_suffix(particle).filter(|root| text::length(root) >= 2));
                bigrams(root.unwrap_or(run), &mut tokens);
            }
            Script::Han => {
                let spaced = HAN_STOP_WORDS.iter().fold(run.to_owned(), |run, word| run.replace(word, " "));
                spaced.split(|c| c == ' ' || HAN_STOP_CHARACTERS.contains(c)).for_each(|run| bigrams(run, &mut tokens));
            }
        }
    }
    tokens
}

/// An identifier counts by its parts, and whole under a leading `_`.
fn add_word(word: &str, tokens: &mut Vec<String>) {
    let parts = parts(word);
    tokens.extend(
        parts
            .iter()
            .filter(|part| text::length(part) > 1 && !STOP_WORDS.contains_key(part.as_str()))
            .map(|part| stem(part)),
    );
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return;
    }
    if word.contains(|c: char| c.is_ascii_digit()) {
        // The digits are what tells `E0432`, `utf8` or `s3` from their neighbours.
        tokens.push(format!("_{}", word.to_lowercase().replace('_', "")));
    } else if parts.len() > 1 {
        tokens.push(format!("_{}", stem(&parts.concat())));
    }
}

pub fn is_generic(term: &str) -> bool {
    GENERIC_TERMS.contains_key(term)
}

/// Whether a prompt is no more than "yes, go ahead" or "继续".
pub fn names_no_subject(prompt: &str) -> bool {
    const ASSENT: &str = "ahead proceed sounds great agreed approved plan yep yeah 开始 执行 同意 确认";
    let assent = tokens(ASSENT);
    prompt.len() < 60 && tokens(prompt).iter().all(|term| is_generic(term) || assent.contains(term))
}

/// Whether a term may hold this character.
pub fn is_term_character(c: char) -> bool {
    script(c).is_some() || !c.is_ascii()
}

#[test]
fn tokens_in_each_script() {
    let tokens = |text| tokens(text).join(" ");
    assert_eq!(tokens("Parsing the parseDate HTTPServer"), "pars pars dat _parsedat http serv _httpserv");
    assert_eq!(tokens("给Redis缓存的超时"), "redi 缓存 超时");
    assert_eq!(tokens("ログインを修正"), "ログ グイ イン 修正");
    assert_eq!(tokens("로그인에서 오류가"), "로그 그인 오류");
}
