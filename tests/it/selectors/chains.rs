//! The chains of calls from sources to sinks.

use expect_test::expect;

use super::SITE;
use crate::harness::Workspace;

#[test]
fn chains_are_grouped_by_their_ends_and_the_shortest_come_first() {
    Workspace::new(SITE).check_each(
        "
        explore kind:route --view path --to calls:subprocess.*
        explore as_pdf --to name:subprocess.run
        explore 'kind:route in:/pages' --to site/web/guards.py
        explore name:_shell --to calls:subprocess.run
        explore name:health --to calls:subprocess.*
        explore kind:route --to calls:subproces.*
        explore knd:route --to _shell
        explore site/web/views.py:19 --to _shell
        ",
        expect![[r#"
            $ explore kind:route --view path --to calls:subprocess.*
            2 chains to 1 end. They are chains of calls, not of data: none shows that a value gets from one end to the other.

            2 chains that end so:
            site/domain/tools.py:4 _shell calls subprocess.run: return sp.run(command, shell=True)
              from site/web/views.py:13 POST /pages/{name} → edit → spellcheck → _shell
              from site/web/views.py:18 GET /pages/{name}/pdf → as_pdf → render → _shell

            $ explore as_pdf --to name:subprocess.run
            1 chain to 1 end. They are chains of calls, not of data: none shows that a value gets from one end to the other.

            1 chain:
            site/web/views.py:26 as_pdf calls render: return tools.render(page, width)
            site/domain/tools.py:7 render calls _shell: return _shell(f"pdf --width {width}")
            site/domain/tools.py:4 _shell calls subprocess.run: return sp.run(command, shell=True)

            $ explore 'kind:route in:/pages' --to site/web/guards.py
            3 chains to 3 ends. They are chains of calls, not of data: none shows that a value gets from one end to the other.

            1 chain:
            site/web/views.py:13 POST /pages/{name} is guarded by can_edit: @app.post("/pages/<name>")

            1 chain:
            site/web/views.py:13 POST /pages/{name} is guarded by can_edit: @app.post("/pages/<name>")
            site/web/guards.py:4 can_edit holds can_edit.guarded: def guarded(**path):

            1 chain:
            site/web/views.py:8 GET /pages/{name} is answered by show: @app.get("/pages/<name>")
            site/web/views.py:11 show calls can_view: return page.text if can_view(page) else redirect(url_for("edit", name=name))

            $ explore name:_shell --to calls:subprocess.run
            1 chain to 1 end. They are chains of calls, not of data: none shows that a value gets from one end to the other.

            1 chain:
            site/domain/tools.py:4 _shell calls subprocess.run: return sp.run(command, shell=True)

            $ explore name:health --to calls:subprocess.*
            no chain of calls from name:health to calls:subprocess.*

            gap: calls made by reflection, or from code outside the root, are not in the map

            $ explore kind:route --to calls:subproces.*
            error[UNKNOWN_NAME]: nothing here defines or uses `subproces.*`
              subprocess
            next: correct it, perhaps to one of these
            exit 1

            $ explore knd:route --to _shell
            error[INVALID_SELECTOR]: `knd` is no term; did you mean `kind`?
            next: give one of kind, name, in, decorator, implements, calls, reaches, reached-by, text, is, each also with `not-` before it
            exit 2

            $ explore site/web/views.py:19 --to _shell
            1 shortest chain from site/web/views.py::as_pdf to site/domain/tools.py::_shell

            2 steps
            site/web/views.py:26 as_pdf calls render: return tools.render(page, width)
            site/domain/tools.py:7 render calls _shell: return _shell(f"pdf --width {width}")
        "#]],
    );
}

#[test]
fn each_sink_that_a_source_reaches_has_its_chain() {
    let workspace = Workspace::new(
        r#"
        //- a.py
        import os
        def near(): os.system("a")
        def far(): os.system("b")
        def between(): far()
        def start(): near(); between()
        "#,
    );
    let answer = workspace.json("explore name:start --to calls:os.system");
    let ends = |chain: &serde_json::Value| {
        chain["steps"].as_array().unwrap().iter().map(|step| step["to"].to_string()).collect()
    };
    let chains: Vec<Vec<String>> = answer["chains"].as_array().unwrap().iter().map(ends).collect();
    expect![[r#"
        "a.py::near" "os.system"
        "a.py::between" "a.py::far" "os.system"
    "#]]
    .assert_eq(&chains.iter().map(|ends| ends.join(" ") + "\n").collect::<String>());
    assert!(answer["meaning"].as_str().unwrap().contains("not of data"));
}
