//! What this crate asks of the resolver.

use lodemap_model::facts::{self, Access, Binding, DefId, ExprId, Facts, ScopeId};
use lodemap_model::{Dependency, Markup, Name, Outline, Place, Step, SymbolKey};
use lodemap_wiring::wire::Code;

/// The workspace as one file sees it. All that is asked counts as read, so that an edit of it wires the file again.
pub trait Names<'a> {
    /// Notes that any edit of the file may change the result.
    fn read(&mut self, file: SymbolKey) {
        self.read_part(file, Dependency::text(file));
    }

    /// The same for an edit of one part of it.
    fn read_part(&mut self, file: SymbolKey, part: Dependency);

    fn facts(&self, file: SymbolKey) -> Option<&'a Facts>;

    /// The path and the outline of any file of the map.
    fn outline(&self, file: SymbolKey) -> Option<(&'a str, &'a Outline)>;

    /// The text of a file that declares packages.
    fn manifest(&self, file: SymbolKey) -> Option<&'a str>;

    /// The templates of components that a file is or holds.
    fn markup(&mut self, file: SymbolKey) -> &'a [Markup];

    /// The method that fills a new object in the file's language, if that has one.
    fn constructor(&self) -> Option<Name>;

    /// The members of the workspace that the last of these steps from an instance of a class names.
    fn members_after(&mut self, class: Def<'a>, steps: &[Step]) -> Vec<Def<'a>>;

    fn bound(&mut self, facts: &'a Facts, scope: ScopeId, name: Name) -> &'a [Binding];

    /// What an expression names in the workspace, by the language's rules and by type inference.
    fn meaning(&mut self, facts: &'a Facts, expr: ExprId) -> Option<Meaning<'a>>;

    /// The class of the workspace of which an expression is an instance.
    fn class_of(&mut self, facts: &'a Facts, expr: ExprId) -> Option<Def<'a>>;

    /// The workspace's package that an import in `facts` starts with.
    fn package(&mut self, facts: &'a Facts, name: Name) -> Option<Place>;

    fn in_module(&mut self, module: Place, name: Name, access: Access) -> Option<Meaning<'a>>;

    /// Where the layout leads from the whole workspace by this name.
    fn global(&mut self, name: Name) -> &'a [Place];

    /// Where it leads from a file or a project.
    fn step(&mut self, from: SymbolKey, name: Name) -> &'a [Place];

    /// All declarations of a class that is declared in parts.
    fn parts(&mut self, class: Def<'a>) -> Vec<Def<'a>>;

    /// The nearest extension method of this name that a scope sees, whatever it extends.
    fn extension(&mut self, facts: &'a Facts, scope: ScopeId, name: Name) -> Option<Def<'a>>;
}

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Def(Def<'a>),
    Module(Place),
}

/// A definition in any file.
#[derive(Clone, Copy)]
pub struct Def<'a> {
    pub facts: &'a Facts,
    pub id: DefId,
}

impl<'a> Def<'a> {
    pub(crate) fn get(self) -> &'a facts::Def {
        self.facts.def(self.id)
    }

    pub(crate) fn parent(self) -> Def<'a> {
        Def { id: self.get().parent, ..self }
    }

    /// Itself, or the innermost symbol around it.
    pub(crate) fn symbol(mut self) -> SymbolKey {
        while !self.get().is_symbol {
            self = self.parent();
        }
        self.get().key
    }

    pub(crate) fn code(self) -> Code {
        Code { file: self.facts.file, symbol: self.symbol(), lines: None }
    }

    /// The definitions directly inside.
    pub(crate) fn members(self) -> impl Iterator<Item = Def<'a>> {
        let later = (self.id.0 + 1..self.facts.defs.len() as u32).map(move |id| Def { id: DefId(id), ..self });
        later.filter(move |member| member.get().parent == self.id)
    }
}
