//! The uses that led somewhere before a diff, and lead nowhere after it.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use lodemap_graph::{CodeGraph, FileId, OpenSite, SymbolId, SymbolRef};
use lodemap_languages::names::other_tags;
use lodemap_languages::{Review, Rules};
use lodemap_model::{BreakKind, Confidence, Depth, EdgeKind, Flags, Link, Name, OpenKind, Proof, SymbolKind};

use super::blame::{UsePlace, broken_from_outside};
use super::bodiless;
use super::breaks::{Site, Versions};
use super::broken::is_uncompiled;
use crate::Result;
use crate::symbols::{is_container, spelling_of};

/// The symbols of one name that some use no longer leads to.
#[derive(Default)]
struct Lost<'a> {
    gone: Vec<SymbolRef<'a>>,
    /// Still there, but an import or export on the way to them is not.
    cut_off: Vec<SymbolRef<'a>>,
    /// The files in which an import bound the name.
    importers: BTreeSet<FileId>,
}

/// The symbols of the map that used a lost name before the diff, each with what it used.
struct Users<'a> {
    of_gone: HashMap<SymbolId, SymbolRef<'a>>,
    of_cut_off: HashMap<SymbolId, SymbolRef<'a>>,
    /// Those in which a use of the name was unresolved even then.
    were_open: HashSet<SymbolId>,
}

/// An unresolved use of a lost name.
struct Suspect {
    open: OpenSite,
    site: Site,
    /// It may never have meant what is lost.
    needs_proof: bool,
    /// Unproven, it is still worth a look: a symbol of its name is gone.
    is_plausible: bool,
}

struct Search<'v, 'a> {
    versions: &'v Versions<'a>,
    /// For each symbol that the diff keeps, the file that it stood in, if that is still there.
    former_files: HashMap<SymbolId, FileId>,
    old_reviews: Reviews<'a>,
    new_reviews: Reviews<'a>,
}

/// The files of one side of a diff, each parsed when it is first asked about.
#[derive(Default)]
struct Reviews<'a>(RefCell<HashMap<&'a str, Option<Review<'a>>>>);

impl<'a> Reviews<'a> {
    /// `text` is that of the symbol's file.
    fn may_define(&self, symbol: SymbolRef<'a>, text: &'a str) -> bool {
        let mut reviews = self.0.borrow_mut();
        let review = reviews.entry(symbol.path()).or_insert_with(|| Review::of(symbol.path(), text));
        review.as_ref().is_some_and(|review| review.may_define(symbol.name()))
    }
}

pub(super) fn sites(versions: &Versions, lost_links: &[Link]) -> Result<Vec<Site>> {
    let former_file = |id| versions.graph.file_at(versions.sides.old.symbol(id).path());
    let changes = versions.classified.changes.iter();
    let former_files = changes.filter_map(|change| Some((change.new?, former_file(change.old?)?))).collect();
    let search = Search { versions, former_files, old_reviews: Reviews::default(), new_reviews: Reviews::default() };

    let names = search.lost_names(lost_links);
    let mut suspects: Vec<_> = names.iter().flat_map(|(name, lost)| search.uses_of(name, lost)).collect();
    for &component in versions.gone.iter().filter(|symbol| symbol.kind == SymbolKind::Component) {
        let lost = Lost { gone: vec![component], ..Lost::default() };
        let tags = other_tags(component.path(), component.name());
        suspects.extend(tags.iter().flat_map(|tag| search.uses_of(tag, &lost)));
    }
    let mut sites = search.proven(suspects)?;
    sites.extend(search.imports_of_removed_files()?);
    sites.extend(bodiless::sites(versions)?);
    let listed: HashSet<_> = sites.iter().map(|site| (site.file, site.line)).collect();
    let left_to_bases = search.uses_left_to_foreign_bases()?;
    sites.extend(left_to_bases.into_iter().filter(|site| !listed.contains(&(site.file, site.line))));
    // An import of a package stands for what the file uses of it, and each of those uses is listed itself.
    sites.retain(|site| !search.is_import_of_package(site));
    sites.sort();
    sites.dedup_by_key(|site| (site.id, site.line));
    Ok(sites)
}

impl<'a> Search<'_, 'a> {
    fn lost_names(&self, lost_links: &[Link]) -> BTreeMap<&'a str, Lost<'a>> {
        let Versions { classified, gone, .. } = self.versions;
        let before = self.versions.before();
        let half_read = &classified.half_read;
        let mut names = BTreeMap::<&str, Lost>::new();
        for (name, files) in &classified.lost_imports {
            names.entry(name).or_default().importers.extend(files);
        }
        gone.iter().for_each(|&symbol| names.entry(spelling_of(symbol)).or_default().gone.push(symbol));
        let cut_off: BTreeSet<_> = lost_links.iter().filter_map(|link| before.with_key(link.to)).collect();
        for symbol in
            cut_off.into_iter().map(|id| before.symbol(id)).filter(|symbol| !half_read.hidden.contains(&symbol.key))
        {
            names.entry(spelling_of(symbol)).or_default().cut_off.push(symbol);
        }
        // What a syntax error hides is still there to be imported.
        let hidden = half_read.hidden.iter().filter_map(|&key| before.with_key(key)).map(|id| before.symbol(id));
        let hidden: HashSet<_> = hidden.map(SymbolRef::name).collect();
        names.retain(|name, lost| !lost.gone.is_empty() || !hidden.contains(name));
        names
    }

    /// The unresolved uses of a name that the diff may have left so.
    fn uses_of(&self, name: &str, lost: &Lost<'a>) -> Vec<Suspect> {
        let versions = self.versions;
        let graph = versions.graph;
        let open_sites = graph.open_sites(Name::of(name));
        if open_sites.is_empty() {
            return Vec::new();
        }
        let Users { of_gone, of_cut_off, were_open } = self.former_users(name, lost);

        // An import that a syntax error has swallowed is not lost.
        let is_all_read = versions.classified.half_read.files.is_empty();
        let of_import = if is_all_read { Confidence::Exact } else { Confidence::Possible };
        // The files that had the name, by a definition or an import.
        let homes = lost.gone.iter().filter_map(|symbol| graph.file_at(symbol.path()));
        let losers: HashSet<_> = homes.chain(lost.importers.iter().copied()).collect();
        // An import is only marked as missing if the map can see its module.
        let holds_imports = |user: SymbolRef| is_container(user) && user.kind != SymbolKind::Component;
        let is_import = |site: &&OpenSite| site.kind == OpenKind::MissingUse && holds_imports(graph.symbol(site.from));
        let failed_imports: HashSet<_> = open_sites.iter().filter(is_import).map(|site| site.file).collect();

        // That takes a parse, which most names need not pay for.
        let is_made_otherwise = LazyCell::new(|| lost.gone.iter().any(|symbol| self.may_be_made_otherwise(*symbol)));
        let needs_proof = |user: SymbolRef| {
            let stood_in_loser = self.former_files.get(&user.id).is_some_and(|file| losers.contains(file));
            if !versions.sides.sources.contains_key(user.path()) {
                false
            } else if losers.contains(&user.file) || stood_in_loser {
                self.imports(user, name) && !failed_imports.contains(&user.file)
            } else {
                !of_gone.contains_key(&user.id) && !of_cut_off.contains_key(&user.id)
            }
        };

        let judge = |&open: &OpenSite| {
            let user = graph.symbol(open.from);
            let was_open = were_open.contains(&open.from);
            let is_newly_missing = matches!(open.kind, OpenKind::MissingCall | OpenKind::MissingUse) && !was_open;
            let namesake = lost.gone.iter().find(|symbol| symbol.family() == user.family());
            let (target, mut confidence) = match (of_gone.get(&user.id), namesake) {
                // Another use of the name there was unresolved all along, and this may be the one.
                (Some(symbol), _) if was_open => (symbol.to_string(), Confidence::Possible),
                (Some(symbol), _) => (symbol.to_string(), Confidence::Exact),
                (None, Some(symbol)) if is_newly_missing => (symbol.to_string(), Confidence::Exact),
                (None, Some(symbol)) if is_orphaned_call(graph, open, &lost.gone) => {
                    (symbol.to_string(), Confidence::Possible)
                }
                _ if is_newly_missing && !lost.importers.is_empty() => (name.to_owned(), of_import),
                _ if is_newly_missing => (of_cut_off.get(&user.id)?.to_string(), of_import),
                _ => return None,
            };
            let may_be_provided = is_newly_missing
                && !failed_imports.contains(&user.file)
                && versions.snapshot.map().project().may_provide(user.path(), name);
            if *is_made_otherwise
                || may_be_provided
                || self.may_mean_other_member(open)
                || may_mean_namesake(graph, user, name)
                || self.has_left_build(open.file)
            {
                confidence = Confidence::Possible;
            }
            let site = Site { confidence, id: user.id, file: open.file, line: open.line, target };
            let is_plausible = namesake.is_some() || losers.contains(&user.file);
            Some(Suspect { open, site, needs_proof: confidence.is_asserted() && needs_proof(user), is_plausible })
        };
        open_sites.iter().filter_map(judge).collect()
    }

    fn former_users(&self, name: &str, lost: &Lost<'a>) -> Users<'a> {
        let versions = self.versions;
        let before = versions.before();
        let users_of = |symbols: &[SymbolRef<'a>]| {
            let uses = |&symbol: &SymbolRef<'a>| versions.old_uses(symbol.key).map(move |(user, _)| (user, symbol));
            symbols.iter().flat_map(uses).collect()
        };
        let old_sites = before.open_sites(Name::of(name)).iter();
        let were_open = old_sites.filter_map(|site| versions.now(before.symbol(site.from).key)).collect();
        Users { of_gone: users_of(&lost.gone), of_cut_off: users_of(&lost.cut_off), were_open }
    }

    fn is_import_of_package(&self, site: &Site) -> bool {
        let graph = self.versions.graph;
        let user = graph.symbol(site.id);
        let is_above_code =
            user.kind == SymbolKind::File && user.children().next().is_none_or(|first| site.line < first.start_line);
        is_above_code
            && site.target.contains("::")
            && user.language().is_some_and(|language| Rules::of(language).has_method_sets)
    }

    /// Whether something unseen may now make it: its owner, a macro, or code that sets a field by its name.
    fn may_be_made_otherwise(&self, gone: SymbolRef<'a>) -> bool {
        let sides = self.versions.sides;
        let new_text = sides.new_text(gone.path());
        let owner = gone.ancestors().find(|owner| !owner.kind.is_function());
        let owner = owner.and_then(|owner| self.versions.now(owner.key)).map(|id| self.versions.graph.symbol(id));
        let is_opaque = |owner: SymbolRef| match owner.kind {
            SymbolKind::Constant => {
                owner.children().next().is_none() && !owner.extent.of(new_text).trim_end_matches(';').ends_with('}')
            }
            kind => kind.is_type() && self.versions.snapshot.map().is_open(owner),
        };
        if owner.is_some_and(is_opaque) {
            return true;
        }
        let is_set_by_name =
            gone.kind == SymbolKind::Field && gone.language().is_some_and(|language| !Rules::of(language).is_static);
        self.new_reviews.may_define(gone, new_text)
            && (is_set_by_name || !self.old_reviews.may_define(gone, sides.old_text(gone.path())))
    }

    /// Whether the use of a member is on a line that the diff wrote, where the value may be of another type than it
    /// was. If that type is known, the check of members says so.
    fn may_mean_other_member(&self, open: OpenSite) -> bool {
        let Versions { graph, sides, .. } = self.versions;
        let path = &graph.file(open.file).path;
        let is_new_line = || {
            let line = sides.new_text(path).lines().nth(open.line as usize - 1);
            line.is_some_and(|line| !sides.had_line(path, line))
        };
        !matches!(open.kind, OpenKind::MissingCall | OpenKind::MissingUse) && is_new_line()
    }

    /// Whether the diff takes the file out of its crate, so that nothing in it can fail any more.
    fn has_left_build(&self, file: FileId) -> bool {
        let Versions { snapshot, graph, old_map, .. } = self.versions;
        is_uncompiled(snapshot, file) && old_map.project().unit_of(&graph.file(file).path).is_some()
    }

    /// Whether an import in or around `symbol`, which is in a file of the diff, binds the name.
    fn imports(&self, symbol: SymbolRef, name: &str) -> bool {
        let scopes = std::iter::once(symbol).chain(symbol.ancestors());
        let anatomies = scopes.filter_map(|scope| self.versions.sides.new_anatomy(scope));
        anatomies.flat_map(|anatomy| &anatomy.imports).any(|import| import.name == name)
    }

    /// Leaves certain only what the diff is shown to have broken.
    fn proven(&self, suspects: Vec<Suspect>) -> Result<Vec<Site>> {
        let doubtful: Vec<_> =
            suspects.iter().filter(|suspect| suspect.needs_proof).map(|suspect| suspect.open).collect();
        let broken = broken_from_outside(self.versions.snapshot.map(), self.versions.old_map, &doubtful)?;
        let settle = |Suspect { open, site, needs_proof, is_plausible }| {
            if !needs_proof || broken.contains(&UsePlace::of(&open)) {
                return Some(site);
            }
            is_plausible.then_some(Site { confidence: Confidence::Possible, ..site })
        };
        Ok(suspects.into_iter().filter_map(settle).collect())
    }

    /// Without its file, a top-level module is taken for a foreign one, so no open use marks its imports.
    fn imports_of_removed_files(&self) -> Result<Vec<Site>> {
        let versions = self.versions;
        let mut sites = Vec::new();
        for &file in versions.gone.iter().filter(|symbol| symbol.kind == SymbolKind::File) {
            let uses = versions.before().symbols_in(file.file).flat_map(|symbol| versions.old_uses(symbol.key));
            for (user, edge) in uses.filter(|(_, edge)| edge.kind == EdgeKind::Imports) {
                let imports_nothing = |site: &Site| versions.graph.outgoing(user).all(|edge| edge.line != site.line);
                let Some(mut site) = versions.kept_line(user, edge, file, Confidence::Exact).filter(imports_nothing)
                else {
                    continue;
                };
                if edge.to != file.id && self.is_idle_alias(&site, versions.before().symbol(edge.to).name())? {
                    site.confidence = Confidence::Possible;
                }
                sites.push(site);
            }
        }
        Ok(sites)
    }

    /// Whether an import only gives a short name to a member of a namespace, which no code in its file needs.
    fn is_idle_alias(&self, import: &Site, name: &str) -> Result<bool> {
        let language = self.versions.graph.file(import.file).outline.language;
        if !language.is_some_and(|language| Rules::of(language).has_namespaces) {
            return Ok(false);
        }
        let source = self.versions.snapshot.source(import.file)?;
        let review = Review::of(source.path(), &source);
        Ok(review
            .is_some_and(|review| review.place(BreakKind::UnknownImport, import.line, name).proof == Proof::Lacking))
    }

    /// A member that a type no longer has is taken for one of a base or `Deref` target from outside, and is not open.
    fn uses_left_to_foreign_bases(&self) -> Result<Vec<Site>> {
        let versions = self.versions;
        let is_member = |symbol: &&SymbolRef| matches!(symbol.kind, SymbolKind::Field | SymbolKind::Method);
        let mut sites = Vec::new();
        for &member in versions.gone.iter().filter(is_member) {
            for (site, namesakes) in versions.kept_uses(member) {
                if namesakes.is_empty()
                    && versions.snapshot.source(site.file)?.unmasked_line(site.line).contains(member.name())
                {
                    sites.push(site);
                }
            }
        }
        Ok(sites)
    }
}

/// A call on an unknown receiver, or any use in outline, of a name that nothing in the workspace has any more.
fn is_orphaned_call(graph: &CodeGraph, site: OpenSite, gone: &[SymbolRef]) -> bool {
    let language = graph.file(site.file).outline.language;
    let is_outlined = language.is_some_and(|language| language.depth() == Depth::Outline);
    let could_mean =
        |symbol: &SymbolRef| is_outlined || site.kind == OpenKind::MethodCall && symbol.flags.has(Flags::RECEIVER);
    gone.iter().any(|symbol| symbol.language() == language && could_mean(symbol))
        && graph.candidates(site).next().is_none()
}

/// In outline, much that is in scope is not known to be, such as a method that has moved to an extension.
fn may_mean_namesake(graph: &CodeGraph, user: SymbolRef, name: &str) -> bool {
    user.language().is_some_and(|language| language.depth() == Depth::Outline)
        && graph.named(Name::of(name)).any(|namesake| namesake.family() == user.family())
}
