//! What the rules need to know and the journal cannot tell them.

use crate::git::{BranchName, CommitId};
use crate::tasks::model::standing::Presence;
use crate::tasks::{Landing, TestRun};

/// About one ticket, at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// Whether the project has a test command.
    pub has_tests: bool,
    /// The integration branch's name.
    pub integration: String,
    /// Its tip, or both if it has diverged from origin's.
    pub tips: Vec<CommitId>,
    /// A commit on the ticket's branch that came after its verdict.
    pub later_commit: Option<CommitId>,
    /// For a ticket that was submitted without a branch, one with changes that is named after it.
    pub unsubmitted_branch: Option<BranchName>,
    /// For an approval, the commit that the approver was last shown.
    pub read: Option<CommitId>,
    /// For a ticket in review, whether its work has reached the integration branch. `None` counts
    /// as absent.
    pub arrival: Option<Arrival>,
    /// For a ticket that is merged or cancelled, whether its work is there now.
    pub presence: Option<Presence>,
    /// Something wrong with the board that stops new work.
    pub anomaly: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Arrival {
    /// This commit brought in something other than the work, or more.
    Altered(CommitId),
    /// It came in beneath this later commit of its branch.
    Buried(CommitId),
    /// It came in, and is gone again.
    Reverted,
    Landed {
        landing: Landing,
        tests: MergedTests,
    },
}

/// How the project's tests go on the integration branch with the work.
#[derive(Clone, Debug)]
pub(crate) enum MergedTests {
    /// This commit there has the very files that were verified.
    SameFiles(CommitId),
    NotRun,
    Passed(TestRun),
    Failed(String),
    /// They can run neither with the work nor without it.
    CouldNotRun(String),
}
