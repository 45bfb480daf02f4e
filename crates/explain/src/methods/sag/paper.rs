//! The two searches of Shitole et al.

use std::collections::HashSet;

use super::explorer::Explorer;
use super::guide;
use super::minimality::combinations;
use crate::Result;
use crate::probe::{Evaluator, PatchSet};

/// The paper's q and m.
const SUCCESSORS: usize = 15;
const COMBINED_PATCHES: usize = 10;
/// A search ends with this many new roots, as the authors' program does.
const ROOTS: usize = 11;

/// Grows the likeliest few sets by one patch a round.
pub(super) async fn beam(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<()> {
    let goal = explorer.roots.len() + ROOTS;
    let guide = ranked_patches(explorer).await?;
    let mut beam = vec![explorer.table.required];
    let width = explorer.job.settings().beam_width;
    let mut successors = width;
    while !beam.is_empty() && goes_on(explorer, goal) {
        let mut seen = HashSet::new();
        let extend = |&state: &PatchSet| {
            let unused = guide.iter().filter(move |&&patch| !state.contains(patch));
            let larger = unused.map(move |&patch| state.with(patch));
            larger.filter(|&set| !holds_root(explorer, set)).take(successors)
        };
        beam = beam.iter().flat_map(extend).filter(|&set| seen.insert(set)).collect();
        try_sets(explorer, &mut beam, goal).await?;
        beam.truncate(width);
        successors = SUCCESSORS;
    }
    Ok(())
}

/// Tries every combination of the most important patches, the smallest first.
pub(super) async fn combinatorial(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<()> {
    let goal = explorer.roots.len() + ROOTS;
    let mut guide = ranked_patches(explorer).await?;
    guide.truncate(COMBINED_PATCHES);
    for size in 1..=guide.len() {
        if !goes_on(explorer, goal) {
            break;
        }
        let mut sets = combinations(explorer.table.required, &guide, size);
        sets.retain(|&set| !holds_root(explorer, set));
        try_sets(explorer, &mut sets, goal).await?;
    }
    Ok(())
}

async fn ranked_patches(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<Vec<u8>> {
    match explorer.job.settings().guide {
        Some(_) => guide::by_heatmap(explorer).await,
        None => guide::by_leaving_out(explorer).await,
    }
}

/// Scores the sets and shrinks the sufficient ones to roots. Leaves those that might still grow into
/// another root, likeliest first.
async fn try_sets(
    explorer: &mut Explorer<'_, '_, impl Evaluator>,
    sets: &mut Vec<PatchSet>,
    goal: usize,
) -> Result<()> {
    sets.truncate(explorer.passes_left());
    explorer.score(sets.iter().copied()).await?;
    explorer.settle().await?;
    explorer.table.rank(sets);
    for &set in sets.iter() {
        let wanted = explorer.roots.is_empty() || goes_on(explorer, goal);
        if wanted && explorer.table.is_sufficient(set) && !holds_root(explorer, set) {
            explorer.add_root(set).await?;
        }
    }
    sets.retain(|&set| !holds_root(explorer, set));
    Ok(())
}

fn holds_root(explorer: &Explorer<'_, '_, impl Evaluator>, set: PatchSet) -> bool {
    explorer.roots.iter().any(|root| root.is_subset(set))
}

fn goes_on(explorer: &Explorer<'_, '_, impl Evaluator>, goal: usize) -> bool {
    explorer.roots.len() < goal && explorer.passes_left() > 0
}
