//! The methods. Each knows only probes and their answers.

mod dot;
mod job;
mod occlusion;
mod sag;
mod subspace;
mod windows;

pub(crate) use job::Job;

use crate::probe::Evaluator;
use crate::report::{Explanation, Sag};
use crate::{Method, Refinement, Result};

impl Method {
    fn takes_class(self) -> bool {
        self != Self::Subspace
    }
}

pub(crate) async fn explain(mut job: Job<'_, impl Evaluator>) -> Result<Explanation> {
    let outcome = match job.settings().method {
        Method::Occlusion => occlusion::occlusion(&mut job).await,
        Method::Subspace => subspace::subspace(&mut job).await,
        Method::Sag => sag::explain(&mut job).await,
    };
    job.finish(outcome)
}

/// Any failure is an error here, so that the caller keeps the graph that it had.
pub(crate) async fn refine(
    mut job: Job<'_, impl Evaluator>,
    sag: &Sag,
    refinement: &Refinement,
) -> Result<Explanation> {
    let findings = sag::refine(&mut job, sag, refinement).await?;
    job.finish(Ok(findings))
}
