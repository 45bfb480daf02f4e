//! The searches, and the graph that is first shown.

use futures::executor::block_on;
use keyhole_explain::probe::PatchSet;
use keyhole_explain::report::{Explanation, StatementKind};
use keyhole_explain::{Error, Search, Settings};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::fakes::{Fake, sag, seeded, statements};

pub const SEARCHES: [Search; 3] = [Search::Auto, Search::Beam, Search::Combinatorial];

pub fn roots(explanation: &Explanation) -> Vec<Vec<u8>> {
    let roots = &explanation.sag.as_ref().unwrap().roots;
    let mut roots: Vec<_> = roots.iter().map(|root| root.patches.clone()).collect();
    roots.sort();
    roots
}

/// Checks all that a graph promises, against the scores that it holds.
pub fn assert_sound(explanation: &Explanation) {
    assert_eq!(Explanation::from_json(&explanation.to_json()).as_ref(), Ok(explanation));
    let sag = explanation.sag.as_ref().unwrap();
    let set = |patches: &[u8]| PatchSet::new(sag.grid, patches.iter().copied());
    let score =
        |wanted| sag.scores.iter().find(|it| set(&it.patches) == wanted).unwrap().probability;
    let (whole, required) = (sag.whole, set(&explanation.settings.require));
    assert_eq!(score(PatchSet::full(sag.grid)), whole);
    assert!(explanation.passes == sag.scores.len() || explanation.settings.flip);

    for root in sag.roots.iter().map(|root| set(&root.patches)) {
        assert!(!root.is_empty() && score(root) >= 0.9 * whole);
        assert!((root - required).iter().all(|patch| score(root.without(patch)) < 0.9 * whole));
        for part in sag.scores.iter().filter(|it| it.probability >= 0.9 * whole) {
            let part = set(&part.patches);
            assert!(part == root || !part.is_subset(root) || !required.is_subset(part));
        }
    }
    for (index, node) in sag.nodes.iter().enumerate() {
        assert_eq!(node.probability, score(set(&node.patches)));
        assert_eq!(sag.nodes.iter().position(|other| other.patches == node.patches), Some(index));
        assert_eq!(node.root, sag.edges.iter().all(|edge| edge.to != index));
        let shown = sag.edges.iter().filter(|edge| edge.from == index).count();
        let children = if node.patches.len() > 1 { node.patches.len() - required.len() } else { 0 };
        match node.probability >= 0.4 * whole || sag.expanded.contains(&node.patches) {
            true => assert_eq!(node.more, shown < children),
            false => assert!(shown == 0 && !node.more),
        }
    }
}

/// Not monotone: patches help and harm, alone and in pairs.
pub fn moody(grid: u8, seed: u32) -> Fake {
    Fake::of_patches(grid, move |set| moody_probability(grid, seed, set))
}

pub fn moody_probability(grid: u8, seed: u32, set: PatchSet) -> f32 {
    let noise = |key: u32| ((key + seed) as f32 * 12.9898).sin();
    let pairs = set.iter().zip(set.iter().skip(1));
    let evidence = set.iter().map(|patch| 0.5 + noise(patch.into())).sum::<f32>()
        + pairs.map(|(a, b)| noise(256 * u32::from(a) + u32::from(b))).sum::<f32>();
    0.01 + 0.9 / (1.0 + (f32::from(grid) - evidence).exp())
}

#[test]
fn a_small_root_gets_its_whole_graph() {
    for search in SEARCHES {
        let explanation = Fake::dnf(7, &[vec![10, 17, 40]], true).explain(&sag(search));
        assert_sound(&explanation);
        assert_eq!(statements(&explanation), [StatementKind::OneExplanation]);
        let sag = explanation.sag.unwrap();
        let sizes: Vec<_> = sag.nodes.iter().map(|node| node.patches.len()).collect();
        assert_eq!((sizes, sag.edges.len()), (vec![3, 2, 2, 2, 1, 1, 1], 9));
    }
}

#[test]
fn the_roots_shown_are_the_smallest_and_those_that_differ_most() {
    let terms = [vec![0, 1, 2], vec![0, 1, 3, 4], vec![2, 3, 5, 6], vec![1, 4, 5, 7, 8]];
    let explanation =
        Fake::dnf(3, &terms, true).explain(&Settings { grid: 3, ..sag(Search::Combinatorial) });
    assert_eq!(roots(&explanation).len(), 4);
    let sag = explanation.sag.unwrap();
    let shown: Vec<_> =
        sag.nodes.iter().filter(|node| node.root).map(|node| &node.patches).collect();
    assert_eq!((shown, sag.diverse_roots), (vec![&terms[0], &terms[2], &terms[3]], 3));
}

#[test]
fn an_image_that_needs_most_patches_says_so_and_stays_readable() {
    let term: Vec<u8> = (0..49).filter(|patch| patch % 5 != 0).collect();
    for search in [Search::Auto, Search::Beam] {
        let explanation = Fake::dnf(7, std::slice::from_ref(&term), true).explain(&sag(search));
        assert_sound(&explanation);
        assert_eq!(roots(&explanation), std::slice::from_ref(&term));
        assert_eq!(
            statements(&explanation),
            [StatementKind::MostPatches, StatementKind::OneExplanation]
        );
        let nodes = explanation.sag.unwrap().nodes;
        assert!(nodes.len() <= 30 && nodes[0].more);
    }
}

#[test]
fn a_sufficient_hidden_image_is_said_instead_of_a_graph() {
    for search in SEARCHES {
        let explanation = Fake::of_patches(7, |_| 0.8).explain(&sag(search));
        assert_eq!(statements(&explanation), [StatementKind::HiddenSuffices]);
        assert_eq!((explanation.passes, explanation.sag.unwrap().nodes), (2, vec![]));
    }
}

#[test]
fn patches_can_be_required_and_forbidden() {
    let fake = Fake::dnf(7, &[vec![8, 9], vec![30, 31, 38]], true);
    for search in [Search::Auto, Search::Beam] {
        for (require, forbid, expected) in [
            (vec![], vec![9], vec![vec![30, 31, 38]]),
            (vec![0, 31], vec![], vec![vec![0, 8, 9, 31], vec![0, 30, 31, 38]]),
            (vec![7, 8, 9], vec![30], vec![vec![7, 8, 9]]),
            (vec![], vec![8, 38], vec![]),
            (vec![], (0..49).collect(), vec![]),
        ] {
            let explanation = fake.explain(&Settings { require, forbid, ..sag(search) });
            assert_sound(&explanation);
            assert_eq!(roots(&explanation), expected);
            assert_eq!(statements(&explanation) == [StatementKind::NoRoot], expected.is_empty());
        }
    }
}

#[test]
fn a_root_is_found_even_where_all_that_is_allowed_falls_short() {
    // Without patch 24, the bottom row is evidence for another class.
    let (subject, rival) = (PatchSet::new(7, [16, 17, 18]), PatchSet::new(7, 42..49));
    let fake = Fake::of_patches(7, move |set| match set.contains(24) {
        true => 0.9,
        false => 0.01 + 0.3 * (set & subject).len() as f32 / (1 + (set & rival).len()) as f32,
    });
    assert_eq!(
        roots(&fake.explain(&Settings { forbid: vec![24], ..sag(Search::Auto) })),
        [[16, 17, 18]]
    );
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let usual = || sag(Search::Auto);
    for settings in [
        Settings { grid: 1, ..usual() },
        Settings { grid: 17, ..usual() },
        Settings { require: vec![49], ..usual() },
        Settings { require: vec![3], forbid: vec![3], ..usual() },
        Settings { passes: Some(0), ..usual() },
        Settings { seconds: Some(f32::NAN), ..usual() },
    ] {
        assert!(matches!(moody(7, 0).try_explain(&settings), Err(Error::Settings(_))));
    }
}

#[test]
fn every_grid_size_works() {
    for grid in [2, 3, 10, 16] {
        let term = vec![1, (u16::from(grid).pow(2) - 1) as u8];
        let terms = [term];
        let explanation =
            Fake::dnf(grid, &terms, true).explain(&Settings { grid, ..sag(Search::Auto) });
        assert_eq!(roots(&explanation), terms);
    }
}

#[test]
fn the_batch_size_changes_nothing() {
    for search in SEARCHES {
        let results = [1, 2, 3, 128].map(|batch_size| {
            let mut fake = moody(7, 3);
            fake.batch_size = batch_size;
            fake.explain(&sag(search))
        });
        assert!(results.iter().all(|result| *result == results[0]));
    }
}

#[test]
fn each_root_is_reported_as_soon_as_it_is_found() {
    let mut snapshots = Vec::new();
    let session = moody(7, 5).session();
    let watch = |progress: keyhole_explain::Progress| snapshots.push(progress.explanation);
    let last = block_on(session.explain(&sag(Search::Auto), watch)).unwrap();
    snapshots.iter().for_each(assert_sound);
    let first = snapshots.iter().find(|snapshot| !roots(snapshot).is_empty()).unwrap();
    assert_eq!(Some(first.passes), last.sag.unwrap().first_root_passes);
    assert!(first.passes < last.passes);
}

fn terms() -> impl Strategy<Value = Vec<Vec<u8>>> {
    prop::collection::vec(subsequence((0..49).collect::<Vec<u8>>(), 1..=5), 1..=5)
}

fn disjoint_terms() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let patches = Just((0..49).collect::<Vec<u8>>()).prop_shuffle();
    (patches, prop::collection::vec(1..=6usize, 1..=3)).prop_map(|(mut patches, sizes)| {
        let mut terms: Vec<Vec<u8>> =
            sizes.iter().map(|&size| patches.drain(..size).collect()).collect();
        terms.iter_mut().for_each(|term| term.sort());
        terms.sort();
        terms
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_root_of_a_monotone_dnf_is_a_term(terms in terms(), partial_credit: bool, search in select(&SEARCHES[..])) {
        let roots = roots(&Fake::dnf(7, &terms, partial_credit).explain(&sag(search)));
        prop_assert!(roots.iter().all(|root| terms.contains(root)));
        prop_assert!(!roots.is_empty() || search == Search::Combinatorial);
    }

    #[test]
    fn up_to_three_disjoint_terms_are_all_found(terms in disjoint_terms(), search in select(&SEARCHES[..2])) {
        prop_assert_eq!(roots(&Fake::dnf(7, &terms, true).explain(&sag(search))), terms);
    }

    #[test]
    fn the_graph_is_sound_on_a_model_that_is_not_monotone(grid in 3..=6u8, seed in 0..1000u32, search in select(&SEARCHES[..])) {
        let fake = moody(grid, seed);
        let class = Some(keyhole_explain::Class::Index(0));
        let explanation = fake.explain(&Settings { grid, class, ..sag(search) });
        assert_sound(&explanation);
        prop_assert_eq!(explanation.passes, fake.distinct_passes());
    }
}
