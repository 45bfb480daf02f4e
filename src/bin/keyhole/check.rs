//! `keyhole check`

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use futures::executor::block_on;
use indicatif::ProgressBar;
use keyhole_explain::picture::{Fit, Picture, Preprocessing};
use keyhole_explain::probe::{Evaluator, Probe, Readout};
use keyhole_model::agreement::{self, Agreement, Disagreement, Predictions};

use crate::runner::{RunArgs, Runner};
use crate::{Result, files, model};

/// How many disagreements are listed. The JSON has them all.
const LISTED: usize = 10;

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A CSV with each image's file name, and the class that your own code predicts for it
    predictions: PathBuf,
    /// The images, or folders that hold them [default: the folder of the CSV]
    #[arg(value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: RunArgs,
}

pub fn check(args: &CheckArgs) -> Result<()> {
    let table = model::read(&args.predictions)?;
    let beside_table = [args.predictions.with_file_name(".")];
    let mut paths = Vec::new();
    for root in if args.images.is_empty() { &beside_table[..] } else { &args.images } {
        list_files(root, &mut paths)
            .map_err(|cause| format!("{} cannot be read: {cause}.", root.display()))?;
    }
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();

    let runner = Runner::new(&args.run)?;
    let classifier = &runner.classifier;
    let predictions = Predictions::parse(&table.name, &table.bytes, &classifier.labels)?;
    let (spinner, mut last) = (ProgressBar::new_spinner(), None::<(usize, Picture)>);
    let classify = async |image: usize, preprocessing: &Preprocessing| -> Result<_> {
        spinner.set_message(names[image].clone());
        let read = || {
            files::read_picture(&paths[image]).map_err(|cause| format!("{}: {cause}", names[image]))
        };
        let picture =
            last.take().filter(|last| last.0 == image).map_or_else(read, |last| Ok(last.1))?;
        let subject = runner.subject(preprocessing.apply(&last.insert((image, picture)).1)?)?;
        Ok(subject.evaluate(&[Probe::default()], Readout::Logits).await?.concat())
    };
    let agreement =
        block_on(agreement::check(&predictions, &names, &classifier.preprocessing, classify))?;
    spinner.finish_and_clear();
    if args.json {
        return Ok(writeln!(stdout(), "{}", serde_json::to_string(&agreement)?)?);
    }
    Ok(print(&agreement, &classifier.labels)?)
}

/// It does not follow links to folders inside, which could lead in a circle.
fn list_files(path: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if path.metadata()?.is_file() {
        files.push(path.to_owned());
        return Ok(());
    }
    for entry in path.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            list_files(&entry.path(), files)?
        } else {
            files.push(entry.path())
        }
    }
    Ok(())
}

fn print(agreement: &Agreement, labels: &[String]) -> std::io::Result<()> {
    let mut out = stdout();
    writeln!(out, "{}", agreement.summary)?;
    for Disagreement { file, expected, found } in agreement.disagreements.iter().take(LISTED) {
        writeln!(
            out,
            "  {file}: {} here, {} in your predictions",
            labels[*found], labels[*expected]
        )?;
    }
    if let Some(suggestion) = &agreement.suggestion {
        writeln!(out, "{}\n  {}", suggestion.summary, flags(&suggestion.preprocessing))?;
    }
    Ok(())
}

fn flags(preprocessing: &Preprocessing) -> String {
    let Preprocessing { fit, crop_pct, keep_aspect, order, range, mean, deviation, .. } =
        *preprocessing;
    let crop = if fit == Fit::Crop && keep_aspect {
        format!(" --crop-pct {crop_pct}")
    } else {
        String::new()
    };
    let [mean, deviation] =
        [mean, deviation].map(|numbers| numbers.map(|number| number.to_string()).join(","));
    format!(
        "--fit {}{crop} --order {} --range {} --mean {mean} --deviation {deviation}",
        word(fit),
        word(order),
        word(range)
    )
}

fn word(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
