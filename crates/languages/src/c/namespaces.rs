//! Namespaces, `using` and `#include`.

use lodemap_model::facts::{Access, Binding, Expr, ExprId, Modifiers, Namespace, Role, ScopeId};
use lodemap_model::{Contribution, Layout, Name, Via};

use super::{Home, Reader};
use crate::toolkit::layout::RELATIVE;
use crate::toolkit::syntax::Node;

/// Further ones in one `namespace a::b::c` are left out.
const MAX_SEGMENTS: usize = 8;

impl<'t> Reader<'_, 't> {
    /// The members of an unnamed or an inline namespace count as those of the one around it.
    pub(super) fn namespace_definition(&mut self, node: Node<'t>) {
        let name = node.field("name").filter(|_| node.child("inline").is_none());
        let segments: Vec<_> = name.into_iter().flat_map(|name| name.text().split("::").map(str::trim)).collect();
        self.in_segments(&segments[..segments.len().min(MAX_SEGMENTS)], node.field("body"));
    }

    fn in_segments(&mut self, segments: &[&str], body: Option<Node<'t>>) {
        let Some((first, rest)) = segments.split_first() else {
            return body.into_iter().for_each(|body| self.items(body));
        };
        self.in_namespace(self.inner_name(first), |this| this.in_segments(rest, body));
    }

    /// Where the grammar gives up, what follows the start of a namespace is taken to lie in it.
    pub(super) fn misread_namespaces(&mut self, tokens: &[Node<'t>], depth: usize) {
        let opens = |[keyword, _, brace]: &[Node<'t>; 3]| keyword.kind() == "namespace" && brace.kind() == "{";
        let start = tokens.array_windows().position(opens).filter(|_| depth < MAX_SEGMENTS);
        let before = tokens[..start.unwrap_or(tokens.len())].iter().copied();
        self.each(before.filter(|token| token.is_named() && !token.is_comment()));
        if let Some(start) = start {
            let name = self.inner_name(tokens[start + 1].text());
            self.in_namespace(name, |this| this.misread_namespaces(&tokens[start + 3..], depth + 1));
        }
    }

    fn inner_name(&self, segments: &str) -> String {
        let outer = &self.facts.summary.contributions[self.namespace].package;
        format!("{outer}{}{}", if outer.is_empty() { "" } else { "." }, segments.replace("::", "."))
    }

    pub(super) fn in_namespace(&mut self, name: String, read: impl FnOnce(&mut Self)) {
        let outer = self.namespace;
        self.scoped(|this| {
            let around = this.facts.at.scope;
            this.namespace = *this.opened.entry(name).or_insert_with_key(|name| {
                this.facts.enter_closed_block();
                let contribution = Contribution { package: name.clone(), scope: this.facts.at.scope.0, names: vec![] };
                this.facts.summary.contributions.push(contribution);
                this.facts.summary.contributions.len() - 1
            });
            this.facts.at.scope = around;
            this.facts.enter_block();
            this.home = Home::Namespace;
            this.see_own_namespace();
            read(this);
        });
        self.namespace = outer;
    }

    /// Of the namespaces that a scope sees, the one that is added last comes first.
    fn see_own_namespace(&mut self) {
        if !self.is_library {
            let package = self.own_namespace();
            self.facts.bind(self.facts.at.scope, Namespace::Value, Binding::GLOB, package, true);
        }
    }

    pub(super) fn own_namespace(&mut self) -> ExprId {
        self.facts.package_at(&self.facts.summary.contributions[self.namespace].package.clone())
    }

    /// The last segment of the innermost namespace's name.
    pub(super) fn namespace_name(&self) -> &str {
        self.facts.summary.contributions[self.namespace].package.rsplit('.').next().unwrap_or_default()
    }

    pub(super) fn namespace_alias(&mut self, node: Node<'t>) -> Option<()> {
        let mut segments = node.children().nth(1)?.text().split("::").map(str::trim).filter(|it| !it.is_empty());
        let first = self.facts.named(Name::of(segments.next()?), Namespace::Type);
        let target = segments
            .fold(first, |outer, segment| self.facts.member(outer, Name::of(segment), Access::In(Namespace::Type)));
        self.bind(Namespace::Type, node.field("name")?.name(), target);
        Some(())
    }

    pub(super) fn using(&mut self, node: Node<'t>) -> Option<()> {
        let path = node.children().last()?;
        if node.child("namespace").is_some() || node.child("enum").is_some() {
            let source = self.path(path);
            // In a scope of its own, so that its name is not looked for in itself.
            self.facts.enter_block();
            self.facts.bind(self.facts.at.scope, Namespace::Value, Binding::GLOB, source, true);
            if matches!(self.home, Home::Namespace) {
                self.see_own_namespace();
            }
            return Some(());
        }
        // A class has the members of its bases anyway, but for their constructors.
        if let Home::Class(class, ..) = self.home {
            self.facts.modify(class.def, Modifiers::UNCOUNTED);
            return None;
        }
        let (owner, last) = self.qualifiers(path);
        let readings = [Namespace::Type, Namespace::Value, Namespace::Field].map(|namespace| {
            let value = self.facts.member(owner.unwrap_or_default(), last.name(), Access::In(namespace));
            self.bind(namespace, last.name(), value);
            value
        });
        let used = self.facts.of_list(&readings, Expr::First);
        self.facts.site(Role::Implicit(Via::Value), used, last);
        Some(())
    }

    pub(super) fn include(&mut self, node: Node<'t>) -> Option<()> {
        let written = node.field("path")?;
        let path = written.unquoted_text().trim().trim_matches(['<', '>']).replace('\\', "/");
        let import = match written.kind() {
            "string_literal" => format!("{RELATIVE}{}", path.trim_start_matches('/')),
            "system_lib_string" => path,
            _ => return None,
        };
        let file = self.facts.expr(Expr::Module(ScopeId::FILE));
        let included = self.facts.member(file, Layout::import(&import), Access::Step);
        self.facts.summary.imports.push(import);
        self.facts.site(Role::Import, included, written);
        Some(())
    }
}
