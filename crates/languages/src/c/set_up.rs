//! The tests that macros make, and the fixtures that they run in.

use lodemap_model::facts::{Access, DefKind, ExprId, Namespace, Receiver, Role};
use lodemap_model::{Name, Via};

use super::{CONSTRUCTOR, Home, Reader};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// What GoogleTest calls on a fixture around each test.
const HOOKS: [&str; 6] =
    ["SetUp", "TearDown", "SetUpTestSuite", "TearDownTestSuite", "SetUpTestCase", "TearDownTestCase"];

impl<'t> Reader<'_, 't> {
    /// `TEST_F(Suite, Name) {…}`. Some older runners take the suite of any `TEST` for a class too.
    pub(super) fn named_test(&mut self, node: Node<'t>, suite: Node<'t>, name: Node<'t>) -> Option<()> {
        self.test(name, suite.field("type"), node.field("body"));
        Some(())
    }

    /// `TEST_CASE_METHOD(Fixture, "title") {…}`, or the same without a fixture.
    pub(super) fn titled_test(&mut self, header: Node<'t>, title: Node<'t>, body: Option<Node<'t>>) {
        let first = header.first().and_then(|call| call.field("arguments")?.first());
        self.test(title, first.filter(|first| first.kind().ends_with("identifier")), body);
    }

    fn test(&mut self, name: Node<'t>, fixture: Option<Node<'t>>, body: Option<Node<'t>>) {
        let def = self.define(DefKind::Function(Receiver::None), name);
        self.scoped(|this| {
            this.facts.enter(def);
            if let Some(written) = fixture {
                let class = this.path(written);
                this.this = this.facts.instance(class, &[]);
                this.run_for_test(class, written);
                this.see_members_of(class);
            }
            this.home = Home::Block;
            this.facts.enter_block();
            this.optional(body);
        });
    }

    /// The class itself stands for its fields and its destructor.
    fn run_for_test(&mut self, class: ExprId, at: Node<'t>) {
        self.facts.site(Role::Implicit(Via::Fixture), class, at);
        for hook in HOOKS.map(Name::of).into_iter().chain([CONSTRUCTOR, Name::of(&format!("~{}", at.text()))]) {
            let method = self.facts.member(self.this, hook, Access::In(Namespace::Value));
            self.facts.site(Role::Implicit(Via::Fixture), method, at);
        }
    }
}
