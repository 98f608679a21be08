//! Python's HTTP clients, and the `client` that pytest's plug-ins for web frameworks provide.

use lodemap_model::{Language, Name};

use super::common::{VERBS, method_of};
use super::framework::Framework;
use crate::fold::{Folder, Foreign};

const CLIENTS: &str = "Session session Client AsyncClient ClientSession client admin_client async_client";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("requests"), Name::of("httpx"), Name::of("aiohttp"), Foreign::TEST_RUNNER],
    verbs: "get post put patch delete head options request stream",
    hubs: CLIENTS,
    call,
    ..Framework::of(Language::Python)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let owner = call.on.foreign().filter(|owner| owner.name == Foreign::PACKAGE || owner.is(CLIENTS))?;
    let base = owner.args.keyword("base_url");
    match call.among(VERBS) {
        Some(method) => folder.request(Some(method), base, call.args.get(0, "url")?),
        None => folder.request(method_of(call.args.get(0, "method")?), base, call.args.get(1, "url")?),
    }
}
