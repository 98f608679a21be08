//! Runs the calls in `routes.draw`.

use lodemap_model::SymbolKey;
use lodemap_model::facts::DefId;
use lodemap_wiring::pattern::method_named;
use lodemap_wiring::wire::{Endpoint, Guarding, HOLE, Node, Wired};
use rustc_hash::FxHashMap;

use super::controllers::Controllers;
use super::scope::{Level, Scope, joined};
use super::statements::{Block, Literal, Options, Statement};
use super::{paths, resources};
use crate::Def;
use crate::fold::Folder;

const WORDS: &str = "get post put patch delete options match root resources resource namespace scope with_options \
    controller shallow member collection new nested concern concerns draw mount authenticate authenticated";
/// A concern or a file may draw itself.
const MAX_DEPTH: usize = 32;
/// What running one call costs of the file's steps.
const STEPS_PER_CALL: usize = 20;

struct Mapper<'f, 'n, 'a> {
    folder: &'f mut Folder<'n, 'a>,
    application: &'a str,
    controllers: Controllers<'a>,
    concerns: FxHashMap<String, Block<'a>>,
    depth: usize,
}

/// Where a route leads.
#[derive(Default)]
struct Target {
    controller: Option<String>,
    action: Option<String>,
}

pub(super) fn draw_all<'a>(folder: &mut Folder<'_, 'a>, application: &'a str) {
    let statements = Statement::all_of(folder.file, DefId::FILE);
    let controllers = Controllers::of(application);
    let mut mapper = Mapper { folder, application, controllers, concerns: FxHashMap::default(), depth: 0 };
    for statement in statements.iter().filter(|statement| statement.among("draw append prepend").is_some()) {
        let Some(Literal::Module(owner)) = &statement.receiver else { continue };
        let scope = match owner.strip_suffix("::Engine") {
            Some(module) => Scope::of(engine_router(owner), module.trim_start_matches(':').replace("::", "/")),
            None => Scope::of(mapper.folder.root_named(("rails", application)), String::new()),
        };
        mapper.run(statement.block, &scope);
    }
}

impl<'a> Mapper<'_, '_, 'a> {
    fn run(&mut self, block: Option<Block<'a>>, scope: &Scope) {
        if let Some(block) = block.filter(|block| self.folder.spend(block.body.sites.len as usize)) {
            self.run_all(block.statements(&scope.parameters), scope);
        }
    }

    fn run_all(&mut self, statements: Vec<Statement<'a>>, scope: &Scope) {
        self.depth += 1;
        for statement in &statements {
            if self.depth > MAX_DEPTH {
                self.add_unknown(statement, scope);
            } else if self.folder.spend(STEPS_PER_CALL) {
                self.statement(statement, scope);
            }
        }
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement<'a>, scope: &Scope) {
        let Statement { values, options, block, .. } = statement;
        let first = values.first().map(Literal::spelt);
        // The parameter of `with_options` stands for the mapper.
        let is_mappers = matches!(statement.receiver, None | Some(Literal::Unknown));
        let Some(word) = statement.among(WORDS).filter(|_| is_mappers) else { return self.other(statement, scope) };
        let inner = match word {
            "resources" | "resource" => return self.resources(statement, scope),
            "root" => return self.root(statement, scope),
            "concerns" => return self.use_concerns(statement.words(), scope),
            "concern" => return self.concerns.extend(first.zip(*block)),
            "draw" => return self.draw(statement, scope),
            "mount" => return self.mount(statement, scope),
            "namespace" => scope.namespace(&first.unwrap_or_default(), options),
            "scope" | "with_options" => {
                let written = values.iter().map(Literal::spelt).reduce(|path, more| joined(&path, &more));
                scope.within(written.or(options.spelt("path")), options)
            }
            "controller" => Scope { controller: first, ..scope.clone() },
            "shallow" => Scope { is_shallow: true, ..scope.clone() },
            "member" | "collection" | "new" => scope.on(word),
            "nested" => scope.nested(),
            // These are Devise's.
            "authenticate" | "authenticated" => {
                Scope { guards: [&scope.guards[..], &[Guarding::Library(word.to_owned())]].concat(), ..scope.clone() }
            }
            _ => return self.verb(statement, word, scope),
        };
        self.run(*block, &inner);
    }

    /// A loop runs its block for each item. Any other block, such as that of `constraints`, changes no path.
    fn other(&mut self, statement: &Statement<'a>, scope: &Scope) {
        let Some((Literal::List(items), parameter)) =
            statement.receiver.as_ref().zip(statement.block.and_then(Block::first_parameter))
        else {
            return self.run(statement.block, scope);
        };
        for item in items {
            let mut inner = scope.clone();
            inner.parameters.push((parameter, item.as_word()));
            if self.folder.spend(STEPS_PER_CALL) {
                self.run(statement.block, &inner);
            }
        }
    }

    fn resources(&mut self, statement: &Statement<'a>, outer: &Scope) {
        let options = &statement.options;
        let scope_of = if statement.among("resource").is_some() { resources::of_one } else { resources::of_many };
        for name in statement.values.iter().flat_map(Literal::items) {
            let scope = scope_of(outer, &name.spelt(), options);
            self.run(statement.block, &scope);
            let concerns = options.get("concerns").into_iter().flat_map(Literal::items);
            self.use_concerns(concerns.filter_map(Literal::word), &scope);
            for route in resources::standard_routes(&scope, options) {
                let target = Target { controller: scope.controller.clone(), action: Some(route.action.to_owned()) };
                self.add(statement, &scope, &[route.method], &scope.on(route.on).path_of(route.action), target);
            }
        }
    }

    fn use_concerns<'w>(&mut self, names: impl Iterator<Item = &'w str>, scope: &Scope) {
        names.for_each(|name| self.run(self.concerns.get(name).copied(), scope));
    }

    fn root(&mut self, statement: &Statement<'a>, scope: &Scope) {
        let is_in_plural =
            scope.level == Level::Resource && scope.resource.as_ref().is_some_and(|own| !own.is_singular);
        let scope = if is_in_plural { scope.on("collection") } else { scope.of_route() };
        let options = statement.options.over(&scope.defaults);
        let target = Target::of(statement.values.first(), &options, &scope);
        let methods = options.get("via").map_or(vec!["GET"], methods_in);
        self.add(statement, &scope, &methods, &scope.path, target);
    }

    fn verb(&mut self, statement: &Statement<'a>, word: &str, outer: &Scope) {
        let options = statement.options.over(&outer.defaults);
        let via = options.get("via").map(methods_in).unwrap_or_default();
        let methods = method_named(word).map_or(via, |own| vec![own]);
        let scope = options.spelt("on").map_or_else(|| outer.of_route(), |place| outer.on(&place));
        for value in &statement.values {
            let (written, to) = if let Literal::Pair(pair) = value { (&pair.0, Some(&pair.1)) } else { (value, None) };
            let path = match (written, options.spelt("path")) {
                (Literal::Symbol(_), Some(path)) => joined(&scope.path, &path),
                (Literal::Symbol(action), None) => scope.path_of(action),
                _ => joined(&scope.path, &written.spelt()),
            };
            let mut target = Target::of(to, &options, &scope);
            if target.action.is_none() && to.or(options.get("to")).is_none_or(|to| to.word().is_some()) {
                target.complete_from(&written.spelt());
            }
            self.add(statement, &scope, &methods, &path, target);
        }
    }

    fn draw(&mut self, statement: &Statement<'a>, scope: &Scope) {
        let name = statement.words().next().unwrap_or_default();
        let file = SymbolKey::of(&format!("{}config/routes/{name}.rb", self.application));
        self.folder.names.read(file);
        match self.folder.names.facts(file) {
            Some(facts) => self.run_all(Statement::all_of(facts, DefId::FILE), scope),
            None => self.add_unknown(statement, scope),
        }
    }

    /// The routes of a library's engine or of a Rack application are not known.
    fn mount(&mut self, statement: &Statement<'a>, scope: &Scope) {
        let (child, at) = match statement.values.first() {
            Some(Literal::Pair(pair)) => (Some(&pair.0), Some(pair.1.spelt())),
            child => (child, statement.options.spelt("at")),
        };
        let (Some(Literal::Module(child)), Some(at)) = (child, at) else { return };
        for prefix in paths::patterns(&joined(&scope.path, &at)) {
            self.at(statement, |folder| {
                folder.mount(scope.router, engine_router(child), prefix.clone(), scope.guards.clone());
            });
        }
    }

    fn add_unknown(&mut self, statement: &Statement<'a>, scope: &Scope) {
        let blind = Wired::BlindMount { parent: scope.router, has_prefix: !scope.path.is_empty(), kin: None };
        self.at(statement, |folder| folder.emit(blind.clone()));
    }

    fn add(&mut self, statement: &Statement<'a>, scope: &Scope, methods: &[&str], path: &str, target: Target) {
        let mut endpoint = Endpoint { router: scope.router, guards: scope.guards.clone(), ..Endpoint::default() };
        if let Target { controller: Some(name), action: Some(action) } = target {
            let name = name.strip_prefix('/').map_or_else(|| joined(&scope.module, &name), str::to_owned);
            if let Some(controller) = self.controllers.named(self.folder, &name) {
                endpoint.handler = Some(self.controllers.handler(self.folder, &controller, &action));
                endpoint.guards.extend(controller.guards(&action));
            }
        }
        let needs_format = matches!(statement.options.over(&scope.defaults).get("format"), Some(Literal::Flag(true)));
        let ending = if needs_format && !path.contains(":format") { ".:format" } else { "" };
        for path in paths::patterns(&format!("{path}{ending}")) {
            if self.folder.spend(path.len()) {
                let endpoint = Endpoint { path, ..endpoint.clone() };
                self.at(statement, |folder| folder.endpoints(methods, endpoint.clone()));
            }
        }
    }

    fn at(&mut self, statement: &Statement<'a>, work: impl FnMut(&mut Folder<'_, 'a>)) {
        self.folder.at_statement(Def { facts: statement.facts, id: DefId::FILE }, statement.line, work);
    }
}

impl Target {
    /// `written` is what stands after the path's `=>`.
    fn of(written: Option<&Literal>, options: &Options, scope: &Scope) -> Target {
        let controller = options.spelt("controller").or_else(|| scope.controller.clone());
        let action = options.spelt("action");
        match written.or(options.get("to")) {
            None => Target { controller, action },
            Some(Literal::Symbol(action)) => Target { controller, action: Some(action.clone()) },
            Some(Literal::Text(to)) => match to.split_once('#') {
                Some(("", action)) => Target { controller, action: Some(action.to_owned()) },
                Some((name, action)) => Target { controller: Some(name.to_owned()), action: Some(action.to_owned()) },
                None => Target { controller: Some(to.clone()), action },
            },
            // A redirect, or a Rack application.
            Some(_) => Target::default(),
        }
    }

    /// A path of plain words names the action and, if it has several, the controller.
    fn complete_from(&mut self, path: &str) {
        let path = path.trim_end_matches("(.:format)").trim_start_matches('/').replace('-', "_");
        match path.rsplit_once('/') {
            _ if !path.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '/' | HOLE)) => {}
            Some((name, action)) => (self.controller, self.action) = (Some(name.to_owned()), Some(action.to_owned())),
            None => self.action = Some(path),
        }
    }
}

/// `:all` gives none, which stands for any.
fn methods_in(via: &Literal) -> Vec<&'static str> {
    via.items().into_iter().filter_map(Literal::word).filter_map(method_named).collect()
}

fn engine_router(engine: &str) -> Node {
    Node::of(("rails engine", engine.trim_start_matches(':')))
}
