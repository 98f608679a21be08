//! Rails' usual singulars and plurals, as far as the names of resources have them.

const UNCOUNTABLE: [&str; 7] = ["equipment", "information", "money", "news", "series", "sheep", "species"];

/// The endings of a singular and of its plural. The first that fits counts.
const ENDINGS: [(&str, &str); 22] = [
    ("person", "people"),
    ("child", "children"),
    ("medium", "media"),
    ("datum", "data"),
    ("status", "statuses"),
    ("alias", "aliases"),
    ("analysis", "analyses"),
    ("index", "indices"),
    ("matrix", "matrices"),
    ("quiz", "quizzes"),
    ("movie", "movies"),
    ("ay", "ays"),
    ("ey", "eys"),
    ("oy", "oys"),
    ("uy", "uys"),
    ("y", "ies"),
    ("ss", "sses"),
    ("sh", "shes"),
    ("ch", "ches"),
    ("x", "xes"),
    ("lf", "lves"),
    ("", "s"),
];

pub(super) fn singular(word: &str) -> String {
    inflected(word, ENDINGS.map(|(one, many)| (many, one)))
}

pub(super) fn plural(word: &str) -> String {
    inflected(word, ENDINGS)
}

fn inflected(word: &str, endings: [(&str, &str); ENDINGS.len()]) -> String {
    let change = |(from, to): (&str, &str)| match word.strip_suffix(from) {
        _ if word.ends_with(to) && !word.ends_with(from) || from.is_empty() && word.ends_with(to) => {
            Some(word.to_owned())
        }
        stem => stem.map(|stem| format!("{stem}{to}")),
    };
    let is_countable = !UNCOUNTABLE.iter().any(|uncountable| word.ends_with(uncountable));
    endings.into_iter().filter(|_| is_countable).find_map(change).unwrap_or_else(|| word.to_owned())
}
