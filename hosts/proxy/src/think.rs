//! Tells reasoning from answer where a server sends both as text, with the reasoning in `<think>` tags.

use pawl_protocol::Channel;

const OPENING: &str = "<think>";
pub const CLOSING: &str = "</think>";

#[derive(Default)]
pub struct ThinkTags {
    is_inside: bool,
    /// A tag opens only at the start of a line, so that an answer may mention it.
    line_has_text: bool,
    /// What may be the start of a tag that the next delta completes.
    undecided: String,
}

impl ThinkTags {
    pub fn is_inside(&self) -> bool {
        self.is_inside
    }

    /// The text of a delta by channel, without the tags.
    pub fn split(&mut self, delta: &str) -> Vec<(Channel, String)> {
        let mut pieces = Vec::new();
        let mut piece = String::new();
        for character in delta.chars() {
            let tag = if self.is_inside { CLOSING } else { OPENING };
            if !tag[self.undecided.len()..].starts_with(character) && !self.undecided.is_empty() {
                piece.push_str(&std::mem::take(&mut self.undecided));
                self.line_has_text = true;
            }
            if (self.is_inside || !self.line_has_text) && tag[self.undecided.len()..].starts_with(character) {
                self.undecided.push(character);
            } else {
                piece.push(character);
                self.line_has_text = character != '\n' && (self.line_has_text || !character.is_whitespace());
            }
            if self.undecided == tag {
                pieces.push((self.channel(), std::mem::take(&mut piece)));
                *self = Self { is_inside: !self.is_inside, ..Self::default() };
            }
        }
        pieces.push((self.channel(), piece));
        pieces.retain(|(_, text)| !text.is_empty());
        pieces
    }

    fn channel(&self) -> Channel {
        if self.is_inside { Channel::Reasoning } else { Channel::Text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_split_gives_the_same_reasoning_and_answer() {
        for (text, reasoning, answer) in [
            (" <think>a < b, 想</thin <</think>\nDone <b>.", "a < b, 想</thin <", " \nDone <b>."),
            ("Use the <think> tag.\n<thing>", "", "Use the <think> tag.\n<thing>"),
            ("<think>one</think>so\n<think>two", "onetwo", "so\n"),
        ] {
            let characters: Vec<char> = text.chars().collect();
            for size in 1..=characters.len() {
                let mut tags = ThinkTags::default();
                let pieces: Vec<_> =
                    characters.chunks(size).flat_map(|delta| tags.split(&String::from_iter(delta))).collect();
                let on = |channel: Channel| -> String {
                    pieces.iter().filter(|piece| piece.0 == channel).map(|piece| piece.1.as_str()).collect()
                };
                assert_eq!(on(Channel::Reasoning), reasoning, "by {size}");
                assert_eq!(on(Channel::Text), answer, "by {size}");
            }
        }
    }
}
