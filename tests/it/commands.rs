//! `index`, `status`, `export` and `completions`, the choice of the root, and bad input.

use std::io::Read;
use std::process::Stdio;

use expect_test::expect;

use crate::harness::{HOME, Outcome, Workspace};
use crate::samples::SHOP;

#[test]
fn status_describes_the_last_map_and_scans_nothing() {
    let workspace = Workspace::new(SHOP);
    workspace.check_each(
        "status \n index \n index",
        expect![[r#"
            $ status
            health: ok
            store: $DATA/ledger.sqlite (embedded)
            workspace: $ROOT, 0 entries
            open: audit 0, work 0, note 0
            map: none built yet

            $ index
            map: 5 files (4 python), 25 symbols, 55 edges
            calls: 93.3% resolved (9 internal, 5 foreign, 1 unresolved), and 0 of a variable
            read anew: 5 files

            $ index
            map: 5 files (4 python), 25 symbols, 55 edges
            calls: 93.3% resolved (9 internal, 5 foreign, 1 unresolved), and 0 of a variable
            read anew: 0 files
        "#]],
    );
    workspace.write("new.py", "def new(): pass\n");
    workspace.check(
        "status",
        expect![[r#"
            health: ok
            store: $DATA/ledger.sqlite (embedded)
            workspace: $ROOT, 0 entries
            open: audit 0, work 0, note 0
            map: 5 files (4 python), 25 symbols, 55 edges
            calls: 93.3% resolved (9 internal, 5 foreign, 1 unresolved), and 0 of a variable
            built: just now
        "#]],
    );
}

#[test]
fn export_writes_symbols_then_edges() {
    Workspace::new("//- a.py\nclass A:\n    def run(self): pass\ndef main(x):\n    A()\n    x.run()")
        .check("export", expect![[r#"
            {"type":"symbol","id":"a.py","kind":"file","name":"a.py","path":"a.py","line":1,"start_line":1,"end_line":5}
            {"type":"symbol","id":"a.py::A","kind":"class","name":"A","path":"a.py","line":1,"start_line":1,"end_line":2}
            {"type":"symbol","id":"a.py::A.run","kind":"method","name":"run","path":"a.py","line":2,"start_line":2,"end_line":2}
            {"type":"symbol","id":"a.py::main","kind":"function","name":"main","path":"a.py","line":3,"start_line":3,"end_line":5}
            {"type":"edge","kind":"contains","from":"a.py","to":"a.py::A","path":"a.py","line":1,"confidence":"exact","via":"direct"}
            {"type":"edge","kind":"contains","from":"a.py::A","to":"a.py::A.run","path":"a.py","line":2,"confidence":"exact","via":"direct"}
            {"type":"edge","kind":"contains","from":"a.py","to":"a.py::main","path":"a.py","line":3,"confidence":"exact","via":"direct"}
            {"type":"edge","kind":"calls","from":"a.py::main","to":"a.py::A","path":"a.py","line":4,"confidence":"exact","via":"direct"}
            {"type":"edge","kind":"calls","from":"a.py::main","to":"a.py::A.run","path":"a.py","line":5,"confidence":"possible","via":"direct"}
        "#]]);
}

#[test]
fn a_closed_pipe_ends_an_export_quietly() {
    let workspace = Workspace::new("");
    workspace.write("a.py", (0..5000).map(|number| format!("def f{number}(): pass\n")).collect::<String>());
    let mut child = workspace.command("export").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn completions_know_the_commands_and_their_values() {
    let script = Workspace::new("").run("completions Bash").stdout;
    assert!(script.contains("explore") && script.contains("callers callees"), "{script}");
}

#[test]
fn the_root_is_the_work_tree_else_the_current_folder() {
    let workspace = Workspace::new(SHOP);
    let root_from_src = |arguments: &str, home: &str| {
        let mut command = workspace.command(&format!("status --json {arguments}"));
        let outcome =
            Outcome::of(command.current_dir(workspace.root().join("src")).env(HOME, workspace.root().join(home)), "");
        let answer: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
        answer["root"].as_str().unwrap().replace(workspace.root().to_str().unwrap(), "$ROOT").replace('\\', "/")
    };
    assert_eq!(root_from_src("", "../home"), "$ROOT/src");
    workspace.git("init -q");
    assert_eq!(root_from_src("", "../home"), "$ROOT");
    assert_eq!(root_from_src("-C shop", "../home"), "$ROOT/src/shop");
    assert_eq!(root_from_src("", "."), "$ROOT/src", "a repository of dotfiles is no project");
}

#[cfg(unix)]
#[test]
fn a_bad_root_or_argument_is_told_the_mend() {
    let workspace = Workspace::new(SHOP);
    workspace.check_each(
        "-C missing index
         -C README.md index
         -C / index --json
         -C missing mcp
         find --limit many --json
         explore --view caller
         work enterr
         work enter",
        expect![[r#"
            $ -C missing index
            error[INVALID_ROOT]: cannot map missing: No such file or directory (os error 2)
            next: start lodemap inside a project, or name the project's folder with -C DIR
            exit 2

            $ -C README.md index
            error[INVALID_ROOT]: cannot map README.md: Not a directory (os error 20)
            next: start lodemap inside a project, or name the project's folder with -C DIR
            exit 2

            $ -C / index --json
            {"error":{"code":"INVALID_ROOT","message":"/ is not a project: it would map everything that you have","next":"start lodemap inside a project, or name the project's folder with -C DIR"}}
            exit 2

            $ -C missing mcp
            error[INVALID_ROOT]: cannot map missing: No such file or directory (os error 2)
            next: start lodemap inside a project, or name the project's folder with -C DIR
            exit 2

            $ find --limit many --json
            {"error":{"code":"INVALID_ARGUMENT","message":"invalid value 'many' for '--limit <N>': invalid digit found in string","next":"see `lodemap find --help`"}}
            exit 2

            $ explore --view caller
            error[INVALID_ARGUMENT]: invalid value 'caller' for '--view <VIEW>' [possible values: source, outline, callers, callees, implementations, references, routes, flow, modules, cycles, unused, twins, hotspots, docs, path]
            next: a similar value exists: 'callers'; see `lodemap explore --help`
            exit 2

            $ work enterr
            error[INVALID_ARGUMENT]: unrecognized subcommand 'enterr'
            next: a similar subcommand exists: 'enter'; see `lodemap work --help`
            exit 2

            $ work enter
            error[INVALID_ARGUMENT]: the following required arguments were not provided: <REQUEST>
            next: see `lodemap work enter --help`
            exit 2
        "#]],
    );
    let at_home = Outcome::of(workspace.command("index").env(HOME, workspace.root()), "");
    expect![[r#"
        error[INVALID_ROOT]: $ROOT is not a project: it would map everything that you have
        next: start lodemap inside a project, or name the project's folder with -C DIR
        exit 2
    "#]]
    .assert_eq(&workspace.transcript(&at_home));
}

#[cfg(unix)]
#[test]
fn a_bad_file_costs_only_itself_and_is_reported() {
    let workspace = Workspace::new("//- good.py\ndef good(): pass\n//- half.py\ndef whole(): pass\ndef half(:");
    workspace.write("binary.py", b"\0\x01");
    workspace.write("logo.png", b"\0\x01");
    workspace.write("huge.py", "x = 1\n".repeat(800_000));
    workspace.write("minified.js", "a();".repeat(10_000));
    workspace.write("deep.py", format!("x = {}1{}", "[\n".repeat(30_000), "]\n".repeat(30_000)));
    workspace.write("line\nbreak.py", "");
    workspace.write("it's $odd [1].py", "def odd():\n    pass\n");
    std::os::unix::fs::symlink(".", workspace.root().join("loop")).unwrap();
    workspace.check_each(
        r#"index
        find good
        find whole
        explore "it's $odd [1].py:2""#,
        expect![[r#"
            $ index
            map: 4 files (4 python), 9 symbols, 5 edges
            read anew: 4 files

            partly read:
            deep.py: nested too deeply at line 997
            half.py: syntax error at line 2

            skipped:
            huge.py: larger than 4 MiB
            line�break.py: its name is not printable UTF-8
            loop: a link that leads to no file of the map
            binary.py: binary
            minified.js: minified
            logo.png: binary

            $ find good
            good.py:1 good()

            $ find whole
            half.py:1 whole()

            gap: 6 files skipped or partly read; lodemap index lists them

            $ explore "it's $odd [1].py:2"
            it's $odd [1].py:1 odd
            1 def odd():
            2     pass

            callers: unknown

            gap: callers may be missing: binary.py was skipped
        "#]],
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let workspace = Workspace::new("");
    let line = "red \u{1b}[31m bell \u{7} return \r csi \u{9b} reversed \u{202e} end";
    workspace.write("a.txt", format!("{line}\n"));
    workspace.check_each(
        "explore a.txt \n find --text red",
        expect![[r#"
        $ explore a.txt
        a.txt
        1 red \u{1b}[31m bell \u{7} return \r csi \u{9b} reversed \u{202e} end

        $ find --text red
        1 hit in 1 file
        a.txt:1: red \u{1b}[31m bell \u{7} return \r csi \u{9b} reversed \u{202e} end
    "#]],
    );
    for command in ["explore a.txt --json", "explore '\u{1b}[2J\u{9b}'", "explore '\u{1b}[2J\u{9b}' --json"] {
        let printed = workspace.transcript(&workspace.run(command));
        assert!(printed.chars().all(|c| c == '\n' || c.is_ascii() && !c.is_control()), "{printed:?}");
        assert!(printed.contains("[31m") || printed.contains("[2J"), "{printed:?}");
    }
    assert_eq!(workspace.json("explore a.txt")["source"], line);
}

#[cfg(unix)]
#[test]
fn a_read_only_tree_and_a_cache_that_cannot_be_written_still_answer() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = Workspace::new("//- a.py\ndef only(): pass");
    let set_mode = |mode| std::fs::set_permissions(workspace.root(), PermissionsExt::from_mode(mode)).unwrap();
    // The mode does not stop root, so what it would have written is looked for too.
    let times = || ["", "a.py"].map(|path| workspace.root().join(path).metadata().unwrap().modified().unwrap());
    let before = times();
    set_mode(0o555);
    let outcome = Outcome::of(workspace.command("find only").env("LODEMAP_CACHE_DIR", "a.py/cache"), "");
    set_mode(0o755);
    expect![[r#"
        a.py:1 only()
    "#]]
    .assert_eq(&workspace.transcript(&outcome));
    assert_eq!(workspace.root().read_dir().unwrap().count(), 1);
    assert_eq!(times(), before);
}

#[test]
fn each_command_has_a_man_page_with_its_flags() {
    let workspace = Workspace::new("//- file");
    workspace.succeed("man pages/man1");
    assert!(workspace.read("pages/man1/lodemap.1").contains(r"lodemap\-north(1)"));
    assert!(workspace.read("pages/man1/lodemap-audit-record.1").contains(r"\-\-finding"));
    assert!(workspace.read("pages/man1/lodemap-impact.1").contains("Fail if something is certain"));
    assert!(workspace.run("man file").stderr.starts_with("error[OUTPUT_FAILED]: cannot write to file: "));
}
