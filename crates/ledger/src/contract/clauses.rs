//! Splitting Markdown into clauses: each paragraph, item of a list, row of a table, quotation and block of code.

use std::collections::BTreeMap;
use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use super::{Clause, Criticality, wording};
use crate::digest;

const HANDLE_DIGITS: usize = 7;
const MAX_NAMES: usize = 32;
const MAX_NAME_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Heading(HeadingLevel),
    Prose,
    Item,
    TableHead,
    Row,
    Code,
}

struct Block {
    shape: Shape,
    span: Range<usize>,
    /// The blocks of one list, or one table, have the same.
    group: usize,
    /// Its text without code.
    prose: String,
    code: Vec<String>,
}

/// The title, and the clauses in order.
pub(super) fn split(text: &str) -> (Option<&str>, Vec<Clause>) {
    let blocks = blocks(text);
    let criticalities = with_context(&blocks, by_wording(&blocks));
    let title = blocks
        .iter()
        .find(|block| matches!(block.shape, Shape::Heading(_)))
        .map(|block| words_of_heading(text, &block.span));
    let mut clauses = Vec::new();
    let mut heading = 0..0;
    let mut handles = BTreeMap::new();
    let mut line = 1;
    let mut counted = 0;
    for (block, criticality) in blocks.iter().zip(criticalities) {
        if let Shape::Heading(_) = block.shape {
            heading = words_of_heading(text, &block.span);
        }
        let Some(criticality) = criticality else { continue };
        let source = text[block.span.clone()].trim_end();
        line += text[counted..block.span.start].matches('\n').count() as u32;
        counted = block.span.start;
        clauses.push(Clause {
            handle: handle(source, block.shape, &mut handles),
            criticality,
            span: (block.span.start, block.span.start + source.len()),
            heading: (heading.start, heading.end),
            line,
            names: block.names(),
            anchors: Vec::new(),
        });
    }
    (title.map(|span| &text[span]).filter(|title| !title.is_empty()), clauses)
}

fn blocks(text: &str) -> Vec<Block> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut blocks = Vec::<Block>::new();
    let mut depth = 0;
    let mut group = 0;
    let mut in_code = false;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        let open = blocks.last_mut().filter(|block| block.span.contains(&span.start));
        match (event, open) {
            (Event::Start(tag), open) => {
                in_code = matches!(tag, Tag::CodeBlock(_));
                group += usize::from(depth == 0);
                depth += 1;
                match (open, shape(&tag)) {
                    (Some(block), Some(_)) => block.prose += ". ",
                    (None, Some(shape)) => {
                        blocks.push(Block { shape, span, group, prose: String::new(), code: Vec::new() })
                    }
                    (Some(block), None) if tag == Tag::TableCell => block.prose += ". ",
                    (_, None) => {}
                }
            }
            (Event::End(_), _) => (depth, in_code) = (depth - 1, false),
            (Event::Text(words) | Event::Html(words), Some(block)) if !in_code => block.prose += &words,
            (Event::Code(code), Some(block)) => {
                block.prose += "_";
                block.code.push(code.into_string());
            }
            (Event::SoftBreak | Event::HardBreak, Some(block)) => block.prose += " ",
            _ => {}
        }
    }
    blocks
}

fn shape(tag: &Tag<'_>) -> Option<Shape> {
    Some(match tag {
        Tag::Heading { level, .. } => Shape::Heading(*level),
        Tag::Paragraph | Tag::BlockQuote(_) | Tag::HtmlBlock => Shape::Prose,
        Tag::Item => Shape::Item,
        Tag::TableHead => Shape::TableHead,
        Tag::TableRow => Shape::Row,
        Tag::CodeBlock(_) => Shape::Code,
        _ => return None,
    })
}

/// A heading is a clause only if it is itself an obligation.
fn by_wording(blocks: &[Block]) -> Vec<Option<Criticality>> {
    // The title of "Payment requirements" says nothing of its parts.
    let has_title = blocks.iter().filter(|block| block.shape == Shape::Heading(HeadingLevel::H1)).count() == 1;
    let mut headings = Vec::<(HeadingLevel, Option<Criticality>)>::new();
    let criticality = |block: &Block| {
        if let Shape::Heading(level) = block.shape {
            headings.retain(|&(above, _)| above < level);
            let own = wording::of_prose(&block.prose, true);
            let is_sentence = own.binds() && block.prose.split_whitespace().count() > 3 && !block.prose.ends_with('?');
            let is_silent = is_sentence || has_title && level == HeadingLevel::H1;
            headings.push((level, wording::of_heading(&block.prose).filter(|_| !is_silent)));
            return is_sentence.then_some(own);
        }
        let section = headings.iter().rev().find_map(|&(_, criticality)| criticality);
        let is_background = section == Some(Criticality::C3);
        let own = match block.shape {
            Shape::Code if !is_background => Criticality::C2,
            _ => wording::of_prose(&block.prose, is_background),
        };
        Some(section.map_or(own, |section| own.min(section)))
    };
    blocks.iter().map(criticality).collect()
}

/// What a lead-in such as "A server MUST:" introduces is as critical as it is. A lead-in, or a table's head, binds
/// with what cannot be read without it.
fn with_context(blocks: &[Block], mut criticalities: Vec<Option<Criticality>>) -> Vec<Option<Criticality>> {
    let mut start = 0_usize;
    for group in blocks.chunk_by(|a, b| a.group == b.group) {
        let members = start..start + group.len();
        let lead_in = start
            .checked_sub(1)
            .filter(|&before| blocks[before].is_lead_in())
            .filter(|_| !matches!(group[0].shape, Shape::Heading(_)));
        let head = (group[0].shape == Shape::TableHead).then_some(start);
        for leader in [head, lead_in].into_iter().flatten() {
            let own = criticalities[leader];
            criticalities[members.clone()].iter_mut().for_each(|member| *member = own.min(*member));
            let strictest = criticalities[members.clone()].iter().copied().min().flatten();
            criticalities[leader] = strictest.filter(|criticality| criticality.binds()).or(own);
        }
        start = members.end;
    }
    criticalities
}

/// Layout and an item's number do not count. A repeated clause is told from the first by its order.
fn handle(source: &str, shape: Shape, taken: &mut BTreeMap<String, usize>) -> String {
    let words: Vec<&str> = source.split_whitespace().skip(usize::from(shape == Shape::Item)).collect();
    let handle = &digest(words.join(" "))[..HANDLE_DIGITS];
    match *taken.entry(handle.into()).and_modify(|count| *count += 1).or_insert(1) {
        1 => handle.into(),
        count => format!("{handle}.{count}"),
    }
}

fn words_of_heading(text: &str, span: &Range<usize>) -> Range<usize> {
    let line = text[span.clone()].lines().next().unwrap_or_default();
    let rest = line.trim_start_matches(['#', ' ', '\t']);
    let start = span.start + line.len() - rest.len();
    start..start + rest.trim_end_matches(['#', ' ', '\t']).len()
}

impl Block {
    fn is_lead_in(&self) -> bool {
        let last = self.prose.trim_end().trim_end_matches('.').rsplit(". ").next().unwrap_or_default();
        let points_on =
            last.ends_with(':') || ["following", "as follows", "below"].iter().any(|word| last.contains(word));
        self.shape == Shape::Prose && points_on
    }

    /// What is set as code, and the words that only code is spelt like.
    fn names(&self) -> Vec<String> {
        let is_code = |word: &&str| {
            let has_hump = word.chars().zip(word.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
            has_hump || word.ends_with("()") || word.trim_matches('_').contains(['_', '/']) || word.contains("::")
        };
        let words = self.prose.split_whitespace().map(|word| word.trim_matches([',', '.', ';', ':', '"', '\'']));
        let mut names = Vec::new();
        for name in self.code.iter().map(String::as_str).chain(words.filter(is_code)) {
            let name = name.split('(').next().unwrap_or_default();
            let is_name =
                name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !name.contains(char::is_whitespace);
            if is_name
                && name.len() <= MAX_NAME_BYTES
                && names.len() < MAX_NAMES
                && !names.iter().any(|known| known == name)
            {
                names.push(name.to_owned());
            }
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::split;

    const SPECIFICATION: &str = r#"---
owner: must not count
---
# Payment requirements

The words "MUST" and "MUST NOT" have their usual meaning.

A total **must
not** be negative. See `Cart.total()` and round_half_up.

Refunds don't have to be instant, and SHOULD NOT take a week.

No refund may exceed its payment.

Don't log card numbers.

The flag is named `must_not`.

A receipt has to show:

1. the total
2. the tax
   - by rate

A currency must be one of the following.

- euro

If the card is declined:

- The order is kept.
- The client MUST be told.

| field | rule |
|---|---|
| id | required |
| memo | free |

```python
pay(must=True)
```

## Amounts must be integers

## Acceptance criteria

- [ ] The suite passes.

### Speed

It takes a second.

## Background

Nobody could ever say why, and we never asked.

Old clients must still work.
"#;

    #[test]
    fn wording_and_headings_decide() {
        let (title, clauses) = split(SPECIFICATION);
        let rows = clauses.iter().map(|clause| {
            let (start, end) = clause.span;
            format!("{} {} {:?} {:?}\n", clause.line, clause.criticality, &SPECIFICATION[start..end], clause.names)
        });
        assert_eq!(title, Some("Payment requirements"));
        expect![[r###"
            6 c3 "The words \"MUST\" and \"MUST NOT\" have their usual meaning." []
            8 c0 "A total **must\nnot** be negative. See `Cart.total()` and round_half_up." ["Cart.total", "round_half_up"]
            11 c2 "Refunds don't have to be instant, and SHOULD NOT take a week." []
            13 c0 "No refund may exceed its payment." []
            15 c0 "Don't log card numbers." []
            17 c3 "The flag is named `must_not`." ["must_not"]
            19 c1 "A receipt has to show:" []
            21 c1 "1. the total" []
            22 c1 "2. the tax\n   - by rate" []
            25 c1 "A currency must be one of the following." []
            27 c1 "- euro" []
            29 c1 "If the card is declined:" []
            31 c3 "- The order is kept." []
            32 c1 "- The client MUST be told." []
            34 c1 "| field | rule |" []
            36 c1 "| id | required |" []
            37 c3 "| memo | free |" []
            39 c2 "```python\npay(must=True)\n```" []
            43 c1 "## Amounts must be integers" []
            47 c0 "- [ ] The suite passes." []
            51 c0 "It takes a second." []
            55 c3 "Nobody could ever say why, and we never asked." []
            57 c1 "Old clients must still work." []
        "###]].assert_eq(&rows.collect::<String>());
    }

    #[test]
    fn a_handle_outlasts_layout_numbering_and_other_clauses() {
        let handles = |text| split(text).1.into_iter().map(|clause| clause.handle).collect::<Vec<_>>();
        let (old, new) =
            (handles("1. It must\n   be fast.\n2. Same\n3. Same\n"), handles("- New\n- It must be fast.\n"));
        assert_eq!((&old[0], format!("{}.2", old[1])), (&new[1], old[2].clone()));
        assert_ne!(old[0], handles("1. It should be fast.\n")[0]);
    }

    #[test]
    fn no_word_of_any_document_falls_between_clauses() {
        let pieces =
            ["\n", "\n\n", "- ", "1. ", "> ", "    ", "\t", "|", "|-|\n", "```", "`", ":", "<p>", "é", " zq ", " zq "];
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..3000 {
            let text: String = (0..rng.usize(..30)).map(|_| *rng.choice(&pieces).unwrap()).collect();
            let (_, clauses) = split(&text);
            let spans = clauses.iter().map(|clause| clause.span);
            let kept: usize = spans.map(|(start, end)| text[start..end].matches("zq").count()).sum();
            let is_heading = |line: &str| line.trim() == "-";
            assert!(kept == text.matches("zq").count() || text.lines().any(is_heading), "{text:?}");
        }
    }
}
