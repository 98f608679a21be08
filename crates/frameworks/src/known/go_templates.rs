//! Go's `html/template` and `text/template`: the files that code parses, and the functions that it gives them.

use lodemap_model::facts::{DefId, Expr, Written};
use lodemap_model::{Language, Layout, MentionKind, Name};
use lodemap_wiring::template::Templating;
use lodemap_wiring::wire::Wired;

use super::framework::Framework;
use crate::Def;
use crate::fold::{Folder, Foreign, Value};

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("html/template"), Layout::import("text/template")],
    verbs: "ParseFiles ParseGlob ParseFS ExecuteTemplate Lookup",
    call,
    file,
    ..Framework::of(Language::Go)
};

/// Also what Gin does with templates.
pub(super) fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    match call.among("ParseFiles ParseGlob ParseFS LoadHTMLFiles LoadHTMLGlob ExecuteTemplate HTML Lookup")? {
        word @ ("ExecuteTemplate" | "HTML" | "Lookup") => {
            let name = call.args.at(usize::from(word != "Lookup")).word()?;
            folder.emit(Wired::Template(Templating::Executes(name.to_owned())));
        }
        _ => {
            for pattern in call.args.positional().flat_map(Value::items).filter_map(Value::text) {
                folder.emit(Wired::Template(Templating::Parses(pattern.to_owned())));
            }
        }
    }
    Some(())
}

/// A `FuncMap` is made for templates, however it gets to them.
fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    let facts = folder.file;
    for &(literal, written) in &facts.values.written {
        if let (Written::Fields(_), Expr::Instance { path, .. }) = (written, facts.expr(literal))
            && matches!(facts.expr(path), Expr::Member { name, .. } if name == Name::of("FuncMap"))
            && folder.fold_own(path).foreign().is_some_and(|map| FRAMEWORK.packages.contains(&map.package))
        {
            folder.at(Def { facts, id: DefId::FILE }, |folder| {
                let functions = folder.fold_own(literal);
                folder.offer_fields(MentionKind::Command, functions);
            });
        }
    }
    Some(())
}
