//! Which gates apply to a board.

use super::names::vocabulary;
use super::{Actor, EventKind};

vocabulary! {
    /// A choice of gates. There is one machine of states for all of them.
    Preset, "a preset" {
        /// Every gate, with any actor's name.
        Default = "default",
        /// Claim, then close.
        Solo = "solo",
        /// Every gate, with a fixed roster of roles and their rights.
        AppTeam = "app-team",
        /// One writer works through one batch at a time, and the batch is what is reviewed.
        Batches = "batches",
    }
}

#[expect(clippy::derivable_impls, reason = "the enum comes from a macro")]
impl Default for Preset {
    fn default() -> Self {
        Self::Default
    }
}

/// The roles that are started to work on a ticket.
const WORKING_ROLES: &[&str] = &[
    "android-developer",
    "aso-specialist",
    "backend-developer",
    "data-analyst",
    "devops-engineer",
    "ios-developer",
    "monetization-engineer",
    "product-designer",
    "product-manager",
    "product-researcher",
    "qa-engineer",
    "test-automation-engineer",
    "ux-architect",
    "ux-designer",
    "verification-engineer",
    "web-developer",
];
/// The roles that gate and coordinate. A ticket that one of them owns is never picked up.
const GATING_ROLES: &[&str] =
    &["code-reviewer", "cto", "release-manager", "security-reviewer", "tech-lead", "tech-manager"];

impl Preset {
    /// Whether each ticket is verified, approved and merged before it is closed.
    pub(super) fn reviews_tickets(self) -> bool {
        matches!(self, Self::Default | Self::AppTeam)
    }

    /// Every role, where the preset has roles.
    pub(super) fn roster(self) -> Option<Vec<&'static str>> {
        (self == Self::AppTeam).then(|| [WORKING_ROLES, GATING_ROLES].concat())
    }

    pub(super) fn is_working_role(actor: &Actor) -> bool {
        WORKING_ROLES.contains(&actor.as_str())
    }

    /// The only roles that may record an event, if not everyone may.
    pub(super) fn roles_for(self, kind: EventKind) -> Option<&'static [&'static str]> {
        use EventKind::*;
        Some(match Some(kind).filter(|_| self == Self::AppTeam)? {
            Verified | VerifiedStatic | Rejected => {
                &["verification-engineer", "tech-manager", "tech-lead", "qa-engineer"]
            }
            Approved | Changes => {
                &["code-reviewer", "tech-lead", "cto", "security-reviewer", "tech-manager"]
            }
            Merged => &["tech-manager", "tech-lead", "devops-engineer", "release-manager"],
            QaPassed | QaFailed => &["qa-engineer", "verification-engineer", "tech-manager"],
            Closed => &["tech-manager", "tech-lead"],
            _ => return None,
        })
    }
}
