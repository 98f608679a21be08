//! Recorded coverage: from the real tools' reports, and as the code changes.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use expect_test::expect;

use super::{commit, committed, replace, selected};
use crate::harness::{Outcome, Workspace};

const PRICES: &str = "
    //- prices.py
    import plugin
    LIMIT = 5

    def net(amount):
        return amount - 1

    def gross(amount):
        return min(amount + 2, LIMIT)

    def price(kind):
        if kind == 'net':
            return net(1)
        return gross(1)

    def unused():
        return 0
    //- plugin.py
    def hidden():
        return 'found by its name'
    //- test_prices.py
    from prices import price

    def test_net():
        price('net')

    def test_gross():
        price('gross')
";

/// Writes a report of the lines of `prices.py` and `plugin.py` that were executed.
fn write_lcov(workspace: &Workspace, name: &str, prices: &[u32], plugin: &[u32]) {
    let section = |path, lines: &[u32]| {
        let lines: String = lines.iter().map(|line| format!("DA:{line},1\n")).collect();
        format!("TN:\nSF:{path}\n{lines}end_of_record\n")
    };
    let definitions = [1, 2, 4, 7, 10, 15];
    let report = section("prices.py", &[&definitions, prices].concat()) + &section("plugin.py", plugin);
    workspace.write(&format!("../{name}"), report);
}

fn recorded() -> Workspace {
    let workspace = committed(PRICES);
    write_lcov(&workspace, "net.info", &[5, 11, 12], &[1, 2]);
    write_lcov(&workspace, "gross.info", &[8, 11, 13], &[1]);
    workspace.succeed("coverage add ../net.info --test test_net");
    workspace.succeed("coverage add ../gross.info --test test_gross");
    workspace
}

#[track_caller]
fn shell(workspace: &Workspace, script: &str) {
    let outcome = Outcome::of(workspace.program("sh").args(["-c", script]), "");
    assert_eq!(outcome.status, Some(0), "{script}\n{}", workspace.transcript(&outcome));
}

/// The command that records each test.
fn pytest() -> String {
    let python = std::env::var("LODEMAP_TEST_PYTHON").expect("run tests/run, which sets LODEMAP_TEST_PYTHON");
    format!("{} -B -m pytest -p no:cacheprovider --cov-context=test", shlex::try_quote(&python).unwrap())
}

#[test]
fn a_record_narrows_the_selection_and_adds_what_the_graph_missed() {
    assert_eq!(selected(&committed(PRICES), "impact net"), "test_gross test_net");
    let workspace = recorded();
    assert_eq!(selected(&workspace, "impact net"), "test_net*");
    assert_eq!(selected(&workspace, "impact price"), "test_gross* test_net*");
    assert_eq!(selected(&workspace, "impact hidden"), "test_net*");
    assert_eq!(workspace.json("impact hidden")["untested"], serde_json::json!([]));

    let answer = workspace.succeed("impact net --limit 5");
    let commit = &workspace.json("impact net")["coverage"]["commit"].as_str().unwrap()[..7].to_owned();
    let section: Vec<_> = answer.lines().skip_while(|line| !line.starts_with("tests,")).take(3).collect();
    expect![[r#"
        tests, likeliest first (1 of 2)
        test_prices.py:3 test_net → price → net [recorded]
        coverage of 2 tests, recorded just now at COMMIT: 1 ran it, 1 ruled out"#]]
    .assert_eq(&section.join("\n").replace(commit, "COMMIT"));
    assert!(workspace.succeed("impact net").contains(section[2]));

    assert_eq!(
        workspace.succeed("coverage clear").lines().next(),
        Some("removed the coverage of this repository and all its worktrees")
    );
    assert_eq!(selected(&workspace, "impact net"), "test_gross test_net");
}

#[test]
fn a_record_holds_in_another_worktree_and_follows_moves() {
    let workspace = recorded();
    workspace.git("worktree add -q ../other");
    assert_eq!(selected(&workspace, "-C ../other impact net"), "test_net*");

    let net = "def net(amount):\n    return amount - 1\n";
    replace(&workspace, "prices.py", net, "from taxes import net\n");
    workspace.write("taxes.py", format!("\n\n{net}"));
    workspace.git("mv test_prices.py test_moved.py");
    commit(&workspace);
    assert_eq!(selected(&workspace, "impact net"), "test_net*");
    assert_eq!(selected(&workspace, "impact gross"), "test_gross*");
}

#[test]
fn the_graph_decides_for_a_test_whose_code_has_changed() {
    let workspace = recorded();
    let check = |path: &str, old: &str, new: &str, expected: &str| {
        replace(&workspace, path, old, new);
        assert_eq!(selected(&workspace, "impact prices.py::net"), expected, "{new}");
        ["checkout -q .", "clean -qf"].iter().for_each(|arguments| workspace.git(arguments));
    };
    let both = "test_gross test_net*";
    check("prices.py", "return 0", "return 1  # nobody runs it", "test_net*");
    check("prices.py", "amount + 2", "amount  +  2", "test_net*");
    check("prices.py", "amount + 2", "net(amount)", both);
    check("prices.py", "LIMIT = 5", "LIMIT = 6", both);
    check("test_prices.py", "price('gross')", "price('net')", both);
    check("test_prices.py", "def test_net", "def test_new():\n    price(1)\n\ndef test_net", "test_net* test_new");
    // A test that a decorator or a signature turned away never executed the function.
    check("prices.py", "def net(amount)", "@wrapped\ndef net(amount)", both);
    workspace.write("poetry.lock", "version = 2\n");
    assert_eq!(selected(&workspace, "impact net"), both);
}

#[test]
fn an_edit_selects_only_the_tests_that_ran_it_also_with_a_new_helper() {
    let workspace = recorded();
    replace(&workspace, "prices.py", "return amount - 1", "return less(amount)\n\ndef less(amount):\n    return 0");
    assert_eq!(selected(&workspace, "impact"), "test_net*");
}

#[test]
fn a_function_that_no_record_has_is_untested_and_covered_by_no_evidence() {
    let workspace = committed(PRICES);
    let work = workspace.json("work enter Task")["id"].as_str().unwrap().to_owned();
    replace(&workspace, "prices.py", "amount + 2", "amount + 3");
    write_lcov(&workspace, "all.info", &[5, 11, 12], &[1, 2]);
    workspace.succeed("coverage add ../all.info --test test_prices.py");
    assert_eq!(workspace.json("impact gross")["untested"][0]["name"], "gross");

    let answer = workspace.json(&format!("work evidence {work} --command test --exit-code 0 --covers test_prices.py"));
    assert_eq!(answer["uncovered"][0]["name"], "gross");
    replace(&workspace, "plugin.py", "found", "lost");
    assert_eq!(workspace.json(&format!("work status {work}"))["evidence"][0]["changed"][0], "plugin.py::hidden");
}

#[test]
fn a_file_that_was_edited_after_the_run_is_left_to_the_graph() {
    let workspace = committed(PRICES);
    write_lcov(&workspace, "gross.info", &[8, 11, 13], &[1]);
    let later = SystemTime::now() + Duration::from_secs(60);
    fs::File::open(workspace.root().join("prices.py")).unwrap().set_modified(later).unwrap();
    workspace.check(
        "coverage add ../gross.info --test test_gross",
        expect![[r#"
        recorded 1 test from ../gross.info, which measured 1 file

        gap: 1 file changed after ../gross.info was written, such as prices.py; the graph decides for their tests
    "#]],
    );
    assert_eq!(selected(&workspace, "impact net"), "test_gross test_net");
}

#[test]
fn a_bad_report_is_refused_and_changes_nothing() {
    let workspace = recorded();
    workspace.write("../empty", "");
    workspace.write("../idle", "SF:prices.py\nDA:5,0\nend_of_record\n");
    workspace.write("../cut", "SF:prices.py\nDA:5,1\n");
    workspace.write("../cut.out", "mode: set\nexample.org/a/a.go:1.1,2.2 1");
    workspace.write("../malformed", "SF:prices.py\nDA:five,1\nend_of_record\n");
    workspace.write("../foreign", "SF:/elsewhere/src/other.py\nDA:5,1\nend_of_record\n");
    workspace.write("../longer", "SF:/elsewhere/prices.py\nDA:500,1\nend_of_record\n");
    workspace.write("../cut.db", [&b"SQLite format 3\0"[..], &[1; 200]].concat());
    workspace.check_each(
        "
        coverage add ../net.info ../empty --test test_gross
        coverage add ../idle --test test_gross
        coverage add ../cut --test test_gross
        coverage add ../cut.out --test test_gross
        coverage add ../malformed --test test_gross
        coverage add ../foreign --test test_gross
        coverage add ../longer --test test_gross
        coverage add ../cut.db
        coverage add prices.py
        coverage add ../missing
        coverage add ../net.info
        coverage add ../net.info --test net
        ",
        expect![[r#"
            $ coverage add ../net.info ../empty --test test_gross
            error[INVALID_COVERAGE]: ../empty shows no code that was executed
            next: record it again, and check that tests ran and that the right folder is measured
            exit 1

            $ coverage add ../idle --test test_gross
            error[INVALID_COVERAGE]: ../idle shows no code that was executed
            next: record it again, and check that tests ran and that the right folder is measured
            exit 1

            $ coverage add ../cut --test test_gross
            error[INVALID_COVERAGE]: ../cut is cut short or damaged: its last file has no `end_of_record`
            next: record it again, and let the run finish
            exit 1

            $ coverage add ../cut.out --test test_gross
            error[INVALID_COVERAGE]: ../cut.out is cut short or damaged: its last line has no end
            next: record it again, and let the run finish
            exit 1

            $ coverage add ../malformed --test test_gross
            error[INVALID_COVERAGE]: ../malformed is cut short or damaged: line 2 is malformed
            next: record it again, and let the run finish
            exit 1

            $ coverage add ../foreign --test test_gross
            error[INVALID_COVERAGE]: ../foreign is not of this code: the map has no /elsewhere/src/other.py
            next: record it again in this checkout, and add it before the next edit
            exit 1

            $ coverage add ../longer --test test_gross
            error[INVALID_COVERAGE]: ../longer is not of this code: prices.py was written after it, or does not fit its lines
            next: record it again in this checkout, and add it before the next edit
            exit 1

            $ coverage add ../cut.db
            error[INVALID_COVERAGE]: ../cut.db is cut short or damaged: file is not a database
            next: record it again, and let the run finish
            exit 1

            $ coverage add prices.py
            error[INVALID_COVERAGE]: prices.py is neither coverage.py's database, nor LCOV, nor a Go profile
            next: give a `.coverage` file, an `lcov.info`, or what `go test -coverprofile` wrote
            exit 1

            $ coverage add ../missing
            error[INVALID_COVERAGE]: cannot read ../missing: No such file or directory (os error 2)
            next: name a coverage report
            exit 1

            $ coverage add ../net.info
            error[INVALID_COVERAGE]: ../net.info does not say which test executed the code
            next: give --test the test or the file that was run; only `pytest --cov-context=test` names them itself
            exit 1

            $ coverage add ../net.info --test net
            error[INVALID_ARGUMENT]: prices.py::net is no test, and holds none
            next: give --test the test that was run, or its file
            exit 2
        "#]],
    );
    assert_eq!(selected(&workspace, "impact net"), "test_net*");
}

#[test]
fn a_report_may_name_its_tests_and_come_from_another_machine() {
    let workspace = committed(PRICES);
    let section =
        |test: &str, line: u32| format!("TN:{test}\r\nSF:C:\\ci\\shop\\prices.py\r\nDA:{line},1\r\nend_of_record\r\n");
    workspace.write("../both.info", format!("\u{feff}{}{}", section("test_net", 5), section("test_gross", 8)));
    workspace.succeed("coverage add ../both.info");
    assert_eq!(selected(&workspace, "impact gross"), "test_gross*");
}

fn shelf_of(workspace: &Workspace) -> PathBuf {
    let entries = fs::read_dir(workspace.root().with_file_name("data").join("coverage")).unwrap();
    entries.map(|entry| entry.unwrap().path()).find(|path| path.extension().is_none()).unwrap()
}

#[test]
fn records_of_the_first_format_still_hold() {
    let workspace = committed(PRICES);
    write_lcov(&workspace, "other.info", &[16], &[]);
    workspace.succeed("coverage add ../other.info --test test_prices.py");
    fs::write(shelf_of(&workspace), include_bytes!("../../../fixtures/coverage/format-1.bin")).unwrap();
    assert_eq!(selected(&workspace, "impact net"), "test_net*");
    assert_eq!(workspace.json("coverage status")["coverage"]["holding"], 2);
}

#[test]
fn damaged_records_cost_only_a_gap() {
    let workspace = recorded();
    let shelf = shelf_of(&workspace);
    let bytes = fs::read(&shelf).unwrap();
    fs::write(&shelf, &bytes[..bytes.len() - 1]).unwrap();
    assert_eq!(selected(&workspace, "impact net"), "test_gross test_net");
    assert!(workspace.succeed("impact net").contains("`lodemap coverage clear` removes it"));
    assert_eq!(workspace.json("coverage add ../net.info --test test_net")["error"]["code"], "COVERAGE_UNAVAILABLE");
}

/// Whatever is edited after the run, a test that the graph selects and that now executes a function stays selected.
#[test]
fn no_edit_lets_a_record_hide_a_test() {
    const FUNCTIONS: usize = 8;
    const TESTS: usize = 4;
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        // Each function calls one later one for certain, and names all others in a branch that is never taken.
        let mut next: Vec<_> = (0..FUNCTIONS).map(|own| random.usize(own + 1..=FUNCTIONS)).collect();
        let code = |next: &[usize]| {
            let function = |(own, next): (usize, &usize)| {
                let idle: String = (own + 1..=FUNCTIONS).map(|other| format!("f{other}(); ")).collect();
                format!("def f{own}():\n    if never: {idle}\n    f{next}()\n")
            };
            next.iter().enumerate().map(function).collect::<String>() + &format!("def f{FUNCTIONS}():\n    return 0\n")
        };
        let run = |next: &[usize], test| Vec::from_iter(std::iter::successors(Some(test), |&at| next.get(at).copied()));
        let workspace = Workspace::new("//- test_all.py");
        workspace.write("chain.py", code(&next));
        let tests: String = (0..TESTS).map(|test| format!("def test_{test}(): f{test}()\n")).collect();
        workspace.write("test_all.py", format!("from chain import *\n{tests}"));
        let section = |test| {
            let lines: String = run(&next, test).iter().map(|at| format!("DA:{},1\n", 3 * at + 2)).collect();
            format!("TN:test_{test}\nSF:chain.py\n{lines}end_of_record\n")
        };
        workspace.write("../all.info", (0..TESTS).map(section).collect::<String>());
        workspace.succeed("coverage add ../all.info");

        for edits in 0..3 {
            for function in 0..=FUNCTIONS {
                let found = selected(&workspace, &format!("impact f{function}"));
                for test in 0..TESTS {
                    let (is_selected, runs_it) =
                        (found.contains(&format!("test_{test}")), run(&next, test).contains(&function));
                    assert!(
                        is_selected == runs_it || is_selected && edits > 0,
                        "seed {seed}: f{function}, test_{test}"
                    );
                }
            }
            let edited = random.usize(..FUNCTIONS);
            next[edited] = random.usize(edited + 1..=FUNCTIONS);
            workspace.write("chain.py", code(&next));
        }
    }
}

const ONE_PROCESS: &str = "
    //- backend/pytest.ini
    [pytest]
    pythonpath = .
    //- backend/shop/__init__.py
    //- backend/shop/store.py
    import functools

    def columns():
        return ['name']

    COLUMNS = columns()

    def connect():
        return 'connection'

    def read_settings():
        return {}

    @functools.cache
    def settings():
        return read_settings()

    def hook():
        'For plug-ins.'

    def by_name():
        hook()
        return COLUMNS, settings()

    def by_age(): return settings()

    def find(kind):
        return by_name() if kind == 'name' else by_age()
    //- backend/tests/conftest.py
    import pytest
    from shop import store

    @pytest.fixture(scope='session')
    def database():
        return store.connect()
    //- backend/tests/test_store.py
    import pytest
    from shop.store import find

    @pytest.mark.parametrize('row', ['a|b', '[c]'])
    def test_name(database, row):
        find('name')

    class TestAges:
        def test_age(self, database):
            find('age')

    def test_plain():
        find('age')

    @pytest.mark.skip
    def test_skipped():
        find('age')
";

#[test]
fn real_pytest_records_what_runs_once_for_all_who_depend_on_it() {
    for options in ["--cov=.", "--cov=shop --cov-branch"] {
        let workspace = committed(ONE_PROCESS);
        shell(&workspace, &format!("cd backend && {} {options}", pytest()));
        workspace.succeed("coverage add backend/.coverage");
        let answers = ["by_name", "by_age", "connect", "read_settings", "columns", "hook"]
            .map(|function| format!("{function}: {}\n", selected(&workspace, &format!("impact {function}"))));
        expect![[r#"
            by_name: test_name* test_skipped
            by_age: test_age* test_plain* test_skipped
            connect: test_age* test_name*
            read_settings: test_age test_name* test_plain test_skipped
            columns: test_name test_skipped
            hook: test_name test_skipped
        "#]]
        .assert_eq(&answers.concat());

        let whole = fs::read(workspace.root().join("backend/.coverage")).unwrap();
        workspace.write("../cut", &whole[..whole.len() / 2]);
        assert_eq!(workspace.json("coverage add ../cut")["error"]["code"], "INVALID_COVERAGE");
    }
}

#[test]
fn real_pytest_gives_no_record_to_a_test_that_failed() {
    let workspace = committed(&PRICES.replace("price('gross')", "assert price('gross') == 0\n        price('net')"));
    shell(&workspace, &format!("! {} --cov=.", pytest()));
    assert!(workspace.succeed("coverage add .coverage").contains("1 test stopped early and got no record"));
    assert_eq!(selected(&workspace, "impact net"), "test_gross test_net*");
}

#[test]
fn real_go_records_a_profile_for_each_test() {
    let workspace = committed(
        r#"
        //- server/go.mod
        module example.org/shop
        go 1.19
        //- server/tax/tax.go
        package tax
        func Low() int { return 7 }
        func High() int {
            return 19
        }
        func Rate(isFood bool) int {
            if isFood {
                return Low()
            }
            return High()
        }
        //- server/till/till_test.go
        package till
        import ("testing"; "example.org/shop/tax")
        func TestFood(t *testing.T) { tax.Rate(true) }
        func TestOther(t *testing.T) { tax.Rate(false) }
        "#,
    );
    for test in ["TestFood", "TestOther"] {
        shell(&workspace, &format!("cd server && go test -run '^{test}$' -coverpkg=./... -coverprofile=c.out ./till"));
        workspace.succeed(&format!("coverage add server/c.out --test {test}"));
    }
    assert_eq!(selected(&workspace, "impact Low"), "TestFood*");
    assert_eq!(selected(&workspace, "impact High"), "TestOther*");

    workspace.write("../foreign.out", workspace.read("server/c.out").replace("example.org/shop", "example.org/bank"));
    assert_eq!(workspace.json("coverage add ../foreign.out --test TestFood")["error"]["code"], "INVALID_COVERAGE");
}

#[test]
fn real_node_records_lcov_for_each_file_of_tests() {
    let workspace = committed(
        r#"
        //- .gitignore
        node_modules
        //- web/package.json
        { "devDependencies": { "jest": "*" } }
        //- web/tax.js
        const low = () => 7;
        const high = () => {
          return 19;
        };
        const rate = (isFood) => (isFood ? low() : high());
        module.exports = { rate };
        //- web/food.test.js
        const { rate } = require("./tax");
        test("food", () => { rate(true); });
        //- web/other.test.js
        const { rate } = require("./tax");
        test("other", () => { rate(false); });
        "#,
    );
    let modules = shlex::try_quote(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules")).unwrap();
    shell(&workspace, &format!("ln -s {modules} web/node_modules"));
    for file in ["food.test.js", "other.test.js"] {
        shell(&workspace, &format!("cd web && npx jest {file} --coverage --coverageReporters=lcovonly"));
        workspace.succeed(&format!("coverage add web/coverage/lcov.info --test web/{file}"));
    }
    assert_eq!(selected(&workspace, "impact low"), "food*");
    assert_eq!(selected(&workspace, "impact high"), "other*");
}

/// Records `test_it` with the real tool, makes an edit after which it runs `late`, and expects it to be selected.
#[track_caller]
fn check_drift(code: &str, edit: impl FnOnce(&Workspace)) {
    let workspace = committed(&format!("{code}\n//- test_it.py\nfrom shop import run\ndef test_it(): run()"));
    shell(&workspace, &format!("{} --cov=.", pytest()));
    workspace.succeed("coverage add .coverage");
    assert_eq!(selected(&workspace, "impact late"), "");
    edit(&workspace);
    commit(&workspace);
    assert_eq!(selected(&workspace, "impact late"), "test_it");
}

#[test]
fn real_pytest_records_stop_holding_after_changes_to_what_a_test_never_executed() {
    const LATE: &str = "//- shop.py\nimport os, config\ndef late():\n    return 1\n";
    let with_late = |code: &str| format!("//- config.py\nON = False\n{LATE}{code}");
    let classes = "class Base:\n    def fee(self):\n        return 0\nclass Heir(Base):\n    def fees(self):\n        return late()\n";
    check_drift(&with_late(&format!("{classes}def run(shop: Base = Heir()):\n    return shop.fee()")), |workspace| {
        replace(workspace, "shop.py", "fees", "fee");
    });
    check_drift(
        &with_late("def run():\n    return os.path.exists('rates.json') or late()\n//- rates.json\n{}"),
        |workspace| {
            workspace.git("rm -q rates.json");
        },
    );
    check_drift(&with_late("def run():\n    return getattr(config, 'on'.upper()) and late()"), |workspace| {
        replace(workspace, "config.py", "False", "True");
    });
    check_drift(&with_late("def rows():\n    yield late()\ndef run():\n    return rows()"), |workspace| {
        replace(workspace, "shop.py", "yield", "return");
    });
}

#[test]
fn real_pytest_runs_of_some_cases_add_to_a_record() {
    let workspace = committed(PRICES);
    let test = "@pytest.mark.parametrize('kind', ['net', 'gross'])\ndef test_price(kind):\n    price(kind)\n";
    workspace.write("test_prices.py", format!("import pytest\nfrom prices import price\n{test}"));
    for cases in ["price", "gross"] {
        shell(&workspace, &format!("{} --cov=. -k {cases}", pytest()));
        workspace.succeed("coverage add .coverage");
    }
    assert_eq!(selected(&workspace, "impact net"), "test_price*");
}
