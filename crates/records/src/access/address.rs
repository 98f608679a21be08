//! A remote's URL as a key, which is the same for every address of one repository and differs between two.

/// The accounts through which a forge serves everyone's repositories, so that a path does not start at their home.
const FORGE_ACCOUNTS: [&str; 9] =
    ["git", "gitea", "gitlab", "gitolite", "gitolite3", "gitosis", "gogs", "forgejo", "gerrit"];
/// Hosts on which that holds for any account.
const FORGES: [&str; 6] =
    ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "git.launchpad.net", "git.sr.ht"];
/// Hosts for SSH through a firewall, and those that they stand for.
const ALIASES: [(&str, &str); 3] =
    [("ssh.github.com", "github.com"), ("altssh.gitlab.com", "gitlab.com"), ("altssh.bitbucket.org", "bitbucket.org")];

#[derive(Clone, Debug, Default)]
pub(super) struct Address {
    pub(super) key: String,
    /// Keys that the first release gave to this repository alone.
    pub(super) former: Vec<String>,
    /// The key that it gave to this path in every user's home.
    pub(super) shared: Option<String>,
}

/// A URL without its scheme, port, password and `.git`, in lower case.
struct Url<'a> {
    user: Option<&'a str>,
    host: &'a str,
    path: &'a str,
    starts_at_home: bool,
}

/// The key of a remote's URL in any of git's spellings, or nothing for a local path.
pub fn normalised(url: &str) -> Option<String> {
    Address::of(url).map(|address| address.key)
}

impl Address {
    pub(super) fn of(url: &str) -> Option<Address> {
        let url = url.trim().to_lowercase();
        let Url { user, host, path, starts_at_home } = Url::parse(&url)?;
        let literal = format!("{host}/{path}");
        if let Some(mut keys) = azure_keys(host, path) {
            let key = keys.remove(0);
            if literal != key && !keys.contains(&literal) {
                keys.push(literal);
            }
            return Some(Address { key, former: keys, shared: None });
        }
        if let Some((_, host)) = ALIASES.iter().find(|(alias, _)| *alias == host) {
            return Some(Address { key: format!("{host}/{path}"), former: vec![literal], shared: None });
        }
        let is_personal = |user: &&str| starts_at_home && !FORGE_ACCOUNTS.contains(user) && !FORGES.contains(&host);
        Some(match user.filter(is_personal) {
            Some(user) => {
                let key = format!("{host}/~{user}/{}", path.strip_prefix("~/").unwrap_or(path));
                Address { key, former: Vec::new(), shared: Some(literal) }
            }
            None => Address { key: literal, ..Address::default() },
        })
    }
}

impl Url<'_> {
    fn parse(url: &str) -> Option<Url<'_>> {
        let (scheme, rest) = url.split_once("://").map_or((None, url), |(scheme, rest)| (Some(scheme), rest));
        // A password may hold a `/`, and a path seldom holds an `@`.
        let (login, rest) = rest.rsplit_once('@').map_or((None, rest), |(login, rest)| (Some(login), rest));
        let (host, path, starts_at_home) = match scheme {
            Some("file") => return None,
            Some(scheme) => {
                let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
                let without_port = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
                let host = without_port.map_or(authority, |(host, _)| host);
                (host, path, scheme.contains("ssh") && path.starts_with("~/"))
            }
            None if url.split(':').next()?.contains(['/', '\\']) => return None,
            None => {
                // One letter before the colon is a drive.
                let (host, path) = rest.split_once(':').filter(|(host, _)| host.len() > 1)?;
                (host, path, path.starts_with("~/") || !path.starts_with(['/', '~']))
            }
        };
        let path = path.split(['?', '#']).next()?.trim_matches('/');
        Some(Url {
            user: login.and_then(|login| login.split(':').next()),
            host: host.trim_start_matches('*'),
            path: path.strip_suffix(".git").unwrap_or(path).trim_end_matches('/'),
            starts_at_home,
        })
    }
}

/// Each address of an Azure DevOps repository, the usual one over HTTPS first.
fn azure_keys(host: &str, path: &str) -> Option<Vec<String>> {
    let mut parts: Vec<&str> = path.split('/').collect();
    match host {
        "ssh.dev.azure.com" | "vs-ssh.visualstudio.com" if parts.first() == Some(&"v3") => _ = parts.remove(0),
        "vs-ssh.visualstudio.com" => return None,
        "dev.azure.com" => {}
        _ => parts.insert(0, host.strip_suffix(".visualstudio.com")?),
    }
    parts.retain(|part| !["_git", "_optimized", "_full", "defaultcollection"].contains(part));
    let (organisation, project, repository) = match parts[..] {
        [organisation, project, repository] => (organisation, project, repository),
        [organisation, name] => (organisation, name, name),
        _ => return None,
    };

    let mut keys = vec![
        format!("dev.azure.com/{organisation}/{project}/_git/{repository}"),
        format!("ssh.dev.azure.com/v3/{organisation}/{project}/{repository}"),
        format!("vs-ssh.visualstudio.com/v3/{organisation}/{project}/{repository}"),
        format!("{organisation}.visualstudio.com/{project}/_git/{repository}"),
        format!("{organisation}.visualstudio.com/defaultcollection/{project}/_git/{repository}"),
    ];
    if project == repository {
        keys.push(format!("dev.azure.com/{organisation}/_git/{repository}"));
    }
    Some(keys)
}

#[cfg(test)]
mod tests {
    use super::normalised;

    #[track_caller]
    fn check(key: &str, urls: &[&str]) {
        for url in urls {
            assert_eq!(normalised(url).as_deref(), Some(key), "{url}");
        }
    }

    #[test]
    fn every_spelling_of_a_remote_gives_one_key() {
        check(
            "example.com/team/shop",
            &[
                "https://example.com/Team/Shop.git",
                "https://ada:p/ss@w0rd@EXAMPLE.com:8443/team/shop/",
                "https://example.com/team/shop?token=secret",
                "ssh://git@example.com:2222/team/shop.git",
                "ssh://ada@example.com:29418/team/shop",
                "git@example.com:team/shop.git",
                "ada@example.com:/team/shop",
                "example.com:/team/shop/.git",
            ],
        );
        check("github.com/team/shop", &["org-1@github.com:team/shop", "ssh://git@ssh.github.com:443/team/shop.git"]);
        check(
            "dev.azure.com/team/web/_git/shop",
            &[
                "https://team@dev.azure.com/team/Web/_git/shop",
                "git@ssh.dev.azure.com:v3/team/Web/shop",
                "ssh://git@ssh.dev.azure.com/v3/team/web/shop",
                "team@vs-ssh.visualstudio.com:v3/team/web/shop",
                "https://team.visualstudio.com/DefaultCollection/web/_git/shop",
            ],
        );
        check("dev.azure.com/team/shop/_git/shop", &["https://dev.azure.com/team/_git/shop"]);
        for path in ["/srv/shop.git", "../shop", "file:///srv/shop", r"C:\shop", "./a:b"] {
            assert_eq!(normalised(path), None, "{path}");
        }
    }

    #[test]
    fn a_path_in_a_home_folder_is_its_users() {
        check(
            "host/~alice/shop",
            &["alice@host:shop", "alice@host:~/shop.git", "ssh://alice:pw@host/~/shop", "bob@host:~alice/shop"],
        );
        check("host/~bob/shop", &["bob@host:shop"]);
    }
}
