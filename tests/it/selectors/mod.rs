//! Selectors: their terms, what a route reaches, and the chains between two of them.

mod chains;
mod libraries;
mod properties;
mod routes;
mod terms;

use crate::harness::Workspace;

/// An application with guarded and unguarded routes, a shell call behind a helper, and two layers.
pub(crate) const SITE: &str = r#"
    //- site/__init__.py
    //- site/web/__init__.py
    //- site/web/guards.py
    from flask import abort, g

    def can_edit(view):
        def guarded(**path):
            return view(**path) if g.user.is_editor else abort(403)
        return guarded

    def can_view(page):
        return page.is_public or g.user.is_reader
    //- site/web/views.py
    from flask import Flask, redirect, request, url_for

    from site.domain import pages, tools
    from site.web.guards import can_edit, can_view

    app = Flask(__name__)

    @app.get("/pages/<name>")
    def show(name):
        page = pages.load(name)
        return page.text if can_view(page) else redirect(url_for("edit", name=name))

    @app.post("/pages/<name>")
    @can_edit
    def edit(name):
        return tools.spellcheck(pages.load(name))

    @app.get("/pages/<name>/pdf")
    def as_pdf(name):
        page = pages.load(name)
        width = request.args["width"]
        height = 297
        margin = 10
        title = page.text.splitlines()[0]
        print(title, height, margin)
        return tools.render(page, width)

    @app.get("/health")
    def health():
        return redirect(url_for("show", name="health"))

    @app.route("/version", methods=["GET", "POST"])
    def version():
        return "1"
    //- site/domain/__init__.py
    //- site/domain/pages.py
    class Page:
        text = ""

    class Draft(Page):
        def publish(self): ...

    def load(name) -> Page:
        return Page()
    //- site/domain/tools.py
    import subprocess as sp

    def _shell(command):
        return sp.run(command, shell=True)

    def render(page, width):
        return _shell(f"pdf --width {width}")

    def spellcheck(page):
        return _shell("aspell")
    //- tests/test_pages.py
    from site.domain.pages import load

    def test_load():
        load("a")
"#;

/// The names of a selector's matches, each possible one with `?` after it.
#[track_caller]
fn matches(workspace: &Workspace, selector: &str) -> Vec<String> {
    let answer = workspace.json(&format!("find --limit 0 --where {}", shlex::try_quote(selector).unwrap()));
    let symbols = answer["symbols"].as_array().unwrap_or_else(|| panic!("{selector}: {answer}"));
    let name = |symbol: &serde_json::Value| {
        let id = symbol["id"].as_str().unwrap();
        let doubt = if symbol["confidence"] == "possible" { "?" } else { "" };
        format!("{}{doubt}", id.split_once("::").map_or(id, |(_, name)| name))
    };
    symbols.iter().map(name).collect()
}

/// A line for each selector, with its matches.
#[track_caller]
fn check_matches(fixture: &str, selectors: &str, expect: expect_test::Expect) {
    let workspace = Workspace::new(fixture);
    let line = |selector: &str| {
        format!("{selector} => {}", matches(&workspace, selector).join(", ")).trim_end().to_owned() + "\n"
    };
    expect.assert_eq(&selectors.trim().lines().map(str::trim).map(line).collect::<String>());
}
