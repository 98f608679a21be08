//! Which language a file is in, and which of its text is code.

use lodemap_model::{Host, Language};

use crate::toolkit::code::Code;
use crate::toolkit::paths;
use crate::{python, typescript};

/// The programs that run a script, without their versions.
const INTERPRETERS: [(&str, &str); 5] = [
    ("py", "python pypy uv"),
    ("js", "node nodejs"),
    ("ts", "bun deno ts-node tsx"),
    ("rb", "ruby jruby"),
    ("sh", "sh bash dash"),
];

/// The language in which a file is parsed, which may take its text to tell.
pub fn language_of(path: &str, text: &str) -> Option<Language> {
    Some(code_of(path, text)?.language)
}

/// Whether a file at this path is parsed, given the right text.
pub fn may_be_source(path: &str) -> bool {
    Language::of_path(path).is_some() || !has_ending(path)
}

/// Whether a text is a notebook's, in which long lines are a sign of pictures and not of minified code.
pub fn is_notebook(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains("\"nbformat\"") && text.contains("\"cells\"")
}

pub(crate) fn code_of<'f>(path: &str, text: &'f str) -> Option<Code<'f>> {
    let Some(language) = Language::of_path(path) else {
        return Some(Code::plain(interpreted(text).filter(|_| !has_ending(path))?, text));
    };
    match Host::of_path(path) {
        None => Some(Code::plain(language, text)),
        Some(Host::Notebook) => python::notebook::code(text),
        Some(host @ (Host::Vue | Host::Svelte)) => Some(typescript::component::code(host, text)),
    }
}

fn has_ending(path: &str) -> bool {
    paths::split(path).1.contains('.')
}

/// The language that a `#!` line names, also through `env` or a launcher such as `npx` or `poetry run`.
fn interpreted(text: &str) -> Option<Language> {
    let words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let mut programs =
        words.filter(|word| !word.starts_with('-') && !word.contains('=')).map(|word| paths::split(word).1);
    let program = programs.find(|program| !["env", "npx", "pipenv", "poetry", "run"].contains(program))?;
    let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let (ending, _) = INTERPRETERS.iter().find(|(_, programs)| programs.split(' ').any(|known| known == program))?;
    Language::of_path(&format!(".{ending}"))
}
