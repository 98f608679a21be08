//! Where Jest, Vitest, Playwright and Node's runner keep the snapshots of a test file.

use crate::toolkit::paths;
use crate::toolkit::snapshots::Readers;

pub(crate) fn readers(path: &str) -> Option<Readers> {
    let (folder, name) = paths::split(path);
    let (above, folder_name) = paths::split(folder);
    let listed = name.strip_suffix(".snap").filter(|_| matches!(folder_name, "__snapshots__" | "snapshots"));
    let of_pictures = |folder: &str| {
        let (above, name) = paths::split(folder);
        let (home, kind) = paths::split(above);
        let screenshots = (kind == "__screenshots__").then(|| paths::join(home, name));
        screenshots.or_else(|| folder.strip_suffix("-snapshots").map(str::to_owned))
    };
    let file = listed
        .map(|test| paths::join(above, test))
        .or_else(|| path.strip_suffix(".snapshot").map(str::to_owned))
        .or_else(|| paths::folders(path).find_map(of_pictures))?;
    Some(Readers::in_file(file))
}
