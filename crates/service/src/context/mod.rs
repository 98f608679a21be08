//! What one request can draw on.

mod diffs;
mod root;
pub(crate) mod selecting;
mod targets;
mod writing;

use std::cell::OnceCell;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use lodemap_analysis::lacks::{incomplete_files, unparsed_gap};
use lodemap_analysis::{Gaps, Snapshot, count};
use lodemap_answer::{Channel, Code, Error, Form, Quotes, Result, Sheet, Step};
use lodemap_graph::CodeGraph;
use lodemap_index::{Control, Map};
use lodemap_ledger::Baseline;
use lodemap_records::{Access, Checkout, WorkTree, baseline};

use crate::input::Input;
use crate::{Options, Workspace};

/// How often an answer is begun, when files change between the scan and the reading of their source.
const ATTEMPTS: usize = 5;

/// Who asks about which workspace, and in what form.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub workspace: &'a Workspace,
    pub options: &'a Options,
    pub channel: Channel,
    pub control: &'a Control,
}

/// One attempt at an answer. An operation hands its parts to the functions that need them.
pub struct Context<'a> {
    call: Call<'a>,
    pub(crate) input: Input,
    pub(crate) sheet: &'a Sheet<'a>,
    pub(crate) gaps: &'a Gaps,
    pub(crate) tree: &'a WorkTree,
    pub(crate) ledger: &'a Access<'a>,
    /// The map of the whole answer, if this is one of its parts.
    shared_map: Option<Arc<Map>>,
    snapshot: OnceCell<Snapshot>,
}

impl Call<'_> {
    /// Runs an operation, and again on a fresh map if a file changed under it. So it must read source before it writes.
    ///
    /// A panic costs only this call.
    pub fn run<T>(self, mut operation: impl FnMut(&Context) -> Result<T>) -> Result<T> {
        for _ in 1..ATTEMPTS {
            match self.guarded_attempt(&mut operation) {
                Err(error) if error.code == Code::FilesChanging => {}
                outcome => return outcome,
            }
        }
        self.guarded_attempt(&mut operation)
    }

    fn guarded_attempt<T>(self, operation: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
        let whole = |cx: &Context| {
            if self.may_mistake_root() {
                cx.sheet.name_root();
            }
            operation(cx)
        };
        match catch_unwind(AssertUnwindSafe(|| self.attempt(self.options.form(self.channel), None, whole))) {
            Ok(outcome) => outcome.map_err(|error| error.within(&self.options.named_roots)),
            Err(_) => {
                let mend = "report the request and what was written to standard error";
                Err(Error::new(Code::Internal, "a bug in lodemap stopped this answer", mend))
            }
        }
    }

    fn attempt<T>(
        self,
        form: Form,
        shared_map: Option<Arc<Map>>,
        operation: impl FnOnce(&Context) -> Result<T>,
    ) -> Result<T> {
        let Call { workspace, options, channel, .. } = self;
        let gaps = &Gaps::default();
        let sheet = &Sheet::new(form, workspace.root(), gaps);
        let tree = &WorkTree::of(workspace.folders().clone());
        // `store` is no tool, so an agent is given the command too.
        let spell_link = |key: &str| {
            let link = Step::new("store").arg("op", "link").arg("key", key);
            link.within(&options.named_roots).spell(Channel::Cli)
        };
        let ledger = &Access::new(tree, workspace.cache_dir(), options.caller.identity(channel), gaps, &spell_link);
        let input = Input { channel };
        operation(&Context { call: self, input, sheet, gaps, tree, ledger, shared_map, snapshot: OnceCell::new() })
    }
}

impl Context<'_> {
    /// The map, brought up to date at the first call. The answer then names its revision and its gaps.
    pub(crate) fn snapshot(&self) -> lodemap_analysis::Result<&Snapshot> {
        if let Some(snapshot) = self.snapshot.get() {
            return Ok(snapshot);
        }
        let map = match &self.shared_map {
            Some(map) => Arc::clone(map),
            None => self.workspace.index.refresh(self.control)?,
        };
        self.sheet.set_revision(map.revision());
        for gap in map_gap(&map, self.channel).into_iter().chain(unparsed_gap(&map)) {
            self.sheet.add_map_gap(gap);
        }
        Ok(self.snapshot.get_or_init(|| Snapshot::new(map)))
    }

    /// Runs one part of this answer on a sheet of its own, and on the same map.
    pub(crate) fn part<T>(&self, form: Form, operation: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
        let map = self.snapshot()?.shared_map();
        // Each part says those that bear on it.
        self.sheet.waive_map_gaps();
        self.call.attempt(form, Some(map), operation)
    }

    pub(crate) fn map(&self) -> Result<&Map> {
        Ok(self.snapshot()?.map())
    }

    pub(crate) fn graph(&self) -> Result<&CodeGraph> {
        Ok(self.snapshot()?.graph())
    }

    pub(crate) fn quotes(&self) -> Result<Quotes<'_>> {
        Ok(self.sheet.quotes(self.snapshot()?))
    }

    /// It can do without a map that cannot be built.
    pub(crate) fn checkout(&self) -> lodemap_records::Result<Checkout<'_>> {
        Checkout::new(self.snapshot(), self.tree, self.gaps)
    }

    /// The state of the work tree, from which a record's later edits are told.
    pub(crate) fn baseline(&self) -> Result<Baseline> {
        let Some(repository) = self.tree.repository() else {
            return Ok(baseline(self.tree, None, None, || self.checkout())?);
        };
        // With the map at hand, git can be spared the files that it has not seen written.
        let map = self.snapshot.get().map(Snapshot::map).filter(|map| map.folders().repository().is_some());
        let uncommitted = if map.is_some_and(|map| self.workspace.scans_all_tracked(repository, map)) {
            self.uncommitted_in(repository)?
        } else {
            repository.uncommitted()
        };
        let head = self.workspace.head(repository);
        Ok(baseline(self.tree, head, uncommitted.ok(), || self.checkout())?)
    }
}

impl<'a> Deref for Context<'a> {
    type Target = Call<'a>;

    fn deref(&self) -> &Call<'a> {
        &self.call
    }
}

/// What any answer from this map may lack, in one line.
fn map_gap(map: &Map, channel: Channel) -> Option<String> {
    let lacks = incomplete_files(map);
    match &lacks[..] {
        [] => None,
        [(path, why)] => Some(format!("{path}: {why}")),
        _ => {
            let list = if channel == Channel::Cli { "lodemap index" } else { "the command `lodemap index`" };
            Some(format!("{} skipped or partly read; {list} lists them", count(lacks.len(), "file")))
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use clap::{Args, Command, FromArgMatches};
    use lodemap_graph::FileId;

    use super::*;

    /// Hands `test` a call on a workspace of one file, `a.txt`.
    fn with_call(test: impl FnOnce(Call, &Path)) {
        let root = tempfile::tempdir().unwrap();
        let cache = tempfile::tempdir().unwrap();
        let file = root.path().join("a.txt");
        fs::write(&file, "old").unwrap();
        let workspace = Workspace::at(root.path().to_owned(), cache.path().to_owned());
        let no_flags = Options::augment_args(Command::new("")).get_matches_from([""]);
        let options = Options::from_arg_matches(&no_flags).unwrap();
        let control = Control::default();
        test(Call { workspace: &workspace, options: &options, channel: Channel::Mcp, control: &control }, &file);
    }

    fn first_file(cx: &Context) -> Result<String> {
        Ok(cx.snapshot()?.source(FileId(0))?.to_string())
    }

    #[test]
    fn a_panic_costs_one_call() {
        with_call(|call, _| {
            let failed = call.run(|cx| first_file(cx).map(|text| panic!("{text}")));
            assert_eq!(failed.unwrap_err().code, Code::Internal);
            assert_eq!(call.run(first_file).unwrap(), "old");
        });
    }

    #[test]
    fn an_answer_restarts_when_a_file_is_first_edited_and_then_keeps_its_revision() {
        with_call(|call, file| {
            let mut edits = 0;
            let answer = call.run(|cx| {
                cx.map()?;
                edits += 1;
                fs::write(file, format!("edit {edits}")).unwrap();
                first_file(cx)
            });
            assert_eq!((answer.unwrap(), edits), ("edit 1".into(), 2));
            assert_eq!(call.run(first_file).unwrap(), "edit 2");
        });
    }

    #[test]
    fn an_answer_is_only_restarted_a_few_times() {
        with_call(|call, _| {
            let mut attempts = 0;
            let answer: Result<()> = call.run(|_| {
                attempts += 1;
                Err(lodemap_index::Changed::Cache.into())
            });
            assert_eq!((answer.unwrap_err().code, attempts), (Code::FilesChanging, ATTEMPTS));
        });
    }
}
