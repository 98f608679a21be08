//! The tags, filters and functions that Python code gives to the templates of Django and Jinja.

use lodemap_model::facts::{DefId, Expr, ExprId, Facts};
use lodemap_model::{EdgeKind, Language, MentionKind, Name};
use lodemap_wiring::template::{Templating, key};
use lodemap_wiring::wire::Wired;
use rustc_hash::FxHashMap;

use super::framework::Framework;
use crate::Def;
use crate::fold::{Args, Folder, Kind, Value};

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("jinja2"), Name::of("flask_themes2")],
    verbs: "get_template select_template get_or_select_template render_theme_template",
    call: |folder, call| {
        folder.load_template(call.args.at(usize::from(call.among(FRAMEWORK.verbs)? == "render_theme_template")));
        Some(())
    },
    file,
    ..Framework::of(Language::Python)
};

/// The packages whose objects have these methods, or an environment.
const PACKAGES: [Name; 6] = [
    Name::of("django"),
    Name::of("flask"),
    Name::of("quart"),
    Name::of("jinja2"),
    Name::of("fastapi"),
    Name::of("starlette"),
];

/// The methods of Django's `Library`, then those of Flask's applications and blueprints.
const REGISTRARS: [(Name, MentionKind); 17] = [
    (Name::of("filter"), MentionKind::Filter),
    (Name::of("tag"), MentionKind::Tag),
    (Name::of("simple_tag"), MentionKind::Tag),
    (Name::of("simple_block_tag"), MentionKind::Tag),
    (Name::of("inclusion_tag"), MentionKind::Tag),
    (Name::of("template_filter"), MentionKind::Filter),
    (Name::of("app_template_filter"), MentionKind::Filter),
    (Name::of("add_template_filter"), MentionKind::Filter),
    (Name::of("add_app_template_filter"), MentionKind::Filter),
    (Name::of("template_global"), MentionKind::Function),
    (Name::of("app_template_global"), MentionKind::Function),
    (Name::of("add_template_global"), MentionKind::Function),
    (Name::of("add_app_template_global"), MentionKind::Function),
    (Name::of("template_test"), MentionKind::Function),
    (Name::of("app_template_test"), MentionKind::Function),
    (Name::of("add_template_test"), MentionKind::Function),
    (Name::of("add_app_template_test"), MentionKind::Function),
];

/// The dictionaries of an environment.
const TABLES: [(Name, MentionKind); 3] = [
    (Name::of("filters"), MentionKind::Filter),
    (Name::of("globals"), MentionKind::Function),
    (Name::of("tests"), MentionKind::Function),
];

const STORE: Name = Name::of("__setitem__");
const UPDATE: Name = Name::of("update");

/// The key and the value of each entry that is stored, by its dictionary alone and together with its value.
type Stores<'a> = FxHashMap<(ExprId, Option<ExprId>), Vec<&'a [ExprId]>>;

/// `base.name(args)`.
#[derive(Clone, Copy)]
struct MethodCall<'a> {
    callee: ExprId,
    base: ExprId,
    name: Name,
    args: &'a [ExprId],
}

/// A bare decorator is no call, and `filter` is too common a name to make it a verb, so the facts are searched.
fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    let facts = folder.file;
    for &(id, mark) in &facts.values.marks {
        let (callee, args) = match facts.expr(mark) {
            Expr::Call { callee, args } => (callee, facts.list(args)),
            _ => (mark, &[][..]),
        };
        if let Some(kind) = named(facts, callee, &REGISTRARS) {
            let def = Def { facts, id };
            folder.at(def, |folder| _ = register(folder, kind, callee, args, Some(def)));
        }
    }
    let calls = || facts.exprs.iter().filter_map(|&expr| method_call(facts, expr));
    let whole = Def { facts, id: DefId::FILE };
    let mut stores = None;
    for call in calls() {
        if let Some(kind) = named(facts, call.callee, &REGISTRARS).filter(|_| may_pass_function(facts, call)) {
            folder.at(whole, |folder| _ = register(folder, kind, call.callee, call.args, None));
        } else if let Some(kind) = named(facts, call.base, &TABLES).filter(|_| [STORE, UPDATE].contains(&call.name)) {
            let stores = stores.get_or_insert_with(|| stores_by_dictionary(calls()));
            folder.at(whole, |folder| _ = fill(folder, kind, call, stores));
        }
    }
    Some(())
}

fn method_call(facts: &Facts, expr: Expr) -> Option<MethodCall<'_>> {
    let Expr::Call { callee, args } = expr else { return None };
    let Expr::Member { base, name, .. } = facts.expr(callee) else { return None };
    Some(MethodCall { callee, base, name, args: facts.list(args) })
}

fn named(facts: &Facts, member: ExprId, table: &[(Name, MentionKind)]) -> Option<MentionKind> {
    let Expr::Member { name, .. } = facts.expr(member) else { return None };
    table.iter().find(|(known, _)| *known == name).map(|&(_, kind)| kind)
}

/// Rules out nearly every `filter` of a query set without folding it: a library is held in a plain variable.
fn may_pass_function(facts: &Facts, call: MethodCall<'_>) -> bool {
    let is_on_variable = matches!(facts.expr(call.base), Expr::Def(_) | Expr::Name { .. });
    !call.args.is_empty() && (is_on_variable || call.name != Name::of("filter"))
}

fn stores_by_dictionary<'a>(calls: impl Iterator<Item = MethodCall<'a>>) -> Stores<'a> {
    let mut stores = Stores::default();
    for call in calls.filter(|call| call.name == STORE) {
        for value in [None, call.args.last().copied()] {
            stores.entry((call.base, value)).or_default().push(call.args);
        }
    }
    stores
}

fn register<'a>(
    folder: &mut Folder<'_, 'a>,
    kind: MentionKind,
    callee: ExprId,
    args: &[ExprId],
    decorated: Option<Def<'a>>,
) -> Option<()> {
    let method = folder.fold_own(callee).foreign().filter(|method| PACKAGES.contains(&method.package))?;
    method.on.foreign()?.among("Library Flask Quart Blueprint")?;
    let label = |arg| Some(folder.file.labelled(arg)?.0);
    let labels: Vec<_> = args.iter().copied().map(label).collect();
    let values: Vec<_> = labels.into_iter().zip(args).map(|(label, &arg)| (label, folder.fold_own(arg))).collect();
    let function = match decorated {
        Some(def) => folder.value_of(def),
        None => values.iter().map(|&(_, value)| value).find(|value| value.code.is_some())?,
    };
    let args = Args(&values);
    // The first string of an inclusion tag is its template.
    let positional = args.positional().filter_map(Value::word).nth(usize::from(method.is("inclusion_tag")));
    let given = args.keyword("name").and_then(Value::word).or(positional);
    let name = match (given, function.kind) {
        (Some(name), _) => Name::of(name),
        (None, Kind::Function(function)) => function.def?.get().name,
        (None, _) => function.class()?.get().name,
    };
    folder.offer(kind, name, function)
}

/// `table[name] = function`, or `table.update(…)`.
fn fill(folder: &mut Folder<'_, '_>, kind: MentionKind, call: MethodCall<'_>, stores: &mut Stores<'_>) -> Option<()> {
    let facts = folder.file;
    folder.fold_own(call.base).foreign().filter(|table| PACKAGES.contains(&table.package))?;
    if call.name == STORE {
        return store(folder, kind, call.args);
    }
    for &arg in call.args {
        let mut entries = stores.remove(&(arg, None)).unwrap_or_default();
        match facts.expr(arg) {
            Expr::Labelled { label, value } => {
                let function = folder.fold_own(value);
                folder.offer(kind, label, function);
            }
            // A local dictionary is another expression once it has its first entry.
            Expr::Filled { container, items } => {
                entries.extend(stores.remove(&(container, facts.list(items).first().copied())).unwrap_or_default());
            }
            _ => {}
        }
        entries.into_iter().for_each(|entry| _ = store(folder, kind, entry));
        let dictionary = folder.fold_own(arg);
        folder.offer_fields(kind, dictionary);
    }
    Some(())
}

fn store(folder: &mut Folder<'_, '_>, kind: MentionKind, entry: &[ExprId]) -> Option<()> {
    let &[name, function] = entry else { return None };
    let name = Name::of(folder.fold_own(name).word()?);
    let function = folder.fold_own(function);
    folder.offer(kind, name, function)
}

impl<'a> Folder<'_, 'a> {
    /// An expression of the file that is being wired, whatever its function is passed.
    pub(super) fn fold_own(&mut self, expr: ExprId) -> Value<'a> {
        let frame = self.frame_of(self.file);
        self.fold(frame, expr)
    }

    /// Offers templates each function in a dictionary, under its key.
    pub(super) fn offer_fields(&mut self, kind: MentionKind, dictionary: Value<'a>) {
        let Kind::Fields(frame, fields) = dictionary.kind else { return };
        for &field in frame.facts.list(fields) {
            if let Expr::Labelled { label, value } = frame.facts.expr(field) {
                let function = self.fold(frame, value);
                self.offer(kind, label, function);
            }
        }
    }

    fn offer(&mut self, kind: MentionKind, name: Name, function: Value<'a>) -> Option<()> {
        let code = function.code?;
        // A closure is no symbol, so a template only rests on the code around it.
        let edge = if code.lines.is_some() { EdgeKind::References } else { EdgeKind::Calls };
        self.emit(Wired::Template(Templating::Offers { key: key(kind, name), symbol: code.symbol, kind: edge }));
        Some(())
    }
}
