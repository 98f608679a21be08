//! Imports that are there for their effects, and those whose names are computed.

use lodemap_model::facts::{Access, Binding, DefId, Expr, ExprId, Namespace, Role, ScopeId};
use lodemap_model::{Layout, Name, Via};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ATTRIBUTE, Reader};
use crate::toolkit::builder::Position;
use crate::toolkit::loading::Piece;
use crate::toolkit::syntax::Node;

/// What only the whole file tells: which of its imports nothing uses.
#[derive(Default)]
pub(super) struct Loading {
    used: FxHashSet<Name>,
    imports: Vec<Import>,
    /// The last value of each variable of the module.
    constants: FxHashMap<Name, ExprId>,
    /// The modules and packages that a test file is known to load.
    loaded: FxHashSet<ExprId>,
}

struct Import {
    at: Position,
    byte: u32,
    /// The name by which code would use it.
    name: Name,
    kind: ImportKind,
}

enum ImportKind {
    /// `import a` or `import a.b as name`.
    Module(ExprId),
    /// `import a.b`, which is used as an attribute.
    Submodule(ExprId),
    /// `from module import original`.
    Member { module: ExprId, original: Name },
}

impl Loading {
    pub(super) fn note_use(&mut self, name: Name) {
        self.used.insert(name);
    }

    pub(super) fn note_constant(&mut self, name: Name, value: ExprId) {
        self.constants.insert(name, value);
    }
}

impl Reader<'_, '_, '_> {
    /// A test runs what the packages on the way to a module import for their effects. It is only recorded for tests,
    /// since most files of a package would have such edges.
    pub(super) fn note_import(&mut self, mut module: ExprId, at: Node<'_>) {
        while self.facts.at.in_test_code && self.loading.loaded.insert(module) {
            let owner = std::mem::replace(&mut self.facts.at.owner, DefId::FILE);
            self.facts.site(Role::Load, module, at);
            self.facts.at.owner = owner;
            let Expr::Member { base, .. } = self.facts.facts.expr(module) else { return };
            module = base;
        }
    }

    pub(super) fn note_imported_module(&mut self, module: ExprId, item: Node<'_>) {
        let Some(name) = item.children().last() else { return };
        let is_dotted = item.field("alias").is_none() && item.children().nth(1).is_some();
        let kind = if is_dotted { ImportKind::Submodule(module) } else { ImportKind::Module(module) };
        self.loading.imports.push(Import { at: self.facts.at, byte: item.span().start, name: name.name(), kind });
    }

    pub(super) fn note_imported_name(&mut self, module: ExprId, original: Node<'_>, item: Node<'_>) {
        let alias = item.field("alias").map(Node::name);
        let original = original.name();
        // `name as name` passes a name on, and a class is neither a module nor a fixture.
        if alias != Some(original) && !original.is_capitalised() {
            let kind = ImportKind::Member { module, original };
            let name = alias.unwrap_or(original);
            self.loading.imports.push(Import { at: self.facts.at, byte: item.span().start, name, kind });
        }
    }

    pub(super) fn finish_loading(&mut self) {
        let imports = std::mem::take(&mut self.loading.imports);
        let has_submodules = imports.iter().any(|import| matches!(import.kind, ImportKind::Submodule(_)));
        let attribute =
            |expr: &Expr| if let &Expr::Member { name, access: ATTRIBUTE, .. } = expr { Some(name) } else { None };
        let attributes: FxHashSet<_> =
            self.facts.facts.exprs.iter().take_while(|_| has_submodules).filter_map(attribute).collect();
        let mut has_side_effects = false;
        for Import { at, byte, name, kind } in imports {
            let used = if matches!(kind, ImportKind::Submodule(_)) { &attributes } else { &self.loading.used };
            if used.contains(&name) || self.exports.lists(name) {
                continue;
            }
            let outer = std::mem::replace(&mut self.facts.at, at);
            self.unused_import(kind, byte);
            self.facts.at = outer;
            has_side_effects |= at.owner == DefId::FILE;
        }
        if has_side_effects {
            self.facts.list_on_load(Binding::SIDE_EFFECTS, DefId::FILE);
        }
        if has_side_effects || self.facts.runs_top_level_code() {
            self.facts.list_on_load(Binding::TOP_LEVEL, DefId::FILE);
        }
        self.facts.list_made_constants();
    }

    fn unused_import(&mut self, kind: ImportKind, byte: u32) {
        let sets_up_tests = self.facts.at.in_test_code && self.facts.at.owner == DefId::FILE;
        let module = match kind {
            ImportKind::Module(module) | ImportKind::Submodule(module) => module,
            ImportKind::Member { module, original } => {
                if sets_up_tests {
                    let automatic =
                        self.facts.member(module, Binding::EVERY.and(original), Access::In(Namespace::Fixture));
                    self.facts.set_up(automatic);
                }
                self.facts.member(module, original, Access::Step)
            }
        };
        self.facts.site_at(Role::Effects, module, byte);
        if sets_up_tests {
            let top_level = self.facts.top_level_of(module);
            self.facts.set_up(top_level);
        }
    }

    /// Records what a call of `function` may load, if it imports by name or lists the modules of a package.
    pub(super) fn computed_import(&mut self, function: &str, list: Node<'_>, args: &[ExprId]) -> Option<()> {
        let argument = |index| {
            let &id = args.get(index)?;
            Some(if let Expr::Labelled { value, .. } = self.facts.facts.expr(id) { value } else { id })
        };
        match function {
            "import_module" | "__import__" | "import_string" => self.import_by_name(argument(0)?, argument(1), list),
            "iter_modules" | "walk_packages" => {
                let package = self.package_with_path(argument(0)?, list.first()?)?;
                self.facts.site(Role::Glob, package, list);
                Some(())
            }
            _ => None,
        }
    }

    fn import_by_name(&mut self, name: ExprId, anchor: Option<ExprId>, at: Node<'_>) -> Option<()> {
        let Spelling { package, mut text, is_whole } = self.spelling(name);
        let mut module = package;
        if package.is_some() {
            text = text.strip_prefix('.')?.to_owned();
        } else if text.starts_with('.') {
            let anchor = self.spelling(anchor?);
            let rest = text.trim_start_matches('.');
            let start =
                self.module_spelled(anchor.package, anchor.text.trim_start_matches('.')).filter(|_| anchor.is_whole)?;
            let climbs = text.len() - rest.len() - 1;
            module = Some((0..climbs).fold(start, |module, _| self.facts.member(module, Layout::PARENT, Access::Step)));
            text = rest.to_owned();
        }
        if is_whole {
            let module = self.module_spelled(module, &text)?;
            self.facts.site(Role::Implicit(Via::Text), module, at);
        } else {
            let (path, start) = text.rsplit_once('.').unwrap_or(("", &text));
            let package = self.module_spelled(module, path)?;
            let package = self.facts.text(package, start);
            self.facts.site(Role::Glob, package, at);
        }
        Some(())
    }

    /// The module at a dotted path, which starts at `start` or else is absolute.
    fn module_spelled(&mut self, start: Option<ExprId>, path: &str) -> Option<ExprId> {
        let mut names = path.split('.').filter(|name| !name.is_empty()).map(Name::of);
        let start = start.or_else(|| Some(self.facts.expr(Expr::Package(names.next()?))))?;
        Some(names.fold(start, |module, name| self.facts.member(module, name, Access::Step)))
    }

    /// The package whose folder is `package.__path__`, `__path__`, or that of `__file__`.
    fn package_with_path(&mut self, mut path: ExprId, written: Node<'_>) -> Option<ExprId> {
        if let Expr::Inferred(held) = self.facts.facts.expr(path) {
            path = held;
        }
        match self.facts.facts.expr(path) {
            Expr::Member { base, name, .. } if name == Name::of("__path__") => Some(base),
            _ if ["__path__", "__file__"].iter().any(|name| written.text().contains(name)) => Some(self.own_package()),
            _ => None,
        }
    }

    fn own_package(&mut self) -> ExprId {
        if self.is_package { self.facts.expr(Expr::Module(ScopeId::FILE)) } else { self.facts.own_package() }
    }

    fn spelling(&mut self, mut name: ExprId) -> Spelling {
        let facts = &self.facts.facts;
        if let Expr::Inferred(held) = facts.expr(name) {
            name = held;
        }
        let mut is_template = false;
        if let Expr::Call { callee, .. } = facts.expr(name)
            && let Expr::Member { base, name: method, .. } = facts.expr(callee)
            && ["format", "__mod__"].map(Name::of).contains(&method)
        {
            (name, is_template) = (base, true);
        }
        let constant = |expr| {
            let name = match expr {
                Expr::Def(def) if facts.def(def).parent == DefId::FILE => facts.def(def).name,
                Expr::Name { name, .. } => name,
                _ => return None,
            };
            self.loading.constants.get(&name).copied()
        };
        let mut pieces = self.facts.pieces(name, constant).into_iter().peekable();
        let first = pieces.next_if(|piece| matches!(piece, Piece::Computed(_)));
        let first = first.and_then(|piece| if let Piece::Computed(id) = piece { Some(id) } else { None });
        let mut text = String::new();
        while let Some(Piece::Text(part)) = pieces.next_if(|piece| matches!(piece, Piece::Text(_))) {
            text.push_str(part);
        }
        let is_whole = pieces.next().is_none() && !is_template;
        text.truncate(text.find(['{', '%', ':']).unwrap_or(text.len()));
        match first.map(|first| self.module_with_name(first)) {
            Some(None) => Spelling { package: None, text: String::new(), is_whole: false },
            package => Spelling { package: package.flatten(), text, is_whole },
        }
    }

    /// The module whose name is `__name__`, `__package__` or `module.__name__`.
    fn module_with_name(&mut self, name: ExprId) -> Option<ExprId> {
        match self.facts.facts.expr(name) {
            Expr::Member { base, name, .. } if name == Name::of("__name__") => Some(base),
            Expr::Name { name, .. } if name == Name::of("__name__") => {
                Some(self.facts.expr(Expr::Module(ScopeId::FILE)))
            }
            Expr::Name { name, .. } if name == Name::of("__package__") => Some(self.own_package()),
            _ => None,
        }
    }
}

/// As much of a module's name as is known from its start.
struct Spelling {
    /// The module whose own name it starts with.
    package: Option<ExprId>,
    /// What follows.
    text: String,
    is_whole: bool,
}
