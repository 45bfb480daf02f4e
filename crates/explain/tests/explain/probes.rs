//! Masks, baselines and augmentations.

use keyhole_explain::picture::Picture;
use keyhole_explain::probe::{
    Augmentation, Baseline, Mask, Operation, PatchSet, Probe, Rect, Renderer,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::fakes::{assert_close, expected, input_of, seeded, toy_features, toy_input};

pub const BASELINES: [(Baseline, &str); 3] =
    [(Baseline::Black, "black"), (Baseline::Mean, "mean"), (Baseline::Blur, "blur")];

#[test]
fn each_augmentation_agrees_with_torchvisions() {
    use Operation::{Brightness, Contrast, Saturation, Sharpness};
    let renderer = Renderer::new(toy_input());
    let mask = Mask::Window(Rect { x: 9, y: 5, width: 16, height: 12 });
    let sheet = Picture::decode(include_bytes!("../expected/augmentations.png")).unwrap();
    let cases: Vec<Augmentation> = expected("/augmentations");
    assert!(Operation::ALL.iter().all(|&all| cases.iter().any(|case| case.operation == all)));

    for (case, theirs) in cases.into_iter().zip(sheet.rgb.chunks(44 * 36 * 3)) {
        let ours = renderer.picture(&Probe {
            mask: mask.clone(),
            baseline: Baseline::Mean,
            augmentation: Some(case),
        });
        let errors = ours.rgb.iter().zip(theirs).map(|(ours, &theirs)| ours.abs_diff(theirs));
        let errors: Vec<_> = errors.filter(|&error| error > 0).collect();
        // Pillow blends in floats, which can fall just short of a whole level.
        let blends = matches!(case.operation, Brightness | Contrast | Saturation | Sharpness);
        let allowed = if blends { theirs.len() / 20 } else { 0 };
        assert!(
            errors.len() <= allowed && errors.iter().all(|&error| error == 1),
            "{case:?}: {errors:?}"
        );
    }
}

#[test]
fn patches_and_baselines_agree_with_pytorchs() {
    let renderer = Renderer::new(toy_input());
    let mask = Mask::Patches(PatchSet::new(5, [0, 7, 8, 24]));
    for (baseline, name) in BASELINES {
        let ours = toy_features(&renderer.render(&Probe {
            mask: mask.clone(),
            baseline,
            augmentation: None,
        }));
        assert_close(&ours, &expected::<Vec<f32>>(&format!("/patches/{name}")), 1e-4);
    }
}

#[test]
fn a_patch_peaks_on_the_corner_aligned_grid() {
    let weights = PatchSet::new(7, [3]).weights(13, 13);
    assert_eq!(weights[4..9], [0.0, 0.5, 1.0, 0.5, 0.0]);
    assert_eq!(weights[13 + 5..13 + 8], [0.25, 0.5, 0.25]);
    assert!(PatchSet::full(16).weights(31, 50).iter().all(|&weight| weight == 1.0));
}

proptest! {
    #![proptest_config(seeded(100))]

    /// A window's histogram is found by correcting the whole image's, and its pixels by copying.
    #[test]
    fn a_window_is_augmented_as_if_it_had_been_painted_on(
        (x, y, width, height) in (0..24u32, 0..18u32, 1..=20u32, 1..=18u32),
        (baseline, _) in select(&BASELINES[..]),
        operation in select(&Operation::ALL[..]),
        strength in -30..=30i8,
    ) {
        let renderer = Renderer::new(toy_input());
        let painted = Picture::from_fn(44, 36, |column, row| {
            let inside = (x..x + width).contains(&column) && (y..y + height).contains(&row);
            let source = if inside { renderer.baseline_picture(baseline) } else { &renderer.input().picture };
            source.pixel(column, row)
        });
        let augmentation = Some(Augmentation { operation, strength });
        let hidden = Probe { mask: Mask::Window(Rect { x, y, width, height }), baseline, augmentation };
        let whole = Probe { augmentation, ..Probe::default() };
        prop_assert_eq!(renderer.render(&hidden), Renderer::new(input_of(painted)).render(&whole));
    }

    #[test]
    fn patch_sets_behave_as_sets(
        a in prop::collection::btree_set(any::<u8>(), 0..60),
        b in prop::collection::btree_set(any::<u8>(), 0..60),
    ) {
        let (ours_a, ours_b) = (PatchSet::new(16, a.clone()), PatchSet::new(16, b.clone()));
        prop_assert!((ours_a | ours_b).iter().eq(&a | &b));
        prop_assert!((ours_a & ours_b).iter().eq(&a & &b));
        prop_assert!((ours_a - ours_b).iter().eq(&a - &b));
        prop_assert_eq!((ours_a.len(), ours_a.is_subset(ours_b)), (a.len(), a.is_subset(&b)));
    }
}
