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
        expect![[""]],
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
    expect![[""]].assert_eq(&chains.iter().map(|ends| ends.join(" ") + "\n").collect::<String>());
    assert!(answer["meaning"].as_str().unwrap().contains("not of data"));
}
