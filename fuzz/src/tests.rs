//! Each seed, and some seeded mutations of it, without the engine.

use std::fs;
use std::path::{Path, PathBuf};

const MUTATIONS: usize = 8;

type Target = fn(&[u8]);

/// One test, since the targets share a workspace and its environment.
#[test]
fn the_seeds_and_their_mutations_break_nothing() {
    let targets: [(&[&str], Target); 12] = [
        (&["corpus/target"], crate::target),
        (&["corpus/selector"], crate::selector),
        (&["corpus/task"], crate::task),
        (&["corpus/patch"], crate::patch),
        (&["corpus/cache"], crate::cache),
        (&["corpus/report"], crate::report),
        (&["corpus/import"], crate::import),
        (&["corpus/coverage"], crate::coverage),
        (&["corpus/route"], crate::route),
        (&["corpus/template"], crate::template),
        (&["corpus/hook"], crate::hook),
        (&["corpus/extract", "../fixtures/resolve"], crate::extract),
    ];
    for (folders, target) in targets {
        for path in folders.iter().flat_map(|folder| seeds(folder)) {
            let (seed, mut random) = (fs::read(&path).unwrap(), fastrand::Rng::with_seed(1));
            eprintln!("{}", path.display());
            target(&seed);
            (0..MUTATIONS).for_each(|_| target(&mutated(&seed, &mut random)));
        }
    }
    crate::SHOP.remove();
}

fn seeds(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut seeds: Vec<_> = paths.filter(|path| path.extension().is_some()).collect();
    assert!(!seeds.is_empty(), "{folder}");
    seeds.sort();
    seeds
}

/// A few bytes of `seed` are replaced by others of it, or by a wide character.
fn mutated(seed: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut stretch = || {
        let start = random.usize(..seed.len());
        start..seed.len().min(start + random.usize(..12))
    };
    let (cut, copied) = (stretch(), stretch());
    let put = if random.bool() { &seed[copied] } else { "界".as_bytes() };
    [&seed[..cut.start], put, &seed[cut.end..]].concat()
}
