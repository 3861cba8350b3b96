//! Picks tickets out of a board.

use chrono::{DateTime, Utc};

use crate::tasks::{Actor, Ticket, TicketStatus, Tickets};

/// Which tickets are wanted. The default wants all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Each of these must be in the id or the text, in any case.
    pub words: String,
    /// Any of these, unless there are none.
    pub statuses: Vec<TicketStatus>,
    /// Only this owner's.
    pub owner: Option<Actor>,
    /// Only those that can be claimed at this time.
    pub ready_at: Option<DateTime<Utc>>,
}

impl Tickets {
    /// The tickets that pass a filter, oldest first.
    pub fn matching(&self, filter: &Filter) -> impl DoubleEndedIterator<Item = &Ticket> {
        let words = filter.words.to_lowercase();
        let has_words = move |ticket: &Ticket| {
            let text = &ticket.description;
            let fields = [&text.title, &text.feature, &text.spec, &text.acceptance, &text.notes];
            let all =
                format!("{}\n{}", ticket.id, fields.map(String::as_str).join("\n")).to_lowercase();
            words.split_whitespace().all(|word| all.contains(word))
        };
        (0..self.rows().len())
            .filter(|&place| {
                let row = self.row(place);
                (filter.statuses.is_empty() || filter.statuses.contains(&row.status))
                    && filter.ready_at.is_none_or(|now| self.is_ready(&row.id, now))
            })
            .map(|place| self.at(place))
            .filter(|ticket| filter.owner.is_none() || filter.owner == ticket.owner)
            .filter(move |ticket| filter.words.is_empty() || has_words(ticket))
    }
}
