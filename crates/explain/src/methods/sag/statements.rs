//! What a reader must know of a graph.

use super::diversity;
use super::table::Table;
use crate::probe::PatchSet;
use crate::report::{Statement, StatementKind};

pub(super) fn of_roots(table: &Table, shown: &[PatchSet]) -> Vec<Statement> {
    let patches = PatchSet::full(table.allowed.grid).len();
    let Some(smallest) = shown.first().map(|root| root.len()) else {
        return vec![why_no_root(table, patches)];
    };
    let mut statements = Vec::new();
    if 2 * smallest > patches {
        statements.push(StatementKind::MostPatches.saying(format!(
            "The model needs most of this image: the smallest sufficient set found has {smallest} \
             of the {patches} patches."
        )));
    }
    if diversity::count(table, shown) == 1 {
        statements.push(StatementKind::OneExplanation.saying(match shown.len() {
            1 => "Only one explanation was found.",
            _ => "Only one explanation was found: these roots overlap, and are variations of it.",
        }));
    }
    statements
}

fn why_no_root(table: &Table, patches: usize) -> Statement {
    if table.hidden_suffices() {
        return StatementKind::HiddenSuffices.saying(
            "The fully hidden image already keeps 90% of this class's probability, so no patch is \
             needed for it and there is no graph.",
        );
    }
    let without = if table.allowed.len() < patches { " without the forbidden patches" } else { "" };
    StatementKind::NoRoot
        .saying(format!("No explanation was found{without} in {} passes.", table.sets().len()))
}
