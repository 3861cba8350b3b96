//! Our own exports, each written and read in one file so that the two stay in step.

mod articles;
mod markdown;
mod table;
mod tickets;

pub(super) use articles::{begins_jsonl, read_jsonl, write_jsonl};
pub(super) use markdown::{begins_markdown, read_markdown, write_markdown};
pub use table::{has_history, write_csv};
pub(super) use table::{has_our_headings, is_our_heading, read_row, without_guard};
pub(super) use tickets::{is_ticket, read_ticket};
