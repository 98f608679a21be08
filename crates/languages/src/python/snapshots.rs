//! Where syrupy and like plug-ins keep the snapshots of a test module: in a file or a folder of its name.

use super::set_up::is_test_module;
use crate::toolkit::paths;
use crate::toolkit::snapshots::Readers;

pub(crate) fn readers(path: &str) -> Option<Readers> {
    let place =
        path.strip_suffix(".ambr").or_else(|| paths::folders(path).filter(|folder| is_test_module(folder)).last())?;
    let (folder, module) = paths::split(place);
    let (above, folder_name) = paths::split(folder);
    let home = if matches!(folder_name, "__snapshots__" | "snapshots") { above } else { folder };
    // `TestCart.test_total[empty].json` is that of one test.
    let names = path[place.len()..].split(['/', '.', '[']).map(str::to_owned).collect();
    Some(Readers { names, ..Readers::in_file(paths::join(home, &format!("{module}.py"))) })
}
