//! The stable names of errors.

/// Declares each code once, with the exit status and the meaning that the manual gives for it.
macro_rules! codes {
    ($($name:ident = $spelling:literal, $exit:literal, $meaning:literal;)*) => {
        /// The stable name of a kind of error.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $(#[doc = $meaning] $name,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$name,)*];

            pub fn as_str(self) -> &'static str {
                match self { $(Code::$name => $spelling,)* }
            }

            pub fn exit_status(self) -> u8 {
                match self { $(Code::$name => $exit,)* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Code::$name => $meaning,)* }
            }
        }
    };
}

codes! {
    UnknownTarget = "UNKNOWN_TARGET", 1, "Nothing in the map matches the target. The nearest names are listed.";
    AmbiguousTarget = "AMBIGUOUS_TARGET", 1, "Several things match the target. Their ids are listed.";
    UnknownName = "UNKNOWN_NAME", 1, "A name in a selector matches nothing. The nearest names are listed.";
    NoMatch = "NO_MATCH", 1, "No symbol matches the selector, and the command needs some.";
    BudgetTooSmall = "BUDGET_TOO_SMALL", 1, "The budget cannot hold the least of the answer. The size needed is given.";
    WrongWorkspace = "WRONG_WORKSPACE", 1, "The server does not serve that `root`, or the token does not cover it.";
    Unauthenticated = "UNAUTHENTICATED", 1, "The request's token is missing, unknown or revoked.";
    ForeignOrigin = "FOREIGN_ORIGIN", 1, "The request's `Host` or `Origin` is not the server's.";
    UnknownToken = "UNKNOWN_TOKEN", 1, "The store has no token with that id.";
    Cancelled = "CANCELLED", 1, "The client withdrew the request.";
    UnknownRef = "UNKNOWN_REF", 1, "The ref names no commit of the repository.";
    InvalidPatch = "INVALID_PATCH", 1, "The patch cannot be read, is no unified diff, or does not fit the files.";
    DiffUnavailable = "DIFF_UNAVAILABLE", 1, "Git cannot give that diff: there is no repository, or too little of it.";
    UnknownAudit = "UNKNOWN_AUDIT", 1, "The workspace has no audit with that id.";
    NothingToAudit = "NOTHING_TO_AUDIT", 1, "The diff is empty, nothing fits the selector or the goal, or all of the earlier audit still holds.";
    AuditClosed = "AUDIT_CLOSED", 1, "The audit has ended.";
    NotOnFrontier = "NOT_ON_FRONTIER", 1, "The target is not waiting to be inspected in that audit.";
    FrontierNotEmpty = "FRONTIER_NOT_EMPTY", 1, "The audit cannot close while something is to be inspected.";
    UnknownRule = "UNKNOWN_RULE", 1, "The workspace has no rule with that id.";
    UnknownWork = "UNKNOWN_WORK", 1, "The workspace has no work with that id.";
    IllegalStep = "ILLEGAL_STEP", 1, "The state of the work, or of its effect, does not allow that step. The legal ones are listed.";
    BaselineDrift = "BASELINE_DRIFT", 1, "The criteria or the contract have changed since the work was planned.";
    EvidenceRequired = "EVIDENCE_REQUIRED", 1, "The step needs an observation, or evidence that passed, and there is none.";
    EvidenceStale = "EVIDENCE_STALE", 1, "The evidence does not hold in this checkout, or cannot be checked.";
    InvalidJunit = "INVALID_JUNIT", 1, "The JUnit report cannot be read, or is malformed.";
    InvalidCoverage = "INVALID_COVERAGE", 1, "A coverage report is cut, empty, of other code, or names no test. Nothing was stored.";
    WrongRole = "WRONG_ROLE", 1, "The step is a verifier's or a person's.";
    NotIndependent = "NOT_INDEPENDENT", 1, "The verifier is an actor who did the work.";
    ChangedSinceShown = "CHANGED_SINCE_SHOWN", 1, "The record or its code is no longer as the person was shown it. Nothing was decided.";
    WorkElsewhere = "WORK_ELSEWHERE", 1, "The claimed edits are not in this checkout, so they cannot be passed or accepted from it.";
    UnknownContract = "UNKNOWN_CONTRACT", 1, "The workspace has no contract with that id, or the contract no such clause.";
    InvalidContract = "INVALID_CONTRACT", 1, "The file cannot be read as a specification.";
    GenerationConflict = "GENERATION_CONFLICT", 1, "The promotion does not build on the generation in force.";
    ContractDamaged = "CONTRACT_DAMAGED", 1, "A generation does not match its hash. It is never rebuilt from the file.";
    LargerContext = "SPLIT_OR_ROUTE_LARGER_CONTEXT", 1, "What may not be left out exceeds the budget. The size needed is given.";
    UnknownPacket = "UNKNOWN_PACKET", 1, "The work has no packet with that hash.";
    UnknownEffect = "UNKNOWN_EFFECT", 1, "The work has no effect with that key.";
    EffectOutstanding = "EFFECT_OUTSTANDING", 1, "The work cannot close: a required effect is not known to have happened.";
    UnknownNote = "UNKNOWN_NOTE", 1, "The workspace has no note with that id.";
    UnknownRecord = "UNKNOWN_RECORD", 1, "The workspace has no record of any kind with that id.";
    NoteWithheld = "NOTE_WITHHELD", 1, "The note is another owner's and unreviewed, or untrusted, or rejected.";
    RecordErased = "RECORD_ERASED", 1, "A person has erased the record.";
    CredentialRefused = "CREDENTIAL_REFUSED", 1, "The text looks like a key, a token or a password.";
    DependencyCycle = "DEPENDENCY_CYCLE", 1, "The note would rest on itself, or on a note that it speaks against.";
    InvalidNoteFile = "INVALID_NOTE_FILE", 1, "A file cannot be read as a note. It is named with the cause.";
    KeyReused = "IDEMPOTENCY_KEY_REUSED", 1, "The idempotency key belongs to another request.";
    InvalidExport = "INVALID_EXPORT", 1, "The file is not a whole export of a ledger.";
    LedgerDamaged = "LEDGER_DAMAGED", 1, "An entry is missing or altered. The first is named.";
    NewerLedger = "NEWER_LEDGER", 1, "A newer lodemap has written what this one cannot handle.";
    WrongDatabase = "WRONG_DATABASE", 1, "The store is not `LODEMAP_EXPECTED_DATABASE`.";
    InvalidArgument = "INVALID_ARGUMENT", 2, "An argument is missing, unknown, empty or of the wrong form.";
    InvalidDate = "INVALID_DATE", 2, "A date does not exist or is ambiguous, or a period ends before it begins.";
    InvalidRegex = "INVALID_REGEX", 2, "The regular expression does not parse, or is too large.";
    InvalidSelector = "INVALID_SELECTOR", 2, "A selector has an unknown term or value, or cannot be read.";
    InputTooLong = "INPUT_TOO_LONG", 2, "A text is longer than its limit.";
    InvalidRoot = "INVALID_ROOT", 2, "The root is missing, is no folder, or is the home folder or `/`; or several were given where one is needed.";
    FilesChanging = "FILES_CHANGING", 3, "Files kept changing while the answer was being made.";
    MapUnavailable = "STRUCTURAL_CONTEXT_UNAVAILABLE", 3, "The map could not be built or read.";
    RepositoryUnreadable = "REPOSITORY_UNREADABLE", 3, "Git refuses the repository, so which ledger is its own is not known. Nothing was stored.";
    InvalidStore = "INVALID_STORE", 3, "The store's URI cannot be used.";
    StoreDenied = "STORE_DENIED", 3, "MongoDB refused the credentials, or the user lacks a right.";
    StoreUnavailable = "STORE_UNAVAILABLE", 3, "The store did not answer in time. Nothing was stored.";
    WriteUnconfirmed = "WRITE_UNCONFIRMED", 3, "The store went away during a write, which may or may not be stored.";
    CoverageUnavailable = "COVERAGE_UNAVAILABLE", 3, "The recorded coverage cannot be read or written. Nothing was stored.";
    ConnectionFailed = "CONNECTION_FAILED", 3, "What `lodemap mcp` was sent did not open an MCP connection.";
    CannotListen = "CANNOT_LISTEN", 3, "The address is taken, or is not this machine's.";
    ServerBusy = "SERVER_BUSY", 3, "The server has its most requests in flight. Nothing was done.";
    OutputFailed = "OUTPUT_FAILED", 3, "The answer could not be written, as on a full disk.";
    Internal = "INTERNAL", 3, "A bug in lodemap. It costs only that request.";
}
