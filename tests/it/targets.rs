//! What may be typed as a target, and what a wrong one is told.

use expect_test::{Expect, expect};

use crate::harness::{Outcome, Workspace};
use crate::samples::{SHOP, WALK};

/// Compares what each line of `targets` resolves to, when it is typed in `folder`.
#[track_caller]
fn check(fixture: &str, folder: &str, targets: &str, expect: Expect) {
    let workspace = Workspace::new(fixture);
    workspace.git("init -q");
    let resolve = |target: &str| {
        let typed = target.replace("$ROOT", workspace.root().to_str().unwrap());
        let mut command = workspace.command("explore --json --view outline");
        let outcome = Outcome::of(command.arg(typed).current_dir(workspace.root().join(folder)), "");
        let answer: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
        let found = [&answer["symbol"]["id"], &answer["folder"], &answer["error"]["code"]].map(|it| it.as_str());
        format!("{target} -> {}\n", found.into_iter().flatten().collect::<String>())
    };
    expect.assert_eq(&targets.split_whitespace().map(resolve).collect::<String>());
}

#[test]
fn python_names() {
    let targets = "total Cart.total Cart::total cart.TOTAL `Cart.total()` shop.cart.Cart.total shop.Cart.total shop.tax
        shop cart Cart.clear Basket.total tax.Cart Cart.prices cart.py:6
        tests/test_cart.py::test_total[1-2] cart.py:Cart.net checkout";
    check(
        SHOP,
        "",
        targets,
        expect![[r#"
            total -> src/shop/cart.py::Cart.total
            Cart.total -> src/shop/cart.py::Cart.total
            Cart::total -> src/shop/cart.py::Cart.total
            cart.TOTAL -> src/shop/cart.py::Cart.total
            `Cart.total()` -> src/shop/cart.py::Cart.total
            shop.cart.Cart.total -> src/shop/cart.py::Cart.total
            shop.Cart.total -> src/shop/cart.py::Cart.total
            shop.tax -> src/shop/tax.py
            shop -> src/shop/
            cart -> src/shop/cart.py
            Cart.clear -> src/shop/cart.py::Basket.clear
            Basket.total -> UNKNOWN_TARGET
            tax.Cart -> UNKNOWN_TARGET
            Cart.prices -> src/shop/cart.py::Basket.prices
            cart.py:6 -> src/shop/cart.py::Basket.clear
            tests/test_cart.py::test_total[1-2] -> tests/test_cart.py::test_total
            cart.py:Cart.net -> src/shop/cart.py::Cart.net
            checkout -> src/shop/cart.py::checkout
        "#]],
    );
}

#[test]
fn rust_paths() {
    let targets = "Walk::new crate::walk::Walk::new tree_walk::Walk::new Walk<T>::new Walk::<T>::new Walk::keeps
        crate::filter walk::tests::counts src/walk.rs::Walk.fmt@Display Walk.fmt@Debug Walk::fmt Vec::new
        crate::Walk crate::new tree_walk::count";
    check(
        WALK,
        "",
        targets,
        expect![[r#"
            Walk::new -> src/walk.rs::Walk.new
            crate::walk::Walk::new -> src/walk.rs::Walk.new
            tree_walk::Walk::new -> src/walk.rs::Walk.new
            Walk<T>::new -> src/walk.rs::Walk.new
            Walk::<T>::new -> src/walk.rs::Walk.new
            Walk::keeps -> src/filter.rs::Walk.keeps
            crate::filter -> src/filter.rs
            walk::tests::counts -> src/walk.rs::tests.counts
            src/walk.rs::Walk.fmt@Display -> src/walk.rs::Walk.fmt@fmt.Display
            Walk.fmt@Debug -> src/walk.rs::Walk.fmt@fmt.Debug
            Walk::fmt -> AMBIGUOUS_TARGET
            Vec::new -> UNKNOWN_TARGET
            crate::Walk -> src/walk.rs::Walk
            crate::new -> UNKNOWN_TARGET
            tree_walk::count -> src/filter.rs::count
        "#]],
    );
}

#[test]
fn a_frame_of_a_rust_backtrace() {
    let answer = Workspace::new(WALK).json("explore '<tree_walk::walk::Walk as core::fmt::Display>::fmt'");
    assert_eq!(answer["symbol"]["id"], "src/walk.rs::Walk.fmt@fmt.Display");
}

#[test]
fn paths_and_lines() {
    let targets = r"src/shop/tax.py ./src/shop/tax.py $ROOT/src/shop/tax.py src\shop\tax.py SRC/Shop/Tax.py shop/tax.py
        src/shop/ . $ROOT tax.py:8 tax.py:8:16 tax.py:7-8 tax.py#L8 tax.py:4 $ROOT/src/shop/tax.py:16 ../root/src";
    check(
        SHOP,
        "",
        targets,
        expect![[r#"
        src/shop/tax.py -> src/shop/tax.py
        ./src/shop/tax.py -> src/shop/tax.py
        $ROOT/src/shop/tax.py -> src/shop/tax.py
        src\shop\tax.py -> src/shop/tax.py
        SRC/Shop/Tax.py -> src/shop/tax.py
        shop/tax.py -> src/shop/tax.py
        src/shop/ -> src/shop/
        . -> .
        $ROOT -> .
        tax.py:8 -> src/shop/tax.py::Flat.apply
        tax.py:8:16 -> src/shop/tax.py::Flat.apply
        tax.py:7-8 -> src/shop/tax.py::Flat.apply
        tax.py#L8 -> src/shop/tax.py::Flat.apply
        tax.py:4 -> src/shop/tax.py
        $ROOT/src/shop/tax.py:16 -> src/shop/tax.py::round_cents
        ../root/src -> src/
    "#]],
    );
    check(
        SHOP,
        "src",
        ". .. shop/tax.py:1 ../README.md README.md ../..",
        expect![[r#"
        . -> src/
        .. -> .
        shop/tax.py:1 -> src/shop/tax.py::Rule
        ../README.md -> README.md
        README.md -> README.md
        ../.. -> UNKNOWN_TARGET
    "#]],
    );
}

#[test]
fn a_wrong_target_is_told_the_mend() {
    let workspace = Workspace::new(SHOP);
    workspace.add("//- .gitignore\nbuild\n//- build/out.py\n//- logo.png\n\0");
    workspace.check_each(
        "explore apply
         explore Cart.totl
         explore src/shop/tux.py
         explore tax.py::round_cent
         explore zebra
         explore tax.py:0
         explore tax.py:99999999999
         explore build/out.py
         explore logo.png
         explore ../home
         explore ' '
         explore apply --json",
        expect![[r#"
            $ explore apply
            error[AMBIGUOUS_TARGET]: `apply` has 3 matches
              src/shop/tax.py::Rule.apply
              src/shop/tax.py::Flat.apply
              src/shop/tax.py::Luxury.apply
            next: give one of these ids, or PATH:LINE
            exit 1

            $ explore Cart.totl
            error[UNKNOWN_TARGET]: nothing matches `Cart.totl`; the nearest are
              src/shop/cart.py::Cart.total
            next: give one of these ids
            exit 1

            $ explore src/shop/tux.py
            error[UNKNOWN_TARGET]: nothing matches `src/shop/tux.py`; the nearest are
              src/shop/tax.py
            next: give one of these ids
            exit 1

            $ explore tax.py::round_cent
            error[UNKNOWN_TARGET]: nothing matches `tax.py::round_cent`; the nearest are
              src/shop/tax.py::round_cents
            next: give one of these ids
            exit 1

            $ explore zebra
            error[UNKNOWN_TARGET]: nothing matches `zebra`
            next: give a name, a path, PATH:LINE or an id, or search: lodemap find zebra
            exit 1

            $ explore tax.py:0
            error[UNKNOWN_TARGET]: src/shop/tax.py has no line 0
            next: give a line from 1 to 17
            exit 1

            $ explore tax.py:99999999999
            error[UNKNOWN_TARGET]: src/shop/tax.py has no line 99999999999
            next: give a line from 1 to 17
            exit 1

            $ explore build/out.py
            error[UNKNOWN_TARGET]: build/out.py is not in the map (ignored, or holds no file)
            next: read it directly, or see what is mapped: lodemap explore .
            exit 1

            $ explore logo.png
            error[UNKNOWN_TARGET]: logo.png is not in the map (skipped: binary)
            next: read it directly, or see what is mapped: lodemap explore .
            exit 1

            $ explore ../home
            error[UNKNOWN_TARGET]: ../home is outside the root, $ROOT
            next: give a path inside the root, or choose another root
            exit 1

            $ explore ' '
            error[INVALID_ARGUMENT]: the target is empty
            next: give a target
            exit 2

            $ explore apply --json
            {"error":{"code":"AMBIGUOUS_TARGET","message":"`apply` has 3 matches","next":"give one of these ids, or PATH:LINE","candidates":["src/shop/tax.py::Rule.apply","src/shop/tax.py::Flat.apply","src/shop/tax.py::Luxury.apply"]}}
            exit 1
        "#]],
    );
    workspace.check(
        &format!("explore {}", "a.".repeat(3000)),
        expect![[r#"
        error[INPUT_TOO_LONG]: the target is longer than 4096 bytes
        next: keep the part that matters
        exit 2
    "#]],
    );
}

#[test]
fn a_namesake_that_was_passed_over_is_mentioned() {
    Workspace::new(SHOP).check(
        "explore checkout --view outline",
        expect![[r#"
            src/shop/cart.py:25 checkout: 5 lines, 0 definitions

            gap: passed over 1 namesake among tests, fields and inner functions: lodemap find checkout
        "#]],
    );
}

#[test]
fn every_id_and_place_in_an_answer_leads_back_to_its_symbol() {
    let workspace = Workspace::new(WALK);
    let records = workspace.run("export").stdout;
    let records = records.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let symbols: Vec<_> = records.filter(|record| record["type"] == "symbol" && record["kind"] != "file").collect();
    assert!(symbols.len() > 8);
    for symbol in symbols {
        for target in [symbol["id"].to_string(), format!("{}:{}", symbol["path"], symbol["line"])] {
            assert_eq!(workspace.json(&format!("explore --view source {target}"))["symbol"]["id"], symbol["id"]);
        }
    }
}

#[test]
fn no_text_makes_a_target_or_a_query_panic() {
    let workspace = Workspace::new(WALK);
    let mut server = crate::peer::Peer::server(&mut workspace.command("mcp"));
    let pieces = [
        "Walk", "src", "walk.rs", "é", "::", ":", ".", "..", "/", "\\", "#", "@", "<", ">", "(", "`", "L", "7", " ",
        "\0",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let text: String = (0..random.usize(1..6)).map(|_| random.choice(pieces).unwrap()).collect();
        let explored = server.call("explore", serde_json::json!({"target": text}));
        let mode = random.choice(["text", "regex", "files"]).unwrap();
        let found = server.call("find", serde_json::json!({"query": text, mode: random.bool()}));
        assert!(!format!("{explored}{found}").contains("INTERNAL"), "{text:?}");
    }
}

#[test]
fn a_class_and_its_constructor_are_told_apart() {
    let files = "
        //- Cart.cs
        class Cart { Cart(int size) {} }
        //- till.h
        struct Till { Till(); };
        //- till.cc
        #include \"till.h\"
        Till::Till() {}";
    check(
        files,
        "",
        "Cart Cart.Cart Till Till::Till",
        expect![[r#"
        Cart -> Cart.cs::Cart
        Cart.Cart -> Cart.cs::Cart.Cart
        Till -> till.h::Till
        Till::Till -> till.cc::Till.Till
    "#]],
    );
}
