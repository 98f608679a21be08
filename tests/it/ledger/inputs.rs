//! Evidence rests on more than the graph's edges: on data, on build files, and on code that is found by its name.

use super::Backend;
use super::team::Team;

const RATES: &str = r#"
    //- shop/tax.py
    """See docs/rates.csv and "config/unread.toml"."""
    def rate(country):
        # Not "config/unread.toml".
        return open("config/rates.csv").read()
    def label():
        return open("config/labels.csv").read()
    //- shop/templates/receipt.html
    //- shop/README.md
    //- shop/design.md
    //- other/thing.py
    //- other/thing.json
    //- other/Makefile
    //- tests/test_tax.py
    from shop.tax import rate
    def test_rate():
        assert rate("de"), "see README.md"
        for case in ROOT.glob("golden/*"): pass
    //- tests/expected.txt
    //- tests/fixtures/sample.py
    //- config/rates.csv
    de,19
    //- config/labels.csv
    //- config/unread.toml
    //- golden/one.md
    //- docs/rates.csv
    //- README.md
    //- codecov.yml
    //- .github/workflows/ci.yml
    //- .gitignore
    *.tmp
    //- Makefile
"#;

fn with_evidence(team: Team, options: &str) -> Team {
    team.given(&format!("work enter Task\nwork evidence W1 --exit-code 0 {options}"));
    assert_eq!(standing(&team), "reusable");
    team
}

fn standing(team: &Team) -> String {
    let evidence = &team.json("work status W1")["evidence"][0];
    let words = [&evidence["freshness"]].into_iter().chain(evidence["changed"].as_array().unwrap());
    words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// Writes each file in turn. Those of `stale` must be named, and those of `reusable` must make no difference.
#[track_caller]
fn check(team: &Team, stale: &str, reusable: &str) {
    let stale = stale.split_whitespace().map(|path| (path, format!("stale {path}")));
    for (path, expected) in stale.chain(reusable.split_whitespace().map(|path| (path, "reusable".into()))) {
        team.workspace.write(path, "changed = 1\n");
        assert_eq!(standing(team), expected, "{path}");
        team.workspace.git("checkout -q .");
        team.workspace.git("clean -qfd");
    }
}

#[test]
fn data_and_build_files_count_and_docs_and_reports_do_not() {
    let team =
        with_evidence(Team::new(Backend::Embedded, RATES), "--command 'pytest > tests/out.txt' --covers test_rate");
    check(
        &team,
        "config/rates.csv golden/one.md golden/new.json shop/templates/receipt.html tests/expected.txt tests/new.csv
         tests/fixtures/sample.py Makefile CMakeLists.txt shop/Shop.csproj cmake/flags.cmake jest.config.js",
        "config/labels.csv config/unread.toml docs/rates.csv README.md shop/README.md shop/design.md other/thing.json
         other/Makefile codecov.yml .github/workflows/ci.yml tests/x.tmp tests/out.txt tests/run.log tests/.coverage",
    );
    team.workspace.write("tests/any.xml", "<?xml version='1.0'?><testsuites/>");
    assert_eq!(standing(&team), "reusable");
    team.workspace.write("tests/any.xml", "<?xml version='1.0'?><rates/>");
    assert_eq!(standing(&team), "stale tests/any.xml");
}

#[test]
fn a_covered_folder_stands_for_its_docs_only_if_it_is_one_of_docs() {
    let team = with_evidence(Team::new(Backend::Embedded, RATES), "--command pytest --covers .");
    check(&team, "config/unread.toml", "README.md shop/design.md docs/rates.csv run.log");
    let team = with_evidence(Team::new(Backend::Embedded, RATES), "--command lint --covers docs README.md");
    check(&team, "README.md docs/rates.csv", "shop/design.md");
}

#[test]
fn work_is_not_verified_once_its_data_is_emptied_or_gone() {
    let team = with_evidence(Team::new(Backend::Embedded, RATES), "--command pytest --covers test_rate");
    team.given("work done W1");
    let verify = "--actor vera/cli --role verifier work verify W1 --result pass --observed Fine";
    team.workspace.write("config/rates.csv", "");
    assert_eq!(team.json(verify)["error"]["message"].as_str().unwrap().rsplit(' ').next(), Some("config/rates.csv"));
    std::fs::remove_file(team.workspace.root().join("config/rates.csv")).unwrap();
    assert_eq!(team.json(verify)["error"]["code"], "EVIDENCE_STALE");
    team.workspace.git("checkout -q .");
    assert_eq!(team.json(verify)["assurance"], "verified");
}

#[test]
fn files_that_the_map_skips_count() {
    let team = Team::new(Backend::Embedded, RATES);
    let files = [("tests/image.png", 0, 100), ("tests/line.json", b'x', 20_000), ("config/rates.csv", b'\n', 5 << 20)];
    for (path, byte, length) in files {
        team.workspace.write(path, vec![byte; length]);
    }
    let team = with_evidence(team, "--command pytest --covers test_rate");
    for (path, byte, length) in files {
        team.workspace.write(path, [vec![byte; length - 1], vec![b'1']].concat());
        assert_eq!(standing(&team), format!("stale {path}"));
        team.workspace.write(path, vec![byte; length]);
        assert_eq!(standing(&team), "reusable");
    }
}

#[test]
fn very_many_files_are_kept_by_folder() {
    let team = Team::new(Backend::Embedded, RATES);
    (0..2100).for_each(|number| team.workspace.write(&format!("tests/many/{}/{number}.bin", number % 3), [0]));
    let team = with_evidence(team, "--command pytest --covers test_rate");
    assert!(team.run_raw("store export").len() < 200_000);
    team.workspace.write("tests/many/1/7.bin", [0, 0]);
    assert_eq!(standing(&team), "stale tests/many/1/");
}

#[test]
fn each_language_names_its_files() {
    let fixture = r#"
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/lib.rs
        #![doc = include_str!("../README.md")]
        fn in_rust() { include_str!(r"../shared/rust.sql"); }
        //- web/a.ts
        export function inScript(name) { return read(`${root}/shared/script/${name}.json`); }
        //- cmd/a.go
        package cmd
        //go:embed help.md
        var help string
        func inGo() string { return help }
        //- app/src/test/java/shop/A.java
        package shop;
        class A { void inJava() { load("shared/with space.csv"); } }
        //- c/a.c
        void in_c(void) { fopen("shared/c.dat", "r"); }
        //- README.md
        //- cmd/help.md
        //- app/src/test/resources/application.properties
        //- shared/rust.sql
        //- shared/script/a.json
        //- shared/with space.csv
        //- shared/c.dat
        //- shared/unread.csv
    "#;
    let covers = "--command test --covers in_rust inScript inGo inJava in_c";
    let team = with_evidence(Team::new(Backend::Embedded, fixture), covers);
    let stale =
        "shared/rust.sql shared/script/a.json cmd/help.md app/src/test/resources/application.properties shared/c.dat";
    check(&team, stale, "README.md");
    team.workspace.write("shared/with space.csv", "1");
    assert_eq!(standing(&team), "stale shared/with space.csv");
}

#[test]
fn code_that_is_started_loaded_or_looked_up_by_name_counts() {
    let fixture = r#"
        //- shop/cli.py
        def main(): return 1
        //- shop/core.py
        import importlib
        def load(name): return importlib.import_module("shop.plugins." + name)
        class Walker:
            def walk(self, kind): return getattr(self, f"visit_{kind}")()
            def visit_leaf(self): return 2
            def unused(self): return 3
        //- shop/plugins/coupons.py
        def apply(): return 4
        //- shop/plugins/bundles.py
        def combine(): return 5
        //- tools/seed.py
        def fill(): return 6
        //- tests/test_shop.py
        import subprocess
        from shop.core import Walker, load
        def test_shop():
            subprocess.run(["shop"])
            subprocess.run("python tools/seed.py", shell=True)
            load("coupons")
            Walker().walk("leaf")
    "#;
    let team = with_evidence(Team::new(Backend::Embedded, fixture), "--command pytest --covers test_shop");
    for (path, digit, expected) in [
        ("shop/cli.py", "1", "stale shop/cli.py::main"),
        ("shop/core.py", "2", "stale shop/core.py::Walker.visit_leaf"),
        ("shop/core.py", "3", "reusable"),
        ("shop/plugins/coupons.py", "4", "stale shop/plugins/coupons.py::apply"),
        ("shop/plugins/bundles.py", "5", "stale shop/plugins/bundles.py::combine"),
        ("tools/seed.py", "6", "stale tools/seed.py::fill"),
    ] {
        team.edit(path, digit, "9");
        assert_eq!(standing(&team), expected);
        team.workspace.git("checkout -q .");
    }
}

#[test]
fn what_templates_components_and_patterns_name_counts_too() {
    let files = r#"
        //- app/views.py
        def page(name): return render("page.html"), open(name + ".csv"), glob("*.log")
        //- templates/page.html
        {% extends "base.html" %}
        //- templates/base.html
        //- templates/other.html
        //- rates.csv
        //- app/access.log
        //- web/a.test.ts
        import A from '../ui/A.vue'
        test('shows', () => { mount(A) })
        //- ui/A.vue
        <script setup>import { go } from '../lib/u'</script><template>{{ go() }}</template>
        //- lib/u.ts
        export function go() {}
    "#;
    let team = with_evidence(Team::new(Backend::Embedded, files), "--command 'pytest --html=app/r.html' --covers page");
    check(&team, "templates/base.html rates.csv app/access.log", "templates/other.html app/r.html");
    let team = with_evidence(Team::new(Backend::Embedded, files), "--command vitest --covers web/a.test.ts");
    team.edit("lib/u.ts", "{}", "{ throw 1 }");
    assert_eq!(standing(&team), "stale lib/u.ts::go");
}
