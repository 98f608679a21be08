//! What PHPUnit takes for a test, and what it runs for one: hooks, data providers and the tests that it depends on.

use lodemap_model::facts::{Binding, DefId, Expr, ExprId, Namespace, Role};
use lodemap_model::{Flags, Name, SymbolKind, Via};

use super::attributes::attributes_of;
use super::docblocks::{Docblock, split_name};
use super::{CONSTRUCTOR, METHOD, Reader, has_modifier, is_among};
use crate::toolkit::declarations::Item;
use crate::toolkit::syntax::{Node, children_of};

const HOOKS: &str =
    "setUp tearDown setUpBeforeClass tearDownAfterClass assertPreConditions assertPostConditions onNotSuccessfulTest";
const HOOK_TAGS: &[&str] = &["before", "after", "beforeClass", "afterClass", "preCondition", "postCondition"];
const HOOK_ATTRIBUTES: &str = "Before After BeforeClass AfterClass PreCondition PostCondition";

impl Reader<'_> {
    pub(super) fn runner_flags(&self, method: Node<'_>, name: &str, doc: &Docblock<'_>) -> Flags {
        let may_be_in_case = self
            .class
            .is_some_and(|around| around.kind == SymbolKind::Trait || around.class.superclass != ExprId::ABSENT);
        if !may_be_in_case || method.field("body").is_none() {
            return Flags::NONE;
        }
        let has_attribute = |names| attributes_of(method).any(|(_, name)| is_among(name, names));
        let is_hidden = has_modifier(method, "private") || has_modifier(method, "protected");
        let in_test_code = self.facts.at.in_test_code;
        let is_named = name.starts_with("test") && !has_modifier(method, "static");
        let is_test = in_test_code && (is_named || doc.first(&["test"]).is_some() || has_attribute("Test"));
        let is_hook = is_among(name, HOOKS) || doc.first(HOOK_TAGS).is_some() || has_attribute(HOOK_ATTRIBUTES);
        Flags::TEST.when(is_test && !is_hidden) | Flags::FIXTURE.when(in_test_code && is_hook)
    }

    /// Ties a hook to the tests of its class, or a test to what runs for it.
    pub(super) fn prepare(&mut self, method: DefId, flags: Flags, item: Item<'_>, doc: &Docblock<'_>) -> Option<()> {
        let class = self.class?.class;
        if flags.has(Flags::FIXTURE) {
            let hook = self.facts.expr(Expr::Def(method));
            self.facts.bind(class.members, Namespace::Fixture, Binding::EVERY, hook, true);
        }
        flags.has(Flags::TEST).then_some(())?;
        let at = item.node.field("name")?;
        let outer = self.facts.enter(method);
        let this = self.facts.expr(Expr::This(class.def));
        self.facts.site(Role::SetUp, this, at);
        let mut needed = vec![self.facts.member(this, CONSTRUCTOR, METHOD)];
        for text in doc.all(&["dataProvider", "depends"]) {
            let (first, rest) = split_name(text.trim_start_matches("clone "));
            needed.push(match rest.strip_prefix("::") {
                Some(method) => self.provider(Some(first), split_name(method).0, this),
                None => self.provider(None, first, this),
            });
        }
        for (attribute, name) in attributes_of(item.node) {
            if name.starts_with("DataProvider") || name.starts_with("Depends") {
                needed.extend(self.provider_in(attribute, this));
            }
        }
        needed.into_iter().for_each(|member| self.facts.site(Role::Implicit(Via::Fixture), member, at));
        self.facts.at = outer;
        Some(())
    }

    /// A docblock spells a class in full.
    fn provider(&mut self, class: Option<&str>, method: &str, this: ExprId) -> ExprId {
        let owner = class.map_or(this, |class| self.absolute(class, Namespace::Type));
        self.facts.member(owner, Name::of(method), METHOD)
    }

    /// What `('method')` or `(Other::class, 'method')` names.
    fn provider_in(&mut self, attribute: Node<'_>, this: ExprId) -> Option<ExprId> {
        let mut values = children_of(attribute.field("parameters")).filter_map(|argument| argument.children().last());
        let first = values.next()?;
        let (owner, method) = match values.next() {
            Some(method) if first.kind() == "class_constant_access_expression" => {
                (self.class_named(first.first()?.text()), method)
            }
            _ => (this, first),
        };
        Some(self.facts.member(owner, Name::of(method.unquoted_text()), METHOD))
    }
}
