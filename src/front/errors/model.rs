//! The next step for each error of the embedding model.

use crate::front::failure::Failure;
use crate::meaning::{Model, ModelError};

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
