//! What becomes of an anchor as the code moves on.

use expect_test::expect;
use serde_json::Value;

use super::Backend;
use super::team::{SHOP, Team};

fn anchored(fixture: &str, target: &str) -> Team {
    let team = Team::new(Backend::Embedded, fixture);
    team.given(&format!("audit start {target}\naudit record A1 {target} --finding issue --impact local"));
    team
}

fn freshness(team: &Team) -> String {
    let finding = &team.json("audit status A1")["findings"][0];
    format!("{} {}", finding["freshness"].as_str().unwrap(), finding["id"].as_str().unwrap())
}

#[track_caller]
fn check(path: &str, before: &str, after: &str, expected: &str) {
    let team = anchored(&format!("//- {path}\n{before}"), "f");
    team.workspace.write(path, after);
    assert_eq!(freshness(&team), expected, "{after}");
}

/// If this fails, every stored anchor would read as changed: give `AnchorHash` a new version, or undo the change.
#[test]
fn the_stored_hashes_are_pinned() {
    let team = Team::without_git(
        Backend::Embedded,
        r#"
        //- a.py
        """Docs."""
        import os
        LIMIT = {"a": 0x10, 'b': [1.5, None,]}
        @cache
        class Shape(Base, metaclass=Meta):
            sides: int = 0
            async def area(self, *parts, unit="cm") -> float:
                """Docs."""
                if not parts:  # None.
                    return f"{self.sides!r:>3} {unit}"
                return [await p for p in parts if p] or (lambda x: x, b"\0")
        //- a.rs
        use std::fmt;
        const LIMIT: usize = 1 << 4;
        /// Docs.
        #[derive(Clone)]
        pub enum Shape<'a, T> { Dot, Line { from: &'a T, }, }
        impl<T: Copy> Shape<'_, T> {
            pub async fn area(&self, unit: char) -> Result<f64, ()> {
                // None.
                match self { Shape::Dot => Ok(0.0), _ => Err(println!("{unit} {}", r"\")) }
            }
        }
        "#,
    );
    team.given("audit start a.py::Shape a.rs::Shape\naudit record A1 a.py::Shape a.py::Shape.area a.rs::Shape a.rs::Shape.area --finding info --impact none");
    let entries: Vec<Value> =
        team.run_raw("store export").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let own = entries[0]["events"][0]["content"]["baseline"]["symbols"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("own {it}\n"));
    let findings = entries[1]["events"].as_array().unwrap().iter().map(|event| &event["content"]["finding"]["anchor"]);
    let whole = findings.filter(|anchor| !anchor.is_null()).map(|anchor| format!("whole {anchor}\n"));
    expect![[r#"
        own ["a.py","2:0ed305f849a723f838d394c2"]
        own ["a.py::LIMIT","2:d340250060631c1b1c4c390a"]
        own ["a.py::Shape","2:4841374be0719fa519d70102"]
        own ["a.py::Shape.sides","2:14e3fd373128009138d394c2"]
        own ["a.py::Shape.area","2:f641600805cff78b00db4b9b"]
        own ["a.rs","2:382f364965254b3f6f5755db"]
        own ["a.rs::LIMIT","2:50f08b421b349a07f0305e58"]
        own ["a.rs::Shape","2:62ff72aaa394d63dcb63d148"]
        own ["a.rs::Shape.Dot","2:2d06800538d394c238d394c2"]
        own ["a.rs::Shape.Line","2:8568bc5fe6996e3538d394c2"]
        own ["a.rs::Shape.Line.from","2:c49251bccd080d2cb931ae09"]
        own ["a.rs::Shape.area","2:ea64f4560a78545b841ad60f"]
        whole {"hash":"2:4ba9be504fe8d20c2e5acf6c","symbol":"a.py::Shape"}
        whole {"hash":"2:f641600805cff78b00db4b9b","symbol":"a.py::Shape.area"}
        whole {"hash":"2:d234807d4e00993123b4cee9","symbol":"a.rs::Shape"}
        whole {"hash":"2:ea64f4560a78545b841ad60f","symbol":"a.rs::Shape.area"}
    "#]]
    .assert_eq(&own.chain(whole).collect::<String>());
}

#[test]
fn only_tokens_and_blocks_count() {
    let python = "def f(a, b):\n    if a:\n        g('x', [a, b])\n        h()\n";
    let formatted = "# Why.\r\ndef f(\r\n  a,\r\n  b,\r\n):\r\n  \"\"\"Docs.\"\"\"\r\n  if a:\r\n    g(\"x\", [a, b,])  # So.\r\n\r\n    h()\r\n";
    check("a.py", python, formatted, "fresh a.py::f");
    check("a.py", python, &python.replace("        h", "    h"), "changed a.py::f");
    check("a.py", python, &python.replace("'x'", "'x '"), "changed a.py::f");
    check("a.py", python, &python.replace("a, b):", "a, b=1):"), "changed a.py::f");
    let rust = "fn f(a: u8) -> u8 { g(a, [1, 2]) + 1 }";
    check(
        "a.rs",
        rust,
        "/// Docs.\nfn f(\n    a: u8,\n) -> u8 {\n    g(a, [1, 2,]) /* so */ + 1\n}\n",
        "fresh a.rs::f",
    );
    check("a.rs", rust, &rust.replace('+', "-"), "changed a.rs::f");
}

#[test]
fn a_symbol_is_followed_only_where_that_is_sure() {
    let named = |name: &str| format!("def {name}(prices):\n    return sum(prices) / len(prices)\n");
    check("a.py", &named("f"), &named("g"), "moved a.py::g");
    check("a.py", &named("f"), &(named("g") + &named("h")), "gone a.py::f");
    check("a.py", &named("f"), "", "gone a.py::f");
    check("a.py", "def f(prices):\n    return None\n", "def g(prices):\n    return None\n", "gone a.py::f");
}

#[test]
fn a_symbol_of_another_branch_is_elsewhere() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.workspace.git("checkout -qb feature");
    team.workspace.write("new.py", "def f(): pass\n");
    ["add .", "commit -qm second"].iter().for_each(|arguments| team.workspace.git(arguments));
    team.given("audit start f\naudit record A1 f --finding issue --impact local");
    team.workspace.git("checkout -q main");
    assert_eq!(freshness(&team), "elsewhere new.py::f");
}

#[test]
fn anchors_start_at_the_top_of_the_work_tree() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("-C shop audit start rate\n-C shop audit record A1 rate --finding issue --impact local");
    assert_eq!(freshness(&team), "fresh shop/tax.py::rate");
    let finding = &team.json("-C tests audit status A1")["findings"][0];
    assert_eq!([&finding["freshness"], &finding["id"]], ["unknown", "../shop/tax.py::rate"]);
}

/// `format-1-anchors.jsonl` has a note on each `f`, as the first release wrote it.
#[test]
fn an_anchor_of_the_first_release_is_fresh_where_the_hash_now_covers_more() {
    let team = Team::new(
        Backend::Embedded,
        "
        //- a.jsx
        function f(a) {
          for (a;;) return [1,,], <p><b/> <i/></p>
        }
        //- a.go
        package a
        const (
            e = iota
            f
        )
        //- a.rs
        fn f((a,): (u8,)) { m!(a, (1,)) }
        //- a.rb
        def f
          g -1
          h
        end
        ",
    );
    let python = b"def f(d):  # type: ignore\n    return (d[1,] + 1).b, f'{d:>3}', '\xe9'\n";
    team.workspace.write("a.py", python);
    team.workspace.write("../old.jsonl", include_str!("../../../fixtures/ledger/format-1-anchors.jsonl"));
    team.given("store import ../old.jsonl");
    let states = |about: &str| {
        let notes =
            team.json(&format!("--actor team/cli memory recall --about {about}"))["notes"].as_array().unwrap().clone();
        notes.iter().map(|note| format!("{}: {}", note["text"], note["freshness"]).replace('"', "")).collect::<Vec<_>>()
    };
    for ending in ["py", "jsx", "go", "rs", "rb"] {
        assert_eq!(states(&format!("a.{ending}::f")), [format!("Old note on {ending}: fresh")]);
    }
    std::fs::rename(team.workspace.root().join("a.py"), team.workspace.root().join("b.py")).unwrap();
    assert_eq!(states("b.py::f"), ["Old note on py: moved"]);
    team.workspace.write("a.rs", "fn f((a,): (u8,)) { m!(a, (2,)) }");
    assert_eq!(states("a.rs::f"), ["Old note on rs: changed"]);
}

#[test]
fn a_new_anchor_sees_what_only_the_structure_tells() {
    check("a.py", "def f(d): return d[1,]", "def f(d): return d[1]", "changed a.py::f");
    check("a.js", "function f() { return 1 }", "function f() { return\n1 }", "changed a.js::f");
}

/// These are the hashes that were stored while such files were not parsed.
#[test]
fn files_that_hold_their_source_keep_their_stored_hashes() {
    let team = Team::without_git(
        Backend::Embedded,
        r#"
        //- A.vue
        <script setup>function f() {}</script>
        //- B.svelte
        <script>function f() {}</script>
        //- c.ipynb
        {"cells": [{"cell_type": "code", "source": "def f(): ..."}], "nbformat": 4}
        //- d
        #!/usr/bin/env python3
        def f(): ...
        "#,
    );
    team.given("audit start A.vue\nmemory remember 'They are generated.' --kind gotcha --about A.vue --about B.svelte --about c.ipynb --about ./d");
    let log = team.run_raw("store export");
    for (path, hash) in [
        ("A.vue", "2:32e2add8e3077aa200000000"),
        ("B.svelte", "2:a5228fc8a64a29a700000000"),
        ("c.ipynb", "2:7da9abca2ffbf2a400000000"),
        ("d", "2:b27be2202c43675c00000000"),
    ] {
        // A baseline has the hash of a symbol's own code, and a note that of the whole.
        assert!(log.contains(&format!(r#"["{path}::f","#)), "{log}");
        assert!(log.contains(&format!(r#"["{path}","{hash}"]"#)), "{log}");
        assert!(log.contains(&format!(r#""hash":"{hash}""#)), "{log}");
    }
}
