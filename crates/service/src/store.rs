//! `store`: the workspace's ledger as a whole.

use std::io;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use lodemap_answer::{Answer, Code, Error, GuardedJson, Reply, Result, Step, Text};
use lodemap_ledger::Head;
use lodemap_records::Log;
use lodemap_records::access::{checked_key, normalised};
use lodemap_store::{Ledger, Merged, Store};
use serde::Serialize;

use crate::Context;
use crate::input::encoding;

const MAX_URI_BYTES: usize = 8192;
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
        // Each of these is about the whole ledger, so none can do with what may be the wrong one.
        cx.ledger.require_certain()?;
        let ledger = cx.ledger.own()?;
        let merged = |store: &Store, Merged { added, present }| Outcome::Merged {
            store: store.location().into(),
            added,
            present,
        };
        cx.sheet.reply(&match self {
            StoreOp::Export { file: Some(file) } if file != "-" => {
                let Head { seq, hash, .. } = export_to(&ledger, file)?;
                Outcome::Exported { entries: seq, hash }
            }
            StoreOp::Export { .. } => {
                return match ledger.export(&mut GuardedJson(out)) {
                    Err(lodemap_store::Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                    exported => exported.map(drop).map_err(Error::from),
                }
                .map(|()| Reply { body: String::new(), failed: false });
            }
            StoreOp::Import { file } => merged(
                cx.ledger.store()?,
                cx.ledger.change(Log::Own, |ledger| -> Result<_> {
                    Ok(ledger.import(&read(file)?, &cx.ledger.author()?)?)
                })?,
            ),
            StoreOp::Verify => {
                let Head { seq, hash, .. } = ledger.verify()?;
                Outcome::Intact { entries: seq, hash }
            }
            StoreOp::Link { key } => {
                let key = checked_key(&normalised(key).filter(|_| key.contains(['@', '/'])).unwrap_or(key.clone()))?;
                cx.sheet.suggest(Step::new("status"));
                Outcome::Linked {
                    added: cx
                        .ledger
                        .change(Log::Own, |ledger| -> Result<_> { Ok(ledger.link(&key, &cx.ledger.author()?)?) })?
                        .added,
                    key,
                }
            }
            StoreOp::Copy { uri } => {
                let other = Store::mongodb(&cx.input.text("URI", uri, MAX_URI_BYTES)?, cx.workspace.cache_dir())?;
                cx.sheet.suggest(Step::new("status").why("once LODEMAP_STORE names that store"));
                merged(&other, cx.ledger.change_in(&other, |copy| -> Result<_> { Ok(ledger.copy_to(copy)?) })?)
            }
        })
    }
}

/// An earlier export is only replaced by a whole one.
fn export_to(ledger: &Ledger<'_>, path: &Path) -> Result<Head> {
    let failed = |error: io::Error| {
        Error::new(
            Code::OutputFailed,
            format!("cannot write {}: {}", path.display(), error.kind()),
            "name another file",
        )
    };
    let mut out = BufWriter::new(tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path)).map_err(failed)?);
    let head = ledger.export(&mut GuardedJson(&mut out))?;
    let file = out.into_inner().map_err(|error| failed(error.into()))?;
    file.as_file().sync_all().map_err(failed)?;
    file.persist(path).map_err(|error| failed(error.into()))?;
    Ok(head)
}

/// An export may be of any size, so what is plainly something else is refused by its start.
fn read(path: &Path) -> Result<String> {
    let mend = "name a file that `store export` wrote";
    let failed = |error| Error::new(Code::InvalidArgument, format!("cannot read {}: {error}", path.display()), mend);
    let mut input: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path).map_err(failed)?) };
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
