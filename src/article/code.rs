//! What an article knows of the code that it was written about.

use serde::{Deserialize, Serialize};

use super::Article;
use crate::text::named_paths;

/// The files that an article is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Code {
    /// The path-like names in its text.
    Named(Vec<String>),
}

impl Article {
    pub(crate) fn code(&self) -> Code {
        Code::Named(named_paths(&self.subject, &self.text()))
    }
}
