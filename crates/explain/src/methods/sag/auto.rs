//! Keyhole's own search. It looks for the smallest root, then for the smallest that keeps apart from
//! that one, then for a third. Each round scores the sets that a surrogate expects to do best.
//!
//! docs/sag-search.md describes it, and the measurements that chose its constants.

use super::diversity::SHOWN_ROOTS;
use super::explorer::{Aim, Explorer};
use super::guide;
use super::proposer::Proposer;
use super::pursuit::Pursuit;
use super::table::Table;
use crate::Result;
use crate::probe::{Evaluator, PatchSet};

/// The first round: this many random blobs, each of this share of the free patches.
const OPENING_SETS: usize = 24;
const OPENING_SHARE: f32 = 0.4;
/// The first root is shrunk from the best set so far, at the latest after this many passes.
const FIRST_ROOT_PASSES: usize = 90;

pub(super) async fn auto(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<()> {
    let mut proposer = Proposer::new(&explorer.table, explorer.job.settings().seed);
    let is_fresh = explorer.table.sets().len() < OPENING_SETS;
    if is_fresh {
        let guide = guide::by_heatmap(explorer).await?;
        let opening = opening(&explorer.table, &mut proposer, &guide);
        explorer.score(opening.into_iter().take(explorer.passes_left())).await?;
    }
    // A budget is spent in full, on ever more patient laps.
    for effort in if is_fresh { 1.. } else { 2.. } {
        let before = explorer.done();
        lap(explorer, &mut proposer, effort).await?;
        let (is_open, was_idle) = (explorer.budget.is_open(), explorer.done() == before);
        explorer.aim.exhausted = was_idle && !is_open && explorer.has_passes_to_spare();
        if is_open || was_idle {
            break;
        }
    }
    Ok(())
}

/// The first round: ever more of the guide's patches, if there is one, then blobs, and then all.
pub(super) fn opening(table: &Table, proposer: &mut Proposer, guide: &[u8]) -> Vec<PatchSet> {
    let counts = std::iter::successors(Some(1), |count: &usize| Some(count + count.div_ceil(3)));
    let guided = counts.take_while(|&count| count < guide.len()).map(|count| {
        table.required | PatchSet::new(table.allowed.grid, guide[..count].iter().copied())
    });
    let size = (OPENING_SHARE * table.free().len() as f32).round() as usize;
    let blobs = (0..OPENING_SETS).map(|_| proposer.blob(table, size));
    guided.chain(blobs).chain([table.allowed]).collect()
}

/// Pursues each of the roots to show. If a later one turns out the smallest, the others must keep
/// apart from it instead.
async fn lap(
    explorer: &mut Explorer<'_, '_, impl Evaluator>,
    proposer: &mut Proposer,
    effort: usize,
) -> Result<()> {
    let mut roots = Vec::new();
    while roots.len() < SHOWN_ROOTS {
        let pursuit = Pursuit::new(&explorer.table, &roots, effort);
        let Some(root) = pursue(explorer, proposer, pursuit).await? else { break };
        if roots.first().is_some_and(|smallest| root.len() < smallest.len()) {
            roots.clear();
        }
        roots.push(root);
    }
    Ok(())
}

/// Runs a pursuit's rounds, and shrinks the best set that it found to a root.
pub(super) async fn pursue(
    explorer: &mut Explorer<'_, '_, impl Evaluator, impl Aim>,
    proposer: &mut Proposer,
    mut pursuit: Pursuit,
) -> Result<Option<PatchSet>> {
    while pursuit.goes_on() {
        // Checking that a set is minimal takes a pass per patch, so that many are kept in hand.
        let unchecked = pursuit.best(&explorer.table).filter(|set| !explorer.roots.contains(set));
        let spare = explorer.passes_left().saturating_sub(unchecked.map_or(0, PatchSet::len));
        if spare == 0 {
            break;
        }
        let round = pursuit.round(&explorer.table, proposer);
        explorer.score(round.into_iter().take(spare)).await?;
        explorer.settle().await?;
        if explorer.roots.is_empty()
            && (pursuit.has_slowed() || explorer.done() >= FIRST_ROOT_PASSES)
            && let Some(set) = pursuit.best(&explorer.table)
        {
            explorer.add_root(set).await?;
        }
        pursuit.review(&explorer.table);
    }
    if pursuit.best(&explorer.table).is_none() && explorer.passes_left() > 0 {
        explorer.score([pursuit.rest(&explorer.table)]).await?;
    }
    let Some(set) = pursuit.best(&explorer.table) else { return Ok(None) };
    // With no budget left, shrinking most of the image would overrun it by far.
    if explorer.passes_left() > 0 || 2 * explorer.table.size(set) <= explorer.table.free().len() {
        explorer.add_root(set).await?;
    }
    Ok(pursuit.best(&explorer.table).filter(|root| explorer.roots.contains(root)))
}
