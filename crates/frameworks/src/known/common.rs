//! What many frameworks do alike.

use lodemap_model::facts::{DefId, DefKind, List, ScopeId};
use lodemap_model::{EdgeKind, Flags, Name, Place, SymbolKey, folders_of};
use lodemap_wiring::mention_wires;
use lodemap_wiring::pattern::{self, METHODS, method_named};
use lodemap_wiring::wire::{BY_NAME, Covers, Endpoint, Guard, Guarding, HOLE, Mount, Node, Request, Wired};

use crate::Def;
use crate::fold::{Folder, Foreign, Kind, Made, Value};

pub(super) const VERBS: &str = "get post put patch delete head options";

/// Java's annotations that say who may call a method. One on the method replaces those on its class.
const PERMISSIONS: &str = "PermitAll DenyAll RolesAllowed Authenticated Secured PreAuthorize";

impl<'a> Folder<'_, 'a> {
    pub(super) fn root(&mut self, router: &Foreign<'_>) {
        self.emit(Wired::Root {
            router: router.node,
            is_assumed: router.made == Made::Elsewhere,
            package: Some(router.package),
        });
    }

    /// A router that no code makes, such as that of a project's annotated controllers.
    pub(super) fn root_named(&mut self, name: impl std::hash::Hash) -> Node {
        let router = Node::of(name);
        self.emit(Wired::Root { router, is_assumed: false, package: None });
        router
    }

    /// One endpoint for each method, or one for any if there is none.
    pub(super) fn endpoints(&mut self, methods: &[&str], mut endpoint: Endpoint) {
        // A wrapper has what it wraps among its layers.
        let served = [endpoint.handler, endpoint.view];
        endpoint.guards.retain(|guard| guard.own().is_none_or(|code| !served.contains(&Some(code))));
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
        let guards = [self.guards_in(guards.to_vec()), self.wrappers_of(handler)].concat();
        let handler = self.handler(handler, "ServeHTTP");
        self.endpoints(methods, Endpoint { router, path, handler, guards, ..Endpoint::default() });
        Some(())
    }

    pub(super) fn mount(&mut self, parent: Node, child: Node, prefix: String, guards: Vec<Guarding>) {
        self.emit(Wired::Mount(Mount { parent, child, prefix, guards, ..Mount::default() }));
    }

    /// Mounts a child that is no known router. Where an application is a router like any other, `kin` is their package.
    pub(super) fn mount_blind(&mut self, parent: Node, prefix: &str, child: Value<'a>, kin: Option<Name>) {
        let kin = kin.filter(|_| matches!(child.kind, Kind::Unknown));
        self.emit(Wired::BlindMount { parent, has_prefix: !prefix.is_empty(), kin });
    }

    pub(super) fn guard(&mut self, router: Node, prefix: &str, guards: Vec<Guarding>, covers: Covers) {
        // Wires are turned round in the end.
        for guarding in guards.into_iter().rev() {
            self.emit(Wired::Guard(Guard { router, prefix: prefix.to_owned(), guarding, covers }));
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
            (None, _) => (method, base, url.unwrap_or(Value::default().text_or_hole())),
        };
        let base = base.map(Value::text_or_hole).filter(|_| !url.contains("://") && !url.contains(BY_NAME));
        let (base, url) = (base.map(str::to_owned), url.to_owned());
        self.emit(Wired::Request(Request {
            method: method.map(str::to_uppercase),
            base,
            url,
            is_candidate: self.is_trying(),
            is_guess: false,
        }));
        Some(())
    }

    /// A client may follow it. A URL that was built from a route's name has its edge already.
    pub(super) fn redirect(&mut self, url: Value<'a>) -> Option<()> {
        url.text().filter(|url| !url.contains(BY_NAME)).and_then(|_| self.may_request("GET", url))
    }

    /// A field of some options, which is unknown if they are.
    pub(super) fn option(&mut self, options: Value<'a>, name: &str) -> Option<Value<'a>> {
        if options.is_known() { self.get(options, name) } else { Some(options) }
    }

    pub(super) fn empty_object(&mut self) -> Value<'a> {
        Kind::Fields(self.frame_of(self.file), List::default()).into()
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

    /// Uses what a template mentions that is written in a string.
    pub(super) fn render_text(&mut self, text: &str) {
        let mentions = lodemap_languages::mentions("templates/", text);
        mention_wires("templates/", &mentions).into_iter().for_each(|wire| self.emit(wire.link));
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

    /// The decorated members of a class and of its bases in the workspace.
    pub(super) fn marked_members(&mut self, class: Def<'a>) -> Vec<Def<'a>> {
        let members = self.lineage(class).into_iter().filter_map(Value::class).flat_map(Def::members);
        members.filter(|member| !member.facts.values.marks_of(member.id).is_empty()).collect()
    }

    /// The annotations of a class and of its bases in the workspace that hold for a method's routes.
    pub(super) fn annotations_around(&mut self, class: Def<'a>, method: Def<'a>) -> Vec<Guarding> {
        let classes: Vec<_> = self.lineage(class).into_iter().filter_map(Value::class).collect();
        let mut marks: Vec<_> = classes.into_iter().flat_map(|class| self.marks(class)).collect();
        if self.mark(method, PERMISSIONS).is_some() {
            marks.retain(|mark| mark.foreign().is_none_or(|mark| !mark.is(PERMISSIONS)));
        }
        self.guards_in(marks)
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
        folders_of(self.own_path()).find_map(|folder| {
            let file = SymbolKey::of(&format!("{folder}{name}"));
            self.names.read(file);
            self.names.outline(file).map(|_| (folder, file))
        })
    }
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
