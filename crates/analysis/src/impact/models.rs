//! What goes with a change to a model's field, and no edge shows: its twins in schemas and clients, and a migration.

use std::collections::BTreeSet;

use lodemap_frameworks::is_migration;
use lodemap_graph::{ChangeKind, CodeGraph, SymbolRef};
use lodemap_model::{Confidence, Flags, SymbolKey, SymbolKind};

use crate::change::{Change, Changed, Site};
use crate::{Result, Snapshot};

/// A diff with more is a rewrite, whose author needs no list of twins.
const MAX_FIELDS: usize = 50;

#[derive(Default)]
pub struct Models {
    /// The same field in types that are named after its model. For a new field, those of them that lack it.
    pub counterparts: Vec<Site>,
    /// How many fields the diff changes, if it has no migration although the workspace keeps some.
    pub unmigrated: usize,
}

struct Field<'g> {
    id: &'g str,
    /// What other types know it by, which is its old name if it is renamed.
    name: &'g str,
    is_new: bool,
    owner: SymbolRef<'g>,
    /// The owner, or those that inherit from it.
    tables: Vec<SymbolRef<'g>>,
}

impl Models {
    pub(super) fn of(snapshot: &Snapshot, change: &Change) -> Result<Models> {
        let graph = snapshot.graph();
        let intended = change.targets.iter().filter_map(|target| {
            let symbol = graph.symbol(target.symbol?);
            Field::new(graph, &target.name, symbol.name(), false).filter(|_| symbol.kind == SymbolKind::Field)
        });
        let changed: Vec<_> = change.symbols.iter().filter_map(|changed| Field::changed(graph, changed)).collect();
        let lacks_migration = !changed.is_empty()
            && !change.paths.iter().any(|path| is_migration(path))
            && graph.files().any(|(_, file)| is_migration(&file.path));
        let mut models = Models { unmigrated: if lacks_migration { changed.len() } else { 0 }, ..Models::default() };

        let touched: BTreeSet<_> = change.symbols.iter().filter_map(|changed| changed.id).collect();
        let mut fields: Vec<_> = changed.into_iter().chain(intended).take(MAX_FIELDS).collect();
        fields.sort_by_key(|field| field.is_new);
        let mut listed = BTreeSet::new();
        for field in fields {
            for twin in field.namesakes(graph) {
                let site = field.place_in(snapshot, twin)?.filter(|site| !touched.contains(&site.id));
                // A type that is listed already need not be listed again for what it lacks.
                models.counterparts.extend(site.filter(|_| listed.insert(twin.id) || !field.is_new));
            }
        }
        Ok(models)
    }
}

impl<'g> Field<'g> {
    fn changed(graph: &'g CodeGraph, changed: &'g Changed) -> Option<Field<'g>> {
        if changed.symbol.kind != SymbolKind::Field.as_str() || changed.test_code || changed.change.is_slight() {
            return None;
        }
        let name = changed.was.as_deref().and_then(|was| was.rsplit('.').next()).unwrap_or(&changed.symbol.name);
        Field::new(graph, &changed.symbol.id, name, changed.change == ChangeKind::Added)
    }

    /// A removed field is in no graph, so its owner is found by its id.
    fn new(graph: &'g CodeGraph, id: &'g str, name: &'g str, is_new: bool) -> Option<Field<'g>> {
        let is_column = !name.starts_with('_') && name.contains(char::is_lowercase);
        let owner = graph.with_key(SymbolKey::of(id.rsplit_once('.')?.0)).filter(|_| is_column)?;
        let family = [owner].into_iter().chain(graph.below(owner)).map(|id| graph.symbol(id));
        let tables: Vec<_> = family.filter(|class| class.flags.has(Flags::TABLE)).collect();
        (!tables.is_empty()).then(|| Field { id, name, is_new, owner: graph.symbol(owner), tables })
    }

    /// The product's other types that have a table's name in theirs, as `OrderOut` and `CreateOrderDto` do.
    fn namesakes(&self, graph: &'g CodeGraph) -> impl Iterator<Item = SymbolRef<'g>> {
        let stems: Vec<_> = self.tables.iter().map(|table| stem(table.name())).collect();
        graph.symbols().filter(move |other| {
            other.kind.is_type()
                && other.id != self.owner.id
                && !other.flags.has(Flags::TABLE | Flags::TEST_CODE)
                && stems.iter().any(|stem| has_words(other.name(), stem))
        })
    }

    fn place_in(&self, snapshot: &Snapshot, twin: SymbolRef<'g>) -> Result<Option<Site>> {
        let own = find(snapshot, twin, self.name)?;
        let place = if self.is_new {
            let others = self.owner.children().filter(|other| other.kind == SymbolKind::Field);
            let found = others.map(|other| find(snapshot, twin, other.name())).collect::<Result<Vec<_>>>()?;
            let is_mirror = found.iter().flatten().count() >= (found.len() / 2).max(2);
            let inherits = snapshot.graph().above(twin.id).contains(&self.owner.id);
            (own.is_none() && is_mirror && !inherits).then_some((twin, twin.line))
        } else {
            own
        };
        Ok(place.map(|(symbol, line)| Site {
            confidence: Confidence::Possible,
            id: symbol.id,
            file: symbol.file,
            line,
            target: self.id.to_owned(),
        }))
    }
}

/// A type's field of this name in any style, or else the line on which the type lists the name as a string.
fn find<'g>(snapshot: &Snapshot, class: SymbolRef<'g>, name: &str) -> Result<Option<(SymbolRef<'g>, u32)>> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let wanted = plain(name);
    if let Some(field) = class.children().find(|own| own.kind == SymbolKind::Field && plain(own.name()) == wanted) {
        return Ok(Some((field, field.line)));
    }
    let source = snapshot.source(class.file)?;
    let is_listed = |&line: &u32| {
        !snapshot.graph().symbol_at(class.file, line).kind.is_function()
            && source.unmasked_line(line).split(['"', '\'']).skip(1).step_by(2).any(|text| text == name)
    };
    Ok((class.start_line..=class.end_line).find(is_listed).map(|line| (class, line)))
}

fn stem(name: &str) -> &str {
    let bare = ["Entity", "Model"].into_iter().find_map(|ending| name.strip_suffix(ending));
    bare.filter(|bare| !bare.is_empty()).unwrap_or(name)
}

/// `Order` is in `OrderOut`, but not in `Ordering`.
fn has_words(name: &str, words: &str) -> bool {
    name.match_indices(words).any(|(at, _)| !name[at + words.len()..].starts_with(char::is_lowercase))
}
