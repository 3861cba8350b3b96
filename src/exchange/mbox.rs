//! The mboxrd format: a `From ` line before each mail, and one more `>` before any such line in it.

use std::io::{self, BufRead, Read, Write};

use chrono::{DateTime, Utc};

use crate::archive::MAX_FILE_BYTES;
use crate::names::BoardName;

/// As the sender in a `From ` line, `BOARD` at this domain says where the mail lay.
const BOARD_DOMAIN: &str = "@boards.dev-board.invalid";

pub(super) struct Message {
    /// Its first line in the file.
    pub line: usize,
    pub board: Option<BoardName>,
    /// `None` if it is past the limit of size.
    pub mail: Option<Vec<u8>>,
}

pub(super) fn write(
    out: &mut dyn Write,
    board: &BoardName,
    date: DateTime<Utc>,
    mail: &[u8],
) -> io::Result<()> {
    writeln!(out, "From {board}{BOARD_DOMAIN} {}", date.format("%a %b %e %T %Y"))?;
    for line in mail.split_inclusive(|&byte| byte == b'\n') {
        out.write_all(if is_quoted_from(line) { b">" } else { b"" })?;
        out.write_all(line)?;
    }
    writeln!(out)
}

fn is_quoted_from(line: &[u8]) -> bool {
    line[line.iter().take_while(|&&byte| byte == b'>').count()..].starts_with(b"From ")
}

pub(super) fn begins(text: &[u8]) -> bool {
    is_separator(text.split(|&byte| byte == b'\n').next().unwrap_or_default())
}

/// Not every writer quotes a line of prose that begins so, but only a separator goes on with
/// one word, a weekday and a time, or is no more than a placeholder.
fn is_separator(line: &[u8]) -> bool {
    let Some(rest) = line.strip_prefix(b"From ") else { return false };
    let rest = String::from_utf8_lossy(rest);
    let words: Vec<_> = rest.split_whitespace().collect();
    let is_weekday = |word: &&str| {
        word.trim_end_matches(',').len() == 3
            && word.trim_end_matches(',').parse::<chrono::Weekday>().is_ok()
    };
    let is_time = |word: &&str| {
        word.contains(':') && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b':')
    };
    // Mailman writes the sender as `name at host`.
    words.iter().take(4).any(is_weekday) && words.iter().any(is_time)
        || matches!(words[..], [] | ["-" | "MAILER-DAEMON" | "nobody"])
}

/// Visits each mail, in memory that grows only with the largest. Returns whether all that is not
/// blank was part of one.
pub(super) fn read<E>(
    mut file: impl BufRead,
    mut visit: impl FnMut(Message) -> Result<(), E>,
) -> io::Result<Result<bool, E>> {
    let (mut line, mut open, mut is_whole) = (Vec::new(), None::<(Message, &[u8])>, true);
    for number in 1.. {
        line.clear();
        let has_ended = file.by_ref().take(MAX_FILE_BYTES + 2).read_until(b'\n', &mut line)? == 0;
        let line =
            line.strip_prefix("\u{feff}".as_bytes()).filter(|_| number == 1).unwrap_or(&line);
        if has_ended || is_separator(line) {
            if let Some((mut message, ending)) = open.take() {
                // Our own writer adds a line's end even where the mail has none; others add a
                // blank line.
                let is_ours = message.board.is_some();
                if let Some(mail) = &mut message.mail
                    && let Some(rest) =
                        mail.strip_suffix(ending).filter(|rest| is_ours || rest.ends_with(b"\n"))
                {
                    mail.truncate(rest.len());
                }
                if let Err(error) = visit(message) {
                    return Ok(Err(error));
                }
            }
            if has_ended {
                break;
            }
            let sender = String::from_utf8_lossy(line);
            let board = sender
                .split(' ')
                .nth(1)
                .and_then(|sender| sender.strip_suffix(BOARD_DOMAIN)?.parse().ok());
            let ending: &[u8] = if line.ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
            open = Some((Message { line: number + 1, board, mail: Some(Vec::new()) }, ending));
        } else if let Some((Message { mail, .. }, _)) = &mut open {
            let unquoted =
                line.strip_prefix(b">").filter(|rest| is_quoted_from(rest)).unwrap_or(line);
            mail.iter_mut().for_each(|mail| mail.extend(unquoted));
            mail.take_if(|mail| mail.len() as u64 > MAX_FILE_BYTES + 1);
        } else {
            is_whole &= line.trim_ascii().is_empty();
        }
    }
    Ok(Ok(is_whole))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mails(file: &[u8]) -> Vec<Vec<u8>> {
        let mut mails = Vec::new();
        let read = read(file, |message| message.mail.map(|mail| mails.push(mail)).ok_or(()));
        assert_eq!(read.unwrap(), Ok(true));
        mails
    }

    #[test]
    fn any_bytes_come_back_as_they_were_written() {
        let pieces = [
            "From ",
            ">",
            "\n",
            "\r\n",
            "From a Sat Jan  2 10:00:00 2027\n",
            "From -",
            "é",
            "\u{feff}",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let mut mail = || {
                (0..random.usize(..8))
                    .flat_map(|_| pieces[random.usize(..pieces.len())].bytes())
                    .collect()
            };
            let (originals, mut file): ([Vec<u8>; 3], _) = ([mail(), mail(), mail()], Vec::new());
            for mail in &originals {
                write(&mut file, &BoardName::default(), DateTime::default(), mail).unwrap();
            }
            assert_eq!(mails(&file), originals);
        }
    }

    #[test]
    fn prose_that_begins_with_from_starts_no_mail() {
        let file = "From a at b.org  Sat Jan  2 10:00:00 2027\nA: 1\n\nFrom 10:30 on it hangs.\n\nFrom - Sun Jan 03 09:00:00 2027\r\nB: 2\r\n\r\n";
        assert_eq!(
            mails(file.as_bytes()),
            [&b"A: 1\n\nFrom 10:30 on it hangs.\n"[..], b"B: 2\r\n"]
        );
    }
}
