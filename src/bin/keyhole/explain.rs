//! `keyhole explain` and `keyhole refine`

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use futures::executor::block_on;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use keyhole_explain::report::Explanation;
use keyhole_explain::{Progress, Refinement, Settings};

use crate::runner::{RunArgs, Runner};
use crate::{Result, files, for_each_file};

#[derive(clap::Args)]
pub struct ExplainArgs {
    #[arg(required = true, value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// The folder for STEM.keyhole.json and, for a heatmap, STEM.npy and STEM.png
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(clap::Args)]
pub struct RefineArgs {
    /// Saved graphs, which are rewritten. Without --expand or --score, the search goes on
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A budget for the search, in passes through the model
    #[arg(long)]
    passes: Option<usize>,
    /// A budget for the search, in seconds
    #[arg(long)]
    seconds: Option<f32>,
    /// Shows all the children of the node with these patches
    #[arg(long, value_name = "PATCHES", value_delimiter = ',', conflicts_with_all = ["passes", "seconds"])]
    expand: Option<Vec<u8>>,
    /// Scores this set of patches
    #[arg(long, value_name = "PATCHES", value_delimiter = ',', conflicts_with_all = ["passes", "seconds", "expand"])]
    score: Option<Vec<u8>>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn explain(args: &ExplainArgs) -> Result<ExitCode> {
    args.settings.validate()?;
    let runner = Runner::new(&args.run)?;
    files::create_folder(&args.out)?;
    let stems = files::output_stems(&args.images, &args.out);
    for_each_file(&args.images, |index, path| {
        let session = runner.open(path)?;
        let explanation = block_on(session.explain(&args.settings, progress_bar(path, &runner)))?;
        let output = |extension| stems[index].with_added_extension(extension);
        if let Some(heatmap) = &explanation.heatmap {
            files::write(&output("npy"), &heatmap.to_npy())?;
            files::write(&output("png"), &heatmap.overlay(&explanation.input()?.picture).to_png())?;
        }
        save(&explanation, &output("keyhole.json"))
    })
}

pub fn refine(args: &RefineArgs) -> Result<ExitCode> {
    let refinement = match (args.expand.clone(), args.score.clone()) {
        (Some(patches), _) => Refinement::Expand { patches },
        (_, Some(patches)) => Refinement::Score { patches },
        _ => Refinement::SearchFurther { passes: args.passes, seconds: args.seconds },
    };
    let runner = Runner::new(&args.run)?;
    for_each_file(&args.files, |_, path| {
        let earlier = files::read_explanation(path)?;
        let session = runner.session(earlier.input()?)?;
        let later = block_on(session.refine(&earlier, &refinement, progress_bar(path, &runner)))?;
        save(&later, path)?;
        if let (Some(patches), Some(sag)) = (&args.score, &later.sag)
            && let Some(probability) = sag.probability_of(patches)
        {
            writeln!(stdout(), "  scored {patches:?}: {:.1}%", 100.0 * probability)?;
        }
        Ok(())
    })
}

/// Draws only on a terminal, and clears itself when dropped.
fn progress_bar(path: &Path, runner: &Runner) -> impl FnMut(Progress) + use<> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} passes, {eta} left");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message(format!("{} on {}", path.display(), runner.device_name()))
        .with_finish(ProgressFinish::AndClear);
    move |Progress { done, total, .. }| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}

/// Also says what was found.
fn save(explanation: &Explanation, path: &Path) -> Result<()> {
    files::write(path, explanation.to_json().as_bytes())?;
    let Explanation { target, passes, .. } = explanation;
    let (mut out, percent) = (stdout(), 100.0 * target.probability);
    writeln!(out, "{}: {}, {percent:.1}%, in {passes} passes", path.display(), target.label)?;
    for root in explanation.sag.iter().flat_map(|sag| &sag.nodes).filter(|node| node.root) {
        writeln!(out, "  root {:?}: {:.1}%", root.patches, 100.0 * root.probability)?;
    }
    for statement in &explanation.statements {
        writeln!(out, "  {}", statement.message)?;
    }
    Ok(())
}
