//! The exit code and next step for each error of the task board.

use super::failure::Failure;
use super::render::task_text::names;
use crate::tasks::{EventKind, Refusal, TaskError, TicketId};

fn advice(ticket: &TicketId, event: EventKind, refusal: &Refusal) -> Option<String> {
    Some(match refusal {
        Refusal::NoTitle => "give --title".to_owned(),
        Refusal::NoReason => "give the reason with --detail".to_owned(),
        Refusal::NoOwner => format!("run db-task assign {ticket} --to NAME"),
        Refusal::DuplicateId => "leave out the id to take the next number".to_owned(),
        Refusal::MissingDependency(_) | Refusal::SelfDependency | Refusal::CyclicDependency(_) => {
            "correct its --depends".to_owned()
        }
        Refusal::NotOnRoster(_) => "name a role, such as backend-developer".to_owned(),
        Refusal::Waiting(other, _) => {
            format!("merge {other} first, or take another ticket with db-task next --claim")
        }
        Refusal::Held { .. } | Refusal::Ousted(_) => {
            "take another ticket with db-task next --claim".to_owned()
        }
        Refusal::Unverified | Refusal::StaleVerdict { .. } => {
            format!("run db-task verify {ticket} --branch BRANCH")
        }
        Refusal::StaticOnly => {
            format!("run db-task verify {ticket} --branch BRANCH where the tests can run")
        }
        Refusal::SelfReview(_) if event == EventKind::Verified => {
            format!("run db-task verify {ticket} --branch BRANCH, or ask another actor")
        }
        Refusal::SelfReview(_) | Refusal::NoApproval => {
            "ask another actor, who did not work on it".to_owned()
        }
        Refusal::NotIntegrated { .. } | Refusal::NotTheWork(_) => {
            "merge the branch first; after a squash or rebase, name the resulting commit \
             with --commit, or if that changed the work, verify it again"
                .to_owned()
        }
        _ => return None,
    })
}

impl From<TaskError> for Failure {
    fn from(error: TaskError) -> Self {
        let (is_refusal, hint) = match error {
            TaskError::Archive(error) => return error.into(),
            TaskError::Index(error) => return error.into(),
            TaskError::Refused {
                ref ticket,
                event,
                ref refusal,
                ref legal,
                ref legal_for_others,
            } => {
                let own =
                    (event != EventKind::Created).then(|| format!("legal moves: {}", names(legal)));
                let others = own
                    .as_ref()
                    .filter(|_| !legal_for_others.is_empty())
                    .map(|_| format!("for another actor: {}", names(legal_for_others)));
                (
                    true,
                    [advice(ticket, event, refusal), own, others]
                        .into_iter()
                        .flatten()
                        .collect::<Vec<_>>()
                        .join("; "),
                )
            }
            TaskError::Unknown(_) => (true, "find its id with db-task list".to_owned()),
            TaskError::PresetInUse(_) => (true, "finish or cancel them first".to_owned()),
            TaskError::AlreadyLive => (
                true,
                "migrate only starts a board; for a separate one, pass --project-key".to_owned(),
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
            TaskError::Remote(error) => return error.into(),
            TaskError::SeparateHistories(_) => (false, "save this machine's tickets with db-task list --format csv; take the remote's board with \
                dev-board sync --take-remote-tasks; then add yours with dev-board import".to_owned()),
            TaskError::RemoteDamaged(_) => (false, "update dev-board here; if it is current, share under a new name with dev-board sync --remote URL --name KEY".to_owned()),
        };
        if is_refusal { Self::refused(error, hint) } else { Self::usage(error, hint) }
    }
}
