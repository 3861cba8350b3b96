//! A point in the model's space.

/// How many numbers the model gives for a text.
pub const DIMENSIONS: usize = 384;

/// The meaning of a text. Its length is 1, unless it is all zeros.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector([f32; DIMENSIONS]);

impl Vector {
    /// The vector that points the same way as `values`.
    pub fn along(values: [f32; DIMENSIONS]) -> Self {
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        Self(values.map(|value| value / length.max(f32::MIN_POSITIVE)))
    }

    /// Its numbers.
    pub fn values(&self) -> &[f32; DIMENSIONS] {
        &self.0
    }

    /// Near 0 for unrelated texts, and 1 for the same text.
    pub fn cosine(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }
}
