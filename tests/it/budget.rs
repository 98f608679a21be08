//! `--budget`, `--limit` and `--offset`.

use expect_test::expect;
use serde_json::json;

use crate::harness::Workspace;
use crate::peer::Peer;

/// `hub` has 200 lines and 300 callers.
fn hub() -> Workspace {
    let workspace = Workspace::new("");
    let body: String = (0..199).map(|number| format!("    step = {number}\n")).collect();
    let callers: String = (0..300).map(|number| format!("def caller_{number}(): hub()\n")).collect();
    workspace.write("a.py", format!("def hub():\n{body}{callers}"));
    workspace
}

#[test]
fn an_answer_says_what_it_left_out_and_how_to_get_it() {
    hub().check_each(
        "explore hub --view callers --limit 2 --offset 10
         explore hub --view callers --offset 300
         explore hub --view source --offset 198",
        expect![[r#"
            $ explore hub --view callers --limit 2 --offset 10
            a.py:1 hub
            callers: 300 direct
            a.py:211 caller_10: def caller_10(): hub()
              212 caller_11: def caller_11(): hub()

            more callers (288): the same with --offset 12

            $ explore hub --view callers --offset 300
            a.py:1 hub
            callers: 300 direct

            more callers (300): the same with --offset 0  # the offset is past the end

            $ explore hub --view source --offset 198
            a.py:1 hub
            199     step = 197
            200     step = 198
        "#]],
    );
}

#[test]
fn following_the_offsets_gives_everything_once_within_any_budget() {
    /// Only the first row of a page has its path.
    fn item(line: &str) -> &str {
        line.trim().trim_start_matches("a.py:")
    }
    let workspace = hub();
    let mut server = Peer::server(&mut workspace.command("mcp"));
    let mut random = fastrand::Rng::with_seed(2);
    for view in ["callers", "source"].repeat(3) {
        let is_item = |line: &&str| line.contains("hub()") || line.contains("step = ");
        let whole = server.call("explore", json!({"target": "hub", "view": view, "budget": 0, "limit": 0}));
        let (mut items, mut offset) = (Vec::new(), Some("0".to_owned()));
        while let Some(at) = offset {
            let budget = random.usize(400..3000);
            let page = server.call("explore", json!({"target": "hub", "view": view, "budget": budget, "offset": at}));
            assert!(page.len() <= budget, "{page}");
            items.extend(page.lines().filter(is_item).map(|line| item(line).to_owned()));
            offset = page.lines().find_map(|line| Some(line.split_once("the same with offset=")?.1.to_owned()));
        }
        assert!(items.len() >= 200);
        assert_eq!(items, whole.lines().filter(is_item).map(item).collect::<Vec<_>>());
    }
}

#[test]
fn the_parts_of_an_answer_share_the_budget_and_their_next_steps_run() {
    let workspace = hub();
    let answer = workspace.run("explore hub --budget 1500").stdout;
    assert!((1400..=1500).contains(&answer.len()), "{answer}");
    let steps: Vec<&str> = answer.lines().filter_map(|line| Some(line.split_once("): lodemap ")?.1)).collect();
    assert_eq!(steps.len(), 2, "{answer}");
    for step in steps {
        let rest = workspace.run(&format!("{step} --limit 1")).stdout;
        let first_item = rest.lines().skip(1).find(|line| !line.starts_with("callers:")).unwrap().trim();
        assert!(
            !answer.contains(first_item) && (first_item.contains("step") || first_item.contains("caller_")),
            "{rest}"
        );
    }
}

#[test]
fn next_steps_keep_to_the_root_that_was_named() {
    let workspace = hub();
    workspace.add("//- my app/b.py\ndef b(): pass\ndef one(): b()\ndef two(): b()");
    workspace.check_each(
        "-C 'my app' explore b --limit 1 \n -C 'my app' explore zebra",
        expect![[r#"
        $ -C 'my app' explore b --limit 1
        b.py:1 b
        1 def b(): pass

        callers: 2 direct
        b.py:2 one: def one(): b()

        more callers (1): lodemap explore -C 'my app' b.py::b --view callers --offset 1

        $ -C 'my app' explore zebra
        error[UNKNOWN_TARGET]: nothing matches `zebra`
        next: give a name, a path, PATH:LINE or an id, or search: lodemap find -C 'my app' zebra
        exit 1
    "#]],
    );
    let answer = Peer::server(&mut workspace.command("mcp")).call("explore", json!({"target": "zebra", "root": "."}));
    assert!(answer.ends_with(": find root=. query=zebra\n"), "{answer}");
}

#[test]
fn a_budget_that_is_too_small_is_told_the_least_that_will_do() {
    let workspace = hub();
    let refusal = workspace.run("explore hub --budget 50");
    assert!(refusal.status == Some(1) && refusal.stderr.starts_with("error[BUDGET_TOO_SMALL]"), "{}", refusal.stderr);
    let needed: usize = refusal.stderr.split_whitespace().last().unwrap().parse().unwrap();
    assert_eq!(workspace.run(&format!("explore hub --budget {needed}")).stdout.len(), needed);
}

#[test]
fn on_the_command_line_the_budget_bounds_only_the_source_in_json() {
    let answer = hub().json("explore hub --budget 300 --limit 0");
    assert_eq!(answer["callers"].as_array().unwrap().len(), 300);
    assert!((200..=300).contains(&answer["source"].as_str().unwrap().len()), "{}", answer["source"]);
}

#[test]
fn an_error_fits_the_budget_too() {
    let folder = "folder/".repeat(12);
    let files: String = (0..20).map(|number| format!("//- {folder}m{number}.py\ndef twin(): ...\n")).collect();
    let workspace = Workspace::new(&files);
    for question in ["explore twin".to_owned(), format!("explore '{}'", "é\u{1b}".repeat(1000))] {
        for (budget, form) in [500, 900, 8192].into_iter().flat_map(|budget| [(budget, ""), (budget, "--json")]) {
            let outcome = workspace.run(&format!("{question} --budget {budget} {form}"));
            let printed = outcome.stdout + &outcome.stderr;
            assert!(printed.len() <= budget && printed.contains("_TARGET"), "{budget}: {printed}");
        }
    }
    workspace.check(
        "explore twin --budget 1",
        expect![[r#"
        error[AMBIGUOUS_TARGET]: `twin` has 20 matches
          folder/folder/folder/folder/folder/folder/folder/folder/folder/folder/folder/folder/m0.py::twin
          folder/folder/folder/folder/folder/folder/folder/folder/folder/folder/folder/folder/m1.py::twin
          folder/folder/folder/folder/folder/folder/folder/folder/folder/folder/folder/folder/m10.py::twin
        next: give one of these ids, or PATH:LINE; a larger budget lists 17 more
        exit 1
    "#]],
    );
}
