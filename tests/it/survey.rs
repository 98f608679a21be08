//! `explore`'s views of the whole repository or of a folder.

use expect_test::expect;

use crate::harness::{Workspace, check};

const LAYERS: &str = r#"
    //- app/__init__.py
    //- app/web/__init__.py
    """Pages. They are served over HTTP."""
    from app.core.orders import place, cancel

    def post():
        place()
        cancel()
    //- app/core/orders.py
    from app.db.rows import save, load

    def place():
        save(load())

    def cancel():
        from app.web import post
        save(load())
    //- app/db/rows.py
    from app.core.orders import place

    def save(row): ...
    def load(): ...
    //- tests/test_web.py
    from app.web import post
"#;

#[test]
fn modules_are_layered_by_their_heavier_uses() {
    check(
        LAYERS,
        "explore --view modules",
        expect![[r#"
        4 modules, from the top layer down; ↑ marks a use against the layers
        layer 2 app/web/ (1 file, 6 lines): Pages
          uses core/ 5
        layer 1 app/core/ (1 file, 8 lines)
          uses db/ 7, ↑web/ 2
        layer 0 app/db/ (1 file, 4 lines)
          uses ↑core/ 2
        layer 0 app/__init__.py (1 line)
    "#]],
    );
}

#[test]
fn an_import_inside_a_function_makes_no_cycle() {
    check(
        LAYERS,
        "explore --view cycles",
        expect![[r#"
        1 cycle of imports among 4 files

        2 files: app/core/orders.py app/db/rows.py
          app/core/orders.py:1: from app.db.rows import save, load
          app/db/rows.py:1: from app.core.orders import place
    "#]],
    );
    check(
        LAYERS,
        "explore app/core --view cycles",
        expect![[r#"
        0 cycles of imports among 1 file
    "#]],
    );
}

#[test]
fn what_may_be_alive_comes_with_its_doubts() {
    let fixture = r#"
        //- app.py
        import ast, flask

        def _dead():
            return _dead()

        def _used(): ...
        def _looked_up(): ...
        def _on_unknown(): ...

        @flask.route("/")
        def index():
            _used()
            return globals()["_looked_up"], Walker()

        class Walker(ast.NodeVisitor):
            def __repr__(self): ...
            def visit_If(self): ...
            def visit_For(self): ...
            def visit_Try(self): ...
            def close(self): ...

        def _finish(thing):
            thing.close()
        //- Cargo.toml
        [package]
        name = "tool"
        //- src/main.rs
        struct Guard;
        impl Drop for Guard {
            fn drop(&mut self) {}
        }
        fn forgotten() {}
        fn main() {
            let _guard = Guard;
        }
        #[test]
        fn runs() {}
    "#;
    check(
        fixture,
        "explore --view unused",
        expect![[r#"
            4 unused, and 2 with no use in sight that may be alive
            app.py:3 _dead
              22 _finish
              8 _on_unknown
            src/main.rs:5 forgotten
            app.py:7 _looked_up [its name is in other text]
              11 index [public; decorated]
        "#]],
    );
}

#[test]
fn twins_differ_only_in_names_literals_and_comments() {
    let workspace = Workspace::new("");
    let function = |name: &str, row: &str, limit: u32, sign: char| {
        format!(
            "def {name}(rows):\n    '''About {name}.'''\n    kept = []  # of {name}\n    for {row} in rows:\n        \
             if {row}.size {sign} {limit} and {row}.name not in kept:\n            kept.append(({row}.name, {row}.size * 2))\n    \
             return sorted(kept)[:{limit}]\n"
        )
    };
    workspace.write("a.py", function("big", "row", 10, '>') + &function("small", "row", 10, '<'));
    workspace.write("b.py", function("large", "item", 99, '>'));
    workspace.write("c.py", function("tiny", "row", 10, '<') + "def one(): ...\ndef two(): ...\n");
    workspace.check(
        "explore --view twins",
        expect![[r#"
        2 groups of functions with the same structure, the most repeated code first

        2 copies of 53 tokens, alike but for names and literals
        a.py:1 big
        b.py:1 large

        2 copies of 53 tokens, identical
        a.py:8 small
        c.py:1 tiny
    "#]],
    );
    workspace.check(
        "explore large --view twins",
        expect![[r#"
        1 group of functions with the same structure, the most repeated code first

        2 copies of 53 tokens, alike but for names and literals
        a.py:1 big
        b.py:1 large
    "#]],
    );
}

#[test]
fn hotspots_need_history_for_churn() {
    let workspace = Workspace::new(LAYERS);
    workspace.check(
        "explore --view hotspots --limit 2",
        expect![[r#"
        files by centrality
        app/db/rows.py: 1 dependent, 4 lines
        app/core/orders.py: 2 dependents, 8 lines

        more hotspots (2): the same with --offset 2
        gap: there is no git history to measure churn by
    "#]],
    );
    workspace.git("init -q");
    for version in 0..3 {
        workspace.write("app/core/orders.py", format!("def place(): ...\ndef cancel(): return {version}\n"));
        workspace.git("add -A");
        workspace.git("commit -qm Change");
    }
    workspace.check(
        "explore --view hotspots --limit 2",
        expect![[r#"
        files by centrality and by churn in the last 2 commits
        app/core/orders.py: 2 commits, 2 dependents, 2 lines
        app/__init__.py: 0 commits, 0 dependents, 1 line

        more hotspots (2): the same with --offset 2
    "#]],
    );
}

#[test]
fn docs_are_bound_to_code_and_say_what_is_gone() {
    let fixture = r#"
        //- shop/cart.py
        class Cart(dict):
            def total(self):
                return self.keys()

        def make_cart(): ...
        //- README.md
        # Shop

        Call `make_cart()`, in `shop/cart.py`, for a `total`.

        ```python
        # not a heading, and `Cart.fenced` is no reference
        ```

        ## Discounts

        `Cart.rebate()` is in `shop/rebates.py`. `Cart.keys`, `os.path.join` and `yourapp/settings.py` are not ours.
        //- docs/api.rst
        Carts
        =====

        .. autoclass:: shop.cart.Cart

        See :meth:`the sum <.Cart.total>` and ``shop.cart.old_cart``.
        //- CHANGELOG.md
        Removed `Cart.rebate`.
    "#;
    check(
        fixture,
        "explore --view docs",
        expect![[r#"
        3 sections naming 4 symbols; 3 references to code that is gone
        README.md:9 Discounts
          gone, at line 11: Cart.rebate()
          gone, at line 11: shop/rebates.py
        docs/api.rst:1 Carts: Cart, Cart.total
          gone, at line 6: shop.cart.old_cart
        README.md:1 Shop: make_cart, shop/cart.py
    "#]],
    );
    check(
        fixture,
        "explore Cart.total --view docs",
        expect![[r#"
        1 section naming 1 symbol; 0 references to code that is gone
        docs/api.rst:1 Carts: Cart.total
    "#]],
    );
}

#[test]
fn a_name_in_a_file_that_is_not_ranked_is_a_doubt() {
    let fixture = "
        //- shop.py
        def _shown(): pass
        def _forgotten(): pass
        //- page.mako
        ${_shown()} _forgotten_not
    ";
    check(
        fixture,
        "explore --view unused",
        expect![[r#"
            1 unused, and 1 with no use in sight that may be alive
            shop.py:2 _forgotten
              1 _shown [its name is in other text]
        "#]],
    );
}
