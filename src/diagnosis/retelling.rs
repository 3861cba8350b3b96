//! Whether an article describes a message in its own words.

use super::message::{Message, absence};
use super::name::{is_code, is_error_constant};
use super::token::{Kind, Numbers, Token, tokens};
use crate::text::{stable_prefix, stem};

/// A symptom is told within this many words of the start.
const PASSAGE_TOKENS: usize = 70;
/// The words that a retelling leaves out may weigh this much, for each that it has.
/// Nobody retells a long message whole.
const LACKING_FOR_EACH: f32 = 0.28;
/// On a large board some article has any two or three common words. So a retelling needs one
/// word of this rarity, or several that add up to the next.
const RARE: f32 = 0.68;
const SURPRISING: f32 = 1.45;

/// The opening of an article's prose.
pub(super) struct Passage {
    tokens: Vec<Token>,
}

impl Passage {
    pub fn new<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let tokens = lines.into_iter().flat_map(|line| tokens(line, Numbers::default()));
        Self { tokens: tokens.take(PASSAGE_TOKENS).collect() }
    }

    fn has(&self, wanted: &str) -> bool {
        // Stemming is slow, and few words even begin like the wanted one.
        let start = stable_prefix(wanted);
        let mut words = self
            .tokens
            .iter()
            .flat_map(|token| [&*token.text].into_iter().chain(token.text.split('-')));
        words.any(|word| word.starts_with(start) && stem(word) == wanted)
    }

    /// How many of the message's telling words it has, if those are enough.
    pub fn retells(&self, message: &Retold<'_>, rarity: impl Fn(&str) -> f32) -> Option<usize> {
        let has = |token: &Token| self.has(&stem(&token.text));
        let held: Vec<_> = message.words.iter().filter(|(_, stem)| self.has(stem)).collect();
        if held.is_empty() || message.message.absent().is_some_and(|absent| !has(absent)) {
            return None;
        }
        if self.has_other_value(message.message) {
            return None;
        }
        let stands_for_message = |text: &str| is_code(text) || is_error_constant(text);
        if held.iter().any(|(token, _)| stands_for_message(&token.text.to_uppercase())) {
            return Some(held.len());
        }
        let rarities: Vec<f32> = held.iter().map(|(_, stem)| rarity(stem)).collect();
        let advice = message.advice.iter().filter(|stem| self.has(stem)).map(|stem| rarity(stem));
        let is_no_accident = rarities.iter().any(|&rarity| rarity >= RARE)
            || rarities.iter().copied().chain(advice).sum::<f32>() >= SURPRISING;
        if !is_no_accident {
            return None;
        }
        if message.message.absent_name().is_some_and(|name| self.says_absent(name)) {
            return Some(held.len());
        }
        // A retelling leaves names out, and a rare word counts for up to two common ones.
        let lacking = message
            .words
            .iter()
            .filter(|(token, stem)| token.kind != Kind::Name && !self.has(stem));
        let lacking: f32 = lacking.map(|(_, stem)| 1.0 + rarity(stem)).sum();
        let told: f32 = rarities.iter().map(|rarity| 1.0 + rarity).sum();
        // Many failures share an exception's name, and few share a rare name of anything else.
        let worth = held.iter().zip(&rarities).map(|((token, _), &rarity)| match token.kind {
            Kind::Class => 0,
            Kind::Name if rarity >= RARE => 2,
            _ => 1,
        });
        let count: usize = worth.sum();
        let allowance = LACKING_FOR_EACH * count.min(5) as f32;
        (held.len() >= 2 && lacking <= allowance * told).then_some(held.len())
    }

    /// Whether words of absence stand in the same breath as the name.
    fn says_absent(&self, name: &Token) -> bool {
        let places = (0..self.tokens.len()).filter(|&at| self.tokens[at].text == name.text);
        let mut around =
            places.map(|at| &self.tokens[at.saturating_sub(6)..self.tokens.len().min(at + 5)]);
        around.any(|tokens| absence(tokens).is_some())
    }

    fn has_other_value(&self, message: &Message) -> bool {
        let is_value = |token: &&Token| token.kind == Kind::Value;
        let mut own = self.tokens.iter().filter(is_value).peekable();
        own.peek().is_some()
            && message.tokens.iter().any(|token| is_value(&token))
            && !own.any(|value| message.has(value))
    }
}

/// A message with the stems of its distinct telling words.
pub(super) struct Retold<'a> {
    message: &'a Message,
    words: Vec<(&'a Token, String)>,
    /// Those of its further sentences, which a retelling may have but does not need.
    advice: Vec<String>,
}

impl<'a> Retold<'a> {
    pub fn new(message: &'a Message) -> Self {
        let telling = message.statement().iter().filter(|token| token.is_telling);
        let mut words: Vec<_> = telling.map(|token| (token, stem(&token.text))).collect();
        words.sort_by(|(_, a), (_, b)| a.cmp(b));
        words.dedup_by(|(_, a), (_, b)| a == b);
        let advice = message.advice().iter().filter(|token| token.is_telling);
        let mut advice: Vec<_> = advice.map(|token| stem(&token.text)).collect();
        advice.retain(|stem| words.iter().all(|(_, told)| told != stem));
        Self { message, words, advice }
    }
}
