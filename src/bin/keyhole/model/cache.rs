//! Files from the hub, kept for next time. A cache that cannot be read or written only costs time.

use std::fs;
use std::path::{Path, PathBuf};

use keyhole_model::{Download, sha256};

/// The cached file, if it is whole, and the version that the hub gave for it.
pub fn load(download: &Download) -> Option<(Vec<u8>, Option<String>)> {
    let path = path(download)?;
    let bytes = fs::read(&path).ok()?;
    if download.sha256.is_some() {
        return download.verify(&bytes).ok().map(|()| (bytes, None));
    }
    let stamp = fs::read_to_string(stamp_path(&path)).ok()?;
    let version = stamp.strip_prefix(&sha256(&bytes))?.trim();
    Some((bytes, Some(version.to_owned()).filter(|version| !version.is_empty())))
}

pub fn store(download: &Download, bytes: &[u8], version: Option<&str>) {
    let Some(path) = path(download) else { return };
    let stored = write_whole(&path, bytes).and_then(|()| match download.sha256 {
        Some(_) => Ok(()),
        None => write_whole(
            &stamp_path(&path),
            format!("{} {}", sha256(bytes), version.unwrap_or_default()).as_bytes(),
        ),
    });
    if let Err(cause) = stored {
        eprintln!("Note: {} could not be kept for next time: {cause}.", path.display());
    }
}

/// For a file that the hub no longer has.
pub fn forget(download: &Download) {
    // It is usually not there.
    let _ = path(download).map(fs::remove_file);
}

fn path(download: &Download) -> Option<PathBuf> {
    let chosen =
        std::env::var_os("KEYHOLE_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(
        chosen
            .or_else(|| Some(dirs::cache_dir()?.join("keyhole")))?
            .join(download.cache_path.as_ref()?),
    )
}

/// Holds the checksum and version of a file that the catalogue does not pin.
fn stamp_path(path: &Path) -> PathBuf {
    path.with_added_extension("stamp")
}

/// No reader ever sees part of the file, even if two programs write it at once.
fn write_whole(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let written = fs::write(&partial, bytes).and_then(|()| fs::rename(&partial, path));
    written.inspect_err(|_| drop(fs::remove_file(&partial)))
}
