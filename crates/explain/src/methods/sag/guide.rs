//! Which patches a search tries first. Each list has the free patches, the most important first.

use super::explorer::Explorer;
use crate::probe::Evaluator;
use crate::{Result, methods};

/// By the heatmap that the settings name, which is made only once for a graph. Empty without one.
pub(super) async fn by_heatmap(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<Vec<u8>> {
    let Explorer { job, aim: survey, table, .. } = explorer;
    if let Some(method) = job.settings().guide.filter(|_| survey.guide.is_empty()) {
        let (heatmap, passes) = methods::guide(job, method).await?;
        survey.guide = heatmap.ranked_patches(table.allowed.grid);
        survey.other_passes += passes;
    }
    Ok(survey.guide.iter().copied().filter(|&patch| table.free().contains(patch)).collect())
}

/// By how far the probability falls when each alone is hidden.
pub(super) async fn by_leaving_out(
    explorer: &mut Explorer<'_, '_, impl Evaluator>,
) -> Result<Vec<u8>> {
    let all = explorer.table.allowed;
    explorer.score(explorer.table.children(all).take(explorer.passes_left())).await?;
    let left = |patch: u8| explorer.table.probability(all.without(patch));
    let mut patches: Vec<_> = explorer.table.free().iter().collect();
    patches.sort_by(|&a, &b| left(a).total_cmp(&left(b)));
    Ok(patches)
}
