//! MongoDB as it is deployed, misconfigured and lost.

use std::net::TcpListener;
use std::process::Command;

use expect_test::expect;
use mongodb::bson::doc;
use serde_json::json;

use super::Backend;
use super::mongod::{Mongod, fresh_database, run_command};
use super::team::{SHOP, Team};
use crate::harness::Outcome;

#[test]
fn a_bad_uri_is_explained_without_its_password() {
    let team = Team::new(Backend::Embedded, SHOP);
    let held = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = held.local_addr().unwrap();
    let uris = [
        format!("postgres://{host}/db"),
        format!("mongodb://{host}"),
        format!("mongodb://{host}/db?colour=red"),
        format!("mongodb://ada:hunter2@{host}/db?timeoutMS=5&appName=a&tlsAllowInvalidHostnames=true"),
        format!("mongodb://ada:hunter2@{host}/db?maxStalenessSeconds=90&readPreference=secondary&maxPoolSize=many&w=1"),
        format!("mongodb://ada:hunter2@{host}/db?appName=@ada@&tlsCertificateKeyFilePassword=hunter2"),
        format!("mongodb://ada:1/db?hunter=2@{host}/db"),
        format!("mongodb://ada:hunter@2@{host}/db"),
        format!("mongodb://{host}/hunter2@{host}/db"),
        format!("mongodb+srv://{host}/db"),
    ];
    let errors =
        uris.map(|uri| team.run(&format!("LODEMAP_STORE={uri} audit start rate")).lines().next().unwrap().to_owned());
    expect![[r#"
        error[INVALID_STORE]: the store's URI cannot be used: unsupported connection string scheme
        error[INVALID_STORE]: the store's URI cannot be used: it names no database
        error[INVALID_STORE]: the store's URI has the unsupported option `colour`
        error[INVALID_STORE]: the store's URI has the unsupported option `tlsAllowInvalidHostnames`
        error[INVALID_STORE]: the store's URI has a value that cannot be used for `maxPoolSize`
        error[INVALID_STORE]: the store's URI has the unsupported option `tlsCertificateKeyFilePassword`
        error[INVALID_STORE]: the store's URI cannot be used: it is malformed, perhaps by a `:`, `/`, `?`, `#`, `%` or `@` in the password
        error[INVALID_STORE]: the store's URI cannot be used: it is malformed, perhaps by a `:`, `/`, `?`, `#`, `%` or `@` in the password
        error[INVALID_STORE]: the store's URI cannot be used: it is malformed, perhaps by a `:`, `/`, `?`, `#`, `%` or `@` in the password
        error[INVALID_STORE]: the store's URI cannot be used: a port cannot be specified with 'mongodb+srv'"#]].assert_eq(&errors.join("\n"));
    team.check("LODEMAP_STORE=nonsense explore rate --view source\nLODEMAP_EXPECTED_DATABASE=team audit start rate", expect![[r#"
        $ LODEMAP_STORE=nonsense explore rate --view source
        shop/tax.py:1 rate
        1 def rate(country):
        2     return {"de": 19, "fr": 20}.get(country, 0)

        gap: the ledger is unavailable, so its records are left out: the store's URI cannot be used: connection string contains no scheme

        $ LODEMAP_EXPECTED_DATABASE=team audit start rate
        error[WRONG_DATABASE]: the store is STORE, not the database `team`
        next: make LODEMAP_STORE and LODEMAP_EXPECTED_DATABASE agree
        exit 1
    "#]]);
    assert_eq!(team.json("store verify")["entries"], 0);
}

#[test]
fn with_the_store_down_the_map_answers_and_writes_are_refused() {
    // It takes connections and never answers, which is the slowest way to be down.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = format!("mongodb://ada:hunter2@{}/db", silent.local_addr().unwrap());
    let team = Team { uri: Some(uri), ..Team::new(Backend::Embedded, SHOP) };
    let north = team.json("north rate");
    assert_eq!(north["focus"][0]["name"], "rate");
    expect![[r#"["the ledger is unavailable, so its records are left out: mongodb://HOST/db is unavailable: no answer within 1.2 s"]"#]].assert_eq(&team.stable(&north["gaps"].to_string()));
    team.check("audit start rate\nstatus", expect![[r#"
        $ audit start rate
        error[STORE_UNAVAILABLE]: mongodb://HOST/db is unavailable: no primary server was found
        next: check that the store can be reached, and try again
        exit 3

        $ status
        health: store_unavailable
        warning: mongodb://HOST/db is unavailable: no primary server was found; check that the store can be reached, and try again
        store: mongodb://HOST/db (mongodb)
        map: 5 files (4 python), 10 symbols, 15 edges
        calls: 100.0% resolved (4 internal, 2 foreign, 0 unresolved), and 0 of a variable
        built: just now
    "#]]);
    assert!(!team.workspace.root().with_file_name("data").exists());
}

#[test]
fn only_our_collection_in_the_expected_mongodb_database_is_touched() {
    let team = Team { uri: Some(fresh_database()), ..Team::new(Backend::Embedded, SHOP) };
    let uri = team.uri.as_ref().unwrap();
    team.check_refused(
        "LODEMAP_EXPECTED_DATABASE=other audit start rate",
        expect![[r#"
        $ LODEMAP_EXPECTED_DATABASE=other audit start rate
        error[WRONG_DATABASE]: the store is STORE, not the database `other`
        next: make LODEMAP_STORE and LODEMAP_EXPECTED_DATABASE agree
        exit 1
    "#]],
    );
    team.given(&format!("LODEMAP_EXPECTED_DATABASE={} audit start rate", uri.rsplit('/').next().unwrap()));
    let collections = json!(run_command(uri, doc! {"listCollections": 1, "nameOnly": true}));
    assert_eq!(collections["cursor"]["firstBatch"], json!([{"name": "lodemap_entries", "type": "collection"}]));
}

#[test]
fn a_mongodb_replica_set_with_passwords_and_tls() {
    let team = Team::new(Backend::Embedded, SHOP);
    let script = "
        key='-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1'
        openssl req -x509 $key -subj /CN=authority -keyout ca.key -out ca.pem
        openssl req -x509 $key -subj /CN=server -CA ca.pem -CAkey ca.key -keyout server.key -out server.crt \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
        cat server.key server.crt > server.pem
        echo sharedsecret > set.key; chmod 600 set.key";
    let folder = tempfile::tempdir().unwrap();
    let made = Outcome::of(Command::new("sh").args(["-ec", script]).current_dir(&folder), "");
    assert_eq!(made.status, Some(0), "{}", made.stderr);
    let file = |name| folder.path().join(name).display().to_string();
    let server = Mongod::start(&[
        "--replSet=set",
        &format!("--keyFile={}", file("set.key")),
        "--tlsMode=requireTLS",
        "--tlsAllowConnectionsWithoutCertificates",
        &format!("--tlsCAFile={}", file("ca.pem")),
        &format!("--tlsCertificateKeyFile={}", file("server.pem")),
    ]);
    let (host, tls) = (format!("127.0.0.1:{}", server.port), format!("tls=true&tlsCAFile={}", file("ca.pem")));
    let members = doc! {"_id": "set", "members": [{"_id": 0, "host": &host}]};
    run_command(&format!("mongodb://{host}/admin?{tls}&directConnection=true"), doc! {"replSetInitiate": members});
    let user = doc! {"createUser": "ada", "pwd": "hunter/2", "roles": [{"role": "readWrite", "db": "team"}]};
    let first = doc! {"createUser": "first", "pwd": "first", "roles": ["userAdminAnyDatabase"]};
    run_command(&format!("mongodb://{host}/admin?{tls}&replicaSet=set"), first);
    run_command(&format!("mongodb://first:first@{host}/admin?{tls}"), user);

    let uri = |login: &str, database: &str, options: &str| {
        format!("LODEMAP_STORE=mongodb://{login}{host}/{database}?authSource=admin&{options}")
    };
    let refusals = [
        uri("ada:hunter3@", "team", &tls),
        format!("LODEMAP_STORE=mongodb://{host}/team?{tls}"),
        uri("ada:hunter%2F2@", "another", &tls),
        uri("ada:hunter%2F2@", "team", "tls=true&serverSelectionTimeoutMS=2000"),
    ];
    expect![[r#"
        error[STORE_DENIED]: mongodb://HOST/team refused the credentials: SCRAM failure: Authentication failed.
        next: check the user, password and `authSource` in the URI; the user needs the role `readWrite`
        exit 3
        error[STORE_DENIED]: mongodb://HOST/team refused the credentials: Command find requires authentication
        next: check the user, password and `authSource` in the URI; the user needs the role `readWrite`
        exit 3
        error[STORE_DENIED]: mongodb://HOST/another refused the credentials: not authorized on another to execute command
        next: check the user, password and `authSource` in the URI; the user needs the role `readWrite`
        exit 3
        error[STORE_UNAVAILABLE]: mongodb://HOST/team has a certificate whose issuer is not trusted
        next: add the issuer to the system's store, or name its PEM file in SSL_CERT_FILE or as `tlsCAFile` in the URI
        exit 3
    "#]].assert_eq(&refusals.map(|store| team.run(&format!("{store} audit start rate"))).concat());
    let of_other_clients = "socketTimeoutMS=5000&TimeoutMS=5000&compressors=zstd,zlib&uuidRepresentation=standard&";
    let store = uri("ada:hunter%2F2@", "team", &format!("{of_other_clients}wTimeout=1;tls=true&"));
    team.given(&format!("SSL_CERT_FILE={} {store} audit start rate", file("ca.pem")));
    let store = uri("ada:hunter%2F2@", "team", &tls);
    expect![[r#"
        health: ok
        store: mongodb://HOST/team (mongodb)
        workspace: $ROOT, 1 entry
        open: audit 1, work 0, note 0
          A1 open: general audit of shop/tax.py::rate (ada/cli TIME)
        map: 5 files (4 python), 10 symbols, 15 edges
        calls: 100.0% resolved (4 internal, 2 foreign, 0 unresolved), and 0 of a variable
        built: just now
    "#]]
    .assert_eq(&team.run(&format!("{store} status")));
}
