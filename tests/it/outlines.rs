//! The languages in outline, and those that are not parsed.

use expect_test::expect;

use crate::harness::Workspace;

const MIXED: &str = r#"
    //- include/ring.h
    /* Takes the oldest byte. */
    int ring_pop(struct ring *ring);
    //- src/ring.c
    #include "ring.h"

    typedef struct ring {
        int head, tail;
    } ring_t;

    static int is_empty(ring_t *ring) { return ring->head == ring->tail; }

    int ring_pop(struct ring *ring) {
        return is_empty(ring) ? -1 : ring->head++;
    }
    //- src/main.cpp
    #include "ring.h"

    // Holds a value.
    template <class T>
    class Box {
     public:
        ~Box() {}
        T &get(int at);
        bool operator==(const Box &other) const { return true; }
    };

    int main() { return ring_pop(nullptr); }
    //- lib/ring.rb
    module Shop
      # A queue of bytes.
      class Ring
        def empty? = true
        def size=(size); end
        def self.ring_pop; end
      end
    end
    //- app/Ring.kt
    fun drain() { ring_pop() }
"#;

#[test]
fn each_has_its_definitions() {
    let commands = "
        explore src/ring.c --view outline
        explore src/main.cpp --view outline
        explore lib/ring.rb --view outline";
    Workspace::new(MIXED).check_each(
        commands,
        expect![[r#"
            $ explore src/ring.c --view outline
            src/ring.c: 11 lines, 3 definitions
            5 typedef struct ring
            7 static int is_empty(ring_t *ring)
            9-11 int ring_pop(struct ring *ring)

            gap: 1 file in languages that are not parsed, only searched as text

            $ explore src/main.cpp --view outline
            src/main.cpp: 12 lines, 5 definitions
            5-10 class Box  — Holds a value.
              7 ~Box()
              8 T &get(int at)
              9 bool operator==(const Box &other) const
            12 int main()

            gap: 1 file in languages that are not parsed, only searched as text

            $ explore lib/ring.rb --view outline
            lib/ring.rb: 8 lines, 5 definitions
            1-8 module Shop
              3-7 class Ring  — A queue of bytes.
                4 def empty?
                5 def size=(size); end
                6 def self.ring_pop; end

            gap: 1 file in languages that are not parsed, only searched as text
        "#]],
    );
}

#[test]
fn a_call_across_files_is_possible_and_stays_in_its_family() {
    let commands = "
        explore src/ring.c::ring_pop --view callers
        explore Ring.ring_pop --view callers
        impact is_empty";
    Workspace::new(MIXED).check_each(
        commands,
        expect![[r#"
            $ explore src/ring.c::ring_pop --view callers
            src/ring.c:9 ring_pop
            callers: 1 possible
            src/main.cpp:12 main [possible]: int main() { return ring_pop(nullptr); }

            gap: 1 file in languages that are not parsed, only searched as text
            gap: callers may be missing: c is read in outline, so most uses are matched by name; app/Ring.kt:1 spells its name, and is not resolved

            $ explore Ring.ring_pop --view callers
            lib/ring.rb:6 Shop.Ring.ring_pop
            callers: unknown

            gap: 1 file in languages that are not parsed, only searched as text
            gap: callers may be missing: ruby is read in outline, so most uses are matched by name; app/Ring.kt:1 spells its name, and is not resolved

            $ impact is_empty
            risk medium: 1 function that no test reaches; 2 dependents, 1 direct; reaches 1 entry point

            targets (1)
            src/ring.c::is_empty

            affected (2)
            depth 1
              src/ring.c:10 ring_pop calls is_empty [public]
            depth 2
              src/main.cpp:12 main calls something named like ring_pop [possible, entry point, public]

            no test reaches (1)
            src/ring.c:7 is_empty

            gap: 1 file in languages that are not parsed, only searched as text
            gap: is_empty may have other users: c is read in outline, so most uses are matched by name
            gap: tests in c are known by their names alone, and get no command
            next: lodemap explore src/ring.c::ring_pop  # the nearest dependent
        "#]],
    );
}

#[test]
fn an_exported_class_has_its_methods_and_a_name_means_the_definition() {
    let workspace = Workspace::new(
        r#"
        //- db.h
        class SHOP_API Db final : public Base {
          int Write();
        };
        struct POINT origin;
        //- db.cc
        #include "db.h"
        int Db::Write() { return 0; }
        "#,
    );
    workspace.check_each(
        "explore db.h --view outline\nexplore Db::Write --view source",
        expect![[r#"
        $ explore db.h --view outline
        db.h: 4 lines, 3 definitions
        1-3 class SHOP_API Db final : public Base
          2 int Write()
        4 struct POINT origin

        $ explore Db::Write --view source
        db.cc:2 Db.Write
        2 int Db::Write() { return 0; }
    "#]],
    );
}

#[test]
fn the_output_of_flex_ranks_below_its_source() {
    let workspace = Workspace::new("");
    let banner = "#line 2 \"lexer.c\"\n#define YY_INT short\n/* A lexical scanner generated by flex */";
    workspace.write("a/lexer.c", format!("{banner}\nint scan(void) {{ return hex_literal; }}\n"));
    workspace.write("b/lexer.l", "%%\n0x[0-9a-f]+ { return hex_literal; }\n");
    assert_eq!(workspace.json("north 'the lexer drops a hex literal'")["files"][0]["path"], "b/lexer.l");
}

#[test]
fn a_summary_in_c_sharp_has_no_tags() {
    let workspace = Workspace::new("");
    workspace.write("Cart.cs", "/// <summary>\n/// Holds each <see cref=\"Item\"/>\n/// </summary>\nclass Cart {}\n");
    workspace.check(
        "explore Cart.cs --view outline",
        expect![[r#"
        Cart.cs: 4 lines, 1 definition
        4 class Cart  — Holds each Item
    "#]],
    );
}

#[test]
fn a_frame_here_is_a_lead_among_foreign_words() {
    let workspace = Workspace::new("//- lib/app.js\nexports.start = () => 1;");
    let trace = "Error: Cannot find module bodyParser in requireStack\n    at Module._resolveFilename (node:loader:1207:15)\n    at Object.x (/srv/lib/app.js:1:1)";
    let answer = workspace.json(&format!("north '{trace}'"));
    assert_eq!(answer["verdict"], "reverify", "{answer}");
    assert!(answer["focus"][0]["why"].as_array().unwrap().contains(&"in the trace".into()), "{answer}");
}

#[test]
fn the_map_says_how_deep_it_is() {
    let workspace = Workspace::new(MIXED);
    workspace.check("index", expect![[r#"
        map: 5 files (1 c in outline, 1 c_header in outline, 1 cpp in outline, 1 ruby in outline, 1 in languages that are not parsed), 21 symbols, 23 edges
        calls: 50.0% resolved (1 internal, 0 foreign, 1 unresolved), and 0 of a variable
        read anew: 5 files
    "#]]);
    let map = &workspace.json("status")["map"];
    expect![[r#"{"c":"outline","c_header":"outline","cpp":"outline","ruby":"outline"} 1"#]]
        .assert_eq(&format!("{} {}", map["depths"], map["unparsed"]));
}

#[test]
fn written_code_ranks_above_its_copies() {
    let workspace = Workspace::new("");
    let code = "function parseInvoice(text) { return text.split(';'); }\n";
    // Its name is as long as the bundle's, which would otherwise lose for its length alone.
    let written = "z/invoice.plain.js";
    for path in ["dist/invoice.js", "vendor/invoice.js", "a/invoice.bundle.js", written] {
        workspace.write(path, code);
    }
    workspace.write("b/invoice.js", format!("// Code generated by a tool. DO NOT EDIT.\n{code}"));
    assert_eq!(workspace.json("north 'parseInvoice drops the last field'")["files"][0]["path"], written);
    assert_eq!(workspace.json("find parseInvoice")["symbols"][0]["path"], written);
}

#[test]
fn a_trace_leads_to_the_source_in_any_language() {
    let workspace = Workspace::new(
        "
        //- web/src/cart.ts
        export function total() {}
        export function other() {}
        //- tax/tax.go
        package tax
        func Other() {}
        func Rate() {}
        //- src/main/java/shop/Till.java
        package shop;
        class Till { void other() {} void ring() {} }
        ",
    );
    for (trace, id) in [
        ("TypeError: x\n    at total (/app/web/dist/cart.js:2:11)", "web/src/cart.ts::total"),
        ("goroutine 1 [running]:\nexample.org/shop/tax.Rate(0x0)\n\t/ci/shop/tax/tax.go:2 +0x1d", "tax/tax.go::Rate"),
        ("java.lang.Error\n\tat shop.Till.ring(Till.java:40)", "src/main/java/shop/Till.java::Till.ring"),
    ] {
        let first = &workspace.json(&format!("north '{trace}'"))["focus"][0];
        assert_eq!(first["id"], id);
        assert!(first["why"].as_array().unwrap().contains(&"in the trace".into()), "{first}");
    }
}
