//! What a method reads from the model's answer.

use crate::probe::{Derivative, Site};
use crate::report::Explanation;

/// One class, among all or against one other. An `answer` holds each class's log-probability.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub class: usize,
    pub against: Option<usize>,
}

impl Target {
    pub fn of(explanation: &Explanation) -> Self {
        let against = explanation.against.as_ref().map(|class| class.index);
        Self { class: explanation.target.index, against }
    }

    /// Against another class, this is the class's share of the two.
    pub fn probability(self, answer: &[f32]) -> f32 {
        self.log_probability(answer).exp()
    }

    pub fn log_probability(self, answer: &[f32]) -> f32 {
        let log_share = |log_odds: f32| log_odds.min(0.0) - (-log_odds.abs()).exp().ln_1p();
        self.log_odds(answer).map_or(answer[self.class], log_share)
    }

    /// Only against another class.
    pub fn log_odds(self, answer: &[f32]) -> Option<f32> {
        Some(answer[self.class] - answer[self.against?])
    }

    /// Of the class's logit, or of the two classes' log-odds.
    pub fn derivative(self, site: Site) -> Derivative {
        Derivative { against: self.against, ..Derivative::of_logit(self.class, site) }
    }
}
