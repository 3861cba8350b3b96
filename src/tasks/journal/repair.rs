//! Makes a damaged journal usable again, and keeps the original.

use std::io::Write;
use std::path::PathBuf;

use chrono::Utc;
use tempfile::NamedTempFile;

use super::Journal;
use super::chain::{Chain, Damage, parse};
use super::head::Head;
use crate::archive::ArchiveError;
use crate::durable::sync_dir;
use crate::tasks::TaskError;

/// What a repair did.
#[derive(Debug)]
pub struct Repair {
    /// The first damage that was found.
    pub damage: Damage,
    /// Where the damaged journal is kept.
    pub original: PathBuf,
    /// How many lines were kept, edited ones included.
    pub kept: usize,
    /// The lines that could not be read.
    pub dropped: Vec<usize>,
}

impl Journal {
    /// Chains every readable line anew. `None` if there was nothing to repair.
    pub fn repair(&self) -> Result<Option<Repair>, TaskError> {
        let damage = match self.read() {
            Err(TaskError::Damaged { damage, .. }) => damage,
            sound => return sound.map(|_| None),
        };
        let head = self.lock_head()?;
        let (bytes, _) = self.map()?;
        let (mut chain, mut text, mut dropped) = (Chain::default(), String::new(), Vec::new());
        for (number, line) in (1..)
            .zip(bytes.split(|&byte| byte == b'\n'))
            .filter(|(_, line)| !line.trim_ascii().is_empty())
        {
            match parse(line) {
                Ok((fields, _)) => text += &chain.append(fields, b""),
                Err(_) => dropped.push(number),
            }
        }

        let original = self
            .beside(&format!("events.damaged-{}.jsonl", Utc::now().format("%Y%m%dT%H%M%S%.3f")));
        let kept = chain.lines;
        let put = |path: &PathBuf, content: &[u8]| {
            let mut draft = NamedTempFile::new_in(self.beside(""))?;
            draft.write_all(content)?;
            self.access.restrict_file(draft.path())?;
            draft.as_file().sync_all()?;
            draft.persist(path)?;
            sync_dir(&self.beside(""))
        };
        put(&original, &bytes)
            .and_then(|()| put(&self.path, text.as_bytes()))
            .and_then(|()| head.write(&Head { chain, stamp: None }))
            .map_err(ArchiveError::writing(&self.path))?;
        Ok(Some(Repair { damage, original, kept, dropped }))
    }
}
