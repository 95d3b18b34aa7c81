//! The weighted terms by which a turn is found. They depend on the turn alone, never on the rest of
//! the store, so learning one turn does not touch the others.

use crate::base::hash::Map;
use crate::base::pattern::DEFINITION;
use crate::base::text::{self, among};
use crate::trace::call::Call;
use crate::trace::files::File;

/// Doubling either gains under 0.01 of MRR.
const DOCUMENT_TERMS: usize = 128;
const QUERY_TERMS: usize = 64;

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

pub struct Tokenizer {
    stop: Map<&'static str, ()>,
    generic: Map<String, ()>,
}

impl Tokenizer {
    pub fn new() -> Self {
        let mut tokenizer =
            Self { stop: STOP.split_whitespace().map(|word| (word, ())).collect(), generic: Map::default() };
        tokenizer.generic = tokenizer.tokens(GENERIC).into_iter().map(|term| (term, ())).collect();
        tokenizer
    }

    pub fn tokens(&self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        let mut rest = text;
        while let Some((start, kind)) = rest.char_indices().find_map(|(at, c)| Some((at, script(c)?))) {
            let end = rest[start..].find(|c| script(c) != Some(kind)).map_or(rest.len(), |length| start + length);
            let run = &rest[start..end];
            rest = &rest[end..];
            match kind {
                Script::Spaced if run.len() <= 48 => self.word(run, &mut tokens),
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
                    spaced
                        .split(|c| c == ' ' || HAN_STOP_CHARACTERS.contains(c))
                        .for_each(|run| bigrams(run, &mut tokens));
                }
            }
        }
        tokens
    }

    /// An identifier counts by its parts, and whole under a leading `_`.
    fn word(&self, word: &str, tokens: &mut Vec<String>) {
        let parts = parts(word);
        tokens.extend(
            parts
                .iter()
                .filter(|part| text::length(part) > 1 && !self.stop.contains_key(part.as_str()))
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

    pub fn is_generic(&self, term: &str) -> bool {
        self.generic.contains_key(term)
    }

    /// Whether a prompt is no more than "yes, go ahead" or "继续".
    pub fn names_no_subject(&self, prompt: &str) -> bool {
        const ASSENT: &str = "ahead proceed sounds great agreed approved plan yep yeah 开始 执行 同意 确认";
        let assent = self.tokens(ASSENT);
        prompt.len() < 60 && self.tokens(prompt).iter().all(|term| self.is_generic(term) || assent.contains(term))
    }

    fn add(&self, bag: &mut Bag, terms: impl IntoIterator<Item = String>, weight: f64) {
        let mut counts = Bag::default();
        terms.into_iter().for_each(|term| counts.add(term, 1.0));
        for (term, count) in counts.weights {
            let damping = if self.is_generic(&term) { 0.3 } else { 1.0 };
            bag.add(term, weight * (1.0 + count.ln()) * damping);
        }
    }

    fn task(&self, task: &str) -> Bag {
        let mut bag = Bag::default();
        // The first line names the subject.
        self.add(&mut bag, self.tokens(text::head(task.trim().lines().next().unwrap_or_default(), 200)), 2.0);
        self.add(&mut bag, self.tokens(text::head(task, 4000)), 1.0);
        bag
    }

    pub fn query(&self, prompt: &str) -> Vec<(String, f64)> {
        self.task(prompt).heaviest(QUERY_TERMS)
    }

    /// The terms of a turn, in the form that a record keeps.
    pub fn document(&self, task: &str, calls: &[Call], answer: &str, files: &[File]) -> String {
        let mut work = Bag::default();
        self.add(&mut work, self.tokens(text::head(answer, 4000)), 0.5);
        // What the agent typed, once a call, and the definitions that it read.
        let typed =
            |call: &Call| crate::base::hash::set(self.tokens(&text::head(call.text(), 1000).replace("\\n", " ")));
        self.add(&mut work, calls.iter().flat_map(typed), 1.0);
        let defined = calls
            .iter()
            .flat_map(|call| DEFINITION.find_all(&call.output))
            .filter_map(|definition| definition.rsplit(' ').next());
        self.add(&mut work, defined.flat_map(|name| self.tokens(name)), 1.0);
        // The edited paths say best what a turn was about.
        let mut seen: Vec<String> = Vec::new();
        for file in files {
            let stem = file.path.rsplit_once('.').map_or(file.path.as_str(), |(stem, _)| stem);
            for term in stem.rsplit('/').take(3).flat_map(|part| self.tokens(part)) {
                if !seen.contains(&term) {
                    seen.push(term.clone());
                    self.add(&mut work, [term], 10.0 * file.weight);
                }
            }
        }
        // Scaled apart, so that a long turn cannot drown a five-word task.
        blend([(self.task(task).unit(), 1.0), (work.unit(), 1.5)])
    }

    /// A record's terms with those of a lesson added.
    pub fn with_lesson(&self, terms: &str, lesson: &str) -> String {
        blend([
            (decode(terms).map(|(term, weight)| (term.to_owned(), f64::from(weight) / 255.0)).collect(), 1.0),
            (self.task(lesson).unit(), 0.5),
        ])
    }
}

/// Weights by term, in the order of first appearance, which breaks ties.
#[derive(Default)]
struct Bag {
    weights: Vec<(String, f64)>,
    positions: Map<String, usize>,
}

impl Bag {
    fn add(&mut self, term: String, weight: f64) {
        match self.positions.get(&term) {
            Some(&at) => self.weights[at].1 += weight,
            None => {
                self.positions.insert(term.clone(), self.weights.len());
                self.weights.push((term, weight));
            }
        }
    }

    fn heaviest(mut self, count: usize) -> Vec<(String, f64)> {
        self.weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.weights.truncate(count);
        self.weights
    }

    fn unit(self) -> Vec<(String, f64)> {
        let weights = self.heaviest(DOCUMENT_TERMS);
        let norm = weights.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        weights.into_iter().map(|(term, weight)| (term, weight / norm)).collect()
    }
}

fn blend(vectors: [(Vec<(String, f64)>, f64); 2]) -> String {
    let mut bag = Bag::default();
    for (vector, scale) in vectors {
        vector.into_iter().for_each(|(term, weight)| bag.add(term, weight * scale));
    }
    bag.unit()
        .iter()
        .map(|(term, weight)| format!("{term}:{}", (255.0 * weight).round().max(1.0)))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Reads `term:weight term:weight …`, a vector whose length is 255.
pub fn decode(terms: &str) -> impl Iterator<Item = (&str, u8)> {
    let is_term = |term: &&str| {
        term.len() <= 64 && !among(term, "") && term.chars().all(|c| script(c).is_some() || !c.is_ascii())
    };
    terms.split(' ').take(2 * DOCUMENT_TERMS).filter_map(move |pair| {
        let (term, weight) = pair.split_once(':')?;
        Some((Some(term).filter(is_term)?, weight.parse().ok()?))
    })
}

pub fn cosine(a: &str, b: &str) -> f64 {
    let weights: Map<&str, u8> = decode(a).collect();
    decode(b).filter_map(|(term, weight)| Some(f64::from(weight) * f64::from(*weights.get(term)?))).sum::<f64>()
        / (255.0 * 255.0)
}

#[test]
fn tokens_in_each_script() {
    let tokens = |text| Tokenizer::new().tokens(text).join(" ");
    assert_eq!(tokens("Parsing the parseDate HTTPServer"), "pars pars dat _parsedat http serv _httpserv");
    assert_eq!(tokens("给Redis缓存的超时"), "redi 缓存 超时");
    assert_eq!(tokens("ログインを修正"), "ログ グイ イン 修正");
    assert_eq!(tokens("로그인에서 오류가"), "로그 그인 오류");
}
