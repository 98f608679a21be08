//! What the text form leaves out, and when it may not.

use expect_test::expect;
use serde_json::json;

use crate::harness::{Outcome, Workspace};
use crate::peer::Peer;

const APP: &str = "
    //- app/tax.py
    def rate(): ...
    def unused(): ...
    def total(): return rate()
    DEFAULT = 1
    print(rate())
";

#[test]
fn the_root_is_named_where_the_caller_may_have_another_in_mind() {
    let workspace = Workspace::new(APP).committed();
    let root = format!("root {}, revision ", workspace.root().display());
    let from = |folder: &str, arguments: &str| {
        let outcome = Outcome::of(workspace.command(arguments).current_dir(workspace.root().join(folder)), "");
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        outcome.stdout.matches(&root).count()
    };
    assert_eq!([from(".", "find rate"), from("app", "find rate -C ..")], [0, 0]);
    assert_eq!([from("app", "find rate"), from("app", "explore rate total"), from(".", "status")], [1, 1, 1]);

    let mut server = Peer::server(&mut workspace.command("mcp"));
    assert_eq!(server.call("find", json!({"query": "rate"})), "app/tax.py:1 rate()\n");
    workspace.git("worktree add -q ../branch");
    assert!(server.call("find", json!({"query": "rate"})).contains(&root));
    assert_eq!(server.call("find", json!({"query": "rate", "root": "../branch"})), "app/tax.py:1 rate()\n");
}

#[test]
fn files_that_were_not_read_in_full_are_named_where_they_could_alter_the_answer() {
    let workspace = Workspace::new(APP);
    workspace.write("lib/draft.py", "def whole(): ...\ndef half(:\n");
    let has_gap = |command: &str| workspace.succeed(command).contains("gap: lib/draft.py");
    for command in ["find rate", "find --text rate", "explore rate", "explore app", "north", "memory recall"] {
        assert!(!has_gap(command), "{command}");
    }
    for command in ["find zebra", "explore unused", "explore lib/draft.py", "explore lib", "explore --view unused"] {
        assert!(has_gap(command), "{command}");
    }
    assert_eq!(workspace.json("find rate")["gaps"].as_array().unwrap().len(), 1);

    assert_eq!(
        ["find whole", "north 'rate() in draft.py is wrong'", "north 'rate() is wrong'"].map(has_gap),
        [true, true, false]
    );
    workspace.write("other/tax.ex", "def rate(), do: 1\n");
    let is_unparsed = |command: &str| workspace.succeed(command).contains("not parsed");
    assert_eq!(
        ["explore other", "find rate", "explore app", "find total"].map(is_unparsed),
        [true, true, false, false]
    );

    workspace.write("lib/draft.py", b"\0\0\0");
    assert_eq!(["find --text rate", "find --text rate --in app"].map(has_gap), [true, false]);
}

#[test]
fn rows_of_one_file_share_its_path() {
    Workspace::new(APP).check_each(
        "find --text rate \n explore rate --view callers",
        expect![[r#"
        $ find --text rate
        3 hits in 1 file
        app/tax.py:1 rate: def rate(): ...
          3 total: def total(): return rate()
          5 (top level): print(rate())

        $ explore rate --view callers
        app/tax.py:1 rate
        callers: 2 direct
        app/tax.py:5: print(rate())
          3 total: def total(): return rate()
    "#]],
    );
}

#[test]
fn long_documentation_is_folded_and_its_lines_can_be_asked_for() {
    let workspace = Workspace::new("");
    let details = |marker: &str| (1..=7).map(|number| format!("{marker}Detail {number}.\n")).collect::<String>();
    let docstring = format!("    \"\"\"The rate\n    of a country.\n\n{}    \"\"\"\n", details("    "));
    workspace.write("tax.py", format!("def rate():\n{docstring}    return 1\n"));
    let comment = format!("/// A walk.\n///\n{}#[derive(Clone)]\n/// After it.\n", details("/// "));
    workspace.write("walk.rs", format!("{comment}struct Walk;\n"));
    workspace.write("short.py", "def short():\n    \"\"\"One.\n\n    Two.\n    \"\"\"\n");
    workspace.check_each(
        "explore rate \n explore tax.py:4-11 \n explore Walk \n explore short.py::short",
        expect![[r#"
            $ explore rate
            tax.py:1 rate
             1 def rate():
             2     """The rate
             3     of a country.
             … docs folded: tax.py:4-11
            12     """
            13     return 1

            callers: none in this repository

            $ explore tax.py:4-11
            tax.py:1 rate
             4
             5     Detail 1.
             6     Detail 2.
             7     Detail 3.
             8     Detail 4.
             9     Detail 5.
            10     Detail 6.
            11     Detail 7.

            $ explore Walk
            walk.rs:12 Walk
             1 /// A walk.
             … docs folded: walk.rs:2-8
             9 /// Detail 7.
            10 #[derive(Clone)]
            11 /// After it.
            12 struct Walk;

            references: none in this repository

            $ explore short.py::short
            short.py:1 short
            1 def short():
            2     """One.
            3
            4     Two.
            5     """

            callers: none in this repository
        "#]],
    );

    let split = format!("#[inline]\n/// Two.\n///\n{0}#[cfg(unix)]\n{0}fn two() {{}}\n", details("/// "));
    workspace.write("two.rs", split);
    assert!(workspace.succeed("explore two.rs::two").contains("#[cfg(unix)]"));
    assert!(workspace.succeed("explore rate --view source").contains("Detail 4."));
    assert!(workspace.json("explore rate")["source"].as_str().unwrap().contains("Detail 4."));
}

#[test]
fn weak_candidates_are_counted_after_the_first_few() {
    let workspace = Workspace::new("//- tax.py\nclass Tax:\n    def rate(self): ...\ndef total(): Tax().rate()");
    let weak = |number| format!("def rate_{number}(thing): thing.rate()\n");
    workspace.write("others.py", (0..9).map(weak).collect::<String>());
    workspace.check_each(
        "find rate \n explore Tax.rate",
        expect![[r#"
        $ find rate
        tax.py:2 Tax.rate(self)
        others.py:1 rate_0(thing)
          2 rate_1(thing)
          3 rate_2(thing)
          4 rate_3(thing)

        more symbols (5): the same with --offset 5

        $ explore Tax.rate
        tax.py:2 Tax.rate
        2     def rate(self): ...

        callers: 1 direct, 9 possible
        tax.py:3 total: def total(): Tax().rate()
        others.py:1 rate_0 [possible]: def rate_0(thing): thing.rate()
          2 rate_1 [possible]: def rate_1(thing): thing.rate()
          3 rate_2 [possible]: def rate_2(thing): thing.rate()

        more callers (6): lodemap explore tax.py::Tax.rate --view callers --offset 4
    "#]],
    );
    assert_eq!(workspace.json("find rate")["symbols"].as_array().unwrap().len(), 10);
    assert_eq!(workspace.json("explore Tax.rate")["callers"].as_array().unwrap().len(), 10);
}
