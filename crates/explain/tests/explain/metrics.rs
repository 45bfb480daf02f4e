//! Minimal size, deletion and insertion, and the files that a heatmap is saved as.

use futures::executor::block_on;
use keyhole_explain::picture::Picture;
use keyhole_explain::probe::{Baseline, Mask};
use keyhole_explain::report::{Explanation, Format, StatementKind};
use keyhole_explain::{Class, Error, Method, Refinement, Result, Settings};

use crate::fakes::{
    Fake, SQUARE, assert_close, expected, input_of, method, pattern, statements, toy_input,
};

fn measure(
    fake: &Fake,
    map: &Explanation,
    steps: usize,
    baseline: Baseline,
) -> Result<Explanation> {
    let refinement = Refinement::Measure { steps: Some(steps), baseline: Some(baseline) };
    block_on(fake.session().refine(map, &refinement, |_| {}))
}

fn measured(of: Method) -> Settings {
    Settings { metrics: true, masks: Some(20), ..method(of) }
}

#[test]
fn metrics_are_numpys() {
    for (baseline, name, steps, against) in [
        (Baseline::Black, "black", 32, None),
        (Baseline::Mean, "mean", 10, Some(Class::Index(4))),
        (Baseline::Blur, "blur", 7, None),
    ] {
        let (class, masks) = (Some(Class::Index(2)), Some(2));
        let mut map =
            Fake::toy().explain(&Settings { class, against, masks, ..method(Method::Rise) });
        // Zeros of both signs must tie.
        let heat = |pixel: i32| ((pixel / 3 * 7 + pixel / 44) % 23 - 11) as f32;
        let heat = |pixel| if pixel % 2 == 0 { heat(pixel) } else { -(0.0 - heat(pixel)) };
        let values = (0..44 * 36).map(|pixel| (pixel % 53 != 0).then(|| heat(pixel)));
        map.heatmap.as_mut().unwrap().values = values.collect();

        let ours = measure(&Fake::toy(), &map, steps, baseline).unwrap().metrics.unwrap();
        let theirs = |part| expected::<Vec<f32>>(&format!("/metrics/{name}/{part}"));
        assert_close(&[ours.minimal_size, ours.deletion, ours.insertion], &theirs("figures"), 1e-5);
        assert_close(
            &[ours.deletion_curve, ours.insertion_curve].concat(),
            &theirs("curves"),
            1e-5,
        );
        assert_eq!((ours.steps, ours.baseline), (steps, baseline));
    }
}

#[test]
fn the_minimal_picture_shows_just_what_the_model_reads() {
    let fake = Fake::square();
    let settings =
        Settings { window: Some(2), metric_steps: Some(66), ..measured(Method::Occlusion) };
    let mut map = fake.explain(&settings);
    let metrics = map.metrics.take().unwrap();
    assert!(metrics.deletion < metrics.insertion && metrics.minimal_size <= 0.11);

    map.pictures.input = metrics.minimal_picture;
    let Picture { rgb, .. } = map.input().unwrap().picture;
    let shown: Vec<_> = (0..44 * 36).filter(|&pixel| rgb[3 * pixel as usize] > 0).collect();
    assert_eq!(shown.len() as f32 / (44.0 * 36.0), metrics.minimal_size);
    let near = |at: u32, start: u32, length: u32| (start - 1..=start + length).contains(&at);
    assert!(shown.iter().all(|pixel| near(pixel % 44, SQUARE.x, SQUARE.width)
        && near(pixel / 44, SQUARE.y, SQUARE.height)));
}

#[test]
fn measuring_a_saved_map_equals_measuring_at_once_and_replaces_old_figures() {
    let toy = Fake::toy();
    let saved = Explanation::from_json(&toy.explain(&Settings::default()).to_json()).unwrap();
    let once = measure(&toy, &saved, 5, Baseline::Blur).unwrap();
    let twice = measure(&toy, &once, 32, Baseline::Black).unwrap();
    assert_eq!(twice, toy.explain(&Settings { metrics: true, ..Settings::default() }));
    assert_eq!((once.passes, twice.passes), (saved.passes + 9, saved.passes + 63));

    assert!(matches!(measure(&toy, &saved, 0, Baseline::Black), Err(Error::Settings(_))));
    for unfit in [toy.explain(&method(Method::Sag)), Explanation { complete: false, ..saved }] {
        assert!(matches!(measure(&toy, &unfit, 5, Baseline::Black), Err(Error::Saved(_))));
    }
}

#[test]
fn nan_in_the_metrics_keeps_the_map() {
    let fragile = Fake::new(toy_input(), |probe, _| match probe.mask {
        Mask::Pixels(_) => vec![f32::NAN, 0.0],
        Mask::Window(window) => vec![window.x as f32, 0.0],
        _ => vec![1.0, 0.0],
    });
    let map = fragile.explain(&measured(Method::Occlusion));
    assert_eq!(statements(&map), [StatementKind::NotFinite]);
    assert!(map.heatmap.is_some() && map.metrics.is_none());
}

#[test]
fn a_value_per_pixel_is_saved_compactly_and_without_loss() {
    let fake = Fake::of_pixels(input_of(pattern(224, 224)), |input| vec![input[9000], 0.0]);
    let mut map = fake.explain(&Settings { masks: Some(20), ..method(Method::Rise) });
    let heatmap = map.heatmap.as_mut().unwrap();
    heatmap.values[5] = None;
    assert!(serde_json::to_string(heatmap).unwrap().len() < 272_000);
    assert_eq!(Explanation::from_json(&map.to_json()), Ok(map));
}

#[test]
fn one_strong_pixel_does_not_bleach_a_gradient_map() {
    let fake = Fake::square().with_slopes(|at| if at == 900 { 1e4 } else { 1.0 });
    let map = fake.explain(&Settings { steps: Some(1), ..method(Method::IntegratedGradients) });
    let overlay = Picture::decode(&map.export(Format::Png).unwrap()).unwrap();
    let reds = overlay.pixels().iter().filter(|[red, _, blue]| red.saturating_sub(*blue) > 20);
    assert!(reds.count() > 44 * 36 / 2);
}

#[test]
fn csv_holds_every_pixel_and_keeps_labels_as_text() {
    let text = |map: &Explanation, format| String::from_utf8(map.export(format).unwrap()).unwrap();
    for of in [Method::Occlusion, Method::Igos] {
        let map = Fake::square().explain(&measured(of));
        let mut pixels = vec![f32::NAN; 44 * 36];
        for line in text(&map, Format::Csv).lines().skip(1) {
            let cells: Vec<f32> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
            let [x, y, width, height] = [0, 1, 2, 3].map(|column| cells[column] as usize);
            (y..y + height).for_each(|row| pixels[44 * row + x..][..width].fill(cells[4]));
        }
        assert_eq!(pixels, map.heatmap.unwrap().pixels());
    }

    let mut map =
        Fake::toy().explain(&Settings { metric_steps: Some(2), ..measured(Method::Occlusion) });
    map.target.label = "=1+1, \"two\"".into();
    let (curves, metrics) = (text(&map, Format::Curves), map.metrics.take().unwrap());
    let (deletion, insertion) = (metrics.deletion_curve[1], metrics.insertion_curve[1]);
    let row = format!("occlusion,\"'=1+1, \"\"two\"\"\",\"\",black,0.5,{deletion},{insertion}");
    assert_eq!((curves.lines().count(), curves.lines().nth(2)), (4, Some(row.as_str())));
    assert!(matches!(map.export(Format::Curves), Err(Error::Settings(_))));
}
