//! What an application offers: its routes by their first words, its commands and its jobs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use lodemap_analysis::count;
use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_model::{Flags, file_name};
use lodemap_wiring::RouteName;
use serde::Serialize;

const NAMED: usize = 12;

/// Each list has its largest or its first few.
#[derive(Default, Serialize)]
pub struct Application {
    pub route_count: usize,
    route_groups: Vec<Group>,
    command_count: usize,
    commands: Vec<String>,
    job_count: usize,
    jobs: Vec<String>,
}

#[derive(Serialize)]
struct Group {
    prefix: String,
    routes: usize,
}

impl Application {
    pub fn of(graph: &CodeGraph) -> Application {
        let in_product = |symbol: &SymbolRef| !symbol.flags.has(Flags::TEST_CODE);
        let mut groups = BTreeMap::<&str, usize>::new();
        graph.routes().filter(in_product).for_each(|route| *groups.entry(topic(route.name())).or_default() += 1);
        let mut groups: Vec<_> =
            groups.into_iter().map(|(prefix, routes)| Group { prefix: prefix.into(), routes }).collect();
        groups.sort_by_key(|group| Reverse(group.routes));
        let [commands, jobs] =
            [Flags::COMMAND, Flags::JOB].map(|flag| graph.flagged(flag).filter(in_product).collect::<Vec<_>>());
        let names =
            |symbols: &[SymbolRef]| symbols.iter().take(NAMED).map(|&symbol| typed_name(symbol).to_owned()).collect();
        Application {
            route_count: groups.iter().map(|group| group.routes).sum(),
            route_groups: groups.into_iter().take(NAMED).collect(),
            command_count: commands.len(),
            commands: names(&commands),
            job_count: jobs.len(),
            jobs: names(&jobs),
        }
    }
}

/// A route's pattern up to its first word that is no version and no parameter.
fn topic(route: &str) -> &str {
    let pattern = RouteName::of(route).pattern;
    let is_version = |word: &str| word.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let says_nothing = |word: &str| ["", "…", "api"].contains(&word) || is_version(word) || word.starts_with('{');
    let before: usize = pattern.split('/').take_while(|word| says_nothing(word)).map(|word| word.len() + 1).sum();
    let word = pattern.get(before..).and_then(|rest| rest.split('/').next());
    word.map_or(pattern, |word| &pattern[..before + word.len()])
}

/// A class that is a command goes by the name of its file.
fn typed_name(symbol: SymbolRef<'_>) -> &str {
    let file = file_name(symbol.path());
    if symbol.kind.is_type() { file.split('.').next().unwrap_or(file) } else { symbol.name() }
}

impl fmt::Display for Application {
    /// A line for each list that is not empty.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let above = |group: &Group| group.prefix.rfind('/').unwrap_or(0);
        let shared = self.route_groups.first().map_or("", |first| &first.prefix[..above(first)]);
        let is_shared = self.route_groups.iter().all(|group| &group.prefix[..above(group)] == shared);
        let shared = if is_shared && self.route_groups.len() > 1 { shared } else { "" };
        let group = |group: &Group| format!("{} {}", &group.prefix[shared.len()..], group.routes);
        let mut groups: Vec<_> = self.route_groups.iter().map(group).collect();
        if let Some(first) = groups.first_mut().filter(|_| !shared.is_empty()) {
            *first = format!("under {shared}, {first}");
        }
        let named_routes = self.route_groups.iter().map(|group| group.routes).sum();
        let lists = [
            (self.route_count, named_routes, "route", &groups),
            (self.command_count, self.commands.len(), "command", &self.commands),
            (self.job_count, self.jobs.len(), "job", &self.jobs),
        ];
        for (total, named, what, names) in lists.into_iter().filter(|(total, ..)| *total > 0) {
            writeln!(f, "{}: {}{}", count(total, what), names.join(", "), if named < total { ", …" } else { "" })?;
        }
        Ok(())
    }
}
