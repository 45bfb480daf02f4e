//! `keyhole refine`

use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use futures::executor::block_on;
use keyhole_explain::Refinement;
use keyhole_explain::probe::Baseline;

use crate::explain::progress_bar;
use crate::output::ExportArgs;
use crate::runner::{RunArgs, Runner};
use crate::{Result, files, for_each_file};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("action").conflicts_with_all(["passes", "seconds"]))]
pub struct RefineArgs {
    /// Saved explanations, which are rewritten. With no other action, a graph's search goes on
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A budget for the search, in passes through the model
    #[arg(long)]
    passes: Option<usize>,
    /// A budget for the search, in seconds
    #[arg(long)]
    seconds: Option<f32>,
    /// Shows all the children of the node with these patches
    #[arg(long, value_name = "PATCHES", value_delimiter = ',', group = "action")]
    expand: Option<Vec<u8>>,
    /// Scores this set of patches
    #[arg(long, value_name = "PATCHES", value_delimiter = ',', group = "action")]
    score: Option<Vec<u8>>,
    /// Scores every subset of each root shown, if it has at most 12 patches
    #[arg(long, group = "action")]
    check_minimality: bool,
    /// Scores each root on the other two baselines
    #[arg(long, group = "action")]
    check_baselines: bool,
    /// Looks for the fewest patches whose hiding changes the model's answer
    #[arg(long, group = "action")]
    flip: bool,
    /// Measures a heatmap's minimal size, deletion and insertion
    #[arg(long, group = "action")]
    metrics: bool,
    /// In how many steps the metrics hide or reveal the pixels [default: as before, or 32]
    #[arg(long, value_name = "STEPS", requires = "metrics")]
    metric_steps: Option<usize>,
    /// What shows where the metrics hide pixels [default: as before, or the map's own]
    #[arg(long, value_name = "BASELINE", requires = "metrics")]
    metric_baseline: Option<Baseline>,
    #[command(flatten)]
    export: ExportArgs,
    #[command(flatten)]
    run: RunArgs,
}

impl RefineArgs {
    fn refinement(&self) -> Refinement {
        match (self.expand.clone(), self.score.clone()) {
            (Some(patches), _) => Refinement::Expand { patches },
            (_, Some(patches)) => Refinement::Score { patches },
            _ if self.check_minimality => Refinement::CheckMinimality,
            _ if self.check_baselines => Refinement::CheckBaselines,
            _ if self.flip => Refinement::Flip,
            _ if self.metrics => {
                Refinement::Measure { steps: self.metric_steps, baseline: self.metric_baseline }
            }
            _ => Refinement::SearchFurther { passes: self.passes, seconds: self.seconds },
        }
    }
}

pub fn refine(args: &RefineArgs) -> Result<ExitCode> {
    let (runner, refinement) = (Runner::new(&args.run)?, args.refinement());
    for_each_file(&args.files, |_, path| {
        let earlier = files::read_explanation(path)?;
        let session = runner.session(earlier.input()?)?;
        let on_progress = progress_bar(&path.display(), &runner);
        let later = block_on(session.refine(&earlier, &refinement, on_progress))?;
        args.export.save_again(&later, path)?;
        if let (Some(patches), Some(sag)) = (&args.score, &later.sag)
            && let Some(probability) = sag.probability_of(patches)
        {
            writeln!(stdout(), "  scored {patches:?}: {:.1}%", 100.0 * probability)?;
        }
        args.export.check(&later.settings)
    })
}
