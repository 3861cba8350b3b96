//! Finds the work of an unfinished ticket on the integration branch.

use super::Repository;
use crate::tasks::{TaskError, Ticket, Tickets};

impl Repository<'_> {
    /// Whether some of its work is there, as after a failure of QA or a merge that nobody recorded.
    pub fn has_unfinished_work(&self, ticket: &Ticket, all: &Tickets) -> Result<bool, TaskError> {
        if self.tips.is_empty() {
            return Err(TaskError::NoIntegrationBranch(self.integration.clone()));
        }
        Ok(self.strays(ticket, all)?.is_some())
    }
}
