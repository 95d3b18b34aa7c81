//! Splits text in any script into the terms by which it is compared.

mod cjk;
mod detect;
mod english;
mod fold;
mod foreign;
mod tables;

use regex_automata::util::lazy::Lazy;
use unicode_normalization::char::canonical_combining_class;

pub use self::detect::Languages;
pub use self::english::is_stop_word;
pub use self::foreign::variants;
use super::hash::Map;
use super::text;

/// Starts the stem of a word that is not English. Stems are short, and would else pass for English terms.
pub const STEM_MARK: &str = "·";

/// The words in which any job is asked for. They rank a little, but are no evidence of a shared subject.
const GENERIC: &str = "add bug build change check code commit continue create diff error fail failure file fix good implement issue last make new \
    problem remove run show support test try update use work wrong write py js ts tsx jsx rs md rb \
    修复 问题 错误 测试 运行 添加 修改 代码 文件 继续 失败 出现 支持 修正 問題 追加 \
    実行 失敗 テスト エラー ファイル コード 수정 문제 오류 추가 실행 실패 테스트 코드 파일 페이지 되지 않습니다 있습니다";

static GENERIC_TERMS: Lazy<Map<String, ()>> =
    Lazy::new(|| code_tokens(GENERIC).into_iter().map(|term| (term, ())).collect());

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
        _ => (c.is_alphanumeric() || c == '_' || is_mark(c)).then_some(Script::Spaced),
    }
}

/// An accent or a virama. The marks of later scripts, such as Thai, are left to end a run: those have no spaces.
fn is_mark(c: char) -> bool {
    ('\u{300}'..'\u{e00}').contains(&c) && canonical_combining_class(c) != 0
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() || is_mark(c)
}

pub struct Token<'a> {
    pub term: String,
    /// The word or identifier that it comes from.
    pub written: &'a str,
}

/// The terms of prose, in order.
pub fn tokens(text: &str) -> Vec<String> {
    tokens_in(text, &Languages::of(text))
}

/// The terms of prose whose languages are known.
pub fn tokens_in(text: &str, languages: &Languages) -> Vec<String> {
    read(text, languages).into_iter().map(|token| token.term).collect()
}

/// The terms of a command, a path or a definition, which are read as English whatever words they hold.
pub fn code_tokens(text: &str) -> Vec<String> {
    split(text, &|_| None).into_iter().map(|token| token.term).collect()
}

/// The terms of prose, each with its word.
pub fn read<'a>(text: &'a str, languages: &Languages) -> Vec<Token<'a>> {
    split(text, &|word| languages.foreign(word))
}

fn split<'a>(text: &'a str, language_of: &dyn Fn(&str) -> Option<usize>) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some((start, kind)) = rest.char_indices().find_map(|(at, c)| Some((at, script(c)?))) {
        let end = rest[start..].find(|c| script(c) != Some(kind)).map_or(rest.len(), |length| start + length);
        let (before, run) = (&rest[..start], &rest[start..end]);
        rest = &rest[end..];
        let terms = match kind {
            Script::Spaced => match language_of(run).filter(|_| foreign::is_word(run)) {
                Some(language) => foreign::terms(run, language, foreign::is_in_code(before, rest)),
                None => english::terms(run),
            },
            Script::Katakana => cjk::bigrams(run),
            Script::Hangul => cjk::hangul_terms(run),
            Script::Han => cjk::han_terms(run),
        };
        tokens.extend(terms.into_iter().map(|term| Token { term, written: run }));
    }
    tokens
}

pub fn is_generic(term: &str) -> bool {
    match term.strip_prefix(STEM_MARK) {
        Some(stem) => tables::is_generic_stem(stem),
        None => GENERIC_TERMS.contains_key(term),
    }
}

/// Whether a prompt is no more than "yes, go ahead" or "继续".
pub fn names_no_subject(prompt: &str) -> bool {
    const ASSENT: &str = "ahead proceed sounds great agreed approved plan yep yeah 开始 执行 同意 确认";
    let assent = code_tokens(ASSENT);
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

#[test]
fn english_stays_plain() {
    for text in ["Add os check", "ls -la", "Port de-DE strings", "min heap", "Fix the crash in José's die roller"] {
        assert_eq!(tokens(text), code_tokens(text), "{text}");
    }
}

#[test]
fn function_words_endings_and_accents_leave_no_trace() {
    for (a, b) in [
        ("Por favor, las facturas de los clientes", "la factura del cliente"),
        ("die Rechnungen für die Kunden", "eine Rechnung der Kunden"),
        ("отчётов в таблицу", "отчета для таблицы"),
        ("a validação do endereço", "a validac\u{327}a\u{303}o do enderec\u{327}o"),
        ("the café in the résumé", "the cafe in the resume"),
    ] {
        assert_eq!(tokens(a).len(), 2, "{a}");
        assert_eq!(tokens(a), tokens(b));
    }
}

#[test]
fn code_in_foreign_prose_stays_plain() {
    let terms = tokens("Las facturas de parseDate en src/invoices.py y el PDF");
    assert_eq!(terms.join(" "), "·factur pars dat _parsedat src invoic py pdf");
    assert_eq!(tokens("таблицы в webhooks").join(" "), "·таблиц webhook");
}

#[test]
fn marks_do_not_split_a_word() {
    assert_eq!(tokens("ग्राहक").len(), 1);
    assert_eq!(tokens("வாடிக்கையாளர்களுக்கு").len(), 1);
}

#[test]
fn a_short_text_takes_the_language_of_its_context() {
    let languages = Languages::in_context("Facturas", "He cambiado el formato de las facturas");
    assert_eq!(tokens_in("Facturas", &languages), ["·factur"]);
}

#[test]
fn generic_words_name_no_subject_in_any_language() {
    assert!(names_no_subject("Por favor, arregla los errores") && names_no_subject("Исправь ошибку"));
    assert!(!names_no_subject("Arregla las facturas"));
}
