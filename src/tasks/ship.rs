//! Decides whether a release may go out. It reads events, never a rendered view.

use super::doctor::parse;
use super::sheet::{Row, Sheet};
use super::{TaskBoard, TaskError, TicketId, TicketStatus, read_text};
use crate::board::Scope;

const RELEASES: &str = "docs/60-releases.md";

/// Something that stops a release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blocker {
    /// The doctor found this.
    Anomaly(super::Issue),
    /// A ticket is not merged.
    Unfinished(TicketId, TicketStatus),
    /// A ticket is merged, but its tests never ran and nobody waived them.
    StaticOnly(TicketId),
}

impl TaskBoard {
    /// Everything that stops a release: nothing, if it is clear.
    pub fn ship(&self, articles: &Scope) -> Result<Vec<Blocker>, TaskError> {
        let (sheet, mut waived) = match self.handwritten_board() {
            Some(path) => (parse(&path, &read_text(&path)?)?, Vec::new()),
            None if !self.journal.exists() && self.committed_copy().is_none() => {
                return Err(TaskError::NoBoard);
            }
            None => {
                let tickets = self.tickets()?;
                (
                    Sheet::of(&tickets),
                    tickets
                        .iter()
                        .filter(|ticket| ticket.waived)
                        .map(|ticket| ticket.id.clone())
                        .collect(),
                )
            }
        };
        if let Some(releases) =
            self.project.work_tree().map(|top| top.join(RELEASES)).filter(|path| path.exists())
        {
            waived.extend(waivers(&read_text(&releases)?));
        }
        let blocker = |row: &Row| match *row.status.as_ref().ok()? {
            TicketStatus::Cancelled => None,
            status if !status.is_merged() => Some(Blocker::Unfinished(row.id.clone(), status)),
            _ => (row.is_static_only && !waived.contains(&row.id))
                .then(|| Blocker::StaticOnly(row.id.clone())),
        };
        let anomalies = self.doctor(articles)?.anomalies.into_iter().map(Blocker::Anomaly);
        Ok(anomalies.chain(sheet.rows.iter().filter_map(blocker)).collect())
    }
}

/// `WAIVED: ID — who — why`. Where releases have `## vX.Y.Z` headings, a fourth field must name
/// the last, so that a waiver does not outlive its release.
fn waivers(releases: &str) -> Vec<TicketId> {
    let versions =
        releases.lines().filter_map(|line| line.strip_prefix("## v")?.split_whitespace().next());
    let version = versions.rev().find(|version| version.starts_with(|c: char| c.is_ascii_digit()));
    let waiver = |line: &str| {
        let line = line
            .trim_start_matches(['-', '*', ' ', '`'])
            .strip_prefix("WAIVED:")?
            .replace(" -- ", "—")
            .replace(" – ", "—");
        let fields: Vec<_> =
            line.split('—').map(|field| field.trim_matches(['*', '`', ' ', '\t'])).collect();
        let is_current = version.is_none_or(|version| {
            fields.len() > 3
                && fields.last().is_some_and(|last| last.trim_start_matches('v') == version)
        });
        (fields.len() >= 3 && is_current && fields.iter().all(|field| !field.is_empty()))
            .then(|| fields[0].parse().ok())?
    };
    releases.lines().filter_map(waiver).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_waiver_names_who_why_and_any_release() {
        let ids = |text| waivers(text).iter().map(TicketId::to_string).collect::<Vec<_>>();
        assert_eq!(
            ids(
                "WAIVED: a-1 — cto — no device\n- WAIVED: A-2 -- cto -- x\nWAIVED: A-3 — cto — \nNot WAIVED: A-4 — a — b"
            ),
            ["A-1", "A-2"]
        );
        assert_eq!(
            ids(
                "## v1.0.0\nWAIVED: A-1 — cto — x — v1.0.0\n## v1.1.0\nWAIVED: A-2 — cto — x\nWAIVED: A-3 — cto — x — 1.1.0"
            ),
            ["A-3"]
        );
    }
}
