//! Which certificates a connection over TLS trusts, unless its address names a `tlsCAFile`.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use mongodb::options::{ClientOptions, Tls};
use tempfile::NamedTempFile;
use webpki_root_certs::TLS_SERVER_ROOT_CERTS;

/// Has the client trust the system's store, or what `SSL_CERT_FILE` and `SSL_CERT_DIR` name in its place.
///
/// Mozilla's roots stay, since a container may have no store, and Windows fills its own only on demand. The driver
/// takes roots only as a file, which must last until the client is made. Where none can be written, it has Mozilla's alone.
pub(super) fn trust_system(options: &mut ClientOptions) -> Option<NamedTempFile> {
    let Some(Tls::Enabled(tls)) = &mut options.tls else { return None };
    if tls.ca_file_path.is_some() {
        return None;
    }
    let own = rustls_native_certs::load_native_certs().certs;
    let roots = own.iter().chain(TLS_SERVER_ROOT_CERTS).map(|root| BASE64_STANDARD.encode(root));
    let pem: String =
        roots.map(|root| format!("-----BEGIN CERTIFICATE-----\n{root}\n-----END CERTIFICATE-----\n")).collect();
    let mut file = NamedTempFile::new().ok()?;
    file.write_all(pem.as_bytes()).ok()?;
    tls.ca_file_path = Some(file.path().to_owned());
    Some(file)
}
