//! Whether a line of output is the message that an article quotes, with other details filled in.
//!
//! Two questions decide. Is it the same wording? Each telling token that the two share speaks for
//! that, and each difference raises some doubt. If so, is it about the same thing?

use super::alignment::{Alignment, Difference, Place};
use super::message::{Message, telling};
use super::name::parts;
use super::token::{Kind, Token};
use super::topic::Topic;
use super::vocabulary::{introduces_name, is_cue, is_function_word};

/// The shared tokens must outweigh the doubts by this much.
const MARGIN: f32 = 2.0;
/// The doubt that a word raises if the other message has another in its place,
const REPLACED: f32 = 6.0;
/// if the other message only lacks it, as another version of the program might,
const LEFT_OUT: f32 = 1.0;
/// and if it is a detail, or lies outside the part that they share.
const DETAIL: f32 = 0.4;
/// A sentence of this weight says little by its wording alone.
const SHORT_WEIGHT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Unrelated,
    /// The same wording, about another thing or value.
    Contradicts,
    /// The same but for details. It holds the number of telling tokens in common.
    Alike(usize),
    Same,
}

pub(super) struct Comparison<'a> {
    pub quote: &'a Message,
    pub line: &'a Message,
    pub topic: &'a Topic<'a>,
    /// The quotation is in words that are known to report a failure. If it is not, it matters
    /// which program speaks.
    pub is_understood: bool,
    /// Whether the output has this part of a name close to the line.
    pub is_nearby: &'a dyn Fn(&str) -> bool,
}

impl Comparison<'_> {
    pub fn likeness(&self) -> Likeness {
        let Self { quote, line, .. } = *self;
        if quote.signature == line.signature {
            return Likeness::Same;
        }
        let common = quote.statement().iter().filter(|token| line.has(token)).count();
        if common == 0 || 2 * common < quote.statement_len.min(line.statement_len) {
            return Likeness::Unrelated;
        }
        let Alignment { shared, differences, has_gap } =
            Alignment::of(quote.statement(), &line.tokens);
        let weight = telling(shared.iter().copied());
        // That some named thing is absent takes few telling words to say.
        let absence = match (quote.absent(), line.absent()) {
            (Some(quoted), Some(printed)) => 1 + usize::from(quoted.text == printed.text),
            _ => 0,
        };
        let agreement = (weight + absence) as f32 + DETAIL * (shared.len() - weight) as f32;
        let mut doubt: f32 = differences.iter().map(|difference| self.doubt(difference)).sum();
        if quote.statement().iter().any(|token| self.is_foreign_name(token)) {
            doubt += DETAIL;
        }
        if self.goes_on_otherwise() {
            doubt += REPLACED;
        }
        let is_named = |absent: &Token| quote.has(absent) || self.topic.mentions(&absent.text);
        let is_same_wording =
            shared.iter().any(|token| is_wording(token)) && agreement >= MARGIN + doubt;
        if !is_same_wording {
            Likeness::Unrelated
        } else if differences.iter().any(|difference| self.changes_subject(difference)) {
            Likeness::Contradicts
        } else if has_gap || line.absent().is_none_or(is_named) {
            Likeness::Alike(weight)
        } else {
            // A quotation that leaves out the absent thing would fit every such failure.
            Likeness::Unrelated
        }
    }

    /// How much a difference speaks against the two being one message.
    fn doubt(&self, difference: &Difference<'_>) -> f32 {
        let Difference { quoted, printed, place, after } = *difference;
        if quoted.iter().any(|class| printed.iter().any(|other| are_rival_classes(class, other))) {
            return f32::INFINITY;
        }
        // A word for trouble counts double. A program's introduction counts by its telling words.
        let size = |tokens: &[Token], other: &Message| -> f32 {
            let words = tokens.iter().filter(|token| is_wording(token) && !other.has(token));
            let words = words
                .filter(|word| place != Place::Start || word.is_telling && word.kind == Kind::Word);
            words.map(|word| if is_cue(&word.text) { 2.0 } else { 1.0 }).sum()
        };
        let (lost, added) = (size(quoted, self.line), size(printed, self.quote));
        let is_slot = after.is_none_or(|it| it.kind == Kind::Class || introduces_name(&it.text));
        // Nothing may mark a name, but that the other message has one there, or the word before.
        let unlabelled = match printed {
            [class, rest @ ..] if class.kind == Kind::Class => rest,
            _ => printed,
        };
        match (quoted, unlabelled) {
            ([_], [other]) if lost <= 1.0 && self.is_listed(other) => return 0.0,
            ([word], _) if self.is_absent(word) && !is_cue(&word.text) => return 0.0,
            ([_], [other]) if lost == 1.0 && other.kind == Kind::Name => return DETAIL,
            ([_], [_]) if lost == 1.0 && added <= 1.0 && is_slot => return LEFT_OUT,
            _ => {}
        }
        match place {
            Place::Start if lost > 0.0 && added > 0.0 => LEFT_OUT * lost,
            _ if lost > 0.0 && added > 0.0 => REPLACED * lost,
            // There is no telling which words matter in a line that is not understood.
            Place::Middle if !self.is_understood && !printed.is_empty() && lost > 0.0 => REPLACED,
            // One word may come and go between versions. More, or a word for trouble, seldom do.
            Place::Middle if lost + added > 1.0 => 2.0 * LEFT_OUT * (lost + added),
            Place::Middle => LEFT_OUT * (lost + added),
            _ => DETAIL * lost + (DETAIL * added).min(LEFT_OUT),
        }
    }

    /// Whether both have a further sentence of some length, and not the same one.
    fn goes_on_otherwise(&self) -> bool {
        let (quoted, printed) = (self.quote.advice(), self.line.advice());
        let shared = telling(quoted.iter().filter(|token| self.line.has(token)));
        let least = telling(quoted).min(telling(printed));
        least > SHORT_WEIGHT && 2 * shared <= least
    }

    fn is_foreign_name(&self, token: &Token) -> bool {
        token.kind == Kind::Name
            && !self.is_absent(token)
            && !parts(&token.text).any(|part| self.line.has_part(part))
    }

    fn is_absent(&self, token: &Token) -> bool {
        self.quote.absent().is_some_and(|absent| absent.text == token.text)
    }

    /// Whether a name or a value that the failure is about is another one in the output.
    fn changes_subject(&self, difference: &Difference<'_>) -> bool {
        // The line may name the quoted thing elsewhere, and yet lack another one.
        if let ([absent, ..], [other, ..]) = (difference.quoted, difference.printed)
            && self.is_absent(absent)
            && other.kind == Kind::Name
            && difference.place != Place::Start
        {
            return !self.is_listed(other);
        }
        let is_renamed = difference.quoted.len() == 1 && !difference.printed.is_empty();
        let mut lost = difference.quoted.iter().filter(|token| !self.line.has(token));
        lost.any(|token| match token.kind {
            Kind::Value => {
                let mut values = self.line.tokens.iter().filter(|other| other.kind == Kind::Value);
                values.any(|value| !self.quote.has(value))
            }
            _ if self.is_absent(token) => {
                !self.line.absent().is_some_and(|other| self.is_listed(other))
            }
            Kind::Name => self.matters(token, difference),
            Kind::Word => is_renamed && token.is_telling && self.matters(token, difference),
            Kind::Class | Kind::Gap => false,
        })
    }

    fn matters(&self, name: &Token, difference: &Difference<'_>) -> bool {
        let is_speaker = self.quote.has_speaker && std::ptr::eq(name, &self.quote.tokens[0]);
        if is_speaker {
            return !self.is_understood;
        }
        if self.topic.is_general() || difference.printed.iter().any(|other| self.is_listed(other)) {
            return false;
        }
        // In `RuntimeError: billing: …`, the first name says what failed.
        let leads = difference.after.is_some_and(|before| before.kind == Kind::Class);
        self.quote.is_verdict
            || leads && name.kind == Kind::Name && self.quote.weight() <= SHORT_WEIGHT
            || parts(&name.text).any(|part| self.topic.mentions(part) && !(self.is_nearby)(part))
    }

    /// Whether the article says that it holds for the output's name as for the quoted one.
    fn is_listed(&self, name: &Token) -> bool {
        let mut own = parts(&name.text).filter(|part| !self.quote.has_part(part));
        name.is_telling && own.next().is_some_and(|part| self.topic.lists(part))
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
