//! The articles that belong with a ticket. Discussion lives in articles, state in events.

use crate::board::{Hit, Order, Scope, Search, Selector};
use crate::names::Label;
use crate::tasks::{TaskBoard, TaskError, Ticket, TicketId};

/// Beyond this many, a briefing has no room for a dependency's articles anyway.
const MAX_DEPENDENCIES: usize = 10;

impl TaskBoard {
    /// Every board of the project, with what [its searches also cover](Scope::readable).
    pub fn scope(&self) -> Result<Scope, TaskError> {
        Ok(Scope::readable(&self.places, &self.project, None)?.with_encoder(self.encoder.clone()))
    }
}

fn hits(scope: &Scope, search: &Search) -> Result<impl Iterator<Item = Hit> + use<>, TaskError> {
    Ok(scope.search(search)?.threads.into_iter().flat_map(|thread| thread.hits))
}

fn linked(labels: impl IntoIterator<Item = Label>) -> Search {
    let selectors = labels.into_iter().map(Selector::Task).collect();
    Search { selectors, order: Some(Order::Newest), ..Search::default() }
}

impl Ticket {
    /// The values of X-Dev-Task that link an article to it.
    pub fn link_ids(&self) -> Vec<Label> {
        [&self.id].into_iter().chain(&self.alias()).map(TicketId::label).collect()
    }

    /// Its live articles, newest thread first.
    pub fn articles(&self, scope: &Scope) -> Result<Vec<Hit>, TaskError> {
        let found = hits(scope, &Search { limit: usize::MAX, ..linked(self.link_ids()) })?;
        Ok(found.filter(|hit| !self.has_lost(hit)).collect())
    }

    /// Whether this is the correction that moved one of its articles to another ticket.
    pub(crate) fn has_lost(&self, hit: &Hit) -> bool {
        let linked = hit.task.as_ref().and_then(|task| task.as_str().parse::<TicketId>().ok());
        linked.is_some_and(|id| id != self.id && Some(id) != self.alias())
    }

    /// What to read before starting: its own articles, those of its dependencies, and any that
    /// are clearly about the same thing.
    pub fn reading(&self, scope: &Scope) -> Result<Vec<Hit>, TaskError> {
        let prose = format!("{}\n{}", self.description.title, self.description.acceptance);
        let searches = [
            (!self.depends_on.is_empty()).then(|| {
                linked(self.depends_on.iter().take(MAX_DEPENDENCIES).map(TicketId::label))
            }),
            Some(Search { confident_only: true, limit: 3, ..Search::text(prose) }),
        ];
        let own = hits(scope, &linked(self.link_ids()))?;
        let mut reading: Vec<Hit> = own.filter(|hit| !self.has_lost(hit)).collect();
        for search in searches.iter().flatten() {
            for hit in hits(scope, search)? {
                if reading.iter().all(|known| known.id != hit.id) {
                    reading.push(hit);
                }
            }
        }
        Ok(reading)
    }
}

/// Each live article that is linked to a ticket, is tagged `question`, and has no reply.
pub(crate) fn open_questions(scope: &Scope) -> Result<Vec<Hit>, TaskError> {
    let search = Search {
        tags: Vec::from_iter("question".parse()),
        limit: usize::MAX,
        excerpts: 0,
        marks_changes: false,
        ..Search::default()
    };
    Ok(hits(scope, &search)?.filter(|hit| hit.task.is_some() && hit.replies == 0).collect())
}
