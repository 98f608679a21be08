//! What a traced run does not show: the code that it runs once for many tests, and the tests that it broke off.

use lodemap_model::{Span, Symbol};

/// Parts of the names of decorators that keep a function's result.
const CACHING: [&str; 5] = ["cache", "memo", "lazy", "once", "singleton"];
/// These keep it only with one object, or concern a browser's cache.
const NOT_CACHING: [&str; 3] = ["cached_property", "never_cache", "cache_control"];

/// For which tests one run of a fixture serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Class,
    Module,
    Session,
}

/// `None` for a fixture that runs for each test. `text` is that of its file.
pub fn lifetime_of(fixture: &Symbol, name: &str, text: &str) -> Option<Lifetime> {
    match name {
        "setUpClass" | "tearDownClass" | "setUpTestData" | "setup_class" | "teardown_class" => Some(Lifetime::Class),
        "setUpModule" | "tearDownModule" | "setup_module" | "teardown_module" => Some(Lifetime::Module),
        _ if name.starts_with("pytest_") => Some(Lifetime::Session),
        _ => {
            let (_, after) = decorators(fixture, text).split_once("scope")?;
            let value = after.trim_start().strip_prefix('=')?.trim_start();
            match value.split(['"', '\'']).nth(1).filter(|_| value.starts_with(['"', '\''])) {
                Some("function") => None,
                Some("class") => Some(Lifetime::Class),
                Some("module") => Some(Lifetime::Module),

                // A package has its subpackages too, and a scope that is computed may be the widest.
                _ => Some(Lifetime::Session),
            }
        }
    }
}

/// Whether a function keeps its result beyond the life of an object, by a decorator or in a global variable.
pub fn is_memoised(function: &Symbol, text: &str) -> bool {
    let is_caching = |decorator: &str| {
        let name = decorator.split('(').next().unwrap_or_default().trim().to_ascii_lowercase();
        // Django calls a tag's function when it compiles a template, which it then keeps.
        let is_cached = name.ends_with(".tag") || CACHING.iter().any(|word| name.contains(word));
        is_cached && !NOT_CACHING.iter().any(|word| name.contains(word))
    };
    decorators(function, text).split('@').any(is_caching)
        || function.extent.of(text).lines().any(|line| line.trim_start().starts_with("global "))
}

/// Whether a statement at the top of a function's body starts after this line, so that a run which ended there broke off.
pub fn goes_on_after(function: &Symbol, text: &str, line: u32) -> bool {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let is_statement = |line: &str| {
        let start = line.trim_start();
        start.starts_with(char::is_alphabetic) && !["else", "elif", "except"].iter().any(|word| start.starts_with(word))
    };
    let body = Span { start: function.signature.end.max(function.doc.end), end: function.extent.end }.of(text);
    let depth = body.lines().skip(1).find(|line| is_statement(line)).map(indentation);
    let after = body.lines().rev().take(function.end_line.saturating_sub(line) as usize);
    after.filter(|line| is_statement(line)).any(|line| Some(indentation(line)) == depth)
}

fn decorators<'t>(function: &Symbol, text: &'t str) -> &'t str {
    Span { start: function.extent.start, end: function.signature.start }.of(text)
}
