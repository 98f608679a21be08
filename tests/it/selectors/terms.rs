//! Each term, the form of the answer, and what is refused.

use expect_test::expect;

use super::{SITE, check_matches, matches};
use crate::harness::Workspace;

#[test]
fn each_term_holds_and_can_be_negated() {
    check_matches(
        SITE,
        r#"
        kind:class
        kind:function,method in:domain/pages.py
        name:can_*
        name:tools.* not-name:_*
        name:"GET /pages/*"
        kind:route in:/pages
        kind:function in:site/web not-in:guards.py not-decorator:can_edit
        in:Draft
        kind:function in:site/**/t*.py::s*
        decorator:can_edit
        kind:route decorator:can_edit
        implements:Page
        kind:method implements:Page
        calls:_shell
        kind:route calls:load
        reaches:subprocess.* not-kind:route
        kind:function reached-by:as_pdf
        kind:function in:domain/ not-reached-by:/pages/*
        text:shell=True
        kind:function in:views.py not-text:"pages.load("
        is:test kind:function
        is:entry not-in:/pages
        is:public is:untested in:domain/
        in:site/web/ reaches:site/domain/ kind:file,function
        in:site/domain/ reaches:site/web/
        "#,
        expect![[r#"
            kind:class => Page, Draft
            kind:function,method in:domain/pages.py => Draft.publish, load
            name:can_* => can_edit, can_view
            name:tools.* not-name:_* => site/domain/tools.py, render, spellcheck
            name:"GET /pages/*" => GET /pages/{name}, GET /pages/{name}/pdf
            kind:route in:/pages => GET /pages/{name}, POST /pages/{name}, GET /pages/{name}/pdf
            kind:function in:site/web not-in:guards.py not-decorator:can_edit => show, as_pdf, health, version
            in:Draft => Draft, Draft.publish
            kind:function in:site/**/t*.py::s* => spellcheck
            decorator:can_edit => edit
            kind:route decorator:can_edit => POST /pages/{name}
            implements:Page => Draft
            kind:method implements:Page => Draft.publish
            calls:_shell => render, spellcheck
            kind:route calls:load => GET /pages/{name}, POST /pages/{name}, GET /pages/{name}/pdf
            reaches:subprocess.* not-kind:route => _shell, render, spellcheck, edit, as_pdf
            kind:function reached-by:as_pdf => load, _shell, render
            kind:function in:domain/ not-reached-by:/pages/* =>
            text:shell=True => _shell
            kind:function in:views.py not-text:"pages.load(" => health, version
            is:test kind:function => test_load
            is:entry not-in:/pages => GET /health, GET /version, POST /version
            is:public is:untested in:domain/ => Draft.publish, render, spellcheck
            in:site/web/ reaches:site/domain/ kind:file,function => site/web/views.py, show, edit, as_pdf
            in:site/domain/ reaches:site/web/ =>
        "#]],
    );
}

#[test]
fn a_match_says_why() {
    let workspace = Workspace::new(SITE);
    workspace.check_each(
        "
        find --where 'kind:route not-reaches:can_*'
        find --where 'calls:subprocess.* in:site/'
        find --where 'reaches:subprocess.run'
        find --where 'reached-by:/health kind:route'
        find --where 'kind:function name:publish'
        find render --where reaches:_shell
        find --where reaches:_shell --in site/domain
        ",
        expect![[r#"
            $ find --where 'kind:route not-reaches:can_*'
            4 matches, each of which does not reach can_*
            site/web/views.py:19 GET /pages/{name}/pdf (as_pdf)
              29 GET /health (health)
              33 GET /version (version)
              33 POST /version (version)

            $ find --where 'calls:subprocess.* in:site/'
            1 match
            site/domain/tools.py:4 _shell calls subprocess.run: return sp.run(command, shell=True)

            $ find --where 'reaches:subprocess.run'
            7 matches
            site/domain/tools.py:4 _shell reaches subprocess.run: return sp.run(command, shell=True)
              6 render reaches _shell → subprocess.run
              9 spellcheck reaches _shell → subprocess.run
            site/web/views.py:15 edit reaches spellcheck → _shell → subprocess.run
              19 as_pdf reaches render → _shell → subprocess.run
              15 POST /pages/{name} (edit) reaches edit → spellcheck → _shell → subprocess.run
              19 GET /pages/{name}/pdf (as_pdf) reaches as_pdf → render → _shell → subprocess.run

            $ find --where 'reached-by:/health kind:route'
            1 match
            site/web/views.py:9 GET /pages/{name} (show) is reached by GET /health → health

            $ find --where 'kind:function name:publish'
            no matches

            gap: `kind:function,method` would match 1 method too

            $ find render --where reaches:_shell
            1 match
            site/domain/tools.py:7 render reaches _shell: return _shell(f"pdf --width {width}")

            $ find --where reaches:_shell --in site/domain
            2 matches
            site/domain/tools.py:7 render reaches _shell: return _shell(f"pdf --width {width}")
              10 spellcheck reaches _shell: return _shell("aspell")
        "#]],
    );
    let why = &workspace.json("find --where 'name:render reaches:subprocess.*'")["symbols"][0]["why"];
    expect![[r#"
        [
          {
            "chain": [],
            "term": "name:render",
            "text": "is named render"
          },
          {
            "chain": [
              {
                "confidence": "exact",
                "from": "site/domain/tools.py::render",
                "kind": "calls",
                "line": 7,
                "path": "site/domain/tools.py",
                "to": "site/domain/tools.py::_shell",
                "via": "direct"
              },
              {
                "confidence": "exact",
                "from": "site/domain/tools.py::_shell",
                "kind": "calls",
                "line": 4,
                "path": "site/domain/tools.py",
                "to": "subprocess.run",
                "via": "outside"
              }
            ],
            "term": "reaches:subprocess.*",
            "text": "reaches _shell → subprocess.run"
          }
        ]"#]]
    .assert_eq(&serde_json::to_string_pretty(why).unwrap());
}

#[test]
fn a_typing_mistake_is_no_all_clear() {
    Workspace::new(SITE).check_each(
        r#"
        find --where 'kind:route not-reaches:can_edti'
        find --where 'kind:route not-reaches:can_edit,can_vew,zebra'
        find --where calls:subproces.*
        find --where calls:subprocess.rn
        find --where in:site/domian/
        find --where name:subprocess.run
        find --where not-reach:can_edit
        find --where kind:rout
        find --where is:dead
        find --where 'kind:route kind:function'
        find --where 'kind:route or can_edit'
        find --where 'calls: load'
        find --where 'text:"open'
        find --where ' '
        find
        impact --where 'kind:class calls:_shell'
        "#,
        expect![[r#"
            $ find --where 'kind:route not-reaches:can_edti'
            error[UNKNOWN_NAME]: nothing here defines or uses `can_edti`
              can_edit
            next: correct it, perhaps to one of these
            exit 1

            $ find --where 'kind:route not-reaches:can_edit,can_vew,zebra'
            error[UNKNOWN_NAME]: nothing here defines or uses `can_vew`; `zebra` is unknown too
              can_view
            next: correct it, perhaps to one of these
            exit 1

            $ find --where calls:subproces.*
            error[UNKNOWN_NAME]: nothing here defines or uses `subproces.*`
              subprocess
            next: correct it, perhaps to one of these
            exit 1

            $ find --where calls:subprocess.rn
            error[UNKNOWN_NAME]: nothing here defines or uses `subprocess.rn`
            next: check the term, or leave it out
            exit 1

            $ find --where in:site/domian/
            error[UNKNOWN_NAME]: no folder, file or symbol matches `site/domian/`
              site/domain/
              site/domain/__init__.py
            next: correct it, perhaps to one of these
            exit 1

            $ find --where name:subprocess.run
            error[UNKNOWN_NAME]: `subprocess.run` is not defined here, but used from outside, which `calls:` and `reaches:` can name
            next: check the term, or leave it out
            exit 1

            $ find --where not-reach:can_edit
            error[INVALID_SELECTOR]: `reach` is no term
            next: give one of kind, name, in, decorator, implements, calls, reaches, reached-by, text, is, each also with `not-` before it
            exit 2

            $ find --where kind:rout
            error[INVALID_SELECTOR]: `rout` is no kind; did you mean `route`?
            next: give one of file, module, class, struct, enum, trait, interface, type, function, method, macro, field, variant, constant, component, route
            exit 2

            $ find --where is:dead
            error[INVALID_SELECTOR]: `dead` is no value of `is:`
            next: give one of public, test, entry, untested, changed
            exit 2

            $ find --where 'kind:route kind:function'
            error[INVALID_SELECTOR]: all terms must hold, and no symbol is of two kinds
            next: join them with a comma, as in `kind:function,method`
            exit 2

            $ find --where 'kind:route or can_edit'
            error[INVALID_SELECTOR]: `or` is no term
            next: write TERM:VALUE, such as `name:or`; all terms must hold, and a comma between values means or
            exit 2

            $ find --where 'calls: load'
            error[INVALID_SELECTOR]: `calls:` lacks a value
            next: give one right after the colon, in quotes if it has a space
            exit 2

            $ find --where 'text:"open'
            error[INVALID_SELECTOR]: a quote in `text:"open` is not closed
            next: close it
            exit 2

            $ find --where ' '
            error[INVALID_ARGUMENT]: the selector is empty
            next: give a selector
            exit 2

            $ find
            error[INVALID_ARGUMENT]: the following required arguments were not provided: <QUERY>
            next: see `lodemap find --help`
            exit 2

            $ impact --where 'kind:class calls:_shell'
            error[NO_MATCH]: no symbol matches the selector
            next: widen it, if you expected some
            exit 1
        "#]],
    );
    Workspace::new("//- a.py\ndef f(): ...").check(
        "find --where kind:route",
        expect![[r#"
        error[UNKNOWN_NAME]: the map has no routes
        next: if this is a web application, its framework is not known: select its handlers, as by `decorator:`
        exit 1
    "#]],
    );
}

#[test]
fn what_is_not_resolved_makes_a_match_possible() {
    let fixture = r#"
        //- checks.py
        def can_edit(): ...

        class Policy:
            def permits(self): can_edit()

        class Strict(Policy):
            def audit(self): can_edit()
        //- a.py
        import checks

        def plain(): print()
        def direct(): checks.can_edit()
        def untyped(policy): policy.permits()
        def passed(run): run(checks.can_edit)
        def parameter(check): check()
        def computed(name): getattr(checks, name)()
        def by_computed(): computed("x")
        //- half.py
        def broken(:
            pass
        def beside(): ...
    "#;
    check_matches(
        fixture,
        "
        kind:function not-in:checks.py reaches:can_edit
        kind:function not-in:checks.py not-reaches:can_edit
        kind:function not-in:checks.py calls:can_edit
        kind:class not-reaches:can_edit
        ",
        expect![[r#"
            kind:function not-in:checks.py reaches:can_edit => direct, passed, untyped?
            kind:function not-in:checks.py not-reaches:can_edit => plain, untyped?, parameter?, computed?, by_computed?, broken?, beside?
            kind:function not-in:checks.py calls:can_edit => direct, passed?
            kind:class not-reaches:can_edit =>
        "#]],
    );
    Workspace::new(fixture).check(
        "find --where 'kind:function in:a.py not-reaches:can_edit'",
        expect![[r#"
        1 match, which does not reach can_edit; 4 possible
        a.py:3 plain
          5 untyped [possible] may reach Policy.permits → can_edit
          7 parameter [possible] may reach can_edit: a.py:7 calls a parameter
          8 computed [possible] may reach can_edit: a.py:8 calls a computed value
          9 by_computed [possible] may reach can_edit: a.py:8 calls a computed value

        gap: half.py: syntax error at line 1
    "#]],
    );
}

#[test]
fn the_uncommitted_changes_are_a_term() {
    let workspace = Workspace::new(SITE).committed();
    assert!(matches(&workspace, "is:changed").is_empty());
    let views = workspace.read("site/web/views.py").replace("297", "300").replace("/health", "/up");
    workspace.write("site/web/views.py", views);
    assert_eq!(matches(&workspace, "is:changed kind:route"), ["GET /pages/{name}/pdf", "GET /up"]);
    assert_eq!(matches(&workspace, "is:changed reaches:subprocess.*"), ["as_pdf"]);
}

#[test]
fn impact_and_export_take_the_matches_for_targets() {
    Workspace::new(SITE).committed().check_each(
        "
        impact --where calls:subprocess.*
        impact site/web --where calls:load
        export --where calls:_shell --format mermaid
        impact --where calls:load --check
        ",
        expect![[r##"
            $ impact --where calls:subprocess.*
            risk medium: 1 function that no test reaches; 4 dependents, 2 direct; reaches 2 routes
            of site/domain/tools.py::_shell

            nearest dependents
            site/domain/tools.py:7 render calls _shell
              10 spellcheck calls _shell
            site/web/views.py:16 edit calls spellcheck
              26 as_pdf calls render

            routes (2): POST /pages/{name}, GET /pages/{name}/pdf

            no test reaches (1)
            site/domain/tools.py:3 _shell

            more remote dependents (2): the same with --limit 0

            $ impact site/web --where calls:load
            risk unknown: site/web/views.py:11 spells edit, one of 2 mentions that are not resolved; show may have other users: no code imports its file, so it may be loaded by its path; edit may have other users: no code imports its file, so it may be loaded by its path; as_pdf may have other users: no code imports its file, so it may be loaded by its path; 3 functions that no test reaches; 3 targets in the public API; it may have dependents, on weak evidence; reaches 3 routes
            of site/web/views.py::show, site/web/views.py::edit, site/web/views.py::as_pdf

            mentions that the map does not resolve (2)
            site/web/views.py:11 show: return page.text if can_view(page) else redirect(url_for("edit", name=name))
              30 health: return redirect(url_for("show", name="health"))

            routes (3): GET /pages/{name}, POST /pages/{name}, GET /pages/{name}/pdf

            no test reaches (3)
            site/web/views.py:9 show
              15 edit
              19 as_pdf

            more remote dependents (1): the same with --limit 0

            $ export --where calls:_shell --format mermaid
            flowchart LR
              subgraph f0["site/domain/tools.py"]
                n0("#95;shell")
                n1("render"):::target
                n2("spellcheck"):::target
              end
              subgraph f1["site/web/views.py"]
                n3("edit")
                n4("as_pdf")
              end
              n1 --> n0
              n2 --> n0
              n3 --> n2
              n4 --> n1
              classDef target stroke-width:3px

            $ impact --where calls:load --check
            error[INVALID_ARGUMENT]: the argument '--where <SELECTOR>' cannot be used with '--check'
            next: see `lodemap impact --help`
            exit 2
        "##]],
    );
}

#[test]
fn a_file_as_it_is_really_saved_gives_the_same_matches() {
    let clean = Workspace::new(SITE);
    let saved = Workspace::new(SITE);
    for path in ["site/web/views.py", "site/domain/tools.py"] {
        saved.write(path, format!("\u{feff}{}", saved.read(path).replace('\n', "\r\n")));
    }
    let question = "find --where 'KIND:Route reaches:subprocess.* text:name'";
    assert!(clean.succeed(question).starts_with("2 matches"));
    assert_eq!(saved.succeed(question), clean.succeed(question));
}
