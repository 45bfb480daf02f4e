//! The two searches of Shitole et al., guided by leaving out one patch at a time.

use std::collections::HashSet;

use super::explorer::Explorer;
use crate::Result;
use crate::probe::{Evaluator, PatchSet};

/// The paper's w, q and m.
const BEAM_WIDTH: usize = 3;
const SUCCESSORS: usize = 15;
const COMBINED_PATCHES: usize = 10;
/// A search ends with this many new roots, as the authors' program does.
const ROOTS: usize = 11;
/// About what either search takes on a photo.
const TYPICAL_PASSES: usize = 1500;

/// Grows the likeliest few sets by one patch a round.
pub(super) async fn beam(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<()> {
    let goal = explorer.roots.len() + ROOTS;
    let guide = guide(explorer).await?;
    let mut beam = vec![explorer.table.required];
    let mut successors = BEAM_WIDTH;
    while !beam.is_empty() && goes_on(explorer, goal) {
        let mut seen = HashSet::new();
        let extend = |&state: &PatchSet| {
            let unused = guide.iter().filter(move |&&patch| !state.contains(patch));
            let larger = unused.map(move |&patch| state.with(patch));
            larger.filter(|&set| !holds_root(explorer, set)).take(successors)
        };
        beam = beam.iter().flat_map(extend).filter(|&set| seen.insert(set)).collect();
        try_sets(explorer, &mut beam, goal).await?;
        beam.truncate(BEAM_WIDTH);
        successors = SUCCESSORS;
    }
    Ok(())
}

/// Tries every combination of the most important patches, the smallest first.
pub(super) async fn combinatorial(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<()> {
    let goal = explorer.roots.len() + ROOTS;
    let mut guide = guide(explorer).await?;
    guide.truncate(COMBINED_PATCHES);
    let required = explorer.table.required;
    let combination = |choice: u32| {
        let chosen = guide.iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1);
        chosen.fold(required, |set, (_, &patch)| set.with(patch))
    };
    for size in 1..=guide.len() as u32 {
        if !goes_on(explorer, goal) {
            break;
        }
        let choices = (0..1u32 << guide.len()).filter(|choice| choice.count_ones() == size);
        let mut sets = choices.map(combination).filter(|&set| !holds_root(explorer, set)).collect();
        try_sets(explorer, &mut sets, goal).await?;
    }
    Ok(())
}

/// The free patches, by how far the probability falls when each alone is hidden.
async fn guide(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<Vec<u8>> {
    explorer.expected_passes = TYPICAL_PASSES;
    let all = explorer.table.allowed;
    explorer.score(explorer.table.children(all).take(explorer.passes_left())).await?;
    let left = |patch: u8| explorer.table.probability(all.without(patch));
    let mut patches: Vec<_> = explorer.table.free().iter().collect();
    patches.sort_by(|&a, &b| left(a).total_cmp(&left(b)));
    Ok(patches)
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
