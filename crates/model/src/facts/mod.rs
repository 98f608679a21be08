//! What the resolver knows of a file: its definitions, scopes and expressions, in terms that all languages share.
//!
//! Three choices keep this small. Types and values are both [`Expr`]s, which evaluate to a type. Local variables
//! are gone: the extractor follows the language's scoping and puts the variable's value where it is used. And syntax
//! that runs a protocol, such as a loop, is spelled as the calls or associated types that it stands for.

mod demands;
mod spellings;
mod values;

use bitcode::{Decode, Encode};

use crate::{Dependency, Language, Name, OutsideKind, SymbolKey, Via};
pub use demands::{By, Claim, Demand, Modifiers, Passing, Visibility};
pub use spellings::Spellings;
pub use values::{Body, Values, Written};

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Facts {
    pub file: SymbolKey,
    pub language: Language,
    /// The first is the file.
    pub defs: Vec<Def>,
    /// The first is the file's. A parent comes before its children.
    pub scopes: Vec<Scope>,
    /// Sorted by name and scope, then in source order, with conditions last.
    pub bindings: Vec<Binding>,
    /// An expression comes after its operands.
    pub exprs: Vec<Expr>,
    /// The items of every [`List`].
    pub items: Vec<ExprId>,
    pub sites: Vec<Site>,
    /// The items of every [`Def::passing`].
    pub passing: Vec<Passing>,
    pub claims: Vec<Claim>,
    pub values: Values,
    pub spellings: Spellings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct DefId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct ScopeId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct ExprId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub struct List {
    pub start: u32,
    pub len: u32,
}

/// A symbol, or something else that is declared, such as an `impl` block or a type parameter.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Def {
    /// Stays the same when other parts of the file are edited.
    pub key: SymbolKey,
    pub is_symbol: bool,
    pub kind: DefKind,
    pub reach: Reach,
    pub modifiers: Modifiers,
    pub visibility: Visibility,
    pub name: Name,
    pub line: u32,
    pub parent: DefId,
    pub members: Option<ScopeId>,
    pub generics: List,
    /// An [`Expr::Labelled`] type for each parameter, or for each field of a type that is built from its fields.
    pub params: List,
    /// One for each parameter. Empty where each is required and passed by its position, or else is the rest.
    pub passing: List,
    /// Base classes, supertraits, a type parameter's bounds, or the trait of an `impl`.
    pub bases: List,
    /// The written type: of a variable, a function's result, an alias, an `impl`, or a type parameter's default.
    pub declared: ExprId,
    /// What is assigned or returned, where no type is written.
    ///
    /// A method that only calls its own name on `self` has itself, and a macro may have one of [`Facts::conditions`].
    /// A type that is declared in parts has the [`Expr::Package`] under whose name all of them are published.
    /// So have a declaration and its body, where those may stand in different files.
    /// A type parameter may have, as an [`Expr::Loose`], what it stands for where no argument tells.
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum DefKind {
    Module,
    /// A class, struct or enum.
    Class,
    Variant,
    /// A trait or interface.
    Interface,
    Impl,
    Alias,
    TypeParam,
    Function(Receiver),
    /// A function whose result the test runner passes to tests.
    Fixture,
    Variable,
    Macro,
}

/// Who may call a class's method without the workspace naming it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Reach {
    Nobody,
    /// A foreign base class, whose method it may override.
    ForeignBase,
    /// The language, as for `__eq__`.
    Language,
}

/// What a function's first parameter receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Receiver {
    None,
    Instance,
    Class,
    /// The instance, and reading the member calls the function.
    Property,
    /// A value of the parameter's written type, of which the function is no member.
    Extension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Scope {
    /// Where a name that this scope lacks is looked for next. A module has none.
    pub outer: Option<ScopeId>,
    pub owner: DefId,
    /// The [`Scope::bit`] of each name that it binds. Most look-ups pass many scopes, and this spares them the search.
    pub names: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Binding {
    pub name: Name,
    pub scope: ScopeId,
    pub namespace: Namespace,
    /// Whether a glob import from outside its module brings it.
    pub exported: bool,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Namespace {
    /// Everything, in a language with one namespace.
    Value,
    Type,
    /// The types that have so many parameters, where that tells namesakes apart.
    Generic(u8),
    /// The types whose names follow a keyword, as in `struct stat`.
    Tag,
    /// The types that may stand as attributes, under the names that they have there.
    Attribute,
    /// What is declared outside a type, and used as if it were a member.
    Extension,
    /// Members under the names that only the family's other language has for them: a getter as a field, or the reverse.
    Accessor,
    /// Fields, where a method may have the same name.
    Field,
    Macro,
    /// `impl` blocks, under the name of their type. Where there are none, the parts of types and the members that only
    /// an interface reaches.
    Impl,
    Fixture,
    /// No name of its own, but a condition on another binding of the name: see [`Facts::conditions`].
    Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Expr {
    Unknown,
    /// No value that has members: `None`, or code that does not return.
    Nothing,
    Def(DefId),
    /// An instance of the class or trait, or of whatever derives from it.
    This(DefId),
    /// The same, seen from the bases of the class.
    Super(DefId),
    /// A module of this file.
    Module(ScopeId),
    /// The first segment of an absolute import.
    Package(Name),
    /// A name that is no local variable.
    Name {
        scope: ScopeId,
        name: Name,
        namespace: Namespace,
    },
    Member {
        base: ExprId,
        name: Name,
        access: Access,
    },
    /// What the test runner passes to `function` as its parameter `name`.
    Fixture {
        function: DefId,
        name: Name,
    },
    /// What the method that `function` overrides declares for its parameter `name`.
    Inherited {
        function: DefId,
        name: Name,
    },
    Call {
        callee: ExprId,
        args: List,
    },
    /// A keyword argument, a parameter, a field's value, or an associated type in a bound.
    Labelled {
        label: Name,
        value: ExprId,
    },
    /// A value of the type that `path` names.
    Instance {
        path: ExprId,
        args: List,
    },
    /// A function or type with its type arguments written out.
    Applied {
        path: ExprId,
        args: List,
    },
    /// The value, with no members but those of one trait.
    Qualified {
        value: ExprId,
        interface: ExprId,
    },
    /// A value of a type of the standard library.
    Standard {
        name: Name,
        args: List,
    },
    /// The type itself, as something to call or to start a path from.
    TypeOf(ExprId),
    Tuple(List),
    Ref(ExprId),
    Deref(ExprId),
    /// What `*` and `->` lead to, by the value's operators of those names.
    Pointee(ExprId),
    /// One of several.
    Union(List),
    /// One of several, as a value of the nearest type that they all have.
    Common(List),
    /// One of several, by a condition that is not evaluated. Unknown if that would choose among the workspace's types.
    Undecided(List),
    /// What a decorated function returns: the result of its `wrapper`, and its own `result` where that is unknown.
    Decorated {
        wrapper: ExprId,
        result: ExprId,
    },
    /// The first of several readings of a name that finds something.
    First(List),
    /// What a value of the library's type `wrapper` holds. Any other value is itself.
    Unwrapped {
        value: ExprId,
        wrapper: Name,
    },
    /// A value of which only these traits are known.
    Bounded(List),
    /// A closure, or the type of one.
    Callable {
        params: List,
        result: ExprId,
    },
    /// The associated type `name` of the value's type.
    Associated {
        base: ExprId,
        name: Name,
    },
    /// What iterating over the value gives, by the methods that the language names for it.
    Item(ExprId),
    /// A position in a tuple, or in a type that is built from its fields.
    Part {
        value: ExprId,
        index: u32,
    },
    /// The value as a pattern sees it: as the struct or variant `path`.
    Matched {
        value: ExprId,
        path: ExprId,
    },
    /// The value where a test has shown that it is, or is not, an instance of `class`.
    Narrowed {
        value: ExprId,
        class: ExprId,
        holds: bool,
    },
    /// The value of a variable that has a declared type.
    Assigned {
        declared: ExprId,
        value: ExprId,
    },
    /// A container after `items` were put in it.
    Filled {
        container: ExprId,
        items: List,
    },
    /// The type that `callee` wants for the argument after `earlier`.
    Expected {
        callee: ExprId,
        earlier: List,
    },
    /// The type that the overload which `call` means wants for one of its arguments.
    Argument {
        call: ExprId,
        index: u32,
    },
    /// What a callable has as its [`Binding::RECEIVER`]. The name is missing if it has none.
    Receiver(ExprId),
    /// The type of a parameter of a callable.
    Parameter {
        callable: ExprId,
        index: u32,
    },
    /// The value, in a place where no type is written.
    Inferred(ExprId),
    /// An argument that stands for any number of them.
    Spread(ExprId),
    /// A value that has the members of this one, though not quite its type.
    Loose(ExprId),
    /// The value, where the compiler is told not to know its type, or where its type is only guessed.
    Unchecked(ExprId),
    /// A value of one of several primitive types that the library does not tell apart.
    Primitive {
        kind: Name,
        value: ExprId,
    },
}

/// How [`Expr::Member`] looks for its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Access {
    /// In a module, a type or a value.
    In(Namespace),
    /// Among the methods of a value that take this many arguments, with the traits or the extensions that the
    /// scope sees.
    Method { scope: ScopeId, arguments: u8 },
    /// Among the values in a module or a type, with the traits that this scope sees.
    Path(ScopeId),
    /// Among the fields of a value, with the extensions that this scope sees.
    Field(ScopeId),
    /// By a step of the [`crate::Layout`] alone.
    Step,
}

/// A place in the code that may give an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Site {
    /// The innermost symbol around it.
    pub owner: DefId,
    pub expr: ExprId,
    pub line: u32,
    /// In bytes from the start of the line, to its name or to the path that ends in that.
    pub column: u16,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Role {
    /// The expression is an [`Expr::Call`].
    Call,
    /// A call in a macro's template, which is made wherever the macro is used.
    TemplateCall,
    Use(Via),
    /// A use that is not written out, so that finding nothing is no gap. That of an operator may be an [`Expr::Call`].
    Implicit(Via),
    /// An annotation or an attribute, as an [`Expr::Call`]. It gives no edge by itself.
    Annotation,
    /// The name of an attribute, or of a trait that one derives. It gives no edge, but selectors ask for it.
    Attribute(OutsideKind),
    /// The expression is an [`Expr::Tuple`] of a variable and of what is put in it, which may be a function.
    Store,
    Import,
    /// The declaration of a module whose body is another file.
    Submodule,
    /// The test runner runs what this file, and the class or module in the expression, bind to [`Binding::EVERY`].
    SetUp,
    /// The module is imported for its [`Binding::TOP_LEVEL`] code, and for what that has [`Binding::REGISTERED`].
    Effects,
    /// The module is imported for its names, which also runs what it imports for their [`Binding::SIDE_EFFECTS`].
    Load,
    /// Any module below this one may be loaded. If the expression has a [`Written::Text`], the way there starts so.
    Glob,
}

impl DefKind {
    /// Where a function of this kind is bound as a member.
    pub fn namespace(self) -> Namespace {
        if self == DefKind::Function(Receiver::Extension) { Namespace::Extension } else { Namespace::Value }
    }

    /// Whether the first parameter is the value or class that the function is called on.
    pub fn has_receiver(self) -> bool {
        matches!(self, DefKind::Function(receiver) if receiver != Receiver::None)
    }
}

impl Namespace {
    pub fn holds_types(self) -> bool {
        matches!(self, Namespace::Type | Namespace::Generic(_) | Namespace::Tag | Namespace::Attribute)
    }
}

impl Scope {
    pub fn bit(name: Name) -> u64 {
        1 << (name.0 % u64::from(u64::BITS))
    }
}

impl DefId {
    pub const FILE: DefId = DefId(0);
}

impl ScopeId {
    pub const FILE: ScopeId = ScopeId(0);
}

impl ExprId {
    /// Stands where nothing is written, and evaluates to [`Expr::Unknown`].
    pub const ABSENT: ExprId = ExprId(0);
}

impl Binding {
    /// The name of a glob import, whose value is the module.
    pub const GLOB: Name = Name::of("*");

    /// The name of an `impl` for a type parameter, of a fixture that every test gets, and of a type's list of methods.
    pub const EVERY: Name = Name::of("<every>");

    /// In [`Namespace::Fixture`], the file itself if loading it runs code.
    pub const TOP_LEVEL: Name = Name::of("<top level>");

    /// In [`Namespace::Fixture`], the file itself if it imports others for their effects.
    pub const SIDE_EFFECTS: Name = Name::of("<side effects>");

    /// In [`Namespace::Fixture`], each definition that loading the file may hand to a registry.
    pub const REGISTERED: Name = Name::of("<registered>");

    /// What a module as a whole stands for, as `module.exports` says.
    pub const WHOLE_MODULE: Name = Name::of("<module>");

    /// The member that says how a value of an interface is called.
    pub const SIGNATURE: Name = Name::of("<signature>");

    /// The methods by which a class says that a value of one type stands for one of another.
    pub const CONVERSION: Name = Name::of("<conversion>");

    /// The member that holds the one value for which the name of a class stands.
    pub const COMPANION: Name = Name::of("<companion>");

    /// The label of what a callable runs on. It comes after the parameters.
    pub const RECEIVER: Name = Name::of("<receiver>");

    /// The label of an argument that goes to the last parameter.
    pub const TRAILING: Name = Name::of("<trailing>");

    /// The label of a closure's parameter that it may or may not have.
    pub const IMPLIED: Name = Name::of("<implied>");

    /// The label of a parameter that takes any number of arguments of its type.
    pub const REST: Name = Name::of("...");
}

impl Facts {
    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0 as usize]
    }

    pub fn scope(&self, id: ScopeId) -> Scope {
        self.scopes[id.0 as usize]
    }

    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs[id.0 as usize]
    }

    pub fn list(&self, list: List) -> &[ExprId] {
        &self.items[list.start as usize..][..list.len as usize]
    }

    /// The label and the value of an [`Expr::Labelled`].
    pub fn labelled(&self, id: ExprId) -> Option<(Name, ExprId)> {
        if let Expr::Labelled { label, value } = self.expr(id) { Some((label, value)) } else { None }
    }

    /// The part of the file that holds a definition's body: all of the outermost function that it is, or is in.
    pub fn body_part(&self, def: DefId) -> Option<Dependency> {
        let outwards = std::iter::successors(Some(def), |&id| (id != DefId::FILE).then(|| self.def(id).parent));
        let is_function = |def: &&Def| matches!(def.kind, DefKind::Function(_) | DefKind::Fixture);
        outwards.map(|id| self.def(id)).filter(is_function).last().map(|function| Dependency::body(function.key))
    }

    /// The part that holds the rest of it, and the same of its members.
    pub fn header_part(&self, def: DefId) -> Dependency {
        self.body_part(self.def(def).parent).unwrap_or(Dependency::header(self.def(def).key))
    }

    pub fn passing_of(&self, def: &Def) -> &[Passing] {
        &self.passing[def.passing.start as usize..][..def.passing.len as usize]
    }

    pub fn bound(&self, scope: ScopeId, name: Name) -> &[Binding] {
        self.bindings_and_conditions(scope, name).0
    }

    /// The values of a name that the usual build may leave out, each with the condition under which it does.
    ///
    /// An [`Expr::Tuple`] is met if all its parts are, an [`Expr::Union`] if any is, and an [`Expr::Package`] if the
    /// layout has that [`crate::Layout::feature`]. The path of a macro stands for the macro's [`Def::value`].
    pub fn conditions(&self, scope: ScopeId, name: Name) -> impl Iterator<Item = (ExprId, ExprId)> {
        self.bindings_and_conditions(scope, name).1.iter().filter_map(|binding| self.conditional(binding))
    }

    /// The value and the condition that a binding in [`Namespace::Condition`] pairs.
    pub fn conditional(&self, binding: &Binding) -> Option<(ExprId, ExprId)> {
        let Expr::Tuple(pair) = self.expr(binding.value) else { return None };
        let &[value, condition] = self.list(pair) else { return None };
        Some((value, condition))
    }

    fn bindings_and_conditions(&self, scope: ScopeId, name: Name) -> (&[Binding], &[Binding]) {
        if self.scopes.get(scope.0 as usize).is_none_or(|scope| scope.names & Scope::bit(name) == 0) {
            return (&[], &[]);
        }
        let rest =
            &self.bindings[self.bindings.partition_point(|binding| (binding.name, binding.scope) < (name, scope))..];
        let is_wanted = |binding: &Binding| (binding.name, binding.scope) == (name, scope);
        // Most names are bound once or twice, and a barrel binds one to each of its modules.
        let few = rest.iter().take(4).take_while(|binding| is_wanted(binding)).count();
        let all = &rest[..if few < 4 { few } else { rest.partition_point(is_wanted) }];
        all.split_at(all.partition_point(|binding| binding.namespace != Namespace::Condition))
    }
}
