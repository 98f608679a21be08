//! Patterns of URLs: one spelling for all frameworks, and which URLs each fits.
//!
//! A parameter is `{name}`, or `{name?}` if it may be left out, or `{*name}` if it takes the rest of the path. What could
//! not be worked out is `…`.

use std::fmt;

use crate::wire::HOLE;

pub const UNKNOWN: char = '…';
const ANY_METHOD: &str = "ANY";
pub const METHODS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];

/// What a route's symbol is called, such as `GET /orders/{id}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RouteName<'t> {
    /// `None` for any.
    pub method: Option<&'t str>,
    pub pattern: &'t str,
}

/// What a client or a person asks for: a URL or a pattern, with or without a method.
#[derive(Debug)]
pub struct Address {
    pub method: Option<String>,
    pub segments: Vec<String>,
    pub has_final_slash: bool,
    /// The path is known from its first segment on.
    pub is_anchored: bool,
    /// It names a host that is not this machine.
    pub is_elsewhere: bool,
    /// Nothing that is unknown stands before the path, so no other server can be meant.
    pub is_here: bool,
}

/// How well a pattern fits an address. More is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// Nothing that is unknown in the address stands for fixed text of the pattern.
    pub is_plain: bool,
    /// The fixed segments that both have.
    pub shared: usize,
    has_no_rest: bool,
    has_same_end: bool,
    has_method: bool,
    /// The fixed segments also agree in their capitals, without which most servers do not answer.
    pub has_same_case: bool,
}

impl<'t> RouteName<'t> {
    pub fn of(name: &'t str) -> RouteName<'t> {
        let (method, pattern) = name.split_once(' ').unwrap_or((ANY_METHOD, name));
        RouteName { method: (method != ANY_METHOD).then_some(method), pattern }
    }

    /// Whether all of the pattern could be worked out.
    pub fn is_whole(self) -> bool {
        !self.pattern.contains(UNKNOWN)
    }

    /// Whether it may answer some URL that the other does.
    pub fn overlaps(self, other: RouteName<'_>) -> bool {
        let fit = Address::typed(&other.to_string()).and_then(|address| address.fit(self, false));
        fit.is_some_and(|fit| fit.has_same_case)
    }
}

impl fmt::Display for RouteName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method.unwrap_or(ANY_METHOD), self.pattern)
    }
}

impl Address {
    /// Reads `GET /orders/7`, `/orders/:id` or `http://localhost:8000/orders/7?x=1`. `None` for any other text.
    pub fn typed(text: &str) -> Option<Address> {
        let (method, url) = match text.split_once(char::is_whitespace) {
            Some((word, url)) if word.eq_ignore_ascii_case(ANY_METHOD) => (None, url.trim()),
            Some((word, url)) => (Some(method_named(word)?), url.trim()),
            None => (None, text),
        };
        let is_url = url.starts_with(['/', UNKNOWN]) || url.starts_with("http://") || url.starts_with("https://");
        is_url.then(|| {
            let mut address = Address::of(method, &url.replace("?}", "}").replace(UNKNOWN, &HOLE.to_string()));
            let is_parameter = |segment: &&mut String| segment.starts_with(['{', ':', '<', '[']);
            address.segments.iter_mut().filter(is_parameter).for_each(|segment| *segment = HOLE.to_string());
            address
        })
    }

    pub fn of(method: Option<&str>, url: &str) -> Address {
        let url = url.split(['?', '#']).next().unwrap_or(url);
        let (host, path) = match url.split_once("://").map(|(_, rest)| rest).or(url.strip_prefix("//")) {
            Some(rest) => rest.split_once('/').map_or((Some(rest), ""), |(host, path)| (Some(host), path)),
            None => (None, url),
        };
        let name = host.and_then(|host| host.rsplit('@').next()?.split(':').next());
        let is_loopback = |name: &str| ["localhost", "127.0.0.1", "0.0.0.0"].contains(&name);
        let segments = path.trim_start_matches(HOLE).split('/').filter(|segment| !segment.is_empty());
        Address {
            method: method.map(str::to_owned),
            segments: segments.map(str::to_owned).collect(),
            has_final_slash: path.ends_with('/'),
            is_anchored: host.is_some() || path.starts_with('/'),
            is_elsewhere: name.is_some_and(|name| name.contains('.') && !is_loopback(name)),
            is_here: name.map_or(path.starts_with('/'), is_loopback),
        }
    }

    /// Those of the routes that it fits best.
    pub fn best<'t, T>(&self, routes: impl Iterator<Item = (T, RouteName<'t>)>) -> Vec<T> {
        // Without a method, the routes of every method are meant.
        let rank = |fit: Fit| Fit { has_method: fit.has_method && self.method.is_some(), ..fit };
        let fitting: Vec<_> = routes.filter_map(|(route, name)| Some((rank(self.fit(name, false)?), route))).collect();
        let fitting: Vec<_> = fitting.into_iter().filter(|(fit, _)| fit.is_plain && self.is_told_by(*fit)).collect();
        let best = fitting.iter().map(|(fit, _)| *fit).max();
        fitting.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, route)| route).collect()
    }

    /// A pattern of nothing but parameters fits nearly any text.
    pub fn is_told_by(&self, fit: Fit) -> bool {
        fit.shared > 0 || self.segments.is_empty() && self.is_anchored && !self.is_elsewhere && fit.has_no_rest
    }

    /// With `from_end`, the pattern may start with more than the address has.
    pub fn fit(&self, route: RouteName<'_>, from_end: bool) -> Option<Fit> {
        if route.method.zip(self.method.as_deref()).is_some_and(|(own, asked)| own != asked) {
            return None;
        }
        let wanted = route.pattern.trim_start_matches(UNKNOWN).split('/').filter(|segment| !segment.is_empty());
        let wanted: Vec<_> = wanted.collect();
        let is_open = route.pattern.starts_with(UNKNOWN);
        let mut given = &self.segments[if is_open { self.segments.len().saturating_sub(wanted.len()) } else { 0 }..];
        let wanted = &wanted[if from_end { wanted.len().saturating_sub(given.len()) } else { 0 }..];
        let mut fit = Fit {
            is_plain: true,
            shared: 0,
            has_no_rest: true,
            has_same_end: self.has_final_slash == route.pattern.ends_with('/'),
            has_method: route.method.is_some(),
            has_same_case: true,
        };
        for (at, segment) in wanted.iter().enumerate() {
            if segment.starts_with("{*") {
                given = &given[given.len().saturating_sub(wanted.len() - at - 1)..];
                fit.has_no_rest = false;
                continue;
            }
            if given.is_empty() && segment.ends_with("?}") {
                continue;
            }
            let (next, rest) = given.split_first()?;
            given = rest;
            // What is unknown at the very end is most often a query.
            let next = if rest.is_empty() && next.len() > 1 { next.strip_suffix(HOLE).unwrap_or(next) } else { next };
            match (segment.contains('{'), next.contains(HOLE)) {
                (false, false) if next.eq_ignore_ascii_case(segment) => {
                    fit.shared += 1;
                    fit.has_same_case &= next == *segment;
                }
                (false, true) if has_same_ends(next, [HOLE; 2], segment) => fit.is_plain = false,
                (true, _) if next.contains(HOLE) || has_same_ends(segment, ['{', '}'], next) => {}
                _ => return None,
            }
        }
        given.is_empty().then_some(fit)
    }
}

/// Whether `text` starts and ends as `template` does before and after what varies in it.
fn has_same_ends(template: &str, [open, close]: [char; 2], text: &str) -> bool {
    let start = template.split(open).next().unwrap_or_default();
    let end = template.rsplit(close).next().unwrap_or_default();
    text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
}

pub fn method_named(word: &str) -> Option<&'static str> {
    METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(word))
}

/// A path whose parameters are `:id`, `<int:id>`, `{id:[0-9]+}`, `*rest` or the like.
pub fn of_path(path: &str) -> String {
    let mut pattern = String::new();
    let mut rest = path;
    while let Some(first) = rest.chars().next() {
        let starts_word = !pattern.ends_with(|last: char| last.is_alphanumeric() || last == '}');
        let after = &rest[first.len_utf8()..];
        rest = match first {
            '{' | '<' => {
                let (inside, after) = enclosed(after, first, if first == '{' { '}' } else { '>' });
                let (one, other) = inside.split_once(':').unwrap_or((inside, inside));
                let (name, kind) = if first == '{' { (one, other) } else { (other, one) };
                let is_rest = name.starts_with('*')
                    || name.ends_with("...")
                    || inside.contains(':') && matches!(kind.trim(), "path" | ".*" | ".+");
                if inside != "$" {
                    push_parameter(&mut pattern, name.trim_matches(['*', '.', ' ']), is_rest);
                }
                after
            }
            ':' | '*' if starts_word => {
                let after = after.trim_start_matches('*');
                let (name, after) = after.split_at(after.find(|c| !is_in_name(c)).unwrap_or(after.len()));
                push_parameter(&mut pattern, name, first == '*');
                let after = after.strip_prefix('(').map_or(after, |limit| enclosed(limit, '(', ')').1);
                let after = after.strip_prefix('{').map_or(after, |limit| enclosed(limit, '{', '}').1);
                after.strip_prefix('?').inspect(|_| make_optional(&mut pattern)).unwrap_or(after)
            }
            _ => {
                pattern.push(first);
                after
            }
        };
    }
    pattern
}

/// A path that a regular expression describes. What is optional counts as written.
pub fn of_regex(regex: &str) -> String {
    let mut pattern = String::new();
    let mut rest = regex.trim_start_matches('^').trim_end_matches('$').trim_end_matches("\\Z");
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            '(' => {
                let (inside, after) = enclosed(after, '(', ')');
                match (inside.strip_prefix("?:"), inside.strip_prefix("?P<").and_then(|named| named.split_once('>'))) {
                    (Some(group), _) if !group.contains('|') => pattern.push_str(&of_regex(group)),
                    (_, Some((name, takes))) => push_parameter(&mut pattern, name, takes.starts_with('.')),
                    _ => push_parameter(&mut pattern, "", inside.starts_with('.')),
                }
                after
            }
            '[' => {
                push_parameter(&mut pattern, "", false);
                enclosed(after, '[', ']').1
            }
            '.' if after.starts_with(['*', '+']) => {
                push_parameter(&mut pattern, "", true);
                after
            }
            '\\' if after.starts_with(['d', 'w']) => {
                push_parameter(&mut pattern, "", false);
                &after[1..]
            }
            '\\' | '?' | '*' | '+' => after,
            _ => {
                pattern.push(first);
                after
            }
        };
    }
    pattern
}

/// The pattern of a folder or a file's name such as `[id]` or `[...rest]`. A `(group)` adds nothing.
pub fn of_file_names<'t>(names: impl Iterator<Item = &'t str>) -> String {
    let mut pattern = String::new();
    for name in names.filter(|name| !name.is_empty() && !name.starts_with('(')) {
        pattern.push('/');
        let mut rest = name;
        while let Some((before, after)) = rest.split_once('[') {
            let (inside, after) = enclosed(after, '[', ']');
            let is_optional = inside.starts_with('[') && !inside.starts_with("[...");
            let inside = inside.trim_matches(['[', ']']);
            pattern.push_str(before);
            let name = inside.split('=').next().unwrap_or(inside);
            push_parameter(&mut pattern, name.trim_start_matches('.'), inside.starts_with("..."));
            if is_optional {
                make_optional(&mut pattern);
            }
            rest = after;
        }
        pattern.push_str(rest);
    }
    pattern
}

/// A path with a slash before it, unless it is empty.
pub fn slashed(path: &str) -> String {
    let pattern = of_path(path);
    if pattern.is_empty() || pattern.starts_with(['/', HOLE]) { pattern } else { format!("/{pattern}") }
}

/// The same without a slash after it.
pub fn prefix(path: &str) -> String {
    slashed(path).trim_end_matches('/').to_owned()
}

fn push_parameter(pattern: &mut String, name: &str, is_rest: bool) {
    let unnamed = if is_rest { "rest" } else { "id" };
    pattern.extend(["{", if is_rest { "*" } else { "" }, if name.is_empty() { unnamed } else { name }, "}"]);
}

/// Of the parameter that it ends in.
fn make_optional(pattern: &mut String) {
    pattern.insert(pattern.len() - 1, '?');
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == HOLE
}

/// What stands before the bracket that closes one which is open, and what stands after it.
fn enclosed(text: &str, open: char, close: char) -> (&str, &str) {
    let mut depth = 1;
    for (at, c) in text.char_indices() {
        depth += i32::from(c == open) - i32::from(c == close);
        if depth == 0 {
            return (&text[..at], &text[at + 1..]);
        }
    }
    (text, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_parameter_becomes_one() {
        for written in ["/a/:id", "/a/<int:id>", "/a/<id>", "/a/{id:[0-9]{2}}", "/a/:id(\\d+)", "/a/:id{[0-9]+}"] {
            assert_eq!(of_path(written), "/a/{id}", "{written}");
        }
        for written in ["/a/*rest", "/a/*", "/a/**", "/a/{*rest}", "/a/{rest...}", "/a/<path:rest>", "/a/{rest:path}"] {
            assert_eq!(of_path(written), "/a/{*rest}", "{written}");
        }
        assert_eq!([of_path("/a/:id?"), of_file_names(["a", "[[id]]"].into_iter())], ["/a/{id?}"; 2]);
        assert_eq!(of_path("/jobs/{id}:cancel"), "/jobs/{id}:cancel");
        assert_eq!(of_regex(r"^a/(?P<id>[0-9]+)/b\.json/(?:c/)?$"), "a/{id}/b.json/c/");
        assert_eq!(of_file_names(["(shop)", "a", "[id=number]", "[[...rest]]"].into_iter()), "/a/{id}/{*rest}");
    }

    #[test]
    fn an_address_takes_the_route_that_says_most_of_it() {
        let routes = ["GET /a/{id}", "DELETE /a/{id}", "GET /a/me", "ANY /{*rest}", "GET /", "GET …/b/{id}.json"];
        let best = |text| Address::typed(text).unwrap().best(routes.into_iter().map(|it| (it, RouteName::of(it))));
        assert_eq!(best("GET /a/7"), ["GET /a/{id}"]);
        assert_eq!(best("http://localhost:80/a/me?x=/y"), ["GET /a/me"]);
        assert_eq!(best("/a/:key/"), ["GET /a/{id}", "DELETE /a/{id}"]);
        assert_eq!(best("get /"), ["GET /"]);
        assert_eq!(best("/v1/b/7.json"), ["GET …/b/{id}.json"]);
        assert_eq!(best("/v1/b/7.xml"), [""; 0]);
    }
}
