//! The routers and view sets of Django's REST framework. Its views and its test client are Django's.

use lodemap_model::{Language, Name};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::Endpoint;

use super::common::methods_of;
use super::framework::Framework;
use super::{django, django_policies as policies};
use crate::fold::{Args, Folder, Foreign, Value};

const ROUTERS: &str = "DefaultRouter SimpleRouter";

/// Each action, its method, whether it is for one object, and the library's classes that have it.
const ACTIONS: [(&str, &str, bool, &str); 6] = [
    ("list", "GET", false, "ListModelMixin ModelViewSet ReadOnlyModelViewSet ListAPIView ListCreateAPIView"),
    ("create", "POST", false, "CreateModelMixin ModelViewSet CreateAPIView ListCreateAPIView"),
    ("retrieve", "GET", true, "RetrieveModelMixin ModelViewSet ReadOnlyModelViewSet RetrieveAPIView"),
    ("update", "PUT", true, "UpdateModelMixin ModelViewSet UpdateAPIView"),
    ("partial_update", "PATCH", true, "UpdateModelMixin ModelViewSet UpdateAPIView"),
    ("destroy", "DELETE", true, "DestroyModelMixin ModelViewSet DestroyAPIView"),
];

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("rest_framework")],
    verbs: "register",
    hubs: "DefaultRouter SimpleRouter APIClient",
    call: |folder, call| if call.is("register") { register(folder, call) } else { django::call(folder, call) },
    result: django::result,
    ..Framework::of(Language::Python)
};

fn register<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let router = call.made_by(ROUTERS)?;
    let set = call.args.get(1, "viewset")?;
    let class = set.class()?;
    let lookup = ["lookup_url_kwarg", "lookup_field"].into_iter().find_map(|field| folder.get(set, field)?.word());
    let lookup = format!("{{{}}}", lookup.unwrap_or("pk"));
    let prefix = pattern::of_regex(call.args.get(0, "prefix")?.text_or_hole());
    let has_slash = router.args.get(0, "trailing_slash").and_then(Value::flag).unwrap_or(true);
    let basename = call.args.get(2, "basename").and_then(Value::word).map(str::to_owned);
    let basename = basename.or_else(|| model_name(folder, set));
    let allowed = methods_of(folder.get(set, "http_method_names"));
    let endpoint = |is_detail: bool, action: &str, name: &str| {
        let parts = [prefix.as_str(), if is_detail { &lookup } else { "" }, action];
        let path = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
        Endpoint {
            router: router.node,
            path: if has_slash && !path.is_empty() { path + "/" } else { path },
            name: basename.as_ref().map(|basename| format!("{basename}-{name}")),
            view: set.code,
            ..Endpoint::default()
        }
    };

    for (action, method, is_detail, bases) in ACTIONS {
        let own = folder.get(set, action).and_then(|method| method.code);
        if (own.is_some() || folder.extends(class, bases)) && (allowed.is_empty() || allowed.contains(&method)) {
            let name = if is_detail { "detail" } else { "list" };
            let guards = policies::of_class(folder, set, action, Args::default());
            folder
                .endpoints(&[method], Endpoint { handler: own.or(set.code), guards, ..endpoint(is_detail, "", name) });
        }
    }
    for member in folder.marked_members(class) {
        let Some(action) = folder.mark(member, "action") else { continue };
        let name = folder.spelling(member.facts.file, member.symbol())?;
        let is_detail = action.args.get(1, "detail").and_then(Value::flag).unwrap_or(false);
        let path = pattern::of_regex(action.args.keyword("url_path").map_or(name, Value::text_or_hole));
        let label =
            action.args.keyword("url_name").and_then(Value::word).map_or_else(|| name.replace('_', "-"), str::to_owned);
        let methods = Some(methods_of(action.args.get(0, "methods"))).filter(|methods| !methods.is_empty());
        let handler = folder.get(set, name).and_then(|method| method.code);
        let guards = policies::of_class(folder, set, name, action.args);
        folder.endpoints(
            &methods.unwrap_or(vec!["GET"]),
            Endpoint { handler, guards, ..endpoint(is_detail, &path, &label) },
        );
    }
    Some(())
}

/// Of the model whose manager gives the `queryset`, in small letters.
fn model_name<'a>(folder: &mut Folder<'_, 'a>, set: Value<'a>) -> Option<String> {
    let model = folder.get(set, "queryset")?.foreign()?.chain().last()?.on.class()?;
    Some(folder.spelling(model.facts.file, model.symbol())?.to_lowercase())
}
