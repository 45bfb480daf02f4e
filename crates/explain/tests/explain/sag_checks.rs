//! Guides, widths, baselines and contrasts, and what can be checked of a root.

use keyhole_explain::probe::{Baseline, Mask, PatchSet};
use keyhole_explain::report::{Explanation, Root, StatementKind};
use keyhole_explain::{Class, Error, Method, Minimality, Refinement, Search, Settings};
use proptest::prelude::*;
use proptest::sample::select;

use crate::fakes::{Fake, assert_close, input_of, pattern, sag, seeded, statements, toy_input};
use crate::sag::{SEARCHES, assert_sound, moody, roots};
use crate::sag_refine::refine;

const FURTHER: Refinement = Refinement::SearchFurther { passes: None, seconds: None };

fn smallest(explanation: &Explanation) -> &Root {
    &explanation.sag.as_ref().unwrap().roots[0]
}

/// The patches that a probe keeps, on the default grid.
pub fn kept(mask: &Mask) -> PatchSet {
    match mask {
        Mask::Patches(set) => *set,
        _ => PatchSet::full(7),
    }
}

#[test]
fn the_formula_has_a_term_for_each_root_shown() {
    let explanation = Fake::dnf(7, &[vec![17, 24], vec![3]], true).explain(&sag(Search::Auto));
    assert_eq!(explanation.sag.unwrap().formula, "(P3) ∨ (P17 ∧ P24)");
}

#[test]
fn the_full_check_finds_a_sufficient_part_that_no_child_gives_away() {
    let (large, secret) = (PatchSet::new(7, 1..7), PatchSet::new(7, [2, 4, 5]));
    let fake = Fake::of_patches(
        7,
        move |set| if large.is_subset(set) || set == secret { 0.9 } else { 0.01 },
    );
    let first = fake.explain(&sag(Search::Auto));
    assert_eq!(roots(&first), [[1, 2, 3, 4, 5, 6]]);
    assert_eq!(smallest(&first).minimality, Minimality::Children);

    let at_once = fake.explain(&Settings { minimality: Minimality::Full, ..sag(Search::Auto) });
    assert_eq!(
        smallest(&at_once),
        smallest(&refine(&fake, &first, Refinement::CheckMinimality).unwrap())
    );
    assert_sound(&at_once);
    assert_eq!(roots(&at_once), [[2, 4, 5]]);
    assert_eq!(smallest(&at_once).minimality, Minimality::Full);
}

#[test]
fn the_full_check_costs_what_it_said_up_to_its_limit() {
    for (size, minimality) in [(12, Minimality::Full), (13, Minimality::Children)] {
        let fake = Fake::dnf(7, &[(10..10 + size).collect()], true);
        let first = fake.explain(&sag(Search::Auto));
        let checked = refine(&fake, &first, Refinement::CheckMinimality).unwrap();
        assert_eq!(checked.passes - first.passes, smallest(&first).check_passes.unwrap_or(0));
        assert_eq!(
            (smallest(&checked).minimality, smallest(&checked).check_passes),
            (minimality, None)
        );
        assert_eq!(statements(&checked).contains(&StatementKind::RootTooLarge), size == 13);
    }
}

/// Patches 8 and 9 suffice on any baseline, and patch 40 on all but the mean colour.
fn fussy() -> Fake {
    Fake::new(toy_input(), |probe, _| {
        let set = kept(&probe.mask);
        let single = set.contains(40) && probe.baseline != Baseline::Mean;
        let pair = (set & PatchSet::new(7, [8, 9])).len();
        let p: f32 = [0.1, 0.4, 0.8][if single { 2 } else { pair }];
        vec![p.ln(), (1.0 - p).ln()]
    })
}

#[test]
fn each_baseline_has_its_own_roots() {
    for search in [Search::Auto, Search::Beam] {
        let on = |baseline| roots(&fussy().explain(&Settings { baseline, ..sag(search) }));
        assert!(
            on(Baseline::Black).contains(&vec![8, 9]) && on(Baseline::Black) == on(Baseline::Blur)
        );
        assert_eq!(on(Baseline::Mean), [[8, 9]]);
    }
}

#[test]
fn roots_are_checked_on_the_other_baselines_once() {
    let fake = fussy();
    let first = fake.explain(&sag(Search::Auto));
    assert!(smallest(&first).baselines.is_empty());
    let checked = refine(&fake, &first, Refinement::CheckBaselines).unwrap();
    assert_eq!(checked.passes, first.passes + 4);
    let verdicts = |root: &Root| root.baselines.iter().map(|it| (it.baseline, it.holds)).collect();
    let verdicts: Vec<Vec<_>> = checked.sag.as_ref().unwrap().roots.iter().map(verdicts).collect();
    let (mean, blur) = (Baseline::Mean, Baseline::Blur);
    assert_eq!(verdicts, [[(mean, false), (blur, true)], [(mean, true), (blur, true)]]);
    assert_close(&[smallest(&checked).baselines[0].probability], &[0.1], 1e-6);

    assert_eq!(refine(&fake, &checked, Refinement::CheckBaselines).unwrap(), checked);
    let at_once = fake.explain(&Settings { check_baselines: true, ..sag(Search::Auto) });
    assert_eq!((at_once.passes, at_once.sag), (checked.passes, checked.sag));
}

#[test]
fn a_contrast_needs_only_the_patches_that_tell_two_classes_apart() {
    // Patch 3 says “a cat of some kind”, and patch 30 says which.
    let fake = Fake::new(toy_input(), |probe, _| {
        let has = |patch| f32::from(kept(&probe.mask).contains(patch));
        vec![6.0 * has(3) + 2.0 * has(30), 6.0 * has(3), 3.0]
    });
    assert_eq!(roots(&fake.explain(&sag(Search::Auto))), [[3, 30]]);
    let contrast = fake.explain(&Settings { against: Some(Class::Index(1)), ..sag(Search::Auto) });
    assert_sound(&contrast);
    assert_eq!(roots(&contrast), [[30]]);
    assert_close(&[contrast.sag.unwrap().whole], &[1.0 / (1.0 + (-2.0_f32).exp())], 1e-6);
}

#[test]
fn a_wider_beam_starts_from_more_patches() {
    // Seven single patches suffice, so leaving one out tells nothing, and patches go in their order.
    let fake = Fake::dnf(7, &(0..7).map(|patch| vec![patch]).collect::<Vec<_>>(), false);
    for beam_width in [1, 3, 15] {
        let explanation = fake.explain(&Settings { beam_width, ..sag(Search::Beam) });
        let singles =
            explanation.sag.unwrap().scores.into_iter().filter(|it| it.patches.len() == 1);
        assert_eq!(singles.count(), beam_width);
    }
}

#[test]
fn a_heatmap_guides_a_search_where_leaving_out_one_patch_cannot() {
    // The model reads the brightest pixel of a corner that is larger than a patch.
    let input = input_of(pattern(56, 56));
    let fake = Fake::of_pixels(input, |pixels| {
        let corner = (40..56).flat_map(|y| &pixels[3 * (56 * y + 40)..3 * 56 * (y + 1)]);
        vec![corner.fold(-2.0, |top: f32, &value| top.max(value)).min(1.0), 0.0]
    });
    let unguided = Settings { window: Some(24), stride: Some(8), ..sag(Search::Combinatorial) };
    assert!(roots(&fake.explain(&unguided)).is_empty());

    for search in SEARCHES {
        fake.calls.take();
        let guided =
            fake.explain(&Settings { search, guide: Some(Method::Occlusion), ..unguided.clone() });
        assert_eq!(guided.passes, fake.distinct_passes());
        assert_eq!(guided.sag.as_ref().unwrap().guide[0], 48);
        assert!(roots(&guided).contains(&vec![48]), "{search:?}");

        fake.calls.take();
        refine(&fake, &guided, FURTHER).unwrap();
        assert!(fake.calls.take().concat().iter().all(|it| !matches!(it.mask, Mask::Window(_))));
    }
}

#[test]
fn a_width_or_a_guide_that_cannot_work_is_refused() {
    for settings in [
        Settings { beam_width: 0, ..sag(Search::Beam) },
        Settings { beam_width: 16, ..sag(Search::Beam) },
        Settings { guide: Some(Method::Sag), ..sag(Search::Beam) },
        Settings { guide: Some(Method::Composition), ..sag(Search::Beam) },
    ] {
        assert!(matches!(settings.validate(), Err(Error::Settings(_))), "{settings:?}");
    }
}

#[test]
fn a_search_with_nothing_left_to_try_says_so() {
    let fake = Fake::dnf(2, &[vec![0, 3]], true);
    for search in SEARCHES {
        let mut explanation = fake.explain(&Settings { grid: 2, ..sag(search) });
        assert!(!explanation.sag.as_ref().unwrap().exhausted);
        for _ in 0..3 {
            explanation = refine(&fake, &explanation, FURTHER).unwrap();
        }
        assert!(statements(&explanation).contains(&StatementKind::Exhausted), "{search:?}");
    }
    let lavish = fake.explain(&Settings { grid: 2, passes: Some(999), ..sag(Search::Auto) });
    assert!(lavish.sag.unwrap().exhausted);
}

#[test]
fn diverse_roots_are_counted_at_each_overlap() {
    let terms = [vec![0, 1, 2], vec![0, 1, 3, 4], vec![2, 3, 5, 6], vec![1, 4, 5, 7, 8]];
    let settings = Settings { grid: 3, ..sag(Search::Combinatorial) };
    let sag = Fake::dnf(3, &terms, true).explain(&settings).sag.unwrap();
    assert_eq!([0, 1, 2].map(|overlap| sag.count_diverse(overlap)), [1, 3, 4]);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn no_subset_of_a_fully_checked_root_is_sufficient(seed in 0..1000u32, search in select(&SEARCHES[..])) {
        let (fake, class) = (moody(4, seed), Some(Class::Index(0)));
        let explanation = fake.explain(&Settings { grid: 4, class, minimality: Minimality::Full, ..sag(search) });
        assert_sound(&explanation);
        let sag = explanation.sag.unwrap();
        for node in sag.nodes.iter().filter(|node| node.root && node.patches.len() <= 12) {
            for choice in 0..(1 << node.patches.len()) - 1 {
                let chosen = node.patches.iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1);
                let subset: Vec<u8> = chosen.map(|(_, &patch)| patch).collect();
                prop_assert!(sag.probability_of(&subset).unwrap() < sag.threshold);
            }
        }
    }

    #[test]
    fn a_search_that_runs_out_of_passes_is_not_exhausted(seed in 0..1000u32, passes in 3..300usize) {
        let class = Some(Class::Index(0));
        let explanation = moody(7, seed).explain(&Settings { class, passes: Some(passes), ..sag(Search::Auto) });
        prop_assert!(!explanation.sag.unwrap().exhausted);
    }
}
