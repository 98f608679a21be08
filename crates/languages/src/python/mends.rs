//! Python that is newer than the grammar.

use crate::toolkit::parser::Mend;

pub(super) fn of(text: &str) -> Vec<Mend> {
    let mut mends = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let code = line.trim_start();
        let at = start + line.len() - code.len();
        start += line.len();
        // The keyword moves up, since blanks before it would indent the line.
        for keyword in ["import ", "from "] {
            let is_lazy = code.strip_prefix("lazy ").is_some_and(|rest| rest.starts_with(keyword));
            mends.extend(is_lazy.then(|| Mend::new(at, format!("{keyword}     "))));
        }
        let named = ["class ", "def ", "async def ", "type "].iter().find_map(|keyword| code.strip_prefix(keyword));
        let rest = named.unwrap_or_default().trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        if rest.starts_with('[') {
            add_defaults(text, start - rest.len(), &mut mends);
        }
    }
    mends
}

/// The `= int` of `[T = int]`, in the list of type parameters that starts at `list`.
fn add_defaults(text: &str, list: usize, mends: &mut Vec<Mend>) {
    let mut depth = 0;
    let mut default = None;
    for (at, byte) in (list..).zip(Mend::near(&text[list..]).bytes()) {
        match (byte, depth) {
            (b'=', 1) => default = Some(at),
            (b',' | b']', 1) => mends.extend(default.take().map(|start| Mend::blank(start..at))),
            _ => {}
        }
        depth += i32::from(b"[({".contains(&byte)) - i32::from(b"])}".contains(&byte));
        if depth == 0 {
            return;
        }
    }
}
