//! Fingerprints of a file's code with its strings, in the parts that following a framework reads.
//!
//! They leave out lines and indexes, so an edit of one part leaves the others' as they are.

use std::hash::{DefaultHasher, Hash, Hasher};

use lodemap_model::facts::{Body, DefId, ExprId, Facts, Written};
use lodemap_model::{Dependency, Name};
use rustc_hash::FxHashMap;

use crate::prints::Prints;

/// Parts can share expressions. Past so many visits for each, the remaining parts count as changed.
const VISITS_PER_EXPR: usize = 16;

/// The parts that differ between two versions of a file.
pub fn rewritten(old: Option<&Facts>, new: Option<&Facts>) -> Vec<Dependency> {
    let [old, new] = [old, new].map(|facts| facts.map(fingerprints).unwrap_or_default());
    let stays = |part: &Dependency| old.get(part).is_some_and(|print| print.is_some() && new.get(part) == Some(print));
    old.keys().chain(new.keys()).copied().filter(|part| !stays(part)).collect()
}

/// `None` for a part that took too long.
fn fingerprints(facts: &Facts) -> FxHashMap<Dependency, Option<u64>> {
    let mut parts: FxHashMap<Dependency, Vec<Root>> = FxHashMap::default();
    for id in (1..facts.defs.len() as u32).map(DefId) {
        let def = facts.def(id);
        let mut add = |part, root| parts.entry(part).or_default().push(root);
        add(facts.header_part(id), Root::Header(id));
        if def.parent != DefId::FILE && facts.body_part(def.parent).is_none() {
            add(facts.header_part(def.parent), Root::Header(id));
        }
        if let Some((part, body)) = facts.body_part(id).zip(facts.values.body_of(id)) {
            add(part, Root::Body(body));
        }
    }
    for binding in &facts.bindings {
        let part = Dependency::bound_value(facts.file, binding.name);
        parts.entry(part).or_default().push(Root::Value(binding.value));
    }
    let mut walk = Walk::new(facts);
    parts.into_iter().map(|(part, roots)| (part, walk.print(&roots))).collect()
}

/// Where a part starts.
#[derive(Clone, Copy)]
enum Root<'f> {
    Header(DefId),
    Body(&'f Body),
    Value(ExprId),
}

/// Numbers expressions as it meets them, which tells two that are alike from one that is used twice.
struct Walk<'f> {
    facts: &'f Facts,
    prints: Prints<'f>,
    /// The name of each expression that stands for a parameter.
    parameters: FxHashMap<ExprId, Name>,
    visits_left: usize,
    numbers: FxHashMap<ExprId, u64>,
    met: Vec<ExprId>,
    hasher: DefaultHasher,
}

impl<'f> Walk<'f> {
    fn new(facts: &'f Facts) -> Walk<'f> {
        let params = facts.values.bodies.iter().flat_map(|body| facts.list(body.params));
        Walk {
            facts,
            prints: Prints::of(facts),
            parameters: params.filter_map(|&param| facts.labelled(param)).map(|(name, value)| (value, name)).collect(),
            visits_left: VISITS_PER_EXPR * (facts.exprs.len() + facts.sites.len()),
            numbers: FxHashMap::default(),
            met: Vec::new(),
            hasher: DefaultHasher::new(),
        }
    }

    fn print(&mut self, roots: &[Root<'_>]) -> Option<u64> {
        (self.numbers, self.met, self.hasher) = Default::default();
        for &root in roots {
            match root {
                Root::Header(def) => self.header(def),
                Root::Body(body) => self.body(body)?,
                Root::Value(value) => self.refer(&[value]),
            }
        }
        let mut visited = 0;
        while let Some(&id) = self.met.get(visited) {
            self.visit(id)?;
            visited += 1;
        }
        Some(self.hasher.finish())
    }

    fn header(&mut self, id: DefId) {
        let facts = self.facts;
        let (def, body) = (facts.def(id), facts.values.body_of(id));
        (def.key, def.kind, def.name, def.is_symbol, def.modifiers, def.visibility).hash(&mut self.hasher);
        for list in [def.bases, def.params].into_iter().chain(body.map(|body| body.params)) {
            self.refer(facts.list(list));
        }
        self.refer(&[def.declared]);
        for entries in [facts.values.marks_of(id), facts.values.held_by(id)] {
            self.refer(&Vec::from_iter(entries.iter().map(|&(_, expr)| expr)));
        }
    }

    fn body(&mut self, body: &Body) -> Option<()> {
        let facts = self.facts;
        self.visits_left = self.visits_left.checked_sub(body.sites.len as usize)?;
        facts.def(body.owner).key.hash(&mut self.hasher);
        self.refer(facts.list(body.params));
        self.refer(&[body.result]);
        for site in facts.sites.iter().skip(body.sites.start as usize).take(body.sites.len as usize) {
            (site.role, facts.def(site.owner).key).hash(&mut self.hasher);
            self.refer(&[site.expr]);
        }
        Some(())
    }

    fn visit(&mut self, id: ExprId) -> Option<()> {
        self.visits_left = self.visits_left.checked_sub(1)?;
        let Walk { facts, prints, numbers, met, hasher, .. } = self;
        let facts = *facts;
        let shape = prints.shape(facts.expr(id), &mut |operand| number(numbers, met, operand));
        let written = facts.values.of(id);
        (shape, self.parameters.get(&id), written.as_ref().map(std::mem::discriminant)).hash(hasher);
        match written {
            None => {}
            Some(Written::Text(span)) => span.of(&facts.values.texts).hash(hasher),
            Some(Written::Flag(flag)) => flag.hash(hasher),
            Some(Written::Joined(list) | Written::Items(list) | Written::Fields(list)) => self.refer(facts.list(list)),
            Some(Written::Same(value)) => self.refer(&[value]),
            Some(Written::Closure(index)) => self.body(&facts.values.bodies[index as usize])?,
        }
        Some(())
    }

    fn refer(&mut self, ids: &[ExprId]) {
        ids.len().hash(&mut self.hasher);
        ids.iter().for_each(|&id| number(&mut self.numbers, &mut self.met, id).hash(&mut self.hasher));
    }
}

fn number(numbers: &mut FxHashMap<ExprId, u64>, met: &mut Vec<ExprId>, id: ExprId) -> u64 {
    if id == ExprId::ABSENT {
        return 0;
    }
    *numbers.entry(id).or_insert_with(|| {
        met.push(id);
        met.len() as u64
    })
}
