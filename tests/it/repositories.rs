//! Several repositories in one map: a folder of checkouts, and several roots.

use expect_test::expect;
use serde_json::json;

use crate::harness::{HOME, Outcome, Workspace};
use crate::peer::Peer;

/// The library's checkout has the name of its package, as most have.
const LIBRARY_AND_USER: &str = r#"
    //- money/pyproject.toml
    [project]
    name = "money"
    //- money/money/__init__.py
    //- money/money/tax.py
    def rate():
        return 2

    def levy():
        return rate()
    //- shop/pyproject.toml
    [project]
    name = "shop"
    dependencies = ["money"]
    //- shop/shop/__init__.py
    //- shop/shop/cart.py
    from money.tax import rate

    def total():
        return rate()

    def empty():
        return 0
    //- shop/shop/till.py
    from shop.cart import empty
    //- shop/tests/test_cart.py
    from shop.cart import total

    def test_total():
        assert total()
    //- other/user.py
    from money.tax import rate
"#;

const BOTH: &str = "-C money -C shop";

/// Makes a repository of each folder in the root.
fn checkouts(fixture: &str) -> Workspace {
    let workspace = Workspace::new(fixture);
    for entry in workspace.root().read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        ["init -q", "add .", "commit -qm first"].iter().for_each(|step| workspace.git(&format!("-C {name} {step}")));
    }
    workspace
}

fn replace(workspace: &Workspace, path: &str, old: &str, new: &str) {
    workspace.write(path, workspace.read(path).replace(old, new));
}

fn break_both(workspace: &Workspace) {
    replace(workspace, "money/money/tax.py", "def rate", "def share");
    replace(workspace, "shop/shop/cart.py", "def empty", "def clear");
}

#[test]
fn a_folder_of_checkouts_joins_their_diffs() {
    let workspace = checkouts(LIBRARY_AND_USER);
    break_both(&workspace);
    workspace.git("-C shop add .");
    workspace.write("loose.py", "x = 1\n");
    workspace.check_each(
        "impact --check --format breaks
         impact --staged --format github",
        expect![[r#"
            $ impact --check --format breaks
            money/money/tax.py:5:12: error: rate was renamed to share in money/money/tax.py
            other/user.py:1:23: error: rate was renamed to share in money/money/tax.py
            shop/shop/cart.py:1:23: error: rate was renamed to share in money/money/tax.py
            shop/shop/cart.py:4:12: error: rate was renamed to share in money/money/tax.py
            shop/shop/till.py:1:23: error: empty was renamed to clear in shop/shop/cart.py
            gap: loose.py is in no checkout, so a change to it is not seen
            exit 1

            $ impact --staged --format github
            ::error file=shop/shop/till.py,line=1,col=23,title=dangling::empty was renamed to clear in shop/shop/cart.py
            ::notice title=lodemap::gap: loose.py is in no checkout, so a change to it is not seen
        "#]],
    );
}

#[test]
fn several_roots_leave_out_the_rest_of_their_parent() {
    let workspace = checkouts(LIBRARY_AND_USER);
    // The whole folder's map is in the cache, and must not be taken for that of its parts.
    assert!(workspace.succeed("explore rate --view callers").contains("shop/shop/cart.py"));
    break_both(&workspace);
    workspace.write(".gitignore", "*.py\n");
    workspace.write(
        "other.patch",
        "--- a/other/user.py\n+++ b/other/user.py\n@@ -1 +1 @@\n-from money.tax import rate\n+x = 1\n",
    );
    workspace.check_each(
        "-C money -C shop impact --check --format breaks
         -C money -C shop explore other/user.py
         -C money -C shop impact --diff other.patch
         -C money -C money/money impact
         -C money impact -C shop
         -C money -C shop setup",
        expect![[r#"
            $ -C money -C shop impact --check --format breaks
            money/money/tax.py:5:12: error: rate was renamed to share in money/money/tax.py
            shop/shop/cart.py:1:23: error: rate was renamed to share in money/money/tax.py
            shop/shop/cart.py:4:12: error: rate was renamed to share in money/money/tax.py
            shop/shop/till.py:1:23: error: empty was renamed to clear in shop/shop/cart.py
            exit 1

            $ -C money -C shop explore other/user.py
            error[UNKNOWN_TARGET]: nothing matches `other/user.py`
            next: give a name, a path, PATH:LINE or an id, or search: lodemap find -C money -C shop other/user.py
            exit 1

            $ -C money -C shop impact --diff other.patch
            error[INVALID_PATCH]: the patch names other/user.py, which lies in none of the roots
            next: give a unified diff against the files as they are, such as `git diff` writes
            exit 1

            $ -C money -C money/money impact
            error[INVALID_ROOT]: these roots cannot be one map
            next: give folders that lie apart, on one drive, with names in UTF-8
            exit 2

            $ -C money impact -C shop
            error[INVALID_ARGUMENT]: -C stands before and after the command
            next: give every -C on one side of it
            exit 2

            $ -C money -C shop setup
            error[INVALID_ROOT]: this command takes one root
            next: run it for each of them
            exit 2
        "#]],
    );
}

#[test]
fn a_map_of_several_roots_follows_their_files_and_rules() {
    let workspace = checkouts(LIBRARY_AND_USER);
    let has_new_file = || workspace.run(&format!("{BOTH} explore shop/new.py")).status == Some(0);
    assert!(!has_new_file());
    workspace.write("shop/new.py", "x = 1\n");
    assert!(has_new_file());
    workspace.write("shop/.git/info/exclude", "new.py\n");
    assert!(!has_new_file());
}

#[test]
fn roots_may_lie_right_in_the_home_folder() {
    let workspace = checkouts(LIBRARY_AND_USER);
    break_both(&workspace);
    let mut command = workspace.command(&format!("{BOTH} impact --check"));
    let outcome = Outcome::of(command.env(HOME, workspace.root()), "");
    assert_eq!(outcome.status, Some(1), "{}", outcome.stderr);
    assert!(outcome.stdout.contains("shop/shop/cart.py"), "{}", outcome.stdout);
}

#[test]
fn a_repository_of_dotfiles_does_not_hide_the_checkouts() {
    let workspace = checkouts(LIBRARY_AND_USER);
    break_both(&workspace);
    workspace.git("init -q ..");
    workspace.write("../.gitignore", "*\n");
    let mut command = workspace.command("impact --check --format breaks");
    let outcome = Outcome::of(command.env(HOME, workspace.root().parent().unwrap()), "");
    assert!(outcome.stdout.contains("shop/shop/cart.py:1:"), "{}{}", outcome.stdout, outcome.stderr);
}

#[test]
fn a_ref_is_looked_up_in_each_checkout() {
    let workspace = checkouts(LIBRARY_AND_USER);
    workspace.git("-C money tag released");
    for name in ["money", "shop"] {
        workspace.git(&format!("-C {name} checkout -qb topic"));
    }
    break_both(&workspace);
    workspace.git("-C money commit -qam second");
    workspace.check_each(
        "-C money -C shop impact --since main --format breaks
         -C money -C shop impact --since released",
        expect![[r#"
            $ -C money -C shop impact --since main --format breaks
            money/money/tax.py:5:12: error: rate was renamed to share in money/money/tax.py
            shop/shop/cart.py:1:23: error: rate was renamed to share in money/money/tax.py
            shop/shop/cart.py:4:12: error: rate was renamed to share in money/money/tax.py
            shop/shop/till.py:1:23: error: empty was renamed to clear in shop/shop/cart.py

            $ -C money -C shop impact --since released
            error[UNKNOWN_REF]: in shop: `released` names no commit of this repository
            next: give a branch, tag or commit that `git log` accepts, or fetch it
            exit 1
        "#]],
    );
}

#[test]
fn tests_are_run_in_their_own_checkouts() {
    let workspace = checkouts(LIBRARY_AND_USER);
    workspace.add(
        "
        //- money/manage.py
        //- money/money/tests.py
        from unittest import TestCase
        from money.tax import rate

        class RateTest(TestCase):
            def test_rate(self):
                assert rate()
        ",
    );
    let commands = workspace.json(&format!("{BOTH} impact rate"))["commands"]["first"].to_string();
    expect![[r#"["(cd money && python manage.py test money.tests.RateTest.test_rate)","(cd shop && pytest tests/test_cart.py::test_total)"]"#]].assert_eq(&commands);
}

#[test]
fn records_stay_with_their_repository() {
    let workspace = checkouts(LIBRARY_AND_USER);
    workspace.succeed("-C shop memory remember 'Totals are in cents'");
    workspace.check_each(
        "-C money -C shop memory remember 'Rates are whole'
         -C money -C shop memory recall
         -C money -C shop impact empty",
        expect![[r#"
            $ -C money -C shop memory remember 'Rates are whole'
            error[INVALID_ROOT]: each repository keeps its own records, and several roots were given
            next: give one root, such as $ROOT/money: with a single -C, or as `root` over MCP
            exit 2

            $ -C money -C shop memory recall
            error[INVALID_ROOT]: each repository keeps its own records, and several roots were given
            next: give one root, such as $ROOT/money: with a single -C, or as `root` over MCP
            exit 2

            $ -C money -C shop impact empty
            risk medium: 1 function that no test reaches; 1 target in the public API; 1 dependent, 1 direct
            of shop/shop/cart.py::empty

            nearest dependents
            shop/shop/till.py:1 (top level) imports empty

            no test reaches (1)
            shop/shop/cart.py:6 empty
        "#]],
    );
    assert_eq!(workspace.json(&format!("{BOTH} status"))["health"], "ok");
    workspace.succeed(&format!("{BOTH} north"));
    workspace.succeed("memory remember 'Both are released together'");
    let recalled = workspace.succeed("-C shop memory recall");
    assert!(recalled.contains("in cents") && !recalled.contains("together"), "{recalled}");
}

#[test]
fn imports_lead_to_other_checkouts_by_the_names_of_packages() {
    let workspace = checkouts(
        r#"
        //- coins/pyproject.toml
        [project]
        name = "coins"
        //- coins/src/coins/__init__.py
        def in_python(): ...
        //- single/pyproject.toml
        [project]
        name = "One-File"
        //- single/one_file.py
        def in_one_file(): ...
        //- ts/package.json
        {"name": "@acme/coins", "main": "dist/index.js"}
        //- ts/src/index.ts
        export function inScript() {}
        //- rs/Cargo.toml
        [package]
        name = "acme-coins"
        //- rs/src/lib.rs
        pub fn in_rust() {}
        //- go/go.mod
        module example.com/coins/v2
        //- go/tax/tax.go
        package tax
        func InGo() {}
        //- java/src/main/java/acme/Coins.java
        package acme;
        public class Coins { public static void inJava() {} }
        //- user/main.py
        import coins
        from coins import in_python
        def one(): in_python()
        def two(): coins.in_python()
        import one_file
        def three(): one_file.in_one_file()
        //- user/package.json
        {"dependencies": {"@acme/coins": "^1.0.0"}}
        //- user/main.ts
        import { inScript } from "@acme/coins";
        export function main() { inScript(); }
        //- user/Cargo.toml
        [package]
        name = "user"
        edition = "2021"
        [dependencies]
        acme-coins = { git = "https://example.com/coins" }
        //- user/src/main.rs
        fn main() { acme_coins::in_rust(); }
        //- user/go.mod
        module example.com/user
        require example.com/coins/v2 v2.0.0
        //- user/main.go
        package main
        import "example.com/coins/v2/tax"
        func main() { tax.InGo() }
        //- user/src/main/java/user/Main.java
        package user;
        import acme.Coins;
        class Main { void main() { Coins.inJava(); } }
        "#,
    );
    workspace.check_each(
        "explore in_python --view callers
         explore in_one_file --view callers
         explore inScript --view callers
         explore in_rust --view callers
         explore InGo --view callers
         explore inJava --view callers",
        expect![[r#"
            $ explore in_python --view callers
            coins/src/coins/__init__.py:1 in_python
            callers: 2 direct
            user/main.py:3 one: def one(): in_python()
              4 two: def two(): coins.in_python()

            $ explore in_one_file --view callers
            single/one_file.py:1 in_one_file
            callers: 1 direct
            user/main.py:6 three: def three(): one_file.in_one_file()

            $ explore inScript --view callers
            ts/src/index.ts:1 inScript
            callers: 1 direct
            user/main.ts:2 main: export function main() { inScript(); }

            $ explore in_rust --view callers
            rs/src/lib.rs:1 in_rust
            callers: 1 direct
            user/src/main.rs:1 main: fn main() { acme_coins::in_rust(); }

            $ explore InGo --view callers
            go/tax/tax.go:2 InGo
            callers: 1 direct
            user/main.go:3 main: func main() { tax.InGo() }

            $ explore inJava --view callers
            java/src/main/java/acme/Coins.java:2 Coins.inJava
            callers: 1 direct
            user/src/main/java/user/Main.java:3 Main.main: class Main { void main() { Coins.inJava(); } }
        "#]],
    );

    replace(&workspace, "coins/src/coins/__init__.py", "in_python", "gone");
    replace(&workspace, "ts/src/index.ts", "inScript", "gone");
    replace(&workspace, "rs/src/lib.rs", "in_rust", "gone");
    replace(&workspace, "go/tax/tax.go", "InGo", "Gone");
    replace(&workspace, "java/src/main/java/acme/Coins.java", "inJava", "gone");
    workspace.check(
        "impact --check --format breaks",
        expect![[r#"
        user/main.go:3:19: error: InGo was renamed to Gone in go/tax/tax.go
        user/main.py:2:19: error: in_python was renamed to gone in coins/src/coins/__init__.py
        user/main.py:3:12: error: in_python was renamed to gone in coins/src/coins/__init__.py
        user/main.py:4:18: error: in_python was renamed to gone in coins/src/coins/__init__.py
        user/main.ts:1:10: error: inScript was renamed to gone in ts/src/index.ts
        user/main.ts:2:26: error: inScript was renamed to gone in ts/src/index.ts
        user/src/main.rs:1:25: error: in_rust was renamed to gone in rs/src/lib.rs
        user/src/main/java/user/Main.java:3:34: error: inJava was renamed to gone in java/src/main/java/acme/Coins.java
        exit 1
    "#]],
    );
}

#[test]
fn a_server_of_several_roots_also_serves_each_of_them() {
    let workspace = checkouts(LIBRARY_AND_USER);
    let mut server = Peer::server(&mut workspace.command(&format!("mcp {BOTH}")));
    assert!(!server.call("impact", json!({})).contains("shop/shop/cart.py"));
    break_both(&workspace);
    assert!(server.call("impact", json!({})).contains("shop/shop/cart.py"));

    let mut remember =
        |root| server.call("memory", json!({"op": "remember", "text": "Totals are in cents", "root": root}));
    assert!(remember("").contains("INVALID_ROOT"));
    assert!(remember("other").contains("WRONG_WORKSPACE"));
    remember("shop");
    assert!(workspace.succeed("-C shop memory recall").contains("in cents"));
}

#[test]
fn a_file_cannot_make_its_folder_a_checkout_of_another_repository() {
    let private = Workspace::new("//- plans.py\ndef merger(): ...").committed();
    let workspace = checkouts(LIBRARY_AND_USER);
    workspace.write("unpacked/.git", format!("gitdir: {}\n", private.root().join(".git").display()));
    workspace.git("-C money worktree add -q ../second");
    workspace.write("second/money/extra.py", "def added(): ...\n");
    let answer = workspace.succeed("impact");
    assert!(answer.contains("second/money/extra.py") && !answer.contains("plans.py"), "{answer}");
}
