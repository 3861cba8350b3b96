//! Chooses a board's gates.

use std::fs;

use super::request::now;
use crate::archive::ArchiveError;
use crate::secrets::redact;
use crate::tasks::model::record::Record;
use crate::tasks::repository::config::{self, Config};
use crate::tasks::sharing::Decision;
use crate::tasks::{Actor, Preset, Settings, TaskBoard, TaskError};

/// What `init` is to set. `None` leaves a setting as it is.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InitOptions {
    /// Which gates apply.
    pub preset: Option<Preset>,
    /// The start of new ids.
    pub prefix: Option<String>,
    /// Under the preset `batches`, how many may be on the roadmap.
    pub roadmap_limit: Option<u32>,
    /// The test command, for a new configuration.
    pub test: Option<String>,
}

/// What `init` did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Initialized {
    /// Those now in force.
    pub settings: Settings,
    /// Whether it wrote `.dev-board.toml`.
    pub wrote_configuration: bool,
}

impl TaskBoard {
    /// Records the preset and prefix, and writes a configuration if the checkout has none.
    pub fn init(&self, by: &Actor, options: &InitOptions) -> Result<Initialized, TaskError> {
        let ((), tickets) = self.write(|tickets| {
            let old = &tickets.settings;
            let settings = Settings {
                preset: options.preset.unwrap_or(old.preset),
                prefix: options.prefix.clone().or(old.prefix.clone()),
                roadmap_limit: options.roadmap_limit.or(old.roadmap_limit),
                has_tests: old.has_tests || options.test.is_some(),
            };
            if !tickets.may_change_preset(settings.preset, by) {
                return Err(TaskError::PresetInUse(old.preset));
            }
            let is_news = settings != *old || !tickets.is_initialized();
            let init = Record::Init { by: Some(by.clone()), ts: Some(now()), settings };
            Ok(Decision::new(Vec::from_iter(is_news.then_some(init)), ()))
        })?;
        let path = self.project.work_tree().map(|top| top.join(config::FILE_NAME));
        let absent = path.filter(|path| path.symlink_metadata().is_err());
        if let Some(path) = &absent {
            let test = options.test.as_deref().map(redact);
            let template = Config::template(options.prefix.as_deref(), test.as_deref());
            fs::write(path, template).map_err(ArchiveError::writing(path))?;
        }
        Ok(Initialized { settings: tickets.settings, wrote_configuration: absent.is_some() })
    }
}
