//! What the blocks around a route say of it. Each step makes the scope that Rails' mapper would.

use lodemap_model::Name;
use lodemap_wiring::wire::{Guarding, Node};

use super::statements::{Literal, Options, Parameters};

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub(super) router: Node,
    pub(super) path: String,
    /// Where the members of a shallow resource lie.
    pub(super) shallow_path: String,
    pub(super) is_shallow: bool,
    /// What the names of controllers start with.
    pub(super) module: String,
    /// For each route's own options.
    pub(super) defaults: Options,
    /// `only` and `except`, for the resources that have neither.
    pub(super) actions: Options,
    pub(super) path_names: Vec<Literal>,
    pub(super) controller: Option<String>,
    pub(super) level: Level,
    pub(super) resource: Option<Resource>,
    pub(super) guards: Vec<Guarding>,
    pub(super) parameters: Parameters,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Level {
    #[default]
    Outside,
    /// Right in the block of a resource.
    Resource,
    /// In `member`, `collection` or `new`.
    Action,
    Nested,
}

#[derive(Clone)]
pub(super) struct Resource {
    pub(super) collection: String,
    pub(super) member: String,
    /// What the paths of the resources in it start with.
    pub(super) nested: String,
    pub(super) is_singular: bool,
    /// It, or one around it, is shallow.
    pub(super) has_shallow_nesting: bool,
}

impl Scope {
    pub(super) fn of(router: Node, module: String) -> Scope {
        Scope { router, module, ..Scope::default() }
    }

    /// `scope`.
    pub(super) fn within(&self, path: Option<String>, options: &Options) -> Scope {
        let mut inner = self.with(options);
        let shallow_path = options.spelt("shallow_path").or(path.clone().filter(|_| self.level != Level::Nested));
        inner.path = joined(&self.path, &path.unwrap_or_default());
        inner.shallow_path = joined(&self.shallow_path, &shallow_path.unwrap_or_default());
        inner.controller = options.spelt("controller").or(inner.controller);
        inner.actions = self.actions_for(options);
        inner
    }

    pub(super) fn namespace(&self, name: &str, options: &Options) -> Scope {
        let outer = self.nested();
        let path = options.spelt("path").unwrap_or_else(|| name.to_owned());
        let mut inner = outer.within(Some(path.clone()), options);
        inner.shallow_path = joined(&outer.shallow_path, &options.spelt("shallow_path").unwrap_or(path));
        inner.module = joined(&outer.module, &options.spelt("module").unwrap_or_else(|| name.to_owned()));
        inner
    }

    /// With the options that a resource has in common with a scope.
    pub(super) fn with(&self, options: &Options) -> Scope {
        let mut inner = self.clone();
        inner.module = joined(&self.module, &options.spelt("module").unwrap_or_default());
        inner.is_shallow = options.get("shallow").map_or(self.is_shallow, |flag| matches!(flag, Literal::Flag(true)));
        inner.defaults = options.among("action format to via").over(&self.defaults);
        inner.path_names.extend(options.get("path_names").into_iter().flat_map(Literal::items).cloned());
        inner
    }

    pub(super) fn actions_for(&self, options: &Options) -> Options {
        Some(options.among("only except")).filter(|own| !own.is_empty()).unwrap_or_else(|| self.actions.clone())
    }

    /// `member`, `collection` or `new`.
    pub(super) fn on(&self, place: &str) -> Scope {
        let Some(resource) = &self.resource else { return self.clone() };
        let path = match place {
            "member" if self.is_shallow && !resource.is_singular => joined(&self.shallow_path, &resource.member),
            "member" => joined(&self.path, &resource.member),
            "new" => joined(&joined(&self.path, &resource.collection), &self.path_name("new")),
            _ => joined(&self.path, &resource.collection),
        };
        Scope { path, level: Level::Action, ..self.clone() }
    }

    /// That of what is nested in a resource. Anywhere else, it is this one.
    pub(super) fn nested(&self) -> Scope {
        let Some(resource) = self.resource.as_ref().filter(|_| self.level == Level::Resource) else {
            return self.clone();
        };
        let is_shallow = self.is_shallow && !resource.is_singular && resource.has_shallow_nesting;
        let path = joined(if is_shallow { &self.shallow_path } else { &self.path }, &resource.nested);
        Scope { path, level: Level::Nested, ..self.clone() }
    }

    /// That of a route which does not say what it is on.
    pub(super) fn of_route(&self) -> Scope {
        let is_singular = self.resource.as_ref().is_some_and(|resource| resource.is_singular);
        if is_singular && self.level == Level::Resource { self.on("member") } else { self.nested() }
    }

    /// The path of an action that is given as a symbol.
    pub(super) fn path_of(&self, action: &str) -> String {
        let is_canonical = ["index", "create", "new", "show", "update", "destroy"].contains(&action);
        let name = if is_canonical && self.level == Level::Action { String::new() } else { self.path_name(action) };
        joined(&self.path, &name)
    }

    fn path_name(&self, action: &str) -> String {
        let renamed = self.path_names.iter().rev().find_map(|entry| match entry {
            Literal::Option(name, path) if *name == Name::of(action) => Some(path.spelt()),
            _ => None,
        });
        renamed.unwrap_or_else(|| action.to_owned())
    }
}

/// With one slash between them, and none around them.
pub(super) fn joined(outer: &str, inner: &str) -> String {
    format!("{}/{}", outer.trim_matches('/'), inner.trim_matches('/')).trim_matches('/').to_owned()
}
