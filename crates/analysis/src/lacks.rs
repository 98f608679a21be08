//! The files that the map does not hold in full.

use std::sync::Arc;

use lodemap_index::text::is_unparsed;
use lodemap_index::{Map, SkipReason, Skipped};
use lodemap_languages::names::is_bundle_dialect;
use lodemap_model::Language;

use crate::count;

/// Every answer counts the unparsed programs if they are one in so many, or more.
const NOTABLY_UNPARSED: usize = 20;

/// The path and the cause for each file that was partly read or skipped, other than assets.
pub fn incomplete_files(map: &Map) -> Arc<[(String, String)]> {
    struct Incomplete(Arc<[(String, String)]>);
    Arc::clone(&map.derived(|| Incomplete(list_incomplete(map))).0)
}

fn list_incomplete(map: &Map) -> Arc<[(String, String)]> {
    let skipped = map.skipped().iter().filter(|skipped| !is_asset(skipped));
    let skipped = skipped.map(|skipped| (skipped.path.to_string(), format!("skipped, {}", skipped.reason)));
    // What a script uses is sought in its text, however much of it was parsed.
    let is_glue = |path: &str| map.summary(path).and_then(|summary| summary.language).is_some_and(Language::is_glue);
    map.problems().iter().filter(|(path, _)| !is_glue(path)).cloned().chain(skipped).collect()
}

/// Says how many programs are in languages that are not parsed, if that is a notable share.
pub fn unparsed_gap(map: &Map) -> Option<String> {
    struct Programs {
        parsed: usize,
        unparsed: usize,
    }
    let files = || map.graph().files().map(|(_, file)| file);
    let Programs { parsed, unparsed } = *map.derived(|| Programs {
        parsed: files().filter(|file| file.outline.language.is_some()).count(),
        unparsed: files().filter(|file| file.outline.language.is_none() && is_unparsed(&file.path)).count(),
    });
    let is_notable = unparsed > 0 && unparsed * NOTABLY_UNPARSED >= parsed + unparsed;
    is_notable.then(|| format!("{} in languages that are not parsed, only searched as text", count(unparsed, "file")))
}

/// An image, a minified script or the like, which nobody expects in an answer.
pub fn is_asset(skipped: &Skipped) -> bool {
    match Language::of_path(&skipped.path) {
        None => matches!(skipped.reason, SkipReason::Binary | SkipReason::Minified),
        Some(language) => is_bundle_dialect(language) && skipped.reason == SkipReason::Minified,
    }
}
