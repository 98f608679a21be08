//! Imports that are there for their effects, and those whose paths are patterns or are computed.

use lodemap_model::facts::{Access, Binding, DefId, Expr, ExprId, Role, ScopeId, Site};
use lodemap_model::{Layout, Name};

use super::modules::required;
use super::{Reader, unwrapped};
use crate::toolkit::loading::Piece;
use crate::toolkit::paths;
use crate::toolkit::syntax::{Node, children_of};

const ASSET_ENDINGS: &str = "css scss sass less styl svg png json";
/// Code may spell the ending of the file that a build makes of the source.
const BUILT_ENDINGS: [&str; 3] = [".js", ".mjs", ".cjs"];

impl Reader<'_> {
    /// Records an import of names. In test code, the hooks of that module run for the tests of this one.
    pub(super) fn load(&mut self, module: ExprId, at: Node<'_>) {
        self.facts.site(Role::Load, module, at);
        if self.facts.at.in_test_code && self.facts.at.owner == DefId::FILE {
            self.facts.set_up(module);
        }
    }

    pub(super) fn import_for_effects(&mut self, source: Node<'_>) {
        if paths::has_ending(source.unquoted_text(), ASSET_ENDINGS) {
            return;
        }
        let module = self.module_expr(source.unquoted_text());
        self.facts.site(Role::Effects, module, source);
        if self.facts.at.owner == DefId::FILE {
            self.has_side_effects = true;
            let top_level = self.facts.top_level_of(module);
            self.facts.set_up(top_level);
        }
    }

    /// Reads an expression whose value is dropped, in case it is `require("path")` or `await import("path")`.
    pub(super) fn bare_import(&mut self, expression: Node<'_>) -> Option<()> {
        let call = if expression.kind() == "await_expression" { expression.first()? } else { expression };
        let imported = || {
            call.field("function").filter(|callee| callee.kind() == "import")?;
            call.field("arguments")?.first().filter(|source| source.kind() == "string")
        };
        self.import_for_effects(required(call).or_else(imported)?);
        Some(())
    }

    /// Records what a call may load, if it is one of a loader that takes a pattern or a computed path.
    pub(super) fn note_loader(&mut self, call: Node<'_>, callee: Node<'_>, args: &[ExprId]) -> Option<()> {
        let mut arguments = children_of(call.field("arguments"));
        match callee.text() {
            "require" => self.computed_import(*args.first()?, call),
            "import.meta.glob" | "import.meta.globEager" => {
                let written = unwrapped(arguments.next()?);
                let globs = written.descendants().filter(|part| part.kind() == "string_fragment");
                self.glob(globs.map(Node::text).collect::<Vec<_>>().join("\n"), call);
            }
            "require.context" | "import.meta.webpackContext" => {
                let folder = arguments.next().filter(|folder| folder.kind() == "string")?.unquoted_text();
                let depth = if arguments.next().is_some_and(|is_deep| is_deep.kind() == "false") { "" } else { "**/" };
                let ending = arguments.next().and_then(|filter| ending_in(filter.field("pattern")?.text()));
                self.glob(format!("{}/{depth}*{}", globset::escape(folder), ending.unwrap_or_default()), call);
            }
            _ => {}
        }
        Some(())
    }

    /// A path that starts with a folder may lead to any module below it that has the rest.
    pub(super) fn computed_import(&mut self, path: ExprId, at: Node<'_>) {
        let pieces = self.path_pieces(path);
        let text = |piece: &Piece<'_>| if let Piece::Text(text) = piece { Some(globset::escape(text)) } else { None };
        let start: String = pieces.iter().map_while(text).collect();
        let mut end: Vec<_> = pieces.iter().rev().map_while(text).collect();
        if !start.contains('/') {
            return;
        }
        if end.len() == pieces.len() {
            return self.glob(format!("{}{{,.*,/index.*}}", without_built_ending(&start)), at);
        }
        end.reverse();
        let end = end.concat();
        let end = format!("{}{{,.*,/index.*}}", without_built_ending(&end));
        self.glob(format!("{start}*{end}\n{start}*/**/*{end}"), at);
    }

    pub(super) fn finish_loading(&mut self, path: &str) {
        let is_mock = self.finish_mock(path);
        if self.has_side_effects || is_mock {
            self.facts.list_on_load(Binding::SIDE_EFFECTS, DefId::FILE);
        }
        self.facts.list_on_load(Binding::TOP_LEVEL, DefId::FILE);
        self.facts.list_made_constants();
        let marks = self.facts.facts.values.marks.iter().map(|&(def, _)| def);
        let classes: Vec<_> = marks.filter(|&def| self.facts.facts.def(def).parent == DefId::FILE).collect();
        classes.into_iter().for_each(|class| self.facts.list_on_load(Binding::REGISTERED, class));

        let file = self.facts.expr(Expr::Module(ScopeId::FILE));
        if let Some(&import) = self.facts.facts.sites.iter().find(|site| site.role == Role::Import) {
            let mocks = self.facts.member(file, Layout::MOCKS, Access::Step);
            self.facts.facts.sites.push(Site { owner: DefId::FILE, expr: mocks, role: Role::Load, ..import });
        }
        if self.facts.at.in_test_code {
            self.run_exports_of_set_ups(file);
        }
    }

    fn glob(&mut self, pattern: String, at: Node<'_>) {
        let file = self.facts.expr(Expr::Module(ScopeId::FILE));
        let fitting = self.facts.member(file, Layout::import(&pattern), Access::Step);
        self.facts.site(Role::Glob, fitting, at);
        self.facts.summary.globs.push(pattern);
    }

    /// The parts of a string, or of `path.join(__dirname, …)`.
    fn path_pieces(&self, mut path: ExprId) -> Vec<Piece<'_>> {
        let facts = &self.facts.facts;
        let is_here = |id| matches!(facts.expr(id), Expr::Name { name, .. } if name == Name::of("__dirname"));
        let pieces_of = |id| {
            let pieces = self.facts.pieces(id, |_| None).into_iter();
            pieces
                .map(|piece| if matches!(piece, Piece::Computed(id) if is_here(id)) { Piece::Text(".") } else { piece })
        };
        if let Expr::Inferred(held) = facts.expr(path) {
            path = held;
        }
        match facts.expr(path) {
            Expr::Call { args, .. } if facts.list(args).first().is_some_and(|&first| is_here(first)) => {
                let segments =
                    facts.list(args)[1..].iter().flat_map(|&id| [Piece::Text("/")].into_iter().chain(pieces_of(id)));
                [Piece::Text(".")].into_iter().chain(segments).collect()
            }
            _ => pieces_of(path).collect(),
        }
    }
}

fn without_built_ending(path: &str) -> &str {
    BUILT_ENDINGS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path)
}

/// The glob for a regular expression that only says how a name ends, as `\.(js|ts)$` does.
fn ending_in(expression: &str) -> Option<String> {
    let ending = expression.strip_suffix('$')?.strip_prefix("\\.")?;
    let is_plain = ending.replace("\\.", "").chars().all(|c| c.is_alphanumeric() || "(|)".contains(c));
    let is_grouped = !ending.contains('|') || ending.ends_with(')') && ending.matches('(').count() == 1;
    let glob = ending.replace("\\.", ".").replace('(', "{").replace('|', ",").replace(')', "}");
    (is_plain && is_grouped).then(|| format!(".{glob}"))
}
