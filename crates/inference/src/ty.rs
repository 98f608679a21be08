//! Types, and what evaluating an expression gives.

use std::ops::{Deref, Range};

use lodemap_model::facts::{Def, DefKind, Facts, Receiver};
use lodemap_model::{Name, Place};

/// A type with more parts than this is taken for unknown, so that code such as `a = (a, a)` cannot grow one for ever.
const MAX_PARTS: usize = 160;

/// A definition in any file.
#[derive(Clone, Copy)]
pub struct DefRef<'a> {
    pub facts: &'a Facts,
    pub def: &'a Def,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ty<'a> {
    #[default]
    Unknown,
    Nothing,
    Module(Place),
    /// A module, function or type outside the workspace and the library.
    ForeignItem(Name),
    /// A function outside them, with the type that it belongs to.
    ForeignFunction(&'a Ty<'a>),
    /// A value of a type outside them, with the types that went into it.
    Foreign(Name, &'a [Ty<'a>]),
    /// A type as a value: a class, or the start of a path.
    Type(&'a Ty<'a>),
    /// A value of a class, struct, enum, variant or trait.
    Named(DefRef<'a>, &'a [Ty<'a>]),
    /// A value of a type parameter or, for a class or trait, of whatever derives from it.
    Param(DefRef<'a>),
    /// An associated type of a type that is only known by its bounds.
    Projection(&'a Ty<'a>, Name),
    Labelled(Name, &'a Ty<'a>),
    Bounded(&'a [Ty<'a>]),
    /// A value, and the one trait through which it is seen.
    Qualified(&'a Ty<'a>, &'a Ty<'a>),
    Super(DefRef<'a>),
    Function(&'a Function<'a>),
    Callable(&'a [Ty<'a>], &'a Ty<'a>),
    Tuple(&'a [Ty<'a>]),
    Ref(&'a Ty<'a>),
    Union(&'a [Ty<'a>]),
    /// The type of a variable or property, worked out only if something needs it.
    Pending(&'a Pending<'a>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Function<'a> {
    pub def: DefRef<'a>,
    pub subst: Subst<'a>,
    /// The first parameter has its argument.
    pub is_bound: bool,
    /// Among the functions that a call may mean, those of a higher level count only if no nearer one fits.
    pub level: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Pending<'a> {
    pub def: DefRef<'a>,
    pub subst: Subst<'a>,
    /// What a base class says, in case this definition tells nothing.
    pub otherwise: Ty<'a>,
}

/// What type parameters and `Self` stand for.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Subst<'a> {
    pub params: &'a [(DefRef<'a>, Ty<'a>)],
    pub this: Option<&'a Ty<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct Value<'a> {
    pub ty: Ty<'a>,
    /// The definitions that the expression names.
    pub targets: &'a [DefRef<'a>],
    pub gap: Option<Gap>,
}

/// Why a name may mean a definition that is not among its targets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// The receiver's type is unknown, or lacks the member.
    Receiver,
    /// The receiver is foreign, but it is not known which type.
    ForeignReceiver,
    /// The scope or module lacks the name.
    Missing,
}

/// The name of a foreign type of which nothing else is known.
pub const SOME_FOREIGN_TYPE: Name = Name::of("<foreign>");

impl<'a> Deref for DefRef<'a> {
    type Target = &'a Def;

    fn deref(&self) -> &&'a Def {
        &self.def
    }
}

impl PartialEq for DefRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.def, other.def)
    }
}

impl DefRef<'_> {
    pub fn is_function(self) -> bool {
        matches!(self.kind, DefKind::Function(_) | DefKind::Fixture)
    }
}

impl<'a> Function<'a> {
    pub fn new(def: DefRef<'a>, subst: Subst<'a>, is_bound: bool) -> Function<'a> {
        Function { def, subst, is_bound, level: 0 }
    }

    pub fn is_extension(self) -> bool {
        self.def.kind == DefKind::Function(Receiver::Extension)
    }

    /// How many of its first parameters a call does not list: one for the receiver, or none.
    pub fn unlisted(self) -> usize {
        usize::from(if self.is_extension() { self.is_bound } else { self.def.kind.has_receiver() })
    }
}

impl<'a> Ty<'a> {
    /// The members of a union, or else the type alone.
    pub fn alternatives(&self) -> &[Ty<'a>] {
        match self {
            Ty::Union(members) => members,
            only => std::slice::from_ref(only),
        }
    }

    pub fn without_refs(self) -> Ty<'a> {
        match self {
            Ty::Ref(target) => target.without_refs(),
            other => other,
        }
    }

    pub fn without_label(self) -> Ty<'a> {
        if let Ty::Labelled(_, &inner) = self { inner } else { self }
    }

    pub fn tells_nothing(self) -> bool {
        matches!(self, Ty::Unknown | Ty::Nothing)
    }

    /// Whether nothing but its bounds is known of it.
    pub fn is_abstract(self) -> bool {
        matches!(self, Ty::Param(_) | Ty::Projection(..) | Ty::Bounded(_))
    }

    pub fn arguments(self) -> &'a [Ty<'a>] {
        match self {
            Ty::Named(_, args) | Ty::Foreign(_, args) => args,
            _ => &[],
        }
    }

    /// Whether `test` holds for the type or for any type inside it.
    pub fn any(self, test: &mut impl FnMut(Ty<'a>) -> bool) -> bool {
        let (list, more): (&[Ty<'a>], _) = match self {
            Ty::Named(_, list) | Ty::Foreign(_, list) | Ty::Bounded(list) | Ty::Tuple(list) | Ty::Union(list) => {
                (list, None)
            }
            Ty::Callable(list, result) => (list, Some(result)),
            Ty::Qualified(inner, _)
            | Ty::ForeignFunction(inner)
            | Ty::Type(inner)
            | Ty::Projection(inner, _)
            | Ty::Labelled(_, inner)
            | Ty::Ref(inner) => (&[], Some(inner)),
            Ty::Function(function) => (&[], function.subst.this),
            _ => (&[], None),
        };
        test(self) || list.iter().chain(more).any(|inner| inner.any(test))
    }

    pub fn is_generic(self) -> bool {
        self.any(&mut |part| matches!(part, Ty::Param(_)))
    }

    pub fn within_size_limit(self) -> Ty<'a> {
        if self.exceeds(&mut (0..MAX_PARTS)) { Ty::Unknown } else { self }
    }

    /// Also counts the parts that [`Ty::any`] passes over, since comparing two types reads them.
    fn exceeds(self, allowance: &mut Range<usize>) -> bool {
        self.any(&mut |part| {
            allowance.next().is_none() || matches!(part, Ty::Qualified(_, interface) if interface.exceeds(allowance))
        })
    }
}

impl<'a> Value<'a> {
    pub fn open(gap: Gap) -> Value<'a> {
        Value { gap: Some(gap), ..Value::default() }
    }

    pub fn is_missing(self) -> bool {
        self.gap == Some(Gap::Missing)
    }
}

impl<'a> From<Ty<'a>> for Value<'a> {
    fn from(ty: Ty<'a>) -> Value<'a> {
        Value { ty, ..Value::default() }
    }
}
