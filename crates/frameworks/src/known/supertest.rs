//! SuperTest and SuperAgent.

use lodemap_model::{Language, Layout};

use super::common::VERBS;
use super::framework::Framework;

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("supertest"), Layout::import("superagent")],
    verbs: VERBS,
    hubs: "<package> agent",
    call: |folder, call| {
        call.on.foreign()?.among("<package> agent SuperTest TestAgent Agent")?;
        folder.request(Some(call.among(VERBS)?), None, call.args.at(0))
    },
    ..Framework::of(Language::TypeScript)
};
