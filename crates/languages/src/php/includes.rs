//! `require` and `include`, and the paths that name a file of PHP.

use lodemap_model::Layout;
use lodemap_model::facts::{Access, Expr, ExprId, Role, ScopeId};

use super::Reader;
use super::arrays::plain_text;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// How a path starts that is known to begin in the file's own folder. Any other may begin in a folder around that.
pub(super) const FROM_HERE: &str = "./";
/// No `dirname` climbs further.
const MAX_LEVELS: usize = 16;

impl Reader<'_> {
    pub(super) fn include(&mut self, node: Node<'_>) -> Option<()> {
        let mut written = node.first()?;
        self.expr(written);
        while written.kind() == "parenthesized_expression" {
            written = written.first()?;
        }
        let path = plain_text(written).map(str::to_owned).or_else(|| path_in(written))?;
        let file = self.file_at(path);
        self.facts.site(Role::Import, file, written);
        self.facts.site(Role::Effects, file, written);
        Some(())
    }

    /// The file that a path names, so that a framework which is given the path finds it.
    pub(super) fn file_named(&mut self, node: Node<'_>) -> Option<ExprId> {
        node.text().trim_end_matches([')', '\'', '"']).ends_with(".php").then_some(())?;
        let path = path_in(node)?;
        let is_from_root = node.field("function").is_some_and(|function| function.text() == "base_path");
        (is_from_root || path.starts_with(FROM_HERE)).then(|| self.file_at(path))
    }

    fn file_at(&mut self, path: String) -> ExprId {
        let file = self.facts.expr(Expr::Module(ScopeId::FILE));
        let step = Layout::import(&path);
        self.facts.summary.imports.push(path);
        self.facts.member(file, step, Access::Step)
    }
}

/// The path in `START . '/file.php'` or in `helper('file.php')`.
fn path_in(node: Node<'_>) -> Option<String> {
    if node.kind() == "function_call_expression" {
        return plain_text(only_argument(node)?).map(str::to_owned);
    }
    let end = plain_text(node.field("right")?)?.trim_start_matches('/');
    Some(match levels_up(node.field("left")?) {
        Some(levels) => format!("{FROM_HERE}{}{end}", "../".repeat(levels.checked_sub(1)?.min(MAX_LEVELS))),
        None => end.to_owned(),
    })
}

/// How far above the file itself a path is that `__DIR__`, `__FILE__` and `dirname` make.
fn levels_up(node: Node<'_>) -> Option<usize> {
    match node.text() {
        "__FILE__" => return Some(0),
        "__DIR__" => return Some(1),
        _ => node.field("function").filter(|function| function.text().trim_start_matches('\\') == "dirname")?,
    };
    let mut arguments = children_of(node.field("arguments")).filter_map(Node::first);
    let inner = levels_up(arguments.next()?)?;
    Some(inner.saturating_add(arguments.next().map_or(Some(1), |levels| levels.text().parse().ok())?))
}

fn only_argument(call: Node<'_>) -> Option<Node<'_>> {
    let mut arguments = children_of(call.field("arguments"));
    arguments.next().filter(|_| arguments.next().is_none())?.first()
}
