//! `store`: the workspace's ledger as a whole.

use std::fs::File;
use std::io;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use lodemap_answer::{Answer, Code, Error, GuardedJson, Reply, Result, Step, Text};
use lodemap_ledger::Head;
use lodemap_records::access::{checked_key, normalised};
use lodemap_records::{Access, Log};
use lodemap_store::{Ledger, Merged, Store};
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::Context;
use crate::input::encoding;

const MAX_URI_BYTES: usize = 8192;
/// An export shows its first entry within this many bytes.
const START_BYTES: usize = 4096;

#[derive(Debug, clap::Subcommand)]
pub enum StoreOp {
    /// Write every entry as a line of JSON
    Export {
        /// Where to [default: standard output]
        file: Option<PathBuf>,
    },
    /// Add the entries of an export that the ledger lacks
    Import {
        /// The export
        #[arg(default_value = "-")]
        file: PathBuf,
    },
    /// Check the hash chain
    Verify,
    /// Join another workspace to this one, as after a repository was renamed or moved
    Link {
        /// Its key, as `status` showed it, or its remote's URL
        key: String,
    },
    /// Add the entries to another store that it lacks
    Copy {
        /// The other store, as mongodb://…/DATABASE, or - for stdin, to keep a password out of the process list
        uri: String,
    },
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
enum Outcome {
    Exported { entries: i64, hash: String },
    Intact { entries: i64, hash: String },
    Merged { store: String, added: usize, present: usize },
    Linked { key: String, added: usize },
}

impl StoreOp {
    /// An export without a file goes to `out`, and has no other answer.
    pub fn run(&self, cx: &Context, out: &mut dyn Write) -> Result<Reply> {
        let Context { sheet, ledger, .. } = *cx;
        // Each of these is about the whole ledger, so none can do with what may be the wrong one.
        ledger.require_certain()?;
        let own_log = ledger.own()?;
        let outcome = match self {
            StoreOp::Export { file: Some(file) } if file != "-" => {
                let Head { seq, hash, .. } = export_to_file(&own_log, file)?;
                Outcome::Exported { entries: seq, hash }
            }
            StoreOp::Export { .. } => {
                export_to_stream(&own_log, out)?;
                return Ok(Reply { body: String::new(), aside: String::new(), failed: false });
            }
            StoreOp::Import { file } => import(ledger, file)?,
            StoreOp::Verify => {
                let Head { seq, hash, .. } = own_log.verify()?;
                Outcome::Intact { entries: seq, hash }
            }
            StoreOp::Link { key } => {
                sheet.suggest(Step::new("status"));
                link(ledger, key)?
            }
            StoreOp::Copy { uri } => {
                let other = Store::mongodb(&cx.input.text("URI", uri, MAX_URI_BYTES)?, cx.workspace.cache_dir())?;
                sheet.suggest(Step::new("status").why("once LODEMAP_STORE names that store"));
                let merged = ledger.change_in(&other, |copy| own_log.copy_to(copy).map_err(Error::from))?;
                Outcome::merged(&other, merged)
            }
        };
        sheet.reply(&outcome)
    }
}

impl Outcome {
    fn merged(store: &Store, Merged { added, present }: Merged) -> Outcome {
        Outcome::Merged { store: store.location().into(), added, present }
    }
}

fn import(ledger: &Access, file: &Path) -> Result<Outcome> {
    let store = ledger.store()?;
    let merged = ledger.change(Log::Own, |log| log.import(&read(file)?, &ledger.author()?).map_err(Error::from))?;
    Ok(Outcome::merged(store, merged))
}

/// `named` is the other workspace's key, or its remote's URL.
fn link(ledger: &Access, named: &str) -> Result<Outcome> {
    let key_of_remote = if named.contains(['@', '/']) { normalised(named) } else { None };
    let key = checked_key(key_of_remote.as_deref().unwrap_or(named))?;
    let merged = ledger.change(Log::Own, |log| log.link(&key, &ledger.author()?).map_err(Error::from))?;
    Ok(Outcome::Linked { key, added: merged.added })
}

/// A reader that has seen enough may close the pipe.
fn export_to_stream(ledger: &Ledger<'_>, out: &mut dyn Write) -> Result<()> {
    match ledger.export(&mut GuardedJson(out)) {
        Ok(_) => Ok(()),
        Err(lodemap_store::Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// An earlier export is only replaced by a whole one.
fn export_to_file(ledger: &Ledger<'_>, path: &Path) -> Result<Head> {
    let failed = |error: io::Error| {
        // The error's own text names a temporary file.
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
            kind => kind.to_string(),
        };
        let message = format!("cannot write {}: {cause}", path.display());
        Error::new(Code::OutputFailed, message, "name another file")
    };
    let mut out = BufWriter::new(NamedTempFile::new_in(path.parent().unwrap_or(path)).map_err(failed)?);
    let head = ledger.export(&mut GuardedJson(&mut out))?;
    let file = out.into_inner().map_err(|error| failed(error.into()))?;
    file.as_file().sync_all().map_err(failed)?;
    lodemap_system::replace(file, path).map_err(failed)?;
    Ok(head)
}

/// An export may be of any size, so what is plainly something else is refused by its start.
fn read(path: &Path) -> Result<String> {
    let mend = "name a file that `store export` wrote";
    let failed = |error| Error::new(Code::InvalidArgument, format!("cannot read {}: {error}", path.display()), mend);
    let mut input: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(failed)?) };
    let mut bytes = Vec::new();
    input.by_ref().take(START_BYTES as u64).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() == START_BYTES && !bytes.contains(&b'{') {
        return Err(Error::new(Code::InvalidExport, "it does not start with an entry", mend));
    }
    input.read_to_end(&mut bytes).map_err(failed)?;
    encoding::exact("export", &bytes)
        .map_err(|fault| fault.reported_as(|cause| Error::new(Code::InvalidExport, cause, mend)))
}

impl Answer for Outcome {
    fn write(&self, out: &mut Text) {
        out.line(match self {
            Outcome::Exported { entries: 0, .. } | Outcome::Intact { entries: 0, .. } => "the ledger is empty".into(),
            Outcome::Exported { entries, hash } => format!("exported up to entry {entries}, hash {hash}"),
            Outcome::Intact { entries, hash } => format!("intact up to entry {entries}, hash {hash}"),
            Outcome::Merged { store, added, present } => {
                format!("entries in {store}: {added} added, {present} already there")
            }
            Outcome::Linked { key, added } => format!("{key} now names this workspace; entries brought over: {added}"),
        });
    }
}
