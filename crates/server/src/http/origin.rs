//! Whether a request was meant for this server, or was steered here by another site's page.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use axum::http::Uri;

/// A scheme, a host and a port, spelt as a browser spells an origin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    origin: String,
    host: String,
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Address, Self::Err> {
        const FORM: &str = "give http(s)://HOST[:PORT], without a path";
        let text = text.to_ascii_lowercase();
        let uri: Uri = text.parse().map_err(|_| FORM)?;
        let (Some(scheme @ ("http" | "https")), Some(host)) = (uri.scheme_str(), uri.host()) else { return Err(FORM) };
        let port = uri.port_u16().map_or(String::new(), |port| format!(":{port}"));
        if host.is_empty() || text.trim_end_matches('/') != format!("{scheme}://{host}{port}") {
            return Err(FORM);
        }
        let is_default = matches!((scheme, &*port), ("http", ":80") | ("https", ":443"));
        Ok(Address { origin: format!("{scheme}://{host}{}", if is_default { "" } else { &port }), host: host.into() })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin)
    }
}

/// Another site can point its own name at this server, but not a number or `localhost`. Any port will do, as at the
/// near end of a tunnel.
pub(super) fn is_own(host: &str, origin: Option<&str>, listen: IpAddr, public: &[Address]) -> bool {
    let Ok(asked) = format!("http://{host}").parse::<Address>() else { return false };
    let number = asked.host.trim_matches(['[', ']']).parse::<IpAddr>();
    let is_direct =
        asked.host == "localhost" || number.is_ok_and(|number| number.is_loopback() || !listen.is_loopback());
    let is_public = public.iter().any(|public| public.host == asked.host);
    let is_ours = |origin: Address| public.contains(&origin) || (is_direct && origin == asked);
    (is_direct || is_public) && origin.is_none_or(|origin| origin.parse().is_ok_and(is_ours))
}

#[cfg(test)]
mod tests {
    use super::is_own;

    #[test]
    fn only_the_servers_own_names_and_pages_pass() {
        let public = ["https://Map.example:443/".parse().unwrap()];
        for (host, origin, passes) in [
            ("127.0.0.1:7419", None, true),
            ("[::1]:9", Some("http://[::1]:9"), true),
            ("LOCALHOST:7419", Some("http://localhost:7419"), true),
            ("map.example", Some("https://map.example"), true),
            ("127.0.0.1:7419", Some("https://map.example"), true),
            ("map.example", Some("http://map.example"), false),
            ("localhost:7419", Some("http://localhost:3000"), false),
            ("localhost:7419", Some("null"), false),
            ("localhost.other.example", None, false),
            ("other.example@localhost", None, false),
            ("other.example", Some("http://other.example"), false),
            ("192.0.2.1", None, false),
            ("", None, false),
        ] {
            assert_eq!(is_own(host, origin, [127, 0, 0, 1].into(), &public), passes, "{host} {origin:?}");
        }
        assert!(is_own("192.0.2.1:7419", None, [0, 0, 0, 0].into(), &[]));
    }
}
