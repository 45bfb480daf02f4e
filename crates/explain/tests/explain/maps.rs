//! The options of the window maps, RISE, I-GOS and composition.

use keyhole_explain::picture::Picture;
use keyhole_explain::probe::{
    Augmentation, Mask, Operation, Probe, Readout, Rect, Renderer, SoftMask,
};
use keyhole_explain::report::{Explanation, StatementKind, Unit};
use keyhole_explain::{Class, Error, Method, Norm, Placement, Settings};

use crate::fakes::{
    Fake, SQUARE, assert_close, expected, input_of, method, pattern, statements, toy_input,
};

/// The reference script's windows and class.
fn as_in_python(of: Method) -> Settings {
    Settings { window: Some(12), stride: Some(5), class: Some(Class::Index(2)), ..method(of) }
}

#[track_caller]
fn assert_samples(pixels: &[f32], pointer: &str, tolerance: f32) {
    let rows = pixels.chunks(44).step_by(3);
    let sampled: Vec<_> = rows.flat_map(|row| row.iter().copied().step_by(4)).collect();
    assert_close(&sampled, &expected::<Vec<f32>>(pointer), tolerance);
}

fn pixels(explanation: &Explanation) -> Vec<f32> {
    explanation.heatmap.as_ref().unwrap().pixels()
}

fn is_in_square(x: u32, y: u32) -> bool {
    (SQUARE.x..SQUARE.x + SQUARE.width).contains(&x)
        && (SQUARE.y..SQUARE.y + SQUARE.height).contains(&y)
}

#[test]
fn feature_occlusion_is_numpys_in_each_norm() {
    for (norm, name) in [(Norm::L1, "l1"), (Norm::L2, "l2"), (Norm::Max, "max")] {
        let map = Fake::toy().explain(&Settings { norm, ..as_in_python(Method::FeatureOcclusion) });
        assert_samples(&pixels(&map), &format!("/features/{name}"), 1e-4);
    }
}

#[test]
fn the_summed_map_is_algorithm_two() {
    let map = Fake::toy().explain(&Settings { summed: true, ..as_in_python(Method::Occlusion) });
    assert_samples(&pixels(&map), "/summed", 1e-6);
    assert_eq!(map.heatmap.unwrap().unit, Unit::Share);
}

#[test]
fn occlusion_against_a_class_is_captums_on_their_log_odds() {
    let against =
        |class| Settings { against: Some(Class::Index(class)), ..as_in_python(Method::Occlusion) };
    let map = Fake::toy().explain(&against(4));
    assert_samples(&pixels(&map), "/contrast", 1e-4);
    assert_eq!((map.against.unwrap().index, map.heatmap.unwrap().unit), (4, Unit::LogOdds));
    assert!(matches!(Fake::toy().try_explain(&against(2)), Err(Error::Settings(_))));
    let [first, second] = [0, 1].map(|place| map.top[place].index);
    assert_eq!(
        Fake::toy().explain(&Settings { class: None, ..against(first) }).target.index,
        second
    );

    let classless =
        Fake::toy().explain(&Settings { method: Method::FeatureOcclusion, ..against(4) });
    assert_eq!(statements(&classless), [StatementKind::NoClass]);
}

#[test]
fn fewer_dimensions_and_angles_are_numpys() {
    let (window, stride, dimension, angles) = (Some(16), Some(9), Some(4), Some(3));
    let settings = Settings { window, stride, dimension, angles, ..method(Method::Subspace) };
    let windows = Fake::toy().explain(&settings).heatmap.unwrap().windows;
    let scores: Vec<_> = windows.iter().map(|window| window.score).collect();
    assert_close(&scores, &expected::<Vec<f32>>("/narrow/scores"), 1e-3);
    let angles: Vec<_> = windows.into_iter().flat_map(|window| window.angles).collect();
    assert_close(&angles, &expected::<Vec<f32>>("/narrow/angles"), 0.2);
}

#[test]
fn views_that_span_all_the_features_say_so() {
    let narrow =
        Fake::of_pixels(toy_input(), |input| crate::fakes::toy_features(input)[..3].to_vec());
    let map = narrow.explain(&method(Method::Subspace));
    assert!(map.heatmap.unwrap().flat && map.statements[0].message.contains("span all 3"));
    let lower = narrow.explain(&Settings { dimension: Some(1), ..method(Method::Subspace) });
    assert_eq!(statements(&lower), []);
}

#[test]
fn views_come_from_the_chosen_operations_and_are_what_the_model_saw() {
    for fresh_views in [false, true] {
        let (toy, augmentations) = (Fake::toy(), vec![Operation::Rotate, Operation::Solarise]);
        let settings = Settings { augmentations, fresh_views, ..as_in_python(Method::Subspace) };
        let map = toy.explain(&settings);
        let probes = toy.calls.borrow().concat();
        let mut used = probes.iter().flat_map(|probe| probe.augmentation);
        assert!(used.all(|view| settings.augmentations.contains(&view.operation)));
        assert!(toy.calls.borrow().len() < probes.len() / 10, "views share their batches");

        let mask = Mask::Window(map.heatmap.as_ref().unwrap().windows[9].window);
        let asked: Vec<_> = probes.iter().filter(|probe| probe.mask == mask).collect();
        let views = map.views(Some(9)).unwrap();
        assert_eq!((views.len(), asked.len()), (8, 8));
        for (view, probe) in views.iter().zip(asked) {
            let seen = Renderer::new(toy_input()).picture(probe);
            assert_eq!(view.augmentation, probe.augmentation);
            assert_eq!(
                *view.picture,
                *Fake::new(input_of(seen), |_, _| vec![]).session().picture_url()
            );
        }
        assert_eq!(views[1].augmentation != map.views(None).unwrap()[1].augmentation, fresh_views);
        assert!(map.views(Some(48)).is_err());
    }
}

#[test]
fn operations_with_few_strengths_give_few_views() {
    let augmentations = vec![Operation::Equalise, Operation::Posterise, Operation::Equalise];
    let settings = Settings {
        augmentations,
        thorough: true,
        placement: Some(Placement::Grid),
        ..as_in_python(Method::Subspace)
    };
    assert_eq!(Fake::toy().explain(&settings).settings.views, Some(8));
    let too_many = Fake::toy().try_explain(&Settings { views: Some(9), ..settings });
    assert!(matches!(too_many, Err(Error::Settings(text)) if text.contains("only 8")));
}

#[test]
fn each_strength_of_each_augmentation_changes_as_much_as_torchvisions() {
    use Operation::{Brightness, Contrast, Saturation, Sharpness};
    let renderer = Renderer::new(toy_input());
    for operation in Operation::ALL {
        let name = serde_json::to_value(operation).unwrap();
        let changes: Vec<u32> = expected(&format!("/changes/{}", name.as_str().unwrap()));
        for (strength, theirs) in (-30..=30).rev().zip(changes.into_iter().rev()) {
            let augmentation = Some(Augmentation { operation, strength });
            let after = renderer.picture(&Probe { augmentation, ..Probe::default() }).rgb;
            let gaps = after.iter().zip(&renderer.input().picture.rgb).map(|(a, &b)| a.abs_diff(b));
            let ours: u32 =
                gaps.zip((1..=7).cycle()).map(|(gap, weight)| u32::from(gap) * weight).sum();
            // Pillow blends in floats, so one value in twenty may fall a level short. The mean weight is 4.
            let blends = matches!(operation, Brightness | Contrast | Saturation | Sharpness);
            let allowed = if blends { 4 * after.len() as u32 / 20 } else { 0 };
            assert!(ours.abs_diff(theirs) <= allowed, "{augmentation:?}: {ours}, not {theirs}");
        }
    }
}

#[test]
fn the_gradient_places_windows_on_what_the_model_reads() {
    let settings =
        Settings { thorough: true, window: Some(4), views: Some(2), ..method(Method::Subspace) };
    let map = Fake::square().explain(&settings);
    let windows = &map.heatmap.as_ref().unwrap().windows;
    let centred =
        windows.iter().filter(|it| is_in_square(it.window.x + 2, it.window.y + 2)).count();
    assert!(windows.len() == 256 && centred > 170, "{centred} of {}", windows.len());
    assert!(pixels(&map)[0].is_nan(), "a pixel that no window covers has no value");
    let preset = Settings { thorough: true, ..method(Method::Subspace) };
    assert_eq!(preset.planned_passes(224, 224), Ok(1 + 3 + 257 * 32));
}

#[test]
fn soft_masks_are_enlarged_as_in_pytorch() {
    let cells: Vec<_> = (0..16).map(|cell| (cell * 7 % 5) as f32 / 4.0).collect();
    let frame = Rect { x: 2, y: 8, width: 55, height: 45 };
    for (frame, pointer) in [(None, "/soft/corners"), (Some(frame), "/soft/framed")] {
        assert_samples(&Mask::Soft(SoftMask::new(&cells, frame)).weights(44, 36), pointer, 2e-5);
    }
}

#[test]
fn rise_is_the_plain_weighted_sum_of_its_masks() {
    for batch_size in [1, 3, 16] {
        let mut fake = Fake::square();
        fake.batch_size = batch_size;
        let map = fake.explain(&Settings { masks: Some(100), ..method(Method::Rise) });
        let mut sums = vec![0.0; 44 * 36];
        for probe in &fake.calls.borrow().concat()[1..] {
            let p = fake.answer(probe, Readout::Logits)[0].exp();
            let weights = probe.mask.weights(44, 36);
            sums.iter_mut().zip(weights).for_each(|(sum, kept)| *sum += p * kept / (100.0 * 0.5));
        }
        assert_close(&pixels(&map), &sums, 1e-5);
    }
}

#[test]
fn rise_and_igos_find_the_region_that_the_model_reads() {
    for of in [Method::Rise, Method::Igos] {
        for against in [None, Some(Class::Index(1))] {
            let class = Some(Class::Index(0));
            let map = Fake::square().explain(&Settings { class, against, ..method(of) });
            let (values, area) = (pixels(&map), SQUARE.width * SQUARE.height);
            let mut order: Vec<u32> = (0..44 * 36).collect();
            order.sort_by(|&a, &b| values[b as usize].total_cmp(&values[a as usize]));
            let hottest = order.iter().take(area as usize);
            let inside = hottest.filter(|&pixel| is_in_square(pixel % 44, pixel / 44)).count();
            assert!(inside >= 100 && !map.heatmap.unwrap().flat, "{of:?}: {inside} of {area}");
        }
    }
}

#[test]
fn igos_takes_the_steps_of_pytorchs_autograd() {
    for batch_size in [1, 9, 64] {
        let (cells, steps, iterations) = (Some(9), Some(5), Some(3));
        let mut fake = Fake::square();
        fake.batch_size = batch_size;
        let map = fake.explain(&Settings { cells, steps, iterations, ..method(Method::Igos) });
        let hidden: Vec<_> = map.heatmap.unwrap().values.into_iter().flatten().collect();
        assert_close(&hidden, &expected::<Vec<f32>>("/igos"), 1e-4);
    }
}

#[test]
fn a_composition_is_numpys_whether_run_or_made_of_saved_maps() {
    let compose = vec![Method::Occlusion, Method::FeatureOcclusion];
    let parts: Vec<_> = compose.iter().map(|&of| Fake::toy().explain(&as_in_python(of))).collect();
    let run = Fake::toy().explain(&Settings { compose, ..as_in_python(Method::Composition) });
    assert_samples(&pixels(&run), "/composition", 1e-6);
    let made = Explanation::compose(&parts).unwrap();
    assert_eq!((&made.heatmap, statements(&made)), (&run.heatmap, vec![]));
    assert_eq!(Explanation::from_json(&made.to_json()), Ok(made));
}

#[test]
fn a_composition_says_what_is_odd_about_its_parts() {
    let settings = Settings { class: Some(Class::Index(0)), ..Settings::default() };
    let map = Fake::square().explain(&settings);
    let flat = Fake::new(toy_input(), |_, _| vec![0.0; 2]).explain(&settings);
    let other_class = Fake::toy().explain(&as_in_python(Method::Occlusion));
    for (other, why) in
        [(flat, StatementKind::PartLeftOut), (other_class, StatementKind::MixedParts)]
    {
        let both = Explanation::compose(&[map.clone(), other]).unwrap();
        assert_eq!(statements(&both), [why]);
        assert_close(&[pixels(&both).iter().sum()], &[1.0], 1e-4);
    }

    let shifted = Picture::from_fn(44, 36, |x, y| pattern(46, 36).pixel(x + 2, y));
    let elsewhere = Fake::new(input_of(shifted), |_, _| vec![0.0; 2]).explain(&settings);
    let graph = Fake::toy().explain(&method(Method::Sag));
    for other in [elsewhere, graph] {
        assert!(matches!(Explanation::compose(&[map.clone(), other]), Err(Error::Saved(_))));
    }
}
