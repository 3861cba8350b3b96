//! The two files that the model is published as, and how each is recognised.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::ModelError;
use crate::durable;

/// A file of the model's repository at the pinned revision.
pub(super) struct PinnedFile {
    pub path: &'static str,
    pub size: u64,
    sha256: &'static str,
}

pub(super) const NETWORK: PinnedFile = PinnedFile {
    path: "onnx/model_quantized.onnx",
    size: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

pub(super) const TOKENIZER: PinnedFile = PinnedFile {
    path: "tokenizer.json",
    size: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

/// The model as it is published. The hashes of both files have been checked.
pub struct ModelFiles {
    pub(super) network: Vec<u8>,
    pub(super) tokenizer: Vec<u8>,
}

impl ModelFiles {
    /// Reads a folder that is laid out as the model's repository is.
    pub fn read(folder: &Path) -> Result<Self, ModelError> {
        Ok(Self { network: NETWORK.read(folder)?, tokenizer: TOKENIZER.read(folder)? })
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        for (file, bytes) in [(NETWORK, &self.network), (TOKENIZER, &self.tokenizer)] {
            let path = folder.join(file.path);
            durable::create_private_dirs(path.parent().unwrap_or(folder))?;
            durable::replace(&path, bytes)?;
        }
        Ok(())
    }
}

impl PinnedFile {
    pub fn read(&self, folder: &Path) -> Result<Vec<u8>, ModelError> {
        let path = folder.join(self.path);
        // Opening a named pipe would wait for ever.
        match path.metadata() {
            Ok(found) if found.is_file() => {}
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                return Err(ModelError::reading(&path)(error));
            }
            _ => return Err(ModelError::Missing(path)),
        }
        let bytes = File::open(&path)
            .and_then(|file| self.read_from(file))
            .map_err(ModelError::reading(&path))?;
        if self.matches(&bytes) {
            Ok(bytes)
        } else if bytes.starts_with(b"version https://git-lfs.") {
            Err(ModelError::LfsPointer(path))
        } else {
            Err(ModelError::WrongFile(path))
        }
    }

    /// Stops one byte past the file's size, which is enough to tell that it is another file.
    pub fn read_from(&self, reader: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.take(self.size + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        bytes.len() as u64 == self.size && hex::encode(Sha256::digest(bytes)) == self.sha256
    }
}
