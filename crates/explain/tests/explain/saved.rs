//! The saved format and the exports.

use keyhole_explain::report::Explanation;
use keyhole_explain::{Error, Method, Search, Settings};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fakes::{Fake, method, sag, seeded, toy_input};

fn graph() -> Explanation {
    Fake::dnf(3, &[vec![1, 4]], true).explain(&Settings { grid: 3, ..sag(Search::Beam) })
}

fn map() -> Explanation {
    Fake::toy().explain(&Settings {
        window: Some(20),
        stride: Some(20),
        ..method(Method::Subspace)
    })
}

fn edited(explanation: &Explanation, pointer: &str, value: Value) -> Result<Explanation, Error> {
    let mut json = serde_json::to_value(explanation).unwrap();
    *json.pointer_mut(pointer).unwrap() = value;
    Explanation::from_json(&json.to_string())
}

#[test]
fn the_documented_names_are_there() {
    let json = serde_json::to_value(graph()).unwrap();
    for (pointer, value) in [
        ("/version", json!(1)),
        ("/method", json!("sag")),
        ("/model/id", json!("fake")),
        ("/target/index", json!(0)),
        ("/target/label", json!("tabby, tabby cat")),
        ("/settings/search", json!("beam")),
        ("/sag/nodes/0/patches", json!([1, 4])),
        ("/sag/nodes/0/root", json!(true)),
        ("/sag/edges/0", json!({ "from": 0, "to": 1, "removed": 1 })),
    ] {
        assert_eq!(json.pointer(pointer), Some(&value), "{pointer}");
    }
}

#[test]
fn a_file_reopens_unchanged_however_an_editor_saved_it() {
    for explanation in [graph(), map()] {
        let pretty = serde_json::to_string_pretty(&explanation).unwrap();
        for text in
            [explanation.to_json(), format!("\u{feff}{}\r\n\r\n", pretty.replace('\n', "\r\n"))]
        {
            assert_eq!(Explanation::from_json(&text).as_ref(), Ok(&explanation));
        }
        assert_eq!(explanation.input(), Ok(toy_input()));
    }
}

#[test]
fn a_newer_version_says_so() {
    let error = Explanation::from_json(r#"{ "version": 2, "unheardOf": [] }"#).unwrap_err();
    assert!(error.to_string().contains("newer"), "{error}");
}

#[test]
fn parts_that_disagree_are_refused() {
    for (explanation, pointer, value) in [
        (graph(), "/pictures/input", json!("https://example.com/pixel.png")),
        (graph(), "/pictures/width", json!(4_000_000)),
        (graph(), "/sag/edges/0/to", json!(99)),
        (graph(), "/sag/nodes/0/patches", json!([9])),
        (graph(), "/sag/scores/0/probability", json!(7)),
        (graph(), "/settings/grid", json!(200)),
        (map(), "/heatmap/values", json!([1])),
        (map(), "/heatmap/xEdges", json!([])),
    ] {
        assert!(matches!(edited(&explanation, pointer, value), Err(Error::Saved(_))), "{pointer}");
    }
}

#[test]
fn npy_is_float32_height_by_width() {
    let heatmap = map().heatmap.unwrap();
    let npy = heatmap.to_npy();
    let (header, data) = npy.split_at(npy.len() - 36 * 44 * 4);
    let header = String::from_utf8_lossy(header);
    for part in ["NUMPY", "'<f4'", "'fortran_order': False", "(36, 44"] {
        assert!(header.contains(part), "{header}");
    }
    assert!(data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).eq(heatmap.pixels()));
}

#[test]
fn the_overlay_is_red_where_hiding_hurt_and_blue_where_it_helped() {
    let mut heatmap = map().heatmap.unwrap();
    (heatmap.signed, heatmap.scale) = (true, 1.0);
    heatmap.values[..2].copy_from_slice(&[Some(0.7), Some(-0.7)]);
    let overlay = heatmap.overlay(&toy_input().picture);
    let ([hurt_red, _, hurt_blue], [helped_red, _, helped_blue]) =
        (overlay.pixel(0, 0), overlay.pixel(20, 0));
    assert!(hurt_red > hurt_blue && helped_blue > helped_red);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_changed_digit_is_refused_or_harmless(is_map: bool, place: prop::sample::Index, number in 0..300u32) {
        let mut text = if is_map { map() } else { graph() }.to_json();
        let before_pictures = &text[..text.find("data:").unwrap()];
        let digits: Vec<_> = before_pictures.match_indices(char::is_numeric).map(|(at, _)| at).collect();
        let at = *place.get(&digits);
        text.replace_range(at..=at, &number.to_string());
        match Explanation::from_json(&text) {
            Ok(explanation) => {
                let picture = explanation.input().unwrap().picture;
                let overlay = explanation.heatmap.map(|heatmap| heatmap.overlay(&picture));
                prop_assert_eq!(overlay.is_some(), is_map);
            }
            Err(error) => prop_assert!(matches!(error, Error::Saved(_))),
        }
    }
}
