//! Real photos against timm, Captum and NumPy. tests/reference/methods/pretrained.py wrote the values.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use crate::{Folder, sample};

#[derive(Deserialize)]
struct Expected {
    top: BTreeMap<String, Vec<(usize, f64)>>,
    probability: f32,
    occlusion: Vec<f32>,
    subspace: Vec<f32>,
    sets: Vec<(Vec<u8>, f32)>,
}

fn expected() -> Expected {
    serde_json::from_str(include_str!("expected.json")).unwrap()
}

fn largest_error(ours: Vec<f32>, theirs: Vec<f32>) -> f32 {
    assert_eq!(ours.len(), theirs.len());
    ours.iter()
        .zip(theirs)
        .map(|(ours, theirs)| (ours - theirs).abs())
        .max_by(f32::total_cmp)
        .unwrap()
}

#[test]
fn probabilities_of_original_jpegs_are_timms() {
    let (folder, top) = (Folder::new(), expected().top);
    let files: Vec<_> = top.keys().map(|name| format!("{name}.jpg")).collect();
    files.iter().for_each(|file| folder.add(file, &sample(file)));
    let (lines, _) = folder.run(&format!("classify {} --json --top 10", files.join(" ")), 0);

    assert_eq!(lines.lines().count(), 12);
    for ((line, file), theirs) in lines.lines().zip(files).zip(top.into_values()) {
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        assert_eq!(line["file"], file);
        assert_eq!(line["top"][0]["index"], theirs[0].0);
        for (index, probability) in theirs {
            let ours =
                line["top"].as_array().unwrap().iter().find(|it| it["index"] == index).unwrap();
            assert!((ours["probability"].as_f64().unwrap() - probability).abs() < 0.01, "{file}");
        }
    }
}

#[test]
fn the_occlusion_map_is_captums() {
    let folder = Folder::new();
    assert_eq!(folder.explain_bird("--method occlusion").passes, 122);
    let npy = folder.read("out/bird.npy");
    let rows = npy[npy.len() - 224 * 224 * 4..].as_chunks::<4>().0.chunks(224).step_by(16);
    let ours = rows.flat_map(|row| row.iter().step_by(16)).map(|&bytes| f32::from_le_bytes(bytes));
    assert!(largest_error(ours.collect(), expected().occlusion) < 1e-3);
}

#[test]
fn subspace_scores_are_numpys() {
    let explanation = Folder::new().explain_bird("--method subspace --window 96 --stride 64");
    let ours = explanation.heatmap.unwrap().windows.iter().map(|window| window.score).collect();
    assert!(largest_error(ours, expected().subspace) < 1e-3);
}

#[test]
fn pytorch_agrees_with_every_node_and_finds_every_root_sufficient_and_minimal() {
    let Expected { probability, sets, .. } = expected();
    let pytorch: HashMap<_, _> = sets.into_iter().collect();
    let nodes = Folder::new().explain_bird("--method sag --search beam").sag.unwrap().nodes;
    assert_eq!(nodes.iter().filter(|node| node.root).count(), 3);
    for node in nodes {
        assert!((node.probability - pytorch[&node.patches]).abs() < 0.002);
        assert_eq!(node.root, pytorch[&node.patches] >= 0.9 * probability);
        for dropped in (0..node.patches.len()).filter(|_| node.root) {
            let mut child = node.patches.clone();
            child.remove(dropped);
            assert!(pytorch[&child] < 0.9 * probability);
        }
    }
}

#[test]
fn auto_finds_as_much_as_beam_in_fewer_passes() {
    let [auto, beam] = ["auto", "beam"]
        .map(|search| Folder::new().explain_bird(&format!("--method sag --search {search}")));
    assert!(auto.passes < beam.passes);
    let (auto, beam) = (auto.sag.unwrap(), beam.sag.unwrap());
    assert!(auto.roots[0].patches.len() <= beam.roots[0].patches.len());
    assert!(auto.diverse_roots >= beam.diverse_roots.max(2));
}
