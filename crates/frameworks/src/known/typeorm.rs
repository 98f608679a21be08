//! The entities of TypeORM.

use lodemap_model::{Flags, Language, Layout};

use super::framework::Framework;

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("typeorm")],
    verbs: "Entity",
    call: |folder, call| folder.flag(call.among("Entity").and(folder.decorated())?, Flags::TABLE),
    ..Framework::of(Language::TypeScript)
};
