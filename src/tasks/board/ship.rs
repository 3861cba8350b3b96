//! Decides whether a release may go out, from the board and the repository as they are now.

use std::path::Path;

use super::facts::presence_of;
use super::read_text;
use super::source::Source;
use crate::board::Scope;
use crate::git::{CommitId, Git};
use crate::tasks::doctor::parse;
use crate::tasks::markdown::views::preset_of_file;
use crate::tasks::markdown::waivers::{RELEASES, waivers};
use crate::tasks::{
    Actor, Issue, Objection, Preset, TaskBoard, TaskError, Ticket, TicketId, TicketStatus,
};

/// A line of the releases file: a ticket, and who waives its tests.
type Waiver = (TicketId, Actor);

/// Something that stops a release.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blocker {
    /// The doctor found this.
    Anomaly(Issue),
    /// A ticket is not fit to ship.
    Ticket {
        /// Which.
        id: TicketId,
        /// Where it stands.
        status: TicketStatus,
        /// Why not.
        objection: Objection,
    },
}

impl TaskBoard {
    /// Everything that stops a release: nothing, if it is clear. A shared board is fetched first, and
    /// so is the integration branch.
    pub fn ship(&self, articles: &Scope) -> Result<Vec<Blocker>, TaskError> {
        self.catch_up()?;
        let objections = match self.source() {
            Source::Absent => return Err(TaskError::NoBoard),
            Source::Handwritten(path) => self.objections_in_table(&path)?,
            Source::Live | Source::Committed(_) => self.objections_in_journal()?,
        };
        let anomalies = self.doctor(articles)?.anomalies.into_iter().map(Blocker::Anomaly);
        Ok(anomalies.chain(objections).collect())
    }

    fn objections_in_journal(&self) -> Result<Vec<Blocker>, TaskError> {
        let tickets = self.recorded_tickets()?;
        let settled: Vec<_> = tickets
            .iter()
            .filter(|ticket| ticket.is_settled() && ticket.is_known_to_git())
            .collect();
        let mut presence = foldhash::HashMap::default();
        if !settled.is_empty() {
            let found =
                self.with_origin(None, |repository| presence_of(repository, &tickets, &settled))?;
            presence.extend(settled.iter().map(|ticket| &ticket.id).zip(found));
        }
        let needs_waivers = tickets.iter().any(Ticket::is_static_only);
        let waivers =
            if needs_waivers { self.written_waivers(tickets.settings.preset)? } else { Vec::new() };
        let mut blockers = Vec::new();
        for ticket in tickets.iter() {
            let excused_by =
                if ticket.is_static_only() { self.excusers(ticket, &waivers)? } else { Vec::new() };
            for objection in tickets.objections_to(
                ticket,
                presence.get(&ticket.id).copied().flatten(),
                &excused_by,
            ) {
                blockers.push(Blocker::Ticket {
                    id: ticket.id.clone(),
                    status: ticket.status,
                    objection,
                });
            }
        }
        Ok(blockers)
    }

    /// Who has waived a ticket's tests in the file. Once merged work has been sent back, the lines that
    /// were there before its next merge are of the old work.
    fn excusers(&self, ticket: &Ticket, written: &[Waiver]) -> Result<Vec<Actor>, TaskError> {
        let mut own: Vec<_> = written.iter().filter(|(id, _)| *id == ticket.id).collect();
        if let Some(before) = ticket.landing.as_ref().and_then(|landing| landing.before.as_ref())
            && !ticket.earlier_landings.is_empty()
        {
            if !Git(self.checkout()?).has(before)? {
                return Ok(Vec::new());
            }
            for old in self.waivers_in(before)? {
                if let Some(place) = own.iter().position(|waiver| **waiver == old) {
                    own.remove(place);
                }
            }
        }
        Ok(own.into_iter().map(|(_, by)| by.clone()).collect())
    }

    fn objections_in_table(&self, path: &Path) -> Result<Vec<Blocker>, TaskError> {
        let waivers = self.written_waivers(preset_of_file(path).unwrap_or_default())?;
        let mut blockers = Vec::new();
        for row in parse(path, &read_text(path)?)?.rows {
            let is_waived =
                waivers.iter().any(|(id, by)| *id == row.id && Some(by) != row.owner.as_ref());
            let (status, objection) = match row.status {
                Ok(TicketStatus::Cancelled) | Err(_) => continue,
                Ok(status) if !status.is_merged() => (status, Objection::Unfinished),
                Ok(status) if row.is_static_only && !is_waived => (status, Objection::StaticOnly),
                Ok(_) => continue,
            };
            blockers.push(Blocker::Ticket { id: row.id, status, objection });
        }
        Ok(blockers)
    }

    /// Only what is committed counts, except that an app team's tools read the file as it is.
    fn written_waivers(&self, preset: Preset) -> Result<Vec<Waiver>, TaskError> {
        let Some(top) = self.project.work_tree() else { return Ok(Vec::new()) };
        let path = top.join(RELEASES);
        if !path.exists() {
            return Ok(Vec::new());
        }
        if preset == Preset::AppTeam {
            return Ok(waivers(&read_text(&path)?));
        }
        let head = Git(self.checkout()?).resolve("HEAD")?;
        head.map_or(Ok(Vec::new()), |head| self.waivers_in(&head))
    }

    fn waivers_in(&self, commit: &CommitId) -> Result<Vec<Waiver>, TaskError> {
        let file = Git(self.checkout()?).file_in(commit, RELEASES)?;
        Ok(waivers(&String::from_utf8_lossy(&file.unwrap_or_default())))
    }
}
