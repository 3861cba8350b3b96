//! Whether a line of output is the message that an article quotes, with other details filled in.

use super::alignment::{Alignment, Difference, Place};
use super::message::{Message, telling};
use super::token::{Kind, Token};
use super::vocabulary::{introduces_name, is_cue, is_function_word};

/// Wording shorter than this, such as "Permission denied", says little without its names.
const SPECIFIC_WORDS: usize = 3;
/// One version of a program may have this many words in a row that another lacks.
const MAX_INSERTED_WORDS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Unrelated,
    /// The same wording, about another thing or value.
    Contradicts,
    /// The same but for details. It holds the number of telling tokens in common.
    Alike(usize),
    Same,
}

/// What the comparison needs to know beyond the two lines.
pub(super) trait Topic {
    /// Whether the article's own words mention this.
    fn mentions(&self, token: &Token) -> bool;
    /// Whether the article says that it holds for other names too.
    fn is_general(&self) -> bool;
    /// Whether the output names this close to the line.
    fn is_nearby(&self, token: &Token) -> bool;
}

/// `is_understood` says that the quotation is in words that are known to report a failure. If it
/// is not, there is no telling which of its details matter, so all of them do.
pub(super) fn compare(
    quote: &Message,
    line: &Message,
    is_understood: bool,
    topic: &impl Topic,
) -> Likeness {
    if quote.signature == line.signature {
        return Likeness::Same;
    }
    let common = quote.statement().iter().filter(|token| line.has(token)).count();
    if common == 0 || 2 * common < quote.statement_len.min(line.statement_len) {
        return Likeness::Unrelated;
    }
    let alignment = Alignment::of(quote.statement(), &line.tokens);
    let words = alignment.shared.iter().filter(|token| is_wording(token)).count();
    let comparison = Comparison { quote, line, topic, words, is_understood };
    let mut lost = alignment.differences.iter().flat_map(|difference| difference.quoted);
    let keeps_wording =
        |difference| comparison.keeps_wording(difference) || comparison.renames(difference);
    if words == 0
        || lost.clone().filter(|token| is_wording(token)).count() > words
        || !alignment.differences.iter().all(keeps_wording)
    {
        return Likeness::Unrelated;
    }
    if alignment.differences.iter().any(|difference| comparison.changes_subject(difference)) {
        return Likeness::Contradicts;
    }
    // A quotation that leaves out the absent thing would fit every such failure.
    let is_named = |absent: &Token| quote.has(absent) || topic.mentions(absent);
    let weight = telling(alignment.shared.iter().copied());
    let is_much_of_line = weight > SPECIFIC_WORDS || weight >= 2 && 3 * weight >= line.weight();
    let names_agree = quote.absent_name().is_some() && line.absent().is_some_and(is_named);
    let is_moved = |absent: &Token| lost.clone().any(|token| token.text == absent.text);
    if quote.absent().is_some_and(is_moved) && line.weight() > 2 * quote.weight() {
        return Likeness::Unrelated;
    }
    let has_lost_name = lost.any(|token| token.kind == Kind::Name && !line.has(token));
    let says_enough = is_much_of_line && (words >= SPECIFIC_WORDS || !has_lost_name);
    if (alignment.has_gap || line.absent().is_none_or(is_named)) && (says_enough || names_agree) {
        Likeness::Alike(weight)
    } else {
        Likeness::Unrelated
    }
}

fn is_wording(token: &Token) -> bool {
    matches!(token.kind, Kind::Word | Kind::Class) && !is_function_word(&token.text)
}

/// Two exceptions, or two error codes. One of each may well name the same failure.
fn are_rival_classes(one: &Token, other: &Token) -> bool {
    let is_exception =
        |class: &Token| class.text.ends_with("error") || class.text.ends_with("exception");
    one.kind == Kind::Class && other.kind == Kind::Class && is_exception(one) == is_exception(other)
}

struct Comparison<'a, T> {
    quote: &'a Message,
    line: &'a Message,
    topic: &'a T,
    /// How many words the two share.
    words: usize,
    is_understood: bool,
}

impl<T: Topic> Comparison<'_, T> {
    /// Whether both could still be one message, as other programs or versions print it.
    fn keeps_wording(&self, difference: &Difference<'_>) -> bool {
        let Difference { quoted, printed, place, .. } = *difference;
        let count = |tokens: &[Token]| {
            let words = tokens.iter().filter(|token| is_wording(token));
            words.filter(|word| word.is_telling || place != Place::Start).count()
        };
        let (lost, added) = (count(quoted), count(printed));
        let has_cue =
            quoted.iter().chain(printed).any(|token| is_wording(token) && is_cue(&token.text));
        match place {
            Place::Start => {
                // Each program has its own introduction to what a library or the system worded.
                let has_word = |tokens: &[Token]| {
                    tokens.iter().any(|token| token.kind == Kind::Word && token.is_telling)
                };
                let is_rival =
                    |class: &Token| printed.iter().any(|other| are_rival_classes(class, other));
                if quoted.iter().any(is_rival) {
                    return false;
                }
                let is_label = !has_word(quoted) || !has_word(printed);
                let is_short = lost == 1 && added <= 1 && self.words >= 2;
                lost == 0
                    || is_label && (is_short || self.words >= SPECIFIC_WORDS)
                    || self.words >= SPECIFIC_WORDS * (lost + 1)
            }
            Place::Middle => {
                lost.min(added) == 0 && lost.max(added) <= MAX_INSERTED_WORDS && !has_cue
            }
            Place::End => lost == 0 || printed.is_empty() || lost == 1 && added == 0 && !has_cue,
        }
    }

    /// Whether one word stands for another where a message has a name, though nothing marks it.
    fn renames(&self, difference: &Difference<'_>) -> bool {
        let [word] = difference.quoted else { return false };
        let Some(other) = difference.printed.first() else { return false };
        let is_slot = difference
            .after
            .is_none_or(|before| before.kind == Kind::Class || introduces_name(&before.text));
        let is_one_for_one = difference.printed.len() == 1 || difference.place == Place::End;
        let is_name = self.is_absent(word) || is_slot && self.words > SPECIFIC_WORDS;
        is_name && is_one_for_one && !is_cue(&word.text) && !is_cue(&other.text)
    }

    fn is_absent(&self, token: &Token) -> bool {
        self.quote.absent().is_some_and(|absent| absent.text == token.text)
    }

    /// Whether a name or a value that the failure is about is another one in the output.
    fn changes_subject(&self, difference: &Difference<'_>) -> bool {
        let is_renamed = !self.keeps_wording(difference);
        // The line may name the quoted thing elsewhere, and yet lack another one.
        if let ([absent, ..], [other, ..]) = (difference.quoted, difference.printed)
            && self.is_absent(absent)
            && other.kind == Kind::Name
            && difference.place != Place::Start
        {
            return !self.is_covered(Some(other));
        }
        let mut lost = difference.quoted.iter().filter(|token| !self.line.has(token));
        lost.any(|token| match token.kind {
            Kind::Value => {
                let mut values = self.line.tokens.iter().filter(|other| other.kind == Kind::Value);
                values.any(|value| !self.quote.has(value))
            }
            _ if self.is_absent(token) => !self.is_covered(self.line.absent()),
            Kind::Name => self.matters(token, difference),
            _ => is_renamed && self.matters(token, difference),
        })
    }

    fn matters(&self, name: &Token, difference: &Difference<'_>) -> bool {
        let is_speaker = name.kind == Kind::Name && std::ptr::eq(name, &self.quote.tokens[0]);
        if !self.is_understood || is_speaker {
            return !self.is_understood;
        }
        // In `RuntimeError: billing: …`, the first name says what failed.
        let leads = difference.after.is_some_and(|before| before.kind == Kind::Class);
        if self.quote.is_verdict || leads && name.kind == Kind::Name && !name.text.contains('.') {
            return true;
        }
        self.topic.mentions(name)
            && !self.topic.is_nearby(name)
            && !self.is_covered(difference.printed.first())
    }

    /// Whether the article says that it holds for the output's name as for the quoted one.
    fn is_covered(&self, name: Option<&Token>) -> bool {
        name.is_some_and(|name| self.topic.mentions(name) && self.topic.is_general())
    }
}
