//! The words in which reviewers approve and refuse: in lower case, and without apostrophes.

/// These are a verdict when they begin a line, or follow one of the `LABELS`.
pub const APPROVALS: &[&str] = &["approve", "approved", "i approve", "i approve this", "lgtm"];
pub const REFUSALS: &[&str] = &["reject", "rejected", "nack", "denied", "declined"];
pub const LABELS: &[&str] =
    &["conclusion", "decision", "outcome", "qa", "recommendation", "result", "review", "status"];

/// These may be about one part of the work, unless they end the review.
pub const CLOSING_APPROVALS: &[&str] = &[
    "looks good",
    "looks good to me",
    "no changes needed",
    "no changes requested",
    "no changes required",
    "ready to merge",
];

/// These are a verdict only after that word, since headings and test runners use them too.
pub const TERSE_APPROVALS: &[&str] = &["accept", "accepted", "ok", "pass", "passed"];
pub const TERSE_REFUSALS: &[&str] =
    &["block", "blocked", "changes", "fail", "failed", "no", "revise"];

/// These refuse anywhere in a sentence, unless it negates them.
pub const REFUSING_PHRASES: &[&str] = &[
    "can not approve",
    "cannot approve",
    "cannot be merged",
    "cant approve",
    "changes are needed",
    "changes are required",
    "changes needed",
    "changes requested",
    "changes required",
    "do not approve",
    "do not merge",
    "dont approve",
    "dont merge",
    "i refuse",
    "i reject",
    "must not be merged",
    "needs changes",
    "needs work",
    "not approved",
    "not approving",
    "not ready to merge",
    "not safe to merge",
    "request changes",
    "requesting changes",
    "should not be merged",
    "shouldnt be merged",
];
pub const NEGATIONS: &[&str] = &["no", "none", "nor", "not", "nothing", "without", "wouldnt", "0"];
pub const DENIALS: &[&str] = &["0", "false", "no", "none"];
pub const CONDITIONS: &[&str] = &[
    "after",
    "assuming",
    "conditional",
    "except",
    "if",
    "once",
    "only",
    "pending",
    "provided",
    "subject",
    "unless",
    "when",
];
pub const RESERVATIONS: &[&str] = &["although", "but", "however"];
pub const CONJUNCTIONS: &[&str] = &["and", "but", "hence", "so", "therefore"];
