//! SQLAlchemy's listeners, and its relationships and foreign keys, which name a model or its table in a string.

use lodemap_model::{EdgeKind, Flags, Language, Name};

use super::framework::Framework;
use crate::fold::{Folder, Foreign};

const MODEL: Name = Name::of("sqlalchemy model");
const TABLE: Name = Name::of("sqlalchemy table");

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("sqlalchemy"), Name::of("flask_sqlalchemy"), Name::of("sqlmodel")],
    verbs: "relationship ForeignKey Column mapped_column Field listens_for listen",
    call,
    file,
    ..Framework::of(Language::Python)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let key = match call.among(FRAMEWORK.verbs)? {
        "relationship" => MODEL.and(Name::of(call.args.get(0, "argument")?.word()?.rsplit('.').next()?)),
        "ForeignKey" => TABLE.and(Name::of(call.args.at(0).word()?.rsplit('.').nth(1)?)),
        "listens_for" => return folder.flag(folder.decorated()?, Flags::PERVASIVE),
        "listen" => {
            folder.flag_code(call.args.get(2, "fn")?.callback()?, Flags::PERVASIVE);
            return Some(());
        }
        // SQLModel's classes that are no tables have fields too.
        "Field" if call.args.keyword("primary_key").is_none() => return None,
        // A class with a column is a model.
        _ => {
            let class = folder.caller().parent();
            folder.value_of(class).class()?;
            folder.at(class, |folder| folder.provide(MODEL.and(class.get().name), class.symbol()));
            return folder.flag(class, Flags::TABLE);
        }
    };
    folder.consume(key, EdgeKind::References);
    Some(())
}

fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    for field in folder.definitions_named("__tablename__") {
        if let Some(table) = folder.value_of(field).word() {
            folder.provide(TABLE.and(Name::of(table)), field.parent().symbol());
        }
    }
    Some(())
}
