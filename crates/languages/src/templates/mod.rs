//! Templates, which are scanned and not parsed. No ending tells their dialects apart, so their text does.

mod angular;
mod go;
mod jinja;
pub(crate) mod protobuf;
mod scan;

use lodemap_model::{Language, Markup, Mention};

use crate::toolkit::paths;

/// Outside a folder of templates, other files only quote a template's syntax, as manuals do.
const ENDINGS: &str = "html htm xml txt tmpl tpl gohtml gotmpl j2 jinja jinja2 djhtml";

/// What a file that is no source mentions, if it is a template of Django, Jinja or Go, or declares services.
pub fn mentions(path: &str, text: &str) -> Vec<Mention> {
    let is_among_templates = path.split('/').any(|folder| matches!(folder, "templates" | "jinja2"));
    if path.ends_with(".proto") {
        protobuf::mentions(text)
    } else if !is_among_templates && !paths::has_ending(path, ENDINGS) {
        Vec::new()
    } else if text.contains("{%") {
        jinja::mentions(text)
    } else if go::is_template(text) {
        go::mentions(text)
    } else if is_among_templates || paths::has_ending(path, "j2 jinja jinja2") {
        jinja::mentions(text)
    } else {
        Vec::new()
    }
}

/// The templates of components that a file is or holds.
pub(crate) fn markup(path: &str, text: &str, language: Option<Language>) -> Vec<Markup> {
    match language {
        Some(Language::TypeScript) if text.contains("@angular/core") => angular::inline(text),
        None if paths::has_ending(path, "html svg") && !text.contains("{%") && !go::is_template(text) => {
            Vec::from_iter(angular::of_file(text))
        }
        _ => Vec::new(),
    }
}
