//! The commands for JavaScript, Go and Java, run by a real shell with the real runners.

use std::fs;

use expect_test::{Expect, expect};

use crate::harness::{Outcome, Workspace};

const SCRIPTS: &str = r#"
    //- web app/package.json
    { "devDependencies": { "RUNNER": "*" } }
    //- web app/tax.js
    exports.rate = () => 2;
    //- web app/[id]/tax.test.js
    IMPORTS
    const { rate } = require("../tax.js");
    const ran = (name) => require("fs").appendFileSync(process.env.RAN, name + "\n");
    describe("tax", () => {
      it("is 2 (or $(touch x))", () => { rate(); ran("odd"); });
      it("isn't a+b?", () => { rate(); ran("quoted"); });
      for (const n of [1, 2]) it(`holds for ${n}`, () => { rate(); ran("case " + n); });
      it("is another", () => ran("another"));
    });
"#;

const JAVA: &str = r#"
    //- core/src/main/java/shop/Tax.java
    package shop;
    public class Tax { public static int rate() { return 2; } }
    //- web/src/test/java/shop/Checks.java
    package shop;
    import java.nio.file.*;
    public abstract class Checks {
        static void ran(String name) throws Exception {
            Files.write(Paths.get(System.getenv("RAN")), (name + "\n").getBytes(), StandardOpenOption.APPEND);
        }
        @org.junit.Test public void inherited() throws Exception { Tax.rate(); ran("inherited"); }
    }
    //- web/src/test/java/shop/TillTest.java
    package shop;
    import org.junit.Test;
    public class TillTest extends Checks {
        @Test public void rings() throws Exception { Tax.rate(); ran("rings"); }
        @Test public void another() throws Exception { ran("another"); }
        public static class Inner {
            @Test public void nested() throws Exception { Tax.rate(); ran("nested"); }
        }
    }
"#;

/// Runs the commands for a change to `rate`. Each test that runs adds a line to the file `$RAN`.
#[track_caller]
fn check(workspace: &Workspace, prelude: &str, expect: Expect) {
    let log = workspace.root().with_file_name("ran");
    let mut text = String::new();
    for command in workspace.json("impact rate")["commands"]["first"].as_array().unwrap() {
        let command = command.as_str().unwrap();
        fs::write(&log, "").unwrap();
        let mut shell = workspace.program("sh");
        let outcome = Outcome::of(shell.env("RAN", &log).args(["-c", &format!("{prelude}\n{command}")]), "");
        assert_eq!(outcome.status, Some(0), "{command}\n{}", workspace.transcript(&outcome));
        let mut ran: Vec<_> = fs::read_to_string(&log).unwrap().lines().map(|name| format!("  {name}\n")).collect();
        ran.sort();
        text += &format!("{command}\n{}", ran.concat());
    }
    expect.assert_eq(&text);
}

#[track_caller]
fn check_scripts(runner: &str, imports: &str, expect: Expect) {
    let modules = concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules");
    let workspace = Workspace::new(&SCRIPTS.replace("RUNNER", runner).replace("IMPORTS", imports));
    check(&workspace, &format!("ln -s {} 'web app/node_modules'", shlex::try_quote(modules).unwrap()), expect);
}

#[test]
fn real_node_runs_jest() {
    check_scripts(
        "jest",
        "",
        expect![[r#"
            (cd 'web app' && npx jest -t "is 2 \\(or |isn't a\\+b\\?"'$|holds for ' "\\[id\\]/tax.test.js")
              case 1
              case 2
              odd
              quoted
        "#]],
    );
}

#[test]
fn real_node_runs_vitest() {
    check_scripts(
        "vitest",
        "import { describe, it } from 'vitest';",
        expect![[r#"
            (cd 'web app' && npx vitest run -t "is 2 \\(or |isn't a\\+b\\?"'$|holds for ' '[id]/tax.test.js')
              case 1
              case 2
              odd
              quoted
        "#]],
    );
}

#[test]
fn real_node_runs_mocha() {
    check_scripts(
        "mocha",
        "",
        expect![[r#"
            (cd 'web app' && npx mocha -g "is 2 \\(or |isn't a\\+b\\?"'$|holds for ' '[id]/tax.test.js')
              case 1
              case 2
              odd
              quoted
        "#]],
    );
}

#[test]
fn real_node_runs_its_own_tests() {
    let fixture = SCRIPTS.replace("IMPORTS", "const { describe, it } = require('node:test');");
    check(
        &Workspace::new(&fixture.replace("[id]", "it's")),
        "",
        expect![[r#"
            (cd 'web app' && node --test --test-name-pattern "is 2 \\(or |isn't a\\+b\\?"'$|holds for ' "it's/tax.test.js")
              case 1
              case 2
              odd
              quoted
        "#]],
    );
}

#[test]
fn the_set_up_of_the_test_script_is_loaded() {
    let workspace = Workspace::new(
        r#"
        //- package.json
        { "scripts": { "test": "eslint -r x && mocha --require test/env --reporter spec test/" } }
        //- tax.js
        exports.rate = () => 2;
        //- test/tax.test.js
        const { rate } = require("../tax.js");
        it("is 2", () => rate());
        "#,
    );
    expect![[r#"["npx mocha --require test/env -g 'is 2$' test/tax.test.js"]"#]]
        .assert_eq(&workspace.json("impact rate")["commands"]["first"].to_string());
}

#[test]
fn a_script_gives_its_runner_what_the_tests_need() {
    let scripts = [
        "cross-env TZ=UTC CI=$CI jest --watch -t other --runInBand",
        "dotenv -e .env.test -- vitest --reporter=dot",
        "node --experimental-vm-modules node_modules/jest/bin/jest.js",
        "rimraf reports/mocha; react-scripts test --env=jsdom",
        "tsx --test --import ./set-up.ts",
        "jest --config '$(touch x)' --env 'a b'",
        "jest 'unclosed",
    ];
    let workspace = Workspace::new("//- tax.js\nexports.rate = () => 2;");
    let commands = scripts.map(|script| {
        let import = if script.contains("--test") { "const { it } = require('node:test');" } else { "" };
        workspace.write("tax.test.js", format!("{import}\nit('is 2', () => require('./tax.js').rate());"));
        workspace.write("package.json", serde_json::json!({ "scripts": { "test": script } }).to_string());
        format!("{}\n", workspace.json("impact rate")["commands"]["first"])
    });
    expect![[r#"
        ["env 'TZ=UTC' npx jest -t 'is 2$' tax.test.js --runInBand"]
        ["npx dotenv -e .env.test -- vitest run -t 'is 2$' tax.test.js"]
        ["env 'NODE_OPTIONS=--experimental-vm-modules' npx jest -t 'is 2$' tax.test.js"]
        ["npx react-scripts test '--watchAll=false' -t 'is 2$' tax.test.js --env jsdom"]
        ["npx tsx --test --import ./set-up.ts --test-name-pattern 'is 2$' tax.test.js"]
        ["npx jest -t 'is 2$' tax.test.js --env 'a b'"]
        []
    "#]]
    .assert_eq(&commands.concat());
}

#[test]
fn odd_conditions_are_taken_to_hold() {
    let workspace = Workspace::new(
        r#"
        //- Cargo.toml
        package = { name = "odd", edition = "2021" }
        //- src/lib.rs
        fn rate() {}
        #[cfg(all())] #[test] fn empty() { rate() }
        #[cfg(not())] #[test] fn negated() { rate() }
        #[cfg(not(a, b))] #[test] fn two() { rate() }
        #[cfg()] #[cfg] #[test] fn none() { rate() }
        #[cfg(true)] #[test] fn literal() { rate() }
        #[cfg(feature = r"é")] #[test] fn raw() { rate() }
        #[cfg(all(not(any()), é))] #[cfg_attr] #[test] fn accent() { rate() }
        "#,
    );
    expect![[r#"["cargo test -p odd --lib -- --exact empty negated two none literal raw accent"]"#]]
        .assert_eq(&workspace.json("impact rate")["commands"]["first"].to_string());
}

#[test]
fn a_pattern_for_every_file_makes_no_tests_of_the_product() {
    let workspace = Workspace::new(
        "
        //- pytest.ini
        [pytest]
        python_files = *.py
        //- manage.py
        //- shop/tax.py
        def rate(): ...
        def test_connection(): rate()
        //- testing/tax.py
        from shop.tax import rate
        def test_rate(): rate()
        ",
    );
    expect![[r#"["pytest testing/tax.py::test_rate"]"#]]
        .assert_eq(&workspace.json("impact rate")["commands"]["first"].to_string());
    assert!(!workspace.succeed("north").contains("manage.py test"));
}

#[test]
fn a_crate_cannot_run_the_code_of_one_that_depends_on_it() {
    let workspace = Workspace::new(
        r#"
        //- Cargo.toml
        workspace = { members = ["base", "top"] }
        //- base/Cargo.toml
        package = { name = "base", edition = "2021" }
        //- base/src/lib.rs
        pub trait Tax { fn rate(&self); }
        pub fn levy(tax: &dyn Tax) { tax.rate() }
        #[test]
        fn below() { levy(todo!()) }
        //- top/Cargo.toml
        package = { name = "top", edition = "2021" }
        dependencies = { base = { path = "../base" } }
        //- top/src/lib.rs
        struct Flat;
        impl base::Tax for Flat { fn rate(&self) {} }
        #[test]
        fn above() { base::levy(&Flat) }
        "#,
    );
    expect![[r#"{"first":["cargo test -p top --lib -- --exact above"],"safe":[]}"#]]
        .assert_eq(&workspace.json("impact Flat.rate")["commands"].to_string());
}

#[test]
fn a_computed_title_is_run_with_its_file() {
    let workspace = Workspace::new(
        r#"
        //- package.json
        { "scripts": { "test": "vitest run" }, "devDependencies": { "jest": "*" } }
        //- tax.ts
        export function rate() {}
        //- tax.test.ts
        import { rate } from "./tax";
        test(title, () => rate());
        "#,
    );
    expect![[r#"["npx vitest run tax.test.ts"]"#]]
        .assert_eq(&workspace.json("impact rate")["commands"]["first"].to_string());
}

#[test]
fn real_go_runs_the_selection_in_each_module() {
    let test = |package: &str, name: &str, call: &str| {
        format!(
            r#"package {package}
import ("os"; "testing"; "example.org/shop/tax")
func ran(t *testing.T) {{ f, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_WRONLY, 0); f.WriteString(t.Name() + "\n") }}
func Test{name}(t *testing.T) {{ {call}; ran(t) }}
func Test{name}Too(t *testing.T) {{ ran(t) }}
"#
        )
    };
    let workspace = Workspace::new(
        "
        //- go.mod
        module example.org/shop
        go 1.19
        //- tax/tax.go
        package tax
        func Rate() int { return 2 }
        //- till/go.mod
        module example.org/till
        go 1.19
        require example.org/shop v0.0.0
        replace example.org/shop => ../
        ",
    );
    workspace.write("tax/tax_test.go", test("tax_test", "Levy", "tax.Rate()"));
    workspace.write("shop_test.go", "//go:build slow && !plan9\n\n".to_owned() + &test("shop", "Shop", "tax.Rate()"));
    workspace.write("till/till_test.go", test("till", "Till", "tax.Rate()"));
    // A cache that outlasts the test spares compiling the standard library each time.
    let cache = shlex::try_quote(concat!(env!("CARGO_TARGET_TMPDIR"), "/go")).unwrap();
    check(
        &workspace,
        &format!("export GOCACHE={cache} GOFLAGS=-count=1"),
        expect![[r#"
        go test '-tags=slow' -run '^(TestLevy|TestShop)$' ./tax .
          TestLevy
          TestShop
        (cd till && go test -run '^(TestTill)$' .)
          TestTill
    "#]],
    );
}

/// Maven takes its plugins and JUnit from Debian's packages, and so needs no network.
pub(super) const MAVEN: &str = r#"[ -d "$HOME/repo" ] || cp -rs /usr/share/maven-repo "$HOME/repo"
    mvn() { command mvn -o -Dmaven.repo.local="$HOME/repo" -Dmaven.compiler.source=8 -Dmaven.compiler.target=8 "$@"; }"#;

pub(super) const GRADLE: &str = r#"gradle() { command gradle --offline --no-daemon -g "$HOME/gradle" "$@"; }"#;

/// A build of the modules `core` and `web`, with `settings` in the parent.
pub(super) fn write_poms(workspace: &Workspace, settings: &str) {
    let id = |name: &str| format!("<groupId>shop</groupId><artifactId>{name}</artifactId><version>1</version>");
    let project = |content: String| format!("<project><modelVersion>4.0.0</modelVersion>{content}</project>");
    let plugin = |name: &str| {
        let name = format!("maven-{name}-plugin");
        let versions = fs::read_dir(format!("/usr/share/maven-repo/org/apache/maven/plugins/{name}")).unwrap();
        let version = versions.map(|it| it.unwrap().file_name().into_string().unwrap()).max().unwrap();
        format!("<plugin><artifactId>{name}</artifactId><version>{version}</version></plugin>")
    };
    let plugins = ["resources", "compiler", "surefire"].map(plugin).concat();
    let modules = "<packaging>pom</packaging><modules><module>core</module><module>web</module></modules>";
    let junit = "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>";
    let needs =
        format!("<dependencies><dependency>{}</dependency><dependency>{junit}</dependency></dependencies>", id("core"));
    workspace.write(
        "pom.xml",
        project(format!("{}{modules}{settings}<build><plugins>{plugins}</plugins></build>", id("all"))),
    );
    workspace.write("core/pom.xml", project(format!("<parent>{}</parent>{}", id("all"), id("core"))));
    workspace.write("web/pom.xml", project(format!("<parent>{}</parent>{}{needs}", id("all"), id("web"))));
}

#[test]
fn real_maven_runs_the_selection_in_its_module() {
    let workspace = Workspace::new(JAVA);
    write_poms(&workspace, "");
    check(
        &workspace,
        MAVEN,
        expect![[r#"
        mvn test -pl web -am '-Dsurefire.failIfNoSpecifiedTests=false' '-DfailIfNoTests=false' '-Dtest=shop.TillTest#inherited,shop.TillTest$Inner#nested,shop.TillTest#rings'
          inherited
          nested
          rings
    "#]],
    );
}

#[test]
fn real_gradle_runs_the_selection_in_its_project() {
    let workspace = Workspace::new(JAVA);
    workspace.add(
        "
        //- settings.gradle
        include 'core', 'web'
        //- build.gradle
        subprojects { apply plugin: 'java' }
        project(':web') {
            dependencies { implementation project(':core'), files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
        }
        ",
    );
    check(
        &workspace,
        GRADLE,
        expect![[r#"
        gradle :web:test --tests 'shop.TillTest.inherited*' --tests 'shop.TillTest$Inner.nested*' --tests 'shop.TillTest.rings*'
          inherited
          nested
          rings
    "#]],
    );
}
