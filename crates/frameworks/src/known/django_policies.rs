//! What decides who may use a view of Django or of its REST framework, and on which objects.

use lodemap_model::Name;
use lodemap_wiring::wire::Guarding;

use super::django::settings;
use crate::Def;
use crate::fold::{Args, Folder, Value};

/// Each list of the REST framework's policies, and the method by which its classes decide.
const POLICIES: [(&str, &str); 2] =
    [("authentication_classes", "authenticate"), ("permission_classes", "has_permission")];
const HOOKS: &str =
    "dispatch initial get_permissions check_permissions has_permission test_func get_queryset get_object";

/// Those of a class for one of its methods. `options` are the keywords of `as_view` or `@action`, which override it.
pub(super) fn of_class<'a>(
    folder: &mut Folder<'_, 'a>,
    class: Value<'a>,
    method: &str,
    options: Args<'a>,
) -> Vec<Guarding> {
    let lineage = class.class().map(|class| folder.lineage(class)).unwrap_or_default();
    let is_rest =
        lineage.iter().filter_map(|base| base.foreign()).any(|base| base.package == Name::of("rest_framework"));
    let mut guards = Vec::new();
    for (field, decider) in POLICIES {
        let listed = options.keyword(field).or_else(|| folder.get(class, field));
        let listed = listed.or_else(|| by_default(folder, field).filter(|_| is_rest));
        guards.extend(listed_in(folder, listed.unwrap_or_default(), &[decider]));
    }
    guards.extend(HOOKS.split(' ').filter_map(|hook| folder.get(class, hook)?.code).map(Guarding::Own));

    let marks: Vec<_> = lineage.into_iter().filter_map(Value::class).flat_map(|class| folder.marks(class)).collect();
    for mark in marks {
        let Some(applied) = mark.foreign().filter(|mark| mark.is("method_decorator")) else { continue };
        if applied.args.get(1, "name").and_then(Value::word).is_none_or(|name| ["dispatch", method].contains(&name)) {
            guards.extend(folder.guards_in(applied.args.get(0, "decorator")));
        }
    }
    guards
}

/// Those of a function that `@api_view` makes a view.
pub(super) fn of_function<'a>(folder: &mut Folder<'_, 'a>, function: Def<'a>) -> Vec<Guarding> {
    let mut guards = Vec::new();
    for (field, decider) in POLICIES {
        let listed = folder.mark(function, field).map(|mark| mark.args.at(0)).or_else(|| by_default(folder, field));
        guards.extend(listed_in(folder, listed.unwrap_or_default(), &[decider]));
    }
    guards
}

/// The classes of a list, which may give their dotted names, each by the first of these methods that it has.
pub(super) fn listed_in<'a>(folder: &mut Folder<'_, 'a>, list: Value<'a>, methods: &[&str]) -> Vec<Guarding> {
    let mut guards = Vec::new();
    // Operators join policies, and what they give is not worked out. The variable that holds it uses them all.
    if list.items().iter().any(|item| item.text().is_none() && item.class().is_none()) {
        guards.extend(folder.guards_in([list]));
    }
    for item in list.items() {
        match item.word().map(|dotted| folder.imported(dotted).ok_or(dotted)).unwrap_or(Ok(item)) {
            Err(dotted) => guards.push(Guarding::Library(dotted.to_owned())),
            Ok(class) => {
                let method = methods.iter().find_map(|name| folder.get(class, name)?.code);
                // A class is still one of the guards where it inherits the method.
                let is_own = |code| class.class().is_some_and(|own| own.members().any(|member| member.code() == code));
                let named = class.code.filter(|_| !method.is_some_and(is_own));
                guards.extend(method.into_iter().chain(named).map(Guarding::Own));
            }
        }
    }
    guards
}

fn by_default<'a>(folder: &mut Folder<'_, 'a>, field: &str) -> Option<Value<'a>> {
    let module = settings(folder)?;
    let defaults = folder.get(module, "REST_FRAMEWORK")?;
    folder.get(defaults, &format!("DEFAULT_{}", field.to_uppercase()))
}
