//! Reading a MongoDB address as other clients do, without quoting a part of it that may be a password.

use mongodb::options::{ConnectionString, HostInfo};

use crate::Error;

/// Options that the driver refuses, and on which neither safety nor the choice of a server rests.
///
/// lodemap has limits on time and a write concern of its own, sends little, stores no UUID, and checks no revocation.
const PASSED_OVER: [&str; 17] = [
    "compressors",
    "fsync",
    "keepAlive",
    "maxLifeTimeMS",
    "safe",
    "serverSelectionTryOnce",
    "socketCheckIntervalMS",
    "socketTimeoutMS",
    "timeoutMS",
    "tlsDisableCertificateRevocationCheck",
    "tlsDisableOCSPEndpointCheck",
    "useNewUrlParser",
    "useUnifiedTopology",
    "uuidRepresentation",
    "waitQueueMultiple",
    "wTimeout",
    "zlibCompressionLevel",
];

pub(super) struct Address {
    pub(super) uri: ConnectionString,
    pub(super) database: String,
    /// Without credentials and options.
    pub(super) location: String,
}

impl Address {
    pub(super) fn parse(text: &str) -> Result<Address, Error> {
        let text = text.trim();
        let (base, query) = text.split_once('?').unwrap_or((text, ""));
        let options: Vec<_> =
            query.split('&').flat_map(at_semicolons).filter(|option| !is_passed_over(option)).collect();
        let uri = with_options(base, &options).map_err(|cause| refusal(base, &options, &cause))?;
        let database = uri.default_database.clone().ok_or(Error::BadUri("it names no database".into()))?;
        let path = base.split_once("://").and_then(|(_, rest)| rest.split_once('/'));
        if path.is_some_and(|(_, path)| path.contains('@')) {
            return Err(Error::BadUri("it is malformed, perhaps by a `/` in the password".into()));
        }
        let location = match &uri.host_info {
            HostInfo::DnsRecord(host) => format!("mongodb+srv://{host}/{database}"),
            HostInfo::HostIdentifiers(hosts) => {
                format!("mongodb://{}/{database}", hosts.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
            }
            _ => format!("mongodb:///{database}"),
        };
        Ok(Address { uri, database, location })
    }
}

/// Java's driver also takes `;` between options. Elsewhere it is a part of a value.
fn at_semicolons(text: &str) -> Vec<&str> {
    let mut options = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices(';') {
        let mut after_name = text[at + 1..].trim_start_matches(|c: char| c.is_ascii_alphabetic()).chars();
        if at + 1 == text.len() || after_name.next() == Some('=') {
            options.push(&text[start..at]);
            start = at + 1;
        }
    }
    options.push(&text[start..]);
    options
}

fn is_passed_over(option: &str) -> bool {
    // With a `?` in the password, what looks like an option holds the rest of it and the host.
    let is_listed = PASSED_OVER.iter().any(|name| name.eq_ignore_ascii_case(name_of(option)));
    option.is_empty() || (is_listed && !option.contains('@'))
}

fn name_of(option: &str) -> &str {
    option.split_once('=').map_or(option, |(name, _)| name)
}

/// The error is the driver's message.
fn with_options(base: &str, options: &[&str]) -> Result<ConnectionString, String> {
    let text = if options.is_empty() { base.to_owned() } else { format!("{base}?{}", options.join("&")) };
    ConnectionString::parse(text)
        .map_err(|error| error.kind.to_string().trim_start_matches("An invalid argument was provided: ").to_owned())
}

fn refusal(base: &str, options: &[&str], cause: &str) -> Error {
    let may_be_password = !base.contains('@') && options.iter().any(|option| option.contains('@'));
    if !may_be_password && with_options(base, &[]).is_ok() {
        // One option can need a later one, so the culprit follows the longest start that is taken.
        let taken = (0..options.len()).rfind(|&count| with_options(base, &options[..count]).is_ok()).unwrap_or(0);
        if let Some(name) = options.get(taken).map(|option| name_of(option)).filter(|name| is_plain_name(name)) {
            let is_known = !["Unsupported option", "feature", "'key=value'"].iter().any(|sign| cause.contains(sign));
            return Error::BadOption { name: name.to_owned(), is_known };
        }
    }
    // The driver quotes what it cannot read.
    let mut parts = [base].into_iter().chain(options.iter().copied());
    Error::BadUri(match parts.any(|part| part.contains('@') || part.to_lowercase().contains("password")) {
        true => "it is malformed, perhaps by a `:`, `/`, `?`, `#`, `%` or `@` in the password".into(),
        false => cause.to_owned(),
    })
}

fn is_plain_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}
