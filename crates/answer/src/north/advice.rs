//! What to make of a verdict, and what to ask next.

use lodemap_analysis::Snapshot;
use lodemap_graph::SymbolRef;
use lodemap_relevance::{Ranking, Verdict};
use lodemap_secrets::is_credential_file;

use crate::{Result, Sheet, Step, clip};

/// How many of the task's names that no file has are given.
const UNKNOWN_NAMES: usize = 3;
const RIVALS: usize = 3;
/// A rival is at least about a tenth as likely as the best.
const RIVAL_MATCH: f32 = 0.7;
const MAX_NAME_CHARS: usize = 60;
/// A request with a longer target would crowd out the answer.
const MAX_TARGET_BYTES: usize = 400;

/// Returns the verdict in words, and adds the answer's gaps and next steps.
pub(super) fn give(sheet: &Sheet, snapshot: &Snapshot, ranking: &Ranking) -> Result<String> {
    if !ranking.unknown.is_empty() {
        let names: Vec<_> = ranking.unknown.iter().take(UNKNOWN_NAMES).map(|name| clip(name, MAX_NAME_CHARS)).collect();
        sheet.gaps.add(format!("no file has {}", names.join(" or ")));
    }

    let verdict = ranking.judgement.verdict;
    let best = match ranking.candidates.first() {
        Some(best) if verdict != Verdict::Abstain => snapshot.graph().symbol(best.symbol),
        _ => {
            sheet.suggest_obvious(Step::new("north").why("what it is about"));
            return Ok("this repository does not seem to be about that".to_owned());
        }
    };
    if best.language().is_none() {
        let name = clip(best.name(), MAX_NAME_CHARS);
        sheet.gaps.add_minor(format!("{name} is searched as text, so it has no symbols or edges"));
    }

    // To follow that step would print the file's credentials, which nobody has asked for.
    if best.to_string().len() <= MAX_TARGET_BYTES && !is_credential_file(best.path()) {
        sheet.suggest_obvious(Step::new("explore").arg("target", best).why("all of it, with its callers and callees"));
    }
    if verdict == Verdict::Act {
        sheet.suggest_obvious(Step::new("impact").why("after your edit: what it reaches, and the tests to run"));
        return Ok("start here".to_owned());
    }
    Ok(match question(snapshot, ranking)? {
        Some(question) => format!("is it about {question}?"),
        None => "check these against the task".to_owned(),
    })
}

/// The task's words that set apart the best candidate of each of the likeliest files.
fn question(snapshot: &Snapshot, ranking: &Ranking) -> Result<Option<String>> {
    let graph = snapshot.graph();
    let mut rivals: Vec<SymbolRef> = Vec::new();
    for candidate in ranking.candidates.iter().take_while(|candidate| candidate.matching >= RIVAL_MATCH) {
        let symbol = graph.symbol(candidate.symbol);
        if rivals.len() < RIVALS && rivals.iter().all(|rival| rival.file != symbol.file) {
            rivals.push(symbol);
        }
    }

    let text = |rival: &SymbolRef| {
        Ok(format!("{} {} {}", rival.path(), rival.qualified(), rival.extent.of(&snapshot.source(rival.file)?)))
    };
    let texts = rivals.iter().map(text).collect::<Result<Vec<_>>>()?;
    let words = ranking.telling_words(&texts);
    let choice = |(rival, word): (&SymbolRef, Option<&str>)| {
        Some(format!("\"{}\" ({})", clip(word?, MAX_NAME_CHARS), clip(rival.name(), MAX_NAME_CHARS)))
    };
    let choices: Vec<_> = rivals.iter().zip(words).filter_map(choice).collect();
    Ok((choices.len() > 1).then(|| choices.join(" or ")))
}
