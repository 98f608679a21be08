//! Code that nests too deeply, or that leads back to itself, costs its own file and never the process.
#![cfg(target_os = "linux")]

use expect_test::expect;
use serde_json::Value;

use crate::harness::{Outcome, Workspace};

const SOUND: &str = "//- fine.py\ndef inner(): ...\ndef outer(): inner()";

/// The answer of a command that may not run away with time or memory.
#[track_caller]
fn capped(workspace: &Workspace, arguments: &str) -> Value {
    let script = format!(r#"ulimit -t 120; ulimit -d 3000000; "$0" --json {arguments}"#);
    let outcome = Outcome::of(workspace.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_lodemap")]), "");
    assert_eq!(outcome.status, Some(0), "{arguments}: {}", workspace.transcript(&outcome));
    serde_json::from_str(&outcome.stdout).unwrap()
}

/// The files that `index` reports, each with its cause. The sound file beside them must keep its edge.
#[track_caller]
fn problems(workspace: &Workspace) -> String {
    let index = capped(workspace, "index --limit 0 --budget 0");
    assert_eq!(capped(workspace, "explore fine.py::inner --view callers")["total"], 1);
    let line = |problem: &Value| ["path", "message"].map(|key| problem[key].as_str().unwrap()).join(": ") + "\n";
    index["problems"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_long_chain_is_cut_off_wherever_the_limit_falls() {
    // The ending, and the text before the chain, of each link, and after it.
    let chains = [
        ("py", "def f(a):\n    return ", ".b()", "\n"),
        ("ts", "function f(a) { return ", ".b()", "; }\n"),
        ("go", "package p\nfunc f(a T) T { return ", ".b()", " }\n"),
        ("rs", "fn f(a: T) -> T { ", ".b::<T>()", " }\n"),
        ("java", "class A { A f(A a) { return ", ".b().c", "; } }\n"),
        ("cpp", "A f(A a) { return ", ".b()", "; }\n"),
        ("cs", "class A { A F(A a) { return ", ".B()", "; } }\n"),
        ("rb", "def f(a)\n  ", ".b", "\nend\n"),
        ("php", "<?php function f($a) { return $", "->b()", "; }\n"),
    ];
    let workspace = Workspace::new(SOUND).committed();
    let mut paths = Vec::new();
    for (ending, before, link, after) in chains {
        // Each further link at the end moves the limit to another kind of node.
        for (shift, end) in ["", link.trim_end_matches("()"), &link.repeat(2)].into_iter().enumerate() {
            let path = format!("chain{shift}.{ending}");
            workspace.write(&path, format!("{before}a{}{end}{after}", link.repeat(1100)));
            paths.push(path);
        }
    }
    let problems = problems(&workspace);
    // A parser's panic is listed as a problem too, so the cause counts.
    for path in &paths {
        assert!(problems.contains(&format!("{path}: nested too deeply")), "{path} is not cut off:\n{problems}");
    }

    // `impact` parses the old versions by another way.
    workspace.git("add .");
    workspace.git("commit -qm chains");
    paths.iter().for_each(|path| workspace.write(path, ""));
    capped(&workspace, "impact");
}

#[test]
fn definitions_that_lead_back_to_themselves_end() {
    let workspace = Workspace::new(SOUND);
    workspace.add(
        "
        //- whole.js
        class Own {}
        module.exports = Math.random() ? require('./whole') : Own;
        class Heir extends require('./whole') {}
        //- twins.rs
        #[cfg(a)] struct Twin;
        #[cfg(b)] struct Twin;
        impl std::ops::Deref for Twin { type Target = Twin; }
        fn call(twin: Twin) { twin.absent(); }
        //- bounds.rs
        trait Other { type Out; }
        trait Base<T> {}
        trait Own<T>: Base<<dyn Own<T> as Other>::Out> {}
        fn call(own: &dyn Own<u8>) { own.absent(); }
        //- nameless.rs
        fn () {}
        struct ;
        mod {}
        const : u8 = 1;
        ",
    );
    expect![[r#"
        nameless.rs: syntax error at line 1
        twins.rs: type inference reached its work limit
        whole.js: type inference reached its work limit
    "#]]
    .assert_eq(&problems(&workspace));
}

#[test]
fn what_several_names_share_is_not_read_over_and_over() {
    let workspace = Workspace::new(SOUND);
    let nested = |open: &str, close: &str| open.repeat(60) + &close.repeat(60);
    workspace.write("fields.go", format!("package p\ntype T struct {{ {} }}\n", nested("a, b struct { ", "}")));
    workspace.write("Fields.java", format!("class Fields {{ {} }}\n", nested("@A(new B() { ", "}) int a, b; ")));
    let doubled = (0..60).map(|n| format!("type A{}<T> = <T as Pair<A{n}<T>, A{n}<T>>>::Out;\n", n + 1));
    let doubled: String = doubled.collect();
    workspace.write("aliases.rs", format!("trait Pair<A, B> {{ type Out; }}\ntype A0<T> = T;\n{doubled}"));
    assert_eq!(problems(&workspace), "");
}

#[test]
fn a_manifest_that_nests_too_deeply_is_reported() {
    let workspace = Workspace::new(SOUND);
    let nested = |depth: usize| "[\n".repeat(depth) + &"]\n".repeat(depth);
    workspace.write("package.json", format!(r#"{{"exports": {}}}"#, nested(100_000)));
    workspace.write("pyproject.toml", format!("a = {}\n", nested(100_000)));
    workspace.write("Cargo.toml", format!("{}a = 1\n", "a.".repeat(2000)));
    let problems = problems(&workspace);
    let reported: Vec<_> = problems.lines().filter_map(|line| line.split(':').next()).collect();
    assert_eq!(reported, ["Cargo.toml", "package.json", "pyproject.toml"], "{problems}");
}
