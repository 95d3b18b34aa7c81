//! What a preference is for and against, to tell when two cannot both be followed. In doubt, they can.

use crate::base::hash::set;
use crate::base::phrases::{self, is_spaced_letter};
use crate::base::text::{among, is_cjk};

/// Things of which one is chosen, and the words that say no more than what they are for.
const RIVALS: &[(&str, &str)] = &[
    ("tab space", "indent indentation code file 缩 进 縮 排"),
    ("npm pnpm yarn bun", "install package manager dependency script 安 装 依 赖"),
    ("pip uv poetry pipenv conda pdm", "install package manager dependency python 安 装 依 赖"),
    ("maven gradle", "build"),
    ("jest vitest mocha", "test write"),
    ("pytest unittest", "test write"),
    ("rspec minitest", "test write"),
    ("phpunit pest", "test write"),
    ("docker podman", "container"),
    ("rebase merge squash", "branch"),
    ("single double", "string"),
    ("camelcase snake_case kebab-case pascalcase", "name"),
    ("british american", "english spelling answer write"),
    ("short long", "answer keep give"),
    ("english chinese japanese korean spanish french german portuguese russian", "answer write"),
];
/// Rivals that mean the same, and words of other languages for them.
const SYNONYMS: &[(&str, &str)] = &[
    ("short", "brief|concise|terse"),
    ("long", "detailed|verbose"),
    (
        "answer",
        "answers|reply|replies|respond|responses|speak|talk|回答|回复|回覆|答えて|responde|réponds|antworte|отвечай",
    ),
    ("tab", "制表符|タブ"),
    ("space", "空格|スペース"),
    ("english", "英文|英语|英語|inglés|anglais|englisch|inglês"),
    ("chinese", "中文|汉语|中国語"),
    ("japanese", "日文|日语|日本語"),
];

const AGAINST: &str = "never|not|no|don't|dont|do not|avoid|stop|instead of|rather than|over|no longer|shouldn't|\
    mustn't|不要|不再|不用|不|别|別|禁止|而不是|nunca|jamais|pas|nie|niemals|nicht|kein|keine|não|не|никогда";
/// In Japanese the negation follows what it denies.
const AGAINST_WHAT_PRECEDES: &str = "ないで|ではなく|じゃなく|ません";
const CHOOSING: &str =
    "use|uses|using|prefer|使用|改用|用|使|usa|usar|utilise|n'utilise|verwende|benutze|nutze|используй";
const AFFIRMING: &str = "always|only|but|一律|总是|siempre|toujours|immer|sempre|всегда";
const CONDITIONS: &str = "in|for|when|if|on|inside|unless|except|在|对于|如果";
const EMPTY: &str = "a|an|the|to|with|in|for|of|on|as|and|or|i|we|you|me|my|our|your|it|is|are|be|do|should|must|please|\
    all|any|ever|again|anymore|instead|everywhere|about|that|said|rule|preference|都|请|請|要|的|了|我|你|来|关于|關於|\
    之前|刚才|说过|说|說|话|話|言|件|下|sobre|sur|de|über|gesagt|habe|про|о";

/// One thing that is asked for or forbidden.
#[derive(Debug, Clone, Default)]
struct Clause {
    is_against: bool,
    /// Whether it says "use" or "prefer".
    chooses: bool,
    affirms: bool,
    terms: Vec<String>,
}

/// A preference's clauses.
pub struct Stance(Vec<Clause>);

/// The term that opens the text, if one does, and what follows it.
fn next_term(text: &str) -> (Option<String>, &str) {
    for (term, spellings) in SYNONYMS {
        if let Some(rest) = phrases::strip(text, spellings) {
            return (Some((*term).to_owned()), rest);
        }
    }
    if let Some(rest) = phrases::strip(text, EMPTY) {
        return (None, rest);
    }
    let Some(first) = text.chars().next() else { return (None, text) };
    if !is_spaced_letter(first) {
        let is_term = is_cjk(first) && !('\u{3041}'..='\u{309f}').contains(&first);
        return (is_term.then(|| first.to_string()), &text[first.len_utf8()..]);
    }
    let (word, rest) = text.split_at(text.find(|c: char| !is_spaced_letter(c) && c != '-').unwrap_or(text.len()));
    let word = word.to_lowercase();
    let singular = match word.strip_suffix("ies") {
        Some(root) => format!("{root}y"),
        None => word.strip_suffix('s').filter(|root| root.len() > 2).unwrap_or(&word).to_owned(),
    };
    (Some(singular), rest)
}

/// The clauses of a text without commas. A negation starts a new one.
fn clauses(mut text: &str) -> Vec<Clause> {
    let (mut clauses, mut clause) = (Vec::new(), Clause::default());
    while !text.is_empty() {
        if let Some(rest) = phrases::strip(text, AGAINST) {
            let next = Clause { is_against: true, ..Clause::default() };
            clauses.push(std::mem::replace(&mut clause, next));
            text = rest;
        } else if let Some(rest) = phrases::strip(text, AGAINST_WHAT_PRECEDES) {
            clause.is_against = true;
            clauses.push(std::mem::take(&mut clause));
            text = rest;
        } else if let Some(rest) = phrases::strip(text, CHOOSING) {
            (clause.chooses, text) = (true, rest);
        } else if let Some(rest) = phrases::strip(text, AFFIRMING) {
            (clause.affirms, text) = (true, rest);
        } else {
            let (term, rest) = next_term(text);
            clause.terms.extend(term);
            text = rest;
        }
    }
    clauses.push(clause);
    clauses.retain(|clause| !clause.terms.is_empty());
    clauses
}

fn terms(text: &str) -> Vec<String> {
    clauses(text).into_iter().flat_map(|clause| clause.terms).collect()
}

/// Whether a preference mentions all that a topic does.
pub fn is_about(preference: &str, topic: &str) -> bool {
    let (own, wanted) = (terms(preference), terms(topic));
    !wanted.is_empty() && wanted.iter().all(|term| own.contains(term))
}

fn is_number(term: &str) -> bool {
    term.starts_with(|c: char| c.is_ascii_digit()) || among(term, "two three four eight")
}

impl Clause {
    fn terms_that(&self, keeps: impl Fn(&str) -> bool) -> Vec<&str> {
        set(self.terms.iter().map(String::as_str).filter(|&term| keeps(term)))
    }

    /// Whether this, the newer, and `old` cannot both be followed.
    fn overrules(&self, old: &Self) -> bool {
        let (own_terms, old_terms) = (self.terms_that(|_| true), old.terms_that(|_| true));
        if self.is_against != old.is_against {
            // A general ban ends a narrower use. A narrower wish is an exception, and both stay.
            let bans = self.is_against && self.chooses && old.chooses;
            if own_terms == old_terms || (bans && own_terms.iter().all(|term| old_terms.contains(term))) {
                return true;
            }
        } else if self.is_against {
            return false;
        } else if self.differs_in_number(old) {
            return true;
        }
        RIVALS.iter().any(|(rivals, purpose)| self.chooses_otherwise(old, rivals, purpose))
    }

    fn differs_in_number(&self, old: &Self) -> bool {
        let (own, other) = (self.terms_that(is_number), old.terms_that(is_number));
        let words = self.terms_that(|term| !is_number(term));
        let are_both_numbered = !own.is_empty() && !other.is_empty() && !words.is_empty();
        are_both_numbered && own != other && words == old.terms_that(|term| !is_number(term))
    }

    fn chooses_otherwise(&self, old: &Self, rivals: &str, purpose: &str) -> bool {
        let is_rival = |term: &str| among(term, rivals);
        let is_condition = |term: &str| !is_rival(term) && !among(term, purpose) && !is_number(term);
        let (own, other) = (self.terms_that(is_rival), old.terms_that(is_rival));
        if own.is_empty() || other.is_empty() || self.terms_that(is_condition) != old.terms_that(is_condition) {
            return false;
        }
        let share_one = own.iter().any(|rival| other.contains(rival));
        if self.is_against == old.is_against { !share_one } else { share_one }
    }
}

impl Stance {
    pub fn of(preference: &str) -> Self {
        let (mut all, mut conditions): (Vec<Clause>, Vec<String>) = (Vec::new(), Vec::new());
        for part in preference.split([',', ';', '，', '；', '、']).map(str::trim) {
            let own = clauses(part);
            if phrases::opens(part, CONDITIONS) && own.iter().all(|clause| !clause.chooses && !clause.is_against) {
                conditions.extend(terms(part));
                continue;
            }
            for clause in own {
                // In "never use npm, yarn or bun" the ban may go on past the comma.
                let follows_ban = all.last().is_some_and(|last| last.is_against);
                if !follows_ban || clause.is_against || clause.chooses || clause.affirms {
                    all.push(clause);
                }
            }
        }
        for clause in &mut all {
            clause.terms.extend(conditions.iter().cloned());
        }
        Self(all)
    }

    /// Whether following this preference means breaking an older one.
    pub fn overrules(&self, old: &Self) -> bool {
        self.0.iter().any(|own| old.0.iter().any(|other| own.overrules(other)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_opposed_preferences_overrule() {
        for (old, new, expected) in [
            ("indent with tabs.", "use 4 spaces", true),
            ("use npm, never pnpm", "use pnpm, never npm", true),
            ("Always squash commits", "never squash commits.", true),
            ("do not use tabs", "use tabs", true),
            ("use mocks in unit tests", "never use mocks", true),
            ("wrap lines at 80 columns", "wrap lines at 100 columns", true),
            ("answer in French", "用中文回答", true),
            ("都用 pnpm", "不要用 pnpm", true),
            ("npmを使ってください", "npmは使わないでください", true),
            ("use tabs in Makefiles", "use spaces in Python", false),
            ("In Go, use tabs", "In Ruby, use spaces", false),
            ("answer in Chinese", "write commit messages in English", false),
            ("write commit messages in English", "never commit", false),
            ("never use npm, yarn or bun", "use pnpm", false),
            ("use pnpm", "use pnpm instead of npm", false),
            ("use pnpm", "use pytest", false),
            ("never use mocks", "use mocks for the payment gateway", false),
        ] {
            assert_eq!(Stance::of(new).overrules(&Stance::of(old)), expected, "{old} / {new}");
        }
    }

    #[test]
    fn a_topic_is_whole_words() {
        assert!(is_about("use pnpm, never yarn", " pnpm.") && is_about("都用 pnpm", "之前说的关于 pnpm 的话"));
        assert!(!is_about("use pnpm", "npm") && !is_about("use pnpm", "that"));
    }
}
