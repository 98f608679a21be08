//! The code and the mend for each failure of the crates below.

use lodemap_analysis::search::{BadGlob, BadPattern};
use lodemap_analysis::target::Miss;
use lodemap_ledger::Tombstone;
use lodemap_records::By;

use crate::{Code, Error, Step};

pub const PATCH_MEND: &str = "give a unified diff against the files as they are, such as `git diff` writes";

impl From<lodemap_analysis::Error> for Error {
    fn from(error: lodemap_analysis::Error) -> Error {
        use lodemap_analysis::Error::{Changed, Git, Index, NoRepository, Search};
        let with = |code, mend: &str| Error::new(code, error.to_string(), mend);
        match &error {
            Changed(_) => with(Code::FilesChanging, "ask again once the writing has stopped"),
            Index(cause) => of_index(cause),
            Git(cause) => of_git(cause),
            NoRepository(_) => with(Code::DiffUnavailable, "give a patch with --diff, or name what you change")
                .with_step(Step::new("impact").arg("target", "TARGET")),
            Search(_) => with(Code::Internal, "report it"),
        }
    }
}

impl From<lodemap_records::Error> for Error {
    fn from(error: lodemap_records::Error) -> Error {
        use lodemap_records::Error as Cause;
        let with = |code, mend: &str| Error::new(code, error.to_string(), mend);
        match &error {
            Cause::Analysis(cause) => cause.clone().into(),
            Cause::Store(cause) => of_store(cause),
            Cause::WrongDatabase { .. } => {
                with(Code::WrongDatabase, "make LODEMAP_STORE and LODEMAP_EXPECTED_DATABASE agree")
            }
            Cause::NoHome { variable } => with(Code::MapUnavailable, &format!("set {variable}")),
            Cause::NotUtf8 { variable } => with(Code::InvalidArgument, &format!("correct {variable}")),
            Cause::Empty { name } => with(Code::InvalidArgument, &format!("give a {name}")),
            Cause::TooLong { .. } => with(Code::InputTooLong, "keep the part that matters"),
            Cause::BadActor(_) => with(Code::InvalidArgument, "give NAME or OWNER/NAME"),
            Cause::BadRole(_) => with(Code::InvalidArgument, "correct LODEMAP_ROLE"),
            Cause::ReservedKey => with(Code::InvalidArgument, "choose another key"),
            Cause::SeveralRoots { first } => {
                let mend =
                    format!("give one root, such as {}: with a single -C, or as `root` over MCP", first.display());
                with(Code::InvalidRoot, &mend)
            }
            Cause::RepositoryUnreadable { mend, .. } => with(Code::RepositoryUnreadable, mend),
            Cause::ContractDamaged { .. } => with(
                Code::ContractDamaged,
                "delete the cache and run `lodemap store verify`; then restore the store, or have a person promote it again",
            ),

            Cause::UnknownNote(_) => {
                with(Code::UnknownNote, "look for it").with_step(Step::new("memory").arg("op", "recall"))
            }
            Cause::NoteWithheld { .. } => with(Code::NoteWithheld, "leave it to a person's review"),
            Cause::DependencyCycle(_) => with(Code::DependencyCycle, "leave that ground out"),
            Cause::ImportCycle => with(Code::DependencyCycle, "remove one link"),
            Cause::UntrustedGround => with(Code::NoteWithheld, "remember a new note that depends on it"),
            Cause::SubjectMissing(_) => with(Code::UnknownTarget, "give `about`: the code that the note is now about"),
            Cause::BadDate(_) => {
                with(Code::InvalidDate, "give dates as 2024-03-31 or 2024-03-31T12:00:00Z, the start before the end")
            }
        }
    }
}

impl From<lodemap_selectors::Error> for Error {
    fn from(error: lodemap_selectors::Error) -> Error {
        use lodemap_selectors::Error::{Analysis, Invalid, NoRoutes, Unknown};
        match error {
            Analysis(cause) => cause.into(),
            Invalid { cause, mend } => Error::new(Code::InvalidSelector, cause, mend),
            NoRoutes => {
                let mend =
                    "if this is a web application, its framework is not known: select its handlers, as by `decorator:`";
                Error::new(Code::UnknownName, error.to_string(), mend)
            }
            Unknown(name) => {
                let mend = if name.nearest.is_empty() {
                    "check the term, or leave it out"
                } else {
                    "correct it, perhaps to one of these"
                };
                Error::new(Code::UnknownName, name.cause, mend).with_candidates(name.nearest)
            }
        }
    }
}

impl From<lodemap_coverage::Error> for Error {
    fn from(error: lodemap_coverage::Error) -> Error {
        use lodemap_coverage::{Error as Cause, Fault};
        let with = |code, mend: &str| Error::new(code, error.to_string(), mend);
        let refused = |mend| with(Code::InvalidCoverage, mend);
        match &error {
            Cause::Analysis(cause) => cause.clone().into(),
            Cause::Report { fault, .. } => match fault {
                Fault::UnknownFormat => {
                    refused("give a `.coverage` file, an `lcov.info`, or what `go test -coverprofile` wrote")
                }
                Fault::Damaged(_) => refused("record it again, and let the run finish"),
                Fault::Empty => {
                    refused("record it again, and check that tests ran and that the right folder is measured")
                }
                Fault::Foreign(_) => refused("record it again in this checkout, and add it before the next edit"),
                Fault::Unnamed | Fault::UnknownTests(_) => refused(
                    "give --test the test or the file that was run; only `pytest --cov-context=test` names them itself",
                ),
            },
            Cause::Unwritable { .. } => with(Code::CoverageUnavailable, "make room there, or set LODEMAP_DATA_DIR"),
            Cause::Unreadable { .. } => with(Code::CoverageUnavailable, "remove it, and add the reports again")
                .with_step(Step::new("coverage").arg("op", "clear")),
        }
    }
}

impl From<Tombstone> for Error {
    fn from(Tombstone { id, by }: Tombstone) -> Error {
        Error::new(Code::RecordErased, format!("{id} was erased by {}", By::from(&by)), "do not record its text again")
    }
}

impl From<Miss> for Error {
    fn from(miss: Miss) -> Error {
        let unknown = |message: String, mend: &str| Error::new(Code::UnknownTarget, message, mend);
        let search = |text: &str| Step::new("find").arg("query", text);
        match miss {
            Miss::Unknown { text, nearest } if nearest.is_empty() => {
                let mend = "give a name, a path, PATH:LINE or an id, or search";
                unknown(format!("nothing matches `{text}`"), mend).with_step(search(&text))
            }
            Miss::Unknown { text, nearest } => {
                let message = format!("nothing matches `{text}`; the nearest are");
                unknown(message, "give one of these ids").with_candidates(nearest)
            }
            Miss::Ambiguous { text, matches, are_paths, first } => {
                let message = format!("`{text}` has {matches} matches");
                let mend = "give one of these ids, or PATH:LINE";
                if matches == first.len() {
                    return Error::new(Code::AmbiguousTarget, message, mend).with_candidates(first);
                }
                let all = if are_paths { search(&text).flag("files") } else { search(&text) };
                let error = Error::new(Code::AmbiguousTarget, message, format!("{mend}, or list them all"));
                error.with_step(all).with_candidates(first)
            }
            Miss::NoSuchLine { path, line, last_line } => {
                unknown(format!("{path} has no line {line}"), &format!("give a line from 1 to {last_line}"))
            }
            Miss::OutsideRoot { path, root } => {
                let mend = "give a path inside the root, or choose another root";
                unknown(format!("{path} is outside the root, {}", root.display()), mend)
            }
            Miss::Unmapped { path, skipped } => {
                let why = skipped.map_or("ignored, or holds no file".to_owned(), |reason| format!("skipped: {reason}"));
                unknown(format!("{path} is not in the map ({why})"), "read it directly, or see what is mapped")
                    .with_step(Step::new("explore").arg("target", "."))
            }
        }
    }
}

impl From<BadGlob> for Error {
    fn from(error: BadGlob) -> Error {
        let mend = "write it like `src/**/*.{py,rs}`, or give a part of the path";
        Error::new(Code::InvalidArgument, error.to_string(), mend)
    }
}

impl From<BadPattern> for Error {
    fn from(error: BadPattern) -> Error {
        match &error {
            BadPattern::SpansLines => Error::new(Code::InvalidArgument, error.to_string(), "give one of them"),
            BadPattern::NoRegex { pattern, cause } => {
                Error::new(Code::InvalidRegex, cause, "escape what is literal with `\\`, or search for it as it is")
                    .with_step(Step::new("find").arg("query", pattern).flag("text"))
            }
        }
    }
}

impl From<lodemap_index::Changed> for Error {
    fn from(changed: lodemap_index::Changed) -> Error {
        lodemap_analysis::Error::from(changed).into()
    }
}

impl From<lodemap_index::Error> for Error {
    fn from(error: lodemap_index::Error) -> Error {
        of_index(&error)
    }
}

impl From<lodemap_git::Error> for Error {
    fn from(error: lodemap_git::Error) -> Error {
        of_git(&error)
    }
}

impl From<lodemap_store::Error> for Error {
    fn from(failure: lodemap_store::Error) -> Error {
        of_store(&failure)
    }
}

fn of_index(error: &lodemap_index::Error) -> Error {
    use lodemap_index::Error::{Cancelled, Failed, Root, TooManyFiles};
    let (code, mend) = match error {
        Root { .. } => (Code::InvalidRoot, "check that the folder exists and can be read"),
        TooManyFiles { .. } => (Code::MapUnavailable, "choose a smaller root, or ignore some in .gitignore"),
        Cancelled => (Code::Cancelled, "ask again"),
        Failed(_) => (Code::MapUnavailable, "ask again, and report it if it recurs"),
    };
    Error::new(code, error.to_string(), mend)
}

fn of_git(error: &lodemap_git::Error) -> Error {
    use lodemap_git::Error as Git;
    let (code, mend) = match error {
        Git::InCheckout { cause, .. } => {
            let mut named = of_git(cause);
            named.message = error.to_string();
            return named;
        }
        Git::BadPatch(_) => (Code::InvalidPatch, PATCH_MEND),
        Git::UnknownRef(_) => (Code::UnknownRef, "give a branch, tag or commit that `git log` accepts, or fetch it"),
        Git::Unrelated(_) => (Code::DiffUnavailable, "give a ref that shares history with HEAD"),
        Git::Shallow(_) => (Code::DiffUnavailable, "get more history with `git fetch --unshallow`"),
        Git::NoCommits => (Code::DiffUnavailable, "ask without a ref: every file then counts as added"),
        Git::Unmerged(_) => (Code::DiffUnavailable, "resolve it and `git add` it, or ask about the uncommitted diff"),
        Git::MissingObject(_) => (Code::DiffUnavailable, "run `git diff` for the same commits, which fetches it"),
        Git::Unavailable(_) => (Code::DiffUnavailable, "install git 2.31 or later, or name targets"),
        Git::Failed { .. } => (Code::DiffUnavailable, "mend what git reports, or name targets"),
    };
    Error::new(code, error.to_string(), mend)
}

fn of_store(failure: &lodemap_store::Error) -> Error {
    use lodemap_store::Error as Failure;
    let error = |code, mend: &str| Error::new(code, failure.to_string(), mend);
    match failure {
        Failure::BadUri(_) => error(
            Code::InvalidStore,
            "give mongodb://USER:PASSWORD@HOST:PORT/DATABASE, with the password percent-encoded",
        ),
        Failure::BadOption { is_known: true, .. } => {
            error(Code::InvalidStore, "correct it in LODEMAP_STORE, or remove it")
        }
        Failure::BadOption { is_known: false, .. } => {
            error(Code::InvalidStore, "check its spelling in LODEMAP_STORE, or remove it")
        }
        Failure::Untrusted { .. } => error(
            Code::StoreUnavailable,
            "add the issuer to the system's store, or name its PEM file in SSL_CERT_FILE or as `tlsCAFile` in the URI",
        ),
        Failure::Denied { .. } => error(
            Code::StoreDenied,
            "check the user, password and `authSource` in the URI; the user needs the role `readWrite`",
        ),
        Failure::Unavailable { .. } => {
            error(Code::StoreUnavailable, "check that the store can be reached, and try again")
        }
        Failure::Projection(_) => error(Code::StoreUnavailable, "try again: the cache is rebuilt from the store"),
        Failure::Unconfirmed(_) => error(
            Code::WriteUnconfirmed,
            "once the store is back, repeat the request with its idempotency key, or read the record's status",
        ),
        Failure::Damaged(_) => {
            error(Code::LedgerDamaged, "restore the store from a backup, or import an export into an empty one")
        }
        Failure::Newer { .. } => error(Code::NewerLedger, "upgrade lodemap"),
        Failure::KeyReused { .. } => error(Code::KeyReused, "give each request a key of its own"),
        Failure::TooLarge { .. } => error(Code::InputTooLong, "name fewer targets at a time"),
        Failure::BadExport { .. } => {
            error(Code::InvalidExport, "export the ledger again").with_step(Step::new("store").arg("op", "export"))
        }
        Failure::Output(_) => error(Code::OutputFailed, "send it elsewhere"),
    }
}
