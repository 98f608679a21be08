//! The options that select tests, in the three languages that the frameworks have for it.
//!
//! A filter holds nothing but identifiers and its own operators, so it needs no escapes. Arguments are matched by
//! leaving them out. Where no filter is sure to select a test there is none, and the whole project runs.

use super::suites::{Framework, Host, Suite};
use crate::toolkit::runner::{Grain, TestName, distinct, grouped};

/// A test, with the namespace of its class.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'t> {
    pub(super) namespace: &'t str,
    pub(super) test: &'t TestName<'t>,
}

pub(super) fn options(wanted: &[Wanted<'_>], suite: &Suite, grain: Grain) -> Option<Vec<String>> {
    match (suite.framework, suite.host) {
        (Framework::TUnit, _) => Some(vec!["--treenode-filter".to_owned(), tree_path(wanted, grain)?]),
        (Framework::Xunit, Host::Platform | Host::Bridge) => xunit_options(wanted, grain),
        // Which command line the program has depends on its build, and one of the two passes without tests.
        (Framework::Xunit, Host::Program) => None,
        (framework, _) => Some(vec!["--filter".to_owned(), expression(wanted, framework, grain)?]),
    }
}

/// A filter of VSTest. A word in it selects the tests whose `FullyQualifiedName` contains it.
pub(super) fn expression(wanted: &[Wanted<'_>], framework: Framework, grain: Grain) -> Option<String> {
    let classes = grouped(wanted.iter(), |wanted| Some((wanted.namespace, &wanted.test.scope)));
    let terms = classes.iter().map(|(_, tests)| term(tests, framework, grain));
    let terms = distinct(terms.collect::<Option<Vec<_>>>()?);
    let is_covered = |term: &String| terms.iter().any(|wider| wider.ends_with('.') && is_longer(term, wider));
    let needed: Vec<_> = terms.iter().filter(|term| !is_covered(term)).map(String::as_str).collect();
    Some(any_of(&needed, &wanted.first()?.namespace_start().unwrap_or_default()))
}

/// Says once as much of a namespace as all terms start with, where that is shorter.
fn any_of(terms: &[&str], namespace: &str) -> String {
    let in_full = terms.join("|");
    let is_shared = |&dot: &usize| terms.iter().all(|term| is_longer(term, &namespace[..=dot]));
    let Some(dot) = namespace.rmatch_indices('.').map(|(dot, _)| dot).find(is_shared) else { return in_full };
    let rests: Vec<_> = terms.iter().map(|term| &term[dot..]).collect();
    let factored = format!("{}&({})", &namespace[..dot], rests.join("|"));
    if factored.len() < in_full.len() { factored } else { in_full }
}

/// What selects some tests of one class. `&` binds more tightly than the `|` between terms.
fn term(tests: &[&Wanted<'_>], framework: Framework, grain: Grain) -> Option<String> {
    let first = tests.first()?;
    let may_be_nunit = framework == Framework::Other;
    if grain >= Grain::Folder || may_be_nunit && first.test.lineage.iter().any(|header| may_rename(header)) {
        return first.namespace_start();
    }
    if grain == Grain::File {
        return first.outer_class();
    }
    // NUnit puts a fixture's arguments after its name, as in `Cart(1).Adds` and `Cart<Int32>+Empty.Adds`.
    let class = first.class(if may_be_nunit { "&+" } else { "+" });
    if may_be_nunit && tests.iter().any(|wanted| wanted.test.headers.first().is_some_and(|own| may_rename(own))) {
        return Some(class);
    }
    let methods = distinct(tests.iter().map(|wanted| format!(".{}", wanted.method())));
    Some(match &methods[..] {
        [method] if may_be_nunit => format!("{class}&{method}"),
        [method] => format!("{class}{method}"),
        _ => format!("{class}&({})", methods.join("|")),
    })
}

/// Whether NUnit may know a class or a method by another name than its own.
fn may_rename(header: &str) -> bool {
    ["TestName", "TestCaseSource", "TestFixtureSource"].iter().any(|word| header.contains(word))
}

fn is_longer(text: &str, start: &str) -> bool {
    text.len() > start.len() && text.starts_with(start)
}

/// Options of different kinds would all have to hold, so there is only one.
fn xunit_options(wanted: &[Wanted<'_>], grain: Grain) -> Option<Vec<String>> {
    let pattern = |wanted: &Wanted<'_>| match grain {
        Grain::Test => Some(format!("{}.{}", wanted.class("+"), wanted.method())),
        Grain::File => Some(wanted.outer_class()? + "*"),
        Grain::Folder | Grain::Suite => Some(wanted.namespace_start()? + "*"),
    };
    let patterns = distinct(wanted.iter().map(pattern).collect::<Option<Vec<_>>>()?);
    let option = if grain == Grain::Test { "--filter-method" } else { "--filter-class" };
    Some([option.to_owned()].into_iter().chain(patterns).collect())
}

/// `/assembly/namespace/class/method`. Alternatives may only stand within a segment.
fn tree_path(wanted: &[Wanted<'_>], grain: Grain) -> Option<String> {
    let segment = |pattern: fn(&Wanted<'_>) -> Option<String>| {
        let patterns = distinct(wanted.iter().map(pattern).collect::<Option<Vec<_>>>()?);
        Some(if let [only] = &patterns[..] { only.clone() } else { format!("({})", patterns.join(")|(")) })
    };
    // Only later versions put the outer classes before a nested one.
    let classes = segment(|wanted| Some(format!("*{}*", plain(wanted.test.scope.last()?))));
    Some(match grain {
        Grain::Test => format!("/*/*/{}/{}", classes?, segment(|wanted| Some(wanted.method() + "*"))?),
        Grain::File => format!("/*/*/{}/*", classes?),
        Grain::Folder | Grain::Suite => {
            format!("/*/{}/*/*", segment(|wanted| Some(wanted.namespace_start()?.strip_suffix('.')?.to_owned() + "*"))?)
        }
    })
}

impl Wanted<'_> {
    /// With the dot after it.
    fn namespace_start(&self) -> Option<String> {
        (!self.namespace.is_empty()).then(|| plain(self.namespace) + ".")
    }

    fn outer_class(&self) -> Option<String> {
        Some(self.namespace_start().unwrap_or_default() + &plain(self.test.scope.first()?))
    }

    /// With `nesting` before the name of each inner class.
    fn class(&self, nesting: &str) -> String {
        self.namespace_start().unwrap_or_default() + &plain(&self.test.scope.join(nesting))
    }

    fn method(&self) -> String {
        plain(self.test.name)
    }
}

/// The `@` that lets a keyword be a name is no part of it.
fn plain(name: &str) -> String {
    name.replace('@', "")
}
