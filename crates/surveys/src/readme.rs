//! What a README says that its project is.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Fewer are a title, a caption or a row of links.
const MIN_WORDS: usize = 5;
/// How the blocks of HTML start that a reader is not shown.
const HIDDEN: [&str; 3] = ["<!--", "<style", "<script"];

/// Its first passage of prose, without markup. Other formats than Markdown have paragraphs that read the same.
pub(crate) fn first_prose(readme: &str) -> Option<String> {
    let mut passage = Passage::default();
    let mut skipped_depth = 0;
    for event in Parser::new_ext(readme, Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
        match event {
            Event::Start(tag) if !holds_prose(tag.to_end()) => skipped_depth += 1,
            Event::End(tag) if !holds_prose(tag) => skipped_depth -= 1,
            _ if skipped_depth > 0 => {}
            Event::Start(Tag::Link { .. }) => passage.in_link = true,
            Event::End(TagEnd::Link) => passage.in_link = false,
            Event::Text(text) | Event::Code(text) => passage.add(&text),
            Event::Html(html)
                if passage.is_hidden || HIDDEN.iter().any(|start| html.trim_start().starts_with(start)) =>
            {
                passage.is_hidden = true
            }
            Event::Html(html) | Event::InlineHtml(html) => passage.add_html(&html),
            Event::SoftBreak | Event::HardBreak => passage.add(" "),
            Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) => {
                if let Some(prose) = std::mem::take(&mut passage).into_prose() {
                    return Some(prose);
                }
            }
            _ => {}
        }
    }
    None
}

fn holds_prose(tag: TagEnd) -> bool {
    use TagEnd::{CodeBlock, Heading, Image, List, MetadataBlock, Table};
    !matches!(tag, Heading(_) | Image | List(_) | Table | CodeBlock | MetadataBlock(_))
}

#[derive(Default)]
struct Passage {
    text: String,
    words_in_links: usize,
    /// What has come of a tag of HTML, which may run over several lines.
    open_tag: Option<String>,
    in_link: bool,
    is_hidden: bool,
}

impl Passage {
    fn add(&mut self, text: &str) {
        self.text.push_str(text);
        self.words_in_links += if self.in_link { words(text) } else { 0 };
    }

    fn add_html(&mut self, html: &str) {
        for piece in html.split_inclusive(['<', '>']) {
            match (&mut self.open_tag, piece.strip_suffix('<')) {
                (Some(tag), _) => tag.push_str(piece),
                (None, before) => {
                    self.add(&without_entities(before.unwrap_or(piece)));
                    self.open_tag = before.map(|_| String::new());
                }
            }
            if let Some(tag) = self.open_tag.take_if(|tag| tag.ends_with('>')) {
                self.in_link = tag.starts_with("a ") || self.in_link && tag != "/a>";
                self.add(if tag.starts_with("br") { " " } else { "" });
            }
        }
    }

    fn into_prose(self) -> Option<String> {
        let text = self.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let all = words(&text);
        (text.starts_with(char::is_alphabetic) && all >= MIN_WORDS && self.words_in_links * 2 < all).then_some(text)
    }
}

fn without_entities(html: &str) -> String {
    let decoded = |word: &str| -> String {
        Parser::new(word)
            .filter_map(|event| if let Event::Text(text) = event { Some(text.to_string()) } else { None })
            .collect()
    };
    html.split(' ')
        .map(|word| if word.contains('&') { decoded(word) } else { word.to_owned() })
        .collect::<Vec<_>>()
        .join(" ")
}

fn words(text: &str) -> usize {
    text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count()
}

#[cfg(test)]
mod tests {
    use super::first_prose;

    #[test]
    fn it_passes_over_titles_badges_and_links() {
        let starts = [
            "Shop [![Build status of the main branch](a.svg)](b)\n====\n\nA small shop that sells\n*good* [books](c).\n",
            "# Shop\n\n> A small shop that sells good books.\n\nIt has many other things too.\n",
            "<p align=\"center\">\n<img\n src=\"a b c d e\">\n</p>\n\n<h3>A small shop that sells good books.</h3>\n",
            "* [Read this in another language here](a)\n\n<em>A small shop</em> that sells good books.\n",
            "<a href=\"a\">Install it</a> · <a href=\"b\">Try the demo</a>\n\nA small shop that sells good books.\n",
            "<!-- Run a > b before you edit this -->\n\n<p>A small&nbsp;shop that sells<br>good books.</p>\n",
            "Shop\n====\n\n.. image:: a.svg\n   :alt: the state of the build\n\nA small shop that sells good books.\n",
        ];
        for readme in starts {
            assert_eq!(first_prose(readme).as_deref(), Some("A small shop that sells good books."), "{readme}");
        }
        assert_eq!(first_prose("See README.rst\n"), None);
    }
}
