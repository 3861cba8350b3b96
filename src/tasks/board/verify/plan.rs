//! Which work a request to verify means, and at which commit and against which base it is tested.

use super::{Outcome, VerifyOptions};
use crate::git::CommitId;
use crate::suite::Verdict;
use crate::tasks::repository::{Repository, Search};
use crate::tasks::{TaskError, Ticket, TicketStatus, Work};

/// What is to be run, and where.
pub(super) struct Plan {
    /// `None` for a merged ticket whose verdict never named its work.
    pub work: Option<Work>,
    /// The work's last commit, or the integration branch once that holds it.
    pub commit: CommitId,
    /// A commit without the work.
    pub control: Option<CommitId>,
}

/// What to run, or the outcome if that is plain without running anything.
pub(super) fn plan(
    repository: &Repository<'_>,
    options: &VerifyOptions,
    ticket: Option<&Ticket>,
) -> Result<Result<Plan, Box<Outcome>>, TaskError> {
    let (git, name, integration) = (repository.git, &options.branch, &repository.integration);
    let stop = |verdict, reason: String, work| {
        Ok(Err(Box::new(Outcome::inspected(verdict, reason, work))))
    };
    let Some(mut work) = repository.work_named(name)? else {
        return stop(
            Verdict::Rejected,
            format!("there is no branch {name}, here or on origin"),
            None,
        );
    };
    let base_name = options.base.as_deref().unwrap_or(integration.as_str());
    let bases = match &options.base {
        Some(base) if *base != integration.as_str() => {
            Vec::from_iter(repository.work_named(base)?.map(|base| base.commit))
        }
        _ => repository.tips.clone(),
    };
    if bases.is_empty() {
        return stop(
            Verdict::Unknown,
            format!("there is no base branch {base_name}; name it with --base"),
            None,
        );
    }
    if let Some(ticket) = ticket.filter(|ticket| ticket.status.is_merged()) {
        return Ok(plan_for_merged(repository, ticket, &work)?.ok_or_else(|| {
            let reason = format!(
                "the ticket is merged, and {name} is not what was merged: verify {integration}"
            );
            Box::new(Outcome::inspected(Verdict::Unknown, reason, None))
        }));
    }
    let Some(mut base) = git.fork_point(&work.commit, &bases)? else {
        return stop(
            Verdict::Rejected,
            format!("{name} shares no history with {base_name}"),
            Some(work),
        );
    };
    let has_changes =
        |base: &CommitId| Ok::<_, TaskError>(git.tree(base)? != git.tree(&work.commit)?);
    if has_changes(&base)? {
        // Whatever it is compared with, what will land is all that the integration branch lacks.
        let unmerged = if repository.tips.is_empty() {
            None
        } else {
            git.fork_point(&work.commit, &repository.tips)?
        };
        match unmerged {
            Some(fork) if has_changes(&fork)? => base = fork,
            _ => work.has_chosen_base = true,
        }
    } else if let Some(earlier) = ticket.and_then(|ticket| ticket.last_work.as_ref())
        && let Some(plan) = plan_for_landed(repository, earlier, &work)?
    {
        return Ok(Ok(plan));
    } else if ticket.is_some_and(|ticket| ticket.status == TicketStatus::Review) {
        // Recording a rejection would cost the ticket its review, for a mistyped name.
        return stop(Verdict::Unknown, format!("{name} does not hold the work under review"), None);
    } else {
        let reason = format!(
            "{name} changes no file beyond {base_name}: commit the work, or if it is merged already, have a \
             non-worker run db-task submit ID --branch ITS_LAST_COMMIT --base COMMIT_BEFORE_IT"
        );
        return stop(Verdict::Rejected, reason, Some(work));
    }
    work.diff = Some(repository.diff(base.clone(), &work.commit)?);
    Ok(Ok(Plan { commit: work.commit.clone(), control: Some(base), work: Some(work) }))
}

/// A merged ticket is verified on the integration branch, whichever of that or its own work is named.
fn plan_for_merged(
    repository: &Repository<'_>,
    ticket: &Ticket,
    named: &Work,
) -> Result<Option<Plan>, TaskError> {
    let is_own_work = ticket.work().is_some_and(|work| work.commit == named.commit);
    let landed = match &ticket.landing {
        Some(landing) => repository.tip_holding(&landing.commit)?,
        None => None,
    };
    let holder = repository.tip_holding(&named.commit)?;
    let Some(tip) =
        landed.or(holder).or(repository.tips.first()).filter(|_| is_own_work || holder.is_some())
    else {
        return Ok(None);
    };
    let control = match ticket.landing.as_ref().and_then(|landing| landing.before.clone()) {
        Some(before) if repository.git.has(&before)? => Some(before),
        _ => None,
    };
    Ok(Some(Plan { work: ticket.work().cloned(), commit: tip.clone(), control }))
}

/// For a commit that the integration branch has already, as when a ticket's branch was merged before
/// the board was told. `None` if it does not hold the ticket's earlier work.
fn plan_for_landed(
    repository: &Repository<'_>,
    earlier: &Work,
    named: &Work,
) -> Result<Option<Plan>, TaskError> {
    let git = repository.git;
    let (entry, is_exact) = match repository.find(earlier, None, usize::MAX)? {
        Search::Absent => return Ok(None),
        Search::Found(entry) => {
            let later = repository.later_commit(earlier)?;
            let is_exact =
                later.map_or(Ok(true), |later| repository.is_part_of_merge(&later, &entry))?;
            (Some(entry), is_exact)
        }
        Search::Buried { .. } | Search::Altered(_) => (None, false),
    };
    if let Some(entry) = entry.filter(|_| is_exact) {
        let holds_work =
            named.commit == earlier.commit || git.descends(&named.commit, &entry.commit)?;
        let plan = Plan {
            work: Some(earlier.clone()),
            commit: named.commit.clone(),
            control: Some(entry.before),
        };
        return Ok(holds_work.then_some(plan));
    }
    // More came in than was verified, so this is new work, and needs a new approval.
    let Some(diff) = &earlier.diff else { return Ok(None) };
    if named.commit == earlier.commit || !git.descends(&named.commit, &earlier.commit)? {
        return Ok(None);
    }
    let work =
        Work { diff: Some(repository.diff(diff.base.clone(), &named.commit)?), ..named.clone() };
    Ok(Some(Plan {
        commit: named.commit.clone(),
        control: Some(diff.base.clone()),
        work: Some(work),
    }))
}
