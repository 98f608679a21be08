//! What a `phpunit.xml` says: where the tests lie, and what is loaded before them.

use quick_xml::events::{BytesStart, Event};

use crate::toolkit::layout::Sources;
use crate::toolkit::paths;

/// PHPUnit reads the first of these that it finds.
const NAMES: [&str; 3] = ["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"];
/// How the files of a folder end that it takes for tests, unless it is told otherwise.
pub(super) const USUAL_SUFFIX: &str = "Test.php";

#[derive(Debug, Default)]
pub(super) struct Suite {
    pub(super) path: String,
    pub(super) folder: String,
    pub(super) bootstrap: Option<String>,
    /// The files and folders that a run without a path loads, each with how a file in it must end.
    included: Vec<(String, String)>,
    excluded: Vec<String>,
}

pub(super) fn is_manifest(path: &str) -> bool {
    NAMES.contains(&paths::split(path).1)
}

pub(super) fn all(sources: &Sources<'_>) -> Vec<Suite> {
    let mut manifests = sources.manifests(is_manifest);
    manifests.sort_by_key(|&(path, _)| {
        let (folder, name) = paths::split(path);
        (folder, NAMES.iter().position(|&known| known == name))
    });
    manifests.dedup_by_key(|(path, _)| paths::split(path).0);
    manifests.into_iter().map(|(path, text)| Suite::of(path, text)).collect()
}

/// Whether a file may have settings that PHPUnit only reads if a command names it.
pub(super) fn may_be_named(path: &str) -> bool {
    let (folder, name) = paths::split(path);
    let is_in_place = name.starts_with("phpunit") || matches!(paths::split(folder).1, "test" | "tests");
    is_in_place && (name.ends_with(".xml") || name.ends_with(".xml.dist")) && !is_manifest(path)
}

pub(super) fn is_named(path: &str, text: &str) -> bool {
    may_be_named(path) && text.contains("<phpunit")
}

/// Of the settings for several databases, those for SQLite come first, since they need no server.
pub(super) fn named(sources: &Sources<'_>) -> Vec<Suite> {
    let mut manifests = sources.manifests(may_be_named);
    manifests.sort_by_key(|&(path, text)| (!text.contains("sqlite"), path));
    manifests.into_iter().map(|(path, text)| Suite::of(path, text)).collect()
}

pub(super) fn nearest<'s>(suites: &'s [Suite], path: &str) -> Option<&'s Suite> {
    let at = |folder| suites.binary_search_by_key(&folder, |suite| suite.folder.as_str()).ok();
    paths::folders(path).find_map(at).map(|index| &suites[index])
}

impl Suite {
    fn of(path: &str, text: &str) -> Suite {
        let folder = paths::split(path).0;
        let mut suite = Suite { path: path.to_owned(), folder: folder.to_owned(), ..Suite::default() };
        let mut reader = quick_xml::Reader::from_str(text);
        let mut in_suite = false;
        let mut has_default = false;
        while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
            match event {
                Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == "phpunit" => {
                    suite.bootstrap = attribute(&tag, "bootstrap").map(|path| paths::join(folder, &path));
                    has_default = attribute(&tag, "defaultTestSuite").is_some();
                }
                // Where only some suites run by default, each file is named.
                Event::Start(tag) if tag.name().as_ref() == "testsuite" => in_suite = !has_default,
                Event::End(tag) if tag.name().as_ref() == "testsuite" => in_suite = false,
                Event::Start(tag) if in_suite => {
                    let Ok(Event::Text(written)) = reader.read_event() else { continue };
                    let path = paths::join(folder, written.trim());
                    let suffix = attribute(&tag, "suffix").unwrap_or_else(|| USUAL_SUFFIX.to_owned());
                    match tag.name().as_ref() {
                        "exclude" => suite.excluded.push(path),
                        "file" => suite.included.push((path, String::new())),
                        _ => suite.included.push((path, suffix)),
                    }
                }
                _ => {}
            }
        }
        suite
    }

    /// Whether a run that is given no path loads the file.
    pub(super) fn loads(&self, path: &str) -> bool {
        self.included.iter().any(|(start, suffix)| paths::is_within(start, path) && path.ends_with(suffix))
            && !self.excluded.iter().any(|start| paths::is_within(start, path))
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}
