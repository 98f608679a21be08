//! Walking several roots as one: each as if it were alone, and nothing of the folder around them.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use lodemap_git::Folders;
use lodemap_system::RealPath;

use super::{MAX_FILES, walk_whole};
use crate::listing::{Listed, Listing};
use crate::stamp::Clock;
use crate::{Control, Error, repository};

pub(super) fn walk(folders: &Folders, cache_dir: &Path, control: &Control) -> Result<Listing, Error> {
    let clock = Clock::now();
    let surroundings = clock.stamp_all(&repository::surroundings(folders));
    let mut files = Vec::new();
    let mut guards = BTreeMap::new();
    for (folder, way) in folders.part_folders().zip(folders.parts()) {
        if folder.real_path().is_ok_and(|real| real != folder) {
            return Err(Error::Root { root: folder, source: io::Error::other("a link has taken its place") });
        }
        // A listing has one stamp for its surroundings, so those of the parts are guarded file by file.
        for file in repository::surroundings(&folder).iter().filter(|file| file.is_absolute()) {
            guards.entry(file.to_string_lossy().into_owned()).or_insert_with(|| clock.stamp_at(file));
        }
        let part = walk_whole(&folder, cache_dir, control)?;
        for (path, stamp) in part.guards.iter() {
            let path = if Path::new(path).is_absolute() { path.clone() } else { format!("{way}{path}") };
            guards.entry(path.trim_end_matches('/').to_owned()).or_insert(*stamp);
        }
        files.extend(part.files.into_iter().map(|file| Listed { path: format!("{way}{}", file.path).into(), ..file }));
        if files.len() > MAX_FILES {
            return Err(Error::TooManyFiles { root: folders.to_path_buf() });
        }
    }
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(Listing { files, guards: Arc::new(Vec::from_iter(guards)), surroundings })
}
