//! What an expression is worth, as far as that is known before the program runs.

use lodemap_model::facts::{Binding, Body, ExprId, Facts, List};
use lodemap_model::{Name, Place};
use lodemap_wiring::wire::{Code, HOLE, Node, SETTING, Spot};

use crate::Def;

#[derive(Clone, Copy, Default)]
pub(crate) struct Value<'a> {
    pub(crate) kind: Kind<'a>,
    /// What runs when it is called, also behind a wrapper.
    pub(crate) code: Option<Code>,
    /// The last thing that it came through.
    pub(crate) passage: Option<&'a Passage<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Passage<'a> {
    Call { callee: Value<'a>, args: Args<'a> },
    Variable(Code),
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Kind<'a> {
    #[default]
    Unknown,
    /// With a [`HOLE`] for each part that is unknown.
    Text(&'a str),
    Flag(bool),
    Items(&'a [Value<'a>]),
    /// Labelled expressions, which are folded when they are asked for.
    Fields(&'a Frame<'a>, List),
    Function(&'a Function<'a>),
    Class(Def<'a>),
    Instance(&'a Instance<'a>),
    Module(Place),
    Foreign(&'a Foreign<'a>),
}

/// A run of some code: what its parameters are given.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub(crate) facts: &'a Facts,
    /// That of the code around a closure.
    pub(crate) outer: Option<&'a Frame<'a>>,
    pub(crate) bound: &'a [(ExprId, Value<'a>)],
    pub(crate) this: Value<'a>,
    /// Tells the objects that this run makes from those of a run that is given other paths or routers.
    pub(crate) context: Node,
    /// The call that gave it a path, which stands for what it does with that.
    pub(crate) spot: Option<Spot>,
}

#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub(crate) facts: &'a Facts,
    pub(crate) def: Option<Def<'a>>,
    pub(crate) body: Option<&'a Body>,
    pub(crate) outer: Option<&'a Frame<'a>>,
    pub(crate) this: Value<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Instance<'a> {
    pub(crate) class: Def<'a>,
    /// `None` if only its type is known.
    pub(crate) args: Option<Args<'a>>,
    pub(crate) node: Node,
}

/// Something outside the workspace: a package, a name in it, the result of a call of that, a member of the result.
#[derive(Clone, Copy)]
pub(crate) struct Foreign<'a> {
    pub(crate) package: Name,
    /// [`Foreign::PACKAGE`] for the package itself.
    pub(crate) name: Name,
    /// What it is a member of.
    pub(crate) on: Value<'a>,
    pub(crate) made: Made,
    pub(crate) args: Args<'a>,
    pub(crate) node: Node,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Made {
    /// It is only named.
    Not,
    ByCall,
    /// It is some value of the type that is named.
    Elsewhere,
}

/// The arguments of a call, each with its keyword if it has one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Args<'a>(pub(crate) &'a [(Option<Name>, Value<'a>)]);

impl<'a> From<Kind<'a>> for Value<'a> {
    fn from(kind: Kind<'a>) -> Value<'a> {
        Value::running(kind, None)
    }
}

impl<'a> Value<'a> {
    pub(crate) fn running(kind: Kind<'a>, code: Option<Code>) -> Value<'a> {
        Value { kind, code, passage: None }
    }

    pub(crate) fn is_known(self) -> bool {
        !matches!(self.kind, Kind::Unknown) || self.code.is_some()
    }

    pub(crate) fn text(self) -> Option<&'a str> {
        if let Kind::Text(text) = self.kind { Some(text) } else { None }
    }

    /// Its text, if no part of that is unknown.
    pub(crate) fn word(self) -> Option<&'a str> {
        self.text().filter(|text| !text.contains([HOLE, SETTING]))
    }

    pub(crate) fn text_or_hole(self) -> &'a str {
        self.text().unwrap_or("\u{1}")
    }

    pub(crate) fn list(self) -> Option<&'a [Value<'a>]> {
        if let Kind::Items(items) = self.kind { Some(items) } else { None }
    }

    pub(crate) fn flag(self) -> Option<bool> {
        if let Kind::Flag(flag) = self.kind { Some(flag) } else { None }
    }

    pub(crate) fn foreign(self) -> Option<&'a Foreign<'a>> {
        if let Kind::Foreign(foreign) = self.kind { Some(foreign) } else { None }
    }

    /// That of a function, unless it is a closure.
    pub(crate) fn definition(self) -> Option<Def<'a>> {
        if let Kind::Function(&Function { def, .. }) = self.kind { def } else { None }
    }

    /// What runs when it is called back. Of a `partial`, that is the first argument, whatever the others are.
    pub(crate) fn callback(self) -> Option<Code> {
        match self.foreign().filter(|call| call.is("partial")) {
            Some(partial) => partial.args.at(0).code,
            None => self.code,
        }
    }

    /// The class that it is, or is an instance of.
    pub(crate) fn class(self) -> Option<Def<'a>> {
        match self.kind {
            Kind::Class(class) | Kind::Instance(&Instance { class, .. }) => Some(class),
            _ => None,
        }
    }

    /// The items of a list and of the lists in it, or else the value alone.
    pub(crate) fn items(self) -> Vec<Value<'a>> {
        match self.kind {
            Kind::Items(items) => items.iter().flat_map(|item| item.items()).collect(),
            _ => vec![self],
        }
    }
}

impl<'a> Frame<'a> {
    /// That of a file's own code.
    pub(crate) fn of(facts: &'a Facts) -> Frame<'a> {
        Frame { facts, outer: None, bound: &[], this: Value::default(), context: Node::default(), spot: None }
    }

    pub(crate) fn and_outer(&'a self) -> impl Iterator<Item = &'a Frame<'a>> {
        std::iter::successors(Some(self), |frame| frame.outer)
    }
}

impl<'a> Foreign<'a> {
    pub(crate) const PACKAGE: Name = Name::of("<package>");
    /// The package of the names that need no import.
    pub(crate) const BUILT_IN: Name = Name::of("<built in>");
    /// The package of all foreign names in a language whose files do not say where a name comes from.
    pub(crate) const UNTOLD: Name = Name::of("<untold>");
    /// The package of the fixtures that a test runner's plug-ins provide.
    pub(crate) const TEST_RUNNER: Name = Name::of("<test runner>");
    /// The name of what is passed to a function whose type is from outside.
    pub(crate) const PARAMETER: Name = Name::of("<parameter>");
    /// The name of the result of calling a result.
    pub(crate) const CALL: Name = Name::of("<call>");

    /// The one of these names, which spaces part, that it has.
    pub(crate) fn among(&self, names: &'static str) -> Option<&'static str> {
        names.split_ascii_whitespace().find(|name| Name::of(name) == self.name)
    }

    pub(crate) fn is(&self, names: &'static str) -> bool {
        self.among(names).is_some()
    }

    /// Itself, what it is a member of, and so on.
    pub(crate) fn chain(&'a self) -> impl Iterator<Item = &'a Foreign<'a>> {
        std::iter::successors(Some(self), |link| link.on.foreign())
    }

    /// The nearest value in its chain that a call of one of these names made, or that is of such a type.
    pub(crate) fn made_by(&'a self, names: &'static str) -> Option<&'a Foreign<'a>> {
        self.chain().find(|link| link.made != Made::Not && link.is(names))
    }

    /// What it is called on, if that is of one of these names. Members that hand their owner back may stand between.
    pub(crate) fn receiver(&'a self, names: &'static str, between: &'static str) -> Option<&'a Foreign<'a>> {
        let is_it = |link: &&Foreign<'_>| link.made != Made::Not && link.is(names);
        self.chain().skip(1).find(|link| is_it(link) || !link.is(between)).filter(is_it)
    }

    pub(crate) fn is_unbound(&'a self) -> bool {
        [Foreign::BUILT_IN, Foreign::UNTOLD].contains(&self.package) && self.made == Made::Not && !self.on.is_known()
    }

    /// Whether it is called on no value, as a package's function is.
    pub(crate) fn is_free(&'a self) -> bool {
        self.chain().skip(1).all(|link| link.made == Made::Not)
    }
}

impl<'a> Args<'a> {
    pub(crate) fn positional(self) -> impl DoubleEndedIterator<Item = Value<'a>> {
        self.0.iter().filter(|(label, _)| label.is_none()).map(|&(_, value)| value)
    }

    pub(crate) fn at(self, index: usize) -> Value<'a> {
        self.positional().nth(index).unwrap_or_default()
    }

    pub(crate) fn last(self) -> Value<'a> {
        self.positional().next_back().unwrap_or_default()
    }

    pub(crate) fn keyword(self, name: &str) -> Option<Value<'a>> {
        self.0.iter().find(|(label, _)| *label == Some(Name::of(name))).map(|&(_, value)| value)
    }

    /// The argument that may be passed either way, if it is passed.
    pub(crate) fn get(self, index: usize, name: &str) -> Option<Value<'a>> {
        self.keyword(name).or_else(|| self.positional().nth(index))
    }

    /// A keyword's value, which is unknown if keywords are spread into the call.
    pub(crate) fn option(self, name: &str) -> Option<Value<'a>> {
        self.keyword(name)
            .or_else(|| self.0.iter().any(|(label, _)| *label == Some(Binding::REST)).then(Value::default))
    }

    pub(crate) fn values(self) -> impl DoubleEndedIterator<Item = Value<'a>> {
        self.0.iter().map(|&(_, value)| value)
    }
}
