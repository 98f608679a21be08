//! The script of an Astro component, which the map does not parse.

use crate::toolkit::paths;

pub fn is_astro(path: &str) -> bool {
    paths::has_ending(&path.to_ascii_lowercase(), "astro")
}

/// The front matter, as TypeScript on the same lines.
pub fn astro_script(text: &str) -> Option<String> {
    let (above, rest) = text.split_once("---")?;
    let (code, _) = rest.split_once("\n---")?;
    Some(above.matches('\n').chain([code]).collect())
}
