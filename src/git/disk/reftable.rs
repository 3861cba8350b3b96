//! Finds a reference in a stack of reftables, as git's `technical/reftable` describes them.

use std::fs;
use std::path::Path;

use super::head::Target;
use super::{Reader, map_if_present};

enum Record {
    Absent,
    Deleted,
    Found(Target),
}

pub(super) fn find(git_dir: &Path, name: &str) -> Option<Target> {
    let directory = git_dir.join("reftable");
    let newest_last = fs::read_to_string(directory.join("tables.list")).ok()?;
    for table in newest_last.lines().rev() {
        let table = map_if_present(&directory.join(table)).ok()??;
        match find_in_table(&table, name.as_bytes())? {
            Record::Absent => {}
            Record::Deleted => return None,
            Record::Found(target) => return Some(target),
        }
    }
    None
}

/// HEAD and the branches sort first, so reading from the start needs no index. `None` is damage.
fn find_in_table(table: &[u8], wanted: &[u8]) -> Option<Record> {
    let (header_len, hash_len) = match table.strip_prefix(b"REFT")?.first()? {
        1 => (24, 20),
        2 => (28, if table.get(24..28)? == b"s256" { 32 } else { 20 }),
        _ => return None,
    };
    // The first block's length counts the file's header.
    let (mut start, mut kind_at) = (0, header_len);
    while table.get(kind_at) == Some(&b'r') {
        let end = start + Reader(&table[kind_at + 1..]).number(3)?;
        let restarts = Reader(table.get(end.checked_sub(2)?..)?).number(2)?;
        let mut records = Reader(table.get(kind_at + 4..end.checked_sub(2 + 3 * restarts)?)?);
        let mut name = Vec::new();
        while !records.0.is_empty() {
            let record = read_record(&mut records, &mut name, hash_len)?;
            if *name >= *wanted {
                return Some(if name == wanted { record } else { Record::Absent });
            }
        }
        let padding = table[end..].iter().take_while(|&&byte| byte == 0).count();
        start = end + padding;
        kind_at = start;
    }
    Some(Record::Absent)
}

/// Turns `name` from that of the record before into this one's.
fn read_record(records: &mut Reader<'_>, name: &mut Vec<u8>, hash_len: usize) -> Option<Record> {
    name.truncate(records.varint()?);
    let length_and_kind = records.varint()?;
    name.extend(records.take(length_and_kind >> 3)?);
    let _update_index = records.varint()?;
    let target = match length_and_kind & 7 {
        0 => return Some(Record::Deleted),
        hashes @ (1 | 2) => {
            let hash = &records.take(hashes * hash_len)?[..hash_len];
            Target::Commit(hex::encode(hash).parse().ok()?)
        }
        3 => {
            let len = records.varint()?;
            Target::Reference(String::from_utf8_lossy(records.take(len)?).into_owned())
        }
        _ => return None,
    };
    Some(Record::Found(target))
}
