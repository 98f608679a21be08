//! A long-lived index follows events, and misses nothing by it.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Tree, refresh, settle};
use crate::{Control, Index, Map, Phase};

const FILES: &str = "\
//- a.py
def a(): pass
//- pkg/b.py
def b(): pass
//- pkg/deep/c.py
def c(): pass
//- .gitignore
*.log
";

/// The map, and whether all files had to be looked at.
fn refresh_noting_scans(index: &Index) -> (Arc<Map>, bool) {
    let scanned = Arc::new(AtomicBool::new(false));
    let noted = Arc::clone(&scanned);
    let control =
        Control::default().on_progress(move |it| _ = noted.fetch_or(it.phase == Phase::Scanning, Ordering::Relaxed));
    (index.refresh(&control).unwrap(), scanned.load(Ordering::Relaxed))
}

fn watching(tree: &Tree) -> Index {
    settle();
    let index = tree.index();
    let scans = [(); 3].map(|()| refresh_noting_scans(&index).1);
    assert_eq!(scans, [true, true, false], "the temporary folder must be on a local file system");
    index
}

#[test]
fn a_saved_file_is_seen_at_once_without_a_scan() {
    let tree = Tree::new(FILES);
    let index = watching(&tree);
    for number in 0..30 {
        let text = format!("def b{}(): pass\n", number % 10);
        if number % 3 == 0 {
            tree.write("pkg/.b.tmp", &text);
            fs::rename(tree.root.join("pkg/.b.tmp"), tree.root.join("pkg/b.py")).unwrap();
        } else {
            tree.write("pkg/b.py", &text);
        }
        let (map, scanned) = refresh_noting_scans(&index);
        assert_eq!((map.source(map.graph().file_at("pkg/b.py").unwrap()).unwrap(), scanned), (text, false));
    }
}

#[test]
fn a_write_through_a_link_outside_the_root_is_seen() {
    let tree = Tree::new(FILES);
    tree.run("ln a.py ../outside.py");
    let index = watching(&tree);
    tree.write("../outside.py", "def changed(): pass\n");
    tree.assert_current(&refresh(&index).0);
}

#[test]
fn a_root_that_is_replaced_with_its_parent_is_seen() {
    let mut tree = Tree::new("//- inner/a.py\ndef a(): pass\n");
    let parent = tree.root.clone();
    tree.root.push("inner");
    let index = watching(&tree);
    fs::rename(&parent, parent.with_file_name("moved")).unwrap();
    tree.write("other.py", "def other(): pass\n");
    tree.assert_current(&refresh(&index).0);
}

#[test]
fn an_edit_after_the_queue_has_overflowed_is_seen() {
    let tree = Tree::new(FILES);
    let index = watching(&tree);
    let room: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    // Equal events in a row are merged, and another test's child process can delay a close, so a margin is needed.
    // The cap is far past the number of events at which the watcher gives up by itself.
    for number in 0..(2 * room).min(100_000) {
        fs::File::options().append(true).open(tree.root.join(["a.py", "pkg/b.py"][number % 2])).unwrap();
    }
    tree.write("pkg/deep/c.py", "def changed(): pass\n");
    let (map, scanned) = refresh_noting_scans(&index);
    assert!(scanned, "the queue did not overflow");
    tree.assert_current(&map);
}

#[test]
fn random_changes_to_files_folders_and_rules_give_what_a_clean_build_gives() {
    let mut followed = 0;
    for seed in 0..6 {
        let (mut random, tree) = (fastrand::Rng::with_seed(seed), Tree::new(FILES));
        let index = watching(&tree);
        for step in 0..60 {
            let folders = ["", "pkg/", "pkg/deep/", "new/", "new/deep/"];
            let [folder, other] = [(); 2].map(|()| tree.root.join(folders[random.usize(..folders.len())]));
            let [file, twin] =
                [&folder, &other].map(|it| it.join(["a.py", "b.py", "c.py", "d.log"][random.usize(..4)]));
            // A change that cannot be made, such as the removal of what is not there, is a step without one.
            let _ = match random.u8(..16) {
                0 => fs::remove_file(&file),
                1 => fs::rename(&file, &twin),
                2 if folder != tree.root => fs::rename(&folder, other.join("deep")),
                3 if folder != tree.root => fs::remove_dir_all(&folder),
                4 => fs::create_dir_all(&folder),
                5 => fs::write(folder.join(".gitignore"), ["", "*.log", "b.py", "deep"][random.usize(..4)]),
                6 => std::os::unix::fs::symlink(&twin, &file),
                7 => fs::hard_link(&twin, &file),
                _ => fs::write(&file, format!("def f{step:02}(): pass\n")),
            };
            if random.u8(..6) == 0 {
                settle();
            }
            if random.u8(..4) > 0 {
                eprintln!("seed {seed}, step {step}");
                let (map, scanned) = refresh_noting_scans(&index);
                followed += usize::from(!scanned);
                tree.assert_current(&map);
            }
        }
    }
    assert!(followed > 30, "events alone answered only {followed} questions");
}
