//! Which files are in the text index, and which text belongs to which symbol.

use std::sync::LazyLock;

use lodemap_model::{Host, Language, Outline, Span};
use rustc_hash::FxHashMap;

/// Larger files of these kinds are mostly generated, and would only dilute the ranking.
const MAX_PROSE_BYTES: usize = 512 << 10;
const MAX_CONFIGURATION_BYTES: usize = 64 << 10;

const PROGRAM: &str = "astro c cc cjs clj cpp cs cts cu cxx dart el erl ex exs f f90 go groovy h hh hpp hs java jl js \
    jsx kt kts l lua m mjs ml mm mts nim php pl pm pxd pxi pyx r rb scala sol swift tcl ts tsx v y zig";
const TEMPLATE: &str = "cshtml ejs erb ftlh gohtml gotmpl haml handlebars hbs heex htm html j2 jinja jinja2 jsp liquid \
    mjml mustache njk pug razor slim templ tera tmpl tpl twig vm";
const STYLE: &str = "css less pcss sass scss styl";
const SCHEMA: &str = "gql graphql prisma proto sql";
const SCRIPT: &str = "bash bat cmake elv fish nix nu ps1 psm1 scm sh tf xsh zsh";
const PROSE: &str = "adoc markdown md mdx org rst tex txt authors changelog changes contributing news readme";
const CONFIGURATION: &str = "bazel bzl cfg conf gradle hcl in ini json json5 jsonc kdl mk properties ron service toml \
    xml yaml yml caddyfile containerfile dockerfile gemfile jenkinsfile justfile makefile pipfile procfile rakefile";

static FORMATS: LazyLock<FxHashMap<&str, Format>> = LazyLock::new(|| {
    let formats = [
        (PROGRAM, Format::Program),
        (TEMPLATE, Format::Template),
        (STYLE, Format::Style),
        (SCHEMA, Format::Schema),
        (SCRIPT, Format::Script),
        (PROSE, Format::Prose),
        (CONFIGURATION, Format::Configuration),
    ];
    formats.into_iter().flat_map(|(endings, format)| endings.split(' ').map(move |ending| (ending, format))).collect()
});

/// What a file is written in, more finely than [`TextKind`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Program,
    Template,
    Style,
    /// SQL, and the languages that describe data or an interface.
    Schema,
    /// For a shell or a build tool.
    Script,
    Prose,
    Configuration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    /// Code, in any language.
    Source,
    Prose,
    Configuration,
}

/// By the file's ending or, if it has none, its name. `None` for data, translations, lock files and the unknown.
pub fn format_of(path: &str) -> Option<Format> {
    if Language::of_path(path).is_some_and(|language| !language.is_glue()) {
        return Some(Format::Program);
    }
    let name = path.rsplit('/').next()?.to_ascii_lowercase();
    if name.contains("-lock.") || name.contains(".min.") {
        return None;
    }
    let is_dockerfile = name.starts_with("dockerfile.");
    FORMATS.get(name.rsplit('.').next()?).copied().or(is_dockerfile.then_some(Format::Configuration))
}

pub fn text_kind(path: &str) -> Option<TextKind> {
    format_of(path).map(|format| match format {
        Format::Program | Format::Template | Format::Style | Format::Schema | Format::Script => TextKind::Source,
        Format::Prose => TextKind::Prose,
        Format::Configuration => TextKind::Configuration,
    })
}

/// Whether the file is a program in a language that is not parsed. Markup, styles and shell scripts are none.
pub fn is_unparsed(path: &str) -> bool {
    format_of(path) == Some(Format::Program) && Language::of_path(path).is_none()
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
