//! The full names of classes and modules, by which a framework finds them as its autoloader would.

use lodemap_model::Name;
use lodemap_model::facts::{DefId, ExprId, Namespace};

use crate::outlined::Reader;
use crate::outlined::named::Named;
use crate::toolkit::marks::Tag;
use crate::toolkit::syntax::Node;

/// A base is sought in no more of the modules around its class.
const MAX_NESTING: usize = 8;

/// That under which a file publishes a class or a module. `Admin::APIKey` and `admin/api_key` have the same one.
pub fn ruby_class_key(name: &str) -> Name {
    Name::of(&format!("<ruby {}>", name.replace("::", "/").replace('_', "").to_lowercase()))
}

impl<'t> Reader<'_, 't> {
    pub(super) fn class(&mut self, node: Node<'t>, tag: Tag, name: Node<'t>) {
        let full_name = self.full_names(name.text()).next().unwrap_or_default();
        let key = ruby_class_key(&full_name);
        let def = DefId(self.facts.facts.defs.len() as u32);
        self.ruby.nesting.push(full_name);
        self.definitions(node, tag, vec![Named::within(name)]);
        self.ruby.nesting.pop();
        if self.facts.facts.defs.get(def.0 as usize).is_some() {
            self.facts.publish(Namespace::Impl, key, def);
        }
    }

    /// The base, with a list of the full names that it may have as what is written of it.
    pub(in crate::outlined) fn with_full_names(&mut self, base: ExprId, written: Node<'t>) -> ExprId {
        let names: Vec<_> = self.full_names(written.text()).collect();
        let names: Vec<_> = names.iter().map(|name| self.facts.text(ExprId::ABSENT, name)).collect();
        self.facts.items(base, &names)
    }

    /// What a constant's path may stand for here, the likeliest first.
    fn full_names(&self, path: &str) -> impl Iterator<Item = String> {
        let around = self.ruby.nesting.iter().rev().take(if path.starts_with("::") { 0 } else { MAX_NESTING });
        around.map(move |outer| format!("{outer}::{path}")).chain([path.trim_start_matches("::").to_owned()])
    }
}
