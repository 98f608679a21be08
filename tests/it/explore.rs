//! `explore`, in each of its views.

use expect_test::expect;
use serde_json::json;

use crate::harness::{Workspace, check};
use crate::samples::{SHOP, WALK};

#[test]
fn a_function_comes_with_its_callers_callees_and_tests() {
    check(
        SHOP,
        "explore Cart.total",
        expect![[r#"
            src/shop/cart.py:19 Cart.total
            19     def total(self):
            20         """What the customer owes, with sales tax."""
            21         tax = self.rule.apply(self.net)
            22         return round_cents(self.net) + round_cents(tax)

            callers: 2 direct, 1 possible
            src/shop/cart.py:26 checkout: print(cart.total())  (also 27)
            tests/test_cart.py:10 test_total: assert Cart(Flat()).total() == 0
            src/shop/cart.py:28 checkout [possible]: other.total()

            callees: 2 direct, 1 implicit
            src/shop/tax.py:2 Rule.apply(self, amount)
              16 round_cents(amount)
            src/shop/cart.py:16 Cart.net(self) [property]
        "#]],
    );
}

#[test]
fn a_rust_type_comes_with_the_members_of_all_its_impls() {
    check(
        WALK,
        "explore Walk",
        expect![[r#"
            src/walk.rs:4 Walk
            3 /// Visits folders, the nearest first.
            4 pub struct Walk {
            5     pub(crate) depth: usize,
            6 }

            bases:
            src/filter.rs:3 Filter

            members:
            10-14 pub fn new(depth: usize) -> Walk  — Stops at `depth`.
            18-20 fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result @fmt.Debug
            24-26 fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result @fmt.Display
            in src/filter.rs:
            8-10 fn keeps(&self, depth: usize) -> bool

            references: 2 direct, 2 by import
            src/walk.rs:12 Walk.new: ) -> Walk {  (also 13)
              33 tests.counts: assert_eq!(crate::filter::count(&super::Walk::new(2)), 2);
            src/filter.rs:1: use crate::Walk;
            src/lib.rs:4: pub use walk::Walk;
        "#]],
    );
}

#[test]
fn a_long_class_gives_its_methods_by_their_headers() {
    let workspace = Workspace::new("");
    let body = "        pass\n".repeat(40);
    workspace
        .write("a.py", format!("class Long:\n    size = 1\n    def one(self):\n{body}    def two(self, x):\n{body}"));
    workspace.check(
        "explore Long",
        expect![[r#"
        a.py:1 Long
        1 class Long:
        2     size = 1

        members:
        3-43 def one(self)
        44-84 def two(self, x)

        references: none in this repository

        next: lodemap explore a.py::Long --view source  # with the bodies of its methods
    "#]],
    );
}

#[test]
fn files_and_folders_are_outlined() {
    Workspace::new(SHOP).check_each(
        "explore \n explore src/shop \n explore cart.py \n explore README.md",
        expect![[r#"
            $ explore
            src/ (3 files) shop/
            tests/ (1 file) test_cart.py
            README.md (1 line)

            $ explore src/shop
            src/shop/__init__.py (1 line)
            src/shop/cart.py (37 lines) Cart checkout Basket by_price forgotten
            src/shop/tax.py (17 lines) Flat Luxury Rule round_cents

            $ explore cart.py
            src/shop/cart.py: 37 lines, 9 definitions
            4-6 class Basket
              5-6 def clear(self)
            9-22 class Cart(Basket)  — Prices that are waiting to be paid.
              12-13 def __init__(self, rule: Rule)
              16-17 def net(self)
              19-22 def total(self)  — What the customer owes, with sales tax.
            25-29 def checkout(cart: Cart, other)
            32-33 def by_price(item)
            36-37 def forgotten()

            $ explore README.md
            README.md
            1 Call `checkout` to pay.
        "#]],
    );
    Workspace::new(WALK).check_each(
        "explore src/walk.rs \n explore Walk --view outline",
        expect![[r#"
            $ explore src/walk.rs
            src/walk.rs: 35 lines, 6 definitions
            4-6 pub struct Walk  — Visits folders, the nearest first.
              10-14 pub fn new(depth: usize) -> Walk  — Stops at `depth`.
              18-20 fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result @fmt.Debug
              24-26 fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result @fmt.Display
            30-35 mod tests
              32-34 fn counts()

            $ explore Walk --view outline
            src/walk.rs:4 Walk: 3 lines, 5 definitions
            5 pub(crate) depth: usize
            10-14 pub fn new(depth: usize) -> Walk  — Stops at `depth`.
            18-20 fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result @fmt.Debug
            24-26 fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result @fmt.Display
            in src/filter.rs:
            8-10 fn keeps(&self, depth: usize) -> bool
        "#]],
    );
}

#[test]
fn a_long_comment_is_summed_up_and_the_source_goes_on_where_it_was_cut() {
    let workspace = Workspace::new("");
    let (comment, body) = ("/// More.\n".repeat(20), "    step();\n".repeat(900));
    workspace.write("a.rs", format!("/// Runs, e.g. on\n/// start. Then stops.\n{comment}fn run() {{\n{body}}}\n"));
    let answer = workspace.json("explore run");
    assert_eq!((&answer["summary"], &answer["source_line"]), (&json!("Runs, e.g. on start."), &json!(23)));
    let rest = workspace.json(answer["omitted"][0]["next"].as_str().unwrap().trim_start_matches("lodemap "));
    assert_eq!(rest["source_line"], 23 + answer["source"].as_str().unwrap().lines().count());
}

#[test]
fn a_range_or_a_line_outside_definitions_shows_those_lines() {
    let workspace = Workspace::new(SHOP);
    workspace.check(
        "explore tax.py:8-11",
        expect![[r#"
        src/shop/tax.py:7 Flat.apply
         8         return round_cents(amount / 5)
         9
        10
        11 class Luxury(Flat):
    "#]],
    );
    workspace.write("long.md", "text\n".repeat(500));
    let answer = workspace.json("explore long.md:490");
    assert_eq!((&answer["source_line"], &answer["source"]), (&json!(470), &json!(["text"; 31].join("\n"))));
}

#[test]
fn callers_go_from_the_certain_to_the_possible() {
    Workspace::new(SHOP).check_each(
        "explore Cart.total --view callers
         explore Cart.net --view callers
         explore Cart.__init__ --view callers
         explore Luxury.apply --view callers
         explore tax.py --view callers",
        expect![[r#"
            $ explore Cart.total --view callers
            src/shop/cart.py:19 Cart.total
            callers: 2 direct, 1 possible
            src/shop/cart.py:26 checkout: print(cart.total())
              27: print(cart.total() - 1)
            tests/test_cart.py:10 test_total: assert Cart(Flat()).total() == 0
            src/shop/cart.py:28 checkout [possible]: other.total()

            $ explore Cart.net --view callers
            src/shop/cart.py:16 Cart.net
            callers: 1 implicit
            src/shop/cart.py:21 Cart.total [property]: tax = self.rule.apply(self.net)
              22: return round_cents(self.net) + round_cents(tax)

            $ explore Cart.__init__ --view callers
            src/shop/cart.py:12 Cart.__init__
            callers: 1 implicit
            tests/test_cart.py:10 test_total [constructor]: assert Cart(Flat()).total() == 0

            $ explore Luxury.apply --view callers
            src/shop/tax.py:12 Luxury.apply
            callers: 1 indirect
            src/shop/cart.py:21 Cart.total [through Rule.apply]: tax = self.rule.apply(self.net)

            $ explore tax.py --view callers
            src/shop/tax.py
            callers: 2 direct
            src/shop/cart.py:21 Cart.total: tax = self.rule.apply(self.net)
              22: return round_cents(self.net) + round_cents(tax)
            tests/test_cart.py:10 test_total: assert Cart(Flat()).total() == 0
        "#]],
    );
    check(
        WALK,
        "explore Walk::keeps --view callers",
        expect![[r#"
        src/filter.rs:8 Walk.keeps
        callers: 1 indirect
        src/filter.rs:14 count [through Filter.keeps]: (0..9).filter(|&depth| filter.keeps(depth)).count()
    "#]],
    );
}

#[test]
fn no_callers_is_said_only_when_it_is_certain() {
    let workspace = Workspace::new(SHOP);
    workspace.check_each(
        "explore forgotten --view callers
         explore by_price --view callers
         explore test_total --view callers",
        expect![[r#"
            $ explore forgotten --view callers
            src/shop/cart.py:36 forgotten
            callers: none in this repository

            $ explore by_price --view callers
            src/shop/cart.py:32 by_price
            callers: 1 as a value
            src/shop/cart.py:29 checkout [value]: return sorted([], key=by_price)

            $ explore test_total --view callers
            tests/test_cart.py:9 test_total
            callers: unknown

            gap: callers may be missing: the test runner calls it
        "#]],
    );
    assert_eq!(workspace.json("explore forgotten --view callers")["complete"], true);
    assert_eq!(workspace.json("explore by_price --view callers")["complete"], false);

    workspace.write("draft.py", "import app\n@app.route\ndef page(): pass\nif (: 'forgotten'\n");
    workspace.check_each(
        "explore forgotten --view callers \n explore page --view callers",
        expect![[r#"
            $ explore forgotten --view callers
            src/shop/cart.py:36 forgotten
            callers: unknown

            gap: callers may be missing: draft.py names it, and was only partly understood

            $ explore page --view callers
            draft.py:3 page
            callers: unknown

            gap: draft.py: syntax error at line 4
            gap: callers may be missing: its decorator or attribute may register it
        "#]],
    );
    check(
        WALK,
        "explore src/walk.rs:24 --view callers",
        expect![[r#"
        src/walk.rs:24 Walk.fmt@fmt.Display
        callers: unknown

        gap: callers may be missing: the language or a library may call it back
    "#]],
    );
}

#[test]
fn the_other_sides() {
    Workspace::new(SHOP).check_each(
        "explore src/shop/cart.py::checkout --view callees
         explore Rule --view implementations
         explore Rule.apply --view implementations
         explore Rule --view references
         explore src/shop/tax.py --view references
         explore Cart.net --view source
         explore src --view source",
        expect![[r#"
            $ explore src/shop/cart.py::checkout --view callees
            src/shop/cart.py:25 checkout
            callees: 1 direct, 1 as a value
            src/shop/cart.py:19 Cart.total(self)
              32 by_price(item) [value]

            $ explore Rule --view implementations
            src/shop/tax.py:1 Rule
            implementations: 1 direct, 1 indirect
            src/shop/tax.py:6 Flat: class Flat(Rule):
              11 Luxury [through Flat]: class Luxury(Flat):

            $ explore Rule.apply --view implementations
            src/shop/tax.py:2 Rule.apply
            implementations: 1 direct, 1 indirect
            src/shop/tax.py:7 Flat.apply
              12 Luxury.apply [through Flat.apply]

            $ explore Rule --view references
            src/shop/tax.py:1 Rule
            references: 1 direct, 1 by inheritance, 1 by import
            src/shop/cart.py:12 Cart.__init__: def __init__(self, rule: Rule):
            src/shop/tax.py:6 Flat: class Flat(Rule):
            src/shop/cart.py:1: from .tax import Rule, round_cents

            $ explore src/shop/tax.py --view references
            src/shop/tax.py
            references: 3 direct, 2 by import
            src/shop/cart.py:12 Cart.__init__: def __init__(self, rule: Rule):
              21 Cart.total: tax = self.rule.apply(self.net)
              22: return round_cents(self.net) + round_cents(tax)
            tests/test_cart.py:10 test_total: assert Cart(Flat()).total() == 0
            src/shop/cart.py:1: from .tax import Rule, round_cents
            tests/test_cart.py:2: from shop.tax import Flat

            $ explore Cart.net --view source
            src/shop/cart.py:16 Cart.net
            15     @property
            16     def net(self):
            17         return sum(self.prices)

            $ explore src --view source
            error[INVALID_ARGUMENT]: src/ is a folder
            next: name something in it: lodemap explore src/
            exit 2
        "#]],
    );
    check(
        WALK,
        "explore Filter --view implementations",
        expect![[r#"
        src/filter.rs:3 Filter
        implementations: 1 direct
        src/filter.rs:7 Walk: impl Filter for Walk {
    "#]],
    );
}

#[test]
fn json_has_one_form_for_a_symbol() {
    let workspace = Workspace::new(SHOP);
    let mut answer = workspace.json("explore Rule.apply");
    assert_eq!(answer["root"].take(), json!(workspace.root()));
    assert_eq!(answer["revision"].take(), workspace.json("status")["revision"]);
    expect![[r#"
        {
          "bases": [],
          "callees": [],
          "callers": [
            {
              "confidence": "inferred",
              "end_line": 22,
              "id": "src/shop/cart.py::Cart.total",
              "kind": "method",
              "line": 19,
              "name": "total",
              "path": "src/shop/cart.py",
              "relation": "direct",
              "site_path": "src/shop/cart.py",
              "sites": [
                {
                  "line": 21,
                  "text": "tax = self.rule.apply(self.net)"
                }
              ],
              "start_line": 19,
              "via": "direct"
            }
          ],
          "findings": [],
          "gaps": [],
          "implementations": [
            {
              "confidence": "exact",
              "end_line": 8,
              "id": "src/shop/tax.py::Flat.apply",
              "kind": "method",
              "line": 7,
              "name": "apply",
              "path": "src/shop/tax.py",
              "relation": "direct",
              "site_path": "src/shop/tax.py",
              "sites": [
                {
                  "line": 7
                }
              ],
              "start_line": 7,
              "via": "direct"
            },
            {
              "confidence": "exact",
              "end_line": 13,
              "id": "src/shop/tax.py::Luxury.apply",
              "kind": "method",
              "line": 12,
              "name": "apply",
              "path": "src/shop/tax.py",
              "relation": "indirect",
              "site_path": "src/shop/tax.py",
              "sites": [
                {
                  "line": 12
                }
              ],
              "start_line": 12,
              "through": "src/shop/tax.py::Flat.apply",
              "via": "direct"
            }
          ],
          "members": [],
          "next": [],
          "notes": [],
          "omitted": [],
          "revision": null,
          "root": null,
          "source": "    def apply(self, amount):\n        return 0",
          "source_line": 2,
          "symbol": {
            "end_line": 3,
            "id": "src/shop/tax.py::Rule.apply",
            "kind": "method",
            "line": 2,
            "name": "apply",
            "path": "src/shop/tax.py",
            "start_line": 2
          },
          "tests": [
            {
              "end_line": 10,
              "id": "tests/test_cart.py::test_total",
              "kind": "function",
              "line": 9,
              "name": "test_total",
              "path": "tests/test_cart.py",
              "start_line": 9
            }
          ]
        }
    "#]]
    .assert_eq(&format!("{answer:#}\n"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "def café():\n    '''Brews.'''\n    return 1\n\ndef main():\n    café()\n";
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let answers = |bytes: Vec<u8>| {
        let workspace = Workspace::new("");
        workspace.write("a.py", bytes);
        ["explore café", "explore a.py", "find --regex 'return 1$'", "find --regex ^def"]
            .map(|command| workspace.transcript(&workspace.run(command)))
    };
    let expected = answers(clean.into());
    assert!(expected[2].contains("a.py:3 café: return 1"), "{expected:?}");
    for saved in [clean.replace('\n', "\r\n").into(), format!("\u{feff}{clean}").into(), utf16(clean)] {
        assert_eq!(answers(saved), expected);
    }
}

#[test]
fn a_hash_in_the_title_of_a_test_makes_no_heading() {
    let titles = "describe('Cart#total', () => {\n  it('handles issue #12 properly', () => {})\n})\n";
    let workspace = Workspace::new(WALK);
    workspace.write("cart.test.js", titles);
    workspace.check_each(
        "explore cart.test.js",
        expect![[r#"
        $ explore cart.test.js
        cart.test.js: 3 lines, 2 definitions
        1-3 describe('Cart#total', () =>
          2 it('handles issue #12 properly', () =>
    "#]],
    );
}
