//! `impact`, and `explore --view path`.

mod breaks;
mod commands;
mod compiled;
mod contracts;
mod coverage;
mod diffs;
mod digest;
mod edits;
mod idioms;
mod packages;
mod paths;
mod properties;
mod reach;
mod runners;
mod targets;
mod unseen;

use crate::harness::Workspace;

const SHOP: &str = "
    //- shop/__init__.py
    //- shop/tax.py
    def rate(region):
        return 0.2

    def _unused():
        return 0
    //- shop/cart.py
    from .tax import rate

    class Cart:
        def total(self, net):
            return net * (1 + rate('uk'))

    def checkout(net):
        return Cart().total(net)
    //- shop/cli.py
    from .cart import checkout

    def main():
        print(checkout(1))
    //- tests/test_cart.py
    from shop.cart import Cart, checkout

    def test_checkout():
        assert checkout(10) == 12

    def test_empty():
        assert Cart()
    //- tests/test_tax.py
    from shop import tax

    def test_rate():
        assert tax.rate('uk') == 0.2
";

fn committed(fixture: &str) -> Workspace {
    let workspace = Workspace::new(fixture);
    workspace.git("init -q");
    commit(&workspace);
    workspace
}

fn commit(workspace: &Workspace) {
    workspace.git("add -A");
    workspace.git("commit -q -m work");
}

/// The names of the tests that a command selects, sorted. Those that rest on a record have a `*`.
#[track_caller]
fn selected(workspace: &Workspace, command: &str) -> String {
    let answer = workspace.json(&format!("{command} --limit 0"));
    let tests = answer["tests"].as_array().unwrap_or_else(|| panic!("{answer}"));
    let name = |test: &serde_json::Value| {
        format!("{}{}", test["name"].as_str().unwrap(), if test["recorded"] == true { "*" } else { "" })
    };
    let mut names: Vec<_> = tests.iter().map(name).collect();
    names.sort();
    names.join(" ")
}

#[track_caller]
fn replace(workspace: &Workspace, path: &str, old: &str, new: &str) {
    let text = std::fs::read_to_string(workspace.root().join(path)).unwrap();
    assert!(text.contains(old), "{path} has no {old:?}");
    workspace.write(path, text.replace(old, new));
}
