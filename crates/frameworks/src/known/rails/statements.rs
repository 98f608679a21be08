//! The calls of a file or a block, with what is written of their arguments.

use lodemap_model::Name;
use lodemap_model::facts::{Binding, Body, DefId, Expr, ExprId, Facts, List, Role, Written};
use lodemap_wiring::wire::HOLE;

use crate::fold::last_name;

/// Variables may hold each other many times over, so no more parts of one call's arguments are read.
const MAX_PARTS: usize = 2000;
const MAX_DEPTH: usize = 16;
const MAX_WORD_BYTES: usize = 200;

#[derive(Clone, Default)]
pub(super) enum Literal {
    #[default]
    Unknown,
    Nil,
    Flag(bool),
    Text(String),
    Symbol(String),
    /// A class or a module, or what its methods give, as `Shop::Engine.routes` does.
    Module(String),
    List(Vec<Literal>),
    Option(Name, Box<Literal>),
    /// `"a" => "b"`.
    Pair(Box<(Literal, Literal)>),
}

#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub(super) facts: &'a Facts,
    pub(super) body: &'a Body,
}

#[derive(Clone)]
pub(super) struct Statement<'a> {
    pub(super) facts: &'a Facts,
    pub(super) line: u32,
    pub(super) name: Name,
    pub(super) receiver: Option<Literal>,
    pub(super) values: Vec<Literal>,
    pub(super) options: Options,
    pub(super) block: Option<Block<'a>>,
}

#[derive(Clone, Default)]
pub(super) struct Options(Vec<(Name, Literal)>);

/// What the parameters of the blocks around a call hold.
pub(super) type Parameters = Vec<(ExprId, Literal)>;

impl Literal {
    /// A string or a symbol.
    pub(super) fn word(&self) -> Option<&str> {
        if let Literal::Text(word) | Literal::Symbol(word) = self { Some(word) } else { None }
    }

    /// Only short words are handed to a block, since nested loops could else double a value at each level.
    pub(super) fn as_word(&self) -> Literal {
        if self.word().is_some_and(|word| word.len() <= MAX_WORD_BYTES) { self.clone() } else { Literal::Unknown }
    }

    /// As a part of a path.
    pub(super) fn spelt(&self) -> String {
        match self {
            Literal::Nil => String::new(),
            _ => self.word().map_or(HOLE.to_string(), str::to_owned),
        }
    }

    /// Those of a list, or itself.
    pub(super) fn items(&self) -> Vec<&Literal> {
        if let Literal::List(items) = self { items.iter().flat_map(Literal::items).collect() } else { vec![self] }
    }

    /// Whether it is or lists this word. `None` if a part that is not known may be it.
    pub(super) fn has(&self, word: &str) -> Option<bool> {
        let items = self.items();
        let is_listed = items.iter().any(|item| item.word() == Some(word));
        (is_listed || items.iter().all(|item| item.word().is_some())).then_some(is_listed)
    }
}

impl Options {
    pub(super) fn get(&self, name: &str) -> Option<&Literal> {
        let name = Name::of(name);
        self.0.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value)
    }

    pub(super) fn spelt(&self, name: &str) -> Option<String> {
        self.get(name).map(Literal::spelt)
    }

    /// Whether `only` and `except` let an action pass. `None` if that is not known.
    pub(super) fn admit(&self, action: &str) -> Option<bool> {
        let has = |option| self.get(option).filter(|list| !matches!(list, Literal::Nil)).map(|list| list.has(action));
        match (has("only").unwrap_or(Some(true)), has("except").unwrap_or(Some(false))) {
            (Some(false), _) | (_, Some(true)) => Some(false),
            (Some(true), Some(false)) => Some(true),
            _ => None,
        }
    }

    /// Those that are named, with spaces between them.
    pub(super) fn among(&self, names: &str) -> Options {
        let own = |name| Some((Name::of(name), self.get(name)?.clone()));
        Options(names.split(' ').filter_map(own).collect())
    }

    pub(super) fn over(&self, defaults: &Options) -> Options {
        let kept = defaults.0.iter().filter(|(name, _)| self.0.iter().all(|(own, _)| own != name));
        Options(kept.chain(&self.0).cloned().collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a> Block<'a> {
    pub(super) fn statements(self, parameters: &Parameters) -> Vec<Statement<'a>> {
        Statement::all_in(self.facts, self.body.sites, self.body.owner, parameters)
    }

    pub(super) fn first_parameter(self) -> Option<ExprId> {
        let Expr::Labelled { value, .. } = self.facts.expr(*self.facts.list(self.body.params).first()?) else {
            return None;
        };
        Some(value)
    }
}

impl<'a> Statement<'a> {
    /// Those of a file or a class that lie in no block and no method, in their order.
    pub(super) fn all_of(facts: &'a Facts, owner: DefId) -> Vec<Statement<'a>> {
        Statement::all_in(facts, List { start: 0, len: facts.sites.len() as u32 }, owner, &Vec::new())
    }

    /// Which of these names it has, which have spaces between them.
    pub(super) fn among(&self, names: &'static str) -> Option<&'static str> {
        names.split(' ').find(|name| Name::of(name) == self.name)
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.values.iter().flat_map(Literal::items).filter_map(Literal::word)
    }

    /// From the last to the first, since the sites of a block come before that of its call.
    fn all_in(facts: &'a Facts, sites: List, owner: DefId, parameters: &Parameters) -> Vec<Statement<'a>> {
        let mut statements = Vec::new();
        let mut end = sites.start + sites.len;
        while end > sites.start {
            end -= 1;
            let site = facts.sites[end as usize];
            if let (Role::Call, Expr::Call { callee, args }) = (site.role, facts.expr(site.expr))
                && site.owner == owner
                && let Some(name) = last_name(facts, callee)
            {
                let statement = Statement::of(facts, site.line, name, args, parameters);
                end = statement.block.map_or(end, |block| block.body.sites.start.min(end));
                statements.push(statement);
            }
        }
        statements.reverse();
        statements
    }

    fn of(facts: &'a Facts, line: u32, name: Name, args: List, parameters: &Parameters) -> Statement<'a> {
        let options = Options::default();
        let mut statement = Statement { facts, line, name, receiver: None, values: Vec::new(), options, block: None };
        let mut reader = Reader { facts, parameters, parts_left: MAX_PARTS };
        for &argument in facts.list(args) {
            match facts.expr(argument) {
                Expr::Labelled { label: Binding::RECEIVER, value } => statement.receiver = Some(reader.read(value, 0)),
                Expr::Labelled { label: Binding::TRAILING, value } => {
                    if let Some(Written::Closure(index)) = facts.values.of(value) {
                        statement.block = facts.values.bodies.get(index as usize).map(|body| Block { facts, body });
                    }
                }
                _ => statement.add(reader.read(argument, 0)),
            }
        }
        statement
    }

    fn add(&mut self, argument: Literal) {
        match argument {
            Literal::Option(name, value) => self.options.0.push((name, *value)),
            Literal::List(hash) if matches!(hash.first(), Some(Literal::Option(..) | Literal::Pair(_))) => {
                hash.into_iter().for_each(|entry| self.add(entry));
            }
            value => self.values.push(value),
        }
    }
}

struct Reader<'r> {
    facts: &'r Facts,
    parameters: &'r Parameters,
    parts_left: usize,
}

impl Reader<'_> {
    fn read(&mut self, id: ExprId, depth: usize) -> Literal {
        if self.parts_left == 0 || depth == MAX_DEPTH {
            return Literal::Unknown;
        }
        self.parts_left -= 1;
        if let Some((_, value)) = self.parameters.iter().rfind(|(parameter, _)| *parameter == id) {
            return value.clone();
        }
        let facts = self.facts;
        let mut all = |list| facts.list(list).iter().map(|&item| self.read(item, depth + 1)).collect::<Vec<_>>();
        let text = match (facts.values.of(id), facts.expr(id)) {
            (Some(Written::Text(span)), _) => span.of(&facts.values.texts).to_owned(),
            (Some(Written::Joined(parts)), _) => all(parts).iter().map(Literal::spelt).collect(),
            (Some(Written::Flag(flag)), _) => return Literal::Flag(flag),
            (Some(Written::Items(items)), _) => return Literal::List(all(items)),
            (_, Expr::Nothing) => return Literal::Nil,
            (_, Expr::Labelled { label, value }) => return Literal::Option(label, self.read(value, depth + 1).into()),
            (_, Expr::Tuple(pair)) if let Ok([key, value]) = <[_; 2]>::try_from(all(pair)) => {
                return Literal::Pair((key, value).into());
            }
            (_, Expr::Member { base, .. }) if let module @ Literal::Module(_) = self.read(base, depth + 1) => {
                return module;
            }
            _ => return Literal::Unknown,
        };
        match facts.expr(id) {
            Expr::Standard { name, .. } if name == Name::of("Module") => Literal::Module(text),
            Expr::Standard { .. } => Literal::Symbol(text),
            _ => Literal::Text(text),
        }
    }
}
