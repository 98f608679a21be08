use expect_test::expect;

use super::check;
use crate::harness::Workspace;

#[test]
fn real_go_builds_and_runs_every_selected_test() {
    let workspace = Workspace::new(
        r#"
        //- backend/go.mod
        module example.org/shop
        go 1.19
        //- backend/tax/tax.go
        package tax
        import "os"
        func Rate(shape string) {
            log, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_WRONLY, 0)
            log.WriteString(shape + "\n")
            if os.Getenv("PLANTED") != "" { panic(shape) }
        }
        "#,
    );
    let files = [
        ("tax/with_test.go", "//go:build integration", "With"),
        ("tax/without_test.go", "//go:build !integration", "Without"),
        ("tax/race_test.go", "//go:build race", "Race"),
        ("tax/nested_test.go", "//go:build !(windows || short) && (db || plan9) && go1.18", "Nested"),
        ("old/old_test.go", "// +build plan9 legacy,!short\r", "Old"),
        ("_hidden/hidden_test.go", "", "Hidden"),
    ];
    let file = |top: &str, name: &str, shape: &str| {
        let imports = r#"import ("testing"; "example.org/shop/tax")"#;
        format!("{top}\n\npackage tax_test\n{imports}\nfunc Test{name}(t *testing.T) {{ tax.Rate({shape}) }}\n")
    };
    for (path, top, name) in files {
        workspace.write(&format!("backend/{path}"), file(top, name, &format!("{name:?}")));
    }
    workspace.write("backend/port/port_plan9_test.go", file("", "Elsewhere", "never"));
    // A cache that outlasts the test spares compiling the standard library each time.
    let cache = shlex::try_quote(concat!(env!("CARGO_TARGET_TMPDIR"), "/go")).unwrap();
    check(
        &workspace,
        &format!("export GOCACHE={cache} GOFLAGS=-count=1"),
        expect![[r#"
        (cd backend && go test '-tags=db,integration,legacy' -run '^(TestHidden|TestOld|TestNested|TestWith)$' ./_hidden ./old ./tax)
        (cd backend && go test -race -run '^(TestRace)$' ./tax)
        (cd backend && go test -run '^(TestWithout)$' ./tax)

        (cd backend && go test '-tags=db,integration,legacy' ./_hidden ./old ./tax)
        (cd backend && go test -race ./tax)
        (cd backend && go test ./tax)

        (cd backend && go test '-tags=db,integration,legacy' ./_hidden)
        (cd backend && go test '-tags=db,integration,legacy' ./...)
        (cd backend && go test -race ./...)
        (cd backend && go test ./...)
    "#]],
    );
}
