//! Files, messages and exit codes.

use keyhole_explain::picture::Picture;

use crate::{Folder, sample};

/// One window, so one pass.
const QUICK: &str = "--window 224";

#[test]
fn classify_lists_five_classes() {
    let (text, _) = Folder::new().run("classify bird.png", 0);
    let lines: Vec<_> = text.lines().collect();
    assert!(lines.len() == 6 && lines[0] == "bird.png" && lines[1].contains("lorikeet"), "{text}");
}

#[test]
fn a_bad_file_is_named_and_the_rest_are_done() {
    let folder = Folder::new();
    folder.add("notes.jpg", b"Dear diary");
    let (_, errors) =
        folder.run(&format!("explain notes.jpg gone.png bird.png --out out {QUICK}"), 1);
    assert!(errors.contains("notes.jpg: This file is not an image"), "{errors}");
    assert!(errors.contains("gone.png: This file cannot be read"), "{errors}");
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 3);
    assert_eq!(Picture::count_pixels(&folder.read("out/bird.png")), Ok(224 * 224));
}

#[test]
fn a_wrong_call_exits_with_2() {
    for (flags, cause) in [
        ("--method guess", "guess"),
        ("--window 300", "300 px window"),
        ("--class 1000", "no class 1000"),
        ("--method sag --forbid 3,49", "no patch 49"),
    ] {
        let (_, errors) = Folder::new().run(&format!("explain bird.png {flags}"), 2);
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
fn images_with_one_stem_keep_their_own_results() {
    let folder = Folder::new();
    folder.add("other/Bird.jpg", &sample("dog.jpg"));
    folder.add("bird-2.jpg", &sample("goldfish.jpg"));
    folder.add_bird("bird.v1.png");
    folder.run(
        &format!("explain bird.png other/Bird.jpg bird-2.jpg bird.v1.png --out out {QUICK}"),
        0,
    );
    let label = |stem| folder.saved(stem).target.label;
    assert!(label("out/bird").contains("lorikeet") && label("out/bird.v1").contains("lorikeet"));
    assert!(label("out/bird-2").contains("goldfish") && label("out/Bird-3").contains("retriever"));
}

#[test]
fn results_replace_earlier_results_but_never_a_users_picture() {
    let folder = Folder::new();
    let original = folder.read("bird.png");
    for class in ["1", "macaw"] {
        folder.run(&format!("explain bird.png --class {class} {QUICK}"), 0);
    }
    assert_eq!(folder.read("bird.png"), original);
    assert_eq!(folder.saved("bird-2").target.index, 88);
    assert!(!folder.path("bird-3.png").exists());
}

#[test]
fn a_saved_graph_is_taken_further() {
    let folder = Folder::new();
    let first = folder.explain_bird("--method sag --passes 100 --forbid 0,1");
    folder.run("refine out/bird.keyhole.json --passes 32", 0);
    let (text, _) = folder.run("refine out/bird.keyhole.json --score 24,0", 0);
    assert!(text.contains("scored [24, 0]"), "{text}");

    let (first, last) = (first.sag.unwrap(), folder.saved("out/bird").sag.unwrap());
    assert!(last.scores.starts_with(&first.scores) && last.scores.len() > first.scores.len() + 32);
    assert!(last.roots[0].patches.len() <= first.roots[0].patches.len());
    assert!(last.roots.iter().all(|root| root.patches[0] > 1));
    let (_, errors) = folder.run("refine bird.png", 1);
    assert!(errors.contains("not a saved explanation"), "{errors}");
}
