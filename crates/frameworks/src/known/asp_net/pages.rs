//! Razor Pages, whose paths are those of their files.

use lodemap_wiring::wire::Endpoint;

use super::routers::{Project, Router};
use super::{Class, attributes, controllers, name_of};
use crate::fold::Folder;

pub(super) fn serve<'a>(folder: &mut Folder<'_, 'a>, class: &Class<'a>) -> Option<()> {
    let file = format!("/{}", folder.own_path().strip_suffix(".cshtml.cs").filter(|_| class.extends("PageModel"))?);
    let (before, page) = file.rsplit_once("/Pages/")?;
    let area = before.rsplit_once("/Areas/").map_or(String::new(), |(_, area)| format!("/{area}"));
    let path = format!("{area}/{page}");
    let around = attributes::of_all(folder, &class.holders);
    for handler in class.def.members().filter(|member| member.get().is_symbol) {
        let rest = name_of(folder, handler).strip_prefix("On").unwrap_or_default();
        let method =
            ["Get", "Post", "Put", "Patch", "Delete", "Head"].into_iter().find(|method| rest.starts_with(method));
        let Some(method) = method.filter(|_| !attributes::is_marked(handler, "NonHandler")) else { continue };
        let endpoint = controllers::endpoint(folder, class, handler, &around);
        folder.at(handler, |folder| {
            let router = Project::own(folder).root(folder, Router::Pages);
            for path in [path.as_str()].into_iter().chain(path.strip_suffix("/Index")) {
                folder.endpoints(&[method], Endpoint { router, path: path.to_owned(), ..endpoint.clone() });
            }
        });
    }
    Some(())
}
