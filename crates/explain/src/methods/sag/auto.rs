//! Keyhole's own search: shrinks what is left once the known roots are hidden.

use super::diversity::SHOWN_ROOTS;
use super::explorer::Explorer;
use crate::Result;
use crate::probe::Evaluator;

pub(super) async fn auto(explorer: &mut Explorer<'_, '_, impl Evaluator>) -> Result<()> {
    explorer.expected_passes = 600;
    for _ in 0..SHOWN_ROOTS {
        let table = &explorer.table;
        let mut set = explorer.roots.iter().fold(table.allowed, |set, &root| set - root);
        set = set | table.required;
        explorer.score([set]).await?;
        while explorer.table.is_sufficient(set) && explorer.passes_left() > 0 {
            let mut children: Vec<_> = explorer.table.children(set).collect();
            explorer.score(children.iter().copied()).await?;
            explorer.table.rank(&mut children);
            let smaller = children.iter().scan(set, |rest, &child| {
                *rest = *rest & child;
                Some(*rest)
            });
            explorer.score(smaller).await?;
            match explorer.table.sufficient_part(set) {
                Some(part) => set = part,
                None => break,
            }
        }
        if explorer.table.is_sufficient(set) {
            explorer.add_root(set).await?;
        }
    }
    Ok(())
}
