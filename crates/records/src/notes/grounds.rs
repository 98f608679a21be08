//! What a note is about and what it rests on, when it is written or confirmed.

use lodemap_analysis::target::Target;
use lodemap_ledger::Stamp;
use lodemap_ledger::memory::{About, Note, State, Terms};
use lodemap_store::View;

use super::shelf::Shelf;
use super::withheld;
use crate::{Checkout, Error, Result};

pub fn about(checkout: &Checkout<'_>, targets: &[Target<'_>]) -> About {
    let mut about = About::default();
    for target in targets {
        match target {
            Target::Symbol(symbol) => about.add_anchor(checkout.anchor(*symbol)),
            Target::Folder(folder) => about.add_folder(checkout.stored(folder)),
        }
    }
    about
}

/// The code of the notes that it replaces, as that is now.
pub fn inherited(checkout: &Checkout<'_>, shelf: &Shelf, supersedes: &[String]) -> About {
    let mut about = About::default();
    for earlier in supersedes.iter().filter_map(|id| shelf.web.get(id)).map(Note::about) {
        for anchor in &earlier.anchors {
            if let (_, Some(symbol)) = checkout.locate(anchor) {
                about.add_anchor(checkout.anchor(symbol));
            }
        }
        for folder in &earlier.folders {
            about.add_folder(folder.clone());
        }
    }
    about
}

/// What a note is about, anchored to that code as it is now.
pub fn anew(checkout: &Checkout<'_>, note: &Note) -> Result<About> {
    let mut about = About { folders: note.about().folders.clone(), ..About::default() };
    for anchor in &note.about().anchors {
        checkout.graph()?;
        let (_, Some(symbol)) = checkout.locate(anchor) else {
            return Err(Error::SubjectMissing(checkout.shown(&anchor.symbol)));
        };
        about.add_anchor(checkout.anchor(symbol));
    }
    Ok(about)
}

/// The terms with the taint that they inherit, unless they name what they may not or would undermine themselves.
pub fn admitted(shelf: &Shelf, id: &str, mut terms: Terms) -> Result<Terms> {
    let web = &shelf.web;
    let opposed: Vec<&String> = terms.supersedes.iter().chain(&terms.contradicts).collect();
    for other in terms.relatives() {
        match web.get(other) {
            None if !opposed.contains(&other) && shelf.work_with(other).is_some() => {}
            None => return Err(Error::UnknownNote(other.clone())),
            Some(note) if note.state() != State::Promoted && note.author.owner() != web.reader.owner => {
                return Err(withheld(note));
            }
            Some(_) => {}
        }
    }

    if let Some(ground) =
        web.grounds(&terms.depends_on).into_iter().find(|ground| *ground == id || opposed.contains(ground))
    {
        let what = if ground == id { "itself".into() } else { format!("{ground}, which it speaks against") };
        return Err(Error::DependencyCycle(what));
    }

    let is_tainted = |other: &String| web.get(other).is_some_and(Note::is_tainted);
    terms.untrusted |= terms.supersedes.iter().chain(&terms.depends_on).any(is_tainted);
    Ok(terms)
}

/// All that a confirmed note rests on: what is `given`, or else its grounds or their successors.
pub fn regrounded(view: &View<'_>, by: &Stamp, note: &Note, given: &[String]) -> Result<Vec<String>> {
    let shelf = Shelf::within(view, by.owner(), by.time, given.iter().chain([&note.id]).cloned().collect())?;
    let web = &shelf.web;
    let heir = |id: &String| web.get(id).map_or(id, |ground| &web.heir(ground).id).clone();
    let depends_on: Vec<_> = if given.is_empty() { note.depends_on().iter().map(heir).collect() } else { given.into() };

    let added = depends_on.iter().filter(|id| !note.depends_on().contains(id)).cloned().collect();
    // To inherit taint here would let any agent silence a promoted note.
    if admitted(&shelf, &note.id, Terms { depends_on: added, ..Terms::new(String::new()) })?.untrusted {
        return Err(Error::UntrustedGround);
    }
    Ok(depends_on)
}
