//! The report of `dev-board check`.

use std::io;
use std::path::PathBuf;

use serde::Serialize;

use super::{count, json};
use crate::front::terminal::{CAUTION, Inert, Output};
use crate::{Finding, MessageId};

#[derive(Serialize)]
struct Report<'a> {
    code: &'static str,
    detail: String,
    action: String,
    paths: Vec<std::borrow::Cow<'a, str>>,
    ids: &'a [MessageId],
}

fn report(finding: &Finding) -> Report<'_> {
    let one = std::slice::from_ref::<PathBuf>;
    let (code, detail, action, paths, ids): (_, _, String, &[PathBuf], &[MessageId]) = match finding
    {
        Finding::NotMail { path, reason } => (
            "not_mail",
            format!("searches skip this file: {reason}"),
            "repair it, or move it out of the archive".into(),
            one(path),
            &[],
        ),
        Finding::DuplicateId { id, paths } => {
            let detail = format!("{} files hold {id}", paths.len());
            (
                "duplicate_id",
                detail,
                "keep one; until then they count as one article".into(),
                paths,
                std::slice::from_ref(id),
            )
        }
        Finding::AbsentParent { id, path, parent } => {
            let detail = format!("{id} answers {parent}, which is not on its board");
            (
                "absent_parent",
                detail,
                "restore the parent from a copy, if there is one".into(),
                one(path),
                std::slice::from_ref(id),
            )
        }
        Finding::AbandonedDraft(path) => (
            "abandoned_draft",
            "a delivery never finished".into(),
            "read the file, then delete it".into(),
            one(path),
            &[],
        ),
        Finding::RivalCorrections { ids, project, board } => {
            let flags: String =
                ids.iter().map(|id| format!(" --supersedes {}", id.short())).collect();
            let detail = format!("{} live articles correct the same one", ids.len());
            (
                "rival_corrections",
                detail,
                format!(
                    "settle them: db-post --project-key {project} --board {board}{flags} \
                     --subject TEXT"
                ),
                &[],
                ids,
            )
        }
        Finding::Stray(path) => (
            "stray",
            "this is no part of a board".into(),
            "move it out of the archive".into(),
            one(path),
            &[],
        ),
    };
    Report {
        code,
        detail,
        action,
        paths: paths.iter().map(|path| path.to_string_lossy()).collect(),
        ids,
    }
}

pub fn as_json(out: &mut Output, findings: &[Finding]) -> io::Result<()> {
    let reports: Vec<_> = findings.iter().map(report).collect();
    json::write(out, &serde_json::json!({ "ok": findings.is_empty(), "findings": reports }))
}

pub fn as_text(out: &mut Output, findings: &[Finding]) -> io::Result<()> {
    for Report { code, detail, action, paths, .. } in findings.iter().map(report) {
        writeln!(out, "{CAUTION}{code}{CAUTION:#}: {}", Inert(detail))?;
        paths.iter().try_for_each(|path| writeln!(out, "    {}", Inert(path)))?;
        writeln!(out, "    -> {action}")?;
    }
    writeln!(out, "{}", count(findings.len(), "finding"))
}
