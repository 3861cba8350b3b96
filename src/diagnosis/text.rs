//! Whether one text quotes a message of another.

use foldhash::HashMap;

use super::line::{Complaint, Term, count};
use super::token::Kind;

/// The share of a complaint's wording that makes a quotation.
const QUOTED: f32 = 0.8;

/// A text as its stems, and where each stands.
#[derive(Default)]
pub(super) struct Text {
    places: HashMap<String, Vec<usize>>,
    len: usize,
}

impl Text {
    pub fn add(&mut self, terms: impl IntoIterator<Item = Term>) {
        for term in terms {
            self.places.entry(term.stem).or_default().push(self.len);
            self.len += 1;
        }
    }

    pub fn places(&self, term: &Term) -> &[usize] {
        self.places.get(&term.stem).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, term: &Term) -> bool {
        !self.places(term).is_empty()
    }

    /// Leaves room between the two for a name that differs.
    fn has_pair(&self, first: &Term, second: &Term) -> bool {
        let later = self.places(second);
        self.places(first).iter().any(|&at| {
            later
                .get(later.partition_point(|&other| other <= at))
                .is_some_and(|next| next - at <= 3)
        })
    }

    /// The terms of a complaint that is quoted here. Names may differ, but not that of an
    /// absent thing.
    pub fn quotation<'c>(&self, complaint: &'c Complaint) -> Option<Vec<&'c Term>> {
        let mut held = self.wording_of(complaint)?;
        held.extend(
            complaint.terms.iter().filter(|term| term.kind == Kind::Name && self.has(term)),
        );
        complaint.absent.is_none_or(|at| self.has(&complaint.terms[at])).then_some(held)
    }

    /// A complaint's wording, if nearly all of it is here and in order.
    pub fn wording_of<'c>(&self, complaint: &'c Complaint) -> Option<Vec<&'c Term>> {
        let wording: Vec<_> =
            complaint.terms.iter().filter(|term| term.kind != Kind::Name).collect();
        let held = self.in_sequence(&wording);
        let is_enough = |held: usize, of: usize| held as f32 >= QUOTED * of as f32;
        (is_enough(count(&held), count(&wording)) && is_enough(held.len(), wording.len()))
            .then_some(held)
    }

    /// Those of `terms` that stand here beside a neighbour of theirs.
    fn in_sequence<'t>(&self, terms: &[&'t Term]) -> Vec<&'t Term> {
        let joined =
            |at: usize| terms.get(at + 1).is_some_and(|next| self.has_pair(terms[at], next));
        let is_held = |&at: &usize| {
            joined(at) || at > 0 && joined(at - 1) || terms.len() == 1 && self.has(terms[0])
        };
        (0..terms.len()).filter(is_held).map(|at| terms[at]).collect()
    }
}
