//! The types that build a handler's arguments from the request, in Rust's frameworks.

use lodemap_model::{EdgeKind, Name};

use crate::Def;
use crate::fold::{Folder, Function, Kind, Value};

impl<'a> Folder<'_, 'a> {
    /// Has a handler use the code that builds each of its arguments from the request.
    pub(super) fn use_extractors(&mut self, handler: Value<'a>) {
        let Kind::Function(&Function { def: Some(def), .. }) = handler.kind else { return };
        for class in self.parameters(def).into_iter().filter_map(Value::class) {
            self.at(def, |this| this.consume(extractor_key(class), EdgeKind::Calls));
        }
    }

    pub(super) fn provide_extractors(&mut self) -> Option<()> {
        for method in self.definitions_named("from_request").chain(self.definitions_named("from_request_parts")) {
            if let Some(class) = self.value_of(method.parent()).class() {
                self.provide(extractor_key(class), method.symbol());
            }
        }
        Some(())
    }
}

fn extractor_key(class: Def<'_>) -> Name {
    Name::of("extractor").and(Name(class.get().key.0))
}
