//! The heatmap methods' flags, their metrics and their files.

use keyhole_explain::picture::Picture;
use keyhole_explain::{Method, name_of};

use crate::Folder;

const QUICK: &str = "--window 112 --stride 112";

#[test]
fn each_method_gives_a_map_in_the_passes_planned() {
    let folder = Folder::new();
    for flags in [
        "feature-occlusion --window 112 --stride 112 --norm 1 --summed",
        "subspace --thorough --masks 3 --views 3 --fresh-views --augmentations rotate,shear-x",
        "rise --masks 12 --against macaw",
        "composition --compose gradcam,occlusion --window 112 --stride 112",
    ] {
        let map = folder.explain_bird(&format!("--method {flags}"));
        assert!(flags.starts_with(&name_of(map.method)) && !map.heatmap.unwrap().flat, "{flags}");
        assert_eq!(map.settings.planned_passes(224, 224), Ok(map.passes), "{flags}");
        assert_eq!(folder.read("out/bird.npy").len(), 128 + 4 * 224 * 224);
    }
}

#[test]
fn the_igos_map_beats_chance_on_a_real_model() {
    let flags = "--method igos --baseline blur --iterations 4 --metrics --metric-steps 4";
    let metrics = Folder::new().explain_bird(flags).metrics.unwrap();
    assert!(
        metrics.insertion > metrics.deletion + 0.2,
        "{} {}",
        metrics.insertion,
        metrics.deletion
    );
}

#[test]
fn metrics_are_printed_with_their_steps_and_baseline_and_can_come_later() {
    let folder = Folder::new();
    let flags = "--metrics --metric-steps 3 --metric-baseline mean --export csv,curves";
    let (text, notes) = folder.run(&format!("explain bird.png --out now {QUICK} {flags}"), 0);
    assert!(text.contains("insertion 0.") && text.contains("(3 steps, mean baseline)"), "{text}");
    assert_eq!(notes, "");
    assert_eq!(Picture::count_pixels(&folder.read("now/bird.keyhole.minimal.png")), Ok(224 * 224));
    let lines = |name| str::from_utf8(&folder.read(name)).unwrap().lines().count();
    assert_eq!((lines("now/bird.keyhole.csv"), lines("now/bird.keyhole.curves.csv")), (5, 5));

    folder.explain_bird(QUICK);
    let (later, _) = folder.run(&format!("refine out/bird.keyhole.json {flags}"), 0);
    assert_eq!(later.lines().nth(1), text.lines().nth(1));
}

#[test]
fn saved_maps_are_composed() {
    let folder = Folder::new();
    folder.explain_bird(QUICK);
    folder.run("explain bird.png --out other --method gradcam", 0);
    folder.run("compose out/bird.keyhole.json other/bird.keyhole.json --out out", 0);
    let both = folder.saved("out/bird-composition");
    assert_eq!(both.settings.compose, [Method::Occlusion, Method::Gradcam]);
    assert!((both.heatmap.unwrap().pixels().iter().sum::<f32>() - 1.0).abs() < 1e-3);
    let (_, errors) = folder.run("compose out/bird.keyhole.json bird.png", 1);
    assert!(errors.contains("bird.png: "), "{errors}");
}

#[test]
fn a_flag_that_changes_nothing_is_named() {
    let folder = Folder::new();
    let (_, notes) = folder.run(&format!("explain bird.png --out out {QUICK} --fresh-views"), 0);
    assert!(
        notes.starts_with("Note: --fresh-views makes no") && notes.lines().count() == 1,
        "{notes}"
    );
    let (text, notes) = folder.run("classify bird.png --json --method sag --baseline blur", 0);
    assert!(text.contains("lorikeet") && notes.contains("--baseline"), "{notes}");
}

#[test]
fn what_cannot_be_done_is_refused_before_any_file_is_made() {
    let folder = Folder::new();
    for (flags, code, cause) in [
        ("--method subspace --stride 1", 1, "the limit is 50000"),
        ("--compose rise,gradcam", 2, "composition"),
        ("--export curves", 2, "--metrics"),
        ("--export dot", 2, "--method sag"),
    ] {
        let (_, errors) = folder.run(&format!("explain bird.png --out out {flags}"), code);
        assert!(errors.contains(cause) && !folder.path("out").exists(), "{errors}");
    }
}
