//! The routes that `Route::resource` stands for.

use lodemap_wiring::pattern;
use lodemap_wiring::wire::Node;

use super::groups::{self, Group};
use super::{add_route, controllers};
use crate::fold::{Folder, Foreign, Kind};

/// Each with its methods and the end of its path, in which `{}` is the resource's parameter.
const ACTIONS: [(&str, &[&str], &str); 7] = [
    ("index", &["GET"], ""),
    ("create", &["GET"], "/create"),
    ("store", &["POST"], ""),
    ("show", &["GET"], "/{}"),
    ("edit", &["GET"], "/{}/edit"),
    ("update", &["PUT", "PATCH"], "/{}"),
    ("destroy", &["DELETE"], "/{}"),
];

/// `whole` is the last call of the chain that has `call`.
pub(super) fn add<'a>(
    folder: &mut Folder<'_, 'a>,
    router: Node,
    group: &Group<'a>,
    call: &'a Foreign<'a>,
    whole: &'a Foreign<'a>,
) -> Option<()> {
    let name = call.args.at(0).text_or_hole();
    // `photos.comments` lies below one photo.
    let mut names: Vec<_> = name.split('.').collect();
    let own = names.pop()?;
    let outer: String = names.iter().map(|outer| format!("{}/{}", pattern::prefix(outer), parameter(outer))).collect();
    let mut group = group.clone();
    group.controller = controllers::controller(folder, call.args.at(1), &group).map(|class| Kind::Class(class).into());
    let is_shallow = whole.made_by("shallow").is_some();
    for (action, methods, end) in ACTIONS {
        let is_form = matches!(action, "create" | "edit");
        if groups::admits(folder, whole, action) && !(is_form && call.is("apiResource")) {
            let outer = if is_shallow && end.contains('{') { "" } else { &outer };
            let path = format!("{outer}{}{}", pattern::prefix(own), end.replace("{}", &parameter(own)));
            add_route(folder, router, &group, methods, &path, Kind::Text(action).into());
        }
    }
    Some(())
}

/// The singular of a resource's name, as far as regular English goes. No request depends on it.
fn parameter(resource: &str) -> String {
    let name = resource.rsplit('/').next().unwrap_or(resource).replace('-', "_");
    let endings = [
        ("ies", "y"),
        ("lves", "lf"),
        ("sses", "ss"),
        ("xes", "x"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("ss", "ss"),
        ("s", ""),
    ];
    let singular = endings.iter().find_map(|(plural, ending)| Some(format!("{}{ending}", name.strip_suffix(plural)?)));
    format!("{{{}}}", singular.unwrap_or(name))
}
