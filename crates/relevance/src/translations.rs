//! Which files hold an application's labels, and the keys and labels in them.

const FOLDERS: [&str; 12] = [
    "_locales",
    "i18n",
    "intl",
    "l10n",
    "lang",
    "langs",
    "languages",
    "locale",
    "locales",
    "messages",
    "translation",
    "translations",
];
const DATA_ENDINGS: [&str; 8] = ["ftl", "ini", "json", "json5", "properties", "toml", "yaml", "yml"];
/// Such a file is a translation only under a language's code, since the code that loads them lies beside them.
const CODE_ENDINGS: [&str; 2] = ["js", "ts"];

pub(crate) fn is_translation(path: &str) -> bool {
    let Some((stem, ending)) = path.rsplit_once('.') else { return false };
    let mut names = stem.rsplit('/');
    let is_kept_apart = || stem.split('/').any(|name| FOLDERS.contains(&name));
    if CODE_ENDINGS.contains(&ending) {
        return names.take(2).any(is_language_code) && is_kept_apart();
    }
    let is_bundle = ending == "properties" && names.next().is_some_and(|name| name.starts_with("messages"));
    is_bundle || DATA_ENDINGS.contains(&ending) && is_kept_apart()
}

/// Whether a translation is the English one, or the one that others fall back to.
pub(crate) fn is_english(path: &str) -> bool {
    path.split(['/', '.', '_', '-']).any(|part| part == "en") || path.ends_with("messages.properties")
}

/// As `de`, `pt-BR` and `zh_Hans` are.
fn is_language_code(name: &str) -> bool {
    name.split(['-', '_']).next().is_some_and(|code| code.len() == 2)
}

/// Calls `found` with each label and its key, which follows those of the groups that it is indented under.
///
/// JSON, YAML, TOML, properties, Fluent and a script's object all write a label as one line of key, sign and text.
pub(crate) fn read<'t>(text: &'t str, mut found: impl FnMut(&[&'t str], &'t str)) {
    let mut indents = Vec::new();
    let mut keys = Vec::new();
    for line in text.lines() {
        let Some((key, label)) = entry(line.trim_start()) else { continue };
        let indent = line.len() - line.trim_start().len();
        let depth = indents.partition_point(|&outer| outer < indent);
        indents.truncate(depth);
        keys.truncate(depth);
        indents.push(indent);
        keys.push(key);
        found(&keys, label);
    }
}

fn entry(line: &str) -> Option<(&str, &str)> {
    match line.strip_prefix(['"', '\'']) {
        Some(rest) => rest.split_once(&line[..1]),
        None => line.split_once([':', '=']).map(|(key, label)| (key.trim_end(), label)),
    }
    .filter(|(key, _)| !key.starts_with(['#', '/']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_gives_the_same_key() {
        let formats = [
            "{\n  \"cart\": {\n    \"pay\": \"Pay now\",\n    \"back\": \"Back\"\n  },\n  \"quit\": \"Quit\"\n}",
            "{\r\n\t\"cart.pay\": \"Pay now\"\r\n}",
            "# Pay now: later\ncart:\n  back: Back\n  pay: Pay now\n",
            "cart.pay = Pay now\n",
            "export default {\n  cart: {\n    'pay': 'Pay now',\n  },\n}",
        ];
        for text in formats {
            let mut keys = Vec::new();
            read(text, |key, label| keys.extend(label.contains("Pay now").then(|| key.join("."))));
            assert_eq!(keys, ["cart.pay"], "{text}");
        }
    }

    #[test]
    fn code_beside_the_translations_is_none() {
        let translations =
            ["web/i18n/pt-BR.json", "locales/de/cart.ts", "src/lang/en.js", "res/messages_de.properties"];
        assert_eq!(translations.map(is_translation), [true; 4]);
        let others = ["web/i18n/index.ts", "locale/printer.go", "config/en.json", "application.properties"];
        assert_eq!(others.map(is_translation), [false; 4]);
    }
}
