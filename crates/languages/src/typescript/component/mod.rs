//! Components of Vue and Svelte.
//!
//! The grammar is shown the file with all but its scripts blanked, and then each expression of the template by itself, so
//! every node is at its true place. One symbol stands for the component. It holds the script's symbols, owns the code
//! outside them, and is the module's default export.

mod markup;
mod options;
mod stores;
mod svelte;
mod template;
mod vue;

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Role, ScopeId};
use lodemap_model::{Flags, Host, Language, Name, Span, SymbolKind, Via};

use super::modules::DEFAULT;
use super::{PROPERTY, Reader, tokens};
use crate::toolkit::code::Code;
use crate::toolkit::declarations::Class;
use crate::toolkit::parser::Parser;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;
use markup::{Markup, Tag};
use template::Template;

/// The component whose file is being read.
#[derive(Clone, Copy)]
pub(super) struct Component {
    host: Host,
    /// Its members are what `this` has.
    pub(super) class: Class,
    /// It may have members that are not written in it, as from a mixin.
    is_open: bool,
}

pub(crate) fn code(host: Host, text: &str) -> Code<'_> {
    let markup = Markup::of(host, text);
    let mut masked = String::with_capacity(text.len());
    for script in markup.scripts().filter(|script| dialect(script).is_some()) {
        masked.extend(std::iter::repeat_n(' ', (script.content.start as usize).saturating_sub(masked.len())));
        masked.push_str(script.content.text);
        // It ends a last statement or comment that has no line break of its own.
        masked.extend((masked.len() < text.len()).then_some('\n'));
    }
    masked.extend(std::iter::repeat_n(' ', text.len().saturating_sub(masked.len())));
    let is_used = |language| markup.scripts().any(|script| dialect(script) == Some(language));
    let language = [Language::Tsx, Language::TypeScript].into_iter().find(|&language| is_used(language));
    Code { masked: Some(masked), error: markup.error, ..Code::plain(language.unwrap_or(Language::JavaScript), text) }
}

/// `None` for a language that is not read.
fn dialect(script: &Tag<'_>) -> Option<Language> {
    match script.language() {
        None if script.value("type").is_some_and(|kind| kind.text.contains("typescript")) => Some(Language::TypeScript),
        None | Some("js" | "jsx" | "javascript" | "babel") => Some(Language::JavaScript),
        Some("ts" | "typescript") => Some(Language::TypeScript),
        Some("tsx") => Some(Language::Tsx),
        Some(_) => None,
    }
}

/// What the component at a path is called: `UserCard` for `user-card.vue` and for `user-card/index.vue`.
pub(super) fn name_of(path: &str) -> String {
    let own = without_mode(paths::stem(path));
    let folder = paths::split(paths::split(path).0).1;
    let mut names = [own, folder].into_iter().map(pascal_case);
    names.find(|name| !name.is_empty() && name != "Index").unwrap_or_else(|| "Index".to_owned())
}

/// A file's stem without what tells Nuxt where the component is rendered.
pub(super) fn without_mode(stem: &str) -> &str {
    [".client", ".server", ".global"].iter().find_map(|mode| stem.strip_suffix(mode)).unwrap_or(stem)
}

/// Whether a framework or a tool finds the component by its path: a page, a layout or a story.
fn is_found_by_path(path: &str) -> bool {
    let name = paths::split(path).1;
    let mut folders = paths::folders(path).map(|folder| paths::split(folder).1);
    let place = folders.find(|folder| ["components", "layouts", "pages"].contains(folder));
    name.starts_with('+')
        || ["app.vue", "error.vue"].contains(&name)
        || [".story.", ".stories."].iter().any(|mark| name.contains(mark))
        || place.is_some_and(|folder| folder != "components")
}

pub(super) fn pascal_case(name: &str) -> String {
    let mut cased = String::new();
    for mut word in name.split(|c: char| !c.is_alphanumeric()).map(str::chars) {
        cased.extend(word.next().into_iter().flat_map(char::to_uppercase).chain(word));
    }
    cased
}

fn camel_case(name: &str) -> String {
    let (first, rest) = name.split_once('-').unwrap_or((name, ""));
    format!("{first}{}", pascal_case(rest))
}

impl Reader<'_> {
    pub(super) fn component(&mut self, host: Host, path: &str, root: Node<'_>, parser: &mut Parser<'_>) -> Tokens {
        let markup = Markup::of(host, root.source());
        let class = self.declare_component(path, root.source());
        self.component = Some(Component { host, class, is_open: false });
        for script in markup.scripts() {
            self.script_attributes(script);
        }
        if host == Host::Svelte {
            self.declare_reactive(root);
        }
        self.module_body(root);

        let outer = self.facts.enter(class.def);
        let mut template = Template::new(self, parser, class);
        match host {
            Host::Vue => template.vue(&markup, root),
            _ => template.svelte(&markup),
        }
        self.facts.at = outer;
        self.facts.adopt_top_level(class.def);
        let is_unread = |block: &&Tag<'_>| match block.name.text {
            "script" => dialect(block).is_none(),
            name => name == "template" && !block.is_empty,
        };
        parser.unread = markup.blocks.iter().find(is_unread).map(|block| block.name.start);
        tokens_of(root, &markup)
    }

    fn declare_component(&mut self, path: &str, source: &str) -> Class {
        let name = name_of(path);
        let def = self.facts.def(DefKind::Class, Name::of(&name), Span::default());
        // Its framework gives it a constructor and members.
        self.facts.modify(def, Modifiers::UNCOUNTED | Modifiers::OPEN | Modifiers::ALTERED | Modifiers::EXTENDS);
        let symbol = self.facts.symbol_at(def, SymbolKind::Component, Span::default(), Span::from(0..source.len()));
        symbol.flags |= Flags::PUBLIC | Flags::ENTRY_POINT.when(is_found_by_path(path));
        symbol.signature = Span::default();
        symbol.title = Some(name);
        let value = self.facts.expr(Expr::Def(def));
        self.bind_export(DEFAULT, [value; 2]);
        self.facts.class(def)
    }

    fn script_attributes(&mut self, script: &Tag<'_>) {
        if let Some(source) = script.value("src") {
            let module = self.module_named(source.text, source.start);
            let options = self.facts.member(module, DEFAULT, PROPERTY);
            self.facts.site_at(Role::Implicit(Via::Value), options, source.start);
            self.mix_in(options);
        }
        let Some(list) = script.value("generic").or(script.value("generics")) else { return };
        for parameter in list.around(&[","]).map(|(_, after)| after).chain([list]) {
            let mut words = parameter.text.split(|c: char| !c.is_alphanumeric() && c != '_');
            if let Some(name) = words.find(|word| !matches!(*word, "" | "const")) {
                self.types.set(Name::of(name), ExprId::ABSENT);
            }
        }
    }

    /// Binds a name to a variable that is no symbol.
    fn bind_hidden(&mut self, scope: ScopeId, name: Name, at: Span) -> DefId {
        let def = self.facts.def(DefKind::Variable, name, at);
        self.facts.bind_def(scope, Namespace::Value, def);
        def
    }
}

/// Each line outside the scripts is one token, so any edit of it counts but that of its indentation.
fn tokens_of(root: Node<'_>, markup: &Markup<'_>) -> Tokens {
    let source = root.source();
    let is_indented = |block: &Tag<'_>| match block.name.text {
        "script" => dialect(block).is_none(),
        "style" => matches!(block.language(), Some("sass" | "styl" | "stylus")),
        _ => true,
    };
    let counts_indentation =
        markup.blocks.iter().any(is_indented) || ["<pre", "<textarea", "v-pre"].iter().any(|tag| source.contains(tag));
    let mut tokens = Tokens::default();
    let mut statements = root.tokens().peekable();
    let scripts = markup.scripts().filter(|script| dialect(script).is_some()).map(|script| script.content.span());
    let mut start = 0;
    for script in scripts.chain([Span::from(source.len()..source.len())]) {
        for line in (Span { start, end: script.start }).of(source).split_inclusive('\n') {
            let code = if counts_indentation { line.trim_end() } else { line.trim() };
            if !code.is_empty() {
                tokens.spelt(Span { start, end: start + line.len() as u32 }, code);
            }
            start += line.len() as u32;
        }
        while let Some(statement) = statements.next_if(|node| node.span().start <= script.end) {
            tokens::add(statement, &mut tokens);
            start = statement.span().end;
        }
        // A half-typed statement may run on into the next script.
        start = start.max(script.end);
    }
    tokens
}
