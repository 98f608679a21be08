//! The entities of JPA, which is now Jakarta Persistence.

use lodemap_model::{Flags, Language, Layout};

use super::framework::Framework;

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("javax.persistence"), Layout::import("jakarta.persistence")],
    verbs: "Entity",
    call: |folder, call| folder.flag(call.among("Entity").and(folder.decorated())?, Flags::TABLE),
    ..Framework::of(Language::Java)
};
