//! One file for each framework, and the table of them all.

mod actix;
mod angular;
mod asp_net;
mod axios;
mod axum;
mod celery;
mod chi;
mod common;
mod django;
mod django_policies;
mod django_rest;
mod echo;
mod express;
mod extractors;
mod fastapi;
mod fastify;
mod fetch;
mod file_routes;
mod flask;
mod framework;
mod gin;
mod go_templates;
mod grpc;
mod hono;
mod jax_rs;
mod jinja;
mod jpa;
mod ktor;
mod laravel;
mod mybatis;
mod nest;
mod net_http;
mod next;
mod nuxt;
mod pluggy;
mod rails;
mod requests;
mod reqwest;
mod spring;
mod sqlalchemy;
mod supertest;
mod sveltekit;
mod symfony;
mod typeorm;

use std::sync::LazyLock;

use bumpalo::Bump;
use lodemap_model::Name;
use lodemap_model::facts::Facts;
use lodemap_wiring::Wiring;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Names;
use crate::fold::{Folder, Foreign, Frameworks, Value};
use framework::Framework;

const ALL: &[&Framework] = &[
    &actix::FRAMEWORK,
    &angular::FRAMEWORK,
    &asp_net::FRAMEWORK,
    &axios::FRAMEWORK,
    &axum::FRAMEWORK,
    &celery::FRAMEWORK,
    &chi::FRAMEWORK,
    &django::FRAMEWORK,
    &django_rest::FRAMEWORK,
    &echo::FRAMEWORK,
    &express::FRAMEWORK,
    &fastapi::FRAMEWORK,
    &fastify::FRAMEWORK,
    &fetch::FRAMEWORK,
    &flask::FRAMEWORK,
    &gin::FRAMEWORK,
    &go_templates::FRAMEWORK,
    &hono::FRAMEWORK,
    &jax_rs::FRAMEWORK,
    &jinja::FRAMEWORK,
    &jpa::FRAMEWORK,
    &ktor::FRAMEWORK,
    &laravel::FRAMEWORK,
    &mybatis::FRAMEWORK,
    &nest::FRAMEWORK,
    &net_http::FRAMEWORK,
    &next::FRAMEWORK,
    &nuxt::FRAMEWORK,
    &pluggy::FRAMEWORK,
    &rails::FRAMEWORK,
    &requests::FRAMEWORK,
    &reqwest::FRAMEWORK,
    &spring::FRAMEWORK,
    &sqlalchemy::FRAMEWORK,
    &supertest::FRAMEWORK,
    &sveltekit::FRAMEWORK,
    &symfony::FRAMEWORK,
    &typeorm::FRAMEWORK,
];

struct Table {
    by_package: FxHashMap<Name, &'static Framework>,
    verbs: FxHashSet<Name>,
    holders: Vec<Name>,
    names: FxHashSet<Name>,
    /// Each package with each name that it has.
    offered: FxHashSet<(Name, Name)>,
}

/// What a file's code provides and consumes. All that this reads of other files, it reads through `names`.
pub fn wires<'a>(names: &mut dyn Names<'a>, file: &'a Facts, arena: &'a Bump) -> Wiring {
    static TABLE: LazyLock<Table> = LazyLock::new(Table::new);
    Folder::wire(names, &*TABLE, file, arena)
}

impl Table {
    fn new() -> Table {
        let words = |text: &'static str| text.split_whitespace().map(Name::of);
        let names =
            |framework: &Framework| [framework.verbs, framework.hubs, framework.nouns].into_iter().flat_map(words);
        let packages = ALL
            .iter()
            .copied()
            .flat_map(|framework| framework.packages.iter().map(move |&package| (package, framework)));
        Table {
            by_package: packages.clone().collect(),
            verbs: ALL.iter().copied().flat_map(|framework| words(framework.verbs)).collect(),
            holders: ALL.iter().copied().flat_map(|framework| words(framework.holders)).collect(),
            names: ALL.iter().copied().flat_map(names).collect(),
            offered: packages
                .flat_map(|(package, framework)| names(framework).map(move |name| (package, name)))
                .collect(),
        }
    }
}

impl Frameworks for Table {
    fn has_package(&self, package: Name) -> bool {
        self.by_package.contains_key(&package)
    }

    fn is_name(&self, name: Name) -> bool {
        self.names.contains(&name)
    }

    fn has_name(&self, package: Name, name: Name) -> bool {
        self.offered.contains(&(package, name))
    }

    fn is_verb(&self, name: Name) -> bool {
        self.verbs.contains(&name)
    }

    fn is_holder(&self, name: Name) -> bool {
        self.holders.contains(&name)
    }

    fn read<'a>(&self, folder: &mut Folder<'_, 'a>, holder: &'a Foreign<'a>, name: Name) {
        let framework = self.by_package.get(&holder.package).filter(|framework| holder.is(framework.holders));
        framework.and_then(|framework| (framework.read)(folder, name));
    }

    fn owner_of(&self, method: Name) -> Option<(Name, Name)> {
        ALL.iter().find_map(|framework| {
            let (_, class) = framework.telling_method.filter(|&(own, _)| own == method)?;
            Some((framework.packages[0], class))
        })
    }

    fn is_hub<'a>(&self, value: &'a Foreign<'a>) -> bool {
        self.by_package.get(&value.package).is_some_and(|framework| value.is(framework.hubs))
    }

    fn call<'a>(&self, folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) {
        self.by_package.get(&call.package).and_then(|framework| (framework.call)(folder, call));
    }

    fn result<'a>(&self, folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Value<'a>> {
        (self.by_package.get(&call.package)?.result)(folder, call)
    }

    fn member<'a>(&self, folder: &mut Folder<'_, 'a>, of: &'a Foreign<'a>, name: Name) -> Option<Value<'a>> {
        (self.by_package.get(&of.package)?.member)(folder, of, name)
    }

    fn file(&self, folder: &mut Folder<'_, '_>) {
        let family = folder.file.language.family();
        for framework in ALL.iter().copied().filter(|framework| framework.language == family) {
            (framework.file)(folder);
        }
        grpc::file(folder);
    }
}
