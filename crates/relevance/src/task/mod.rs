//! Reads a task as an engineer would: what is title, prose, code or trace, and which names and places it points at.

mod frames;
mod names;
mod places;
mod subject;
mod zones;

pub(crate) use names::Mention;
pub(crate) use places::Place;
pub(crate) use zones::Zone;

const MAX_URLS: usize = 20;

/// A task, read without any knowledge of the repository.
#[derive(Debug)]
pub struct Task {
    /// The lines that say something, without their links.
    pub(crate) lines: Vec<(Zone, String)>,
    /// The part of the product that the title opens with, as in `fix(cart): …`.
    pub(crate) scope: Option<String>,
    pub(crate) mentions: Vec<Mention>,
    pub(crate) places: Vec<Place>,
    /// What may be the URLs of the application, each with its method if the task gives one.
    pub(crate) urls: Vec<String>,
}

impl Task {
    pub fn read(text: &str) -> Task {
        let text = zones::without_comments(text.trim_start_matches('\u{feff}'));
        let lines = zones::split(&text);
        let places = places::find(&lines);
        let urls = lines.iter().flat_map(|(_, line)| places::urls(line)).take(MAX_URLS).collect();
        let mut lines: Vec<_> = lines.into_iter().map(|(zone, line)| (zone, places::without_addresses(line))).collect();
        let mut scope = None;
        if let Some((_, title)) = lines.iter_mut().find(|(zone, _)| *zone == Zone::Title) {
            let (opening, plain) = subject::read(title);
            scope = opening.map(str::to_owned);
            *title = plain;
        }
        Task { mentions: names::find(&lines), lines, scope, places, urls }
    }
}

#[cfg(test)]
mod tests;
