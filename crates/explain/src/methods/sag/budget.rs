//! When a search must stop.

use web_time::Instant;

use crate::settings::MAX_PASSES;

pub(super) struct Budget {
    passes: Option<usize>,
    seconds: Option<f32>,
    started: Instant,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl Budget {
    /// With both limits, the first one reached ends the search.
    pub fn new(passes: Option<usize>, seconds: Option<f32>) -> Self {
        Self { passes, seconds, started: Instant::now() }
    }

    /// Whether the user left the effort to the search.
    pub fn is_open(&self) -> bool {
        self.passes.is_none() && self.seconds.is_none()
    }

    /// How many more passes may be spent, after `done`.
    pub fn left(&self, done: usize) -> usize {
        match self.seconds {
            Some(seconds) if self.started.elapsed().as_secs_f32() >= seconds => 0,
            _ => self.passes.unwrap_or(MAX_PASSES).saturating_sub(done),
        }
    }

    /// Whether this many passes in all are within the budget, however long they take.
    pub fn affords(&self, passes: usize) -> bool {
        self.passes.is_none_or(|budget| passes <= budget)
    }

    /// How many passes the budget will have bought, at the pace so far.
    pub fn expected(&self, done: usize) -> Option<usize> {
        let pace = done as f32 / self.started.elapsed().as_secs_f32().max(1e-3);
        let in_time = self.seconds.map(|seconds| ((pace * seconds) as usize).min(MAX_PASSES));
        self.passes.into_iter().chain(in_time).min()
    }
}
