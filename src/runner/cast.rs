//! Under which names a run makes its moves.

use super::Runner;
use crate::tasks::{Actor, Preset, Ticket};

pub(super) struct Cast {
    pub worker: Actor,
    pub verifier: Actor,
    pub reviewer: Actor,
    pub tester: Actor,
    pub integrator: Actor,
}

impl Cast {
    pub fn of(runner: &Runner, preset: Preset, ticket: &Ticket) -> Self {
        let named = |name: &str| name.parse::<Actor>().expect("it has letters");
        let (worker, reviewer) = match preset {
            Preset::AppTeam => {
                return Self {
                    worker: ticket.owner.clone().unwrap_or_else(|| runner.by.clone()),
                    verifier: named("verification-engineer"),
                    reviewer: named("code-reviewer"),
                    tester: named("qa-engineer"),
                    integrator: named("tech-manager"),
                };
            }
            // Only the writer of the iteration may work.
            Preset::Batches => (runner.by.clone(), named("runner-reviewer")),
            // Not the user's own name, or the user could not review the work.
            Preset::Default | Preset::Solo => (named("runner"), named("runner-reviewer")),
        };
        Self {
            verifier: worker.clone(),
            integrator: worker.clone(),
            tester: reviewer.clone(),
            worker,
            reviewer,
        }
    }
}
