//! `export` as DOT and Mermaid, and of a part of the graph.

use expect_test::expect;

use crate::harness::Workspace;

const SHOP: &str = "
    //- tax.py
    def rate(): ...
    //- cart.py
    from tax import rate
    def total(): return rate()
    //- web.py
    from cart import total
    def checkout(): return total()
    def guess(thing): return thing.checkout()
";

#[test]
fn a_neighbourhood_grows_with_its_depth() {
    Workspace::new(SHOP).check_each(
        "export rate --format dot
        export rate --depth 2 --format mermaid
        export rate --depth 0",
        expect![[r#"
            $ export rate --format dot
            digraph lodemap {
              newrank=true;
              rankdir=LR;
              node [shape=box, style=rounded];
              subgraph cluster_0 {
                label="cart.py";
                n0 [label="cart.py"];
                n1 [label="total"];
              }
              subgraph cluster_1 {
                label="tax.py";
                n2 [label="rate", penwidth=3];
              }
              n0 -> n2 [label="imports"];
              n1 -> n2;
            }

            $ export rate --depth 2 --format mermaid
            flowchart LR
              subgraph f0["cart.py"]
                n0("cart.py")
                n1("total")
              end
              subgraph f1["tax.py"]
                n2("tax.py")
                n3("rate"):::target
              end
              subgraph f2["web.py"]
                n4("web.py")
                n5("checkout")
              end
              n0 -->|imports| n2
              n0 -->|imports| n3
              n1 --> n3
              n4 -->|imports| n0
              n4 -->|imports| n1
              n5 --> n1
              classDef target stroke-width:3px

            $ export rate --depth 0
            {"type":"symbol","id":"tax.py::rate","kind":"function","name":"rate","path":"tax.py","line":1,"start_line":1,"end_line":1}
        "#]],
    );
}

#[test]
fn the_whole_graph_is_drawn_by_symbols_or_by_modules() {
    Workspace::new(SHOP).check_each(
        "export --format mermaid
        export --modules --format dot
        export --modules
        export nothing --format dot",
        expect![[r#"
            $ export --format mermaid
            flowchart LR
              subgraph f0["cart.py"]
                n0("cart.py")
                n1("total")
              end
              subgraph f1["tax.py"]
                n2("tax.py")
                n3("rate")
              end
              subgraph f2["web.py"]
                n4("web.py")
                n5("checkout")
                n6("guess")
              end
              n0 -->|imports| n2
              n0 -->|imports| n3
              n1 --> n3
              n4 -->|imports| n0
              n4 -->|imports| n1
              n5 --> n1
              classDef target stroke-width:3px

            $ export --modules --format dot
            digraph lodemap {
              newrank=true;
              rankdir=LR;
              node [shape=box, style=rounded];
              n0 [label="web.py"];
              n1 [label="cart.py"];
              n2 [label="tax.py"];
              n0 -> n1 [label="3"];
              n1 -> n2 [label="3"];
            }

            $ export --modules
            error[INVALID_ARGUMENT]: --modules is for drawings
            next: give --format dot or mermaid, or ask `lodemap explore --view modules --json`
            exit 2

            $ export nothing --format dot
            error[UNKNOWN_TARGET]: nothing matches `nothing`
            next: give a name, a path, PATH:LINE or an id, or search: lodemap find nothing
            exit 1
        "#]],
    );
}

#[test]
#[cfg(unix)]
fn a_name_stays_a_label() {
    let workspace = Workspace::new("");
    workspace.write("a\"];x[URL=\"y\\N <b>&amp;%%{init}%%.py", "def __main__(): ...\n");
    workspace.check_each(
        "export --format dot\nexport --format mermaid",
        expect![[r##"
            $ export --format dot
            digraph lodemap {
              newrank=true;
              rankdir=LR;
              node [shape=box, style=rounded];
              subgraph cluster_0 {
                label="a\"];x[URL=\"y\\N <b>&amp;amp;%%{init}%%.py";
                n0 [label="__main__"];
              }
            }

            $ export --format mermaid
            flowchart LR
              subgraph f0["a#34;#93;#59;x#91;URL#61;#34;y#92;N #60;b#62;#38;amp#59;#37;#37;#123;init#125;#37;#37;.py"]
                n0("#95;#95;main#95;#95;")
              end
              classDef target stroke-width:3px
        "##]],
    );
}

#[test]
fn a_drawing_is_folded_until_mermaid_takes_it() {
    let workspace = Workspace::new("");
    let helpers: String = (0..30).map(|helper| format!("def helper{helper}(): ...\n")).collect();
    workspace.write("lib/helpers.py", helpers);
    let calls: String = (0..30).map(|helper| format!("    helpers.helper{helper}()\n")).collect();
    for user in 0..20 {
        workspace.write(&format!("app/user{user}.py"), format!("from lib import helpers\ndef use():\n{calls}"));
    }
    let arrows = |drawing: &str| drawing.lines().filter(|line| line.contains("->")).count();
    assert!(arrows(&workspace.succeed("export lib/helpers.py --format mermaid --unfolded")) > 600);

    let mut said = String::new();
    for part in ["lib/helpers.py", "app", ""] {
        let outcome = workspace.run(&format!("export {part} --format mermaid"));
        assert!((20..=500).contains(&arrows(&outcome.stdout)), "{}", outcome.stdout);
        let comment = outcome.stdout.lines().nth(1).unwrap().strip_prefix("  %% ").unwrap();
        assert!(outcome.stderr.starts_with(comment));
        said += &outcome.stderr;
    }
    expect![[r#"
        Folded from 71 symbols and 620 arrows to fit Mermaid: what lies around the target is drawn as folders, at most 1 deep. A number counts the arrows that were joined. --unfolded draws it whole.
        Folded from 71 symbols and 620 arrows to fit Mermaid: what lies around the target is drawn as files. A number counts the arrows that were joined. --unfolded draws it whole.
        Folded from 71 symbols and 620 arrows to fit Mermaid: symbols are drawn as files. A number counts the arrows that were joined. --unfolded draws it whole.
    "#]].assert_eq(&said);
}

#[test]
fn a_drawing_with_too_much_text_is_folded_or_cut_too() {
    let workspace = Workspace::new("");
    let name = "a_function_with_a_name_that_is_long".repeat(3);
    workspace.write("long.py", (0..600).map(|number| format!("def {name}{number}(): ...\n")).collect::<String>());
    for file in 0..1500 {
        workspace.write(&format!("{name}{file}.py"), "def f(): ...\n");
    }
    for part in ["long.py", ""] {
        let drawing = workspace.succeed(&format!("export {part} --format mermaid"));
        assert!(drawing.len() <= 50_000 && drawing.contains("%% Folded") && drawing.contains("n0("), "{drawing}");
    }
}
