//! The languages in which pawl speaks to a user.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    /// From a locale such as `zh_CN.UTF-8` or `en-GB`.
    pub fn of_locale(locale: &str) -> Self {
        if locale.to_ascii_lowercase().starts_with("zh") { Self::Zh } else { Self::En }
    }

    /// Chinese if Han characters make up a fair part of the prose and there is no Japanese kana.
    pub fn of_prompt(prompt: &str) -> Option<Self> {
        let prompt = super::text::head(prompt, 400);
        let han = prompt.chars().filter(|c| ('\u{4e00}'..='\u{9fff}').contains(c)).count();
        let kana = prompt.chars().any(|c| ('\u{3041}'..='\u{30ff}').contains(&c));
        (han >= 2 && han * 8 >= super::text::length(prompt) && !kana).then_some(Self::Zh)
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::En => english,
            Self::Zh => chinese,
        }
    }
}
