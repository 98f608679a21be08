//! Celery's tasks, which may be sent by a name of their own.

use lodemap_model::{EdgeKind, Flags, Language, Name};

use super::framework::Framework;
use crate::fold::{Folder, Foreign};

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("celery")],
    verbs: "task shared_task send_task signature",
    call,
    ..Framework::of(Language::Python)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let key = |name| Name::of("celery task").and(Name::of(name));
    match call.among(FRAMEWORK.verbs)? {
        "task" | "shared_task" => {
            let task = folder.decorated()?;
            folder.flag(task, Flags::JOB);
            folder.provide(key(call.args.keyword("name")?.word()?), task.symbol());
        }
        _ => folder.consume(key(call.args.get(0, "name")?.word()?), EdgeKind::Calls),
    }
    Some(())
}
