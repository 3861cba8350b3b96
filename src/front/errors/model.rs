//! The next step for each error of the embedding model.

use ureq::Error::StatusCode;

use crate::front::failure::Failure;
use crate::meaning::{DownloadError, Model, ModelError};

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        let hint = match &error {
            ModelError::Missing(_) | ModelError::WrongFile(_) => &format!(
                "give --from a folder with onnx/model_quantized.onnx and tokenizer.json from https://huggingface.co/{}/tree/{}",
                Model::REPOSITORY,
                Model::REVISION
            ),
            ModelError::LfsPointer(_) => "run git lfs pull in that folder",
            ModelError::Damaged(_) => "run dev-board model install",
            ModelError::Unusable(_) => {
                "run dev-board model remove, and then dev-board model install"
            }
            ModelError::Read { .. } => "check its permissions",
            ModelError::Write { .. } => {
                "check its permissions and the free space, or set XDG_CACHE_HOME to another directory"
            }
        };
        Self::usage(error, hint)
    }
}

impl From<DownloadError> for Failure {
    fn from(error: DownloadError) -> Self {
        let first = match &error {
            DownloadError::Offline => "unset HF_HUB_OFFLINE, and run dev-board model install",
            DownloadError::Request { source: StatusCode(401 | 403), .. } => {
                "correct or unset HF_TOKEN, and run dev-board model install"
            }
            DownloadError::Request { source: StatusCode(429 | 500..), .. }
            | DownloadError::CutOff { .. } => "run dev-board model install again",
            DownloadError::Request { source: StatusCode(_), .. }
            | DownloadError::WrongFile { .. } => {
                "check HF_ENDPOINT and any proxy, and run dev-board model install"
            }
            DownloadError::Request { .. } => {
                "check the network, HTTPS_PROXY and SSL_CERT_FILE, and run dev-board model install"
            }
        };
        Self::usage(error, format!("{first}; with --from DIR it needs no network"))
    }
}
