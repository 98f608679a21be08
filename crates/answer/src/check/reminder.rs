//! What an agent is told after an edit: a short list of what is left to do.

use lodemap_analysis::check::Fault;
use lodemap_records::check::News;

use super::all_breaks;
use crate::{Channel, Text, count, json_line};

/// As a string in JSON. With what a host wants around it, that is under 1,000 bytes.
const MAX_BYTES: usize = 900;

pub struct Reminder {
    pub text: String,
    /// How many of the untold places it names.
    pub named: usize,
}

impl Reminder {
    /// `None` if there is nothing to tell.
    pub fn of(news: &News) -> Option<Reminder> {
        if news.untold.is_empty() {
            return None;
        }
        let fits = |text: &str| json_line(&text).len() <= MAX_BYTES;
        let named = (2..=news.untold.len()).take_while(|&named| fits(&write(news, named))).last().unwrap_or(1);
        let mut text = write(news, named);
        // One place is always named, even if it has to be cut.
        text.truncate(text.floor_char_boundary(MAX_BYTES));
        while !fits(&text) {
            text.pop();
        }
        Some(Reminder { text, named })
    }
}

/// Places with the same message share a line.
fn write(News { untold, still_broken, since, .. }: &News, named: usize) -> String {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for Fault { path, line, message, .. } in &untold[..named] {
        let place = format!("{path}:{line}");
        match groups.iter_mut().find(|(said, _)| said == message) {
            Some((_, places)) => places.push(place),
            None => groups.push((message, vec![place])),
        }
    }

    let mut out = Text::default();
    out.line(format_args!("lodemap: after the recent changes, {} to update:", count(untold.len(), "place")));
    for (message, places) in groups {
        out.line(format_args!("{}: {message}", places.join(", ")));
    }
    if named < untold.len() {
        out.line(format_args!("and {} more: {}", untold.len() - named, all_breaks(since.as_ref()).spell(Channel::Cli)));
    }
    if *still_broken > 0 {
        out.line(format_args!("also left: {} named before", count(*still_broken, "place")));
    }
    out.into_string()
}
