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
        expect![[""]],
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
        expect![[""]],
    );
    let why = &workspace.json("find --where 'name:render reaches:subprocess.*'")["symbols"][0]["why"];
    expect![[""]].assert_eq(&serde_json::to_string_pretty(why).unwrap());
}

#[test]
fn a_typing_mistake_is_no_all_clear() {
    Workspace::new(SITE).check_each(
        r#"
        find --where 'kind:route not-reaches:can_edti'
        find --where 'kind:route not-reaches:can_edit,can_vew'
        find --where calls:subproces.*
        find --where calls:subprocess.rn
        find --where in:site/domian/
        find --where name:subprocess.run
        find --where not-reach:can_edit
        find --where kind:rout
        find --where is:dead
        find --where 'kind:route or can_edit'
        find --where 'calls: load'
        find --where 'text:"open'
        find --where ' '
        find
        impact --where 'kind:class calls:_shell'
        "#,
        expect![[""]],
    );
    Workspace::new("//- a.py\ndef f(): ...").check("find --where kind:route", expect![[""]]);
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
        expect![[""]],
    );
    Workspace::new(fixture).check("find --where 'kind:function in:a.py not-reaches:can_edit'", expect![[""]]);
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
        expect![[""]],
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
