//! Edits whose effect rests on a rule of one language.

use expect_test::{Expect, expect};

use super::{committed, replace};

/// Makes each edit alone, as `(path, before, after)`.
fn check(fixture: &str, edits: &[(&str, &str, &str)], expect: Expect) {
    let workspace = committed(fixture);
    let answer = |&(path, before, after): &(&str, &str, &str)| {
        workspace.git("reset -q --hard");
        replace(&workspace, path, before, after);
        workspace.transcript(&workspace.run("impact --format breaks --check"))
    };
    expect.assert_eq(&edits.iter().map(answer).collect::<Vec<_>>().join("--\n"));
}

#[test]
fn a_kotlin_override_has_the_defaults_of_its_base() {
    let before = "fun show(id: Int)\n}\nclass Home : Page {\n    override fun show(id: Int)";
    let required = before.replace("id: Int", "id: Int, size: Int");
    let defaulted = required.replacen("size: Int", "size: Int = 1", 1);
    check(
        r#"
        //- Page.kt
        interface Page {
            fun show(id: Int)
        }
        class Home : Page {
            override fun show(id: Int) {}
        }
        //- Main.kt
        fun main() {
            Home().show(1)
        }
        "#,
        &[
            ("Page.kt", before, &required),
            ("Page.kt", before, &defaulted),
            ("Page.kt", "show(id: Int)\n", "show(id: Int, size: Int)\n"),
        ],
        expect![[r#"
            Main.kt:2:12: error: Home.show takes (id, size); this call passes 1
            exit 1
            --

            --
            Page.kt:4:7: error: Page requires show; Home lacks it
            Page.kt:5:18: error: Page.show takes (id, size); this override takes (id)
            exit 1
        "#]],
    );
}

#[test]
fn a_c_function_needs_a_body_even_where_macros_trip_the_grammar() {
    check(
        r#"
        //- tax.h
        int rate(int net);
        //- tax.c
        #include "tax.h"
        static int half(int net);
        int rate(int net) { return half(net); }
        static int half(int net) { return net / 2; }
        //- main.c
        #include "tax.h"
        static int run(__unused struct item *item) { return rate(2); }
        int (*entry)(struct item *) = run;
        "#,
        &[
            ("tax.c", "int rate(", "int vat("),
            ("tax.c", "static int half(int net) { return net / 2; }", ""),
            ("main.c", "int run(", "int start("),
            (
                "tax.c",
                "int rate(int net) { return half(net); }",
                "#define BODY(name) int name(int net) { return half(net); }\nBODY(rate)",
            ),
        ],
        expect![[r#"
            main.c:2:53: error: rate was renamed to vat in tax.c
            gap: main.c was not read in full: syntax error at line 2
            exit 1
            --
            tax.c:3:28: error: half is declared, but no longer has a body
            exit 1
            --
            main.c:3:31: error: run is not defined or imported here
            gap: main.c was not read in full: syntax error at line 2
            exit 1
            --
            gap: tax.c was only partly read: syntax error at line 5
            gap: main.c was not read in full: syntax error at line 2
        "#]],
    );
}

#[test]
fn a_c_sharp_name_is_first_sought_in_the_projects_that_are_referred_to() {
    let workspace = committed(
        r#"
        //- Api/Api.csproj
        <Project Sdk="Microsoft.NET.Sdk" />
        //- Api/Basket.cs
        namespace Shop.Wire;
        public class Basket {}
        public class Receipt {}
        //- Web/Web.csproj
        <Project Sdk="Microsoft.NET.Sdk.Web" />
        //- Web/Usings.cs
        global using Shop.Web;
        //- Web/Basket.cs
        namespace Shop.Web;
        public class Basket {}
        //- Web/Page.cs
        using Shop.Wire;
        class Page {
            void Show() { new Basket(); new Receipt(); }
        }
        //- Web/Program.cs
        var app = WebApplication.CreateBuilder(args).Build();
        app.MapGet("/health", () => 1);
        //- Web/Home.razor
        @page "/"
        "#,
    );
    expect![[r#"
        Web/Page.cs:3 Page.Show
        callees: 2 direct
        Api/Basket.cs:3 Receipt: public class Receipt
        Web/Basket.cs:2 Basket: public class Basket
    "#]]
    .assert_eq(&workspace.succeed("explore Page.Show --view callees"));
    assert!(workspace.succeed("find --where kind:route").contains("Blazor components are not read"));
}

#[test]
fn phpunit_is_given_the_settings_that_it_would_not_find() {
    let settings = |driver: &str| {
        format!(
            "//- tests/units.{driver}.xml\n<phpunit><testsuites><testsuite name=\"all\"><directory>units</directory>\
             </testsuite></testsuites><php><const name=\"DRIVER\" value=\"{driver}\"/></php></phpunit>\n"
        )
    };
    let workspace = committed(&format!(
        "{}{}//- src/tax.php\n<?php\nfunction rate() {{}}\n//- tests/units/TaxTest.php\n<?php\n\
         class TaxTest extends PHPUnit\\Framework\\TestCase {{ public function testRate() {{ rate(); }} }}\n",
        settings("mysql"),
        settings("sqlite"),
    ));
    let answer = workspace.succeed("impact rate");
    assert!(answer.contains("\nphpunit -c tests/units.sqlite.xml "), "{answer}");
}
