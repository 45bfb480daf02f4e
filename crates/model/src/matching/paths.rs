//! Which file a table means, when it was written on another machine.

use std::collections::HashMap;

use super::table::is_image;

/// More parts of a path tell no two files apart, and would cost memory by their square.
const MAX_PARTS: usize = 16;

/// For each path that is `wanted`, the one among `paths` that has the longest ending in common with
/// it, unless there is a tie.
pub fn match_paths(wanted: &[String], paths: &[String]) -> Vec<Option<usize>> {
    let mut owners = HashMap::new();
    for (index, path) in paths.iter().enumerate() {
        for ending in endings(path) {
            owners.entry(ending).and_modify(|owner| *owner = None).or_insert(Some(index));
        }
    }
    let owner = |path: &String| *endings(path).iter().find_map(|ending| owners.get(ending))?;
    wanted.iter().map(owner).collect()
}

/// From the longest to the shortest, and then again without the extension, which tables may omit.
fn endings(path: &str) -> Vec<String> {
    let path =
        format!("/{}", path.to_lowercase().replace('\\', "/").replace(char::is_whitespace, " "));
    let bare = path.rsplit_once('.').filter(|_| is_image(&path)).map(|(bare, _)| bare);
    let endings = |path: &str| {
        let starts = path.rmatch_indices('/').take(MAX_PARTS);
        starts.map(|(start, _)| path[start..].to_owned()).collect::<Vec<_>>().into_iter().rev()
    };
    endings(&path).chain(bare.into_iter().flat_map(endings)).collect()
}
