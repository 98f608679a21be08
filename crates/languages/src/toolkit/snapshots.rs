//! What the place of a file of expected output says of the tests that read it.

/// The tests that a library compares with a file, though no code names it.
#[derive(Debug, Default)]
pub struct Readers {
    /// The paths that their file may have, the likeliest first.
    pub files: Vec<String>,
    /// Their folder, where any file of it may hold them.
    pub folder: Option<String>,
    /// The names that they may have. If none has one, any of them may be a reader.
    pub names: Vec<String>,
    /// The folder of data that code may spell to read it, and its path from there.
    pub data_folder: Option<(&'static str, String)>,
}

impl Readers {
    pub(crate) fn in_file(path: String) -> Readers {
        Readers { files: vec![path], ..Readers::default() }
    }

    /// Whether code at `path` spells the folder of data, and goes on to no other file of it.
    pub fn may_be_read_by(&self, path: &str, code: &str) -> bool {
        let (Some((data, rest)), Some(folder)) = (&self.data_folder, &self.folder) else { return false };
        let is_beside = super::paths::split(path).0 == folder;
        code.match_indices(data).any(|(at, _)| {
            let line = code[..at].rsplit(['\n', '(']).next().unwrap_or_default();
            let is_from_elsewhere = line.contains("..");
            is_beside != is_from_elsewhere && rest.starts_with(&literal_start(&code[at + data.len()..]))
        })
    }
}

/// How a path goes on from inside a string, through the strings that are the next arguments, up to what is computed.
fn literal_start(mut code: &str) -> String {
    let mut path = String::new();
    loop {
        let end = code.find(|c: char| c.is_whitespace() || "\"`*?[%".contains(c)).unwrap_or(code.len());
        path.push_str(&code[..end]);
        let Some(next) = code[end..].strip_prefix("\", \"") else { return path };
        path = format!("{}/", path.trim_end_matches('/'));
        code = next;
    }
}
