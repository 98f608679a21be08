//! pluggy's hook implementations, which a manager finds by their marks and calls by their names.

use lodemap_model::facts::Expr;
use lodemap_model::{Flags, Language, Name};

use super::framework::Framework;
use crate::Def;
use crate::fold::Folder;

pub(super) const FRAMEWORK: Framework = Framework { file, ..Framework::of(Language::Python) };

/// What projects call their `HookimplMarker`. To fold every decorator would make each file depend on many others.
const MARKS: [Name; 3] = [Name::of("hookimpl"), Name::of("impl"), Name::of("hook_impl")];

fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    let facts = folder.file;
    for &(id, mark) in &facts.values.marks {
        let callee = if let Expr::Call { callee, .. } = facts.expr(mark) { callee } else { mark };
        let may_be_mark = match facts.expr(callee) {
            Expr::Name { name, .. } | Expr::Member { name, .. } => MARKS.contains(&name),
            Expr::Def(variable) => MARKS.contains(&facts.def(variable).name),
            _ => false,
        };
        if may_be_mark && folder.fold_own(callee).foreign().is_some_and(|marker| marker.is("HookimplMarker")) {
            folder.flag(Def { facts, id }, Flags::PERVASIVE);
        }
    }
    Some(())
}
