//! What a file is to the code near it, by its path.

use lodemap_analysis::paths::{lies_in, lies_in_docs};
use lodemap_languages::configures_build;
use lodemap_model::file_name;

/// In these, source files are data too.
const FIXTURE_FOLDERS: [&str; 5] = ["fixtures", "__fixtures__", "testdata", "test_data", "test-data"];
/// In these, prose and reports are data too.
const DATA_FOLDERS: [&str; 6] = ["data", "resources", "samples", "cases", "templates", "prompts"];
const REPORT_FOLDERS: [&str; 6] =
    ["htmlcov", "lcov-report", "test-results", "test-reports", "surefire-reports", "playwright-report"];
const PROSE_ENDINGS: [&str; 6] = ["md", "markdown", "mdx", "rst", "adoc", "org"];
const DOC_NAMES: [&str; 11] = [
    "readme",
    "license",
    "licence",
    "copying",
    "notice",
    "authors",
    "changelog",
    "changes",
    "contributing",
    "news",
    "todo",
];
const OUTPUT_ENDINGS: [&str; 11] =
    ["log", "lcov", "trx", "tap", "profraw", "profdata", "gcda", "gcno", "gcov", "o", "pyc"];
const OUTPUT_NAMES: [&str; 8] =
    ["a.out", "c.out", "cover.out", "coverage.out", "coverage.json", "coverage-final.json", "lcov.info", "jacoco.exec"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It says how the code is built or run.
    Build,
    Data,
    /// XML outside any folder of data. Only its content tells a run's report from data.
    Xml,
    /// Markdown and the like, which is documentation unless code names it or its folder.
    Prose,
    /// By its name, a run has written it. It is data only to code that looks for its ending.
    Output,
    /// Documentation, a folder of reports or another tool's settings.
    Aside,
}

impl Role {
    /// `path` starts at the code's folder, since what lies above says nothing of the file's use.
    pub(super) fn of(path: &str) -> Role {
        let name = file_name(path).to_ascii_lowercase();
        let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
        let is_prose = PROSE_ENDINGS.contains(&ending);
        let is_doc_name = DOC_NAMES.contains(&stem.split('-').next().unwrap_or(stem));
        if is_doc_name && (is_prose || matches!(ending, "" | "txt")) || is_documentation(path) {
            Role::Aside
        } else if is_fixture(path) || lies_in(path, &DATA_FOLDERS) {
            Role::Data
        } else if configures_build(path) || stem.starts_with(".env") || name == ".env" {
            Role::Build
        } else if is_hidden(path) || lies_in(path, &REPORT_FOLDERS) || OUTPUT_NAMES.contains(&name.as_str()) {
            Role::Aside
        } else if OUTPUT_ENDINGS.contains(&ending) {
            Role::Output
        } else if is_prose {
            Role::Prose
        } else if ending == "xml" {
            Role::Xml
        } else {
            Role::Data
        }
    }
}

pub(super) fn is_documentation(path: &str) -> bool {
    lies_in_docs(path) && !is_fixture(path)
}

pub(super) fn is_fixture(path: &str) -> bool {
    lies_in(path, &FIXTURE_FOLDERS)
}

fn is_hidden(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.') || name.ends_with(".egg-info"))
}
