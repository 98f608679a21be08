//! The printed commands, run by a real shell with the real runners.

use expect_test::{Expect, expect};

use crate::harness::{Outcome, Workspace};

/// Runs the first tier's commands, and compares them with the lines of their output that `passed` picks.
#[track_caller]
fn check(workspace: &Workspace, target: &str, prelude: &str, passed: fn(&str) -> Option<&str>, expect: Expect) {
    let mut text = String::new();
    for command in workspace.json(&format!("impact {target}"))["commands"]["first"].as_array().unwrap() {
        let command = command.as_str().unwrap();
        let mut shell = workspace.program("sh");
        // The toolchain is found through the real home folder.
        shell.envs(std::env::var_os("HOME").map(|home| ("HOME", home))).env("CARGO_TARGET_DIR", "../target");
        let outcome = Outcome::of(shell.args(["-c", &format!("{prelude}\n{command}")]), "");
        assert_eq!(outcome.status, Some(0), "{command}\n{}", workspace.transcript(&outcome));
        let mut ran: Vec<_> = outcome.stdout.lines().filter_map(passed).map(|name| format!("  {name}\n")).collect();
        ran.sort();
        text += &format!("{command}\n{}", ran.concat());
    }
    expect.assert_eq(&text);
}

#[test]
fn real_pytest_runs_the_selection_whatever_its_names() {
    let workspace = Workspace::new(
        "
        //- lib.py
        def f(): ...
        //- -it's $(touch x)/test_odd.py
        import lib, pytest
        @pytest.mark.parametrize('n', [1, 2])
        def test_é(n): lib.f()
        def test_other(): ...
        //- test_classes.py
        import lib, unittest
        class Checks:
            def test_inherited(self): lib.f()
        class Plain(Checks, unittest.TestCase): ...
        class TestOuter:
            class TestInner(Checks): ...
        class TestReplaced(Checks):
            def test_inherited(self): ...
        ",
    );
    let python = std::env::var("LODEMAP_TEST_PYTHON").expect("run tests/run, which sets LODEMAP_TEST_PYTHON");
    let prelude = &format!(r#"pytest() {{ {} -m pytest -rp "$@"; }}"#, shlex::try_quote(&python).unwrap());
    check(
        &workspace,
        "lib.f",
        prelude,
        |line| line.strip_prefix("PASSED "),
        expect![[r#"
        pytest "./-it's "'$(touch x)/test_odd.py::test_é' test_classes.py::TestOuter::TestInner::test_inherited test_classes.py::Plain::test_inherited
          -it's $(touch x)/test_odd.py::test_é[1]
          -it's $(touch x)/test_odd.py::test_é[2]
          test_classes.py::Plain::test_inherited
          test_classes.py::TestOuter::TestInner::test_inherited
    "#]],
    );
}

#[test]
fn cargo_runs_the_selection_in_each_package_and_target() {
    let workspace = Workspace::new(
        r#"
        //- Cargo.toml
        [workspace]
        members = ["crates/*"]
        exclude = ["apart"]
        resolver = "2"
        //- crates/core/Cargo.toml
        package = { name = "the-core", version = "0.1.0", edition = "2021" }
        features = { extra = [] }
        //- crates/core/src/lib.rs
        pub fn f() {}
        mod inner;
        //- crates/core/src/inner.rs
        #[cfg(test)]
        mod tests {
            #[test] fn unit() { crate::f() }
            #[test] fn unit_of_another() {}
        }
        //- crates/core/tests/gated.rs
        #![cfg(feature = "extra")]
        #[test] fn gated() { the_core::f() }
        //- apart/Cargo.toml
        package = { name = "apart", version = "0.1.0", edition = "2021" }
        dependencies = { the-core = { path = "../crates/core" } }
        //- apart/src/main.rs
        fn main() {}
        macro_rules! cases { ($name:ident) => { mod $name { #[test] fn one() { the_core::f() } } }; }
        cases!(generated);
        #[test] fn other() {}
        "#,
    );
    check(
        &workspace,
        "f",
        "",
        |line| line.strip_prefix("test ")?.strip_suffix(" ... ok"),
        expect![[r#"
            cargo test -p the-core --features extra --lib --test gated -- --exact inner::tests::unit gated
              gated
              inner::tests::unit
            (cd apart && cargo test -p apart --bin apart -- generated)
              generated::one
        "#]],
    );
}

#[test]
fn a_long_selection_is_run_by_file() {
    let workspace = Workspace::new("//- lib.py\ndef f(): ...\n//- tests/test_other.py\ndef test_other(): ...");
    let tests: String = (0..120).map(|n| format!("def test_{n}(): lib.f()\n")).collect();
    workspace.write("tests/test_many.py", format!("import lib\n{tests}"));
    expect![[r#"["pytest"]"#]].assert_eq(&workspace.json("impact f")["commands"]["safe"].to_string());
}
