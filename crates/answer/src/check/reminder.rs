//! What an agent is told after an edit: a short list of what is left to do.

use lodemap_analysis::check::Defect;
use lodemap_records::check::{Mended, News};

use super::all_breaks;
use crate::{Channel, Text, count, json_line};

/// As a string in JSON. With what a host wants around it, that is under 1,000 bytes.
const MAX_BYTES: usize = 900;
/// How many of the places that were named before are named again.
const NAMED_AGAIN: usize = 3;

pub struct Reminder {
    pub text: String,
    /// How many of the untold places it names.
    pub named: usize,
}

impl Reminder {
    /// `None` if there is nothing to tell.
    pub fn of(news: &News) -> Option<Reminder> {
        if news.untold.is_empty() {
            let text = progress(news).unwrap_or_default() + &unchecked(news);
            return (!text.is_empty()).then(|| Reminder { text: cut_to_fit(&text), named: 0 });
        }
        // One place is always named, even if it has to be cut.
        let named = (2..=news.untold.len()).take_while(|&named| fits(&write(news, named))).last().unwrap_or(1);
        Some(Reminder { text: cut_to_fit(&write(news, named)), named })
    }

    /// What to say when checks keep running out of time.
    pub fn of_timeouts() -> String {
        let command = all_breaks(None).spell(Channel::Cli);
        format!("lodemap: this edit was not checked in time, and later ones may not be. To check them: {command}\n")
    }
}

fn fits(text: &str) -> bool {
    json_line(&text).len() <= MAX_BYTES
}

fn cut_to_fit(text: &str) -> String {
    let mut starts = (0..=MAX_BYTES).rev().map(|end| &text[..text.floor_char_boundary(end)]);
    starts.find(|start| fits(start)).unwrap_or_default().to_owned()
}

/// One line after an edit that only mends.
fn progress(News { still_broken, held_back, mended, .. }: &News) -> Option<String> {
    match mended {
        Mended::All => Some("lodemap: the places named before are no longer broken\n".to_owned()),
        Mended::Part if !still_broken.is_empty() => {
            let left = still_broken.len() + held_back;
            Some(format!("lodemap: {} left to update: {}\n", count(left, "place"), first_places(still_broken, left)))
        }
        Mended::Part | Mended::Nothing => None,
    }
}

/// The first few of `total` places.
fn first_places(defects: &[Defect], total: usize) -> String {
    let places: Vec<_> = defects.iter().take(NAMED_AGAIN).map(place).collect();
    match total - places.len() {
        0 => places.join(", "),
        rest => format!("{} and {rest} more", places.join(", ")),
    }
}

fn place(Defect { path, line, .. }: &Defect) -> String {
    format!("{path}:{line}")
}

/// Places with the same message share a line.
fn write(news @ News { untold, still_broken, since, .. }: &News, named: usize) -> String {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for defect @ Defect { message, .. } in &untold[..named] {
        let place = place(defect);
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
    if !still_broken.is_empty() {
        out.line(format_args!("also left: {}", first_places(still_broken, still_broken.len())));
    }
    out.into_string() + &unchecked(news)
}

fn unchecked(news: &News) -> String {
    let mut out = Text::default();
    news.unchecked.iter().for_each(|gap| out.line(format_args!("lodemap: {gap}")));
    out.into_string()
}
