//! A component's text as tags and braces. It is one pass that forgives, and it builds no tree.

use lodemap_model::{Host, Span};

/// A file of Vue or Svelte.
pub(super) struct Markup<'s> {
    /// The component's own scripts and styles, and Vue's custom blocks.
    pub(super) blocks: Vec<Tag<'s>>,
    /// The template.
    pub(super) pieces: Vec<Piece<'s>>,
    /// Where the first thing starts that does not end.
    pub(super) error: Option<u32>,
}

/// Some of the file's text, which knows where it stands.
#[derive(Clone, Copy)]
pub(super) struct Text<'s> {
    pub(super) text: &'s str,
    pub(super) start: u32,
}

pub(super) enum Piece<'s> {
    Open(Tag<'s>),
    Close(&'s str),
    /// What stands in Vue's double braces, or in Svelte's single ones.
    Braces(Text<'s>),
}

pub(super) struct Tag<'s> {
    pub(super) name: Text<'s>,
    pub(super) attributes: Vec<Attribute<'s>>,
    /// No closing tag follows.
    pub(super) is_empty: bool,
    /// What it holds, if that is no markup.
    pub(super) content: Text<'s>,
}

pub(super) struct Attribute<'s> {
    /// Empty for Svelte's `{name}` and `{...rest}`.
    pub(super) name: Text<'s>,
    /// Without its quotes.
    pub(super) value: Option<Text<'s>>,
    /// What stands in each pair of Svelte's braces in the value.
    pub(super) braces: Vec<Text<'s>>,
}

struct Scanner<'s> {
    source: &'s str,
    host: Host,
    at: usize,
    /// Nothing is looked for beyond it.
    end: usize,
    /// False once a brace did not end, since seeking the end of each later one would take quadratic time.
    reads_braces: bool,
    markup: Markup<'s>,
}

const VOID_ELEMENTS: [&str; 14] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"];

impl<'s> Markup<'s> {
    pub(super) fn of(host: Host, source: &'s str) -> Markup<'s> {
        let markup = Markup { blocks: Vec::new(), pieces: Vec::new(), error: None };
        let mut scanner = Scanner { source, host, at: 0, end: source.len(), reads_braces: true, markup };
        if host == Host::Vue {
            scanner.blocks()
        } else {
            scanner.template()
        }
        scanner.markup
    }

    pub(super) fn scripts(&self) -> impl Iterator<Item = &Tag<'s>> + Clone {
        self.blocks.iter().filter(|block| block.name.text == "script")
    }
}

impl<'s> Tag<'s> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.name.text == name)
    }

    pub(super) fn value(&self, name: &str) -> Option<Text<'s>> {
        self.attributes.iter().find(|attribute| attribute.name.text == name)?.value
    }

    pub(super) fn language(&self) -> Option<&'s str> {
        self.value("lang").map(|name| name.text)
    }
}

impl<'s> Text<'s> {
    /// `part` is a slice of this text.
    pub(super) fn part(self, part: &'s str) -> Text<'s> {
        Text { text: part, start: self.start + (part.as_ptr().addr() - self.text.as_ptr().addr()) as u32 }
    }

    pub(super) fn span(self) -> Span {
        Span { start: self.start, end: self.start + self.text.len() as u32 }
    }

    pub(super) fn trim(self) -> Text<'s> {
        self.part(self.text.trim())
    }

    pub(super) fn after(self, prefix: &str) -> Option<Text<'s>> {
        self.text.strip_prefix(prefix).map(|rest| self.part(rest))
    }

    /// What stands before and after each of `words` that is outside all brackets and strings.
    pub(super) fn around(self, words: &[&str]) -> impl Iterator<Item = (Text<'s>, Text<'s>)> {
        outermost(self.text).filter_map(move |at| {
            let (before, rest) = self.text.split_at_checked(at)?;
            let after = words.iter().find_map(|word| rest.strip_prefix(word))?;
            let is_apart = before.ends_with(|c: char| c.is_whitespace() || ")]}".contains(c))
                && !after.starts_with(|c: char| c.is_alphanumeric() || "_$".contains(c));
            (is_apart || !rest.starts_with(char::is_alphabetic)).then(|| (self.part(before), self.part(after)))
        })
    }
}

impl<'s> Scanner<'s> {
    /// The top level of a Vue file.
    fn blocks(&mut self) {
        let mut has_template = false;
        while self.skip_to(&['<']) {
            let Some(mut tag) = self.opening() else { continue };
            let is_html = tag.name.text == "template" && tag.language().is_none_or(|name| name == "html");
            if is_html && !tag.is_empty && !has_template {
                // A half-typed template must not swallow the script below it.
                self.end = self.rest().find("\n<script").map_or(self.end, |length| self.at + length);
                self.template();
                self.end = self.source.len();
                has_template = true;
            } else {
                self.content(&mut tag);
                self.markup.blocks.push(tag);
            }
        }
    }

    fn template(&mut self) {
        let start = self.at;
        // How many tags are open of those that matter here: Vue's `template`, or Svelte's `svelte:head`.
        let mut depth = 0_usize;
        let counted = if self.host == Host::Vue { "template" } else { "svelte:head" };
        while self.skip_to(&['<', '{']) {
            if self.rest().starts_with('{') {
                let braces = self.braces();
                self.markup.pieces.extend(braces.map(Piece::Braces));
            } else if self.eat("</") {
                let name = self.take_while(is_in_tag_name).text;
                if name == counted && depth == 0 && self.host == Host::Vue {
                    return;
                }
                depth = depth.saturating_sub(usize::from(name == counted));
                self.markup.pieces.push(Piece::Close(name));
            } else if let Some(mut tag) = self.opening() {
                depth += usize::from(tag.name.text == counted && !tag.is_empty);
                if matches!(tag.name.text, "script" | "style") {
                    self.content(&mut tag);
                    self.markup.blocks.extend((self.host == Host::Svelte && depth == 0).then_some(tag));
                } else {
                    self.markup.pieces.push(Piece::Open(tag));
                }
            }
        }
        if self.host == Host::Vue {
            self.fail(start);
        }
    }

    /// Reads on from a `<`. `None` if it starts a comment or is only text.
    fn opening(&mut self) -> Option<Tag<'s>> {
        let start = self.at;
        if self.eat("<!--") {
            self.take_until("-->");
            return None;
        }
        self.at += 1;
        if !self.rest().starts_with(char::is_alphabetic) {
            return None;
        }
        let name = self.take_while(is_in_tag_name);
        let mut attributes = Vec::new();
        let is_empty = loop {
            self.take_while(char::is_whitespace);
            if self.eat("/>") {
                break true;
            } else if self.eat(">") {
                break VOID_ELEMENTS.contains(&name.text);
            } else if self.rest().is_empty() || self.rest().starts_with('<') {
                self.fail(start);
                break true;
            } else if self.host == Host::Svelte && self.eat("//") {
                self.take_until("\n");
            } else if self.host == Host::Svelte && self.eat("/*") {
                self.take_until("*/");
            } else if !self.eat("/") {
                attributes.push(self.attribute(name.text != "script"));
            }
        };
        Some(Tag { name, attributes, is_empty, content: self.since(self.at) })
    }

    fn attribute(&mut self, may_have_braces: bool) -> Attribute<'s> {
        let has_braces = may_have_braces && self.host == Host::Svelte;
        let name = self.take_while(|c| !(c.is_whitespace() || "=<>/".contains(c) || has_braces && c == '{'));
        let mut attribute = Attribute { name, value: None, braces: Vec::new() };
        self.take_while(char::is_whitespace);
        if name.text.is_empty() && self.rest().starts_with('{') {
            attribute.braces.extend(self.braces());
        } else if self.eat("=") {
            self.take_while(char::is_whitespace);
            let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote));
            let start = self.at;
            loop {
                let ends = |c: char| quote.map_or(c.is_whitespace() || c == '>', |quote| quote.starts_with(c));
                self.take_while(|c| !(ends(c) || has_braces && c == '{'));
                if !self.rest().starts_with('{') {
                    break;
                }
                attribute.braces.extend(self.braces());
                if quote.is_none() && self.rest().starts_with("/>") {
                    break;
                }
            }
            attribute.value = Some(self.since(start));
            if quote.is_some_and(|quote| !self.eat(quote)) {
                self.fail(start);
            }
        }
        attribute
    }

    /// Reads on from a `{`.
    fn braces(&mut self) -> Option<Text<'s>> {
        let mark = if self.host == Host::Vue { "{{" } else { "{" };
        if !(self.reads_braces && self.eat(mark)) {
            self.at += 1;
            return None;
        }
        let rest = self.rest();
        let is_closing = rest.strip_prefix('/').is_some_and(|name| name.starts_with(char::is_alphabetic));
        let length = match self.host {
            Host::Vue => rest.find("}}"),
            _ if is_closing => rest.find('}'),
            _ => outermost(rest).find(|&at| rest.as_bytes()[at] == b'}'),
        };
        let Some(length) = length else {
            self.fail(self.at);
            self.reads_braces = false;
            return None;
        };
        let inner = Text { text: &rest[..length], start: self.at as u32 };
        self.at += length + mark.len();
        Some(inner)
    }

    fn content(&mut self, tag: &mut Tag<'s>) {
        if !tag.is_empty {
            tag.content = self.take_until(&format!("</{}", tag.name.text));
        }
    }

    fn rest(&self) -> &'s str {
        self.source.get(self.at..self.end).unwrap_or_default()
    }

    fn since(&self, start: usize) -> Text<'s> {
        Text { text: self.source.get(start..self.at).unwrap_or_default(), start: start as u32 }
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    fn skip_to(&mut self, marks: &[char]) -> bool {
        self.take_while(|c| !marks.contains(&c));
        !self.rest().is_empty()
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> Text<'s> {
        let start = self.at;
        self.at += self.rest().find(|c| !is_wanted(c)).unwrap_or(self.rest().len());
        self.since(start)
    }

    /// Moves past `mark`, and returns what stood before it.
    fn take_until(&mut self, mark: &str) -> Text<'s> {
        let start = self.at;
        self.at += self.rest().find(mark).unwrap_or(self.rest().len());
        let taken = self.since(start);
        if !self.eat(mark) {
            self.fail(start);
        }
        taken
    }

    fn fail(&mut self, at: usize) {
        self.markup.error.get_or_insert(at as u32);
    }
}

fn is_in_tag_name(c: char) -> bool {
    c.is_alphanumeric() || "-_.:$".contains(c)
}

/// The bytes of some JavaScript that are outside its brackets, strings, comments and regular expressions.
///
/// A bracket that opens there counts as outside, and so does one that closes nothing.
fn outermost(code: &str) -> impl Iterator<Item = usize> {
    let bytes = code.as_bytes();
    // The brackets that are open, and a backquote for the text of a template string.
    let mut open = Vec::new();
    let mut last = b'(';
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let at = next;
            let byte = *bytes.get(at)?;
            next += 1;
            let is_outside = open.is_empty();
            let following = bytes.get(next).copied();
            match byte {
                b'\\' => next += 1,
                b'`' if open.last() == Some(&b'`') => _ = open.pop(),
                b'$' if open.last() == Some(&b'`') && following == Some(b'{') => {
                    open.push(b'{');
                    next += 1;
                }
                _ if open.last() == Some(&b'`') => {}
                b'/' if following == Some(b'*') => {
                    next = code[next..].find("*/").map_or(code.len(), |length| next + length + 2);
                }
                b'/' if following == Some(b'/') => next = after_closing(bytes, next, b'\n'),
                b'/' if b"(,=:[!&|?{;".contains(&last) => next = after_closing(bytes, next, byte),
                b'"' | b'\'' => next = after_closing(bytes, next, byte),
                b'(' | b'[' | b'{' | b'`' => open.push(byte),
                b')' | b']' | b'}' => _ = open.pop(),
                _ => {}
            }
            last = if byte.is_ascii_whitespace() { last } else { byte };
            if is_outside {
                return Some(at);
            }
        }
    })
}

/// Past the next `mark` that is not escaped, or past the end of the line.
fn after_closing(bytes: &[u8], mut at: usize, mark: u8) -> usize {
    let mut in_class = false;
    while let Some(&byte) = bytes.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        in_class = mark == b'/' && (byte == b'[' || in_class && byte != b']');
        if byte == mark && !in_class || byte == b'\n' {
            break;
        }
    }
    at
}
