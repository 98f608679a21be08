//! reqwest.

use lodemap_model::{Language, Name};

use super::common::{VERBS, method_of};
use super::framework::Framework;

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("reqwest")],
    verbs: "get post put patch delete head request",
    hubs: "Client",
    call: |folder, call| {
        call.on.foreign()?.among("<package> blocking Client new build")?;
        match call.among(VERBS) {
            Some(method) => folder.request(Some(method), None, call.args.at(0)),
            None => folder.request(method_of(call.args.at(0)), None, call.args.at(1)),
        }
    },
    ..Framework::of(Language::Rust)
};
