//! What the map cannot see of a change's users, and whether that could alter the answer.

use std::collections::HashSet;

use lodemap_graph::{ChangeKind, Reached, Route};
use lodemap_model::Flags;

use crate::change::{Change, Site, Stranded};
use crate::unseen::{self, Absent, Fate, Mention, Sought, Unseen, doubt_about, own_doubt, path_doubt};
use crate::{Gaps, Result, Snapshot, count};

/// An answer names no more of them.
const MAX_DOUBTS: usize = 3;

pub struct Doubts {
    pub sought: Vec<Sought>,
    pub mentions: Vec<Mention>,
    pub dangling: Vec<Stranded>,
    /// Why the risk is not known.
    pub unknown: Vec<String>,
}

impl Doubts {
    /// `affected` is the product's part. Doubts that leave the risk as it is become gaps.
    pub fn of(snapshot: &Snapshot, change: &Change, affected: &[Reached], gaps: &Gaps) -> Result<Doubts> {
        let graph = snapshot.graph();
        note_guesses(affected, gaps);

        let is_user =
            |reached: &Reached| !reached.is_remote() && reached.step.is_none_or(|step| step.route != Route::Holds);
        let has_dependents = affected.iter().any(is_user) || !change.dangling.is_empty() || !change.broken.is_empty();
        let sought = sought_names(snapshot, change)?;
        let is_kept = sought.iter().all(|sought| sought.fate == Fate::Kept);

        // The everyday edit to a function with callers does not pay for parsing other files.
        let look = if is_kept && has_dependents { unseen::glance } else { unseen::search };
        let absent = Absent::new(snapshot.map(), gaps);
        let Unseen { mut mentions, unread } = look(snapshot.map(), &sought, &absent)?;
        let dangling = change.stranded(snapshot.map(), &absent)?;

        // Each line is listed once, under the gravest heading.
        let line_of = |site: &Site| (&*graph.file(site.file).path, site.line);
        let (certain, possible): (Vec<_>, Vec<_>) =
            change.dangling.iter().partition(|site| site.confidence.is_asserted());
        leave_out(&mut mentions, dangling.iter().map(|stranded| (stranded.path.as_str(), stranded.line)));
        leave_out(&mut mentions, certain.into_iter().map(line_of));

        let mut doubts = Doubts { sought, mentions, dangling, unknown: Vec::new() };
        let may_break = |mention: &&Mention| doubts.may_break(mention) || !has_dependents;
        let weighty: Vec<_> = doubts.mentions.iter().filter(may_break).collect();
        doubts.unknown.extend(doubts.describe(&weighty));
        // A line that only may dangle is still a doubt, but it is listed once.
        leave_out(&mut doubts.mentions, possible.into_iter().map(line_of));
        // Where a place is named already, these would only say the same less exactly.
        if doubts.unknown.is_empty() && doubts.dangling.is_empty() {
            doubts.unknown.extend(change.hidden_users.iter().take(MAX_DOUBTS).cloned());
        }
        doubts.add(gaps, unread, !is_kept || !has_dependents);
        doubts.add(gaps, hidden_users(snapshot, change, has_dependents)?, !has_dependents);
        Ok(doubts)
    }

    /// Whether the line would be broken by the change, if it is a use.
    pub fn may_break(&self, mention: &Mention) -> bool {
        self.sought[mention.sought].fate.may_break_uses()
    }

    fn add(&mut self, gaps: &Gaps, reasons: Vec<String>, could_alter_risk: bool) {
        if could_alter_risk {
            self.unknown.extend(reasons);
        } else {
            reasons.into_iter().for_each(|reason| gaps.add(reason));
        }
    }

    fn describe(&self, mentions: &[&Mention]) -> Option<String> {
        let first = mentions.first()?;
        let place = format!("{}:{} spells {}", first.path, first.line, self.sought[first.sought].name);
        Some(match mentions.len() {
            1 => format!("{place}, and is not resolved"),
            all => format!("{place}, one of {all} mentions that are not resolved"),
        })
    }
}

fn note_guesses(affected: &[Reached], gaps: &Gaps) {
    let is_guess = |reached: &&Reached| reached.step.is_some_and(|step| step.route == Route::Name);
    let guessed = affected.iter().filter(|reached| reached.depth == 1).filter(is_guess).count();
    if guessed > 0 {
        gaps.add_minor(format!(
            "unresolved uses are matched by name alone, which gave {}",
            count(guessed, "direct dependent")
        ));
    }
}

/// The names to look for beyond the graph: of what lost its interface, of the targets, and of what has a new body.
fn sought_names(snapshot: &Snapshot, change: &Change) -> Result<Vec<Sought>> {
    let graph = snapshot.graph();
    let mut sought = change.sought.clone();
    for id in change.target_symbols() {
        sought.extend(Sought::all(snapshot, graph.symbol(id), Fate::Open)?);
    }
    let edited = change.symbols.iter().filter(|changed| changed.change == ChangeKind::Body);
    for id in edited.flat_map(|changed| changed.id) {
        sought.extend(Sought::all(snapshot, graph.symbol(id), Fate::Kept)?);
    }
    Ok(sought)
}

fn leave_out<'a>(mentions: &mut Vec<Mention>, lines: impl Iterator<Item = (&'a str, u32)>) {
    let lines: HashSet<_> = lines.collect();
    mentions.retain(|mention| !lines.contains(&(mention.path.as_str(), mention.line)));
}

/// Why the changed code may have users that no text of the repository shows.
fn hidden_users(snapshot: &Snapshot, change: &Change, has_dependents: bool) -> Result<Vec<String>> {
    let graph = snapshot.graph();
    let targets = change.target_symbols();
    let changed =
        change.symbols.iter().filter(|changed| changed.change.alters_existing_code()).flat_map(|changed| changed.id);
    // A doubt about an old name is not told again of the new one.
    let renamed = change.symbols.iter().filter(|changed| changed.change == ChangeKind::Renamed);
    let renamed: HashSet<_> = renamed.flat_map(|changed| changed.id).collect();
    let is_told = |id, why: &str| renamed.contains(&id) && change.hidden_users.iter().any(|told| told.ends_with(why));
    let mut reasons = Vec::new();
    for symbol in targets.chain(changed).map(|id| graph.symbol(id)).filter(|symbol| !symbol.flags.has(Flags::TEST_CODE))
    {
        if reasons.len() >= MAX_DOUBTS {
            break;
        }
        // That nothing calls where a program starts is no surprise.
        let why = if symbol.flags.has(Flags::ENTRY_POINT) { None } else { own_doubt(snapshot, symbol)? };
        let why = why.or_else(|| if has_dependents { None } else { path_doubt(graph, symbol) });
        reasons.extend(why.filter(|why| !is_told(symbol.id, why)).map(|why| doubt_about(symbol, &why)));
    }
    Ok(reasons)
}
