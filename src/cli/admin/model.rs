//! `dev-board model`.

use std::path::PathBuf;

use crate::front::environment;
use crate::front::failure::Failure;
use crate::front::terminal::{Inert, Output};
use crate::meaning::{Model, ModelFiles};

#[derive(clap::Args)]
pub(super) struct ModelCommand {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Put the model into your cache directory
    Install {
        /// Take it from a folder laid out as on Hugging Face
        #[arg(long, value_name = "DIR")]
        from: PathBuf,
    },
}

impl ModelCommand {
    pub fn run(&self, out: &mut Output) -> Result<(), Failure> {
        let directory = environment::model_directory()?;
        let Action::Install { from } = &self.action;
        Model::install(&ModelFiles::read(from)?, &directory)?;
        Ok(writeln!(out, "installed the model in {}", Inert(directory.display()))?)
    }
}
