//! Which tests the cases of a JUnit report are. No two runners spell a case in the same way.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::toolkit::paths::{self, family_of};
use crate::toolkit::profile::Profile;
use crate::toolkit::runner::{CaseNaming, TestName};

/// A longer name is some test's data, and is not searched for titles.
const MAX_NAME_BYTES: usize = 2000;

/// The attributes of a `testcase`. Those that it lacks are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Case {
    pub classname: String,
    pub name: String,
    pub file: String,
}

/// The places in `tests` of those that are among `cases`. A case that fits several equally well shows none of them.
pub fn reported(tests: &[TestName], cases: &BTreeSet<Case>) -> BTreeSet<usize> {
    let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (place, test) in tests.iter().enumerate() {
        by_name.entry(test.name).or_default().push(place);
    }
    let templates: Vec<_> = (0..tests.len()).filter(|&place| is_template(&tests[place])).collect();
    let mut cases_by_fit: BTreeMap<Vec<usize>, usize> = BTreeMap::new();
    for case in cases.iter().filter(|case| case.name.len() <= MAX_NAME_BYTES) {
        let named = |name| by_name.get(name).into_iter().flatten().copied();
        let functions = function_names(&case.name).flat_map(named).filter(|&place| !has_title(&tests[place]));
        let titled = endings(&case.name).flat_map(named).chain(templates.iter().copied());
        let titled = titled.filter(|&place| has_title(&tests[place]) && is_titled(case, &tests[place]));
        *cases_by_fit.entry(best_fits(case, tests, functions.chain(titled).collect())).or_default() += 1;
    }
    // Where as many cases fit some namesakes as there are namesakes, each has had one, unless they are one test's rows.
    let is_parametrised = |place: &usize| has_title(&tests[*place]) && is_template(&tests[*place]);
    let certain = cases_by_fit.into_iter().filter(|(fits, cases)| {
        fits.len() == 1
            || fits.len() == *cases && fits.iter().all(|place| has_title(&tests[*place]) && !is_parametrised(place))
    });
    certain.flat_map(|(fits, _)| fits).collect()
}

/// The candidates whose folders, file and classes the case spells the most of.
fn best_fits(case: &Case, tests: &[TestName], candidates: BTreeSet<usize>) -> Vec<usize> {
    let spelt: FxHashSet<&str> =
        [&case.classname, &case.file, &case.name].into_iter().flat_map(|text| words(text)).collect();
    let fit = |test: &TestName| {
        let folders = || words(paths::split(test.path).0);
        let own = words(paths::stem(test.path)).chain(test.scope.iter().flat_map(|scope| words(scope)));
        let shared = own.chain(folders()).filter(|word| spelt.contains(word)).collect::<FxHashSet<_>>().len();
        // The package at a module's top has no folder to spell.
        let is_in_package = naming(test) == CaseNaming::Package && folders().all(|word| spelt.contains(word));
        let is_scope_spelt = test.scope.iter().all(|scope| words(scope).all(|word| spelt.contains(word)));
        (shared, is_in_package, is_scope_spelt)
    };
    let possible: Vec<_> = candidates.into_iter().filter(|&place| !is_elsewhere(case, &tests[place])).collect();
    let best = possible.iter().map(|&place| fit(&tests[place])).max();
    possible.into_iter().filter(|&place| Some(fit(&tests[place])) == best).collect()
}

/// Whether the case names a file, a module or a class of tests that is not the test's.
fn is_elsewhere(case: &Case, test: &TestName) -> bool {
    let is_other_file = |path: &str| {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        family_of(name) == family_of(test.path) && name != paths::split(test.path).1
    };
    if has_title(test) {
        return is_other_file(&case.file) || !case.classname.contains(' ') && is_other_file(&case.classname);
    }
    let is_suite = |word: &&str| {
        word.starts_with("test_") || word.ends_with("_test") || word.starts_with("Test") || word.ends_with("Test")
    };
    let is_own =
        |word: &str| words(test.path).any(|own| own == word) || test.scope.contains(&word) || word == test.name;
    let spells_its_place = naming(test) == CaseNaming::Path;
    spells_its_place && words(&case.classname).filter(is_suite).any(|word| !is_own(word))
}

/// What the function may be called in `tests::adds::case_1`, `test_adds[1-2]`, `TestAdds/zero` or `Cart.Adds(n: 1)`.
fn function_names(case: &str) -> impl Iterator<Item = &str> {
    let without_arguments = case.split(['[', '(']).next().unwrap_or(case);
    let path = without_arguments.split_whitespace().next().unwrap_or_default();
    let without_subtest = if path.contains("::") { path } else { path.split('/').next().unwrap_or(path) };
    let is_row = |segment: &str| segment.strip_prefix("case_").is_some_and(|rest| rest.starts_with(char::is_numeric));
    let mut segments = without_subtest.rsplit(['.', ':', '#']).filter(|segment| !segment.is_empty());
    let last = segments.next();
    last.into_iter().chain(segments.next().filter(|_| last.is_some_and(is_row)))
}

/// The name, and what is left of it after each space.
fn endings(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.match_indices(' ').map(|(at, _)| &name[at + 1..]))
}

/// Whether the case is the test's title, alone or after those of its suites.
fn is_titled(case: &Case, test: &TestName) -> bool {
    let mut rest = case.name.trim();
    if let Some((_, after_file)) = rest.split_once(" > ").filter(|(first, _)| family_of(first).is_some()) {
        rest = after_file;
    }
    if fills(test.name, rest) {
        return true;
    }
    let titles: Vec<_> = test.scope.iter().copied().chain([test.name]).collect();
    [" ", " > ", " › "].iter().any(|separator| fills(&titles.join(separator), rest))
}

/// Whether `text` is `title` with anything in the place of `%s`, `$name` or `${name}`.
fn fills(title: &str, text: &str) -> bool {
    let mut pieces = title.split(' ').peekable();
    let mut fixed = vec![String::new()];
    while let Some(word) = pieces.next() {
        let before = word.split(['%', '$']).next().unwrap_or(word);
        fixed.last_mut().into_iter().for_each(|piece| piece.push_str(before));
        fixed.extend((before.len() < word.len()).then(String::new));
        fixed.last_mut().filter(|_| pieces.peek().is_some()).into_iter().for_each(|piece| piece.push(' '));
    }
    let [first, middle @ .., last] = &fixed[..] else { return title == text };
    // A title that is nothing but placeholders would fit every case.
    if fixed.iter().all(|piece| piece.trim().is_empty()) {
        return false;
    }
    let between = text.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
    between
        .and_then(|rest| middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece.as_str())?.1)))
        .is_some()
}

/// Whether the test is known by a sentence, and not by a function's name.
fn has_title(test: &TestName) -> bool {
    naming(test) == CaseNaming::Title || test.name.contains(' ')
}

fn is_template(test: &TestName) -> bool {
    test.name.contains(['%', '$'])
}

fn naming(test: &TestName) -> CaseNaming {
    family_of(test.path).map_or(CaseNaming::Path, |family| (Profile::of(family).testing.runner.case_naming)())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
