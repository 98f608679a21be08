//! What one conversation with an agent has been told is broken. It is kept beside the root's map, and is as disposable.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use lodemap_analysis::change::{Change, Comparison};
use lodemap_analysis::check::{Fault, faults};
use lodemap_analysis::{Error, Gaps, Result, Snapshot};
use lodemap_git::{Diff, Repository};
use lodemap_secrets::private;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::WorkTree;

/// The first event comes after its tool has run. What was written longer before it than this is not the agent's.
const FIRST_TOOL: Duration = Duration::from_secs(5 * 60);
const KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// It is locked for as long as it lives, so hooks that run at once do not both tell.
pub struct Watch {
    file: File,
    state: State,
}

/// What is compared at one event.
pub struct Span {
    head: Option<String>,
    /// The commit that the diff starts from, if that is not HEAD.
    since: Option<String>,
    diff: Diff,
}

/// What one event has found.
pub struct News {
    /// What to tell now, the latest first.
    pub untold: Vec<Fault>,
    /// How many of the places that were named before are still broken.
    pub still_broken: usize,
    /// As in [`Span`].
    pub since: Option<String>,
    state: State,
}

/// Held by the one process that builds a root's map in the background.
pub struct BuildLock {
    _file: File,
}

/// The path of each fault, by its fingerprint.
type Places = BTreeMap<u64, String>;

#[derive(Clone, Serialize, Deserialize)]
struct State {
    began: SystemTime,
    /// It follows HEAD only while nothing is left to mend, so a commit hides no break.
    base: Option<String>,
    /// What was broken before the agent began. It is known once a check has finished.
    inherited: Option<Places>,
    told: Places,
    /// What has been counted, and found no room to be named.
    waiting: BTreeSet<u64>,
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
        let folder = folder.join("conversations");
        let file = open_private(&folder, &format!("{:016x}", xxh3_64(conversation.as_bytes())))?;
        file.lock()?;
        if let Ok(state) = serde_json::from_reader(io::BufReader::new(&file)) {
            return Ok(Watch { file, state });
        }
        let state = State {
            began: SystemTime::now(),
            base: tree.head().cloned(),
            inherited: None,
            told: Places::new(),
            waiting: BTreeSet::new(),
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

    /// This needs no map, so it can run beside the map's refresh.
    pub fn span(&self, root: &Path) -> Result<Span> {
        let repository = Repository::discover(root).ok_or_else(|| Error::NoRepository(root.to_owned()))?;
        let head = repository.head()?;
        let since = match &self.state.base {
            Some(base) if head.as_ref() != Some(base) && repository.descends_from(base)? => Some(base.clone()),
            _ => None,
        };
        let diff = since.as_deref().map_or(Comparison::Uncommitted, Comparison::Since).read(root)?;
        Ok(Span { head, since, diff })
    }

    pub fn news(&self, snapshot: &Snapshot, Span { head, since, diff }: Span) -> Result<News> {
        let mut state = self.state.clone();
        let (found, mut inherited) = match state.inherited.take() {
            Some(inherited) => (faults_of(snapshot, diff)?, inherited),
            None => self.first_check(snapshot, diff)?,
        };

        // What a syntax error hides is not mended.
        let graph = snapshot.graph();
        let is_half_read =
            |path: &str| graph.file_at(path).is_some_and(|id| !graph.file(id).outline.problems.is_empty());
        let present = fingerprints(&found);
        for places in [&mut inherited, &mut state.told] {
            places.retain(|fingerprint, path| present.contains(fingerprint) || is_half_read(path));
        }

        let own = found.into_iter().filter(|fault| fault.is_certain() && !inherited.contains_key(&fault.fingerprint));
        let (told, mut untold): (Vec<_>, Vec<_>) = own.partition(|fault| state.told.contains_key(&fault.fingerprint));
        let is_waiting = |fault: &Fault| self.state.waiting.contains(&fault.fingerprint);
        untold.sort_by_key(is_waiting);
        state.waiting = fingerprints(&untold);
        state.inherited = Some(inherited);
        if since.is_none() || state.told.is_empty() && untold.is_empty() {
            state.base = head;
        }
        // The rest of a long list has its turn when the part that was named is done.
        if !told.is_empty() && untold.iter().all(is_waiting) {
            untold.clear();
        }
        Ok(News { untold, still_broken: told.len(), since, state })
    }

    /// Records that the first `named` of the untold have been told.
    pub fn remember(mut self, News { untold, mut state, .. }: News, named: usize) -> io::Result<()> {
        for fault in untold.into_iter().take(named) {
            state.waiting.remove(&fault.fingerprint);
            state.told.insert(fault.fingerprint, fault.path);
        }
        self.state = state;
        self.save()
    }

    /// All faults, and those of them that the files which were written lately do not account for.
    fn first_check(&self, snapshot: &Snapshot, diff: Diff) -> Result<(Vec<Fault>, Places)> {
        let root = snapshot.map().root();
        let mut recent = diff.clone();
        recent.files.retain(|file| written_at(&root.join(&file.path)).is_none_or(|time| self.is_recent(time)));
        let is_all_recent = recent.files.len() == diff.files.len();
        let found = faults_of(snapshot, diff)?;
        if is_all_recent || found.is_empty() {
            return Ok((found, Places::new()));
        }
        let own = fingerprints(&faults_of(snapshot, recent)?);
        let older = found.iter().filter(|fault| !own.contains(&fault.fingerprint));
        let inherited = older.map(|fault| (fault.fingerprint, fault.path.clone())).collect();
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
        open_private(folder, "building")
    }
}

fn faults_of(snapshot: &Snapshot, diff: Diff) -> Result<Vec<Fault>> {
    faults(snapshot, &Change::of(snapshot, diff)?, &Gaps::default())
}

fn fingerprints(faults: &[Fault]) -> BTreeSet<u64> {
    faults.iter().map(|fault| fault.fingerprint).collect()
}

/// The removal of a file is dated by the folder that held it.
fn written_at(path: &Path) -> Option<SystemTime> {
    path.ancestors().find_map(|part| part.symlink_metadata().ok())?.modified().ok()
}

fn open_private(folder: &Path, name: &str) -> io::Result<File> {
    let path = folder.join(name);
    private::create_folders(folder);
    private::file(&path);
    File::options().read(true).write(true).open(path)
}

fn forget_old(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if written_at(&entry.path()).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > KEPT) {
            _ = fs::remove_file(entry.path());
        }
    }
}
