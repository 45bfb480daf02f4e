//! Numbers aligned to a cache line, so that no vector load straddles two.

use std::ops::{Deref, DerefMut, Range};

const LINE_BYTES: usize = 64;

pub struct Buffer {
    storage: Vec<f32>,
    used: Range<usize>,
}

impl Buffer {
    pub fn zeros(len: usize) -> Self {
        let storage = vec![0.0; len + LINE_BYTES / 4];
        let start = storage.as_ptr().addr().wrapping_neg() % LINE_BYTES / 4;
        Self { storage, used: start..start + len }
    }

    /// The storage, and the part of it that holds the numbers.
    pub fn into_parts(self) -> (Vec<f32>, Range<usize>) {
        (self.storage, self.used)
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.storage[self.used.clone()]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.storage[self.used.clone()]
    }
}
