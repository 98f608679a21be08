//! ASP.NET Core, and the libraries that go with it. C# names no package for what is foreign, so they are one framework.

mod application;
mod attributes;
mod container;
mod controllers;
mod http_client;
mod mediator;
mod pages;
mod routers;

use lodemap_model::facts::DefKind;
use lodemap_model::{Language, Name};

use super::framework::Framework;
use super::grpc::is_generated;
use crate::Def;
use crate::fold::{Folder, Foreign, Value};

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Foreign::UNTOLD],
    verbs: "MapGet MapPost MapPut MapPatch MapDelete MapMethods Map MapFallback MapHub MapControllers MapRazorPages \
        MapControllerRoute MapDefaultControllerRoute MapAreaControllerRoute MapFallbackToController UseEndpoints \
        Use UseMiddleware RequireAuthorization AllowAnonymous AddEndpointFilter \
        GetAsync GetStringAsync GetStreamAsync GetByteArrayAsync GetFromJsonAsync PostAsync PostAsJsonAsync PutAsync \
        PutAsJsonAsync PatchAsync PatchAsJsonAsync DeleteAsync DeleteFromJsonAsync HttpRequestMessage",
    hubs: application::ROUTERS,
    call: |folder, call| http_client::call(folder, call).or_else(|| application::call(folder, call)),
    result: |folder, call| http_client::result(folder, call).or_else(|| application::result(folder, call)),
    file,
    ..Framework::of(Language::CSharp)
};

fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    if is_generated(folder, folder.file.file) {
        return None;
    }
    for class in folder.classes() {
        let class = Class::of(folder, class);
        controllers::serve(folder, &class);
        pages::serve(folder, &class);
        container::wire_class(folder, &class);
        mediator::wire_class(folder, &class);
    }
    container::wire_file(folder);
    Some(())
}

/// A class with all that it is made of.
struct Class<'a> {
    def: Def<'a>,
    /// Its own parts, and then its bases in the workspace, nearest first.
    holders: Vec<Def<'a>>,
    part_count: usize,
    foreign_bases: Vec<&'a Foreign<'a>>,
}

impl<'a> Class<'a> {
    fn of(folder: &mut Folder<'_, 'a>, def: Def<'a>) -> Class<'a> {
        let others = folder.names.parts(def).into_iter().filter(|part| part.code() != def.code());
        let parts: Vec<_> = [def].into_iter().chain(others).collect();
        let bases: Vec<_> = parts.iter().flat_map(|&part| folder.lineage(part).split_off(1)).collect();
        let own_bases = bases.iter().filter_map(|base| base.class()).filter(|base| base.get().kind == DefKind::Class);
        let part_count = parts.len();
        let holders = parts.into_iter().chain(own_bases).collect();
        Class { def, holders, part_count, foreign_bases: bases.into_iter().filter_map(Value::foreign).collect() }
    }

    fn parts(&self) -> &[Def<'a>] {
        &self.holders[..self.part_count]
    }

    fn extends(&self, names: &'static str) -> bool {
        self.foreign_bases.iter().any(|base| base.is(names))
    }

    /// With those of its bases, each after what overrides it.
    fn methods(&self) -> impl Iterator<Item = Def<'a>> {
        let is_method = |member: &Def<'_>| member.get().is_symbol && matches!(member.get().kind, DefKind::Function(_));
        self.holders.iter().flat_map(|holder| holder.members()).filter(is_method)
    }

    fn methods_named(&self, names: &'static str) -> Vec<Def<'a>> {
        self.methods().filter(|method| is_among(method.get().name, names)).collect()
    }

    /// A primary constructor has the symbol of its class.
    fn constructors(&self) -> Vec<Def<'a>> {
        let members = self.parts().iter().flat_map(|part| part.members());
        members.filter(|member| is_among(member.get().name, "<init>")).collect()
    }
}

fn is_among(name: Name, names: &str) -> bool {
    names.split_ascii_whitespace().any(|word| Name::of(word) == name)
}

fn name_of<'a>(folder: &mut Folder<'_, 'a>, def: Def<'a>) -> &'a str {
    folder.spelling(def.facts.file, def.symbol()).unwrap_or_default()
}
