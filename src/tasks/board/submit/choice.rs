//! Which ticket, and which work, a submission means.

use super::SubmitOptions;
use crate::git::{BranchName, Git};
use crate::tasks::markdown::views::is_view;
use crate::tasks::repository::Repository;
use crate::tasks::{
    Actor, Evidence, Filter, Preset, TaskBoard, TaskError, Ticket, TicketId, TicketStatus, Tickets,
    Warning, Work,
};
use crate::text::some_of;

/// Why nothing was submitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SubmitError {
    /// No ticket was named, and the actor holds none.
    #[error("{0} holds no ticket that is in progress")]
    NoneHeld(Actor),
    /// No ticket was named, and the branch does not tell which is meant.
    #[error("{} holds several tickets: {}", .0, some_of(.1))]
    SeveralHeld(Actor, Vec<TicketId>),
    /// The integration branch is no ticket's work.
    #[error(
        "{branch} is the branch that work is merged into, so it cannot be submitted for {ticket}"
    )]
    OnIntegration {
        /// The ticket.
        ticket: TicketId,
        /// The integration branch.
        branch: BranchName,
        /// The gates that apply.
        preset: Preset,
        /// Whether the actor [works alone](Tickets::is_alone).
        is_alone: bool,
    },
    /// A decision or a chore was submitted without the branch that is named after it.
    #[error("{0} has changes on the branch {1}, and those must be tested and reviewed")]
    HasBranch(TicketId, BranchName),
    /// These tracked files differ from the commit that would be tested.
    #[error("these files have uncommitted changes, which would not be tested: {}", some_of(.0))]
    Uncommitted(Vec<String>),
    /// The board was opened [without test runs](TaskBoard::without_test_runs).
    #[error("the tests have not passed on the present commit of {0}, and cannot be run from here")]
    NeedsTestRun(TicketId),
}

/// Work that is about to be submitted.
pub(super) struct Candidate {
    pub name: String,
    /// Whether the ticket has a full verdict on this very commit.
    pub has_passed: bool,
    pub is_unpushed: bool,
}

impl TaskBoard {
    /// Of the tickets that the actor holds, the one whose branch this is, or else the only one in
    /// progress.
    pub(super) fn ticket_to_submit<'a>(
        &self,
        tickets: &'a Tickets,
        options: &SubmitOptions,
        by: &Actor,
    ) -> Result<&'a Ticket, TaskError> {
        if let Some(id) = &options.id {
            return tickets.get(id).ok_or_else(|| TaskError::Unknown(id.clone()));
        }
        let statuses = vec![TicketStatus::InProgress, TicketStatus::Review];
        let filter = Filter { statuses, ..Filter::default() };
        let mut held: Vec<_> = tickets.matching(&filter).collect();
        held.retain(|ticket| {
            ticket.as_batch.is_none() && ticket.owner.as_ref().is_some_and(|owner| by.may_be(owner))
        });
        let branch = self.branch_to_submit(options)?.unwrap_or_default();
        let is_open = |ticket: &Ticket| ticket.status == TicketStatus::InProgress;
        // An unnamed actor may have claimed in another worktree, beside other agents of its account.
        let clues: [&dyn Fn(&Ticket) -> bool; 4] = [
            &|ticket| ticket.branch().is_some_and(|own| own.as_str() == branch),
            &|ticket| is_named_after(&branch, &ticket.id),
            &|ticket| is_open(ticket) && ticket.owner.as_ref() == Some(by),
            &is_open,
        ];
        for clue in clues {
            let fitting: Vec<_> = held.iter().copied().filter(|ticket| clue(ticket)).collect();
            match fitting[..] {
                [] => {}
                [ticket] => return Ok(ticket),
                _ => {
                    let ids = fitting.iter().map(|ticket| ticket.id.clone()).collect();
                    return Err(SubmitError::SeveralHeld(by.clone(), ids).into());
                }
            }
        }
        Err(SubmitError::NoneHeld(by.clone()).into())
    }

    /// `None` outside a git work tree, unless one is named.
    fn branch_to_submit(&self, options: &SubmitOptions) -> Result<Option<String>, TaskError> {
        match &options.branch {
            Some(name) => Ok(Some(name.clone())),
            None if self.git_work_tree().is_ok() => self.current_work().map(Some),
            None => Ok(None),
        }
    }

    /// The name of the checkout's branch, or `HEAD` if it is on none.
    pub fn current_work(&self) -> Result<String, TaskError> {
        let branch = Git(self.git_work_tree()?).current_branch()?;
        Ok(branch.map_or_else(|| "HEAD".to_owned(), |branch| branch.to_string()))
    }

    /// `None` for a decision or a chore that has no branch with changes.
    pub(super) fn work_to_submit(
        &self,
        tickets: &Tickets,
        ticket: &Ticket,
        options: &SubmitOptions,
        by: &Actor,
    ) -> Result<Option<Candidate>, TaskError> {
        let Some(name) = self.branch_to_submit(options)? else {
            return if ticket.needs_no_branch() { Ok(None) } else { Err(TaskError::NoCheckout) };
        };
        let branch = name.strip_prefix("origin/").unwrap_or(&name).parse::<BranchName>().ok();
        let work = self.with_origin(branch.as_ref(), |found| Ok(found.work_named(&name)?))?;
        let repository = self.repository()?;
        let is_integration =
            branch.as_ref() == Some(&repository.integration) && options.base.is_none();
        let is_anothers = options.branch.is_none()
            && tickets.with_any_work().any(|(_, other)| {
                other.id != ticket.id && other.branch().is_some_and(|own| own.as_str() == name)
            });
        let is_unrelated = is_integration || is_anothers && ticket.needs_no_branch();
        if options.branch.is_none() && !is_unrelated {
            self.check_committed()?;
        }
        if ticket.needs_no_branch() && options.base.is_none() {
            let is_empty = match &work {
                Some(work) => !has_changes(&repository, work)?,
                None => options.branch.is_none(),
            };
            if is_unrelated || is_empty {
                return check_has_no_branch(&repository, &ticket.id).map(|()| None);
            }
        }
        if is_integration {
            return Err(TaskError::from(SubmitError::OnIntegration {
                ticket: ticket.id.clone(),
                branch: repository.integration,
                preset: tickets.settings.preset,
                is_alone: tickets.is_alone(by),
            }));
        }
        let commit = work.as_ref().map(|work| &work.commit);
        let is_same_commit = commit.is_some() && commit == ticket.work().map(|work| &work.commit);
        let is_final = ticket.verification.as_ref().is_some_and(|verdict| {
            matches!(verdict.evidence, Evidence::Ran(_))
                || verdict.unrun.is_none()
                || !self.may_test_merges
        });
        let own_branch = work.as_ref().and_then(|work| work.branch.as_ref());
        let is_unpushed = repository.tips_of(&repository.integration).origin.is_some()
            && own_branch.is_some_and(|own| repository.tips_of(own).origin.as_ref() != commit);
        Ok(Some(Candidate { name, has_passed: is_same_commit && is_final, is_unpushed }))
    }

    /// An untracked file is more often a by-product than a forgotten one, so it only gets a warning.
    fn check_committed(&self) -> Result<(), TaskError> {
        let mut found = Git(self.git_work_tree()?).uncommitted()?;
        found.changed.retain(|path| !is_view(path));
        found.untracked.retain(|path| !is_view(path));
        if !found.changed.is_empty() {
            return Err(SubmitError::Uncommitted(found.changed).into());
        }
        if !found.untracked.is_empty() {
            self.warnings.warn(Warning::Untracked(found.untracked));
        }
        Ok(())
    }
}

fn has_changes(repository: &Repository<'_>, work: &Work) -> Result<bool, TaskError> {
    if repository.tips.is_empty() {
        return Ok(true);
    }
    let git = repository.git;
    Ok(match git.fork_point(&work.commit, &repository.tips)? {
        Some(base) => git.tree(&base)? != git.tree(&work.commit)?,
        None => true,
    })
}

fn check_has_no_branch(repository: &Repository<'_>, id: &TicketId) -> Result<(), TaskError> {
    for branch in repository.branch_names().filter(|branch| is_named_after(branch.as_str(), id)) {
        if let Some(work) = repository.work_named(branch.as_str())?
            && has_changes(repository, &work)?
        {
            return Err(SubmitError::HasBranch(id.clone(), branch.clone()).into());
        }
    }
    Ok(())
}

/// As `app-1` and `fix/APP-1-retry` are after `APP-1`, and `app-12` is not.
fn is_named_after(branch: &str, id: &TicketId) -> bool {
    let (branch, id) = (branch.to_ascii_lowercase(), id.as_str().to_ascii_lowercase());
    branch.match_indices(&id).any(|(at, _)| {
        !branch[..at].ends_with(char::is_alphanumeric)
            && !branch[at + id.len()..].starts_with(char::is_alphanumeric)
    })
}
