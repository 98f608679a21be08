//! One function for each fuzz target. Each takes any bytes, and panics if lodemap breaks a promise on them.
//!
//! The seeds are the files with an ending in `fuzz/corpus`, and `cargo test` runs each with some mutations. `extract` also
//! takes `fixtures/resolve` as a corpus. `cargo run -p lodemap-fuzz --bin TARGET FILE` runs one input without the engine.

mod shop;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs;
use std::sync::{Arc, LazyLock};

use lodemap_index::{Control, Index, Map, SkipReason, decode};
use lodemap_records::WorkTree;
use lodemap_records::check::{Timeouts, Watch};
use lodemap_wiring::{Address, RouteName, pattern};
use serde_json::Value;

use shop::{SHOP, files_in};

/// Makes a program of a target: libFuzzer under `cargo fuzz`, and else one that runs the files that it is given.
#[macro_export]
macro_rules! program {
    ($target:path) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $target(input));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            std::env::args_os().skip(1).try_for_each(|file| std::fs::read(file).map(|input| $target(&input)))
        }
    };
}

/// A name, path or id, or what `find` looks for.
pub fn target(input: &[u8]) {
    let text = decode(input);
    for command in [&["explore"][..], &["impact"], &["find"], &["find", "--files"], &["find", "--text"]] {
        SHOP.check(&[command, &["--", &text]].concat());
    }
}

/// A selector, wherever one is taken.
pub fn selector(input: &[u8]) {
    let text = decode(input);
    let option = format!("--where={text}");
    for command in ["find", "impact"] {
        SHOP.check(&[command, &option]);
    }
    SHOP.check(&["explore", &format!("--to={text}"), "--", &text]);
    SHOP.clear_ledger();
    SHOP.check(&["audit", "start", &option, "--goal=Is the rate right?"]);
}

/// A sentence, an issue or a traceback.
pub fn task(input: &[u8]) {
    SHOP.check(&["north", "--", &decode(input)]);
}

pub fn patch(input: &[u8]) {
    SHOP.check(&["impact", &format!("--diff={}", decode(input))]);
}

/// An export of a ledger or of a note. What a refused import leaves must be as sound as what a good one does.
pub fn import(input: &[u8]) {
    SHOP.clear_ledger();
    let file = SHOP.write_beside("import.md", input);
    SHOP.check(&["store", "import", &file]);
    SHOP.check(&["memory", "import", &file]);
    SHOP.answer(&["store", "verify"]);
    SHOP.answer(&["north"]);
}

/// What reaches the ledger from a file: a JUnit report, a batch of findings or a specification.
pub fn report(input: &[u8]) {
    SHOP.clear_ledger();
    let text = decode(input);
    match text.chars().next() {
        Some('<') => {
            let work = SHOP.record(&["work", "enter", "Add a rate"]);
            SHOP.check(&["work", "evidence", &work, &format!("--junit={text}")]);
        }
        Some('[' | '{') => {
            let audit = SHOP.record(&["audit", "start", "shop"]);
            SHOP.check(&["audit", "record", &audit, &format!("--batch={text}")]);
        }
        _ => {
            let file = SHOP.write_beside("root/ignored.md", input);
            SHOP.check(&["contract", "promote", &file, "--role=person"]);
        }
    }
    SHOP.answer(&["store", "verify"]);
}

/// A report of coverage. Whatever is taken from it must leave `impact` able to answer.
pub fn coverage(input: &[u8]) {
    let file = SHOP.write_beside("coverage.info", input);
    SHOP.check(&["coverage", "add", &file, "--test=test_total"]);
    SHOP.answer(&["impact", "rate"]);
    SHOP.answer(&["coverage", "clear"]);
}

/// The pattern of a route in each framework's spelling, and on the next line a request.
pub fn route(input: &[u8]) {
    let text = decode(input);
    let (written, url) = text.split_once('\n').unwrap_or((&text, "/"));
    let patterns = [pattern::slashed(written), pattern::of_regex(written), pattern::of_file_names(written.split('/'))];
    let addresses = Vec::from_iter(Address::typed(url).into_iter().chain([Address::of(None, url)]));
    for pattern in &patterns {
        let route = RouteName { method: Some("GET"), pattern };
        assert_eq!(RouteName::of(&route.to_string()).pattern, pattern);
        route.overlaps(RouteName::of(url));
        for address in &addresses {
            address.fit(route, true);
            address.best([((), route)].into_iter());
        }
    }
}

/// The text of a template, as each kind whose tags are read.
pub fn template(input: &[u8]) {
    let text = decode(input);
    for path in ["templates/page.html", "page.gohtml", "shop.proto"] {
        let mentions = lodemap_languages::mentions(path, &text);
        let lines = 1..=text.split('\n').count() as u32;
        assert!(mentions.iter().all(|mention| lines.contains(&mention.line)), "{path}");
        lodemap_wiring::mention_wires(path, &mentions);
    }
    for path in ["page.component.html", "Page.vue", "Page.svelte"] {
        extract(format!("//- {path}\n{text}").as_bytes());
    }
}

/// What a host sends to the hook. Its ids name files in the cache, and must lead nowhere else.
pub fn hook(input: &[u8]) {
    let event: Value = serde_json::from_slice(input).unwrap_or_default();
    let ids = event.as_object().into_iter().flat_map(|fields| fields.values()).filter_map(Value::as_str);
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("cache");
    for id in BTreeSet::from_iter(ids) {
        let mut watch = Watch::open(&folder, id, &WorkTree::new(scratch.path())).unwrap();
        assert!(watch.claim("one", id) && !watch.claim("another", id), "{id:?}");
        assert_eq!(Timeouts::of(&folder, id).add().unwrap(), 1, "{id:?}");
    }
    assert!(scratch.path().read_dir().unwrap().all(|entry| entry.unwrap().path() == folder));
}

/// Damage to the cache, which must change no answer. The first byte chooses a file and whether it is cut, the next
/// two a place in it, and the rest is written there.
pub fn cache(input: &[u8]) {
    let [choice, high, low, damage @ ..] = input else { return };
    let question = ["north", "the total of a cart has the wrong rate"];
    let expected = SHOP.answer(&question);
    let saved = SHOP.cache_files();
    let (path, bytes) = &saved[usize::from(choice / 2) % saved.len()];
    let at = bytes.len() * usize::from(u16::from_be_bytes([*high, *low])) / (1 << 16);
    let rest = bytes.get(at + damage.len()..).filter(|_| choice % 2 == 0).unwrap_or_default();
    fs::write(path, [&bytes[..at], damage, rest].concat()).unwrap();
    assert_eq!(SHOP.answer_afresh(&question), expected);
    SHOP.restore_cache(&saved);
}

/// Source files and manifests, each after a line `//- PATH`, through the extractors and the resolver.
pub fn extract(input: &[u8]) {
    static EMPTY: LazyLock<Arc<Map>> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        Index::new(folder.path(), folder.path().join("cache")).refresh(&Control::default()).unwrap()
    });
    let text = decode(input);
    let map = EMPTY.with_files(files_in(&text).map(|(path, text)| (path.into(), Some(text.into())))).unwrap();
    assert!(map.skipped().iter().all(|skipped| skipped.reason != SkipReason::Crashed));
    assert!(map.problems().iter().all(|(_, cause)| !cause.contains("a bug in lodemap")));
    for (id, file) in map.graph().files() {
        let source = map.source(id).unwrap();
        for symbol in &file.outline.symbols {
            for span in [symbol.extent, symbol.signature, symbol.doc] {
                assert!(source.get(span.range()).is_some(), "{symbol:?}");
            }
            assert!((symbol.start_line..=symbol.end_line).contains(&symbol.line), "{symbol:?}");
        }
    }
}
