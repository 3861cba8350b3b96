//! The exit code and next step for each error of the task board.

use std::path::Path;

use super::flow::{branch_advice, merge_advice, submit_advice};
use crate::PostError;
use crate::front::failure::Failure;
use crate::front::render::flow::ALONE;
use crate::front::render::task_text::names;
use crate::runner::RunError;
use crate::sync::RemoteError;
use crate::tasks::{
    EventKind, InvalidGoal, IterationRefusal, Refusal, Stage, TaskError, TicketId, TicketStatus,
    Warning,
};
use crate::text::some_of;

/// The next step after a refusal.
pub fn advice_on(error: &TaskError) -> Option<String> {
    let TaskError::Refused { ticket, event, refusal, is_alone, .. } = error else { return None };
    let is_gate = match **refusal {
        Refusal::WrongStatus(status) => {
            *event == EventKind::Closed
                && matches!(status, TicketStatus::InProgress | TicketStatus::Review)
        }
        Refusal::SelfReview(_) | Refusal::NoApproval | Refusal::Unverified | Refusal::NoQa => true,
        _ => false,
    };
    let alone = (*is_alone && is_gate).then(|| ALONE.to_owned());
    let steps = Vec::from_iter(advice(ticket, *event, refusal).into_iter().chain(alone));
    (!steps.is_empty()).then(|| steps.join("; "))
}

/// What takes a ticket on from where it stands, when a move came too early.
fn next_from(ticket: &TicketId, event: EventKind, status: TicketStatus) -> Option<String> {
    use EventKind::{Approved, Changes, Claimed, Closed, Merged, QaPassed, ReviewRequested};
    if !matches!(event, Claimed | ReviewRequested | Approved | Changes | Merged | QaPassed | Closed)
    {
        return None;
    }
    Some(match status {
        TicketStatus::Blocked => format!("once it can go on, run db-task unblock {ticket}"),
        _ if event == Claimed => return None,
        TicketStatus::Todo => format!("begin it with db-task claim {ticket}"),
        TicketStatus::InProgress => format!("its holder hands it in with db-task submit {ticket}"),
        TicketStatus::Review if event != ReviewRequested => {
            format!(
                "a non-worker runs db-task approve {ticket}; if it has a branch, merge that and run db-task land {ticket}"
            )
        }
        TicketStatus::Qa => format!("it is merged: finish it with db-task land {ticket}"),
        _ => return None,
    })
}

fn advice(ticket: &TicketId, event: EventKind, refusal: &Refusal) -> Option<String> {
    Some(match refusal {
        Refusal::NoTitle => "give one, as in db-task add 'Retry webhooks'".to_owned(),
        Refusal::NoReason => "give the reason with --detail".to_owned(),
        Refusal::UnreadableEstimate(_) => {
            "give a time such as 4h, 3d or 1w 2d, points such as 5, or a size from XS to XXL, as in db-task batch estimate ID 3d".to_owned()
        }
        Refusal::NoOriginal(_) => "name the ticket under which the work will be done".to_owned(),
        Refusal::NoOwner => format!("run db-task assign {ticket} --to NAME"),
        Refusal::DuplicateId => "leave out the id to take the next number".to_owned(),
        Refusal::MissingDependency(_) | Refusal::SelfDependency | Refusal::CyclicDependency(_) => {
            "correct its --depends".to_owned()
        }
        Refusal::MissingParent(_) | Refusal::OwnParent | Refusal::CyclicParent(_) => {
            "correct its --parent; db-task list shows the ids".to_owned()
        }
        Refusal::WaitsForParent(_) => "leave out the dependency, or choose another --parent".to_owned(),
        Refusal::ParentFinished(parent, _) => format!("run db-task move {parent} reopen first, or choose another --parent"),
        Refusal::Epic => format!("choose one from db-task list --parent {ticket} --ready"),
        Refusal::ChildUnfinished(child, _) => format!("finish or cancel {child} first, or take it out with db-task edit {child} --parent none"),
        Refusal::NoChildDone => format!("add one with db-task add TITLE --parent {ticket}, or cancel the epic"),
        Refusal::NotDelivered => format!("do its work, beginning with db-task claim {ticket}; if it only groups them, put them under a new ticket of --type epic, and cancel this one"),
        Refusal::LeavesClosedEpic(epic) => format!("run db-task reopen {epic} first"),
        Refusal::HasBranch(branch) => branch_advice(ticket, branch),
        Refusal::NotOnRoster(_) => "name a role, such as backend-developer".to_owned(),
        Refusal::Waiting(other, _) => {
            format!("merge {other} first, or take another ticket with db-task next --claim")
        }
        Refusal::Held { .. } | Refusal::Ousted(_) => {
            "take another ticket with db-task next --claim".to_owned()
        }
        Refusal::WrongStatus(status) => return next_from(ticket, event, *status),
        Refusal::NotHolder(_) if event == EventKind::ReviewRequested => {
            format!("leave it to them, or take it over with db-task assign {ticket} --to NAME")
        }
        Refusal::NotForBatches if event == EventKind::ReviewRequested => format!("run db-task batch handover {ticket}"),
        Refusal::KindFixed => "cancel it, and add a ticket of the right type".to_owned(),
        Refusal::NoQa => format!("have a non-worker run db-task land {ticket}"),
        Refusal::Unverified | Refusal::NoWork => format!("run db-task submit {ticket} on its branch"),
        Refusal::StaleVerdict { later, .. } => {
            format!("submit it again, and have it approved again: db-task submit {ticket} --branch {later:.10}")
        }
        Refusal::OtherCommit { verified, .. } => format!("review commit {verified:.10}, then approve that"),
        Refusal::ReadEarlier { verified, .. } => format!("read what is new with db-task review {ticket} --diff under the name that you approve with, and approve again; or approve with --commit {verified:.10}"),
        Refusal::FollowedUp => "revert the rest, or have a non-worker read it and waive this; or send the ticket back to work, and verify and review its branch again".to_owned(),
        Refusal::StaleApproval => "have it approved again".to_owned(),
        Refusal::CriteriaFixed => "add a ticket for the new criteria, or send this one back to work first".to_owned(),
        Refusal::StaticOnly => format!("where the tests can run, run db-task submit {ticket} on its branch, or once it is merged, db-task land {ticket}"),
        Refusal::Untested(branch) => format!("run db-task land {ticket}, or db-task verify {ticket} --branch {branch}"),
        Refusal::MergeUntested => format!("run db-task land {ticket} in a shell, which runs them"),
        Refusal::MergeFails { branch, .. } => format!("fix {branch} or revert the merge, then land it again"),
        Refusal::WorkGone(_) => {
            "restore the work, as by reverting its revert; for a ticket in qa, a non-worker can waive that instead".to_owned()
        }
        Refusal::UnreadDirections(_) => {
            format!("act on them, then run db-task checkpoint {ticket} --ack --summary WHAT_CHANGED")
        }
        Refusal::Anomaly(_) => "fix what db-task doctor reports".to_owned(),
        Refusal::SelfReview(_) if event == EventKind::Verified => {
            format!("a worker's pass counts only from db-task submit {ticket} without --base; for any other, ask another actor")
        }
        Refusal::SelfReview(_) | Refusal::NoApproval => {
            "ask another actor, who did not work on it".to_owned()
        }
        Refusal::NotIntegrated { .. } | Refusal::NotTheWork(_) => format!(
            "merge the branch first; if the merge changed the work, a non-worker can verify what was \
             merged with db-task verify {ticket} --branch COMMIT --base COMMIT_BEFORE_IT"
        ),
        Refusal::Failing if matches!(event, EventKind::Verified | EventKind::VerifiedStatic) => {
            format!("only a new run outweighs that: db-task verify {ticket} --branch BRANCH")
        }
        Refusal::Failing => format!(
            "fix it and commit, then run db-task checkpoint {ticket} or db-task submit {ticket}"
        ),
        Refusal::Unacknowledged(ids) => {
            format!("act on them, then run this again with --ack {}", ids.join(","))
        }
        Refusal::Lacks(_) if event == EventKind::Closed => {
            "give --report or --report-file, and --changelog".to_owned()
        }
        Refusal::Lacks(_)
            if matches!(event, EventKind::Blocked | EventKind::Cancelled | EventKind::Changes) =>
        {
            "give it with --detail".to_owned()
        }
        Refusal::Iteration(refusal) => iteration_advice(refusal).to_owned(),
        Refusal::NoBatches => iteration_advice(&IterationRefusal::OtherPreset).to_owned(),
        Refusal::NoBatch(_) => "add one with db-task batch add".to_owned(),
        Refusal::Unbatched => format!("run db-task edit {ticket} --batch BATCH"),
        Refusal::WrongStage(batch, Stage::Accepted) if event == EventKind::Claimed => {
            format!("estimate {batch}, put it on the roadmap, and start it")
        }
        Refusal::WrongStage(batch, Stage::Roadmap) if event == EventKind::Claimed => {
            format!("run db-task batch start {batch}")
        }
        Refusal::WrongStage(batch, _) if batch != ticket => {
            format!("use another batch, or see where this one can go with db-task show {batch}")
        }
        Refusal::NotForBatches if event == EventKind::Created => "leave out --batch".to_owned(),
        Refusal::OtherBatchActive(other) => format!("hand over, block or cancel {other} first"),
        Refusal::OtherTaskWorking(other) => format!("close, release or block {other} first"),
        Refusal::NoEstimate => format!("run db-task batch estimate {ticket} SIZE"),
        Refusal::RoadmapFull(_) => "start or cancel a batch that is on it".to_owned(),
        Refusal::NoTasks => format!("add one with db-task add --batch {ticket}"),
        Refusal::TaskUnfinished(task, _) if event == EventKind::Cancelled => {
            format!("close or release {task} first")
        }
        Refusal::TaskUnfinished(task, _) => format!("close or cancel {task} first"),
        _ => return None,
    })
}

fn iteration_advice(refusal: &IterationRefusal) -> &'static str {
    match refusal {
        IterationRefusal::OtherPreset => "choose it with db-task init --preset batches",
        IterationRefusal::NoneOpen => "run db-task iteration open",
        IterationRefusal::AlreadyOpen => {
            "go on with it by db-task iteration renew, or end it by db-task iteration close"
        }
        IterationRefusal::Leased { .. } => {
            "leave the work to them, or once the lease lapses run db-task iteration renew"
        }
        IterationRefusal::Lapsed => "run db-task iteration renew",
        IterationRefusal::Unsettled(..) => "complete, block or cancel it first",
    }
}

impl From<InvalidGoal> for Failure {
    fn from(error: InvalidGoal) -> Self {
        Self::refused(
            error,
            "a goal is a paragraph and a list of criteria; or has the headings ## Objective and \
             Success criteria, then either Out of scope or all of Verification, Boundaries and Stop \
             conditions, once each and in that order",
        )
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Tasks(error) => error.into(),
            RunError::Discussion(error) => error.into(),
            RunError::Locked => {
                Self::refused(error, "wait for it, or stop it; the next run goes on where it was")
            }
            RunError::Drift(_) => Self::refused(error, "fix what db-task doctor reports"),
            RunError::Baseline { ref output, .. } => {
                let hint = format!(
                    "make them pass first, or name the ticket that fixes them: db-task run ID\n{output}"
                );
                Self::refused(error, hint.trim_end())
            }
            RunError::NoSuchLabel(_) => Self::usage(error, "db-task list shows the labels in use"),
            RunError::NoOrigin => {
                Self::usage(error, "add one with git remote add origin URL, or leave out --push")
            }
            RunError::Diverged(_) => Self::refused(
                error,
                "join them first with git pull --no-rebase on that branch, or run with --push",
            ),
            RunError::NoTarget(_) => {
                Self::usage(error, "create it, or set `integration` in .dev-board.toml")
            }
            RunError::NoTests(_) => Self::usage(
                error,
                "commit one there as `test` in .dev-board.toml; db-task init --test COMMAND \
                 writes it",
            ),
            RunError::OtherBranch { .. } => {
                Self::usage(error, "set `integration` in .dev-board.toml to the iteration's branch")
            }
            RunError::Git(_) | RunError::NoCommand(_) | RunError::NotPushed(_) => {
                Self::usage(error, "fix that, then run again")
            }
        }
    }
}

impl From<TaskError> for Failure {
    fn from(error: TaskError) -> Self {
        let (is_refusal, hint) = match error {
            TaskError::Archive(error) => return error.into(),
            TaskError::Index(error) => return error.into(),
            TaskError::Refused { event, ref legal, is_batch, .. } => {
                let own = (event != EventKind::Created)
                    .then(|| format!("legal moves: {}", names(&legal.own, is_batch)));
                let others = own
                    .as_ref()
                    .filter(|_| !legal.for_others.is_empty())
                    .map(|_| format!("for another actor: {}", names(&legal.for_others, is_batch)));
                (
                    true,
                    [advice_on(&error), own, others]
                        .into_iter()
                        .flatten()
                        .collect::<Vec<_>>()
                        .join("; "),
                )
            }
            TaskError::Submit(ref error) => (true, submit_advice(error)),
            TaskError::Merge(ref error) => (true, merge_advice(error)),
            TaskError::Post(PostError::Secrets(_)) => {
                (true, "take it out, then try again".to_owned())
            }
            TaskError::Post(error) => return error.into(),
            TaskError::Iteration(ref refusal) => (true, iteration_advice(refusal).to_owned()),
            TaskError::UnknownCommit(_) => (false, "check the name, or run git fetch".to_owned()),
            TaskError::NoIntegrationBranch(_) => (
                false,
                "fetch it, or name origin's default branch with git remote set-head origin --auto"
                    .to_owned(),
            ),
            TaskError::Untestable(_) => (false, "fix that, then land it again".to_owned()),
            TaskError::BadPrefix(_) => (false, "correct `prefix` in .dev-board.toml".to_owned()),
            TaskError::NoCommit => (false, "commit the work first".to_owned()),
            TaskError::Unknown(_) => (
                true,
                "find its id with db-task list; one from another machine needs dev-board sync"
                    .to_owned(),
            ),
            TaskError::UnknownLabel(_) => {
                (true, "check its spelling; db-task list shows labels in brackets".to_owned())
            }
            TaskError::PresetInUse(_) => {
                (true, "finish them first, or cancel them and reopen them afterwards".to_owned())
            }
            TaskError::AlreadyLive => (
                true,
                "migrate only starts a board; add a journal to this one with db-task join FILE"
                    .to_owned(),
            ),
            TaskError::Drift(_) => (
                true,
                "see what differs with db-task doctor; db-task render --force overwrites it"
                    .to_owned(),
            ),
            TaskError::NotLive(ref path) => {
                (false, format!("adopt it first: db-task migrate {path:?}"))
            }
            TaskError::KeyReused => (false, "use a new key for each request".to_owned()),
            TaskError::TooLong(_) => {
                (false, "post long text as an article, with db-post --task".to_owned())
            }
            TaskError::Damaged { is_live: true, .. } => {
                (false, "run db-task repair, which keeps the original".to_owned())
            }
            TaskError::Damaged { .. } => {
                (false, "restore the file from git, or correct that line".to_owned())
            }
            TaskError::LaterFormat { .. } => {
                (false, "upgrade dev-board on this machine; nothing needs repair".to_owned())
            }
            TaskError::OtherDamaged { ref path, .. } => {
                let key = path.parent().and_then(Path::file_name).unwrap_or_default().display();
                (false, format!("run db-task --project-key {key} repair, then db-task join"))
            }
            TaskError::AmbiguousId { .. } => {
                (false, "run db-task join, which gives each ticket an id of its own".to_owned())
            }
            TaskError::Renumbered(ref ids) => (
                true,
                format!(
                    "run this again with {}, or with {} for the ticket that now has that id",
                    ids.to, ids.from
                ),
            ),
            TaskError::UnreadableOutbox => (
                false,
                "upgrade dev-board, or run db-task repair, which sets the outbox aside".to_owned(),
            ),
            TaskError::DamagedOutbox { .. } => {
                (false, "run db-task repair, which sets that file aside".to_owned())
            }
            TaskError::OutboxRejected(_) => (
                false,
                "get the right to push there, or run dev-board sync --branch if the host takes \
                 only branches; to give the changes up, run db-task outbox --withdraw"
                    .to_owned(),
            ),
            TaskError::UnknownKey(_) => (false, "check the key".to_owned()),
            TaskError::OwnKey(_) => (false, "join its journal with db-task join".to_owned()),
            TaskError::NoTable(_) => {
                (false, "name a Markdown board, or a journal that ends in .jsonl".to_owned())
            }
            TaskError::BadRow { .. } | TaskError::Config { .. } => {
                (false, "correct that line, then try again".to_owned())
            }
            TaskError::NoBoard => (
                false,
                "start one with db-task add, or commit the files that db-task render writes"
                    .to_owned(),
            ),
            TaskError::NoCheckout => (false, "run it inside that checkout".to_owned()),
            TaskError::Git(error) => return error.into(),
            TaskError::Remote(RemoteError::Unreachable { .. }) => (
                false,
                "claims, reviews and other gates need the remote, so check the network and your \
                 git credentials, then try again; add, edit, comment and reading work offline"
                    .to_owned(),
            ),
            TaskError::Remote(error) => return error.into(),
            TaskError::SeparateHistories(_) => (
                false,
                "take the remote's board with dev-board sync --take-remote-tasks, which sets this \
                 machine's journal aside; then add that with db-task join FILE"
                    .to_owned(),
            ),
            TaskError::RemoteDamaged(_) => (
                false,
                "update dev-board here; if it is current, share under a new name with dev-board \
                 sync --remote URL --name KEY"
                    .to_owned(),
            ),
        };
        if is_refusal { Self::refused(error, hint) } else { Self::usage(error, hint) }
    }
}

/// A warning of the task board in words, with its next step.
pub fn describe(warning: Warning) -> String {
    match warning {
        Warning::Remote(warning) => super::remote::describe(warning),
        Warning::OriginUnreachable(error) => {
            format!("origin cannot be reached, so what was last fetched is used: {error}")
        }
        Warning::Diverged(branch) => {
            format!("{branch} and origin/{branch} have diverged, and the local one is verified")
        }
        Warning::Queued { cause, is_new } => format!(
            "this is saved here, and the next dev-board sync or task write sends it{}; {cause}",
            if is_new { ", under a new id if another machine takes this one first" } else { "" }
        ),
        Warning::Renumbered(renumbering) => renumbering.to_string(),
        Warning::NotApplied(kept) => {
            format!("{}; db-task outbox shows it", crate::front::outbox::not_applied(&kept))
        }
        Warning::NotRelinked(error) => {
            format!("some articles keep a ticket's old id until the next sync: {error}")
        }
        Warning::Uncommitted => {
            "the checkout has uncommitted changes, which are not verified".to_owned()
        }
        Warning::ApprovedUnseen(commit) => format!(
            "commit {commit:.10} is not in this clone, so you cannot have read it here; have its holder push the branch"
        ),
        Warning::BranchesLeftOut(branches) => format!(
            "no branch was submitted, but there are new, unmerged changes on {}; if they are this ticket's, submit it again with --branch",
            some_of(&branches)
        ),
        Warning::Untracked(paths) => {
            format!("these files are not in git, and so are not submitted: {}", some_of(&paths))
        }
        Warning::Unobserved(error) => {
            format!(
                "new commits and reverts are not shown, since git cannot be asked: {}",
                Failure::from(error).cause()
            )
        }
    }
}
