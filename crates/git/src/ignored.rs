//! What git ignores, and the settings that decide it.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::OnceLock;

use crate::{Error, Repository};

/// Git's settings about ignoring, beyond `.gitignore` and `info/exclude`.
#[derive(Debug, Default)]
pub struct IgnoreSettings {
    /// `core.excludesFile` or its default. It need not exist.
    pub excludes_file: Option<PathBuf>,
    /// The files of settings that others include, or would under some condition. They need not exist either.
    pub included: Vec<PathBuf>,
    /// A condition names a branch.
    pub follows_branch: bool,
}

impl Repository {
    /// The work tree that starts at `top`. If it is none, git answers with the user's settings alone.
    pub fn at(top: &Path) -> Repository {
        Repository { top: top.to_owned(), prefix: String::new(), only: None, config: OnceLock::new() }
    }

    pub fn ignore_settings(&self) -> Result<IgnoreSettings, Error> {
        let keys = r"^(core\.excludesfile|include(if\..*)?\.path)$";
        // Git passes over the settings of another user's repository. To read these few runs nothing.
        let trust = format!("safe.directory={}", lodemap_system::with_slashes(&self.top));
        let listing =
            self.line(&["-c", &trust, "config", "-z", "--show-origin", "--type=path", "--get-regexp", keys])?;
        let mut settings = IgnoreSettings { excludes_file: user_file("ignore"), ..IgnoreSettings::default() };
        let mut fields = listing.as_deref().unwrap_or_default().split('\0');
        while let Some((origin, setting)) = fields.next().zip(fields.next()) {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, ""));
            if key == "core.excludesfile" {
                settings.excludes_file = (!value.is_empty()).then(|| self.top.join(value));
                continue;
            }
            let includer = self.top.join(origin.strip_prefix("file:").unwrap_or_default());
            settings.included.push(includer.with_file_name("").join(value));
            settings.follows_branch |= key.starts_with("includeif.onbranch:");
        }
        Ok(settings)
    }

    /// The system's file of settings, whose place is chosen when git is built. Git before 2.42 does not tell it.
    pub fn system_settings(&self) -> Option<PathBuf> {
        self.line(&["var", "GIT_CONFIG_SYSTEM"]).ok().flatten().map(PathBuf::from)
    }

    /// All files under the root that are in git's index.
    pub fn tracked(&self) -> Result<Vec<String>, Error> {
        self.listed(&["ls-files", "-z", "--", self.root_pathspec()])
    }

    /// Those of `paths` that a rule ignores. Git reads the rules of their folders and of no others.
    pub fn ignored(&self, paths: &[&str]) -> Result<Vec<String>, Error> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        // This command refuses literal pathspecs. Behind `./`, no name can be taken for a magic one.
        let request: String = paths.iter().map(|path| format!("./{}{path}\0", self.prefix)).collect();
        let mut command = self.git(&["--no-literal-pathspecs", "check-ignore", "--no-index", "--stdin", "-z"]);
        let pipes = command.env("GIT_FLUSH", "0").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = pipes.spawn()?;
        let input = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // If git stops reading, its status says why.
            scope.spawn(|| input.map(|mut input| input.write_all(request.as_bytes())));
            child.wait_with_output()
        })?;
        if !matches!(output.status.code(), Some(0 | 1)) {
            let message = String::from_utf8_lossy(&output.stderr).trim().to_owned();
            return Err(Error::Failed { command: "check-ignore".to_owned(), message });
        }
        let listing = String::from_utf8_lossy(&output.stdout);
        let ignored = listing.split_terminator('\0').filter_map(|path| self.in_root(path.strip_prefix("./")?));
        Ok(ignored.map(str::to_owned).collect())
    }
}

/// Where git looks for the user's settings. This starts no process.
pub fn user_settings() -> Vec<PathBuf> {
    match env::var_os("GIT_CONFIG_GLOBAL") {
        Some(file) => vec![file.into()],
        None => {
            [user_file("config"), env::home_dir().map(|home| home.join(".gitconfig"))].into_iter().flatten().collect()
        }
    }
}

fn user_file(name: &str) -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".config")))?.join("git").join(name))
}
