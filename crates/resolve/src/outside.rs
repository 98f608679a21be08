//! Spells the names that lead out of the workspace, through the imports, aliases and declared types on their way.

use std::rc::Rc;

use lodemap_inference::{DefRef, Resolver, Ty};
use lodemap_model::facts::{Binding, DefKind, Expr, ExprId, Facts, Namespace, ScopeId};
use lodemap_model::{Name, OutsideKind, OutsideUse, OutsideUses, SymbolKey};
use rustc_hash::{FxHashMap, FxHashSet};

/// Bounds the stack. A longer way has an unknown start.
const MAX_DEPTH: usize = 100;
const MAX_NAME_BYTES: usize = 300;
/// How many modules in a row may pass on a name by a glob.
const MAX_GLOBS: usize = 2;
const DEFAULT: Name = Name::of("default");

/// A use that the linker found no symbol of the workspace for.
#[derive(Clone, Copy)]
pub(crate) struct Unlinked {
    pub(crate) from: SymbolKey,
    pub(crate) expr: ExprId,
    pub(crate) line: u32,
    pub(crate) kind: OutsideKind,
}

/// `None` if nothing of it is known.
type Spelt = Option<Rc<str>>;

struct Speller<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    known: FxHashMap<(SymbolKey, ExprId), Spelt>,
    depth: usize,
}

pub(crate) fn spelt(resolver: &mut Resolver<'_>, unlinked: &[Unlinked]) -> OutsideUses {
    let file = resolver.file;
    let labelled = file.values.bodies.iter().flat_map(|body| file.list(body.params));
    let value_of = |&id| if let Expr::Labelled { value, .. } = file.expr(id) { value } else { id };
    let parameters: FxHashSet<_> = labelled.map(value_of).collect();

    let mut speller = Speller { resolver, known: FxHashMap::default(), depth: 0 };
    let mut uses = Vec::new();
    for &site in unlinked {
        speller.resolver.start_site();
        let (name, kind) = match (speller.spell(file, site.expr), site.kind) {
            (_, OutsideKind::Call) if parameters.contains(&site.expr) => ("".into(), OutsideKind::ParameterCall),
            (name, OutsideKind::Call) if is_computed(file, site.expr, name.as_deref()) => {
                ("".into(), OutsideKind::ComputedCall)
            }
            (Some(name), kind) => (name, kind),
            (None, _) => continue,
        };
        uses.push((name, Unlinked { kind, ..site }));
    }
    uses.iter().map(|(name, site)| OutsideUse { name, from: site.from, line: site.line, kind: site.kind }).collect()
}

/// Whether a callee is what a call or a look-up gives, as in `getattr(module, name)()` or `table[key]()`. What a
/// library makes, such as `logging.getLogger()`, is the library's.
fn is_computed(facts: &Facts, callee: ExprId, name: Option<&str>) -> bool {
    match facts.expr(callee) {
        Expr::Inferred(value) | Expr::Unchecked(value) => is_computed(facts, value, name),
        Expr::Call { .. } | Expr::Item(_) => name.is_none_or(|name| !is_rooted(name) || !name.contains('.')),
        _ => false,
    }
}

fn is_rooted(name: &str) -> bool {
    !name.starts_with(OutsideUses::UNKNOWN)
}

impl<'a> Speller<'_, 'a> {
    fn spell(&mut self, facts: &'a Facts, id: ExprId) -> Spelt {
        if id == ExprId::ABSENT || self.depth == MAX_DEPTH {
            return None;
        }
        let key = (facts.file, id);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        self.known.insert(key, None);
        self.depth += 1;
        let spelt = self.work_out(facts, id);
        self.depth -= 1;
        self.known.insert(key, spelt.clone());
        spelt
    }

    fn work_out(&mut self, facts: &'a Facts, id: ExprId) -> Spelt {
        match facts.expr(id) {
            Expr::Package(name) if self.resolver.package(facts, name).is_none() => {
                facts.spellings.of(name).filter(|path| !path.starts_with('.')).map(Rc::from)
            }
            Expr::Def(_) => {
                let def = self.own_target(facts, id)?;
                self.origin(def)
            }
            Expr::Name { name, .. } | Expr::Member { name, .. } if let Some(def) = self.own_target(facts, id) => {
                self.origin(def).or_else(|| member(None, facts.spellings.of(name)))
            }
            Expr::Name { scope, name, namespace } => self.named(facts, scope, name, namespace),
            Expr::Member { base, name, .. } => self.member_of(facts, base, name),
            Expr::Call { callee, .. } => self.result(facts, callee),
            Expr::Union(list)
            | Expr::Common(list)
            | Expr::First(list)
            | Expr::Undecided(list)
            | Expr::Bounded(list) => self.any(facts, facts.list(list).iter().copied()),
            Expr::Assigned { declared, value } | Expr::Narrowed { class: declared, value, holds: true } => {
                self.any(facts, [declared, value])
            }
            Expr::Instance { path: inner, .. }
            | Expr::Applied { path: inner, .. }
            | Expr::Associated { base: inner, .. }
            | Expr::Part { value: inner, index: 0 }
            | Expr::Unwrapped { value: inner, .. }
            | Expr::Narrowed { value: inner, .. }
            | Expr::Qualified { value: inner, .. }
            | Expr::Inferred(inner)
            | Expr::Ref(inner)
            | Expr::Deref(inner)
            | Expr::TypeOf(inner)
            | Expr::Loose(inner)
            | Expr::Unchecked(inner) => self.spell(facts, inner),
            _ => None,
        }
    }

    fn own_target(&mut self, facts: &'a Facts, id: ExprId) -> Option<DefRef<'a>> {
        let targets = self.resolver.value(facts, id).targets;
        targets.iter().copied().find(|&def| def.kind != DefKind::Module && !self.resolver.is_library(def))
    }

    /// What a variable or an alias of the workspace stands for, if that comes from outside.
    fn origin(&mut self, def: DefRef<'a>) -> Spelt {
        if !matches!(def.kind, DefKind::Variable | DefKind::Alias) {
            return None;
        }
        self.any(def.facts, [def.declared, def.value]).filter(|name| is_rooted(name))
    }

    /// The first whose start is known, or else the first.
    fn any(&mut self, facts: &'a Facts, readings: impl IntoIterator<Item = ExprId>) -> Spelt {
        let mut first = None;
        for id in readings {
            match self.spell(facts, id) {
                Some(name) if is_rooted(&name) => return Some(name),
                other => first = first.or(other),
            }
        }
        first
    }

    /// A name that nothing binds is built in.
    fn named(&mut self, facts: &'a Facts, scope: ScopeId, name: Name, namespace: Namespace) -> Spelt {
        let scopes = || std::iter::successors(Some(scope), |&scope| facts.scope(scope).outer);
        let is_built_in = self.resolver.library.is_builtin(name);
        // What is imported from outside is bound as a type, though it may be a macro or stand where values do.
        let bound = [namespace, Namespace::Type]
            .into_iter()
            .find_map(|namespace| scopes().find_map(|scope| self.bound(facts, scope, name, Some(namespace))));
        let spelling = facts.spellings.of(name);
        let globbed = |this: &mut Self| scopes().find_map(|scope| this.globbed(facts, scope, name, spelling?, 0));
        bound.or_else(|| if is_built_in { None } else { globbed(self) }).or_else(|| spelling.map(Rc::from))
    }

    fn bound(&mut self, facts: &'a Facts, scope: ScopeId, name: Name, namespace: Option<Namespace>) -> Spelt {
        let bindings = self.resolver.bound(facts, scope, name).iter().rev();
        let bindings = bindings.filter(|binding| namespace.is_none_or(|namespace| binding.namespace == namespace));
        self.any(facts, bindings.map(|binding| binding.value))
    }

    /// What a glob import brings. Of several packages from outside, it is not known which does.
    fn globbed(&mut self, facts: &'a Facts, scope: ScopeId, name: Name, spelling: &str, globs: usize) -> Spelt {
        let mut packages = Vec::new();
        for glob in self.resolver.bound(facts, scope, Binding::GLOB).iter().rev() {
            match self.resolver.ty(facts, glob.value) {
                Ty::Module(_) if globs < MAX_GLOBS && !self.resolver.rules.has_packages => {
                    if let found @ Some(_) = self.exported(facts, glob.value, name, spelling, globs + 1) {
                        return found;
                    }
                }
                Ty::ForeignItem(_) => packages.extend(self.spell(facts, glob.value)),
                _ => {}
            }
        }
        match &packages[..] {
            [] => None,
            [only] => member(Some(only), Some(spelling)),
            _ => member(None, Some(spelling)),
        }
    }

    /// What a module of the workspace passes on under a name.
    fn exported(&mut self, facts: &'a Facts, module: ExprId, name: Name, spelling: &str, globs: usize) -> Spelt {
        let Ty::Module(place) = self.resolver.ty(facts, module) else { return None };
        let (facts, scope) = (self.resolver.facts(place.file)?, ScopeId(place.scope));
        self.bound(facts, scope, name, None).or_else(|| self.globbed(facts, scope, name, spelling, globs))
    }

    fn member_of(&mut self, facts: &'a Facts, base: ExprId, name: Name) -> Spelt {
        let spelling = facts.spellings.of(name);
        if let found @ Some(_) = self.exported(facts, base, name, spelling.unwrap_or_default(), 0) {
            return found;
        }
        let owner = self.spell(facts, base);
        // Whichever way a package is imported, it is the same.
        if [DEFAULT, Binding::WHOLE_MODULE].contains(&name) && matches!(facts.expr(base), Expr::Package(_)) {
            return owner;
        }
        member(owner.as_deref(), spelling)
    }

    /// Of a chain of calls only the first is kept, so that a builder's last method is still named after the builder.
    fn result(&mut self, facts: &'a Facts, callee: ExprId) -> Spelt {
        if let Some(function) = self.own_target(facts, callee).filter(|def| def.is_function())
            && let Some(returned) = self.any(function.facts, [function.declared, function.value])
            && is_rooted(&returned)
        {
            return Some(returned);
        }
        let callee = self.spell(facts, callee)?;
        let first = callee.split(OutsideUses::RESULT).next()?;
        Some(format!("{first}{}", OutsideUses::RESULT).into())
    }
}

/// Of an unknown value's way only the last step is kept, as in `…cursor.execute`.
fn member(owner: Option<&str>, name: Option<&str>) -> Spelt {
    let (name, unknown) = (name?, OutsideUses::UNKNOWN);
    Some(match owner {
        Some(owner) if is_rooted(owner) && owner.len() < MAX_NAME_BYTES => format!("{owner}.{name}").into(),
        Some(owner) => format!("{unknown}{}.{name}", owner.rsplit(['.', unknown]).next()?).into(),
        None => format!("{unknown}{name}").into(),
    })
}
