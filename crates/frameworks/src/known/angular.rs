//! Angular's HTTP client, its injection and its components' templates.

use lodemap_model::facts::{DefKind, Receiver};
use lodemap_model::{EdgeKind, Language, Layout, Markup, Name, SymbolKey};
use lodemap_wiring::template::beside;
use lodemap_wiring::wire::Wired;

use super::common::{VERBS, method_of};
use super::framework::Framework;
use crate::Def;
use crate::fold::{Folder, Foreign, Value};

const ELEMENT: Name = Name::of("angular element");
const ATTRIBUTE: Name = Name::of("angular attribute");
const BINDING: Name = Name::of("angular binding");
const PIPE: Name = Name::of("angular pipe");

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("@angular/common/http"), Layout::import("@angular/core")],
    verbs: "get post put patch delete head options request Component Directive Pipe",
    hubs: "HttpClient",
    call,
    result: |folder, call| call.is("inject").then(|| folder.of_type(call.args.at(0), call.node)),
    ..Framework::of(Language::TypeScript)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    if let Some(decorator) = call.among("Component Directive Pipe") {
        let class = folder.decorated()?;
        let options = call.args.at(0);
        return if decorator == "Pipe" { pipe(folder, class, options) } else { directive(folder, class, options) };
    }
    call.on.foreign()?.among("HttpClient")?;
    match call.among(VERBS) {
        Some(method) => folder.request(Some(method), None, call.args.at(0)),
        None => folder.request(method_of(call.args.at(0)), None, call.args.at(1)),
    }
}

fn pipe<'a>(folder: &mut Folder<'_, 'a>, class: Def<'a>, options: Value<'a>) -> Option<()> {
    let name = Name::of(folder.get(options, "name")?.word()?);
    let class = folder.value_of(class);
    let transform = folder.get(class, "transform").unwrap_or(class).code?;
    folder.provide(PIPE.and(name), transform.symbol);
    Some(())
}

/// A component is a directive with a template.
fn directive<'a>(folder: &mut Folder<'_, 'a>, class: Def<'a>, options: Value<'a>) -> Option<()> {
    let selectors = folder.get(options, "selector").and_then(Value::word);
    let bindable: Vec<_> = class.members().filter_map(|member| Some((binding_of(folder, member)?, member))).collect();
    for selector in selectors.into_iter().flat_map(|selectors| selectors.split(',')) {
        let (sort, name) = match selector.split_once('[') {
            Some((_, attribute)) => (ATTRIBUTE, Name::of(attribute.split([']', '=']).next().unwrap_or(attribute))),
            None => (ELEMENT, Name::of(selector.trim())),
        };
        folder.provide(sort.and(name), class.symbol());
        bindable.iter().for_each(|&(own, member)| folder.provide(BINDING.and(name.and(own)), member.symbol()));
    }
    let markup = match folder.get(options, "templateUrl") {
        Some(url) => {
            let path = beside(folder.own_path(), url.word()?);
            let markup = folder.names.markup(SymbolKey::of(&path)).first();
            folder.emit(Wired::Loads(path));
            markup
        }
        None => folder.names.markup(class.facts.file).iter().find(|markup| markup.class == Some(class.get().name)),
    };
    run_template(folder, class, markup?);
    Some(())
}

/// The attribute by which other templates bind a member, if it is an input or an output.
fn binding_of<'a>(folder: &mut Folder<'_, 'a>, member: Def<'a>) -> Option<Name> {
    let is_field = member.get().is_symbol && member.get().kind == DefKind::Variable;
    let call = folder.mark(member, "Input Output").or_else(|| {
        let made = is_field.then(|| folder.value_of(member))?.foreign()?;
        made.chain().any(|link| link.is("input output model")).then_some(made)
    });
    let call = call.filter(|call| FRAMEWORK.packages.contains(&call.package))?;
    let options = call.args.last();
    let alias = folder.get(options, "alias").or(call.is("Input Output").then_some(options)).and_then(Value::word);
    Some(alias.map_or(member.get().name, Name::of))
}

/// A template's code is compiled into its class, so the class uses whatever the template does.
fn run_template<'a>(folder: &mut Folder<'_, 'a>, class: Def<'a>, markup: &Markup) {
    for steps in &markup.members {
        for member in folder.names.members_after(class, steps).into_iter().filter(|member| member.get().is_symbol) {
            let is_method = matches!(member.get().kind, DefKind::Function(receiver) if receiver != Receiver::Property);
            let kind = if is_method { EdgeKind::Calls } else { EdgeKind::References };
            folder.emit(Wired::Joins { from: class.symbol(), to: member.symbol(), kind });
        }
    }
    for (sort, names) in [(ELEMENT, &markup.elements), (ATTRIBUTE, &markup.attributes), (PIPE, &markup.pipes)] {
        names.iter().for_each(|&name| folder.consume(sort.and(name), EdgeKind::Calls));
    }
    markup.bindings.iter().for_each(|&name| folder.consume(BINDING.and(name), EdgeKind::References));
}
