//! `keyhole compose`

use std::path::PathBuf;

use keyhole_explain::report::Explanation;

use crate::output::ExportArgs;
use crate::{Result, files};

#[derive(clap::Args)]
pub struct ComposeArgs {
    /// Saved heatmaps of one image
    #[arg(required = true, num_args = 2.., value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder for STEM-composition.keyhole.json, .npy and .png. STEM is the first file's
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    #[command(flatten)]
    export: ExportArgs,
}

pub fn compose(args: &ComposeArgs) -> Result<()> {
    let read = |path: &PathBuf| {
        files::read_explanation(path).map_err(|cause| format!("{}: {cause}", path.display()).into())
    };
    let parts: Vec<_> = args.files.iter().map(read).collect::<Result<_>>()?;
    let composition = Explanation::compose(&parts)?;
    args.export.check(&composition.settings)?;

    files::create_folder(&args.out)?;
    let mut name = files::stem_of_saved(&args.files[0]).into_os_string();
    name.push("-composition.json");
    args.export.save(&composition, &files::output_stems(&[name.into()], &args.out)[0])
}
