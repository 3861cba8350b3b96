//! Reads and writes the objects of our own bare repository.

use std::fmt;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};
use uuid::Uuid;

/// The name of a git object, in words, which compare quicker than bytes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Pod, Zeroable,
)]
#[repr(transparent)]
pub(crate) struct Oid([u32; 5]);

impl Oid {
    pub fn of_blob(bytes: &[u8]) -> Self {
        bytemuck::pod_read_unaligned(
            &Sha1::new()
                .chain_update(format!("blob {}\0", bytes.len()))
                .chain_update(bytes)
                .finalize(),
        )
    }
}

impl FromStr for Oid {
    type Err = io::Error;

    fn from_str(digits: &str) -> io::Result<Self> {
        let mut oid = Self::zeroed();
        hex::decode_to_slice(digits.trim(), bytemuck::bytes_of_mut(&mut oid))
            .map_err(io::Error::other)?;
        Ok(oid)
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(bytemuck::bytes_of(self)))
    }
}

/// A commit that is being written.
pub(crate) struct Draft {
    importer: Child,
    input: BufWriter<ChildStdin>,
}

impl Draft {
    pub(super) fn start(mut git: Command, parent: Option<Oid>) -> io::Result<Self> {
        // Articles are too unlike each other to gain from deltas.
        git.args(["fast-import", "--quiet", "--force", "--done", "--depth=0"]);
        let mut importer =
            git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut input = BufWriter::new(importer.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?);
        // Two machines that make the same move in the same second must not make the same commit.
        let (message, now) = (format!("Add {}\n", Uuid::new_v4()), chrono::Utc::now().timestamp());
        let author = "dev-board <sync@dev-board.invalid>";
        write!(
            input,
            "commit refs/draft\nmark :1\ncommitter {author} {now} +0000\ndata {}\n{message}",
            message.len()
        )?;
        parent.iter().try_for_each(|parent| writeln!(input, "from {parent}\ndeleteall"))?;
        Ok(Self { importer, input })
    }

    /// `path` must need no quoting.
    pub fn add(&mut self, path: &str, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.input, "M 100644 inline {path}\ndata {}", bytes.len())?;
        self.input.write_all(bytes)
    }

    pub(super) fn finish(mut self) -> io::Result<Oid> {
        self.input.write_all(b"\nget-mark :1\ndone\n")?;
        drop(self.input.into_inner()?);
        let done = self.importer.wait_with_output()?;
        if !done.status.success() {
            return Err(io::Error::other("git fast-import failed"));
        }
        String::from_utf8_lossy(&done.stdout).parse()
    }
}

/// The contents of some blobs, in order. One past the limit of size is `None`.
pub(super) struct Blobs {
    reader: Child,
    output: BufReader<ChildStdout>,
    most_bytes: u64,
}

impl Blobs {
    pub fn start(
        mut git: Command,
        wanted: impl Iterator<Item = Oid>,
        most_bytes: u64,
    ) -> io::Result<Self> {
        let mut list = tempfile::tempfile()?;
        list.write_all(wanted.map(|blob| format!("{blob}\n")).collect::<String>().as_bytes())?;
        list.rewind()?;
        git.args(["cat-file", "--batch=%(objectsize)", "--buffer"]);
        let mut reader = git.stdin(list).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(reader.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { reader, output, most_bytes })
    }

    pub fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut heading = String::new();
        self.output.read_line(&mut heading)?;
        let len: u64 =
            heading.trim().parse().map_err(|_| io::Error::other("an object is missing"))?;
        let mut bytes = (len <= self.most_bytes).then(|| vec![0; len as usize]);
        bytes.iter_mut().try_for_each(|bytes| self.output.read_exact(bytes))?;
        let unread = if bytes.is_some() { 1 } else { len + 1 };
        io::copy(&mut (&mut self.output).take(unread), &mut io::sink())?;
        Ok(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.reader.kill().and_then(|()| self.reader.wait());
    }
}
