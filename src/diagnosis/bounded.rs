//! Stops reading a log that may never end.

use std::io::{self, ErrorKind, Read};

const MAX_BYTES: usize = 128 << 20;
/// A line costs about the same to read however short it is.
const MAX_LINES: usize = 8_000_000;

/// Fails with [`ErrorKind::FileTooLarge`] past what can be read in a second or two.
pub(crate) struct BoundedLog<R> {
    log: R,
    bytes: usize,
    lines: usize,
}

impl<R> BoundedLog<R> {
    pub fn new(log: R) -> Self {
        Self { log, bytes: 0, lines: 0 }
    }
}

impl<R: Read> Read for BoundedLog<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.log.read(buffer)?;
        self.bytes += len;
        self.lines += memchr::memchr2_iter(b'\n', b'\r', &buffer[..len]).count();
        if self.bytes > MAX_BYTES || self.lines > MAX_LINES {
            let excess = format!("it has over {} MiB or {MAX_LINES} lines", MAX_BYTES >> 20);
            return Err(io::Error::new(ErrorKind::FileTooLarge, excess));
        }
        Ok(len)
    }
}
