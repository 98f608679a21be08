//! `north`, with a task and without.

mod history;
mod portions;
mod signs;

use expect_test::{Expect, expect};
use serde_json::Value;

use crate::harness::{Outcome, Workspace, check};

const SHOP: &str = r#"
    //- README.md
    # shop

    A small shop that adds up carts and their taxes.
    //- docs/taxes.md
    # Taxes

    The rate of a country comes from `rate_for`.
    //- shop/__init__.py
    """Carts and taxes."""
    //- shop/cart.py
    """What a customer buys."""
    from .tax import rate_for

    class Cart:
        """Items on their way to the till."""

        def __init__(self, country):
            self.country = country
            self.items = []

        def add(self, item):
            self.items.append(item)

        def total(self):
            net = sum(item.price for item in self.items)
            return net * (1 + rate_for(self.country))
    //- shop/tax.py
    RATES = {"de": 0.19}

    def rate_for(country):
        """The rate of value added tax."""
        if country not in RATES:
            raise ValueError(f"we do not know how {country} taxes its goods")
        return RATES[country]
    //- shop/mail.py
    def send_receipt(address, lines):
        body = "\n".join(lines)
        return deliver(address, body)

    def deliver(address, body):
        print(address, body)
    //- shop/__main__.py
    from .cart import Cart

    if __name__ == "__main__":
        print(Cart("de").total())
    //- tests/test_cart.py
    from shop.cart import Cart

    def test_empty_total():
        assert Cart("de").total() == 0
"#;

const CRATE: &str = r#"
    //- Cargo.toml
    [package]
    name = "queue"
    //- src/lib.rs
    mod ring;

    pub fn drain(ring: &mut ring::Ring) {
        ring.pop();
    }
    //- src/ring.rs
    pub struct Ring(Vec<u8>);

    impl Ring {
        pub fn push(&mut self, byte: u8) {
            self.0.push(byte);
        }

        pub fn pop(&mut self) -> u8 {
            self.0.pop().unwrap()
        }
    }
"#;

fn ask(workspace: &Workspace, options: &str, task: impl AsRef<[u8]>) -> Outcome {
    Outcome::of(&mut workspace.command(&format!("north {options} -")), task)
}

fn ask_json(workspace: &Workspace, options: &str, task: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&ask(workspace, &format!("--json {options}"), task).stdout).unwrap()
}

fn ids(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap()).collect()
}

/// Compares the first thing in focus, and the reasons given for it.
#[track_caller]
fn check_first(fixture: &str, task: &str, expect: Expect) {
    let answer = ask_json(&Workspace::new(fixture), "", task);
    expect.assert_eq(&format!("{} {}", answer["focus"][0]["id"].as_str().unwrap(), answer["focus"][0]["why"]));
}

#[test]
fn a_task_gets_source_users_and_tests() {
    check(
        SHOP,
        "north 'Cart.total should round to whole cents'",
        expect![[r#"
            act (confidence 0.93): start here

            shop/cart.py:14 Cart.total [named]
            14     def total(self):
            15         net = sum(item.price for item in self.items)
            16         return net * (1 + rate_for(self.country))

            candidates:
            shop/cart.py:4 Cart [named]

            related:
            shop/__main__.py:4 calls Cart.total

            tests:
            tests/test_cart.py:3 test_empty_total
        "#]],
    );
}

#[test]
fn the_json_has_its_keys() {
    check(
        SHOP,
        "north --json --limit 1 'Cart.total should round to whole cents'",
        expect![[r#"
            {"verdict":"act","confidence":0.93,"advice":"start here","files":[{"path":"shop/cart.py","temperature":1.0}],"focus":[{"id":"shop/cart.py::Cart.total","kind":"method","name":"total","path":"shop/cart.py","line":14,"start_line":14,"end_line":16,"signature":"def total(self)","why":["named"],"source":"    def total(self):\n        net = sum(item.price for item in self.items)\n        return net * (1 + rate_for(self.country))","source_ranges":[[14,16]],"temperature":1.0,"pinned":true},{"id":"shop/cart.py::Cart","kind":"class","name":"Cart","path":"shop/cart.py","line":4,"start_line":4,"end_line":16,"signature":"class Cart","why":["named"],"source":null,"source_ranges":[],"temperature":0.19,"pinned":true}],"related":[{"id":"shop/__main__.py","kind":"file","name":"__main__.py","path":"shop/__main__.py","line":1,"start_line":1,"end_line":4,"edge":"calls","confidence":"exact","to":"shop/cart.py::Cart.total","site_line":4,"temperature":0.7}],"tests":[{"id":"tests/test_cart.py::test_empty_total","kind":"function","name":"test_empty_total","path":"tests/test_cart.py","line":3,"start_line":3,"end_line":4,"temperature":0.7}],"precedent":null,"memory":[],"work":[],"omitted":[{"what":"candidates","count":12,"next":"the same with --offset 1"}],"gaps":[],"next":["lodemap explore shop/cart.py::Cart.total  # all of it, with its callers and callees","lodemap impact  # after your edit: what it reaches, and the tests to run"],"root":"$ROOT","revision":"ff347475ab"}
        "#]],
    );
}

#[test]
fn a_task_is_read_in_all_its_parts() {
    check_first(SHOP, "receipts should be sent with a subject", expect!["shop/mail.py::send_receipt []"]);
    check_first(
        SHOP,
        "Checkout fails\nIt says: we do not know how fr taxes its goods",
        expect![[r#"shop/tax.py::rate_for ["quoted"]"#]],
    );
    check_first(
        SHOP,
        "wrong here: https://example.org/shop/blob/main/shop/mail.py#L6",
        expect![[r#"shop/mail.py::deliver ["cited"]"#]],
    );
    check_first(SHOP, "update the docs on taxes", expect!["docs/taxes.md []"]);
    check_first(SHOP, "test_empty_total is flaky", expect!["tests/test_cart.py::test_empty_total []"]);
}

#[test]
fn a_trace_from_another_machine_and_release_is_a_task() {
    let traceback = r#"Traceback (most recent call last):
  File "C:\app\main.py", line 3, in <module>
  File "C:\env\Lib\site-packages\shop\mail.py", line 90, in send_receipt
  File "C:\env\Lib\site-packages\shop\mail.py", line 2, in deliver
  File "C:\env\Lib\encodings\tax.py", line 19, in encode
UnicodeEncodeError"#;
    let answer = ask_json(&Workspace::new(SHOP), "--limit 2", traceback);
    let mut frames = ids(&answer["focus"]);
    frames.sort_unstable();
    assert_eq!(frames, ["shop/mail.py::deliver", "shop/mail.py::send_receipt"]);
    let panic =
        "thread 'main' panicked at /home/ci/.cargo/registry/src/x/queue-0.3.1/src/ring.rs:9:22:\nexplicit panic";
    check_first(CRATE, panic, expect![[r#"src/ring.rs::Ring.pop ["in the trace"]"#]]);
}

#[test]
fn a_task_about_something_else_gets_no_source() {
    check(
        SHOP,
        "north 'ShaderCompiler drops the alpha channel of mipmapped textures'",
        expect![[r#"
            abstain (confidence 0.00): this repository does not seem to be about that

            gap: no file has ShaderCompiler
        "#]],
    );
    check(
        "",
        "north '?!'",
        expect![[r#"
            abstain (confidence 0.00): this repository does not seem to be about that
        "#]],
    );
}

#[test]
fn a_task_may_be_saved_in_any_way() {
    let workspace = Workspace::new(SHOP);
    let clean = ask(&workspace, "", "Totals are wrong\n```\nCart('de').total()\n```\n").stdout;
    assert!(clean.contains("Cart.total"), "{clean}");
    assert_eq!(ask(&workspace, "", "\u{feff}Totals are wrong\r\n```\r\nCart('de').total()\r\n```\r\n").stdout, clean);
    let refusal = ask(&workspace, "", "word ".repeat(20_000));
    expect![[r#"
        error[INPUT_TOO_LONG]: the task is longer than 65536 bytes
        next: keep the part that matters
        exit 2
    "#]]
    .assert_eq(&workspace.transcript(&refusal));
}

#[test]
fn a_long_function_is_shown_by_its_relevant_part() {
    let workspace = Workspace::new("");
    let steps = |range: std::ops::Range<u32>| {
        range.map(|step| format!("    state = step(state, {step})\n")).collect::<String>()
    };
    workspace.write("run.py", format!("def run(state):\n{}    flush_journal(state)\n{}", steps(0..90), steps(90..200)));
    workspace.check(
        "north --budget 900 'run() must not call flush_journal'",
        expect![[r#"
            act (confidence 0.95): start here

            run.py:1 run [named]
              1 def run(state):
            …
             88     state = step(state, 86)
             89     state = step(state, 87)
             90     state = step(state, 88)
             91     state = step(state, 89)
             92     flush_journal(state)
             93     state = step(state, 90)
             94     state = step(state, 91)
             95     state = step(state, 92)
            … to line 202
        "#]],
    );
}

#[test]
fn every_budget_is_kept_or_refused_with_the_size_needed() {
    let workspace = Workspace::new(SHOP);
    let task = "`Cart.total` and `deliver` disagree on the tax rate";
    let mut refusals = 0;
    for budget in (100..1800).step_by(83) {
        let mut outcome = ask(&workspace, &format!("--budget {budget}"), task);
        let mut allowed = budget;
        if outcome.status != Some(0) {
            assert!(outcome.stderr.contains("BUDGET_TOO_SMALL"), "{}", outcome.stderr);
            allowed = outcome.stderr.split_whitespace().last().unwrap().parse().unwrap();
            outcome = ask(&workspace, &format!("--budget {allowed}"), task);
            refusals += 1;
        }
        assert!(outcome.stdout.len() <= allowed, "{allowed}: {}", outcome.stdout);
        let pins = ["shop/cart.py:14 Cart.total", "shop/mail.py:5 deliver"];
        assert!(pins.iter().all(|pin| outcome.stdout.contains(pin)), "{allowed}: {}", outcome.stdout);
    }
    assert!((1..10).contains(&refusals), "{refusals}");
}

#[test]
fn a_plain_task_is_never_refused() {
    let workspace = Workspace::new("");
    let names: Vec<String> = (0..8).map(|number| format!("step_{number}_{}", "long".repeat(25))).collect();
    let folder = format!("{}/", "deep".repeat(60)).repeat(4);
    workspace
        .write(&format!("{folder}a.py"), names.iter().map(|name| format!("def {name}(): ...\n")).collect::<String>());
    let outcome = ask(&workspace, "", names.join(" "));
    assert_eq!((outcome.status, outcome.stdout.len() <= 8192), (Some(0), true), "{}", outcome.stderr);
}

#[test]
fn pages_join_up() {
    let workspace = Workspace::new(SHOP);
    let task = "the tax rate of a country in the total";
    let (whole, second) = (ask_json(&workspace, "--limit 0", task), ask_json(&workspace, "--limit 2 --offset 2", task));
    assert_eq!(ids(&second["focus"]), ids(&whole["focus"])[2..4]);
}

#[test]
fn explaining_gives_the_parts_and_changes_no_rank() {
    let workspace = Workspace::new(SHOP);
    let (plain, explained) = (ask_json(&workspace, "", "rate_for"), ask_json(&workspace, "--explain", "rate_for"));
    assert_eq!(ids(&plain["focus"]), ids(&explained["focus"]));
    workspace.check("north --explain --limit 1 rate_for", expect![[r#"
        act (confidence 0.97): start here
          from right.first_three +3.5, topic.words +3.4, topic.title_words +2.7, topic.defined_names +2.4, topic.bias +1.7, topic.named +0.6, right.bias +0.3, right.first -0.2, topic.terms -0.3, topic.size -1.0

        shop/tax.py:3 rate_for [named]
          temperature 1: match 1, nearness 0, authority 1, freshness 1, support 1
          from words +4.1, around +1.9, file_rare_words +1.9, named_in_title +1.8, body +1.3, length +0.8, file_size +0.7, file_words +0.6, file_uses +0.4, name_in_task +0.4, branches +0.1, file_behind +0.1, file_branches +0.1, doc_length -0.1, file_rivals -0.2, odd_size -0.3, title_words -0.3, function -0.5, file_title_words -1.1
        3 def rate_for(country):
        4     """The rate of value added tax."""
        5     if country not in RATES:
        6         raise ValueError(f"we do not know how {country} taxes its goods")
        7     return RATES[country]

        related:
        shop/cart.py:16 Cart.total calls rate_for
          temperature 0.7: match 0, nearness 0.7, authority 1, freshness 1, support 1
        shop/tax.py:5 rate_for uses RATES
          temperature 0.54: match 0, nearness 0.54, authority 1, freshness 1, support 1

        tests:
        tests/test_cart.py:3 test_empty_total
          temperature 0.7: match 0, nearness 0.7, authority 1, freshness 1, support 1

        more candidates (9): the same with --offset 1
    "#]]);

    let weights = include_str!("../../../crates/relevance/weights.txt")
        .lines()
        .filter(|line| !line.starts_with('#') && !line.starts_with("limit."));
    let mut weighted: Vec<_> = weights.filter_map(|line| line.split_whitespace().next()).collect();
    let features = [&explained["features"], &explained["focus"][0]["features"]];
    let mut measured: Vec<_> = features.iter().flat_map(|features| features.as_object().unwrap().keys()).collect();
    weighted.sort_unstable();
    measured.sort_unstable();
    assert_eq!(measured, weighted);
}

#[test]
fn no_task_gets_the_repository_at_a_glance() {
    check(
        SHOP,
        "north",
        expect![[r#"
            A small shop that adds up carts and their taxes.
            source files: 6 python
            1 test, run by: pytest
            read first: README.md

            modules:
            shop/cart.py (16 lines): What a customer buys
            shop/tax.py (7 lines)
            shop/mail.py (6 lines)
            shop/__main__.py (4 lines)
            shop/__init__.py (1 line): Carts and taxes

            entry points:
            shop/__main__.py

            central:
            shop/cart.py:4 Cart: Items on their way to the till.
            shop/tax.py:3 rate_for: The rate of value added tax.
        "#]],
    );
    check(
        CRATE,
        "north --json",
        expect![[r#"
            {"verdict":null,"about":"","languages":{"rust":2},"modules":[{"path":"src/ring.rs","files":1,"lines":11,"layer":0,"summary":"","uses":[]},{"path":"src/lib.rs","files":1,"lines":5,"layer":1,"summary":"","uses":[{"path":"src/ring.rs","count":2,"upward":false}]}],"entry_points":[],"application":{"route_count":0,"route_groups":[],"command_count":0,"commands":[],"job_count":0,"jobs":[]},"test_count":0,"test_commands":["cargo test"],"uncommitted":[],"files":[],"focus":[{"id":"src/ring.rs::Ring","kind":"struct","name":"Ring","path":"src/ring.rs","line":1,"start_line":1,"end_line":1,"summary":""}],"related":[],"tests":[],"effects":[],"charter":null,"handoff":null,"review_queue":0,"memory":[],"findings":[],"work":[],"omitted":[],"gaps":[],"next":["lodemap north TASK  # where to work on a task"],"root":"$ROOT","revision":"89cf482f42"}
        "#]],
    );
    check(
        "",
        "north",
        expect![[r#"
            source files: none
            0 tests
        "#]],
    );
}
