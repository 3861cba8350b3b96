//! Other tools' formats, in and out.

mod detect;
mod document;
mod error;
mod export;
mod import;
mod inbox;
mod item;
mod json;
mod mbox;
mod note;
mod table;
mod trackers;

pub use detect::Format;
pub use error::{ImportError, Spot};
pub use export::{ExportError, ExportFormat, export, write_csv};
pub use import::{Import, Imported, Tally};
pub use table::Mapping;
