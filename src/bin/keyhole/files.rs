//! Reading inputs, and writing results without harming any other file.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use keyhole_explain::picture::Picture;
use keyhole_explain::report::Explanation;

use crate::Result;

pub fn read_picture(path: &Path) -> Result<Picture> {
    Ok(Picture::decode(&read(path)?)?)
}

pub fn read_explanation(path: &Path) -> Result<Explanation> {
    Ok(Explanation::from_file(&read(path)?)?)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| format!("This file cannot be read: {cause}.");
    Picture::check_file_size(path.metadata().map_err(unreadable)?.len())?;
    Ok(fs::read(path).map_err(unreadable)?)
}

pub fn create_folder(path: &Path) -> Result<()> {
    let failed = |cause| format!("The folder {} cannot be made: {cause}.", path.display());
    Ok(fs::create_dir_all(path).map_err(failed)?)
}

/// No reader ever sees part of the file, even if the program is killed or two write it at once.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let written = fs::write(&partial, bytes).and_then(|()| fs::rename(&partial, path));
    written.map_err(|cause| {
        drop(fs::remove_file(&partial));
        format!("{} cannot be written: {cause}.", path.display()).into()
    })
}

/// The path of a saved explanation without its `.keyhole.json`, or any other extension.
pub fn stem_of_saved(path: &Path) -> PathBuf {
    let stem = path.with_extension("");
    if stem.extension().is_some_and(|it| it == "keyhole") { stem.with_extension("") } else { stem }
}

/// For each image, the path of its results but for the extension. That is `folder/STEM`, or
/// `STEM-2` and so on where it would overwrite another image's results, or a picture of the user's.
pub fn output_stems(images: &[PathBuf], folder: &Path) -> Vec<PathBuf> {
    let inputs: HashSet<_> = images.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let holds_users_picture = |stem: &str| {
        let beside = |extension| folder.join(format!("{stem}.{extension}"));
        // Our own PNG always has a .npy beside it.
        beside("png")
            .canonicalize()
            .is_ok_and(|png| inputs.contains(&png) || !beside("npy").exists())
    };
    // Lower case, since many file systems ignore case.
    let mut taken = HashSet::new();
    let mut take = |stem: &String| !holds_users_picture(stem) && taken.insert(stem.to_lowercase());

    // Every image that can have its own stem gets it, before any numbered one is given out.
    let stems =
        images.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into());
    let stems: Vec<(bool, String)> = stems.map(|stem| (take(&stem), stem)).collect();
    let free = |(is_own, stem): (bool, String)| {
        let mut numbered = (2..).map(|number| format!("{stem}-{number}"));
        let other = if is_own { None } else { numbered.find(&mut take) };
        folder.join(other.unwrap_or(stem))
    };
    stems.into_iter().map(free).collect()
}
