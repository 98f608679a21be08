//! Where insta keeps a snapshot: as `snapshots/MODULE__PATH__NAME.snap`, beside the file that asserts it.

use crate::toolkit::paths;
use crate::toolkit::snapshots::Readers;

pub(crate) fn readers(path: &str) -> Option<Readers> {
    let (folder, name) = paths::split(path);
    let (home, "snapshots") = paths::split(folder) else { return None };
    // A suffix follows `@`, and the content of a binary snapshot has another ending after this one.
    let (name, _) = name.split_once(".snap")?;
    let (modules, name) = name.split('@').next()?.rsplit_once("__")?;
    let own = modules.rsplit("__").flat_map(|module| [module.to_owned(), module.replace('_', "-")]);
    let stems = own.chain(["mod", "lib", "main"].map(str::to_owned));
    // A test's later snapshots are numbered.
    let name = name.rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(name, _)| name);
    Some(Readers {
        files: stems.map(|stem| paths::join(home, &format!("{stem}.rs"))).collect(),
        names: vec![name.to_owned(), format!("test_{name}")],
        ..Readers::default()
    })
}
