use expect_test::{Expect, expect};

use crate::harness::Workspace;

const TAX: &str = r#"import os
def rate(shape):
    with open(os.environ["RAN"], "a") as log: print(shape, file=log)
    assert "PLANTED" not in os.environ
"#;

const MANAGE: &str = r#"import sys, django.conf, django.core.management
django.conf.settings.configure()
django.core.management.execute_from_command_line(sys.argv)
"#;

#[track_caller]
fn check(workspace: &Workspace, expect: Expect) {
    workspace.write("tax.py", TAX);
    let python = std::env::var("LODEMAP_TEST_PYTHON").expect("run tests/run, which sets LODEMAP_TEST_PYTHON");
    let python = shlex::try_quote(&python).unwrap();
    let prelude =
        format!(r#"export PYTHONPATH="$PWD"; python() {{ {python} "$@"; }}; pytest() {{ python -m pytest "$@"; }}"#);
    super::check(workspace, &prelude, expect);
}

#[test]
fn real_pytest_runs_what_its_settings_would_leave_out() {
    let workspace = Workspace::new(
        r#"
        //- pytest.ini
        [pytest]
        addopts = -q -m "not slow" -k "not flaky"
            --deselect tests/unit/test_unit.py::test_deselected
            --ignore=tests/ignored --ignore-glob *_manual.py
        testpaths = tests
        markers = slow
        //- manage.py
        //- tests/unit/test_unit.py
        import pytest
        from tax import rate
        @pytest.mark.slow
        def test_marked(): rate("a mark")
        def test_flaky(): rate("a keyword")
        def test_deselected(): rate("deselected")
        //- tests/unit/test_manual.py
        from tax import rate
        def test_it(): rate("an ignored glob")
        //- tests/ignored/test_ignored.py
        from tax import rate
        def test_it(): rate("an ignored folder")
        //- tests/build/test_build.py
        from tax import rate
        def test_it(): rate("a folder that is not searched")
        //- shop/test_beside.py
        from tax import rate
        def test_it(): rate("outside the test paths")
        //- shop/tests.py
        from unittest import TestCase as Base
        from tax import rate
        class Till(Base):
            def test_it(self): rate("an unknown base in a file of another name")
        "#,
    );
    check(
        &workspace,
        expect![[r#"
        pytest -o "addopts=-q -m 'not slow' -k 'not flaky' '--ignore=tests/ignored' --ignore-glob '*_manual.py'" -m '' -k '' shop/test_beside.py::test_it tests/build/test_build.py::test_it tests/ignored/test_ignored.py::test_it tests/unit/test_manual.py::test_it tests/unit/test_unit.py::test_marked tests/unit/test_unit.py::test_flaky tests/unit/test_unit.py::test_deselected
        pytest -o "addopts=-q -m 'not slow' -k 'not flaky' '--ignore=tests/ignored' --ignore-glob '*_manual.py'" -m '' -k '' shop/tests.py

        pytest -o "addopts=-q -m 'not slow' -k 'not flaky' '--ignore=tests/ignored' --ignore-glob '*_manual.py'" -m '' -k '' shop/test_beside.py shop/tests.py tests/build/test_build.py tests/ignored/test_ignored.py tests/unit/test_manual.py tests/unit/test_unit.py

        pytest -o "addopts=-q -m 'not slow' -k 'not flaky' '--ignore=tests/ignored' --ignore-glob '*_manual.py'" -m '' -k '' shop
        pytest -o "addopts=-q -m 'not slow' -k 'not flaky' '--ignore=tests/ignored' --ignore-glob '*_manual.py'" -m '' -k '' shop/tests.py tests/build/test_build.py tests/ignored/test_ignored.py tests/unit/test_manual.py
        pytest -o "addopts=-q -m 'not slow' -k 'not flaky' '--ignore=tests/ignored' --ignore-glob '*_manual.py'" -m '' -k ''
    "#]],
    );
}

#[test]
fn real_pytest_runs_each_package_by_its_own_settings_and_names() {
    let workspace = Workspace::new(
        r#"
        //- a/pyproject.toml
        [tool.pytest.ini_options]
        python_files = ["check_*.py"]
        python_functions = "check_ *_holds"
        python_classes = ["*Suite"]
        //- a/tox.ini
        [pytest]
        python_files = outranked.py
        //- a/checks/check_tax.py
        import unittest
        from tax import rate
        def check_rate(): rate("a prefix")
        def it_holds(): rate("a glob")
        def test_helper(): rate(never)
        class TaxSuite:
            def check_method(self): rate("a class")
            def test_helper(self): rate(never)
        class Case(unittest.TestCase):
            def test_case(self): rate("a test case")
        //- b/pyproject.toml
        project = { name = "b" }
        //- b/tox.ini
        [tox]
        //- b/specs/levy.py
        from tax import rate
        def test_it(): rate("setup.cfg")
        //- c/.pytest.ini
        [pytest]
        addopts = -xm fast
        //- c/tests/test_c.py
        from tax import rate
        def test_it(): rate(".pytest.ini")
        "#,
    );
    workspace.write("b/setup.cfg", "\u{feff}[metadata]\r\n[tool:pytest]\r\npython_files =\r\n  specs/*.py\r\n");
    // pytest itself refuses the byte-order mark, which is here to show that lodemap does not.
    let commands = workspace.json("impact b/specs/levy.py")["commands"]["first"].to_string();
    assert_eq!(commands, r#"["(cd b && pytest specs/levy.py::test_it)"]"#);
    workspace.write("b/setup.cfg", workspace.read("b/setup.cfg").trim_start_matches('\u{feff}'));
    check(
        &workspace,
        expect![[r#"
        (cd a && pytest checks/check_tax.py::check_rate checks/check_tax.py::it_holds checks/check_tax.py::TaxSuite::check_method checks/check_tax.py::Case::test_case)
        (cd b && pytest specs/levy.py::test_it)
        (cd c && pytest -m '' tests/test_c.py::test_it)

        (cd a && pytest checks/check_tax.py)
        (cd b && pytest specs/levy.py)
        (cd c && pytest -m '' tests/test_c.py)

        (cd a && pytest checks)
        (cd b && pytest specs)
        (cd c && pytest -m '' tests)

        (cd a && pytest)
        (cd b && pytest)
        (cd c && pytest -m '' tests)
    "#]],
    );
}

#[test]
fn real_django_runs_the_selection_below_its_script() {
    let workspace = Workspace::new(
        r#"
        //- backend/shop/__init__.py
        //- backend/shop/tests/__init__.py
        from django.test import SimpleTestCase
        from tax import rate
        class InPackage(SimpleTestCase):
            def test_it(self): rate("a package's own file")
        //- backend/shop/tests/test_till.py
        from django.test import SimpleTestCase
        from tax import rate
        class TestParts:
            def test_inherited(self): rate("inherited")
        class Till(TestParts, SimpleTestCase):
            def test_own(self): rate("found by itself")
        //- backend/shop/tests/test_heir.py
        from .test_till import Till
        class Heir(Till): ...
        //- backend/shop/tests/test_receipts_and_refunds.py
        from django.test import SimpleTestCase
        from tax import rate
        class Refunds(SimpleTestCase):
            def test_it(self): rate("a second file in a folder")
        //- backend/shop/tests/cart_test.py
        from django.test import SimpleTestCase
        from tax import rate
        class Cart(SimpleTestCase):
            def test_it(self): rate("a file of another name")
        //- backend/loose/tests.py
        from django.test import SimpleTestCase
        from tax import rate
        class Loose(SimpleTestCase):
            def test_it(self): rate("no package")
        def test_view(request): rate(never)
        //- backend/shop/tests/test_plain.py
        from tax import rate
        def test_function(): rate("a function")
        class TestPlain:
            def test_it(self): rate("a plain class")
        //- tools/conftest.py
        "#,
    );
    workspace.write("backend/manage.py", MANAGE);
    check(
        &workspace,
        expect![[r#"
            (cd backend && python manage.py test loose.tests.Loose.test_it shop.tests.InPackage.test_it shop.tests.cart_test.Cart.test_it shop.tests.test_receipts_and_refunds.Refunds.test_it shop.tests.test_till.Till.test_inherited shop.tests.test_heir.Heir.test_inherited shop.tests.test_till.Till.test_own shop.tests.test_heir.Heir.test_own)
            pytest backend/shop/tests/test_plain.py::test_function backend/shop/tests/test_plain.py::TestPlain::test_it

            (cd backend && python manage.py test loose.tests shop.tests shop.tests.cart_test shop.tests.test_receipts_and_refunds shop.tests.test_till shop.tests.test_heir)
            pytest backend/shop/tests/test_plain.py

            (cd backend && python manage.py test loose.tests shop.tests shop.tests.cart_test)
            pytest backend/shop/tests/test_plain.py
            (cd backend && python manage.py test shop/tests/)

            (cd backend && python manage.py test loose.tests shop.tests shop.tests.cart_test)
            pytest backend/shop/tests/test_plain.py
            (cd backend && python manage.py test)
        "#]],
    );
}

#[test]
fn tests_follow_the_names_that_the_settings_give_now() {
    let workspace =
        Workspace::new("//- tax.py\ndef rate(): ...\n//- check_tax.py\nimport tax\ndef check_it(): tax.rate()");
    let commands = || workspace.json("impact rate")["commands"]["first"].to_string();
    assert_eq!(commands(), "[]");
    workspace.write("pytest.toml", "[pytest]\npython_files = ['check_*.py']\npython_functions = ['check']\n");
    assert_eq!(commands(), r#"["pytest check_tax.py::check_it"]"#);
    std::fs::remove_file(workspace.root().join("pytest.toml")).unwrap();
    assert_eq!(commands(), "[]");
}
