//! LCOV's tracefile, as `geninfo(1)` describes it.

use rustc_hash::FxHashMap;

use super::{Format, Hits, Numbering, Report, Run, malformed};
use crate::Fault;

/// The lines from `SF:` to `end_of_record`.
#[derive(Default)]
struct Section<'t> {
    hits: Hits,
    /// The first lines of the functions, by their names or, since LCOV 2.2, their indexes.
    starts: FxHashMap<&'t str, Vec<u32>>,
    /// Whether a function of each name was called.
    called: Vec<(&'t str, bool)>,
}

pub(super) fn read(text: &str) -> Result<Report, Fault> {
    let mut files = Numbering::default();
    let mut names = Numbering::default();
    let mut runs: Vec<Run> = Vec::new();
    let mut name = "";
    let mut open: Option<Section> = None;
    for (index, line) in text.lines().map(str::trim).enumerate() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (tag, fields) = line.split_once(':').unwrap_or((line, ""));
        match (tag, open.take()) {
            ("TN", None) => name = fields,
            ("SF", None) => {
                let hits = Hits { file: files.index(fields), ..Hits::default() };
                open = Some(Section { hits, ..Section::default() });
            }
            ("end_of_record", Some(section)) => {
                let run = names.index(name);
                if run == runs.len() {
                    runs.push(Run { name: name.to_owned(), ..Run::default() });
                }
                runs[run].hits.push(section.finish());
            }
            ("TN" | "SF", Some(_)) | (_, None) => return Err(malformed(index)),
            (_, Some(mut section)) => {
                section.add(tag, fields).ok_or_else(|| malformed(index))?;
                open = Some(section);
            }
        }
    }
    if open.is_some() {
        return Err(Fault::Damaged("its last file has no `end_of_record`".into()));
    }
    Ok(Report { format: Format::Lcov, files: files.names, runs })
}

impl<'t> Section<'t> {
    /// `None` if the line is malformed. Branches and totals say nothing that the lines do not.
    fn add(&mut self, tag: &str, fields: &'t str) -> Option<()> {
        let first_of = |fields: &'t str| fields.split(',').next();
        match (tag, fields.split_once(',')) {
            ("DA", Some((line, rest))) => {
                let line: u32 = line.parse().ok()?;
                self.hits.lines.extend(is_positive(first_of(rest)?)?.then_some(line));
            }
            ("FN", Some((line, rest))) => {
                let after_last_line = rest.split_once(',').filter(|(last, _)| last.parse::<u32>().is_ok());
                let name = after_last_line.map_or(rest, |(_, name)| name);
                self.starts.entry(name).or_default().push(line.parse().ok()?);
            }
            ("FNL", Some((index, rest))) => self.starts.entry(index).or_default().push(first_of(rest)?.parse().ok()?),
            ("FNDA", Some((count, name))) => self.called.push((name, is_positive(count)?)),
            ("FNA", Some((index, rest))) => self.called.push((index, is_positive(first_of(rest)?)?)),
            ("DA" | "FN" | "FNL" | "FNDA" | "FNA", None) => return None,
            _ => {}
        }
        Some(())
    }

    /// Of functions that share a name, all count as called if one was.
    fn finish(mut self) -> Hits {
        self.called.sort_by_key(|&(_, is_called)| !is_called);
        for (name, is_called) in self.called {
            let list = if is_called { &mut self.hits.entered } else { &mut self.hits.not_entered };
            list.extend(self.starts.remove(name).unwrap_or_default());
        }
        self.hits
    }
}

/// Tools write counts that have overflowed as negative numbers, and large ones with an exponent.
fn is_positive(count: &str) -> Option<bool> {
    Some(count.parse::<f64>().ok()? != 0.0)
}
