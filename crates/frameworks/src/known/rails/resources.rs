//! `resources` and `resource`.

use super::inflection::{plural, singular};
use super::scope::{Level, Resource, Scope};
use super::statements::Options;

/// A route that a resource has unless it says otherwise.
pub(super) struct Standard {
    pub(super) method: &'static str,
    pub(super) action: &'static str,
    pub(super) on: &'static str,
}

const STANDARD: [Standard; 8] = [
    Standard { method: "GET", action: "index", on: "collection" },
    Standard { method: "POST", action: "create", on: "collection" },
    Standard { method: "GET", action: "new", on: "new" },
    Standard { method: "GET", action: "edit", on: "member" },
    Standard { method: "GET", action: "show", on: "member" },
    Standard { method: "PATCH", action: "update", on: "member" },
    Standard { method: "PUT", action: "update", on: "member" },
    Standard { method: "DELETE", action: "destroy", on: "member" },
];

/// The scope of the block of `resources`.
pub(super) fn of_many(outer: &Scope, name: &str, options: &Options) -> Scope {
    let mut scope = of_one(outer, name, options);
    let parameter = options.spelt("param").unwrap_or_else(|| "id".to_owned());
    let owner = singular(&options.spelt("as").unwrap_or_else(|| name.to_owned()));
    scope.controller = options.spelt("controller").or(Some(name.to_owned()));
    if let Some(resource) = &mut scope.resource {
        resource.member = format!("{}/:{parameter}", resource.collection);
        resource.nested = format!("{}/:{owner}_{parameter}", resource.collection);
        resource.is_singular = false;
    }
    scope
}

/// The scope of the block of `resource`.
pub(super) fn of_one(outer: &Scope, name: &str, options: &Options) -> Scope {
    // Being shallow already bears on how it is nested.
    let mut scope = outer.with(&options.among("shallow")).nested().with(options);
    let path = options.spelt("path").unwrap_or_else(|| name.to_owned());
    let is_in_shallow = outer.resource.as_ref().is_some_and(|outer| outer.has_shallow_nesting);
    scope.resource = Some(Resource {
        collection: path.clone(),
        member: path.clone(),
        nested: path,
        is_singular: true,
        has_shallow_nesting: scope.is_shallow || is_in_shallow,
    });
    scope.controller = options.spelt("controller").or_else(|| Some(plural(name)));
    scope.level = Level::Resource;
    scope
}

/// Those of the resource with this scope and these options.
pub(super) fn standard_routes(scope: &Scope, options: &Options) -> Vec<&'static Standard> {
    let actions = scope.actions_for(options);
    let is_singular = scope.resource.as_ref().is_some_and(|resource| resource.is_singular);
    let offered = STANDARD.iter().filter(|route| !is_singular || route.action != "index");
    offered.filter(|route| actions.admit(route.action) != Some(false)).collect()
}
