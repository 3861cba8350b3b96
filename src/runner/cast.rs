//! Under which names a run makes its moves.

use super::Runner;
use crate::tasks::{Actor, Preset, Ticket};

const WORKER: &str = "runner";
const REVIEWER: &str = "runner-reviewer";

/// Whether only the runner and its commands go by this name.
pub(super) fn is_runners_name(actor: &Actor) -> bool {
    [WORKER, REVIEWER].contains(&actor.as_str())
}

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
            Preset::Batches => (runner.by.clone(), named(REVIEWER)),
            // Not the user's own name, or the user could not review the work.
            Preset::Default | Preset::Solo => (named(WORKER), named(REVIEWER)),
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
