//! The steps in which an agent investigates and plans, before it changes anything.

use super::RunError;
use super::job::{Job, explained};
use super::progress::Progress;
use super::worklog::{INVESTIGATION, PLAN};
use crate::names::flatten;
use crate::tasks::Milestone;
use crate::text::clip;

/// With the map of criteria, this must fit in one event.
const MAX_DOCUMENT_BYTES: usize = 24 << 10;
const TRIES: usize = 2;

impl Job<'_> {
    pub fn investigate(&self, progress: &Progress) -> Result<(), RunError> {
        let Some(findings) = self.ask_for(INVESTIGATION, progress, |_| None)? else {
            return Ok(());
        };
        let findings = clip(&findings, MAX_DOCUMENT_BYTES);
        self.reach_with(
            Milestone::Investigated,
            explained(&self.cast.worker, "investigated", &findings),
        )
    }

    /// A plan that takes up some criteria must take up all. One that cites none cannot be checked, so
    /// the implementer and the reviewer are told that.
    pub fn plan(&self, progress: &Progress) -> Result<(), RunError> {
        let criteria = progress.ticket.description.criteria();
        let find_gaps = |plan: &str| {
            let mapping = map(&criteria, plan);
            let gaps = (1..).zip(&mapping).filter(|(_, work)| work.is_none());
            let gaps: Vec<_> = gaps.map(|(number, _)| format!("C{number}")).collect();
            (!gaps.is_empty() && gaps.len() < criteria.len())
                .then(|| format!("its plan maps no work to {}", gaps.join(", ")))
        };
        let Some(plan) = self.ask_for(PLAN, progress, find_gaps)? else { return Ok(()) };
        let mapping = map(&criteria, &plan);
        let mut document =
            clip(plan.trim_end(), MAX_DOCUMENT_BYTES) + "\n\n### Criteria and their work\n\n";
        for ((number, criterion), work) in (1..).zip(&criteria).zip(&mapping) {
            let work = work.unwrap_or("NOT MAPPED: check this one with particular care");
            document += &format!("- C{number} ({criterion:.100}): {work:.200}\n");
        }
        let mapped = mapping.iter().flatten().count();
        if mapped == 0 {
            self.context.warn(format!("the plan for {} cites none of its criteria", self.id));
        }
        let note = format!("the plan maps {mapped} of {} criteria to work", criteria.len());
        self.reach_with(Milestone::Planned, explained(&self.cast.worker, &note, document.trim()))
    }

    /// The document that the agent writes, or else prints, in a worktree that is thrown away. `None`
    /// if the step is settled otherwise.
    fn ask_for(
        &self,
        name: &str,
        progress: &Progress,
        find_fault: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<String>, RunError> {
        let (runner, workshop) = (self.context.runner, &self.context.workshop);
        let commit = self.tip()?.map_or_else(|| workshop.base(), Ok)?;
        let (mut remark, mut fault, mut output) = (String::new(), String::new(), String::new());
        for _ in 0..TRIES {
            workshop.remove_document(self.slug(), name)?;
            let reply = workshop.in_scratch(self.slug(), &commit, |tree| {
                self.consult(&runner.agent, progress, &self.cast.worker, tree, &remark)
            })?;
            let Some(reply) = reply else { return Ok(None) };
            output = workshop.document(self.slug(), name).unwrap_or_else(|| reply.ending());
            fault = match find_fault(&output) {
                _ if reply.code != 0 => {
                    format!("the agent exited {} while {}", reply.code, progress.phase())
                }
                Some(fault) => fault,
                None => return Ok(Some(output)),
            };
            remark = format!("\nThe last try was refused, because {fault}.\n");
        }
        self.block(&fault, &output).map(|()| None)
    }
}

/// For each criterion, the first line of a plan that cites it, by its number or its words.
fn map<'a>(criteria: &[String], plan: &'a str) -> Vec<Option<&'a str>> {
    let lines: Vec<_> = plan.lines().map(|line| (line, flatten(line).to_lowercase())).collect();
    let work_for = |(number, criterion): (usize, &String)| {
        let names = [format!("c{number}"), format!("ac{number}")];
        let words = flatten(criterion).to_lowercase();
        let cites = |line: &str| {
            line.contains(&words)
                || line
                    .split(|c: char| !c.is_alphanumeric())
                    .any(|word| names.iter().any(|name| name == word))
        };
        let (line, _) = lines.iter().find(|(_, folded)| cites(folded))?;
        Some(line.trim_start_matches(['-', '*', '#', ' ']).trim_end())
    };
    (1..).zip(criteria).map(work_for).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_criterion_is_cited_by_its_number_or_its_words() {
        let criteria = ["Adds", "An empty cart costs 0", "Rounds"].map(String::from);
        let plan = "- C1: edit calc.py\n- an empty cart costs 0: a test\n- C31 and abc3 are others";
        let mapping = [Some("C1: edit calc.py"), Some("an empty cart costs 0: a test"), None];
        assert_eq!(map(&criteria, plan), mapping);
    }
}
