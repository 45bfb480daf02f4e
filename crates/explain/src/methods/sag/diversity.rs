//! Which of the roots to show.

use super::table::Table;
use crate::probe::PatchSet;

pub(super) const SHOWN_ROOTS: usize = 3;
/// Two roots are different explanations when they share at most this many patches.
pub(super) const MAX_OVERLAP: usize = 1;

/// The paper's greedy rule: start with the smallest, then add the root whose largest overlap with
/// those chosen is least. Overlaps up to [`MAX_OVERLAP`] count as equal, and the smaller root wins,
/// so that a huge disjoint root does not displace a small one. `roots` are smallest first.
pub(super) fn shown(table: &Table, roots: &[PatchSet]) -> Vec<PatchSet> {
    let mut chosen: Vec<PatchSet> = Vec::new();
    while chosen.len() < SHOWN_ROOTS {
        let overlap = |&&root: &&PatchSet| {
            chosen.iter().map(|&other| table.overlap(root, other)).fold(MAX_OVERLAP, usize::max)
        };
        match roots.iter().filter(|root| !chosen.contains(root)).min_by_key(overlap) {
            Some(&root) => chosen.push(root),
            None => break,
        }
    }
    chosen.sort_by(|&a, &b| table.smaller_then_likelier(a, b));
    chosen
}

/// The size of the largest group of these few roots in which all are different explanations.
pub(super) fn count(table: &Table, roots: &[PatchSet]) -> usize {
    let Some((&first, rest)) = roots.split_first() else { return 0 };
    let apart: Vec<_> =
        rest.iter().copied().filter(|&root| table.overlap(first, root) <= MAX_OVERLAP).collect();
    count(table, rest).max(1 + count(table, &apart))
}
