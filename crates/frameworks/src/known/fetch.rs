//! `fetch`, and the clients that are called as it is.

use lodemap_model::{Language, Layout};

use super::common::VERBS;
use super::framework::Framework;
use crate::fold::{Folder, Foreign};

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[
        Foreign::BUILT_IN,
        Layout::import("node-fetch"),
        Layout::import("cross-fetch"),
        Layout::import("undici"),
        Layout::import("ofetch"),
        Layout::import("ky"),
    ],
    verbs: "fetch $fetch ofetch useFetch useLazyFetch EventSource <package> get post put patch delete head",
    call,
    ..Framework::of(Language::TypeScript)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let verb = call.among(VERBS);
    let is_global = call.chain().skip(1).all(|owner| owner.is("window globalThis self"));
    if call.package == Foreign::BUILT_IN && (verb.is_some() || !is_global || !call.is(FRAMEWORK.verbs)) {
        return None;
    }
    let settings = call.made_by("create extend").map(|client| client.args.at(0)).unwrap_or_default();
    let base = ["baseURL", "prefixUrl"].into_iter().find_map(|key| folder.get(settings, key));
    let method = verb.or_else(|| folder.method_in(call.args.positional().nth(1)));
    folder.request(method, base, call.args.at(0))
}
