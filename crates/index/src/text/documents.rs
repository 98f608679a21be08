//! Which files are in the text index, and which text belongs to which symbol.

use std::sync::LazyLock;

use lodemap_model::{Host, Language, Outline, Span};
use rustc_hash::FxHashMap;

/// Larger files of these kinds are mostly generated, and would only dilute the ranking.
const MAX_PROSE_BYTES: usize = 512 << 10;
const MAX_CONFIGURATION_BYTES: usize = 64 << 10;

const SOURCE: &str = "astro bash bat c cc cjs clj cmake cpp cs css cts cu cxx dart el erl ex exs f f90 fish gql go \
    graphql groovy h hh hpp hs htm html j2 java jinja jinja2 jl js jsx kt kts l less lua m mjs ml mm mts nim nix php pl pm \
    proto ps1 pxd pxi pyx r rb sass scala scm scss sh sol sql swift tcl tf ts tsx v y zig zsh";
const NO_PROGRAM: &str =
    "bash bat cmake css fish gql graphql htm html j2 jinja jinja2 less nix proto ps1 sass scm scss sh sql tf zsh";
const PROSE: &str = "adoc markdown md mdx org rst tex txt authors changelog changes contributing news readme";
const CONFIGURATION: &str = "bazel bzl cfg conf gradle hcl in ini json json5 jsonc mk properties toml xml yaml yml \
    containerfile dockerfile gemfile jenkinsfile justfile makefile pipfile procfile rakefile";

static KINDS: LazyLock<FxHashMap<&str, TextKind>> = LazyLock::new(|| {
    let kinds = [(SOURCE, TextKind::Source), (PROSE, TextKind::Prose), (CONFIGURATION, TextKind::Configuration)];
    kinds.into_iter().flat_map(|(endings, kind)| endings.split(' ').map(move |ending| (ending, kind))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    /// Code, in any language.
    Source,
    Prose,
    Configuration,
}

/// By the file's ending or, if it has none, its name. `None` for data, translations, lock files and the unknown.
pub fn text_kind(path: &str) -> Option<TextKind> {
    if Language::of_path(path).is_some() {
        return Some(TextKind::Source);
    }
    let name = path.rsplit('/').next()?.to_ascii_lowercase();
    if name.contains("-lock.") || name.contains(".min.") {
        return None;
    }
    KINDS.get(name.rsplit('.').next()?).copied()
}

/// Whether the file is a program in a language that is not parsed. Markup, styles and shell scripts are none.
pub fn is_unparsed(path: &str) -> bool {
    let ending = path.rsplit('.').next().unwrap_or(path);
    text_kind(path) == Some(TextKind::Source)
        && Language::of_path(path).is_none()
        && !NO_PROGRAM.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
}

pub(super) fn is_indexed(path: &str, text: &str, outline: &Outline) -> bool {
    outline.language.is_some()
        || match text_kind(path) {
            Some(TextKind::Source | TextKind::Prose) => text.len() <= MAX_PROSE_BYTES,
            Some(TextKind::Configuration) => text.len() <= MAX_CONFIGURATION_BYTES,
            None => text.starts_with("#!") && text.len() <= MAX_PROSE_BYTES,
        }
}

/// The parts of a text that have words. A notebook holds each picture that it drew on one long line.
pub(super) fn without_pictures<'t>(path: &str, text: &'t str) -> impl Iterator<Item = &'t str> {
    let is_notebook = Host::of_path(path) == Some(Host::Notebook);
    let is_picture = |line: &str| line.trim_start().starts_with("\"image/");
    let lines = is_notebook.then(|| text.lines().filter(move |line| !is_picture(line)));
    lines.into_iter().flatten().chain((!is_notebook).then_some(text))
}

/// The spans of each symbol's body, as pairs of its index and a span, sorted.
pub(super) fn bodies(outline: &Outline) -> Vec<(usize, Span)> {
    let symbols = || outline.written().iter().enumerate();
    let inner = symbols().skip(1).map(|(_, symbol)| (symbol.parent as usize, symbol.extent));
    let mut holes: Vec<_> = symbols().map(|(at, symbol)| (at, symbol.doc)).chain(inner).collect();
    holes.sort_unstable_by_key(|(owner, hole)| (*owner, hole.start));
    let mut holes = holes.into_iter().filter(|(_, hole)| !hole.is_empty()).peekable();

    let mut bodies = Vec::new();
    for (at, symbol) in symbols() {
        let Span { mut start, end } = symbol.extent;
        while let Some((_, hole)) = holes.next_if(|(owner, _)| *owner == at) {
            bodies.push((at, Span { start, end: hole.start.min(end) }));
            start = start.max(hole.end);
        }
        bodies.push((at, Span { start, end }));
    }
    bodies
}
