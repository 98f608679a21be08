//! Collects a file's facts as an extractor finds them.

use lodemap_model::facts::{Access, Binding, Def, DefId, DefKind, Expr, ExprId, Facts, List, Namespace, Role};
use lodemap_model::facts::{Claim, Demand, Modifiers, Passing, Reach, Scope, ScopeId, Site, Visibility};
use lodemap_model::{Flags, Language, Layout, Name, Outline, Span, Summary, SymbolKey, SymbolKind};
use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::outline::{Draft, finish_outline};
use super::spellings::spellings;
use super::syntax::Node;
use super::tokens::Tokens;
use super::values::Recording;

const MAX_EARLIER_ARGUMENTS: usize = 12;

pub(crate) struct Builder {
    pub(crate) facts: Facts,
    pub(crate) summary: Summary,
    pub(crate) at: Position,
    pub(super) recording: Recording,
    drafts: Vec<Draft>,
    lines: Lines,
    /// Equal expressions are made once, so that the resolver evaluates them once.
    known: FxHashMap<Expr, ExprId>,
    values: Vec<(DefId, ExprId)>,
    bases: Vec<(DefId, ExprId)>,
    /// The paths that name packages.
    paths: Vec<(Name, String)>,
}

/// All that one file says by itself.
#[derive(Clone, Debug)]
pub struct Extraction {
    pub outline: Outline,
    pub summary: Summary,
    /// `None` for a file that is not parsed.
    pub facts: Option<Facts>,
}

/// Where in the file the extractor is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    /// The innermost definition.
    pub(crate) def: DefId,
    /// The innermost symbol.
    pub(crate) owner: DefId,
    pub(crate) scope: ScopeId,
    pub(crate) in_test_code: bool,
}

impl Builder {
    pub(crate) fn new(language: Language, path: &str, lines: Lines) -> Builder {
        let facts = Facts {
            file: SymbolKey::of(path),
            language,
            defs: Vec::new(),
            scopes: Vec::new(),
            bindings: Vec::new(),
            exprs: vec![Expr::Unknown],
            items: Vec::new(),
            sites: Vec::new(),
            passing: Vec::new(),
            claims: Vec::new(),
            values: Default::default(),
            spellings: Default::default(),
        };
        let mut builder = Builder {
            facts,
            summary: Summary { language: Some(language), ..Summary::default() },
            at: Position::default(),
            recording: Recording::default(),
            drafts: Vec::new(),
            lines,
            known: FxHashMap::default(),
            values: Vec::new(),
            bases: Vec::new(),
            paths: Vec::new(),
        };
        let file = builder.def(DefKind::Module, Name::of(path), Span::default());
        builder.members(file);
        builder
    }

    /// Adds a definition inside the current one. It is no symbol until [`Builder::symbol`] says so.
    pub(crate) fn def(&mut self, kind: DefKind, name: Name, at: Span) -> DefId {
        self.facts.defs.push(Def {
            key: self.facts.file,
            is_symbol: false,
            kind,
            reach: Reach::Nobody,
            modifiers: Modifiers::NONE,
            visibility: Visibility::Public,
            name,
            line: self.lines.at(at.start),
            parent: self.at.def,
            members: None,
            generics: List::default(),
            params: List::default(),
            passing: List::default(),
            bases: List::default(),
            declared: ExprId::ABSENT,
            value: ExprId::ABSENT,
        });
        DefId(self.facts.defs.len() as u32 - 1)
    }

    /// Makes a definition a symbol inside the current one, for the caller to complete.
    pub(crate) fn symbol(&mut self, def: DefId, kind: SymbolKind, name: Node<'_>, extent: Span) -> &mut Draft {
        let name = Span { start: name.span().end - name.identifier().len() as u32, end: name.span().end };
        self.symbol_at(def, kind, name, extent)
    }

    pub(crate) fn symbol_at(&mut self, def: DefId, kind: SymbolKind, name: Span, extent: Span) -> &mut Draft {
        self.def_mut(def).is_symbol = true;
        let mut draft = Draft::new(def, self.at.owner, kind, name, extent);
        draft.flags = Flags::TEST_CODE.when(self.at.in_test_code);
        self.drafts.push_mut(draft)
    }

    /// How a symbol that has been declared is called.
    pub(crate) fn name_of(&self, symbol: DefId, source: &str) -> Option<String> {
        let index = self.drafts.binary_search_by_key(&symbol, |draft| draft.def).ok()?;
        Some(self.drafts[index].name_in(source).to_owned())
    }

    /// Makes a symbol that spans the file the holder of its other symbols, and the owner of all its code but imports.
    pub(crate) fn adopt_top_level(&mut self, holder: DefId) {
        self.drafts.iter_mut().for_each(|draft| draft.adopt_if_outermost(holder));
        let own = self.facts.sites.iter_mut().filter(|site| site.owner == DefId::FILE && site.role != Role::Import);
        own.for_each(|site| site.owner = holder);
    }

    /// Moves into a definition, and returns the position to come back to.
    pub(crate) fn enter(&mut self, def: DefId) -> Position {
        let outer = self.at;
        self.at.def = def;
        if self.facts.def(def).is_symbol {
            self.at.owner = def;
        }
        outer
    }

    pub(crate) fn def_mut(&mut self, def: DefId) -> &mut Def {
        &mut self.facts.defs[def.0 as usize]
    }

    /// Gives a definition the scope of its members.
    pub(crate) fn members(&mut self, def: DefId) -> ScopeId {
        let scope = self.new_scope(None, def);
        self.def_mut(def).members = Some(scope);
        scope
    }

    /// Moves into a new scope inside the current one.
    pub(crate) fn enter_block(&mut self) {
        self.at.scope = self.new_scope(Some(self.at.scope), self.at.def);
    }

    /// Moves into a new scope that sees no other.
    pub(crate) fn enter_closed_block(&mut self) {
        self.at.scope = self.new_scope(None, self.at.def);
    }

    pub(crate) fn bind(&mut self, scope: ScopeId, namespace: Namespace, name: Name, value: ExprId, exported: bool) {
        self.facts.bindings.push(Binding { name, scope, namespace, exported, value });
    }

    /// Binds a name for every file of the language to find.
    pub(crate) fn publish(&mut self, namespace: Namespace, name: Name, def: DefId) {
        self.register(namespace, name, def);
        self.summary.published.push(name);
    }

    /// Binds a name for whoever looks in this file.
    pub(crate) fn register(&mut self, namespace: Namespace, name: Name, def: DefId) {
        let value = self.expr(Expr::Def(def));
        self.bind(ScopeId::FILE, namespace, name, value, false);
    }

    /// Adds to what a variable may hold or a function may return.
    pub(crate) fn add_value(&mut self, def: DefId, value: ExprId) {
        self.values.push((def, value));
        if self.facts.def(def).kind == DefKind::Variable {
            self.hold(def, value);
        }
    }

    pub(crate) fn add_base(&mut self, def: DefId, base: ExprId) {
        self.bases.push((def, base));
    }

    pub(crate) fn site(&mut self, role: Role, expr: ExprId, at: Node<'_>) {
        self.site_at(role, expr, at.span().start);
    }

    pub(crate) fn site_at(&mut self, role: Role, expr: ExprId, byte: u32) {
        let line = self.lines.at(byte);
        let column = u16::try_from(byte - self.lines.start_of(line)).unwrap_or(u16::MAX);
        self.facts.sites.push(Site { owner: self.at.owner, expr, line, column, role });
    }

    pub(crate) fn modify(&mut self, def: DefId, modifiers: Modifiers) {
        self.def_mut(def).modifiers |= modifiers;
    }

    pub(crate) fn set_passing(&mut self, def: DefId, passing: &[Passing]) {
        let start = self.facts.passing.len() as u32;
        self.facts.passing.extend_from_slice(passing);
        self.def_mut(def).passing = List { start, len: passing.len() as u32 };
    }

    pub(crate) fn claim(&mut self, demand: Demand, at: Node<'_>) {
        let line = self.lines.at(at.span().start);
        self.facts.claims.push(Claim { owner: self.at.owner, line, demand });
    }

    /// Claims that a value fits a written type, if anything is known of both.
    pub(crate) fn claim_fit(&mut self, wanted: ExprId, value: ExprId, at: Node<'_>) {
        let [wanted_expr, given] = [wanted, value].map(|id| self.facts.expr(id));
        if wanted_expr != given && wanted != ExprId::ABSENT && given != Expr::Unknown {
            self.claim(Demand::Fits { wanted, value }, at);
        }
    }

    /// Claims that a literal or a pattern has these fields, each with its value.
    pub(crate) fn claim_fields(&mut self, of: ExprId, fields: &[(Name, ExprId)], is_partial: bool, at: Node<'_>) {
        let fields = self.of_labelled(fields.iter().copied());
        self.claim(Demand::Fields { of, fields, is_partial }, at);
    }

    pub(crate) fn expr(&mut self, expr: Expr) -> ExprId {
        let exprs = &mut self.facts.exprs;
        let mut add = || {
            exprs.push(expr);
            ExprId(exprs.len() as u32 - 1)
        };
        match expr {
            Expr::Call { args, .. } if args.len > 0 => add(),
            _ => *self.known.entry(expr).or_insert_with(add),
        }
    }

    pub(crate) fn list(&mut self, items: &[ExprId]) -> List {
        if items.is_empty() {
            return List::default();
        }
        let start = self.facts.items.len() as u32;
        self.facts.items.extend_from_slice(items);
        List { start, len: items.len() as u32 }
    }

    /// A path with its type arguments, if it has any.
    pub(crate) fn with_arguments(&mut self, path: ExprId, types: &[ExprId]) -> ExprId {
        if types.is_empty() { path } else { self.of_list(types, |args| Expr::Applied { path, args }) }
    }

    pub(crate) fn in_interface(&self) -> bool {
        self.facts.def(self.at.def).kind == DefKind::Interface
    }

    /// An expression that holds a list.
    pub(crate) fn of_list(&mut self, items: &[ExprId], make: impl FnOnce(List) -> Expr) -> ExprId {
        let list = self.list(items);
        self.expr(make(list))
    }

    pub(crate) fn member(&mut self, base: ExprId, name: Name, access: Access) -> ExprId {
        self.expr(Expr::Member { base, name, access })
    }

    /// A package that is named by a whole path, and not by one word.
    pub(crate) fn package_at(&mut self, path: &str) -> ExprId {
        let name = Layout::import(path);
        self.paths.push((name, path.to_owned()));
        self.expr(Expr::Package(name))
    }

    pub(crate) fn call(&mut self, callee: ExprId, args: &[ExprId]) -> ExprId {
        self.of_list(args, |args| Expr::Call { callee, args })
    }

    /// What `callee` wants after the arguments `earlier`. It is not asked late in a long call, which would be quadratic.
    pub(crate) fn expected(&mut self, callee: ExprId, earlier: &[ExprId]) -> ExprId {
        if earlier.len() > MAX_EARLIER_ARGUMENTS {
            return ExprId::ABSENT;
        }
        self.of_list(earlier, |earlier| Expr::Expected { callee, earlier })
    }

    pub(crate) fn standard(&mut self, name: &str, args: &[ExprId]) -> ExprId {
        self.of_list(args, |args| Expr::Standard { name: Name::of(name), args })
    }

    pub(crate) fn inferred(&mut self, value: ExprId) -> ExprId {
        match self.facts.expr(value) {
            Expr::Inferred(_) | Expr::Unknown => value,
            _ => self.expr(Expr::Inferred(value)),
        }
    }

    pub(crate) fn union(&mut self, values: &[ExprId]) -> ExprId {
        let mut values = values.to_vec();
        values.dedup();
        match values[..] {
            [] => self.expr(Expr::Nothing),
            [only] => only,
            _ => self.of_list(&values, Expr::Union),
        }
    }

    pub(crate) fn line(&self, byte: u32) -> u32 {
        self.lines.at(byte)
    }

    pub(crate) fn finish(mut self, file: Outline, source: &str, path: &str, tokens: &Tokens) -> Extraction {
        for (def, values) in grouped(std::mem::take(&mut self.values)) {
            self.def_mut(def).value = self.union(&values);
        }
        for (def, bases) in grouped(std::mem::take(&mut self.bases)) {
            self.def_mut(def).bases = self.list(&bases);
        }
        self.finish_values();
        let outline = finish_outline(file, self.drafts, &mut self.facts, path, source, &self.lines, tokens);
        let Builder { mut facts, mut summary, paths, .. } = self;
        facts.spellings = spellings(&facts.exprs, source, paths);
        facts.bindings.sort_by_key(|binding| (binding.name, binding.scope));
        for binding in &facts.bindings {
            facts.scopes[binding.scope.0 as usize].names |= Scope::bit(binding.name);
        }
        facts.defs.shrink_to_fit();
        facts.exprs.shrink_to_fit();
        facts.items.shrink_to_fit();
        facts.sites.shrink_to_fit();
        facts.claims.shrink_to_fit();
        for names in [&mut summary.published, &mut summary.declared] {
            names.sort_unstable();
            names.dedup();
        }
        for paths in [&mut summary.imports, &mut summary.globs, &mut summary.mocked] {
            paths.sort_unstable();
            paths.dedup();
        }
        Extraction { outline, summary, facts: Some(facts) }
    }

    fn new_scope(&mut self, outer: Option<ScopeId>, owner: DefId) -> ScopeId {
        self.facts.scopes.push(Scope { outer, owner, names: 0 });
        ScopeId(self.facts.scopes.len() as u32 - 1)
    }
}

fn grouped(mut pairs: Vec<(DefId, ExprId)>) -> Vec<(DefId, Vec<ExprId>)> {
    pairs.sort_by_key(|&(def, _)| def);
    let runs = pairs.chunk_by(|(def, _), (next, _)| def == next);
    runs.map(|run| (run[0].0, run.iter().map(|&(_, value)| value).collect())).collect()
}
