//! The requests that an edit leaves without a route.

use expect_test::expect;

use super::{SHOP, replace};
use crate::harness::Workspace;

/// What may be broken as well as what is, after some replacements.
fn check_after(edits: &[[&str; 3]]) -> String {
    let workspace = Workspace::new(SHOP).committed();
    edits.iter().for_each(|[path, old, new]| replace(&workspace, path, old, new));
    workspace.transcript(&workspace.run("impact --format github --check"))
}

#[test]
fn a_moved_route_breaks_its_client_and_may_break_its_test() {
    expect![[""]].assert_eq(&check_after(&[["api/main.py", "\"/api\"", "\"/v2\""]]));
    expect![[""]].assert_eq(&check_after(&[["api/orders.py", "router.get", "router.put"]]));
}

#[test]
fn a_client_that_moves_along_is_not_broken() {
    let edits = ["api/main.py", "web/client.ts", "tests/test_orders.py"].map(|path| [path, "\"/api", "\"/v2"]);
    assert_eq!(check_after(&edits).trim(), "");
}

#[test]
fn another_name_for_a_parameter_breaks_nothing() {
    assert_eq!(check_after(&[["api/orders.py", "id", "number"]]).trim(), "");
}

#[test]
fn a_prefix_that_can_no_longer_be_worked_out_is_no_certain_break() {
    let answer = check_after(&[["api/main.py", "\"/api\"", "input()"]]);
    assert!(!answer.contains("::error") && !answer.contains("exit"), "{answer}");
}
