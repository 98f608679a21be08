//! Users that the map has no edge for: no all-clear is given while there may be any.

use expect_test::expect;

use super::{commit, committed, replace};
use crate::harness::Workspace;

/// The answer down to its tests, without the gaps that every small repository has.
fn head(workspace: &Workspace, command: &str) -> String {
    let transcript = workspace.transcript(&workspace.run(command));
    let lines = transcript.lines().filter(|line| !line.is_empty() && !line.starts_with("gap: too little"));
    lines.map(|line| format!("{line}\n")).collect()
}

const COMPONENTS: &str = "
    //- src/money.ts
    export function format(n: number) { return `${n}` }
    export function roundPrice(n: number) { return n }
    //- src/Cart.astro
    ---
    import { format } from './money'
    ---
    <p>{format(total)}</p>
    //- src/Other.astro
    ---
    import { roundPrice } from 'some-package'
    ---
    //- src/main.ts
    import './money'
";

#[test]
fn a_function_that_only_unparsed_components_call_has_users() {
    let workspace = committed(COMPONENTS);
    let mut answers =
        ["impact money.ts::format", "explore money.ts::format --view callers"].map(|it| head(&workspace, it)).to_vec();
    replace(&workspace, "src/money.ts", "export function format(n: number) { return `${n}` }\n", "");
    answers.push(head(&workspace, "impact --check"));
    workspace.git("checkout -q .");
    // This one is imported from elsewhere, so it is no certain break.
    replace(&workspace, "src/money.ts", "roundPrice", "roundCost");
    answers.push(head(&workspace, "impact --check"));
    expect![[r#"
        risk unknown: src/Cart.astro:2 spells format, one of 2 mentions that are not resolved; 1 function that no test reaches; 1 target in the public API
        of src/money.ts::format
        mentions that the map does not resolve (2)
        src/Cart.astro:2: import { format } from './money'
          4: <p>{format(total)}</p>
        no test reaches (1)
        src/money.ts:1 format
        gap: 2 files in languages that are not parsed, only searched as text

        src/money.ts:1 format
        callers: unknown
        gap: callers may be missing: src/Cart.astro:2 spells its name, one of 2 mentions that `impact` lists

        risk high: 1 dangling reference; src/Cart.astro:4 spells format, and is not resolved; 1 change to the public API
        dangling (1)
        src/Cart.astro:2 needs format: import { format } from './money'
        mentions that the map does not resolve (1)
        src/Cart.astro:4: <p>{format(total)}</p>
        changed (1)
        src/money.ts:1 format: removed [public]
        gap: 2 files in languages that are not parsed, only searched as text
        exit 1

        risk unknown: src/Other.astro:2 spells roundPrice, and is not resolved; 1 change to the public API
        mentions that the map does not resolve (1)
        src/Other.astro:2: import { roundPrice } from 'some-package'
        changed (1)
        src/money.ts:2 roundCost: renamed from roundPrice [public]
        gap: 2 files in languages that are not parsed, only searched as text
    "#]].assert_eq(&answers.join("\n"));
}

#[test]
fn a_sparse_checkout_is_searched_where_git_has_the_files() {
    let workspace = committed(
        "
        //- core/tax.py
        def rate(): return 1
        def unused(): return 2
        //- core/main.py
        from core import tax
        //- shop/cart.py
        from core.tax import rate
        def total(): return rate()
        ",
    );
    workspace.git("sparse-checkout set core");
    let unused = workspace.json("explore --view unused");
    assert_eq!(unused["unused"][0]["doubts"], serde_json::json!(["public", "not all is checked out"]), "{unused}");
    let commands = ["impact rate", "impact unused", "explore unused --view callers"];
    let mut answers = commands.map(|command| head(&workspace, command)).to_vec();
    replace(&workspace, "core/tax.py", "def rate(): return 1\n", "");
    answers.push(head(&workspace, "impact --check"));

    workspace.git("config uploadpack.allowFilter true");
    workspace.git(&format!("clone -q --filter=blob:none --sparse 'file://{}' ../partial", workspace.root().display()));
    workspace.git("-C ../partial sparse-checkout set core");
    answers.push(head(&workspace, "-C ../partial impact unused").lines().next().unwrap().to_owned());
    expect![[r#"
        risk unknown: shop/cart.py:1 spells rate, one of 2 mentions that are not resolved; 1 function that no test reaches; 1 target in the public API
        of core/tax.py::rate
        mentions that the map does not resolve (2)
        shop/cart.py:1: from core.tax import rate
          2: def total(): return rate()
        no test reaches (1)
        core/tax.py:1 rate

        risk medium: 1 function that no test reaches; 1 target in the public API; nothing here depends on it outside the tests
        of core/tax.py::unused
        no test reaches (1)
        core/tax.py:2 unused

        core/tax.py:2 unused
        callers: none in this repository

        risk high: 2 dangling references; 1 change to the public API
        dangling (2)
        shop/cart.py:1 needs rate: from core.tax import rate
        shop/cart.py:2 needs rate: def total(): return rate()
        changed (1)
        core/tax.py:1 rate: removed [public]
        exit 1

        risk unknown: shop/cart.py is not checked out; 1 function that no test reaches; 1 target in the public API"#]].assert_eq(&answers.join("\n"));
}

#[test]
fn a_submodule_that_is_not_checked_out_is_named() {
    let workspace = Workspace::new("//- plugins/a.py\nimport app\napp.hook()\n//- app.py\ndef hook(): ...");
    ["init -q", "add .", "commit -qm first"].iter().for_each(|command| workspace.git(&format!("-C plugins {command}")));
    workspace.git("init -q");
    workspace.git("submodule add -q ./plugins plugins");
    commit(&workspace);
    workspace.git("submodule deinit -q --force plugins");
    expect![[r#"
        risk none: no code changed
        next: lodemap impact --since 'HEAD~1'  # the last commit

        risk unknown: the submodule plugins is not checked out; 1 function that no test reaches; 1 target in the public API
        of app.py::hook
        no test reaches (1)
        app.py:1 hook
    "#]].assert_eq(&["impact", "impact hook"].map(|command| head(&workspace, command)).join("\n"));
}

#[test]
fn no_all_clear_stands_beside_a_dangling_reference() {
    let workspace = committed("//- app.py\ndef _f(): ...\ndef _g():\n    return _f()");
    workspace.write("app.py", "def _g():\n    return _f() + 1\n");
    let left_behind = head(&workspace, "impact");
    workspace.write("app.py", "def _g():\n    return 1\n");
    expect![[r#"
        risk high: 1 dangling reference; 1 function that no test reaches
        dangling (1)
        app.py:2 _g needs _f: return _f() + 1
        no test reaches (1)
        app.py:1 _g
        changed (2)
        app.py:1 _f: removed
          1 _g: body changed

        risk medium: 1 function that no test reaches; only the changed code depends on it outside the tests
        no test reaches (1)
        app.py:1 _g
        changed (2)
        app.py:1 _f: removed
          1 _g: body changed
    "#]]
    .assert_eq(&[left_behind, head(&workspace, "impact")].join("\n"));
}

#[test]
fn mentions_are_uses_and_not_every_occurrence_of_a_word() {
    let workspace = committed(
        r#"
        //- shop/models.py
        class Product:
            title = ''
            stock_level = 0
        //- shop/views.py
        from .models import Product
        def low(query):
            """Those whose stock_level is low."""
            # By stock_level and title.
            title = 'The title of stock_level'
            query.filter(stock_level__lt=3)
            query.order_by('-title')
            return query.run('select title from product')
        //- shop/people.py
        def greet(person): return person['title']
        //- templates/product.html
        <title>Our title</title>
        <h1 class="page-title" title="x">{{ item.title }}</h1>
        //- report.sql
        SELECT title FROM product;
        //- web/stock.ts
        export const isLow = (row: any) => row.stock_level < 3
        //- ci.yaml
        title: ${{ event.title }}
        //- style.css
        .title, .stock_level {}
        //- README.md
        See `Product.title` and `stock_level`.
        "#,
    );
    replace(&workspace, "shop/models.py", "title = ''\n    stock_level", "name = ''\n    stock");
    expect![[r#"
        risk unknown: report.sql:1 spells title, one of 6 mentions that are not resolved; 2 changes to the public API; 1 dependent, 1 direct
        mentions that the map does not resolve (6)
        report.sql:1: SELECT title FROM product;
        shop/views.py:6 low: query.filter(stock_level__lt=3)
          7 low: query.order_by('-title')
          8 low: return query.run('select title from product')
        templates/product.html:2: <h1 class="page-title" title="x">{{ item.title }}</h1>
        web/stock.ts:1 isLow: export const isLow = (row: any) => row.stock_level < 3
        changed (4)
        shop/models.py:2 Product.title: removed [public]
          3 Product.stock_level: removed [public]
          2 Product.name: added
          3 Product.stock: added
        more dependents (1): the same with --limit 0
    "#]].assert_eq(&head(&workspace, "impact --check"));
}

#[test]
fn a_dotted_path_in_configuration_is_a_mention_until_it_is_mended() {
    let workspace = committed(
        "
        //- jobs/__init__.py
        from . import mail, tasks
        //- jobs/tasks.py
        def send(to): return to + 1
        //- jobs/mail.py
        //- schedule.toml
        nightly = 'jobs.tasks:send'
        ",
    );
    let level = || workspace.json("impact")["risk"]["level"].clone();
    replace(&workspace, "jobs/tasks.py", "send(to)", "send(to, cc)");
    assert_eq!(level(), "unknown");
    workspace.add("//- jobs/tasks.py\n//- jobs/mail.py\ndef send(to): return to + 1");
    assert_eq!(workspace.json("impact")["mentions"][0]["path"], "schedule.toml");
    replace(&workspace, "schedule.toml", "tasks", "mail");
    assert_eq!(workspace.json("impact")["mentions"], serde_json::json!([]));
    workspace.git("add jobs");
    assert_eq!(workspace.json("impact --staged")["mentions"][0]["source"], "nightly = 'jobs.tasks:send'");
}

#[test]
fn references_give_every_line() {
    let workspace = Workspace::new("");
    workspace.write("app.py", format!("def f(): ...\ndef g():\n{}", "    f()\n".repeat(3000)));
    let all = workspace.run("explore f --view references --limit 0 --budget 0").stdout;
    let numbers: Vec<_> = (6..3003).map(|line| line.to_string()).collect();
    assert!(all.contains(&format!("(also {})", numbers.join(", "))), "{all}");
    let bounded = workspace.run("explore f --view references").stdout;
    assert!(bounded.contains("more)") && bounded.contains("--budget 0  # every line"), "{bounded}");
}

#[test]
fn hundreds_of_packages_fit_the_default_budget() {
    for is_workspace in [true, false] {
        let workspace = Workspace::new("");
        workspace.write("Cargo.toml", if is_workspace { "[workspace]\nmembers = ['crates/*']" } else { "" });
        for n in 0..400 {
            let needs = if n == 0 { "" } else { "[dependencies]\nc0 = { path = '../c0' }" };
            workspace.write(
                &format!("crates/c{n}/Cargo.toml"),
                format!("[package]\nname = 'c{n}'\nedition = '2021'\n{needs}"),
            );
            let code = if n == 0 { "pub fn base() {}" } else { "pub fn f() { c0::base() }\n#[test]\nfn t() { f() }" };
            workspace.write(&format!("crates/c{n}/src/lib.rs"), code);
        }
        let answer = workspace.run("impact base");
        let rest = if is_workspace {
            "# most tests reach the change\ncargo test --workspace\n"
        } else {
            "more test commands must be run too"
        };
        assert!(answer.status == Some(0) && answer.stdout.contains(rest), "{}{}", answer.stdout, answer.stderr);
        let mut server = crate::peer::Peer::server(&mut workspace.command("mcp"));
        let as_json = server.call("impact", serde_json::json!({"target": "base", "format": "json"}));
        assert!(as_json.starts_with(r#"{"risk":"#), "{as_json}");
        assert_eq!(workspace.run("north").status, Some(0));
    }
}

#[test]
fn a_name_in_a_query_or_a_string_is_mentioned_before_the_edit_too() {
    let workspace = committed(
        r#"
        //- app/models.py
        class Bookmark:
            is_archived = False
            def short_title(self): return ""
        class Row:
            is_archived = False
        //- app/queries.py
        from app.models import Bookmark
        COLUMNS = ("short_title", "is_archived")
        def archived(): return Bookmark.objects.filter(is_archived=True)
        //- app/other.py
        def show(render): return render(is_archived=True)
        "#,
    );
    let answer = workspace.json("impact Bookmark.is_archived");
    let places = answer["mentions"].as_array().unwrap().iter().map(|it| format!("{}:{}", it["path"], it["line"]));
    assert_eq!(places.collect::<Vec<_>>(), [r#""app/queries.py":2"#, r#""app/queries.py":3"#]);
    expect![[r#"
        app/models.py:3 Bookmark.short_title
        callers: unknown
        gap: callers may be missing: app/queries.py:2 spells its name, and is not resolved
    "#]]
    .assert_eq(&head(&workspace, "explore short_title --view callers"));
}

/// The risk's level, and the places that dangle or are mentions.
fn places(workspace: &Workspace, command: &str) -> String {
    let answer = workspace.json(command);
    let of = |list: &str| {
        let items = answer[list].as_array().unwrap_or_else(|| panic!("{answer}")).iter();
        items.map(|item| format!(" {list} {}:{}", item["path"].as_str().unwrap(), item["line"])).collect::<String>()
    };
    let places = of("dangling") + &of("mentions");
    format!("{}{places}", answer["risk"]["level"].as_str().unwrap())
}

#[test]
fn every_way_to_lose_what_a_component_imports_dangles() {
    let workspace = committed(
        "
        //- lib/u.ts
        export function keepIt() { return 1 }
        export function dropIt() {}
        export function passOn() {}
        export default function makeThing() {}
        //- lib/index.ts
        export { passOn } from './u'
        //- main.ts
        import { keepIt } from './lib/u'
        keepIt()
        //- A.astro
        ---
        import { keepIt, dropIt } from './lib/u'
        import go from './lib/u'
        import { passOn } from './lib'
        ---
        ",
    );
    assert_eq!(places(&workspace, "impact makeThing"), "unknown mentions A.astro:3");
    for (path, old, new, expected) in [
        ("lib/u.ts", "return 1 }\nexport function dropIt() {}", "return 2 }", "high dangling A.astro:2"),
        ("lib/u.ts", "export function dropIt", "function dropIt", "high dangling A.astro:2"),
        ("lib/u.ts", "export default function makeThing() {}", "", "unknown mentions A.astro:3"),
        ("lib/index.ts", "export { passOn } from './u'", "export {}", "high dangling A.astro:4"),
        ("main.ts", "import { keepIt } from './lib/u'\nkeepIt()", "", "low"),
    ] {
        replace(&workspace, path, old, new);
        assert_eq!(places(&workspace, "impact"), expected, "{old}");
        workspace.git("checkout -q .");
    }
}

#[test]
fn a_removal_is_unknown_where_a_use_has_another_spelling_or_cannot_be_read() {
    let workspace = committed(
        r#"
        //- Cart.java
        class Cart { int getTotal() { return 1; } }
        //- templates/cart.html
        ${cart.total}
        //- models.py
        class Post:
            title = ""
            body = ""
        def kept_sum(): return 1
        def lost_sum(): return 1
        kept_sum()
        //- report.py
        QUERY = "SELECT title FROM articles"
        //- templates/sums.html
        {{ kept_sum() + lost_sum() }}
        "#,
    );
    for (path, old, new, expected) in [
        ("Cart.java", "int getTotal() { return 1; }", "", "unknown mentions templates/cart.html:1"),
        ("models.py", "    title = \"\"\n", "", "unknown mentions report.py:1"),
        ("models.py", "1\ndef lost_sum(): return 1", "2", "unknown mentions templates/sums.html:1"),
    ] {
        replace(&workspace, path, old, new);
        assert_eq!(places(&workspace, "impact"), expected, "{old}");
        workspace.git("checkout -q .");
    }
    workspace.write("large.py", "a = 1\n".repeat(1 << 20));
    commit(&workspace);
    replace(&workspace, "models.py", "    body = \"\"\n", "");
    assert_eq!(workspace.json("impact")["risk"]["reasons"][0], "Post.body may have other users: large.py was skipped");
}

#[test]
fn a_new_use_dangles_for_certain_only_if_it_meant_what_is_lost() {
    let workspace = committed(
        "
        //- .gitignore
        made.*
        //- web/tags.js
        import { track } from 'some-package'
        export function gtag() {}
        //- web/user.js
        import { gtag } from './tags.js'
        export function visit() { gtag() }
        ",
    );
    workspace.write("web/made.js", "export function gtag() {}\n");
    workspace.write("web/tags.js", "export function other() { return 1 }\n");
    let user = "export function visit() { gtag() }\n";
    for (import, expected) in [("made", "possible possible"), ("tags", "exact exact")] {
        workspace.write("web/user.js", format!("import {{ gtag }} from './{import}.js'\n{user}"));
        assert_eq!(certainties(&workspace), expected, "{import}");
    }

    workspace.write("web/user.js", "export function visit() {}\n");
    for (path, text, expected) in [
        ("web/new.js", "export function run() { gtag() }", "possible"),
        ("web/new.js", "export function run() { track() }", ""),
        ("web/new.js", "import { gtag } from './made.js'\nexport function run() { gtag() }", "possible"),
        ("web/new.js", "import { gtag } from './tags.js'\nexport function run() { gtag() }", "exact exact"),
        ("web/new.py", "def run(): gtag()", ""),
    ] {
        workspace.write(path, text);
        assert_eq!(certainties(&workspace), expected, "{text}");
        workspace.git("clean -fq");
    }
}

fn certainties(workspace: &Workspace) -> String {
    let answer = workspace.json("impact");
    let dangling = answer["dangling"].as_array().unwrap_or_else(|| panic!("{answer}"));
    dangling.iter().map(|site| site["confidence"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_member_that_a_foreign_base_could_supply_may_dangle() {
    let workspace = committed(
        "
        //- models.py
        from orm import Model
        class Post(Model):
            title = ''
            is_hidden = False
        class Row:
            is_hidden = False
        //- views.py
        from models import Post
        def show(post: Post):
            return post.is_hidden
        ",
    );
    replace(&workspace, "models.py", "''\n    is_hidden = False", "''");
    assert_eq!(places(&workspace, "impact"), "unknown dangling views.py:3");
    assert_eq!(certainties(&workspace), "possible");
}

#[test]
fn a_go_method_that_leaves_its_interface_keeps_the_callers_of_that() {
    let workspace = committed(
        "
        //- go.mod
        module shop
        //- store.go
        package shop
        type Store interface { Rename(id int) }
        type Disk struct{}
        func (d Disk) Rename(id int) {}
        func (d Disk) Close() {}
        func Handle(s Store) { s.Rename(1) }
        func Stop(d Disk) { d.Close() }
        ",
    );
    replace(&workspace, "store.go", "Disk) Rename(id int)", "Disk) Rename(force bool, id int)");
    let answer = workspace.json("impact");
    assert_eq!(answer["affected"][0]["id"], "store.go::Handle", "{answer}");
    workspace.git("checkout -q .");

    replace(&workspace, "store.go", "func (d Disk) Close() {}", "");
    assert_eq!(places(&workspace, "impact"), "high dangling store.go:7");
}

#[test]
fn tags_includes_and_paths_without_an_ending_are_found() {
    let workspace = committed(
        r#"
        //- tags.py
        def caption(field): ...
        def money(sum, unit): ...
        STEPS = ["sqlite/0004_time", "0004_time", "mysql/0004_time"]
        //- templates/page.html
        {% caption form.name %}
        <b>{{ .Total | money "EUR" }}</b>
        The caption of money | money is prose.
        {% include "parts/row.html" %}
        //- templates/parts/row.html
        //- steps/sqlite/0004_time.up.sql
        //- steps/postgres/0004_time.up.sql
        "#,
    );
    assert_eq!(places(&workspace, "impact caption"), "unknown mentions templates/page.html:1");
    assert_eq!(places(&workspace, "impact money"), "unknown mentions templates/page.html:2");

    workspace.git("rm -rq steps templates/parts");
    let answer = workspace.json("impact");
    let files = answer["beyond_graph"].as_array().unwrap().iter();
    let namers: String = files.map(|file| format!("{} {}\n", file["path"], file["named_by"][0]["path"])).collect();
    expect![[r#"
        "steps/postgres/0004_time.up.sql" null
        "steps/sqlite/0004_time.up.sql" "tags.py"
        "templates/parts/row.html" "templates/page.html"
    "#]]
    .assert_eq(&namers);
}

#[test]
fn a_go_spec_that_loses_its_function_is_run_even_where_a_build_may_write_that() {
    let workspace = committed(
        r#"
        //- go.mod
        module example.com/app
        //- .gitignore
        zz_*.go
        //- str/str.go
        package str

        func Clean(text string) string { return text + text }
        func Other() {}
        //- str/clean_test.go
        package str_test

        import (
            "example.com/app/str"
            . "github.com/onsi/ginkgo/v2"
        )

        var _ = Describe("it", func() { str.Clean("a") })
        //- str/suite_test.go
        package str_test

        import "testing"

        func TestStr(t *testing.T) {}
        "#,
    );
    replace(&workspace, "str/str.go", "func Clean", "func Tidy");
    assert_eq!(workspace.run("impact --check").status, Some(1));

    workspace.write("str/str.go", "package str\n\nfunc Other() {}\n");
    assert_eq!(workspace.json("impact")["broken"][0]["confidence"], "possible");
    assert_eq!(workspace.succeed("impact --format tests"), "TestStr\n");
}
