//! Occlusion and subspace maps.

use keyhole_explain::picture::Picture;
use keyhole_explain::probe::{Augmentation, Mask, Readout};
use keyhole_explain::report::{Heatmap, StatementKind};
use keyhole_explain::{Class, Error, Method, Settings};
use proptest::prelude::*;

use crate::fakes::{
    Fake, assert_close, expected, input_of, method, pattern, seeded, statements, toy_features,
    toy_input,
};
use crate::probes::BASELINES;

const HEATMAPS: [Method; 2] = [Method::Occlusion, Method::Subspace];

fn windows(of: Method, window: u32, stride: u32) -> Settings {
    Settings { window: Some(window), stride: Some(stride), ..method(of) }
}

fn scores(heatmap: &Heatmap) -> Vec<f32> {
    heatmap.windows.iter().map(|window| window.score).collect()
}

#[test]
fn occlusion_is_captums_over_the_probability() {
    for ((baseline, name), batch_size) in BASELINES.into_iter().zip(1..) {
        let mut toy = Fake::toy();
        toy.batch_size = batch_size;
        let class = Some(Class::Index(2));
        let explanation =
            toy.explain(&Settings { baseline, class, ..windows(Method::Occlusion, 12, 5) });
        let pixels = explanation.heatmap.unwrap().pixels();
        let rows = pixels.chunks(44).step_by(2);
        let sampled: Vec<_> = rows.flat_map(|row| row.iter().copied().step_by(3)).collect();
        assert_close(&sampled, &expected::<Vec<f32>>(&format!("/occlusion/{name}")), 1e-4);
        assert_eq!((explanation.passes, toy.distinct_passes()), (8 * 6 + 1, 8 * 6 + 1));
    }
}

#[test]
fn subspace_scores_are_numpys() {
    for batch_size in [1, 2, 3, 100] {
        let mut toy = Fake::toy();
        toy.batch_size = batch_size;
        let explanation = toy.explain(&windows(Method::Subspace, 16, 9));
        let heatmap = explanation.heatmap.unwrap();
        assert_eq!(heatmap.augmentations, expected::<Vec<Augmentation>>("/views"));
        assert_close(&scores(&heatmap), &expected::<Vec<f32>>("/subspace"), 1e-3);
        assert_eq!(explanation.passes, toy.calls.borrow().concat().len());
        for call in toy.calls.borrow().iter() {
            assert!(call.iter().all(|probe| probe.augmentation == call[0].augmentation));
        }
    }
}

#[test]
fn the_map_is_hottest_on_the_region_that_the_model_reads() {
    let reads_one_square = |input: &[f32]| {
        let rows = input.chunks(56 * 3).skip(32).take(12);
        let square: Vec<_> = rows.flat_map(|row| &row[16 * 3..28 * 3]).copied().collect();
        // The likeliest class is the one that sees the square's brightness.
        let brightness = 1.0 + square.iter().sum::<f32>() / square.len() as f32;
        let texture = square.chunks(3).map(|rgb| 0.1 * (5.0 * rgb.iter().sum::<f32>()).sin());
        [brightness].into_iter().chain(texture).collect()
    };
    for of in HEATMAPS {
        let fake = Fake::of_pixels(input_of(pattern(56, 56)), reads_one_square);
        let pixels = fake.explain(&windows(of, 8, 4)).heatmap.unwrap().pixels();
        let hottest = (0..pixels.len()).max_by(|&a, &b| pixels[a].total_cmp(&pixels[b])).unwrap();
        assert!((16..28).contains(&(hottest % 56)) && (32..44).contains(&(hottest / 56)), "{of:?}");
    }
}

#[test]
fn views_that_repeat_a_direction_do_not_count_twice() {
    // Every view has the same features: one direction, which any window turns by 60°.
    let fake = Fake::new(toy_input(), |probe, _| match probe.mask {
        Mask::Whole => vec![2.0, 0.0],
        _ => vec![1.0, 3f32.sqrt()],
    });
    let heatmap = fake.explain(&windows(Method::Subspace, 36, 8)).heatmap.unwrap();
    assert_close(&scores(&heatmap), &[0.75; 2], 1e-6);
}

#[test]
fn features_that_vanish_are_as_far_away_as_can_be() {
    let fake = Fake::new(toy_input(), |probe, _| vec![f32::from(probe.mask == Mask::Whole); 2]);
    assert_eq!(scores(&fake.explain(&windows(Method::Subspace, 36, 8)).heatmap.unwrap()), [1.0; 2]);
}

#[test]
fn the_default_window_scales_with_the_input() {
    for (side, window, stride) in [(224, 64, 16), (448, 128, 32), (28, 8, 2)] {
        let fake = Fake::new(input_of(pattern(side, side)), |_, _| vec![0.0; 2]);
        let explanation = fake.explain(&Settings::default());
        let Settings { window: our_window, stride: our_stride, .. } = explanation.settings;
        assert_eq!((our_window, our_stride, explanation.passes), (Some(window), Some(stride), 122));
    }
}

#[test]
fn windows_that_cannot_work_are_refused() {
    for (window, stride) in [(37, 4), (8, 9), (0, 1), (8, 0)] {
        let outcome = Fake::toy().try_explain(&windows(Method::Occlusion, window, stride));
        assert!(matches!(outcome, Err(Error::Settings(_))));
    }
    let endless = Settings { views: Some(64), ..windows(Method::Subspace, 2, 1) };
    assert!(matches!(Fake::toy().try_explain(&endless), Err(Error::TooLarge(_))));
}

#[test]
fn a_map_without_meaning_is_flat_and_says_why() {
    let plain = input_of(Picture::from_fn(44, 36, |_, _| [9, 90, 200]));
    let blind = Fake::new(toy_input(), |_, _| vec![1.0, 0.0]);
    let hopeless = Fake::new(toy_input(), |probe, _| match probe.mask {
        Mask::Whole => vec![0.0, -200.0],
        _ => vec![0.0, 0.0],
    });
    let unlikely = Settings { class: Some(Class::Index(1)), ..Settings::default() };
    for (fake, settings, why) in [
        (&blind, method(Method::Occlusion), StatementKind::FlatMap),
        (&blind, method(Method::Subspace), StatementKind::FlatMap),
        (&Fake::of_pixels(plain, toy_features), Settings::default(), StatementKind::PlainImage),
        (&hopeless, unlikely, StatementKind::UnlikelyTarget),
    ] {
        let explanation = fake.explain(&settings);
        assert_eq!(statements(&explanation), [why]);
        let heatmap = explanation.heatmap.unwrap();
        assert!(heatmap.flat && heatmap.pixels().iter().all(|value| value.is_finite()));
        let overlay = heatmap.overlay(&fake.input.picture);
        assert!(overlay.pixels().iter().all(|[red, green, blue]| red == green && green == blue));
    }
}

#[test]
fn nan_gives_a_statement_and_no_result() {
    let fragile = Fake::new(toy_input(), |probe, readout| match (&probe.mask, readout) {
        (Mask::Whole, Readout::Logits) => vec![1.0, 0.0],
        _ => vec![f32::NAN, 0.0],
    });
    for of in [Method::Occlusion, Method::Subspace, Method::Sag] {
        let explanation = fragile.explain(&method(of));
        assert_eq!(statements(&explanation), [StatementKind::NotFinite]);
        assert!(explanation.heatmap.is_none() && explanation.sag.is_none());
    }
    let broken = Fake::new(toy_input(), |_, _| vec![f32::INFINITY, 0.0]);
    assert!(matches!(broken.try_explain(&Settings::default()), Err(Error::NotFinite(_))));
}

proptest! {
    #![proptest_config(seeded(60))]

    /// The map is summed per cell, which must equal the plain sum per pixel.
    #[test]
    fn a_pixel_gets_the_mean_of_the_windows_that_cover_it(
        (width, height) in (12..30u32, 12..30u32),
        (window, stride) in (1..=12u32).prop_flat_map(|window| (Just(window), 1..=window)),
    ) {
        let fake = Fake::new(input_of(pattern(width, height)), |probe, _| match probe.mask {
            Mask::Window(rect) => vec![((3 * rect.x + 7 * rect.y) % 5) as f32, 1.0],
            _ => vec![2.0, 1.0],
        });
        let heatmap = fake.explain(&windows(Method::Occlusion, window, stride)).heatmap.unwrap();
        let mean = |pixel: u32| {
            let (x, y) = (pixel % width, pixel / width);
            let covering: Vec<_> = (heatmap.windows.iter())
                .filter(|it| (it.window.x..it.window.x + it.window.width).contains(&x))
                .filter(|it| (it.window.y..it.window.y + it.window.height).contains(&y))
                .map(|it| it.score)
                .collect();
            covering.iter().sum::<f32>() / covering.len() as f32
        };
        assert_close(&heatmap.pixels(), &(0..width * height).map(mean).collect::<Vec<_>>(), 1e-5);
    }
}
