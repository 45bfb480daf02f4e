use futures::executor::block_on;
use keyhole_explain::picture::{ChannelOrder, Fit, Preprocessing, ValueRange};
use keyhole_model::agreement::{Agreement, Predictions, check};
use keyhole_model::{Error, Result};

const LABELS: [&str; 3] = ["tabby, tabby cat", "golden retriever", "owl"];

fn parse(csv: &str) -> Result<Predictions> {
    Predictions::parse("mine.csv", csv.as_bytes(), &LABELS.map(str::to_owned))
}

/// Image `n` is of class `n % 3`, and a fake model gets it right when `is_right` says so.
fn check_with(
    count: usize,
    is_right: impl Fn(usize, &Preprocessing) -> bool,
) -> (Agreement, usize) {
    let images: Vec<_> = (0..count).map(|image| format!("photos/{image}.jpg")).collect();
    let csv: String = (0..count).map(|image| format!("{image}.jpg,{}\n", image % 3)).collect();
    let mut passes = 0;
    let classify = async |image: usize, preprocessing: &Preprocessing| {
        passes += 1;
        let top = (image + usize::from(!is_right(image, preprocessing))) % 3;
        Ok::<_, Error>((0..3).map(|class| f32::from(class == top)).collect())
    };
    (
        block_on(check(&parse(&csv).unwrap(), &images, &Preprocessing::default(), classify))
            .unwrap(),
        passes,
    )
}

#[test]
fn every_usual_form_gives_the_same_predictions() {
    for csv in [
        "a.jpg,1\nb.PNG,0",
        "\u{feff}file;prediction\r\na.jpg;golden retriever\r\nb.PNG;tabby, tabby cat\r\n;\r\n",
        "My results\n\nimage\tclass\tscore\na.jpg\tGolden_Retriever\t1\nb.PNG\ttabby\t0\n",
        ",path,label,pred,pred_prob\n0,a.jpg,2,1.0,1\n1,b.PNG,2,0.0,1\n",
        "true_label, predicted_label, predicted_index, file\nowl, \"golden retriever\", 1, a.jpg\nowl, tabby, 0, b.PNG",
        "a.jpg,golden retriever,0.93\nb.PNG,\"tabby, tabby cat\",0.5",
    ] {
        let rows: Vec<_> =
            parse(csv).unwrap().rows.into_iter().map(|row| (row.file, row.classes)).collect();
        assert_eq!(rows, [("a.jpg".to_owned(), vec![1]), ("b.PNG".to_owned(), vec![0])], "{csv}");
    }
}

#[test]
fn an_unclear_table_is_refused_with_the_cause() {
    for (csv, cause) in [
        ("a.jpg,1,2\nb.jpg,0,0", "several columns"),
        ("file,label,prediction\na.jpg,owl,wolf", "“wolf”, for a.jpg"),
        ("a.jpg,3", "index below 3"),
        ("file,true label\na.jpg,1", "no column"),
        ("a,1\nb,0", "file name"),
    ] {
        let message = parse(csv).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn full_agreement_costs_one_pass_an_image() {
    let (agreement, passes) = check_with(9, |_, _| true);
    assert_eq!(
        (agreement.agreed, agreement.compared, agreement.suggestion, passes),
        (9, 9, None, 9)
    );
}

#[test]
fn the_preprocessing_that_agrees_is_found_with_the_fewest_changes() {
    let trained = |p: &Preprocessing| {
        p.order == ChannelOrder::Bgr && p.range == ValueRange::Unit && p.mean == [0.5; 3]
    };
    let (agreement, passes) = check_with(400, |image, p| trained(p) || image % 4 == 0);
    let suggestion = agreement.suggestion.unwrap();
    assert_eq!(
        (agreement.agreed, agreement.disagreements.len(), suggestion.agreed),
        (100, 300, 400)
    );
    assert!(trained(&suggestion.preprocessing) && suggestion.preprocessing.fit == Fit::Crop);
    assert_eq!(suggestion.summary, "With BGR order and colours in -1..1, 400 of 400 would agree.");
    assert!(passes < 5 * 400, "{passes}");
}

#[test]
fn a_slightly_better_one_is_not_suggested() {
    let (agreement, _) = check_with(30, |image, p| image < if p.fit == Fit::Pad { 12 } else { 10 });
    assert_eq!(agreement.suggestion, None);
    assert!(agreement.summary.contains("order of the labels"));
}

#[test]
fn files_match_by_their_longest_ending() {
    let images = ["set/cat/1.jpg", "set/dog/1.jpg", "set/2.jpg"].map(str::to_owned);
    let run = |csv: &str| {
        let classify = async |image: usize, _: &Preprocessing| {
            Ok::<_, Error>((0..3).map(|class| f32::from(class == image)).collect())
        };
        block_on(check(&parse(csv).unwrap(), &images, &Preprocessing::default(), classify))
    };
    let agreement = run("C:\\data\\dog\\1.jpg,1\n/mnt/2.JPG,2\n1.jpg,0\n3.jpg,0").unwrap();
    assert_eq!((agreement.agreed, agreement.compared), (2, 2));
    assert_eq!(agreement.missing, ["1.jpg", "3.jpg"]);
    assert!(run("3.jpg,0").is_err());
}
