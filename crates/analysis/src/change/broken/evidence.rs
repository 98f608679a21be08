//! What the rest of the workspace says of a fault: the proof that it needs, and signs that a name exists after all.

use std::collections::BTreeSet;

use lodemap_graph::{FileId, SymbolRef};
use lodemap_languages::{Checks, Review, Rules, configures_build, is_built_folder, word_offsets, words};
use lodemap_model::{BreakKind, Fault, Flags, Language, Name, OpenKind, Proof, file_name};

use super::{Judge, files_spelling, is_uncompiled};
use crate::Result;
use crate::unseen::may_use_names;

/// No more source files than this are parsed for one name. One that so many spell is not known only to a macro.
const MAX_REVIEWED_FILES: usize = 40;

impl Judge<'_> {
    /// `around` is what the code around the fault leaves to be proved.
    pub(super) fn is_proven(&self, file: FileId, fault: &Fault, around: Proof) -> Result<bool> {
        let graph = self.snapshot.graph();
        let mut files = [file].into_iter().chain(self.home(fault)).map(|file| graph.file(file));
        let is_misread = files.any(|file| !file.outline.problems.is_empty());
        // Where macros trip the grammar up in many sound files, a line that fitted before still counts.
        let is_plain = fault.kind.is_of_arguments() || self.former_names.contains(&fault.name);
        if is_misread && !(is_plain && self.has_macros(file)) || is_uncompiled(self.snapshot, file) {
            return Ok(false);
        }
        for proof in [fault.proof, around, if is_misread { Proof::FittedBefore } else { Proof::Shown }] {
            let is_given = match proof {
                Proof::Shown => true,
                Proof::NameIsNew => self.is_new_name(file, fault)?,
                Proof::FittedBefore => self.follows_from_diff(fault) && self.is_old_line(file, fault.line)?,
                Proof::NotForeign => self.is_old_line(file, fault.line)? && !self.may_have_become_foreign(file, fault),
                Proof::Lacking => false,
            };
            if !is_given {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn has_macros(&self, file: FileId) -> bool {
        self.snapshot.graph().file(file).outline.language.is_some_and(|language| Rules::of(language).has_includes)
    }

    fn home(&self, fault: &Fault) -> Option<FileId> {
        let graph = self.snapshot.graph();
        Some(graph.symbol(graph.with_key(fault.target?.file)?).file)
    }

    fn is_new_name(&self, file: FileId, fault: &Fault) -> Result<bool> {
        let graph = self.snapshot.graph();
        let family = graph.file_symbol(file).family();
        let is_member = |symbol: &SymbolRef| {
            symbol.flags.has(Flags::RECEIVER) || symbol.parent().is_some_and(|parent| parent.kind.is_type())
        };
        if graph.named(fault.name).filter(is_member).any(|symbol| symbol.family() == family) {
            return Ok(false);
        }
        // A subclass with a second base may have the member from outside.
        let below =
            fault.target.and_then(|target| graph.with_key(target.key)).into_iter().flat_map(|class| graph.below(class));
        for subclass in below
            .map(|id| graph.symbol(id))
            .filter(|class| class.language().is_some_and(|language| !Rules::of(language).is_static))
        {
            if subclass.signature.of(&self.snapshot.source(subclass.file)?).contains(',') {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether only a wildcard of the JDK leaves a name in doubt. A newer JDK will hardly bring one that the workspace has.
    pub(super) fn is_own_java_name(&self, file: FileId, fault: &Fault) -> bool {
        (fault.kind, fault.proof) == (BreakKind::UnknownName, Proof::FittedBefore)
            && self.snapshot.graph().file(file).outline.language == Some(Language::Java)
            && self.has_java_namesake(fault.name)
    }

    /// Whether a type or a constant has the name.
    fn has_java_namesake(&self, name: Name) -> bool {
        let is_one = |symbol: SymbolRef| !symbol.kind.is_function() && symbol.language() == Some(Language::Java);
        name.is_capitalised() && self.snapshot.graph().named(name).any(is_one)
    }

    fn is_old_line(&self, file: FileId, line: u32) -> Result<bool> {
        let source = self.snapshot.source(file)?;
        Ok(self.sides.had_line(source.path(), source.unmasked_line(line)))
    }

    /// Whether something that the facts do not show may provide a name that the code lacks.
    pub(super) fn may_exist(&self, file: FileId, fault: &Fault, name: &str) -> Result<bool> {
        let Some(language) = self.snapshot.graph().file(file).outline.language else { return Ok(true) };
        let rules = Rules::of(language);
        let Some(checks) = Checks::of(language) else { return Ok(true) };
        let is_compiled = (checks.is_compiled)(language);
        let nearby: Vec<_> = self.home(fault).into_iter().collect();
        // A build may take over what a diff removes, but hardly the name that a diff replaces.
        let may_be_built = rules.has_packages && !self.former_names.contains(&fault.name);
        Ok(match fault.kind {
            kind if kind.is_of_a_name() && may_be_built && self.ignores_sources(language)? => true,
            BreakKind::UnknownName | BreakKind::UnknownImport
                if (checks.may_be_generated)(name, self.has_java_namesake(fault.name)) =>
            {
                true
            }
            BreakKind::UnknownPackage if rules.has_traits => {
                self.is_defined_in(&[file], name)? || self.is_defined_anywhere(language, &[], name)?
            }
            BreakKind::UnknownPackage => {
                let is_installed = checks.hoists_packages && self.is_configured(name, fault.proof == Proof::Lacking)?;
                // A program may put any folder on its path.
                let is_vendored =
                    || language == Language::Python && fault.proof == Proof::Shown && self.has_module_called(name);
                is_installed || is_vendored() || self.is_unmapped_file(name)? || self.is_imported_elsewhere(name)
            }
            BreakKind::UnknownImport if rules.has_packages => {
                self.is_generated(name)? || self.is_used_freely(fault.name)
            }
            BreakKind::UnknownImport => self.is_defined_in(&nearby, name)? || self.is_unmapped_file(name)?,
            BreakKind::UnknownName if self.is_used_freely(fault.name) || self.has_auto_imports(file) => true,
            BreakKind::UnknownName if rules.has_packages => {
                self.is_generated(name)? || self.is_defined_anywhere(language, &[], name)?
            }
            BreakKind::UnknownName
                if rules.function_class.is_some() && self.may_be_global(file, name, is_compiled)? =>
            {
                true
            }
            BreakKind::UnknownName => {
                (is_compiled || rules.function_class.is_some()) && self.is_defined_anywhere(language, &[file], name)?
            }
            BreakKind::UnknownMember | BreakKind::UnknownField => self.is_defined_anywhere(language, &nearby, name)?,
            _ => false,
        })
    }

    /// Whether code that the diff cannot have broken uses the name too, without anything that defines it.
    fn is_used_freely(&self, name: Name) -> bool {
        let sites = self.snapshot.graph().open_sites(name).iter();
        let mut free = sites.filter(|site| matches!(site.kind, OpenKind::MissingCall | OpenKind::MissingUse));
        free.any(|site| !self.concerned.contains(&site.file))
    }

    /// A page's script or a package's types may define a name of which the workspace has never heard, if it is like a
    /// class's or, where no compiler would know, is one word.
    fn may_be_global(&self, user: FileId, name: &str, is_compiled: bool) -> Result<bool> {
        let is_spelt = |text: &str| word_offsets(text, name).next().is_some();
        let is_like_global = name.starts_with(char::is_uppercase) || !is_compiled && !name.contains(char::is_uppercase);
        let is_tag = self.snapshot.source(user)?.contains(&format!("<{name} "));
        if !is_like_global || is_tag || self.sides.sources.keys().any(|path| is_spelt(self.sides.old_text(path))) {
            return Ok(false);
        }
        let graph = self.snapshot.graph();
        let others = files_spelling(self.snapshot, name)?
            .into_iter()
            .filter(|&file| file != user && graph.file_symbol(file).family() == graph.file_symbol(user).family());
        for file in others.take(MAX_REVIEWED_FILES) {
            if is_spelt(&self.snapshot.source(file)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_defined_anywhere(&self, language: Language, first: &[FileId], name: &str) -> Result<bool> {
        let graph = self.snapshot.graph();
        let mut files = first.to_vec();
        for file in files_spelling(self.snapshot, name)? {
            let is_of_family = graph.file_symbol(file).family() == Some(language.family());
            if files.len() < MAX_REVIEWED_FILES
                && is_of_family
                && word_offsets(&self.snapshot.source(file)?, name).next().is_some()
            {
                files.push(file);
            }
        }
        self.is_defined_in(&files, name)
    }

    fn is_defined_in(&self, files: &[FileId], name: &str) -> Result<bool> {
        for &file in files {
            let source = self.snapshot.source(file)?;
            // What was renamed is hardly defined again, and the review knows where a macro may hide that.
            let is_renamed = self.has_macros(file) && self.former_names.contains(&Name::of(name));
            let is_half_read = !is_renamed && !self.snapshot.graph().file(file).outline.problems.is_empty();
            let may_define = || {
                is_half_read && word_offsets(&source, name).next().is_some()
                    || Review::of(source.path(), &source).is_some_and(|review| review.may_define(name))
            };
            if *self.definitions.borrow_mut().entry((file, name.to_owned())).or_insert_with(may_define) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a schema or the like spells the name of a type, so that a build may write that type.
    fn is_generated(&self, name: &str) -> Result<bool> {
        let graph = self.snapshot.graph();
        let is_schema = |&file: &FileId| graph.file(file).outline.is_text() && may_use_names(&graph.file(file).path);
        let holders =
            if Name::of(name).is_capitalised() { files_spelling(self.snapshot, name)? } else { BTreeSet::new() };
        for file in holders.into_iter().filter(is_schema) {
            if word_offsets(&self.snapshot.source(file)?, name).next().is_some() {
                return Ok(true);
            }
        }
        Ok(graph.files().any(|(_, file)| file.outline.is_text() && stem(&file.path) == name))
    }

    /// Whether a module may be a file that is not parsed, or one that git ignores and a build writes.
    fn is_unmapped_file(&self, import: &str) -> Result<bool> {
        let map = self.snapshot.map();
        let wanted = stem(import);
        let unparsed = map.graph().files().filter(|(_, file)| file.outline.is_text() && may_use_names(&file.path));
        let mut paths = unparsed.map(|(_, file)| &*file.path).chain(map.skipped().iter().map(|skipped| &*skipped.path));
        let is_meant = |path: &str| {
            stem(path) == wanted || wanted.strip_prefix(stem(path)).is_some_and(|rest| rest.starts_with("_pb"))
        };
        let is_built = import.split('/').any(is_built_folder);
        if is_built || paths.any(is_meant) || import.contains('$') {
            return Ok(true);
        }
        let segments: BTreeSet<_> =
            import.split('/').map(stem).filter(|segment| words(segment).any(|word| !word.is_empty())).collect();
        self.ignores(|pattern| {
            // What has an ending is a file, and so none of the folders on the way.
            let name = pattern.trim_end_matches(['/', '*']);
            let is_file = name == pattern && !name.ends_with(stem(name));
            segments.contains(stem(name)) && (!is_file || stem(name) == wanted)
        })
    }

    /// Whether git ignores source files that may lie among a package's others, because a build writes them.
    fn ignores_sources(&self, language: Language) -> Result<bool> {
        self.ignores(|pattern| pattern.contains('*') && Language::of_path(pattern) == Some(language))
    }

    fn ignores(&self, is_meant: impl Fn(&str) -> bool) -> Result<bool> {
        for (id, _) in self.snapshot.graph().files().filter(|(_, file)| file.path.ends_with(".gitignore")) {
            if self
                .snapshot
                .source(id)?
                .lines()
                .map(str::trim)
                .any(|line| !line.starts_with(['#', '!']) && is_meant(line))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a lock file or a tool's settings spell a package, which may then be installed, or be an alias.
    fn is_configured(&self, package: &str, may_be_part_of_name: bool) -> Result<bool> {
        let map = self.snapshot.map();
        if map.skipped().iter().any(|skipped| skipped.path.contains("lock") && configures_build(&skipped.path)) {
            return Ok(true);
        }
        let folded = |text: &str| text.to_lowercase().replace('_', "-");
        let wanted = folded(package);
        for (id, _) in map.graph().files().filter(|(_, file)| configures_build(&file.path)) {
            let text = folded(&self.snapshot.source(id)?);
            if may_be_part_of_name && text.contains(&wanted) || word_offsets(&text, &wanted).next().is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_module_called(&self, name: &str) -> bool {
        self.snapshot.graph().files().any(|(_, file)| file.path.split('/').any(|part| stem(part) == name))
    }

    fn is_imported_elsewhere(&self, package: &str) -> bool {
        let map = self.snapshot.map();
        let others = map.graph().files().filter(|(id, _)| !self.concerned.contains(id));
        others
            .filter_map(|(_, file)| map.summary(&file.path))
            .any(|summary| summary.imports.iter().any(|import| import == package))
    }
}

/// The last part of a path, up to its first dot.
fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.split('.').next().unwrap_or(name)
}
