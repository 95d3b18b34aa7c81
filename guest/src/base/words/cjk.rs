//! The terms of Chinese, Japanese and Korean, which are pairs of characters.

use crate::base::text;

/// Chinese function words, and words of any request, end a run of characters, so that no bigram straddles them.
const HAN_STOP_WORDS: &[&str] = &[
    "怎么", "什么", "一下", "这个", "那个", "一个", "我们", "可以", "谢谢", "帮我", "增加", "实现", "功能", "页面",
    "需要", "进行",
];
const HAN_STOP_CHARACTERS: &str = "的了吗呢吧啊又也很是我你把";
const PARTICLES: &str = "해주세요 합니다 에서 으로 에게 해줘 하기 은 는 이 가 을 를 의 에 로 와 과 도";

pub fn bigrams(run: &str) -> Vec<String> {
    let chars: Vec<char> = run.chars().collect();
    chars.windows(2).map(String::from_iter).collect()
}

pub fn hangul_terms(run: &str) -> Vec<String> {
    let root =
        PARTICLES.split(' ').find_map(|particle| run.strip_suffix(particle).filter(|root| text::length(root) >= 2));
    bigrams(root.unwrap_or(run))
}

pub fn han_terms(run: &str) -> Vec<String> {
    let spaced = HAN_STOP_WORDS.iter().fold(run.to_owned(), |run, word| run.replace(word, " "));
    spaced.split(|c| c == ' ' || HAN_STOP_CHARACTERS.contains(c)).flat_map(bigrams).collect()
}
