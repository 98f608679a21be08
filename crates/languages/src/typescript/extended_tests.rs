//! The functions that `test.extend` of Vitest and Playwright returns. They declare tests, and give them fixtures.

use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, Namespace, Role, ScopeId, Site, Written};
use lodemap_model::{Name, Via};
use rustc_hash::{FxHashMap, FxHashSet};

use super::suites::{TESTS, is_declaring, words};
use super::{Reader, is_closure, key, property_of, unwrapped};
use crate::toolkit::syntax::{Node, children_of};

/// What may follow the name of such a function in a call that declares something.
const MODIFIERS: &str = "only skip todo fails fail fixme each for concurrent sequential skipIf runIf serial parallel";
/// Playwright's own fixtures ask for these, so a test need not.
const IMPLIED_FIXTURES: &str = "browser context contextOptions launchOptions storageState baseURL extraHTTPHeaders \
    httpCredentials locale viewport userAgent timezoneId permissions proxy";

#[derive(Default)]
pub(super) struct Extended {
    /// The names that are known to be such functions.
    functions: FxHashSet<Name>,
    /// The names that a test file imports, any of which may be one.
    pub(super) imported: FxHashSet<Name>,
    /// What they have declared, each with the nearest symbol around it that they have not.
    pub(super) declared: FxHashMap<DefId, DefId>,
}

impl Extended {
    pub(super) fn note_import(&mut self, name: Node<'_>, alias: Node<'_>) {
        if TESTS.contains(&name.text()) {
            self.functions.insert(alias.name());
        }
    }

    pub(super) fn has_declared(&self, def: DefId) -> bool {
        self.declared.contains_key(&def)
    }
}

impl Reader<'_> {
    /// The innermost symbol that is not transparent, which decides what else is a symbol.
    pub(super) fn opaque_owner(&self) -> DefId {
        let owner = self.facts.at.owner;
        self.extended.declared.get(&owner).copied().unwrap_or(owner)
    }

    pub(super) fn note_test_function(&mut self, declarator: Node<'_>) -> Option<()> {
        self.extended_functions(unwrapped(declarator.field("value")?))?;
        self.extended.functions.insert(declarator.field("name")?.name());
        Some(())
    }

    /// Whether a call that starts with no runner's own word declares a test, a suite or a hook.
    pub(super) fn is_extended_call(&self, callee: Node<'_>, root: Node<'_>, arguments: Node<'_>) -> bool {
        let is_known = self.extended.functions.contains(&root.name());
        let is_modifier = |word: Node<'_>| {
            word.span() == root.span() || is_declaring(&word) || MODIFIERS.split(' ').any(|known| known == word.text())
        };
        if !(is_known || self.extended.imported.contains(&root.name())) || !words(callee).all(is_modifier) {
            return false;
        }
        let Some(callback) = arguments.children().map(unwrapped).find(|&argument| is_closure(argument)) else {
            return false;
        };
        if is_known || words(callee).any(|word| is_declaring(&word)) {
            return true;
        }
        // Nothing in this file says what an import is, so the call has to look like a test and not like a suite.
        let owner = self.facts.at.owner;
        let has_title = arguments.first().is_some_and(|title| matches!(title.kind(), "string" | "template_string"));
        if !has_title || owner != DefId::FILE && !self.fixtures.iter().rev().any(|&suite| suite == owner) {
            return false;
        }
        let calls = callback.descendants().filter(|node| node.kind() == "call_expression");
        let mut callees = calls.filter_map(|call| words(call.field("function")?).last());
        let is_test_like = root.text().to_lowercase().contains("test")
            || asked_by(callback).next().is_some()
            || callees.clone().any(|callee| matches!(callee.text(), "expect" | "assert"));
        is_test_like && !callees.any(|callee| is_declaring(&callee) || self.extended.functions.contains(&callee.name()))
    }

    /// A test or a hook rests on the function that declares it, and on the fixtures that its callback asks for.
    pub(super) fn use_test_function(&mut self, name: Node<'_>, callback: Option<Node<'_>>) {
        let function = self.callee(name);
        self.facts.site(Role::Implicit(Via::Fixture), function, name);
        callback.into_iter().flat_map(asked_by).for_each(|asked| self.ask(function, asked));
    }

    /// Gives the variable that is being defined the fixtures of a call of `extend` or `mergeTests`.
    pub(super) fn note_fixtures(&mut self, call: Node<'_>, callee: Node<'_>, args: &[ExprId]) -> Option<()> {
        let variable = self.facts.at.owner;
        let holder = self.facts.facts.def(variable);
        let holder = (holder.kind == DefKind::Variable && !self.fixtures.contains(&variable)).then_some(holder.name)?;
        let bases = self.extended_functions(call)?;
        let bases: Vec<_> = bases.into_iter().map(|base| self.callee(base)).collect();
        for &base in &bases {
            self.facts.bind(ScopeId::FILE, Namespace::Fixture, holder.and(Binding::GLOB), base, false);
        }
        property_of(callee)?;
        let methods = self.methods_in(*args.first()?);
        let own = self.facts.expr(Expr::Def(variable));
        let mut on_demand = FxHashSet::default();
        for member in call.field("arguments")?.first()?.children() {
            let Some(name) = member.field("key").or(member.field("name")) else { continue };
            let value = member.field("value").map_or(member, unwrapped);
            let function = if value.kind() == "array" { value.first().unwrap_or(value) } else { value };
            // One that has options is no symbol, so its code is the variable's, and counts for all tests.
            let method = methods.get(&key(name)).copied();
            if let Some(method) = method {
                self.facts.register(Namespace::Fixture, holder.and(key(name)), method);
                if IMPLIED_FIXTURES.split(' ').all(|implied| implied != name.unquoted_text()) {
                    on_demand.insert(self.facts.expr(Expr::Def(method)));
                }
            }
            self.facts.at.owner = method.unwrap_or(variable);
            for asked in asked_by(function) {
                // To ask for its own name is to ask for the fixture that it overrides.
                self.ask(if key(asked) == key(name) { bases[0] } else { own }, asked);
            }
            self.facts.at.owner = variable;
        }
        self.take_back(&on_demand);
        Some(())
    }

    /// The names of the functions that a call extends or merges, if it makes a function that declares tests.
    fn extended_functions<'t>(&self, call: Node<'t>) -> Option<Vec<Node<'t>>> {
        let callee = call.field("function")?;
        let arguments = call.field("arguments")?;
        if callee.text() == "mergeTests" {
            return Some(arguments.children().filter(|argument| argument.kind() == "identifier").collect());
        }
        callee.field("property").filter(|method| method.text() == "extend")?;
        let steps = std::iter::successors(Some(callee), |step| step.field("object").or(step.field("function")));
        let base = steps.last().filter(|base| base.kind() == "identifier")?;
        let has_fixture = || {
            let mut lists = arguments.descendants().filter(|node| node.kind() == "formal_parameters");
            lists.any(|list| list.children().nth(1).is_some_and(|second| second.text() == "use"))
        };
        let is_test = TESTS.contains(&base.text())
            || self.extended.functions.contains(&base.name())
            || base.text().to_lowercase().ends_with("test")
            || has_fixture();
        is_test.then(|| vec![base])
    }

    fn ask(&mut self, function: ExprId, name: Node<'_>) {
        let fixture = self.facts.member(function, key(name), Access::In(Namespace::Fixture));
        self.facts.site(Role::Implicit(Via::Fixture), fixture, name);
    }

    /// The members of an object literal that are symbols, by their names.
    fn methods_in(&self, object: ExprId) -> FxHashMap<Name, DefId> {
        let facts = &self.facts.facts;
        let Some(Written::Fields(fields)) = facts.values.of(object) else { return FxHashMap::default() };
        let method = |&field: &ExprId| {
            let Expr::Labelled { label, value } = facts.expr(field) else { return None };
            let Expr::Def(def) = facts.expr(value) else { return None };
            facts.def(def).is_symbol.then_some((label, def))
        };
        facts.list(fields).iter().filter_map(method).collect()
    }

    /// Whatever holds an object may call its methods, but a fixture runs only for the tests that ask for it.
    fn take_back(&mut self, methods: &FxHashSet<ExprId>) {
        let is_handed_over =
            |site: &&mut Site| site.role == Role::Implicit(Via::Callback) && methods.contains(&site.expr);
        // The sites stay in their places, since bodies hold ranges of them.
        let handed_over = self.facts.facts.sites.iter_mut().rev().filter(is_handed_over).take(methods.len());
        handed_over.for_each(|site| site.expr = ExprId::ABSENT);
    }
}

/// The names that a function takes out of its first parameters.
fn asked_by(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let parameters = children_of(function.field("parameters"));
    // `test.for` passes the row first.
    let patterns = parameters.take(2).map(|parameter| parameter.field("pattern").unwrap_or(parameter));
    let parts = patterns.filter(|pattern| pattern.kind() == "object_pattern").flat_map(Node::children);
    parts.map(|part| part.field("key").or(part.field("left")).unwrap_or(part))
}
