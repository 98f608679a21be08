//! The scripts inside Vue, Svelte and Astro components, which the map does not parse.

/// A component's script as a file that the map can parse. Its code is on the same lines.
pub struct Script {
    pub path: String,
    pub text: String,
}

impl Script {
    pub fn of_component(path: &str, text: &str) -> Option<Script> {
        Some(Script { text: component_script(path, text)?, path: format!("{path}.ts") })
    }
}

pub fn is_component(path: &str) -> bool {
    component_script(path, "").is_some()
}

/// Whether a module's importers may call its definition of this name whatever they like.
pub(super) fn is_default_export(module: &str, name: &str) -> bool {
    const KEYWORDS: [&str; 5] = ["", "async", "function", "abstract", "class"];
    let names_it = |rest: &str| {
        let mut words = rest.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
        words.find(|word| !KEYWORDS.contains(word)) == Some(name)
    };
    name == "default"
        || module.contains(&format!("{name} as default"))
        || ["export default ", "module.exports = "].iter().any(|start| module.split(start).skip(1).any(names_it))
}

/// The component's text with all but its scripts blanked, so that it reads as TypeScript on the same lines.
fn component_script(path: &str, text: &str) -> Option<String> {
    let ending = path.rsplit_once('.')?.1.to_ascii_lowercase();
    let (opening, closing) = match ending.as_str() {
        "vue" | "svelte" => ("<script", "</script>"),
        "astro" => ("---", "\n---"),
        _ => return None,
    };
    let mut script = String::new();
    let mut rest = text;
    while let Some((markup, tag)) = rest.split_once(opening) {
        let (attributes, code) = if ending == "astro" { ("", tag) } else { tag.split_once('>')? };
        script.extend(markup.matches('\n').chain(attributes.matches('\n')));
        let (code, after) = code.split_once(closing)?;
        script.push_str(code);
        // Astro has one such block, and a later `---` is markup.
        rest = if ending == "astro" { "" } else { after };
    }
    Some(script)
}
