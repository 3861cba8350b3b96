//! Recognises a string without holding it.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::leak::{MAX_BYTES, MIN_CHARACTERS};

/// Of a longer string, only this much goes into the quick test.
const QUICK_BYTES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    #[serde(deserialize_with = "checked_len")]
    len: usize,
    salt: String,
    /// Rules out nearly every place at once, and is too short to say what the string is.
    quick: u16,
    sha256: String,
}

impl Fingerprint {
    pub fn of(string: &[u8]) -> Self {
        let salt = Uuid::new_v4().simple().to_string();
        Self { len: string.len(), quick: quick(string), sha256: digest(&salt, string), salt }
    }

    /// Where the string first occurs.
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        bytes.windows(self.len).position(|place| {
            quick(place) == self.quick && digest(&self.salt, place) == self.sha256
        })
    }

    pub fn mask_in(&self, mut bytes: &mut [u8]) {
        while let Some(at) = self.find(bytes) {
            let (found, rest) = bytes[at..].split_at_mut(self.len);
            found.copy_from_slice(&mask(self.len));
            bytes = rest;
        }
    }
}

/// `[purged]`, filled out to `len` bytes with stars.
pub(super) fn mask(len: usize) -> Vec<u8> {
    format!("{:*<1$}]", "[purged", len - 1).into_bytes()
}

fn quick(string: &[u8]) -> u16 {
    xxh3_64(&string[..string.len().min(QUICK_BYTES)]) as u16
}

fn digest(salt: &str, string: &[u8]) -> String {
    hex::encode(Sha256::new().chain_update(salt).chain_update(string).finalize())
}

/// A list comes from the remote, and a short string would mask ordinary words.
fn checked_len<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    // Escaping makes a string at most six times as long.
    match usize::deserialize(deserializer)? {
        len if (MIN_CHARACTERS..=6 * MAX_BYTES).contains(&len) => Ok(len),
        len => Err(D::Error::custom(format!("no purged string has {len} bytes"))),
    }
}
