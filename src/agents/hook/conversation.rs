//! What the hook does after an agent's command or edit: it remembers, hints and offers.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use chrono::Utc;

use super::deadline::Pending;
use super::told::Told;
use super::{Event, offer};
use crate::failures::{Activity, AgentId, Attempt, Failures, Occasion, Run};
use crate::front::environment::Location;
use crate::front::failure::Failure;
use crate::front::failures;
use crate::front::hint::{self, Hint};
use crate::front::terminal::tell;
use crate::{ArchiveError, Board, Scope};

/// One agent at work in one project.
#[derive(Clone)]
pub struct Conversation {
    pub location: Location,
    pub board: Board,
    /// `None` if the host names no session.
    pub agent: Option<AgentId>,
    pub told: Told,
    pub deadline: Instant,
}

impl Conversation {
    pub fn after_edit(&self, paths: Vec<PathBuf>) {
        let own = self.clone();
        let observed = Pending::start(move || own.observe(&Activity::Edited(paths)));
        self.occasions(observed);
    }

    /// What the agent is told, if there is anything to say.
    pub fn after_command(&self, event: &Event, run: Run) -> Result<Option<String>, Failure> {
        let read = Pending::start(move || (Arc::new(Attempt::of(&run)), run.output));
        let Some((attempt, output)) = read.wait(self.deadline) else { return Ok(None) };
        let observed = {
            let (own, attempt) = (self.clone(), attempt.clone());
            Pending::start(move || own.observe(&Activity::Ran(attempt)))
        };
        let hints = self.hints(attempt.clone(), output);
        let occasions = self.occasions(observed);

        let mut hints = hints?;
        if !hints.is_empty() {
            hints.retain(|hint| self.told.is_new_hint(hint.fix_id, &attempt.complaints));
            let words = |room| hint::text(&hints, Utc::now(), room);
            return Ok(
                (!hints.is_empty()).then(|| event.fitted(hint::MAX_BYTES * hints.len(), words))
            );
        }
        if occasions.is_empty() {
            return Ok(None);
        }
        let own = self.clone();
        let offers = Pending::start(move || own.offers(occasions)).wait(self.deadline);
        let offers = offers.transpose()?.unwrap_or_default();
        // An offer is never cut, since it must show all that it would publish.
        Ok((!offers.is_empty()).then(|| offers.join("\n\n")))
    }

    pub fn scope(&self) -> Result<Scope, Failure> {
        Ok(hint::scope(&self.board)?.with_temp_dir(env::temp_dir()))
    }

    fn hints(&self, attempt: Arc<Attempt>, output: String) -> Result<Vec<Hint>, Failure> {
        if attempt.complaints.is_silent() {
            return Ok(Vec::new());
        }
        let scope = self.scope()?;
        let search =
            Pending::start(move || hint::for_failure(&scope, &attempt.complaints, &output));
        search.wait_for_index(&self.location, self.deadline).unwrap_or(Ok(Vec::new()))
    }

    fn failures(&self) -> Failures {
        failures::of(&self.board)
    }

    fn observe(&self, activity: &Activity) -> Result<Vec<Occasion>, ArchiveError> {
        let Some(agent) = self.agent else { return Ok(Vec::new()) };
        self.failures().observe(agent, activity, Utc::now())
    }

    /// A hint is still given where nothing can be remembered.
    fn occasions(&self, observed: Pending<Result<Vec<Occasion>, ArchiveError>>) -> Vec<Occasion> {
        observed.wait(self.deadline).unwrap_or(Ok(Vec::new())).unwrap_or_else(|error| {
            tell("warning", format_args!("not remembered: {}", Failure::from(error).cause()));
            Vec::new()
        })
    }

    /// One command can end several failures, each of which had hidden the next. The first is what
    /// the next agent will meet, and the last is what this one has just understood.
    fn offers(&self, occasions: Vec<Occasion>) -> Result<Vec<String>, Failure> {
        let scope = self.scope()?;
        let mut unexplained = Vec::new();
        for occasion in occasions {
            if failures::explanation(&scope, &occasion.write_up)?.is_none() {
                unexplained.push(occasion);
            }
        }
        let last = unexplained.pop();
        let mut offers = Vec::new();
        for occasion in unexplained.first().into_iter().chain(&last) {
            if let Some(id) = self.failures().offer(occasion, Utc::now())? {
                offers.push(offer::text(occasion, id));
            }
        }
        Ok(offers)
    }
}
