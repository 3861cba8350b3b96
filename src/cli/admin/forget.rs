//! What `dev-board sync --forget` costs.

use serde_json::{Value, json};

use super::sync::amount;
use crate::front::failure::Failure;
use crate::front::notice::Notice;
use crate::front::render::count;
use crate::sync::{Amount, Remote, Syncer};
use crate::tasks::TaskBoard;
use crate::{Places, Project};

/// What a machine has at stake in its saved remote.
#[derive(Default)]
pub(super) struct Cost {
    url: String,
    unsent: Amount,
    /// The additions and edits that were promised to the remote.
    waiting: usize,
    tickets: usize,
}

impl Cost {
    /// Forgetting is also the way out of a remote or a journal that cannot be used, so those do not
    /// stop it.
    pub fn of(places: &Places, project: &Project) -> Result<Self, Failure> {
        let Ok(Some(remote)) = Remote::saved(places, project) else { return Ok(Self::default()) };
        let board = TaskBoard::open(places.clone(), project.clone())?;
        let url = remote.url.to_string();
        let backlog = Syncer::new(places.clone(), project.clone(), remote).backlog();
        Ok(Self {
            url,
            unsent: backlog.map(|backlog| backlog.unsent).unwrap_or_default(),
            waiting: board.unsent()?.waiting.len(),
            tickets: board.tickets().map_or(0, |tickets| tickets.iter().len()),
        })
    }

    pub fn check_nothing_waits(&self) -> Result<(), Failure> {
        if self.waiting == 0 {
            return Ok(());
        }
        Err(Failure::usage(
            format!(
                "forgetting the remote would leave {} unsent, which no other machine would get",
                amount(self.unsent)
            ),
            "run dev-board sync first; add, edit and comment work without the remote, so there is no \
             need to forget it while you are offline. To forget it all the same, add --force",
        ))
    }

    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        if self.unsent != Amount::default() {
            notices.push(Notice::warning(format!(
                "this leaves {} unsent, which only this machine has",
                amount(self.unsent)
            )));
        }
        if self.tickets > 0 {
            notices.push(Notice::warning(format!(
                "this machine's copy of {} is no longer shared: other machines will not see claims \
                 or changes made here, and may claim the same tickets and give out the same ids",
                count(self.tickets, "ticket")
            )));
            notices.push(Notice::hint(format!(
                "to share it again, run dev-board sync --remote {}; if both sides have changed by \
                 then, it says how to join them. Offline, add, edit and comment work with the \
                 remote saved",
                self.url
            )));
        }
        notices
    }

    pub fn to_json(&self) -> Value {
        json!({ "remote": null, "unsent": self.unsent, "unshared_tickets": self.tickets })
    }
}
