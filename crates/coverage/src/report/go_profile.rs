//! What `go test -coverprofile` writes: a line `FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT` for each block.

use super::{Format, Hits, Numbering, Report, Run, malformed};
use crate::Fault;

struct Block<'t> {
    file: &'t str,
    first_line: u32,
    was_executed: bool,
}

pub(super) fn read(text: &str) -> Result<Report, Fault> {
    if !text.ends_with('\n') {
        return Err(Fault::Damaged("its last line has no end".into()));
    }
    let mut files = Numbering::default();
    let mut hits: Vec<Hits> = Vec::new();
    for (index, line) in text.lines().map(str::trim).enumerate() {
        // Profiles that were joined have a line for the mode each.
        if line.is_empty() || line.starts_with("mode: ") {
            continue;
        }
        let block = Block::read(line).ok_or_else(|| malformed(index))?;
        let file = files.index(block.file);
        if file == hits.len() {
            hits.push(Hits { file, ..Hits::default() });
        }
        // Blocks lie only in the bodies of functions.
        let Hits { entered, not_entered, .. } = &mut hits[file];
        if block.was_executed { entered } else { not_entered }.push(block.first_line);
    }
    Ok(Report { format: Format::Go, files: files.names, runs: vec![Run { hits, ..Run::default() }] })
}

impl Block<'_> {
    fn read(line: &str) -> Option<Block<'_>> {
        let (file, numbers) = line.rsplit_once(':')?;
        let numbers: Vec<u64> = numbers.split(['.', ',', ' ']).map(str::parse).collect::<Result<_, _>>().ok()?;
        let [first_line, _, _, _, _, count] = numbers[..] else { return None };
        Some(Block { file, first_line: first_line.try_into().ok()?, was_executed: count > 0 })
    }
}
