//! What one conversation with an agent has been told is broken. It is kept beside the root's map, and is as disposable.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use lodemap_analysis::change::{Change, Extent};
use lodemap_analysis::check::{Defect, defects, is_partial, without_uses_of_imports};
use lodemap_analysis::{Error, Gaps, Result, Snapshot};
use lodemap_git::{Diff, Repository};
use lodemap_system::private;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Rules;
use crate::WorkTree;

/// The first event comes after its tool has run. What was written longer before it than this is not the agent's.
const FIRST_TOOL: Duration = Duration::from_secs(5 * 60);
const KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const CONVERSATIONS: &str = "conversations";

/// It is locked for as long as it lives, so hooks that run at once do not both tell.
pub struct Watch {
    file: File,
    state: State,
}

/// What is compared at one event.
pub struct Span {
    head: Option<String>,
    /// The commit that the diff starts from, if that is not HEAD.
    pub since: Option<String>,
}

/// What one event has found.
pub struct News {
    /// What to tell now: one place for each cause and then the others, each with the latest first.
    pub untold: Vec<Defect>,
    /// The places that were named before and are still broken.
    pub still_broken: Vec<Defect>,
    /// How many more wait to be named until those are mended.
    pub held_back: usize,
    pub mended: Mended,
    /// The rules that were not checked, unless that has been said.
    pub unchecked: Vec<String>,
    /// As in [`Span`].
    pub since: Option<String>,
    state: State,
}

/// How many of the places that were named have been mended since the last event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mended {
    Nothing,
    Part,
    All,
}

/// How many of a conversation's checks in a row were late. It has a file of its own, since a late one holds its watch.
pub struct Timeouts {
    path: PathBuf,
}

/// Held by the one process that builds a root's map in the background.
pub struct BuildLock {
    _file: File,
}

/// The path of each defect, by its fingerprint.
type Places = BTreeMap<u64, String>;

/// What one check has found.
struct Found {
    defects: Vec<Defect>,
    /// Others may be hidden.
    is_partial: bool,
    unchecked: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct State {
    began: SystemTime,
    /// It follows HEAD only while nothing is left to mend, so a commit hides no break.
    base: Option<String>,
    /// What was broken before the agent began.
    inherited: Places,
    /// A check has seen the whole diff.
    knows_inherited: bool,
    told: Places,
    /// What has been counted, and found no room to be named.
    waiting: BTreeSet<u64>,
    /// The last check that had all rules found one broken.
    may_hold_rule_breaks: bool,
    /// What the last check said of rules that it did not check.
    unchecked: Vec<String>,
    last_call: Option<ToolCall>,
}

#[derive(Clone, Serialize, Deserialize)]
struct ToolCall {
    id: String,
    /// The host whose hook answered for it.
    host: String,
}

impl Watch {
    /// `folder` is the root's own in the cache. A state that cannot be read is begun anew.
    pub fn open(folder: &Path, conversation: &str, tree: &WorkTree) -> io::Result<Watch> {
        let folder = folder.join(CONVERSATIONS);
        let file = open_private(&folder.join(file_name(conversation)))?;
        file.lock()?;
        if let Ok(state) = serde_json::from_reader(io::BufReader::new(&file)) {
            return Ok(Watch { file, state });
        }
        let state = State {
            began: SystemTime::now(),
            base: tree.head().cloned(),
            inherited: Places::new(),
            knows_inherited: false,
            told: Places::new(),
            waiting: BTreeSet::new(),
            may_hold_rule_breaks: false,
            unchecked: Vec::new(),
            last_call: None,
        };
        let mut watch = Watch { file, state };
        watch.save()?;
        forget_old(&folder);
        Ok(watch)
    }

    /// False if another host's hook has answered for this call of a tool, as happens where one host loads both.
    pub fn claim(&mut self, host: &str, id: &str) -> bool {
        let last = self.state.last_call.replace(ToolCall { id: id.to_owned(), host: host.to_owned() });
        last.is_none_or(|last| last.id != id || last.host == host)
    }

    pub fn span(&self, root: &Path) -> Result<Span> {
        let repository = Repository::discover(root).ok_or_else(|| Error::NoRepository(root.to_owned()))?;
        let head = repository.head()?;
        let since = match &self.state.base {
            Some(base) if head.as_ref() != Some(base) && repository.descends_from(base)? => Some(base.clone()),
            _ => None,
        };
        Ok(Span { head, since })
    }

    pub fn news(&self, snapshot: &Snapshot, Span { head, since }: Span, diff: Diff, rules: &Rules<'_>) -> Result<News> {
        let mut state = self.state.clone();
        let found = if state.knows_inherited {
            Found::in_diff(snapshot, diff, rules)?
        } else {
            let (found, inherited) = self.first_check(snapshot, diff, rules)?;
            state.inherited.extend(inherited);
            state.knows_inherited = !found.is_partial;
            found
        };
        let mended = state.forget_mended(snapshot, &found);

        let unchecked = found.unchecked.iter().filter(|gap| !state.unchecked.contains(gap)).cloned().collect();
        state.unchecked = found.unchecked;
        let mut own = found.defects;
        own.retain(|defect| defect.is_certain() && !state.inherited.contains_key(&defect.fingerprint));
        let is_told = |defect: &Defect| state.told.contains_key(&defect.fingerprint);
        let (still_broken, mut untold): (Vec<_>, Vec<_>) = without_uses_of_imports(own).into_iter().partition(is_told);
        let is_waiting = |defect: &Defect| self.state.waiting.contains(&defect.fingerprint);
        untold.sort_by_key(is_waiting);
        state.waiting = fingerprints(&untold);
        if since.is_none() || state.told.is_empty() && untold.is_empty() {
            state.base = head;
        }
        // The rest of a long list has its turn when the part that was named is done.
        let mut held_back = 0;
        if !still_broken.is_empty() && untold.iter().all(is_waiting) {
            held_back = untold.len();
            untold.clear();
        }
        Ok(News { untold: each_cause_first(untold), still_broken, held_back, mended, unchecked, since, state })
    }

    /// Records that the first `named` of the untold have been told.
    pub fn remember(mut self, News { untold, mut state, .. }: News, named: usize) -> io::Result<()> {
        for defect in untold.into_iter().take(named) {
            state.waiting.remove(&defect.fingerprint);
            state.told.insert(defect.fingerprint, defect.path);
        }
        self.state = state;
        self.save()
    }

    /// All defects, and those of them that the files which were written lately do not account for.
    fn first_check(&self, snapshot: &Snapshot, diff: Diff, rules: &Rules<'_>) -> Result<(Found, Places)> {
        let root = snapshot.map().root();
        let mut recent = diff.clone();
        recent.files.retain(|file| written_at(&root.join(&file.path)).is_none_or(|time| self.is_recent(time)));
        let is_all_recent = recent.files.len() == diff.files.len();
        let found = Found::in_diff(snapshot, diff, rules)?;
        if is_all_recent || found.defects.is_empty() {
            return Ok((found, Places::new()));
        }
        let mut own = fingerprints(&Found::in_diff(snapshot, recent, rules)?.defects);
        own.extend(self.state.told.keys().chain(&self.state.waiting));
        let older = found.defects.iter().filter(|defect| !own.contains(&defect.fingerprint));
        let inherited = older.map(|defect| (defect.fingerprint, defect.path.clone())).collect();
        Ok((found, inherited))
    }

    fn is_recent(&self, time: SystemTime) -> bool {
        self.state.began.duration_since(time).unwrap_or_default() < FIRST_TOOL
    }

    fn save(&mut self) -> io::Result<()> {
        let bytes = serde_json::to_vec(&self.state)?;
        self.file.rewind()?;
        self.file.write_all(&bytes)?;
        self.file.set_len(bytes.len() as u64)
    }
}

impl State {
    /// What a check could not see is not mended. A file that is half read also hides the breaks of its users.
    fn forget_mended(&mut self, snapshot: &Snapshot, found: &Found) -> Mended {
        // While rules are not checked, the places that broke them cannot be told from those that are mended.
        if found.is_partial || self.may_hold_rule_breaks && !found.unchecked.is_empty() {
            return Mended::Nothing;
        }
        self.may_hold_rule_breaks = found.defects.iter().any(Defect::is_of_rule);
        let graph = snapshot.graph();
        let has_syntax_error =
            |path: &str| graph.file_at(path).is_some_and(|id| !graph.file(id).outline.problems.is_empty());
        let present = fingerprints(&found.defects);
        let told_before = self.told.len();
        for places in [&mut self.inherited, &mut self.told] {
            places.retain(|fingerprint, path| present.contains(fingerprint) || has_syntax_error(path));
        }
        match self.told.len() {
            left if left == told_before => Mended::Nothing,
            0 => Mended::All,
            _ => Mended::Part,
        }
    }
}

impl Found {
    fn in_diff(snapshot: &Snapshot, diff: Diff, rules: &Rules<'_>) -> Result<Found> {
        let mut change = Change::of(snapshot, diff, Extent::Breaks)?;
        let unchecked = rules.enforce(snapshot, &mut change)?;
        Ok(Found { defects: defects(snapshot, &change, &Gaps::default())?, is_partial: is_partial(&change), unchecked })
    }
}

impl Timeouts {
    /// `folder` is the root's own in the cache.
    pub fn of(folder: &Path, conversation: &str) -> Timeouts {
        Timeouts { path: folder.join(CONVERSATIONS).join(file_name(conversation)).with_extension("late") }
    }

    /// Counts one more, and says how many there are now. The count is the file's length.
    pub fn add(&self) -> io::Result<u64> {
        let file = open_private(&self.path)?;
        file.lock()?;
        let count = file.metadata()?.len() + 1;
        file.set_len(count)?;
        Ok(count)
    }

    pub fn clear(&self) {
        _ = fs::remove_file(&self.path);
    }
}

impl BuildLock {
    /// `None` if another process has it.
    pub fn take(folder: &Path) -> Option<BuildLock> {
        let file = BuildLock::file(folder).ok()?;
        file.try_lock().ok().map(|()| BuildLock { _file: file })
    }

    pub fn is_taken(folder: &Path) -> bool {
        BuildLock::file(folder).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    fn file(folder: &Path) -> io::Result<File> {
        open_private(&folder.join("building"))
    }
}

/// So the many places of one cause do not crowd out another.
fn each_cause_first(defects: Vec<Defect>) -> Vec<Defect> {
    let mut causes = BTreeSet::new();
    let (mut ordered, repeats): (Vec<_>, Vec<_>) =
        defects.into_iter().partition(|defect| causes.insert((defect.problem, defect.target.clone())));
    ordered.extend(repeats);
    ordered
}

fn file_name(conversation: &str) -> String {
    format!("{:016x}", xxh3_64(conversation.as_bytes()))
}

fn fingerprints(defects: &[Defect]) -> BTreeSet<u64> {
    defects.iter().map(|defect| defect.fingerprint).collect()
}

/// The removal of a file is dated by the folder that held it.
fn written_at(path: &Path) -> Option<SystemTime> {
    path.ancestors().find_map(|part| part.symlink_metadata().ok())?.modified().ok()
}

fn open_private(path: &Path) -> io::Result<File> {
    path.parent().into_iter().for_each(private::create_folders);
    private::file(path);
    File::options().read(true).write(true).open(path)
}

fn forget_old(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if written_at(&entry.path()).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > KEPT) {
            _ = fs::remove_file(entry.path());
        }
    }
}
