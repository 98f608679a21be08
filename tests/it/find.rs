//! `find`, in each of its modes.

use expect_test::expect;

use crate::harness::{Outcome, Workspace};
use crate::samples::SHOP;

#[test]
fn names_come_exact_first_and_the_product_before_its_tests() {
    Workspace::new(SHOP).check_each(
        "find checkout
         find total
         find roundCents
         find Flat.apply
         find apply --in Luxury
         find zebra",
        expect![[r#"
            $ find checkout
            src/shop/cart.py:25 checkout(cart: Cart, other)
            tests/test_cart.py:5 checkout()

            $ find total
            src/shop/cart.py:19 Cart.total(self)
            tests/test_cart.py:9 test_total()

            $ find roundCents
            src/shop/tax.py:16 round_cents(amount)

            $ find Flat.apply
            src/shop/tax.py:7 Flat.apply(self, amount)

            $ find apply --in Luxury
            src/shop/tax.py:12 Luxury.apply(self, amount)

            $ find zebra
            no symbols

            next: lodemap find zebra --text  # look in all text
        "#]],
    );
}

#[test]
fn typos_are_forgiven_and_a_purpose_will_do() {
    Workspace::new(SHOP).check_each(
        "find chekcout \n find Crat.totl \n find 'customer owes' --limit 1",
        expect![[r#"
            $ find chekcout
            no such name; the nearest:
            src/shop/cart.py:25 checkout(cart: Cart, other)
            tests/test_cart.py:5 checkout()

            $ find Crat.totl
            no such name; the nearest:
            src/shop/cart.py:19 Cart.total(self)

            $ find 'customer owes' --limit 1
            src/shop/cart.py:19 Cart.total(self)  — What the customer owes, with sales tax.
        "#]],
    );
}

#[test]
fn each_hit_is_under_its_symbol() {
    Workspace::new(SHOP).check_each(
        r"find --text checkout
          find --text 'cart.total('
          find --text Cart.total
          find --regex '^class \w+\(' --in src/shop/tax.py
          find --text self --in Cart.total",
        expect![[r#"
            $ find --text checkout
            3 hits in 3 files
            src/shop/cart.py:25 checkout: def checkout(cart: Cart, other):
            README.md:1: Call `checkout` to pay.
            tests/test_cart.py:5 checkout: def checkout():

            $ find --text 'cart.total('
            2 hits in 1 file
            src/shop/cart.py:26 checkout: print(cart.total())
              27: print(cart.total() - 1)

            $ find --text Cart.total
            no hits

            $ find --regex '^class \w+\(' --in src/shop/tax.py
            2 hits in 1 file
            src/shop/tax.py:6 Flat: class Flat(Rule):
              11 Luxury: class Luxury(Flat):

            $ find --text self --in Cart.total
            3 hits in 1 file
            src/shop/cart.py:19 Cart.total: def total(self):
              21: tax = self.rule.apply(self.net)
              22: return round_cents(self.net) + round_cents(tax)
        "#]],
    );
}

#[test]
fn a_long_line_is_shown_around_its_hit() {
    let workspace = Workspace::new("");
    workspace.write("data.txt", format!("{0}needle{0}\n", "é".repeat(300)));
    workspace.check("find --text needle", expect![[r#"
        1 hit in 1 file
        data.txt:1: …ééééééééééééééééééééééééééééééneedleéééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé…
    "#]]);
}

#[test]
fn files_are_found_by_part_glob_or_likeness() {
    Workspace::new(SHOP).check_each(
        "find --files cart
         find --files 'shop/*.py'
         find --files '/*.MD'
         find --files crat.py
         find --files zebra",
        expect![[r#"
            $ find --files cart
            src/shop/cart.py (37 lines)
            tests/test_cart.py (10 lines)

            $ find --files 'shop/*.py'
            src/shop/__init__.py (1 line)
            src/shop/cart.py (37 lines)
            src/shop/tax.py (17 lines)

            $ find --files '/*.MD'
            README.md (1 line)

            $ find --files crat.py
            src/shop/cart.py (37 lines)

            $ find --files zebra
            no files
        "#]],
    );
}

#[test]
fn a_bad_query_is_told_the_mend() {
    let workspace = Workspace::new(SHOP);
    workspace.check_each(
        r"find --regex 'total('
          find --regex '-?a)(b' --json
          find --regex -- '-?a)(b'
          find --regex '(\w{999}){999}'
          find --files 'src/[a'
          find ''",
        expect![[r#"
            $ find --regex 'total('
            error[INVALID_REGEX]: regex parse error:
                total(
                     ^
            error: unclosed group
            next: escape what is literal with `\`, or search for it as it is: lodemap find 'total(' --text
            exit 2

            $ find --regex '-?a)(b' --json
            {"error":{"code":"INVALID_ARGUMENT","message":"unexpected argument '-?' found","next":"to pass '-?' as a value, use '-- -?'; see `lodemap find --help`"}}
            exit 2

            $ find --regex -- '-?a)(b'
            error[INVALID_REGEX]: regex parse error:
                -?a)(b
                   ^
            error: unopened group
            next: escape what is literal with `\`, or search for it as it is: lodemap find --text -- '-?a)(b'
            exit 2

            $ find --regex '(\w{999}){999}'
            error[INVALID_REGEX]: compiled regex exceeds size limit of 10485760
            next: escape what is literal with `\`, or search for it as it is: lodemap find "(\\w{999}){999}" --text
            exit 2

            $ find --files 'src/[a'
            error[INVALID_ARGUMENT]: `src/[a` is no glob: unclosed character class; missing ']'
            next: write it like `src/**/*.{py,rs}`, or give a part of the path
            exit 2

            $ find ''
            error[INVALID_ARGUMENT]: the query is empty
            next: give a query
            exit 2
        "#]],
    );
    let piped = |input: &str| workspace.transcript(&Outcome::of(&mut workspace.command("find --text -"), input));
    let answers = [piped("\u{feff}def forgotten\r\n"), piped("one\ntwo"), piped(&"long ".repeat(100_000))];
    expect![[r#"
        1 hit in 1 file
        src/shop/cart.py:36 forgotten: def forgotten():
        error[INVALID_ARGUMENT]: the text spans lines, and lines are searched one by one
        next: give one of them
        exit 2
        error[INPUT_TOO_LONG]: the query is longer than 4096 bytes
        next: keep the part that matters
        exit 2
    "#]]
    .assert_eq(&answers.concat());
}
