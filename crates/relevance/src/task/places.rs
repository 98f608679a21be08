//! Finds the files and lines that a task points at: paths, links to source, and the frames of traces.

use super::Zone;
use super::frames::{Order, frame, starts_trace};

/// A place as the task spells it, perhaps on another machine and in another release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    /// With `/` between its parts.
    pub path: String,
    pub line: Option<u32>,
    pub function: Option<String>,
    /// For a frame: the number of the trace that it is in. A trace's frames are listed from the innermost.
    pub trace: Option<u32>,
}

/// A place in a line, with the text around its path and line number.
pub(super) struct Spelt<'l> {
    pub place: Place,
    pub before: &'l str,
    pub after: &'l str,
}

pub(super) fn find(lines: &[(Zone, &str)]) -> Vec<Place> {
    let mut places: Vec<Place> = Vec::new();
    let mut trace = 0;
    let mut trace_start = 0;
    let mut previous = "";
    for &(_, line) in lines {
        if starts_trace(line, previous) {
            (trace, trace_start) = (trace + 1, places.len());
        }
        match frame(line, previous) {
            Some((place, order)) => {
                let at = if order == Order::InnermostFirst { places.len() } else { trace_start };
                places.insert(at, Place { trace: Some(trace), ..place });
            }
            None => places.extend(paths(line).map(|spelt| spelt.place)),
        }
        previous = line;
    }
    places
}

pub(super) fn is_frame(line: &str) -> bool {
    frame(line.trim(), "").is_some()
}

/// The line without its web addresses, absolute paths and ticket numbers, whose words are about something else.
/// The address of a page of the application itself keeps its path.
pub(super) fn without_addresses(line: &str) -> String {
    let is_ticket = |word: &str| word.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let is_address = |word: &str| word.contains("://") || word.matches(['/', '\\']).count() > 4 || is_ticket(word);
    let words = line.split_inclusive(is_separator);
    words.map(|word| if is_address(word) { local_path(word).unwrap_or(" ") } else { word }).collect()
}

/// What follows the host in an address such as `http://localhost:3000/settings`.
fn local_path(address: &str) -> Option<&str> {
    let (_, rest) = address.split_once("://")?;
    let is_local = ["localhost", "127.0.0.1", "0.0.0.0"].iter().any(|host| rest.starts_with(host));
    Some(&rest[rest.find('/')?..]).filter(|_| is_local)
}

/// The words that start as a URL does, each after its method if that is the word before it.
pub(super) fn urls(line: &str) -> Vec<String> {
    let words: Vec<_> = line.split(is_separator).filter(|word| !word.is_empty()).collect();
    let url = |(at, word): (usize, &&str)| {
        let word = word.trim_end_matches(['.', ':', '?', '!']);
        let method = at
            .checked_sub(1)
            .map(|before| words[before])
            .filter(|before| before.bytes().all(|byte| byte.is_ascii_uppercase()));
        let spellings = method.map(|method| format!("{method} {word}")).into_iter().chain([word.to_owned()]);
        { spellings }.find(|typed| word.len() > 1 && lodemap_wiring::Address::typed(typed).is_some())
    };
    words.iter().enumerate().filter_map(url).collect()
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "\"'`()[]<>,;|*“”‘’\u{200b}".contains(c)
}

/// Each word that ends in a file's ending, with the line and function that follow it.
pub(super) fn paths(line: &str) -> impl Iterator<Item = Spelt<'_>> {
    let mut next = 0;
    line.split_inclusive(is_separator).filter_map(move |word| {
        let start = next;
        next += word.len();
        let length = path_length(word.trim_end_matches(is_separator))?;
        let (number, rest) = line_number(&line[start + length..]);
        let function = rest.trim_start_matches([',', ':', ' ']).strip_prefix("in ").and_then(function_name);
        let path = word[..length].replace('\\', "/");
        Some(Spelt { place: Place { path, line: number, function, trace: None }, before: &line[..start], after: rest })
    })
}

/// How much of the word is a path whose last part has an ending.
fn path_length(word: &str) -> Option<usize> {
    let name_start = word.rfind(['/', '\\']).map_or(0, |slash| slash + 1);
    let name = word[name_start..].split([':', '#', '?']).next()?.trim_end_matches(['.', '!']);
    let (stem, ending) = name.rsplit_once('.')?;
    let is_ending = (1..=5).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_ending && !stem.is_empty()).then_some(name_start + name.len())
}

/// Reads `:12`, `#L12`, `(12)` or `", line 12`, and returns what follows.
fn line_number(text: &str) -> (Option<u32>, &str) {
    let text = text.trim_start_matches(['"', '`']);
    let marked = [":line ", ":", "#L", "(", ", line ", " line "].iter().find_map(|mark| text.strip_prefix(mark));
    let Some(marked) = marked else { return (None, text) };
    let rest = marked.trim_start_matches(|c: char| c.is_ascii_digit());
    (marked[..marked.len() - rest.len()].parse().ok(), rest)
}

/// Reads `run`, `Server.run(self)` or `<module>`, but not the start of a sentence.
fn function_name(text: &str) -> Option<String> {
    let path = text.split('(').next()?.trim();
    let name = path.rsplit('.').next()?;
    (!name.is_empty() && !path.contains(' ')).then(|| name.to_owned())
}
