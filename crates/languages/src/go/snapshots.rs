//! Golden files and seeds for fuzzing, which lie under the `testdata` of their package.

use crate::toolkit::paths;
use crate::toolkit::snapshots::Readers;

const FOLDERS: [&str; 3] = ["testdata", "__snapshots__", ".snapshots"];

pub(crate) fn readers(path: &str) -> Option<Readers> {
    let data_in = |folder| Some((folder, FOLDERS.into_iter().find(|&name| name == paths::split(folder).1)?));
    let (folder, name) = paths::folders(path).filter_map(data_in).last()?;
    let rest = &path[folder.len()..];
    Some(Readers {
        folder: Some(paths::split(folder).0.to_owned()),
        // Libraries name the file, or a folder above it, after the test.
        names: rest.split(['/', '.', '-']).map(str::to_owned).collect(),
        data_folder: Some((name, rest.to_owned())),
        ..Readers::default()
    })
}
