//! A point in the model's space.

/// How many numbers the model gives for a text.
pub const DIMENSIONS: usize = 384;

/// The meaning of a text. Its length is 1, unless it is all zeros.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector([f32; DIMENSIONS]);

impl Vector {
    /// The vector that points the same way as `values`.
    pub fn along(values: [f32; DIMENSIONS]) -> Self {
        let length = dot(&values, &values).sqrt().max(f32::MIN_POSITIVE);
        Self(values.map(|value| value / length))
    }

    /// Its numbers.
    pub fn values(&self) -> &[f32; DIMENSIONS] {
        &self.0
    }

    /// Near 0 for unrelated texts, and 1 for the same text.
    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }
}

/// Keeps several sums side by side, since the compiler may not reorder one to use SIMD.
fn dot(a: &[f32; DIMENSIONS], b: &[f32; DIMENSIONS]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}
