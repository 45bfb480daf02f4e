//! What a graph carries for people to take away: its quiz and its exports.

use std::collections::HashSet;

use keyhole_explain::probe::PatchSet;
use keyhole_explain::report::{Explanation, csv_text};
use keyhole_explain::{Class, Refinement, Search, Settings};
use proptest::prelude::*;
use proptest::sample::select;

use crate::fakes::{Fake, sag, seeded};
use crate::sag::{SEARCHES, moody};
use crate::sag_refine::refine;

#[test]
fn a_quiz_is_seeded_and_outlasts_clicks() {
    let fake = moody(7, 1);
    let first = fake.explain(&sag(Search::Beam));
    let quiz = |explanation: &Explanation| explanation.sag.as_ref().unwrap().quiz.clone();
    assert_eq!(quiz(&first).len(), 10);
    assert_eq!(quiz(&first).iter().map(|it| it.answer).collect::<HashSet<_>>().len(), 2);
    assert_ne!(quiz(&first), quiz(&fake.explain(&Settings { seed: 1, ..sag(Search::Beam) })));

    let patches = first.sag.as_ref().unwrap().nodes.last().unwrap().patches.clone();
    let expanded = refine(&fake, &first, Refinement::Expand { patches }).unwrap();
    let clicked = refine(&fake, &expanded, Refinement::Score { patches: vec![0] }).unwrap();
    assert_eq!(quiz(&clicked), quiz(&first));
}

fn pair_graph(label: &str) -> Explanation {
    let mut explanation = Fake::dnf(7, &[vec![17, 24]], true).explain(&sag(Search::Auto));
    explanation.target.label = label.into();
    let sag = explanation.sag.as_mut().unwrap();
    sag.whole = 0.5;
    sag.nodes.iter_mut().for_each(|node| node.probability = 0.25 * node.patches.len() as f32);
    explanation
}

#[test]
fn a_graph_is_written_as_dot() {
    let expected = r#"digraph {
  label="a \"cat\\N\" &amp;lt; }\n(P17 ∧ P24)"
  node [shape=box]
  0 [label="17 24\n100% (p = 0.500)" peripheries=2]
  1 [label="24\n50% (p = 0.250)"]
  2 [label="17\n50% (p = 0.250)"]
  0 -> 1 [label="−17"]
  0 -> 2 [label="−24"]
}
"#;
    assert_eq!(pair_graph("a \"cat\\N\" &lt;\n}").graph_dot().unwrap(), expected);
}

#[test]
fn a_graph_is_written_as_csv() {
    let expected = r#"class,node,patches,probability,share,root,parents,removed
"'=1+1, ""cat""",0,17 24,0.5,1,true,,
"'=1+1, ""cat""",1,24,0.25,0.5,false,0,17
"'=1+1, ""cat""",2,17,0.25,0.5,false,0,24
"#;
    assert_eq!(pair_graph("=1+1, \"cat\"").graph_csv().unwrap(), expected);
    assert_eq!(["@a", "\t-1", "a-b"].map(csv_text), ["\"'@a\"", "\"'\t-1\"", "\"a-b\""]);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_question_is_fair_and_rightly_answered(grid in 3..=7u8, seed in 0..1000u32, search in select(&SEARCHES[..])) {
        let class = Some(Class::Index(0));
        let sag = moody(grid, seed).explain(&Settings { grid, class, ..sag(search) }).sag.unwrap();
        let set = |patches: &[u8]| PatchSet::new(grid, patches.iter().copied());
        let mut asked = HashSet::new();
        for question in &sag.quiz {
            let [right, wrong] = [question.answer, 1 - question.answer].map(|it| &question.options[it]);
            prop_assert!(right.probability - wrong.probability >= 0.25 * sag.whole);
            prop_assert_eq!(right.patches.len(), wrong.patches.len());
            for option in [right, wrong] {
                prop_assert_eq!(sag.probability_of(&option.patches), Some(option.probability));
                prop_assert!(sag.nodes.iter().all(|node| !set(&option.patches).is_subset(set(&node.patches))));
                prop_assert!(asked.insert(&option.patches));
            }
        }
    }
}
