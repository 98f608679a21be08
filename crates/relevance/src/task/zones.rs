//! Sorts a task's lines by what they are, and drops what an issue form put there.

use super::places;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Zone {
    /// The first line or, if the task opens with a trace, the message.
    Title,
    Prose,
    /// A program, a command or its output.
    Code,
    /// A frame of a trace, or the source that it quotes.
    Trace,
}

/// The text without HTML comments, in which issue forms keep their instructions.
pub(super) fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once("<!--")
        && let Some((_, after)) = rest.split_once("-->")
    {
        kept.push_str(before);
        text = after;
    }
    kept + text
}

pub(super) fn split(text: &str) -> Vec<(Zone, &str)> {
    let mut lines: Vec<(Zone, &str)> = Vec::new();
    let mut fenced = false;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let trimmed = line.trim();
        if is_fence(trimmed) {
            fenced = !fenced;
            continue;
        }
        let previous = lines.last().map(|&(zone, _)| zone);
        let quotes_source = previous == Some(Zone::Trace) && (line.starts_with([' ', '\t']) || line.starts_with("--"));
        let zone = match previous {
            _ if places::is_frame(line) || quotes_source || trimmed.starts_with("Traceback (") => Zone::Trace,
            None if !fenced => Zone::Prose,
            _ if states_version(trimmed) || !fenced && is_form(trimmed) => continue,
            _ if fenced || looks_like_code(line) => Zone::Code,
            _ => Zone::Prose,
        };
        lines.push((zone, trimmed));
    }
    if let Some((zone, _)) = lines.iter_mut().find(|(zone, _)| *zone == Zone::Prose) {
        *zone = Zone::Title;
    }
    lines
}

fn is_fence(line: &str) -> bool {
    (line.starts_with("```") && line.matches("```").count() == 1) || line == "~~~"
}

/// A heading or a checkbox. One that holds code was typed by the author.
fn is_form(line: &str) -> bool {
    let heading = line.starts_with("##") || line.starts_with("**") && line.trim_end_matches(':').ends_with("**");
    let ticked = ["- [x]", "- [X]"].iter().any(|start| line.starts_with(start));
    (heading || ticked) && !line.contains('`')
}

/// A line of an environment report, such as `numpy: 1.22.3` or `- Python version: 3.8`.
fn states_version(line: &str) -> bool {
    let Some((name, value)) = line.split_once(": ").or_else(|| line.split_once("==")) else { return false };
    let value = value.trim().trim_start_matches('v');
    let mut parts = value.split('.');
    let numbered = parts.next().is_some_and(|major| major.parse::<u32>().is_ok()) && parts.next().is_some();
    (numbered || value == "None") && name.split_whitespace().count() <= 4 && !name.contains('(')
}

/// For trackers and people that do not fence their code.
fn looks_like_code(line: &str) -> bool {
    const OPENERS: [&str; 17] = [
        ">>>",
        "... ",
        "$ ",
        "@",
        "#[",
        "#include",
        "def ",
        "class ",
        "import ",
        "fn ",
        "func ",
        "function ",
        "pub ",
        "public ",
        "let ",
        "const ",
        "return ",
    ];
    let trimmed = line.trim();
    let words = trimmed.split_whitespace();
    let plain = |word: &&str| word.trim_end_matches(['.', ',', ':']).chars().all(char::is_alphabetic);
    let plain = words.clone().filter(plain).count();
    let all = words.count();
    let has_syntax = trimmed.contains(['=', '(', '{', '[', ';']) && !trimmed.contains("://");
    let imports = trimmed.starts_with("from ") && trimmed.contains(" import ");
    let opens = OPENERS.iter().any(|opener| trimmed.starts_with(opener)) && (has_syntax || all <= 4);
    opens || imports || has_syntax && (plain * 2 <= all || line.starts_with('\t') || line.starts_with("    "))
}
