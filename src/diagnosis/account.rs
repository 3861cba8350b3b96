//! Judges whether an article explains a failure.
//!
//! It must account for one of the log's complaints, by quoting it or by saying the same in
//! other words. Boilerplate is shared by failures with different causes, so that is not
//! enough: what the article itself quotes must be in the log too.

use foldhash::HashSet;

use super::ErrorOutput;
use super::explanation::Explanation;
use super::line::{Complaint, Term, count, terms};
use super::text::Text;
use super::token::Kind;

/// The share of a complaint's wording that makes a paraphrase, and that of a long complaint, which
/// nobody retells whole.
const PARAPHRASED: f32 = 0.65;
const PARAPHRASED_IF_LONG: f32 = 0.45;
/// A paraphrase needs one term of this rarity, or several that add up to the next.
const RARE: f32 = 0.68;
const SURPRISING: f32 = 1.45;
/// Only so many complaints at each end of a log are what a person would retell.
const RETOLD: usize = 3;
/// The share of a complaint that a fragment in quotation marks must make up.
const FRAGMENT: f32 = 0.3;
/// The least evidence that counts, in rare words.
const LEAST_EVIDENCE: f32 = 1.2;
const AMPLE_EVIDENCE: f32 = 4.0;
/// A paraphrase keeps its words within this many terms.
const PASSAGE_TERMS: usize = 60;

/// A log, ready to be held against articles.
pub(crate) struct Account<'a, R> {
    output: &'a ErrorOutput,
    text: Text,
    /// From 0 for a stem that every article has, to 1 for one that none has.
    rarity: R,
}

impl<'a, R: Fn(&str) -> f32> Account<'a, R> {
    pub fn new(output: &'a ErrorOutput, rarity: R) -> Self {
        let mut text = Text::default();
        for report in &output.reports {
            text.add(report.complaint.terms.clone());
            text.add(terms(&report.surroundings));
        }
        Self { output, text, rarity }
    }

    /// The strength of the evidence that this article explains the failure, if it is enough.
    pub fn explained_by(&self, subject: &str, body: &str) -> Option<f32> {
        let article = Explanation::new(subject, body);
        if !article.anchors.iter().all(|anchor| self.text.has(anchor)) {
            return None;
        }
        let is_in_log = |quote: &Complaint| self.text.quotation(quote).is_some();
        let unheard = article.quotes.iter().filter(|quote| !is_in_log(quote));
        let unheard = unheard.map(|quote| self.weigh(&quote.terms)).fold(0.0, f32::max);

        let reports = &self.output.reports;
        let evidence_of = |at: usize| {
            let may_be_retold = unheard == 0.0 && (at < RETOLD || at + RETOLD >= reports.len());
            self.evidence(&reports[at].complaint, &article, may_be_retold)
        };
        let evidence: Vec<_> = (0..reports.len()).map(evidence_of).collect();
        // `pnpm: not found` has one telling word, and it is the one that matters.
        let names_agree = reports
            .iter()
            .zip(&evidence)
            .any(|(report, held)| held.is_some() && report.complaint.absent_name().is_some());
        let strength = self.weigh(evidence.iter().flatten().flatten().copied())
            + if names_agree { 0.4 } else { 0.0 };
        // A tool states the cause first, and its consequences after.
        let leads_agree =
            evidence.first()?.is_some() || article.quotes.first().is_none_or(is_in_log);
        let leaves_some = evidence.iter().any(Option::is_none);
        let is_another_failure = leaves_some && (unheard > strength || !leads_agree)
            || !names_agree && self.lacks_something_else(&article, &evidence);
        (strength >= LEAST_EVIDENCE && !is_another_failure).then_some(strength - unheard / 10.0)
    }

    /// Whether the log has the article's message about another absent thing. That may pass as a
    /// detail of a failure that is already amply accounted for.
    fn lacks_something_else(&self, article: &Explanation, evidence: &[Option<Vec<&Term>>]) -> bool {
        let complaints =
            || self.output.reports.iter().map(|report| &report.complaint).zip(evidence);
        let clash = complaints().position(|(complaint, held)| {
            complaint.absent.is_some()
                && held.is_none()
                && article.text.wording_of(complaint).is_some()
        });
        clash.is_some_and(|at| {
            self.weigh(evidence[..at].iter().flatten().flatten().copied()) < AMPLE_EVIDENCE
        })
    }

    /// The terms of a complaint that the article accounts for, if it accounts for enough.
    fn evidence<'c>(
        &self,
        complaint: &'c Complaint,
        article: &Explanation,
        may_be_retold: bool,
    ) -> Option<Vec<&'c Term>> {
        if complaint.absent.is_some_and(|at| !article.text.has(&complaint.terms[at])) {
            return None;
        }
        article
            .text
            .quotation(complaint)
            .or_else(|| self.fragment(complaint, article))
            .or_else(|| self.paraphrase(complaint, article).filter(|_| may_be_retold))
    }

    /// The article quotes a part of it, or names its code.
    fn fragment<'c>(
        &self,
        complaint: &'c Complaint,
        article: &Explanation,
    ) -> Option<Vec<&'c Term>> {
        let mut whole = Text::default();
        whole.add(complaint.terms.clone());
        let all: Vec<_> = complaint.terms.iter().collect();
        let parts = article.quotes.iter().filter(|quote| whole.quotation(quote).is_some());
        let stems: HashSet<_> =
            parts.flat_map(|quote| &quote.terms).map(|term| &term.stem).collect();
        let held: Vec<_> = all.iter().copied().filter(|term| stems.contains(&term.stem)).collect();
        if count(&held) >= 4
            || count(&held) >= 2 && count(&held) as f32 >= FRAGMENT * count(&all) as f32
        {
            return Some(held);
        }
        let has_code = all.iter().any(|term| term.kind == Kind::Code && article.text.has(term));
        (has_code
            && article
                .quotes
                .iter()
                .all(|quote| count(&quote.terms.iter().collect::<Vec<_>>()) <= 1))
        .then(|| all.into_iter().filter(|term| article.text.has(term)).collect())
    }

    /// Most of its wording is in the subject and one passage, in any order.
    fn paraphrase<'c>(
        &self,
        complaint: &'c Complaint,
        article: &Explanation,
    ) -> Option<Vec<&'c Term>> {
        let telling = complaint.terms.iter().filter(|term| term.is_telling);
        let wanted: Vec<_> =
            telling.filter(|term| term.kind != Kind::Name || article.text.has(term)).collect();
        let passage = 0..article.subject.len() + PASSAGE_TERMS;
        let held: Vec<_> = wanted
            .iter()
            .copied()
            .filter(|term| article.text.places(term).first().is_some_and(|at| passage.contains(at)))
            .collect();
        let share = if count(&held) >= 5 { PARAPHRASED_IF_LONG } else { PARAPHRASED };
        let rarity = self.rarities(held.iter().copied()).collect::<Vec<_>>();
        // On a large board, some article has any two or three common words.
        let is_no_accident = rarity.iter().sum::<f32>()
            >= if rarity.iter().any(|&rarity| rarity >= RARE) { 0.0 } else { SURPRISING };
        (rarity.len() >= 2
            && is_no_accident
            && self.weigh(held.iter().copied()) >= share * self.weigh(wanted))
        .then_some(held)
    }

    /// Each distinct telling term counts a half, and up to one as it is rarer.
    fn weigh<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> f32 {
        self.rarities(terms).map(|rarity| (1.0 + rarity) / 2.0).sum()
    }

    fn rarities<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> impl Iterator<Item = f32> {
        let mut seen = HashSet::default();
        terms
            .into_iter()
            .filter(move |term| term.is_telling && seen.insert(&term.stem))
            .map(|term| (self.rarity)(&term.stem))
    }
}
