//! `db-task`.

mod batches;
mod doctor;
mod flow;
mod guidance;
mod journal;
mod moves;
mod planning;
mod promise;
mod review;
mod runner;
mod steering;
mod verify;
mod views;

use std::path::PathBuf;

use crate::sandbox::{Run, Sandbox};

/// Shell functions for a script: `commit FILE TEXT`, `reach STATUS ID` and `try COMMAND`.
const PRELUDE: &str = r#"
export GIT_AUTHOR_NAME=t GIT_AUTHOR_EMAIL=t@example.org GIT_COMMITTER_NAME=t GIT_COMMITTER_EMAIL=t@example.org
commit() { mkdir -p "$(dirname "$1")"; printf '%s\n' "$2" > "$1"; git add -A; git commit -qm "$1"; }
try() { "$@" 2>&1 || echo "exit $?"; }
reach() {
    for step in claim:tester:in_progress done:tester: verify:judge: review:tester:review approve:judge: merge:judge:qa pass:judge: close:judge:done; do
        rest=${step#*:}
        db-task move $2 ${step%%:*} --by ${rest%:*} >/dev/null
        [ "${rest#*:}" != $1 ] || break
    done
}
[ -d app ] || (
    git init -q --bare -b main origin.git; git init -q -b main app; cd app; commit README start
    git remote add origin git@example.org:app
    git config ssh.variant simple; git config core.sshCommand 'here() { ${2%% *} ~/origin.git; }; here'
)
cd app
"#;

impl Sandbox {
    /// Runs a script in a repository, which is made on first use. Its origin is `~/origin.git`.
    pub fn in_repository(&self, script: &str) -> Run {
        self.sh(&format!("{PRELUDE}{script}"))
    }

    fn journal(&self) -> PathBuf {
        self.home.join(".local/state/dev-board-tasks/example.org-app/events.jsonl")
    }
}

/// Hides what differs from run to run.
pub fn steady(run: &Run) -> String {
    let volatile = regex::Regex::new(
        r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:[\d.]+Z)?|\d{8}T[\d.]{10}|\b[0-9a-f]{8,40}\b",
    )
    .unwrap();
    volatile.replace_all(&run.to_string(), "…").into_owned()
}
