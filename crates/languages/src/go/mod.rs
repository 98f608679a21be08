//! Go. A pointer is read as the type that it points to, since both have the same members.

mod checks;
mod constraints;
mod definitions;
mod expressions;
pub(crate) mod layout;
mod mends;
mod profile;
mod scaffolding;
mod set_up;
pub(crate) mod snapshots;
mod statements;
mod testing;
mod tokens;
mod types;

use lodemap_model::facts::{Access, Binding, DefId, Demand, Expr, ExprId, Namespace, Role, ScopeId};
use lodemap_model::{Name, Symbol, Via};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use profile::PROFILE;

use crate::toolkit::builder::Builder;
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::locals::Locals;
use crate::toolkit::parser::Parser;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;

const MEMBER: Access = Access::In(Namespace::Value);

struct Reader<'a, 't> {
    facts: &'a mut Builder,
    /// Variables, and the types that a function declares or takes.
    locals: Locals,
    is_main: bool,
    has_blank_import: bool,
    /// Each imported package by its name here, with the line that imports it.
    imports: FxHashMap<Name, Node<'t>>,
    /// What the file has used of them so far.
    imported: FxHashSet<ExprId>,
    /// What the innermost function returns.
    result: ExprId,
    /// The first value of each of its `return` statements so far.
    returned: Vec<ExprId>,
}

fn read(_: &str, root: Node<'_>, _: &mut Parser<'_>, facts: &mut Builder, file: &mut Symbol) -> Tokens {
    let mut reader = Reader {
        facts,
        locals: Locals::default(),
        is_main: false,
        has_blank_import: false,
        imports: FxHashMap::default(),
        imported: FxHashSet::default(),
        result: ExprId::ABSENT,
        returned: Vec::new(),
    };
    for item in Item::all_in(root) {
        match item.node.kind() {
            "package_clause" => {
                let package = item.node.first().map_or("", Node::text);
                reader.facts.summary.package = package.to_owned();
                reader.is_main = package == "main";
                file.doc = item.doc;
            }
            "import_declaration" => {
                item.node.descendants().filter(|node| node.kind() == "import_spec").for_each(|spec| reader.import(spec))
            }
            _ => reader.declaration(item),
        }
    }
    reader.finish_loading(root);
    reader.facts.import_own_package();
    tokens::of(root)
}

impl<'t> Reader<'_, 't> {
    fn import(&mut self, spec: Node<'t>) {
        let Some(path) = spec.field("path").map(Node::unquoted_text) else { return };
        let mut package = self.facts.imported(path);
        self.facts.claim(Demand::Imports(package), spec);
        self.load(package, spec);
        let name = match spec.field("name").map(Node::text) {
            Some(".") => Binding::GLOB,
            Some(alias) => Name::of(alias),
            None => {
                self.facts.summary.unnamed_imports.push(path.to_owned());
                // The usual name is a guess. It is wrong if the file's own package declares that name.
                let name = Name::of(usual_name(path));
                let own_package = self.facts.own_package();
                let declared = self.facts.member(own_package, name, MEMBER);
                package = self.facts.of_list(&[declared, package], Expr::First);
                name
            }
        };
        self.facts.bind(ScopeId::FILE, Namespace::Value, name, package, false);
        self.imports.insert(name, spec);
    }

    fn lookup(&mut self, name: Node<'_>) -> ExprId {
        self.locals.get(name.name()).unwrap_or_else(|| self.facts.named(name.name(), Namespace::Value))
    }

    /// A name, with the use recorded unless it is a local one.
    fn used(&mut self, name: Node<'_>, via: Via) -> ExprId {
        let value = self.lookup(name);
        if self.locals.get(name.name()).is_none() && name.text() != "_" {
            self.facts.site(Role::Use(via), value, name);
        }
        value
    }

    /// `operand.name`. A package is many files, so the import's edges lead to what the file uses of it.
    fn selection(&mut self, operand: Node<'t>, name: Node<'_>) -> ExprId {
        let is_name = matches!(operand.kind(), "identifier" | "package_identifier");
        let base = if is_name { self.used(operand, Via::Value) } else { self.expr(operand) };
        let member = self.facts.member(base, name.name(), MEMBER);
        let import = self.imports.get(&operand.name()).filter(|_| is_name && self.locals.get(operand.name()).is_none());
        if let Some(&spec) = import.filter(|_| self.imported.insert(member)) {
            let owner = std::mem::replace(&mut self.facts.at.owner, DefId::FILE);
            self.facts.site(Role::Import, member, spec);
            self.facts.at.owner = owner;
        }
        member
    }
}

/// The name that the package at an import path has by convention. The layout knows the real one of the workspace's.
fn usual_name(path: &str) -> &str {
    let is_version = |segment: &&str| segment.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|segment| !is_version(segment)).unwrap_or(path);
    last.split(['.', '-']).rfind(|part| *part != "go" && !is_version(part)).unwrap_or(last)
}
