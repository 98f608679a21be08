//! No answer prints a credential unless its file or its text was asked for.

use expect_test::expect;
use serde_json::json;

use crate::harness::Workspace;
use crate::peer::Peer;

/// Each credential has `zq` in it, and nothing else has.
const FILES: &str = r#"
    //- config/secrets.yaml
    database:
      user: shop
      password: zqhorse
    //- credentials.json
    {"database": {"password": "zqbattery", "rotate": true}}
    //- database.env
    # Rotate the database password monthly. It was zqold.
    DATABASE_PASSWORD=zqstaple
    //- compose.yml
    database:
      image: postgres
      password: zq4horse7
    //- README.md
    # The database at postgres://shop:zqtitle@db

    Rotate the password of `connect()` at postgres://shop:zqreadme@db every month.
    //- db.py
    KEY = "sk-zq1B2c3D4a1B2c3D4a1B2c3D4"

    def connect(url="postgres://shop:zqdefault@db"):
        """Opens the database at postgres://shop:zqdoc@db."""
        password = read_password(KEY)
        return open_database(url, password)
    //- app.py
    from db import connect

    def rotate_password():
        return connect("postgres://shop:zqcaller@db")
"#;

#[test]
fn no_answer_prints_one_unasked() {
    let workspace = Workspace::new(FILES).committed();
    let id = |command| workspace.json(command)["id"].as_str().unwrap().to_owned();
    let work = id("work enter 'Rotate the database password'");
    workspace.succeed(&format!("work plan {work} --scope db.py database.env"));
    workspace.write("database.env", "DATABASE_PASSWORD=zqrotate\n");
    workspace.write("db.py", workspace.read("db.py").replace("connect(url=", "connect(user, url="));
    let audit = id("audit start . --kind security");
    let commands = format!(
        "north
         north 'rotate the database password'
         north 'the database password in secrets.yaml and credentials.json' --work {work}
         find connect
         find KEY
         find 'database password'
         find --text password
         find --text z
         find --regex .
         find --regex 'z.+' --in config
         explore
         explore db.py
         explore connect
         explore KEY
         explore connect --view callers
         explore --view docs
         explore --view unused
         impact
         impact connect
         export
         audit next {audit}
         audit status {audit}
         work context {work}
         work delegate {work} 'Change the password that connect uses'
         work brief {work}"
    );
    for form in ["", "--json"] {
        for command in commands.lines() {
            let outcome = workspace.run(&format!("{command} {form} --budget 0 --limit 0"));
            let printed = workspace.transcript(&outcome);
            assert!(outcome.status == Some(0) && !printed.contains("zq"), "{command} {form}: {printed}");
        }
    }
    let answer = Peer::server(&mut workspace.command("mcp"))
        .call("north", json!({"task": "database user password in secrets.yaml"}));
    assert!(answer.contains("password: *******") && !answer.contains("zqhorse"), "{answer}");
}

#[test]
fn names_stay_and_the_answer_says_what_it_masks() {
    Workspace::new(FILES).check_each(
        "find --regex (?i)password[^()]*[:=]
         explore connect --view source",
        expect![[r#"
            $ find --regex (?i)password[^()]*[:=]
            5 hits in 5 files
            db.py:5 connect: password = read_password(KEY)
            compose.yml:3: password: *********
            config/secrets.yaml:3: password: *******
            credentials.json:1: {"database": {"password": "*********", "rotate": true}}
            database.env:2: DATABASE_PASSWORD=********

            gap: credentials in compose.yml and 3 other files are masked with *, unless you ask for the file's source

            $ explore connect --view source
            db.py:3 connect
            3 def connect(url="postgres://shop:*********@db"):
            4     """Opens the database at postgres://shop:*****@db."""
            5     password = read_password(KEY)
            6     return open_database(url, password)

            gap: credentials in db.py are masked with *, unless you ask for the file's source
        "#]],
    );
}

#[test]
fn a_file_or_a_text_that_is_asked_for_is_shown() {
    Workspace::new(FILES).check_each(
        "explore secrets.yaml
         explore db.py:1-1
         find --text password --in credentials.json
         find --text zqstaple
         find --text zqbatt",
        expect![[r#"
            $ explore secrets.yaml
            config/secrets.yaml
            1 database:
            2   user: shop
            3   password: zqhorse

            $ explore db.py:1-1
            db.py:1 KEY
            1 KEY = "sk-zq1B2c3D4a1B2c3D4a1B2c3D4"

            $ find --text password --in credentials.json
            1 hit in 1 file
            credentials.json:1: {"database": {"password": "zqbattery", "rotate": true}}

            $ find --text zqstaple
            1 hit in 1 file
            database.env:2: DATABASE_PASSWORD=zqstaple

            $ find --text zqbatt
            1 hit in 1 file
            credentials.json:1: {"database": {"password": "zqbatt***", "rotate": true}}

            gap: credentials in credentials.json are masked with *, unless you ask for the file's source
        "#]],
    );
}

#[test]
fn a_changed_credential_shows_as_a_change() {
    let workspace = Workspace::new(FILES).committed();
    let work = workspace.json("work enter Rotate")["id"].as_str().unwrap().to_owned();
    workspace.write("database.env", workspace.read("database.env").replace("zqstaple", "zqrotate"));
    let brief = workspace.json(&format!("work brief {work}"));
    let diff = brief["diff"].as_array().unwrap();
    assert_eq!(diff[diff.len() - 2..], ["-DATABASE_PASSWORD=********", "+DATABASE_PASSWORD=********"]);
}
