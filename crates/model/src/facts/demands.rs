//! What definitions demand of their users, and what code demands of the definitions that it uses.
//!
//! The check of an edit reads this. Links depend only on what chooses an overload: [`Passing`], and what is private.
//! Where there are mixins, they also depend on what is [`Modifiers::REQUIRED`].

use std::ops::{BitOr, BitOrAssign};

use bitcode::{Decode, Encode};

use super::{DefId, ExprId, List};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Modifiers(u16);

/// From where a definition may be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Visibility {
    /// From anywhere, or from places that are not worked out.
    #[default]
    Public,
    /// From its package or crate.
    Package,
    /// From its package, where there are packages, and from the classes that extend its own.
    Protected,
    /// From the module above its own.
    Parent,
    /// From its class or, where classes hide nothing, from its module.
    Private,
}

/// How a call gives a parameter its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Passing {
    pub by: By,
    pub is_required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum By {
    Position,
    Either,
    Keyword,
    /// It takes all further arguments without a keyword.
    Rest,
    /// It takes all further arguments with one.
    KeywordRest,
}

/// Code that holds only while something else stays as it is. Calls and names need none, since they are sites.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Claim {
    /// The innermost symbol around it.
    pub owner: DefId,
    pub line: u32,
    pub demand: Demand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Demand {
    /// A literal or a pattern of the type `of` has these labelled fields. A partial one may leave others out.
    /// The type need not have a field whose value is an [`super::Expr::Spread`].
    Fields { of: ExprId, fields: List, is_partial: bool },
    /// A new value of the type `of` is given these labelled members, among which are all that it must be given.
    Initialises { of: ExprId, fields: List },
    /// These are all the variants of their enum.
    Cases(List),
    /// The cases leave nothing of `subject`, if `rest` is a type that has no values.
    Exhausts { subject: ExprId, rest: ExprId, cases: List },
    /// A literal of the type `of` has these computed keys, and no others.
    Keys { of: ExprId, keys: List },
    /// The result of a call, or a type, has so many parts.
    Parts { value: ExprId, count: u32 },
    /// The value stands where the type `wanted` is written.
    Fits { wanted: ExprId, value: ExprId },
    /// A constructor is called, though the call is no site.
    Builds(ExprId),
    /// The value is used as no future can be.
    Settled(ExprId),
    /// The package exists, though its import is no site.
    Imports(ExprId),
}

impl Modifiers {
    pub const NONE: Modifiers = Modifiers(0);
    /// A member that whatever implements or builds its owner must supply.
    pub const REQUIRED: Modifiers = Modifiers(1);
    /// A variant that a complete match must name, or one of the strings that an alias allows.
    pub const CASE: Modifiers = Modifiers(1 << 1);
    /// A class that need not supply what its bases require.
    pub const ABSTRACT: Modifiers = Modifiers(1 << 2);
    /// A member that says that it overrides another.
    pub const OVERRIDES: Modifiers = Modifiers(1 << 3);
    pub const ASYNC: Modifiers = Modifiers(1 << 4);
    /// A decorator or a macro may change its signature, or give it methods.
    pub const ALTERED: Modifiers = Modifiers(1 << 5);
    /// Its parameters are not those that its callers see, as with overloads.
    pub const UNCOUNTED: Modifiers = Modifiers(1 << 6);
    /// A module, type or block that may have members which are not written in it, or a member that is also
    /// declared in another part of its type, or whose body stands elsewhere.
    pub const OPEN: Modifiers = Modifiers(1 << 7);
    /// A class whose first base is a class, so that it inherits that one's members.
    pub const EXTENDS: Modifiers = Modifiers(1 << 8);
    /// A class that is built from its fields, or a constructor that takes them without listing them.
    pub const FROM_FIELDS: Modifiers = Modifiers(1 << 9);
    /// A field that such a class takes as a parameter, or that must be set wherever its class is built. A
    /// constructor that sets all of the latter.
    pub const PASSED: Modifiers = Modifiers(1 << 10);
    /// One of those that has a default.
    pub const DEFAULTED: Modifiers = Modifiers(1 << 11);
    /// A class below which what is required is checked when an instance is built.
    pub const ENFORCES: Modifiers = Modifiers(1 << 12);
    /// A method that is only there to be overridden, or that one with any other signature may replace. Where only some
    /// methods can be overridden, one of those.
    pub const STUB: Modifiers = Modifiers(1 << 13);
    /// One of the signatures that the function around it shows to its callers.
    pub const OVERLOAD: Modifiers = Modifiers(1 << 14);

    /// A module whose assignments list all that it exports, a property that cannot be assigned to by itself, or a
    /// method that leaves its object as it is.
    pub const SEALED: Modifiers = Modifiers(1 << 15);

    /// Whether any of `modifiers` is set.
    pub fn has(self, modifiers: Modifiers) -> bool {
        self.0 & modifiers.0 != 0
    }

    pub fn when(self, condition: bool) -> Modifiers {
        if condition { self } else { Modifiers::NONE }
    }
}

impl BitOr for Modifiers {
    type Output = Modifiers;

    fn bitor(self, other: Modifiers) -> Modifiers {
        Modifiers(self.0 | other.0)
    }
}

impl BitOrAssign for Modifiers {
    fn bitor_assign(&mut self, other: Modifiers) {
        self.0 |= other.0;
    }
}

impl Passing {
    pub const PLAIN: Passing = Passing { by: By::Position, is_required: true };
    pub const REST: Passing = Passing { by: By::Rest, is_required: false };
}
