//! The methods. Each knows only probes and their answers.

mod dot;
mod gradcam;
mod integrated;
mod job;
mod occlusion;
mod sag;
mod subspace;
mod target;
mod windows;

use job::Findings;
pub(crate) use job::Job;

use crate::probe::Evaluator;
use crate::report::{Explanation, Heatmap, Sag};
use crate::{Error, Method, Refinement, Result, Settings};

impl Method {
    fn takes_class(self) -> bool {
        !matches!(self, Self::Subspace | Self::FeatureOcclusion)
    }
}

pub(crate) async fn explain(mut job: Job<'_, impl Evaluator>) -> Result<Explanation> {
    let outcome = findings(&mut job).await;
    job.finish(outcome)
}

async fn findings(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    let findings = match job.settings().method {
        Method::Sag => sag::explain(job).await?,
        _ => heatmap(job).await?,
    };
    if job.settings().flip { sag::flip(job, findings).await } else { Ok(findings) }
}

async fn heatmap(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    let missing = || Err(Error::Settings("This method is not available.".into()));
    match job.settings().method {
        Method::Occlusion => occlusion::occlusion(job).await,
        Method::Subspace => subspace::subspace(job).await,
        Method::FeatureOcclusion | Method::Rise | Method::Igos | Method::Composition => missing(),

        Method::Gradcam => gradcam::gradcam(job).await,
        Method::GuidedGradcam => gradcam::guided_gradcam(job).await,
        Method::IntegratedGradients => integrated::integrated_gradients(job).await,

        Method::Sag => {
            Err(Error::Settings("A structured attention graph is not a heatmap.".into()))
        }
    }
}

/// This method's map, for the job's target and with its settings. Unless they say otherwise, I-GOS
/// takes the form that the SAG authors use: two iterations, on the grid of patches. The passes do
/// not count the one that classified the image.
async fn guide(job: &mut Job<'_, impl Evaluator>, method: Method) -> Result<(Heatmap, usize)> {
    let mut settings = Settings { method, ..job.settings().clone() };
    if method == Method::Igos {
        settings.cells.get_or_insert(settings.grid.into());
        settings.iterations.get_or_insert(2);
    }
    job.part(settings, 0, 0, heatmap).await
}

/// Any failure is an error here, so that the caller keeps the graph that it had.
pub(crate) async fn refine(
    mut job: Job<'_, impl Evaluator>,
    sag: &Sag,
    refinement: &Refinement,
) -> Result<Explanation> {
    let mut findings = sag::refine(&mut job, sag, refinement).await?;
    if *refinement == Refinement::Flip {
        findings = sag::flip(&mut job, findings).await?;
    }
    job.finish(Ok(findings))
}
