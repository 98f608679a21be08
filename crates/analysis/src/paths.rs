//! What the name and the folders of a file say of it, as far as several analyses agree.

/// Whether any folder on the way to the file has one of these names.
pub fn lies_in(path: &str, names: &[&str]) -> bool {
    folders(path).any(|folder| names.contains(&folder))
}

pub fn lies_in_docs(path: &str) -> bool {
    lies_in(path, &["doc", "docs"])
}

/// Whether it lies where programs keep the texts that they fill in.
pub fn is_template(path: &str) -> bool {
    folders(path).any(|folder| folder.eq_ignore_ascii_case("templates"))
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}
