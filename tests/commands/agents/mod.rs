//! `dev-board hook`, `mcp` and `setup`.

mod ahead;
mod hook;
mod hosts;
pub mod mcp;
mod setup;

const FAILURE: &str =
    "npm ERR! code EINTEGRITY\nnpm ERR! sha512 integrity checksum failed for left-pad";
const ARTICLE: &str = "```\nnpm ERR! code EINTEGRITY\nnpm ERR! sha512 integrity checksum failed for left-pad\n```\n\
    Cause: the mirror served a truncated tarball.\n\nFix: run `npm cache clean --force`,\nthen install again.\n";
