//! A small workspace in a scratch folder, and the commands run on it within this process.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

use clap::Parser;
use lodemap_answer::{Channel, Code, Result};
use lodemap_service::{Call, Context, ContractOp, Control, CoverageOp, Options, StoreOp, Tool, Workspace};

pub(crate) static SHOP: LazyLock<Shop> = LazyLock::new(Shop::new);

pub(crate) struct Shop {
    scratch: PathBuf,
    workspace: Workspace,
}

#[derive(Parser)]
struct Request {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Tool(Tool),
    #[command(subcommand)]
    Contract(ContractOp),
    #[command(subcommand)]
    Store(StoreOp),
    #[command(subcommand)]
    Coverage(CoverageOp),
}

/// The files of a fixture, without those whose paths no walk could give.
pub(crate) fn files_in(fixture: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_name = |name: &str| !matches!(name, "" | "." | "..") && !name.contains(char::is_control);
    let files = fixture.split("//- ").skip(1).filter_map(|file| file.split_once('\n'));
    files.filter(move |(path, _)| path.split('/').all(is_name))
}

impl Shop {
    fn new() -> Shop {
        let scratch = tempfile::Builder::new().prefix("lodemap-fuzz-").tempdir().unwrap().keep();
        for (path, text) in files_in(include_str!("shop.txt")) {
            let path = scratch.join("root").join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        // SAFETY: one thread runs the targets, and it has started no other that reads the environment.
        #[expect(unsafe_code, reason = "only the environment chooses the store, which must not be the user's")]
        unsafe {
            let own = env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("LODEMAP_"));
            own.for_each(|(name, _)| env::remove_var(name));
            env::set_var("LODEMAP_CACHE_DIR", scratch.join("cache"));
            env::set_var("LODEMAP_DATA_DIR", scratch.join("data"));
        }
        Shop { workspace: Workspace::open(Some(&scratch.join("root"))).unwrap(), scratch }
    }

    /// Runs a command that may be refused.
    pub(crate) fn check(&self, words: &[&str]) {
        _ = run(&self.workspace, words);
    }

    pub(crate) fn answer(&self, words: &[&str]) -> String {
        run(&self.workspace, words).unwrap()
    }

    /// Answers as a new process would, from the cache.
    pub(crate) fn answer_afresh(&self, words: &[&str]) -> String {
        run(&Workspace::open(Some(self.workspace.root())).unwrap(), words).unwrap()
    }

    /// The id of the record that a command makes.
    pub(crate) fn record(&self, words: &[&str]) -> String {
        self.answer(words).split_whitespace().nth(1).unwrap().to_owned()
    }

    /// Writes a file that is not mapped, and gives its path.
    pub(crate) fn write_beside(&self, name: &str, bytes: &[u8]) -> String {
        let path = self.scratch.join(name);
        fs::write(&path, bytes).unwrap();
        path.display().to_string()
    }

    pub(crate) fn clear_ledger(&self) {
        let data = self.scratch.join("data");
        fs::create_dir_all(&data).and_then(|()| fs::remove_dir_all(&data)).unwrap();
    }

    /// The files of the saved map, from the largest.
    pub(crate) fn cache_files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let paths = entries(&self.scratch.join("cache/maps")).flat_map(|folder| entries(&folder));
        let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
        files.sort_by_key(|(_, bytes)| std::cmp::Reverse(bytes.len()));
        files
    }

    pub(crate) fn restore_cache(&self, saved: &[(PathBuf, Vec<u8>)]) {
        let is_new = |(path, _): &(PathBuf, _)| saved.iter().all(|(known, _)| known != path);
        self.cache_files().into_iter().filter(is_new).for_each(|(path, _)| fs::remove_file(path).unwrap());
        saved.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    }

    #[cfg(test)]
    pub(crate) fn remove(&self) {
        fs::remove_dir_all(&self.scratch).unwrap();
    }
}

/// Holds an answer or a refusal to what all must be: no bug, within the budget, and harmless on a terminal.
fn run(workspace: &Workspace, words: &[&str]) -> Result<String> {
    let Request { options, command } = Request::try_parse_from(["lodemap"].iter().chain(words)).unwrap();
    let operation = |cx: &Context| match &command {
        Command::Tool(tool) => tool.run(cx),
        Command::Contract(op) => op.run(cx, None),
        Command::Coverage(op) => op.run(cx),
        Command::Store(op) => op.run(cx, &mut io::sink()),
    };
    // A patch or a report is given as text only over MCP, and the other commands are not offered there.
    let is_tool = matches!(command, Command::Tool(_)) && !words.starts_with(&["memory", "import"]);
    let channel = if is_tool { Channel::Mcp } else { Channel::Cli };
    let call = Call { workspace, options: &options, channel, control: &Control::default() };
    let outcome = call.run(operation).map(|reply| reply.body);
    let printed = outcome.clone().unwrap_or_else(|error| error.render(&options.form(channel)));
    assert!(!matches!(&outcome, Err(error) if error.code == Code::Internal), "{printed}");
    assert!(printed.len() <= options.budget, "{printed}");
    assert!(printed.chars().all(|c| !c.is_control() || matches!(c, '\n' | '\t')), "{printed:?}");
    outcome
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}
