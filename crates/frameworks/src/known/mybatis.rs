//! MyBatis, whose mapper files hold the statements of an interface's methods.

use lodemap_model::facts::DefKind;
use lodemap_model::{EdgeKind, Language, Layout};
use lodemap_wiring::wire::Wired;

use super::framework::Framework;
use crate::fold::Folder;

pub(super) const FRAMEWORK: Framework = Framework { file, ..Framework::of(Language::Java) };

fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    let interface = folder.definitions().next().filter(|def| def.get().kind == DefKind::Interface)?;
    for mapper in folder.names.global(Layout::statements_of(interface.get().name)) {
        for method in interface.members().filter(|member| member.get().is_symbol) {
            let link = Wired::Joins { from: method.symbol(), to: mapper.file, kind: EdgeKind::References };
            folder.at(method, |folder| folder.emit(link.clone()));
        }
    }
    Some(())
}
