//! What many frameworks do alike.

use lodemap_model::facts::{DefId, DefKind, ScopeId};
use lodemap_model::{EdgeKind, Flags, Name, Place, SymbolKey};

use crate::Def;
use crate::fold::{Folder, Foreign, Kind, Made, Value, codes};
use crate::pattern::{self, METHODS, method_named};
use crate::wire::{BY_NAME, Code, Covers, Endpoint, Guard, HOLE, Mount, Node, Request, Wired};

pub(super) const VERBS: &str = "get post put patch delete head options";

impl<'a> Folder<'_, 'a> {
    pub(super) fn root(&mut self, router: &Foreign<'_>) {
        self.emit(Wired::Root { router: router.node, is_assumed: router.made == Made::Elsewhere });
    }

    /// A router that no code makes, such as that of a project's annotated controllers.
    pub(super) fn root_named(&mut self, name: impl std::hash::Hash) -> Node {
        let router = Node::of(name);
        self.emit(Wired::Root { router, is_assumed: false });
        router
    }

    /// One endpoint for each method, or one for any if there is none.
    pub(super) fn endpoints(&mut self, methods: &[&str], endpoint: Endpoint) {
        for method in methods {
            self.emit(Wired::Endpoint(Endpoint { method: Some(method.to_uppercase()), ..endpoint.clone() }));
        }
        if methods.is_empty() {
            self.emit(Wired::Endpoint(endpoint));
        }
    }

    /// The last of `stack` answers, and those before it guard.
    pub(super) fn stacked(&mut self, router: Node, methods: &[&str], path: String, stack: &[Value<'a>]) -> Option<()> {
        let stack: Vec<_> = stack.iter().flat_map(|value| value.items()).collect();
        let (&handler, guards) = stack.split_last()?;
        let handler = self.handler(handler, "ServeHTTP");
        self.endpoints(
            methods,
            Endpoint { router, path, handler, guards: codes(guards.to_vec()), ..Endpoint::default() },
        );
        Some(())
    }

    pub(super) fn mount(&mut self, parent: Node, child: Node, prefix: String, guards: Vec<Code>) {
        self.emit(Wired::Mount(Mount { parent, child, prefix, guards, ..Mount::default() }));
    }

    pub(super) fn guard(&mut self, router: Node, prefix: &str, guards: Vec<Code>, covers: Covers) {
        // Wires are turned round in the end.
        for code in guards.into_iter().rev() {
            self.emit(Wired::Guard(Guard { router, prefix: prefix.to_owned(), code, covers }));
        }
    }

    /// `base` is the client's base URL, if it is known to have one.
    pub(super) fn request(&mut self, method: Option<&str>, base: Option<Value<'a>>, url: Value<'a>) -> Option<()> {
        let url = url.text();
        let (method, base, url) = match (self.asked, url) {
            (Some(asked), Some(url)) if url.contains(asked.path) => (asked.method.or(method), base, url),
            (_, Some(url)) if url.contains(|c| c != HOLE && c != '/') => (method, base, url),
            // A wrapper that builds its URL in a way that is not followed is taken to request the path that it is given.
            (Some(asked), _) => (asked.method.or(method), Some(Value::default()), asked.path),
            (None, _) => (method, base, url?),
        };
        let base = base.map(Value::text_or_hole).filter(|_| !url.contains("://") && !url.contains(BY_NAME));
        let (base, url) = (base.map(str::to_owned), url.to_owned());
        self.emit(Wired::Request(Request { method: method.map(str::to_uppercase), base, url }));
        Some(())
    }

    /// The method that a request's options name, which is `GET` if they are known to name none.
    pub(super) fn method_in(&mut self, options: Option<Value<'a>>) -> Option<&'static str> {
        match options {
            Some(options) if let Some(method) = self.get(options, "method") => method_of(method),
            Some(Value { kind: Kind::Fields(..), .. }) | None => Some("GET"),
            Some(_) => None,
        }
    }

    pub(super) fn provide(&mut self, key: Name, symbol: SymbolKey) {
        self.emit(Wired::Provides { key, symbol });
    }

    /// Says what a definition is to its framework.
    pub(super) fn flag(&mut self, def: Def<'a>, flags: Flags) -> Option<()> {
        self.at(def, |this| this.emit(Wired::Is(flags)));
        Some(())
    }

    /// Gives the texts in a holder as settings, each under the key that its name makes.
    pub(super) fn provide_settings(&mut self, holder: Value<'a>, key: impl Fn(Name) -> Name) {
        for (name, text) in self.texts_in(holder) {
            self.emit(Wired::Setting { key: key(name), text: text.to_owned() });
        }
    }

    pub(super) fn consume(&mut self, key: Name, kind: EdgeKind) {
        self.emit(Wired::Consumes { key, kind });
    }

    pub(super) fn load_template(&mut self, name: Value<'a>) {
        for name in name.items().into_iter().filter_map(Value::word) {
            self.emit(Wired::Loads(format!("templates/{name}")));
        }
    }

    /// The definitions of the file that is being wired.
    pub(super) fn definitions(&self) -> impl Iterator<Item = Def<'a>> + use<'a> {
        let facts = self.file;
        (1..facts.defs.len() as u32).map(move |id| Def { facts, id: DefId(id) })
    }

    pub(super) fn definitions_named(&self, name: &str) -> impl Iterator<Item = Def<'a>> + use<'a> {
        let name = Name::of(name);
        self.definitions().filter(move |def| def.get().name == name)
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = Def<'a>> + use<'a> {
        self.definitions().filter(|def| def.get().kind == DefKind::Class && def.get().is_symbol)
    }

    /// The file that is being wired, as a module.
    pub(super) fn own_module(&self) -> Value<'a> {
        Kind::Module(Place { file: self.file.file, scope: ScopeId::FILE.0 }).into()
    }

    pub(super) fn own_path(&self) -> &'a str {
        self.path_of(self.file.file)
    }

    /// The nearest folder around the file that holds one of this name, with a slash after it, and that file.
    pub(super) fn nearest_file(&mut self, name: &str) -> Option<(&'a str, SymbolKey)> {
        let path = self.own_path();
        let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""]);
        folders.find_map(|folder| {
            let file = SymbolKey::of(&format!("{folder}{name}"));
            self.names.read(file);
            self.names.outline(file).map(|_| (folder, file))
        })
    }

    /// The file's path inside the npm package around it, and that package's folder, if it depends on `dependency`.
    pub(super) fn path_in_package_of(&mut self, dependency: &str) -> Option<(&'a str, &'a str)> {
        let (folder, file) = self.nearest_file("package.json")?;
        let manifest: serde_json::Value = serde_json::from_str(self.names.manifest(file)?).ok()?;
        let has_it = ["dependencies", "devDependencies"].iter().any(|list| manifest[list].get(dependency).is_some());
        has_it.then(|| (&self.own_path()[folder.len()..], folder))
    }

    /// Makes what the file exports under a name the handler of a route. Without such an export, nothing is.
    pub(super) fn exported_route(&mut self, project: &str, export: &str, method: Option<&str>, path: &str) {
        let Some(value) = self.get(self.own_module(), export) else { return };
        let named = self.definitions_named(export).find(|def| def.get().is_symbol);
        let handler = value.code.or(named.map(|def| Code { file: def.facts.file, symbol: def.symbol(), lines: None }));
        let is_handler = |def: &Def<'_>| handler.is_some_and(|code| code.symbol == def.get().key);
        let place = self.definitions().find(is_handler).unwrap_or(Def { facts: self.file, id: DefId::FILE });
        self.at(place, |this| {
            let router = this.root_named(project);
            this.endpoints(
                method.as_slice(),
                Endpoint { router, path: path.to_owned(), handler, ..Endpoint::default() },
            );
        });
    }

    /// The same for each export that is named after a method.
    pub(super) fn exported_methods(&mut self, project: &str, path: &str) {
        METHODS.into_iter().for_each(|method| self.exported_route(project, method, Some(method), path));
    }

    /// Has a handler use the code that builds each of its arguments from the request.
    pub(super) fn use_extractors(&mut self, handler: Value<'a>) {
        let Kind::Function(&crate::fold::Function { def: Some(def), .. }) = handler.kind else { return };
        for class in self.parameters(def).into_iter().filter_map(Value::class) {
            self.at(def, |this| this.consume(extractor_key(class), EdgeKind::Calls));
        }
    }

    pub(super) fn provide_extractors(&mut self) -> Option<()> {
        for method in self.definitions_named("from_request").chain(self.definitions_named("from_request_parts")) {
            if let Some(class) = self.value_of(method.parent()).class() {
                self.provide(extractor_key(class), method.symbol());
            }
        }
        Some(())
    }
}

fn extractor_key(class: Def<'_>) -> Name {
    Name::of("extractor").and(Name(class.get().key.0))
}

/// `"get"`, `Method::GET` or `http.MethodGet`.
pub(super) fn method_of(value: Value<'_>) -> Option<&'static str> {
    let Some(foreign) = value.foreign() else { return method_named(value.text()?) };
    let in_go = "MethodGet MethodPost MethodPut MethodPatch MethodDelete MethodHead MethodOptions MethodTrace";
    METHODS
        .into_iter()
        .find(|method| foreign.is(method))
        .or_else(|| method_named(&foreign.among(in_go)?["Method".len()..]))
}

pub(super) fn methods_of(value: Option<Value<'_>>) -> Vec<&'static str> {
    value.into_iter().flat_map(Value::items).filter_map(method_of).collect()
}

/// The method that a function of this name stands for. Any other, such as `all`, stands for none.
pub(super) fn verb(name: &str) -> Vec<&'static str> {
    method_named(name).into_iter().collect()
}

/// A path that may be left out, as a prefix.
pub(super) fn prefix_of(value: Option<Value<'_>>) -> String {
    value.map(|value| pattern::prefix(value.text_or_hole())).unwrap_or_default()
}

/// The name of a file without its ending, and the folders before it.
pub(super) fn folders_and_stem(path: &str) -> (&str, &str) {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    (folders, name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}

/// A URL with `{name}` in the place of what is passed beside it.
pub(super) fn with_holes(template: &str) -> String {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |url, piece| format!("{url}{HOLE}{}", piece.split_once('}').map_or(piece, |(_, rest)| rest)))
}
