//! The text is as long as what is known, and JSON keeps its rows.

use expect_test::expect;

use super::{SHOP, ask, ask_json};
use crate::harness::Workspace;

#[test]
fn json_and_a_limit_have_the_weak_candidates_that_the_text_leaves_out() {
    let workspace = Workspace::new(SHOP);
    let task = "Cart.total should round to whole cents";
    assert!(!ask(&workspace, "", task).stdout.contains("RATES"));
    assert!(ask(&workspace, "--limit 20", task).stdout.contains("RATES"));
    let answer = ask_json(&workspace, "", task);
    assert_eq!(["focus", "next"].map(|key| answer[key].as_array().unwrap().len()), [10, 2]);
}

#[test]
fn a_torn_answer_says_what_tells_its_candidates_apart() {
    let workspace = Workspace::new("");
    for (file, word) in [("a", "invoice"), ("b", "receipt"), ("c", "voucher"), ("d", "ticket"), ("e", "coupon")] {
        workspace.write(&format!("{file}.py"), format!("def render(page):\n    return page.print('{word}')\n"));
    }
    workspace.check(
        "north 'render prints no invoice, receipt, voucher, ticket or coupon'",
        expect![[r#"
            reverify (confidence 0.51): is it about "invoice" (render) or "receipt" (render) or "coupon" (render)?

            a.py:1 render
            1 def render(page):
            2     return page.print('invoice')

            b.py:1 render
            1 def render(page):
            2     return page.print('receipt')

            e.py:1 render
            1 def render(page):
            2     return page.print('coupon')

            c.py:1 render
            1 def render(page):
            2     return page.print('voucher')

            d.py:1 render
            1 def render(page):
            2     return page.print('ticket')
        "#]],
    );
}

#[test]
fn a_long_docstring_is_folded_in_the_text_alone() {
    let workspace = Workspace::new("");
    let story = "    It is a long story.\n".repeat(12);
    workspace.write("tax.py", format!("def levy(net):\n    \"\"\"The tax.\n\n{story}    \"\"\"\n    return net / 5\n"));
    workspace.check(
        "north 'levy() is too high'",
        expect![[r#"
            reverify (confidence 0.79): check these against the task

            tax.py:1 levy [named]
             1 def levy(net):
             2     """The tax.
            …
            16     """
            17     return net / 5
        "#]],
    );
    assert!(ask_json(&workspace, "", "levy() is too high")["focus"][0]["source"].as_str().unwrap().contains(&story));
}
