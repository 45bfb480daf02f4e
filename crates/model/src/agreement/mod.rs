//! Does the model predict here what it predicts in the user's own code? If not, the preprocessing is
//! the usual reason, so this also looks for one that does.

mod candidates;
mod predictions;

pub use predictions::{Prediction, Predictions};

use keyhole_explain::picture::Preprocessing;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::Error;
use crate::matching::match_paths;
use candidates::candidates;

/// A candidate drops out of the search when it has missed this many more images than the best.
const MAX_LAG: usize = 2;
/// After this many images only the best few go on, so that a long list costs a few passes an image.
const HEAT_IMAGES: usize = 24;
const FINALISTS: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Agreement {
    pub compared: usize,
    pub agreed: usize,
    pub disagreements: Vec<Disagreement>,
    /// Files in the predictions that match none of the images, or several.
    pub missing: Vec<String>,
    #[tsify(optional)]
    pub suggestion: Option<Suggestion>,
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct Disagreement {
    pub file: String,
    /// The class in the user's predictions.
    pub expected: usize,
    /// The top class here.
    pub found: usize,
}

/// Preprocessing that leaves at most half as many disagreements.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Suggestion {
    pub preprocessing: Preprocessing,
    pub agreed: usize,
    pub summary: String,
}

/// `classify` gives the class scores of the image at that index of `images`, which are names or paths.
/// It is asked about one image many times in a row, so it should keep the last one decoded.
pub async fn check<E: From<Error>>(
    predictions: &Predictions,
    images: &[String],
    preprocessing: &Preprocessing,
    mut classify: impl AsyncFnMut(usize, &Preprocessing) -> Result<Vec<f32>, E>,
) -> Result<Agreement, E> {
    let mut top_class = async |image, preprocessing: &Preprocessing| {
        let scores = classify(image, preprocessing).await?;
        Ok::<_, E>(
            (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0),
        )
    };
    let (mut wrong, mut right, mut disagreements, mut missing) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let files: Vec<_> = predictions.rows.iter().map(|row| row.file.clone()).collect();
    for (row, image) in predictions.rows.iter().zip(match_paths(&files, images)) {
        let Some((image, &expected)) = image.zip(row.classes.first()) else {
            missing.push(row.file.clone());
            continue;
        };
        let found = top_class(image, preprocessing).await?;
        if row.classes.contains(&found) {
            right.push((image, row));
        } else {
            wrong.push((image, row));
            disagreements.push(Disagreement { file: row.file.clone(), expected, found });
        }
    }
    let (compared, agreed) = (right.len() + wrong.len(), right.len());
    if compared == 0 {
        return Err(Error::NoImagesInCommon(missing.into_iter().next().unwrap_or_default()).into());
    }

    // Wrong and right images take turns: a candidate must mend the first without breaking the second.
    let turns = (0..compared).flat_map(|turn| [wrong.get(turn), right.get(turn)]).flatten();
    let mut race: Vec<_> =
        candidates(preprocessing).into_iter().map(|candidate| (0, candidate)).collect();
    for (seen, &(image, row)) in turns.take_while(|_| !wrong.is_empty()).enumerate() {
        for (misses, candidate) in &mut race {
            *misses += usize::from(
                !row.classes.contains(&top_class(image, &candidate.preprocessing).await?),
            );
        }
        race.sort_by_key(|(misses, candidate)| (*misses, candidate.changes.len()));
        let limit = race.first().map_or(0, |best| best.0 + MAX_LAG).min(wrong.len() / 2);
        race.retain(|(misses, _)| *misses <= limit);
        if seen >= HEAT_IMAGES {
            race.truncate(FINALISTS);
        }
    }
    let suggestion = race.into_iter().next().filter(|_| !wrong.is_empty()).map(|(misses, best)| {
        let agreed = compared - misses;
        let summary =
            format!("With {}, {agreed} of {compared} would agree.", best.changes.join(" and "));
        Suggestion { preprocessing: best.preprocessing, agreed, summary }
    });

    let mut summary = format!("{agreed} of {compared} predictions agree.");
    if !missing.is_empty() {
        summary += &format!(" No image was found for {} more.", missing.len());
    }
    if suggestion.is_none() && 10 * agreed < 9 * compared {
        summary += " No common preprocessing does much better: check the input size and the order of the labels.";
    }
    Ok(Agreement { compared, agreed, disagreements, missing, suggestion, summary })
}
