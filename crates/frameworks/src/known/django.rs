//! Django: its URLs and views, its test client, settings, templates, commands, signals and labels of models.

use lodemap_model::facts::{Access, DefId, Expr, Namespace, Written};
use lodemap_model::{EdgeKind, Flags, Language, Name};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Code, Covers, Endpoint, Mount, Node, Wired};

use super::common::{VERBS, folders_and_stem, methods_of, verb};
use super::django_policies as policies;
use super::framework::Framework;
use crate::fold::{Folder, Foreign, Function, Kind, Value};
use crate::{Def, Meaning};

/// The methods that the library's views answer, and the methods of their own that they call for each.
const VIEWS: [(&str, &[(&str, &str)]); 13] = [
    (
        "TemplateView ListView DetailView ArchiveIndexView PasswordChangeDoneView PasswordResetDoneView \
      PasswordResetCompleteView",
        &[("get", "")],
    ),
    (
        "FormView CreateView UpdateView LoginView PasswordChangeView PasswordResetView PasswordResetConfirmView",
        &[("get", ""), ("post", ""), ("put", "")],
    ),
    ("DeleteView", &[("get", ""), ("post", ""), ("delete", "")]),
    ("LogoutView ObtainAuthToken", &[("post", "")]),
    ("RedirectView", &[("get", ""), ("post", ""), ("put", ""), ("patch", ""), ("delete", "")]),
    ("ListAPIView ListCreateAPIView", &[("get", "list")]),
    ("CreateAPIView ListCreateAPIView", &[("post", "create")]),
    (
        "RetrieveAPIView RetrieveUpdateAPIView RetrieveDestroyAPIView RetrieveUpdateDestroyAPIView",
        &[("get", "retrieve")],
    ),
    (
        "UpdateAPIView RetrieveUpdateAPIView RetrieveUpdateDestroyAPIView",
        &[("put", "update"), ("patch", "partial_update")],
    ),
    ("DestroyAPIView RetrieveDestroyAPIView RetrieveUpdateDestroyAPIView", &[("delete", "destroy")]),
    ("FilterView", &[("get", "")]),
    ("ProcessFormView", &[("get", ""), ("post", ""), ("put", "")]),
    ("BaseListView BaseDetailView", &[("get", "")]),
];

const TEMPLATE_SUFFIXES: [(&str, &str); 5] = [
    ("ListView", "_list"),
    ("DetailView", "_detail"),
    ("CreateView UpdateView", "_form"),
    ("DeleteView", "_confirm_delete"),
    ("FilterView", "_filter"),
];

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("django"), Name::of("django_filters")],
    verbs: "path re_path url reverse reverse_lazy redirect HttpResponseRedirect resolve_url get post put patch delete head options render \
        render_to_string get_template select_template TemplateResponse inclusion_tag Template from_string call_command ForeignKey \
        OneToOneField ManyToManyField get_model receiver connect send send_robust",
    hubs: "Client AsyncClient",
    holders: "settings",
    read: read_setting,
    call,
    result,
    member,
    file,
    ..Framework::of(Language::Python)
};

pub(super) fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let args = call.args;
    match call.among(FRAMEWORK.verbs)? {
        "path" | "re_path" | "url" if call.is_free() => url_pattern(folder, call)?,
        "redirect" | "HttpResponseRedirect" if args.at(0).text().is_some_and(|url| url.starts_with('/')) => {
            folder.redirect(args.at(0))?
        }
        "reverse" | "reverse_lazy" | "redirect" | "resolve_url" if call.is_free() => {
            let label = args
                .get(0, "viewname")?
                .word()
                .filter(|label| !label.contains(['/', lodemap_wiring::wire::BY_NAME]))?;
            folder.emit(Wired::Reverse(label.to_owned()));
        }
        "render" | "TemplateResponse" if call.is_free() => {
            folder.load_template(args.get(1, "template_name").or(args.keyword("template"))?);
        }
        "render_to_string" | "get_template" | "select_template" | "inclusion_tag" => {
            folder.load_template(args.get(0, "template_name")?);
        }
        "Template" | "from_string" => folder.render_text(args.at(0).text()?),
        "call_command" => folder.consume(command_key(args.at(0).word()?), EdgeKind::Calls),
        "ForeignKey" | "OneToOneField" | "ManyToManyField" => {
            [args.get(0, "to"), args.keyword("through")].into_iter().flatten().for_each(|to| _ = use_model(folder, to));
        }
        "get_model" => match args.at(1).word() {
            Some(model) => folder.consume(model_key(args.at(0).word()?, model), EdgeKind::References),
            None => use_model(folder, args.at(0))?,
        },
        "receiver" => {
            let receiver = folder.decorated()?.code();
            args.at(0)
                .items()
                .into_iter()
                .for_each(|signal| _ = connect(folder, signal, receiver, args.keyword("sender")));
        }
        "connect" => connect(folder, call.on, args.get(0, "receiver")?.callback()?, args.keyword("sender"))?,
        "send" | "send_robust" => {
            let signal = folder.key_of(call.made_by("Signal")?.node);
            folder.consume(signal, EdgeKind::Calls);
        }
        _ => {
            call.on.foreign().filter(|client| client.is("client async_client Client AsyncClient APIClient"))?;
            folder.request(Some(call.among(VERBS)?), None, args.get(0, "path")?)?;
        }
    }
    Some(())
}

pub(super) fn result<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Value<'a>> {
    match call.among("reverse reverse_lazy as_view")? {
        "as_view" => Some(Value::running(Kind::Foreign(call), call.on.code)),
        _ => Some(folder.url_named(call.args.get(0, "viewname")?.word()?)),
    }
}

fn member<'a>(folder: &mut Folder<'_, 'a>, of: &'a Foreign<'a>, name: Name) -> Option<Value<'a>> {
    of.among("settings")?;
    let module = settings(folder)?;
    folder.get_named(module, name)
}

fn read_setting(folder: &mut Folder<'_, '_>, name: Name) -> Option<()> {
    let Kind::Module(module) = settings(folder)?.kind else { return None };
    let Meaning::Def(setting) = folder.names.in_module(module, name, Access::In(Namespace::Value))? else {
        return None;
    };

    folder.emit(Wired::Reads { symbol: setting.symbol(), is_required: !has_default(name) });
    Some(())
}

fn has_default(setting: Name) -> bool {
    include_str!("django_settings.txt").split_ascii_whitespace().any(|own| Name::of(own) == setting)
}

fn is_read_by_django(setting: Def<'_>) -> bool {
    let name = setting.get().name;
    let is_global = setting.get().is_symbol && setting.get().parent == DefId::FILE;
    is_global && (has_default(name) || name == Name::of("REST_FRAMEWORK"))
}

/// The module that the nearest `manage.py` names.
pub(super) fn settings<'a>(folder: &mut Folder<'_, 'a>) -> Option<Value<'a>> {
    let (_, script) = folder.nearest_file("manage.py")?;
    let facts = folder.names.facts(script)?;
    let text = |id| if let Some(Written::Text(span)) = facts.values.of(id) { span.of(&facts.values.texts) } else { "" };
    let dotted = facts.sites.iter().find_map(|site| match facts.expr(site.expr) {
        Expr::Call { args, .. } if let &[key, value] = facts.list(args) => {
            (text(key) == "DJANGO_SETTINGS_MODULE").then(|| text(value))
        }
        _ => None,
    });
    folder.imported(dotted?)
}

fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    let module = folder.own_module();
    for def in folder.definitions_named("urlpatterns").take(1) {
        folder.at(def, |folder| {
            let patterns = folder.get(module, "urlpatterns").unwrap_or_default();
            for child in routers_in(folder, patterns) {
                folder.mount(Node::of(def.facts.file), child, String::new(), Vec::new());
            }
        });
    }
    for def in folder.definitions_named("ROOT_URLCONF") {
        folder.at(def, |folder| _ = serve_root(folder, def));
    }
    let is_settings =
        ["INSTALLED_APPS", "ROOT_URLCONF"].iter().any(|name| folder.definitions_named(name).next().is_some());
    for setting in folder.definitions().filter(|def| is_settings && is_read_by_django(*def)) {
        folder.flag(setting, Flags::PERVASIVE);
    }
    for field in folder.definitions_named("template_name").filter(|field| field.get().is_symbol) {
        let lineage = folder.lineage(field.parent());
        if lineage.iter().filter_map(|base| base.foreign()).any(|base| FRAMEWORK.packages.contains(&base.package)) {
            let name = folder.value_of(field);
            folder.at(field, |folder| folder.load_template(name));
        }
    }
    for field in folder.definitions_named("model").filter(|field| field.get().is_symbol).collect::<Vec<_>>() {
        folder.at(field, |folder| _ = load_default_template(folder, field));
    }
    let (folders, stem) = folders_and_stem(folder.own_path());
    if folders.ends_with("management/commands") {
        let class = folder.get(module, "Command")?;
        let handle = folder.get(class, "handle");
        class
            .class()
            .filter(|class| class.facts.file == folder.file.file)
            .and_then(|class| folder.flag(class, Flags::COMMAND));
        for code in [class].into_iter().chain(handle).filter_map(|value| value.code) {
            folder.provide(command_key(stem), code.symbol);
        }
    }
    for class in folder.classes().filter(|_| stem == "models" || folders.ends_with("models")).collect::<Vec<_>>() {
        if folder.extends(class, "Model AbstractUser AbstractBaseUser") {
            let name = folder.spelling(class.facts.file, class.symbol())?;
            folder.flag(class, Flags::TABLE);
            folder.provide(model_key(app_of(folder.own_path()), name), class.symbol());
        }
    }
    Some(())
}

/// A generic view without a `template_name` renders the template that is named after its `model`.
fn load_default_template<'a>(folder: &mut Folder<'_, 'a>, field: Def<'a>) -> Option<()> {
    let view = folder.value_of(field.parent());
    let class = view.class()?;
    let (_, usual) = TEMPLATE_SUFFIXES.into_iter().find(|(bases, _)| folder.extends(class, bases))?;
    if folder.get(view, "template_name").is_some() {
        return None;
    }
    let suffix = folder.get(view, "template_name_suffix").and_then(Value::word).unwrap_or(usual);
    let model = folder.value_of(field).class()?;
    let name = folder.spelling(model.facts.file, model.symbol())?.to_lowercase();
    let app = app_of(folder.path_of(model.facts.file));
    folder.emit(Wired::Loads(format!("templates/{app}/{name}{suffix}.html")));
    Some(())
}

fn serve_root<'a>(folder: &mut Folder<'_, 'a>, setting: Def<'a>) -> Option<()> {
    let dotted = folder.value_of(setting).word()?;
    let Kind::Module(urls) = folder.imported(dotted)?.kind else { return None };
    let router = folder.root_named(urls.file);
    let listed = folder.get(folder.own_module(), "MIDDLEWARE")?;
    let guards = policies::listed_in(folder, listed, &["__call__", "process_request", "process_view"]);
    folder.guard(router, "", guards, Covers::All);
    Some(())
}

/// Each call of `path` is a router with one entry, which lists and `include` then mount.
fn url_pattern<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let written = call.args.get(0, "route")?.text_or_hole();
    let path = if call.is("path") { pattern::of_path(written) } else { pattern::of_regex(written) };
    let view = call.args.get(1, "view")?;
    if let Some(include) = view.foreign().filter(|view| view.is("include")) {
        let (patterns, app) = match include.args.at(0).kind {
            Kind::Items(&[patterns, app]) if app.text().is_some() => (patterns, Some(app)),
            _ => (include.args.at(0), None),
        };
        let patterns = patterns.word().and_then(|dotted| folder.imported(dotted)).unwrap_or(patterns);
        let app = include.args.get(1, "namespace").or(app).or_else(|| folder.get(patterns, "app_name"));
        let namespace = app.and_then(Value::word).map(str::to_owned);
        let children = routers_in(folder, patterns);
        if children.is_empty() {
            folder.mount_blind(call.node, &path, patterns, None);
        }
        for child in children {
            let (prefix, namespace) = (path.clone(), namespace.clone());
            folder.emit(Wired::Mount(Mount { parent: call.node, child, prefix, namespace, ..Mount::default() }));
        }
        return Some(());
    }
    let name = call.args.keyword("name").and_then(Value::word).map(str::to_owned);
    let handler = folder.handler(view, "__call__");
    let mut endpoint =
        Endpoint { router: call.node, path, name, handler, guards: folder.wrappers_of(view), ..Endpoint::default() };
    match (as_view_in(view), view.kind) {
        (Some(as_view), _) if as_view.on.class().is_some() => class_view(folder, as_view, endpoint),
        (_, Kind::Function(&Function { def: Some(def), .. })) => {
            let listed = folder.mark(def, "api_view").map(|mark| methods_of(mark.args.get(0, "http_method_names")));
            let methods = listed.map(|methods| if methods.is_empty() { vec!["GET"] } else { methods });
            endpoint.guards.extend(folder.own_decorators(def));
            if methods.is_some() {
                endpoint.guards.extend(policies::of_function(folder, def));
            }
            folder.endpoints(&methods.unwrap_or_default(), endpoint);
        }
        (_, Kind::Foreign(library)) if library.is("urls") => folder.mount_blind(call.node, &endpoint.path, view, None),
        _ => folder.endpoints(&[], endpoint),
    }
    Some(())
}

fn routers_in<'a>(folder: &mut Folder<'_, 'a>, patterns: Value<'a>) -> Vec<Node> {
    let mut routers = Vec::new();
    for item in patterns.items() {
        match item.kind {
            Kind::Module(module) => routers.push(Node::of(module.file)),
            Kind::Foreign(entry) if entry.is("path re_path url") => routers.push(entry.node),
            Kind::Foreign(urls) if urls.is("urls get_urls") => {
                routers.extend(urls.on.foreign().map(|router| router.node))
            }
            Kind::Foreign(wrapper) if wrapper.is("i18n_patterns format_suffix_patterns") => {
                let within = |inner| folder.nested(|folder| Some(routers_in(folder, inner)));
                routers.extend(wrapper.args.positional().filter_map(within).flatten());
            }
            _ => {}
        }
    }
    routers
}

/// The call of `as_view`, which decorators from outside may wrap.
fn as_view_in(view: Value<'_>) -> Option<&Foreign<'_>> {
    let call = view.foreign()?;
    if call.is("as_view") { Some(call) } else { as_view_in(call.args.at(0)) }
}

fn class_view<'a>(folder: &mut Folder<'_, 'a>, as_view: &'a Foreign<'a>, endpoint: Endpoint) {
    let class = as_view.on;
    let bases: Vec<_> =
        class.class().into_iter().flat_map(|class| folder.lineage(class)).filter_map(Value::foreign).collect();
    let inherited = VIEWS.iter().filter(|(views, _)| bases.iter().any(|base| base.is(views)));
    let inherited: Vec<_> = inherited.flat_map(|(_, methods)| methods.iter().copied()).collect();
    let allowed = methods_of(folder.get(class, "http_method_names"));
    let guarded = |folder: &mut Folder<'_, 'a>, method: &str| {
        let guards = [endpoint.guards.clone(), policies::of_class(folder, class, method, as_view.args)].concat();
        Endpoint { view: class.code, guards, ..endpoint.clone() }
    };
    let mut answers_any = false;
    for method in VERBS.split(' ').filter(|method| allowed.is_empty() || allowed.contains(&verb(method)[0])) {
        let mapped = folder.get(as_view.args.at(0), method).and_then(Value::word);
        let action = mapped.or(inherited.iter().find(|(verb, _)| *verb == method).map(|&(_, action)| action));
        let own = [method].into_iter().chain(action).find_map(|name| folder.get(class, name)?.code);
        if own.is_some() || action.is_some() {
            answers_any = true;
            let endpoint = guarded(folder, method);
            folder.endpoints(&[method], Endpoint { handler: own.or(class.code), ..endpoint });
        }
    }
    if !answers_any {
        let endpoint = guarded(folder, "");
        folder.endpoints(&[], endpoint);
    }
}

fn connect<'a>(
    folder: &mut Folder<'_, 'a>,
    signal: Value<'a>,
    receiver: Code,
    sender: Option<Value<'a>>,
) -> Option<()> {
    if let Some(own) = signal.foreign()?.made_by("Signal") {
        let signal = folder.key_of(own.node);
        folder.provide(signal, receiver.symbol);
        return Some(());
    }
    // Whatever saves a model runs what listens to that.
    match sender.unwrap_or_default().kind {
        Kind::Class(model) => {
            folder.emit(Wired::Joins { from: model.symbol(), to: receiver.symbol, kind: EdgeKind::References });
        }
        _ => {
            sender.and_then(|label| use_model(folder, label));
            folder.flag_code(receiver, Flags::PERVASIVE);
        }
    }
    Some(())
}

fn use_model<'a>(folder: &mut Folder<'_, 'a>, label: Value<'a>) -> Option<()> {
    let label = label.word()?;
    let (app, model) = label.rsplit_once('.').unwrap_or((app_of(folder.own_path()), label));
    folder.consume(model_key(app, model), EdgeKind::References);
    Some(())
}

/// An application's label is by default the name of the folder that has its models.
fn app_of(path: &str) -> &str {
    folders_and_stem(path).0.rsplit('/').find(|name| *name != "models").unwrap_or_default()
}

fn model_key(app: &str, model: &str) -> Name {
    Name::of("django model").and(Name::of(app)).and(Name::of(&model.to_lowercase()))
}

fn command_key(name: &str) -> Name {
    Name::of("django command").and(Name::of(name))
}
