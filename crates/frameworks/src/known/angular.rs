//! Angular's HTTP client, its injection and its components' templates.

use lodemap_model::{Language, Layout};

use super::common::{VERBS, folders_and_stem, method_of};
use super::framework::Framework;
use crate::fold::{Folder, Foreign};
use crate::wire::Wired;

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("@angular/common/http"), Layout::import("@angular/core")],
    verbs: "get post put patch delete head options request Component",
    hubs: "HttpClient",
    call,
    result: |folder, call| call.is("inject").then(|| folder.of_type(call.args.at(0), call.node)),
    ..Framework::of(Language::TypeScript)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    if call.is("Component") {
        let template = folder.get(call.args.at(0), "templateUrl")?.word()?.trim_start_matches("./");
        let path = format!("{}/{template}", folders_and_stem(folder.own_path()).0);
        folder.emit(Wired::Loads(path.trim_start_matches('/').to_owned()));
        return Some(());
    }
    call.on.foreign()?.among("HttpClient")?;
    match call.among(VERBS) {
        Some(method) => folder.request(Some(method), None, call.args.at(0)),
        None => folder.request(method_of(call.args.at(0)), None, call.args.at(1)),
    }
}
