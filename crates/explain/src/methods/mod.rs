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
use crate::report::{Explanation, Sag};
use crate::{Error, Method, Refinement, Result, Settings};

impl Method {
    fn takes_class(self) -> bool {
        !matches!(self, Self::Subspace | Self::FeatureOcclusion)
    }
}

pub(crate) async fn explain(mut job: Job<'_, impl Evaluator>) -> Result<Explanation> {
    let outcome = match job.settings().method {
        Method::Sag => sag::explain(&mut job).await,
        _ => heatmap(&mut job).await,
    };
    job.finish(outcome)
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

/// A heatmap that steers a search.
pub(crate) struct Guide {
    /// Row by row. Zero where the map has no value.
    pub pixels: Vec<f32>,
    /// Not counting the one that classified the image.
    pub passes: usize,
}

/// This method's map, for the job's target and with its settings. Unless they say otherwise, I-GOS
/// takes the form that the SAG authors use: two iterations, on the grid of patches.
pub(crate) async fn guide(job: &mut Job<'_, impl Evaluator>, method: Method) -> Result<Guide> {
    let mut settings = Settings { method, ..job.settings().clone() };
    if method == Method::Igos {
        settings.cells.get_or_insert(settings.grid.into());
        settings.iterations.get_or_insert(2);
    }
    let (heatmap, passes) = job.part(settings, 0, 0, heatmap).await?;
    let pixels = heatmap.pixels().into_iter().map(|value| if value.is_nan() { 0.0 } else { value });
    Ok(Guide { pixels: pixels.collect(), passes })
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
