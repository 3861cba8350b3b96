//! The command line.

pub mod admin;
pub mod post;
pub mod search;
mod secrets;
pub mod task;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::front::failure::Failure;
use crate::front::terminal::{self, Output};

/// The end of a command's help.
macro_rules! examples {
    ($($line:literal),+ $(,)?) => {
        concat!("Examples:", $("\n  ", $line),+)
    };
}
use examples;

/// Parses the arguments, runs the command, and reports its failure.
fn run<Args: Parser>(
    arguments: impl IntoIterator<Item = OsString>,
    usage_code: u8,
    command: fn(&Args, &mut Output) -> Result<ExitCode, Failure>,
) -> ExitCode {
    // Past a limit on file size, a write should fail and clean up, not end the process.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let args = match Args::try_parse_from(arguments) {
        Ok(args) => args,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { usage_code.into() } else { ExitCode::SUCCESS };
        }
    };
    let mut out = terminal::output();
    let outcome = command(&args, &mut out).and_then(|code| Ok(out.flush().map(|()| code)?));
    outcome.unwrap_or_else(|failure| {
        let _ = out.flush();
        failure.report(usage_code)
    })
}
