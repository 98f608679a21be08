//! Spelling the commands that a reader is to run.

use std::borrow::Cow;
use std::env;
use std::path::Path;

use crate::paths::with_slashes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    /// Nothing tells which shell an agent has on Windows, so this is what PowerShell, `cmd` and Git Bash read alike.
    Windows,
}

impl Shell {
    pub fn of_user() -> Shell {
        // Git Bash sets it.
        if cfg!(windows) && env::var_os("MSYSTEM").is_none() { Shell::Windows } else { Shell::Posix }
    }

    /// One argument. No argument can hold a NUL, so that is left out.
    pub fn quote(self, word: &str) -> String {
        let word = word.replace('\0', "");
        match self {
            Shell::Posix => shlex::try_quote(&word).map(Cow::into_owned).unwrap_or_default(),
            Shell::Windows if is_bare(&word) => word,
            Shell::Windows if fits_double_quotes(&word) => format!("\"{word}\""),
            Shell::Windows => single_quoted(&word),
        }
    }

    /// Whether every shell that is meant reads [`Shell::quote`] of it as this one word.
    pub fn can_quote(self, word: &str) -> bool {
        // PowerShell drops the quotes of a word without a space, and a runner that is a batch file then parses it anew.
        let is_parsed_anew = word.contains(['&', '|', '<', '>', '^']) && !word.contains(' ');
        self == Shell::Posix || (fits_double_quotes(word) && !is_parsed_anew)
    }

    /// `line`, to be run in a folder below the current one.
    pub fn in_folder(self, folder: &str, line: &str) -> String {
        let folder = self.quote(folder);
        match self {
            Shell::Posix => format!("(cd {folder} && {line})"),
            // Only bash comes back by itself at the closing bracket.
            Shell::Windows => format!("(pushd {folder} && {line} && popd)"),
        }
    }
}

/// A program's path as the first word of a line, for whichever shell a host may choose.
pub fn program(path: &Path) -> String {
    let path = with_slashes(path);
    if !cfg!(windows) {
        return Shell::Posix.quote(&path);
    }
    // To PowerShell, a line that starts with a quote is a string and no command.
    let quoted = |name: &str| if name.is_empty() { String::new() } else { Shell::Windows.quote(name) };
    path.split('/').map(quoted).collect::<Vec<_>>().join("/")
}

fn is_bare(word: &str) -> bool {
    // PowerShell cuts `-Dtest=a.b` in two.
    let is_cut = word.starts_with('-') && !word.starts_with("--") && word.contains(['.', ':']);
    !word.is_empty() && !is_cut && word.chars().all(|c| c.is_alphanumeric() || "_-./:=+".contains(c))
}

/// Whether none of the three shells expands or drops a part of it there.
fn fits_double_quotes(word: &str) -> bool {
    let followers = word.chars().skip(1).map(Some).chain([None]);
    word.matches('%').count() < 2
        && word.chars().zip(followers).all(|(c, next)| match c {
            '$' => matches!(next, None | Some('|' | '/' | ')' | ' ')),
            '\\' => !matches!(next, None | Some('\\' | '$')),
            _ => !c.is_control() && !"\"`!“”„".contains(c),
        })
}

/// For PowerShell and bash. Each kind of apostrophe gets quotes of its own: PowerShell then cuts the word, but runs no part.
fn single_quoted(word: &str) -> String {
    let spelt = |c: char| if "'‘’‚‛".contains(c) { format!("'\"{c}\"'") } else { c.to_string() };
    format!("'{}'", word.chars().map(spelt).collect::<String>())
}
