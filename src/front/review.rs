//! A review and the inbox, with their caveats, as every front end gives them.

use super::environment::{self, equip};
use super::failure::Failure;
use super::notice::Notice;
use super::render::review::{is_open, notices};
use super::tickets::sync_warning_of;
use crate::tasks::{Actor, Review, ReviewOptions, TaskBoard, TicketId};

/// Also notes which commit was shown, so that `by` cannot approve a later one unawares.
pub fn look_at(
    board: &TaskBoard,
    id: &TicketId,
    by: &Actor,
    options: ReviewOptions,
) -> Result<(Review, Vec<Notice>), Failure> {
    let review = board.review(id, options, &equip(board.scope()?))?;
    let mut notices = notices(&review);
    if let Err(error) = board.note_look(&review.ticket, by)
        && let Some(work) = review.ticket.work().filter(|_| is_open(&review.ticket))
    {
        notices.push(Notice::warning(format!(
            "the commit that you were shown cannot be remembered ({error}), so approve it with \
             --commit {:.10}",
            work.commit
        )));
    }
    Ok((review, notices))
}

/// The inbox asks no other machine, so on a shared board it says what it may lack.
pub fn inbox_notice(board: &TaskBoard) -> Option<Notice> {
    // A board with no journal has this among its own warnings.
    if !board.journal_path().exists() {
        return None;
    }
    environment::remote(&environment::places().ok()?, board.project()).ok()??;
    let note = "this is as of this machine's last sync; dev-board sync fetches what is newer";
    Some(sync_warning_of(board).unwrap_or_else(|| Notice::note(note)))
}
