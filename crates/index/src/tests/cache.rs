//! Saving, resuming and surviving the cache.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Once};

use super::{Tree, refresh, settle};
use crate::tidy::tidy;
use crate::{Changed, Control, Error, Index, Phase, Work};

/// Large enough for one edit to stay in the overlay.
fn indexed_tree() -> Tree {
    let tree = Tree::new("//- shared.py\ndef helper(): pass\n");
    for number in 0..60 {
        tree.write(format!("m{number}.py"), format!("from shared import helper\ndef run{number}(): helper()\n"));
    }
    tree.write("guide.md", (0..8000).map(|number| format!("{number}\n")).collect::<String>());
    settle();
    refresh(&tree.index());
    tree
}

fn cache_files(tree: &Tree, ending: &str) -> Vec<PathBuf> {
    let folder = fs::read_dir(tree.cache().join("maps")).unwrap().next().unwrap().unwrap().path();
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.to_string_lossy().ends_with(ending)).collect()
}

#[test]
fn an_unchanged_tree_is_neither_parsed_nor_saved_again() {
    let tree = indexed_tree();
    let saved = || fs::metadata(&cache_files(&tree, ".manifest")[0]).unwrap().modified().unwrap();
    let (before, index) = (saved(), tree.index());
    settle();
    let (map, work) = refresh(&index);
    assert_eq!(work, Work { cached: true, ..Work::default() });
    assert!(Arc::ptr_eq(&map, &refresh(&index).0));
    assert_eq!(saved(), before);
    tree.assert_current(&map);

    tree.run("touch shared.py");
    let (touched, work) = refresh(&index);
    assert!(Arc::ptr_eq(&map, &touched) && work.parsed == 0);
}

/// The write keeps the file's size and has settled before the map is saved, so only a stamp from before the read shows it.
#[test]
fn a_file_that_changes_after_it_was_read_is_current_in_the_next_map() {
    for is_same_process in [true, false] {
        let tree = Tree::new("//- a.py\ndef old(): pass\n");
        settle();
        let path = tree.root.join("a.py");
        let once = Once::new();
        let control = Control::default().on_progress(move |progress| {
            if progress.phase == Phase::Resolving {
                once.call_once(|| {
                    fs::write(&path, "def new(): pass\n").unwrap();
                    settle();
                });
            }
        });
        let index = tree.index();
        let raced = index.refresh(&control).unwrap();
        assert_ne!(raced.revision(), tree.clean_map().revision(), "the write must come after the read");

        let next = if is_same_process { index } else { tree.index() };
        tree.assert_current(&refresh(&next).0);
    }
}

#[test]
fn the_last_map_is_described_without_a_scan() {
    assert_eq!(Tree::new("//- a.py\n").index().last_built(), None);
    let tree = indexed_tree();
    let stats = tree.clean_map().stats();
    tree.write("later.py", "");
    let described = tree.index().last_built().unwrap();
    assert_eq!((described.revision, described.files, described.edges), (stats.revision, 62, stats.edges));
}

#[test]
fn edits_go_to_the_overlay_until_it_is_compacted() {
    let tree = indexed_tree();
    let mut bases = cache_files(&tree, ".base");
    for number in 0..40 {
        tree.write(format!("m{number}.py"), format!("def changed{number}(): pass\n"));
        let (map, work) = refresh(&tree.index());
        assert_eq!((work.parsed, work.unsaved), (1, None));
        assert!(map.contents.segments.len() < 16);
        assert_eq!(cache_files(&tree, "").len(), 4, "a lock, the root's path, a manifest and a base");
        bases.extend(cache_files(&tree, ".base"));
    }
    bases.dedup();
    assert!((2..20).contains(&bases.len()), "{bases:?}");
    tree.assert_current(&refresh(&tree.index()).0);
}

#[test]
fn any_damage_leads_to_a_whole_map() {
    let tree = indexed_tree();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..36 {
        let file = &cache_files(&tree, [".base", ".base", ".manifest"][round % 3])[0];
        let mut bytes = fs::read(file).unwrap();
        let at = random.usize(..bytes.len());
        match round % 4 {
            0 => bytes.truncate(at),
            1 => bytes[at..].fill(0),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
        fs::write(file, bytes).unwrap();
        tree.write("shared.py", ["def helper(): pass\n", "def renamed(): pass\n"][random.usize(..2)]);

        let index = tree.index();
        let (mut map, _) = refresh(&index);
        if let Err(changed) = map.text() {
            assert_eq!(changed, Changed::Cache);
            map = refresh(&index).0;
        }
        super::assert_same_graph(&map, &tree.clean_map());
        assert_eq!(map.text().unwrap().postings(crate::text::Field::Body, "7999").len(), 1);
    }
    refresh(&tree.index());
    assert_eq!(refresh(&tree.index()).1.parsed, 0, "the cache has healed");
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let tree = Tree::new("//- a.py\n//- b.py\n");
    fs::write(tree.cache(), "a file where the folder should be").unwrap();
    let index = tree.index();
    assert!(refresh(&index).1.unsaved.is_some());
    tree.write("a.py", "x = 1\n");
    let (map, work) = refresh(&index);
    assert_eq!(work.parsed, 1);
    assert_eq!(index.last_built(), Some(map.stats()));
    tree.assert_current(&map);
}

#[test]
fn a_process_without_the_lock_answers_from_memory() {
    let tree = indexed_tree();
    let lock = fs::File::open(&cache_files(&tree, "lock")[0]).unwrap();
    lock.lock().unwrap();
    tree.write("shared.py", "def renamed(): pass\n");
    let (map, work) = refresh(&tree.index());
    assert_eq!((work.parsed, work.unsaved.as_deref()), (1, Some("another process is writing the cache")));
    tree.assert_current(&map);
}

#[test]
fn damage_that_cannot_be_mended_costs_one_rebuild() {
    let tree = indexed_tree();
    let base = &cache_files(&tree, ".base")[0];
    fs::write(base, vec![0; fs::read(base).unwrap().len()]).unwrap();
    let lock = fs::File::open(&cache_files(&tree, "lock")[0]).unwrap();
    lock.lock().unwrap();
    let index = tree.index();
    assert_eq!([refresh(&index).1.parsed, refresh(&index).1.parsed], [62, 0]);
}

#[test]
fn a_process_follows_another_that_has_compacted() {
    let tree = indexed_tree();
    let (first, second) = (tree.index(), tree.index());
    refresh(&first);
    (0..60).for_each(|number| tree.write(format!("m{number}.py"), "def changed(): pass\n"));
    assert_eq!(refresh(&second).1.parsed, 60);
    let (map, work) = refresh(&first);
    assert_eq!(work.parsed, 0);
    tree.assert_current(&map);
}

#[test]
fn a_map_in_memory_outlives_the_cache() {
    let tree = indexed_tree();
    let index = tree.index();
    refresh(&index);
    fs::remove_dir_all(tree.cache()).unwrap();
    tree.write("shared.py", "def renamed(): pass\n");
    assert_eq!(refresh(&index).1.parsed, 1);
    let (map, work) = refresh(&tree.index());
    assert_eq!(work.parsed, 0);
    tree.assert_current(&map);
}

#[test]
fn a_cancelled_refresh_leaves_nothing_half_done() {
    let tree = indexed_tree();
    for phase in [Phase::Scanning, Phase::Parsing, Phase::Resolving] {
        (0..9).for_each(|number| tree.write(format!("m{number}.py"), format!("def {}(): pass\n", phase.as_str())));
        tree.write(phase.as_str(), "");
        let (index, reached) = (tree.index(), Arc::new(Mutex::new(None)));
        let reporter = Arc::clone(&reached);
        let control = Control::default()
            .on_progress(move |progress| *reporter.lock().unwrap() = Some(progress.phase))
            .cancel_when(move || *reached.lock().unwrap() == Some(phase));
        assert!(matches!(index.refresh(&control), Err(Error::Cancelled)), "{phase:?}");
        tree.assert_current(&refresh(&index).0);
    }
}

#[test]
fn threads_share_one_refresh() {
    let tree = indexed_tree();
    tree.write("shared.py", "def renamed(): pass\n");
    let index = tree.index();
    let parsed: usize = std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| refresh(&index).1.parsed));
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert_eq!(parsed, 1);
}

#[test]
fn a_new_worktree_starts_from_the_map_of_another() {
    let tree = indexed_tree();
    for command in
        ["init", "add .", "-c user.name=T -c user.email=t@example.invalid commit -m .", "worktree add ../other"]
    {
        tree.run(&format!("git {command}"));
    }
    tree.write("untracked.py", "def only_here(): pass\n");
    refresh(&tree.index());
    let other = Tree { root: tree.root.with_file_name("other"), ..tree };
    other.write("shared.py", "def renamed(): pass\n");
    let (map, work) = refresh(&other.index());
    assert_eq!((work.cached, work.parsed, work.unsaved), (true, 1, None));
    other.assert_current(&map);

    fs::remove_dir_all(Index::new(other.root.with_file_name("root"), other.cache()).cache_folder()).unwrap();
    let (map, work) = refresh(&other.index());
    assert_eq!((work.cached, work.parsed), (true, 0));
    other.assert_current(&map);
}

#[test]
fn the_cache_forgets_lost_roots_and_then_the_longest_unused() {
    let tree = Tree::new("");
    let indexed = |name: &str| {
        tree.write(format!("{name}/a.py"), "def f(): pass\n");
        let index = Index::new(tree.root.join(name), tree.cache());
        refresh(&index);
        settle();
        index.cache_folder().to_owned()
    };
    let [lost, old, recent] = ["lost", "old", "recent"].map(indexed);
    fs::remove_dir_all(tree.root.join("lost")).unwrap();
    let own = indexed("own");
    let kept = || [&lost, &old, &recent, &own].map(|folder| folder.exists());
    assert_eq!(kept(), [false, true, true, true]);

    let size: u64 = fs::read_dir(&own).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len()).sum();
    tidy(&own, size * 5 / 2).unwrap();
    assert_eq!(kept(), [false, false, true, true]);
    tidy(&own, 0).unwrap();
    assert_eq!(kept(), [false, false, false, true]);
}
