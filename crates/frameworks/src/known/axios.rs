//! Axios.

use lodemap_model::{Language, Layout};

use super::common::VERBS;
use super::framework::Framework;
use crate::fold::{Folder, Foreign};

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("axios")],
    verbs: "get post put patch delete head options request <package>",
    hubs: "create AxiosInstance",
    call,
    ..Framework::of(Language::TypeScript)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    call.on.foreign().is_none_or(|owner| owner.is("<package> create AxiosInstance Axios")).then_some(())?;
    let base = call.made_by("create").and_then(|client| folder.get(client.args.at(0), "baseURL"));
    let first = call.args.at(0);
    if let Some(method) = call.among(VERBS) {
        return folder.request(Some(method), base, first);
    }
    let (url, options) = match first.text() {
        Some(_) => (first, call.args.positional().nth(1)),
        None => (folder.get(first, "url").unwrap_or_default(), Some(first)),
    };
    let method = folder.method_in(options);
    folder.request(method, base, url)
}
