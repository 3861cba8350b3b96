//! A field of an event whose type differs between hosts and tools.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// Kept as its text, since a tree of values can be thirty times as large.
#[derive(Default, Deserialize)]
pub struct Field(Option<Box<RawValue>>);

impl Field {
    /// `None` if it is absent, or of another type.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.0.as_ref()?.get()).ok()
    }

    pub fn text(&self) -> Option<String> {
        self.read()
    }
}
