//! What the resolver needs to be told about a language.

use lodemap_model::facts::Namespace;
use lodemap_model::{Flags, Name};

pub struct Rules {
    /// The namespace that holds types.
    pub types: Namespace,
    /// The methods that calling a class runs, the most telling first.
    pub constructors: &'static [Name],
    /// The method that calling an instance runs.
    pub call_method: Option<Name>,
    /// The method that gives a class attribute's value in its place.
    pub descriptor_method: Option<Name>,
    /// The methods that, called one on the result of the other, give an item of an iterable.
    pub iteration: &'static [Name],
    /// The associated type whose members a value offers as its own.
    pub deref_target: Option<Name>,
    /// The library's class whose members every object has.
    pub root_class: Option<Name>,
    /// The library's class whose members every function has.
    pub function_class: Option<Name>,
    /// Whether the first segment of a path may name a package without an import.
    pub packages_in_scope: bool,
    /// Whether a package is a set of files, whose definitions are its members.
    pub has_packages: bool,
    /// Whether packages lie in each other, any project may add to any of them, and a type may be declared in parts.
    pub has_namespaces: bool,
    /// Whether a file sees what the files that it includes declare, and a linker finds the bodies of that anywhere.
    ///
    /// Such a language also has macros that may declare any name, and conversions too many to check.
    pub has_includes: bool,
    /// Whether every value has one declared type, so that foreign code can only hand back the workspace's types that it is given.
    pub is_static: bool,
    /// Whether methods come from `impl` blocks, and a path through a type differs from a member of a value.
    pub has_traits: bool,
    /// Whether the types of the arguments choose among methods of one name.
    pub has_overloads: bool,
    /// Whether overloads may differ in type arguments alone, and a generic one is as specific as its arguments make it.
    pub keeps_type_arguments: bool,
    /// Whether a class may declare a [`Binding::CONVERSION`](lodemap_model::facts::Binding::CONVERSION).
    pub has_conversions: bool,
    /// Whether a function from outside a type may be called as its method.
    pub has_extensions: bool,
    /// Whether fields can be overridden, and a member of a class overrides another only if it says so.
    pub has_properties: bool,
    /// Whether a bare name may be a member or an extension of any value that a class, a function or a closure around it
    /// has as its receiver, and a call means the nearest function that takes its arguments.
    pub has_receivers: bool,
    /// Whether a type's methods stand anywhere in its package, and having them is what implements an interface.
    pub has_method_sets: bool,
    /// Whether a type or a function is found whatever the capitals of its name, by [`Name::in_any_case`].
    pub ignores_case: bool,
    /// Whether a base may require a method that a later base supplies.
    pub has_mixins: bool,
    /// Declarations, in the language itself, that say how the standard library passes types through.
    pub(crate) library: &'static str,
    /// The names that need no import, separated by white space.
    pub(crate) builtins: &'static str,
}

impl Rules {
    /// With every rule off. A language says only how it differs.
    pub(crate) const PLAIN: Rules = Rules {
        types: Namespace::Type,
        constructors: &[],
        call_method: None,
        descriptor_method: None,
        iteration: &[],
        deref_target: None,
        root_class: None,
        function_class: None,
        packages_in_scope: false,
        has_packages: false,
        has_namespaces: false,
        has_includes: false,
        is_static: false,
        has_traits: false,
        has_overloads: false,
        keeps_type_arguments: false,
        has_conversions: false,
        has_extensions: false,
        has_properties: false,
        has_receivers: false,
        has_method_sets: false,
        ignores_case: false,
        has_mixins: false,
        library: "",
        builtins: "",
    };

    /// Whether any library may add such a name to any namespace. Without static types, functions stand there too.
    pub fn libraries_may_add(&self, namespace: Namespace) -> bool {
        self.has_namespaces && (namespace.holds_types() || !self.is_static)
    }

    /// Whether the signature of a function with these flags decides which calls pick it, or what its type implements.
    pub fn binds_by_signature(&self, flags: Flags) -> bool {
        self.has_overloads || self.has_method_sets && flags.has(Flags::RECEIVER)
    }
}
