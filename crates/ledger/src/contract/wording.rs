//! How critical a clause is, by its words and its heading. In doubt it binds, since that only costs room.

use Criticality::{C0, C1, C2, C3};

use crate::words::words;

words! {
    Criticality {
        /// Prohibitions and acceptance criteria.
        C0 = "c0",
        /// Other obligations.
        C1 = "c1",
        /// Recommendations and interfaces.
        C2 = "c2",
        /// Background.
        C3 = "c3",
    }
}

/// A phrase that starts with `.` starts a sentence. Its words count for the first row that has them, and no other.
/// Those of a row with `true` are common in explanations too, so they do not count under a heading of background.
const PHRASES: [(Criticality, bool, &str); 7] = [
    (C2, false, "should not|should never|not recommended|not required|need not|not need to|not have to|not always"),
    (C0, false, "must not|must never|must neither|shall not|shall never|may not|may never"),
    (
        C0,
        true,
        "never|cannot|can not|. do not|forbidden|prohibited|disallowed|illegal|not allowed|not permitted|no circumstances",
    ),
    (C1, false, "must|shall"),
    (
        C1,
        true,
        "required|requires|mandatory|has to|have to|needs to|need to|always|may only|can only|. only|. ensure|. make sure|invalid|an error",
    ),
    (C2, false, "should|recommended"),
    (C2, true, "may|optional|optionally|ought|prefer|preferred|avoid|encouraged|discouraged"),
];

const HEADINGS: [(Criticality, &str); 4] = [
    (
        C0,
        "acceptance|definition of done|success criteria|prohibitions|prohibited|forbidden|must not|non goals|out of scope",
    ),
    (C1, "requirements|requirement|constraints|invariants|obligations|rules|specification|spec|must"),
    (C2, "interface|interfaces|api|schema|endpoints|grammar|recommendations|guidelines"),
    (C3, "background|rationale|motivation|history|example|examples|faq|introduction|overview|why|about"),
];

impl Criticality {
    /// Whether a clause may never be left out.
    pub fn binds(self) -> bool {
        self <= C1
    }
}

/// What a heading makes of the clauses under it, if it says.
pub(super) fn of_heading(heading: &str) -> Option<Criticality> {
    let words = spaced(heading);
    let has = |phrases: &str| phrases.split('|').any(|phrase| words.contains(&format!(" {phrase} ")));
    HEADINGS.iter().find(|(_, phrases)| has(phrases)).map(|&(criticality, _)| criticality)
}

/// `prose` is a clause without its code.
pub(super) fn of_prose(prose: &str, is_background: bool) -> Criticality {
    let mut words = spaced(&unquoted(prose));
    let mut found = C3;
    let is_denial = |sentence: &str| {
        sentence.starts_with("no ") && [" may ", " must ", " shall "].iter().any(|modal| sentence.contains(modal))
    };
    if words.split(" . ").any(is_denial) {
        return C0;
    }
    for (criticality, is_common, phrases) in PHRASES {
        for phrase in phrases.split('|').map(|phrase| format!(" {phrase} ")) {
            if words.contains(&phrase) {
                found = if is_common && is_background { found } else { found.min(criticality) };
                words = words.replace(&phrase, " _ ");
            }
        }
    }
    found
}

/// Without the key words that stand in quotes by themselves, as where a specification defines them.
fn unquoted(prose: &str) -> String {
    let is_key_word = |part: &str| part.contains(char::is_uppercase) && !part.contains(char::is_lowercase);
    let parts = prose.split(['"', '“', '”']).enumerate();
    parts
        .filter(|(place, part)| place % 2 == 0 || !is_key_word(part))
        .map(|(_, part)| part)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Lower-case words between single spaces, with a `.` before each sentence.
fn spaced(text: &str) -> String {
    let text = text.to_lowercase().replace('’', "'").replace("can't", "cannot").replace("shan't", "shall not");
    let text = text.replace("n't", " not").replace(['!', '?', ':', ';'], ".").replace('.', " . ");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '.' && c != '_').filter(|word| !word.is_empty());
    format!(" . {} ", words.collect::<Vec<_>>().join(" "))
}
