//! What all searches share: scoring sets once each, shrinking them to roots, and reporting.

use std::collections::HashSet;

use futures::TryStreamExt;

use super::budget::Budget;
use super::diversity;
use super::graph::Graph;
use super::table::Table;
use crate::Result;
use crate::methods::job::{Findings, Job};
use crate::probe::{Evaluator, Mask, PatchSet, Readout};
use crate::report::{Sag, Statement, StatementKind};

/// How many ways of dropping several patches at once each step of shrinking tries.
const CHAIN: usize = 8;

pub(super) struct Explorer<'j, 'a, E> {
    pub job: &'j mut Job<'a, E>,
    pub table: Table,
    /// Smallest first.
    pub roots: Vec<PatchSet>,
    pub expanded: Vec<PatchSet>,
    pub budget: Budget,
    /// The search's own guess at its passes, for progress reports when the budget is open.
    pub expected_passes: usize,
    first_root_passes: Option<usize>,
    earlier_passes: usize,
}

impl<'j, 'a, E: Evaluator> Explorer<'j, 'a, E> {
    /// Starts afresh, or from an earlier graph.
    pub fn new(job: &'j mut Job<'a, E>, earlier: Option<&Sag>, budget: Budget) -> Result<Self> {
        let settings = job.settings();
        let set = |patches: &[u8]| settings.patch_set(patches);
        let whole = job.blank.target.probability;
        let mut table = Table::new(set(&settings.require)?, set(&settings.forbid)?, whole);
        let (mut roots, mut expanded) = (Vec::new(), Vec::new());
        if let Some(sag) = earlier {
            for scored in &sag.scores {
                table.insert(set(&scored.patches)?, scored.probability);
            }
            roots = sag.roots.iter().map(|root| set(&root.patches)).collect::<Result<_>>()?;
            expanded = sag.expanded.iter().map(|patches| set(patches)).collect::<Result<_>>()?;
        }
        let first_root_passes = earlier.and_then(|sag| sag.first_root_passes);
        let earlier_passes = earlier.map_or(0, |_| table.sets().len());
        Ok(Self {
            job,
            table,
            roots,
            expanded,
            budget,
            expected_passes: 0,
            first_root_passes,
            earlier_passes,
        })
    }

    /// Passes spent in this job.
    pub fn done(&self) -> usize {
        self.table.sets().len() - self.earlier_passes
    }

    pub fn passes_left(&self) -> usize {
        self.budget.left(self.done())
    }

    /// Scores, in one round, those of these sets that are new.
    pub async fn score(&mut self, sets: impl IntoIterator<Item = PatchSet>) -> Result<()> {
        let mut seen = HashSet::new();
        let new: Vec<_> =
            sets.into_iter().filter(|&set| !self.table.knows(set) && seen.insert(set)).collect();
        let probes: Vec<_> = new.iter().map(|&set| self.job.probe(Mask::Patches(set))).collect();
        let mut unanswered = new.into_iter();
        let mut batches = self.job.memory.batches(&probes, Readout::Logits);
        while let Some(batch) = batches.try_next().await? {
            for (answer, set) in batch.iter().zip(&mut unanswered) {
                self.table.insert(set, answer[self.job.blank.target.index].exp());
            }
            if self.job.report_is_due() && self.undermined_root().is_none() {
                self.report();
            }
        }
        Ok(())
    }

    /// Shrinks a sufficient set to a root and records it. Only the first root may overrun a budget
    /// of passes, and only if it is begun within it.
    pub async fn add_root(&mut self, set: PatchSet) -> Result<()> {
        let known = self.roots.clone();
        self.shrink(set, known.is_empty() && self.budget.affords(self.done() + 1)).await?;
        self.settle().await?;
        if self.roots != known {
            self.report();
        }
        Ok(())
    }

    /// Replaces each root that has turned out to have a sufficient part.
    pub async fn settle(&mut self) -> Result<()> {
        while let Some(root) = self.undermined_root() {
            self.shrink(root, true).await?;
            self.roots.retain(|&other| other != root);
        }
        Ok(())
    }

    fn undermined_root(&self) -> Option<PatchSet> {
        self.roots.iter().copied().find(|&root| self.table.sufficient_part(root).is_some())
    }

    /// Drops patches until none can go. Those that can go alone are also tried several at a time,
    /// the least missed first, which spares a large set most of its rounds.
    async fn shrink(&mut self, mut set: PatchSet, may_overrun: bool) -> Result<()> {
        loop {
            set = self.table.sufficient_part(set).unwrap_or(set);
            let mut children: Vec<_> = self.table.children(set).collect();
            let unknown = children.iter().filter(|&&child| !self.table.knows(child)).count();
            if !may_overrun && !self.budget.affords(self.done() + unknown) {
                return Ok(());
            }
            self.score(children.iter().copied()).await?;
            children.retain(|&child| self.table.is_sufficient(child));
            self.table.rank(&mut children);
            let counts = (1..=children.len()).rev().step_by(children.len() / CHAIN + 1);
            let common = |count| children[..count].iter().fold(set, |rest, &child| rest & child);
            self.score(counts.map(common)).await?;
            if self.table.sufficient_part(set).is_none() {
                break;
            }
        }
        if !self.roots.contains(&set) {
            self.roots.push(set);
            self.roots.sort_by(|&a, &b| self.table.smaller_then_likelier(a, b));
            self.first_root_passes.get_or_insert(self.table.sets().len());
        }
        Ok(())
    }

    /// Scores what the graph needs. That can undermine a root, and so change the graph.
    pub async fn finish(mut self) -> Result<Findings> {
        loop {
            self.settle().await?;
            let shown = diversity::shown(&self.table, &self.roots);
            let missing = Graph::new(&self.table, &shown, &self.expanded).missing;
            if missing.is_empty() {
                let mut findings = self.findings();
                findings.statements = self.statements(&shown);
                return Ok(findings);
            }
            self.score(missing).await?;
        }
    }

    fn report(&mut self) {
        let done = self.done();
        let total = self.budget.expected(done).unwrap_or(self.expected_passes);
        self.job.report(done, total.max(done + 1), self.findings());
    }

    fn findings(&self) -> Findings {
        let shown = diversity::shown(&self.table, &self.roots);
        let graph = Graph::new(&self.table, &shown, &self.expanded);
        let scored = |sets: &[PatchSet]| sets.iter().map(|&set| self.table.scored(set)).collect();
        let sag = Sag {
            grid: self.table.allowed.grid,
            nodes: graph.nodes(),
            edges: graph.edges(),
            roots: scored(&self.roots),
            diverse_roots: diversity::count(&self.table, &shown),
            first_root_passes: self.first_root_passes,
            expanded: self.expanded.iter().map(|set| set.iter().collect()).collect(),
            scores: scored(self.table.sets()),
        };
        Findings { passes: self.table.sets().len(), sag: Some(sag), ..Findings::default() }
    }

    fn statements(&self, shown: &[PatchSet]) -> Vec<Statement> {
        let patches = PatchSet::full(self.table.allowed.grid).len();
        let Some(smallest) = shown.first().map(|root| root.len()) else {
            return vec![self.why_no_root(patches)];
        };
        let mut statements = Vec::new();
        if 2 * smallest > patches {
            statements.push(StatementKind::MostPatches.saying(format!(
                "The model needs most of this image: the smallest sufficient set found has \
                 {smallest} of the {patches} patches."
            )));
        }
        if diversity::count(&self.table, shown) == 1 {
            statements.push(StatementKind::OneExplanation.saying(match shown.len() {
                1 => "Only one explanation was found.",
                _ => {
                    "Only one explanation was found: these roots overlap, and are variations of it."
                }
            }));
        }
        statements
    }

    fn why_no_root(&self, patches: usize) -> Statement {
        if self.table.hidden_suffices() {
            return StatementKind::HiddenSuffices.saying(
                "The fully hidden image already keeps 90% of this class's probability, so no patch \
                 is needed for it and there is no graph.",
            );
        }
        let without =
            if self.table.allowed.len() < patches { " without the forbidden patches" } else { "" };
        StatementKind::NoRoot.saying(format!(
            "No explanation was found{without} in {} passes.",
            self.table.sets().len()
        ))
    }
}
