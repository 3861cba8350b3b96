//! The check for credentials that all mail crosses on its way into the archive.

use super::layout::{self, Piece};
use super::mask::masked;
use super::parse::with_message;
use crate::names::{BoardName, ProjectKey};
use crate::secrets::{Secret, SecretPolicy, find_secrets};

/// Records that the author chose to publish what looks like a credential.
const ALLOWED: &str = "X-Dev-Secrets: allowed";

/// Mail that may be stored. A Maildir takes nothing else.
#[derive(Clone, Debug)]
pub(crate) struct Screened(Vec<u8>);

impl Screened {
    /// Checks finished mail, and the names that it will be stored under. Mail without credentials
    /// keeps its bytes. Under [`SecretPolicy::Redact`], the error lists what cannot be masked.
    pub fn new(
        mail: Vec<u8>,
        key: &ProjectKey,
        board: &BoardName,
        policy: SecretPolicy,
    ) -> Result<Self, Vec<Secret>> {
        let in_names = find_secrets(&format!("{key}\n{board}"));
        if !in_names.is_empty() {
            return Err(in_names.into_iter().map(|(_, kind)| Secret::in_header(kind)).collect());
        }
        let found = match policy {
            SecretPolicy::Redact => secrets_in(&mail),
            SecretPolicy::Refuse | SecretPolicy::Allow => unallowed_secrets(&mail),
        };
        if found.is_empty() {
            return Ok(Self(mail));
        }
        match policy {
            SecretPolicy::Refuse => Err(found),
            SecretPolicy::Allow => Ok(Self(marked_as_allowed(mail))),
            SecretPolicy::Redact => {
                let mail = masked(&mail);
                let left = secrets_in(&mail);
                if left.is_empty() { Ok(Self(mail)) } else { Err(left) }
            }
        }
    }

    /// Mail that a remote or this archive already holds. Machines must agree on its bytes, and
    /// refusing it would unpublish nothing.
    pub fn published(mail: Vec<u8>) -> Self {
        Self(mail)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl From<Vec<u8>> for Screened {
    fn from(mail: Vec<u8>) -> Self {
        Self(mail)
    }
}

/// The credentials in a file, unless its author allowed them.
pub(crate) fn unallowed_secrets(mail: &[u8]) -> Vec<Secret> {
    if is_allowed(mail) { Vec::new() } else { secrets_in(mail) }
}

fn is_allowed(mail: &[u8]) -> bool {
    let lines = mail.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    lines.take_while(|line| !line.is_empty()).any(|line| line == ALLOWED.as_bytes())
}

/// The mark goes last among the headers, since the first line may be an mbox's or bear a BOM.
fn marked_as_allowed(mut mail: Vec<u8>) -> Vec<u8> {
    let lines = mail.split_inclusive(|&byte| byte == b'\n');
    let end: usize = lines.take_while(|line| !line.trim_ascii().is_empty()).map(<[u8]>::len).sum();
    let header = match &mail[..end] {
        [.., b'\r', b'\n'] => format!("{ALLOWED}\r\n"),
        [] | [.., b'\n'] => format!("{ALLOWED}\n"),
        _ => format!("\n{ALLOWED}\n"),
    };
    mail.splice(end..end, header.into_bytes());
    mail
}

fn secrets_in(mail: &[u8]) -> Vec<Secret> {
    let parsed = with_message(mail, |message| {
        let mut secrets = Vec::new();
        let mut pending = layout::of_file(message);
        pending.reverse();
        while let Some((raw, piece)) = pending.pop() {
            match piece {
                Piece::Headers => {
                    let found = find_secrets(&layout::header_text(raw));
                    secrets.extend(found.into_iter().map(|(_, kind)| Secret::in_header(kind)));
                }
                Piece::Between => secrets.extend(by_line(&String::from_utf8_lossy(raw))),
                Piece::Attached(_, message) => {
                    pending.extend(layout::of_attached(message).into_iter().rev());
                }
                Piece::Content(part) => {
                    let mut readings = layout::readings(part).map(|text| by_line(&text));
                    secrets.extend(readings.find(|found| !found.is_empty()).unwrap_or_default());
                }
            }
        }
        Ok(secrets)
    });
    parsed.unwrap_or_else(|_| by_line(&String::from_utf8_lossy(mail)))
}

fn by_line(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for (span, kind) in find_secrets(text) {
        line += text[counted..span.start].matches('\n').count();
        counted = span.start;
        secrets.push(Secret { kind, line: Some(line) });
    }
    secrets
}
