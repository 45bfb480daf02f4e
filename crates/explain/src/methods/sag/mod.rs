//! Structured attention graphs: find minimal sufficient sets of patches, then drop patches from them.

mod auto;
mod budget;
mod diversity;
mod explorer;
mod graph;
mod paper;
mod proposer;
mod pursuit;
mod surrogate;
mod table;

use budget::Budget;
use explorer::Explorer;

use super::job::{Findings, Job};
use crate::error::ensure;
use crate::probe::{Evaluator, PatchSet};
use crate::report::Sag;
use crate::{Refinement, Result, Search, Settings};

pub(super) async fn explain(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    let budget = Budget::new(job.settings().passes, job.settings().seconds);
    let mut explorer = Explorer::new(job, None, budget)?;
    search(&mut explorer).await?;
    explorer.finish().await
}

pub(super) async fn refine(
    job: &mut Job<'_, impl Evaluator>,
    sag: &Sag,
    refinement: &Refinement,
) -> Result<Findings> {
    let mut explorer = Explorer::new(job, Some(sag), Budget::new(None, None))?;
    let settings = explorer.job.settings();
    match *refinement {
        Refinement::Measure { .. } => {
            return Err(crate::Error::Settings("Only a heatmap has metrics.".into()));
        }
        Refinement::SearchFurther { passes, seconds } => {
            Settings { passes, seconds, ..settings.clone() }.validate()?;
            explorer.budget = Budget::new(passes, seconds);
            search(&mut explorer).await?;
        }
        Refinement::Expand { ref patches } => {
            let set = settings.patch_set(patches)?;
            ensure!(
                sag.nodes.iter().any(|node| settings.patch_set(&node.patches) == Ok(set)),
                Settings,
                "The patches {patches:?} are not a node of this graph."
            );
            if !explorer.expanded.contains(&set) {
                explorer.expanded.push(set);
            }
        }
        Refinement::Score { ref patches } => {
            let set = settings.patch_set(patches)?;
            explorer.score([set]).await?;
        }
    }
    explorer.finish().await
}

async fn search(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<()> {
    let required = explorer.table.required;
    explorer.score([PatchSet::new(required.grid, []), required]).await?;
    if explorer.table.hidden_suffices() {
        return Ok(());
    }
    if explorer.table.is_sufficient(required) {
        return explorer.add_root(required).await;
    }
    match explorer.job.settings().search {
        Search::Auto => auto::auto(explorer).await,
        Search::Beam => paper::beam(explorer).await,
        Search::Combinatorial => paper::combinatorial(explorer).await,
    }
}
