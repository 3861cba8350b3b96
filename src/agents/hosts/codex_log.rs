//! Codex sends a hook no exit code, but has just written one to its log.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::Payload;

/// Room for what is logged after a command's end, such as the ends of commands beside it.
const SLACK_BYTES: u64 = 64 << 10;

/// Looks only at the log's end. `None` if the command is not there.
pub fn exit_code(log: &Path, call_id: &str, output_bytes: usize) -> Option<i64> {
    // Opening a pipe would wait for a writer.
    let size = log.metadata().ok().filter(|found| found.is_file())?.len();
    // The line holds the output, with escapes, and some versions hold it twice.
    let length = size.min(SLACK_BYTES + 4 * output_bytes as u64);
    let mut end = vec![0; usize::try_from(length).ok()?];
    File::open(log).ok()?.read_exact_at(&mut end, size - length).ok()?;
    String::from_utf8_lossy(&end).lines().rev().filter(|line| line.contains(call_id)).find_map(
        |line| {
            let (id, item) = ended_item(Payload::parse(line).ok()?.object("payload")?)?;
            if id == call_id { item.get("exit_code") } else { None }
        },
    )
}

/// The call's id and its record, if a line's payload reports the end of a tool's work.
pub fn ended_item(payload: Payload) -> Option<(String, Payload)> {
    match payload.text("type")?.as_str() {
        "item_completed" => {
            let item = payload.object("item")?;
            Some((item.text("id")?, item))
        }
        "exec_command_end" => Some((payload.text("call_id")?, payload)),
        _ => None,
    }
}
