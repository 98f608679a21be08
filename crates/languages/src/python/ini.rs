//! Files such as `setup.cfg`, in which a value goes on over the indented lines below its key.

/// One line of a setting's value.
pub(super) struct IniLine<'t> {
    pub(super) section: &'t str,
    pub(super) key: &'t str,
    pub(super) value: &'t str,
}

pub(super) fn ini_lines(text: &str) -> Vec<IniLine<'_>> {
    let mut lines = Vec::new();
    let mut section = "";
    let mut key = "";
    for line in text.lines() {
        let mut value = line.trim();
        if value.starts_with(['#', ';']) || value.is_empty() {
            continue;
        }
        let continues_value = line.starts_with([' ', '\t']) && !key.is_empty();
        if !continues_value {
            if let Some((name, _)) = value.strip_prefix('[').and_then(|header| header.split_once(']')) {
                (section, key) = (name, "");
                continue;
            }
            let (name, rest) = value.split_once(['=', ':']).unwrap_or((value, ""));
            (key, value) = (name.trim(), rest.trim());
        }
        if !value.is_empty() {
            lines.push(IniLine { section, key, value });
        }
    }
    lines
}

pub(super) fn has_section(text: &str, section: &str) -> bool {
    text.lines().filter_map(|line| line.strip_prefix('[')?.split_once(']')).any(|(name, _)| name == section)
}
