//! MediatR, which hands a message to the handlers of its type.

use lodemap_model::facts::ExprId;
use lodemap_model::{EdgeKind, Name};

use super::Class;
use super::container::parameter_classes;
use crate::Def;
use crate::fold::{Folder, Value};

pub(super) const HANDLERS: &str = "IRequestHandler INotificationHandler IStreamRequestHandler";
pub(super) const SENDING: &str = "Send Publish CreateStream";

pub(super) fn wire_class<'a>(folder: &mut Folder<'_, 'a>, class: &Class<'a>) {
    // Messages are often queued or wrapped, and sent by code that does not know their types.
    if class.extends("IRequest INotification IStreamRequest") {
        folder.at(class.def, |folder| folder.consume(key(class.def), EdgeKind::References));
    }
    if !class.extends(HANDLERS) {
        return;
    }
    for handler in class.methods_named("Handle") {
        if let Some(&message) = parameter_classes(folder, handler).first() {
            folder.at(class.def, |folder| folder.provide(key(message), handler.symbol()));
        }
    }
}

pub(super) fn send(folder: &mut Folder<'_, '_>, message: ExprId) -> Option<()> {
    let message = folder.names.class_of(folder.file, message)?;
    for class in folder.lineage(message).into_iter().filter_map(Value::class) {
        folder.consume(key(class), EdgeKind::Calls);
    }
    Some(())
}

fn key(message: Def<'_>) -> Name {
    Name::of("mediator message").and(Name(message.get().key.0))
}
