//! What the user marked as private stays so when the agent uses it again, unmarked. A session keeps short, salted
//! hashes of those words, and hides them wherever they come back.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::order::Order;
use crate::base::pattern::splice;
use crate::base::redact::blocks::Marked;
use crate::base::redact::{self, MARK, Source};
use crate::base::{hash, text, words};
use crate::store::Tx;
use crate::store::tables::Table;

const KEPT: usize = 4000;
/// Hiding these would break the JSON around them.
const LITERALS: &str = "true false null private";

#[derive(Debug, Clone, Default)]
pub struct Private {
    /// None for a turn of no known session.
    key: Option<String>,
    /// Oldest first.
    hashes: Vec<u32>,
}

fn key(harness: &str, session: &str) -> String {
    format!("{}{}", Table::PrivateWords.prefix(), hash::key(&[harness, session]))
}

/// The runs of a text whose characters pass a test, with their places.
fn runs(text: &str, offset: usize, is_part: impl Fn(char) -> bool) -> impl Iterator<Item = (Range<usize>, &str)> {
    let found = text.split(move |c| !is_part(c)).filter(|run| !run.is_empty());
    found.map(move |run| {
        let start = offset + run.as_ptr().addr() - text.as_ptr().addr();
        (start..start + run.len(), run)
    })
}

/// What may come back by itself: a whole address or number, each word in it, and each pair of characters in a
/// script without spaces.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let is_in_token = |c: char| !c.is_whitespace() && !"\"'`=:,;()[]{}<>/\\|".contains(c) && !text::is_cjk(c);
    for (mut place, token) in runs(text, 0, is_in_token) {
        if text[..place.start].ends_with('\\') && token.starts_with(['n', 'r', 't']) {
            place.start += 1;
        }
        let token = text[place.clone()].trim_end_matches(['.', '!', '?', '。', '，']);
        pieces.push(place.start..place.start + token.len());
        let parts = runs(token, place.start, char::is_alphanumeric).filter(|(_, part)| part.len() < token.len());
        pieces.extend(parts.map(|(place, _)| place));
    }
    for (place, run) in runs(text, 0, text::is_cjk) {
        let starts: Vec<usize> = run.char_indices().map(|(at, _)| place.start + at).chain([place.end]).collect();
        pieces.extend(starts.windows(3).map(|pair| pair[0]..pair[2]));
    }
    pieces.retain(|piece| piece.len() >= 3);
    pieces
}

/// Whether a word tells anything, and is not one that any task has.
fn is_telling(word: &str) -> bool {
    let lower = word.to_lowercase();
    let terms = words::code_tokens(&lower);
    word.contains(char::is_alphanumeric)
        && !words::is_stop_word(&lower)
        && !text::among(&lower, LITERALS)
        && (terms.is_empty() || !terms.iter().all(|term| words::is_generic(term)))
}

impl Private {
    /// Sub-agents share their parent's.
    pub fn of_session(tx: &mut Tx, harness: &str, session: &str) -> Result<Self> {
        let key = key(harness, session);
        Ok(Self { hashes: tx.get_many(std::slice::from_ref(&key))?.pop().unwrap_or_default(), key: Some(key) })
    }

    pub fn drop_session(tx: &mut Tx, harness: &str, session: &str) {
        tx.delete(key(harness, session));
    }

    pub fn save(&self, tx: &mut Tx) -> Result<()> {
        match &self.key {
            Some(key) if !self.hashes.is_empty() => tx.put_if_changed(key.clone(), &self.hashes),
            _ => Ok(()),
        }
    }

    pub fn hashes(&self) -> &[u32] {
        &self.hashes
    }

    pub fn add(&mut self, hashes: impl IntoIterator<Item = u32>) {
        let known = hash::set(self.hashes.iter().copied());
        self.hashes.extend(hash::set(hashes.into_iter().filter(|new| known.binary_search(new).is_err()).take(KEPT)));
        text::keep_last(&mut self.hashes, KEPT);
    }

    fn hash(&self, word: &str) -> u32 {
        hash::of(&[self.key.as_deref().unwrap_or_default(), &word.to_lowercase()]) as u32
    }

    /// Notes the words of some parts of a text, except those that it also has in the open.
    fn note(&mut self, text: &str, mut parts: Vec<Range<usize>>) {
        parts.retain(|part| text[part.clone()].contains("rivate>") || text[part.clone()].contains("RIVATE>"));
        if parts.is_empty() {
            return;
        }
        let open = splice(text, parts.clone(), " ");
        let public = hash::set(pieces(&open).into_iter().map(|piece| self.hash(&open[piece])));
        let mut found = Vec::new();
        for part in parts.into_iter().map(|part| &text[part]) {
            let words = pieces(part).into_iter().map(|piece| &part[piece]).take(KEPT).filter(|word| is_telling(word));
            found.extend(words.map(|word| self.hash(word)).filter(|word| public.binary_search(word).is_err()));
        }
        self.add(found);
    }

    /// A password that the user gave with a label is private too, since the agent will use it without one.
    pub fn note_prompt(&mut self, prompt: &str) {
        let Marked { closed, unmatched } = Marked::in_text(prompt);
        let mut parts = [closed, unmatched.into_iter().map(|(_, reach)| reach).collect()].concat();
        parts.order_by_key(|part| part.start);
        self.note(prompt, parts);
        let secrets = redact::secrets(Source::Typed, prompt).into_iter().map(|secret| &prompt[secret]);
        let passwords =
            secrets.map(|secret| secret.rsplit(':').next().unwrap_or(secret)).filter(|secret| secret.len() >= 6);
        let hashes: Vec<u32> = passwords.map(|secret| self.hash(secret.trim_end_matches(['.', '!', '?']))).collect();
        self.add(hashes);
    }

    /// A lone tag in a file is mostly a mention, so it does not count here.
    pub fn note_output(&mut self, output: &str) {
        self.note(output, Marked::in_text(output).closed);
    }

    /// Takes a text that is redacted already, since hiding a label would let its secret through.
    pub fn hide(&self, text: &str) -> String {
        if self.hashes.is_empty() {
            return text.to_owned();
        }
        let known = hash::set(self.hashes.iter().copied());
        let mut found = pieces(text);
        // The name of an argument is the tool's.
        found.retain(|piece| !text[piece.end..].starts_with("\":"));
        found.retain(|piece| known.binary_search(&self.hash(&text[piece.clone()])).is_ok());
        found.order_by_key(|piece| piece.start);
        splice(text, found, MARK)
    }
}

#[test]
fn private_words_are_hidden_wherever_they_return() {
    let mut private = Private::default();
    private.note_prompt(
        "Fix the export <private>for Ottokar, at db.acme.test; the export has 078-05-1120, 张伟</private>",
    );
    private.note_prompt("The password is Wq7zebra.");
    assert_eq!(
        private.hide(r#"{"command":"export for\nottokar -h db.acme.test --id=078-05-1120 给张伟 Wq7zebra test"}"#),
        r#"{"command":"export for\n[redacted] -h [redacted] --id=[redacted] 给[redacted] [redacted] test"}"#
    );
}
