//! Budgets, and taking a graph further.

use futures::executor::block_on;
use keyhole_explain::probe::PatchSet;
use keyhole_explain::report::{Explanation, StatementKind};
use keyhole_explain::{Error, Refinement, Result, Search, Settings};

use crate::fakes::{Fake, input_of, pattern, sag, statements};
use crate::sag::{SEARCHES, assert_sound, moody, roots};

/// In a new session, as after reopening a saved file.
pub fn refine(
    fake: &Fake,
    explanation: &Explanation,
    refinement: Refinement,
) -> Result<Explanation> {
    block_on(fake.session().refine(explanation, &refinement, |_| {}))
}

#[test]
fn a_budget_in_passes_is_kept_but_for_finishing_a_root() {
    for search in [Search::Auto, Search::Beam] {
        for budget in [120, 200, 400] {
            let explanation =
                moody(7, 1).explain(&Settings { passes: Some(budget), ..sag(search) });
            assert_sound(&explanation);
            assert!(search == Search::Beam || !roots(&explanation).is_empty());
            assert!(explanation.passes <= budget + 25, "{search:?}: {}", explanation.passes);
        }
    }
}

#[test]
fn a_budget_too_small_for_a_root_says_so() {
    for search in SEARCHES {
        let explanation = moody(7, 1).explain(&Settings { passes: Some(10), ..sag(search) });
        assert_eq!(
            (explanation.passes, statements(&explanation)),
            (10, vec![StatementKind::NoRoot])
        );
    }
}

#[test]
fn auto_spends_a_budget_larger_than_it_would_choose() {
    let own_choice = moody(7, 1).explain(&sag(Search::Auto)).passes;
    let explanation = moody(7, 1).explain(&Settings { passes: Some(2000), ..sag(Search::Auto) });
    assert_sound(&explanation);
    assert!(own_choice < 1000 && explanation.passes > 1900, "{}", explanation.passes);
}

#[test]
fn a_budget_in_seconds_that_has_run_out_starts_no_search() {
    let explanation = moody(7, 1).explain(&Settings { seconds: Some(1e-9), ..sag(Search::Auto) });
    assert_eq!((explanation.passes, roots(&explanation)), (2, vec![]));
}

#[test]
fn searching_further_finds_more_and_scores_nothing_twice() {
    let terms = [vec![3, 4], vec![20, 21, 22], vec![40, 41, 47]];
    for search in [Search::Auto, Search::Beam] {
        let fake = Fake::dnf(7, &terms, true);
        let brief = fake.explain(&Settings { passes: Some(60), ..sag(search) });
        assert!(roots(&brief).len() < 3);

        let further = Refinement::SearchFurther { passes: None, seconds: None };
        let longer = refine(&fake, &brief, further).unwrap();
        assert_sound(&longer);
        assert_eq!(roots(&longer), terms);
        assert!(longer.sag.unwrap().scores.starts_with(&brief.sag.unwrap().scores));
        // The new session classifies the whole image again, and repeats nothing else.
        assert_eq!(fake.calls.borrow().concat().len(), longer.passes + 1);
    }
}

#[test]
fn expanding_a_node_shows_all_its_children() {
    let fake = Fake::dnf(7, &[(10..20).collect()], true);
    let first = fake.explain(&sag(Search::Auto));
    let before = &first.sag.as_ref().unwrap().nodes;
    let index = before.iter().rposition(|node| node.more).unwrap();
    let patches = before[index].patches.clone();

    let expanded = refine(&fake, &first, Refinement::Expand { patches: patches.clone() }).unwrap();
    assert_sound(&expanded);
    let sag = expanded.sag.unwrap();
    assert!(sag.nodes.iter().zip(before).all(|(new, old)| new.patches == old.patches));
    assert_eq!(sag.edges.iter().filter(|edge| edge.from == index).count(), patches.len());

    let stranger = refine(&fake, &first, Refinement::Expand { patches: vec![0] });
    assert!(matches!(stranger, Err(Error::Settings(_))));
}

#[test]
fn a_click_on_a_sufficient_part_of_a_root_replaces_it() {
    // Five patches suffice, and so do two of them when nothing else shows.
    let (large, secret) = (PatchSet::new(7, [1, 2, 3, 4, 5]), PatchSet::new(7, [2, 4]));
    let fake = Fake::of_patches(7, move |set| match large.is_subset(set) || set == secret {
        true => 0.9,
        false => 0.01,
    });
    let first = fake.explain(&Settings { forbid: vec![0], passes: Some(60), ..sag(Search::Auto) });
    assert_eq!(roots(&first), [[1, 2, 3, 4, 5]]);

    let clicked = refine(&fake, &first, Refinement::Score { patches: vec![4, 2] }).unwrap();
    assert_sound(&clicked);
    assert_eq!(roots(&clicked), [[2, 4]]);
}

#[test]
fn the_graph_replaces_a_root_when_it_meets_a_sufficient_part() {
    let (large, secret) = (PatchSet::new(7, [1, 2, 3, 4]), PatchSet::new(7, [2, 4]));
    let fake = Fake::of_patches(7, move |set| match (set & large).len() {
        _ if set == secret => 0.9,
        present => [0.01, 0.01, 0.01, 0.5, 0.9][present],
    });
    let explanation = fake.explain(&sag(Search::Beam));
    assert_sound(&explanation);
    assert_eq!(roots(&explanation), [[2, 4]]);
}

#[test]
fn only_a_graph_of_this_image_and_model_can_be_refined() {
    let click = || Refinement::Score { patches: vec![1] };
    let (fake, mut other) = (moody(7, 0), moody(7, 0));
    other.input = input_of(pattern(36, 44));
    let graph = fake.explain(&sag(Search::Auto));
    assert!(matches!(refine(&other, &graph, click()), Err(Error::Saved(_))));
    let namesake = Fake::of_patches(7, |_| 0.6);
    assert!(matches!(refine(&namesake, &graph, click()), Err(Error::Saved(_))));
    let map = fake.explain(&Settings::default());
    assert!(matches!(refine(&fake, &map, click()), Err(Error::Saved(_))));
}
