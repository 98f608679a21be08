//! The requests of an `HttpClient`.

use lodemap_wiring::pattern::method_named;

use crate::fold::{Folder, Foreign, Kind, Value};
use crate::known::common::with_holes;

const CLIENTS: &str = "HttpClient CreateClient CreateDefaultClient GetTestClient CreateHttpClient";
/// Caches, repositories and stores have these too.
const COMMON: &str = "GetAsync GetStringAsync GetStreamAsync PutAsync DeleteAsync";
const TELLING: &str = "GetByteArrayAsync GetFromJsonAsync PostAsync PostAsJsonAsync PutAsJsonAsync PatchAsync \
    PatchAsJsonAsync DeleteFromJsonAsync";

pub(super) fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    if call.is("HttpRequestMessage") {
        return folder.request(method_of(call.args.at(0)), None, call.args.get(1, "requestUri").unwrap_or_default());
    }
    let word = call.among(COMMON).or(call.among(TELLING))?;
    let method = ["Get", "Post", "Put", "Patch", "Delete"].into_iter().find(|method| word.starts_with(method));
    let url = call.args.get(0, "requestUri")?;
    let may_be_client = !call.on.is_known() && url.text().is_some_and(|url| url.contains('/'));
    (call.is(TELLING) || call.made_by(CLIENTS).is_some() || may_be_client).then_some(())?;
    // A test server's client starts at the root.
    let is_for_test = call.chain().any(|link| link.is("WebApplicationFactory TestServer GetTestClient"));
    folder.request(method, is_for_test.then_some(Kind::Text("").into()), url)
}

/// The calls that build a URL.
pub(super) fn result<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Value<'a>> {
    let first = call.args.at(0);
    let text = match call.among("Uri AddQueryString Format")? {
        "Format" => with_holes(call.args.positional().find_map(Value::text)?),
        "Uri" if let Some(path) = call.args.at(1).text() => format!("{}/{path}", first.text_or_hole()),
        _ => first.text()?.to_owned(),
    };
    Some(folder.text(&text).into())
}

/// `"GET"`, `HttpMethod.Get` or `HttpMethods.Get`.
pub(super) fn method_of(value: Value<'_>) -> Option<&'static str> {
    method_named(value.text().or_else(|| value.foreign()?.among("Get Post Put Patch Delete Head Options"))?)
}
